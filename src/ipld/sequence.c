/* A long list of ids as a tree of content-defined chunks. */
#include "ipld/sequence.h"

#include "ipld/cbor.h"
#include "ipld/cid_set.h"

enum {
    CUT_BELOW = 8,
    MIN_CHUNK_ITEMS = 2,
    MAX_CHUNK_ITEMS = 1024,
    /* Each level has at most half as many items as the one below. */
    MAX_LEVELS = 64
};

typedef CAIRN_ARRAY(cairn_digest) digest_array;

/* ---- Building ---- */

static bool ends_chunk(uint8_t cut_byte, size_t items, bool is_last) {
    return (cut_byte < CUT_BELOW && items >= MIN_CHUNK_ITEMS) || items == MAX_CHUNK_ITEMS ||
           is_last;
}

static void write_id_chunk(cairn_block_writer *writer, const cairn_id *ids, size_t count,
                           digest_array *chunks) {
    if (chunks->count == chunks->capacity) {
        /* The writer holds pointers into the array, which is about to move. */
        (void)cairn_block_writer_flush(writer);
        if (!CAIRN_RESERVE(&writer->pending.allocator, chunks, CAIRN_BLOCK_BATCH)) {
            cairn_block_writer_out_of_memory(writer);
            return;
        }
    }
    cairn_cbor_write_head(&writer->pending, CAIRN_CBOR_LIST, count);
    for (size_t i = 0; i < count; i++) {
        cairn_cbor_write_id(&writer->pending, &ids[i]);
    }
    cairn_block_writer_end(writer, &chunks->items[chunks->count++]);
}

static void hash_ids(const cairn_sha256_kernel *kernel, const cairn_id *ids, size_t count,
                     cairn_digest *digests) {
    cairn_bytes messages[CAIRN_BLOCK_BATCH];
    count = count < CAIRN_BLOCK_BATCH ? count : CAIRN_BLOCK_BATCH;
    for (size_t i = 0; i < count; i++) {
        messages[i] = cairn_bytes_at(&ids[i], sizeof ids[i]);
    }
    cairn_sha256_batch(kernel, messages, count, digests);
}

static void write_id_level(cairn_block_writer *writer, const cairn_id *ids, size_t count,
                           digest_array *chunks) {
    cairn_digest digests[CAIRN_BLOCK_BATCH];
    for (size_t i = 0, first = 0; i < count && writer->status == CAIRN_OK; i++) {
        if (i % CAIRN_BLOCK_BATCH == 0) {
            hash_ids(writer->kernel, ids + i, count - i, digests);
        }
        if (ends_chunk(digests[i % CAIRN_BLOCK_BATCH].bytes[0], i + 1 - first, i + 1 == count)) {
            write_id_chunk(writer, ids + first, i + 1 - first, chunks);
            first = i + 1;
        }
    }
}

/* Replaces the digests with those of their chunks, each of which lands on one already encoded. */
static void write_link_level(cairn_block_writer *writer, digest_array *chunks) {
    size_t count = chunks->count;
    chunks->count = 0;
    for (size_t i = 0, first = 0; i < count; i++) {
        if (!ends_chunk(chunks->items[i].bytes[0], i + 1 - first, i + 1 == count)) {
            continue;
        }
        cairn_cbor_write_head(&writer->pending, CAIRN_CBOR_LIST, i + 1 - first);
        for (; first <= i; first++) {
            cairn_cbor_write_link(&writer->pending, &chunks->items[first]);
        }
        cairn_block_writer_end(writer, &chunks->items[chunks->count++]);
    }
}

cairn_status cairn_sequence_build(cairn_block_writer *writer, const cairn_id *ids, size_t count,
                                  cairn_digest *root) {
    digest_array chunks = {0};
    write_id_level(writer, ids, count, &chunks);
    while (cairn_block_writer_flush(writer) == CAIRN_OK && chunks.count > 1) {
        write_link_level(writer, &chunks);
    }
    if (writer->status == CAIRN_OK && chunks.count) {
        *root = chunks.items[0];
    }
    cairn_deallocate(&writer->pending.allocator, chunks.items);
    return writer->status;
}

/* ---- Reading ---- */

