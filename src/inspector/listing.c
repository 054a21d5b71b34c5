/* Working out which entities a request lists. */
#include "inspector/listing.h"

#include "base/hash.h"
#include "base/index.h"
#include "base/number.h"
#include "inspector/names.h"

enum {
    CHUNK = 256 /* Entities that are described at once. */
};

typedef struct lister {
    cairn_ask *ask;
    const cairn_allocator *allocator;
    const cairn_inspector_terms *terms;
    cairn_listing *listing;
    cairn_entity_list open;
    cairn_index open_index;
    cairn_entity_list waiting; /* The children of each entity on the way down the tree. */
} lister;

/* ---- Searching ---- */

static uint8_t lower(char letter) {
    return (uint8_t)(letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
}

static bool name_contains(const char *name, const char *search) {
    for (; *name; name++) {
        size_t same = 0;
        while (search[same] && lower(name[same]) == lower(search[same])) {
            same++;
        }
        if (!search[same]) {
            return true;
        }
    }
    return false;
}

/* Either end counts, since a world's counter makes ids that differ only at the end. */
static bool id_has_end(const cairn_id *id, const char *digits) {
    enum {
        DIGITS = CAIRN_ID_TEXT_SIZE - 1
    };
    size_t size = strlen(digits);
    bool starts = size <= DIGITS;
    bool ends = starts;
    for (size_t i = 0; i < size && (starts || ends); i++) {
        size_t late = DIGITS - size + i;
        int digit = cairn_hex_value(digits[i]);
        starts &= digit == (id->bytes[i / 2] >> (i % 2 ? 0 : 4) & 15);
        ends &= digit == (id->bytes[late / 2] >> (late % 2 ? 0 : 4) & 15);
    }
    return starts || ends;
}

static bool is_listed(const cairn_parameters *given, const cairn_entity_info *info) {
    const char *search = given->search;
    if (info->origin == CAIRN_ORIGIN_BUILT_IN && !given->all) {
        return false;
    }
    return !search || !*search || (info->name && name_contains(info->name, search)) ||
           (*search == '#' && id_has_end(&info->id, search + 1));
}

/* Drops those from `start` on that are not listed. */
CAIRN_NOINLINE static void sift(const cairn_ask *ask, cairn_entity_list *list, size_t start) {
    size_t kept = start;
    for (size_t at = start; at < list->count; at += CHUNK) {
        cairn_entity_info infos[CHUNK];
        size_t count = cairn_smaller(CHUNK, list->count - at);
        ask->host->describe(ask->host->world, list->items + at, count, infos);
        for (size_t i = 0; i < count; i++) {
            list->items[kept] = list->items[at + i];
            kept += is_listed(&ask->given, &infos[i]);
        }
    }
    list->count = kept;
}

static cairn_status take_matches(void *context, const cairn_batch *batch) {
    lister *self = context;
    cairn_entity_list *found = &self->listing->entities;
    if (cairn_inspector_terms_match(self->terms, batch->columns, batch->column_count)) {
        if (!CAIRN_RESERVE(self->allocator, found, batch->count)) {
            return CAIRN_FAIL_MEMORY(self->ask->error);
        }
        memcpy(found->items + found->count, batch->entities, batch->count * sizeof(cairn_entity));
        found->count += batch->count;
    }
    return CAIRN_OK;
}

static cairn_status list_matches(lister *self) {
    cairn_ask *ask = self->ask;
    cairn_entity *entities = NULL;
    size_t count = 0;
    CAIRN_TRY(cairn_ask_everyone(ask, &entities, &count));
    CAIRN_TRY(ask->host->read(ask->host->world, entities, count, take_matches, self, ask->error));
    sift(ask, &self->listing->entities, 0);
    return CAIRN_OK;
}

/* ---- The tree ---- */

/* What is open may have been deleted since the page heard of it. */
static cairn_status find_open(lister *self) {
    cairn_text_list names = self->ask->given.open;
    for (size_t i = 0; i < names.count; i++) {
        cairn_entity entity = 0;
        cairn_status status = cairn_ask_find(self->ask, names.items[i], &entity);
        CAIRN_TRY(status == CAIRN_ERROR_NOT_FOUND ? CAIRN_OK : status);
        if (!cairn_index_add(self->allocator, &self->open_index, cairn_hash_integer(entity),
                             (uint32_t)self->open.count) ||
            !CAIRN_PUSH(self->allocator, &self->open, entity)) {
            return CAIRN_FAIL_MEMORY(self->ask->error);
        }
    }
    return CAIRN_OK;
}

static bool is_open(const lister *self, cairn_entity entity) {
    cairn_index_search search = cairn_index_find(&self->open_index, cairn_hash_integer(entity));
    for (uint32_t item; self->open.items && cairn_index_next(&self->open_index, &search, &item);) {
        if (self->open.items[item] == entity) {
            return true;
        }
    }
    return false;
}

/* The depth of the hierarchy is limited, and this frame is small. */
static cairn_status list_below(lister *self, cairn_entity parent, uint16_t depth) {
    cairn_ask *ask = self->ask;
    cairn_listing *listing = self->listing;
    size_t start = self->waiting.count;
    CAIRN_TRY(cairn_host_append_children(ask->host, parent, &self->waiting, ask->error));
    sift(ask, &self->waiting, start);
    for (size_t i = start, end = self->waiting.count; i < end; i++) {
        cairn_entity child = self->waiting.items[i];
        if (!CAIRN_PUSH(self->allocator, &listing->entities, child) ||
            !CAIRN_PUSH(self->allocator, &listing->depths, depth)) {
            return CAIRN_FAIL_MEMORY(ask->error);
        }
        if (depth < CAIRN_MAX_HIERARCHY_DEPTH && is_open(self, child)) {
            CAIRN_TRY(list_below(self, child, (uint16_t)(depth + 1)));
        }
    }
    self->waiting.count = start;
    return CAIRN_OK;
}

static cairn_status list_tree(lister *self) {
    cairn_entity parent = 0;
    CAIRN_TRY(cairn_ask_find(self->ask, self->ask->given.parent, &parent));
    CAIRN_TRY(find_open(self));
    return list_below(self, parent, 0);
}

/* ---- Keeping the last list ---- */

static void write_key(const cairn_ask *ask, cairn_buffer *key) {
    const cairn_parameters *given = &ask->given;
    const cairn_inspector *inspector = ask->inspector;
    bool is_live = ask->host == &inspector->host;
    cairn_reply_number(key, NULL, is_live ? inspector->structure : 0);
    cairn_reply_cid(key, NULL, is_live ? NULL : &inspector->past_root);
    cairn_reply_flag(key, NULL, given->all);
    cairn_reply_text(key, NULL, given->parent);
    cairn_reply_text(key, NULL, given->search);
    cairn_reply_text(key, NULL, given->terms);
    for (size_t i = 0; i < given->open.count; i++) {
        cairn_reply_text(key, NULL, given->open.items[i]);
    }
}

cairn_status cairn_ask_list(cairn_ask *ask, const cairn_inspector_terms *terms) {
    cairn_listing *listing = &ask->inspector->listing;
    if (ask->given.parent && !cairn_ask_lists_tree(ask)) {
        return CAIRN_FAIL(ask->error, CAIRN_ERROR_ARGUMENT,
                          "a search is of the whole world, and takes no 'parent'");
    }
    CAIRN_TRY(cairn_inspector_catch_up(ask->inspector, ask->error));
    cairn_buffer key = {.allocator = ask->arena.allocator};
    write_key(ask, &key);
    bool is_known = cairn_bytes_equal(cairn_buffer_bytes(&key), cairn_buffer_bytes(&listing->key));
    cairn_status status = cairn_buffer_status(&key, ask->error);
    if (status == CAIRN_OK && !is_known) {
        lister self = {ask, &ask->arena.allocator, terms, listing, {0}, {0}, {0}};
        listing->entities.count = 0;
        listing->depths.count = 0;
        status = cairn_ask_lists_tree(ask) ? list_tree(&self) : list_matches(&self);
        cairn_deallocate(self.allocator, self.open.items);
        cairn_deallocate(self.allocator, self.waiting.items);
        cairn_index_free(self.allocator, &self.open_index);
    }
    cairn_buffer_free(&listing->key);
    listing->key = key;
    listing->key.size = status == CAIRN_OK ? key.size : 0;
    return status;
}
