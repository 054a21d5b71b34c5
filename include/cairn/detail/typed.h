/* What the macros of cairn/typed.h expand to. */
#ifndef CAIRN_DETAIL_TYPED_H
#define CAIRN_DETAIL_TYPED_H

#include "cairn/detail/describe.h"
#include "cairn/part.h"
#include "cairn/query.h"
#include "cairn/ref.h"
#include "cairn/stage.h"

/* ---- A world's calls, with a layout for the type ----
 *
 * Those that move rows call a `_pair` function only for a pair, since the debugger names it. */

static inline cairn_status cairn_typed_add_(cairn_world *world, cairn_entity entity,
                                            const cairn_layout *layout, cairn_entity target) {
    cairn_entity type = cairn_type_for(world, layout);
    if (!type) {
        return cairn_world_error(world)->status;
    }
    return target ? cairn_add_pair(world, entity, type, target) : cairn_add(world, entity, type);
}

static inline cairn_status cairn_typed_remove_(cairn_world *world, cairn_entity entity,
                                               const cairn_layout *layout, cairn_entity target) {
    cairn_entity type = cairn_type_for(world, layout);
    if (!type) {
        return cairn_world_error(world)->status;
    }
    return target ? cairn_remove_pair(world, entity, type, target)
                  : cairn_remove(world, entity, type);
}

static inline cairn_status cairn_typed_set_(cairn_world *world, cairn_entity entity,
                                            const cairn_layout *layout, cairn_entity target,
                                            const void *value) {
    cairn_entity type = cairn_type_for(world, layout);
    if (!type) {
        return cairn_world_error(world)->status;
    }
    return target ? cairn_set_pair(world, entity, type, target, value, layout->size)
                  : cairn_set(world, entity, type, value, layout->size);
}

static inline cairn_status cairn_typed_modified_(cairn_world *world, cairn_entity entity,
                                                 const cairn_layout *layout, cairn_entity target) {
    cairn_entity type = cairn_type_for(world, layout);
    return type ? cairn_modified_pair(world, entity, type, target)
                : cairn_world_error(world)->status;
}

static inline void *cairn_typed_ensure_(cairn_world *world, cairn_entity entity,
                                        const cairn_layout *layout, cairn_entity target) {
    cairn_entity type = cairn_type_for(world, layout);
    if (!type) {
        return NULL;
    }
    return target ? cairn_ensure_pair(world, entity, type, target)
                  : cairn_ensure(world, entity, type);
}

static inline void *cairn_typed_get_mutable_(cairn_world *world, cairn_entity entity,
                                             const cairn_layout *layout, cairn_entity target) {
    cairn_entity type = cairn_type_for(world, layout);
    return type ? cairn_get_mutable_pair(world, entity, type, target) : NULL;
}

static inline const void *cairn_typed_get_(const cairn_world *world, cairn_entity entity,
                                           const cairn_layout *layout, cairn_entity target) {
    return cairn_get_pair(world, entity, cairn_type_find(world, layout), target);
}

static inline bool cairn_typed_has_(const cairn_world *world, cairn_entity entity,
                                    const cairn_layout *layout, cairn_entity target) {
    return cairn_has_pair(world, entity, cairn_type_find(world, layout), target);
}

static inline cairn_status
cairn_typed_set_singleton_(cairn_world *world, const cairn_layout *layout, const void *value) {
    return cairn_typed_set_(world, cairn_type_for(world, layout), layout, 0, value);
}

static inline const void *cairn_typed_get_singleton_(const cairn_world *world,
                                                     const cairn_layout *layout) {
    cairn_entity type = cairn_type_find(world, layout);
    return cairn_get(world, type, type);
}

static inline cairn_ref cairn_typed_ref_(cairn_world *world, cairn_entity entity,
                                         const cairn_layout *layout, cairn_entity target) {
    return cairn_ref_to_pair(entity, cairn_type_for(world, layout), target);
}

/* ---- A stage's ---- */

