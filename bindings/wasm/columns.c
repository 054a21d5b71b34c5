/* The exports that read and write numbers of many entities at once. The package holds their rows,
 * as an array of handles. */
#include "session.h"

#include <string.h>

/* Numbers of one kind that lie side by side in each value of a type. */
typedef struct column {
    cairn_entity type;
    size_t offset;
    size_t size;
    cairn_kind kind;
} column;

typedef struct search {
    const cairn_part *parts;
    size_t part_count;
    cairn_entity *found;
    size_t count;
} search;

/* `paths` has two for each part: its first entity, and its target or else an empty one. */
static cairn_status find_parts(const session *self, const char *paths, size_t size, search *into) {
    cairn_selection names;
    TRY(session_select(self, paths, size, NULL, &names));
    cairn_part *parts = call_allocate(names.root_count / 2, sizeof *parts);
    if (!parts) {
        return CAIRN_ERROR_MEMORY;
    }
    *into = (search){.parts = parts, .part_count = names.root_count / 2};
    for (size_t i = 0; i < into->part_count; i++) {
        const char *target = names.roots[2 * i + 1];
        TRY(session_find(self, names.roots[2 * i], &parts[i].component));
        TRY(session_find(self, *target ? target : NULL, &parts[i].target));
    }
    return CAIRN_OK;
}

static bool is_among(cairn_part part, const cairn_batch *batch) {
    for (size_t i = 0; i < batch->column_count; i++) {
        const cairn_column *owned = &batch->columns[i];
        if (owned->mark == CAIRN_MARK_NONE && memcmp(&owned->part, &part, sizeof part) == 0) {
            return true;
        }
    }
    return false;
}

/* As in a query, prefabs and disabled entities match only if they are asked for. */
static cairn_status take_matches(void *context, const cairn_batch *batch) {
    search *self = context;
    bool hides_prefab = is_among((cairn_part){CAIRN_PREFAB, 0}, batch);
    bool hides_disabled = is_among((cairn_part){CAIRN_DISABLED, 0}, batch);
    for (size_t i = 0; i < self->part_count; i++) {
        if (!is_among(self->parts[i], batch)) {
            return CAIRN_OK;
        }
        hides_prefab &= self->parts[i].component != CAIRN_PREFAB;
        hides_disabled &= self->parts[i].component != CAIRN_DISABLED;
    }
    if (!hides_prefab && !hides_disabled) {
        memcpy(self->found + self->count, batch->entities, batch->count * sizeof *self->found);
        self->count += batch->count;
    }
    return CAIRN_OK;
}

/* It goes through the host, since the query engine would add much to the module's size. */
EXPORT(js_select, const session *self, const char *paths, size_t size) {
    search wanted;
    cairn_entity *all;
    size_t count;
    TRY(find_parts(self, paths, size, &wanted));
    TRY(session_list_entities(self, &all, &count));
    wanted.found = call_allocate(count, sizeof *wanted.found);
    if (!wanted.found) {
        return CAIRN_ERROR_MEMORY;
    }
    TRY(self->host->read(self->host->world, all, count, take_matches, &wanted, &call_error));
    reply_bytes(wanted.found, wanted.count * sizeof *wanted.found);
    return CAIRN_OK;
}

EXPORT(js_create_many, const session *self, const char *paths, size_t size, const char *parent_path,
       size_t count) {
    search wanted;
    cairn_entity parent;
    TRY(find_parts(self, paths, size, &wanted));
    TRY(session_find(self, parent_path, &parent));
    /* The reply is made first, so that nothing can fail once the entities exist. */
    cairn_entity *made = reply_room(count, sizeof *made);
    TRY(reply_status());
    return session_check_edit(self, cairn_entity_new_many(self->world, parent, wanted.parts,
                                                          wanted.part_count, count, made));
}

EXPORT(js_row_paths, const session *self, const cairn_entity *rows, size_t size) {
    for (size_t i = 0; i < size / sizeof *rows; i++) {
        TRY(session_reply_path(self, rows[i]));
    }
    return CAIRN_OK;
}

