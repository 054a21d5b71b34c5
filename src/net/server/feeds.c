/* The listeners of a server: what is pushed to them, and what they pass to each other. */
#include "net/server/server.h"

enum {
    VALUES_PER_SECOND = 250, /* From one listener. Faster ones are held back. */
    VALUE_UNIT = 4096        /* A value counts once more for each so many bytes. */
};

struct cairn_subscriber {
    cairn_websocket *socket;
    cairn_feed *feed;
    uint64_t id;
    cairn_actor actor;
    bool is_replica;
    bool is_dismissed;
    cairn_debt debt;
};

/* Sends a message to the others on a feed: to those that may read everything, or to the rest. It
 * needs the lock. */
static void broadcast(const cairn_server *server, const cairn_feed *feed,
                      const cairn_subscriber *sender, bool to_replicas,
                      const cairn_buffer *message) {
    for (size_t i = 0; i < server->subscribers.count; i++) {
        const cairn_subscriber *each = server->subscribers.items[i];
        if (each == sender || each->feed != feed || each->is_replica != to_replicas ||
            each->is_dismissed) {
            continue;
        }
        if (message->failed) {
            cairn_websocket_close(each->socket);
        } else {
            cairn_websocket_send(each->socket, cairn_buffer_bytes(message));
        }
    }
}

/* ---- Between peers ---- */

static void tell_peers(cairn_server *server, const cairn_subscriber *sender, const char *type,
                       cairn_bytes value) {
    cairn_buffer message = {.allocator = server->desc.allocator};
    cairn_cbor_write_head(&message, CAIRN_CBOR_MAP, 3U + (value.size != 0));
    cairn_wire_write_number(&message, "peer", sender->id);
    cairn_wire_write_text(&message, "type", type);
    cairn_wire_write_bytes(&message, "actor", cairn_bytes_at(&sender->actor, sizeof sender->actor));
    if (value.size) {
        cairn_wire_write_bytes(&message, "value", value);
    }
    cairn_lock_enter(server->lock);
    if (sender->is_replica && !(sender->is_dismissed && value.size)) {
        broadcast(server, sender->feed, sender, true, &message);
    }
    cairn_lock_leave(server->lock);
    cairn_buffer_free(&message);
}

bool cairn_feeds_relay(void *server, void *subscriber, cairn_bytes value) {
    cairn_subscriber *sender = subscriber;
    cairn_error error;
    cairn_status status = value.size > CAIRN_MAX_EPHEMERAL_SIZE
                              ? CAIRN_FAIL(&error, CAIRN_ERROR_LIMIT, "it is too large")
                              : cairn_value_check(value, &error);
    if (status != CAIRN_OK) {
        cairn_server_log(server, "dropped a listener for its Ephemeral value", &error);
        return false;
    }
    cairn_net_sleep(cairn_debt_add(&sender->debt, VALUES_PER_SECOND, 1 + value.size / VALUE_UNIT));
    tell_peers(server, sender, "ephemeral", value);
    return true;
}

/* ---- Changes ---- */

static cairn_status replace(const cairn_server *server, cairn_cid_set *set, cairn_heads ids,
                            cairn_error *error) {
    cairn_ids_clear(set);
    return cairn_ids_add(&server->desc.allocator, set, ids, error);
}

/* Gives NULL for a branch that is yet to be made. */
static cairn_status repo_of(cairn_server *server, const char *branch, cairn_repo **repo,
                            cairn_error *error) {
    cairn_status status = cairn_file_remote_branch(server->file, branch, repo, error);
    *repo = status == CAIRN_OK ? *repo : NULL;
    return status == CAIRN_ERROR_NOT_FOUND ? CAIRN_OK : status;
}

static cairn_status catch_up(const cairn_server *server, cairn_feed *feed,
                             const cairn_history *history, cairn_error *error) {
    CAIRN_TRY(replace(server, &feed->heads, cairn_history_heads(history), error));
    return replace(server, &feed->tentative, cairn_history_tentative(history), error);
}

