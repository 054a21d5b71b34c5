/* Making entities types of the layouts that Cairn is given. */
#include "ids.h"
#include "journal.h"

typedef struct declaration {
    adapter *self;
    ecs_entity_t entity;
    bool is_registering; /* Nested types are then made from their paths. */
    size_t depth;
    LIST(struct nested_type) nested;
} declaration;

static cairn_status register_type(adapter *self, const cairn_layout *layout, size_t depth,
                                  ecs_entity_t *entity, cairn_error *error);

/* ---- Statements ---- */

static cairn_status resolve(void *context, const cairn_layout *nested,
                            const cairn_layout **complete, cairn_error *error) {
    declaration *job = context;
    ecs_entity_t entity = 0;
    if (nested->path && (job->is_registering || is_no_id(&nested->id))) {
        TRY(register_type(job->self, nested, job->depth + 1, &entity, error));
    } else {
        entity = cairn_flecs_find_id(job->self, &nested->id);
    }
    if (entity == job->entity) {
        return FAIL(error, CAIRN_ERROR_LAYOUT, NOWHERE, "a type cannot contain itself");
    }
    const type_record *type = cairn_flecs_type(job->self, entity);
    if (!type || !type->layout) {
        char text[CAIRN_ID_TEXT_SIZE];
        return FAIL(error, CAIRN_ERROR_NOT_FOUND, NOWHERE, "no type has the id %s",
                    cairn_id_format(&nested->id, text));
    }
    bool is_primitive = type->is_built_in && nested->kind <= CAIRN_KIND_ANY;
    *complete = is_primitive ? cairn_layout_of_kind(nested->kind) : type->layout;
    if (!is_primitive) {
        PUSH(&job->nested, (struct nested_type){type->layout, entity});
    }
    return CAIRN_OK;
}

static cairn_status make_statement(declaration job, const cairn_layout *given,
                                   const statement **stated, cairn_error *error) {
    adapter *self = job.self;
    cairn_layout *layout = NULL;
    cairn_status status = cairn_flecs_keep_layout(
        self, given, &CAIRN_DESC(cairn_layout_desc, .resolve = resolve, .context = &job), &layout,
        error);
    if (status == CAIRN_OK) {
        statement *made = cairn_flecs_take(&self->type_memory, 1, sizeof *made);
        made->layout = layout;
        made->nested = cairn_flecs_take(&self->type_memory, job.nested.count, sizeof *made->nested);
        for (; made->nested_count < job.nested.count; made->nested_count++) {
            made->nested[made->nested_count] = job.nested.items[made->nested_count];
        }
        *stated = made;
    }
    FREE_LIST(&job.nested);
    return status;
}

/* ---- Replacing reflection ---- */

static void delete_doomed_owners(adapter *self, ecs_entity_t entity) {
    entity_list owners = {0};
    cairn_flecs_list_owners(self->world, entity, &owners);
    cairn_flecs_list_owners(self->world, ecs_pair(entity, EcsWildcard), &owners);
    cairn_flecs_list_owners(self->world, ecs_pair(EcsWildcard, entity), &owners);
    cairn_flecs_list_side_owners(self, entity, &owners);
    for (size_t i = 0; i < owners.count; i++) {
        if (is_alive(self->world, owners.items[i]) &&
            (record_at(self, owners.items[i])->flags & (RECORD_DOOMED | RECORD_COMPONENT)) ==
                RECORD_DOOMED) {
            cairn_flecs_delete_doomed(self, owners.items[i]);
        }
    }
    FREE_LIST(&owners);
}

/* A pair with it as the target has the type, or will have, unless its relationship decides. */
static bool drop_pairs_to(adapter *self, ecs_entity_t entity) {
    ecs_world_t *world = self->world;
    entity_list pairs = {0};
    bool is_used = false;
    for (size_t i = 0; i < self->mirrors.count; i++) {
        const mirror *table = self->mirrors.items[i];
        for (size_t j = 0; j < table->fields.count; j++) {
            cairn_part part = table->fields.items[j].column.part;
            if (part.target == entity && is_alive(world, part.component) &&
                ecs_get_typeid(world, id_of_part(part)) == entity) {
                PUSH(&pairs, id_of_part(part));
                is_used |= ecs_count_id(world, id_of_part(part)) != 0;
            }
        }
    }
    for (size_t i = 0; !is_used && i < pairs.count; i++) {
        ecs_remove_all(world, pairs.items[i]);
    }
    FREE_LIST(&pairs);
    return !is_used;
}

