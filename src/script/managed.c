/* Running a script in place of its last run.
 *
 * The last run is withdrawn: its parts are removed, and its entities lose their names, parents and
 * ids. The script then runs as it would have the first time, except that the world uses those
 * entities in place of new ones. Which one an entity is depends on content that it does not have
 * when it is made, so a trial run that is taken back comes first. */
#include "script/managed.h"

#include "base/hash.h"
#include "host/identity.h"
#include "schema/layout.h"
#include "script/instance.h"
#include "script/managed_pairing.h"

/* The world cannot make a type of one shape, or code of one sort, into another. */
typedef enum role {
    ROLE_PLAIN,
    ROLE_FUNCTION,
    ROLE_TEMPLATE
} role;

/* An entity of the last run. Its portrait has the same index. */
typedef struct former {
    cairn_layout *layout; /* A copy, or NULL. */
    role role;
    bool is_free_form; /* It can become anything. */
    bool is_placed;    /* In this run, it has a place again. */
    size_t other_children;
} former;

/* One of the times that the trial made an entity. */
typedef struct planned {
    uint32_t name_hash;
    const cairn_portrait *former;
} planned;

typedef struct reload {
    const cairn_job *job;
    cairn_world *world;
    const cairn_allocator *allocator;
    cairn_error *error;
    size_t script; /* In the code's list. */
    cairn_arena arena;

    CAIRN_ARRAY(cairn_entity) entities;
    cairn_index formers_by_entity;
    cairn_index formers_by_name;
    cairn_gallery before;
    former *formers;

    bool is_trial;
    CAIRN_ARRAY(planned) plan;
    cairn_recycler recycler;
    CAIRN_ARRAY(cairn_column) columns;
    cairn_managed_script next;
} reload;

#define PUSH(self, array, ...)                                                                     \
    (CAIRN_PUSH((self)->allocator, array, __VA_ARGS__) ? CAIRN_OK                                  \
                                                       : CAIRN_FAIL_MEMORY((self)->error))

static cairn_status index_add(reload *self, cairn_index *index, uint32_t hash, size_t item) {
    return cairn_index_add(self->allocator, index, hash, (uint32_t)item)
               ? CAIRN_OK
               : CAIRN_FAIL_MEMORY(self->error);
}

static cairn_managed_script *last_run(const reload *self) {
    return &cairn_code_of(self->world)->managed.items[self->script];
}

static const cairn_managed_script *find_by_path(const cairn_code *code, const char *name) {
    cairn_index_search search =
        cairn_index_find(&code->managed_by_name, cairn_hash_bytes(0, cairn_text(name)));
    for (uint32_t item; cairn_index_next(&code->managed_by_name, &search, &item);) {
        if (strcmp(code->managed.items[item].name, name) == 0) {
            return &code->managed.items[item];
        }
    }
    return NULL;
}

/* SIZE_MAX if the entity is not of the last run. */
static size_t find_former(const reload *self, cairn_entity entity) {
    cairn_index_search search =
        cairn_index_find(&self->formers_by_entity, cairn_hash_integer(entity));
    for (uint32_t item; cairn_index_next(&self->formers_by_entity, &search, &item);) {
        if (self->entities.items[item] == entity) {
            return item;
        }
    }
    return SIZE_MAX;
}

static role role_of(cairn_world *world, cairn_entity entity) {
    const cairn_definition *definition = cairn_definition_find(cairn_code_of(world), entity);
    if (!definition) {
        return ROLE_PLAIN;
    }
    return definition->is_template ? ROLE_TEMPLATE : ROLE_FUNCTION;
}

/* ---- Taking stock ---- */

static cairn_status add_former(reload *self, cairn_entity entity) {
    if (!cairn_entity_is_alive(self->world, entity)) {
        return CAIRN_OK;
    }
    CAIRN_TRY(PUSH(self, &self->entities, entity));
    return index_add(self, &self->formers_by_entity, cairn_hash_integer(entity),
                     self->entities.count - 1);
}

