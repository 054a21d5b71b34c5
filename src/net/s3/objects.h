/* What a bucket holds, which docs/buckets.md describes.
 *
 * A record is one pack of changes, with pointers to the records that it builds on. It never
 * changes, and is named by its CID. A replica's head points to its latest record. So a head that is
 * lost or goes back loses nothing that anyone has built on. */
#ifndef CAIRN_NET_S3_OBJECTS_H
#define CAIRN_NET_S3_OBJECTS_H

#include "base/arena.h"
#include "cairn/history.h"

#define CAIRN_S3_MAX_PACK_SIZE ((size_t)2 << 30)

enum {
    CAIRN_S3_MAX_INLINE_SIZE = 16 << 10, /* A larger pack is an object of its own. */
    CAIRN_S3_MAX_OBJECT_SIZE = 4 << 20,  /* Of a record or a head. */
    CAIRN_S3_KEY_SIZE = 128
};

/* It says enough for a replica to tell, without a request, that it does not need the record. */
typedef struct cairn_s3_pointer {
    cairn_cid record;
    cairn_heads reached; /* The record, with those that it builds on, leads to these changes. */
    uint64_t clock;      /* The latest of theirs. */
    uint64_t weight;     /* About what it costs to fetch all that, in bytes. */
} cairn_s3_pointer;

typedef struct cairn_s3_record {
    uint64_t size; /* The pack's. What is stored is a zstd frame if it is smaller. */
    cairn_bytes pack;
    cairn_cid pack_object; /* In its place, if the codec is not zero. */
    const cairn_s3_pointer *parents;
    size_t parent_count;
} cairn_s3_record;

/* A record that starts with a snapshot, and so builds on no other. */
typedef struct cairn_s3_checkpoint {
    cairn_s3_pointer pointer;
    uint64_t due; /* The weight at which the next is written. */
} cairn_s3_checkpoint;

typedef struct cairn_s3_head {
    cairn_cid first;
    cairn_s3_pointer latest;
    bool has_tentative; /* The latest record has changes beyond those that it reaches. */
    cairn_s3_checkpoint checkpoint;
} cairn_s3_head;

void cairn_s3_record_write(const cairn_s3_record *record, cairn_buffer *out);
void cairn_s3_head_write(const cairn_s3_head *head, cairn_buffer *out);

/* What these give lives in the arena. */
cairn_status cairn_s3_record_read(cairn_bytes bytes, cairn_arena *arena, cairn_s3_record *record,
                                  cairn_error *error);
cairn_status cairn_s3_head_read(cairn_bytes bytes, cairn_arena *arena, cairn_s3_head *head,
                                cairn_error *error);

/* Each writes a key and returns it. */
const char *cairn_s3_key_of(const char *folder, const cairn_cid *cid, char key[CAIRN_S3_KEY_SIZE]);
const char *cairn_s3_key_of_head(const char *branch, const cairn_id *replica,
                                 char key[CAIRN_S3_KEY_SIZE]);

#define CAIRN_S3_HEADS "heads/"
#define CAIRN_S3_RECORDS "records/"
#define CAIRN_S3_PACKS "packs/"
#define CAIRN_S3_BLOCKS "blocks/"

#endif
