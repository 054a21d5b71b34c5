/* Finding the rows and columns that the caller's paths ask for. */
#include "base/hash.h"
#include "base/suggest.h"
#include "host/access.h"
#include "host/path.h"
#include "snapshot/pieces/intake.h"

typedef struct chooser {
    cairn_intake *intake;
    cairn_snapshot *image;
    const cairn_host *host;
    cairn_index by_name;
} chooser;

/* ---- Saved paths ---- */

static cairn_status index_names(chooser *self) {
    const cairn_snapshot *image = self->image;
    for (uint32_t i = 1; i < image->records.count; i++) {
        const cairn_record *record = &image->records.items[i];
        if (record->flags & CAIRN_RECORD_NAMED &&
            !cairn_index_add(&image->arena.allocator, &self->by_name,
                             cairn_hash_bytes(record->parent, cairn_image_name(image, i)), i)) {
            return CAIRN_FAIL_MEMORY(self->intake->error);
        }
    }
    return CAIRN_OK;
}

static uint32_t find_child(const chooser *self, uint32_t parent, cairn_bytes name) {
    cairn_index_search search = cairn_index_find(&self->by_name, cairn_hash_bytes(parent, name));
    for (uint32_t record; cairn_index_next(&self->by_name, &search, &record);) {
        if (self->image->records.items[record].parent == parent &&
            cairn_bytes_equal(cairn_image_name(self->image, record), name)) {
            return record;
        }
    }
    return 0;
}

static cairn_status refuse_path(const chooser *self, const char *path, uint32_t parent,
                                cairn_bytes name) {
    cairn_snapshot *image = self->image;
    cairn_suggestion suggestion = {.typed = name};
    for (uint32_t i = 1; name.size && i < image->records.count; i++) {
        const cairn_record *record = &image->records.items[i];
        const char *sibling = record->parent == parent && record->flags & CAIRN_RECORD_NAMED
                                  ? cairn_arena_copy(&image->arena, cairn_image_name(image, i))
                                  : NULL;
        if (sibling) {
            cairn_suggestion_offer(&suggestion, sibling);
        }
    }
    cairn_error_set(self->intake->error, CAIRN_ERROR_NOT_FOUND, "the archive has no entity '%s'",
                    path);
    cairn_suggestion_add_to(&suggestion, self->intake->error);
    return CAIRN_ERROR_NOT_FOUND;
}

/* Gives zero for a path that the archive lacks, which is an error if it `is_needed`. */
static cairn_status find_path(const chooser *self, const char *path, bool is_needed,
                              uint32_t *record) {
    const char *rest = path;
    *record = 0;
    do {
        char name[CAIRN_MAX_NAME_SIZE];
        size_t size = 0;
        cairn_id id;
        uint32_t parent = *record;
        if (!rest || !cairn_path_take_step(&rest, name, &size, &id)) {
            return CAIRN_FAIL(self->intake->error, CAIRN_ERROR_ARGUMENT, "'%s' is not a path",
                              path ? path : "NULL");
        }
        *record = size ? find_child(self, parent, cairn_bytes_at(name, size))
                       : cairn_image_find(self->image, &id);
        if (!*record || self->image->records.items[*record].parent != parent) {
            *record = 0;
            return is_needed ? refuse_path(self, path, parent, cairn_bytes_at(name, size))
                             : CAIRN_OK;
        }
    } while (*rest);
    return CAIRN_OK;
}

/* ---- Columns ---- */

static cairn_status make_columns(cairn_intake *intake) {
    cairn_snapshot *image = intake->image;
    intake->columns =
        cairn_arena_allocate(&image->arena, image->types.count, sizeof *intake->columns);
    if (!intake->columns) {
        return CAIRN_FAIL_MEMORY(intake->error);
    }
    intake->column_count = image->types.count;
    for (uint32_t i = 0; i < image->types.count; i++) {
        const cairn_stored_layout *stored = image->types.items[i].layout;
        intake->columns[i] = (cairn_saved_column){.layout = stored,
                                                  .packing = cairn_packing_of(stored->layout),
                                                  .is_chosen = !intake->desc.component_count,
                                                  .bytes.allocator = image->arena.allocator};
        if (!cairn_index_add(&image->arena.allocator, &intake->columns_by_id,
                             cairn_hash_id(&stored->layout->id), i)) {
            return CAIRN_FAIL_MEMORY(intake->error);
        }
    }
    return CAIRN_OK;
}

/* NULL unless the record is a type. */
static cairn_saved_column *column_of(const cairn_intake *intake, uint32_t record) {
    uint32_t type = intake->image->records.items[record].type;
    return type ? &intake->columns[type - 1] : NULL;
}

