/* Reading one manifest, with the tables that it embeds or points to. */
#include "formats/aurora/manifest.h"

#include "formats/loose/file.h"
#include "formats/table/numbers.h"
#include "schema/scalar.h"

typedef struct reader {
    cairn_load *load;
    const cairn_aurora_load_desc *desc;
    const cairn_text_file *file;
    cairn_segment *segment;
    cairn_error *error;
    bool is_json;
    const cairn_loose *world;
    cairn_loose embedded;
    bool *is_used; /* For each of `embedded`. */
} reader;

/* CAIRN_FAIL, at the line of a value. */
#define FAIL_AT(self, value, status, ...)                                                          \
    (cairn_error_set((self)->error, (status), __VA_ARGS__),                                        \
     cairn_error_in_file((self)->error, (self)->segment->file, (value)->line, 1), (status))

/* Gives an ABSENT value for a key that is missing or null. */
static cairn_status get(const reader *self, const cairn_loose *map, const char *key,
                        cairn_loose_kind kind, cairn_loose *value) {
    static const char *const kinds[] = {[CAIRN_LOOSE_BOOL] = "true or false",
                                        [CAIRN_LOOSE_UNSIGNED] = "a whole number",
                                        [CAIRN_LOOSE_TEXT] = "text",
                                        [CAIRN_LOOSE_LIST] = "a list",
                                        [CAIRN_LOOSE_MAP] = "a table"};
    const cairn_loose *found = cairn_loose_get(map, key);
    *value = found->kind == kind ? *found : (cairn_loose){.kind = CAIRN_LOOSE_ABSENT};
    return found->kind == kind || cairn_loose_is_nothing(found)
               ? CAIRN_OK
               : FAIL_AT(self, found, CAIRN_ERROR_FORMAT, "'%s' must be %s", key, kinds[kind]);
}

static cairn_status get_list(const reader *self, const cairn_loose *map, const char *key,
                             cairn_loose_kind kind, cairn_loose *list) {
    CAIRN_TRY(get(self, map, key, CAIRN_LOOSE_LIST, list));
    for (size_t i = 0; i < list->as.list.count; i++) {
        if (list->as.list.items[i].kind != kind) {
            return FAIL_AT(self, &list->as.list.items[i], CAIRN_ERROR_FORMAT,
                           "'%s' must be a list of %s", key,
                           kind == CAIRN_LOOSE_MAP ? "tables" : "names");
        }
    }
    return CAIRN_OK;
}

static void warn_at(const reader *self, const cairn_loose *value, cairn_error *warning) {
    cairn_load_warn(self->load, warning,
                    &(cairn_grid){.file = self->segment->file, .line = value->line}, CAIRN_NOWHERE,
                    CAIRN_NOWHERE);
}

/* bevy_archive ignores other keys, but a mistyped one can hide a whole table. `known` ends with
 * NULL. */
static void warn_of_other_keys(const reader *self, const cairn_loose *map,
                               const char *const *known) {
    for (size_t i = 0; i < map->as.list.count; i++) {
        const cairn_loose *entry = &map->as.list.items[i];
        cairn_suggestion nearest = {.typed = entry->key};
        const char *const *name = known;
        for (; *name && !cairn_bytes_equal(entry->key, cairn_text(*name)); name++) {
        }
        if (*name) {
            continue;
        }
        for (name = known; *name; name++) {
            cairn_suggestion_offer(&nearest, *name);
        }
        cairn_error warning;
        cairn_error_set(&warning, CAIRN_ERROR_FORMAT, "'%.*s' means nothing here, and is not read",
                        CAIRN_QUOTE(entry->key));
        cairn_suggestion_add_to(&nearest, &warning);
        warn_at(self, entry, &warning);
    }
}

static bool take_prefix(cairn_bytes *text, cairn_bytes prefix) {
    bool has = text->size >= prefix.size &&
               cairn_bytes_equal(cairn_bytes_at(text->data, prefix.size), prefix);
    *text = has ? cairn_bytes_at(text->data + prefix.size, text->size - prefix.size) : *text;
    return has;
}

