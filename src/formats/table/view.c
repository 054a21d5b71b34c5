/* A snapshot's entities seen as rows. */
#include "formats/table/view.h"

#include "base/hash.h"
#include "formats/loose/read.h"
#include "schema/layout.h"

cairn_status cairn_image_of_host(const cairn_host *host, const cairn_selection *selection,
                                 cairn_snapshot **image, cairn_error *error) {
    cairn_snapshot *made = cairn_image_new(&host->allocator);
    cairn_cid root;
    cairn_status status = made ? cairn_memory_store_new(&host->allocator, &made->own_store, error)
                               : CAIRN_FAIL_MEMORY(error);
    if (status == CAIRN_OK) {
        status = cairn_root(host, selection, made->own_store, &root, error);
    }
    if (status == CAIRN_OK) {
        status = cairn_image_load(made, made->own_store, CAIRN_BLOCKS_TRUSTED, &root, 0, error);
    }
    if (status != CAIRN_OK) {
        cairn_snapshot_free(made);
    }
    *image = status == CAIRN_OK ? made : NULL;
    return status;
}

bool cairn_layout_has_columns(const cairn_layout *layout) {
    size_t saved = 0;
    for (size_t i = 0; layout->kind == CAIRN_KIND_STRUCT && i < layout->member_count; i++) {
        if (!cairn_member_name_is_safe(cairn_text(layout->members[i].name))) {
            return false;
        }
        saved += cairn_member_is_saved(&layout->members[i]);
    }
    return saved != 0;
}

void cairn_pair_list_add(cairn_sorted_list *list, const cairn_id *target, cairn_bytes value) {
    cairn_cbor_write_head(&list->items, CAIRN_CBOR_LIST, value.size ? 2 : 1);
    cairn_cbor_write_id(&list->items, target);
    cairn_buffer_append(&list->items, value.data, value.size);
    cairn_sorted_list_end_item(list);
}

const cairn_id *cairn_pair_list_next(cairn_cursor *in, cairn_bytes *value) {
    bool has_value = cairn_cbor_read_list(in) == 2;
    const cairn_id *target = cairn_cbor_read_id(in);
    *value = has_value ? cairn_cbor_read_value(in) : (cairn_bytes){0};
    return target;
}

/* ---- Names ---- */

static cairn_bytes file_name(void *context, const cairn_layout *layout, cairn_bytes name) {
    const cairn_view *view = context;
    return cairn_names_member_in_file(&view->names, &layout->id, name);
}

static bool list_rivals(cairn_view *view, size_t side) {
    const cairn_snapshot *image = view->images[side];
    bool ok = true;
    for (uint32_t record = 1; ok && image && record < image->records.count; record++) {
        const cairn_record *other = &image->records.items[record];
        bool is_rival = other->flags & CAIRN_RECORD_DEFINED || (view->is_sheet && !other->parent);
        ok = !is_rival || !(other->flags & CAIRN_RECORD_NAMED) ||
             cairn_index_add(&view->arena.allocator, &view->rivals[side],
                             cairn_text_hash_alike(cairn_image_name(image, record)), record);
    }
    return ok;
}

cairn_status cairn_view_open(cairn_view *view, const cairn_text_file *names, cairn_error *error) {
    const cairn_snapshot *image = view->images[0];
    view->arena.allocator = image->arena.allocator;
    view->scratch.allocator = image->arena.allocator;
    view->path.allocator = image->arena.allocator;
    view->speller.file_name = file_name;
    view->speller.context = view;
    if (!list_rivals(view, 0) || !list_rivals(view, 1)) {
        return CAIRN_FAIL_MEMORY(error);
    }
    CAIRN_TRY(cairn_names_read(&view->arena, names, &view->names, error));
    const cairn_loose *members = &view->names.members;
    for (size_t i = 0; members->as.list.count && i < image->types.count; i++) {
        uint32_t record = image->types.items[i].record;
        cairn_image_path(image, record, &view->path);
        const cairn_loose *entry = cairn_loose_find(members, cairn_buffer_bytes(&view->path));
        if (entry->kind != CAIRN_LOOSE_ABSENT) {
            view->names.ids[entry - members->as.list.items] = image->records.items[record].id;
        }
    }
    return cairn_buffer_status(&view->path, error);
}

void cairn_view_close(cairn_view *view) {
    cairn_deallocate(&view->arena.allocator, view->labels.items);
    cairn_index_free(&view->arena.allocator, &view->labels_by_id);
    cairn_index_free(&view->arena.allocator, &view->rivals[0]);
    cairn_index_free(&view->arena.allocator, &view->rivals[1]);
    cairn_buffer_free(&view->path);
    cairn_arena_free(&view->scratch);
    cairn_arena_free(&view->arena);
}

