/* REPO@REV as a source. */
#include "repo/version_source.h"

#include "chunks.h"
#include "repo/repository.h"

typedef struct version_source {
    repository from;
    cairn_cid root;
    struct version_source *earlier;
} version_source;

static version_source *opened;

static void note_blob(void *has_blobs, const cairn_blob *blob, const char *entity,
                      const char *component) {
    (void)blob;
    (void)entity;
    (void)component;
    *(bool *)has_blobs = true;
}

static cairn_status load_version(const load_request *request, cairn_error *error) {
    version_source *source = request->inputs->context;
    cairn_snapshot *snapshot = NULL;
    bool has_blobs = false;
    cairn_status status =
        cairn_snapshot_new(cairn_history_blocks(repository_history(&source->from)), &source->root,
                           NULL, &snapshot, error);
    if (status == CAIRN_OK) {
        status = cairn_snapshot_blobs(snapshot, note_blob, &has_blobs, error);
    }
    if (status == CAIRN_OK) {
        status = cairn_restore(request->host, snapshot,
                               &CAIRN_DESC(cairn_restore_desc, .rules = request->rules), error);
    }
    cairn_snapshot_free(snapshot);
    if (has_blobs) {
        chunks_add_store(cairn_repo_blobs(source->from.repo));
    }
    if (request->root) {
        *request->root = source->root;
    }
    return status;
}

static const format version_format = {
    .name = "repository", .is_binary = true, .load = load_version};

bool version_source_open(input *file, const char *word) {
    version_source *source = resize_or_exit(NULL, 1, sizeof *source);
    repository *from = &source->from;
    source->earlier = opened;
    opened = source;
    *file = (input){.name = word, .format = &version_format, .context = source};
    cairn_heads version;
    return repository_open(from, word, REPOSITORY_READ, NULL, NULL) &&
           repository_resolve(from, NULL, &version) &&
           repository_succeeded(from, cairn_history_root(repository_history(from), &version,
                                                         &source->root, &from->error));
}