void cairn_flecs_redeclare(adapter *self, ecs_entity_t entity, const statement *stated) {
    cairn_flecs_touch(self, entity);
    if (ecs_owns(self->world, entity, EcsComponent)) {
        (void)drop_pairs_to(self, entity);
        (void)cairn_flecs_drop_uses(self, entity);
        cairn_flecs_erase_reflection(self, entity);
    }
    cairn_flecs_state(self, entity, stated);
    if (stated) {
        cairn_flecs_write_reflection(self, entity, stated->layout);
    } else {
        cairn_flecs_follow_type(self, entity, false);
    }
    (void)cairn_flecs_settle(self, entity);
    self->type_epoch++;
}

cairn_status cairn_flecs_declare_built_in(adapter *self, ecs_entity_t entity,
                                          const cairn_layout *layout, cairn_error *error) {
    cairn_layout *kept = NULL;
    TRY(cairn_flecs_keep_layout(self, layout, NULL, &kept, error));
    kept->id = (cairn_id){{0}};
    kept->path = NULL;
    statement *stated = cairn_flecs_take(&self->type_memory, 1, sizeof *stated);
    stated->layout = kept;
    cairn_flecs_state(self, entity, stated);
    cairn_flecs_write_reflection(self, entity, kept);
    return CAIRN_OK;
}

static bool is_nested(adapter *self, ecs_entity_t entity) {
    entity_list others = {0};
    for (ecs_map_iter_t found = ecs_map_iter(&self->types); ecs_map_next(&found);) {
        PUSH(&others, ecs_map_key(&found));
    }
    bool is_found = false;
    for (size_t i = 0; i < others.count; i++) {
        const type_record *other = cairn_flecs_type(self, others.items[i]);
        for (size_t j = 0; other && j < other->nested.count; j++) {
            is_found |= other->nested.items[j] == entity;
        }
    }
    FREE_LIST(&others);
    return is_found;
}

static cairn_status require_reshapable(adapter *self, ecs_entity_t entity, const type_record *old,
                                       cairn_error *error) {
    const char *fault = NULL;
    delete_doomed_owners(self, entity);
    if (old &&
        ((record_at(self, entity)->flags & RECORD_PROGRAMS) || (old->has_hooks && !old->stated))) {
        fault = "the program defines the type, so its layout cannot change";
    } else if (old && is_nested(self, entity)) {
        fault = "the layout cannot change while another type uses it";
    } else if ((old && !drop_pairs_to(self, entity)) || !cairn_flecs_drop_uses(self, entity)) {
        fault = old ? "the layout cannot change while a value uses it"
                    : "it is in use, so it cannot become a type";
    }
    return fault ? FAIL(error, CAIRN_ERROR_STATE, at(self, entity, 0), "%s", fault) : CAIRN_OK;
}

static cairn_status replace(adapter *self, ecs_entity_t entity, const statement *stated,
                            cairn_error *error) {
    const type_record *old = cairn_flecs_type(self, entity);
    old = old && old->layout ? old : NULL;
    const statement *before = old ? old->stated : NULL;
    TRY(require_reshapable(self, entity, old, error));
    if (old && !before) {
        TRY(make_statement((declaration){self, entity, .depth = 0}, old->layout, &before, error));
    }
    cairn_flecs_log(self, (entry){ENTRY_DECLARED, entity, .as.stated = before});
    cairn_flecs_redeclare(self, entity, stated);
    return CAIRN_OK;
}

/* ---- Keeping reflection ---- */

