/* The roots that requests can name. */
#include "inspector/versions.h"

#include "inspector/routes.h"
#include "inspector/shelves.h"
#include "inspector/steps.h"
#include "inspector/values.h"

#define MAX_KEPT 64
#define CHANGE_PREFIX "change:"

static cairn_status add_version(cairn_inspector *self, const char *name, cairn_cid root,
                                cairn_error *error) {
    const char *copy = cairn_arena_copy(&self->arena, cairn_text(name));
    return copy && CAIRN_PUSH(&self->host.allocator, &self->versions,
                              (cairn_inspector_version){copy, root})
               ? CAIRN_OK
               : CAIRN_FAIL_MEMORY(error);
}

cairn_status cairn_versions_open(cairn_inspector *inspector, cairn_error *error) {
    for (size_t i = 0; i < inspector->desc.version_count; i++) {
        const cairn_inspector_version *given = &inspector->desc.versions[i];
        CAIRN_TRY(add_version(inspector, given->name, given->root, error));
    }
    return cairn_shelves_open(inspector, error);
}

void cairn_versions_close(cairn_inspector *inspector) {
    cairn_world_free(inspector->past);
    cairn_tracker_free(inspector->tracker);
    cairn_shelves_close(&inspector->shelves);
    cairn_deallocate(&inspector->host.allocator, inspector->versions.items);
}

/* ---- The live world ---- */

cairn_status cairn_versions_hash_now(const cairn_ask *ask, cairn_cid *root) {
    cairn_inspector *self = ask->inspector;
    const cairn_store *store = self->shelves.has_world ? &self->shelves.all : NULL;
    if (!self->host.watch) {
        return cairn_root(&self->host, NULL, store, root, ask->error);
    }
    if (!self->tracker) {
        CAIRN_TRY(cairn_tracker_new(&self->host, NULL, &self->tracker, ask->error));
    }
    return cairn_tracker_root(self->tracker, store, root, ask->error);
}

/* A tracker gives only new blocks, so one that has not been giving them is started again. */
static cairn_status store_now(const cairn_ask *ask, cairn_cid *root) {
    cairn_inspector *self = ask->inspector;
    bool is_first = !self->shelves.has_world;
    if (is_first) {
        cairn_tracker_free(self->tracker);
        self->tracker = NULL;
        self->shelves.has_world = true;
    }
    cairn_status status = cairn_versions_hash_now(ask, root);
    self->shelves.first_size = is_first ? self->shelves.passing_size : self->shelves.first_size;
    return status;
}

static cairn_status keep_now(const cairn_ask *ask, cairn_cid *root) {
    return cairn_root(&ask->inspector->host, NULL, ask->inspector->shelves.kept, root, ask->error);
}

cairn_status cairn_versions_set_baseline(const cairn_ask *ask) {
    cairn_cid root;
    CAIRN_TRY(keep_now(ask, &root));
    ask->inspector->baseline = root;
    ask->inspector->has_baseline = true;
    return CAIRN_OK;
}

cairn_status cairn_versions_need_baseline(const cairn_ask *ask) {
    return ask->inspector->has_baseline ? CAIRN_OK : cairn_versions_set_baseline(ask);
}

/* ---- Other versions ---- */

static const cairn_inspector_version *find_kept(const cairn_inspector *self, const char *name) {
    for (size_t i = 0; i < self->versions.count; i++) {
        if (strcmp(self->versions.items[i].name, name) == 0) {
            return &self->versions.items[i];
        }
    }
    return NULL;
}

cairn_status cairn_versions_find(const cairn_ask *ask, const char *version, cairn_cid *root) {
    cairn_inspector *self = ask->inspector;
    cairn_cid change;
    cairn_bytes block;
    if (!version || strcmp(version, "now") == 0) {
        return store_now(ask, root);
    }
    if (strcmp(version, "baseline") == 0) {
        CAIRN_TRY(cairn_versions_need_baseline(ask));
        *root = self->baseline;
        return CAIRN_OK;
    }
    const cairn_inspector_version *kept = find_kept(self, version);
    if (kept) {
        *root = kept->root;
        return CAIRN_OK;
    }
    if (self->desc.history && strncmp(version, CHANGE_PREFIX, strlen(CHANGE_PREFIX)) == 0 &&
        cairn_cid_parse(version + strlen(CHANGE_PREFIX), &change)) {
        return cairn_history_root(self->desc.history, &(cairn_heads){&change, 1}, root, ask->error);
    }
    if (cairn_cid_parse(version, root) &&
        self->shelves.all.get(self, root, &block, NULL) == CAIRN_OK) {
        return CAIRN_OK;
    }
    return CAIRN_FAIL(ask->error, CAIRN_ERROR_NOT_FOUND, "there is no version '%s'", version);
}

static void tolerate(void *context, const cairn_error *finding) {
    (void)context;
    (void)finding;
}