/* ---- Tables ---- */

static cairn_status check_format(const reader *self, const cairn_loose *place, cairn_bytes name,
                                 cairn_bytes format) {
    if (cairn_text_is_like(format, cairn_text("csv")) ||
        cairn_text_is_like(format, cairn_text("json"))) {
        return CAIRN_OK;
    }
    return FAIL_AT(self, place, CAIRN_ERROR_FORMAT,
                   "'%.*s' is in the format '%.*s', which Cairn does not read; save it as csv or "
                   "json",
                   CAIRN_QUOTE(name), CAIRN_QUOTE(format));
}

static cairn_status read_grid(const reader *self, cairn_bytes format, cairn_bytes text,
                              cairn_load_table *table) {
    cairn_arena *arena = &self->load->arena;
    cairn_grid *grid = &table->grid;
    if (cairn_text_is_like(format, cairn_text("csv"))) {
        return cairn_grid_read_csv(arena, text, grid, self->error);
    }
    cairn_loose json;
    cairn_status status = cairn_loose_parse_json(arena, text, &json, self->error);
    if (status != CAIRN_OK && !grid->name.size && self->error) {
        cairn_error_in_file(self->error, grid->file, self->error->line, self->error->column);
        return status;
    }
    CAIRN_TRY(cairn_error_in_grid(self->error, status, grid, CAIRN_NOWHERE, CAIRN_NOWHERE));
    CAIRN_TRY(cairn_grid_read_json(arena, &json, grid, self->error));
    if (cairn_loose_get(&json, "storage_types")->kind != CAIRN_LOOSE_LIST) {
        return CAIRN_OK;
    }
    /* bevy_archive takes a JSON table's word over the manifest's. */
    CAIRN_TRY(get_list(self, &json, "storage_types", CAIRN_LOOSE_TEXT, &table->storage));
    return get_list(self, &json, "component_types", CAIRN_LOOSE_TEXT, &table->components);
}

static cairn_status read_embedded(const reader *self, const cairn_loose *blob, cairn_bytes name,
                                  cairn_load_table *table) {
    cairn_loose format;
    cairn_loose data;
    CAIRN_TRY(get(self, blob, "format", CAIRN_LOOSE_TEXT, &format));
    CAIRN_TRY(get(self, blob, "data", CAIRN_LOOSE_TEXT, &data));
    if (format.kind == CAIRN_LOOSE_ABSENT || data.kind == CAIRN_LOOSE_ABSENT) {
        return FAIL_AT(self, blob, CAIRN_ERROR_FORMAT, "'%.*s' needs a 'format' and its 'data'",
                       CAIRN_QUOTE(name));
    }
    CAIRN_TRY(check_format(self, &format, name, format.as.text));
    table->grid.name = name;
    table->grid.line = data.line;
    table->grid.keeps_lines = !self->is_json;
    (void)take_prefix(&data.as.text, cairn_text("\xef\xbb\xbf"));
    return read_grid(self, format.as.text, data.as.text, table);
}

static bool is_slash(uint8_t byte) {
    return byte == '/' || byte == '\\';
}

/* Makes the path relative to the folder, or returns false if it may lead out of that. */
static bool confine(cairn_bytes *path, cairn_bytes folder) {
    cairn_bytes inside = *path;
    if (folder.size && take_prefix(&inside, folder) && inside.size && is_slash(inside.data[0]) &&
        (is_slash(folder.data[0]) || memchr(folder.data, ':', folder.size))) {
        *path = cairn_bytes_at(inside.data + 1, inside.size - 1);
    }
    bool is_confined = path->size && !is_slash(path->data[0]);
    for (size_t i = 0, start = 0; is_confined && i <= path->size; i++) {
        if (i == path->size || is_slash(path->data[i])) {
            /* Windows drops the dots and spaces that end a name. */
            is_confined = i - start < 2 || memcmp(path->data + start, "..", 2) != 0;
            start = i + 1;
        } else {
            is_confined = path->data[i] != ':' && path->data[i] != 0;
        }
    }
    return is_confined;
}

