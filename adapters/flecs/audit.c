/* Listing what a save would fail on, or leave out. */
#include "survey.h"
#include "type.h"

#include <stdio.h>

typedef struct audit {
    adapter *self;
    cairn_flecs_finding_fn *on_finding;
    void *context;
    cairn_error *error;
    cairn_status status;
    entity_list types;
} audit;

/* ---- Types ---- */

static void tell(const audit *job, ecs_entity_t subject, cairn_flecs_finding finding,
                 const char *words) {
    char text[CAIRN_ERROR_TEXT_SIZE];
    char *path = ecs_get_path(job->self->world, subject);
    snprintf(text, sizeof text, "%s: %s", path, words);
    ecs_os_free(path);
    finding.text = text;
    if (job->on_finding) {
        job->on_finding(job->context, &finding);
    }
}

/* The member that starts first at or after `offset`. NULL if there is none. */
static const cairn_member *next_member(const cairn_layout *layout, size_t offset) {
    const cairn_member *next = NULL;
    for (size_t i = 0; i < layout->member_count; i++) {
        const cairn_member *member = &layout->members[i];
        next = member->offset >= offset && (!next || member->offset < next->offset) ? member : next;
    }
    return next;
}

/* `finding` says where, and `last` is the member before the gap or NULL. */
static void tell_gap(const audit *job, cairn_flecs_finding finding, const cairn_member *last) {
    char after[256] = "";
    char words[400];
    if (last) {
        snprintf(after, sizeof after, ", after the member '%.200s',", last->name);
    }
    snprintf(words, sizeof words, "bytes %zu to %zu%s are not described%s", finding.offset,
             finding.offset + finding.size - 1, after,
             finding.kind == CAIRN_FLECS_PADDING ? ", and may be padding" : "");
    tell(job, finding.type, finding, words);
}

static void find_gaps(const audit *job, ecs_entity_t type, const cairn_layout *layout,
                      size_t base) {
    const cairn_member *last = NULL;
    for (size_t offset = 0; layout->kind == CAIRN_KIND_STRUCT && offset < layout->size;) {
        const cairn_member *next = next_member(layout, offset);
        size_t end = next ? next->offset : layout->size;
        bool is_padding = end == aligned(offset, (next ? next->layout : layout)->alignment);
        if (end > offset) {
            tell_gap(
                job,
                (cairn_flecs_finding){is_padding ? CAIRN_FLECS_PADDING : CAIRN_FLECS_UNDESCRIBED,
                                      type, base + offset, end - offset, NULL},
                last);
        }
        if (!next) {
            return;
        }
        /* A nested type that has an entity is judged by itself. */
        if (is_no_id(&next->layout->id) && cairn_flecs_statement(job->self, type)) {
            find_gaps(job, type, next->layout, base + next->offset);
        }
        offset = next->offset + (next->layout->size ? next->layout->size : 1);
        last = next;
    }
}

static void judge(audit *job, ecs_entity_t entity, bool is_held) {
    const type_record *type = cairn_flecs_type(job->self, entity);
    const cairn_layout *layout = type && !type->is_built_in ? type->layout : NULL;
    if (!layout || (is_held && layout->sync == CAIRN_SYNC_EPHEMERAL)) {
        return;
    }
    find_gaps(job, entity, layout, 0);
    if (layout->kind != CAIRN_KIND_RUNTIME || !is_held) {
        return;
    }
    const char *fault = type->fault ? type->fault : "it has no reflection";
    char words[CAIRN_ERROR_TEXT_SIZE / 2];
    snprintf(words, sizeof words, "%.1000s: describe it, or exclude it", fault);
    tell(job, entity, (cairn_flecs_finding){CAIRN_FLECS_UNREFLECTED, entity, 0, layout->size, NULL},
         words);
    if (job->status == CAIRN_OK) {
        job->status = FAIL(job->error, CAIRN_ERROR_LAYOUT, at(job->self, 0, entity), "%s", words);
    }
}

static void note_type(audit *job, ecs_entity_t type) {
    for (size_t i = 0; i < job->types.count; i++) {
        if (job->types.items[i] == type) {
            return;
        }
    }
    PUSH(&job->types, type);
}

