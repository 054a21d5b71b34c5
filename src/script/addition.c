/* The statements that Cairn adds, with the references by id that they go with. */
#include "script/addition.h"

#include "base/hash.h"
#include "host/access.h"
#include "schema/lifetime.h"
#include "schema/record.h"
#include "script/draft.h"
#include "script/entity.h"
#include "script/initializer.h"
#include "script/lookup.h"
#include "script/part.h"

/* ---- References by id ---- */

static cairn_id id_in(const cairn_expression *reference) {
    cairn_id id = {{0}};
    (void)cairn_id_parse((const char *)reference->as.name->word.data + 1, &id);
    return id;
}

/* Stated ids are applied only when the script ends, so until then the world does not know them. */
static cairn_status find_stated(cairn_run *run, const cairn_id *id, cairn_entity *entity) {
    cairn_index *index = &run->additions.stated_by_id;
    while (index->count < run->stated_ids.count) {
        uint32_t hash = cairn_hash_id(&run->stated_ids.items[index->count].id);
        if (!cairn_index_add(run->allocator, index, hash, index->count)) {
            return CAIRN_FAIL_MEMORY(run->error);
        }
    }
    *entity = 0;
    cairn_index_search search = cairn_index_find(index, cairn_hash_id(id));
    for (uint32_t item; !*entity && cairn_index_next(index, &search, &item);) {
        const cairn_stated_id *stated = &run->stated_ids.items[item];
        bool is_it =
            cairn_id_equal(&stated->id, id) && cairn_entity_is_alive(run->world, stated->entity);
        *entity = is_it ? stated->entity : 0;
    }
    return CAIRN_OK;
}

/* The entity that the file has given this number, or zero. */
static cairn_entity find_numbered(const cairn_run *run, const cairn_name *name) {
    const cairn_index *index = &run->additions.numbered_by_name;
    cairn_index_search search = cairn_index_find(index, cairn_hash_integer(name->head->number));
    for (uint32_t item; cairn_index_next(index, &search, &item);) {
        if (run->additions.numbered.items[item].number == name->head) {
            return run->additions.numbered.items[item].entity;
        }
    }
    return 0;
}

static cairn_status declare_numbered(cairn_run *run, const cairn_name *name, cairn_entity *entity) {
    cairn_additions *additions = &run->additions;
    *entity = find_numbered(run, name);
    if (!*entity) {
        run->made_unnamed = true;
        CAIRN_TRY_WORLD(run, cairn_entity_new_child(run->world, 0, entity));
        CAIRN_TRY(CAIRN_RUN_PUSH(run, &additions->numbered, (cairn_numbered){name->head, *entity}));
        if (!cairn_index_add(run->allocator, &additions->numbered_by_name,
                             cairn_hash_integer(name->head->number),
                             (uint32_t)additions->numbered.count - 1)) {
            return CAIRN_FAIL_MEMORY(run->error);
        }
    }
    return cairn_ensure_path(run, *entity, name->rest, entity);
}

cairn_status cairn_find_by_id(cairn_run *run, const cairn_expression *reference,
                              cairn_entity *entity) {
    const cairn_name *name = reference->as.name;
    if (cairn_is_number_name(name)) {
        *entity = find_numbered(run, name);
        *entity = *entity && name->rest ? cairn_find_below(run, *entity, name->rest) : *entity;
        return *entity ? CAIRN_OK
                       : CAIRN_RUN_FAIL(run, "this file has not declared %.*s so far",
                                        CAIRN_SPELL(name->spelling));
    }
    cairn_id id = id_in(reference);
    CAIRN_TRY(find_stated(run, &id, entity));
    if (!*entity) {
        CAIRN_TRY(run->host->find_ids(run->host->world, &id, 1, entity, run->error));
    }
    return *entity ? CAIRN_OK
                   : CAIRN_RUN_FAIL(run, "no entity has the id %.*s so far",
                                    CAIRN_SPELL(reference->as.name->spelling));
}

/* A named holder may have the id only for now, having been made before an id above it was stated.
 */
cairn_status cairn_declare_by_id(cairn_run *run, const cairn_expression *reference,
                                 cairn_entity *entity) {
    if (cairn_is_number_name(reference->as.name)) {
        return declare_numbered(run, reference->as.name, entity);
    }
    cairn_stated_id stated = {
        .id = id_in(reference), .source = run->source, .offset = reference->offset};
    CAIRN_TRY(find_stated(run, &stated.id, entity));
    if (*entity) {
        return CAIRN_OK;
    }
    CAIRN_TRY(run->host->find_ids(run->host->world, &stated.id, 1, entity, run->error));
    if (!*entity || cairn_entity_name(run->world, *entity)) {
        cairn_entity_desc desc = CAIRN_DESC(cairn_entity_desc, .parent = run->scope.parent);
        run->made_unnamed = true;
        CAIRN_TRY_WORLD(run, cairn_entity_new(run->world, &desc, entity));
    }
    stated.entity = *entity;
    return CAIRN_RUN_PUSH(run, &run->stated_ids, stated);
}

