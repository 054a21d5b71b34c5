/* Settles an overlay: finds what no snapshot can hold, and repairs it as docs/merging.md says. */
#include "base/utf8.h"
#include "history/sequence/sequence.h"
#include "history/state/overlay.h"
#include "history/state/walk.h"
#include "schema/record.h"

typedef void repair_fn(cairn_overlay *overlay, cairn_overlay_entity *entity);

static void flag_entity(cairn_overlay *overlay, cairn_overlay_entity *entity,
                        cairn_conflict_kind kind, cairn_buffer *other) {
    cairn_overlay_flag(overlay, entity,
                       &(cairn_clash){.kind = kind, .other = cairn_buffer_bytes(other)},
                       overlay->change);
    cairn_space_release(overlay->space, other);
}

/* ---- Cycles and depth ---- */

/* Whether an entity is its own ancestor. Otherwise it gives its depth, or a number past the limit.
 */
static bool is_own_ancestor(const cairn_overlay *overlay, const cairn_overlay_entity *entity,
                            size_t *depth) {
    const cairn_overlay_entity *above = entity->parent;
    for (*depth = 1; above != &overlay->root && above != entity &&
                     *depth <= 2 * (size_t)CAIRN_MAX_HIERARCHY_DEPTH;
         ++*depth) {
        above = above->parent;
    }
    return above == entity;
}

/* A parent, which is in the overlay or else has only stored children. */
typedef struct family {
    const cairn_overlay_entity *parent;
    cairn_bytes children;
    size_t depth;
} family;

typedef struct sounding {
    cairn_overlay *overlay;
    CAIRN_ARRAY(family) families;
    size_t depth; /* Of the children under way. */
    size_t deepest;
} sounding;

static void sound(sounding *self, const cairn_overlay_entity *child, cairn_bytes children) {
    self->deepest = self->depth;
    if (child || children.size) {
        CAIRN_SPACE_PUSH(self->overlay->space, &self->families,
                         (family){child, children, self->depth});
    }
}

static cairn_status sound_stored(void *context, cairn_mst_entry entry) {
    sounding *self = context;
    cairn_entity_block block;
    if (cairn_walk_read_block(self->overlay->space, entry.value, CAIRN_STANDING_CONTENT, &block) &&
        !cairn_overlay_peek(self->overlay, block.id)) {
        sound(self, NULL, block.children);
    }
    return self->overlay->space->status;
}

/* The depth of the deepest entity under one that is in no cycle. It loads none of them. */
static size_t deepest_below(cairn_overlay *overlay, const cairn_overlay_entity *top, size_t depth) {
    cairn_diff_run *run = &overlay->space->run;
    sounding self = {overlay, .depth = depth};
    sound(&self, top, top->stored_children);
    overlay->visit++;
    for (size_t i = 0; i < self.families.count && cairn_space_ok(overlay->space); i++) {
        family next = self.families.items[i];
        self.depth = next.depth + 1;
        for (const cairn_kin *kin = next.parent ? next.parent->kin : NULL; kin; kin = kin->next) {
            cairn_overlay_entity *child = kin->child;
            if (child->parent == next.parent && child->facts.standing &&
                child->visit != overlay->visit) {
                child->visit = overlay->visit;
                sound(&self, child, child->stored_children);
            }
        }
        (void)cairn_space_check(overlay->space,
                                cairn_children_walk(&run->reader, &run->allocator, next.children,
                                                    sound_stored, &self, run->error));
    }
    cairn_deallocate(&run->allocator, self.families.items);
    return self.deepest;
}

static void skip_move(cairn_overlay *overlay, cairn_overlay_entity *entity) {
    cairn_buffer wanted = cairn_space_buffer(overlay->space);
    cairn_clash_write_parent(&entity->facts.parent, &wanted);
    bool may_go_back = entity->moved_from && entity->moved_from != entity->parent;
    cairn_overlay_set_parent(overlay, entity,
                             may_go_back ? &entity->moved_from->id : &overlay->root.id);
    flag_entity(overlay, entity, CAIRN_CONFLICT_CYCLE, &wanted);
}

/* One move is skipped at a time, the lowest id's first, since that may mend the rest. Where no move
 * is to blame, as when a revived entity closes the cycle, the entity becomes a root. */
