/* An HTTP client that keeps its connection, over libcurl. */
#include "net/http_client.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "net/address.h"

#include <curl/curl.h>
#include <limits.h>
#if defined(__linux__)
#include <dlfcn.h>
#endif

enum {
    LEAST_SPEED = 1000, /* Bytes a second. */
    READ_SIZE = 64 << 10
};

/* clang-format off */
#define FUNCTIONS(X)                                                                               \
    X(global_init, CURLcode, (long))                                                               \
    X(global_cleanup, void, (void))                                                                \
    X(easy_init, CURL *, (void))                                                                   \
    X(easy_cleanup, void, (CURL *))                                                                \
    X(easy_reset, void, (CURL *))                                                                  \
    X(easy_setopt, CURLcode, (CURL *, CURLoption, ...))                                            \
    X(easy_getinfo, CURLcode, (CURL *, CURLINFO, ...))                                             \
    X(easy_perform, CURLcode, (CURL *))                                                            \
    X(easy_strerror, const char *, (CURLcode))                                                     \
    X(easy_send, CURLcode, (CURL *, const void *, size_t, size_t *))                               \
    X(easy_recv, CURLcode, (CURL *, void *, size_t, size_t *))                                     \
    X(slist_append, struct curl_slist *, (struct curl_slist *, const char *))                      \
    X(slist_free_all, void, (struct curl_slist *))                                                 \
    X(strnequal, int, (const char *, const char *, size_t))
/* clang-format on */

typedef struct libcurl {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): these are parts of a declaration. */
#define DECLARE(name, result, parameters) result(*name) parameters;
    FUNCTIONS(DECLARE)
} libcurl;

#define SET(client, option, value) (void)(client)->lib.easy_setopt((client)->curl, option, value)

#if defined(__linux__)

/* A distribution's libcurl needs some thirty libraries, whose loading would take most commands
 * several times as long as their work. So it is loaded when it is wanted, and then stays. */
