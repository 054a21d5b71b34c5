/* Cutting an image down to what a save of the chosen content alone would hold. */
#include "base/sort.h"
#include "schema/layout.h"
#include "schema/migration/likeness.h"
#include "snapshot/pieces/intake.h"

/* What the chosen content makes of a record. One that has none of these goes. */
enum {
    SELECTED = 1 << 0,
    DEFINED = 1 << 1,
    MENTIONED = 1 << 2
};

typedef struct pruner {
    cairn_intake *intake;
    cairn_snapshot *image;
    cairn_record *records;
    cairn_arena arena;
    uint8_t *needs;
    uint32_t *definitions; /* The queue of those whose own needs are still to be found. */
    size_t definition_count;
    bool *shape_is_used;
    uint32_t *children; /* By parent: see cairn_sort_into_groups. */
    uint32_t *child_starts;
    uint32_t *numbers; /* The new number of each record, or zero. */
} pruner;

/* ---- What is needed ---- */

static void mention(pruner *self, uint32_t record) {
    for (; record && !(self->needs[record] & MENTIONED); record = self->records[record].parent) {
        self->needs[record] |= MENTIONED;
    }
}

static void define(pruner *self, uint32_t record) {
    if (record && !(self->needs[record] & DEFINED)) {
        self->needs[record] |= DEFINED;
        self->definitions[self->definition_count++] = record;
        mention(self, record);
    }
}

static void use_shape(pruner *self, uint32_t record) {
    const cairn_shape *shape = cairn_image_shape(self->image, record);
    bool *is_used = &self->shape_is_used[self->records[record].shape];
    for (size_t i = 0; !*is_used && i < shape->part_count; i++) {
        const cairn_shape_part *part = &shape->parts[i];
        define(self, part->first);
        define(self, part->section == CAIRN_SECTION_BASES ? part->second : part->type);
        mention(self, part->second);
    }
    *is_used = true;
}

static void select_content(pruner *self, const bool *is_root) {
    const cairn_levels *levels = &self->image->levels;
    /* Until the records are numbered anew, that table tells which are under a root. */
    uint32_t *is_under = self->numbers;
    for (size_t i = levels->starts[1]; i < levels->starts[CAIRN_MAX_HIERARCHY_DEPTH + 1]; i++) {
        uint32_t record = levels->items[i];
        is_under[record] = !is_root || is_root[record] || is_under[self->records[record].parent];
        if (is_under[record] && self->records[record].role == CAIRN_ROLE_CONTENT) {
            self->needs[record] |= SELECTED;
            mention(self, record);
            use_shape(self, record);
            define(self, cairn_image_is_type_or_prefab(self->image, record) ? record : 0);
        }
    }
}

static cairn_status define_nested(void *context, const cairn_layout *nested) {
    pruner *self = context;
    define(self, cairn_image_find(self->image, &nested->id));
    return CAIRN_OK;
}

static void follow_definition(pruner *self, uint32_t record) {
    const cairn_stored_layout *layout = cairn_image_layout(self->image, record);
    if (layout) {
        (void)cairn_layout_visit_types(layout->layout, define_nested, self);
    }
    use_shape(self, record);
    if (self->needs[record] & SELECTED || !cairn_image_is_type_or_prefab(self->image, record)) {
        return;
    }
    for (uint32_t i = self->child_starts[record]; i < self->child_starts[record + 1]; i++) {
        uint32_t child = self->children[i];
        if (!(self->needs[child] & SELECTED) && self->records[child].role != CAIRN_ROLE_OUTSIDE) {
            define(self, child);
        }
    }
}

static void mention_reference(void *context, const cairn_id *id, cairn_cursor *in) {
    pruner *self = context;
    (void)in;
    mention(self, cairn_image_find(self->image, id));
}

