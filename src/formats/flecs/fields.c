/* The fields of a query's results, which are lists that do not say what they hold. */
#include "formats/flecs/dump.h"

#include "base/buffer.h"
#include "base/number.h"
#include "schema/layout.h"
#include "schema/scalar.h"

enum {
    MAX_FIELDS = 256 /* Flecs has 32 unless it is built for more. */
};

typedef struct field {
    cairn_dump_part part; /* `first` is NULL until it is known. */
    bool is_described;    /* By `field_info` or `query_info`, so that the next is known. */
    bool has_values;
} field;

typedef struct query {
    cairn_dump *dump;
    const cairn_loose *type_info;
    field *fields;
} query;

static const cairn_loose null = {.kind = CAIRN_LOOSE_NULL};

static const cairn_loose *item_at(const cairn_loose *list, size_t index) {
    static const cairn_loose absent = {.kind = CAIRN_LOOSE_ABSENT};
    return list->kind == CAIRN_LOOSE_LIST && index < list->as.list.count
               ? &list->as.list.items[index]
               : &absent;
}

static bool is_flag(const cairn_loose *value, bool wanted) {
    return value->kind == CAIRN_LOOSE_BOOL && value->as.boolean == wanted;
}

static bool is_text(const cairn_loose *value, const char *wanted) {
    return value->kind == CAIRN_LOOSE_TEXT && cairn_bytes_equal(value->as.text, cairn_text(wanted));
}

/* ---- What the query says ---- */

static cairn_status read_field_info(cairn_dump *self, const cairn_loose *info, field *described) {
    const cairn_loose *label = cairn_loose_get(info, "id");
    const cairn_loose *type = cairn_loose_get(info, "type");
    cairn_dump_node *node = NULL;
    described->is_described = true;
    described->has_values = type->kind == CAIRN_LOOSE_TEXT;
    CAIRN_TRY(described->has_values ? cairn_dump_find_end(self, type->as.text, NULL, &node)
                                    : CAIRN_OK);
    if (node) {
        CAIRN_TRY(cairn_dump_add_type(self, node));
        node->type->schema =
            node->type->schema ? node->type->schema : cairn_loose_get(info, "schema");
    }
    return label->kind == CAIRN_LOOSE_TEXT
               ? cairn_dump_read_label(self, label->as.text, &described->part)
               : CAIRN_OK;
}

static cairn_status read_term(cairn_dump *self, const cairn_loose *term, field *described) {
    const cairn_loose *second = cairn_loose_get(term, "second");
    cairn_dump_part *part = &described->part;
    described->is_described = true;
    described->has_values = is_flag(cairn_loose_get(term, "has_value"), true);
    CAIRN_TRY(cairn_dump_find_value(self, cairn_loose_get(cairn_loose_get(term, "first"), "entity"),
                                    &part->first));
    CAIRN_TRY(cairn_dump_find_value(self, cairn_loose_get(second, "entity"), &part->second));
    part->first = second->kind == CAIRN_LOOSE_ABSENT || part->second ? part->first : NULL;
    return CAIRN_OK;
}

static cairn_status describe_fields(const query *self, const cairn_loose *file) {
    const cairn_loose *infos = cairn_loose_get(file, "field_info");
    const cairn_loose *terms = cairn_loose_get(cairn_loose_get(file, "query_info"), "terms");
    for (size_t i = 0; i < cairn_smaller(cairn_dump_count(infos), MAX_FIELDS); i++) {
        CAIRN_TRY(read_field_info(self->dump, item_at(infos, i), &self->fields[i]));
    }
    /* The terms of an `or` share one field. */
    for (size_t i = 0, at = 0;
         !cairn_dump_count(infos) && i < cairn_dump_count(terms) && at < MAX_FIELDS; i++) {
        CAIRN_TRY(read_term(self->dump, item_at(terms, i), &self->fields[at]));
        at += !is_text(cairn_loose_get(item_at(terms, i), "oper"), "or");
    }
    return CAIRN_OK;
}

/* ---- Where it says nothing ---- */

