/* A save in two halves: its pieces are kept as they come, to be hashed and written later. */
#include "archive/writer.h"
#include "base/buffer.h"
#include "base/memory.h"
#include "cairn/world.h"

struct cairn_archive_capture {
    cairn_buffer pieces; /* Each cairn_piece, and then its bytes. */
    cairn_cid root;      /* All zero if it was not given. */
    int level;
};

static cairn_status keep_piece(void *context, const cairn_piece *piece, const uint8_t *bytes,
                               cairn_error *error) {
    cairn_buffer_append(context, piece, sizeof *piece);
    cairn_buffer_append(context, bytes, piece->size);
    return cairn_buffer_status(context, error);
}

cairn_status cairn_archive_capture_new(const cairn_host *host, const cairn_archive_save_desc *desc,
                                       cairn_archive_capture **capture, cairn_error *error) {
    cairn_archive_save_desc wanted;
    cairn_allocator allocator;
    *capture = NULL;
    CAIRN_TRY(cairn_archive_read_save_desc(host, desc, &wanted, &allocator, error));
    cairn_archive_capture *made = cairn_allocate(&allocator, 1, sizeof *made);
    if (!made) {
        return CAIRN_FAIL_MEMORY(error);
    }
    *made = (cairn_archive_capture){.pieces.allocator = allocator,
                                    .root = wanted.root ? *wanted.root : (cairn_cid){0},
                                    .level = wanted.level};
    cairn_status status = cairn_pieces_write(
        host,
        &CAIRN_DESC(cairn_pieces_write_desc, .selection = wanted.selection, .rules = wanted.rules,
                    .blobs = wanted.blobs, .write = keep_piece, .context = &made->pieces),
        error);
    if (status == CAIRN_OK) {
        *capture = made;
    } else {
        cairn_archive_capture_free(made);
    }
    return status;
}

void cairn_archive_capture_free(cairn_archive_capture *capture) {
    if (capture) {
        cairn_allocator allocator = capture->pieces.allocator;
        cairn_buffer_free(&capture->pieces);
        cairn_deallocate(&allocator, capture);
    }
}

/* Goes through the pieces. Before the first, `piece` is empty and `bytes` is their start. */
typedef struct replay {
    cairn_piece piece;
    const uint8_t *bytes;
} replay;

static cairn_status next_piece(void *context, cairn_piece *piece, cairn_error *error) {
    replay *self = context;
    const uint8_t *next = self->bytes + self->piece.size;
    (void)error;
    memcpy(&self->piece, next, sizeof self->piece);
    self->bytes = next + sizeof self->piece;
    *piece = self->piece;
    return CAIRN_OK;
}

static cairn_status read_piece(void *context, uint8_t *bytes, cairn_error *error) {
    const replay *self = context;
    (void)error;
    memcpy(bytes, self->bytes, self->piece.size);
    return CAIRN_OK;
}

/* The rules were judged at the capture, as its caller wished. */
static void let_pass(void *context, const cairn_error *finding) {
    (void)context;
    (void)finding;
}

/* A snapshot that is restored into an empty world has its root there. */
static cairn_status find_root(const cairn_archive_capture *capture, cairn_cid *root,
                              cairn_error *error) {
    cairn_world *world = NULL;
    CAIRN_TRY(cairn_world_new(
        &CAIRN_DESC(cairn_world_desc, .allocator = capture->pieces.allocator, .id_seed = 1), &world,
        error));
    cairn_rule_desc rules = CAIRN_DESC(cairn_rule_desc, .on_broken = let_pass);
    cairn_status status = cairn_pieces_restore(
        cairn_world_host(world),
        &CAIRN_DESC(cairn_pieces_restore_desc,
                    .restore = &CAIRN_DESC(cairn_restore_desc, .rules = &rules), .next = next_piece,
                    .read = read_piece, .context = &(replay){.bytes = capture->pieces.data}),
        error);
    if (status == CAIRN_OK) {
        status = cairn_root(cairn_world_host(world), NULL, NULL, root, error);
    }
    cairn_world_free(world);
    return status;
}

cairn_status cairn_archive_capture_write(const cairn_archive_capture *capture,
                                         cairn_archive_sink sink, cairn_cid *root,
                                         cairn_error *error) {
    cairn_cid saved = capture->root;
    CAIRN_TRY(saved.codec ? CAIRN_OK : find_root(capture, &saved, error));
    cairn_archive_writer writer;
    cairn_status status = cairn_archive_writer_start(&writer, sink, &capture->pieces.allocator,
                                                     capture->level, &saved, error);
    replay pieces = {.bytes = capture->pieces.data};
    for (cairn_piece piece = {.kind = 1}; status == CAIRN_OK && piece.kind;) {
        (void)next_piece(&pieces, &piece, error);
        status = cairn_archive_write_piece(&writer, &piece, pieces.bytes, error);
    }
    cairn_archive_writer_free(&writer);
    if (status == CAIRN_OK && root) {
        *root = saved;
    }
    return status;
}
