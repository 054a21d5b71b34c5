/* Rewriting the parts of one entity. */
#include "schema/migration/advice.h"
#include "snapshot/migrate/rewrite.h"

/* A part of a record, on its way to a node. */
typedef struct old_part {
    const cairn_shape_part *part;
    cairn_bytes value;
    uint32_t record;
    uint32_t node;
} old_part;

static bool is_discarded(const cairn_rewrite *self, uint32_t record) {
    return cairn_node_at(self, record)->flags & CAIRN_NODE_DISCARDED;
}

static cairn_status count_drop(cairn_rewrite *self, uint32_t record) {
    const cairn_subject *subject = cairn_node_subject(self, record);
    if (subject && subject->fate.trace->first.dropped_by) {
        cairn_migrator_count_drops(&self->migrator, subject->fate.trace->first.dropped_by, 1);
        return CAIRN_OK;
    }
    cairn_node_detail *detail = NULL;
    CAIRN_TRY(cairn_rewrite_detail(self, record, &detail));
    detail->dropped_count++;
    return CAIRN_OK;
}

/* ---- References in values ---- */

static void redirect_reference(void *context, const cairn_id *id, cairn_cursor *in) {
    (void)in;
    cairn_rewrite *self = context;
    uint32_t heir = cairn_node_at(self, cairn_image_find(self->image, id))->heir;
    memcpy(self->patched.data + (id->bytes - self->original), cairn_node_id(self, heir),
           sizeof *id);
}

/* Gives the value with the new id of each entity in it. */
static cairn_status redirect(cairn_rewrite *self, const cairn_codec *codec, cairn_bytes *value) {
    self->patched.size = 0;
    cairn_buffer_append(&self->patched, value->data, value->size);
    CAIRN_TRY(cairn_buffer_status(&self->patched, self->error));
    cairn_cursor in = cairn_cursor_over(*value, self->error);
    cairn_codec_env env = {
        .on_reference = redirect_reference, .context = self, .allocator = &self->host->allocator};
    self->original = value->data;
    cairn_codec_check(codec, &in, &env);
    *value = cairn_buffer_bytes(&self->patched);
    return in.status;
}

static void note_reference(void *context, const cairn_id *id, cairn_cursor *in) {
    (void)in;
    cairn_rewrite_mention(context, cairn_rewrite_find(context, id));
}

/* ---- Collecting ---- */

/* `first` and `second` are nodes, or zero. `type` is one of them if there is a value. */
static cairn_status add_part(cairn_rewrite *self, cairn_section section, const uint32_t nodes[2],
                             uint32_t type, cairn_bytes value) {
    cairn_new_part part = {{*cairn_node_id(self, nodes[0]), *cairn_node_id(self, nodes[1])},
                           section,
                           type ? cairn_node_layout(self, type) : NULL,
                           self->values.size,
                           value.size};
    CAIRN_TRY(cairn_rewrite_use(self, nodes[section == CAIRN_SECTION_BASES]));
    CAIRN_TRY(type ? cairn_rewrite_use(self, type) : CAIRN_OK);
    cairn_rewrite_mention(self, nodes[1]);
    if (part.layout && part.layout->codec) {
        cairn_cursor in = cairn_cursor_over(value, self->error);
        cairn_codec_env env = {
            .on_reference = note_reference, .context = self, .allocator = &self->host->allocator};
        cairn_codec_check(part.layout->codec, &in, &env);
        CAIRN_TRY(in.status);
    }
    cairn_buffer_append(&self->values, value.data, value.size);
    return !self->values.failed && CAIRN_PUSH(&self->migrator.lent, &self->parts, part)
               ? CAIRN_OK
               : CAIRN_FAIL_MEMORY(self->error);
}

/* The part's nodes, with `heir` in place of the record `replaced`. */
static void find_nodes(const cairn_rewrite *self, const cairn_shape_part *part, uint32_t replaced,
                       uint32_t heir, uint32_t nodes[2]) {
    nodes[0] = part->first == replaced ? heir : cairn_node_at(self, part->first)->heir;
    nodes[1] = part->second == replaced ? heir : cairn_node_at(self, part->second)->heir;
}

static cairn_status check_saveable(cairn_rewrite *self, const cairn_subject *subject) {
    const cairn_migrations *migrations = self->migrator.migrations;
    if (subject->is_unknown && migrations &&
        migrations->desc.unknown_types == CAIRN_UNKNOWN_REFUSE) {
        return cairn_advise_on_type(&self->migrator, subject->fate.path,
                                    "the program does not know this type");
    }
    for (size_t i = 0; i < subject->fate.heir_count; i++) {
        const cairn_heir *heir = &subject->fate.heirs[i];
        if (heir->layout->sync == CAIRN_SYNC_EPHEMERAL) {
            return cairn_advise_on_type(&self->migrator, heir->branch->path,
                                        "the type is now Ephemeral, and so is not saved");
        }
    }
    return CAIRN_OK;
}

