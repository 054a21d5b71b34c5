/* The objects under one prefix of an S3-compatible bucket. */
#include "net/s3/bucket.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "cairn/blocks.h"
#include "net/s3/xml.h"
#include "net/tls.h"

#include <stdio.h>

#define HASH_HEADER "x-amz-content-sha256: "

enum {
    FIRST_PAUSE = 100, /* Milliseconds. */
    LONGEST_PAUSE = 10000,
    MAX_COMPLAINT_SIZE = 64 << 10,
    MAX_PAGE_SIZE = 8 << 20
};

cairn_status cairn_bucket_open(cairn_bucket *bucket, const cairn_allocator *allocator,
                               const char *address, cairn_http_client_desc http,
                               cairn_error *error) {
    *bucket = (cairn_bucket){.allocator = allocator,
                             .timeout = http.timeout ? http.timeout : CAIRN_HTTP_DEFAULT_PATIENCE,
                             .url.allocator = *allocator,
                             .reply.allocator = *allocator};
    CAIRN_TRY(cairn_s3_settings_read(allocator, address, &bucket->settings, error));
    http.ca_file = http.ca_file ? http.ca_file : bucket->settings.ca_file;
    return cairn_http_client_new(&http, &bucket->client, error);
}

void cairn_bucket_close(cairn_bucket *bucket) {
    cairn_http_client_free(bucket->client);
    cairn_s3_settings_free(&bucket->settings);
    cairn_buffer_free(&bucket->url);
    cairn_buffer_free(&bucket->reply);
}

/* ---- Requests ---- */

typedef struct complaint {
    char code[64];
    char message[256];
} complaint;

static void read_complaint(void *context, const char *name, const char *text) {
    complaint *self = context;
    if (strcmp(name, "Code") == 0) {
        (void)snprintf(self->code, sizeof self->code, "%s", text);
    } else if (strcmp(name, "Message") == 0) {
        (void)snprintf(self->message, sizeof self->message, "%s", text);
    }
}

/* Turns an answer other than success into an error. */
static cairn_status refuse(cairn_bucket *bucket, int answer, bool *may_pass, cairn_error *error) {
    complaint told = {"", ""};
    (void)cairn_xml_read(bucket->allocator, cairn_buffer_bytes(&bucket->reply), "Error",
                         read_complaint, &told, NULL);
    *may_pass = answer == 408 || answer == 429 || (answer >= 500 && answer != 501) ||
                strcmp(told.code, "RequestTimeout") == 0 ||
                strcmp(told.code, "OperationAborted") == 0;
    if (strcmp(told.code, "NoSuchBucket") == 0) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "there is no such bucket; make it first");
    }
    cairn_bytes region = cairn_http_reply_header(bucket->client, "x-amz-bucket-region");
    if (region.size && (answer / 100 == 3 || answer == 400) && !*may_pass) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT,
                          "the bucket answered %d %s; it is in AWS_REGION %.*s", answer, told.code,
                          (int)region.size, (const char *)region.data);
    }
    bool is_denied = answer == 401 || answer == 403;
    cairn_status status = is_denied       ? CAIRN_ERROR_DENIED
                          : answer == 404 ? CAIRN_ERROR_NOT_FOUND
                                          : CAIRN_ERROR_IO;
    return CAIRN_FAIL(error, status, "the bucket answered %d%s%s%s%s%s", answer,
                      *told.code ? " " : "", told.code, *told.message ? ": " : "", told.message,
                      is_denied && !bucket->settings.signing.size
                          ? "; AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY are not set"
                          : "");
}