static cairn_status describe_former(reload *self, size_t index) {
    cairn_entity entity = self->entities.items[index];
    cairn_portrait *portrait = &self->before.items[index];
    former *old = &self->formers[index];
    CAIRN_TRY(cairn_portrait_take(self->world, &self->arena, entity, portrait, self->error));
    const cairn_layout *layout = cairn_type_layout(self->world, entity);
    if (layout) {
        old->layout = cairn_arena_allocate(&self->arena, 1, sizeof *old->layout);
        CAIRN_TRY(old->layout ? cairn_layout_normalize(&self->arena, layout, NULL, NULL,
                                                       old->layout, self->error)
                              : CAIRN_FAIL_MEMORY(self->error));
    }
    old->role = role_of(self->world, entity);
    old->is_free_form =
        !layout && old->role == ROLE_PLAIN && !cairn_entity_has_columns(self->world, entity);
    if (!portrait->name || !old->is_free_form) {
        return CAIRN_OK;
    }
    return index_add(self, &self->formers_by_name,
                     cairn_hash_bytes(portrait->parent, cairn_text(portrait->name)), index);
}

static cairn_status take_stock(reload *self) {
    const cairn_managed_script *last = last_run(self);
    for (size_t i = 0; i < last->entities.count; i++) {
        CAIRN_TRY(add_former(self, last->entities.items[i]));
    }
    size_t count = self->entities.count;
    self->before.count = count;
    self->before.items = cairn_arena_allocate(&self->arena, count + 1, sizeof(cairn_portrait));
    self->formers = cairn_arena_allocate(&self->arena, count + 1, sizeof(former));
    if (!self->before.items || !self->formers) {
        return CAIRN_FAIL_MEMORY(self->error);
    }
    for (size_t i = 0; i < count; i++) {
        CAIRN_TRY(describe_former(self, i));
    }
    return CAIRN_OK;
}

/* ---- Withdrawing the last run ---- */

static cairn_status remove_holdings(reload *self, const cairn_host *host) {
    const cairn_holding *all = self->next.holdings.items;
    size_t count = self->next.holdings.count;
    for (size_t i = 0; i < count;) {
        cairn_entity entity = all[i].entity;
        for (self->columns.count = 0; i < count && all[i].entity == entity; i++) {
            CAIRN_TRY(PUSH(self, &self->columns,
                           (cairn_column){.part = all[i].part, .mark = all[i].mark}));
        }
        CAIRN_TRY(host->remove(host->world, &entity, 1, self->columns.items, self->columns.count,
                               self->error));
    }
    return CAIRN_OK;
}

/* Lists what is removed in `self->next`, since the journal will not see it gained if it returns. */
static cairn_status withdraw_parts(reload *self, const cairn_host *host) {
    const cairn_managed_script *last = last_run(self);
    self->next.holdings.count = 0;
    for (size_t i = 0; i < last->holdings.count; i++) {
        if (cairn_world_has_holding(self->world, last->holdings.items[i])) {
            CAIRN_TRY(PUSH(self, &self->next.holdings, last->holdings.items[i]));
        }
    }
    return remove_holdings(self, host);
}

/* When the program sets a prop, the template makes its children anew, and the script's list does
 * not have those. They go with the part that they came from. */
static cairn_status delete_orphans(reload *self, cairn_run *run) {
    for (size_t i = 0; run->code->template_count && i < self->next.holdings.count; i++) {
        cairn_holding held = self->next.holdings.items[i];
        if (held.mark == CAIRN_MARK_NONE && cairn_template_of(run, held.part)) {
            CAIRN_TRY(cairn_template_delete_made(run, held.entity, held.part.component));
        }
    }
    return CAIRN_OK;
}

static cairn_status withdraw(reload *self, cairn_run *run) {
    const cairn_host *host = run->host;
    const cairn_sha256_kernel *kernel = cairn_sha256_select();
    CAIRN_TRY(withdraw_parts(self, host));
    for (size_t i = self->entities.count; i-- > 0;) {
        cairn_entity entity = self->entities.items[i];
        cairn_entity_info aside = {
            .id = cairn_id_derive_from(kernel, NULL, CAIRN_ID_FROM_CONTENT,
                                       cairn_bytes_at(&entity, sizeof entity), 0)};
        CAIRN_TRY(host->place(host->world, entity, &aside, self->error));
    }
    CAIRN_TRY(delete_orphans(self, run));
    for (size_t i = 0; i < self->entities.count; i++) {
        self->formers[i].is_placed = !cairn_entity_is_alive(self->world, self->entities.items[i]);
        self->formers[i].other_children =
            cairn_entity_children(self->world, self->entities.items[i], NULL, 0);
    }
    return CAIRN_OK;
}

