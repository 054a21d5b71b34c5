/* Where a bucket is and how to sign for it, from its address and the AWS_* variables. */
#ifndef CAIRN_NET_S3_SETTINGS_H
#define CAIRN_NET_S3_SETTINGS_H

#include "cairn/core.h"

/* Each buffer has a terminator, or is empty. */
typedef struct cairn_s3_settings {
    cairn_buffer url;     /* The bucket's, with no slash at its end. */
    cairn_buffer prefix;  /* Empty, or with a slash at its end. */
    cairn_buffer signing; /* Empty without credentials: requests then go unsigned. */
    cairn_buffer access_key;
    cairn_buffer secret_key;
    cairn_buffer token_header;
    const char *ca_file; /* The environment's own, or NULL. */
    unsigned max_attempts;
} cairn_s3_settings;

/* Either way, cairn_s3_settings_free must follow. */
cairn_status cairn_s3_settings_read(const cairn_allocator *allocator, const char *address,
                                    cairn_s3_settings *settings, cairn_error *error);
void cairn_s3_settings_free(cairn_s3_settings *settings);

/* Appends text with the percent signs that a signature expects. */
void cairn_s3_escape(cairn_buffer *out, cairn_bytes text, bool keeps_slashes);

#endif
