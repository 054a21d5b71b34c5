/* A DAG-CBOR list whose items are written in any order, and come out in byte order. */
#ifndef CAIRN_SNAPSHOT_SORTED_LIST_H
#define CAIRN_SNAPSHOT_SORTED_LIST_H

#include "base/buffer.h"
#include "base/memory.h"

/* Start from `{.items.allocator = ...}`. A lack of memory shows in `items.failed`. */
typedef struct cairn_sorted_list {
    cairn_buffer items;
    CAIRN_ARRAY(size_t) ends;
} cairn_sorted_list;

/* What has been appended to `items` since the last call is one item. */
void cairn_sorted_list_end_item(cairn_sorted_list *list);

/* Appends the list to `out`, which takes over any failure, and empties it. */
void cairn_sorted_list_write(cairn_sorted_list *list, cairn_buffer *out);

void cairn_sorted_list_free(cairn_sorted_list *list);

#endif