/* bevy_archive writes the path from where its program ran, so it may start with the folder's own
 * last names. NULL if it does not. */
static const char *without_folder(const char *path, cairn_bytes folder) {
    for (size_t size = strlen(path); size-- > 0;) {
        const uint8_t *tail = size <= folder.size ? folder.data + folder.size - size : NULL;
        if (size && path[size] == '/' && tail && memcmp(tail, path, size) == 0 &&
            (tail == folder.data || is_slash(tail[-1]))) {
            /* What is left must be relative too, however many slashes came before it. */
            const char *rest = path + size + strspn(path + size, "/");
            return *rest ? rest : NULL;
        }
    }
    return NULL;
}

static cairn_status fetch(const reader *self, const cairn_loose *source, const char **path,
                          cairn_bytes *contents) {
    const cairn_aurora_load_desc *desc = self->desc;
    const char *folder = self->file->folder ? self->file->folder : ".";
    const char *fault = desc->read_file ? desc->read_file(desc->context, folder, *path, contents)
                                        : "the caller gave no 'read_file'";
    if (!fault) {
        return CAIRN_OK;
    }
    cairn_error first;
    cairn_error_set(&first, CAIRN_ERROR_IO, "cannot read %s: %s", *path, fault);
    *path = desc->read_file ? without_folder(*path, cairn_text(folder)) : NULL;
    return *path && !desc->read_file(desc->context, folder, *path, contents)
               ? CAIRN_OK
               : FAIL_AT(self, source, CAIRN_ERROR_IO, "%s", first.message);
}

/* The file's name in messages is the manifest's own, up to its last slash, and then the path. */
static cairn_status name_file(const reader *self, const char *path, cairn_grid *grid) {
    cairn_buffer *text = &self->load->text;
    const char *slash = strrchr(self->segment->file, '/');
    text->size = 0;
    cairn_buffer_append(text, self->segment->file,
                        slash ? (size_t)(slash - self->segment->file) + 1 : 0);
    cairn_buffer_append_text(text, path);
    grid->file = cairn_arena_copy(&self->load->arena, cairn_buffer_bytes(text));
    return grid->file && !text->failed ? CAIRN_OK : CAIRN_FAIL_MEMORY(self->error);
}

static cairn_bytes format_of_path(cairn_bytes path) {
    static const char compound[] = "csv.msgpack";
    size_t start = path.size;
    while (start && path.data[start - 1] != '.' && !is_slash(path.data[start - 1])) {
        start--;
    }
    size_t size = sizeof compound - 1;
    if (path.size > size && memcmp(path.data + path.size - size, compound, size) == 0) {
        start = path.size - size;
    }
    return cairn_bytes_at(path.data + start, path.size - start);
}

static cairn_status read_external(const reader *self, const cairn_loose *source, cairn_bytes given,
                                  cairn_load_table *table) {
    cairn_arena *arena = &self->load->arena;
    while (take_prefix(&given, cairn_text("./")) || take_prefix(&given, cairn_text(".\\"))) {
    }
    if (!confine(&given, cairn_text(self->file->folder))) {
        return FAIL_AT(self, source, CAIRN_ERROR_FORMAT,
                       "the source '%.*s' leads outside the manifest's folder",
                       CAIRN_QUOTE(source->as.text));
    }
    cairn_bytes format = format_of_path(given);
    CAIRN_TRY(check_format(self, source, given, format));
    char *copy = cairn_arena_copy(arena, given);
    /* bevy_archive writes backslashes on Windows. */
    for (char *slash = copy; slash && (slash = strchr(slash, '\\'));) {
        *slash = '/';
    }
    const char *path = copy;
    cairn_bytes contents = {0};
    CAIRN_TRY(path ? fetch(self, source, &path, &contents) : CAIRN_FAIL_MEMORY(self->error));
    CAIRN_TRY(name_file(self, path, &table->grid));
    contents.data = (const uint8_t *)cairn_arena_copy(arena, contents);
    if (!contents.data) {
        return CAIRN_FAIL_MEMORY(self->error);
    }
    CAIRN_TRY(cairn_text_decode(arena, table->grid.file, contents, &contents, self->error));
    return read_grid(self, format, contents, table);
}

