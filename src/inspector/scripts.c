/* The routes that show, try and apply scripts. They run in a world of their own, so any host will
 * do, and a script that fails has touched nothing. */
#include "inspector/scripts.h"

#include "cairn/lint.h"
#include "cairn/script_writer.h"
#include "inspector/diff.h"
#include "inspector/routes.h"
#include "inspector/versions.h"

#define WRITTEN_NAME "world.flecs"
#define MAX_WRITTEN_ENTITIES 100000
#define MAX_FINDINGS 500 /* For each script. */

typedef struct script_list {
    cairn_inspector_script *items;
    size_t count;
} script_list;

static cairn_inspector_script *copy_scripts(cairn_arena *arena,
                                            const cairn_inspector_script *scripts, size_t count) {
    cairn_inspector_script *copies = cairn_arena_allocate(arena, count + 1, sizeof *copies);
    for (size_t i = 0; copies && i < count; i++) {
        copies[i] = (cairn_inspector_script){cairn_arena_copy(arena, cairn_text(scripts[i].name)),
                                             cairn_arena_copy(arena, cairn_text(scripts[i].code)),
                                             scripts[i].is_prelude};
        copies = copies[i].name && copies[i].code ? copies : NULL;
    }
    return copies;
}

cairn_status cairn_scripts_open(cairn_inspector *inspector, cairn_error *error) {
    const cairn_inspector_desc *desc = &inspector->desc;
    inspector->script_arena.allocator = inspector->host.allocator;
    inspector->scripts = copy_scripts(&inspector->script_arena, desc->scripts, desc->script_count);
    return inspector->scripts ? CAIRN_OK : CAIRN_FAIL_MEMORY(error);
}

/* ---- Running ---- */

static cairn_script_desc desc_of(const cairn_ask *ask, const cairn_inspector_script *script) {
    return CAIRN_DESC(cairn_script_desc, .name = script->name, .code = script->code,
                      .loader = ask->inspector->desc.loader);
}

static cairn_status run_in(const cairn_ask *ask, cairn_world *world, script_list scripts) {
    for (size_t i = 0; i < scripts.count; i++) {
        cairn_script_desc desc = desc_of(ask, &scripts.items[i]);
        CAIRN_TRY(cairn_script_run(world, &desc, ask->error));
        bool is_last = i + 1 == scripts.count || !scripts.items[i + 1].is_prelude;
        if (scripts.items[i].is_prelude && is_last && cairn_world_end_prelude(world) != CAIRN_OK) {
            *ask->error = *cairn_world_error(world);
            return ask->error->status;
        }
    }
    return CAIRN_OK;
}

static cairn_status run(const cairn_ask *ask, script_list scripts, const cairn_store *store,
                        cairn_cid *root) {
    cairn_world_desc desc =
        CAIRN_DESC(cairn_world_desc, .allocator = ask->arena.allocator, .id_seed = 1);
    cairn_world *world = NULL;
    CAIRN_TRY(cairn_world_new(&desc, &world, ask->error));
    cairn_status status = run_in(ask, world, scripts);
    if (status == CAIRN_OK) {
        status = cairn_root(cairn_world_host(world), NULL, store, root, ask->error);
    }
    cairn_world_free(world);
    return status;
}

cairn_status cairn_scripts_give_world(cairn_ask *ask, bool *gives_world) {
    script_list scripts = {ask->inspector->scripts, ask->inspector->desc.script_count};
    cairn_cid scripted;
    cairn_cid now;
    cairn_status status = scripts.count ? run(ask, scripts, NULL, &scripted) : CAIRN_ERROR_STATE;
    status = status == CAIRN_OK ? cairn_versions_hash_now(ask, &now) : status;
    *gives_world = status == CAIRN_OK && memcmp(&scripted, &now, sizeof now) == 0;
    return status == CAIRN_ERROR_MEMORY ? status : CAIRN_OK;
}

/* The inspector's scripts, with the request's texts. */
static cairn_status edited_scripts(cairn_ask *ask, script_list *scripts) {
    static const cairn_inspector_script written = {WRITTEN_NAME, "", false};
    const cairn_inspector *self = ask->inspector;
    cairn_text_list texts = ask->given.texts;
    size_t count = self->desc.script_count ? self->desc.script_count : 1;
    if (texts.count != count) {
        return CAIRN_FAIL(ask->error, CAIRN_ERROR_ARGUMENT,
                          "'texts' needs one text for each of the %zu scripts", count);
    }
    *scripts =
        (script_list){cairn_arena_allocate(&ask->arena, count, sizeof *scripts->items), count};
    if (!scripts->items) {
        return CAIRN_FAIL_MEMORY(ask->error);
    }
    for (size_t i = 0; i < count; i++) {
        scripts->items[i] = self->desc.script_count ? self->scripts[i] : written;
        scripts->items[i].code = texts.items[i];
    }
    return CAIRN_OK;
}

