/* The bytes and keys of records and heads. */
#include "net/s3/objects.h"

#include "ipld/cbor.h"

#include <stdio.h>

enum {
    FORMAT_VERSION = 1
};

const char *cairn_s3_key_of(const char *folder, const cairn_cid *cid, char key[CAIRN_S3_KEY_SIZE]) {
    char spelled[CAIRN_CID_TEXT_SIZE];
    (void)snprintf(key, CAIRN_S3_KEY_SIZE, "%s%s", folder, cairn_cid_format(cid, spelled));
    return key;
}

/* Stores that keep objects as files take few characters as they are, so the name is hashed. */
const char *cairn_s3_key_of_head(const char *branch, const cairn_id *replica,
                                 char key[CAIRN_S3_KEY_SIZE]) {
    cairn_cid hash = cairn_cid_of(CAIRN_CODEC_RAW, cairn_text(branch));
    cairn_id start;
    char spelled[2][CAIRN_ID_TEXT_SIZE];
    memcpy(&start, hash.digest, sizeof start);
    (void)snprintf(key, CAIRN_S3_KEY_SIZE, CAIRN_S3_HEADS "%s-%s",
                   cairn_id_format(&start, spelled[0]), cairn_id_format(replica, spelled[1]));
    return key;
}

/* ---- Writing ---- */

static void write_cid(cairn_buffer *out, const cairn_cid *cid) {
    (void)cairn_item_write(out, &(cairn_item){CAIRN_ITEM_LINK, {.link = *cid}}, NULL);
}

static void write_number(cairn_buffer *out, const char *key, uint64_t value) {
    cairn_cbor_write_key(out, key);
    cairn_cbor_write_head(out, CAIRN_CBOR_UNSIGNED, value);
}

static void write_pointer(cairn_buffer *out, const cairn_s3_pointer *pointer) {
    cairn_cbor_write_head(out, CAIRN_CBOR_MAP, 4);
    write_number(out, "clock", pointer->clock);
    cairn_cbor_write_key(out, "record");
    write_cid(out, &pointer->record);
    write_number(out, "weight", pointer->weight);
    cairn_cbor_write_key(out, "reached");
    cairn_cbor_write_head(out, CAIRN_CBOR_LIST, pointer->reached.count);
    for (size_t i = 0; i < pointer->reached.count; i++) {
        write_cid(out, &pointer->reached.ids[i]);
    }
}

void cairn_s3_record_write(const cairn_s3_record *record, cairn_buffer *out) {
    cairn_cbor_write_head(out, CAIRN_CBOR_MAP, 3);
    cairn_cbor_write_key(out, "pack");
    if (record->pack_object.codec) {
        write_cid(out, &record->pack_object);
    } else {
        cairn_cbor_write_bytes(out, record->pack);
    }
    write_number(out, "size", record->size);
    cairn_cbor_write_key(out, "parents");
    cairn_cbor_write_head(out, CAIRN_CBOR_LIST, record->parent_count);
    for (size_t i = 0; i < record->parent_count; i++) {
        write_pointer(out, &record->parents[i]);
    }
}

void cairn_s3_head_write(const cairn_s3_head *head, cairn_buffer *out) {
    bool has_checkpoint = head->checkpoint.pointer.record.codec != 0;
    cairn_cbor_write_head(out, CAIRN_CBOR_MAP, has_checkpoint ? 6 : 5);
    write_number(out, "v", FORMAT_VERSION);
    write_number(out, "due", head->checkpoint.due);
    cairn_cbor_write_key(out, "first");
    write_cid(out, &head->first);
    cairn_cbor_write_key(out, "latest");
    write_pointer(out, &head->latest);
    cairn_cbor_write_key(out, "tentative");
    cairn_buffer_append_byte(out, head->has_tentative ? CAIRN_CBOR_TRUE : CAIRN_CBOR_FALSE);
    if (has_checkpoint) {
        cairn_cbor_write_key(out, "checkpoint");
        write_pointer(out, &head->checkpoint.pointer);
    }
}

/* ---- Reading ---- */

static cairn_cid read_cid(cairn_cursor *in) {
    cairn_cid cid = {CAIRN_CODEC_DAG_CBOR, {0}};
    memcpy(cid.digest, cairn_cbor_read_link(in), sizeof cid.digest);
    return cid;
}