static cairn_status read_archetype(const reader *self, const cairn_loose *archetype) {
    cairn_load_table *table = cairn_load_new_table(self->load, self->segment);
    cairn_loose source;
    if (!table) {
        return CAIRN_FAIL_MEMORY(self->error);
    }
    warn_of_other_keys(self, archetype,
                       (const char *const[]){"name", "components", "storage", "source", NULL});
    CAIRN_TRY(get_list(self, archetype, "components", CAIRN_LOOSE_TEXT, &table->components));
    CAIRN_TRY(get_list(self, archetype, "storage", CAIRN_LOOSE_TEXT, &table->storage));
    CAIRN_TRY(get(self, archetype, "source", CAIRN_LOOSE_TEXT, &source));
    cairn_bytes rest = source.as.text;
    if (take_prefix(&rest, cairn_text("file://"))) {
        return read_external(self, &source, rest, table);
    }
    if (!take_prefix(&rest, cairn_text("embed://"))) {
        return FAIL_AT(self, source.line ? &source : archetype, CAIRN_ERROR_FORMAT,
                       "an archetype's 'source' starts with embed:// or file://, not '%.*s'",
                       CAIRN_QUOTE(source.as.text));
    }
    const cairn_loose *blob = cairn_loose_search(&self->embedded, rest);
    if (blob->kind != CAIRN_LOOSE_MAP) {
        return FAIL_AT(self, &source, CAIRN_ERROR_FORMAT, "'world.embed' has no table '%.*s'",
                       CAIRN_QUOTE(rest));
    }
    /* Otherwise a small file could have one large table read any number of times. */
    bool *is_used = &self->is_used[blob - self->embedded.as.list.items];
    if (*is_used) {
        return FAIL_AT(self, &source, CAIRN_ERROR_FORMAT,
                       "an earlier archetype has the source embed://%.*s too", CAIRN_QUOTE(rest));
    }
    *is_used = true;
    return read_embedded(self, blob, rest, table);
}

static cairn_status read_archetypes(reader *self) {
    cairn_loose archetypes;
    CAIRN_TRY(get_list(self, self->world, "archetypes", CAIRN_LOOSE_MAP, &archetypes));
    CAIRN_TRY(get(self, self->world, "embed", CAIRN_LOOSE_MAP, &self->embedded));
    cairn_loose_sort(&self->embedded);
    size_t count = self->embedded.as.list.count;
    self->is_used = cairn_arena_allocate(&self->load->arena, count, sizeof *self->is_used);
    if (!self->is_used) {
        return CAIRN_FAIL_MEMORY(self->error);
    }
    for (size_t i = 0; i < archetypes.as.list.count; i++) {
        CAIRN_TRY(read_archetype(self, &archetypes.as.list.items[i]));
    }
    for (size_t i = 0; i < count; i++) {
        const cairn_loose *blob = &self->embedded.as.list.items[i];
        if (!self->is_used[i]) {
            cairn_error warning;
            cairn_error_set(&warning, CAIRN_ERROR_FORMAT,
                            "no archetype has the source embed://%.*s, so that table is not read",
                            CAIRN_QUOTE(blob->key));
            warn_at(self, blob, &warning);
        }
    }
    return CAIRN_OK;
}