/* The kind of all that is in a layout, or none unless it is one kind of number. */
static cairn_kind number_kind(const cairn_layout *layout) {
    if (layout->kind == CAIRN_KIND_ARRAY) {
        return number_kind(layout->element);
    }
    if (layout->kind == CAIRN_KIND_ENUM || layout->kind == CAIRN_KIND_BITMASK) {
        return layout->base;
    }
    if (layout->kind != CAIRN_KIND_STRUCT) {
        return layout->kind <= CAIRN_KIND_F64 ? layout->kind : CAIRN_KIND_NONE;
    }
    cairn_kind shared = CAIRN_KIND_NONE;
    size_t size = 0;
    for (size_t i = 0; i < layout->member_count; i++) {
        cairn_kind kind = number_kind(layout->members[i].layout);
        shared = i == 0 || kind == shared ? kind : CAIRN_KIND_NONE;
        size += layout->members[i].layout->size;
    }
    return size == layout->size ? shared : CAIRN_KIND_NONE;
}

static const cairn_member *find_member(const cairn_layout *layout, const char *name) {
    for (size_t i = 0; layout->kind == CAIRN_KIND_STRUCT && i < layout->member_count; i++) {
        if (strcmp(layout->members[i].name, name) == 0) {
            return &layout->members[i];
        }
    }
    return NULL;
}

/* `names` has the path of a type, then the members that lead into it. */
static cairn_status find_column(const session *self, const char *names, size_t size,
                                column *found) {
    cairn_selection steps;
    *found = (column){0};
    TRY(session_select(self, names, size, NULL, &steps));
    TRY(session_find(self, names, &found->type));
    const cairn_layout *layout = cairn_type_layout(self->world, found->type);
    for (size_t i = 1; layout && i < steps.root_count; i++) {
        const cairn_member *member = find_member(layout, steps.roots[i]);
        if (!member) {
            return call_fail(CAIRN_ERROR_NOT_FOUND, "there is no such member");
        }
        found->offset += member->offset;
        layout = member->layout;
    }
    if (!layout || !number_kind(layout)) {
        return call_fail(CAIRN_ERROR_LAYOUT,
                         "a column holds numbers of one kind, so name a member that does");
    }
    found->kind = number_kind(layout);
    found->size = layout->size;
    return CAIRN_OK;
}

static cairn_status refuse_row(void) {
    return call_fail(CAIRN_ERROR_STATE, "one of the entities is deleted or lacks the component");
}

/* The reply is the kind, the bytes for each row, and the numbers. */
EXPORT(js_column_read, const session *self, const char *names, size_t names_size,
       const cairn_entity *rows, size_t rows_size) {
    column read;
    size_t count = rows_size / sizeof *rows;
    TRY(find_column(self, names, names_size, &read));
    reply_number(read.kind);
    reply_number(read.size);
    uint8_t *numbers = reply_room(count, read.size);
    TRY(reply_status());
    for (size_t i = 0; i < count; i++) {
        const uint8_t *value = cairn_get(self->world, rows[i], read.type);
        if (!value) {
            return refuse_row();
        }
        memcpy(numbers + i * read.size, value + read.offset, read.size);
    }
    return CAIRN_OK;
}

/* The package has checked the size of `numbers` against what js_column_read says. */
EXPORT(js_column_write, const session *self, const char *names, size_t names_size,
       const cairn_entity *rows, size_t rows_size, const uint8_t *numbers, size_t numbers_size) {
    column written;
    size_t count = rows_size / sizeof *rows;
    TRY(find_column(self, names, names_size, &written));
    for (size_t i = 0; written.kind == CAIRN_KIND_BOOL && i < numbers_size; i++) {
        if (numbers[i] > 1) {
            return call_fail(CAIRN_ERROR_LAYOUT, "a bool is 0 or 1");
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (!cairn_get_mutable(self->world, rows[i], written.type)) {
            return refuse_row();
        }
    }
    TRY(session_begin_step(self, NULL));
    cairn_status status = CAIRN_OK;
    for (size_t i = 0; i < count && status == CAIRN_OK; i++) {
        /* A template's body, run for an earlier row, may have taken this one away. */
        uint8_t *value = cairn_get_mutable(self->world, rows[i], written.type);
        if (value) {
            memcpy(value + written.offset, numbers + i * written.size, written.size);
            status = cairn_modified(self->world, rows[i], written.type);
        }
    }
    return session_end_step(self, session_check_edit(self, status));
}