/* ---- Routes ---- */

static void reply_script(cairn_buffer *out, const char *name, cairn_bytes code, bool is_prelude) {
    cairn_reply_object(out, NULL);
    cairn_reply_text(out, "name", name);
    cairn_reply_text_bytes(out, "code", code);
    cairn_reply_flag(out, "prelude", is_prelude);
    cairn_reply_end_object(out);
}

static cairn_status reply_written(const cairn_ask *ask) {
    const cairn_host *host = ask->host;
    if (host->entities(host->world, NULL, 0) > MAX_WRITTEN_ENTITIES) {
        return CAIRN_FAIL(ask->error, CAIRN_ERROR_LIMIT,
                          "a world of more than %d entities is not shown as a script",
                          MAX_WRITTEN_ENTITIES);
    }
    cairn_buffer code = {.allocator = host->allocator};
    cairn_status status = cairn_script_write(host, NULL, &code, ask->error);
    reply_script(ask->out, WRITTEN_NAME, cairn_buffer_bytes(&code), false);
    cairn_buffer_free(&code);
    return status;
}

cairn_status cairn_route_scripts(cairn_ask *ask) {
    const cairn_inspector *self = ask->inspector;
    cairn_reply_flag(ask->out, "written", !self->desc.script_count);
    cairn_reply_list(ask->out, "scripts");
    for (size_t i = 0; i < self->desc.script_count; i++) {
        const cairn_inspector_script *script = &self->scripts[i];
        reply_script(ask->out, script->name, cairn_text(script->code), script->is_prelude);
    }
    CAIRN_TRY(self->desc.script_count ? CAIRN_OK : reply_written(ask));
    cairn_reply_end_list(ask->out);
    return CAIRN_OK;
}

typedef struct linter {
    cairn_buffer *out;
    size_t count;
} linter;

static void reply_finding(void *context, const cairn_error *finding) {
    linter *self = context;
    if (self->count++ < MAX_FINDINGS) {
        cairn_reply_error(self->out, NULL, finding);
    }
}

/* A syntax error is left for the run to report. */
static cairn_status reply_findings(const cairn_ask *ask, script_list scripts) {
    cairn_reply_list(ask->out, "findings");
    for (size_t i = 0; i < scripts.count; i++) {
        linter self = {ask->out, 0};
        cairn_script_desc desc = desc_of(ask, &scripts.items[i]);
        cairn_status status =
            cairn_script_lint(&desc, &ask->arena.allocator, reply_finding, &self, ask->error);
        CAIRN_TRY(status == CAIRN_ERROR_MEMORY ? status : CAIRN_OK);
    }
    cairn_reply_end_list(ask->out);
    return CAIRN_OK;
}

cairn_status cairn_route_try(cairn_ask *ask) {
    script_list scripts;
    cairn_cid now;
    cairn_cid scripted;
    CAIRN_TRY(edited_scripts(ask, &scripts));
    CAIRN_TRY(reply_findings(ask, scripts));
    CAIRN_TRY(cairn_versions_find(ask, NULL, &now));
    cairn_status status = run(ask, scripts, cairn_ask_store(ask), &scripted);
    if (status == CAIRN_OK) {
        return cairn_ask_reply_diff(ask, &now, &scripted);
    }
    cairn_reply_error(ask->out, "failure", ask->error);
    return status == CAIRN_ERROR_MEMORY ? status : CAIRN_OK;
}

cairn_status cairn_route_apply(cairn_ask *ask) {
    cairn_inspector *self = ask->inspector;
    script_list scripts;
    cairn_cid root;
    CAIRN_TRY(edited_scripts(ask, &scripts));
    CAIRN_TRY(run(ask, scripts, cairn_ask_store(ask), &root));
    cairn_arena arena = {.allocator = ask->arena.allocator};
    cairn_inspector_script *copies = copy_scripts(&arena, scripts.items, self->desc.script_count);
    cairn_status status = copies ? cairn_versions_restore(ask, &root, "Apply the script")
                                 : CAIRN_FAIL_MEMORY(ask->error);
    if (status != CAIRN_OK) {
        cairn_arena_free(&arena);
        return status;
    }
    cairn_arena_free(&self->script_arena);
    self->script_arena = arena;
    self->scripts = copies;
    self->desc.failure = NULL;
    cairn_reply_cid(ask->out, "root", &root);
    return CAIRN_OK;
}
