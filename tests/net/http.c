/* The wrappers of CivetWeb and libcurl, against each other. */
#include "net/team.h"

#include "base/buffer.h"
#include "net/http_client.h"
#include "net/http_server.h"

#include <stdio.h>

enum {
    MAX_BODY = 3 << 20
};

static void echo(void *context, cairn_http_request *request) {
    (void)context;
    cairn_buffer body = {0};
    cairn_buffer_append_text(&body, request->query);
    cairn_status status = cairn_http_read_body(request, MAX_BODY, &body, NULL);
    if (strcmp(request->path, "/forget") != 0) {
        cairn_http_reply(request, status == CAIRN_OK ? 200 : 413, "X-Echo:  yes \r\n",
                         status == CAIRN_OK ? cairn_buffer_bytes(&body) : cairn_text(""));
    }
    cairn_buffer_free(&body);
}

static void keep_line(void *context, const char *line) {
    (void)snprintf(context, 512, "%s", line);
}

typedef struct pair {
    cairn_http_server *server;
    cairn_http_client *client;
    cairn_buffer reply;
    cairn_error error;
    int status;
    char line[512];
} pair;

static int start_pair(void **state) {
    static pair both;
    both = (pair){0};
    cairn_http_server_desc desc = {
        .max_connections = 4, .handle = echo, .log = keep_line, .context = both.line};
    assert_ok(cairn_http_server_new(&desc, &both.server, &both.error), &both.error);
    assert_ok(cairn_http_client_new(&(cairn_http_client_desc){0}, &both.client, &both.error),
              &both.error);
    *state = &both;
    return 0;
}

static int stop_pair(void **state) {
    pair *both = *state;
    cairn_http_server_free(both->server);
    cairn_http_client_free(both->client);
    cairn_buffer_free(&both->reply);
    return 0;
}

static cairn_status post(pair *both, const char *path, cairn_bytes body, size_t max_reply) {
    char url[200];
    (void)snprintf(url, sizeof url, "%s%s", cairn_http_server_url(both->server), path);
    both->reply.size = 0;
    cairn_http_call call = {.method = "POST", .url = url, .body = body, .max_reply = max_reply};
    return cairn_http_send(both->client, &call, &both->status, &both->reply, &both->error);
}

static void bodies_of_any_size_come_back_whole(void **state) {
    pair *both = *state;
    static uint8_t body[MAX_BODY];
    uint64_t seed = 1;
    for (size_t at = 0; at < sizeof body; at++) {
        body[at] = (uint8_t)random_next(&seed);
    }
    const size_t sizes[] = {0, 1, 4000, 4096, 65536, 65537, MAX_BODY};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        cairn_bytes sent = cairn_bytes_at(body, sizes[i]);
        assert_ok(post(both, "/", sent, MAX_BODY), &both->error);
        assert_int_equal(both->status, 200);
        assert_true(cairn_bytes_equal(cairn_buffer_bytes(&both->reply), sent));
    }
    assert_true(
        cairn_bytes_equal(cairn_http_reply_header(both->client, "x-echo"), cairn_text("yes")));
    assert_int_equal(cairn_http_reply_header(both->client, "x-ech").size, 0);
}

static void each_side_refuses_a_body_over_its_limit(void **state) {
    pair *both = *state;
    static uint8_t body[MAX_BODY + 1];
    assert_ok(post(both, "/", cairn_bytes_at(body, sizeof body), 10), &both->error);
    assert_int_equal(both->status, 413);
    assert_refused(post(both, "/", cairn_bytes_at(body, 11), 10), &both->error, CAIRN_ERROR_LIMIT,
                   "over 10 bytes");
    assert_ok(post(both, "/?a=%20", cairn_text(""), 10), &both->error);
    assert_string_equal(cairn_buffer_terminate(&both->reply), "a=%20");
}

static void the_log_has_no_control_characters_and_no_query(void **state) {
    pair *both = *state;
    assert_ok(post(both, "/a%0Ab%1B?secret", cairn_text("abc"), 100), &both->error);
    assert_non_null(strstr(both->line, "127.0.0.1 POST /a\\x0ab\\x1b 200 in=3 out=9 ms="));
    assert_null(strstr(both->line, "secret"));
    assert_ok(post(both, "/forget", cairn_text(""), 100), &both->error);
    assert_int_equal(both->status, 500);
}

static void a_bad_or_taken_address_is_refused(void **state) {
    pair *both = *state;
    cairn_http_server *other = NULL;
    cairn_http_server_desc desc = {.handle = echo};
    const char *const bad[] = {"127.0.0.1:65536", "127.0.0.1:x", "[::1", "127.0.0.1:", "::1"};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        desc.listen = bad[i];
        assert_refused(cairn_http_server_new(&desc, &other, &both->error), &both->error,
                       CAIRN_ERROR_ARGUMENT, "is not ADDRESS:PORT");
    }
    desc.listen = cairn_http_server_url(both->server) + strlen("http://");
    assert_refused(cairn_http_server_new(&desc, &other, &both->error), &both->error, CAIRN_ERROR_IO,
                   "cannot listen on 127.0.0.1");
}

int run_http_tests(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bodies_of_any_size_come_back_whole),
        cmocka_unit_test(each_side_refuses_a_body_over_its_limit),
        cmocka_unit_test(the_log_has_no_control_characters_and_no_query),
        cmocka_unit_test(a_bad_or_taken_address_is_refused),
    };
    return cmocka_run_group_tests(tests, start_pair, stop_pair);
}
