/* Finding the entities and parts that a snapshot would hold, by the rules of docs/format.md. */
#include "base/descriptor.h"
#include "base/hash.h"
#include "host/path.h"
#include "host/selection.h"
#include "schema/layout.h"
#include "script/write/model.h"

static const char *const word_paths[CAIRN_MODEL_WORD_COUNT] = {
    [CAIRN_MODEL_CORE] = "flecs.core",
    [CAIRN_MODEL_META] = "flecs.meta",
    [CAIRN_MODEL_SYNC_MODULE] = "sync",
    [CAIRN_MODEL_IS_A] = "flecs.core.IsA",
    [CAIRN_MODEL_PREFAB] = "flecs.core.Prefab",
    [CAIRN_MODEL_ORDERED] = "flecs.core.OrderedChildren",
    [CAIRN_MODEL_SLOT_OF] = "flecs.core.SlotOf",
    [CAIRN_MODEL_ONE_OF] = "flecs.core.OneOf",
    [CAIRN_MODEL_EXPORTED] = "flecs.script.ConstVar",
    [CAIRN_MODEL_MERGE] = "sync.Merge",
    [CAIRN_MODEL_SYNC] = "sync.Sync",
    [CAIRN_MODEL_EPHEMERAL] = "sync.Ephemeral"};

typedef struct gatherer {
    cairn_model *model;
    cairn_entity_list entities;
    CAIRN_ARRAY(uint32_t) definitions; /* A queue of those that are not content. */
    cairn_buffer value;
} gatherer;

/* ---- Nodes. They move as more are made, so they are held by number. ---- */

/* Zero for an entity that is not alive, or after a failure. */
static uint32_t node_for(cairn_model *model, cairn_entity entity) {
    uint32_t node = cairn_model_find_entity(model, entity);
    if (node || !entity) {
        return node;
    }
    cairn_entity_info info = cairn_host_describe(&model->host, entity);
    if (cairn_id_is_none(&info.id)) {
        return 0;
    }
    node = (uint32_t)model->nodes.count;
    cairn_model_node made = {.entity = entity,
                             .id = info.id,
                             .name = info.name,
                             .layout = info.layout,
                             .is_built_in = info.origin == CAIRN_ORIGIN_BUILT_IN};
    bool is_added = CAIRN_MODEL_PUSH(model, &model->nodes, made) &&
                    cairn_model_got_memory(
                        model, cairn_index_add(&model->host.allocator, &model->nodes_by_entity,
                                               cairn_hash_integer(entity), node));
    return is_added ? node : 0;
}

/* Gives the node at least this role, and makes those above it at least outside. */
static void raise_role(cairn_model *model, uint32_t node, cairn_model_role role) {
    for (; node && cairn_model_at(model, node)->role < role; role = CAIRN_MODEL_OUTSIDE) {
        cairn_model_at(model, node)->role = (uint8_t)role;
        cairn_entity entity = cairn_model_at(model, node)->entity;
        uint32_t parent = node_for(model, cairn_host_describe(&model->host, entity).parent);
        cairn_model_at(model, node)->parent = parent;
        node = parent;
    }
}

static void define(gatherer *self, uint32_t node) {
    if (node && cairn_model_at(self->model, node)->role < CAIRN_MODEL_DEFINITION) {
        raise_role(self->model, node, CAIRN_MODEL_DEFINITION);
        (void)CAIRN_MODEL_PUSH(self->model, &self->definitions, node);
    }
}

/* ---- What is not content ---- */

typedef enum field_kind {
    NO_FIELD,
    MEMBER,
    CONSTANT
} field_kind;

static field_kind field_kind_of(const cairn_model *model, const cairn_entity_info *info) {
    const cairn_layout *owner =
        info->name && info->parent ? cairn_host_describe(&model->host, info->parent).layout : NULL;
    if (!owner) {
        return NO_FIELD;
    }
    if (cairn_layout_find_member(owner, cairn_text(info->name))) {
        return MEMBER;
    }
    return cairn_layout_find_constant(owner, cairn_text(info->name)) ? CONSTANT : NO_FIELD;
}