/* ---- Labels ---- */

static bool is_name_shared(const cairn_view *view, const cairn_id *id, cairn_bytes name) {
    if (cairn_text_is_like(name, cairn_text("IsA")) &&
        !cairn_id_equal(id, &view->images[0]->known.is_a)) {
        return true;
    }
    for (size_t side = 0; side < 2 && view->images[side]; side++) {
        const cairn_snapshot *image = view->images[side];
        cairn_index_search search =
            cairn_index_find(&view->rivals[side], cairn_text_hash_alike(name));
        for (uint32_t record; cairn_index_next(&view->rivals[side], &search, &record);) {
            if (!cairn_id_equal(&image->records.items[record].id, id) &&
                cairn_text_is_like(cairn_image_name(image, record), name)) {
                return true;
            }
        }
    }
    return false;
}

/* Types are often named Id or Path. A manifest can tell those from its own columns, and a sheet can
 * if their headers go on with a member. */
static bool is_free(const cairn_view *view, cairn_bytes label, const cairn_stored_layout *type) {
    cairn_topic topic = cairn_topic_of(label, true);
    bool is_told_apart = view->is_sheet ? type && cairn_layout_has_columns(type->layout)
                                        : !cairn_bytes_equal(label, cairn_text("id"));
    bool is_safe = topic == CAIRN_TOPIC_ID || topic == CAIRN_TOPIC_PATH
                       ? is_told_apart
                       : cairn_label_is_safe(label);
    return is_safe && !cairn_names_own_type(&view->names, label).size;
}

/* Turns the path in hand into a label, unless one of its names would not come back from that. */
static cairn_bytes label_of_path(cairn_view *view) {
    cairn_bytes path = cairn_buffer_bytes(&view->path);
    uint8_t *label = cairn_arena_allocate(&view->scratch, path.size, 2);
    size_t size = 0;
    view->path.failed |= !label;
    for (size_t i = 0; label && i < path.size; i++) {
        if (strchr(":\\#<", path.data[i])) {
            return (cairn_bytes){0};
        }
        label[size++] = path.data[i] == '.' ? ':' : path.data[i];
        if (path.data[i] == '.') {
            label[size++] = ':';
        }
    }
    return cairn_bytes_at(label, size);
}

/* What the table of names says, or else the first that will do of its name, path and id. */
static cairn_bytes choose_label(cairn_view *view, const cairn_id *id, char *digits) {
    static const char core[] = "flecs.core.";
    const cairn_snapshot *image = view->images[0];
    uint32_t record = cairn_image_find(image, id);
    if (!record && view->images[1]) {
        image = view->images[1];
        record = cairn_image_find(image, id);
    }
    cairn_bytes name = record ? cairn_image_name(image, record) : cairn_text("IsA");
    view->path.size = 0;
    if (record) {
        cairn_image_path(image, record, &view->path);
    } else {
        cairn_buffer_append_text(&view->path, "flecs.core.IsA");
    }
    cairn_bytes label = cairn_names_type_in_file(&view->names, cairn_buffer_bytes(&view->path));
    if (label.size) {
        return label;
    }
    const cairn_stored_layout *type = record ? cairn_image_layout(image, record) : NULL;
    bool is_core = view->path.size == sizeof core - 1 + name.size &&
                   memcmp(view->path.data, core, sizeof core - 1) == 0;
    if ((is_core || !view->is_sheet) && is_free(view, name, type) &&
        !is_name_shared(view, id, name) &&
        (!memchr(name.data, ':', name.size) || memchr(name.data, '<', name.size))) {
        return name;
    }
    label = label_of_path(view);
    digits[0] = '#';
    (void)cairn_id_format(id, digits + 1);
    return is_free(view, label, type) ? label : cairn_text(digits);
}

cairn_bytes cairn_view_label_of(cairn_view *view, const cairn_id *id) {
    const cairn_allocator *allocator = &view->arena.allocator;
    cairn_index_search search = cairn_index_find(&view->labels_by_id, cairn_hash_id(id));
    for (uint32_t item; cairn_index_next(&view->labels_by_id, &search, &item);) {
        if (cairn_id_equal(&view->labels.items[item].id, id)) {
            return view->labels.items[item].text;
        }
    }
    char digits[1 + CAIRN_ID_TEXT_SIZE];
    cairn_view_label label = {*id, choose_label(view, id, digits)};
    label.text.data = (const uint8_t *)cairn_arena_copy(&view->arena, label.text);
    bool ok = label.text.data && !view->path.failed &&
              CAIRN_PUSH(allocator, &view->labels, label) &&
              cairn_index_add(allocator, &view->labels_by_id, cairn_hash_id(id),
                              (uint32_t)view->labels.count - 1);
    return ok ? label.text : (cairn_bytes){0};
}