static cairn_status read_resources(const reader *self) {
    cairn_loose resources;
    CAIRN_TRY(get(self, self->world, "resources", CAIRN_LOOSE_MAP, &resources));
    for (size_t i = 0; i < resources.as.list.count; i++) {
        cairn_loose *resource = &resources.as.list.items[i];
        cairn_load_table *table = cairn_load_new_table(self->load, self->segment);
        if (!table) {
            return CAIRN_FAIL_MEMORY(self->error);
        }
        table->is_resource = true;
        table->grid.name = cairn_text("resources");
        table->grid.headers = &resource->key;
        table->grid.cells = resource;
        table->grid.column_count = 1;
        table->grid.row_count = 1;
    }
    return CAIRN_OK;
}

/* ---- What Cairn adds ---- */

static cairn_status read_id(const reader *self, const cairn_grid *grid, size_t row) {
    cairn_load_key key = {.segment = self->segment};
    cairn_loose number;
    if (grid->column_count != 2 ||
        !cairn_loose_parse_number(cairn_grid_cell(grid, row, 0)->as.text, &number) ||
        !cairn_loose_to_number(&number, &key.number) ||
        !cairn_text_to_id(cairn_grid_cell(grid, row, 1)->as.text, &key.id)) {
        return CAIRN_FAIL(self->error, CAIRN_ERROR_FORMAT, "expected an id and a stable id");
    }
    return cairn_load_find_key(self->load, self->segment, key.number)
               ? CAIRN_FAIL(self->error, CAIRN_ERROR_EXISTS, "duplicate id %u",
                            (unsigned)key.number)
               : cairn_load_add_key(self->load, key);
}

static cairn_status read_ids(const reader *self, const cairn_loose *own) {
    cairn_loose ids;
    CAIRN_TRY(get(self, own, "ids", CAIRN_LOOSE_TEXT, &ids));
    cairn_grid grid = {.file = self->segment->file,
                       .name = cairn_text("ids"),
                       .line = ids.line,
                       .keeps_lines = !self->is_json};
    CAIRN_TRY(ids.as.text.size
                  ? cairn_grid_read_csv(&self->load->scratch, ids.as.text, &grid, self->error)
                  : CAIRN_OK);
    for (size_t row = 0; row < grid.row_count; row++) {
        CAIRN_TRY(
            cairn_error_in_grid(self->error, read_id(self, &grid, row), &grid, row, CAIRN_NOWHERE));
    }
    cairn_arena_reset(&self->load->scratch);
    return CAIRN_OK;
}

static cairn_status read_adds(const reader *self, const cairn_loose *own) {
    cairn_loose *adds = &self->segment->adds;
    CAIRN_TRY(get(self, own, "adds", CAIRN_LOOSE_LIST, adds));
    for (size_t i = 0; i < adds->as.list.count; i++) {
        uint32_t number = 0;
        if (!cairn_loose_to_number(&adds->as.list.items[i], &number)) {
            return FAIL_AT(self, adds, CAIRN_ERROR_FORMAT, "'adds' must be a list of ids");
        }
        cairn_load_key *key = cairn_load_find_key(self->load, self->segment, number);
        if (key) {
            key->is_added = true;
        }
    }
    return CAIRN_OK;
}

