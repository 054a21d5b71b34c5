/* Writes the pack of what another replica lacks. docs/change-format.md has the bytes. */
#include "base/descriptor.h"
#include "history/graph/history.h"
#include "ipld/store.h"

/* The items of a list, without its head. */
typedef struct section {
    cairn_buffer items;
    size_t count;
} section;

typedef struct exporter {
    cairn_history *history;
    cairn_history_export_desc desc;
    cairn_store source; /* Of blobs. It has no `get` if they stay behind. */
    cairn_cid_set blobs_seen;
    section blobs;
    section blocks;
    section changes;
} exporter;

static cairn_status put_blocks(void *context, const cairn_block *blocks, size_t count,
                               cairn_error *error) {
    section *list = context;
    for (size_t i = 0; i < count; i++) {
        cairn_cbor_write_head(&list->items, CAIRN_CBOR_LIST, 2);
        cairn_cbor_write_head(&list->items, CAIRN_CBOR_UNSIGNED, blocks[i].cid.codec);
        cairn_cbor_write_bytes(&list->items, blocks[i].bytes);
    }
    list->count += count;
    return cairn_buffer_status(&list->items, error);
}

static void send(exporter *self, const cairn_store *source, const cairn_cid *start,
                 cairn_cid_set *seen, section *list) {
    (void)cairn_space_send(&self->history->space, source, start, seen,
                           &CAIRN_DESC(cairn_store, .context = list, .put = put_blocks));
}

static void add_blob(exporter *self, const cairn_cid *chunks) {
    if (self->desc.on_blob) {
        self->desc.on_blob(self->desc.context, &(cairn_blob){*chunks});
    }
    if (self->source.get) {
        send(self, &self->source, chunks, &self->blobs_seen, &self->blobs);
    }
}

static void add_snapshot(exporter *self, cairn_vertex *base) {
    cairn_space *space = &self->history->space;
    cairn_state state = cairn_history_state_after(self->history, base);
    cairn_cid root = cairn_cid_from_digest(&state.root);
    cairn_cid_set seen = {0};
    send(self, space->own, &root, &seen, &self->blocks);
    /* What it links to and the space lacks are its blobs. */
    for (size_t i = 0;
         self->blocks.count < seen.members.count && i < seen.members.count && cairn_space_ok(space);
         i++) {
        cairn_bytes bytes;
        if (cairn_store_get(space->own, &seen.members.items[i], &bytes, NULL) != CAIRN_OK) {
            add_blob(self, &seen.members.items[i]);
        }
    }
    cairn_cid_set_free(&space->run.allocator, &seen);
}

static void write_change(const cairn_vertex *vertex, cairn_buffer *out) {
    cairn_cbor_write_head(out, CAIRN_CBOR_LIST, 2);
    cairn_cbor_write_bytes(out, vertex->block);
    cairn_cbor_write_bytes(out, vertex->signature);
}

static void add_change(exporter *self, const cairn_vertex *vertex) {
    write_change(vertex, &self->changes.items);
    self->changes.count++;
    cairn_cursor in = cairn_cursor_over(vertex->change.operations, NULL);
    for (cairn_cid link;
         (self->source.get || self->desc.on_blob) && cairn_cbor_next_link(&in, &link);) {
        add_blob(self, &link);
    }
    if (self->desc.on_change) {
        cairn_change entry = cairn_vertex_entry(vertex);
        self->desc.on_change(self->desc.context, &entry);
    }
}

/* The latest change that every other is before or after, and that is not tentative. */
static cairn_vertex *find_start(cairn_history *history) {
    cairn_vertices tentative =
        cairn_graph_since(history, cairn_history_tentative(history), cairn_history_heads(history));
    size_t left = tentative.count;
    for (size_t i = 0; i < tentative.count; i++) {
        tentative.items[i]->is_tentative = true;
    }
    CAIRN_HISTORY_FREE(history, &tentative);
    cairn_descent descent = {.history = history};
    cairn_descent_add(&descent, cairn_history_heads(history), false);
    cairn_descent_add(&descent, cairn_history_tentative(history), false);
    for (const cairn_vertex *vertex;
         (left || descent.queue.count > 1) && (vertex = cairn_descent_next(&descent)) != NULL;) {
        left -= left && vertex->is_tentative;
    }
    cairn_vertex *start = descent.queue.count ? descent.queue.items[0] : history->base;
    CAIRN_HISTORY_FREE(history, &descent.queue);
    return start;
}