static bool has_rules_in_layout(const cairn_model *model, cairn_entity entity) {
    cairn_entity_info info = cairn_host_describe(&model->host, entity);
    return info.layout || field_kind_of(model, &info) == MEMBER;
}

static bool is_rule(const cairn_model *model, const cairn_column *column) {
    return column->mark == CAIRN_MARK_NONE && column->part.target &&
           (column->part.component == model->words[CAIRN_MODEL_MERGE] ||
            column->part.component == model->words[CAIRN_MODEL_SYNC]);
}

typedef struct column_search {
    cairn_model *model;
    bool (*matches)(cairn_model *model, cairn_entity owner, const cairn_column *column);
    bool is_found;
} column_search;

static cairn_status search_batch(void *context, const cairn_batch *batch) {
    column_search *search = context;
    for (size_t i = 0; i < batch->column_count && !search->is_found; i++) {
        search->is_found = search->matches(search->model, *batch->entities, &batch->columns[i]);
    }
    return search->model->status;
}

static bool has_column(cairn_entity entity, column_search search) {
    cairn_model *model = search.model;
    (void)cairn_model_check(model, model->host.read(model->host.world, &entity, 1, search_batch,
                                                    &search, model->error));
    return search.is_found;
}

static bool says_ephemeral(cairn_model *model, cairn_entity owner, const cairn_column *column) {
    return column->mark == CAIRN_MARK_NONE &&
           column->part.component == model->words[CAIRN_MODEL_SYNC] &&
           column->part.target == model->words[CAIRN_MODEL_EPHEMERAL] &&
           !has_rules_in_layout(model, owner);
}

static bool is_ephemeral(cairn_model *model, cairn_entity entity) {
    uint32_t node = node_for(model, entity);
    if (node && !cairn_model_at(model, node)->is_examined) {
        const cairn_layout *layout = cairn_model_at(model, node)->layout;
        bool is_so = layout ? layout->sync == CAIRN_SYNC_EPHEMERAL
                            : has_column(entity, (column_search){model, says_ephemeral, false});
        cairn_model_at(model, node)->is_examined = true;
        cairn_model_at(model, node)->is_ephemeral = is_so;
    }
    return cairn_model_at(model, node)->is_ephemeral;
}

static bool is_saved(cairn_model *model, cairn_entity owner, const cairn_column *column) {
    return !is_ephemeral(model, column->part.component) &&
           !(column->type != column->part.component && is_ephemeral(model, column->type)) &&
           !(is_rule(model, column) && has_rules_in_layout(model, owner));
}

static bool is_implied(cairn_model *model, cairn_entity entity, const cairn_entity_info *info) {
    return !info->layout && field_kind_of(model, info) != NO_FIELD &&
           !has_column(entity, (column_search){model, is_saved, false});
}

/* ---- Parts ---- */

static cairn_model_section section_of(const cairn_model *model, const cairn_column *column) {
    if (column->mark != CAIRN_MARK_NONE) {
        return column->mark == CAIRN_MARK_OFF ? CAIRN_MODEL_OFF : CAIRN_MODEL_OVERRIDE;
    }
    if (column->part.target && column->part.component == model->words[CAIRN_MODEL_IS_A]) {
        return CAIRN_MODEL_BASE;
    }
    if (column->type) {
        return CAIRN_MODEL_COMPONENT;
    }
    return column->part.target ? CAIRN_MODEL_PAIR : CAIRN_MODEL_TAG;
}

static void refer_to(cairn_model *model, uint32_t node) {
    if (node) {
        raise_role(model, node, CAIRN_MODEL_OUTSIDE);
        (void)CAIRN_MODEL_PUSH(model, &model->references, node);
    }
}

static bool note_reference(void *context, cairn_entity entity, cairn_id *id) {
    uint32_t node = node_for(context, entity);
    refer_to(context, node);
    *id = cairn_model_at(context, node)->id;
    return node != 0;
}

static bool is_alive(void *context, cairn_entity entity) {
    return node_for(context, entity) != 0;
}