static cairn_status read_own(const reader *self, const cairn_loose *own) {
    cairn_segment *segment = self->segment;
    cairn_loose value;
    CAIRN_TRY(get(self, own, "version", CAIRN_LOOSE_UNSIGNED, &value));
    if (value.as.integer > CAIRN_AURORA_VERSION) {
        return FAIL_AT(self, &value, CAIRN_ERROR_VERSION,
                       "'metadata.cairn' is of version %llu, from a later release",
                       (unsigned long long)value.as.integer);
    }
    CAIRN_TRY(get(self, own, "patch", CAIRN_LOOSE_BOOL, &value));
    segment->is_patch = self->desc->is_patch || value.as.boolean;
    CAIRN_TRY(get_list(self, own, "needs", CAIRN_LOOSE_TEXT, &segment->needs));
    CAIRN_TRY(get(self, own, "labels", CAIRN_LOOSE_MAP, &segment->labels));
    cairn_loose_sort(&segment->labels);
    CAIRN_TRY(get(self, own, "layouts", CAIRN_LOOSE_MAP, &segment->layouts));
    CAIRN_TRY(cairn_names_take(&self->load->arena, cairn_loose_get(own, "names"), segment->file,
                               &segment->names, self->error));
    CAIRN_TRY(read_ids(self, own));
    CAIRN_TRY(read_adds(self, own));
    CAIRN_TRY(get(self, own, "definitions", CAIRN_LOOSE_MAP, &value));
    for (size_t i = 0; i < value.as.list.count; i++) {
        const cairn_loose *blob = &value.as.list.items[i];
        cairn_load_table *table = cairn_load_new_table(self->load, segment);
        CAIRN_TRY(table ? get_list(self, blob, "components", CAIRN_LOOSE_TEXT, &table->components)
                        : CAIRN_FAIL_MEMORY(self->error));
        CAIRN_TRY(read_embedded(self, blob, blob->key, table));
    }
    return CAIRN_OK;
}

/* ---- The whole ---- */

static cairn_status read_heading(reader *self, const cairn_loose *top) {
    cairn_loose value;
    self->world = cairn_loose_get(top, "world");
    if (self->world->kind != CAIRN_LOOSE_MAP) {
        return FAIL_AT(self, top, CAIRN_ERROR_FORMAT,
                       "it is not an Aurora manifest, since it has no table 'world'");
    }
    warn_of_other_keys(self, top, (const char *const[]){"name", "metadata", "world", NULL});
    warn_of_other_keys(
        self, self->world,
        (const char *const[]){"version", "name", "archetypes", "embed", "resources", NULL});
    CAIRN_TRY(get(self, self->world, "version", CAIRN_LOOSE_TEXT, &value));
    cairn_bytes rest = value.as.text;
    if (rest.size &&
        (!take_prefix(&rest, cairn_text("0.1")) || (rest.size && rest.data[0] != '.'))) {
        return FAIL_AT(self, &value, CAIRN_ERROR_VERSION,
                       "the manifest is of version '%.*s', and Cairn reads 0.1",
                       CAIRN_QUOTE(value.as.text));
    }
    if (cairn_loose_get(self->world, "archetypes")->kind == CAIRN_LOOSE_ABSENT &&
        cairn_loose_get(self->world, "resources")->kind == CAIRN_LOOSE_ABSENT) {
        return FAIL_AT(self, self->world, CAIRN_ERROR_FORMAT,
                       "'world' has neither 'archetypes' nor 'resources'; it may be cut short");
    }
    CAIRN_TRY(get(self, self->world, "name", CAIRN_LOOSE_TEXT, &value));
    CAIRN_TRY(value.kind == CAIRN_LOOSE_ABSENT ? get(self, top, "name", CAIRN_LOOSE_TEXT, &value)
                                               : CAIRN_OK);
    self->segment->name = value.as.text;
    self->segment->namespace_id = cairn_namespace_of(value.as.text);
    return CAIRN_OK;
}

cairn_status cairn_manifest_read(cairn_load *load, const cairn_aurora_load_desc *desc,
                                 const cairn_text_file *file, cairn_segment *segment) {
    reader self = {
        .load = load, .desc = desc, .file = file, .segment = segment, .error = load->error};
    cairn_loose top;
    segment->file = file->name ? file->name : "manifest";
    segment->may_infer = true;
    CAIRN_TRY(cairn_loose_read_file(&load->arena, segment->file, file->contents, &top,
                                    &self.is_json, load->error));
    CAIRN_TRY(read_heading(&self, &top));
    CAIRN_TRY(read_own(&self, cairn_loose_get(cairn_loose_get(&top, "metadata"), "cairn")));
    CAIRN_TRY(read_archetypes(&self));
    return read_resources(&self);
}
