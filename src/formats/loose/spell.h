/* From saved values and loose ones to JSON text on one line. read.h reads it back exactly. */
#ifndef CAIRN_FORMATS_LOOSE_SPELL_H
#define CAIRN_FORMATS_LOOSE_SPELL_H

#include "cairn/layout.h"
#include "formats/loose/value.h"
#include "ipld/cbor.h"

typedef struct cairn_loose_speller {
    /* Appends a reference, as JSON. */
    void (*spell_entity)(void *context, const cairn_id *id, cairn_buffer *out);
    /* What the file calls a member or constant. */
    cairn_bytes (*file_name)(void *context, const cairn_layout *layout, cairn_bytes name);
    void *context;
} cairn_loose_speller;

/* Takes one value from `in`, which has been checked against the layout. It is spelled as serde
 * would: members in their order, an option as null or its value, a float with a point. */
void cairn_spell_saved(const cairn_loose_speller *speller, const cairn_layout *layout,
                       cairn_cursor *in, cairn_buffer *out);

/* A string of JSON's, which is one of TOML's too. */
void cairn_spell_text(cairn_bytes text, cairn_buffer *out);

void cairn_spell_unsigned(uint64_t value, cairn_buffer *out);

/* For a value whose floats are finite. */
void cairn_spell_loose(const cairn_loose *value, cairn_buffer *out);

#endif
