/* Writing JSON. Commas come by themselves, and a lack of memory shows in `out->failed`.
 *
 * Each function takes the key that its value has in an object, or NULL in a list. */
#ifndef CAIRN_INSPECTOR_REPLY_H
#define CAIRN_INSPECTOR_REPLY_H

#include "base/buffer.h"
#include "cairn/blocks.h"

/* For a key that is not a C string. The value that follows has a key of NULL. */
void cairn_reply_key(cairn_buffer *out, cairn_bytes key);

/* A value that is JSON already. NULL is null, here and for text. */
void cairn_reply_json(cairn_buffer *out, const char *key, const char *json);

/* A byte that is not UTF-8 becomes U+FFFD. */
void cairn_reply_text(cairn_buffer *out, const char *key, const char *text);
void cairn_reply_text_bytes(cairn_buffer *out, const char *key, cairn_bytes text);

void cairn_reply_hex(cairn_buffer *out, const char *key, cairn_bytes bytes);
void cairn_reply_number(cairn_buffer *out, const char *key, uint64_t number);
void cairn_reply_cid(cairn_buffer *out, const char *key, const cairn_cid *cid);

/* An object with the cause as `message`, and the parts of the place that apply. */
void cairn_reply_error(cairn_buffer *out, const char *key, const cairn_error *error);

static inline void cairn_reply_id(cairn_buffer *out, const char *key, const cairn_id *id) {
    cairn_reply_hex(out, key, cairn_bytes_at(id, sizeof *id));
}

static inline void cairn_reply_flag(cairn_buffer *out, const char *key, bool flag) {
    cairn_reply_json(out, key, flag ? "true" : "false");
}

static inline void cairn_reply_object(cairn_buffer *out, const char *key) {
    cairn_reply_json(out, key, "{");
}

static inline void cairn_reply_end_object(cairn_buffer *out) {
    cairn_buffer_append_byte(out, '}');
}

static inline void cairn_reply_list(cairn_buffer *out, const char *key) {
    cairn_reply_json(out, key, "[");
}

static inline void cairn_reply_end_list(cairn_buffer *out) {
    cairn_buffer_append_byte(out, ']');
}

#endif
