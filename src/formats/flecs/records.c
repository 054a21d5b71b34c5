/* Gathering the records of a file: the maps that each tell of one entity. */
#include "formats/flecs/dump.h"

#include "base/buffer.h"
#include "base/hash.h"
#include "schema/scalar.h"

static const cairn_loose absent = {.kind = CAIRN_LOOSE_ABSENT};

cairn_status cairn_dump_expect(cairn_dump *self, const cairn_loose *value, cairn_loose_kind kind) {
    static const char *const names[] = {
        [CAIRN_LOOSE_TEXT] = "text", [CAIRN_LOOSE_LIST] = "a list", [CAIRN_LOOSE_MAP] = "a map"};
    if (value->kind == kind || value->kind == CAIRN_LOOSE_ABSENT) {
        return CAIRN_OK;
    }
    (void)cairn_loose_refuse(value, names[kind], self->error);
    if (value->key.size) {
        cairn_error_prefix(self->error, "'%.*s': ", CAIRN_QUOTE(value->key));
    }
    cairn_error_in_file(self->error, self->file, value->line, 0);
    if (self->error) {
        self->error->status = CAIRN_ERROR_FORMAT;
    }
    return CAIRN_ERROR_FORMAT;
}

/* ---- Parts ---- */

cairn_status cairn_dump_list(cairn_dump *self, cairn_dump_node *node, uint32_t line) {
    if (node->is_listed) {
        return CAIRN_OK;
    }
    node->line = line;
    node->is_listed = true;
    return CAIRN_PUSH(&self->host.allocator, &self->listed, node) ? CAIRN_OK
                                                                  : CAIRN_FAIL_MEMORY(self->error);
}

cairn_status cairn_dump_add_part(cairn_dump *self, cairn_dump_part part) {
    if (!part.first) {
        return CAIRN_OK;
    }
    part.value = part.mark == CAIRN_MARK_NONE ? part.value : NULL;
    uint32_t hash = cairn_hash_pair(cairn_hash_mix((uintptr_t)part.owner) ^ (uintptr_t)part.first,
                                    (uintptr_t)part.second);
    cairn_index_search search = cairn_index_find(&self->parts_by_key, hash);
    for (uint32_t item; cairn_index_next(&self->parts_by_key, &search, &item);) {
        cairn_dump_part *held = self->parts.items[item];
        if (held->owner == part.owner && held->first == part.first && held->second == part.second &&
            held->mark == part.mark) {
            bool says_more = part.value && (!held->value || !cairn_loose_is_nothing(part.value));
            held->value = says_more ? part.value : held->value;
            return CAIRN_OK;
        }
    }
    const cairn_allocator *allocator = &self->host.allocator;
    cairn_dump_part *made = cairn_arena_allocate(&self->arena, 1, sizeof *made);
    if (!made || !CAIRN_PUSH(allocator, &self->parts, made) ||
        !cairn_index_add(allocator, &self->parts_by_key, hash, (uint32_t)self->parts.count - 1)) {
        return CAIRN_FAIL_MEMORY(self->error);
    }
    *made = part;
    cairn_dump_node *owner = part.owner;
    *(owner->last_part ? &owner->last_part->next : &owner->first_part) = made;
    owner->last_part = made;
    owner->words |= (uint64_t)(part.mark == CAIRN_MARK_NONE) << part.first->word;
    return CAIRN_OK;
}

const cairn_loose *cairn_dump_value(const cairn_dump_node *node, cairn_dump_word word) {
    const cairn_dump_part *part = cairn_dump_has(node, word) ? node->first_part : NULL;
    while (part && (part->first->word != word || !part->value)) {
        part = part->next;
    }
    return part ? part->value : &absent;
}

static cairn_status add_tags(cairn_dump *self, cairn_dump_node *owner, const cairn_loose *tags) {
    CAIRN_TRY(cairn_dump_expect(self, tags, CAIRN_LOOSE_LIST));
    for (size_t i = 0; i < cairn_dump_count(tags); i++) {
        cairn_dump_part part = {.owner = owner};
        CAIRN_TRY(cairn_dump_expect(self, &tags->as.list.items[i], CAIRN_LOOSE_TEXT));
        CAIRN_TRY(cairn_dump_read_label(self, tags->as.list.items[i].as.text, &part));
        CAIRN_TRY(cairn_dump_add_part(self, part));
    }
    return CAIRN_OK;
}

