/* A libcurl whose replies are given in advance. */
#include "fuzz.h"
#include "outer/wires.h"

#pragma GCC visibility push(default)
#include <curl/curl.h>
#pragma GCC visibility pop

#include <stdarg.h>
#include <stdlib.h>
#include <strings.h>

static cairn_bytes const *next_reply;
static size_t replies_left;

typedef struct handle {
    curl_write_callback take_header;
    curl_write_callback take_body;
    void *context;
    long status;
} handle;

void replies_come_from(const cairn_bytes *replies, size_t count) {
    next_reply = replies;
    replies_left = count;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

CURL *curl_easy_init(void) {
    return calloc(1, sizeof(handle));
}

void curl_easy_reset(CURL *curl) {
    *(handle *)curl = (handle){0};
}

CURLcode(curl_easy_setopt)(CURL *curl, CURLoption option, ...) {
    handle *self = curl;
    va_list values;
    va_start(values, option);
    if (option == CURLOPT_HEADERFUNCTION) {
        self->take_header = va_arg(values, curl_write_callback);
    } else if (option == CURLOPT_WRITEFUNCTION) {
        self->take_body = va_arg(values, curl_write_callback);
    } else if (option == CURLOPT_WRITEDATA) {
        self->context = va_arg(values, void *);
    } else if (option == CURLOPT_URL) {
        /* Nothing that a reply says may break out of a request's first line. */
        fuzz_require(!strpbrk(va_arg(values, const char *), " \r\n"));
    }
    va_end(values);
    return CURLE_OK;
}

CURLcode(curl_easy_getinfo)(CURL *curl, CURLINFO wanted, ...) {
    va_list values;
    va_start(values, wanted);
    if (wanted == CURLINFO_RESPONSE_CODE) {
        *va_arg(values, long *) = ((handle *)curl)->status;
    }
    va_end(values);
    return CURLE_OK;
}

CURLcode curl_easy_perform(CURL *curl) {
    handle *self = curl;
    if (!self->take_body) {
        return CURLE_OK;
    }
    if (!replies_left) {
        return CURLE_COULDNT_CONNECT;
    }
    replies_left--;
    cairn_bytes body = *next_reply++;
    bool has_head = body.size && body.data[0] >= '1' && body.data[0] <= '5';
    cairn_bytes head = has_head ? take_until(&body, "\n\n") : cairn_text("200");
    for (size_t i = 0; i < head.size && i < 3; i++) {
        self->status = self->status * 10 + (head.data[i] & 15) % 10;
    }
    bool is_taken =
        self->take_header((char *)head.data, 1, head.size, self->context) == head.size &&
        self->take_header((char[]){'\n'}, 1, 1, self->context) == 1 &&
        self->take_body((char *)body.data, 1, body.size, self->context) == body.size;
    return is_taken ? CURLE_OK : CURLE_WRITE_ERROR;
}

CURLcode curl_easy_send(CURL *curl, const void *data, size_t size, size_t *sent) {
    (void)curl;
    (void)data;
    *sent = size;
    return CURLE_OK;
}

/* An empty part is a moment in which nothing comes. */
CURLcode curl_easy_recv(CURL *curl, void *data, size_t capacity, size_t *size) {
    (void)curl;
    if (!replies_left) {
        return CURLE_RECV_ERROR;
    }
    replies_left--;
    *size = next_reply->size < capacity ? next_reply->size : capacity;
    memcpy(data, next_reply++->data, *size);
    return *size ? CURLE_OK : CURLE_AGAIN;
}

CURLcode curl_global_init(long flags) {
    (void)flags;
    return CURLE_OK;
}

void curl_global_cleanup(void) {
}

const char *curl_easy_strerror(CURLcode code) {
    (void)code;
    return "the connection is lost";
}

struct curl_slist *curl_slist_append(struct curl_slist *list, const char *line) {
    static struct curl_slist any;
    (void)list;
    fuzz_require(!strpbrk(line, "\r\n"));
    return &any;
}

void curl_slist_free_all(struct curl_slist *list) {
    (void)list;
}

int curl_strnequal(const char *one, const char *other, size_t size) {
    return strncasecmp(one, other, size) == 0;
}

void curl_easy_cleanup(CURL *curl) {
    free(curl);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* NOLINTBEGIN(bugprone-reserved-identifier): the names are the linker's. */
void *__real_dlopen(const char *file, int mode);
void *__wrap_dlopen(const char *file, int mode);

/* The program itself exports the functions above. */
void *__wrap_dlopen(const char *file, int mode) {
    return __real_dlopen(file && strstr(file, "libcurl") ? NULL : file, mode);
}
/* NOLINTEND(bugprone-reserved-identifier) */