/* Between half of a doubling span and all of it, so that writers who failed together part ways. */
static int64_t choose_pause(const cairn_bucket *bucket, unsigned attempt) {
    size_t span =
        cairn_smaller((size_t)FIRST_PAUSE << cairn_smaller(attempt - 1, 16), LONGEST_PAUSE);
    uint16_t chance = 0;
    (void)cairn_random_bytes(&chance, sizeof chance, NULL);
    size_t pause = span / 2 + chance % (span / 2 + 1);

    cairn_bytes asked = cairn_http_reply_header(bucket->client, "retry-after");
    size_t seconds = 0;
    for (size_t i = 0; i < asked.size && asked.data[i] >= '0' && asked.data[i] <= '9'; i++) {
        seconds = cairn_smaller(seconds * 10 + asked.data[i] - '0', LONGEST_PAUSE / 1000);
    }
    return (int64_t)(seconds * 1000 > pause ? seconds * 1000 : pause);
}

static cairn_status send_until_settled(cairn_bucket *bucket, const cairn_http_call *call,
                                       cairn_error *error) {
    int64_t deadline = 0;
    for (unsigned attempt = 1;; attempt++) {
        int answer = 0;
        bucket->reply.size = 0;
        bucket->reply.failed = false;
        cairn_status status = cairn_http_send(bucket->client, call, &answer, &bucket->reply, error);
        bool may_pass = status == CAIRN_ERROR_IO;
        if (status == CAIRN_OK && answer / 100 != 2) {
            status = refuse(bucket, answer, &may_pass, error);
        }
        if (!may_pass) {
            return status;
        }
        /* Otherwise a silent server would cost a whole timeout for each attempt. */
        deadline = deadline ? deadline : cairn_net_now() + bucket->timeout;
        if (attempt == bucket->settings.max_attempts || cairn_net_now() >= deadline) {
            cairn_error_prefix(error, "after %u attempt%s: ", attempt, attempt > 1 ? "s" : "");
            return status;
        }
        cairn_net_sleep(choose_pause(bucket, attempt));
    }
}

/* To `bucket->url`. The store checks the body against the hash that is signed. */
static cairn_status request(cairn_bucket *bucket, const char *method, cairn_bytes body,
                            size_t max_reply, cairn_error *error) {
    const cairn_s3_settings *settings = &bucket->settings;
    cairn_cid hash = cairn_cid_of(CAIRN_CODEC_RAW, body);
    char hash_header[sizeof HASH_HEADER + 2 * sizeof hash.digest] = HASH_HEADER;
    for (size_t i = 0; i < sizeof hash.digest; i++) {
        (void)snprintf(hash_header + sizeof HASH_HEADER - 1 + 2 * i, 3, "%02x", hash.digest[i]);
    }
    const char *headers[] = {hash_header, (const char *)settings->token_header.data};
    cairn_http_call call = {.method = method,
                            .url = cairn_buffer_terminate(&bucket->url),
                            .headers = headers,
                            .header_count = sizeof headers / sizeof *headers,
                            .body = body,
                            .max_reply =
                                max_reply > MAX_COMPLAINT_SIZE ? max_reply : MAX_COMPLAINT_SIZE,
                            .signing = (const char *)settings->signing.data,
                            .access_key = (const char *)settings->access_key.data,
                            .secret_key = (const char *)settings->secret_key.data};
    CAIRN_TRY(cairn_buffer_status(&bucket->url, error));
    return send_until_settled(bucket, &call, error);
}

static void start_url(cairn_bucket *bucket) {
    bucket->url.size = 0;
    bucket->url.failed = false;
    cairn_buffer_append(&bucket->url, bucket->settings.url.data, bucket->settings.url.size);
    cairn_buffer_append_byte(&bucket->url, '/');
}

static cairn_status request_object(cairn_bucket *bucket, const char *method, const char *key,
                                   cairn_bytes body, size_t max_reply, cairn_error *error) {
    start_url(bucket);
    cairn_s3_escape(&bucket->url, cairn_buffer_bytes(&bucket->settings.prefix), true);
    cairn_s3_escape(&bucket->url, cairn_text(key), true);
    cairn_status status = request(bucket, method, body, max_reply, error);
    if (status != CAIRN_OK) {
        cairn_error_prefix(error, "%s %s: ", method, key);
    }
    return status;
}

