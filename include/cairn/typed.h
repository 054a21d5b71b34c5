/* The calls of the built-in world by type name, for the types of cairn/describe.h.
 *
 *     CAIRN_SET(world, ship, Position, {1, 2});
 *     CAIRN_SET(world, ship, (Docked, harbour), {.berth = 4});
 *     const Position *position = CAIRN_GET(world, ship, Position);
 *
 * Each macro stands for the function of its name, and returns what that does. A `part` is a type's
 * name, or `(Type, target)` for a pair. A value is an initialiser in braces or an expression of
 * exactly that type, in parentheses if it is a `?:`; anything else fails to compile. Arguments are
 * evaluated once.
 *
 * The first macro that may change a world registers the type there. Nothing is kept outside
 * the world, so a type serves any number of them. Each source file has its own copy of a layout,
 * which macros that only read look up by path until such a macro has shown it to the world. So a
 * file that only reads a type, or only stages it, should use CAIRN_TYPE once. */
#ifndef CAIRN_TYPED_H
#define CAIRN_TYPED_H

#include "cairn/describe.h"
#include "cairn/detail/typed.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types. */

/* The type's entity, registered if need be. Zero on failure, which cairn_world_error explains. */
#define CAIRN_TYPE(world, Type) cairn_type_for((world), CAIRN_LAYOUT(Type))

/* ---- Changing: `where` is a world or a stage ----
 *
 * A stage cannot register a type, so its world must know the type already. */

#define CAIRN_ADD(where, entity, part)                                                             \
    CAIRN_CHOOSE_(where, add)((where), (entity), CAIRN_PART_(part))
#define CAIRN_REMOVE(where, entity, part)                                                          \
    CAIRN_CHOOSE_(where, remove)((where), (entity), CAIRN_PART_(part))
#define CAIRN_SET(where, entity, part, ...)                                                        \
    CAIRN_CHOOSE_(where, set)                                                                      \
    ((where), (entity), CAIRN_PART_(part), CAIRN_ADDRESS_(part, __VA_ARGS__))

/* ---- Values in place ---- */

#define CAIRN_HAS(world, entity, part) cairn_typed_has_((world), (entity), CAIRN_PART_(part))
#define CAIRN_GET(world, entity, part)                                                             \
    CAIRN_POINTER_(const, part, cairn_typed_get_((world), (entity), CAIRN_PART_(part)))
#define CAIRN_GET_MUTABLE(world, entity, part)                                                     \
    CAIRN_POINTER_(, part, cairn_typed_get_mutable_((world), (entity), CAIRN_PART_(part)))
#define CAIRN_ENSURE(world, entity, part)                                                          \
    CAIRN_POINTER_(, part, cairn_typed_ensure_((world), (entity), CAIRN_PART_(part)))
#define CAIRN_MODIFIED(world, entity, part)                                                        \
    cairn_typed_modified_((world), (entity), CAIRN_PART_(part))

/* ---- Singletons ----
 *
 * A singleton is a type's value on its own entity, so the macros above reach it through
 * CAIRN_TYPE. */

#define CAIRN_SET_SINGLETON(world, Type, ...)                                                      \
    cairn_typed_set_singleton_((world), CAIRN_LAYOUT(Type), CAIRN_ADDRESS_(Type, __VA_ARGS__))
#define CAIRN_GET_SINGLETON(world, Type)                                                           \
    CAIRN_POINTER_(const, Type, cairn_typed_get_singleton_((world), CAIRN_LAYOUT(Type)))

/* ---- Refs ----
 *
 *     CAIRN_REF(Position) target = CAIRN_REF_TO(world, ship, Position);
 *     const Position *position = CAIRN_REF_GET(world, &target, Position);
 *
 * Using a ref as another type's fails to compile. Its one member, `ref`, is the cairn_ref. */

#define CAIRN_REF(Type) CAIRN_SUFFIXED_(Type, ref)
#define CAIRN_REF_TO(world, entity, part)                                                          \
    CAIRN_BRACED_(CAIRN_REF(part), cairn_typed_ref_((world), (entity), CAIRN_PART_(part)))
#define CAIRN_REF_GET(world, typed_ref, Type)                                                      \
    CAIRN_POINTER_(const, Type, cairn_ref_get((world), CAIRN_UNWRAP_(typed_ref, Type)))
#define CAIRN_REF_GET_MUTABLE(world, typed_ref, Type)                                              \
    CAIRN_POINTER_(, Type, cairn_ref_get_mutable((world), CAIRN_UNWRAP_(typed_ref, Type)))

/* ---- The fields of a query ----
 *
 * Terms are chosen at run time, so here it is the type's size that is checked, as the loop runs. */

#define CAIRN_FIELD(it, term, Type)                                                                \
    CAIRN_POINTER_(const, Type, cairn_field((it), (term), sizeof(CAIRN_C_TYPE_(Type))))
#define CAIRN_FIELD_MUTABLE(it, term, Type)                                                        \
    CAIRN_POINTER_(, Type, cairn_field_mutable((it), (term), sizeof(CAIRN_C_TYPE_(Type))))

/* NOLINTEND(bugprone-macro-parentheses) */

#endif
