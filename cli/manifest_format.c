/* Aurora manifests as formats of the command. */
#include "manifest_format.h"

#include "chunks.h"
#include "names.h"
#include "platform.h"
#include "recognise.h"
#include "report.h"

#include <stdlib.h>
#include <string.h>

/* ---- The segments that have been read. Their names last until the program ends. ---- */

static struct {
    words names;
    words needs;
    words in_world;
    bool is_alone;
} segments;

/* Returns the list's own copy. */
static const char *add_once(words *list, const char *name, bool copies) {
    for (size_t i = 0; i < list->count; i++) {
        if (strcmp(list->items[i], name) == 0) {
            return list->items[i];
        }
    }
    size_t size = strlen(name) + 1;
    list->items =
        (const char **)resize_or_exit((void *)list->items, list->count + 1, sizeof *list->items);
    list->items[list->count] = copies ? memcpy(resize_or_exit(NULL, size, 1), name, size) : name;
    return list->items[list->count++];
}

void manifest_start_world(bool is_alone) {
    segments.in_world.count = 0;
    segments.is_alone = is_alone;
}

/* ---- Loading ---- */

typedef struct loader {
    const input *files;
    cairn_text_file *manifests;
    text *folders;
    text table;
    words names;
} loader;

static void note_segment(void *context, const char *name, const char *const *needs,
                         size_t need_count) {
    loader *self = context;
    (void)add_once(&self->names, add_once(&segments.names, name, true), false);
    for (size_t i = 0; i < need_count; i++) {
        (void)add_once(&segments.needs, needs[i], true);
    }
}

static void add_beside(text *path, const char *file, const char *name) {
    const char *slash = strrchr(file, '/');
    text_add_bytes(path, file, slash ? (size_t)(slash - file) + 1 : 0);
    text_add(path, name);
}

static const char *read_inside(const char *folder, const char *path, text *contents) {
    text real = {0};
    size_t size = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    int failure = platform_real_path(path, &real);
    const char *found = text_string(&real);
    const char *fault = NULL;
    if (!failure && (strncmp(found, folder, size) != 0 || found[size] != '/')) {
        fault = "a symbolic link leads outside the manifest's folder";
    } else if (!failure && !platform_has_contents(found)) {
        fault = "it is empty, or is not a file";
    } else {
        failure = failure ? failure : input_read_file(found, contents);
    }
    text_free(&real);
    return failure ? strerror(failure) : fault;
}

static const char *read_table(void *context, const char *folder, const char *name,
                              cairn_bytes *contents) {
    loader *self = context;
    size_t index = 0;
    while (self->manifests[index].folder != folder) {
        index++;
    }
    const input *file = &self->files[index];
    const char *fault = NULL;
    text path = {0};
    add_beside(&path, file->name, name);
    self->table.size = 0;
    if (file->read_included) {
        int failure = file->read_included(file->context, text_string(&path), &self->table);
        fault = failure ? strerror(failure) : NULL;
    } else {
        fault = read_inside(folder, text_string(&path), &self->table);
    }
    text_free(&path);
    *contents = (cairn_bytes){(const uint8_t *)self->table.data, self->table.size};
    return fault;
}

static cairn_status load(const load_request *request, bool is_patch, cairn_error *error) {
    size_t count = request->input_count;
    loader self = {.files = request->inputs,
                   .manifests = resize_or_exit(NULL, count, sizeof *self.manifests),
                   .folders = resize_or_exit(NULL, count, sizeof *self.folders)};
    for (size_t i = 0; i < count; i++) {
        text here = {0};
        self.folders[i] = (text){0};
        add_beside(&here, self.files[i].name, ".");
        (void)platform_real_path(text_string(&here), &self.folders[i]);
        text_free(&here);
        self.manifests[i] = (cairn_text_file){self.files[i].name, input_bytes(&self.files[i]),
                                              text_string(&self.folders[i])};
    }
    cairn_aurora_load_desc desc =
        CAIRN_DESC(cairn_aurora_load_desc, .rules = request->rules, .names = names_table(),
                   .is_patch = is_patch, .loaded = segments.in_world.items,
                   .loaded_count = segments.in_world.count, .ignore_needs = segments.is_alone,
                   .read_file = read_table, .on_segment = note_segment,
                   .on_warning = report_warning, .context = &self);
    cairn_status status = cairn_aurora_load(request->host, self.manifests, count, &desc, error);
    for (size_t i = 0; i < self.names.count; i++) {
        (void)add_once(&segments.in_world, self.names.items[i], false);
    }
    for (size_t i = 0; i < count; i++) {
        text_free(&self.folders[i]);
    }
    free((void *)self.names.items);
    free(self.folders);
    free(self.manifests);
    text_free(&self.table);
    return status;
}

static cairn_status load_segments(const load_request *request, cairn_error *error) {
    return load(request, false, error);
}

cairn_status manifest_apply(const cairn_host *host, const input *patch, cairn_error *error) {
    return load(&(load_request){.host = host, .inputs = patch, .input_count = 1}, true, error);
}

/* ---- Saving ---- */

cairn_aurora_save_desc manifest_save_desc(const format *wanted) {
    cairn_aurora_save_desc desc = CAIRN_DESC(cairn_aurora_save_desc, .names = names_table(),
                                             .is_json = wanted == &aurora_json_format);
    desc.has_json_tables = desc.is_json;
    if (segments.names.count == 1) {
        desc.name = segments.names.items[0][0] ? segments.names.items[0] : NULL;
        desc.needs = segments.needs.items;
        desc.need_count = segments.needs.count;
    }
    return desc;
}

cairn_status manifest_save(const cairn_host *host, const cairn_selection *selection,
                           const cairn_aurora_save_desc *desc, cairn_buffer *file, cairn_cid *root,
                           cairn_error *error) {
    cairn_status status = cairn_aurora_save(host, selection, desc, file, root, error);
    if (status != CAIRN_OK || !chunks_are_kept()) {
        return status;
    }
    cairn_buffer document = {0};
    status = cairn_save(
        host, &CAIRN_DESC(cairn_save_desc, .selection = selection, .form = CAIRN_FORM_DOCUMENT),
        &document, NULL, error);
    if (status == CAIRN_OK) {
        status = chunks_warn_if_left((cairn_bytes){document.data, document.size}, error);
    }
    cairn_buffer_free(&document);
    return status;
}

static cairn_status save_toml(const cairn_host *host, const cairn_selection *selection,
                              cairn_buffer *file, cairn_cid *root, cairn_error *error) {
    cairn_aurora_save_desc desc = manifest_save_desc(&aurora_format);
    return manifest_save(host, selection, &desc, file, root, error);
}

static cairn_status save_json(const cairn_host *host, const cairn_selection *selection,
                              cairn_buffer *file, cairn_cid *root, cairn_error *error) {
    cairn_aurora_save_desc desc = manifest_save_desc(&aurora_json_format);
    return manifest_save(host, selection, &desc, file, root, error);
}

const format aurora_format = {.name = "aurora",
                              .extension = ".toml",
                              .recognise = recognise_toml_manifest,
                              .save = save_toml,
                              .load = load_segments,
                              .needs_types = manifest_lacks_layouts};

const format aurora_json_format = {.name = "aurora-json",
                                   .recognise = recognise_json_manifest,
                                   .save = save_json,
                                   .load = load_segments,
                                   .needs_types = manifest_lacks_layouts};

bool format_is_manifest(const format *tested) {
    return tested == &aurora_format || tested == &aurora_json_format;
}
