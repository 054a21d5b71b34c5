/* Values of the kind any, whose references are handles in memory and ids when saved. */
#ifndef CAIRN_SCHEMA_ANY_H
#define CAIRN_SCHEMA_ANY_H

#include "schema/codec.h"

/* What stands before the handle or id in a reference: the head of the map, and its key. */
#define CAIRN_ANY_REFERENCE "\xa1\x67" CAIRN_ENTITY_KEY
#define CAIRN_ANY_REFERENCE_SIZE (sizeof CAIRN_ANY_REFERENCE - 1)

static inline bool cairn_any_accept_reference(cairn_cursor *in) {
    return cairn_cbor_accept(in, CAIRN_ANY_REFERENCE, CAIRN_ANY_REFERENCE_SIZE);
}

/* Appends a reference as it is in memory. */
void cairn_any_write_handle(cairn_buffer *out, cairn_entity entity);

cairn_status cairn_any_refuse_depth(cairn_error *error);

/* These do for an `any` what their namesakes in codec.h do. Decoding returns the value as it is in
 * memory, which lies in the input or in `room`, an empty buffer. */
cairn_status cairn_any_encode(cairn_bytes value, const cairn_codec_env *env, cairn_buffer *out,
                              cairn_error *error);
void cairn_any_check(cairn_cursor *in, const cairn_codec_env *env);
cairn_bytes cairn_any_decode(cairn_cursor *in, const cairn_codec_env *env, cairn_buffer *room);

#endif