static void repair_cycles(cairn_overlay *overlay) {
    cairn_overlay_entity *culprit = NULL;
    int gravest = 0;
    for (size_t i = 0; i < overlay->doubted.count; i++) {
        cairn_overlay_entity *entity = overlay->doubted.items[i];
        if (!(entity->doubts & CAIRN_DOUBT_CYCLE) || !entity->facts.standing) {
            continue;
        }
        size_t depth;
        bool is_in_cycle = is_own_ancestor(overlay, entity, &depth);
        bool has_moved = entity->moved_from && entity->moved_from != entity->parent;
        if (has_moved && depth > 1 && depth <= CAIRN_MAX_HIERARCHY_DEPTH && !is_in_cycle) {
            depth = deepest_below(overlay, entity, depth);
        }
        int blame =
            is_in_cycle || depth > CAIRN_MAX_HIERARCHY_DEPTH ? 1 + 2 * is_in_cycle + has_moved : 0;
        if (blame > gravest ||
            (culprit && blame == gravest && cairn_id_compare(&entity->id, &culprit->id) < 0)) {
            culprit = entity;
            gravest = blame;
        }
    }
    if (culprit) {
        skip_move(overlay, culprit);
    }
}

static bool is_acyclic(cairn_overlay *overlay, const cairn_id *relationship) {
    const cairn_space *space = overlay->space;
    return cairn_id_equal(relationship, &space->run.known.is_a) ||
           (overlay->refusal == CAIRN_OK &&
            cairn_facts_have_tag(&cairn_overlay_get(overlay, relationship)->facts,
                                 &space->ids.acyclic));
}

/* Whether following the pair's relationship from its target leads to `entity`. */
static bool leads_back(cairn_overlay *overlay, const cairn_overlay_entity *entity,
                       const cairn_diff_part *pair) {
    cairn_overlay_entity *waiting = cairn_overlay_get(overlay, &pair->second);
    waiting->visit = ++overlay->visit;
    waiting->next = NULL;
    while (waiting && waiting != entity) {
        const cairn_facts *facts = &waiting->facts;
        waiting = waiting->next;
        cairn_diff_part first = {.first = pair->first};
        for (size_t i = cairn_facts_seek(facts, &first);
             i < facts->parts.count && cairn_standing_shows_parts(facts->standing) &&
             cairn_diff_order_relationships(&facts->parts.items[i], &first) == 0;
             i++) {
            cairn_overlay_entity *target =
                cairn_overlay_get(overlay, &facts->parts.items[i].second);
            if (target->visit != overlay->visit) {
                target->visit = overlay->visit;
                target->next = waiting;
                waiting = target;
            }
        }
    }
    return waiting != NULL;
}

/* ---- Layouts and parts ---- */

typedef struct nesting {
    cairn_overlay *overlay;
    const cairn_layout *outermost;
} nesting;

static cairn_id id_if_current(void *context, const cairn_layout *nested) {
    const nesting *self = context;
    cairn_space *space = self->overlay->space;
    const cairn_stored_layout *own = cairn_overlay_get(self->overlay, &nested->id)->facts.layout;
    space->scratch.size = 0;
    cairn_layout_write_record(nested, &space->scratch);
    (void)cairn_space_got_memory(space, !space->scratch.failed);
    bool is_current = nested == self->outermost ||
                      (own && cairn_bytes_equal(own->record, cairn_buffer_bytes(&space->scratch)));
    return is_current ? nested->id : (cairn_id){{0}};
}

static void tally_need(void *context, const cairn_id *id, cairn_need need) {
    cairn_overlay_get(context, id)->tally += need == CAIRN_NEED_LAYOUT;
}

/* Whoever changes a layout replaces each value that they know of, so every value is at hand. */
static void check_values_are_loaded(cairn_overlay *overlay) {
    for (size_t i = 0; i < overlay->all.count; i++) {
        overlay->all.items[i]->tally = 0;
    }
    for (size_t i = 0; i < overlay->all.count; i++) {
        const cairn_overlay_entity *entity = overlay->all.items[i];
        if (cairn_overlay_is_content(entity)) {
            cairn_facts_visit_needs(overlay->space, &entity->id, &entity->facts,
                                    (cairn_need_visitor){tally_need, overlay});
        }
    }
    for (size_t i = 0; i < overlay->doubted.count; i++) {
        const cairn_overlay_entity *type = overlay->doubted.items[i];
        if (type->facts.layout != type->stored_layout &&
            type->tally != type->needs[CAIRN_NEED_LAYOUT]) {
            cairn_overlay_fail(overlay, type, CAIRN_ERROR_FORMAT,
                               "its layout changes, but not all of its values do");
        }
    }
}

