/* Where a bucket is and how to sign for it. */
#include "net/s3/settings.h"

#include "base/buffer.h"
#include "base/utf8.h"
#include "net/http_client.h"

#include <stdlib.h>

#define SCHEME "s3://"
#define WORD "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"

enum {
    DEFAULT_ATTEMPTS = 6,
    MAX_ATTEMPTS = 100,
    MAX_BUCKET_SIZE = 255,
    MAX_PREFIX_SIZE = 512 /* A whole key may have 1,024 bytes. */
};

void cairn_s3_escape(cairn_buffer *out, cairn_bytes text, bool keeps_slashes) {
    static const char digits[] = "0123456789ABCDEF";
    for (size_t i = 0; i < text.size; i++) {
        uint8_t byte = text.data[i];
        if ((byte && strchr(WORD ".~", byte)) || (byte == '/' && keeps_slashes)) {
            cairn_buffer_append_byte(out, byte);
        } else {
            cairn_buffer_append(out, (char[]){'%', digits[byte >> 4], digits[byte & 15]}, 3);
        }
    }
}

/* The first of two variables that is set and not empty, or NULL. */
static const char *variable(const char *name, const char *otherwise) {
    const char *value = getenv(name);
    if (value && *value) {
        return value;
    }
    return otherwise ? variable(otherwise, NULL) : NULL;
}

static cairn_status set_text(cairn_buffer *out, const char *start, const char *middle,
                             const char *end, cairn_error *error) {
    cairn_buffer_append_text(out, start);
    cairn_buffer_append_text(out, middle);
    cairn_buffer_append_text(out, end);
    (void)cairn_buffer_terminate(out);
    return cairn_buffer_status(out, error);
}

/* Servers and proxies tidy away "." and ".." and empty steps, so that signatures then fail. */
static cairn_status read_prefix(const char *path, cairn_buffer *prefix, cairn_error *error) {
    path += strspn(path, "/");
    bool is_valid = strlen(path) <= MAX_PREFIX_SIZE && cairn_utf8_is_valid(cairn_text(path));
    for (const char *at = path; *at; at++) {
        is_valid = is_valid && (uint8_t)*at >= ' ';
    }
    while (is_valid && *(path += strspn(path, "/"))) {
        size_t size = strcspn(path, "/");
        is_valid = size > 2 || strspn(path, ".") < size;
        cairn_buffer_append(prefix, path, size);
        cairn_buffer_append_byte(prefix, '/');
        path += size;
    }
    return is_valid ? set_text(prefix, "", "", "", error)
                    : CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT,
                                 "a prefix is up to %d bytes of UTF-8, with no control character "
                                 "and no step that is . or ..",
                                 MAX_PREFIX_SIZE);
}

static cairn_status locate_at(const char *endpoint, cairn_bytes bucket, cairn_buffer *url,
                              cairn_error *error) {
    bool is_secure = strncmp(endpoint, "https://", 8) == 0;
    cairn_buffer path = {.allocator = url->allocator};
    cairn_buffer_append_text(url, is_secure ? "https://" : "http://");
    cairn_status status = is_secure || strncmp(endpoint, "http://", 7) == 0
                              ? cairn_url_split(endpoint, url, &path, error)
                              : CAIRN_ERROR_ARGUMENT;
    cairn_buffer_append(url, path.data, path.size);
    cairn_buffer_append_byte(url, '/');
    cairn_buffer_append(url, bucket.data, bucket.size);
    cairn_buffer_free(&path);
    if (status == CAIRN_ERROR_ARGUMENT) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT,
                          "AWS_ENDPOINT_URL must be http(s)://HOST[:PORT][/PATH], in ASCII");
    }
    return status == CAIRN_OK ? set_text(url, "", "", "", error) : status;
}

/* Amazon's certificates cover no name with a further dot, so such a bucket goes in the path. */
static cairn_status locate_at_amazon(const char *region, cairn_bytes bucket, cairn_buffer *url,
                                     cairn_error *error) {
    bool is_in_path = memchr(bucket.data, '.', bucket.size) != NULL;
    cairn_buffer_append_text(url, "https://");
    cairn_buffer_append(url, bucket.data, is_in_path ? 0 : bucket.size);
    CAIRN_TRY(set_text(url, is_in_path ? "s3." : ".s3.", region,
                       strncmp(region, "cn-", 3) == 0 ? ".amazonaws.com.cn" : ".amazonaws.com",
                       error));
    if (is_in_path) {
        cairn_buffer_append_byte(url, '/');
        cairn_buffer_append(url, bucket.data, bucket.size);
    }
    return set_text(url, "", "", "", error);
}

