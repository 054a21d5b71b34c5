/* Brings an overlay's values and layouts in line with the layouts that their types now have. */
#include "history/state/overlay.h"

#include "history/rules.h"
#include "schema/record.h"

typedef struct conversion {
    const cairn_stored_layout *from;
    const cairn_stored_layout *to;
    const cairn_converter *converter; /* NULL if there is none. */
    cairn_bytes defaults[2];          /* Of both layouts, if members may be dropped instead. */
    struct conversion *next;
} conversion;

typedef struct cairn_conversions_made {
    cairn_migrator migrator;
    cairn_error reason; /* Which nobody reads: a value that does not convert is a conflict. */
    conversion *first;
} conversions;

static const char *path_of(void *context, const cairn_layout *from, const cairn_layout *to) {
    (void)to;
    cairn_overlay *overlay = context;
    cairn_buffer path = {.allocator = overlay->conversions->migrator.lent};
    cairn_overlay_write_path(overlay, cairn_overlay_get(overlay, &from->id), &path);
    return cairn_buffer_terminate(&path);
}

/* The entities that a function sees are their numbers in the overlay, from 1. */
static cairn_entity entity_of(void *context, const cairn_id *id) {
    return (cairn_entity)cairn_overlay_get(context, id)->number + 1;
}

static bool id_of(void *context, cairn_entity entity, cairn_id *id) {
    const cairn_overlay *overlay = context;
    bool is_known = entity && entity <= overlay->all.count;
    *id = is_known ? overlay->all.items[entity - 1]->id : overlay->root.id;
    return is_known;
}

static cairn_migrator *migrator_of(cairn_overlay *overlay) {
    if (!overlay->conversions) {
        conversions *made = cairn_space_allocate(overlay->space, &overlay->arena, 1, sizeof *made);
        if (!made) {
            return NULL;
        }
        made->migrator =
            (cairn_migrator){.migrations = overlay->migrations,
                             .path_of = path_of,
                             .context = overlay,
                             .env = {.id_of = id_of, .entity_of = entity_of, .context = overlay},
                             .error = &made->reason};
        overlay->conversions = made;
        (void)cairn_space_got_memory(
            overlay->space,
            cairn_migrator_open(&made->migrator, &overlay->arena.allocator) == CAIRN_OK);
    }
    return cairn_space_ok(overlay->space) ? &overlay->conversions->migrator : NULL;
}

void cairn_overlay_forget_conversions(cairn_overlay *overlay) {
    if (overlay->conversions) {
        cairn_migrator_close(&overlay->conversions->migrator);
        overlay->conversions = NULL;
    }
}

/* Only a lack of memory fails the overlay. */
static bool worked(cairn_overlay *overlay, cairn_status status) {
    return cairn_space_got_memory(overlay->space,
                                  status != CAIRN_ERROR_MEMORY &&
                                      !overlay->conversions->migrator.lender.failed) &&
           status == CAIRN_OK;
}

/* NULL on failure. */
static const conversion *conversion_for(cairn_overlay *overlay, const cairn_stored_layout *from,
                                        const cairn_stored_layout *to) {
    conversions *all = overlay->conversions;
    conversion *found = all->first;
    while (found && (found->from != from || found->to != to)) {
        found = found->next;
    }
    if (found) {
        return found;
    }
    found = cairn_space_allocate(overlay->space, &overlay->arena, 1, sizeof *found);
    const cairn_converter *converter = NULL;
    if (!found) {
        return NULL;
    }
    cairn_conversion job = {.from = from->layout, .to = to->layout};
    bool converts = worked(overlay, cairn_converter_compile(&all->migrator, job, &converter));
    *found = (conversion){from, to, converts ? converter : NULL, .next = all->first};
    all->first = found;
    if (!converts && !overlay->migrations && job.from->kind == CAIRN_KIND_STRUCT &&
        job.to->kind == CAIRN_KIND_STRUCT &&
        !(worked(overlay, cairn_migrator_default(&all->migrator, job.from, &found->defaults[0])) &&
          worked(overlay, cairn_migrator_default(&all->migrator, job.to, &found->defaults[1])))) {
        found->defaults[0] = (cairn_bytes){0};
    }
    return found;
}

/* Without rules, a struct may still lose the members that have their defaults, since no edit goes
 * with them. So edits outlive a layout that added a member and then lost to another. */