/* Whether values of one are values of the other. */
static bool is_same_in_memory(const cairn_layout *a, const cairn_layout *b) {
    if (!a || !b) {
        return a == b;
    }
    bool is_same = a->kind == b->kind && a->size == b->size && a->base == b->base &&
                   a->member_count == b->member_count && a->constant_count == b->constant_count &&
                   is_same_in_memory(a->element, b->element) && is_same_in_memory(a->key, b->key);
    for (size_t i = 0; is_same && i < a->member_count; i++) {
        is_same = a->members[i].offset == b->members[i].offset &&
                  is_same_text(a->members[i].name, b->members[i].name) &&
                  is_same_in_memory(a->members[i].layout, b->members[i].layout);
    }
    for (size_t i = 0; is_same && i < a->constant_count; i++) {
        is_same = a->constants[i].value == b->constants[i].value &&
                  is_same_text(a->constants[i].name, b->constants[i].name);
    }
    return is_same;
}

static void restate(adapter *self, ecs_entity_t entity, const statement *stated) {
    cairn_flecs_touch(self, entity);
    cairn_flecs_log(
        self, (entry){ENTRY_STATED, entity, .as.stated = cairn_flecs_statement(self, entity)});
    cairn_flecs_state(self, entity, stated);
}

static cairn_status require_fit(adapter *self, ecs_entity_t entity, const cairn_layout *layout,
                                cairn_error *error) {
    const cairn_layout *old = cairn_flecs_layout(self, entity);
    if (!old) {
        return FAIL(error, CAIRN_ERROR_ARGUMENT, at(self, entity, 0), "it is not a type");
    }
    if (old->size != layout->size || old->alignment != layout->alignment) {
        return FAIL(error, CAIRN_ERROR_LAYOUT, at(self, entity, 0),
                    "the layout must have the type's size and alignment");
    }
    return CAIRN_OK;
}

/* ---- The host ---- */

static cairn_status declare(void *world, cairn_entity entity, const cairn_layout *layout,
                            cairn_error *error) {
    adapter *self = world;
    const statement *stated = NULL;
    TRY(cairn_flecs_require_open(self, error));
    TRY(cairn_flecs_require_changeable(self, entity, error));
    TRY(make_statement((declaration){self, entity, .depth = 0}, layout, &stated, error));
    const cairn_layout *old = cairn_flecs_layout(self, entity);
    if (is_same_in_memory(old, stated->layout) && !old->hooks &&
        !cairn_flecs_lacks_hooks(self, entity, stated->layout)) {
        restate(self, entity, stated);
    } else {
        TRY(replace(self, entity, stated, error));
    }
    return cairn_flecs_state_rules(self, entity, stated->layout, error);
}

static cairn_status redescribe(void *world, cairn_entity type, const cairn_layout *layout,
                               cairn_error *error) {
    adapter *self = world;
    const statement *stated = NULL;
    TRY(cairn_flecs_require_open(self, error));
    TRY(cairn_flecs_require_changeable(self, type, error));
    TRY(make_statement((declaration){self, type, .depth = 0}, layout, &stated, error));
    TRY(require_fit(self, type, stated->layout, error));
    restate(self, type, stated);
    return cairn_flecs_state_rules(self, type, stated->layout, error);
}

void cairn_flecs_offer_declaring(cairn_host *host) {
    host->declare = declare;
    host->redescribe = redescribe;
}

/* ---- Registering ---- */

static cairn_status ensure_path(adapter *self, const char *path, ecs_entity_t *entity,
                                cairn_error *error) {
    char name[CAIRN_MAX_NAME_SIZE + 1];
    *entity = 0;
    for (const char *next = path;; next++) {
        size_t size = 0;
        for (; *next && *next != '.' && size < CAIRN_MAX_NAME_SIZE; next++) {
            next += *next == '\\' && next[1];
            name[size++] = *next;
        }
        name[size] = '\0';
        if (!size || (*next && *next != '.')) {
            return FAIL(error, CAIRN_ERROR_ARGUMENT, NOWHERE,
                        "a name in the path '%s' is empty or too long", path);
        }
        TRY(cairn_flecs_ensure_child(self, *entity, name, CAIRN_ORIGIN_OUTSIDE, entity, error));
        if (!*next) {
            return CAIRN_OK;
        }
    }
}

