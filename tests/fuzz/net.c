/* What comes over a network, through the stand-ins of outer/wires.h. The words choose who is told.
 *
 * "serve", "inspect"   Each part is a request to that server: a line with the method and the URL,
 *                      headers, an empty line and the body. A "!" at the end of a header or the URL
 *                      becomes a true proof, or the token. On a WebSocket, parts are frames.
 * "sync", "bucket",    Each part is a reply to that client. "pull", "push", "shallow" and "blobs"
 * "snapshot", "listen" choose how it syncs.
 * otherwise            The first part is read as a record, a head, a proof and an address.
 *
 * The repository is the golden one, or with "empty" a new one. */
#include "fuzz.h"
#include "outer/files.h"
#include "outer/messages.h"
#include "outer/wires.h"
#include "outer/worlds.h"

#include "base/number.h"
#include "base/utf8.h"
#include "cairn/sync.h"
#include "net/http_client.h"
#include "net/proof.h"
#include "net/s3/objects.h"
#include "net/s3/settings.h"

#include <stdlib.h>

static const char *make_repository(const parts *input) {
    if (!parts_say(input, "empty")) {
        return scratch_file(golden_repository());
    }
    const char *path = scratch_file(cairn_text(""));
    cairn_repo *repo = NULL;
    cairn_error error;
    fuzz_require_ok(
        cairn_repo_open(path, &CAIRN_DESC(cairn_repo_desc, .create = true), &repo, &error), &error);
    cairn_repo_free(repo);
    return path;
}

/* ---- Servers ---- */

/* NOLINTBEGIN(bugprone-reserved-identifier): the names are the linker's. */
cairn_status __real_cairn_history_access(cairn_history *history,
                                         const cairn_access_question *question,
                                         cairn_access_answer *answer, cairn_error *error);
cairn_status __wrap_cairn_history_access(cairn_history *history,
                                         const cairn_access_question *question,
                                         cairn_access_answer *answer, cairn_error *error);

static bool take_actor(void *actor, const cairn_change *change) {
    *(cairn_actor *)actor = change->actor;
    return false;
}

/* The key that owns the golden repository was not kept, so any other is taken for it. */
cairn_status __wrap_cairn_history_access(cairn_history *history,
                                         const cairn_access_question *question,
                                         cairn_access_answer *answer, cairn_error *error) {
    cairn_access_question as_owner = *question;
    cairn_cid first = cairn_history_first(history);
    CAIRN_TRY(cairn_history_find(history, &first, take_actor, &as_owner.actor, error));
    return __real_cairn_history_access(history, &as_owner, answer, error);
}
/* NOLINTEND(bugprone-reserved-identifier) */

typedef struct visitor {
    cairn_claim claim;
    const char *token; /* NULL for a sync server. */
    cairn_arena arena;
    cairn_buffer reply;
} visitor;

static const char *fill_in(visitor *self, cairn_bytes text) {
    cairn_buffer filled = {0};
    bool has_gap = text.size && text.data[text.size - 1] == '!';
    cairn_buffer_append(&filled, text.data, text.size - has_gap);
    if (has_gap && self->token) {
        cairn_buffer_append_text(&filled, self->token);
    } else if (has_gap && cairn_utf8_is_valid(cairn_text(self->claim.route))) {
        self->claim.count++;
        fuzz_require(cairn_proof_write(own_key(), &self->claim, &filled, NULL) == CAIRN_OK);
    }
    const char *copy = cairn_arena_copy(&self->arena, fuzz_bytes(&filled));
    cairn_buffer_free(&filled);
    return copy;
}

static bool visit(visitor *self, cairn_bytes part) {
    cairn_bytes head = take_until(&part, "\n\n");
    cairn_bytes line = take_until(&head, "\n");
    wire_request request = {.body = part};
    request.method = cairn_arena_copy(&self->arena, take_until(&line, " "));
    request.path = self->claim.route = cairn_arena_copy(&self->arena, take_until(&line, "?"));
    self->claim.body = cairn_cid_of(CAIRN_CODEC_RAW, part);
    request.query = fill_in(self, line);
    for (size_t i = 0; head.size && i < sizeof request.headers / sizeof *request.headers; i++) {
        line = take_until(&head, "\n");
        request.headers[i][0] = cairn_arena_copy(&self->arena, take_until(&line, ": "));
        request.headers[i][1] = fill_in(self, line);
        request.is_chunked |= strcmp(request.headers[i][0], "Transfer-Encoding") == 0;
    }
    self->reply.size = 0;
    if (!send_request(&request, &self->reply)) {
        return false;
    }
    cairn_bytes body = fuzz_bytes(&self->reply);
    const char *said = cairn_arena_copy(&self->arena, take_until(&body, "\r\n\r\n"));
    fuzz_require(strncmp(said, "HTTP/1.1 ", 9) == 0 && strncmp(said, "HTTP/1.1 500", 12) != 0);
    if (body.size && strstr(said, "dag-cbor") && !strstr(said, "zstd")) {
        fuzz_require(cairn_value_check(body, NULL) == CAIRN_OK);
    }
    return true;
}

