/* The inspector's routes: questions about a world, and edits to it, answered as JSON.
 *
 * This knows nothing of sockets. cairn/inspector_server.h serves it, with the page, over HTTP.
 * docs/inspector.md lists the routes. */
#ifndef CAIRN_INSPECTOR_H
#define CAIRN_INSPECTOR_H

#include "cairn/history.h"
#include "cairn/script.h"
#include "cairn/undo.h"

#ifdef __cplusplus
extern "C" {
#endif

#define CAIRN_MAX_INSPECTOR_BODY_SIZE (64U << 20)
#define CAIRN_MAX_INSPECTOR_PAGE 1000 /* Entities or changes in one answer. */

typedef struct cairn_inspector cairn_inspector;

/* One of the scripts that made the world, for the page to edit. */
typedef struct cairn_inspector_script {
    const char *name;
    const char *code;
    bool is_prelude; /* It only supplies types. Such scripts come first. */
} cairn_inspector_script;

/* A snapshot that the page offers to compare or merge. */
typedef struct cairn_inspector_version {
    const char *name;
    cairn_cid root;
} cairn_inspector_version;

/* What the page asks to have saved. */
typedef struct cairn_inspector_saving {
    const char *file;    /* A name that the user typed, with no folder in it, or NULL. */
    const char *message; /* For a commit, or NULL. */
    bool overwrite;      /* The user has agreed to what CAIRN_ERROR_EXISTS warned of. */
    /* The scripts as they have been edited, if they give exactly the world and there is no `file`.
     * Otherwise NULL. */
    const cairn_inspector_script *scripts;
} cairn_inspector_saving;

/* Text and arrays are copied. The objects must outlive the inspector. */
typedef struct cairn_inspector_desc {
    size_t struct_size;
    const char *title;
    bool allow_edits;

    /* Each may be NULL. Without a registry, "Add component" offers the world's types. The bus gives
     * the Edit and Play switch, and the stack, which is that bus's, undo. */
    cairn_registry *registry;
    cairn_bus *bus;
    cairn_undo_stack *undo;
    cairn_history *history;
    const cairn_store *blobs; /* Where the data goes when a blob is given a file. */

    /* Without scripts, the page shows one that is written from the world. */
    const cairn_inspector_script *scripts;
    size_t script_count;
    cairn_script_loader loader;

    const cairn_store *store; /* It has the versions. */
    const cairn_inspector_version *versions;
    size_t version_count;

    const char *failure; /* Why the world could not be loaded, for the page to show. */

    /* Without it, the page cannot save. After CAIRN_ERROR_EXISTS the page shows the error, which is
     * never NULL, and asks for another name or for leave to overwrite. */
    cairn_status (*save)(void *context, const cairn_inspector_saving *saving, cairn_error *error);
    void *context;
    /* Tells the page that the program ends after a save, with no `file`, that leaves no conflicts.
     */
    bool end_when_merged;
} cairn_inspector_desc;

/* Free it before the world. It uses the host's allocator, and reads nothing until it is asked. */
CAIRN_API cairn_status cairn_inspector_new(const cairn_host *host, const cairn_inspector_desc *desc,
                                           cairn_inspector **inspector, cairn_error *error);
CAIRN_API void cairn_inspector_free(cairn_inspector *inspector);

typedef struct cairn_inspector_request {
    size_t struct_size;
    const char *route; /* "entities" */
    /* The parameters: those of a URL, as in "parent=harbour&limit=10", and a JSON object. Either
     * may be left out. */
    const char *query;
    cairn_bytes body;
    /* Whether it comes from someone who may edit, if edits are allowed, and run scripts. */
    bool is_trusted;
} cairn_inspector_request;

/* Appends the answer, and returns its HTTP status. Unless that is 200, the answer has an `error`
 * and the world is as it was. Call it where the world may be changed: not from a query's loop or an
 * observer. If even the error finds no memory, `json->failed` is set. */
CAIRN_API int cairn_inspector_answer(cairn_inspector *inspector,
                                     const cairn_inspector_request *request, cairn_buffer *json);

#ifdef __cplusplus
}
#endif

#endif