static bool has_members_of(cairn_dump *self, const cairn_dump_node *node,
                           const cairn_loose *value) {
    const cairn_loose *schema = node->type->schema;
    const cairn_layout *layout = cairn_host_describe(&self->host, node->entity).layout;
    bool is_outlined = schema && schema->kind == CAIRN_LOOSE_MAP;
    size_t count = layout ? cairn_layout_saved_as(layout)->member_count : 0;
    bool has_all = value->as.list.count == (is_outlined ? schema->as.list.count : count);
    for (size_t i = 0; has_all && i < value->as.list.count; i++) {
        cairn_bytes name = value->as.list.items[i].key;
        has_all = is_outlined
                      ? cairn_loose_find(schema, name)->kind != CAIRN_LOOSE_ABSENT
                      : cairn_layout_find_member(cairn_layout_saved_as(layout), name) != NULL;
    }
    return has_all;
}

/* Leaves NULL unless just one type has these members. */
static cairn_status find_by_members(cairn_dump *self, const cairn_loose *value,
                                    cairn_dump_node **found) {
    size_t matches = 0;
    CAIRN_TRY(cairn_dump_add_world(self));
    for (size_t i = 0; cairn_dump_count(value) && i < self->nodes.count; i++) {
        cairn_dump_node *node = self->nodes.items[i];
        if (node->type && !node->is_built_in && has_members_of(self, node, value)) {
            *found = matches++ ? NULL : node;
        }
    }
    return CAIRN_OK;
}

static cairn_status guess_part(const query *self, size_t index, const cairn_loose *values) {
    cairn_dump *dump = self->dump;
    cairn_dump_node **found = &self->fields[index].part.first;
    const cairn_loose *value = item_at(values, index);
    /* `type_info` has each field's type once, in their order. */
    if (cairn_dump_count(self->type_info) == cairn_dump_count(values)) {
        return cairn_dump_find_end(dump, self->type_info->as.list.items[index].key, NULL, found);
    }
    CAIRN_TRY(value->kind == CAIRN_LOOSE_MAP ? find_by_members(dump, value, found) : CAIRN_OK);
    for (size_t i = 0; i < MAX_FIELDS; i++) {
        *found = i != index && self->fields[i].part.first == *found ? NULL : *found;
    }
    char name[CAIRN_NUMBER_TEXT_SIZE + sizeof "field"] = "field";
    (void)cairn_unsigned_format(index, name + strlen(name));
    CAIRN_TRY(*found ? CAIRN_OK : cairn_dump_child(dump, NULL, cairn_text(name), found));
    cairn_error warning;
    cairn_error_set(&warning, CAIRN_ERROR_FORMAT,
                    "the query was written without field_info, so its field %zu is read as %.*s",
                    index, CAIRN_QUOTE((*found)->name));
    cairn_dump_warn(dump, &warning, NULL);
    return CAIRN_OK;
}

/* ---- Results ---- */

/* A result has the id of each field that a wildcard, a variable or an `or` decides. */
static cairn_status read_id(cairn_dump *self, const cairn_loose *id, cairn_dump_part *part) {
    const cairn_loose *ends[] = {item_at(id, 0), item_at(id, 1)};
    part->second = NULL;
    CAIRN_TRY(cairn_dump_expect(self, ends[0], CAIRN_LOOSE_TEXT));
    CAIRN_TRY(cairn_dump_expect(self, ends[1], CAIRN_LOOSE_TEXT));
    CAIRN_TRY(cairn_dump_find_end(self, ends[0]->as.text, NULL, &part->first));
    return ends[1]->kind == CAIRN_LOOSE_TEXT
               ? cairn_dump_find_end(self, ends[1]->as.text, part->first, &part->second)
               : CAIRN_OK;
}

static bool is_wildcard(const cairn_dump_node *node) {
    return node && node->name.size == 1 && strchr("*_", node->name.data[0]) &&
           (!node->parent || node->is_built_in);
}

