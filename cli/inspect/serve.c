/* Serving the page on a session's world. */
#include "chunks.h"
#include "console.h"
#include "inspect/session.h"
#include "platform.h"

#include "cairn/inspector_server.h"

#include <stdlib.h>
#include <string.h>

enum {
    POLL_INTERVAL = 100 /* Milliseconds between looks for an interrupt, or for others' commits. */
};

typedef struct editor {
    cairn_inspector_desc desc;
    cairn_inspector_script *scripts;
    text included;
    cairn_inspector_server *server;
    cairn_error error;
} editor;

static const char *load_included(void *context, const char *path, cairn_bytes *code) {
    text *included = context;
    included->size = 0;
    int failure = input_read_file(path, included);
    *code = (cairn_bytes){(const uint8_t *)included->data, included->size};
    return failure ? strerror(failure) : NULL;
}

static void list_scripts(editor *self, const inputs *files) {
    size_t count = files->prelude.count + files->sources.count;
    self->scripts = resize_or_exit(NULL, count, sizeof *self->scripts);
    for (size_t i = 0; i < count; i++) {
        bool is_prelude = i < files->prelude.count;
        const input *file =
            is_prelude ? &files->prelude.items[i] : &files->sources.items[i - files->prelude.count];
        self->scripts[i] = (cairn_inspector_script){file->name, file->contents.data, is_prelude};
    }
    self->desc.scripts = self->scripts;
    self->desc.script_count = count;
    self->desc.loader = (cairn_script_loader){load_included, &self->included};
}

static bool succeeded(const editor *self, cairn_status status) {
    return merging_succeeded(status, &self->error, NULL);
}

static bool start(editor *self, session *served) {
    const cairn_host *host = cairn_world_host(served->world);
    cairn_inspector_desc *desc = &self->desc;
    *desc = CAIRN_DESC(cairn_inspector_desc, .title = text_string(&served->title),
                       .allow_edits = !served->is_read_only,
                       .history = served->from.repo ? repository_history(&served->from) : NULL,
                       .store = served->store, .versions = served->versions,
                       .version_count = served->version_count,
                       .failure = served->failure.size ? text_string(&served->failure) : NULL,
                       .context = served, .end_when_merged = served->is_merge);
    if (served->has_scripts) {
        list_scripts(self, &served->files);
    }
    desc->blobs = served->from.repo ? cairn_repo_blobs(served->from.repo) : chunks_keeper();
    desc->save = desc->allow_edits ? session_save : NULL;
    bool ok = !desc->allow_edits ||
              (succeeded(self, cairn_registry_new(host, &desc->registry, &self->error)) &&
               succeeded(self, cairn_bus_new(host, desc->registry, &desc->bus, &self->error)) &&
               succeeded(self, cairn_undo_new(desc->bus, NULL, &desc->undo, &self->error)));
    const char *listen = arguments_value(served->given, OPTION_LISTEN);
    return ok && succeeded(self, cairn_inspector_server_new(host, listen, desc, &self->server,
                                                            &self->error));
}

/* The inspector must do the merging, to know which side each value of a conflict came from. */
static bool merge(editor *self) {
    cairn_inspector_request request =
        CAIRN_DESC(cairn_inspector_request, .route = "merge",
                   .query = "base=Base&ours=Ours&theirs=Theirs", .is_trusted = true);
    cairn_buffer answer = {0};
    bool ok = cairn_inspector_answer(cairn_inspector_server_inspector(self->server), &request,
                                     &answer) == 200;
    if (!ok) {
        report("cannot merge: %.*s", (int)answer.size,
               answer.size ? (const char *)answer.data : "");
    }
    cairn_buffer_free(&answer);
    return ok && succeeded(self, cairn_undo_clear(self->desc.undo, &self->error));
}

static bool announce(const editor *self, const session *served) {
    const char *url = cairn_inspector_server_url(self->server);
    printf("%s\n", url);
    if (!console_flush()) {
        return false;
    }
    if (!cairn_inspector_has_page()) {
        report("warning: this build was made without Node, so it has the routes but no page");
    } else if (platform_is_terminal(stdout) && !arguments_have(served->given, OPTION_NO_BROWSER)) {
        platform_open_url(url);
    }
    return true;
}

outcome session_serve(session *self) {
    editor made = {0};
    platform_catch_stop();
    bool ok = start(&made, self) && (!self->is_merge || merge(&made)) && announce(&made, self);
    while (ok && !self->is_merged && !platform_should_stop()) {
        (void)cairn_inspector_server_poll(made.server, POLL_INTERVAL);
        if (self->from.repo) {
            ok = repository_succeeded(&self->from,
                                      cairn_repo_refresh(self->from.repo, NULL, &self->from.error));
        }
    }
    cairn_inspector_server_free(made.server);
    cairn_undo_free(made.desc.undo);
    cairn_bus_free(made.desc.bus);
    cairn_registry_free(made.desc.registry);
    free(made.scripts);
    text_free(&made.included);
    if (!ok) {
        return OUTCOME_ERROR;
    }
    return self->is_merge && !self->is_merged ? OUTCOME_FOUND : OUTCOME_OK;
}

bool session_start_merge(session *self, const char *title) {
    static const char *const names[] = {"Base", "Ours", "Theirs"};
    for (version i = 0; i < VERSION_COUNT; i++) {
        self->versions[i].name = names[i];
    }
    self->version_count = VERSION_COUNT;
    self->is_merge = true;
    text_add(&self->title, title);
    self->world = source_load((input_list){0}, (input_list){0});
    return self->world != NULL;
}

void session_free(session *self) {
    if (self->from.path.size) {
        repository_close(&self->from);
    }
    cairn_world_free(self->world);
    cairn_memory_store_free(self->store);
    inputs_free(&self->files);
    text_free(&self->title);
    text_free(&self->failure);
    text_free(&self->target_path);
}
