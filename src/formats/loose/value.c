/* Looking into loose values. */
#include "formats/loose/value.h"

#include "base/bytes.h"
#include "base/error.h"
#include "schema/scalar.h"

#include <stdlib.h>

static const cairn_loose absent = {.kind = CAIRN_LOOSE_ABSENT};

const cairn_loose *cairn_loose_find(const cairn_loose *map, cairn_bytes key) {
    for (size_t i = 0; map->kind == CAIRN_LOOSE_MAP && i < map->as.list.count; i++) {
        if (cairn_bytes_equal(map->as.list.items[i].key, key)) {
            return &map->as.list.items[i];
        }
    }
    return &absent;
}

const cairn_loose *cairn_loose_get(const cairn_loose *map, const char *key) {
    return cairn_loose_find(map, cairn_text(key));
}

static int compare_keys(const void *a, const void *b) {
    return cairn_bytes_compare(((const cairn_loose *)a)->key, ((const cairn_loose *)b)->key);
}

void cairn_loose_sort(cairn_loose *map) {
    if (map->kind == CAIRN_LOOSE_MAP && map->as.list.count) {
        qsort(map->as.list.items, map->as.list.count, sizeof *map, compare_keys);
    }
}

const cairn_loose *cairn_loose_search(const cairn_loose *sorted, cairn_bytes key) {
    const cairn_loose *found = sorted->kind == CAIRN_LOOSE_MAP && sorted->as.list.count
                                   ? bsearch(&(cairn_loose){.key = key}, sorted->as.list.items,
                                             sorted->as.list.count, sizeof *sorted, compare_keys)
                                   : NULL;
    return found ? found : &absent;
}

const cairn_loose *cairn_loose_unwrap(const cairn_loose *map, const char *key) {
    bool is_wrapper = map->kind == CAIRN_LOOSE_MAP && map->as.list.count == 1 &&
                      cairn_bytes_equal(map->as.list.items->key, cairn_text(key));
    return is_wrapper ? map->as.list.items : NULL;
}

cairn_status cairn_loose_refuse(const cairn_loose *value, const char *wanted, cairn_error *error) {
    static const char *const names[] = {[CAIRN_LOOSE_ABSENT] = "nothing",
                                        [CAIRN_LOOSE_NULL] = "nothing",
                                        [CAIRN_LOOSE_BOOL] = "true or false",
                                        [CAIRN_LOOSE_UNSIGNED] = "a number",
                                        [CAIRN_LOOSE_NEGATIVE] = "a negative number",
                                        [CAIRN_LOOSE_REAL] = "a number with a fraction",
                                        [CAIRN_LOOSE_LIST] = "a list",
                                        [CAIRN_LOOSE_MAP] = "a map",
                                        [CAIRN_LOOSE_SAVED] = "another value"};
    if (value->kind == CAIRN_LOOSE_TEXT) {
        return CAIRN_FAIL(error, CAIRN_ERROR_LAYOUT, "expected %s, found the text '%.*s'", wanted,
                          CAIRN_QUOTE(value->as.text));
    }
    return CAIRN_FAIL(error, CAIRN_ERROR_LAYOUT, "expected %s, found %s", wanted,
                      names[value->kind]);
}
