/* Calling the serializer of a type of the kind custom. */
#ifndef CAIRN_SCHEMA_CUSTOM_H
#define CAIRN_SCHEMA_CUSTOM_H

#include "schema/codec.h"

/* Appends the value as an `any` is saved. */
cairn_status cairn_custom_encode(const cairn_serializer *serializer, const void *value,
                                 const cairn_codec_env *env, cairn_buffer *out, cairn_error *error);

/* Assigns what cairn_any_decode gave to a valid value, which stays valid even on failure. */
cairn_status cairn_custom_assign(const cairn_serializer *serializer, cairn_bytes any,
                                 const cairn_codec_env *env, void *value, cairn_error *error);

#endif
