/* From TOML text to a loose value, through toml++. */
#include "cairn/core.h"

extern "C" {
#include "base/error.h"
#include "formats/loose/file.h"
#include "formats/unicode.h"
}

#include <toml++/toml.h>

#include <algorithm>
#include <new>
#include <sstream>

namespace {

cairn_bytes copy(cairn_arena *arena, std::string_view text) {
    cairn_bytes bytes{reinterpret_cast<const uint8_t *>(text.data()), text.size()};
    bytes.data = reinterpret_cast<const uint8_t *>(cairn_arena_copy(arena, bytes));
    if (!bytes.data) {
        throw std::bad_alloc();
    }
    return bytes;
}

cairn_loose *make_items(cairn_arena *arena, cairn_loose_kind kind, size_t count,
                        cairn_loose *value) {
    value->kind = kind;
    value->as.list.count = count;
    value->as.list.items =
        static_cast<cairn_loose *>(cairn_arena_allocate(arena, count, sizeof(cairn_loose)));
    if (!value->as.list.items) {
        throw std::bad_alloc();
    }
    return value->as.list.items;
}

void convert_scalar(cairn_arena *arena, const toml::node &node, cairn_loose *value) {
    if (const auto *text = node.as_string()) {
        value->kind = CAIRN_LOOSE_TEXT;
        value->as.text = copy(arena, text->get());
        auto breaks = static_cast<size_t>(std::count(text->get().begin(), text->get().end(), '\n'));
        value->line += node.source().end.line - value->line > breaks;
    } else if (const auto *integer = node.as_integer()) {
        bool is_negative = integer->get() < 0;
        value->kind = is_negative ? CAIRN_LOOSE_NEGATIVE : CAIRN_LOOSE_UNSIGNED;
        value->as.integer =
            static_cast<uint64_t>(is_negative ? -1 - integer->get() : integer->get());
    } else if (const auto *real = node.as_floating_point()) {
        value->kind = CAIRN_LOOSE_REAL;
        value->as.real = real->get();
    } else if (const auto *boolean = node.as_boolean()) {
        value->kind = CAIRN_LOOSE_BOOL;
        value->as.boolean = boolean->get();
    } else {
        std::ostringstream moment;
        moment << toml::node_view<const toml::node>(node);
        value->kind = CAIRN_LOOSE_TEXT;
        value->as.text = copy(arena, moment.str());
    }
}

cairn_status refuse_depth(cairn_error *error) {
    return CAIRN_FAIL(error, CAIRN_ERROR_LIMIT, "lists and tables are nested more than %d deep",
                      CAIRN_MAX_VALUE_DEPTH);
}

void set_lines(cairn_loose *value, uint32_t line) {
    bool has_items = value->kind == CAIRN_LOOSE_LIST || value->kind == CAIRN_LOOSE_MAP;
    value->line = line;
    for (size_t i = 0; has_items && i < value->as.list.count; i++) {
        set_lines(&value->as.list.items[i], line);
    }
}

/* All that the JSON holds is at the escape's line of the file. */
cairn_status convert_escape(cairn_arena *arena, std::string_view json, cairn_loose *value,
                            cairn_error *error) {
    uint32_t line = value->line;
    cairn_status status = cairn_loose_parse_json(arena, copy(arena, json), value, error);
    if (status == CAIRN_OK) {
        set_lines(value, line);
    } else if (error) {
        error->line = line;
        error->column = 1;
    }
    return status;
}

cairn_status convert(cairn_arena *arena, const toml::node &node, size_t depth, cairn_loose *value,
                     cairn_error *error) {
    value->line = node.source().begin.line;
    if (depth >= CAIRN_MAX_VALUE_DEPTH && !node.is_value()) {
        (void)refuse_depth(error);
        cairn_error_in_file(error, "", value->line, 1);
        return CAIRN_ERROR_LIMIT;
    }
    if (const auto *list = node.as_array()) {
        cairn_loose *item = make_items(arena, CAIRN_LOOSE_LIST, list->size(), value);
        for (const toml::node &element : *list) {
            CAIRN_TRY(convert(arena, element, depth + 1, item++, error));
        }
    } else if (const auto *table = node.as_table()) {
        const auto *json = table->get_as<std::string>(CAIRN_TOML_ESCAPE);
        if (json && table->size() == 1) {
            return convert_escape(arena, json->get(), value, error);
        }
        cairn_loose *item = make_items(arena, CAIRN_LOOSE_MAP, table->size(), value);
        for (const auto &[key, element] : *table) {
            CAIRN_TRY(convert(arena, element, depth + 1, item, error));
            item++->key = copy(arena, key.str());
        }
    } else {
        convert_scalar(arena, node, value);
    }
    return CAIRN_OK;
}

/* The offset of the last byte of the comment or string that starts at `at`, or else `at`. */
size_t pass_over_text(std::string_view text, size_t at) {
    char mark = text[at];
    if (mark != '"' && mark != '\'') {
        return mark == '#' ? std::min(text.find('\n', at), text.size()) - 1 : at;
    }
    size_t wanted = text.substr(at, 3) == std::string(3, mark) ? 3 : 1;
    size_t seen = 0;
    /* A string of many lines may end with more quotes than close it. */
    for (at += wanted; at < text.size() && (seen < wanted || (wanted > 1 && text[at] == mark));
         at++) {
        seen = text[at] == mark ? seen + 1 : 0;
        at += mark == '"' && text[at] == '\\' ? 1U : 0U;
    }
    return at - 1;
}

/* toml++ limits the nesting of brackets, but not of dotted keys, and runs out of stack on the
 * tables that those make. This refuses what is far too deep, and `convert` keeps the exact limit.
 */
cairn_status screen_depth(std::string_view text, cairn_error *error) {
    constexpr size_t most = 2 * CAIRN_MAX_VALUE_DEPTH;
    size_t outer[most + 2] = {0}; /* The depth just within each open bracket. */
    size_t open = 0;
    size_t depth = 0;
    for (size_t at = 0; at < text.size(); at = pass_over_text(text, at) + 1) {
        char mark = text[at];
        if (mark == '[' || mark == '{') {
            outer[++open] = ++depth;
        } else if (mark == ']' || mark == '}') {
            open -= open ? 1U : 0U;
            depth = outer[open];
        } else if (mark == ',' || (mark == '\n' && !open)) {
            depth = outer[open];
        } else if (mark == '.') {
            depth++;
        }
        if (depth > most) {
            cairn_status status = refuse_depth(error);
            cairn_error_at_offset(
                error, {reinterpret_cast<const uint8_t *>(text.data()), text.size()}, at);
            return status;
        }
    }
    return CAIRN_OK;
}

} // namespace

cairn_status cairn_loose_parse_toml(cairn_arena *arena, cairn_bytes text, cairn_loose *value,
                                    cairn_error *error) {
    *value = cairn_loose{};
    try {
        std::string_view view(reinterpret_cast<const char *>(text.data), text.size);
        CAIRN_TRY(screen_depth(view, error));
        return convert(arena, toml::parse(view), 0, value, error);
    } catch (const toml::parse_error &fault) {
        cairn_error_set(error, CAIRN_ERROR_FORMAT, "not valid TOML: %s", fault.what());
        cairn_error_in_file(error, "", fault.source().begin.line, fault.source().begin.column);
        return CAIRN_ERROR_FORMAT;
    } catch (const std::exception &) {
        return CAIRN_FAIL_MEMORY(error);
    }
}
