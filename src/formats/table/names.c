/* The table of what files call types and members. */
#include "formats/table/names.h"

#include "base/bytes.h"
#include "base/error.h"
#include "formats/loose/file.h"
#include "formats/loose/read.h"
#include "formats/table/headers.h"
#include "schema/scalar.h"

static cairn_status refuse(const cairn_loose *entry, const char *cause, const char *file,
                           cairn_error *error) {
    cairn_error_set(error, CAIRN_ERROR_FORMAT, "'%.*s' %s", CAIRN_QUOTE(entry->key), cause);
    cairn_error_in_file(error, file, entry->line, 1);
    return CAIRN_ERROR_FORMAT;
}

static cairn_status check_renames(const cairn_loose *map, bool of_types, const char *file,
                                  cairn_error *error) {
    if (map->kind != CAIRN_LOOSE_MAP) {
        return refuse(map, "must be a table of names", file, error);
    }
    for (size_t i = 0; i < map->as.list.count; i++) {
        const cairn_loose *entry = &map->as.list.items[i];
        if (entry->kind != CAIRN_LOOSE_TEXT) {
            return refuse(entry, "needs a name as text; put a path with dots in quotes", file,
                          error);
        }
        bool is_parent = cairn_bytes_equal(entry->key, cairn_text(CAIRN_CHILD_OF_PATH));
        if (of_types ? !is_parent && !cairn_label_is_safe(entry->as.text)
                     : !cairn_member_name_is_safe(entry->as.text)) {
            return refuse(entry, "is given a name that a column cannot have", file, error);
        }
        for (size_t other = 0; other < i; other++) {
            if (cairn_bytes_equal(map->as.list.items[other].as.text, entry->as.text)) {
                return refuse(entry, "is given the same name as another", file, error);
            }
        }
    }
    return CAIRN_OK;
}

cairn_status cairn_names_take(cairn_arena *arena, const cairn_loose *table, const char *file,
                              cairn_names *names, cairn_error *error) {
    *names = (cairn_names){0};
    for (size_t i = 0; table->kind == CAIRN_LOOSE_MAP && i < table->as.list.count; i++) {
        const cairn_loose *entry = &table->as.list.items[i];
        if (cairn_bytes_equal(entry->key, cairn_text("types"))) {
            CAIRN_TRY(check_renames(entry, true, file, error));
            names->types = *entry;
        } else if (cairn_bytes_equal(entry->key, cairn_text("members")) &&
                   entry->kind == CAIRN_LOOSE_MAP) {
            names->members = *entry;
        } else {
            return refuse(entry, "is not one of the tables [types] and [members.TYPE]", file,
                          error);
        }
    }
    for (size_t i = 0; i < names->members.as.list.count; i++) {
        CAIRN_TRY(check_renames(&names->members.as.list.items[i], false, file, error));
    }
    names->ids = cairn_arena_allocate(arena, names->members.as.list.count, sizeof *names->ids);
    return names->ids ? CAIRN_OK : CAIRN_FAIL_MEMORY(error);
}

cairn_status cairn_names_read(cairn_arena *arena, const cairn_text_file *file, cairn_names *names,
                              cairn_error *error) {
    cairn_loose table = {.kind = CAIRN_LOOSE_ABSENT};
    CAIRN_TRY(file ? cairn_loose_read_file(arena, file->name, file->contents, &table, NULL, error)
                   : CAIRN_OK);
    return cairn_names_take(arena, &table, file ? file->name : NULL, names, error);
}

/* The key whose value is `name`, or failing that is like it. */
static cairn_bytes find_key(const cairn_loose *map, cairn_bytes name) {
    cairn_bytes like = {0};
    for (size_t i = 0; map && i < map->as.list.count; i++) {
        const cairn_loose *entry = &map->as.list.items[i];
        if (cairn_bytes_equal(entry->as.text, name)) {
            return entry->key;
        }
        like = cairn_text_is_like(entry->as.text, name) ? entry->key : like;
    }
    return like;
}

cairn_bytes cairn_names_type_in_file(const cairn_names *names, cairn_bytes path) {
    return cairn_loose_find(&names->types, path)->as.text;
}

cairn_bytes cairn_names_own_type(const cairn_names *names, cairn_bytes name) {
    return find_key(&names->types, name);
}

static const cairn_loose *members_of(const cairn_names *names, const cairn_id *type) {
    for (size_t i = 0; i < names->members.as.list.count && !cairn_id_is_none(type); i++) {
        if (cairn_id_equal(&names->ids[i], type)) {
            return &names->members.as.list.items[i];
        }
    }
    return NULL;
}

cairn_bytes cairn_names_member_in_file(const cairn_names *names, const cairn_id *type,
                                       cairn_bytes name) {
    const cairn_loose *members = members_of(names, type);
    const cairn_loose *renamed = members ? cairn_loose_find(members, name) : NULL;
    return renamed && renamed->kind == CAIRN_LOOSE_TEXT ? renamed->as.text : name;
}

cairn_bytes cairn_names_own_member(const cairn_names *names, const cairn_id *type,
                                   cairn_bytes name) {
    cairn_bytes own = find_key(members_of(names, type), name);
    return own.size ? own : name;
}
