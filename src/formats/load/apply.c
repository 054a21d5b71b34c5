/* Writing the parts of rows as a manifest means them: a row has every part that its table lists. */
#include "formats/load/load.h"
#include "schema/layout.h"
#include "schema/scalar.h"

static cairn_status read_cell(cairn_load *self, const cairn_load_row *row,
                              const cairn_load_column *column, const cairn_layout *layout,
                              cairn_loose *value) {
    const cairn_grid *grid = &row->table->grid;
    *value = (cairn_loose){.kind = CAIRN_LOOSE_NULL};
    return column ? cairn_cell_read(grid, cairn_grid_cell(grid, row->index, column->index), layout,
                                    &self->scratch, value, self->error)
                  : CAIRN_OK;
}

/* ---- Components ---- */

/* serde writes null for None and for NaN, which the world's type may have no way to hold. */
static void warn_of_blank(const cairn_load *self, const cairn_load_row *row,
                          const cairn_load_group *group, cairn_load_column *column) {
    const cairn_layout *layout = cairn_layout_saved_as(column->layout);
    bool is_expected =
        !row->has_key || self->segment->is_patch ||
        (column == group->whole &&
         (group->column_count > 1 || (layout->kind == CAIRN_KIND_STRUCT && !layout->member_count)));
    if (!is_expected && !column->has_warned) {
        cairn_error warning;
        cairn_error_set(&warning, CAIRN_ERROR_LAYOUT,
                        "the column has empty cells, from this row on, which take the default");
        cairn_load_warn(self, &warning, &row->table->grid, row->index, column->index);
        column->has_warned = true;
    }
}

static cairn_status fill_slot(cairn_load *self, const cairn_load_row *row,
                              const cairn_load_group *group, cairn_load_column *column,
                              bool *is_blank) {
    cairn_loose value;
    CAIRN_TRY(read_cell(self, row, column, column->layout, &value));
    *is_blank = cairn_loose_is_nothing(&value);
    if (!column->layout) {
        value.kind = *is_blank ? CAIRN_LOOSE_ABSENT : value.kind;
    } else if (*is_blank && !cairn_layout_holds_null(column->layout)) {
        warn_of_blank(self, row, group, column);
        value.kind = CAIRN_LOOSE_ABSENT;
    } else if (value.kind != CAIRN_LOOSE_MAP) {
        /* A map may leave members to what the row holds, so it is read along with that. */
        cairn_bytes saved;
        CAIRN_TRY(cairn_load_read_value(self, column->layout, &value, (cairn_bytes){0}, &saved));
        value = (cairn_loose){.kind = CAIRN_LOOSE_SAVED, .as.text = saved};
    }
    value.key = column->slot->key;
    *column->slot = value;
    return CAIRN_OK;
}

/* A member's cell would be passed over beside a whole value, so it must add nothing. */
static cairn_status check_repeats(const cairn_load *self, const cairn_load_row *row,
                                  const cairn_load_group *group) {
    const cairn_grid *grid = &row->table->grid;
    const cairn_loose *whole = cairn_grid_cell(grid, row->index, group->whole->index);
    for (const cairn_load_column *column = group->first; column; column = column->next) {
        const cairn_loose *cell = cairn_grid_cell(grid, row->index, column->index);
        bool adds = grid->separator ? !cairn_cell_is_blank(grid, cell) &&
                                          !cairn_bytes_equal(cell->as.text, whole->as.text)
                                    : cell != whole && !cairn_loose_is_nothing(cell);
        if (adds) {
            cairn_error_set(self->error, CAIRN_ERROR_FORMAT,
                            "the column '%.*s' has the whole value already; clear one of the two",
                            CAIRN_QUOTE(grid->headers[group->whole->index]));
            return cairn_error_in_row(self->error, CAIRN_ERROR_FORMAT, row, column->index);
        }
    }
    return CAIRN_OK;
}

/* Where a type is spelled now as a map and now not, bevy_archive repeats the other spellings in
 * every column, and only they are in the whole one. */
