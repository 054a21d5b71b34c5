/* Binding each column to the member that it holds. */
#include "base/hash.h"
#include "formats/load/load.h"
#include "formats/table/view.h"
#include "schema/layout.h"
#include "schema/scalar.h"

cairn_status cairn_load_type_of(cairn_load *self, cairn_entity entity,
                                const cairn_load_type **type) {
    uint32_t hash = cairn_hash_integer(entity);
    cairn_index_search search = cairn_index_find(&self->types_by_entity, hash);
    for (uint32_t item; cairn_index_next(&self->types_by_entity, &search, &item);) {
        *type = self->types.items[item];
        if ((*type)->entity == entity) {
            return CAIRN_OK;
        }
    }
    *type = NULL;
    const cairn_layout *layout = cairn_host_describe(&self->host, entity).layout;
    if (!layout) {
        return CAIRN_OK;
    }
    cairn_load_type *made = cairn_arena_allocate(&self->arena, 1, sizeof *made);
    if (!made || !CAIRN_PUSH(&self->host.allocator, &self->types, made) ||
        !cairn_index_add(&self->host.allocator, &self->types_by_entity, hash,
                         (uint32_t)self->types.count - 1)) {
        return CAIRN_FAIL_MEMORY(self->error);
    }
    *made = (cairn_load_type){.entity = entity, .layout = layout};
    *type = made;
    CAIRN_TRY(cairn_codec_compile(&self->arena, layout, &made->codec, self->error));
    return cairn_validation_compile(&self->arena, layout, &made->validation, self->error);
}

/* The entry of `map` under `key`, which is added if need be. The map has room. */
static cairn_loose *entry_for(cairn_loose *map, cairn_bytes key, bool *is_new) {
    cairn_loose *entries = map->as.list.items;
    size_t at = 0;
    while (at < map->as.list.count && !cairn_bytes_equal(entries[at].key, key)) {
        at++;
    }
    *is_new = at == map->as.list.count;
    map->as.list.count += *is_new;
    entries[at].key = key;
    return &entries[at];
}

static cairn_status make_map(cairn_load *self, cairn_loose *map, size_t room) {
    map->kind = CAIRN_LOOSE_MAP;
    map->as.list.items = cairn_arena_allocate(&self->arena, room, sizeof *map);
    return map->as.list.items ? CAIRN_OK : CAIRN_FAIL_MEMORY(self->error);
}

/* Takes the name of a member off the front of `rest`. All of it, if that is one, or else up to a
 * dot. */
static const cairn_member *take_member(cairn_load *self, const cairn_layout *layout,
                                       cairn_bytes *rest) {
    cairn_loose_reader reader = cairn_load_reader(self);
    cairn_layout named = *cairn_layout_saved_as(layout);
    named.id = layout->id;
    const uint8_t *dot = memchr(rest->data, '.', rest->size);
    const cairn_member *member =
        cairn_loose_find_member(&reader, &named, *rest, dot ? NULL : self->error);
    if (member || !dot) {
        *rest = (cairn_bytes){0};
        return member;
    }
    cairn_bytes name = cairn_bytes_at(rest->data, (size_t)(dot - rest->data));
    *rest = cairn_bytes_at(dot + 1, rest->size - name.size - 1);
    return cairn_loose_find_member(&reader, &named, name, self->error);
}

/* The map is read again for each row, so its keys are what the files call the members. */
static cairn_bytes key_of(const cairn_load *self, const cairn_layout *layout,
                          const cairn_member *member) {
    cairn_bytes name = cairn_text(member->name);
    cairn_bytes key = cairn_names_member_in_file(&self->names, &layout->id, name);
    return key.data != name.data
               ? key
               : cairn_names_member_in_file(&self->segment->names, &layout->id, name);
}