static cairn_status load(libcurl *lib, cairn_error *error) {
    void *library = dlopen("libcurl.so.4", RTLD_LAZY);
    library = library ? library : dlopen("libcurl-gnutls.so.4", RTLD_LAZY);
    void *found = library;
#define FIND(name, result, parameters)                                                             \
    found = found ? dlsym(library, "curl_" #name) : NULL;                                          \
    memcpy(&lib->name, &found, sizeof found);
    FUNCTIONS(FIND)
    return found ? CAIRN_OK : CAIRN_FAIL(error, CAIRN_ERROR_STATE, "libcurl is not installed");
}

#else

static cairn_status load(libcurl *lib, cairn_error *error) {
    (void)error;
#define NAME(name, result, parameters) curl_##name,
    *lib = (libcurl){FUNCTIONS(NAME)};
    return CAIRN_OK;
}

#endif

struct cairn_http_client {
    libcurl lib;
    cairn_http_client_desc desc;
    CURL *curl;
    cairn_buffer headers; /* Of the last reply. libcurl limits their size. */
    cairn_buffer *reply;
    size_t room;
    bool is_reply_too_long;
    cairn_socket bare;
    char failure[CURL_ERROR_SIZE];
};

cairn_status cairn_http_client_new(const cairn_http_client_desc *desc, cairn_http_client **client,
                                   cairn_error *error) {
    libcurl lib;
    CAIRN_TRY(load(&lib, error));
    cairn_http_client *made = cairn_allocate_zeroed(&desc->allocator, 1, sizeof *made);
    if (!made || lib.global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK) {
        cairn_deallocate(&desc->allocator, made);
        return CAIRN_FAIL_MEMORY(error);
    }
    made->desc = *desc;
    made->desc.timeout = desc->timeout ? desc->timeout : CAIRN_HTTP_DEFAULT_PATIENCE;
    made->desc.ca_file =
        desc->ca_file ? cairn_duplicate(&desc->allocator, cairn_text(desc->ca_file)) : NULL;
    made->headers.allocator = desc->allocator;
    made->lib = lib;
    made->curl = lib.easy_init();
    if (!made->curl || (desc->ca_file && !made->desc.ca_file)) {
        cairn_http_client_free(made);
        return CAIRN_FAIL_MEMORY(error);
    }
    *client = made;
    return CAIRN_OK;
}

void cairn_http_client_free(cairn_http_client *client) {
    if (client) {
        cairn_allocator allocator = client->desc.allocator;
        client->lib.easy_cleanup(client->curl);
        client->lib.global_cleanup();
        cairn_buffer_free(&client->headers);
        cairn_deallocate(&allocator, (char *)client->desc.ca_file);
        cairn_deallocate(&allocator, client);
    }
}

static void count(const cairn_http_client *client, uint64_t sent, uint64_t received) {
    if (client->desc.traffic) {
        client->desc.traffic->sent += sent;
        client->desc.traffic->received += received;
    }
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the type is libcurl's. */
static int count_wire(CURL *curl, curl_infotype kind, char *bytes, size_t size, void *client) {
    (void)curl;
    (void)bytes;
    count(client, kind == CURLINFO_HEADER_OUT || kind == CURLINFO_DATA_OUT ? size : 0,
          kind == CURLINFO_HEADER_IN || kind == CURLINFO_DATA_IN ? size : 0);
    return 0;
}

static size_t take_header(char *bytes, size_t one, size_t size, void *context) {
    cairn_http_client *client = context;
    cairn_buffer_append(&client->headers, bytes, one * size);
    return client->headers.failed || client->headers.size > READ_SIZE ? 0 : size;
}

static size_t take_body(char *bytes, size_t one, size_t size, void *context) {
    cairn_http_client *client = context;
    client->is_reply_too_long = one * size > client->room;
    if (client->is_reply_too_long) {
        return 0;
    }
    client->room -= size;
    cairn_buffer_append(client->reply, bytes, size);
    return client->reply->failed ? 0 : size;
}

static bool is_on_loopback(const cairn_http_client *client, const char *url) {
    cairn_buffer authority = {.allocator = client->desc.allocator};
    char host[CAIRN_HOST_SIZE];
    uint16_t port;
    bool is_loopback = cairn_url_split(url, &authority, NULL, NULL) == CAIRN_OK &&
                       cairn_address_split((const char *)authority.data, host, &port) &&
                       cairn_host_is_loopback(host);
    cairn_buffer_free(&authority);
    return is_loopback;
}

static void aim(cairn_http_client *client, const char *url) {
    client->lib.easy_reset(client->curl);
    client->failure[0] = '\0';
    SET(client, CURLOPT_URL, url);
#if LIBCURL_VERSION_NUM >= 0x075500
    SET(client, CURLOPT_PROTOCOLS_STR, "http,https");
#else
    SET(client, CURLOPT_PROTOCOLS, (long)(CURLPROTO_HTTP | CURLPROTO_HTTPS));
#endif
    SET(client, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    SET(client, CURLOPT_PATH_AS_IS, 1L);
    SET(client, CURLOPT_NOSIGNAL, 1L);
    SET(client, CURLOPT_ERRORBUFFER, client->failure);
    SET(client, CURLOPT_CONNECTTIMEOUT_MS, (long)client->desc.timeout);
    SET(client, CURLOPT_LOW_SPEED_LIMIT, (long)LEAST_SPEED);
    SET(client, CURLOPT_LOW_SPEED_TIME, ((long)client->desc.timeout + 999) / 1000);
    if (client->desc.ca_file) {
        SET(client, CURLOPT_CAINFO, client->desc.ca_file);
        SET(client, CURLOPT_CAPATH, (char *)NULL);
    }
    /* A proxy's loopback is not ours. */
    if (is_on_loopback(client, url)) {
        SET(client, CURLOPT_NOPROXY, "*");
    }
}

static cairn_status refuse(const cairn_http_client *client, CURLcode code, cairn_error *error) {
    const char *cause = client->failure[0] ? client->failure : client->lib.easy_strerror(code);
    switch (code) {
    case CURLE_OUT_OF_MEMORY:
        return CAIRN_FAIL_MEMORY(error);
    case CURLE_UNSUPPORTED_PROTOCOL:
    case CURLE_URL_MALFORMAT:
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "%s", cause);
    default:
        return CAIRN_FAIL(error, CAIRN_ERROR_IO, "%s", cause);
    }
}

static bool add_header(const cairn_http_client *client, struct curl_slist **headers,
                       const char *line) {
    struct curl_slist *longer = line ? client->lib.slist_append(*headers, line) : *headers;
    *headers = longer ? longer : *headers;
    return longer || !line;
}

static CURLcode perform(cairn_http_client *client, const cairn_http_call *call,
                        struct curl_slist **headers) {
    /* With no value, these keep libcurl from sending its own. Before 8.3 it would sign them. */
    bool has_headers = call->signing || (add_header(client, headers, "Expect:") &&
                                         add_header(client, headers, "Accept:"));
    bool has_type = false;
    for (size_t i = 0; i < call->header_count; i++) {
        has_headers = has_headers && add_header(client, headers, call->headers[i]);
        has_type = has_type || (call->headers[i] && !strncmp(call->headers[i], "Content-Type", 12));
    }
    if (strcmp(call->method, "POST") == 0 || strcmp(call->method, "PUT") == 0) {
        has_headers =
            has_headers &&
            (has_type || add_header(client, headers, "Content-Type: application/octet-stream"));
        SET(client, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)call->body.size);
        SET(client, CURLOPT_POSTFIELDS, call->body.size ? (const char *)call->body.data : "");
    }
    SET(client, CURLOPT_NOBODY, (long)(strcmp(call->method, "HEAD") == 0));
    SET(client, CURLOPT_CUSTOMREQUEST, call->method);
    SET(client, CURLOPT_HTTPHEADER, *headers);
    SET(client, CURLOPT_HEADERFUNCTION, take_header);
    SET(client, CURLOPT_HEADERDATA, client);
    SET(client, CURLOPT_WRITEFUNCTION, take_body);
    SET(client, CURLOPT_WRITEDATA, client);
    SET(client, CURLOPT_DEBUGFUNCTION, count_wire);
    SET(client, CURLOPT_DEBUGDATA, client);
    SET(client, CURLOPT_VERBOSE, 1L);
    if (call->signing) {
        SET(client, CURLOPT_AWS_SIGV4, call->signing);
        SET(client, CURLOPT_USERNAME, call->access_key);
        SET(client, CURLOPT_PASSWORD, call->secret_key);
    }
    return has_headers ? client->lib.easy_perform(client->curl) : CURLE_OUT_OF_MEMORY;
}

cairn_status cairn_http_send(cairn_http_client *client, const cairn_http_call *call, int *status,
                             cairn_buffer *reply, cairn_error *error) {
    size_t start = reply->size;
    client->headers.size = 0;
    client->headers.failed = false;
    client->reply = reply;
    client->room = call->max_reply;
    client->is_reply_too_long = false;
    if (client->desc.traffic) {
        client->desc.traffic->requests++;
    }
    aim(client, call->url);
    struct curl_slist *headers = NULL;
    CURLcode code = perform(client, call, &headers);
    client->lib.slist_free_all(headers);
    long answered = 0;
    (void)client->lib.easy_getinfo(client->curl, CURLINFO_RESPONSE_CODE, &answered);
    *status = (int)answered;
    if (code == CURLE_OK) {
        return CAIRN_OK;
    }
    cairn_buffer_roll_back(reply, start);
    if (client->is_reply_too_long) {
        return CAIRN_FAIL(error, CAIRN_ERROR_LIMIT, "the reply is over %zu bytes", call->max_reply);
    }
    return refuse(client, reply->failed || client->headers.failed ? CURLE_OUT_OF_MEMORY : code,
                  error);
}

cairn_bytes cairn_http_reply_header(const cairn_http_client *client, const char *name) {
    size_t name_size = strlen(name);
    cairn_bytes rest = cairn_buffer_bytes(&client->headers);
    for (const uint8_t *end; rest.size && (end = memchr(rest.data, '\n', rest.size)) != NULL;) {
        const uint8_t *line = rest.data;
        rest = cairn_bytes_at(end + 1, rest.size - (size_t)(end + 1 - line));
        if ((size_t)(end - line) > name_size && line[name_size] == ':' &&
            client->lib.strnequal((const char *)line, name, name_size)) {
            for (line += name_size + 1; line < end && *line <= ' '; line++) {
            }
            for (; end > line && end[-1] <= ' '; end--) {
            }
            return cairn_bytes_at(line, (size_t)(end - line));
        }
    }
    return cairn_text("");
}

/* ---- A bare connection ---- */

cairn_status cairn_http_connect(cairn_http_client *client, const char *url, cairn_error *error) {
    aim(client, url);
    SET(client, CURLOPT_CONNECT_ONLY, 1L);
    SET(client, CURLOPT_HTTPPROXYTUNNEL, 1L);
    CURLcode code = client->lib.easy_perform(client->curl);
    curl_socket_t socket = CURL_SOCKET_BAD;
    if (code == CURLE_OK) {
        code = client->lib.easy_getinfo(client->curl, CURLINFO_ACTIVESOCKET, &socket);
    }
    client->bare = (cairn_socket)socket;
    return code == CURLE_OK ? CAIRN_OK : refuse(client, code, error);
}

cairn_status cairn_http_write(cairn_http_client *client, cairn_bytes bytes, cairn_error *error) {
    while (bytes.size) {
        size_t sent = 0;
        CURLcode code = client->lib.easy_send(client->curl, bytes.data, bytes.size, &sent);
        if (code == CURLE_AGAIN) {
            cairn_socket_watch watch = {.socket = client->bare, .wants_room = true};
            cairn_sockets_wait(&watch, 1, (int)cairn_smaller(client->desc.timeout, INT_MAX));
            code = watch.is_ready ? CURLE_OK : CURLE_OPERATION_TIMEDOUT;
        }
        if (code != CURLE_OK) {
            return refuse(client, code, error);
        }
        count(client, sent, 0);
        bytes = cairn_bytes_at(bytes.data + sent, bytes.size - sent);
    }
    return CAIRN_OK;
}

cairn_status cairn_http_read(cairn_http_client *client, int64_t wait, cairn_buffer *bytes,
                             cairn_error *error) {
    uint8_t *room = cairn_buffer_reserve(bytes, READ_SIZE);
    if (!room) {
        return CAIRN_FAIL_MEMORY(error);
    }
    /* TLS may hold bytes that the socket no longer shows, so the wait comes second. */
    size_t size = 0;
    CURLcode code = client->lib.easy_recv(client->curl, room, READ_SIZE, &size);
    if (code == CURLE_AGAIN && wait > 0) {
        cairn_socket_watch watch = {.socket = client->bare, .wants_input = true};
        cairn_sockets_wait(&watch, 1, wait < INT_MAX ? (int)wait : INT_MAX);
        code = client->lib.easy_recv(client->curl, room, READ_SIZE, &size);
    }
    if (code == CURLE_AGAIN) {
        return CAIRN_OK;
    }
    if (code != CURLE_OK) {
        return refuse(client, code, error);
    }
    bytes->size += size;
    count(client, 0, size);
    return size ? CAIRN_OK : CAIRN_FAIL(error, CAIRN_ERROR_IO, "the server closed the connection");
}

/* ---- URLs ---- */

static cairn_status end_text(cairn_buffer *text, cairn_error *error) {
    (void)cairn_buffer_terminate(text);
    return cairn_buffer_status(text, error);
}

cairn_status cairn_url_split(const char *url, cairn_buffer *authority, cairn_buffer *path,
                             cairn_error *error) {
    const char *start = strstr(url, "://");
    start = start ? start + 3 : "";
    size_t size = strcspn(start, "/");
    bool is_plain = size > 0 && !memchr(start, '@', size);
    for (const char *at = start; *at && is_plain; at++) {
        is_plain = *at > ' ' && *at < 0x7f && (!path || (*at != '?' && *at != '#'));
    }
    if (!is_plain) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT,
                          "the address must be http(s)://HOST[:PORT][/PATH], in ASCII");
    }
    cairn_buffer_append(authority, start, size);
    CAIRN_TRY(end_text(authority, error));
    if (!path) {
        return CAIRN_OK;
    }
    size_t path_size = strlen(start + size);
    while (path_size && start[size + path_size - 1] == '/') {
        path_size--;
    }
    cairn_buffer_append(path, start + size, path_size);
    return end_text(path, error);
}