static cairn_status apply_component(cairn_load *self, const cairn_load_row *row,
                                    cairn_load_group *group) {
    bool lacks_whole = true;
    bool lacks_members = true;
    cairn_status status =
        group->whole ? fill_slot(self, row, group, group->whole, &lacks_whole) : CAIRN_OK;
    CAIRN_TRY(cairn_error_in_row(self->error, status, row, group->whole ? group->whole->index : 0));
    CAIRN_TRY(group->whole && !lacks_whole ? check_repeats(self, row, group) : CAIRN_OK);
    for (cairn_load_column *column = group->first; column && lacks_whole; column = column->next) {
        bool is_blank = true;
        status = column == group->whole ? CAIRN_OK : fill_slot(self, row, group, column, &is_blank);
        CAIRN_TRY(cairn_error_in_row(self->error, status, row, column->index));
        lacks_members &= is_blank;
    }
    const cairn_layout *layout = group->type->layout;
    const cairn_loose *value = &group->shape;
    cairn_loose nothing = {.kind = cairn_layout_holds_null(layout) ? CAIRN_LOOSE_NULL
                                                                   : CAIRN_LOOSE_ABSENT};
    if (group->whole && (!lacks_whole || group->column_count == 1)) {
        value = &group->whole_value;
    } else if (lacks_members && cairn_layout_saved_as(layout)->kind != CAIRN_KIND_STRUCT) {
        value = &nothing;
    }
    status = cairn_load_stage_value(self, group, value);
    return status == CAIRN_OK ? CAIRN_OK
                              : cairn_error_in_row(self->error, status, row,
                                                   cairn_load_column_at_fault(group, self->error));
}

/* ---- Other parts ---- */

static cairn_status apply_tag(cairn_load *self, const cairn_load_row *row,
                              const cairn_load_group *group) {
    cairn_loose value;
    CAIRN_TRY(read_cell(self, row, group->whole, cairn_layout_of_kind(CAIRN_KIND_BOOL), &value));
    bool is_empty =
        cairn_loose_is_nothing(&value) || (value.kind == CAIRN_LOOSE_MAP && !value.as.list.count);
    if (!is_empty && value.kind != CAIRN_LOOSE_BOOL) {
        return CAIRN_FAIL(self->error, CAIRN_ERROR_LAYOUT,
                          "'%.*s' is not a type, so its cell is empty, true or false",
                          CAIRN_QUOTE(group->label));
    }
    return cairn_load_stage_part(self, (cairn_part){group->entity, 0}, CAIRN_MARK_NONE,
                                 is_empty || value.as.boolean);
}

static cairn_status apply_pairs(cairn_load *self, const cairn_load_row *row,
                                const cairn_load_group *group, bool only_adds) {
    cairn_loose value;
    cairn_bytes pairs;
    CAIRN_TRY(read_cell(self, row, group->whole, cairn_layout_of_kind(CAIRN_KIND_ENTITY), &value));
    CAIRN_TRY(cairn_load_held_pairs(self, group->entity, &pairs));
    if (only_adds && pairs.size &&
        cairn_load_has_trait(self, group->entity, "flecs.core.Exclusive")) {
        return CAIRN_OK;
    }
    CAIRN_TRY(cairn_load_read_pairs(self, group->entity, &value, &pairs));
    return cairn_load_stage_pairs(self, group, pairs, only_adds);
}

static cairn_status read_part(cairn_load *self, const cairn_loose *item, cairn_part *part) {
    bool is_list = item->kind == CAIRN_LOOSE_LIST;
    size_t count = is_list ? item->as.list.count : 1;
    const cairn_loose *ends = is_list ? item->as.list.items : item;
    *part = (cairn_part){0};
    if (count < 1 || count > 2) {
        return cairn_loose_refuse(item, "one entity or two", self->error);
    }
    CAIRN_TRY(cairn_load_find(self, ends, &part->component, self->error));
    return count == 2 ? cairn_load_find(self, ends + 1, &part->target, self->error) : CAIRN_OK;
}

