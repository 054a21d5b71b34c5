/* Calling a server's routes, each time with a fresh proof. */
#include "net/client/caller.h"

enum {
    FIRST_PAUSE = 50, /* Milliseconds, when the server is busy. It doubles. */
    LONGEST_PAUSE = 2000,
    MAX_BREAKS = 3,                   /* Of the connection, in one request. */
    MAX_REPLY = 4 * CAIRN_MAX_MESSAGE /* The reasons for refusals can outweigh their changes. */
};

cairn_status cairn_caller_open(cairn_caller *caller, cairn_error *error) {
    cairn_remote_desc *desc = &caller->remote.desc;
    cairn_buffer empty = {.allocator = desc->allocator};
    caller->authority = caller->prefix = caller->request = caller->reply = empty;
    caller->packed_request = caller->packed_reply = caller->url = caller->authorization = empty;
    caller->compressor.planes = empty;
    if (!desc->key) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "a server answers only those with a key");
    }
    CAIRN_TRY(cairn_url_split(caller->remote.address, &caller->authority, &caller->prefix, error));
    uint16_t port;
    if (!cairn_address_split((const char *)caller->authority.data, caller->host, &port) ||
        !caller->host[0]) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "'%s' is not HOST or HOST:PORT",
                          (const char *)caller->authority.data);
    }
    caller->client_desc = (cairn_http_client_desc){
        .allocator = desc->allocator,
        .ca_file =
            desc->ca_file ? cairn_duplicate(&desc->allocator, cairn_text(desc->ca_file)) : NULL,
        .timeout = desc->timeout_ms ? desc->timeout_ms : CAIRN_HTTP_DEFAULT_PATIENCE,
        .traffic = &caller->remote.traffic};
    if (desc->ca_file && !caller->client_desc.ca_file) {
        return CAIRN_FAIL_MEMORY(error);
    }
    return cairn_http_client_new(&caller->client_desc, &caller->client, error);
}

void cairn_caller_close(cairn_caller *caller) {
    cairn_http_client_free(caller->client);
    cairn_deallocate(&caller->remote.desc.allocator, (char *)caller->client_desc.ca_file);
    cairn_buffer_free(&caller->authority);
    cairn_buffer_free(&caller->prefix);
    cairn_buffer_free(&caller->request);
    cairn_buffer_free(&caller->reply);
    cairn_compressor_free(&caller->compressor);
    cairn_buffer_free(&caller->packed_request);
    cairn_buffer_free(&caller->packed_reply);
    cairn_buffer_free(&caller->url);
    cairn_buffer_free(&caller->authorization);
}

static cairn_buffer *emptied(cairn_buffer *buffer) {
    buffer->size = 0;
    buffer->failed = false;
    return buffer;
}

cairn_buffer *cairn_caller_begin(cairn_caller *caller, size_t keys) {
    cairn_cbor_write_head(emptied(&caller->request), CAIRN_CBOR_MAP, keys);
    return &caller->request;
}

cairn_status cairn_caller_refuse(int status, cairn_bytes text, cairn_error *error) {
    const uint8_t *end = text.size ? memchr(text.data, '\n', text.size) : NULL;
    int size = (int)cairn_smaller(end ? (size_t)(end - text.data) : text.size, 480);
    cairn_status kind = CAIRN_ERROR_IO;
    if (status == 401 || status == 403) {
        kind = CAIRN_ERROR_DENIED;
    } else if (status == 409) {
        kind = CAIRN_ERROR_STATE;
    } else if (status == 413) {
        kind = CAIRN_ERROR_LIMIT;
    }
    return CAIRN_FAIL(error, kind, "%.*s%s(HTTP %d)", size, size ? (const char *)text.data : "",
                      size ? " " : "it does not answer as a Cairn server does ", status);
}

static cairn_status exchange(cairn_caller *caller, cairn_http_call *call, const char *route,
                             int *status, cairn_error *error) {
    const char *address = caller->remote.address;
    cairn_buffer *url = emptied(&caller->url);
    cairn_buffer_append(url, address, strcspn(address, "/") + 2);
    cairn_buffer_append(url, caller->authority.data, caller->authority.size);
    cairn_buffer_append(url, caller->prefix.data, caller->prefix.size);
    cairn_buffer_append_text(url, route);
    call->url = cairn_buffer_terminate(url);
    call->max_reply = MAX_REPLY;
    CAIRN_TRY(cairn_buffer_status(url, error));
    CAIRN_TRY(cairn_http_send(caller->client, call, status, emptied(&caller->reply), error));
    if (!cairn_bytes_equal(cairn_http_reply_header(caller->client, "content-encoding"),
                           cairn_text("zstd"))) {
        return CAIRN_OK;
    }
    cairn_buffer packed = caller->reply;
    caller->reply = caller->packed_reply;
    caller->packed_reply = packed;
    return cairn_decompress_frames(&caller->compressor, cairn_buffer_bytes(&packed), MAX_REPLY,
                                   emptied(&caller->reply), error);
}