static void dismiss_revoked(cairn_server *server) {
    for (size_t i = 0; i < server->subscribers.count; i++) {
        cairn_subscriber *each = server->subscribers.items[i];
        cairn_standing standing;
        /* A failure leaves it a stranger. It will come back, and be judged again. */
        (void)cairn_server_standing(server, &each->actor, &standing, NULL);
        if (standing == CAIRN_STANDING_STRANGER ||
            each->is_replica != (standing >= CAIRN_STANDING_REPLICA)) {
            cairn_lock_enter(server->lock);
            each->is_dismissed = true;
            cairn_lock_leave(server->lock);
            cairn_websocket_close(each->socket);
        }
    }
}

/* Judging takes in what other processes have committed, which may call for judging again. */
static cairn_status judge_listeners(cairn_server *server, cairn_error *error) {
    for (;;) {
        cairn_repo *repo;
        CAIRN_TRY(cairn_file_remote_branch(server->file, NULL, &repo, error));
        cairn_heads heads = cairn_history_heads(cairn_repo_history(repo));
        if (cairn_ids_are(&server->judged, heads)) {
            return CAIRN_OK;
        }
        CAIRN_TRY(replace(server, &server->judged, heads, error));
        dismiss_revoked(server);
    }
}

static void push_changes(cairn_server *server, const cairn_feed *feed, cairn_history *history) {
    cairn_pack pack = {.bytes.allocator = server->desc.allocator};
    cairn_buffer message = pack.bytes;
    cairn_buffer bare = pack.bytes;
    /* With no pack the listeners fetch, and learn there of any failure. */
    bool has_pack = feed->heads.members.count &&
                    cairn_pack_make(&pack, history, cairn_ids_of(&feed->heads), false,
                                    CAIRN_MAX_PUSHED_PACK, NULL) == CAIRN_OK &&
                    !pack.left && pack.bytes.size && pack.bytes.size <= CAIRN_MAX_PUSHED_PACK;
    cairn_cbor_write_head(&message, CAIRN_CBOR_MAP, 2U + has_pack);
    if (has_pack) {
        cairn_wire_write_bytes(&message, "pack", cairn_buffer_bytes(&pack.bytes));
    }
    cairn_wire_write_text(&message, "type", "changes");
    cairn_wire_write_ids(&message, "heads", cairn_history_heads(history));
    cairn_cbor_write_head(&bare, CAIRN_CBOR_MAP, 1);
    cairn_wire_write_text(&bare, "type", "changes");
    cairn_lock_enter(server->lock);
    broadcast(server, feed, NULL, true, &message);
    broadcast(server, feed, NULL, false, &bare);
    cairn_lock_leave(server->lock);
    cairn_buffer_free(&bare);
    cairn_buffer_free(&message);
    cairn_pack_free(&pack);
}

cairn_status cairn_feeds_announce(cairn_server *server, cairn_error *error) {
    for (size_t i = 0; i < server->feeds.count; i++) {
        cairn_feed *feed = server->feeds.items[i];
        cairn_repo *repo;
        CAIRN_TRY(repo_of(server, feed->branch, &repo, error));
        CAIRN_TRY(judge_listeners(server, error));
        cairn_history *history = repo ? cairn_repo_history(repo) : NULL;
        if (history && (!cairn_ids_are(&feed->heads, cairn_history_heads(history)) ||
                        !cairn_ids_are(&feed->tentative, cairn_history_tentative(history)))) {
            push_changes(server, feed, history);
            CAIRN_TRY(catch_up(server, feed, history, error));
        }
    }
    return CAIRN_OK;
}

/* ---- Coming and going ---- */

static void release_feed(cairn_server *server, cairn_feed *feed) {
    if (!feed || --feed->subscriber_count) {
        return;
    }
    size_t at = 0;
    while (server->feeds.items[at] != feed) {
        at++;
    }
    server->feeds.items[at] = server->feeds.items[--server->feeds.count];
    cairn_cid_set_free(&server->desc.allocator, &feed->heads);
    cairn_cid_set_free(&server->desc.allocator, &feed->tentative);
    cairn_deallocate(&server->desc.allocator, feed);
}

