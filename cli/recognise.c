/* Telling formats apart by the start of a file, which may be cut short or damaged. */
#include "recognise.h"

#include "text.h"

#include <ctype.h>
#include <string.h>

enum {
    SAMPLE_SIZE = 256,
    MAX_TITLE_LINES = 100
};

/* The length of the header, then the start of `{roots: [link], version: 1}`. */
static const char car_header[] = "\x3a\xa2\x65roots\x81";

/* Whether `mark` starts at one of the first `reach` bytes. */
static bool has_mark(cairn_bytes file, const char *mark, size_t reach) {
    size_t size = strlen(mark);
    for (size_t i = 0; i < reach && i + size <= file.size; i++) {
        if (memcmp(file.data + i, mark, size) == 0) {
            return true;
        }
    }
    return false;
}

static bool has_utf16_mark(cairn_bytes file) {
    return has_mark(file, "\xff\xfe", 1) || has_mark(file, "\xfe\xff", 1);
}

static bool is_text(cairn_bytes file) {
    for (size_t i = 0; i < file.size && i < SAMPLE_SIZE; i++) {
        if (file.data[i] < '\t') {
            return false;
        }
    }
    return true;
}

bool has_car_header(cairn_bytes file) {
    return has_mark(file, car_header, 1);
}

bool starts_with_cbor_map(cairn_bytes file) {
    return file.size && (file.data[0] & 0xe0) == 0xa0;
}

static likeness likeness_to_damaged_binary(cairn_bytes file) {
    return file.size && is_text(file) ? LIKENESS_NONE : LIKENESS_POSSIBLE;
}

likeness recognise_car(cairn_bytes file) {
    bool is_cut_header =
        file.size && file.size < sizeof car_header && memcmp(file.data, car_header, file.size) == 0;
    if (is_cut_header || has_mark(file, "\xa2\x65roots", 4) || has_mark(file, "roots\x81", 6) ||
        has_mark(file, "\x0a\xa1\x67version", 1) ||
        (!starts_with_cbor_map(file) && has_mark(file, "\x81\xd8\x2a", 20))) {
        return LIKENESS_CERTAIN;
    }
    return likeness_to_damaged_binary(file);
}

likeness recognise_cbor(cairn_bytes file) {
    /* No UTF-8 starts with the head of a map. */
    if (starts_with_cbor_map(file) || (!is_text(file) && has_mark(file, "\x67layouts", 2))) {
        return LIKENESS_CERTAIN;
    }
    return likeness_to_damaged_binary(file);
}

likeness recognise_patch(cairn_bytes file) {
    return starts_with_cbor_map(file) && has_mark(file, "after\xd8\x2a", 3) ? LIKENESS_CERTAIN
                                                                            : LIKENESS_NONE;
}

/* The first ASCII characters, less white space. Dropping the others drops a byte order mark and
 * the high bytes of UTF-16. */
static void sample_ascii(cairn_bytes file, char sample[SAMPLE_SIZE]) {
    size_t size = 0;
    for (size_t i = 0; i < file.size && size < SAMPLE_SIZE - 1; i++) {
        if (file.data[i] > ' ' && file.data[i] < 0x80) {
            sample[size++] = (char)file.data[i];
        }
    }
    sample[size] = '\0';
}

/* A script may start with `{`, with `{ "name"`, and even with `{ "name" : Base`. */
likeness recognise_json(cairn_bytes file) {
    static const char *const openings[] = {"{\"layouts\":[", "{\"entities\":[", "{\"version\":1"};
    char sample[SAMPLE_SIZE];
    sample_ascii(file, sample);
    size_t size = strlen(sample);
    for (size_t i = 0; size && i < COUNT_OF(openings); i++) {
        size_t shared = size < strlen(openings[i]) ? size : strlen(openings[i]);
        if (strncmp(sample, openings[i], shared) == 0) {
            return shared == strlen(openings[i]) ? LIKENESS_CERTAIN : LIKENESS_LIKELY;
        }
    }
    const char *key_end = strncmp(sample, "{\"", 2) == 0 ? strchr(sample + 2, '"') : NULL;
    bool has_entry = key_end && key_end[1] == ':' && strchr("\"[{-0123456789", key_end[2]);
    bool has_link = strstr(sample, "{\"/\":\"bafy") != NULL;
    if (has_entry || has_link) {
        return LIKENESS_LIKELY;
    }
    bool is_possible = !size || strchr("{[", sample[0]) || strstr(sample, "\":") || !is_text(file);
    return is_possible ? LIKENESS_POSSIBLE : LIKENESS_NONE;
}

likeness recognise_script(cairn_bytes file) {
    return is_text(file) || has_utf16_mark(file) ? LIKENESS_LIKELY : LIKENESS_POSSIBLE;
}

/* ---- Manifests and sheets ---- */

static bool starts_with(const char *line, const char *start) {
    return strncmp(line, start, strlen(start)) == 0;
}

/* Takes a line that is not blank off the front of the file, and gives its first ASCII characters in
 * lower case, less spaces and quotes. False at the end. */
static bool take_line(cairn_bytes *file, char line[SAMPLE_SIZE]) {
    size_t size = 0;
    for (; file->size && !(size && (*file->data == '\n' || *file->data == '\r'));
         file->data++, file->size--) {
        uint8_t byte = *file->data;
        bool is_kept = byte > ' ' ? byte < 0x80 && byte != '"' : byte == '\t' && size;
        if (is_kept && size < SAMPLE_SIZE - 1) {
            line[size++] = (char)tolower(byte);
        }
    }
    line[size] = '\0';
    return size != 0;
}

