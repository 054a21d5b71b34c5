/* Writing the program's types as a script, through a host in which they alone are content. */
#include "journal.h"

#include "cairn/script_writer.h"

static bool is_wanted(adapter *self, ecs_entity_t entity, const cairn_entity_info *info);

static bool has_wanted_child(adapter *self, ecs_entity_t parent) {
    for (uint32_t index = record_at(self, parent)->first_child; index;
         index = record_at(self, index)->next) {
        cairn_entity child = record_at(self, index)->entity;
        cairn_entity_info info;
        self->host.describe(self, &child, 1, &info);
        if (is_wanted(self, child, &info)) {
            return true;
        }
    }
    return false;
}

static bool is_wanted(adapter *self, ecs_entity_t entity, const cairn_entity_info *info) {
    if (!info->name || info->origin == CAIRN_ORIGIN_BUILT_IN ||
        info->origin == CAIRN_ORIGIN_LOCAL) {
        return false;
    }
    if (!info->layout) {
        const mirror *table = cairn_flecs_mirror(self, ecs_get_table(self->world, entity));
        bool is_namespace = !table->is_programs && record_at(self, entity)->first_child;
        return info->is_registered && !table->has_state &&
               !ecs_owns_id(self->world, entity, EcsPrefab) &&
               (!is_namespace || has_wanted_child(self, entity));
    }
    /* One that is known by its shape alone would bring a name that depends on the compiler. */
    bool is_container = ecs_owns(self->world, entity, EcsOpaque) &&
                        !cairn_flecs_is_in_use(self, entity) &&
                        !has_fields(info->layout->element ? info->layout->element->kind : 0);
    return info->layout->kind != CAIRN_KIND_RUNTIME && !is_container;
}

static void describe(void *world, const cairn_entity *entities, size_t count,
                     cairn_entity_info *infos) {
    adapter *self = world;
    self->host.describe(self, entities, count, infos);
    for (size_t i = 0; i < count; i++) {
        if (!is_no_id(&infos[i].id) && is_wanted(self, entities[i], &infos[i])) {
            infos[i].origin = CAIRN_ORIGIN_CONTENT;
        } else if (infos[i].origin == CAIRN_ORIGIN_CONTENT) {
            infos[i].origin = CAIRN_ORIGIN_OUTSIDE;
        }
    }
}

typedef struct filter {
    adapter *self;
    cairn_batch_fn *visit;
    void *context;
    column_list kept;
} filter;

/* Keeps traits, docs and rules, and so no singleton. */
static cairn_status pass_on(void *context, const cairn_batch *batch) {
    filter *job = context;
    job->kept.count = 0;
    for (size_t i = 0; i < batch->column_count; i++) {
        if (cairn_flecs_is_built_in(job->self, batch->columns[i].part.component)) {
            PUSH(&job->kept, batch->columns[i]);
        }
    }
    return job->visit(job->context, &(cairn_batch){batch->entities, batch->count, job->kept.items,
                                                   job->kept.count, 0});
}

static cairn_status read_traits(void *world, const cairn_entity *entities, size_t count,
                                cairn_batch_fn *visit, void *context, cairn_error *error) {
    filter job = {world, visit, context, {0}};
    cairn_status status = job.self->host.read(world, entities, count, pass_on, &job, error);
    FREE_LIST(&job.kept);
    return status;
}

cairn_status cairn_flecs_write_types(ecs_world_t *world, cairn_buffer *script, cairn_error *error) {
    adapter *self = NULL;
    TRY(cairn_flecs_find(world, &self, error));
    cairn_host types = self->host;
    types.describe = describe;
    types.read = read_traits;
    return cairn_script_write(&types, NULL, script, error);
}
