/* Aurora manifests, in libcairn-formats: a world as one table for each archetype, in the shape that
 * bevy_archive reads and writes. docs/aurora.md describes the files.
 *
 * Working memory comes from the host's or the snapshot's allocator, except that toml++, libcsv and
 * json-c use their own. */
#ifndef CAIRN_AURORA_H
#define CAIRN_AURORA_H

#include "cairn/snapshot.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A text file, in UTF-8 or UTF-16. */
typedef struct cairn_text_file {
    const char *name; /* For messages. */
    cairn_bytes contents;
    /* For a manifest: its folder, which is handed back to `read_file`. If this is absolute, so may
     * be the paths of the files in it. */
    const char *folder;
} cairn_text_file;

/* ---- Loading ---- */

#define CAIRN_MAX_SEGMENTS 4096 /* Manifests in one load. */

typedef struct cairn_aurora_load_desc {
    size_t struct_size;
    const cairn_rule_desc *rules;
    /* What the files call types and members, as TOML or JSON. It may be NULL. */
    const cairn_text_file *names;
    /* Applies each manifest to the entities that the world has. One that cairn_aurora_write wrote
     * as a patch is always applied so. */
    bool is_patch;
    /* The segments that the world holds already, and that these may therefore need. */
    const char *const *loaded;
    size_t loaded_count;
    bool ignore_needs; /* To load a segment by itself. */

    /* Gives a `file://` source, whose bytes must last until the next call, and returns NULL or else
     * why it cannot. `path` is relative and has no "..", so only a symbolic link can lead it out of
     * `folder`. */
    const char *(*read_file)(void *context, const char *folder, const char *path,
                             cairn_bytes *contents);
    /* Told of each manifest that is no patch, as it is read. The name is "" if it has none. */
    void (*on_segment)(void *context, const char *name, const char *const *needs,
                       size_t need_count);
    cairn_finding_fn *on_warning; /* Told of what was taken on a guess, such as an inferred type. */
    void *context;
} cairn_aurora_load_desc;

/* Brings manifests, TOML or JSON, into a world: all of them, or on failure none. They may refer to
 * each other's entities, in any order. Patches are applied after the rest, in the order given.
 *
 * A type is the world's if it has one of that name, or else the one that the manifest describes, or
 * else is inferred from its values. An empty world then has the root that a manifest was saved at.
 */
CAIRN_API cairn_status cairn_aurora_load(const cairn_host *host, const cairn_text_file *manifests,
                                         size_t count, const cairn_aurora_load_desc *desc,
                                         cairn_error *error);

/* ---- Saving ---- */

typedef struct cairn_aurora_save_desc {
    size_t struct_size;
    const cairn_text_file *names;
    /* As a segment: its name, and those of the segments that must be loaded with it. */
    const char *name;
    const char *const *needs;
    size_t need_count;

    bool is_json;         /* The manifest is JSON, not TOML. */
    bool has_json_tables; /* The tables are JSON, not CSV. */
    bool for_spreadsheet; /* Cells that a spreadsheet program would alter are written as text. */

    /* If set, it is given each table as a file to put beside the manifest, and none is embedded.
     * The file's name is `file_prefix`, which may be NULL, and then ASCII letters, digits, '_' and
     * an extension. It returns NULL, or why it cannot. */
    const char *(*write_file)(void *context, const char *name, cairn_bytes contents);
    const char *file_prefix;
    void *context;
} cairn_aurora_save_desc;

/* Appends a manifest of the selection, which may be NULL, as may `root`. Like a document, it holds
 * no blob's chunks. It enforces no logical rules: cairn_validate does. */
CAIRN_API cairn_status cairn_aurora_save(const cairn_host *host, const cairn_selection *selection,
                                         const cairn_aurora_save_desc *desc, cairn_buffer *manifest,
                                         cairn_cid *root, cairn_error *error);

/* The same for a snapshot. With `before`, it is a patch that holds only the rows and columns that
 * differ from that, and two layouts of one type are refused. */
CAIRN_API cairn_status cairn_aurora_write(const cairn_snapshot *snapshot,
                                          const cairn_snapshot *before,
                                          const cairn_aurora_save_desc *desc,
                                          cairn_buffer *manifest, cairn_error *error);

#ifdef __cplusplus
}
#endif

#endif