static cairn_status mention_in_values(pruner *self, uint32_t record) {
    cairn_codec_env env = {
        .on_reference = mention_reference, .context = self, .allocator = &self->arena.allocator};
    cairn_value_walk walk;
    cairn_value_walk_start(&walk, self->image, record, self->intake->error);
    for (size_t i = 0; i < walk.shape->part_count && walk.in.status == CAIRN_OK; i++) {
        if (cairn_value_walk_reach(&walk, i)) {
            cairn_codec_check(walk.shape->parts[i].layout->codec, &walk.in, &env);
        }
    }
    return walk.in.status;
}

static bool rows_have_references(const pruner *self) {
    const cairn_intake *intake = self->intake;
    for (size_t i = 0; i < intake->column_count; i++) {
        const cairn_saved_column *column = &intake->columns[i];
        if (column->is_chosen && self->needs[self->image->types.items[i].record] & DEFINED &&
            cairn_layout_holds(column->layout->layout, CAIRN_REFERENCE_KINDS)) {
            return true;
        }
    }
    return false;
}

static cairn_role role_for(uint8_t needs) {
    if (needs & SELECTED) {
        return CAIRN_ROLE_CONTENT;
    }
    return needs & DEFINED ? CAIRN_ROLE_DEFINITION : CAIRN_ROLE_OUTSIDE;
}

/* Placeholders are made before any value is written, so values that may mention one cannot wait. */
static cairn_status find_needs(pruner *self, const bool *is_root) {
    cairn_intake *intake = self->intake;
    select_content(self, is_root);
    for (size_t i = 0; i < self->definition_count; i++) {
        follow_definition(self, self->definitions[i]);
    }
    for (size_t i = 1; i < self->image->records.count; i++) {
        self->records[i].role = (uint8_t)role_for(self->needs[i]);
    }
    for (uint32_t row = 0; row < intake->row_count; row++) {
        uint32_t record = intake->first_record + row;
        intake->records[row] = self->records[record].role == CAIRN_ROLE_OUTSIDE ? 0 : record;
    }
    CAIRN_TRY(rows_have_references(self) ? cairn_intake_gather(intake) : CAIRN_OK);
    for (uint32_t i = 1; i < self->image->records.count; i++) {
        if (self->records[i].role != CAIRN_ROLE_OUTSIDE &&
            !(self->records[i].flags & CAIRN_RECORD_APART)) {
            CAIRN_TRY(mention_in_values(self, i));
        }
    }
    return CAIRN_OK;
}

/* ---- Closing the gaps ---- */

/* A shape that is no longer used is left empty, and the last serves those that are now outside. */
static void renumber_shapes(const pruner *self) {
    cairn_snapshot *image = self->image;
    for (size_t i = 0; i < image->shapes.count; i++) {
        cairn_shape *shape = &image->shapes.items[i];
        *shape = self->shape_is_used[i] ? *shape : (cairn_shape){0};
        shape->example = self->numbers[shape->example];
        for (size_t part = 0; part < shape->part_count; part++) {
            shape->parts[part].first = self->numbers[shape->parts[part].first];
            shape->parts[part].second = self->numbers[shape->parts[part].second];
            shape->parts[part].type = self->numbers[shape->parts[part].type];
        }
    }
}

static void renumber_types(const pruner *self) {
    cairn_snapshot *image = self->image;
    uint32_t kept = 0;
    for (size_t i = 0; i < image->types.count; i++) {
        cairn_stored_type type = image->types.items[i];
        bool stays = self->needs[type.record] & DEFINED;
        image->types.items[kept] = (cairn_stored_type){self->numbers[type.record], type.layout};
        kept += stays;
        self->records[type.record].type = stays ? kept : 0;
    }
    image->types.count = kept;
}

static void renumber_orders(const pruner *self) {
    cairn_snapshot *image = self->image;
    size_t kept = 0;
    for (size_t i = 0; i < image->ordered.count; i++) {
        uint32_t child = image->ordered.items[i];
        image->ordered.items[kept] = self->numbers[child];
        kept += cairn_image_is_held(image, child);
    }
    image->ordered.count = kept;
}