/* ---- Running ---- */

static const cairn_portrait *find_by_name(const reload *self, cairn_entity parent,
                                          cairn_bytes name) {
    cairn_index_search search =
        cairn_index_find(&self->formers_by_name, cairn_hash_bytes(parent, name));
    for (uint32_t item; name.data && cairn_index_next(&self->formers_by_name, &search, &item);) {
        const cairn_portrait *old = &self->before.items[item];
        if (old->parent == parent && cairn_bytes_equal(cairn_text(old->name), name)) {
            return old;
        }
    }
    return NULL;
}

/* The trial goes by names, so that the script sees what others have added to its entities. So does
 * the real run where it departs from the trial. */
static bool choose(void *context, cairn_entity parent, cairn_bytes name, cairn_entity *entity) {
    reload *self = context;
    size_t turn = self->recycler.made.count;
    uint32_t name_hash = name.data ? cairn_hash_bytes(0, name) : 0;
    bool is_planned = turn < self->plan.count && self->plan.items[turn].name_hash == name_hash;
    const cairn_portrait *old =
        is_planned ? self->plan.items[turn].former : find_by_name(self, parent, name);
    if (self->is_trial && !CAIRN_PUSH(self->allocator, &self->plan, (planned){name_hash, NULL})) {
        return false;
    }
    former *state = old ? &self->formers[old - self->before.items] : NULL;
    if (state && !state->is_placed && cairn_entity_is_alive(self->world, old->entity)) {
        state->is_placed = true;
        *entity = old->entity;
    }
    return true;
}

static bool includes(const cairn_managed_script *script, const char *path) {
    const char *paths = (const char *)script->includes.data;
    for (size_t at = 0; at < script->includes.size; at += strlen(paths + at) + 1) {
        if (strcmp(paths + at, path) == 0) {
            return true;
        }
    }
    return false;
}

/* Another managed script that includes the file, or NULL. */
static const cairn_managed_script *find_includer(const reload *self, const char *path) {
    const cairn_code *code = cairn_code_of(self->world);
    for (size_t i = 0; i < code->managed.count; i++) {
        if (i != self->script && includes(&code->managed.items[i], path)) {
            return &code->managed.items[i];
        }
    }
    return NULL;
}

/* Among managed scripts a file runs once, as part of the first to ask for it. */
static cairn_status on_include(void *context, const char *path, bool *is_loaded) {
    reload *self = context;
    const cairn_managed_script *named = find_by_path(cairn_code_of(self->world), path);
    *is_loaded = includes(&self->next, path) || find_includer(self, path) ||
                 (named && (named == last_run(self) || named->entities.count));
    if (!*is_loaded) {
        cairn_buffer_append(&self->next.includes, path, strlen(path) + 1);
    }
    return cairn_buffer_status(&self->next.includes, self->error);
}

static cairn_status work(cairn_run *run, void *context) {
    reload *self = context;
    self->next.includes.size = 0;
    run->on_include = on_include;
    run->include_context = self;
    CAIRN_TRY(withdraw(self, run));
    self->recycler.made.count = 0;
    cairn_world_recycle(self->world, &self->recycler);
    return self->job->work(run, self->job->context);
}

/* ---- After the trial ---- */

static bool can_become(const reload *self, const former *old, cairn_entity made) {
    const cairn_layout *layout = cairn_type_layout(self->world, made);
    bool same_shape = old->layout && layout ? cairn_layout_same_shape(old->layout, layout)
                                            : old->layout == layout;
    return old->is_free_form || (same_shape && old->role == role_of(self->world, made));
}