static void judge_all(audit *job) {
    size_t held_count = job->types.count;
    for (size_t i = 0; i < held_count; i++) {
        const type_record *type = cairn_flecs_type(job->self, job->types.items[i]);
        bool is_saved = type && type->layout && type->layout->sync != CAIRN_SYNC_EPHEMERAL;
        for (size_t j = 0; is_saved && j < type->nested.count; j++) {
            note_type(job, type->nested.items[j]);
        }
    }
    for (size_t i = 0; i < job->types.count; i++) {
        judge(job, job->types.items[i], i < held_count);
    }
}

/* ---- The selection ---- */

static cairn_status note_types(void *context, const cairn_batch *batch) {
    audit *job = context;
    for (size_t i = 0; i < batch->column_count; i++) {
        const cairn_column *column = &batch->columns[i];
        cairn_merge_rule merge;
        cairn_sync_mode sync;
        cairn_flecs_read_rules(job->self, column->part.component, &merge, &sync);
        if (column->type && sync != CAIRN_SYNC_EPHEMERAL) {
            note_type(job, column->type);
        }
    }
    return CAIRN_OK;
}

static cairn_status list_selected(adapter *self, const cairn_selection *selection,
                                  entity_list *selected, cairn_error *error) {
    if (selection->tag && !is_alive(self->world, selection->tag)) {
        return FAIL(error, CAIRN_ERROR_ARGUMENT, NOWHERE, "the selection's tag is not alive");
    }
    for (size_t i = 0; i < selection->root_count; i++) {
        ecs_entity_t root = 0;
        TRY(cairn_path_find(&self->host, selection->roots ? selection->roots[i] : NULL, &root,
                            error));
        PUSH(selected, root);
    }
    if (!selection->root_count) {
        PUSH(selected, 0);
    }
    for (size_t i = 0; i < selected->count; i++) {
        for (uint32_t child = record_at(self, selected->items[i])->first_child; child;
             child = record_at(self, child)->next) {
            PUSH(selected, record_at(self, child)->entity);
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < selected->count; i++) {
        ecs_entity_t entity = selected->items[kept] = selected->items[i];
        kept += entity && record_at(self, entity)->origin == CAIRN_ORIGIN_CONTENT &&
                (!selection->tag || ecs_owns_id(self->world, entity, selection->tag));
    }
    selected->count = kept;
    return CAIRN_OK;
}

static void find_flat_child(const audit *job, const entity_list *selected) {
    for (size_t i = 0; !job->self->desc.save_parent_storage && i < selected->count; i++) {
        if (record_at(job->self, selected->items[i])->flags & RECORD_FLAT) {
            tell(job, selected->items[i],
                 (cairn_flecs_finding){.kind = CAIRN_FLECS_PARENT_STORAGE,
                                       .type = ecs_id(EcsParent)},
                 "it has the component Parent, and without save_parent_storage another world would "
                 "load it with ChildOf, and in no order");
            return;
        }
    }
}

/* An empty C++ class has one byte. */
static void find_module_objects(const audit *job) {
    const adapter *self = job->self;
    entity_list modules = {0};
    cairn_flecs_list_owners(self->world, EcsModule, &modules);
    for (size_t i = 0; i < modules.count; i++) {
        ecs_entity_t module = modules.items[i];
        const EcsComponent *object = ecs_get(self->world, module, EcsComponent);
        if (object && object->size > 1 && cairn_flecs_is_module_object(self, module) &&
            !cairn_flecs_is_built_in(self, module) &&
            !ecs_owns_pair(self->world, module, self->known.sync,
                           self->known.modes[CAIRN_SYNC_EPHEMERAL])) {
            tell(job, module,
                 (cairn_flecs_finding){CAIRN_FLECS_UNDESCRIBED, module, 0, (size_t)object->size,
                                       NULL},
                 "the module's own members are not described, so they are not saved");
        }
    }
    FREE_LIST(&modules);
}

static void tell_unsaved(const audit *job, ecs_entity_t entity, ecs_entity_t type,
                         const char *cause) {
    char words[CAIRN_ERROR_TEXT_SIZE / 2];
    char *path = ecs_get_path(job->self->world, type);
    snprintf(words, sizeof words, "its %.500s is not content, since %s", path, cause);
    ecs_os_free(path);
    tell(job, entity, (cairn_flecs_finding){.kind = CAIRN_FLECS_UNSAVED, .type = type}, words);
}

/* The program has not chosen to leave these out, as it has a prelude or a local entity. */
static bool is_left_out(adapter *self, const mirror *table, ecs_entity_t entity) {
    const record *item = record_at(self, entity);
    return item->origin != CAIRN_ORIGIN_CONTENT && !table->is_local && !table->is_constant &&
           (table->is_machinery || table->is_field || item->origin == CAIRN_ORIGIN_BUILT_IN ||
            (item->origin == CAIRN_ORIGIN_OUTSIDE && cairn_flecs_has_values(self, entity)));
}

static void find_stray_values(const audit *job, const mirror *table, ecs_entity_t entity) {
    for (size_t i = 0; i < table->fields.count; i++) {
        const cairn_column *column = &table->fields.items[i].column;
        cairn_merge_rule merge;
        cairn_sync_mode sync;
        cairn_flecs_read_rules(job->self, column->part.component, &merge, &sync);
        if (column->type && sync != CAIRN_SYNC_EPHEMERAL && column->part.component != entity &&
            !cairn_flecs_is_built_in(job->self, column->type)) {
            tell_unsaved(job, entity, column->type,
                         "the entity is a system, a type or the like: move state elsewhere");
        }
    }
}

/* One entity stands for its table. */
static void find_unsaved(const audit *job) {
    adapter *self = job->self;
    for (size_t i = 0; i < self->mirrors.count; i++) {
        const mirror *table = self->mirrors.items[i];
        ecs_entity_t entity = table->rows.count ? table->rows.items[0] : 0;
        if (entity && table->has_state && is_left_out(self, table, entity)) {
            find_stray_values(job, table, entity);
        }
#ifdef FLECS_TIMER
        if (entity && record_at(self, entity)->origin == CAIRN_ORIGIN_CONTENT && ecs_id(EcsTimer) &&
            ecs_owns(self->world, entity, EcsTimer)) {
            tell_unsaved(job, entity, ecs_id(EcsTimer),
                         "Flecs's timers are not saved: count time in a component");
        }
#endif
    }
}

/* A snapshot holds the parts of its entities' bases too. */
static void add_bases(adapter *self, entity_list *selected) {
    ecs_map_t seen;
    ecs_map_init(&seen, NULL);
    for (size_t i = 0; i < selected->count; i++) {
        ecs_entity_t entity = selected->items[i];
        ecs_entity_t base = 0;
        for (int32_t number = 0; (base = ecs_get_target(self->world, entity, EcsIsA, number)) != 0;
             number++) {
            if (!(*ecs_map_ensure(&seen, base))++) {
                PUSH(selected, base);
            }
        }
        for (uint32_t child = ecs_map_get(&seen, entity) ? record_at(self, entity)->first_child : 0;
             child; child = record_at(self, child)->next) {
            if (!(*ecs_map_ensure(&seen, record_at(self, child)->entity))++) {
                PUSH(selected, record_at(self, child)->entity);
            }
        }
    }
    ecs_map_fini(&seen);
}

cairn_status cairn_flecs_audit(ecs_world_t *world, const cairn_selection *selection,
                               cairn_flecs_finding_fn *on_finding, void *context,
                               cairn_error *error) {
    audit job = {.on_finding = on_finding, .context = context, .error = error};
    cairn_selection local;
    TRY(cairn_flecs_find(world, &job.self, error));
    TRY(cairn_flecs_read_desc(selection, &local, sizeof local, error));
    TRY(job.self->host.refresh(job.self, error));
    entity_list selected = {0};
    job.status = list_selected(job.self, &local, &selected, error);
    if (job.status == CAIRN_OK) {
        add_bases(job.self, &selected);
        job.status =
            job.self->host.read(job.self, selected.items, selected.count, note_types, &job, error);
        judge_all(&job);
        find_flat_child(&job, &selected);
        find_module_objects(&job);
        find_unsaved(&job);
    }
    FREE_LIST(&selected);
    FREE_LIST(&job.types);
    return job.status;
}
