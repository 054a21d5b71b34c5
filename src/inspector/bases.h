/* An entity's bases, and what it has through them. */
#ifndef CAIRN_INSPECTOR_BASES_H
#define CAIRN_INSPECTOR_BASES_H

#include "inspector/names.h"

typedef struct cairn_forebear {
    cairn_entity entity;
    cairn_owned owned;
} cairn_forebear;

/* The entity, and then its bases, direct or not, nearest first. It is in the request's arena. */
typedef struct cairn_lineage {
    cairn_forebear *items;
    size_t count;
} cairn_lineage;

cairn_status cairn_ask_lineage(cairn_ask *ask, cairn_entity entity, cairn_lineage *lineage);

/* The position of the first that owns the part, from `start` on, or else the count. */
size_t cairn_lineage_find(cairn_lineage lineage, size_t start, cairn_part part);

/* Whether instances read this part from their base. */
cairn_status cairn_ask_is_inherited(cairn_ask *ask, cairn_part part, bool *is_inherited);

#endif
