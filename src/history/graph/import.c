/* Reads a pack, and takes in each of its changes that is valid. */
#include "base/descriptor.h"
#include "history/graph/history.h"
#include "ipld/cid.h"
#include "ipld/store.h"

typedef struct signed_change {
    cairn_cid id;
    cairn_bytes block;
    cairn_bytes signature;
} signed_change;

typedef struct importer {
    cairn_history *history;
    cairn_space *space;
    cairn_history_import_desc desc;

    cairn_bytes blobs; /* Encoded lists, or nothing. */
    cairn_bytes blocks;
    signed_change first; /* It has no block unless the changes start at a cut. */
    CAIRN_ARRAY(signed_change) changes;

    cairn_cids taken;         /* Since the heads last moved. */
    cairn_cids woken;         /* Waiting changes to look at again. */
    cairn_cid_set refused;    /* For what they are, so that what follows them is too. */
    cairn_cid_set before_cut; /* Those that the base is known to come after. */

    cairn_error *error; /* The caller's, until the first refusal has filled it. */
    cairn_error cause;  /* The space's. */
    cairn_status status;
} importer;

/* ---- The pack ---- */

static void open_pair(cairn_cursor *in) {
    if (cairn_cbor_read_list(in) != 2) {
        cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "an entry is not two items");
    }
}

static cairn_block read_block(cairn_cursor *in) {
    open_pair(in);
    uint64_t codec = cairn_cbor_read_unsigned(in);
    if (codec > UINT8_MAX || !cairn_codec_is_supported((uint8_t)codec)) {
        cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "%s", CAIRN_UNSUPPORTED_CID);
    }
    return (cairn_block){{.codec = (uint8_t)codec}, cairn_cbor_read_bytes(in)};
}

static cairn_bytes read_blocks(cairn_fields *fields, const char *key) {
    if (!cairn_fields_has(fields, key)) {
        return (cairn_bytes){0};
    }
    const uint8_t *start = fields->in->at;
    for (size_t left = cairn_cbor_read_list(fields->in); left; left--) {
        (void)read_block(fields->in);
    }
    return cairn_bytes_at(start, (size_t)(fields->in->at - start));
}

static signed_change read_change(const importer *self, cairn_cursor *in) {
    open_pair(in);
    cairn_bytes block = cairn_cbor_read_bytes(in);
    cairn_digest digest = cairn_sha256(self->space->run.reader.kernel, block);
    return (signed_change){cairn_cid_from_digest(&digest), block, cairn_cbor_read_bytes(in)};
}

static cairn_status read_pack(importer *self, cairn_bytes bytes, cairn_error *error) {
    CAIRN_TRY(cairn_version_check(bytes, error));
    cairn_cursor in = cairn_cursor_over(bytes, error);
    cairn_fields fields = cairn_fields_open(&in);
    self->blobs = read_blocks(&fields, "blobs");
    if (cairn_fields_has(&fields, "first")) {
        self->first = read_change(self, &in);
    }
    self->blocks = read_blocks(&fields, "blocks");
    cairn_fields_require(&fields, "changes");
    for (size_t left = cairn_cbor_read_list(&in); left && in.status == CAIRN_OK; left--) {
        if (!CAIRN_PUSH(&self->space->run.allocator, &self->changes, read_change(self, &in))) {
            return CAIRN_FAIL_MEMORY(error);
        }
    }
    cairn_fields_require(&fields, "version");
    (void)cairn_cbor_read_unsigned(&in);
    cairn_fields_close(&fields);
    return cairn_cbor_finish(&in);
}

static void put_blocks(importer *self, cairn_bytes list, const cairn_store *store) {
    cairn_space *space = self->space;
    cairn_cursor in = cairn_cursor_over(list, NULL);
    for (size_t left = cairn_cbor_read_list(&in); left && cairn_space_ok(space);) {
        cairn_block blocks[CAIRN_BLOCK_BATCH];
        cairn_bytes bytes[CAIRN_BLOCK_BATCH];
        cairn_digest digests[CAIRN_BLOCK_BATCH];
        size_t count = cairn_smaller(left, CAIRN_BLOCK_BATCH);
        for (size_t i = 0; i < count; i++) {
            blocks[i] = read_block(&in);
            bytes[i] = blocks[i].bytes;
        }
        cairn_sha256_batch(space->run.reader.kernel, bytes, count, digests);
        for (size_t i = 0; i < count; i++) {
            memcpy(blocks[i].cid.digest, &digests[i], sizeof digests[i]);
        }
        (void)cairn_space_check(space, cairn_store_put(store, blocks, count, space->run.error));
        left -= count;
    }
}