cairn_status cairn_bucket_get(cairn_bucket *bucket, const char *key, size_t max_size,
                              cairn_bytes *body, cairn_error *error) {
    cairn_status status = request_object(bucket, "GET", key, (cairn_bytes){0}, max_size, error);
    *body = cairn_buffer_bytes(&bucket->reply);
    return status;
}

cairn_status cairn_bucket_find(cairn_bucket *bucket, const char *key, cairn_error *error) {
    return request_object(bucket, "HEAD", key, (cairn_bytes){0}, 0, error);
}

cairn_status cairn_bucket_put(cairn_bucket *bucket, const char *key, cairn_bytes body,
                              cairn_error *error) {
    return request_object(bucket, "PUT", key, body, 0, error);
}

/* ---- Listings ---- */

typedef struct listing {
    cairn_buffer start; /* Of every key that is asked for. */
    cairn_buffer token; /* For the next page. */
    bool is_truncated;
    cairn_buffer *names;
} listing;

static void read_listing(void *context, const char *name, const char *text) {
    listing *self = context;
    if (strcmp(name, "Key") == 0 &&
        strncmp(text, (const char *)self->start.data, self->start.size) == 0) {
        text += self->start.size;
        cairn_buffer_append(self->names, text, strlen(text) + 1);
    } else if (strcmp(name, "NextContinuationToken") == 0) {
        cairn_buffer_append_text(&self->token, text);
    } else if (strcmp(name, "IsTruncated") == 0) {
        self->is_truncated = strcmp(text, "true") == 0;
    }
}

/* libcurl before 8.3 signs a query as it stands, so its parameters are in order. */
static cairn_status list_page(cairn_bucket *bucket, listing *self, cairn_error *error) {
    start_url(bucket);
    cairn_buffer_append_byte(&bucket->url, '?');
    if (self->token.size) {
        cairn_buffer_append_text(&bucket->url, "continuation-token=");
        cairn_s3_escape(&bucket->url, cairn_buffer_bytes(&self->token), false);
        cairn_buffer_append_byte(&bucket->url, '&');
    }
    cairn_buffer_append_text(&bucket->url, "list-type=2&prefix=");
    cairn_s3_escape(&bucket->url, cairn_buffer_bytes(&self->start), false);
    self->token.size = 0;
    self->is_truncated = false;
    CAIRN_TRY(request(bucket, "GET", (cairn_bytes){0}, MAX_PAGE_SIZE, error));
    CAIRN_TRY(cairn_xml_read(bucket->allocator, cairn_buffer_bytes(&bucket->reply),
                             "ListBucketResult", read_listing, self, error));
    CAIRN_TRY(cairn_buffer_status(&self->token, error));
    if (self->is_truncated && !self->token.size) {
        return CAIRN_FAIL(error, CAIRN_ERROR_FORMAT, "a page does not say where the next starts");
    }
    return cairn_buffer_status(self->names, error);
}

cairn_status cairn_bucket_list(cairn_bucket *bucket, const char *folder, size_t max_pages,
                               cairn_buffer *names, cairn_error *error) {
    listing self = {.start.allocator = *bucket->allocator,
                    .token.allocator = *bucket->allocator,
                    .is_truncated = true,
                    .names = names};
    cairn_buffer_append(&self.start, bucket->settings.prefix.data, bucket->settings.prefix.size);
    cairn_buffer_append_text(&self.start, folder);
    (void)cairn_buffer_terminate(&self.start);
    cairn_status status = cairn_buffer_status(&self.start, error);
    for (size_t page = 0; status == CAIRN_OK && self.is_truncated; page++) {
        status = page < max_pages
                     ? list_page(bucket, &self, error)
                     : CAIRN_FAIL(error, CAIRN_ERROR_LIMIT, "it has over %zu pages", max_pages);
    }
    if (status != CAIRN_OK) {
        cairn_error_prefix(error, "listing %s: ", folder);
    }
    cairn_buffer_free(&self.start);
    cairn_buffer_free(&self.token);
    return status;
}