static cairn_status make_plan(cairn_run *run, void *context) {
    (void)run;
    reload *self = context;
    size_t count = self->recycler.made.count;
    cairn_gallery after = {cairn_arena_allocate(&self->arena, count + 1, sizeof *after.items),
                           count};
    if (!after.items) {
        return CAIRN_FAIL_MEMORY(self->error);
    }
    for (size_t i = 0; i < count; i++) {
        CAIRN_TRY(cairn_portrait_take(self->world, &self->arena, self->recycler.made.items[i],
                                      &after.items[i], self->error));
    }
    if (!cairn_portraits_pair(self->allocator, self->before, after)) {
        return CAIRN_FAIL_MEMORY(self->error);
    }
    for (size_t i = 0; i < count; i++) {
        const cairn_portrait *old = after.items[i].partner;
        if (old &&
            can_become(self, &self->formers[old - self->before.items], after.items[i].entity)) {
            self->plan.items[i].former = old;
        }
    }
    return CAIRN_OK;
}

/* ---- After the real run ---- */

static const char *label_of(const cairn_portrait *portrait) {
    return portrait->name ? portrait->name : "_";
}

/* Refuses to take values from others, and to leave them with a part that only has the old name. */
static cairn_status check_unused(const reload *self, cairn_run *run, size_t index) {
    const cairn_portrait *old = &self->before.items[index];
    cairn_entity user = cairn_entity_find_user(self->world, old->entity);
    if (!user || (!self->formers[index].layout && !old->partner)) {
        return CAIRN_OK;
    }
    return CAIRN_RUN_FAIL(run, "'%s' cannot %s while '%s' has it from outside this script",
                          label_of(old), old->partner ? "change" : "go",
                          cairn_run_name_of(run, user));
}

/* Gives an entity that is no longer declared its place back, with the ancestors that it needs. */
static cairn_status keep_as_parent(reload *self, cairn_run *run, size_t index) {
    while (index != SIZE_MAX && !self->formers[index].is_placed) {
        const cairn_portrait *old = &self->before.items[index];
        if (old->partner) {
            return CAIRN_RUN_FAIL(
                run, "'%s' cannot change while it has children from outside this script",
                label_of(old));
        }
        cairn_entity_info info = {.id = old->id, .parent = old->parent, .name = old->name};
        CAIRN_TRY(run->host->place(run->host->world, old->entity, &info, self->error));
        CAIRN_TRY(PUSH(self, &self->next.entities, old->entity));
        self->formers[index].is_placed = true;
        index = find_former(self, old->parent);
    }
    return CAIRN_OK;
}

/* The children that others added were made after the script's own. */
static cairn_status put_others_last(reload *self, const cairn_host *host, size_t index) {
    cairn_entity parent = self->entities.items[index];
    size_t count = self->formers[index].other_children;
    if (!count || cairn_entity_children(self->world, parent, NULL, 0) <= count) {
        return CAIRN_OK;
    }
    cairn_entity *children = cairn_arena_allocate(&self->arena, count, sizeof *children);
    if (!children) {
        return CAIRN_FAIL_MEMORY(self->error);
    }
    (void)cairn_entity_children(self->world, parent, children, count);
    return host->reorder(host->world, parent, children, count, self->error);
}

static cairn_status delete_undeclared(reload *self, cairn_run *run) {
    size_t count = self->entities.count;
    for (size_t i = 0; i < count; i++) {
        if (self->formers[i].is_placed) {
            CAIRN_TRY(put_others_last(self, run->host, i));
        } else if (self->formers[i].other_children) {
            CAIRN_TRY(keep_as_parent(self, run, i));
        }
    }
    size_t doomed = 0;
    for (size_t i = 0; i < count; i++) {
        if (!self->formers[i].is_placed &&
            cairn_entity_is_alive(self->world, self->entities.items[i])) {
            CAIRN_TRY(check_unused(self, run, i));
            self->entities.items[doomed++] = self->entities.items[i];
        }
    }
    return run->host->destroy(run->host->world, self->entities.items, doomed, self->error);
}

static cairn_status note_gain(void *context, cairn_holding holding) {
    reload *self = context;
    return PUSH(self, &self->next.holdings, holding);
}