/* ---- Refusing ---- */

static void tell(importer *self) {
    if (self->status == CAIRN_OK && self->error) {
        *self->error = self->cause;
    }
    self->status = self->status ? self->status : self->space->status;
}

/* Goes on after a failure that is the change's own fault. True if there was no failure. */
static bool has_passed(importer *self, const cairn_cid *id) {
    cairn_status status = self->space->status;
    if (status != CAIRN_OK && status != CAIRN_ERROR_MEMORY && status != CAIRN_ERROR_IO) {
        cairn_history_name(self->history, id, &self->cause);
        if (self->desc.on_refused) {
            self->desc.on_refused(self->desc.context, id, &self->cause);
        }
        tell(self);
        cairn_space_begin(self->space, &self->cause);
    }
    return status == CAIRN_OK;
}

static void note(importer *self, cairn_cid_set *set, const cairn_cid *id) {
    (void)cairn_space_got_memory(self->space,
                                 cairn_cid_set_has(set, id) ||
                                     cairn_cid_set_add(&self->space->run.allocator, set, id));
}

static void check_repository(importer *self, const cairn_vertex *vertex) {
    char texts[2][CAIRN_CID_TEXT_SIZE];
    const cairn_vertex *own = self->history->first;
    cairn_cid first = cairn_vertex_entry(vertex).first;
    if (own && !cairn_cid_equal(&first, &own->id)) {
        CAIRN_SPACE_FAIL(self->space, CAIRN_ERROR_STATE,
                         "it is of another repository, whose first change is %s and not %s",
                         cairn_cid_format(&first, texts[0]), cairn_cid_format(&own->id, texts[1]));
    }
}

/* ---- Cuts ---- */

/* Changes that the base comes after are had already, as far as the pack shows which those are. */
static void find_those_before_cut(importer *self) {
    const cairn_history *history = self->history;
    if (!history->base || history->base == history->first) {
        return;
    }
    note(self, &self->before_cut, &history->first->id);
    cairn_heads parents = history->base->change.parents;
    for (size_t i = 0; i < parents.count; i++) {
        note(self, &self->before_cut, &parents.ids[i]);
    }
    for (size_t i = self->changes.count; i-- && cairn_space_ok(self->space);) {
        const signed_change *change = &self->changes.items[i];
        cairn_vertex *vertex =
            cairn_cid_set_has(&self->before_cut, &change->id)
                ? cairn_vertex_new(self->history, &change->id, change->block, (cairn_bytes){0})
                : NULL;
        for (size_t k = 0; vertex && k < vertex->change.parents.count; k++) {
            note(self, &self->before_cut, &vertex->change.parents.ids[k]);
        }
        cairn_vertex_free(self->history, vertex);
    }
}

static void refuse_for_cut(importer *self) {
    char text[CAIRN_CID_TEXT_SIZE];
    CAIRN_SPACE_FAIL(self->space, CAIRN_ERROR_STATE,
                     "this history was cut at %s, which the change does not come after; one "
                     "of the two replicas must be cloned anew",
                     cairn_cid_format(&self->history->base->id, text));
}

/* Whether all its parents are there. It fails if they never can be. */
static bool has_parents(importer *self, const cairn_vertex *vertex) {
    cairn_history *history = self->history;
    cairn_heads parents = vertex->change.parents;
    bool has_all = history->base != NULL;
    for (size_t i = 0; i < parents.count; i++) {
        char text[CAIRN_CID_TEXT_SIZE];
        if (cairn_graph_find(history, &parents.ids[i])) {
            continue;
        }
        has_all = false;
        if (cairn_cid_set_has(&self->before_cut, &parents.ids[i])) {
            refuse_for_cut(self);
        } else if (cairn_cid_set_has(&self->refused, &parents.ids[i])) {
            CAIRN_SPACE_FAIL(self->space, CAIRN_ERROR_NOT_FOUND, "its parent %s was refused",
                             cairn_cid_format(&parents.ids[i], text));
        } else if (self->desc.refuse_orphans) {
            CAIRN_SPACE_FAIL(
                self->space, CAIRN_ERROR_NOT_FOUND, "its parent %s is missing%s",
                cairn_cid_format(&parents.ids[i], text),
                history->base == history->first ? "" : ", or is from before this history was cut");
        }
    }
    if (!has_all && history->base && history->base != history->first &&
        vertex->change.clock <= history->base->change.clock) {
        refuse_for_cut(self);
    }
    return has_all;
}

/* ---- Taking changes ---- */

static void note_taken(importer *self, const cairn_vertex *vertex) {
    if (!vertex->is_included) {
        CAIRN_SPACE_PUSH(self->space, &self->taken, vertex->id);
    }
    cairn_waiting_wake(self->history, &vertex->id, &self->woken);
}

