/* The columnar archive, in libcairn-archive: the `.cairn` file of save games and checkpoints.
 * docs/archive.md has the manual and the format. */
#ifndef CAIRN_ARCHIVE_H
#define CAIRN_ARCHIVE_H

#include "cairn/snapshot.h"

#ifdef __cplusplus
extern "C" {
#endif

/* What every archive starts with. */
#define CAIRN_ARCHIVE_MAGIC "\211cairn\r\n"

/* ---- Streams, which are only ever used from front to back ---- */

typedef struct cairn_archive_sink {
    /* Writes all the bytes, or returns false. The call then fails with CAIRN_ERROR_IO. */
    bool (*write)(void *context, const void *data, size_t size);
    void *context;
} cairn_archive_sink;

typedef struct cairn_archive_source {
    /* Reads up to `*size` bytes, and sets that to how many it read: zero only at the end. It
     * returns false if it cannot read. It is never asked for a byte past the archive's end. */
    bool (*read)(void *context, void *data, size_t *size);
    void *context;
} cairn_archive_source;

/* Appends to a buffer. */
CAIRN_API cairn_archive_sink cairn_archive_to_buffer(cairn_buffer *buffer);

/* Takes from the front of `*bytes`, which so is left with whatever follows the archive. */
CAIRN_API cairn_archive_source cairn_archive_from_bytes(cairn_bytes *bytes);

/* ---- Saving ---- */

typedef struct cairn_archive_save_desc {
    size_t struct_size;
    const cairn_selection *selection;
    const cairn_rule_desc *rules;
    /* The selection's root as it is now, such as a tracker gives. It is trusted. Without it the
     * world is hashed, which takes several times as long as the rest of a save. */
    const cairn_cid *root;
    const cairn_store *blobs; /* Where blobs' chunks come from. Without it, only links are saved. */
    int level;                /* zstd's, from 1 to 19. Zero is tuned for speed. */
} cairn_archive_save_desc;

/* After a failure the sink may have the start of an archive, which no load accepts. `root` may be
 * NULL. */
CAIRN_API cairn_status cairn_archive_save(const cairn_host *host,
                                          const cairn_archive_save_desc *desc,
                                          cairn_archive_sink sink, cairn_cid *root,
                                          cairn_error *error);

/* A copy of what a save would hold, neither hashed nor compressed. It needs nothing more of its
 * world or its descriptor, except that it uses the world's allocator on the thread that has it. */
typedef struct cairn_archive_capture cairn_archive_capture;

CAIRN_API cairn_status cairn_archive_capture_new(const cairn_host *host,
                                                 const cairn_archive_save_desc *desc,
                                                 cairn_archive_capture **capture,
                                                 cairn_error *error);
CAIRN_API void cairn_archive_capture_free(cairn_archive_capture *capture);

/* Writes what cairn_archive_save would have. A root that was not given is worked out here. */
CAIRN_API cairn_status cairn_archive_capture_write(const cairn_archive_capture *capture,
                                                   cairn_archive_sink sink, cairn_cid *root,
                                                   cairn_error *error);

/* ---- Loading ---- */

#define CAIRN_DEFAULT_ARCHIVE_MAX_SIZE (UINT64_C(4) << 30)

typedef struct cairn_archive_load_desc {
    size_t struct_size;
    const cairn_restore_desc *restore; /* The mode, rules and migrations. */

    /* Saved paths. If there are any, only the entities at or below them are loaded, as if they had
     * been the selection of the save. In place they are also the default of what is replaced. */
    const char *const *roots;
    size_t root_count;

    /* Saved paths of types. If there are any, entities get no value of another type, and in place
     * they keep those that they have. */
    const char *const *components;
    size_t component_count;

    const cairn_store *blobs; /* Where blobs' chunks go. Without it they are passed over. */

    /* The most bytes that the archive may unpack to, in which an entity counts for at least 64.
     * Zero is CAIRN_DEFAULT_ARCHIVE_MAX_SIZE. */
    uint64_t max_size;
} cairn_archive_load_desc;

/* Does what cairn_restore does: all of it, or on failure none. Every checksum is verified before
 * the world keeps anything. `root`, which may be NULL, gets the root that the archive states. */
CAIRN_API cairn_status cairn_archive_load(const cairn_host *host, cairn_archive_source source,
                                          const cairn_archive_load_desc *desc, cairn_cid *root,
                                          cairn_error *error);

/* Reads only the header, for the root that it states. */
CAIRN_API cairn_status cairn_archive_root(cairn_archive_source source, cairn_cid *root,
                                          cairn_error *error);

/* ---- Files ----
 *
 * The same calls with a path, which any error names. A save writes a new file beside the old, syncs
 * it and renames it, so a failure or a crash leaves the old one whole. A file or a folder that is
 * not there gives CAIRN_ERROR_NOT_FOUND. */

CAIRN_API cairn_status cairn_archive_save_file(const cairn_host *host, const char *path,
                                               const cairn_archive_save_desc *desc, cairn_cid *root,
                                               cairn_error *error);
CAIRN_API cairn_status cairn_archive_capture_write_file(const cairn_archive_capture *capture,
                                                        const char *path, cairn_cid *root,
                                                        cairn_error *error);
CAIRN_API cairn_status cairn_archive_load_file(const cairn_host *host, const char *path,
                                               const cairn_archive_load_desc *desc, cairn_cid *root,
                                               cairn_error *error);

#ifdef __cplusplus
}
#endif

#endif