/* A type that nests another's outdated layout keeps that shape, as one of its own. */
static void repair_layouts(cairn_overlay *overlay) {
    cairn_overlay_load_references(overlay);
    check_values_are_loaded(overlay);
    for (size_t i = 0; i < overlay->all.count; i++) {
        cairn_overlay_entity *entity = overlay->all.items[i];
        const cairn_stored_layout *layout = entity->facts.layout;
        if (!cairn_overlay_shows_parts(entity)) {
            continue;
        }
        cairn_overlay_doubt(overlay, entity, CAIRN_DOUBT_PARTS);
        const cairn_stored_layout *mended =
            layout ? cairn_overlay_relabel(overlay, layout, id_if_current,
                                           &(nesting){overlay, layout->layout})
                   : NULL;
        if (mended && mended != layout) {
            cairn_clash clash = {.kind = CAIRN_CONFLICT_LAYOUT, .other = layout->record};
            cairn_overlay_flag(overlay, entity, &clash, overlay->change);
            cairn_overlay_set_layout(overlay, entity, mended);
        }
    }
}

static void set_part_aside(cairn_overlay *overlay, cairn_overlay_entity *entity,
                           cairn_conflict_kind kind, cairn_diff_part part) {
    cairn_clash clash = cairn_clash_of_part(kind, &part);
    cairn_overlay_flag(overlay, entity, &clash, overlay->change);
    cairn_overlay_remove_part(overlay, entity, part);
}

/* A cycle may be older than its relationship's trait. To cut that one would make the result depend
 * on which entities are in doubt, and so on which happen to be loaded. */
static void repair_new_pairs(cairn_overlay *overlay, cairn_overlay_entity *entity) {
    for (; entity->new_pairs; entity->new_pairs = entity->new_pairs->next) {
        cairn_diff_part key = {.first = entity->new_pairs->first,
                               .second = entity->new_pairs->second};
        const cairn_diff_part *pair = cairn_facts_find(&entity->facts, &key);
        if (pair && cairn_overlay_shows_parts(entity) && is_acyclic(overlay, &key.first) &&
            leads_back(overlay, entity, &key)) {
            set_part_aside(overlay, entity, CAIRN_CONFLICT_CYCLE, *pair);
        }
    }
}

static void repair_parts(cairn_overlay *overlay, cairn_overlay_entity *entity) {
    repair_new_pairs(overlay, entity);
    for (size_t i = entity->facts.parts.count; cairn_overlay_shows_parts(entity) && i--;) {
        cairn_diff_part part = entity->facts.parts.items[i];
        const cairn_stored_layout *layout = cairn_overlay_layout_for(overlay, &part);
        if (part.layout == layout || (overlay->refusal != CAIRN_ERROR_FORMAT &&
                                      cairn_overlay_convert(overlay, &part, layout))) {
            cairn_overlay_put_part(overlay, entity, part);
        } else {
            set_part_aside(overlay, entity, CAIRN_CONFLICT_UNCONVERTED, part);
        }
    }
}

/* ---- Names ---- */

enum {
    SUFFIX_SIZE = 8
};

/* The name, an underscore, and digits that follow from the id. */
static cairn_bytes derive_name(cairn_overlay *overlay, cairn_overlay_entity *entity) {
    char digits[CAIRN_ID_TEXT_SIZE];
    cairn_bytes stem = entity->facts.name;
    stem.size = cairn_smaller(stem.size, CAIRN_MAX_NAME_SIZE - sizeof digits);
    stem.size = cairn_utf8_valid_size(stem);
    cairn_buffer name = cairn_space_buffer(overlay->space);
    uint64_t attempt = 0;
    do {
        cairn_id suffix = cairn_id_derive(&entity->id, stem, attempt++);
        name.size = 0;
        cairn_encoded_append(&name, stem);
        cairn_buffer_append_byte(&name, '_');
        cairn_buffer_append(&name, cairn_id_format(&suffix, digits), SUFFIX_SIZE);
    } while (!name.failed && cairn_space_ok(overlay->space) &&
             cairn_overlay_find_child(overlay, entity->parent, cairn_buffer_bytes(&name), entity));
    cairn_bytes kept = cairn_space_keep(overlay->space, &overlay->arena, &name);
    cairn_buffer_free(&name);
    return kept;
}

/* The newcomer gives way, unless only the other is content: the rest is not a merge's to rename. */
static void repair_name(cairn_overlay *overlay, cairn_overlay_entity *entity) {
    cairn_overlay_entity *rival =
        entity->facts.standing && entity->facts.name.size
            ? cairn_overlay_find_child(overlay, entity->parent, entity->facts.name, entity)
            : NULL;
    if (rival) {
        entity =
            cairn_overlay_is_content(rival) && !cairn_overlay_is_content(entity) ? rival : entity;
        cairn_buffer wanted = cairn_space_buffer(overlay->space);
        cairn_clash_write_name(entity->facts.name, &wanted);
        flag_entity(overlay, entity, CAIRN_CONFLICT_NAME_TAKEN, &wanted);
        cairn_overlay_set_name(overlay, entity, derive_name(overlay, entity));
    }
}