static inline cairn_entity cairn_staged_type_(const cairn_stage *stage,
                                              const cairn_layout *layout) {
    const cairn_world *world = cairn_stage_world(stage);
    return world ? cairn_type_find(world, layout) : 0;
}

static inline cairn_status cairn_staged_add_(cairn_stage *stage, cairn_entity entity,
                                             const cairn_layout *layout, cairn_entity target) {
    return cairn_stage_add_pair(stage, entity, cairn_staged_type_(stage, layout), target);
}

static inline cairn_status cairn_staged_remove_(cairn_stage *stage, cairn_entity entity,
                                                const cairn_layout *layout, cairn_entity target) {
    return cairn_stage_remove_pair(stage, entity, cairn_staged_type_(stage, layout), target);
}

static inline cairn_status cairn_staged_set_(cairn_stage *stage, cairn_entity entity,
                                             const cairn_layout *layout, cairn_entity target,
                                             const void *value) {
    return cairn_stage_set_pair(stage, entity, cairn_staged_type_(stage, layout), target, value,
                                layout->size);
}

/* ---- Checking types ---- */

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types. */

#define CAIRN_PART_(part) CAIRN_LAYOUT_(part), (CAIRN_REST_(part, 0))

#ifdef __cplusplus

template <typename Direct, typename Staged>
constexpr Direct cairn_choose_(cairn_world **, Direct direct, Staged) {
    return direct;
}

template <typename Direct, typename Staged>
constexpr Staged cairn_choose_(cairn_stage **, Direct, Staged staged) {
    return staged;
}

template <typename Type> const void *cairn_address_(const Type &value) {
    return std::addressof(value);
}

#define CAIRN_CHOOSE_(where, call)                                                                 \
    cairn_choose_(static_cast<decltype(&*(where)) *>(nullptr), cairn_typed_##call##_,              \
                  cairn_staged_##call##_)
#define CAIRN_ADDRESS_(part, ...) cairn_address_<CAIRN_C_TYPE_(part)>(__VA_ARGS__)
#define CAIRN_POINTER_(qualifier, part, pointer)                                                   \
    static_cast<qualifier CAIRN_C_TYPE_(part) *>(pointer)
#define CAIRN_BRACED_(Type, value) (Type{value})
#define CAIRN_UNWRAP_(typed_ref, Type) &static_cast<CAIRN_SUFFIXED_(Type, ref) *>(typed_ref)->ref

#else

/* An array of one takes braces and expressions alike. It would also take an expression that only
 * fits the first member, so that is ruled out: by a cast that GNU C allows from a struct's own type
 * alone, and elsewhere by seeing that two values fill two elements. */
#ifdef __GNUC__
#define CAIRN_ONE_IF_FITS_(part, ...)                                                              \
    (sizeof(__extension__(CAIRN_SUFFIXED_(part, cast)) __VA_ARGS__) != 0)
#else
#define CAIRN_ONE_IF_FITS_(part, ...)                                                              \
    (sizeof((CAIRN_C_TYPE_(part)[]){__VA_ARGS__, __VA_ARGS__}) > sizeof(CAIRN_C_TYPE_(part)) ? 1   \
                                                                                             : -1)
#endif

#define CAIRN_CHOOSE_(where, call)                                                                 \
    _Generic((where), cairn_world * : cairn_typed_##call##_, cairn_stage * : cairn_staged_##call##_)
#define CAIRN_ADDRESS_(part, ...)                                                                  \
    (const CAIRN_C_TYPE_(part)[CAIRN_ONE_IF_FITS_(part, __VA_ARGS__)]) {                           \
        __VA_ARGS__                                                                                \
    }
#define CAIRN_POINTER_(qualifier, part, pointer) ((qualifier CAIRN_C_TYPE_(part) *)(pointer))
#define CAIRN_BRACED_(Type, value) ((Type){value})
#define CAIRN_UNWRAP_(typed_ref, Type)                                                             \
    &_Generic((typed_ref), CAIRN_SUFFIXED_(Type, ref) * : (typed_ref))->ref

#endif

/* NOLINTEND(bugprone-macro-parentheses) */

#endif