static cairn_status add_pairs(cairn_dump *self, cairn_dump_node *owner, const cairn_loose *entry) {
    cairn_dump_part part = {.owner = owner};
    CAIRN_TRY(cairn_dump_find_end(self, entry->key, NULL, &part.first));
    bool is_list = entry->kind == CAIRN_LOOSE_LIST;
    for (size_t i = 0; part.first && i < (is_list ? entry->as.list.count : 1); i++) {
        const cairn_loose *target = is_list ? &entry->as.list.items[i] : entry;
        CAIRN_TRY(cairn_dump_expect(self, target, CAIRN_LOOSE_TEXT));
        CAIRN_TRY(cairn_dump_find_end(self, target->as.text, part.first, &part.second));
        CAIRN_TRY(part.second ? cairn_dump_add_part(self, part) : CAIRN_OK);
    }
    return CAIRN_OK;
}

/* An exported constant is {"value": {TYPE: VALUE}}. Cairn has a tag, and a component of that type.
 */
static cairn_status add_exported(cairn_dump *self, cairn_dump_part part) {
    const cairn_loose *held = cairn_loose_get(part.value, "value");
    part.value = NULL;
    CAIRN_TRY(cairn_dump_add_part(self, part));
    if (held->kind != CAIRN_LOOSE_MAP || held->as.list.count != 1) {
        return CAIRN_OK;
    }
    part.value = held->as.list.items;
    self->text.size = 0;
    cairn_buffer_append_text(&self->text, "flecs.meta.");
    cairn_buffer_append(&self->text, part.value->key.data, part.value->key.size);
    CAIRN_TRY(cairn_buffer_status(&self->text, self->error));
    cairn_bytes primitive = cairn_buffer_bytes(&self->text);
    CAIRN_TRY(cairn_dump_find_end(
        self, cairn_dump_knows(self, primitive) ? primitive : part.value->key, NULL, &part.first));
    return cairn_dump_add_part(self, part);
}

static cairn_status add_parts(cairn_dump *self, cairn_dump_node *owner, const cairn_loose *record) {
    const cairn_loose *pairs = cairn_loose_get(record, "pairs");
    const cairn_loose *components = cairn_loose_get(record, "components");
    CAIRN_TRY(add_tags(self, owner, cairn_loose_get(record, "tags")));
    CAIRN_TRY(cairn_dump_expect(self, pairs, CAIRN_LOOSE_MAP));
    for (size_t i = 0; i < cairn_dump_count(pairs); i++) {
        CAIRN_TRY(add_pairs(self, owner, &pairs->as.list.items[i]));
    }
    CAIRN_TRY(cairn_dump_expect(self, components, CAIRN_LOOSE_MAP));
    for (size_t i = 0; i < cairn_dump_count(components); i++) {
        cairn_dump_part part = {.owner = owner, .value = &components->as.list.items[i]};
        CAIRN_TRY(cairn_dump_read_label(self, part.value->key, &part));
        CAIRN_TRY(part.first && part.first->word == CAIRN_DUMP_EXPORTED && !part.second
                      ? add_exported(self, part)
                      : cairn_dump_add_part(self, part));
    }
    return CAIRN_OK;
}

/* A query's results have no components for these. */
static cairn_status add_docs(cairn_dump *self, cairn_dump_node *owner, const cairn_loose *record) {
    static const char *const kinds[][2] = {
        {"label", "flecs.core.Name"}, {"brief", "flecs.doc.Brief"}, {"detail", "flecs.doc.Detail"},
        {"color", "flecs.doc.Color"}, {"link", "flecs.doc.Link"},   {"uuid", "flecs.doc.Uuid"}};
    const cairn_loose *doc = cairn_loose_get(record, "doc");
    for (size_t i = 0; cairn_dump_count(doc) && i < CAIRN_COUNT(kinds); i++) {
        const cairn_loose *text = cairn_loose_get(doc, kinds[i][0]);
        if (text->kind != CAIRN_LOOSE_TEXT ||
            (!i && cairn_bytes_equal(text->as.text, cairn_loose_get(record, "name")->as.text))) {
            continue;
        }
        cairn_dump_part part = {
            .owner = owner, .first = self->words[CAIRN_DUMP_DESCRIPTION], .value = text};
        CAIRN_TRY(cairn_dump_find(self, cairn_text(kinds[i][1]), &part.second));
        CAIRN_TRY(cairn_dump_add_part(self, part));
    }
    return CAIRN_OK;
}