/* ---- sync.Outside ---- */

cairn_status cairn_claim(cairn_run *run, cairn_entity entity) {
    if (cairn_host_describe(run->host, entity).origin == CAIRN_ORIGIN_OUTSIDE) {
        CAIRN_TRY(CAIRN_RUN_PUSH(run, &run->additions.claimed, entity));
        CAIRN_TRY_WORLD(run, cairn_entity_claim(run->world, entity));
    }
    return CAIRN_OK;
}

static bool is_outside(const cairn_run *run, cairn_entity entity) {
    const cairn_index *index = &run->additions.outside_by_entity;
    cairn_index_search search = cairn_index_find(index, cairn_hash_integer(entity));
    for (uint32_t item; cairn_index_next(index, &search, &item);) {
        if (run->additions.outside.items[item] == entity) {
            return true;
        }
    }
    return false;
}

static cairn_status run_outside(cairn_run *run, const cairn_statement *statement) {
    (void)statement;
    cairn_entity entity = run->scope.owner;
    if (is_outside(run, entity)) {
        return CAIRN_OK;
    }
    uint32_t item = (uint32_t)run->additions.outside.count;
    CAIRN_TRY(CAIRN_RUN_PUSH(run, &run->additions.outside, entity));
    return cairn_index_add(run->allocator, &run->additions.outside_by_entity,
                           cairn_hash_integer(entity), item)
               ? CAIRN_OK
               : CAIRN_FAIL_MEMORY(run->error);
}

static cairn_status release(cairn_run *run, cairn_entity entity) {
    if (is_outside(run, entity) && cairn_entity_is_alive(run->world, entity)) {
        CAIRN_TRY_WORLD(run, cairn_entity_disclaim(run->world, entity));
    }
    return CAIRN_OK;
}

static cairn_status release_created(void *context, cairn_creation made) {
    return release(context, made.entity);
}

/* What was content before the script stays so: it belongs to whatever made it. */
cairn_status cairn_additions_finish(cairn_run *run) {
    if (!run->additions.outside.count) {
        return CAIRN_OK;
    }
    for (size_t i = 0; i < run->additions.claimed.count; i++) {
        CAIRN_TRY(release(run, run->additions.claimed.items[i]));
    }
    return cairn_world_visit_created(run->world, release_created, run);
}

void cairn_additions_free(cairn_run *run) {
    cairn_index_free(run->allocator, &run->additions.stated_by_id);
    cairn_index_free(run->allocator, &run->additions.numbered_by_name);
    cairn_deallocate(run->allocator, run->additions.numbered.items);
    cairn_index_free(run->allocator, &run->additions.outside_by_entity);
    cairn_deallocate(run->allocator, run->additions.outside.items);
    cairn_deallocate(run->allocator, run->additions.claimed.items);
}

/* ---- sync.Layout ---- */

/* A type that the program has registered keeps its own offsets, hooks and proxies. */
static cairn_status require_record(cairn_run *run, const cairn_layout *layout,
                                   cairn_buffer *record) {
    size_t size = record->size;
    cairn_layout_write_record(layout, record);
    CAIRN_TRY(cairn_buffer_status(record, run->error));
    if (!cairn_bytes_equal(cairn_bytes_at(record->data, size),
                           cairn_bytes_at(record->data + size, record->size - size))) {
        return CAIRN_RUN_FAIL(run, "'%s' is already a type with a different layout",
                              cairn_run_name_of(run, run->scope.owner));
    }
    return CAIRN_OK;
}

static cairn_status declare_layout(cairn_run *run, const cairn_expression *value,
                                   cairn_buffer *record, cairn_arena *arena) {
    cairn_entity type = run->scope.owner;
    CAIRN_TRY(cairn_draft_declare(run, type));
    CAIRN_TRY(cairn_evaluate_data(run, value, type, record));
    const cairn_layout *layout = cairn_type_layout(run->world, type);
    if (layout) {
        return require_record(run, layout, record);
    }
    CAIRN_TRY(cairn_layout_read_record(arena, cairn_buffer_bytes(record), &layout, run->error));
    CAIRN_TRY_WORLD(run, cairn_type_declare(run->world, type, layout));
    return CAIRN_OK;
}

static cairn_status run_layout(cairn_run *run, const cairn_statement *statement) {
    cairn_buffer record = {.allocator = *run->allocator};
    cairn_arena arena = {.allocator = *run->allocator};
    cairn_status status = declare_layout(run, statement->value, &record, &arena);
    cairn_arena_free(&arena);
    cairn_buffer_free(&record);
    return status;
}

/* ---- sync.Literal and sync.Off, which go through the host, where no trait acts ---- */

