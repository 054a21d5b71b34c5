/* Finding the line of a document's JSON that an error is about. */
#include "cairn/json.h"

#include "base/bytes.h"
#include "formats/loose/file.h"

#include <stdlib.h>

static bool has_items(const cairn_loose *value) {
    return value->kind == CAIRN_LOOSE_LIST || value->kind == CAIRN_LOOSE_MAP;
}

/* What is not there leaves the place as it was. */
static const cairn_loose *or_else(const cairn_loose *value, const cairn_loose *place) {
    return value && value->kind != CAIRN_LOOSE_ABSENT ? value : place;
}

static const cairn_loose *item_at(const cairn_loose *list, size_t index) {
    return has_items(list) && index < list->as.list.count ? &list->as.list.items[index] : NULL;
}

static bool is_text(const cairn_loose *value, cairn_bytes text) {
    return value->kind == CAIRN_LOOSE_TEXT && cairn_bytes_equal(value->as.text, text);
}

/* The last entry with that path, since an earlier one was not at fault for having a twin. An entity
 * whose parent is at fault is known only by its name, which must then be no other's. */
static const cairn_loose *find_entry(const cairn_loose *list, const char *path) {
    const cairn_loose *at_path = NULL;
    const cairn_loose *named = NULL;
    size_t namesakes = 0;
    for (size_t i = 0; *path && item_at(list, i); i++) {
        const cairn_loose *entry = item_at(list, i);
        at_path = is_text(cairn_loose_get(entry, "path"), cairn_text(path)) ? entry : at_path;
        if (is_text(cairn_loose_get(entry, "name"), cairn_text(path))) {
            named = namesakes++ ? NULL : entry;
        }
    }
    return at_path ? at_path : named;
}

/* A message may start with a key of the document, or an entry that has no path: "entities[3]: ". */
static const cairn_loose *find_leading(const cairn_loose *document, const char *message) {
    size_t size = strcspn(message, "[: ");
    const cairn_loose *value = cairn_loose_find(document, cairn_bytes_at(message, size));
    return message[size] == '[' ? item_at(value, strtoul(message + size + 1, NULL, 10)) : value;
}

static const cairn_loose *link_of(const cairn_loose *value) {
    return cairn_loose_get(value, "/");
}

/* A component or a pair ends with the hash of its layout and its value. NULL unless the entity has
 * just one value of the type. */
static const cairn_loose *find_value(const cairn_loose *entity, const cairn_loose *type) {
    static const char *const sections[] = {"components", "pairs"};
    const cairn_loose *hash = link_of(cairn_loose_get(type, "hash"));
    const cairn_loose *found = NULL;
    size_t count = 0;
    for (size_t i = 0; i < sizeof sections / sizeof *sections; i++) {
        const cairn_loose *parts = cairn_loose_get(entity, sections[i]);
        for (size_t at = 0; hash->kind == CAIRN_LOOSE_TEXT && item_at(parts, at); at++) {
            const cairn_loose *part = item_at(parts, at);
            const cairn_loose *link =
                has_items(part) ? item_at(part, part->as.list.count - 2) : NULL;
            if (link && is_text(link_of(link), hash->as.text)) {
                found = count++ ? NULL : link + 1;
            }
        }
    }
    return found;
}

/* Goes as far as it can along a path such as "route[2].x". */
static const cairn_loose *follow_member(const cairn_loose *value, const char *path) {
    while (*(path += strspn(path, ".]"))) {
        size_t size = 1 + strcspn(path + 1, ".[]");
        const cairn_loose *inner = *path == '['
                                       ? item_at(value, strtoul(path + 1, NULL, 10))
                                       : cairn_loose_find(value, cairn_bytes_at(path, size));
        if (!or_else(inner, NULL)) {
            break;
        }
        value = inner;
        path += size;
    }
    return value;
}

/* The first word that a message quotes may be the key that it is about. */
static const cairn_loose *follow_key(const cairn_loose *map, const char *message) {
    const char *quote = strchr(message, '\'');
    return quote
               ? or_else(cairn_loose_find(map, cairn_bytes_at(quote + 1, strcspn(quote + 1, "'"))),
                         map)
               : map;
}

static const cairn_loose *find_place(const cairn_loose *document, const cairn_error *error) {
    const cairn_loose *entity = find_entry(cairn_loose_get(document, "entities"), error->entity);
    const cairn_loose *type = find_entry(cairn_loose_get(document, "layouts"), error->component);
    const cairn_loose *value = entity && type ? find_value(entity, type) : NULL;
    if (value) {
        return follow_key(follow_member(value, error->member), error->message);
    }
    if (error->entity[0] || error->component[0]) {
        const cairn_loose *entry = error->entity[0] ? entity : type;
        return entry ? follow_key(entry, error->message) : NULL;
    }
    if (error->status == CAIRN_ERROR_VERSION) {
        return cairn_loose_get(document, "version");
    }
    const cairn_loose *place =
        follow_key(or_else(find_leading(document, error->message), document), error->message);
    return place == document ? NULL : place;
}

void cairn_json_locate(cairn_bytes json, const cairn_allocator *allocator, cairn_error *error) {
    if (!error || error->line || error->status == CAIRN_ERROR_MEMORY) {
        return;
    }
    cairn_arena arena = {.allocator = allocator ? *allocator : (cairn_allocator){0}};
    cairn_bytes text;
    cairn_loose document;
    if (cairn_text_decode(&arena, "", json, &text, NULL) == CAIRN_OK &&
        cairn_loose_parse_json(&arena, text, &document, NULL) == CAIRN_OK) {
        const cairn_loose *place = find_place(&document, error);
        error->line = place ? place->line : 0;
    }
    cairn_arena_free(&arena);
}