/* ---- Orders ---- */

typedef struct roll {
    const cairn_overlay *overlay;
    cairn_buffer ids;
} roll;

static void enrol_unless_loaded(void *context, const cairn_id *id) {
    roll *children = context;
    if (!cairn_overlay_peek(children->overlay, id)) {
        cairn_buffer_append(&children->ids, id, sizeof *id);
    }
}

static void list_children(cairn_overlay *overlay, cairn_overlay_entity *parent, roll *children) {
    if (parent->facts.order.size && parent->stored_standing == parent->facts.standing) {
        cairn_bytes stored =
            cairn_facts_read_order(overlay->space, &overlay->arena, parent->facts.order);
        for (size_t at = 0; at < stored.size; at += sizeof(cairn_id)) {
            enrol_unless_loaded(children, (const cairn_id *)(stored.data + at));
        }
    } else if (cairn_overlay_is_content(parent)) {
        cairn_overlay_visit_stored_children(overlay, parent, enrol_unless_loaded, children);
    }
    overlay->visit++;
    for (const cairn_kin *kin = parent->kin; kin; kin = kin->next) {
        cairn_overlay_entity *child = kin->child;
        if (child->parent == parent && child->facts.standing == parent->facts.standing &&
            child->visit != overlay->visit) {
            child->visit = overlay->visit;
            cairn_buffer_append(&children->ids, &child->id, sizeof child->id);
        }
    }
}

static void repair_order(cairn_overlay *overlay, cairn_overlay_entity *entity) {
    cairn_space *space = overlay->space;
    const cairn_facts *facts = &entity->facts;
    bool is_ordered = cairn_facts_have_tag(facts, &space->run.known.ordered_children) &&
                      (cairn_overlay_is_content(entity) ||
                       (!facts->layout && cairn_facts_have_tag(facts, &space->run.known.prefab)));
    if (!cairn_overlay_shows_parts(entity) ||
        (!is_ordered && !facts->order.size && !entity->order.size)) {
        return;
    }
    cairn_bytes earlier = cairn_overlay_order(overlay, entity);
    roll children = {overlay, cairn_space_buffer(space)};
    cairn_buffer kept = cairn_space_buffer(space);
    if (is_ordered) {
        list_children(overlay, entity, &children);
        (void)cairn_space_check(space, cairn_order_keep(entity->wanted_order,
                                                        cairn_buffer_bytes(&children.ids), &kept,
                                                        space->run.error));
    }
    cairn_space_release(space, &children.ids);
    if (!cairn_bytes_equal(earlier, cairn_buffer_bytes(&kept))) {
        if (overlay->refusal == CAIRN_ERROR_FORMAT) {
            cairn_overlay_fail(overlay, entity, CAIRN_ERROR_FORMAT,
                               "its order is not of its children");
        }
        entity->order = cairn_space_keep(space, &overlay->arena, &kept);
        entity->is_changed = true;
    }
    cairn_space_release(space, &kept);
}

/* ---- All of them ---- */

static void repair_each(cairn_overlay *overlay, unsigned doubt, repair_fn *repair) {
    for (size_t i = 0; i < overlay->doubted.count && cairn_space_ok(overlay->space); i++) {
        cairn_overlay_entity *entity = overlay->doubted.items[i];
        if (entity->doubts & doubt) {
            entity->doubts &= (uint8_t)~doubt;
            repair(overlay, entity);
        }
    }
}

void cairn_overlay_settle(cairn_overlay *overlay) {
    while (overlay->doubts && cairn_space_ok(overlay->space)) {
        unsigned doubt = overlay->doubts & (0U - overlay->doubts);
        overlay->doubts &= ~doubt;
        if (doubt == CAIRN_DOUBT_CYCLE) {
            repair_cycles(overlay);
        } else if (doubt == CAIRN_DOUBT_LAYOUTS) {
            repair_layouts(overlay);
        } else if (doubt == CAIRN_DOUBT_REFERENCES) {
            cairn_overlay_settle_references(overlay);
        } else if (doubt == CAIRN_DOUBT_PARTS) {
            repair_each(overlay, doubt, repair_parts);
        } else {
            repair_each(overlay, doubt, doubt == CAIRN_DOUBT_NAME ? repair_name : repair_order);
        }
    }
    while (overlay->doubted.count) {
        cairn_overlay_entity *entity = overlay->doubted.items[--overlay->doubted.count];
        entity->is_queued = false;
        entity->doubts = 0;
        entity->moved_from = NULL;
    }
}
