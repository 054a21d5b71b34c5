/* Makes the other value of a conflict the live one, or forgets it. */
#include "base/utf8.h"
#include "history/merge/three_way.h"

typedef struct resolver {
    cairn_overlay overlay;
    cairn_id_set doomed;
} resolver;

static cairn_id if_present(void *context, const cairn_id *id) {
    return cairn_overlay_get(context, id)->facts.standing ? *id : (cairn_id){{0}};
}

static bool fits(cairn_space *space, const cairn_diff_part *part) {
    cairn_cursor in = cairn_cursor_over(part->value, NULL);
    cairn_codec_check(part->layout->codec, &in,
                      &(cairn_codec_env){.allocator = &space->run.allocator});
    (void)cairn_space_got_memory(space, in.status != CAIRN_ERROR_MEMORY);
    const cairn_id *type = cairn_part_type_id(part);
    return cairn_cbor_finish(&in) == CAIRN_OK &&
           (cairn_id_equal(type, &part->first) || cairn_id_equal(type, &part->second));
}

/* These return NULL, or why the other value cannot be live. */

static const char *build_part(cairn_overlay *overlay, const cairn_overlay_entity *entity,
                              const cairn_clash *clash, cairn_diff_part *part) {
    cairn_space *space = overlay->space;
    const cairn_diff_part *live = cairn_facts_find(&entity->facts, part);
    if (clash->layout.size) {
        part->layout = cairn_space_layout_of(space, clash->layout);
    }
    bool has_live = live && live->layout && live->layout == part->layout;
    if (!part->layout) {
        return NULL;
    }
    if (clash->path.size && !has_live) {
        return "the part is gone, or its type has another layout now";
    }
    cairn_buffer value = cairn_space_buffer(space);
    cairn_encoded_put(part->layout->layout, has_live ? live->value : (cairn_bytes){0}, clash->path,
                      clash->other, &value);
    part->value = cairn_space_keep(space, &overlay->arena, &value);
    cairn_buffer_free(&value);
    return fits(space, part) ? NULL : "the other value does not fit its layout";
}

static const char *take_part(cairn_overlay *overlay, cairn_overlay_entity *entity,
                             const cairn_clash *clash) {
    cairn_diff_part part = cairn_clash_key(clash);
    if (!clash->other.size && !clash->path.size) {
        cairn_overlay_remove_part(overlay, entity, part);
        return NULL;
    }
    const char *refusal = build_part(overlay, entity, clash, &part);
    if (refusal) {
        return refusal;
    }
    if (!cairn_part_map_ids(overlay->space, &overlay->arena,
                            (cairn_id_mapping){if_present, overlay}, &part)) {
        return "the other value names an entity that is gone";
    }
    if (!cairn_overlay_convert(overlay, &part, cairn_overlay_layout_for(overlay, &part))) {
        return "the other value does not convert to its type's layout";
    }
    for (size_t i = entity->facts.parts.count; clash->kind == CAIRN_CONFLICT_TARGET && i--;) {
        cairn_diff_part rival = entity->facts.parts.items[i];
        if (cairn_diff_order_relationships(&rival, &part) == 0 && cairn_part_is_pair(&rival)) {
            cairn_overlay_remove_part(overlay, entity, rival);
        }
    }
    cairn_overlay_put_part(overlay, entity, part);
    return NULL;
}

static const char *take_name(cairn_overlay *overlay, cairn_overlay_entity *entity,
                             cairn_bytes name) {
    if (name.size && cairn_name_check(name, CAIRN_ERROR_FORMAT, NULL) != CAIRN_OK) {
        return "the other value is no name";
    }
    cairn_overlay_set_name(overlay, entity, name);
    return NULL;
}

static const char *take_parent(cairn_overlay *overlay, cairn_overlay_entity *entity,
                               cairn_id parent) {
    if (!cairn_id_is_none(&parent) && !cairn_overlay_get(overlay, &parent)->facts.standing) {
        return "the other parent is gone";
    }
    cairn_overlay_set_parent(overlay, entity, &parent);
    return NULL;
}