static void move_heads(importer *self) {
    if (self->taken.count && cairn_space_ok(self->space)) {
        cairn_history_extend(self->history, cairn_cids_view(&self->taken), &self->desc, NULL);
    }
    self->taken.count = 0;
    cairn_states_tidy(self->history, true);
}

/* Takes over a change that has been verified. One that `waits` is in the waiting room. */
static void consider(importer *self, cairn_vertex *vertex, bool waits) {
    cairn_history *history = self->history;
    cairn_cid id = vertex->id;
    check_repository(self, vertex);
    bool is_ready = has_parents(self, vertex);
    if (!is_ready && cairn_space_ok(self->space)) {
        if (!waits) {
            cairn_waiting_add(history, vertex);
            (void)has_passed(self, &id);
        }
        return;
    }
    if (waits) {
        (void)cairn_waiting_take(history, &id);
    }
    if (cairn_space_ok(self->space)) {
        cairn_change_check(history, vertex);
    }
    if (!has_passed(self, &id)) {
        cairn_vertex_free(history, vertex);
        note(self, &self->refused, &id);
        cairn_waiting_wake(history, &id, &self->woken);
    } else if (cairn_graph_add(history, vertex)) {
        note_taken(self, vertex);
    }
    if (cairn_states_need_tidying(history)) {
        move_heads(self);
    }
}

static void consider_woken(importer *self) {
    while (self->woken.count && cairn_space_ok(self->space)) {
        cairn_cid id = self->woken.items[--self->woken.count];
        cairn_vertex *vertex = cairn_waiting_peek(self->history, &id);
        const cairn_vertex *known = vertex ? cairn_graph_find(self->history, &id) : NULL;
        if (known) {
            cairn_vertex_free(self->history, cairn_waiting_take(self->history, &id));
            note_taken(self, known);
        } else if (vertex) {
            consider(self, vertex, true);
        }
    }
}

/* NULL if it is refused. */
static cairn_vertex *read_verified(importer *self, const signed_change *change) {
    size_t most = self->desc.max_change_size;
    if (most && change->block.size > most) {
        CAIRN_SPACE_FAIL(self->space, CAIRN_ERROR_LIMIT, "it is larger than %zu bytes", most);
    }
    cairn_vertex *vertex =
        cairn_vertex_new(self->history, &change->id, change->block, change->signature);
    if (vertex) {
        cairn_change_verify(self->history, vertex);
    }
    if (!has_passed(self, &change->id)) {
        cairn_vertex_free(self->history, vertex);
        return NULL;
    }
    return vertex;
}

static void take(importer *self, const signed_change *change) {
    cairn_history *history = self->history;
    cairn_vertex *known = cairn_graph_find(history, &change->id);
    cairn_vertex *twin = known ? known : cairn_waiting_take(history, &change->id);
    bool has_news = !known || (!cairn_history_is_countersigned(history, known) &&
                               !cairn_bytes_equal(known->signature, change->signature));
    cairn_vertex *vertex =
        has_news && cairn_space_ok(self->space) ? read_verified(self, change) : NULL;
    if (twin && vertex) {
        cairn_history_add_signatures(history, twin, vertex->signature);
        cairn_vertex_free(history, vertex);
    }
    vertex = twin ? twin : vertex;
    if (known) {
        note_taken(self, known);
    } else if (vertex && !history->base && !vertex->change.first) {
        CAIRN_SPACE_FAIL(self->space, CAIRN_ERROR_STATE, "it comes without its snapshot");
        (void)has_passed(self, &change->id);
        cairn_vertex_free(history, vertex);
    } else if (vertex) {
        consider(self, vertex, false);
    }
}

/* Starts an empty history at the pack's first change. */
static void found(importer *self) {
    cairn_history *history = self->history;
    const signed_change *start = self->changes.items;
    cairn_vertex *base = read_verified(self, start);
    cairn_vertex *first = base && self->first.block.size ? read_verified(self, &self->first) : base;
    if (!first) {
        cairn_vertex_free(history, base);
        return;
    }
    cairn_cid wanted = cairn_vertex_entry(base).first;
    if (!cairn_cid_equal(&wanted, &first->id) || first->change.first ||
        (first != base && !base->change.first) || base->change.clock > 2 * CAIRN_MAX_TIME ||
        !cairn_history_is_countersigned(history, base)) {
        CAIRN_SPACE_FAIL(self->space, CAIRN_ERROR_FORMAT, "no history can start from it");
    }
    put_blocks(self, self->blocks, &self->space->blocks);
    cairn_states_check(history, self->space->own, base->change.root);
    cairn_history_found(history, first, base, NULL);
    if (has_passed(self, &start->id) && self->desc.on_added) {
        cairn_change entry = cairn_vertex_entry(base);
        self->desc.on_added(self->desc.context, &entry);
    }
}

