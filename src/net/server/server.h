/* What the files of the sync server share. */
#ifndef CAIRN_NET_SERVER_SERVER_H
#define CAIRN_NET_SERVER_SERVER_H

#include "base/platform.h"
#include "cairn/access.h"
#include "net/file_remote.h"
#include "net/http_server.h"
#include "net/pack.h"
#include "net/proof.h"
#include "net/server/fairness.h"
#include "net/server/parcels.h"

/* What an actor may do at a server. Each includes those before it. */
typedef enum cairn_standing {
    CAIRN_STANDING_STRANGER,
    CAIRN_STANDING_PARTIAL, /* It may read some subtrees. */
    CAIRN_STANDING_REPLICA, /* It may read the whole world, and so hold its history. */
    CAIRN_STANDING_WRITER
} cairn_standing;

typedef struct cairn_subscriber cairn_subscriber;

/* A branch that has listeners, with what they were last told of it. */
typedef struct cairn_feed {
    char branch[CAIRN_MAX_BRANCH_NAME_SIZE + 1];
    cairn_cid_set heads;
    cairn_cid_set tentative;
    size_t subscriber_count;
} cairn_feed;

struct cairn_server {
    cairn_server_desc desc;
    cairn_repo_desc repo_desc;
    cairn_http_server *http;
    cairn_thread *watcher;
    cairn_fairness fairness;
    cairn_lock *cloning; /* Held without the turn, while a whole world is packed. */

    /* For whoever has the turn. */
    cairn_remote *file;
    cairn_parcels parcels;
    CAIRN_ARRAY(cairn_feed *) feeds;
    cairn_cid_set judged;        /* The heads at which the listeners' standings were found. */
    cairn_cid_set countersigned; /* The tentative heads that have been looked at. */
    bool is_ailing;              /* The last follow-up failed, and the log has said so. */

    /* Under `lock`. Changing the subscribers takes the turn first. */
    cairn_lock *lock;
    CAIRN_ARRAY(cairn_subscriber *) subscribers;
    uint64_t last_peer;
    bool is_stopping;
    cairn_challenger challenger;
};

/* A request that has been admitted, with the turn. */
typedef struct cairn_visit {
    cairn_server *server;
    cairn_actor actor;
    cairn_cursor in;
    cairn_buffer reply;
    int status; /* For a failure, if its kind does not say enough. */
    cairn_error error;
} cairn_visit;

/* ---- server.c ---- */

void cairn_server_log(const cairn_server *server, const char *what, const cairn_error *why);

/* Countersigns and tells the listeners, if anything has happened. It needs the turn. */
void cairn_server_follow_up(cairn_server *server);

/* ---- admission.c ---- */

void cairn_server_handle(void *server, cairn_http_request *request);

/* It needs the turn. */
cairn_status cairn_server_standing(cairn_server *server, const cairn_actor *actor,
                                   cairn_standing *standing, cairn_error *error);

/* ---- routes.c ---- */

cairn_status cairn_route_fetch(cairn_visit *visit);
cairn_status cairn_route_push(cairn_visit *visit);
cairn_status cairn_route_snapshot(cairn_visit *visit);
cairn_status cairn_route_lacks(cairn_visit *visit);
cairn_status cairn_route_get(cairn_visit *visit);
cairn_status cairn_route_put(cairn_visit *visit);

/* ---- filter.c ---- */

/* Appends a CAR of as much of `state`'s heads as the grants of `granting` let the actor read. */
cairn_status cairn_filtered_snapshot(cairn_history *granting, const cairn_actor *actor,
                                     cairn_repo *state, cairn_buffer *car, cairn_error *error);

/* ---- feeds.c: the callbacks of WebSockets, whose ticket is a cairn_subscription ---- */

typedef struct cairn_subscription {
    cairn_actor actor;
    char branch[CAIRN_MAX_BRANCH_NAME_SIZE + 1];
} cairn_subscription;

void *cairn_feeds_open(void *context, cairn_websocket *socket, const void *ticket);
bool cairn_feeds_relay(void *server, void *subscriber, cairn_bytes value);
void cairn_feeds_close(void *context, void *subscriber);

/* Tells the listeners of each branch that has moved. It needs the turn. */
cairn_status cairn_feeds_announce(cairn_server *server, cairn_error *error);

#endif
