/* A CARv1 file in memory, read in place. */
#ifndef CAIRN_IPLD_CAR_H
#define CAIRN_IPLD_CAR_H

#include "cairn/blocks.h"

typedef struct cairn_car_index cairn_car_index;

/* Told of a block that does not match its CID. */
typedef void cairn_car_damage_fn(void *context, const cairn_error *finding);

/* True if the bytes start as a CAR file of any version does. */
bool cairn_car_is_likely(cairn_bytes bytes);

/* Checks the framing, and every block against its CID. `car` must outlive the index. With
 * `on_damage`, it is told of each damaged block before the call fails; without, the first ends it.
 */
cairn_status cairn_car_index_open(const cairn_allocator *allocator, cairn_bytes car,
                                  cairn_car_damage_fn *on_damage, void *context,
                                  cairn_car_index **index, cairn_error *error);
void cairn_car_index_free(cairn_car_index *index);

cairn_cid cairn_car_index_root(const cairn_car_index *index);
size_t cairn_car_index_block_count(const cairn_car_index *index);

/* A store with only `get`, whose blocks point into the file. It is quickest when each block that it
 * is asked for lies near the last, as in any depth-first reading of what cairn_car_write wrote. */
const cairn_store *cairn_car_index_store(cairn_car_index *index);

/* As cairn_car_write, but it checks no block against its CID while `*is_trusted` holds, which the
 * store may clear as it is read. */
cairn_status cairn_car_write_trusting(const cairn_store *store, const bool *is_trusted,
                                      const cairn_cid *root, cairn_buffer *car, cairn_error *error);

#endif