/* No script starts with the heading of a table, so that decides if only keys come before it. */
likeness recognise_toml_manifest(cairn_bytes file) {
    char line[SAMPLE_SIZE];
    bool is_toml = true;
    for (size_t i = 0; (is_toml || i < MAX_TITLE_LINES) && take_line(&file, line); i++) {
        const char *rest = line + strspn(line, "abcdefghijklmnopqrstuvwxyz0123456789_-.\t");
        const char *name = line + strspn(line, "[");
        if (name != line && (starts_with(name, "world") || starts_with(name, "metadata"))) {
            return is_toml ? LIKENESS_CERTAIN : LIKENESS_POSSIBLE;
        }
        if (name != line && is_toml) {
            return LIKENESS_POSSIBLE;
        }
        is_toml &= line[0] == '#' || *rest == '=';
    }
    return is_toml ? LIKENESS_POSSIBLE : LIKENESS_NONE;
}

likeness recognise_json_manifest(cairn_bytes file) {
    char sample[SAMPLE_SIZE];
    sample_ascii(file, sample);
    bool has_key = starts_with(sample, "{\"metadata\":") || strstr(sample, "\"world\":{");
    return starts_with(sample, "{\"") && has_key ? LIKENESS_CERTAIN : LIKENESS_NONE;
}

bool manifest_lacks_layouts(cairn_bytes file) {
    text squeezed = {0};
    for (size_t i = 0; i < file.size; i++) {
        text_add_bytes(&squeezed, &file.data[i], file.data[i] > ' ');
    }
    const char *all = text_string(&squeezed);
    bool has = strstr(all, "[metadata.cairn.layouts]") || strstr(all, ",\"layouts\":{");
    text_free(&squeezed);
    return !has;
}

static bool has_field(const char *line, const char *name) {
    for (const char *field = line; *field; field += *field != '\0') {
        size_t size = strcspn(field, ",;|\t");
        if (size == strlen(name) && starts_with(field, name)) {
            return true;
        }
        field += size;
    }
    return false;
}

/* A header has `id` or `path`, and may lie below a title. Brackets before it suggest other formats.
 */
likeness recognise_sheet(cairn_bytes file) {
    char line[SAMPLE_SIZE] = "";
    bool has_brace = false;
    for (size_t i = 0; i < MAX_TITLE_LINES && take_line(&file, line); i++) {
        has_brace |= strchr(line, '{') || line[0] == '[';
        if ((has_field(line, "id") || has_field(line, "path")) && strpbrk(line, ",;|\t")) {
            return has_brace ? LIKENESS_POSSIBLE : LIKENESS_LIKELY;
        }
    }
    return has_brace ? LIKENESS_NONE : LIKENESS_POSSIBLE;
}

/* ---- Flecs's JSON ---- */

/* Takes one of the entries that Flecs gives an entity or a query, as far as its value starts. */
static bool starts_with_flecs_entry(const char *at) {
    static const char *const entries[] = {
        "\"tags\":[\"",      "\"pairs\":{",      "\"components\":{",  "\"doc\":{\"",
        "\"inherited\":{",   "\"fields\":{",     "\"vars\":{",        "\"type_info\":{",
        "\"field_info\":[{", "\"query_info\":{", "\"query_plan\":\"", "\"query_profile\":{",
        "\"matches\":[",     "\"alerts\":",      "\"refs\":{"};
    for (size_t i = 0; i < COUNT_OF(entries); i++) {
        if (starts_with(at, entries[i])) {
            return true;
        }
    }
    return false;
}

/* Moves past an entry that places an entity, with its comma. */
static bool skip_place(const char **at) {
    const char *end = NULL;
    if (starts_with(*at, "\"name\":\"") || starts_with(*at, "\"parent\":\"")) {
        for (end = strchr(*at, ':') + 2; *end && *end != '"'; end++) {
            end += *end == '\\' && end[1];
        }
        end += *end != '\0';
    } else if (starts_with(*at, "\"id\":") || starts_with(*at, "\"version\":")) {
        const char *digits = strchr(*at, ':') + 1;
        end = digits + strspn(digits, "0123456789");
        end = end > digits ? end : NULL;
    }
    *at = end ? end + (*end == ',') : *at;
    return end != NULL;
}

/* Other programs write `results` and `name` too, so the keys of the first entity decide. */
likeness recognise_flecs_json(cairn_bytes file) {
    static const char results[] = "{\"results\":[";
    char sample[SAMPLE_SIZE] = "";
    sample_ascii(file, sample);
    bool is_list = starts_with(sample, results);
    const char *at = sample + (is_list ? strlen(results) : 0);
    if (starts_with(sample, "{\"error\":\"") || (is_list && *at != '{')) {
        return !is_list || !*at || *at == ']' ? LIKENESS_CERTAIN : LIKENESS_NONE;
    }
    if (*at++ != '{') {
        return LIKENESS_NONE;
    }
    bool is_placed = false;
    while (skip_place(&at)) {
        is_placed = true;
    }
    bool has_ended = (is_placed && *at == '}') || (is_list && (!*at || *at == '}'));
    bool is_flecs_3 =
        is_list && (starts_with(at, "\"ids\":[") || starts_with(at, "\"entities\":["));
    return has_ended || is_flecs_3 || starts_with_flecs_entry(at) ? LIKENESS_CERTAIN
                                                                  : LIKENESS_NONE;
}
