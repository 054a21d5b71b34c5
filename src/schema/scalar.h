/* The one encoding of each scalar that values are made of. */
#ifndef CAIRN_SCHEMA_SCALAR_H
#define CAIRN_SCHEMA_SCALAR_H

#include "cairn/layout.h"
#include "ipld/cbor.h"

/* The arguments of "%.*s" for text from the input, cut short so that the cause still fits. */
#define CAIRN_QUOTE(text) cairn_quoted_size(text), (const char *)(text).data
int cairn_quoted_size(cairn_bytes text);

/* As cairn_error_in_member, for a key of any length from the input. */
CAIRN_COLD void cairn_error_in_key(cairn_error *error, cairn_bytes key);

/* Fails a sound cursor with a status whose error has been filled in. True for CAIRN_OK. */
static inline bool cairn_cursor_adopt(cairn_cursor *in, cairn_status status) {
    if (status != CAIRN_OK) {
        cairn_cursor_stop(in, status);
    }
    return status == CAIRN_OK;
}

CAIRN_COLD void cairn_refuse_memory(cairn_cursor *in);

/* Each of the following reads the one encoding that a value of the kind has, or fails the cursor.
 */

bool cairn_bool_read(cairn_cursor *in);

/* Returns 64 bits, as cairn_integer_load does. It takes UPTR and IPTR to be that wide. */
uint64_t cairn_integer_read(cairn_cursor *in, cairn_kind kind);

/* Returns the bits that the kind has in memory. */
uint64_t cairn_real_read(cairn_cursor *in, cairn_kind kind);

/* `data` is NULL for a string that is unset. */
cairn_bytes cairn_string_read(cairn_cursor *in);

/* Whether the text is that of a float which is written as text, and if so the float. */
bool cairn_real_named(cairn_bytes text, double *value);

/* `value` is of the float kind, and need not be aligned. */
void cairn_real_write(cairn_buffer *out, cairn_kind kind, const void *value);
void cairn_string_write(cairn_buffer *out, const char *string);

#endif