/* The list is all that the row is to have with a mark, or else parts that it is to lose. */
static cairn_status apply_parts(cairn_load *self, const cairn_loose *list, cairn_mark mark) {
    size_t count = list->as.list.count;
    cairn_part *parts = cairn_arena_allocate(&self->scratch, count, sizeof *parts);
    if (!parts) {
        return CAIRN_FAIL_MEMORY(self->error);
    }
    for (size_t i = 0; i < count; i++) {
        CAIRN_TRY(read_part(self, &list->as.list.items[i], &parts[i]));
        CAIRN_TRY(cairn_load_stage_part(self, parts[i], mark, mark != CAIRN_MARK_NONE));
    }
    for (size_t i = 0; i < self->held.count && mark && self->segment->is_patch; i++) {
        cairn_part own = self->held.items[i].part;
        size_t at = 0;
        while (at < count &&
               (parts[at].component != own.component || parts[at].target != own.target)) {
            at++;
        }
        CAIRN_TRY(at == count && self->held.items[i].mark == mark
                      ? cairn_load_stage_part(self, own, mark, false)
                      : CAIRN_OK);
    }
    return CAIRN_OK;
}

/* Whether the manifest once had a row of this number. */
static bool is_dropped(const cairn_load *self, const cairn_loose *reference) {
    uint32_t number = 0;
    const cairn_load_key *key = cairn_loose_to_number(reference, &number)
                                    ? cairn_load_find_key(self, self->segment, number)
                                    : NULL;
    return key && !key->row && !cairn_load_entity_of(self, &key->id);
}

/* Nobody who adds, moves or drops a row should have to mend its parent's order too. So the order
 * passes over what is no child now, and the children that it lacks come last. */
static cairn_status apply_order(cairn_load *self, const cairn_loose *list) {
    const cairn_host *host = &self->host;
    size_t total = host->children(host->world, self->owner, NULL, 0);
    cairn_entity *children =
        cairn_arena_allocate(&self->scratch, total + list->as.list.count, sizeof *children);
    if (!children) {
        return CAIRN_FAIL_MEMORY(self->error);
    }
    size_t count = 0;
    for (size_t i = 0; i < list->as.list.count; i++) {
        if (!is_dropped(self, &list->as.list.items[i])) {
            CAIRN_TRY(
                cairn_load_find(self, &list->as.list.items[i], &children[count], self->error));
            count += cairn_host_describe(host, children[count]).parent == self->owner;
        }
    }
    CAIRN_TRY(host->reorder(host->world, self->owner, children, count, self->error));
    if (count >= total) {
        return CAIRN_OK;
    }
    (void)host->children(host->world, self->owner, children, total);
    return host->reorder(host->world, self->owner, children, total - count, self->error);
}

static cairn_status apply_list(cairn_load *self, const cairn_load_row *row, cairn_topic topic) {
    static const cairn_mark marks[CAIRN_TOPIC_PART] = {
        [CAIRN_TOPIC_OVERRIDES] = CAIRN_MARK_OVERRIDE, [CAIRN_TOPIC_OFF] = CAIRN_MARK_OFF};
    cairn_loose list;
    CAIRN_TRY(cairn_load_topic(self, row, topic, &list));
    cairn_status status = CAIRN_OK;
    if (list.kind == CAIRN_LOOSE_LIST) {
        status = topic == CAIRN_TOPIC_ORDER ? apply_order(self, &list)
                                            : apply_parts(self, &list, marks[topic]);
    } else if (!cairn_loose_is_nothing(&list)) {
        status = cairn_loose_refuse(&list, "a list", self->error);
    }
    return cairn_error_in_row(self->error, status, row, row->table->topics[topic]);
}

/* ---- Rows ---- */

typedef enum pass {
    PASS_TRAITS, /* A host may need to know a type's traits before its first use. */
    PASS_PARTS,
    PASS_ORDERS
} pass;

static bool is_trait(const cairn_load *self, const cairn_load_group *group) {
    return !group->type && !group->is_relationship &&
           cairn_host_describe(&self->host, group->entity).origin == CAIRN_ORIGIN_BUILT_IN;
}

/* A definition that the world has keeps its own parts, and gains those that it lacks. */
static cairn_status apply_group(cairn_load *self, const cairn_load_row *row,
                                cairn_load_group *group) {
    bool only_adds = !row->is_content && !self->segment->is_patch;
    if (group->type) {
        bool is_kept =
            only_adds && cairn_load_held(self, (cairn_part){group->entity, 0}, CAIRN_MARK_NONE);
        return is_kept ? CAIRN_OK : apply_component(self, row, group);
    }
    return cairn_error_in_row(self->error,
                              group->is_relationship ? apply_pairs(self, row, group, only_adds)
                                                     : apply_tag(self, row, group),
                              row, cairn_load_column_at_fault(group, NULL));
}