static void visit_all(visitor *self, const parts *input) {
    for (size_t i = 0; i < input->count; i++) {
        if (!visit(self, input->items[i])) {
            const cairn_bytes *frame = &input->items[++i];
            for (; i < input->count && frame->size &&
                   send_frame(frame->data[0], cairn_bytes_at(frame->data + 1, frame->size - 1));
                 frame++) {
                i++;
            }
            close_websocket();
        }
    }
    cairn_buffer_free(&self->reply);
    cairn_arena_free(&self->arena);
}

static void check_line(void *context, const char *line) {
    (void)context;
    fuzz_require(cairn_utf8_is_valid(cairn_text(line)) && !strpbrk(line, "\r\n\033"));
}

static void try_server(const parts *input) {
    cairn_server *server = NULL;
    cairn_error error;
    cairn_repo_desc repo = CAIRN_DESC(cairn_repo_desc, .key = own_key());
    fuzz_require_ok(
        cairn_server_new(make_repository(input),
                         &CAIRN_DESC(cairn_server_desc, .repo = &repo, .log = check_line), &server,
                         &error),
        &error);
    visitor self = {.claim.host = "localhost"};
    fuzz_require(visit(&self, cairn_text("GET /v1/challenge")));
    size_t size = sizeof self.claim.challenge;
    memcpy(&self.claim.challenge, self.reply.data + self.reply.size - size, size);
    visit_all(&self, input);
    cairn_server_free(server);
}

static void try_inspector(const parts *input) {
    cairn_error error;
    fuzz_require_ok(
        cairn_inspector_server_new(borrow_world(LOAN_EMPTY), NULL, NULL, &polled_inspector, &error),
        &error);
    visit_all(&(visitor){.token = strchr(cairn_inspector_server_url(polled_inspector), '=') + 1},
              input);
    cairn_inspector_server_free(polled_inspector);
    polled_inspector = NULL;
}

/* ---- Clients ---- */

static void check_shared(void *context, const cairn_peer *peer, cairn_bytes value) {
    (void)context;
    (void)peer;
    fuzz_require(!value.size || cairn_value_check(value, NULL) == CAIRN_OK);
}

static cairn_status listen_to(cairn_repo *repo, cairn_remote *remote, cairn_error *error) {
    cairn_listener *listener = NULL;
    cairn_listener_desc desc = CAIRN_DESC(cairn_listener_desc, .on_ephemeral = check_shared);
    cairn_status status = cairn_listener_new(repo, remote, &desc, &listener, error);
    for (int i = 0; i < MAX_PARTS && status == CAIRN_OK; i++) {
        status = cairn_listener_poll(listener, 10, NULL, error);
    }
    cairn_listener_free(listener);
    return status;
}

static cairn_status use_remote(cairn_repo *repo, cairn_remote *remote, const parts *input,
                               cairn_error *error) {
    if (parts_say(input, "listen")) {
        return listen_to(repo, remote, error);
    }
    if (parts_say(input, "snapshot")) {
        cairn_buffer car = {0};
        cairn_status status = cairn_remote_snapshot(remote, NULL, &car, error);
        fuzz_require(status == CAIRN_OK || !car.size);
        cairn_buffer_free(&car);
        return status;
    }
    return cairn_sync(repo, remote,
                      &CAIRN_DESC(cairn_sync_desc, .only_receive = parts_say(input, "pull"),
                                  .only_send = parts_say(input, "push"),
                                  .is_shallow = parts_say(input, "shallow"),
                                  .fetch_blobs = parts_say(input, "blobs")),
                      NULL, error);
}