/* ---- Rows ---- */

static bool insert(cairn_view *view, cairn_view_parts *parts, cairn_view_part part) {
    part.label = cairn_view_label_of(view, part.id);
    if (!part.label.size || !CAIRN_PUSH(&view->arena.allocator, parts, part)) {
        return false;
    }
    size_t at = parts->count - 1;
    for (; at; at--) {
        const cairn_view_part *before = &parts->items[at - 1];
        if (before->topic != part.topic ? before->topic < part.topic
                                        : cairn_bytes_compare(before->label, part.label) < 0) {
            break;
        }
        parts->items[at] = *before;
    }
    parts->items[at] = part;
    return true;
}

static bool insert_pairs(cairn_view *view, cairn_view_parts *parts, const cairn_id *relationship,
                         cairn_sorted_list *pairs) {
    view->path.size = 0;
    cairn_sorted_list_write(pairs, &view->path);
    cairn_bytes list = cairn_buffer_bytes(&view->path);
    list.data = (const uint8_t *)cairn_arena_copy(&view->scratch, list);
    return list.data && !view->path.failed &&
           insert(view, parts,
                  (cairn_view_part){
                      .topic = CAIRN_TOPIC_RELATIONSHIP, .id = relationship, .value = list});
}

bool cairn_view_read(cairn_view *view, const cairn_snapshot *image, uint32_t record,
                     cairn_view_parts *parts) {
    cairn_sorted_list pairs = {.items.allocator = view->arena.allocator};
    cairn_value_walk walk;
    cairn_value_walk_start(&walk, image, record, NULL);
    parts->count = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < walk.shape->part_count; i++) {
        const cairn_shape_part *part = &walk.shape->parts[i];
        cairn_bytes value =
            cairn_value_walk_reach(&walk, i) ? cairn_cbor_read_value(&walk.in) : (cairn_bytes){0};
        if (cairn_section_mark(part->section) != CAIRN_MARK_NONE) {
            continue;
        }
        if (!part->second_id) {
            ok = insert(view, parts,
                        (cairn_view_part){.topic = CAIRN_TOPIC_PART,
                                          .id = part->first_id,
                                          .layout = part->layout ? part->layout->layout : NULL,
                                          .value = value});
            continue;
        }
        cairn_pair_list_add(&pairs, part->second_id, value);
        if (i + 1 == walk.shape->part_count || part[1].section != part->section ||
            !cairn_id_equal(part[1].first_id, part->first_id)) {
            ok = insert_pairs(view, parts, part->first_id, &pairs);
        }
    }
    cairn_sorted_list_free(&pairs);
    return ok;
}

const cairn_view_part *cairn_view_find(const cairn_view_parts *parts, const cairn_view_part *like) {
    for (size_t i = 0; i < parts->count; i++) {
        if (parts->items[i].topic == like->topic && cairn_id_equal(parts->items[i].id, like->id)) {
            return &parts->items[i];
        }
    }
    return NULL;
}

void cairn_view_spell_pairs(const cairn_view *view, const cairn_view_part *part,
                            cairn_buffer *out) {
    const cairn_snapshot *image = view->images[0];
    const cairn_stored_layout *own = cairn_image_layout(image, cairn_image_find(image, part->id));
    cairn_cursor in = cairn_cursor_over(part->value, NULL);
    size_t count = cairn_cbor_read_list(&in);
    cairn_buffer_append(out, "[", count != 1);
    for (size_t i = 0; i < count; i++) {
        cairn_bytes value;
        const cairn_id *target = cairn_pair_list_next(&in, &value);
        const cairn_stored_layout *type =
            own ? own : cairn_image_layout(image, cairn_image_find(image, target));
        cairn_buffer_append(out, ",", i != 0);
        cairn_buffer_append_text(out, value.size ? "{\"target\":" : "");
        view->speller.spell_entity(view->speller.context, target, out);
        if (value.size) {
            cairn_cursor held = cairn_cursor_over(value, NULL);
            cairn_buffer_append_text(out, ",\"value\":");
            cairn_spell_saved(&view->speller, type->layout, &held, out);
            cairn_buffer_append_byte(out, '}');
        }
    }
    cairn_buffer_append(out, "]", count != 1);
}
