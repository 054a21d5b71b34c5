/* Starting and stopping the sync server, and keeping watch on its file meanwhile. */
#include "net/server/server.h"

#include "base/descriptor.h"
#include "net/tls.h"

enum {
    DEFAULT_REQUESTS_PER_SECOND = 1000,
    WATCH_INTERVAL = 100 /* Milliseconds between looks for what other processes have committed. */
};

void cairn_server_log(const cairn_server *server, const char *what, const cairn_error *why) {
    if (server->desc.log) {
        char text[CAIRN_ERROR_TEXT_SIZE];
        cairn_error line;
        cairn_error_set(&line, CAIRN_OK, "%s: %s", what,
                        cairn_error_format(why, text, sizeof text));
        server->desc.log(server->desc.context, line.message);
    }
}

static cairn_status countersign(cairn_server *server, cairn_pack *waiting, cairn_error *error) {
    cairn_repo *repo;
    CAIRN_TRY(cairn_file_remote_branch(server->file, NULL, &repo, error));
    cairn_history *history = cairn_repo_history(repo);
    if (cairn_ids_are(&server->countersigned, cairn_history_tentative(history))) {
        return CAIRN_OK;
    }
    CAIRN_TRY(cairn_pack_tentative(waiting, history, error));
    for (size_t i = 0; i < waiting->changes.members.count; i++) {
        /* Other failures say that the change waits for another key, or only for its parents. */
        cairn_status status =
            cairn_history_countersign(history, &waiting->changes.members.items[i], error);
        if (status == CAIRN_ERROR_IO || status == CAIRN_ERROR_MEMORY) {
            return status;
        }
    }
    cairn_ids_clear(&server->countersigned);
    return cairn_ids_add(&server->desc.allocator, &server->countersigned,
                         cairn_history_tentative(history), error);
}

void cairn_server_follow_up(cairn_server *server) {
    cairn_error error;
    cairn_pack waiting = {.bytes.allocator = server->desc.allocator};
    bool was_ailing = server->is_ailing;
    server->is_ailing =
        server->desc.countersign && countersign(server, &waiting, &error) != CAIRN_OK;
    cairn_pack_free(&waiting);
    server->is_ailing |= cairn_feeds_announce(server, &error) != CAIRN_OK;
    if (server->is_ailing && !was_ailing) {
        cairn_server_log(server, "cannot countersign or tell the listeners", &error);
    }
}

static void watch(void *context) {
    cairn_server *server = context;
    cairn_lock_enter(server->lock);
    while (!server->is_stopping) {
        cairn_lock_leave(server->lock);
        cairn_turn_take(&server->fairness, cairn_text(""));
        cairn_server_follow_up(server);
        cairn_parcels_expire(&server->parcels, cairn_net_now() - CAIRN_PARCEL_LIFE);
        cairn_turn_end(&server->fairness, cairn_text(""));
        cairn_lock_enter(server->lock);
        if (!server->is_stopping) {
            cairn_lock_wait(server->lock, WATCH_INTERVAL);
        }
    }
    cairn_lock_leave(server->lock);
}

static void pass_log(void *context, const char *line) {
    const cairn_server *server = context;
    server->desc.log(server->desc.context, line);
}

static void resolve_defaults(cairn_server_desc *desc) {
    if (!desc->timeout_ms) {
        desc->timeout_ms = CAIRN_HTTP_DEFAULT_TIMEOUT;
    }
    if (!desc->max_requests_per_second) {
        desc->max_requests_per_second = DEFAULT_REQUESTS_PER_SECOND;
    }
    if (!desc->max_change_size || desc->max_change_size > CAIRN_MAX_BLOCK_SIZE) {
        desc->max_change_size = CAIRN_MAX_BLOCK_SIZE;
    }
}

static cairn_status start(cairn_server *server, const char *path, cairn_error *error) {
    const cairn_server_desc *desc = &server->desc;
    CAIRN_TRY(CAIRN_READ_DESC(desc->repo, &server->repo_desc, error));
    if (desc->countersign && !server->repo_desc.key) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "a server that countersigns needs a key");
    }
    if (!path || strstr(path, "://")) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "only a repository's file can be served");
    }
    CAIRN_TRY(cairn_remote_open(
        path,
        &CAIRN_DESC(cairn_remote_desc, .allocator = desc->allocator, .repo = &server->repo_desc),
        &server->file, error));
    cairn_file_remote_limit(server->file, desc->max_change_size);
    CAIRN_TRY(cairn_challenger_start(&server->challenger, error));
    CAIRN_TRY(cairn_random_bytes(&server->fairness.seed, sizeof server->fairness.seed, error));
    server->lock = cairn_lock_new(&desc->allocator);
    server->fairness.lock = cairn_lock_new(&desc->allocator);
    server->cloning = cairn_lock_new(&desc->allocator);
    if (server->lock && server->fairness.lock && server->cloning) {
        server->watcher = cairn_thread_start(&desc->allocator, watch, server);
    }
    if (!server->watcher) {
        return CAIRN_FAIL_MEMORY(error);
    }
    cairn_http_server_desc http = {.allocator = desc->allocator,
                                   .listen = desc->listen,
                                   .certificate = desc->certificate,
                                   .private_key = desc->private_key,
                                   .max_connections = desc->max_connections,
                                   .timeout = desc->timeout_ms,
                                   .handle = cairn_server_handle,
                                   .log = desc->log ? pass_log : NULL,
                                   .on_open = cairn_feeds_open,
                                   .on_message = cairn_feeds_relay,
                                   .on_close = cairn_feeds_close,
                                   .context = server};
    return cairn_http_server_new(&http, &server->http, error);
}

cairn_status cairn_server_new(const char *path, const cairn_server_desc *desc,
                              cairn_server **server, cairn_error *error) {
    cairn_server_desc local;
    CAIRN_TRY(CAIRN_READ_DESC(desc, &local, error));
    resolve_defaults(&local);
    cairn_server *made = cairn_allocate_zeroed(&local.allocator, 1, sizeof *made);
    if (!made) {
        return CAIRN_FAIL_MEMORY(error);
    }
    made->desc = local;
    cairn_status status = start(made, path, error);
    if (status != CAIRN_OK) {
        cairn_server_free(made);
        return status;
    }
    *server = made;
    return CAIRN_OK;
}

void cairn_server_free(cairn_server *server) {
    if (!server) {
        return;
    }
    cairn_allocator allocator = server->desc.allocator;
    cairn_http_server_free(server->http);
    if (server->watcher) {
        cairn_lock_enter(server->lock);
        server->is_stopping = true;
        cairn_lock_wake_all(server->lock);
        cairn_lock_leave(server->lock);
        cairn_thread_join(&allocator, server->watcher);
    }
    cairn_parcels_expire(&server->parcels, INT64_MAX);
    cairn_remote_free(server->file);
    cairn_cid_set_free(&allocator, &server->judged);
    cairn_cid_set_free(&allocator, &server->countersigned);
    cairn_deallocate(&allocator, server->feeds.items);
    cairn_deallocate(&allocator, server->subscribers.items);
    cairn_lock_free(&allocator, server->lock);
    cairn_lock_free(&allocator, server->cloning);
    cairn_lock_free(&allocator, server->fairness.lock);
    cairn_deallocate(&allocator, server);
}

const char *cairn_server_url(const cairn_server *server) {
    return cairn_http_server_url(server->http);
}
