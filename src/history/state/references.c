/* Finds the definitions and the outside entities, by the rules of docs/format.md.
 *
 * All of them are gone through whenever any may have changed. They are few, and seldom do. */
#include "history/state/overlay.h"

typedef struct closure {
    cairn_overlay *overlay;
    cairn_overlay_entity *waiting; /* Definitions whose own needs are still to be met. */
} closure;

void cairn_overlay_revive(cairn_overlay *overlay, cairn_overlay_entity *entity,
                          cairn_standing needed) {
    if (entity->facts.standing >= needed) {
        return;
    }
    bool was_content = needed == CAIRN_STANDING_OUTSIDE
                           ? entity->last_standing == CAIRN_STANDING_CONTENT
                           : entity->last_shown == CAIRN_STANDING_CONTENT;
    if (!entity->facts.standing && !entity->last_standing) {
        cairn_overlay_fail(overlay, entity, CAIRN_ERROR_FORMAT,
                           "it is referred to, but is not in the snapshot");
    } else if (overlay->refusal == CAIRN_ERROR_FORMAT && needed > entity->last_shown &&
               needed == CAIRN_STANDING_DEFINITION) {
        cairn_overlay_fail(overlay, entity, CAIRN_ERROR_FORMAT,
                           "it is used, but is not among the definitions");
    }
    cairn_overlay_set_standing(overlay, entity, was_content ? CAIRN_STANDING_CONTENT : needed);
    if (was_content) {
        cairn_overlay_flag(overlay, entity, &(cairn_clash){.kind = CAIRN_CONFLICT_DELETED},
                           entity->hidden_by);
    }
    if (overlay->on_revived) {
        overlay->on_revived(overlay->context, entity);
    }
}

static void mention(cairn_overlay *overlay, cairn_overlay_entity *entity) {
    for (; entity != &overlay->root && entity->visit != overlay->visit; entity = entity->parent) {
        entity->visit = overlay->visit;
        cairn_overlay_revive(overlay, entity, CAIRN_STANDING_OUTSIDE);
        if (cairn_overlay_is_content(entity)) {
            break;
        }
    }
}

static void define(closure *self, cairn_overlay_entity *entity) {
    cairn_overlay *overlay = self->overlay;
    if (entity->is_defined || entity == &overlay->root) {
        return;
    }
    entity->is_defined = true;
    if (!entity->is_reference) {
        entity->is_reference = true;
        CAIRN_SPACE_PUSH(overlay->space, &overlay->references, entity);
    }
    cairn_overlay_revive(overlay, entity, CAIRN_STANDING_DEFINITION);
    mention(overlay, entity);
    if (!cairn_overlay_is_content(entity)) {
        entity->next = self->waiting;
        self->waiting = entity;
    }
}

static void meet_need(void *context, const cairn_id *id, cairn_need need) {
    closure *self = context;
    cairn_overlay_entity *entity = cairn_overlay_get(self->overlay, id);
    if (need == CAIRN_NEED_MENTION) {
        mention(self->overlay, entity);
    } else {
        define(self, entity);
    }
}

/* A child that was hidden along with its parent comes back with it. */
static void define_children(closure *self, const cairn_overlay_entity *parent) {
    for (const cairn_kin *kin = parent->kin; kin; kin = kin->next) {
        cairn_overlay_entity *child = kin->child;
        if (child->parent == parent && child->last_shown == CAIRN_STANDING_DEFINITION &&
            (cairn_overlay_shows_parts(child) ||
             (parent->hidden_by && child->hidden_by == parent->hidden_by))) {
            define(self, child);
        }
    }
}

void cairn_overlay_settle_references(cairn_overlay *overlay) {
    cairn_space *space = overlay->space;
    cairn_overlay_load_references(overlay);
    overlay->rewrites_references = true;
    overlay->visit++;
    closure self = {overlay, NULL};
    for (size_t i = 0; i < overlay->references.count; i++) {
        overlay->references.items[i]->is_defined = false;
    }
    for (size_t i = 0; i < overlay->references.count; i++) {
        cairn_overlay_entity *entity = overlay->references.items[i];
        if (entity->needs[CAIRN_NEED_USE] || entity->needs[CAIRN_NEED_LAYOUT]) {
            define(&self, entity);
        } else if (entity->needs[CAIRN_NEED_MENTION]) {
            mention(overlay, entity);
        }
    }
    while (self.waiting && cairn_space_ok(space)) {
        cairn_overlay_entity *entity = self.waiting;
        self.waiting = entity->next;
        /* A revival may restore parts of the very entity. */
        cairn_facts facts = overlay->on_revived
                                ? cairn_facts_copy(space, &overlay->arena, &entity->facts)
                                : entity->facts;
        cairn_facts_visit_needs(space, &entity->id, &facts, (cairn_need_visitor){meet_need, &self});
        if (facts.layout || cairn_facts_have_tag(&facts, &space->run.known.prefab)) {
            define_children(&self, entity);
        }
    }
    /* What has come back may need more, so nothing goes before a pass that changes nothing. */
    if (overlay->doubts & CAIRN_DOUBT_REFERENCES) {
        return;
    }
    size_t kept = 0;
    for (size_t i = 0; i < overlay->references.count; i++) {
        cairn_overlay_entity *entity = overlay->references.items[i];
        if (!entity->is_defined && !cairn_overlay_is_content(entity)) {
            cairn_overlay_set_standing(overlay, entity,
                                       entity->visit == overlay->visit ? CAIRN_STANDING_OUTSIDE
                                                                       : CAIRN_STANDING_ABSENT);
        }
        entity->is_reference =
            entity->is_defined || entity->facts.standing == CAIRN_STANDING_OUTSIDE;
        overlay->references.items[kept] = entity;
        kept += entity->is_reference;
    }
    overlay->references.count = kept;
    overlay->doubts &= ~(unsigned)CAIRN_DOUBT_REFERENCES;
}
