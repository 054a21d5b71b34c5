/* Bringing a snapshot's types up to those of a world. */
#ifndef CAIRN_SNAPSHOT_MIGRATE_MIGRATE_H
#define CAIRN_SNAPSHOT_MIGRATE_MIGRATE_H

#include "cairn/snapshot.h"

/* Gives NULL, in time that depends only on the types, when `image` can be restored as it is.
 * Otherwise it gives a snapshot whose types are the world's, which needs nothing of `image` and is
 * the caller's to free. `host` has been opened, and is only read. `migrations` may be NULL. */
cairn_status cairn_image_migrate(const cairn_snapshot *image, const cairn_host *host,
                                 const cairn_migrations *migrations, cairn_snapshot **migrated,
                                 cairn_error *error);

#endif