static bool drop_defaults(cairn_overlay *overlay, const conversion *how, cairn_bytes value,
                          cairn_buffer *out) {
    const cairn_layout *from = how->from->layout;
    const cairn_layout *to = how->to->layout;
    cairn_filling filling = {to, out, .start = out->size};
    cairn_zip zip;
    for (cairn_zip_open(&zip, from, value, how->defaults[0], how->defaults[1]);
         cairn_zip_next(&zip);) {
        bool is_in_both = zip.values[0].size && zip.values[2].size;
        if (is_in_both ? cairn_encoded_inner(from, zip.step)->kind !=
                             cairn_encoded_inner(to, zip.step)->kind
                       : !cairn_bytes_equal(zip.values[0], zip.values[1])) {
            return false;
        }
        cairn_filling_add(&filling, zip.step, zip.values[is_in_both ? 0 : 2]);
    }
    cairn_filling_close(&filling);
    cairn_cursor in = cairn_cursor_over(cairn_buffer_bytes(out), NULL);
    cairn_codec_check(how->to->codec, &in, &(cairn_codec_env){.allocator = &out->allocator});
    return worked(overlay, cairn_cbor_finish(&in));
}

bool cairn_overlay_convert(cairn_overlay *overlay, cairn_diff_part *part,
                           const cairn_stored_layout *layout) {
    if (part->layout == layout) {
        return true;
    }
    cairn_migrator *migrator = migrator_of(overlay);
    if (!migrator || !layout || layout->layout->sync == CAIRN_SYNC_EPHEMERAL) {
        return false;
    }
    cairn_buffer out = cairn_space_buffer(overlay->space);
    cairn_bytes value = {0};
    bool converts = false;
    const conversion *how = part->layout ? conversion_for(overlay, part->layout, layout) : NULL;
    if (how && how->converter) {
        cairn_cursor in = cairn_cursor_over(part->value, migrator->error);
        cairn_arena_reset(&migrator->scratch);
        cairn_converter_run(migrator, how->converter, &in, &out);
        converts = worked(overlay, in.status);
    } else if (part->layout) {
        converts = how && how->defaults[0].size && drop_defaults(overlay, how, part->value, &out);
    } else {
        converts = worked(overlay, cairn_migrator_default(migrator, layout->layout, &value));
    }
    if (part->layout) {
        cairn_rule_place type = cairn_rule_of_type(layout->layout);
        value = cairn_buffer_bytes(&out);
        converts = converts && !out.failed && !cairn_rule_is_broken(&type, value);
    }
    value = cairn_space_copy(overlay->space, &overlay->arena, value);
    cairn_space_release(overlay->space, &out);
    if (!converts || !cairn_space_ok(overlay->space)) {
        return false;
    }
    part->layout = layout;
    part->value = value;
    return true;
}

const cairn_stored_layout *cairn_overlay_layout_for(cairn_overlay *overlay,
                                                    const cairn_diff_part *part) {
    const cairn_id *type = cairn_part_type_id(part);
    return type ? cairn_overlay_get(overlay, type)->facts.layout : NULL;
}

/* ---- The ids in a layout ---- */

typedef struct relabeller {
    cairn_overlay *overlay;
    cairn_layout_id_fn *id_of;
    void *context;
    bool has_changed;
} relabeller;

static const cairn_layout *relabel(relabeller *self, const cairn_layout *layout) {
    if (!layout || (cairn_kind_is_primitive(layout->kind) && cairn_id_is_none(&layout->id))) {
        return layout;
    }
    cairn_overlay *overlay = self->overlay;
    cairn_layout *copy = cairn_space_allocate(overlay->space, &overlay->arena, 1, sizeof *copy);
    cairn_member *members = cairn_space_allocate(overlay->space, &overlay->arena,
                                                 layout->member_count, sizeof *members);
    if (!copy || !members) {
        return layout;
    }
    *copy = *layout;
    copy->id = cairn_id_is_none(&layout->id) ? layout->id : self->id_of(self->context, layout);
    self->has_changed |= !cairn_id_equal(&copy->id, &layout->id);
    copy->key = relabel(self, layout->key);
    copy->element = relabel(self, layout->element);
    copy->members = layout->member_count ? members : NULL;
    for (size_t i = 0; i < layout->member_count; i++) {
        members[i] = layout->members[i];
        members[i].layout = relabel(self, members[i].layout);
    }
    return copy;
}

const cairn_stored_layout *cairn_overlay_relabel(cairn_overlay *overlay,
                                                 const cairn_stored_layout *layout,
                                                 cairn_layout_id_fn *new_id, void *context) {
    relabeller self = {overlay, new_id, context, false};
    const cairn_layout *copy = relabel(&self, layout->layout);
    if (!self.has_changed) {
        return layout;
    }
    cairn_buffer record = cairn_space_buffer(overlay->space);
    cairn_layout_write_record(copy, &record);
    (void)cairn_space_got_memory(overlay->space, !record.failed);
    layout = cairn_space_layout_of(overlay->space, cairn_buffer_bytes(&record));
    cairn_buffer_free(&record);
    return layout;
}