/* A pack that starts at a cut is of no use to a history that has not got that far. */
static void check_reach(importer *self) {
    cairn_history *history = self->history;
    const signed_change *start = self->changes.items;
    cairn_vertex *vertex = cairn_vertex_new(history, &start->id, start->block, (cairn_bytes){0});
    char text[CAIRN_CID_TEXT_SIZE];
    if (vertex) {
        check_repository(self, vertex);
    }
    bool is_behind = false;
    for (size_t i = 0; vertex && i < vertex->change.parents.count; i++) {
        is_behind |= !cairn_graph_find(history, &vertex->change.parents.ids[i]);
    }
    if (is_behind && vertex->change.clock > history->base->change.clock) {
        CAIRN_SPACE_FAIL(self->space, CAIRN_ERROR_STATE,
                         "the other history was cut at %s, and this one is behind that point; "
                         "clone anew, or sync with a replica that has the older changes",
                         cairn_cid_format(&start->id, text));
    }
    cairn_vertex_free(history, vertex);
}

static void take_all(importer *self) {
    cairn_history *history = self->history;
    cairn_store blobs;
    if (history->base && self->first.block.size) {
        check_reach(self);
    }
    if (self->blobs.size && history->desc.blobs &&
        cairn_space_check(self->space, cairn_store_for_writing(history->desc.blobs, &blobs,
                                                               self->space->run.error))) {
        put_blocks(self, self->blobs, &blobs);
    }
    if (!history->base && self->blocks.size && cairn_space_ok(self->space)) {
        found(self);
        if (!history->base) {
            return;
        }
    }
    find_those_before_cut(self);
    for (size_t i = 0; i < self->changes.count && cairn_space_ok(self->space); i++) {
        if (!cairn_cid_set_has(&self->before_cut, &self->changes.items[i].id)) {
            take(self, &self->changes.items[i]);
            consider_woken(self);
        }
    }
    move_heads(self);
}

static void open_importer(importer *self, cairn_history *history, cairn_error *error) {
    memset(self, 0, offsetof(importer, cause));
    self->history = history;
    self->space = cairn_history_begin(history, &self->cause);
    self->error = error;
    self->status = CAIRN_OK;
}

/* A failure that ended the work counts for more than a refusal. */
static cairn_status close_importer(importer *self) {
    cairn_history *history = self->history;
    if (!cairn_space_ok(self->space)) {
        self->status = CAIRN_OK;
        tell(self);
    }
    CAIRN_HISTORY_FREE(history, &self->changes);
    CAIRN_HISTORY_FREE(history, &self->taken);
    CAIRN_HISTORY_FREE(history, &self->woken);
    cairn_cid_set_free(&self->space->run.allocator, &self->refused);
    cairn_cid_set_free(&self->space->run.allocator, &self->before_cut);
    (void)cairn_history_end(history);
    return self->status;
}

cairn_status cairn_history_import(cairn_history *history, cairn_bytes bytes,
                                  const cairn_history_import_desc *desc, cairn_error *error) {
    importer self;
    open_importer(&self, history, error);
    if (cairn_space_check(self.space, CAIRN_READ_DESC(desc, &self.desc, &self.cause)) &&
        !cairn_space_check(self.space, read_pack(&self, bytes, &self.cause))) {
        cairn_error_prefix(&self.cause, "reading exported changes: ");
    }
    if (self.changes.count && cairn_space_ok(self.space)) {
        take_all(&self);
    }
    return close_importer(&self);
}

cairn_status cairn_history_join(cairn_history *history, const cairn_heads *version,
                                cairn_error *error) {
    importer self;
    open_importer(&self, history, error);
    if (history->tentative.count && history->storage.get_change) {
        /* The storage may have been given their countersignatures. */
        cairn_graph_forget(history, ++history->visit);
        cairn_cids_append(history, &self.taken, cairn_history_tentative(history));
    }
    cairn_cids_append(history, &self.taken, version ? *version : (cairn_heads){0});
    for (size_t i = 0; i < history->waiting.ids.members.count; i++) {
        const cairn_cid *id = &history->waiting.ids.members.items[i];
        if (cairn_graph_find(history, id)) {
            cairn_waiting_wake(history, id, &self.woken);
        }
    }
    consider_woken(&self);
    move_heads(&self);
    return close_importer(&self);
}
