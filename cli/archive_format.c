/* The columnar archive as a format of the command. */
#include "archive_format.h"

#include "chunks.h"

#include "cairn/archive.h"

#include <stdio.h>

/* One wrong byte in the magic is damage, and so is a file that ends within it. */
static likeness recognise_archive(cairn_bytes file) {
    static const uint8_t magic[] = CAIRN_ARCHIVE_MAGIC;
    size_t size = sizeof magic - 1;
    size_t same = 0;
    for (size_t i = 0; i < size && i < file.size; i++) {
        same += file.data[i] == magic[i];
    }
    return same >= size - 1 || (same && same == file.size && file.data[0] == *magic)
               ? LIKENESS_CERTAIN
               : LIKENESS_POSSIBLE;
}

static cairn_status load_archive(const load_request *request, cairn_error *error) {
    cairn_bytes rest = request->file;
    cairn_archive_load_desc desc =
        CAIRN_DESC(cairn_archive_load_desc,
                   .restore = &CAIRN_DESC(cairn_restore_desc, .rules = request->rules),
                   .blobs = chunks_keeper());
    cairn_status status = cairn_archive_load(request->host, cairn_archive_from_bytes(&rest), &desc,
                                             request->root, error);
    if (status == CAIRN_OK && rest.size) {
        status = CAIRN_ERROR_FORMAT;
        *error = (cairn_error){.status = status};
        snprintf(error->message, sizeof error->message,
                 "the archive ends after %zu of the file's %zu bytes",
                 request->file.size - rest.size, request->file.size);
    }
    return status;
}

/* Where no source had any chunks, the links are all that there is to save. */
static cairn_status save_archive(const cairn_host *host, const cairn_selection *selection,
                                 cairn_buffer *file, cairn_cid *root, cairn_error *error) {
    return cairn_archive_save(host,
                              &CAIRN_DESC(cairn_archive_save_desc, .selection = selection,
                                          .blobs = chunks_are_kept() ? chunks_store() : NULL),
                              cairn_archive_to_buffer(file), root, error);
}

const format archive_format = {.name = "archive",
                               .extension = ".cairn",
                               .is_binary = true,
                               .recognise = recognise_archive,
                               .load = load_archive,
                               .save = save_archive};