static uint64_t read_number(cairn_fields *fields, const char *key) {
    cairn_fields_require(fields, key);
    return cairn_cbor_read_unsigned(fields->in);
}

/* Room for the items of a list, each of which has a link in it. */
static void *read_list(cairn_cursor *in, cairn_arena *arena, size_t item_size, size_t *count) {
    *count = cairn_cbor_read_list(in);
    if (*count > (size_t)(in->end - in->at) / CAIRN_CBOR_LINK_SIZE) {
        cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "a list is cut short");
    }
    void *items = in->status == CAIRN_OK ? cairn_arena_allocate(arena, *count, item_size) : NULL;
    if (!items && *count) {
        cairn_cursor_fail(in, CAIRN_ERROR_MEMORY, "out of memory");
        *count = 0;
    }
    return items;
}

static cairn_s3_pointer read_pointer(cairn_cursor *in, cairn_arena *arena) {
    cairn_s3_pointer pointer;
    cairn_fields fields = cairn_fields_open(in);
    pointer.clock = read_number(&fields, "clock");
    cairn_fields_require(&fields, "record");
    pointer.record = read_cid(in);
    pointer.weight = read_number(&fields, "weight");
    cairn_fields_require(&fields, "reached");
    cairn_cid *ids = read_list(in, arena, sizeof *ids, &pointer.reached.count);
    for (size_t i = 0; i < pointer.reached.count; i++) {
        ids[i] = read_cid(in);
    }
    pointer.reached.ids = ids;
    cairn_fields_close(&fields);
    return pointer;
}

cairn_status cairn_s3_record_read(cairn_bytes bytes, cairn_arena *arena, cairn_s3_record *record,
                                  cairn_error *error) {
    cairn_cursor in = cairn_cursor_over(bytes, error);
    cairn_fields fields = cairn_fields_open(&in);
    *record = (cairn_s3_record){0};
    cairn_fields_require(&fields, "pack");
    cairn_item pack = cairn_cbor_read_item(&in);
    if (pack.kind == CAIRN_ITEM_LINK) {
        record->pack_object = pack.as.link;
    } else if (pack.kind == CAIRN_ITEM_BYTES) {
        record->pack = cairn_bytes_at(cairn_arena_copy(arena, pack.as.bytes), pack.as.bytes.size);
        CAIRN_TRY(record->pack.data ? CAIRN_OK : CAIRN_FAIL_MEMORY(error));
    } else {
        cairn_cursor_fail(&in, CAIRN_ERROR_FORMAT, "the pack is neither bytes nor a link");
    }
    record->size = read_number(&fields, "size");
    cairn_fields_require(&fields, "parents");
    cairn_s3_pointer *parents = read_list(&in, arena, sizeof *parents, &record->parent_count);
    for (size_t i = 0; i < record->parent_count; i++) {
        parents[i] = read_pointer(&in, arena);
    }
    record->parents = parents;
    cairn_fields_close(&fields);
    return cairn_cbor_finish(&in);
}

cairn_status cairn_s3_head_read(cairn_bytes bytes, cairn_arena *arena, cairn_s3_head *head,
                                cairn_error *error) {
    cairn_cursor in = cairn_cursor_over(bytes, error);
    cairn_fields fields = cairn_fields_open(&in);
    *head = (cairn_s3_head){0};
    uint64_t version = read_number(&fields, "v");
    if (version != FORMAT_VERSION) {
        cairn_cursor_fail(&in, CAIRN_ERROR_VERSION,
                          "it has version %llu, and this release reads version %d",
                          (unsigned long long)version, FORMAT_VERSION);
    }
    head->checkpoint.due = read_number(&fields, "due");
    cairn_fields_require(&fields, "first");
    head->first = read_cid(&in);
    cairn_fields_require(&fields, "latest");
    head->latest = read_pointer(&in, arena);
    cairn_fields_require(&fields, "tentative");
    head->has_tentative = cairn_cbor_accept_byte(&in, CAIRN_CBOR_TRUE);
    if (!head->has_tentative && !cairn_cbor_accept_byte(&in, CAIRN_CBOR_FALSE)) {
        cairn_cursor_fail(&in, CAIRN_ERROR_FORMAT, "'tentative' is neither true nor false");
    }
    if (cairn_fields_has(&fields, "checkpoint")) {
        head->checkpoint.pointer = read_pointer(&in, arena);
    }
    cairn_fields_close(&fields);
    return cairn_cbor_finish(&in);
}
