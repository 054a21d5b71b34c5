/* Keeping a repository up with what a server pushes. */
#include "base/descriptor.h"
#include "net/client/channel.h"
#include "net/pack.h"

enum {
    FIRST_PAUSE = 50, /* Milliseconds between attempts to connect. It doubles. */
    LONGEST_PAUSE = 5000,
    MESSAGES_PER_POLL = 4096, /* So that no stream of them keeps a poll from returning. */
    MAX_PEERS = 4096
};

struct cairn_listener {
    cairn_repo *repo;
    cairn_caller *caller;
    cairn_listener_desc desc;
    cairn_channel channel;
    int64_t pause;
    int64_t next_attempt;
    cairn_error last_failure;
    cairn_buffer shared;
    CAIRN_ARRAY(cairn_peer) sharers; /* Those whose values the caller has been shown. */
    cairn_cid_set heads;             /* The server's. */
    cairn_cid_set before;            /* The history's, as the poll began. */
    bool is_behind;
    bool has_newcomer;
};

typedef struct event {
    cairn_bytes pack;
    cairn_bytes type;
    cairn_peer peer;
    cairn_bytes value;
} event;

static const cairn_allocator *allocator_of(const cairn_listener *listener) {
    return &listener->caller->remote.desc.allocator;
}

cairn_status cairn_listener_new(cairn_repo *repo, cairn_remote *remote,
                                const cairn_listener_desc *desc, cairn_listener **listener,
                                cairn_error *error) {
    cairn_listener made = {.repo = repo, .shared.allocator = remote->desc.allocator};
    CAIRN_TRY(CAIRN_READ_DESC(desc, &made.desc, error));
    CAIRN_TRY(cairn_caller_of(remote, &made.caller, error));
    *listener = cairn_allocate(&remote->desc.allocator, 1, sizeof made);
    if (!*listener) {
        return CAIRN_FAIL_MEMORY(error);
    }
    **listener = made;
    return CAIRN_OK;
}

void cairn_listener_free(cairn_listener *listener) {
    if (listener) {
        const cairn_allocator *allocator = allocator_of(listener);
        cairn_channel_close(&listener->channel);
        cairn_buffer_free(&listener->shared);
        cairn_deallocate(allocator, listener->sharers.items);
        cairn_cid_set_free(allocator, &listener->heads);
        cairn_cid_set_free(allocator, &listener->before);
        cairn_deallocate(allocator, listener);
    }
}

/* ---- Ephemeral values ---- */

static size_t find_sharer(const cairn_listener *listener, uint64_t id) {
    size_t at = 0;
    while (at < listener->sharers.count && listener->sharers.items[at].id != id) {
        at++;
    }
    return at;
}

static void forget_sharer(cairn_listener *listener, size_t at) {
    if (at < listener->sharers.count) {
        cairn_peer peer = listener->sharers.items[at];
        listener->sharers.items[at] = listener->sharers.items[--listener->sharers.count];
        listener->desc.on_ephemeral(listener->desc.context, &peer, (cairn_bytes){0});
    }
}

static cairn_status show_value(cairn_listener *listener, const event *news, cairn_error *error) {
    if (!listener->desc.on_ephemeral) {
        return CAIRN_OK;
    }
    CAIRN_TRY(cairn_value_check(news->value, error));
    if (find_sharer(listener, news->peer.id) == listener->sharers.count) {
        if (listener->sharers.count == MAX_PEERS) {
            return CAIRN_FAIL(error, CAIRN_ERROR_LIMIT, "it names over %d peers", MAX_PEERS);
        }
        if (!CAIRN_PUSH(allocator_of(listener), &listener->sharers, news->peer)) {
            return CAIRN_FAIL_MEMORY(error);
        }
    }
    listener->desc.on_ephemeral(listener->desc.context, &news->peer, news->value);
    return CAIRN_OK;
}

cairn_status cairn_listener_share(cairn_listener *listener, cairn_bytes value, cairn_error *error) {
    if (value.size > CAIRN_MAX_EPHEMERAL_SIZE) {
        return CAIRN_FAIL(error, CAIRN_ERROR_LIMIT, "an Ephemeral value is at most %u bytes",
                          CAIRN_MAX_EPHEMERAL_SIZE);
    }
    CAIRN_TRY(cairn_value_check(value, error));
    cairn_buffer copy = {.allocator = listener->shared.allocator};
    cairn_buffer_append(&copy, value.data, value.size);
    CAIRN_TRY(cairn_buffer_status(&copy, error));
    cairn_buffer_free(&listener->shared);
    listener->shared = copy;
    /* If the connection is gone, the next poll finds that out, and the value goes on the new one.
     */
    if (listener->channel.client) {
        (void)cairn_channel_send(&listener->channel, value, NULL);
    }
    return CAIRN_OK;
}

/* ---- Changes ---- */

/* It may only lack a parent. The fetch that follows gets that, or else gives the reason. */
static void fall_behind(void *context, const cairn_cid *change, const cairn_error *reason) {
    (void)change;
    (void)reason;
    ((cairn_listener *)context)->is_behind = true;
}

static void pass_refusal(void *context, const cairn_cid *change, bool by_remote,
                         const cairn_error *reason) {
    const cairn_listener *listener = context;
    (void)by_remote;
    if (listener->desc.on_refused) {
        listener->desc.on_refused(listener->desc.context, change, reason);
    }
}