static cairn_status add_schemas(cairn_dump *self, const cairn_loose *schemas) {
    CAIRN_TRY(cairn_dump_expect(self, schemas, CAIRN_LOOSE_MAP));
    for (size_t i = 0; i < cairn_dump_count(schemas); i++) {
        const cairn_loose *schema = &schemas->as.list.items[i];
        cairn_dump_node *node = NULL;
        CAIRN_TRY(cairn_dump_find_end(self, schema->key, NULL, &node));
        if (node) {
            CAIRN_TRY(cairn_dump_add_type(self, node));
            node->type->schema = schema;
        }
    }
    return CAIRN_OK;
}

/* What an entity inherits is its bases' own. */
static cairn_status add_inherited(cairn_dump *self, const cairn_loose *bases) {
    CAIRN_TRY(cairn_dump_expect(self, bases, CAIRN_LOOSE_MAP));
    for (size_t i = 0; i < cairn_dump_count(bases); i++) {
        const cairn_loose *record = &bases->as.list.items[i];
        cairn_dump_node *base = NULL;
        CAIRN_TRY(cairn_dump_expect(self, record, CAIRN_LOOSE_MAP));
        CAIRN_TRY(cairn_dump_find(self, record->key, &base));
        CAIRN_TRY(base ? add_parts(self, base, record) : CAIRN_OK);
        CAIRN_TRY(add_schemas(self, cairn_loose_get(record, "type_info")));
    }
    return CAIRN_OK;
}

static cairn_status add_contents(cairn_dump *self, cairn_dump_node *owner,
                                 const cairn_loose *record) {
    CAIRN_TRY(add_schemas(self, cairn_loose_get(record, "type_info")));
    CAIRN_TRY(add_docs(self, owner, record));
    CAIRN_TRY(add_parts(self, owner, record));
    return add_inherited(self, cairn_loose_get(record, "inherited"));
}

/* ---- Places ---- */

static void note_naming(cairn_dump *self, const cairn_loose *record) {
    static const char *const keys[] = {"tags", "pairs", "components"};
    for (size_t i = 0; i < CAIRN_COUNT(keys); i++) {
        const cairn_loose *labels = cairn_loose_get(record, keys[i]);
        for (size_t k = 0; k < cairn_dump_count(labels); k++) {
            const cairn_loose *item = &labels->as.list.items[k];
            bool is_tag = labels->kind == CAIRN_LOOSE_LIST && item->kind == CAIRN_LOOSE_TEXT;
            cairn_dump_note_naming(self, is_tag ? item->as.text : item->key);
        }
    }
}

static cairn_bytes find_doc_name(const cairn_loose *record) {
    const cairn_loose *label = cairn_loose_get(cairn_loose_get(record, "doc"), "label");
    if (label->kind != CAIRN_LOOSE_TEXT) {
        label = cairn_loose_get(
            cairn_loose_get(cairn_loose_get(record, "components"), "(Description,Name)"), "value");
    }
    return label->kind == CAIRN_LOOSE_TEXT ? label->as.text : (cairn_bytes){0};
}