typedef struct literal_value {
    const cairn_allocator *allocator;
    cairn_typed value;
} literal_value;

static cairn_status copy_value(void *context, const cairn_batch *batch) {
    const literal_value *source = context;
    void *place = cairn_column_value(batch->columns, 0);
    cairn_value_destroy(source->allocator, source->value.layout, place);
    cairn_value_move(source->value.layout, place, source->value.data);
    /* The temporary is still to be destroyed. */
    memset(source->value.data, 0, source->value.layout->size);
    return cairn_value_prepare(source->allocator, source->value.layout, source->value.data)
               ? CAIRN_OK
               : CAIRN_ERROR_MEMORY;
}

/* A pair that has a value takes the type of its relationship, or else of its target. */
static cairn_status prepare_value(cairn_run *run, const cairn_expression *expression,
                                  cairn_column *column, cairn_typed *value) {
    cairn_part part = column->part;
    if (column->mark != CAIRN_MARK_NONE) {
        return CAIRN_RUN_FAIL(run, "a mark takes no value here; state the value on its own line");
    }
    column->type = part.target && !cairn_type_layout(run->world, part.component) ? part.target
                                                                                 : part.component;
    const cairn_layout *layout = NULL;
    CAIRN_TRY(cairn_draft_layout(run, column->type, &layout));
    CAIRN_TRY(cairn_run_temporary(run, layout, value));
    return cairn_assign(run, expression, *value);
}

static cairn_status write_literally(cairn_run *run, const cairn_statement *statement,
                                    cairn_mark mark) {
    bool is_override = statement->kind == CAIRN_STATEMENT_OVERRIDE && mark == CAIRN_MARK_NONE;
    if (statement->kind != CAIRN_STATEMENT_PART && !is_override) {
        return CAIRN_RUN_FAIL(run, "only the entity's parts may stand between these braces");
    }
    cairn_column column = {.mark = is_override ? CAIRN_MARK_OVERRIDE : mark};
    literal_value source = {.allocator = run->allocator};
    size_t temporaries = run->temporaries.count;
    CAIRN_TRY(cairn_run_spend(run, CAIRN_BUDGET_STEPS, CAIRN_STEPS_PER_STATEMENT));
    CAIRN_TRY(cairn_part_evaluate(run, statement, &column.part));
    CAIRN_TRY(cairn_draft_declare(run, column.part.component));
    if (statement->value) {
        CAIRN_TRY(prepare_value(run, statement->value, &column, &source.value));
    }
    cairn_status status = run->host->write(run->host->world, &run->scope.owner, 1, &column, 1,
                                           column.type ? copy_value : NULL, &source, run->error);
    cairn_run_release(run, temporaries);
    return status == CAIRN_ERROR_MEMORY ? CAIRN_FAIL_MEMORY(run->error) : status;
}

static cairn_status run_block(cairn_run *run, const cairn_statement *statement) {
    cairn_mark mark =
        cairn_is_spelled(statement->subject, "sync.Off") ? CAIRN_MARK_OFF : CAIRN_MARK_NONE;
    for (const cairn_statement *part = statement->body; part; part = part->next) {
        CAIRN_TRY_AT(run, part->offset, write_literally(run, part, mark));
    }
    return CAIRN_OK;
}

/* ---- Any of them ---- */

static const struct added_statement {
    const char *spelling;
    const char *usage;
    cairn_statement_kind kind;
    bool has_value;
    cairn_status (*run)(cairn_run *run, const cairn_statement *statement);
} added_statements[] = {{"sync.Outside", "", CAIRN_STATEMENT_PART, false, run_outside},
                        {"sync.Layout", ": {kind: ...}", CAIRN_STATEMENT_PART, true, run_layout},
                        {"sync.Literal", " { parts }", CAIRN_STATEMENT_ENTITY, false, run_block},
                        {"sync.Off", " { parts }", CAIRN_STATEMENT_ENTITY, false, run_block}};

static const struct added_statement *find_added(const cairn_statement *statement) {
    const cairn_expression *subject = statement->subject;
    for (size_t i = 0; i < CAIRN_COUNT(added_statements); i++) {
        if (cairn_is_spelled(subject, added_statements[i].spelling)) {
            return &added_statements[i];
        }
    }
    return NULL;
}

bool cairn_is_added_subject(const cairn_statement *statement) {
    return find_added(statement) != NULL;
}

cairn_status cairn_run_added_statement(cairn_run *run, const cairn_statement *statement) {
    const struct added_statement *added = find_added(statement);
    if (statement->kind != added->kind || (statement->value != NULL) != added->has_value ||
        statement->object || statement->bases || !run->scope.owner || run->scope.is_singletons) {
        return CAIRN_RUN_FAIL(run, "write '%s%s' between the braces of an entity", added->spelling,
                              added->usage);
    }
    return added->run(run, statement);
}
