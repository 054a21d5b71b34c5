/* What a request goes through before and after its route: proof, rate, grants and encoding. */
#include "net/server/server.h"

#include "base/number.h"
#include "ipld/cid.h"

#include <stdio.h>

#define CROSS_ORIGIN "Access-Control-Allow-Origin: *\r\nCache-Control: no-store\r\n"
#define PLAIN_TEXT                                                                                 \
    CROSS_ORIGIN "Content-Type: text/plain; charset=utf-8\r\nX-Content-Type-Options: nosniff\r\n"
#define DAG_CBOR CROSS_ORIGIN "Content-Type: application/vnd.ipld.dag-cbor\r\n"

enum {
    STRANGER_DELAY = 100 /* Milliseconds for each answer, once an address is over its rate. */
};

typedef struct route {
    const char *path;
    cairn_standing needs;
    cairn_status (*answer)(cairn_visit *visit); /* NULL for the WebSocket. */
} route;

static const route routes[] = {
    {"/v1/fetch", CAIRN_STANDING_REPLICA, cairn_route_fetch},
    {"/v1/push", CAIRN_STANDING_WRITER, cairn_route_push},
    {"/v1/snapshot", CAIRN_STANDING_PARTIAL, cairn_route_snapshot},
    {"/v1/blocks/lacks", CAIRN_STANDING_REPLICA, cairn_route_lacks},
    {"/v1/blocks/get", CAIRN_STANDING_REPLICA, cairn_route_get},
    {"/v1/blocks/put", CAIRN_STANDING_WRITER, cairn_route_put},
    {"/v1/listen", CAIRN_STANDING_PARTIAL, NULL},
};

typedef struct admission {
    cairn_visit visit;
    cairn_http_request *request;
    const route *route;
    cairn_claim claim;
    char host[CAIRN_HOST_SIZE];
    bool is_known; /* It has proved a key that has a grant. */
    cairn_buffer body;
    cairn_buffer scratch;
    cairn_compressor compressor;
} admission;

#define REFUSE(entry, http_status, ...)                                                            \
    ((entry)->visit.status = (http_status),                                                        \
     CAIRN_FAIL(&(entry)->visit.error, CAIRN_ERROR_DENIED, __VA_ARGS__))

/* ---- Who is asking ---- */

/* Decodes the value of `name` in a query. False if it is not there, is malformed or is too long. */
static bool query_value(const char *query, const char *name, char *value, size_t capacity) {
    const char *at = query;
    while (strncmp(at, name, strlen(name)) != 0 || at[strlen(name)] != '=') {
        at = strchr(at, '&');
        if (!at) {
            return false;
        }
        at++;
    }
    size_t size = 0;
    for (at += strlen(name) + 1; *at && *at != '&' && size + 1 < capacity; size++) {
        int high = *at == '%' ? cairn_hex_value(at[1]) : -1;
        int low = high >= 0 ? cairn_hex_value(at[2]) : -1;
        value[size] = (char)(low >= 0 ? high * 16 + low : *at);
        at += low >= 0 ? 3 : 1;
    }
    value[size] = '\0';
    return (!*at || *at == '&') && strlen(value) == size;
}

static bool is_named(const cairn_server *server, const char *host) {
    for (size_t i = 0; i < server->desc.name_count; i++) {
        char name[CAIRN_HOST_SIZE];
        uint16_t port;
        if (cairn_address_split(server->desc.names[i], name, &port) && strcmp(name, host) == 0) {
            return true;
        }
    }
    return false;
}