/* Segments load in any order, so those that have the same singleton must agree on it. */
static cairn_status check_resource(const cairn_load *self, const cairn_load_table *table) {
    for (size_t i = 0; self->added.count && self->tables.items[i] != table; i++) {
        const cairn_load_table *earlier = self->tables.items[i];
        if (earlier->is_resource && earlier->rows->entity == table->rows->entity) {
            cairn_error_set(self->error, CAIRN_ERROR_EXISTS,
                            "%s gives it another value; to change it, apply a manifest as a patch",
                            earlier->grid.file);
            return cairn_error_in_row(self->error, CAIRN_ERROR_EXISTS, table->rows, 0);
        }
    }
    return CAIRN_OK;
}

static cairn_status apply_row(cairn_load *self, const cairn_load_row *row, pass current) {
    cairn_load_table *table = row->table;
    cairn_origin origin = cairn_host_describe(&self->host, row->entity).origin;
    bool is_not_its_own = origin == CAIRN_ORIGIN_BUILT_IN ||
                          (origin == CAIRN_ORIGIN_CONTENT && !table->segment->is_patch);
    if (row->is_deleted || (!row->is_content && is_not_its_own)) {
        return CAIRN_OK;
    }
    CAIRN_TRY(cairn_load_take_row(self, row));
    if (current == PASS_ORDERS) {
        bool keeps_order = origin == CAIRN_ORIGIN_OUTSIDE && !table->segment->is_patch;
        return keeps_order ? CAIRN_OK : apply_list(self, row, CAIRN_TOPIC_ORDER);
    }
    for (size_t i = 0; i < table->group_count; i++) {
        if (current == PASS_PARTS || is_trait(self, &table->groups[i])) {
            CAIRN_TRY(apply_group(self, row, &table->groups[i]));
        }
    }
    for (int topic = CAIRN_TOPIC_OVERRIDES; current == PASS_PARTS && topic <= CAIRN_TOPIC_REMOVE;
         topic++) {
        CAIRN_TRY(apply_list(self, row, (cairn_topic)topic));
    }
    CAIRN_TRY(table->is_resource && current == PASS_PARTS ? check_resource(self, table) : CAIRN_OK);
    return cairn_load_commit(self, row);
}

/* A singleton makes its type content. */
static cairn_status place_resource(cairn_load *self, cairn_load_table *table) {
    const cairn_host *host = &self->host;
    cairn_entity_info info = cairn_host_describe(host, table->groups->entity);
    table->rows->entity = table->groups->entity;
    table->rows->has_key = true;
    if (info.origin == CAIRN_ORIGIN_CONTENT) {
        return CAIRN_OK;
    }
    info.origin = CAIRN_ORIGIN_CONTENT;
    return host->place(host->world, table->rows->entity, &info, self->error);
}

static bool has_work(const cairn_load *self, const cairn_load_table *table, pass current) {
    bool has = current == PASS_PARTS ||
               (current == PASS_ORDERS && table->topics[CAIRN_TOPIC_ORDER] != CAIRN_NOWHERE);
    for (size_t i = 0; current == PASS_TRAITS && i < table->group_count; i++) {
        has |= is_trait(self, &table->groups[i]);
    }
    return has;
}

cairn_status cairn_load_apply(cairn_load *self) {
    for (int current = PASS_TRAITS; current <= PASS_ORDERS; current++) {
        for (size_t i = 0; i < self->tables.count; i++) {
            cairn_load_table *table = self->tables.items[i];
            CAIRN_TRY(table->is_resource ? place_resource(self, table) : CAIRN_OK);
            size_t count = has_work(self, table, (pass)current) ? table->grid.row_count : 0;
            for (size_t row = 0; row < count; row++) {
                CAIRN_TRY(apply_row(self, &table->rows[row], (pass)current));
            }
        }
    }
    return CAIRN_OK;
}