static cairn_status add_values(cairn_rewrite *self, const old_part *old) {
    const cairn_shape_part *part = old->part;
    cairn_subject *subject = cairn_node_subject(self, part->type);
    cairn_bytes value = old->value;
    CAIRN_TRY(check_saveable(self, subject));
    if (!subject->fate.heir_count && !subject->fate.trace->first.is_split) {
        return count_drop(self, part->type);
    }
    if (subject->has_references && self->migrator.sorts_maps) {
        CAIRN_TRY(redirect(self, part->layout->codec, &value));
    }
    bool is_as_saved = subject->is_current &&
                       (value.data == old->value.data || cairn_bytes_equal(value, old->value));
    CAIRN_TRY(is_as_saved ? CAIRN_OK : cairn_fate_convert(&subject->fate, value, &self->values));
    bool is_singleton = part->section == CAIRN_SECTION_COMPONENTS && part->type == old->record;
    for (size_t i = 0; i < subject->fate.heir_count; i++) {
        const cairn_heir *heir = &subject->fate.heirs[i];
        uint32_t nodes[2];
        find_nodes(self, part, part->type, heir->number, nodes);
        if (!is_singleton || heir->number == old->node) {
            CAIRN_TRY(add_part(self, part->section, nodes, heir->number,
                               is_as_saved ? value : cairn_fate_value(&subject->fate, heir)));
        }
    }
    return CAIRN_OK;
}

/* A tag that has become a type gets a new value. */
static cairn_status add_bare(cairn_rewrite *self, cairn_section section, const uint32_t nodes[2]) {
    cairn_new_layout *layout = cairn_node_layout(self, nodes[0]);
    if (section != CAIRN_SECTION_TAGS || !layout) {
        return add_part(self, section, nodes, 0, (cairn_bytes){0});
    }
    if (layout->layout->sync == CAIRN_SYNC_EPHEMERAL) {
        return count_drop(self, nodes[0]);
    }
    CAIRN_TRY(layout->blank.size
                  ? CAIRN_OK
                  : cairn_migrator_default(&self->migrator, layout->layout, &layout->blank));
    return add_part(self, CAIRN_SECTION_COMPONENTS, nodes, nodes[0], layout->blank);
}

/* The type whose heirs each get a copy of the part, or zero. A mark goes where the value does. */
static uint32_t find_type(const cairn_rewrite *self, const cairn_shape_part *part) {
    if (cairn_section_mark(part->section) == CAIRN_MARK_NONE) {
        return part->type;
    }
    const cairn_record *records = self->image->records.items;
    uint32_t type = records[part->first].type ? part->first : part->second;
    return records[type].type ? type : 0;
}

static cairn_status add_old_part(cairn_rewrite *self, const old_part *old) {
    const cairn_shape_part *part = old->part;
    uint32_t type = find_type(self, part);
    uint32_t nodes[2];
    if (part->first != type && is_discarded(self, part->first)) {
        return count_drop(self, part->first);
    }
    if (part->second != type && is_discarded(self, part->second)) {
        return count_drop(self, part->second);
    }
    if (part->layout) {
        return cairn_error_in_type(self->error, add_values(self, old), self->image, type);
    }
    if (!type) {
        find_nodes(self, part, 0, 0, nodes);
        return add_bare(self, part->section, nodes);
    }
    const cairn_fate *fate = &cairn_node_subject(self, type)->fate;
    for (size_t i = 0; i < fate->heir_count; i++) {
        find_nodes(self, part, type, fate->heirs[i].number, nodes);
        CAIRN_TRY(add_bare(self, part->section, nodes));
    }
    return CAIRN_OK;
}

static cairn_status add_record(cairn_rewrite *self, uint32_t node, cairn_donor source) {
    const cairn_shape *shape = cairn_image_shape(self->image, source.record);
    cairn_entity_block block;
    cairn_image_block(self->image, source.record, &block);
    cairn_cursor in = {0};
    for (size_t i = 0; i < shape->part_count; i++) {
        old_part old = {&shape->parts[i], {0}, source.record, node};
        cairn_section section = old.part->section;
        if (i == 0 || section != shape->parts[i - 1].section) {
            in = cairn_cursor_over(block.sections[section], self->error);
            (void)cairn_section_open(&in);
        }
        if (cairn_section_next(&in, section).layout) {
            old.value = cairn_cbor_read_value(&in);
        }
        if (!source.gives_only_singleton ||
            (section == CAIRN_SECTION_COMPONENTS && old.part->type == source.record)) {
            CAIRN_TRY(cairn_error_in_record(self->error, add_old_part(self, &old), self->image,
                                            source.record));
        }
    }
    return CAIRN_OK;
}

/* ---- Writing ---- */

