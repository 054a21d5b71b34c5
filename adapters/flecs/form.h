/* A reflected type, with the two layouts that it has: in Flecs's memory, and as plain Cairn data.
 *
 * Cairn reads most types where they lie. Opaque types, ids, maps and borrowed strings are foreign
 * to it, and go through a proxy in which nothing is foreign, at any depth. */
#ifndef CAIRN_FLECS_FORM_H
#define CAIRN_FLECS_FORM_H

#include "adapter.h"

typedef enum form_kind {
    FORM_SAME, /* Both layouts are one. */
    FORM_OMITTED,
    FORM_STRING,
    FORM_BORROWED_STRING, /* Nothing would free it, and it may be a literal. */
    FORM_ID,
    FORM_STRUCT,
    FORM_ARRAY,
    FORM_VECTOR,
    FORM_MAP,
    FORM_OPAQUE
} form_kind;

typedef struct form {
    form_kind kind;
    adapter *self;
    ecs_entity_t type; /* Zero for a member's array. */
    ecs_type_info_t info;
    EcsOpaque opaque;
    cairn_layout memory;
    cairn_layout plain;
    cairn_hooks hooks;
    cairn_conversions conversions;
    const struct form *element; /* For an opaque type, what it is serialized as. */
    const struct form *key;
    const struct form **members;
} form;

/* The conversions between `memory` and `plain`. Their context is the form. */
const char *cairn_flecs_export(void *context, const void *value, void *proxy,
                               const cairn_allocator *scratch);
const char *cairn_flecs_import(void *context, const void *proxy, void *value);

/* Whether an opaque type has the callbacks that a restore needs. */
bool cairn_flecs_can_assign(const form *opaque);

#endif