/* Flecs writes 0 for a field that has no value. */
static bool is_value(const cairn_dump *self, const cairn_dump_part *part, const field *described,
                     const cairn_loose *value) {
    if (value->kind != CAIRN_LOOSE_UNSIGNED || value->as.integer) {
        return value->kind != CAIRN_LOOSE_ABSENT;
    }
    const cairn_dump_node *type = part->first && !part->first->type ? part->second : part->first;
    if (!type || !type->type || (described->is_described && !described->has_values)) {
        return false;
    }
    const cairn_loose *schema = type->type->schema;
    const cairn_layout *layout = cairn_host_describe(&self->host, type->entity).layout;
    return layout ? !layout->member_count && !layout->element
                  : schema && schema->kind == CAIRN_LOOSE_LIST && schema->as.list.count &&
                        !is_text(item_at(schema, 0), "array") &&
                        !is_text(item_at(schema, 0), "vector");
}

static cairn_status add_field(const query *self, cairn_dump_node *owner, const cairn_loose *fields,
                              size_t index) {
    cairn_dump *dump = self->dump;
    const field *described = &self->fields[index];
    const cairn_loose *values = cairn_loose_get(fields, "values");
    const cairn_loose *value = item_at(values, index);
    const cairn_loose *id = item_at(cairn_loose_get(fields, "ids"), index);
    cairn_dump_part part = described->part;
    if (is_flag(item_at(cairn_loose_get(fields, "is_set"), index), false)) {
        return CAIRN_OK;
    }
    if (id->kind == CAIRN_LOOSE_LIST && id->as.list.count) {
        CAIRN_TRY(read_id(dump, id, &part));
    } else if (!part.first && !described->is_described && is_value(dump, &part, described, value)) {
        CAIRN_TRY(guess_part(self, index, values));
        part = described->part;
    }
    CAIRN_TRY(cairn_dump_find_value(dump, item_at(cairn_loose_get(fields, "sources"), index),
                                    &part.owner));
    /* What is matched on a base or a parent belongs to that. */
    CAIRN_TRY(part.owner ? cairn_dump_list(dump, part.owner, fields->line) : CAIRN_OK);
    part.owner = part.owner ? part.owner : owner;
    if (!part.owner || is_wildcard(part.first) || is_wildcard(part.second)) {
        return CAIRN_OK;
    }
    part.value = described->has_values ? &null : NULL;
    part.value = is_value(dump, &part, described, value) ? value : part.value;
    return cairn_dump_add_part(dump, part);
}

static cairn_status add_fields(const query *self, cairn_dump_node *owner, const cairn_loose *fields,
                               size_t described_count) {
    static const char *const keys[] = {"values", "ids", "sources", "is_set"};
    size_t count = described_count;
    CAIRN_TRY(cairn_dump_expect(self->dump, fields, CAIRN_LOOSE_MAP));
    for (size_t i = 0; i < CAIRN_COUNT(keys); i++) {
        const cairn_loose *list = cairn_loose_get(fields, keys[i]);
        CAIRN_TRY(cairn_dump_expect(self->dump, list, CAIRN_LOOSE_LIST));
        count = cairn_dump_count(list) > count ? cairn_dump_count(list) : count;
    }
    if (count > MAX_FIELDS) {
        return CAIRN_FAIL(self->dump->error, CAIRN_ERROR_LIMIT, "a query has at most %d fields",
                          MAX_FIELDS);
    }
    for (size_t i = 0; i < count; i++) {
        CAIRN_TRY(add_field(self, owner, fields, i));
    }
    return CAIRN_OK;
}

cairn_status cairn_dump_gather_fields(cairn_dump *self, const cairn_loose *file,
                                      const cairn_loose *results, cairn_dump_node *const *owners) {
    query found = {self, cairn_loose_get(file, "type_info"),
                   cairn_arena_allocate(&self->arena, MAX_FIELDS, sizeof(field))};
    CAIRN_TRY(found.fields ? describe_fields(&found, file) : CAIRN_FAIL_MEMORY(self->error));
    size_t described_count = 0;
    while (described_count < MAX_FIELDS && found.fields[described_count].is_described) {
        described_count++;
    }
    for (size_t i = 0; i < results->as.list.count; i++) {
        const cairn_loose *fields = cairn_loose_get(item_at(results, i), "fields");
        cairn_status status = fields->kind == CAIRN_LOOSE_ABSENT
                                  ? CAIRN_OK
                                  : add_fields(&found, owners[i], fields, described_count);
        CAIRN_TRY(cairn_dump_blame(self, self->error, status, owners[i], NULL));
    }
    return CAIRN_OK;
}
