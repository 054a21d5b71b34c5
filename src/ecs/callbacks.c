/* Giving a type the program's callbacks, in place, since other types' layouts may point into it.
 * What a type that is not built in has in its own arena may be written. */
#include "ecs/callbacks.h"

#include "ecs/events.h"
#include "ecs/failure.h"
#include "schema/layout.h"

enum {
    GAINS_VALIDATOR = 1 << 0,
    GAINS_HOOKS = 1 << 1,
    GAINS_CONSTRUCT = 1 << 2
};

/* One with an id is another type's, which has had its own turn. */
static bool is_anonymous(const cairn_layout *nested) {
    return nested && cairn_id_is_none(&nested->id);
}

static unsigned gains_of(const cairn_layout *own, const cairn_layout *given);

static unsigned nested_gains_of(const cairn_layout *own, const cairn_layout *given) {
    return is_anonymous(own) ? gains_of(own, given) : 0;
}

static unsigned gains_of(const cairn_layout *own, const cairn_layout *given) {
    unsigned gains = given->validator.check && !own->validator.check ? GAINS_VALIDATOR : 0;
    if (given->hooks && !own->hooks) {
        gains |= GAINS_HOOKS | (given->hooks->construct ? GAINS_CONSTRUCT : 0);
    }
    for (size_t i = 0; i < own->member_count; i++) {
        const cairn_member *member = &given->members[i];
        gains |= member->validator.check && !own->members[i].validator.check ? GAINS_VALIDATOR : 0;
        gains |= nested_gains_of(own->members[i].layout, member->layout);
    }
    return gains | nested_gains_of(own->key, given->key) |
           nested_gains_of(own->element, given->element);
}

/* ---- Taking them. False when there is no memory. ---- */

static bool take(cairn_arena *arena, cairn_layout *own, const cairn_layout *given);

/* By way of a copy, since the layout of a primitive kind is a constant. */
static bool take_nested(cairn_arena *arena, const cairn_layout **own, const cairn_layout *given) {
    if (!nested_gains_of(*own, given)) {
        return true;
    }
    cairn_layout *copy = cairn_arena_allocate(arena, 1, sizeof *copy);
    if (!copy) {
        return false;
    }
    *copy = **own;
    *own = copy;
    return take(arena, copy, given);
}

static void take_validator(cairn_validator *own, const cairn_validator *given) {
    if (!own->check) {
        own->check = given->check;
        own->context = given->context;
    }
}

static bool take(cairn_arena *arena, cairn_layout *own, const cairn_layout *given) {
    take_validator(&own->validator, &given->validator);
    if (given->hooks && !own->hooks) {
        cairn_hooks *hooks = cairn_arena_allocate(arena, 1, sizeof *hooks);
        if (!hooks) {
            return false;
        }
        *hooks = *given->hooks;
        own->hooks = hooks;
    }
    for (size_t i = 0; i < own->member_count; i++) {
        cairn_member *member = (cairn_member *)&own->members[i];
        take_validator(&member->validator, &given->members[i].validator);
        if (!take_nested(arena, &member->layout, given->members[i].layout)) {
            return false;
        }
    }
    return take_nested(arena, &own->key, given->key) &&
           take_nested(arena, &own->element, given->element);
}

/* ---- The types whose values the hooks now manage ---- */

static bool contains(const cairn_layout *outer, const cairn_layout *inner) {
    bool does =
        outer && (outer == inner || contains(outer->key, inner) || contains(outer->element, inner));
    for (size_t i = 0; outer && !does && i < outer->member_count; i++) {
        does = contains(outer->members[i].layout, inner);
    }
    return does;
}

/* See schema/default.c: a layout with hooks in it has its default only as it is saved. */
static void forget_default_values(const cairn_layout *layout) {
    if (!layout || !(cairn_layout_lifetime(layout) & CAIRN_LIFETIME_HOOKED)) {
        return;
    }
    ((cairn_layout *)layout)->default_value = NULL;
    for (size_t i = 0; i < layout->member_count; i++) {
        forget_default_values(layout->members[i].layout);
    }
    forget_default_values(layout->key);
    forget_default_values(layout->element);
}

/* The next type from `*detail` on that is `type` or nests it, or NULL. */
static cairn_type *next_holder(const cairn_world *world, const cairn_type *type, size_t *detail) {
    while (*detail < world->entities.details.count) {
        cairn_type *other = world->entities.details.items[(*detail)++].type;
        if (other == type ||
            (other && type->nested_in && contains(&other->layout, &type->layout))) {
            return other;
        }
    }
    return NULL;
}

/* Values that exist were never constructed, and copies that wait elsewhere were made as bytes. */
static cairn_status require_hookable(cairn_world *world, const cairn_type *type, unsigned gains) {
    size_t detail = 0;
    for (cairn_type *holder; (holder = next_holder(world, type, &detail)) != NULL;) {
        bool is_delicate = gains & GAINS_CONSTRUCT || world->journal.rows.count;
        if (cairn_events_need_type(world, holder) ||
            (is_delicate && cairn_type_is_in_use(world, holder))) {
            return CAIRN_WORLD_FAIL(world, type->entity, 0, CAIRN_ERROR_STATE,
                                    "it has values already, so it cannot gain these hooks: "
                                    "register it before they are made or restored");
        }
    }
    return CAIRN_OK;
}

cairn_status cairn_type_adopt_callbacks(cairn_world *world, cairn_type *type,
                                        const cairn_layout *given) {
    unsigned gains = gains_of(&type->layout, given);
    if (!gains) {
        return CAIRN_OK;
    }
    CAIRN_TRY(cairn_require_changeable(world, type->entity, "given a layout"));
    CAIRN_TRY(gains & GAINS_HOOKS ? require_hookable(world, type, gains) : CAIRN_OK);
    bool ok = take(&type->memory, &type->layout, given);
    size_t detail = 0;
    for (cairn_type *holder; gains & GAINS_HOOKS && (holder = next_holder(world, type, &detail));) {
        forget_default_values(&holder->layout);
        cairn_type_note_hooks(world, holder);
    }
    return ok ? CAIRN_OK : CAIRN_WORLD_FAIL_MEMORY(world);
}
