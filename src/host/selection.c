/* Finding the entities that lie under some roots or own a tag. */
#include "host/selection.h"

#include "base/buffer.h"
#include "base/hash.h"
#include "base/index.h"
#include "base/sort.h"
#include "host/path.h"

static cairn_status list_all(const cairn_host *host, cairn_entity_list *list, cairn_error *error) {
    size_t count = host->entities(host->world, NULL, 0);
    if (!CAIRN_RESERVE(&host->allocator, list, count)) {
        return CAIRN_FAIL_MEMORY(error);
    }
    list->count = host->entities(host->world, list->items, count);
    return CAIRN_OK;
}

static bool is_indexed(const cairn_index *index, const cairn_entity_list *list,
                       cairn_entity entity) {
    cairn_index_search search = cairn_index_find(index, cairn_hash_integer(entity));
    for (uint32_t item; cairn_index_next(index, &search, &item);) {
        if (list->items[item] == entity) {
            return true;
        }
    }
    return false;
}

/* Breadth first, with the list as the queue. A root may repeat or lie below another, so `roots`
 * indexes those that are listed already. */
static cairn_status list_subtrees(const cairn_host *host, const cairn_entity *tops, size_t count,
                                  cairn_index *roots, cairn_entity_list *list, cairn_error *error) {
    for (size_t i = 0; i < count; i++) {
        cairn_entity root = tops[i];
        if (!is_indexed(roots, list, root) &&
            !(CAIRN_PUSH(&host->allocator, list, root) &&
              cairn_index_add(&host->allocator, roots, cairn_hash_integer(root),
                              (uint32_t)list->count - 1))) {
            return CAIRN_FAIL_MEMORY(error);
        }
    }
    for (size_t next = 0; next < list->count; next++) {
        size_t kept = list->count;
        CAIRN_TRY(cairn_host_append_children(host, list->items[next], list, error));
        for (size_t i = kept; i < list->count; i++) {
            list->items[kept] = list->items[i];
            kept += !is_indexed(roots, list, list->items[i]);
        }
        list->count = kept;
    }
    return CAIRN_OK;
}

typedef struct tag_filter {
    cairn_entity tag;
    cairn_entity *end; /* Of those kept so far. It never passes the entities that are being read. */
} tag_filter;

static cairn_status keep_if_tagged(void *context, const cairn_batch *batch) {
    tag_filter *filter = context;
    for (size_t i = 0; i < batch->column_count; i++) {
        const cairn_column *column = &batch->columns[i];
        if (column->part.component == filter->tag && !column->part.target &&
            column->mark == CAIRN_MARK_NONE) {
            memmove(filter->end, batch->entities, batch->count * sizeof *filter->end);
            filter->end += batch->count;
            break;
        }
    }
    return CAIRN_OK;
}

cairn_status cairn_select_below(const cairn_host *host, const cairn_entity *roots,
                                size_t root_count, cairn_entity_list *selected,
                                cairn_error *error) {
    cairn_index listed_roots = {0};
    cairn_status status =
        root_count ? list_subtrees(host, roots, root_count, &listed_roots, selected, error)
                   : list_all(host, selected, error);
    cairn_index_free(&host->allocator, &listed_roots);
    return status;
}

cairn_status cairn_select_tagged(const cairn_host *host, cairn_entity tag,
                                 cairn_entity_list *selected, cairn_error *error) {
    if (!tag || selected->count == 0) {
        return CAIRN_OK;
    }
    tag_filter filter = {tag, selected->items};
    cairn_status status =
        host->read(host->world, selected->items, selected->count, keep_if_tagged, &filter, error);
    selected->count = (size_t)(filter.end - selected->items);
    return status;
}

typedef struct root_listing {
    cairn_host host;
    cairn_entity_list roots;
    CAIRN_ARRAY(uint32_t) named;
    cairn_buffer path;
} root_listing;

static cairn_bytes root_name(void *context, uint32_t item) {
    root_listing *listing = context;
    return cairn_text(cairn_host_describe(&listing->host, listing->roots.items[item]).name);
}

static cairn_status sort_named_roots(root_listing *listing, cairn_error *error) {
    const cairn_allocator *allocator = &listing->host.allocator;
    CAIRN_TRY(cairn_host_append_children(&listing->host, 0, &listing->roots, error));
    for (size_t i = 0; i < listing->roots.count; i++) {
        cairn_entity_info info = cairn_host_describe(&listing->host, listing->roots.items[i]);
        if (info.name && info.origin == CAIRN_ORIGIN_CONTENT &&
            !CAIRN_PUSH(allocator, &listing->named, (uint32_t)i)) {
            return CAIRN_FAIL_MEMORY(error);
        }
    }
    /* With room for a name in which every byte is escaped, nothing fails after the first visit. */
    if (!cairn_buffer_reserve(&listing->path, 2 * CAIRN_MAX_NAME_SIZE + 2) ||
        !cairn_sort_by_key(allocator, listing->named.items, listing->named.count, root_name,
                           listing)) {
        return CAIRN_FAIL_MEMORY(error);
    }
    return CAIRN_OK;
}

cairn_status cairn_path_roots(const cairn_host *host,
                              void (*on_path)(void *context, const char *path), void *context,
                              cairn_error *error) {
    root_listing listing = {0};
    CAIRN_TRY(cairn_host_open(host, &listing.host, error));
    if (!on_path) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "`on_path` is NULL");
    }
    listing.path.allocator = listing.host.allocator;
    cairn_status status = sort_named_roots(&listing, error);
    for (size_t i = 0; status == CAIRN_OK && i < listing.named.count; i++) {
        listing.path.size = 0;
        cairn_path_append(&listing.path, root_name(&listing, listing.named.items[i]), NULL);
        on_path(context, cairn_buffer_terminate(&listing.path));
    }
    cairn_buffer_free(&listing.path);
    cairn_deallocate(&listing.host.allocator, listing.named.items);
    cairn_deallocate(&listing.host.allocator, listing.roots.items);
    return status;
}