static const char *take_layout(cairn_overlay *overlay, cairn_overlay_entity *entity,
                               cairn_bytes record) {
    const cairn_stored_layout *layout =
        record.size ? cairn_space_layout_of(overlay->space, record) : NULL;
    if (layout && !cairn_id_equal(&layout->layout->id, &entity->id)) {
        return "the other layout is of another type";
    }
    cairn_overlay_load_all(overlay);
    cairn_overlay_set_layout(overlay, entity, layout);
    return NULL;
}

static const char *take_other(resolver *self, cairn_overlay_entity *entity,
                              const cairn_clash *clash) {
    cairn_overlay *overlay = &self->overlay;
    if (!cairn_id_is_none(&clash->first)) {
        return take_part(overlay, entity, clash);
    }
    switch (clash->kind) {
    case CAIRN_CONFLICT_NAME:
    case CAIRN_CONFLICT_NAME_TAKEN:
        return take_name(overlay, entity, cairn_encoded_text(clash->other));
    case CAIRN_CONFLICT_PARENT:
    case CAIRN_CONFLICT_CYCLE:
        return take_parent(overlay, entity, cairn_clash_read_parent(clash->other));
    case CAIRN_CONFLICT_LAYOUT:
        return take_layout(overlay, entity, clash->other);
    default:
        (void)cairn_id_set_add(overlay->space, &self->doomed, &entity->id);
        return NULL;
    }
}

static cairn_id unless_doomed(void *context, const cairn_id *id) {
    const resolver *self = context;
    return cairn_id_set_has(&self->doomed, id) ? (cairn_id){{0}} : *id;
}

/* Only a search of the whole state finds the references to them. */
static void delete_doomed(resolver *self) {
    cairn_overlay *overlay = &self->overlay;
    cairn_overlay_load_all(overlay);
    for (size_t i = 0; i < self->doomed.ids.count; i++) {
        const cairn_overlay_entity *parent = cairn_overlay_get(overlay, &self->doomed.ids.items[i]);
        for (const cairn_kin *kin = parent->kin; kin; kin = kin->next) {
            if (kin->child->parent == parent) {
                (void)cairn_id_set_add(overlay->space, &self->doomed, &kin->child->id);
            }
        }
    }
    cairn_overlay_map_ids(overlay, (cairn_id_mapping){unless_doomed, self});
}

cairn_state cairn_decisions_apply(cairn_space *space, const cairn_state *state,
                                  const cairn_decisions *decisions, cairn_status refusal) {
    resolver self = {0};
    cairn_overlay *overlay = &self.overlay;
    cairn_overlay_open(overlay, space, state);
    overlay->refusal = refusal;
    /* Layouts go first, since a value may need the one that it had. */
    for (size_t i = 0; i < 2 * decisions->count && cairn_space_ok(space); i++) {
        const cairn_decision *decision =
            &decisions->items[i < decisions->count ? i : i - decisions->count];
        cairn_clash clash = {0};
        bool is_sound = cairn_clash_read(decision->conflict, &clash);
        if ((clash.kind == CAIRN_CONFLICT_LAYOUT) != (i < decisions->count)) {
            continue;
        }
        cairn_overlay_entity *entity = cairn_overlay_get(overlay, &decision->entity);
        const char *cause =
            decision->takes_other && is_sound ? take_other(&self, entity, &clash) : NULL;
        if (!cause) {
            cairn_overlay_remove_conflict(overlay, entity, decision->conflict);
        } else if (refusal != CAIRN_OK) {
            cairn_overlay_fail(overlay, entity, refusal, cause);
        }
    }
    if (self.doomed.ids.count) {
        delete_doomed(&self);
    }
    cairn_state resolved = cairn_overlay_write(overlay);
    cairn_id_set_free(space, &self.doomed);
    cairn_overlay_close(overlay);
    return resolved;
}