static cairn_status check_proof(admission *entry) {
    static const char scheme[] = "Cairn ";
    cairn_server *server = entry->visit.server;
    cairn_error *error = &entry->visit.error;
    char in_query[2048];
    const char *proof = cairn_http_header(entry->request, "Authorization");
    if (proof && strncmp(proof, scheme, sizeof scheme - 1) == 0) {
        proof += sizeof scheme - 1;
    } else if (query_value(entry->request->query, "proof", in_query, sizeof in_query)) {
        proof = in_query;
    } else {
        return REFUSE(entry, 401, "the request has no proof of a key");
    }
    if (!cairn_http_host_is_own(entry->request, entry->host) && !is_named(server, entry->host)) {
        return REFUSE(entry, 403, "this server was not started with the name '%s'", entry->host);
    }
    entry->claim = (cairn_claim){.host = entry->host, .route = entry->route->path};
    cairn_status status =
        cairn_proof_read(cairn_text(proof), &entry->claim, &entry->visit.actor, error);
    if (status == CAIRN_OK) {
        cairn_lock_enter(server->lock);
        status = cairn_challenger_spend(&server->challenger, &entry->claim, cairn_net_now(), error);
        cairn_lock_leave(server->lock);
    }
    if (status != CAIRN_OK) {
        entry->visit.status = 401;
        cairn_error_prefix(error, "the proof is refused: ");
    }
    return status;
}

cairn_status cairn_server_standing(cairn_server *server, const cairn_actor *actor,
                                   cairn_standing *standing, cairn_error *error) {
    cairn_repo *repo;
    *standing = CAIRN_STANDING_STRANGER;
    CAIRN_TRY(cairn_file_remote_branch(server->file, NULL, &repo, error));
    if (!cairn_history_first(cairn_repo_history(repo)).codec) {
        /* Whoever made the first change would own the repository. */
        const cairn_key *key = server->repo_desc.key;
        cairn_actor owner = key ? cairn_key_actor(key) : (cairn_actor){{0}};
        bool is_owner = key && memcmp(&owner, actor, sizeof owner) == 0;
        *standing = is_owner ? CAIRN_STANDING_WRITER : CAIRN_STANDING_STRANGER;
        return CAIRN_OK;
    }
    cairn_access_answer answer;
    CAIRN_TRY(cairn_history_access(cairn_repo_history(repo),
                                   &CAIRN_DESC(cairn_access_question, .actor = *actor), &answer,
                                   error));
    if (answer.level >= CAIRN_GRANT_READ) {
        *standing =
            answer.anywhere >= CAIRN_GRANT_WRITE ? CAIRN_STANDING_WRITER : CAIRN_STANDING_REPLICA;
    } else if (answer.anywhere >= CAIRN_GRANT_READ) {
        *standing = CAIRN_STANDING_PARTIAL;
    }
    return CAIRN_OK;
}

static cairn_status check_standing(admission *entry) {
    static const char *const limits[] = {
        "has no grant here: ask an admin, or if the repository is empty use the server's own key",
        ("may read only part of this world, so it can have snapshots but not the history: that "
         "needs read on the whole world"),
        "may read this world but not write to it, so it can only pull"};
    cairn_visit *visit = &entry->visit;
    /* Keys cost nothing to make, so one that may be a stranger's waits in its address's line. */
    cairn_bytes address = cairn_text(entry->request->peer.host);
    cairn_standing standing;
    cairn_turn_take(&visit->server->fairness, address);
    cairn_status status =
        cairn_server_standing(visit->server, &visit->actor, &standing, &visit->error);
    cairn_turn_end(&visit->server->fairness, address);
    visit->status = status == CAIRN_OK ? 0 : 500;
    CAIRN_TRY(status);
    char name[CAIRN_ACTOR_TEXT_SIZE];
    (void)snprintf(entry->request->note, sizeof entry->request->note, "actor=%s",
                   cairn_actor_format(&visit->actor, name));
    entry->is_known = standing != CAIRN_STANDING_STRANGER;
    if (standing < CAIRN_STANDING_WRITER && standing < entry->route->needs) {
        return REFUSE(entry, 403, "the key %s %s", name, limits[standing]);
    }
    return CAIRN_OK;
}

/* ---- What it asks ---- */

