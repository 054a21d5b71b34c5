/* Whole files of TOML or JSON, to and from loose values.
 *
 * toml++ would sort the keys that it writes and give 0.1 seventeen digits, so it only reads. */
#include "formats/loose/file.h"

#include "formats/loose/spell.h"
#include "formats/unicode.h"

/* ---- Reading ---- */

cairn_status cairn_text_decode(cairn_arena *arena, const char *name, cairn_bytes contents,
                               cairn_bytes *text, cairn_error *error) {
    cairn_buffer room = {.allocator = arena->allocator};
    cairn_status status = cairn_unicode_decode(contents, &room, text, error);
    if (status == CAIRN_OK && room.data) {
        text->data = (const uint8_t *)cairn_arena_copy(arena, *text);
        status = text->data ? CAIRN_OK : CAIRN_FAIL_MEMORY(error);
    } else if (status == CAIRN_ERROR_FORMAT && error) {
        cairn_error_prefix(error, "save the file as UTF-8: ");
        cairn_error_in_file(error, name, error->line, error->column);
    }
    cairn_buffer_free(&room);
    return status;
}

cairn_status cairn_loose_read_file(cairn_arena *arena, const char *name, cairn_bytes contents,
                                   cairn_loose *value, bool *is_json, cairn_error *error) {
    cairn_bytes text;
    CAIRN_TRY(cairn_text_decode(arena, name, contents, &text, error));
    size_t start = 0;
    while (start < text.size && text.data[start] <= ' ') {
        start++;
    }
    bool has_brace = start < text.size && text.data[start] == '{';
    if (is_json) {
        *is_json = has_brace;
    }
    cairn_status status = has_brace ? cairn_loose_parse_json(arena, text, value, error)
                                    : cairn_loose_parse_toml(arena, text, value, error);
    if (status != CAIRN_OK && error) {
        cairn_error_in_file(error, name, error->line, error->column);
    }
    return status;
}

/* ---- Writing JSON ---- */

static bool holds_maps(const cairn_loose *list) {
    bool holds = list->kind == CAIRN_LOOSE_LIST && list->as.list.count;
    for (size_t i = 0; holds && i < list->as.list.count; i++) {
        holds = list->as.list.items[i].kind == CAIRN_LOOSE_MAP;
    }
    return holds;
}

static void start_line(size_t depth, cairn_buffer *out) {
    cairn_buffer_append_byte(out, '\n');
    for (size_t i = 0; i < depth; i++) {
        cairn_buffer_append_text(out, "  ");
    }
}

static void write_json(const cairn_loose *value, size_t depth, cairn_buffer *out) {
    bool is_map = value->kind == CAIRN_LOOSE_MAP;
    if (!is_map && !holds_maps(value)) {
        cairn_spell_loose(value, out);
        return;
    }
    size_t written = 0;
    cairn_buffer_append_byte(out, is_map ? '{' : '[');
    for (size_t i = 0; i < value->as.list.count; i++) {
        const cairn_loose *item = &value->as.list.items[i];
        if (item->kind == CAIRN_LOOSE_ABSENT) {
            continue;
        }
        cairn_buffer_append(out, ",", written++ != 0);
        start_line(depth + 1, out);
        if (is_map) {
            cairn_spell_text(item->key, out);
            cairn_buffer_append_text(out, ": ");
        }
        write_json(item, depth + 1, out);
    }
    if (written) {
        start_line(depth, out);
    }
    cairn_buffer_append_byte(out, is_map ? '}' : ']');
}

void cairn_loose_write_json(const cairn_loose *map, cairn_buffer *out) {
    write_json(map, 0, out);
    cairn_buffer_append_byte(out, '\n');
}

/* ---- Writing TOML ---- */

/* The keys that lead to a table, from the innermost. */
typedef struct heading {
    cairn_bytes key;
    const struct heading *outer;
} heading;

static void write_key(cairn_bytes key, cairn_buffer *out) {
    bool is_bare = key.size != 0;
    for (size_t i = 0; is_bare && i < key.size; i++) {
        uint8_t byte = key.data[i];
        is_bare = (byte | 0x20U) - 'a' < 26 || (byte >= '0' && byte <= '9') || byte == '_';
    }
    if (is_bare) {
        cairn_buffer_append(out, key.data, key.size);
    } else {
        cairn_spell_text(key, out);
    }
}

static bool needs_escape(const cairn_loose *value) {
    bool is_integer = value->kind == CAIRN_LOOSE_UNSIGNED || value->kind == CAIRN_LOOSE_NEGATIVE;
    return value->kind == CAIRN_LOOSE_NULL || (is_integer && value->as.integer > INT64_MAX) ||
           cairn_loose_unwrap(value, CAIRN_TOML_ESCAPE);
}