static void note_value(gatherer *self, uint32_t owner, const cairn_model_part *part) {
    cairn_model *model = self->model;
    cairn_model_node *type = cairn_model_at(model, part->type);
    if (!type->codec) {
        (void)cairn_model_check(
            model, cairn_codec_compile(&model->codecs, type->layout, &type->codec, model->error));
    }
    cairn_codec_env env = {.id_of = note_reference, .has_id = is_alive, .context = model};
    self->value.size = 0;
    cairn_model_encode(model, owner, part, &env, &self->value);
}

static void add_part(gatherer *self, uint32_t owner, const cairn_column *column, size_t row) {
    cairn_model *model = self->model;
    cairn_model_part part = {.section = section_of(model, column),
                             .first = node_for(model, column->part.component),
                             .second = node_for(model, column->part.target),
                             .first_reference = model->references.count};
    if (!part.first || (column->part.target && !part.second)) {
        return;
    }
    refer_to(model, part.first);
    refer_to(model, part.second);
    define(self, part.section == CAIRN_MODEL_BASE ? part.second : part.first);
    if (part.section == CAIRN_MODEL_COMPONENT) {
        part.type = column->type == column->part.component ? part.first : part.second;
        part.value = cairn_column_value(column, row);
        define(self, part.type);
        note_value(self, owner, &part);
    }
    part.reference_end = model->references.count;

    cairn_model_node *node = cairn_model_at(model, owner);
    uint32_t tag = part.section == CAIRN_MODEL_TAG ? part.first : 0;
    node->is_prefab |= cairn_model_is(model, tag, CAIRN_MODEL_PREFAB);
    node->is_ordered |= cairn_model_is(model, tag, CAIRN_MODEL_ORDERED);
    node->has_bases |= part.section == CAIRN_MODEL_BASE;
    node->part_count += CAIRN_MODEL_PUSH(model, &model->parts, part);
}

static cairn_status add_parts(void *context, const cairn_batch *batch) {
    gatherer *self = context;
    cairn_model *model = self->model;
    for (size_t row = 0; row < batch->count && model->status == CAIRN_OK; row++) {
        uint32_t owner = cairn_model_find_entity(model, batch->entities[row]);
        cairn_model_at(model, owner)->first_part = model->parts.count;
        for (size_t i = 0; i < batch->column_count && model->status == CAIRN_OK; i++) {
            if (is_saved(model, batch->entities[row], &batch->columns[i])) {
                add_part(self, owner, &batch->columns[i], row);
            }
        }
    }
    return model->status;
}

static cairn_status read_parts(gatherer *self, const cairn_entity *entities, size_t count) {
    const cairn_host *host = &self->model->host;
    CAIRN_TRY(self->model->status);
    return count ? host->read(host->world, entities, count, add_parts, self, self->model->error)
                 : CAIRN_OK;
}

/* ---- Definitions ---- */

static cairn_status define_nested(void *context, const cairn_layout *nested) {
    gatherer *self = context;
    cairn_model *model = self->model;
    cairn_entity type = 0;
    if (nested->kind == CAIRN_KIND_RUNTIME) {
        return CAIRN_OK;
    }
    CAIRN_TRY(model->host.find_ids(model->host.world, &nested->id, 1, &type, model->error));
    if (!type) {
        return CAIRN_FAIL(model->error, CAIRN_ERROR_LAYOUT,
                          "a layout nests a type that the host does not have");
    }
    define(self, node_for(model, type));
    return model->status;
}

static cairn_status define_nested_types(gatherer *self, const cairn_layout *layout) {
    return layout ? cairn_layout_visit_types(layout, define_nested, self) : CAIRN_OK;
}

static cairn_status define_children(gatherer *self, cairn_entity parent) {
    cairn_model *model = self->model;
    self->entities.count = 0;
    CAIRN_TRY(cairn_host_append_children(&model->host, parent, &self->entities, model->error));
    for (size_t i = 0; i < self->entities.count; i++) {
        cairn_entity child = self->entities.items[i];
        cairn_entity_info info = cairn_host_describe(&model->host, child);
        if (!is_implied(model, child, &info)) {
            define(self, node_for(model, child));
        }
    }
    return model->status;
}