static cairn_status read_body(admission *entry) {
    cairn_error *error = &entry->visit.error;
    CAIRN_TRY(cairn_http_read_body(entry->request, CAIRN_MAX_MESSAGE, &entry->body, error));
    cairn_bytes body = cairn_buffer_bytes(&entry->body);
    cairn_cid actual = cairn_cid_of(CAIRN_CODEC_RAW, body);
    if (!cairn_cid_equal(&actual, &entry->claim.body)) {
        return REFUSE(entry, 401, "the proof is refused: it is for another body");
    }
    const char *encoding = cairn_http_header(entry->request, "Content-Encoding");
    if (encoding && strcmp(encoding, "zstd") != 0) {
        return REFUSE(entry, 400, "the only Content-Encoding is zstd");
    }
    if (encoding) {
        CAIRN_TRY(cairn_decompress_frames(&entry->compressor, body, CAIRN_MAX_MESSAGE,
                                          &entry->scratch, error));
        body = cairn_buffer_bytes(&entry->scratch);
    }
    entry->visit.in = cairn_cursor_over(body, error);
    return CAIRN_OK;
}

static cairn_status subscribe(admission *entry) {
    _Static_assert(sizeof(cairn_subscription) <= CAIRN_WEBSOCKET_TICKET_SIZE, "it is the ticket");
    cairn_subscription wish = {entry->visit.actor, CAIRN_DEFAULT_BRANCH};
    const char *query = entry->request->query;
    if (strstr(query, "branch=") &&
        !query_value(query, "branch", wish.branch, sizeof wish.branch)) {
        return REFUSE(entry, 400, "that is not the name of a branch");
    }
    return cairn_http_accept_websocket(entry->request, cairn_bytes_at(&wish, sizeof wish))
               ? CAIRN_OK
               : REFUSE(entry, 400, "this route is for a WebSocket");
}

static cairn_status admit_and_answer(admission *entry) {
    cairn_visit *visit = &entry->visit;
    cairn_server *server = visit->server;
    CAIRN_TRY(check_proof(entry));
    cairn_bytes actor = cairn_bytes_at(&visit->actor, sizeof visit->actor);
    if (!cairn_fairness_allows(&server->fairness, actor, server->desc.max_requests_per_second)) {
        return REFUSE(entry, 429, "a key may make %u requests a second",
                      server->desc.max_requests_per_second);
    }
    CAIRN_TRY(check_standing(entry));
    cairn_http_trust(entry->request);
    if (!entry->route->answer) {
        return subscribe(entry);
    }
    CAIRN_TRY(read_body(entry));
    cairn_turn_take(&server->fairness, actor);
    cairn_status status = entry->route->answer(visit);
    cairn_turn_end(&server->fairness, actor);
    CAIRN_TRY(status);
    CAIRN_TRY(cairn_buffer_status(&visit->reply, &visit->error));
    cairn_bytes reply = cairn_buffer_bytes(&visit->reply);
    const char *accepted = cairn_http_header(entry->request, "Accept-Encoding");
    bool is_packed = accepted && strstr(accepted, "zstd") &&
                     cairn_wire_compress(&entry->compressor, &entry->scratch, &reply);
    cairn_http_reply(entry->request, 200,
                     is_packed ? DAG_CBOR "Content-Encoding: zstd\r\n" : DAG_CBOR, reply);
    return CAIRN_OK;
}

/* ---- Answering ---- */

/* It is slowed, not refused: a client at the same address must still get its challenge. */
static void slow_stranger(cairn_server *server, const cairn_http_request *request) {
    if (!cairn_fairness_allows(&server->fairness, cairn_text(request->peer.host),
                               server->desc.max_requests_per_second)) {
        cairn_net_sleep(STRANGER_DELAY);
    }
}

static int status_for(cairn_status failure) {
    switch (failure) {
    case CAIRN_ERROR_MEMORY:
    case CAIRN_ERROR_IO:
        return 500;
    case CAIRN_ERROR_NOT_FOUND:
        return 404;
    case CAIRN_ERROR_STATE:
        return 409;
    case CAIRN_ERROR_LIMIT:
        return 413;
    case CAIRN_ERROR_DENIED:
        return 403;
    default:
        return 400;
    }
}

