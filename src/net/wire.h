/* The parts of docs/protocol.md's messages that the client and the server both read or write. */
#ifndef CAIRN_NET_WIRE_H
#define CAIRN_NET_WIRE_H

#include "archive/compression.h"
#include "ipld/cbor.h"
#include "net/ids.h"

#define CAIRN_DEFAULT_BRANCH "main"
#define CAIRN_MAX_SNAPSHOT_PACK (UINT64_C(4) << 30)

enum {
    CAIRN_SLICE_SIZE = 2 << 20,
    CAIRN_MAX_MESSAGE = 4 << 20,
    CAIRN_MAX_PUSHED_PACK = 256 << 10 /* On a WebSocket. */
};

/* Which slice of a large pack. With a size of zero, the pack is whole. */
typedef struct cairn_slice {
    cairn_cid of;
    uint64_t size;
    uint64_t offset;
} cairn_slice;

void cairn_wire_write_link(cairn_buffer *out, const cairn_cid *cid);
cairn_cid cairn_wire_read_link(cairn_cursor *in);

/* Each of these writes the key too. */
void cairn_wire_write_number(cairn_buffer *out, const char *key, uint64_t number);
void cairn_wire_write_bytes(cairn_buffer *out, const char *key, cairn_bytes bytes);
void cairn_wire_write_text(cairn_buffer *out, const char *key, const char *text);
void cairn_wire_write_ids(cairn_buffer *out, const char *key, cairn_heads ids);
void cairn_wire_write_slice(cairn_buffer *out, const cairn_slice *slice);
void cairn_wire_write_resume(cairn_buffer *out, const cairn_slice *slice);

/* And each of these reads the value alone. */
bool cairn_wire_read_flag(cairn_cursor *in);
void cairn_wire_read_ids(cairn_cursor *in, const cairn_allocator *allocator, size_t limit,
                         cairn_cid_set *ids);
void cairn_wire_read_exactly(cairn_cursor *in, void *bytes, size_t size);
cairn_slice cairn_wire_read_slice(cairn_cursor *in);
cairn_slice cairn_wire_read_resume(cairn_cursor *in);

const char *cairn_status_code(cairn_status status);
cairn_status cairn_status_of_code(cairn_bytes code);

/* Gives the message, or its zstd frame in `scratch` if that is worth it. Returns which. */
bool cairn_wire_compress(cairn_compressor *compressor, cairn_buffer *scratch, cairn_bytes *message);

#endif
