/* The module `sync`, copied from a world of Cairn's own so that both have the same built-ins. */
#include "ids.h"
#include "journal.h"

#include "cairn/world.h"

typedef struct copying {
    adapter *self;
    const cairn_host *model;
    entity_list originals; /* The module, and all below it. */
} copying;

static cairn_entity_info describe(const copying *job, cairn_entity original) {
    cairn_entity_info info;
    job->model->describe(job->model->world, &original, 1, &info);
    return info;
}

static ecs_entity_t ensure_child(const adapter *self, ecs_entity_t parent, const char *name) {
    return ecs_entity_init(self->world,
                           &(ecs_entity_desc_t){.name = name, .parent = parent, .sep = ""});
}

/* The Flecs entity at the same path, which is made if need be. */
static ecs_entity_t counterpart(const copying *job, cairn_entity original) {
    if (!original) {
        return 0;
    }
    cairn_entity_info info = describe(job, original);
    return ensure_child(job->self, counterpart(job, info.parent), info.name);
}

static void list_originals(copying *job) {
    const cairn_host *model = job->model;
    entity_list *all = &job->originals;
    PUSH(all, model->find_child(model->world, 0, (cairn_bytes){(const uint8_t *)"sync", 4}));
    for (size_t i = 0; i < all->count; i++) {
        size_t count = model->children(model->world, all->items[i], NULL, 0);
        RESERVE(all, all->count + count);
        all->count += model->children(model->world, all->items[i], all->items + all->count, count);
    }
}

static cairn_status copy_traits(void *context, const cairn_batch *batch) {
    const copying *job = context;
    for (size_t row = 0; row < batch->count; row++) {
        ecs_entity_t entity = counterpart(job, batch->entities[row]);
        for (size_t i = 0; i < batch->column_count; i++) {
            cairn_part part = batch->columns[i].part;
            part = (cairn_part){counterpart(job, part.component), counterpart(job, part.target)};
            ecs_add_id(job->self->world, entity, id_of_part(part));
        }
    }
    return CAIRN_OK;
}

static cairn_status copy_types(const copying *job, cairn_error *error) {
    for (size_t i = 0; i < job->originals.count; i++) {
        const cairn_layout *layout = describe(job, job->originals.items[i]).layout;
        if (layout) {
            TRY(cairn_flecs_declare_built_in(job->self, counterpart(job, job->originals.items[i]),
                                             layout, error));
        }
    }
    return CAIRN_OK;
}

static void find_known(adapter *self) {
    static const char *const rules[] = {NULL,      "KeepBoth", "LastWriter",
                                        "Counter", "AddWins",  "Text"};
    static const char *const modes[] = {"Synced", "LatestOnly", "Ephemeral"};
    known_entities *known = &self->known;
    ecs_entity_t module = known->module = ensure_child(self, 0, "sync");
    known->id = ensure_child(self, module, "Id");
    known->local = ensure_child(self, module, "Local");
    known->optional = ensure_child(self, module, "Optional");
    known->implied_order = ensure_child(self, module, "ImpliedOrder");
    known->helper = ensure_child(self, module, "Helper");
    known->merge = ensure_child(self, module, "Merge");
    known->sync = ensure_child(self, module, "Sync");
    for (size_t i = 1; i < COUNT(rules); i++) {
        known->rules[i] = ensure_child(self, module, rules[i]);
    }
    for (size_t i = 0; i < COUNT(modes); i++) {
        known->modes[i] = ensure_child(self, module, modes[i]);
    }
    known->flag = ecs_lookup_child(self->world, EcsFlecsCore, "Flag");
    known->constant = ecs_lookup(self->world, "flecs.script.ConstVar");
    known->script = ecs_lookup(self->world, "flecs.script.Script");
}

cairn_status cairn_flecs_make_module(adapter *self, const cairn_host *model, cairn_error *error) {
    ecs_world_t *world = self->world;
    ecs_entity_t scope = ecs_set_scope(world, 0);
    ecs_id_t with = ecs_set_with(world, 0);
    const char *prefix = ecs_set_name_prefix(world, NULL);
    copying job = {.self = self, .model = model};
    find_known(self);
    list_originals(&job);
    cairn_status status = model->read(model->world, job.originals.items, job.originals.count,
                                      copy_traits, &job, error);
    status = status == CAIRN_OK ? copy_types(&job, error) : status;
    cairn_flecs_make_id_component(self);
    cairn_flecs_make_keepers_home(self);
    /* As a module it is left out of Flecs's own JSON. */
    ecs_add_id(world, self->known.module, EcsModule);
    FREE_LIST(&job.originals);
    (void)ecs_set_name_prefix(world, prefix);
    (void)ecs_set_with(world, with);
    (void)ecs_set_scope(world, scope);
    return status;
}