/* A literal string shows text as it is. Lines that end in a newline get one of their own. */
static void write_string(cairn_bytes text, cairn_buffer *out) {
    bool has_lines = text.size && text.data[text.size - 1] == '\n';
    bool is_literal = has_lines || (text.size && memchr(text.data, '"', text.size));
    size_t quotes = 0;
    for (size_t i = 0; is_literal && i < text.size; i++) {
        uint8_t byte = text.data[i];
        quotes = byte == '\'' ? quotes + 1 : 0;
        is_literal = quotes < (has_lines ? 3U : 1U) && byte != 0x7f &&
                     (byte >= ' ' || (has_lines && byte == '\n'));
    }
    if (!is_literal) {
        cairn_spell_text(text, out);
        return;
    }
    cairn_buffer_append_text(out, has_lines ? "'''\n" : "'");
    cairn_buffer_append(out, text.data, text.size);
    cairn_buffer_append_text(out, has_lines ? "'''" : "'");
}

static void write_escape(const cairn_loose *value, cairn_buffer *out) {
    cairn_buffer json = {.allocator = out->allocator};
    cairn_spell_loose(value, &json);
    cairn_buffer_append_text(out, "{\"" CAIRN_TOML_ESCAPE "\" = ");
    write_string(cairn_buffer_bytes(&json), out);
    cairn_buffer_append_byte(out, '}');
    out->failed |= json.failed;
    cairn_buffer_free(&json);
}

static void write_inline(const cairn_loose *value, cairn_buffer *out) {
    bool is_map = value->kind == CAIRN_LOOSE_MAP;
    if (needs_escape(value)) {
        write_escape(value, out);
    } else if (value->kind == CAIRN_LOOSE_TEXT) {
        write_string(value->as.text, out);
    } else if (is_map || value->kind == CAIRN_LOOSE_LIST) {
        cairn_buffer_append_byte(out, is_map ? '{' : '[');
        for (size_t i = 0; i < value->as.list.count; i++) {
            cairn_buffer_append_text(out, i ? ", " : "");
            if (is_map) {
                write_key(value->as.list.items[i].key, out);
                cairn_buffer_append_text(out, " = ");
            }
            write_inline(&value->as.list.items[i], out);
        }
        cairn_buffer_append_byte(out, is_map ? '}' : ']');
    } else {
        cairn_spell_loose(value, out);
    }
}

static bool has_own_heading(const cairn_loose *value) {
    bool has = value->kind == CAIRN_LOOSE_MAP ? !needs_escape(value) : holds_maps(value);
    for (size_t i = 0; has && value->kind == CAIRN_LOOSE_LIST && i < value->as.list.count; i++) {
        has = !needs_escape(&value->as.list.items[i]);
    }
    return has;
}

static void write_path(const heading *path, cairn_buffer *out) {
    if (path->outer) {
        write_path(path->outer, out);
        cairn_buffer_append_byte(out, '.');
    }
    write_key(path->key, out);
}

static void write_heading(const heading *path, bool is_in_list, cairn_buffer *out) {
    cairn_buffer_append_text(out, is_in_list ? "\n[[" : "\n[");
    write_path(path, out);
    cairn_buffer_append_text(out, is_in_list ? "]]\n" : "]\n");
}

static void write_table(const cairn_loose *map, const heading *path, bool is_in_list,
                        cairn_buffer *out) {
    size_t plain = 0;
    size_t nested = 0;
    for (size_t i = 0; i < map->as.list.count; i++) {
        nested += has_own_heading(&map->as.list.items[i]);
        plain += map->as.list.items[i].kind != CAIRN_LOOSE_ABSENT;
    }
    if (path && (plain > nested || !nested || is_in_list)) {
        write_heading(path, is_in_list, out);
    }
    for (size_t i = 0; i < map->as.list.count; i++) {
        const cairn_loose *entry = &map->as.list.items[i];
        if (entry->kind != CAIRN_LOOSE_ABSENT && !has_own_heading(entry)) {
            write_key(entry->key, out);
            cairn_buffer_append_text(out, " = ");
            write_inline(entry, out);
            cairn_buffer_append_byte(out, '\n');
        }
    }
    for (size_t i = 0; i < map->as.list.count; i++) {
        const cairn_loose *entry = &map->as.list.items[i];
        bool is_list = entry->kind == CAIRN_LOOSE_LIST;
        size_t count = is_list ? entry->as.list.count : 1;
        count = has_own_heading(entry) ? count : 0;
        for (size_t item = 0; item < count; item++) {
            write_table(is_list ? &entry->as.list.items[item] : entry, &(heading){entry->key, path},
                        is_list, out);
        }
    }
}

void cairn_loose_write_toml(const cairn_loose *map, cairn_buffer *out) {
    write_table(map, NULL, false, out);
}
