/* The parts that describe types: struct, member, enum, bitmask, constant, array, vector and map. */
#ifndef CAIRN_SCRIPT_META_H
#define CAIRN_SCRIPT_META_H

#include "script/run.h"

/* Takes in such a part of `entity`, stated at `offset`. `value` may be NULL. */
cairn_status cairn_meta_apply(cairn_run *run, cairn_entity entity, cairn_word word,
                              const cairn_expression *value, uint32_t offset);

/* Gives a struct the members of its base. */
cairn_status cairn_meta_inherit(cairn_run *run, cairn_entity type, const cairn_expression *base);

#endif