static void refuse(admission *entry, cairn_status failure) {
    cairn_visit *visit = &entry->visit;
    int status = visit->status ? visit->status : status_for(failure);
    if (status == 500) {
        cairn_server_log(visit->server, "cannot answer", &visit->error);
    }
    if (!entry->is_known) {
        slow_stranger(visit->server, entry->request);
    }
    const char *headers = PLAIN_TEXT;
    if (status == 429 || status == 503) {
        headers = PLAIN_TEXT "Retry-After: 1\r\n";
    } else if (status == 401) {
        headers = PLAIN_TEXT "WWW-Authenticate: Cairn\r\n";
    }
    char text[CAIRN_ERROR_TEXT_SIZE + 1];
    visit->error.file[0] = '\0'; /* Where the file lies is the server's business. */
    size_t size = strlen(cairn_error_format(&visit->error, text, CAIRN_ERROR_TEXT_SIZE));
    text[size++] = '\n';
    cairn_http_reply(entry->request, status, headers, cairn_bytes_at(text, size));
}

static cairn_status give_challenge(admission *entry) {
    cairn_server *server = entry->visit.server;
    cairn_buffer *reply = &entry->visit.reply;
    cairn_lock_enter(server->lock);
    cairn_challenge challenge = cairn_challenger_issue(&server->challenger, cairn_net_now());
    cairn_lock_leave(server->lock);
    cairn_cbor_write_head(reply, CAIRN_CBOR_MAP, 1);
    cairn_wire_write_bytes(reply, "challenge", cairn_bytes_at(&challenge, sizeof challenge));
    CAIRN_TRY(cairn_buffer_status(reply, &entry->visit.error));
    cairn_http_reply(entry->request, 200, DAG_CBOR, cairn_buffer_bytes(reply));
    return CAIRN_OK;
}

static cairn_status dispatch(admission *entry) {
    cairn_http_request *request = entry->request;
    for (size_t i = 0; i < sizeof routes / sizeof *routes; i++) {
        entry->route = strcmp(routes[i].path, request->path) == 0 ? &routes[i] : entry->route;
    }
    bool is_health = strcmp(request->path, "/health") == 0;
    if (!entry->route && !is_health && strcmp(request->path, "/v1/challenge") != 0) {
        return REFUSE(entry, 404, "this is a Cairn server, and it has no such route");
    }
    if (strcmp(request->method, "OPTIONS") == 0) {
        slow_stranger(entry->visit.server, request);
        cairn_http_reply(request, 200,
                         "Access-Control-Allow-Origin: *\r\nAccess-Control-Max-Age: 7200\r\n"
                         "Access-Control-Allow-Headers: authorization, content-type, "
                         "content-encoding\r\n",
                         cairn_text(""));
        return CAIRN_OK;
    }
    const char *method = entry->route && entry->route->answer ? "POST" : "GET";
    if (strcmp(request->method, method) != 0 &&
        !(is_health && strcmp(request->method, "HEAD") == 0)) {
        return REFUSE(entry, 405, "this route takes %s", method);
    }
    if (entry->route) {
        return admit_and_answer(entry);
    }
    slow_stranger(entry->visit.server, request);
    if (!is_health) {
        return give_challenge(entry);
    }
    cairn_http_reply(request, 200, PLAIN_TEXT, cairn_text("ok\n"));
    return CAIRN_OK;
}

void cairn_server_handle(void *server, cairn_http_request *request) {
    cairn_buffer empty = {.allocator = ((cairn_server *)server)->desc.allocator};
    admission entry = {.visit = {.server = server, .reply = empty},
                       .request = request,
                       .body = empty,
                       .scratch = empty,
                       .compressor.planes = empty};
    cairn_status status = dispatch(&entry);
    if (status != CAIRN_OK) {
        refuse(&entry, status);
    }
    cairn_buffer_free(&entry.visit.reply);
    cairn_buffer_free(&entry.body);
    cairn_buffer_free(&entry.scratch);
    cairn_compressor_free(&entry.compressor);
}