/* Lists the changes to send. `start`, which may be NULL, is to come before them. */
static cairn_vertices list_changes(exporter *self, const cairn_vertex *start) {
    cairn_history *history = self->history;
    cairn_cids all = {0};
    cairn_cids had = {0};
    if (self->desc.version) {
        all = cairn_graph_reduce(history, *self->desc.version);
    } else {
        cairn_cids_append(history, &all, cairn_history_heads(history));
        cairn_cids_append(history, &all, cairn_history_tentative(history));
    }
    cairn_cids_append(history, &had, (cairn_heads){start ? &start->id : NULL, start != NULL});
    for (size_t i = 0; i < self->desc.since.count; i++) {
        if (cairn_graph_find(history, &self->desc.since.ids[i])) {
            CAIRN_SPACE_PUSH(&history->space, &had, self->desc.since.ids[i]);
        }
    }
    cairn_vertices list = cairn_graph_since(history, cairn_cids_view(&all), cairn_cids_view(&had));
    CAIRN_HISTORY_FREE(history, &all);
    CAIRN_HISTORY_FREE(history, &had);
    return list;
}

static void write_section(const char *key, const section *list, cairn_buffer *out) {
    cairn_cbor_write_key(out, key);
    cairn_cbor_write_head(out, CAIRN_CBOR_LIST, list->count);
    cairn_encoded_append(out, cairn_buffer_bytes(&list->items));
}

/* `first` is NULL unless the changes start at a later one that the pack has no parents of. */
static void write_pack(const exporter *self, const cairn_vertex *first, cairn_buffer *out) {
    cairn_cbor_write_head(out, CAIRN_CBOR_MAP,
                          2U + (self->blobs.count != 0) + (first != NULL) +
                              (self->blocks.count != 0));
    if (self->blobs.count) {
        write_section("blobs", &self->blobs, out);
    }
    if (first) {
        cairn_cbor_write_key(out, "first");
        write_change(first, out);
    }
    if (self->blocks.count) {
        write_section("blocks", &self->blocks, out);
    }
    write_section("changes", &self->changes, out);
    cairn_cbor_write_key(out, "version");
    cairn_cbor_write_head(out, CAIRN_CBOR_UNSIGNED, CAIRN_FORMAT_VERSION);
}

static bool is_full(const exporter *self) {
    return self->desc.max_size && self->changes.count &&
           self->blobs.items.size + self->blocks.items.size + self->changes.items.size >=
               self->desc.max_size;
}

static size_t pack(exporter *self, cairn_buffer *out) {
    cairn_history *history = self->history;
    cairn_space *space = &history->space;
    cairn_vertex *start = NULL;
    if (history->heads.count && !self->desc.since.count) {
        start = self->desc.is_shallow && !self->desc.version ? find_start(history) : history->base;
        add_snapshot(self, start);
        add_change(self, start);
    }
    cairn_vertices list = list_changes(self, start);
    size_t count = 0;
    for (; count < list.count && !is_full(self) && cairn_space_ok(space); count++) {
        add_change(self, list.items[count]);
    }
    start = count && list.items[0] == history->base ? history->base : start;
    CAIRN_HISTORY_FREE(history, &list);
    size_t size = out->size;
    if (cairn_space_got_memory(space, !self->changes.items.failed) && cairn_space_ok(space)) {
        write_pack(self, start && start != history->first ? history->first : NULL, out);
    }
    if (!cairn_space_got_memory(space, !out->failed)) {
        cairn_buffer_roll_back(out, size);
    }
    return list.count - count;
}

cairn_status cairn_history_export(cairn_history *history, const cairn_history_export_desc *desc,
                                  cairn_buffer *bytes, size_t *left, cairn_error *error) {
    section empty = {cairn_space_buffer(&history->space), 0};
    exporter self = {history, .blobs = empty, .blocks = empty, .changes = empty};
    CAIRN_TRY(CAIRN_READ_DESC(desc, &self.desc, error));
    if (history->desc.blobs && !self.desc.omit_blobs) {
        CAIRN_TRY(cairn_store_for_reading(history->desc.blobs, &self.source, error));
    }
    cairn_space *space = cairn_history_begin(history, error);
    size_t count = pack(&self, bytes);
    if (left) {
        *left = count;
    }
    cairn_buffer_free(&self.blobs.items);
    cairn_buffer_free(&self.blocks.items);
    cairn_buffer_free(&self.changes.items);
    cairn_cid_set_free(&space->run.allocator, &self.blobs_seen);
    return cairn_history_end(history);
}