static cairn_status bind_member(cairn_load *self, cairn_load_group *group,
                                cairn_load_column *column) {
    column->steps = (const char **)cairn_arena_allocate(&self->arena, CAIRN_MAX_LAYOUT_DEPTH + 1,
                                                        sizeof *column->steps);
    if (!column->steps) {
        return CAIRN_FAIL_MEMORY(self->error);
    }
    column->slot = &group->shape;
    bool is_new = group->shape.kind == CAIRN_LOOSE_ABSENT;
    for (cairn_bytes rest = column->member; rest.size;) {
        const cairn_layout *layout = column->layout;
        if (cairn_layout_saved_as(layout)->kind != CAIRN_KIND_STRUCT) {
            return CAIRN_FAIL(self->error, CAIRN_ERROR_LAYOUT,
                              "unknown member '%.*s': '%s' is not a struct", CAIRN_QUOTE(rest),
                              column->steps[column->depth - 1]);
        }
        if (!is_new && column->slot->kind != CAIRN_LOOSE_MAP) {
            break;
        }
        const cairn_member *member = take_member(self, layout, &rest);
        if (!member) {
            return CAIRN_ERROR_LAYOUT;
        }
        CAIRN_TRY(is_new ? make_map(self, column->slot, cairn_layout_saved_as(layout)->member_count)
                         : CAIRN_OK);
        column->slot = entry_for(column->slot, key_of(self, layout, member), &is_new);
        column->steps[column->depth++] = member->name;
        column->rule = cairn_rule_of_member(column->rule, member);
        column->layout = member->layout;
        column->bound = member;
    }
    return is_new ? CAIRN_OK
                  : CAIRN_FAIL(self->error, CAIRN_ERROR_FORMAT, "an earlier column holds the same");
}

/* bevy_archive gives a column to each key of whatever serde spells as a map, a union say. */
static cairn_status bind_key(cairn_load *self, cairn_load_group *group, cairn_load_column *column) {
    bool is_new = false;
    if (self->segment->is_sheet) {
        return CAIRN_FAIL(self->error, CAIRN_ERROR_LAYOUT, "the type is not a struct");
    }
    CAIRN_TRY(group->shape.kind == CAIRN_LOOSE_ABSENT
                  ? make_map(self, &group->shape, group->column_count)
                  : CAIRN_OK);
    column->layout = NULL;
    column->slot = entry_for(&group->shape, column->member, &is_new);
    return CAIRN_OK;
}

static cairn_status bind_column(cairn_load *self, cairn_load_group *group,
                                cairn_load_column *column) {
    if (!column->member.size && column != group->whole) {
        return CAIRN_FAIL(self->error, CAIRN_ERROR_FORMAT, "an earlier column holds the same");
    }
    if (!group->type) {
        return column->member.size ? CAIRN_FAIL(self->error, CAIRN_ERROR_LAYOUT,
                                                "'%.*s' is not a type, so it has no members",
                                                CAIRN_QUOTE(group->label))
                                   : CAIRN_OK;
    }
    column->layout = group->type->layout;
    column->rule = column->layout->merge;
    column->slot = &group->whole_value;
    if (!column->member.size) {
        return CAIRN_OK;
    }
    return cairn_layout_saved_as(column->layout)->kind == CAIRN_KIND_STRUCT
               ? bind_member(self, group, column)
               : bind_key(self, group, column);
}

static cairn_status bind_group(cairn_load *self, const cairn_grid *grid, cairn_load_group *group) {
    cairn_status status =
        group->is_relationship ? CAIRN_OK : cairn_load_type_of(self, group->entity, &group->type);
    CAIRN_TRY(cairn_error_in_grid(self->error, status, grid, CAIRN_NOWHERE,
                                  group->first ? group->first->index : CAIRN_NOWHERE));
    /* Without rows there was nothing to infer members from. */
    if (!group->type && !grid->row_count && self->segment->may_infer) {
        return CAIRN_OK;
    }
    for (cairn_load_column *column = group->first; column; column = column->next) {
        CAIRN_TRY(cairn_error_in_grid(self->error, bind_column(self, group, column), grid,
                                      CAIRN_NOWHERE, column->index));
    }
    return CAIRN_OK;
}

cairn_status cairn_load_bind_columns(cairn_load *self) {
    for (size_t i = 0; i < self->tables.count; i++) {
        cairn_load_table *table = self->tables.items[i];
        self->segment = table->segment;
        for (size_t group = 0; group < table->group_count; group++) {
            CAIRN_TRY(bind_group(self, &table->grid, &table->groups[group]));
        }
    }
    return CAIRN_OK;
}
