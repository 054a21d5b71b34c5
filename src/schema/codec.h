/* A layout compiled into a flat program that takes its values to and from DAG-CBOR. */
#ifndef CAIRN_SCHEMA_CODEC_H
#define CAIRN_SCHEMA_CODEC_H

#include "base/arena.h"
#include "cairn/layout.h"
#include "ipld/cbor.h"

typedef struct cairn_codec cairn_codec;

/* The codec lives in the arena. The layout must outlive it, unchanged. A type of the kind runtime
 * is refused unless it is Ephemeral, and then its values are null. */
cairn_status cairn_codec_compile(cairn_arena *arena, const cairn_layout *layout,
                                 const cairn_codec **codec, cairn_error *error);

/* The same for values with their Ephemeral members, as a default has them. It refuses no type. */
cairn_status cairn_codec_compile_whole(cairn_arena *arena, const cairn_layout *layout,
                                       const cairn_codec **codec, cairn_error *error);

/* What a codec needs from its surroundings. Each direction uses only some. */
typedef struct cairn_codec_env {
    /* Encoding: the id of a handle that is not zero, or false to write it as null. */
    bool (*id_of)(void *context, cairn_entity entity, cairn_id *id);
    /* Encoding, if `id_of` keeps track of what is mentioned: its answer, without the tracking. It
     * is asked first of a pair's target, since a pair with a deleted target mentions neither. */
    bool (*has_id)(void *context, cairn_entity entity);
    /* Checking: told of each reference, which points into the input. It may fail the cursor, and
     * may be NULL. */
    void (*on_reference)(void *context, const cairn_id *id, cairn_cursor *in);
    /* Decoding: the handle for an id. */
    cairn_entity (*entity_of)(void *context, const cairn_id *id);
    void *context;
    /* For the strings and vectors of decoded values, and for working memory. */
    const cairn_allocator *allocator;
    /* The entity that has the value, which a serializer may ask for. Zero if it is not known. */
    cairn_entity owner;
} cairn_codec_env;

/* Appends a value. A lack of memory may show only in `out->failed`. Any other failure is a value
 * that its layout does not describe, such as a union's tag past its members, and names the member.
 */
cairn_status cairn_codec_encode(const cairn_codec *codec, const void *value,
                                const cairn_codec_env *env, cairn_buffer *out, cairn_error *error);

/* The most that cairn_codec_put writes to, or zero unless the values are plain: numbers and
 * booleans, and structs of those. */
size_t cairn_codec_plain_room(const cairn_codec *codec);

/* Writes a plain value into room that the caller has reserved, and returns its end. NULL for one
 * that takes cairn_codec_encode, as an infinity does. */
uint8_t *cairn_codec_put(const cairn_codec *codec, const void *value, uint8_t *at);

/* Skips one value, or fails the cursor, naming the member, unless the bytes are exactly what
 * encoding some value would write. */
void cairn_codec_check(const cairn_codec *codec, cairn_cursor *in, const cairn_codec_env *env);

/* Assigns a checked value to a valid one, which stays valid even if the cursor fails, as a
 * conversion or a deserializer can make it. Runtime and Ephemeral members keep what they hold,
 * except in a map, whose entries are all made anew. */
void cairn_codec_decode(const cairn_codec *codec, cairn_cursor *in, const cairn_codec_env *env,
                        void *value);

#endif
