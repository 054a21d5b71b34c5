/* Short ways to take worlds through archives, and to forge the pieces of one. */
#include "archive/fixture.h"

const char harbour[] =
    "struct Place(x: f32, y: f32)\n"
    "struct Hull(hits: {u8, range: {1, 100}}, afloat: bool)\n"
    "struct Crew(captain: entity, motto: string)\n"
    "Likes {}\n"
    "Near {}\n"
    "prefab Boat { Hull: {9, true}\n mast { Place: {0, 4} } }\n"
    "town { ada {}\n bob { Place: {7, 7} } }\n"
    "harbour { OrderedChildren\n"
    "  tug : Boat { Place: {1, 2}\n Crew: {town.ada, \"pull\"}\n (Likes, town.bob) }\n"
    "  ferry { Place: {3, 4}\n (Place, Near): {5, 6}\n Hull: {50, false} }\n"
    "  _ { Place: {8, 9} }\n"
    "  _ { Place: {-0.5, 1e30} }\n"
    "}\n";

cairn_buffer archive_of(cairn_world *world, const cairn_archive_save_desc *desc) {
    cairn_error error;
    cairn_buffer file = {0};
    assert_ok(cairn_archive_save(cairn_world_host(world), desc, cairn_archive_to_buffer(&file),
                                 NULL, &error),
              &error);
    return file;
}

cairn_status try_load(cairn_world *world, cairn_bytes file, const cairn_archive_load_desc *desc,
                      cairn_error *error) {
    return cairn_archive_load(cairn_world_host(world), cairn_archive_from_bytes(&file), desc, NULL,
                              error);
}

void load(cairn_world *world, const cairn_buffer *file, const cairn_archive_load_desc *desc) {
    cairn_error error;
    assert_ok(try_load(world, bytes_of(file), desc, &error), &error);
}

cairn_world *world_with(const cairn_layout *first, const cairn_layout *second) {
    cairn_world *world = new_world();
    assert_done(world, first ? cairn_type_register(world, first, NULL) : CAIRN_OK);
    assert_done(world, second ? cairn_type_register(world, second, NULL) : CAIRN_OK);
    return world;
}

cairn_entity spawn_with(cairn_world *world, cairn_entity type, const void *value, size_t size) {
    cairn_entity entity = 0;
    assert_done(world, cairn_entity_new(world, NULL, &entity));
    assert_done(world, cairn_set(world, entity, type, value, size));
    return entity;
}

/* ---- Pieces ---- */

static cairn_status keep_piece(void *context, const cairn_piece *piece, const uint8_t *bytes,
                               cairn_error *error) {
    piece_list *pieces = context;
    assert_true(pieces->count < MAX_PIECES);
    pieces->heads[pieces->count] = *piece;
    cairn_buffer_append(&pieces->bytes[pieces->count], bytes, piece->size);
    return cairn_buffer_status(&pieces->bytes[pieces->count++], error);
}

void pieces_take(piece_list *pieces, cairn_world *world) {
    cairn_error error;
    *pieces = (piece_list){0};
    assert_ok(cairn_pieces_write(
                  cairn_world_host(world),
                  &CAIRN_DESC(cairn_pieces_write_desc, .write = keep_piece, .context = pieces),
                  &error),
              &error);
}

void pieces_free(piece_list *pieces) {
    for (size_t i = 0; i < pieces->count; i++) {
        cairn_buffer_free(&pieces->bytes[i]);
    }
}

size_t pieces_find(const piece_list *pieces, cairn_piece_kind kind) {
    size_t i = 0;
    while (i < pieces->count && pieces->heads[i].kind != kind) {
        i++;
    }
    assert_true(i < pieces->count);
    return i;
}

static cairn_status next_piece(void *context, cairn_piece *piece, cairn_error *error) {
    piece_list *pieces = context;
    (void)error;
    assert_true(pieces->next < pieces->count);
    *piece = pieces->heads[pieces->next];
    piece->size = (uint32_t)pieces->bytes[pieces->next++].size;
    return CAIRN_OK;
}

static cairn_status read_piece(void *context, uint8_t *bytes, cairn_error *error) {
    piece_list *pieces = context;
    (void)error;
    pieces->columns_read += pieces->heads[pieces->next - 1].kind == CAIRN_PIECE_COLUMN;
    memcpy(bytes, pieces->bytes[pieces->next - 1].data, pieces->bytes[pieces->next - 1].size);
    return CAIRN_OK;
}

cairn_status pieces_restore(piece_list *pieces, cairn_world *world,
                            const cairn_pieces_restore_desc *desc, cairn_error *error) {
    cairn_pieces_restore_desc whole = desc ? *desc : CAIRN_DEFAULTS(cairn_pieces_restore_desc);
    whole.next = next_piece;
    whole.read = read_piece;
    whole.context = pieces;
    pieces->next = pieces->columns_read = 0;
    return cairn_pieces_restore(cairn_world_host(world), &whole, error);
}
