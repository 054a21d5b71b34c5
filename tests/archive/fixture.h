/* Short ways to take worlds through archives, and to forge the pieces of one. */
#ifndef CAIRN_TESTS_ARCHIVE_FIXTURE_H
#define CAIRN_TESTS_ARCHIVE_FIXTURE_H

#include "restore/fixture.h"

#include "cairn/archive.h"
#include "snapshot/pieces/format.h"

#define SAVING(...) (&CAIRN_DESC(cairn_archive_save_desc, __VA_ARGS__))
#define LOADING(...) (&CAIRN_DESC(cairn_archive_load_desc, __VA_ARGS__))
#define PATHS(field, count, ...)                                                                   \
    .field = (const char *[]){__VA_ARGS__},                                                        \
    .count = sizeof(const char *[]){__VA_ARGS__} / sizeof(const char *)
#define WITH_ROOTS(...) PATHS(roots, root_count, __VA_ARGS__)
#define WITH_COMPONENTS(...) PATHS(components, component_count, __VA_ARGS__)

int run_round_trips(void);
int run_partial_loads(void);
int run_bad_input(void);
int run_files(void);

/* A script with a little of everything that an archive holds. */
extern const char harbour[];

cairn_buffer archive_of(cairn_world *world, const cairn_archive_save_desc *desc);
cairn_status try_load(cairn_world *world, cairn_bytes file, const cairn_archive_load_desc *desc,
                      cairn_error *error);
void load(cairn_world *world, const cairn_buffer *file, const cairn_archive_load_desc *desc);

/* A new world with these types registered, either of which may be NULL. */
cairn_world *world_with(const cairn_layout *first, const cairn_layout *second);

/* Makes a new entity with one value. */
cairn_entity spawn_with(cairn_world *world, cairn_entity type, const void *value, size_t size);

enum {
    MAX_PIECES = 64
};

typedef struct piece_list {
    cairn_piece heads[MAX_PIECES];
    cairn_buffer bytes[MAX_PIECES];
    size_t count;
    size_t next;
    size_t columns_read;
} piece_list;

void pieces_take(piece_list *pieces, cairn_world *world);
void pieces_free(piece_list *pieces);

/* The number of the first piece of a kind. */
size_t pieces_find(const piece_list *pieces, cairn_piece_kind kind);

/* Each piece has the size of its bytes. `desc` gives the choices, and may be NULL. */
cairn_status pieces_restore(piece_list *pieces, cairn_world *world,
                            const cairn_pieces_restore_desc *desc, cairn_error *error);

#endif