/* For a component that Flecs knows already. */
static cairn_status adopt(adapter *self, ecs_entity_t entity, const statement *stated,
                          cairn_error *error) {
    const cairn_layout *old = cairn_flecs_layout(self, entity);
    const cairn_layout *layout = stated->layout;
    TRY(require_fit(self, entity, layout, error));
    if (old->kind != CAIRN_KIND_RUNTIME && !is_same_in_memory(old, layout)) {
        return FAIL(error, CAIRN_ERROR_LAYOUT, at(self, entity, 0),
                    "the type exists already, with a different layout");
    }
    if (cairn_flecs_lacks_hooks(self, entity, layout) && cairn_flecs_is_in_use(self, entity)) {
        return FAIL(error, CAIRN_ERROR_STATE, at(self, entity, 0),
                    "the type needs hooks, which Flecs takes only before its first use");
    }
    restate(self, entity, stated);
    cairn_flecs_write_reflection(self, entity, layout);
    return CAIRN_OK;
}

/* The layout's own hooks, or else those that the program gave Flecs, say how to copy a value. */
static cairn_status state_for_program(declaration job, const cairn_layout *given,
                                      cairn_error *error) {
    adapter *self = job.self;
    const statement *stated = NULL;
    TRY(make_statement(job, given, &stated, error));
    const type_record *old = cairn_flecs_type(self, job.entity);
    if (!old || !old->layout) {
        TRY(replace(self, job.entity, stated, error));
        return cairn_flecs_state_rules(self, job.entity, stated->layout, error);
    }
    const cairn_layout *before = old->stated ? old->stated->layout : old->layout;
    if (before->hooks && !stated->layout->hooks) {
        cairn_layout hooked = *stated->layout;
        hooked.hooks = before->hooks;
        job.is_registering = false;
        TRY(make_statement(job, &hooked, &stated, error));
    }
    TRY(adopt(self, job.entity, stated, error));
    return cairn_flecs_state_rules(self, job.entity, stated->layout, error);
}

static cairn_status register_type(adapter *self, const cairn_layout *layout, size_t depth,
                                  ecs_entity_t *entity, cairn_error *error) {
    if (depth >= CAIRN_MAX_LAYOUT_DEPTH) {
        return FAIL(error, CAIRN_ERROR_LIMIT, NOWHERE, "types are nested more than %d deep",
                    CAIRN_MAX_LAYOUT_DEPTH);
    }
    TRY(*entity ? CAIRN_OK : ensure_path(self, layout->path, entity, error));
    const record *item = cairn_flecs_living(self, *entity);
    if (item && item->origin == CAIRN_ORIGIN_BUILT_IN && cairn_flecs_layout(self, *entity)) {
        return CAIRN_OK;
    }
    TRY(cairn_flecs_require_changeable(self, *entity, error));
    return layout->kind == CAIRN_KIND_NONE
               ? CAIRN_OK
               : state_for_program((declaration){self, *entity, true, depth, {0}}, layout, error);
}

cairn_status cairn_flecs_register(ecs_world_t *world, const cairn_layout *layout,
                                  cairn_entity *type, cairn_error *error) {
    adapter *self = NULL;
    TRY(cairn_flecs_find(world, &self, error));
    TRY(cairn_flecs_require_immediate(world, error));
    ecs_entity_t entity = type ? *type : 0;
    if (!layout || (!layout->path && !entity)) {
        return FAIL(error, CAIRN_ERROR_ARGUMENT, NOWHERE, "a layout needs a path to be registered");
    }
    TRY(self->host.begin(self, error));
    cairn_status status = register_type(self, layout, 0, &entity, error);
    if (status == CAIRN_OK) {
        const type_record *made = cairn_flecs_type(self, entity);
        cairn_flecs_claim_for_program(self, entity);
        for (size_t i = 0; made && i < made->nested.count; i++) {
            cairn_flecs_claim_for_program(self, made->nested.items[i]);
        }
    }
    self->host.end(self, status == CAIRN_OK);
    if (type && status == CAIRN_OK) {
        *type = entity;
    }
    return status;
}