typedef struct attempts {
    int64_t started;
    int64_t waited;
    unsigned breaks;
} attempts;

/* Any request may be made twice. It is, after a pause if the server is busy, and at once if the
 * connection broke, until the caller's patience is at an end. */
static bool tries_again(const cairn_caller *caller, cairn_status outcome, int status,
                        attempts *made) {
    int64_t patience = caller->client_desc.timeout;
    if (outcome != CAIRN_OK) {
        return outcome == CAIRN_ERROR_IO && made->breaks++ < MAX_BREAKS &&
               cairn_net_now() - made->started < patience;
    }
    int64_t pause = made->waited + FIRST_PAUSE;
    pause = pause < LONGEST_PAUSE ? pause : LONGEST_PAUSE;
    if ((status != 429 && status != 503) || made->waited + pause > patience) {
        return false;
    }
    cairn_net_sleep(pause);
    made->waited += pause;
    return true;
}

static cairn_status check_status(const cairn_caller *caller, int status, cairn_error *error) {
    cairn_bytes type = cairn_http_reply_header(caller->client, "content-type");
    bool is_text = type.size >= 10 && memcmp(type.data, "text/plain", 10) == 0;
    cairn_bytes text = is_text ? cairn_buffer_bytes(&caller->reply) : cairn_text("");
    return status == 200 ? CAIRN_OK : cairn_caller_refuse(status, text, error);
}

cairn_status cairn_caller_finish(cairn_fields *reply) {
    cairn_fields_close(reply);
    if (cairn_cbor_finish(reply->in) != CAIRN_OK) {
        cairn_error_prefix(reply->in->error, "its reply is not a Cairn server's: ");
    }
    return reply->in->status;
}

static cairn_status get_challenge(cairn_caller *caller, cairn_error *error) {
    int status = 0;
    attempts made = {.started = cairn_net_now()};
    cairn_status outcome;
    do {
        outcome =
            exchange(caller, &(cairn_http_call){.method = "GET"}, "/v1/challenge", &status, error);
    } while (tries_again(caller, outcome, status, &made));
    CAIRN_TRY(outcome);
    CAIRN_TRY(check_status(caller, status, error));
    cairn_cursor in = cairn_cursor_over(cairn_buffer_bytes(&caller->reply), error);
    cairn_fields fields = cairn_fields_open(&in);
    cairn_fields_require(&fields, "challenge");
    cairn_wire_read_exactly(&in, &caller->challenge, sizeof caller->challenge);
    CAIRN_TRY(cairn_caller_finish(&fields));
    caller->count = 1;
    return CAIRN_OK;
}

cairn_status cairn_caller_prove(cairn_caller *caller, const char *route, cairn_bytes body,
                                cairn_buffer *text, cairn_error *error) {
    if (!caller->count) {
        CAIRN_TRY(get_challenge(caller, error));
    }
    cairn_claim claim = {cairn_cid_of(CAIRN_CODEC_RAW, body), caller->host, caller->count++, route,
                         caller->challenge};
    return cairn_proof_write(caller->remote.desc.key, &claim, text, error);
}

cairn_status cairn_caller_post(cairn_caller *caller, const char *route, cairn_cursor *reply,
                               cairn_error *error) {
    CAIRN_TRY(cairn_buffer_status(&caller->request, error));
    cairn_bytes body = cairn_buffer_bytes(&caller->request);
    bool is_packed =
        cairn_wire_compress(&caller->compressor, emptied(&caller->packed_request), &body);
    int status = 0;
    attempts made = {.started = cairn_net_now()};
    cairn_status outcome;
    bool is_stale;
    do {
        bool had_challenge = caller->count != 0;
        cairn_buffer_append_text(emptied(&caller->authorization), "Authorization: Cairn ");
        CAIRN_TRY(cairn_caller_prove(caller, route, body, &caller->authorization, error));
        const char *headers[] = {cairn_buffer_terminate(&caller->authorization),
                                 "Accept-Encoding: zstd",
                                 is_packed ? "Content-Encoding: zstd" : NULL};
        CAIRN_TRY(cairn_buffer_status(&caller->authorization, error));
        cairn_http_call call = {.method = "POST",
                                .headers = headers,
                                .header_count = sizeof headers / sizeof *headers,
                                .body = body};
        outcome = exchange(caller, &call, route, &status, error);
        caller->count = status == 401 ? 0 : caller->count;
        is_stale = status == 401 && had_challenge;
    } while (is_stale || tries_again(caller, outcome, status, &made));
    CAIRN_TRY(outcome);
    *reply = cairn_cursor_over(cairn_buffer_bytes(&caller->reply), error);
    return check_status(caller, status, error);
}
