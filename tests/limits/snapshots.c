/* Probes of the limits on blocks, archives and patches. */
#include "limits/probe.h"

#include "archive/little_endian.h"
#include "ipld/cbor.h"
#include "ipld/cid.h"

static cairn_status note_largest(void *context, const cairn_block *blocks, size_t count,
                                 cairn_error *error) {
    (void)error;
    size_t *largest = context;
    for (size_t i = 0; i < count; i++) {
        *largest = blocks[i].bytes.size > *largest ? blocks[i].bytes.size : *largest;
    }
    return CAIRN_OK;
}

/* Gives the size of the block of an entity with so much text, which is there only for the call. */
static cairn_status hash_text(size_t text_size, size_t *block_size) {
    cairn_layout layout = {CAIRN_LAYOUT_SIZES, .path = "Note", .kind = CAIRN_KIND_STRING};
    cairn_world *other = world_with(&layout, NULL);
    const char *text = filled('x', text_size);
    (void)spawn_with(other, cairn_lookup(other, "Note"), (const void *)&text, sizeof text);
    *block_size = 0;
    cairn_store store = CAIRN_DESC(cairn_store, .context = block_size, .put = note_largest);
    cairn_cid root;
    cairn_status status = cairn_root(cairn_world_host(other), NULL, &store, &root, &failure);
    cairn_world_free(other);
    return status;
}

static cairn_status entity_block(size_t size) {
    enum {
        SAMPLE = 100000
    };
    size_t largest = 0;
    must(hash_text(SAMPLE, &largest));
    CAIRN_TRY(hash_text(size - (largest - SAMPLE), &largest));
    assert_int_equal(largest, size);
    return CAIRN_OK;
}

static cairn_status claimed_block(size_t size) {
    cairn_buffer file = {0};
    must(cairn_save(host, NULL, &file, NULL, &failure));
    for (size_t rest = size + CAIRN_CID_SIZE; rest; rest >>= 7) {
        uint8_t byte = (uint8_t)((rest & 0x7f) | (rest > 0x7f ? 0x80 : 0));
        cairn_buffer_append(&file, &byte, 1);
    }
    cairn_snapshot *snapshot = NULL;
    cairn_status status = cairn_snapshot_open(cairn_buffer_bytes(&file), NULL, &snapshot, &failure);
    cairn_buffer_free(&file);
    return passed_on_to(CAIRN_ERROR_FORMAT, status);
}

static cairn_status patch(size_t size) {
    cairn_patch *opened = NULL;
    return passed_on_to(CAIRN_ERROR_FORMAT, cairn_patch_open(cairn_bytes_at(zeroed(size), size),
                                                             NULL, &opened, &failure));
}

static cairn_status desync(size_t size) {
    cairn_store *store = NULL;
    cairn_cid ours;
    must(cairn_memory_store_new(NULL, &store, &failure));
    must(cairn_root(host, NULL, store, &ours, &failure));
    cairn_bytes block = cairn_bytes_at(zeroed(size), size);
    cairn_cid theirs = cairn_cid_of(CAIRN_CODEC_DAG_CBOR, block);
    cairn_desync *search = NULL;
    const cairn_cid *wanted = NULL;
    must(cairn_desync_new(store, &ours, &theirs, NULL, &search, &failure));
    assert_int_equal(cairn_desync_wanted(search, &wanted), 1);
    cairn_status status = cairn_desync_give(search, block, &failure);
    cairn_desync_free(search);
    cairn_memory_store_free(store);
    return passed_on_to(CAIRN_ERROR_FORMAT, status);
}

static cairn_status claim_rows(size_t count, uint64_t max_size) {
    static piece_list pieces;
    pieces_take(&pieces, world);
    cairn_buffer *trees = &pieces.bytes[pieces_find(&pieces, CAIRN_PIECE_TREES)];
    trees->size = 2 * CAIRN_CBOR_LINK_SIZE;
    cairn_cbor_write_head(trees, CAIRN_CBOR_UNSIGNED, count);
    cairn_status status = pieces_restore(
        &pieces, world, &CAIRN_DESC(cairn_pieces_restore_desc, .max_size = max_size), &failure);
    pieces_free(&pieces);
    return passed_on_to(CAIRN_ERROR_FORMAT, status);
}

static cairn_status archive_entities(size_t size) {
    return claim_rows(size, UINT64_MAX);
}

/* Some room is left for the pieces themselves. */
static cairn_status archive_size(size_t size) {
    return claim_rows((is_past ? size + 63 : size - 1024) / 64, CAIRN_DEFAULT_ARCHIVE_MAX_SIZE);
}

static cairn_status piece(size_t size) {
    enum { /* Within the head of the first frame. */
        METHOD = 53,
        SIZE = 58,
        STORED_SIZE = 62
    };
    cairn_buffer file = archive_of(world, NULL);
    file.data[METHOD] = 0;
    cairn_store_32(file.data + SIZE, (uint32_t)size);
    cairn_store_32(file.data + STORED_SIZE, (uint32_t)size);
    cairn_status status = try_load(world, cairn_buffer_bytes(&file), NULL, &failure);
    cairn_buffer_free(&file);
    return passed_on_to(CAIRN_ERROR_FORMAT, status);
}

const probe snapshot_probes[] = {
    {"A block, and so an entity or a change", entity_block, true},
    {"A block, and so an entity or a change", claimed_block, false},
    {"A patch", patch, true},
    {"The blocks that a search for a desync takes from a peer, by default", desync, true},
    {"What an archive unpacks to, with 64 bytes for each entity, by default", archive_size, false},
    {"Entities in an archive", archive_entities, false},
    {"A piece of an archive", piece, false},
    {0},
};
