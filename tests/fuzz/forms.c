/* The other forms that a world comes in: a document, what a late joiner gets, and the pieces of an
 * archive. The first byte of an input chooses one, and the rest is a bundle that ends in it. */
#include "bundle.h"
#include "scene.h"

#include "cairn/detail/pieces.h"
#include "cairn/rollback.h"
#include "ipld/car.h"
#include "ipld/cbor.h"
#include "snapshot/document/document.h"

enum {
    DOCUMENT,
    JOIN,
    PIECES,
    MODES
};

static void check_document(cairn_bytes document) {
    cairn_error error;
    cairn_snapshot *snapshot;
    if (fuzz_refused(cairn_snapshot_open(document, NULL, &snapshot, &error), &error)) {
        return;
    }
    cairn_buffer again = {0};
    fuzz_require_ok(cairn_document_write(snapshot, &again, &error), &error);
    fuzz_require(cairn_car_is_likely(document) || fuzz_same_bytes(fuzz_bytes(&again), document));
    cairn_buffer_free(&again);
    fuzz_check_restore(snapshot);
    cairn_snapshot_free(snapshot);
}

/* ---- Joining ---- */

/* Joins, unless there are no bytes, and exports. Returns false if the bytes are refused. */
static bool pass_on(cairn_world *world, const cairn_bytes *bytes, cairn_buffer *exported) {
    cairn_error error;
    cairn_rollback *ring;
    uint64_t frame = 7;
    fuzz_require_ok(cairn_rollback_new(cairn_world_host(world), NULL, &ring, &error), &error);
    bool is_in =
        !bytes || !fuzz_refused(cairn_rollback_import(ring, *bytes, &frame, &error), &error);
    if (is_in) {
        fuzz_require_ok(cairn_rollback_checkpoint(ring, frame, &error), &error);
        fuzz_require_ok(cairn_rollback_export(ring, frame, exported, &error), &error);
    }
    cairn_rollback_free(ring);
    return is_in;
}

/* The orders in the bytes may leave entities out, so it is the second export that must match. */
static void check_join(cairn_bytes bytes) {
    cairn_buffer exports[2] = {{0}};
    cairn_world *world = fuzz_world(NULL);
    cairn_cid empty = fuzz_root(world);
    if (pass_on(world, &bytes, &exports[0])) {
        cairn_world *second = fuzz_world(NULL);
        bytes = fuzz_bytes(&exports[0]);
        fuzz_require(pass_on(second, &bytes, &exports[1]));
        fuzz_require(fuzz_same_bytes(bytes, fuzz_bytes(&exports[1])));
        cairn_world_free(second);
    } else {
        fuzz_require(fuzz_same_cid(fuzz_root(world), empty));
    }
    cairn_world_free(world);
    cairn_buffer_free(&exports[0]);
    cairn_buffer_free(&exports[1]);
}

/* ---- Pieces, each as its kind, its width and its bytes in DAG-CBOR ---- */

typedef struct piece_stream {
    cairn_cursor in;
    cairn_bytes current;
    cairn_buffer out;
    fuzz_bundle *bundle; /* Gets each piece that is written, unless it is NULL. */
} piece_stream;

static cairn_status next_piece(void *context, cairn_piece *piece, cairn_error *error) {
    piece_stream *stream = context;
    stream->in.error = error;
    piece->kind = (uint8_t)cairn_cbor_read_unsigned(&stream->in);
    piece->width = (uint32_t)cairn_cbor_read_unsigned(&stream->in);
    stream->current = cairn_cbor_read_bytes(&stream->in);
    piece->size = (uint32_t)stream->current.size;
    return stream->in.status;
}

static cairn_status read_piece(void *context, uint8_t *bytes, cairn_error *error) {
    (void)error;
    const piece_stream *stream = context;
    if (stream->current.size) {
        memcpy(bytes, stream->current.data, stream->current.size);
    }
    return CAIRN_OK;
}

static cairn_status write_piece(void *context, const cairn_piece *piece, const uint8_t *bytes,
                                cairn_error *error) {
    piece_stream *stream = context;
    cairn_cbor_write_head(&stream->out, CAIRN_CBOR_UNSIGNED, piece->kind);
    cairn_cbor_write_head(&stream->out, CAIRN_CBOR_UNSIGNED, piece->width);
    cairn_cbor_write_bytes(&stream->out, (cairn_bytes){bytes, piece->size});
    if (stream->bundle) {
        fuzz_bundle_add(stream->bundle, (cairn_bytes){bytes, piece->size});
    }
    return cairn_buffer_status(&stream->out, error);
}

static cairn_buffer write_pieces(cairn_world *world, fuzz_bundle *bundle) {
    cairn_error error;
    piece_stream stream = {.bundle = bundle};
    cairn_pieces_write_desc desc =
        CAIRN_DESC(cairn_pieces_write_desc, .write = write_piece, .context = &stream);
    fuzz_require_ok(cairn_pieces_write(cairn_world_host(world), &desc, &error), &error);
    if (stream.out.size) {
        (void)write_piece(&stream, &(cairn_piece){0}, NULL, &error);
    }
    return stream.out;
}