/* A type that only the world has is no slip: no saved entity had a value of it. */
static cairn_status choose_type(const chooser *self, const char *path, cairn_entity *own) {
    const cairn_host *host = self->host;
    cairn_error *error = self->intake->error;
    uint32_t record = 0;
    CAIRN_TRY(find_path(self, path, false, &record));
    if (record) {
        CAIRN_TRY(
            host->find_ids(host->world, &self->image->records.items[record].id, 1, own, error));
    }
    if (!*own && cairn_path_find(host, path, own, NULL) == CAIRN_ERROR_MEMORY) {
        return CAIRN_FAIL_MEMORY(error);
    }
    CAIRN_TRY(find_path(self, path, !*own, &record));
    cairn_saved_column *column = column_of(self->intake, record);
    if (column) {
        column->is_chosen = true;
    } else if (!cairn_host_describe(host, *own).layout) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "'%s' is not a type", path);
    }
    return CAIRN_OK;
}

static cairn_status choose_types(const chooser *self) {
    cairn_intake *intake = self->intake;
    size_t count = intake->desc.component_count;
    cairn_entity *own = cairn_arena_allocate(&self->image->arena, count, sizeof *own);
    if (!own) {
        return CAIRN_FAIL_MEMORY(intake->error);
    }
    for (size_t i = 0; i < count; i++) {
        CAIRN_TRY(choose_type(self, intake->desc.components[i], &own[i]));
    }
    intake->supply.chosen_types = count ? own : NULL;
    intake->supply.chosen_type_count = count;
    return CAIRN_OK;
}

/* Lists the run's chosen values, and gives its records a shape without the others. The old shape
 * stays, since a reference block may have it too. */
static cairn_status narrow_run(cairn_intake *intake, cairn_row_run *run, uint32_t first_row) {
    cairn_snapshot *image = intake->image;
    const cairn_shape *whole = &image->shapes.items[run->shape];
    cairn_shape shape = *whole;
    cairn_slot *slots = cairn_arena_allocate(&image->arena, whole->part_count, sizeof *slots);
    shape.parts = intake->desc.component_count
                      ? cairn_arena_allocate(&image->arena, whole->part_count, sizeof *shape.parts)
                      : whole->parts;
    if (!slots || !shape.parts) {
        return CAIRN_FAIL_MEMORY(intake->error);
    }
    shape.part_count = 0;
    for (size_t i = 0; i < whole->part_count; i++) {
        cairn_shape_part part = whole->parts[i];
        cairn_saved_column *column =
            column_of(intake, part.section == CAIRN_SECTION_OFF ? part.first : part.type);
        if (column && !column->is_chosen) {
            continue;
        }
        if (part.type) {
            slots[run->slot_count++] = (cairn_slot){column, shape.part_count};
        }
        shape.parts[shape.part_count++] = part;
    }
    run->slots = slots;
    run->part_count = shape.part_count;
    if (shape.part_count == whole->part_count) {
        return CAIRN_OK;
    }
    for (uint32_t row = first_row; row < run->end; row++) {
        image->records.items[intake->first_record + row].shape = (uint32_t)image->shapes.count;
    }
    return CAIRN_PUSH(&image->arena.allocator, &image->shapes, shape)
               ? CAIRN_OK
               : CAIRN_FAIL_MEMORY(intake->error);
}

/* ---- All ---- */

static cairn_status choose_roots(const chooser *self) {
    cairn_intake *intake = self->intake;
    bool *is_root =
        cairn_arena_allocate(&self->image->arena, self->image->records.count, sizeof *is_root);
    if (!is_root) {
        return CAIRN_FAIL_MEMORY(intake->error);
    }
    for (size_t i = 0; i < intake->desc.root_count; i++) {
        uint32_t record = 0;
        CAIRN_TRY(find_path(self, intake->desc.roots[i], true, &record));
        is_root[record] = true;
    }
    return cairn_intake_prune(intake, is_root);
}

static cairn_status choose(chooser *self) {
    cairn_intake *intake = self->intake;
    bool is_partial = intake->desc.root_count || intake->desc.component_count;
    CAIRN_TRY(is_partial ? index_names(self) : CAIRN_OK);
    CAIRN_TRY(make_columns(intake));
    CAIRN_TRY(choose_types(self));
    for (size_t i = 0; i < intake->runs.count; i++) {
        CAIRN_TRY(
            narrow_run(intake, &intake->runs.items[i], i ? intake->runs.items[i - 1].end : 0));
    }
    if (intake->desc.root_count) {
        return choose_roots(self);
    }
    return is_partial ? cairn_intake_prune(intake, NULL) : CAIRN_OK;
}

cairn_status cairn_intake_choose(cairn_intake *intake, const cairn_host *host) {
    chooser self = {intake, intake->image, host, {0}};
    cairn_status status = choose(&self);
    cairn_index_free(&intake->image->arena.allocator, &self.by_name);
    return status;
}