static void try_client(const parts *input) {
    cairn_repo *repo = NULL;
    cairn_remote *remote = NULL;
    cairn_error error;
    const char *address = parts_say(input, "bucket") ? "s3://bucket/in" : "http://localhost";
    fuzz_require(setenv("AWS_ENDPOINT_URL_S3", "http://localhost", true) == 0);
    fuzz_require_ok(cairn_repo_open(make_repository(input), NULL, &repo, &error), &error);
    fuzz_require_ok(cairn_remote_open(address, &CAIRN_DESC(cairn_remote_desc, .key = own_key()),
                                      &remote, &error),
                    &error);
    replies_come_from(input->items, input->count);
    cairn_status status = use_remote(repo, remote, input, &error);
    /* A server may give any status as its reason for refusing a change. */
    if (status != CAIRN_OK) {
        check_warning(NULL, &error);
    }
    /* Whatever was said, the repository still has a root. */
    cairn_cid root;
    if (cairn_history_heads(cairn_repo_history(repo)).count) {
        fuzz_require_ok(cairn_history_root(cairn_repo_history(repo), NULL, &root, &error), &error);
    }
    cairn_remote_free(remote);
    cairn_repo_free(repo);
}

/* ---- Single messages ---- */

static void try_objects(cairn_bytes bytes) {
    cairn_arena arena = {0};
    cairn_buffer again = {0};
    cairn_s3_record record;
    cairn_s3_head head;
    if (cairn_s3_record_read(bytes, &arena, &record, NULL) == CAIRN_OK) {
        cairn_s3_record_write(&record, &again);
    } else if (cairn_s3_head_read(bytes, &arena, &head, NULL) == CAIRN_OK) {
        cairn_s3_head_write(&head, &again);
    }
    fuzz_require(!again.size || fuzz_same_bytes(bytes, fuzz_bytes(&again)));
    cairn_buffer_free(&again);
    cairn_arena_free(&arena);
}

static void try_proof(cairn_bytes bytes) {
    cairn_buffer digits = {0};
    cairn_buffer again = {0};
    for (size_t i = 0; i < 2 * bytes.size; i++) {
        unsigned digit = i % 2 ? bytes.data[i / 2] & 15U : bytes.data[i / 2] >> 4U;
        cairn_buffer_append_byte(&digits, (uint8_t)cairn_hex_digit(digit));
    }
    cairn_claim claim = {.host = "localhost", .route = "/v1/fetch"};
    cairn_actor actor;
    if (cairn_proof_read(fuzz_bytes(&digits), &claim, &actor, NULL) == CAIRN_OK) {
        fuzz_require(cairn_proof_write(own_key(), &claim, &again, NULL) == CAIRN_OK);
        fuzz_require(fuzz_same_bytes(fuzz_bytes(&digits), fuzz_bytes(&again)));
    }
    cairn_buffer_free(&again);
    cairn_buffer_free(&digits);
}

/* The first line is an address, and the second a bucket's endpoint. */
static void try_address(cairn_bytes bytes) {
    char *address = fuzz_string(take_until(&bytes, "\n"));
    char *endpoint = fuzz_string(take_until(&bytes, "\n"));
    char host[CAIRN_HOST_SIZE];
    uint16_t port;
    if (cairn_address_split(address, host, &port)) {
        (void)cairn_host_is_loopback(host);
    }
    cairn_remote *remote = NULL;
    cairn_error error;
    fuzz_require(setenv("AWS_ENDPOINT_URL_S3", endpoint, true) == 0);
    if (strstr(address, "://")) {
        cairn_remote_desc desc = CAIRN_DESC(cairn_remote_desc, .key = own_key());
        require_explained(cairn_remote_open(address, &desc, &remote, &error), &error);
    }
    cairn_remote_free(remote);
    free(endpoint);
    free(address);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    parts input = parts_split(cairn_bytes_at(data, size));
    if (parts_say(&input, "serve")) {
        try_server(&input);
    } else if (parts_say(&input, "inspect")) {
        try_inspector(&input);
    } else if (parts_say(&input, "sync") || parts_say(&input, "bucket") ||
               parts_say(&input, "snapshot") || parts_say(&input, "listen")) {
        try_client(&input);
    } else {
        try_objects(input.items[0]);
        try_proof(input.items[0]);
        try_address(input.items[0]);
    }
    parts_free(&input);
    return 0;
}

void fuzz_seeds(void) {
    seed_each_in("tests/fuzz/outer/net.seeds");
    seed_messages();
}