/* Where most records keep their numbers, only the others are indexed again. */
static void renumber_index(const pruner *self) {
    cairn_snapshot *image = self->image;
    cairn_index *index = &image->records_by_id;
    uint32_t first = 1;
    while (first < image->records.count && self->numbers[first] == first) {
        first++;
    }
    bool starts_anew = first < image->records.count / 2;
    if (starts_anew) {
        cairn_index_clear(index);
    }
    for (uint32_t i = starts_anew ? 1 : first; i < image->records.count; i++) {
        uint32_t hash = cairn_image_hash(&self->records[i].id);
        if (!starts_anew) {
            cairn_index_remove(index, hash, i);
        }
        if (self->numbers[i]) {
            (void)cairn_index_add(&image->arena.allocator, index, hash, self->numbers[i]);
        }
    }
}

static void renumber_records(const pruner *self) {
    cairn_snapshot *image = self->image;
    size_t count = image->records.count;
    image->records.count = 1;
    for (size_t i = 1; i < count; i++) {
        cairn_record record = self->records[i];
        if (!self->needs[i]) {
            continue;
        }
        record.parent = self->numbers[record.parent];
        if (record.role == CAIRN_ROLE_OUTSIDE) {
            record.shape = (uint32_t)image->shapes.count - 1;
        }
        if (!(self->needs[i] & DEFINED)) {
            record.flags &= (uint8_t) ~(CAIRN_RECORD_DEFINED | CAIRN_RECORD_USED);
        }
        record.flags |= self->needs[i] & DEFINED ? CAIRN_RECORD_DEFINED : 0;
        self->records[image->records.count++] = record;
    }
}

static cairn_status close_gaps(pruner *self) {
    cairn_intake *intake = self->intake;
    cairn_snapshot *image = self->image;
    for (uint32_t i = 1, count = 0; i < image->records.count; i++) {
        self->numbers[i] = self->needs[i] ? ++count : 0;
    }
    for (uint32_t row = 0; row < intake->row_count; row++) {
        intake->records[row] = self->numbers[intake->records[row]];
    }
    renumber_orders(self);
    renumber_shapes(self);
    renumber_types(self);
    renumber_index(self);
    renumber_records(self);
    cairn_deallocate(&image->arena.allocator, image->levels.items);
    return cairn_levels_build(&image->arena.allocator, &self->records->parent,
                              sizeof *self->records, image->records.count, image->records.count,
                              &image->levels, intake->error);
}

static cairn_status prune(pruner *self, const bool *is_root) {
    cairn_intake *intake = self->intake;
    cairn_snapshot *image = self->image;
    cairn_arena *arena = &self->arena;
    size_t count = image->records.count;
    if (!CAIRN_PUSH(&arena->allocator, &image->shapes, (cairn_shape){0})) {
        return CAIRN_FAIL_MEMORY(intake->error);
    }
    intake->records = cairn_arena_allocate(&image->arena, intake->row_count, sizeof(uint32_t));
    self->needs = cairn_arena_allocate(arena, count, sizeof *self->needs);
    self->definitions = cairn_arena_allocate(arena, count, sizeof *self->definitions);
    self->shape_is_used = cairn_arena_allocate(arena, image->shapes.count, sizeof(bool));
    self->children = cairn_arena_allocate(arena, count, sizeof *self->children);
    self->child_starts = cairn_arena_allocate(arena, count + 1, sizeof *self->child_starts);
    self->numbers = cairn_arena_allocate(arena, count, sizeof *self->numbers);
    if (!intake->records || !self->needs || !self->definitions || !self->shape_is_used ||
        !self->children || !self->child_starts || !self->numbers) {
        return CAIRN_FAIL_MEMORY(intake->error);
    }
    cairn_sort_into_groups(&self->records->parent, sizeof *self->records, count, self->children,
                           self->child_starts, count);
    CAIRN_TRY(find_needs(self, is_root));
    return close_gaps(self);
}

cairn_status cairn_intake_prune(cairn_intake *intake, const bool *is_root) {
    cairn_snapshot *image = intake->image;
    pruner self = {intake, image, image->records.items, .arena.allocator = image->arena.allocator};
    cairn_status status = prune(&self, is_root);
    cairn_arena_free(&self.arena);
    return status;
}