static cairn_status take_changes(cairn_listener *listener, cairn_bytes pack, cairn_error *error) {
    listener->is_behind = listener->is_behind || !pack.size;
    if (listener->is_behind) {
        return CAIRN_OK;
    }
    cairn_history *history = cairn_repo_history(listener->repo);
    CAIRN_TRY(cairn_pack_import(
        history, pack,
        &CAIRN_DESC(cairn_history_import_desc, .on_refused = fall_behind, .context = listener),
        error));
    cairn_heads heads = cairn_ids_of(&listener->heads);
    for (size_t i = 0; i < heads.count && !listener->is_behind; i++) {
        listener->is_behind = cairn_history_find(history, &heads.ids[i], NULL, NULL, NULL);
    }
    return CAIRN_OK;
}

static cairn_status catch_up(cairn_listener *listener, cairn_error *error) {
    cairn_sync_report report;
    cairn_status status = cairn_sync(listener->repo, &listener->caller->remote,
                                     &CAIRN_DESC(cairn_sync_desc, .only_receive = true,
                                                 .on_refused = pass_refusal, .context = listener),
                                     &report, error);
    listener->is_behind = false;
    return report.changes_refused && status != CAIRN_ERROR_IO && listener->desc.on_refused
               ? CAIRN_OK
               : status;
}

/* ---- Polling ---- */

static cairn_status read_event(cairn_listener *listener, cairn_bytes message, event *news,
                               cairn_error *error) {
    cairn_cursor in = cairn_cursor_over(message, error);
    cairn_fields fields = cairn_fields_open(&in);
    news->pack = cairn_fields_has(&fields, "pack") ? cairn_cbor_read_bytes(&in) : news->pack;
    news->peer.id = cairn_fields_has(&fields, "peer") ? cairn_cbor_read_unsigned(&in) : 0;
    cairn_fields_require(&fields, "type");
    news->type = cairn_cbor_read_text(&in);
    if (cairn_fields_has(&fields, "actor")) {
        cairn_wire_read_exactly(&in, &news->peer.actor, sizeof news->peer.actor);
    }
    cairn_ids_clear(&listener->heads);
    if (cairn_fields_has(&fields, "heads")) {
        cairn_wire_read_ids(&in, allocator_of(listener), SIZE_MAX, &listener->heads);
    }
    news->value = cairn_fields_has(&fields, "value") ? cairn_cbor_read_bytes(&in) : news->value;
    return cairn_caller_finish(&fields);
}

static bool is_type(const event *news, const char *type) {
    return cairn_bytes_equal(news->type, cairn_text(type));
}

static cairn_status handle(cairn_listener *listener, cairn_bytes message, cairn_error *error) {
    event news = {0};
    CAIRN_TRY(read_event(listener, message, &news, error));
    if (is_type(&news, "changes")) {
        return take_changes(listener, news.pack, error);
    }
    if (is_type(&news, "ephemeral")) {
        return show_value(listener, &news, error);
    }
    if (is_type(&news, "left")) {
        forget_sharer(listener, find_sharer(listener, news.peer.id));
    }
    listener->is_behind = listener->is_behind || is_type(&news, "hello");
    listener->has_newcomer =
        listener->has_newcomer || is_type(&news, "hello") || is_type(&news, "joined");
    return CAIRN_OK;
}

static cairn_status take_news(cairn_listener *listener, int64_t deadline, cairn_error *error) {
    cairn_channel *channel = &listener->channel;
    if (!channel->client) {
        CAIRN_TRY(cairn_channel_open(channel, listener->caller,
                                     cairn_repo_describe(listener->repo)->branch, error));
        deadline = cairn_net_now() + channel->patience; /* For the server's greeting. */
    }
    for (size_t count = 0; count < MESSAGES_PER_POLL; count++) {
        cairn_bytes message;
        CAIRN_TRY(cairn_channel_receive(channel, count ? 0 : deadline, &message, error));
        if (!message.size) {
            break;
        }
        CAIRN_TRY(handle(listener, message, error));
    }
    if (listener->has_newcomer && listener->shared.size) {
        CAIRN_TRY(cairn_channel_send(channel, cairn_buffer_bytes(&listener->shared), error));
    }
    listener->has_newcomer = false;
    return listener->is_behind ? catch_up(listener, error) : CAIRN_OK;
}

static void hang_up(cairn_listener *listener) {
    cairn_channel_close(&listener->channel);
    while (listener->sharers.count) {
        forget_sharer(listener, 0);
    }
    listener->pause = listener->pause ? 2 * listener->pause : FIRST_PAUSE;
    listener->pause = listener->pause < LONGEST_PAUSE ? listener->pause : LONGEST_PAUSE;
    listener->next_attempt = cairn_net_now() + listener->pause;
}

static cairn_heads heads_of(const cairn_listener *listener) {
    return cairn_history_heads(cairn_repo_history(listener->repo));
}

cairn_status cairn_listener_poll(cairn_listener *listener, uint32_t wait_ms, bool *changed,
                                 cairn_error *error) {
    int64_t now = cairn_net_now();
    int64_t deadline = now + wait_ms;
    /* The heads can move with no change added, as when the file is the one that is served. */
    cairn_ids_clear(&listener->before);
    bool is_noted = cairn_ids_add(allocator_of(listener), &listener->before, heads_of(listener),
                                  NULL) == CAIRN_OK;
    cairn_status status = listener->last_failure.status;
    if (listener->next_attempt > deadline) {
        cairn_net_sleep(wait_ms);
    } else {
        cairn_net_sleep(listener->next_attempt - now);
        status = cairn_remote_blame(&listener->caller->remote,
                                    take_news(listener, deadline, &listener->last_failure),
                                    &listener->last_failure);
        listener->last_failure.status = status;
        if (status == CAIRN_OK) {
            listener->pause = 0;
        } else {
            hang_up(listener);
        }
    }
    if (changed) {
        *changed = !is_noted || !cairn_ids_are(&listener->before, heads_of(listener));
    }
    if (status != CAIRN_OK && error) {
        *error = listener->last_failure;
    }
    return status;
}