typedef struct sequence_reader {
    cairn_block_reader *blocks;
    cairn_buffer *ids;
    size_t room; /* How many more ids there may be. */
    cairn_cid_set met;
    cairn_error *error;
} sequence_reader;

static void read_ids(sequence_reader *reader, cairn_cursor *in, size_t count) {
    if (count > reader->room) {
        cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "the sequence has too many ids");
        return;
    }
    reader->room -= count;
    for (size_t i = 0; i < count; i++) {
        cairn_buffer_append(reader->ids, cairn_cbor_read_id(in), sizeof(cairn_id));
    }
}

/* Returns the number of items. A chunk that is met twice could make a few blocks stand for a vast
 * list, and no list of distinct ids has one. */
static size_t open_chunk(cairn_cursor *in, bool was_met, unsigned depth) {
    size_t count = cairn_cbor_read_list(in);
    if (was_met) {
        cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "the sequence has this chunk twice");
    } else if (depth == MAX_LEVELS) {
        cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "the sequence is more than %d chunks deep",
                          MAX_LEVELS);
    } else if (count == 0 || count > MAX_CHUNK_ITEMS) {
        cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "expected a chunk of 1 to %d items, found %zu",
                          MAX_CHUNK_ITEMS, count);
    }
    return in->status == CAIRN_OK ? count : 0;
}

static cairn_status read_chunk(sequence_reader *reader, const cairn_digest *digest,
                               unsigned depth) {
    cairn_cid cid = cairn_cid_from_digest(digest);
    bool was_met = cairn_cid_set_has(&reader->met, &cid);
    if (!was_met && !cairn_cid_set_add(&reader->ids->allocator, &reader->met, &cid)) {
        return CAIRN_FAIL_MEMORY(reader->error);
    }
    cairn_bytes block;
    CAIRN_TRY(cairn_block_fetch(reader->blocks, digest, &block, reader->error));
    cairn_cursor in = cairn_cursor_over(block, reader->error);
    size_t count = open_chunk(&in, was_met, depth);
    if (cairn_cbor_peek(&in) != CAIRN_CBOR_LINK) {
        read_ids(reader, &in, count);
        count = 0;
    }
    for (; count && in.status == CAIRN_OK; count--) {
        const cairn_digest *child = cairn_cbor_read_link(&in);
        CAIRN_TRY(in.status == CAIRN_OK ? read_chunk(reader, child, depth + 1) : CAIRN_OK);
    }
    if (cairn_cbor_finish(&in) != CAIRN_OK) {
        cairn_error_in_block(reader->error, digest);
        return in.status;
    }
    return cairn_buffer_status(reader->ids, reader->error);
}

/* Building the tree again checks every rule of its shape at once. */
static cairn_status check_shape(const cairn_buffer *ids, size_t start, const cairn_digest *root,
                                cairn_error *error) {
    cairn_block_writer writer;
    cairn_block_writer_init(&writer, &ids->allocator, NULL, error);
    cairn_digest rebuilt = {{0}};
    cairn_status status = cairn_sequence_build(&writer, (const cairn_id *)(ids->data + start),
                                               (ids->size - start) / sizeof(cairn_id), &rebuilt);
    cairn_block_writer_free(&writer);
    if (status == CAIRN_OK && memcmp(&rebuilt, root, sizeof rebuilt) != 0) {
        status = CAIRN_FAIL(error, CAIRN_ERROR_FORMAT, "the sequence is cut in the wrong places");
        cairn_error_in_block(error, root);
    }
    return status;
}

cairn_status cairn_sequence_read(cairn_block_reader *reader, const cairn_digest *root,
                                 size_t max_count, cairn_buffer *ids, cairn_error *error) {
    size_t start = ids->size;
    sequence_reader sequence = {.blocks = reader, .ids = ids, .room = max_count, .error = error};
    cairn_status status = read_chunk(&sequence, root, 0);
    cairn_cid_set_free(&ids->allocator, &sequence.met);
    if (status == CAIRN_OK) {
        status = check_shape(ids, start, root, error);
    }
    if (status != CAIRN_OK) {
        cairn_buffer_roll_back(ids, start);
    }
    return status;
}