static bool fits_a_header(const char *text) {
    for (; text && *text; text++) {
        if (*text <= ' ' || *text >= 0x7f) {
            return false;
        }
    }
    return true;
}

static cairn_status read_credentials(const char *region, cairn_s3_settings *settings,
                                     cairn_error *error) {
    const char *access = variable("AWS_ACCESS_KEY_ID", NULL);
    const char *secret = variable("AWS_SECRET_ACCESS_KEY", NULL);
    const char *token = variable("AWS_SESSION_TOKEN", NULL);
    if (!access && !secret) {
        return CAIRN_OK;
    }
    if (!access || !secret) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT,
                          "set both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or neither");
    }
    if (!fits_a_header(access) || !fits_a_header(token)) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT,
                          "%s has a space, a line ending or a character that is not ASCII",
                          fits_a_header(access) ? "AWS_SESSION_TOKEN" : "AWS_ACCESS_KEY_ID");
    }
    CAIRN_TRY(set_text(&settings->signing, "aws:amz:", region, ":s3", error));
    CAIRN_TRY(set_text(&settings->access_key, access, "", "", error));
    CAIRN_TRY(set_text(&settings->secret_key, secret, "", "", error));
    return token ? set_text(&settings->token_header, "x-amz-security-token: ", token, "", error)
                 : CAIRN_OK;
}

static cairn_status read_attempts(unsigned *attempts, cairn_error *error) {
    const char *text = variable("AWS_MAX_ATTEMPTS", NULL);
    unsigned long count = text ? strtoul(text, NULL, 10) : DEFAULT_ATTEMPTS;
    *attempts = (unsigned)count;
    if ((text && text[strspn(text, "0123456789")]) || count < 1 || count > MAX_ATTEMPTS) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "AWS_MAX_ATTEMPTS must be from 1 to %d",
                          MAX_ATTEMPTS);
    }
    return CAIRN_OK;
}

cairn_status cairn_s3_settings_read(const cairn_allocator *allocator, const char *address,
                                    cairn_s3_settings *settings, cairn_error *error) {
    cairn_buffer empty = {.allocator = *allocator};
    *settings = (cairn_s3_settings){
        empty, empty, empty, empty, empty, empty, .ca_file = variable("AWS_CA_BUNDLE", NULL)};
    const char *name = address + strlen(SCHEME);
    cairn_bytes bucket = cairn_bytes_at(name, strcspn(name, "/"));
    if (!bucket.size || bucket.size > MAX_BUCKET_SIZE || strspn(name, WORD ".") < bucket.size ||
        *name == '.') {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT,
                          "the address must be s3://BUCKET[/PREFIX], with only letters, digits, "
                          "dots, hyphens and underscores in the bucket's name");
    }
    const char *region = variable("AWS_REGION", "AWS_DEFAULT_REGION");
    region = region ? region : "us-east-1";
    if (region[strspn(region, WORD)]) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT,
                          "AWS_REGION must be a name such as eu-west-1");
    }
    const char *endpoint = variable("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL");
    CAIRN_TRY(endpoint ? locate_at(endpoint, bucket, &settings->url, error)
                       : locate_at_amazon(region, bucket, &settings->url, error));
    CAIRN_TRY(read_prefix(name + bucket.size, &settings->prefix, error));
    CAIRN_TRY(read_attempts(&settings->max_attempts, error));
    return read_credentials(region, settings, error);
}

void cairn_s3_settings_free(cairn_s3_settings *settings) {
    cairn_buffer_free(&settings->url);
    cairn_buffer_free(&settings->prefix);
    cairn_buffer_free(&settings->signing);
    cairn_buffer_free(&settings->access_key);
    cairn_buffer_free(&settings->secret_key);
    cairn_buffer_free(&settings->token_header);
}