/* `choice` asks for only some of the scene's entities or components, or restores in place. */
static cairn_status restore_pieces(cairn_world *world, cairn_bytes pieces, unsigned choice,
                                   cairn_error *error) {
    static const char *const root = "port.tug";
    static const char *const component = "Spot";
    piece_stream stream = {.in = cairn_cursor_over(pieces, NULL)};
    cairn_store *blobs = fuzz_store();
    cairn_restore_desc how = CAIRN_DESC(
        cairn_restore_desc, .mode = choice & 4 ? CAIRN_RESTORE_IN_PLACE : CAIRN_RESTORE_BESIDE);
    cairn_pieces_restore_desc desc = CAIRN_DESC(
        cairn_pieces_restore_desc, .restore = &how, .roots = &root, .root_count = choice & 1,
        .components = &component, .component_count = choice >> 1 & 1, .blobs = blobs,
        .max_size = 1 << 20, .next = next_piece, .read = read_piece, .context = &stream);
    cairn_status status = cairn_pieces_restore(cairn_world_host(world), &desc, error);
    cairn_memory_store_free(blobs);
    return status;
}

/* Pieces may be cut anywhere, so it is the root that must come through another writing. */
static void check_pieces(cairn_bytes pieces, unsigned choice) {
    cairn_error error;
    cairn_world *world = choice & 4 ? fuzz_scene(0) : fuzz_world(NULL);
    cairn_cid before = fuzz_root(world);
    if (fuzz_refused(restore_pieces(world, pieces, choice, &error), &error)) {
        fuzz_require(fuzz_same_cid(fuzz_root(world), before));
    } else {
        cairn_world *second = fuzz_world(NULL);
        cairn_cid root = fuzz_check_world(world);
        cairn_buffer again = write_pieces(world, NULL);
        fuzz_require_ok(restore_pieces(second, fuzz_bytes(&again), 0, &error), &error);
        fuzz_require(fuzz_same_cid(fuzz_root(second), root));
        cairn_buffer_free(&again);
        cairn_world_free(second);
    }
    cairn_world_free(world);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    cairn_bytes input = {data, size};
    uint8_t first = fuzz_take_byte(&input);
    fuzz_bundle bundle = {0};
    cairn_bytes last = fuzz_bundle_take_all(&bundle, input).bytes;
    if (first % MODES == DOCUMENT) {
        check_document(last);
    } else if (first % MODES == JOIN) {
        check_join(last);
    } else {
        check_pieces(last, first / MODES);
    }
    fuzz_bundle_free(&bundle);
    return 0;
}

/* ---- Seeds ---- */

static void seed_world(cairn_world *world) {
    cairn_error error;
    cairn_cid root;
    cairn_store *store = fuzz_store();
    cairn_buffer document = {0};
    cairn_buffer exported = {0};
    const cairn_host *host = cairn_world_host(world);
    cairn_save_desc desc = CAIRN_DESC(cairn_save_desc, .form = CAIRN_FORM_DOCUMENT);
    fuzz_require_ok(cairn_root(host, NULL, store, &root, &error), &error);
    fuzz_require_ok(cairn_save(host, &desc, &document, NULL, &error), &error);
    (void)pass_on(world, NULL, &exported);

    fuzz_bundle bundle = {0};
    fuzz_bundle_add_within(&bundle, store, root, fuzz_bytes(&document));
    fuzz_bundle_add(&bundle, fuzz_bytes(&document));
    fuzz_seed_in_mode(DOCUMENT, fuzz_bytes(&bundle.input));
    fuzz_bundle_add(&bundle, fuzz_bytes(&exported));
    fuzz_bundle_seed(&bundle, JOIN);

    cairn_buffer pieces = write_pieces(world, NULL);
    fuzz_bundle_add_within(&bundle, store, root, fuzz_bytes(&pieces));
    cairn_buffer_free(&pieces);
    pieces = write_pieces(world, &bundle);
    fuzz_bundle_add(&bundle, fuzz_bytes(&pieces));
    for (unsigned choice = 0; choice <= 4; choice++) {
        fuzz_seed_in_mode((uint8_t)(PIECES + MODES * choice), fuzz_bytes(&bundle.input));
    }
    fuzz_bundle_free(&bundle);
    cairn_buffer_free(&pieces);
    cairn_buffer_free(&exported);
    cairn_buffer_free(&document);
    cairn_memory_store_free(store);
    cairn_world_free(world);
}

void fuzz_seeds(void) {
    seed_world(fuzz_world("a { b {} }"));
    seed_world(fuzz_world("struct P(x: f32, on: bool)\nP { (OnInstantiate, Inherit) }\n"
                          "prefab p { P }\na : p { (P, p); _ { P: {1} } }"));
    seed_world(fuzz_world(fuzz_crowd));
    seed_world(fuzz_scene(0));
    seed_world(fuzz_scene(7));
    cairn_buffer golden = fuzz_read_file("tests/golden/frame.join");
    fuzz_seed_in_mode(JOIN, fuzz_bytes(&golden));
    cairn_buffer_free(&golden);
}
