/* The objects under one prefix of an S3-compatible bucket. Each request is tried again, after a
 * growing pause, for as long as its failure may pass. */
#ifndef CAIRN_NET_S3_BUCKET_H
#define CAIRN_NET_S3_BUCKET_H

#include "net/http_client.h"
#include "net/s3/settings.h"

typedef struct cairn_bucket {
    const cairn_allocator *allocator;
    cairn_s3_settings settings;
    cairn_http_client *client;
    uint32_t timeout;
    cairn_buffer url;
    cairn_buffer reply;
} cairn_bucket;

/* Sends nothing. Either way, cairn_bucket_close must follow. The allocator must outlive it. */
cairn_status cairn_bucket_open(cairn_bucket *bucket, const cairn_allocator *allocator,
                               const char *address, cairn_http_client_desc http,
                               cairn_error *error);
void cairn_bucket_close(cairn_bucket *bucket);

/* Keys lack the prefix. Both give CAIRN_ERROR_NOT_FOUND if there is no such object. The body lasts
 * until the next call. */
cairn_status cairn_bucket_get(cairn_bucket *bucket, const char *key, size_t max_size,
                              cairn_bytes *body, cairn_error *error);
cairn_status cairn_bucket_find(cairn_bucket *bucket, const char *key, cairn_error *error);

cairn_status cairn_bucket_put(cairn_bucket *bucket, const char *key, cairn_bytes body,
                              cairn_error *error);

/* Appends what follows `folder` in each key that starts with it, and a terminator after each. Fails
 * with CAIRN_ERROR_LIMIT rather than ask for more than `max_pages`. */
cairn_status cairn_bucket_list(cairn_bucket *bucket, const char *folder, size_t max_pages,
                               cairn_buffer *names, cairn_error *error);

#endif