static cairn_status find_feed(cairn_server *server, const cairn_subscription *wish,
                              cairn_feed **feed, cairn_error *error) {
    for (size_t i = 0; i < server->feeds.count; i++) {
        if (strcmp(server->feeds.items[i]->branch, wish->branch) == 0) {
            *feed = server->feeds.items[i];
            ++(*feed)->subscriber_count;
            return CAIRN_OK;
        }
    }
    if (!CAIRN_RESERVE(&server->desc.allocator, &server->feeds, 1) ||
        (*feed = cairn_allocate_zeroed(&server->desc.allocator, 1, sizeof **feed)) == NULL) {
        return CAIRN_FAIL_MEMORY(error);
    }
    server->feeds.items[server->feeds.count++] = *feed;
    (*feed)->subscriber_count = 1;
    memcpy((*feed)->branch, wish->branch, sizeof wish->branch);
    cairn_repo *repo;
    CAIRN_TRY(repo_of(server, wish->branch, &repo, error));
    return repo ? catch_up(server, *feed, cairn_repo_history(repo), error) : CAIRN_OK;
}

static cairn_status enrol(cairn_server *server, const cairn_subscription *wish,
                          cairn_subscriber *made, cairn_error *error) {
    cairn_standing standing;
    CAIRN_TRY(cairn_server_standing(server, &wish->actor, &standing, error));
    if (standing == CAIRN_STANDING_STRANGER) {
        return CAIRN_FAIL(error, CAIRN_ERROR_DENIED, "its grant has just been revoked");
    }
    made->is_replica = standing >= CAIRN_STANDING_REPLICA;
    CAIRN_TRY(find_feed(server, wish, &made->feed, error));
    cairn_buffer hello = {.allocator = server->desc.allocator};
    cairn_lock_enter(server->lock);
    made->id = ++server->last_peer;
    cairn_cbor_write_head(&hello, CAIRN_CBOR_MAP, 2);
    cairn_wire_write_number(&hello, "peer", made->id);
    cairn_wire_write_text(&hello, "type", "hello");
    bool is_in = !hello.failed && CAIRN_PUSH(&server->desc.allocator, &server->subscribers, made);
    if (is_in) {
        cairn_websocket_send(made->socket, cairn_buffer_bytes(&hello));
    }
    cairn_lock_leave(server->lock);
    cairn_buffer_free(&hello);
    return is_in ? CAIRN_OK : CAIRN_FAIL_MEMORY(error);
}

void *cairn_feeds_open(void *context, cairn_websocket *socket, const void *ticket) {
    cairn_server *server = context;
    const cairn_subscription *wish = ticket;
    cairn_subscriber *made = cairn_allocate(&server->desc.allocator, 1, sizeof *made);
    if (!made) {
        return NULL;
    }
    *made = (cairn_subscriber){.socket = socket, .actor = wish->actor};
    cairn_bytes client = cairn_bytes_at(&wish->actor, sizeof wish->actor);
    cairn_error error;
    cairn_turn_take(&server->fairness, client);
    if (enrol(server, wish, made, &error) == CAIRN_OK) {
        tell_peers(server, made, "joined", (cairn_bytes){0});
    } else {
        cairn_server_log(server, "cannot take a listener", &error);
        release_feed(server, made->feed);
        cairn_deallocate(&server->desc.allocator, made);
        made = NULL;
    }
    cairn_turn_end(&server->fairness, client);
    return made;
}

void cairn_feeds_close(void *context, void *subscriber) {
    cairn_server *server = context;
    cairn_subscriber *leaving = subscriber;
    cairn_bytes client = cairn_bytes_at(&leaving->actor, sizeof leaving->actor);
    cairn_turn_take(&server->fairness, client);
    cairn_lock_enter(server->lock);
    size_t at = 0;
    while (server->subscribers.items[at] != leaving) {
        at++;
    }
    server->subscribers.items[at] = server->subscribers.items[--server->subscribers.count];
    cairn_lock_leave(server->lock);
    tell_peers(server, leaving, "left", (cairn_bytes){0});
    release_feed(server, leaving->feed);
    cairn_turn_end(&server->fairness, client);
    cairn_deallocate(&server->desc.allocator, leaving);
}