static cairn_status gather_definition(gatherer *self, uint32_t node) {
    cairn_model_node definition = *cairn_model_at(self->model, node);
    CAIRN_TRY(define_nested_types(self, definition.layout));
    if (definition.is_built_in) {
        return CAIRN_OK;
    }
    CAIRN_TRY(read_parts(self, &definition.entity, 1));
    bool brings_children = definition.layout || cairn_model_at(self->model, node)->is_prefab;
    return brings_children ? define_children(self, definition.entity) : CAIRN_OK;
}

/* ---- Content ---- */

static cairn_status list_below_roots(gatherer *self, const cairn_selection *selection,
                                     cairn_entity *roots) {
    cairn_model *model = self->model;
    for (size_t i = 0; i < selection->root_count; i++) {
        CAIRN_TRY(cairn_path_find(&model->host, selection->roots[i], &roots[i], model->error));
    }
    return cairn_select_below(&model->host, roots, selection->root_count, &self->entities,
                              model->error);
}

static cairn_status list_selected(gatherer *self, const cairn_selection *given) {
    cairn_model *model = self->model;
    cairn_selection selection;
    CAIRN_TRY(CAIRN_READ_DESC(given, &selection, model->error));
    if (selection.root_count && !selection.roots) {
        return CAIRN_FAIL(model->error, CAIRN_ERROR_ARGUMENT, "the selection's roots are NULL");
    }
    cairn_entity *roots =
        cairn_allocate(&model->host.allocator, selection.root_count, sizeof *roots);
    cairn_status status =
        roots ? list_below_roots(self, &selection, roots) : CAIRN_FAIL_MEMORY(model->error);
    cairn_deallocate(&model->host.allocator, roots);
    CAIRN_TRY(status);
    return cairn_select_tagged(&model->host, selection.tag, &self->entities, model->error);
}

static cairn_status gather(gatherer *self, const cairn_selection *selection) {
    cairn_model *model = self->model;
    CAIRN_TRY(list_selected(self, selection));
    size_t kept = 0;
    for (size_t i = 0; i < self->entities.count && model->status == CAIRN_OK; i++) {
        cairn_entity entity = self->entities.items[i];
        cairn_entity_info info = cairn_host_describe(&model->host, entity);
        if (info.origin == CAIRN_ORIGIN_CONTENT && !is_implied(model, entity, &info)) {
            raise_role(model, node_for(model, entity), CAIRN_MODEL_CONTENT);
            self->entities.items[kept++] = entity;
        }
    }
    CAIRN_TRY(read_parts(self, self->entities.items, kept));
    for (uint32_t node = 1; node < model->nodes.count; node++) {
        if (cairn_model_at(model, node)->role == CAIRN_MODEL_CONTENT) {
            CAIRN_TRY(define_nested_types(self, cairn_model_at(model, node)->layout));
        }
    }
    for (size_t i = 0; i < self->definitions.count; i++) {
        CAIRN_TRY(gather_definition(self, self->definitions.items[i]));
    }
    return model->status;
}

cairn_status cairn_model_build(cairn_model *model, const cairn_host *host,
                               const cairn_selection *selection, cairn_error *error) {
    CAIRN_TRY(cairn_host_open(host, &model->host, error));
    const cairn_allocator *allocator = &model->host.allocator;
    model->error = error;
    model->codecs.allocator = *allocator;
    for (size_t i = 0; i < CAIRN_MODEL_WORD_COUNT; i++) {
        cairn_status status = cairn_path_find(host, word_paths[i], &model->words[i], error);
        CAIRN_TRY(status == CAIRN_ERROR_NOT_FOUND ? CAIRN_OK : status);
    }
    if (!CAIRN_MODEL_PUSH(model, &model->nodes, (cairn_model_node){0})) {
        return model->status;
    }
    gatherer self = {.model = model, .value.allocator = *allocator};
    cairn_status status = gather(&self, selection);
    cairn_deallocate(allocator, self.entities.items);
    cairn_deallocate(allocator, self.definitions.items);
    cairn_buffer_free(&self.value);
    return status == CAIRN_OK ? cairn_model_arrange(model) : status;
}
