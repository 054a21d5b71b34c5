/* From a loose value to the one DAG-CBOR encoding that a layout accepts.
 *
 * It takes what spell.h writes, and what Rust's serde and Flecs write: a numeral in quotes for a
 * number, "A|B" for a bitmask, a list for a struct's members in order, a bare value for a struct
 * with one member, and a member's name alone for a union. docs/aurora.md has the table. */
#ifndef CAIRN_FORMATS_LOOSE_READ_H
#define CAIRN_FORMATS_LOOSE_READ_H

#include "cairn/layout.h"
#include "formats/loose/value.h"

/* Maps with only one of these keys stand for what JSON has no way to say. */
#define CAIRN_LOOSE_SOME "$some"     /* An option that is present, and holds what looks absent. */
#define CAIRN_LOOSE_BYTES "$bytes"   /* Base64, in an `any` or for a string that is not UTF-8. */
#define CAIRN_LOOSE_NUMBER "$number" /* In an `any`: exactly this numeral, so "1.0" is a float. */
#define CAIRN_LOOSE_PLAIN "$map"     /* In an `any`: a map that only looks like one of these. */

typedef struct cairn_loose_reader {
    const cairn_allocator *allocator;
    /* The id for a reference, which is not null. Leaving it none makes the reference null. */
    cairn_status (*find_entity)(void *context, const cairn_loose *reference, cairn_id *id,
                                cairn_error *error);
    /* What a struct, union or enum calls the member or constant that the file gives this name. It
     * may be NULL. */
    cairn_bytes (*own_name)(void *context, const cairn_layout *layout, cairn_bytes name);
    void *context;
    bool skips_unknown_members;
    cairn_error *error;
} cairn_loose_reader;

/* Appends the value, ready for cairn_codec_decode. `layout` is a normal one, as a host gives. What
 * is ABSENT, or a member that a map leaves out, comes from `base`, a saved value of the layout, or
 * is the default if that is empty. A failure names the member. */
cairn_status cairn_loose_read(const cairn_loose_reader *reader, const cairn_layout *layout,
                              const cairn_loose *value, cairn_bytes base, cairn_buffer *out);

/* The member that a file means by a name: exactly, or else the only one but for its case. NULL,
 * with the nearest name as a hint in `error`, if there is none. */
const cairn_member *cairn_loose_find_member(const cairn_loose_reader *reader,
                                            const cairn_layout *layout, cairn_bytes name,
                                            cairn_error *error);

/* Whether null is a value of the layout. */
bool cairn_layout_holds_null(const cairn_layout *layout);

/* Whether two texts differ at most in the case of ASCII letters. */
bool cairn_text_is_like(cairn_bytes a, cairn_bytes b);

/* The same for texts that are alike. */
uint32_t cairn_text_hash_alike(cairn_bytes text);

/* Without the spaces and tabs at its ends. */
cairn_bytes cairn_text_trim(cairn_bytes text);

#endif