static cairn_bytes value_of(const cairn_rewrite *self, const cairn_new_part *part) {
    return cairn_bytes_at(part->value_size ? self->values.data + part->value_start : NULL,
                          part->value_size);
}

static void write_part(cairn_rewrite *self, const cairn_new_part *part) {
    cairn_buffer *out = &self->sections[part->section];
    size_t id_count = 1 + !cairn_id_is_none(&part->ids[1]);
    if (part->section == CAIRN_SECTION_TAGS || part->section == CAIRN_SECTION_BASES) {
        cairn_cbor_write_id(out, &part->ids[id_count - 1]);
        return;
    }
    id_count = part->section == CAIRN_SECTION_COMPONENTS ? 0 : id_count;
    cairn_cbor_write_head(out, CAIRN_CBOR_LIST, id_count + (part->layout ? 2 : 0));
    for (size_t i = 0; i < id_count; i++) {
        cairn_cbor_write_id(out, &part->ids[i]);
    }
    if (part->layout) {
        cairn_cbor_write_link(out, &part->layout->hash);
        cairn_buffer_append(out, value_of(self, part).data, part->value_size);
    }
}

static cairn_status refuse_clash(cairn_rewrite *self, uint32_t node, const cairn_new_part *part) {
    cairn_bytes name = cairn_node_name(self, cairn_rewrite_find(self, &part->ids[0]));
    cairn_error_set(self->error, CAIRN_ERROR_EXISTS,
                    "the rules would give it two different values of '%.*s'", (int)name.size,
                    (const char *)name.data);
    return cairn_error_in_record(self->error, CAIRN_ERROR_EXISTS, self->image,
                                 cairn_node_is_record(self, node)
                                     ? node
                                     : cairn_node_at(self, node)->detail->donors->record);
}

/* Sorts the parts into `sorted_parts`, once each, and counts those of each section. */
static cairn_status sort_parts(cairn_rewrite *self, uint32_t node, size_t *counts) {
    self->sorted_parts.count = 0;
    if (!CAIRN_RESERVE(&self->migrator.lent, &self->sorted_parts, self->parts.count)) {
        return CAIRN_FAIL_MEMORY(self->error);
    }
    cairn_key *keys = self->sorted_parts.items;
    const cairn_new_part *parts = self->parts.items;
    for (size_t i = 0; i < self->parts.count; i++) {
        keys[i] = (cairn_key){parts[i].section, cairn_bytes_at(parts[i].ids, sizeof parts->ids), i};
    }
    cairn_keys_sort(keys, self->parts.count);
    for (size_t i = 0; i < self->parts.count; i++) {
        const cairn_key *last =
            self->sorted_parts.count ? &keys[self->sorted_parts.count - 1] : NULL;
        if (!last || last->number != keys[i].number ||
            !cairn_bytes_equal(last->bytes, keys[i].bytes)) {
            counts[keys[i].number]++;
            keys[self->sorted_parts.count++] = keys[i];
        } else if (!cairn_bytes_equal(value_of(self, &parts[last->item]),
                                      value_of(self, &parts[keys[i].item]))) {
            return refuse_clash(self, node, &parts[last->item]);
        }
    }
    return CAIRN_OK;
}

cairn_status cairn_rewrite_parts(cairn_rewrite *self, uint32_t node) {
    const cairn_node_detail *detail = cairn_node_at(self, node)->detail;
    self->parts.count = 0;
    self->values.size = 0;
    if (cairn_node_is_record(self, node) && !is_discarded(self, node)) {
        CAIRN_TRY(add_record(self, node, (cairn_donor){.record = node}));
    }
    for (const cairn_donor *donor = detail ? detail->donors : NULL; donor; donor = donor->next) {
        CAIRN_TRY(add_record(self, node, *donor));
    }
    size_t counts[CAIRN_SECTION_COUNT] = {0};
    CAIRN_TRY(sort_parts(self, node, counts));
    for (int section = 0; section < CAIRN_SECTION_COUNT; section++) {
        self->sections[section].size = 0;
        cairn_cbor_write_head(&self->sections[section], CAIRN_CBOR_LIST, counts[section]);
    }
    self->is_prefab = false;
    self->is_ordered = false;
    for (size_t i = 0; i < self->sorted_parts.count; i++) {
        const cairn_new_part *part = &self->parts.items[self->sorted_parts.items[i].item];
        write_part(self, part);
        if (part->section == CAIRN_SECTION_TAGS) {
            self->is_prefab |= cairn_id_equal(part->ids, &self->image->known.prefab);
            self->is_ordered |= cairn_id_equal(part->ids, &self->image->known.ordered_children);
        }
    }
    for (int section = 0; section < CAIRN_SECTION_COUNT; section++) {
        CAIRN_TRY(cairn_buffer_status(&self->sections[section], self->error));
    }
    return CAIRN_OK;
}