/* Leaves NULL for the result of a query that has no $this. */
static cairn_status place(cairn_dump *self, const cairn_loose *record, cairn_dump_node **node) {
    const cairn_loose *name = cairn_loose_get(record, "name");
    const cairn_loose *number = cairn_loose_get(record, "id");
    CAIRN_TRY(cairn_dump_expect(self, record, CAIRN_LOOSE_MAP));
    CAIRN_TRY(cairn_dump_expect(self, name, CAIRN_LOOSE_TEXT));
    if (name->kind == CAIRN_LOOSE_ABSENT) {
        if (cairn_loose_get(record, "entities")->kind == CAIRN_LOOSE_LIST) {
            return CAIRN_FAIL(self->error, CAIRN_ERROR_FORMAT,
                              "this is the JSON of Flecs 3, and only that of Flecs 4 is read");
        }
        bool is_sourceless = !cairn_dump_count(record) || cairn_loose_get(record, "fields")->kind ||
                             cairn_loose_get(record, "vars")->kind;
        return is_sourceless
                   ? CAIRN_OK
                   : CAIRN_FAIL(self->error, CAIRN_ERROR_FORMAT, "an entity has no 'name'");
    }
    cairn_dump_node *parent = NULL;
    CAIRN_TRY(cairn_dump_find_value(self, cairn_loose_get(record, "parent"), &parent));
    CAIRN_TRY(cairn_dump_child(self, parent, name->as.text, node));
    CAIRN_TRY(cairn_dump_list(self, *node, record->line));
    if ((*node)->name.size && number->kind == CAIRN_LOOSE_UNSIGNED) {
        (*node)->number = (uint32_t)number->as.integer;
    }
    (*node)->label = find_doc_name(record);
    note_naming(self, record);
    return CAIRN_OK;
}

/* ---- The file ---- */

/* One entity is read as a list of itself. */
static cairn_status find_results(cairn_dump *self, const cairn_loose *file, cairn_loose *results) {
    const cairn_loose *failure = cairn_loose_get(file, "error");
    *results = *cairn_loose_get(file, "results");
    if (results->kind != CAIRN_LOOSE_ABSENT) {
        return cairn_dump_expect(self, results, CAIRN_LOOSE_LIST);
    }
    if (failure->kind == CAIRN_LOOSE_TEXT) {
        return CAIRN_FAIL(self->error, CAIRN_ERROR_FORMAT, "Flecs answered with an error: %.*s",
                          CAIRN_QUOTE(failure->as.text));
    }
    bool is_entity = cairn_loose_get(file, "name")->kind != CAIRN_LOOSE_ABSENT;
    *results = (cairn_loose){.kind = CAIRN_LOOSE_LIST, .as.list = {(cairn_loose *)file, is_entity}};
    if (!is_entity && !cairn_loose_get(file, "type_info")->kind &&
        !cairn_loose_get(file, "field_info")->kind && !cairn_loose_get(file, "query_info")->kind) {
        return CAIRN_FAIL(self->error, CAIRN_ERROR_FORMAT,
                          "not a world, a query or an entity of Flecs's: it has neither 'results' "
                          "nor 'name'");
    }
    return CAIRN_OK;
}

cairn_status cairn_dump_gather(cairn_dump *self, const cairn_loose *file) {
    cairn_loose results;
    CAIRN_TRY(find_results(self, file, &results));
    const cairn_loose *records = results.as.list.items;
    size_t count = results.as.list.count;
    cairn_dump_node **owners =
        (cairn_dump_node **)cairn_arena_allocate(&self->arena, count, sizeof *owners);
    if (!owners) {
        return CAIRN_FAIL_MEMORY(self->error);
    }
    self->naming = CAIRN_DUMP_MAYBE_SHORT;
    for (size_t i = 0; i < count; i++) {
        cairn_status status = place(self, &records[i], &owners[i]);
        if (status != CAIRN_OK) {
            cairn_error_prefix(self->error, "result %zu: ", i + 1);
            cairn_error_in_file(self->error, self->file, records[i].line, 0);
            return status;
        }
    }
    if (self->naming == CAIRN_DUMP_SHORT) {
        cairn_error warning;
        cairn_error_set(&warning, CAIRN_ERROR_FORMAT,
                        "it was written without full_paths, so tags, pairs and components are "
                        "found by their names alone");
        cairn_dump_warn(self, &warning, NULL);
    }
    CAIRN_TRY(add_schemas(self, cairn_loose_get(file, "type_info")));
    for (size_t i = 0; i < count; i++) {
        cairn_status status = owners[i] ? add_contents(self, owners[i], &records[i]) : CAIRN_OK;
        CAIRN_TRY(cairn_dump_blame(self, self->error, status, owners[i], NULL));
    }
    return cairn_dump_gather_fields(self, file, &results, owners);
}