/* A broken rule is let through, so that it can be seen and mended. */
static cairn_status restore(const cairn_ask *ask, const cairn_host *host, const cairn_cid *root) {
    cairn_snapshot_desc reading = CAIRN_DESC(cairn_snapshot_desc, .allocator = host->allocator);
    cairn_rule_desc rules = CAIRN_DESC(cairn_rule_desc, .on_broken = tolerate);
    cairn_snapshot *snapshot = NULL;
    CAIRN_TRY(cairn_snapshot_new(cairn_ask_store(ask), root, &reading, &snapshot, ask->error));
    cairn_status status = cairn_restore(
        host, snapshot,
        &CAIRN_DESC(cairn_restore_desc, .rules = &rules, .mode = CAIRN_RESTORE_IN_PLACE),
        ask->error);
    cairn_snapshot_free(snapshot);
    return status;
}

cairn_status cairn_versions_restore(cairn_ask *ask, const cairn_cid *root, const char *label) {
    CAIRN_TRY(cairn_step_begin(ask, label, 0));
    return cairn_step_end(ask, restore(ask, &ask->inspector->host, root));
}

cairn_status cairn_versions_look_into(cairn_ask *ask, const char *version) {
    cairn_inspector *self = ask->inspector;
    cairn_cid root;
    if (strcmp(version, "now") == 0) {
        return CAIRN_OK;
    }
    CAIRN_TRY(cairn_versions_find(ask, version, &root));
    if (!self->past || memcmp(&root, &self->past_root, sizeof root) != 0) {
        cairn_world_desc desc =
            CAIRN_DESC(cairn_world_desc, .allocator = self->host.allocator, .id_seed = 1);
        cairn_world_free(self->past);
        self->past = NULL;
        self->listing.key.size = 0;
        CAIRN_TRY(cairn_world_new(&desc, &self->past, ask->error));
        cairn_status status = restore(ask, cairn_world_host(self->past), &root);
        self->past_root = status == CAIRN_OK ? root : (cairn_cid){0};
        CAIRN_TRY(status);
    }
    ask->host = cairn_world_host(self->past);
    return CAIRN_OK;
}

/* ---- Routes ---- */

cairn_status cairn_route_root(cairn_ask *ask) {
    cairn_cid root;
    CAIRN_TRY(cairn_versions_hash_now(ask, &root));
    cairn_reply_cid(ask->out, "root", &root);
    return CAIRN_OK;
}

cairn_status cairn_route_block(cairn_ask *ask) {
    const cairn_store *store = cairn_ask_store(ask);
    cairn_cid cid;
    cairn_cid now;
    cairn_bytes block;
    if (!cairn_cid_parse(ask->given.cid, &cid)) {
        return CAIRN_FAIL(ask->error, CAIRN_ERROR_ARGUMENT, "'%s' is not a CID", ask->given.cid);
    }
    if (store->get(store->context, &cid, &block, NULL) != CAIRN_OK) {
        CAIRN_TRY(store_now(ask, &now));
    }
    if (store->get(store->context, &cid, &block, NULL) != CAIRN_OK) {
        return CAIRN_FAIL(ask->error, CAIRN_ERROR_NOT_FOUND, "there is no block %s",
                          ask->given.cid);
    }
    cairn_reply_hex(ask->out, "bytes", block);
    if (cid.codec != CAIRN_CODEC_DAG_CBOR) {
        return CAIRN_OK;
    }
    CAIRN_TRY(cairn_value_check(block, ask->error));
    return cairn_ask_reply_encoded(ask, "value", NULL, block);
}

cairn_status cairn_route_versions(cairn_ask *ask) {
    const cairn_inspector *self = ask->inspector;
    cairn_reply_list(ask->out, "versions");
    for (size_t i = 0; i < self->versions.count; i++) {
        cairn_reply_object(ask->out, NULL);
        cairn_reply_text(ask->out, "name", self->versions.items[i].name);
        cairn_reply_cid(ask->out, "root", &self->versions.items[i].root);
        cairn_reply_end_object(ask->out);
    }
    cairn_reply_end_list(ask->out);
    return CAIRN_OK;
}

cairn_status cairn_route_keep(cairn_ask *ask) {
    cairn_inspector *self = ask->inspector;
    const char *name = ask->given.name;
    cairn_cid root;
    if (find_kept(self, name) || !*name || strcmp(name, "now") == 0 ||
        strcmp(name, "baseline") == 0) {
        return CAIRN_FAIL(ask->error, CAIRN_ERROR_EXISTS, "the name '%s' is taken", name);
    }
    if (self->versions.count - self->desc.version_count == MAX_KEPT) {
        return CAIRN_FAIL(ask->error, CAIRN_ERROR_LIMIT, "at most %d versions can be kept",
                          MAX_KEPT);
    }
    CAIRN_TRY(keep_now(ask, &root));
    cairn_reply_cid(ask->out, "root", &root);
    return add_version(self, name, root, ask->error);
}