static cairn_status note_entity(void *context, cairn_creation made) {
    reload *self = context;
    return PUSH(self, &self->next.entities, made.entity);
}

static cairn_status finish(cairn_run *run, void *context) {
    reload *self = context;
    cairn_managed_script *next = &self->next;
    CAIRN_TRY(cairn_world_visit_created(self->world, note_entity, self));
    CAIRN_TRY(delete_undeclared(self, run));
    size_t kept = 0;
    for (size_t i = 0; i < next->holdings.count; i++) {
        if (cairn_world_has_holding(self->world, next->holdings.items[i])) {
            next->holdings.items[kept++] = next->holdings.items[i];
        }
    }
    next->holdings.count = kept;
    CAIRN_TRY(cairn_world_visit_gained(self->world, note_gain, self));

    /* Nothing can fail from here on. */
    cairn_managed_script *last = last_run(self);
    cairn_managed_script ended = {NULL, last->entities, last->holdings, last->includes};
    next->name = last->name;
    *last = *next;
    *next = ended;
    return CAIRN_OK;
}

/* ---- The whole ---- */

static cairn_status find_script(reload *self, const char *name) {
    cairn_code *code = cairn_code_of(self->world);
    if (!code) {
        return CAIRN_FAIL_MEMORY(self->error);
    }
    const cairn_managed_script *known = find_by_path(code, name);
    self->script = known ? (size_t)(known - code->managed.items) : code->managed.count;
    const cairn_managed_script *includer = find_includer(self, name);
    if (includer) {
        return CAIRN_FAIL(self->error, CAIRN_ERROR_SCRIPT,
                          "this script is included by %s; run that one again", includer->name);
    }
    if (known) {
        return CAIRN_OK;
    }
    cairn_managed_script script = {.name = cairn_duplicate(self->allocator, cairn_text(name))};
    if (!script.name || !CAIRN_PUSH(self->allocator, &code->managed, script)) {
        cairn_deallocate(self->allocator, script.name);
        return CAIRN_FAIL_MEMORY(self->error);
    }
    return index_add(self, &code->managed_by_name, cairn_hash_bytes(0, cairn_text(name)),
                     self->script);
}

static cairn_status run_pass(reload *self, bool is_trial) {
    cairn_job job = *self->job;
    job.work = work;
    job.conclude = is_trial ? make_plan : finish;
    job.context = self;
    job.is_trial = self->is_trial = is_trial;
    return cairn_job_run(self->world, &job, self->error);
}

static cairn_status run_passes(reload *self, const char *name) {
    CAIRN_TRY(find_script(self, name));
    CAIRN_TRY(take_stock(self));
    CAIRN_TRY(self->entities.count ? run_pass(self, true) : CAIRN_OK);
    return run_pass(self, false);
}

cairn_status cairn_managed_run(cairn_world *world, const cairn_job *job, const char *name,
                               cairn_error *error) {
    const cairn_allocator *allocator = &cairn_world_host(world)->allocator;
    reload self = {.job = job,
                   .world = world,
                   .allocator = allocator,
                   .error = error,
                   .arena = {.allocator = *allocator},
                   .next.includes.allocator = *allocator};
    self.recycler = (cairn_recycler){.choose = choose, .context = &self};
    cairn_status status = run_passes(&self, name);
    cairn_arena_free(&self.arena);
    cairn_deallocate(allocator, self.entities.items);
    cairn_index_free(allocator, &self.formers_by_entity);
    cairn_index_free(allocator, &self.formers_by_name);
    cairn_deallocate(allocator, self.plan.items);
    cairn_deallocate(allocator, self.recycler.made.items);
    cairn_deallocate(allocator, self.columns.items);
    cairn_managed_script_free(allocator, &self.next);
    return status;
}

void cairn_managed_script_free(const cairn_allocator *allocator, cairn_managed_script *script) {
    cairn_deallocate(allocator, script->name);
    cairn_deallocate(allocator, script->entities.items);
    cairn_deallocate(allocator, script->holdings.items);
    cairn_buffer_free(&script->includes);
}
