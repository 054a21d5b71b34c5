/* The table of file formats. */
#include "format.h"

#include "archive_format.h"
#include "chunks.h"
#include "flecs_json_format.h"
#include "manifest_format.h"
#include "nearest.h"
#include "recognise.h"
#include "report.h"
#include "sheet_format.h"

#include "cairn/json.h"
#include "cairn/script_writer.h"
#include "cairn/value.h"

#include <ctype.h>
#include <string.h>

/* cairn_snapshot_open tells a CAR from a document by its start. So that a file with a damaged
 * start is reported as what it is, the next two functions judge that start themselves. */

static cairn_status unpack_car(cairn_bytes file, cairn_buffer *room, cairn_bytes *snapshot,
                               cairn_error *error) {
    (void)room;
    *snapshot = file;
    if (has_car_header(file)) {
        return CAIRN_OK;
    }
    cairn_store *store = NULL;
    cairn_cid root;
    cairn_status status = cairn_memory_store_new(NULL, &store, error);
    if (status == CAIRN_OK) {
        status = cairn_car_read(store, file, &root, error);
    }
    cairn_memory_store_free(store);
    return status;
}

static cairn_status unpack_cbor(cairn_bytes file, cairn_buffer *room, cairn_bytes *snapshot,
                                cairn_error *error) {
    (void)room;
    *snapshot = file;
    if (starts_with_cbor_map(file)) {
        return CAIRN_OK;
    }
    *error = (cairn_error){.status = CAIRN_ERROR_FORMAT,
                           .message = "not a document: it is empty or does not start with a map"};
    return error->status;
}

static cairn_status unpack_json(cairn_bytes file, cairn_buffer *room, cairn_bytes *snapshot,
                                cairn_error *error) {
    cairn_status status = cairn_json_to_cbor(file, room, error);
    if (status != CAIRN_OK) {
        return status;
    }
    return unpack_cbor((cairn_bytes){room->data, room->size}, NULL, snapshot, error);
}

static cairn_status unpack_patch(cairn_bytes file, cairn_buffer *room, cairn_bytes *snapshot,
                                 cairn_error *error) {
    (void)room;
    *snapshot = file;
    *error = (cairn_error){.status = CAIRN_ERROR_FORMAT,
                           .message = "it is a patch, not a world; use 'cairn apply SOURCE PATCH'"};
    return error->status;
}

static cairn_status save_car(const cairn_host *host, const cairn_selection *selection,
                             cairn_buffer *file, cairn_cid *root, cairn_error *error) {
    return cairn_save(host,
                      &CAIRN_DESC(cairn_save_desc, .selection = selection, .blobs = chunks_store()),
                      file, root, error);
}

static cairn_status save_cbor(const cairn_host *host, const cairn_selection *selection,
                              cairn_buffer *file, cairn_cid *root, cairn_error *error) {
    cairn_status status = cairn_save(
        host, &CAIRN_DESC(cairn_save_desc, .selection = selection, .form = CAIRN_FORM_DOCUMENT),
        file, root, error);
    return status == CAIRN_OK ? chunks_warn_if_left((cairn_bytes){file->data, file->size}, error)
                              : status;
}

static cairn_status save_json(const cairn_host *host, const cairn_selection *selection,
                              cairn_buffer *file, cairn_cid *root, cairn_error *error) {
    cairn_buffer document = {0};
    cairn_status status = save_cbor(host, selection, &document, root, error);
    if (status == CAIRN_OK) {
        status = cairn_json_from_cbor((cairn_bytes){document.data, document.size}, file, error);
    }
    cairn_buffer_free(&document);
    return status;
}

static cairn_status save_script(const cairn_host *host, const cairn_selection *selection,
                                cairn_buffer *file, cairn_cid *root, cairn_error *error) {
    cairn_status status = cairn_root(host, selection, NULL, root, error);
    return status == CAIRN_OK ? cairn_script_write(host, selection, file, error) : status;
}

const format car_format = {.name = "car",
                           .extension = ".car",
                           .is_binary = true,
                           .recognise = recognise_car,
                           .unpack = unpack_car,
                           .save = save_car};
static const format cbor_format = {.name = "cbor",
                                   .extension = ".cbor",
                                   .is_binary = true,
                                   .recognise = recognise_cbor,
                                   .unpack = unpack_cbor,
                                   .save = save_cbor};
static const format json_format = {.name = "json",
                                   .extension = ".json",
                                   .recognise = recognise_json,
                                   .unpack = unpack_json,
                                   .locate = cairn_json_locate,
                                   .save = save_json};
const format script_format = {
    .name = "flecs", .extension = ".flecs", .recognise = recognise_script, .save = save_script};

const format patch_format = {
    .name = "patch", .is_binary = true, .recognise = recognise_patch, .unpack = unpack_patch};

/* Of two that a file is equally like, the earlier wins. */
static const format *const formats[] = {
    &archive_format,     &car_format,    &cbor_format, &json_format, &flecs_json_format,
    &aurora_json_format, &aurora_format, &csv_format,  &tsv_format,  &script_format};

const format *format_named(const char *name) {
    nearest search = {.typed = name};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        const char *extension = formats[i]->extension;
        if (strcmp(name, formats[i]->name) == 0 ||
            (extension && strcmp(name, extension + 1) == 0)) {
            return formats[i];
        }
        nearest_offer(&search, formats[i]->name);
    }
    report_unknown("format", name, search.best,
                   "use archive, car, cbor, json, flecs, aurora, aurora-json, csv, tsv or "
                   "flecs-json");
    return NULL;
}

static bool equals_in_lower_case(const char *mixed, const char *lower) {
    while (*lower && tolower((unsigned char)*mixed) == *lower) {
        mixed++;
        lower++;
    }
    return !*mixed && !*lower;
}

const format *format_of_path(const char *path) {
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < COUNT_OF(formats); i++) {
        if (formats[i]->extension && equals_in_lower_case(extension, formats[i]->extension)) {
            return formats[i];
        }
    }
    return NULL;
}

const format *format_of_file(const char *path, cairn_bytes contents) {
    if (patch_format.recognise(contents) == LIKENESS_CERTAIN) {
        return &patch_format;
    }
    const format *named = format_of_path(path);
    const format *best = NULL;
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        likeness found = formats[i]->recognise(contents);
        if (found == LIKENESS_CERTAIN) {
            return formats[i];
        }
        if ((found == LIKENESS_LIKELY && !best) ||
            (found != LIKENESS_NONE && formats[i] == named)) {
            best = formats[i];
        }
    }
    return best;
}
