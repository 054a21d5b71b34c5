/* The routes that take a body: each reads its request, asks the file, and writes its reply. */
#include "net/server/server.h"

#include "ipld/store.h"

enum {
    MAX_REASON_BYTES = 2 << 20 /* In one reply. Refusals after that give only their code. */
};

/* A request's keys, as far as its route has them. */
typedef struct wish {
    cairn_cid_set ids;
    cairn_session session;
    char branch[CAIRN_MAX_BRANCH_NAME_SIZE + 1];
    cairn_slice slice;
    cairn_bytes pack;
} wish;

static const cairn_allocator *allocator_of(const cairn_visit *visit) {
    return &visit->server->desc.allocator;
}

static void read_first(cairn_fields *fields, wish *asked) {
    if (cairn_fields_has(fields, "first")) {
        asked->session.first = cairn_wire_read_link(fields->in);
    }
}

static void read_branch(cairn_fields *fields, wish *asked) {
    cairn_bytes name = cairn_fields_has(fields, "branch") ? cairn_cbor_read_text(fields->in)
                                                          : cairn_text(CAIRN_DEFAULT_BRANCH);
    if (!name.size || name.size >= sizeof asked->branch || memchr(name.data, 0, name.size)) {
        cairn_cursor_fail(fields->in, CAIRN_ERROR_FORMAT, "that is not the name of a branch");
    } else {
        memcpy(asked->branch, name.data, name.size);
    }
    asked->session.branch = asked->branch;
}

static void read_resume(cairn_fields *fields, wish *asked) {
    if (cairn_fields_has(fields, "resume")) {
        asked->slice = cairn_wire_read_resume(fields->in);
    }
}

static cairn_status finish(cairn_fields *fields) {
    cairn_fields_close(fields);
    return cairn_cbor_finish(fields->in);
}

/* ---- Giving ---- */

/* Packing a whole world takes long, so it gives up the turn, and reads through a handle of its own.
 * Clones go one at a time, since each has the world in memory. */
static cairn_status fetch_apart(cairn_visit *visit, const wish *asked, const cairn_fetch *fetch,
                                cairn_fetched *fetched) {
    cairn_server *server = visit->server;
    cairn_bytes actor = cairn_bytes_at(&visit->actor, sizeof visit->actor);
    cairn_turn_end(&server->fairness, actor);
    cairn_lock_enter(server->cloning);
    cairn_remote *file = NULL;
    cairn_status status =
        cairn_remote_open(server->file->address, &server->file->desc, &file, &visit->error);
    if (status == CAIRN_OK) {
        status = file->calls->fetch(file, &asked->session, fetch, fetched, &visit->error);
    }
    cairn_remote_free(file);
    cairn_lock_leave(server->cloning);
    cairn_turn_take(&server->fairness, actor);
    return status;
}

static cairn_status wrap_fetch(cairn_visit *visit, const wish *asked, const cairn_fetch *fetch,
                               cairn_parcel *parcel) {
    cairn_remote *file = visit->server->file;
    cairn_fetched fetched = {.pack = parcel->pack};
    /* A recent state may take a merge to make, and the program's callbacks need the turn. */
    bool is_apart = !fetch->have.count && !fetch->wants_no_pack &&
                    !(fetch->is_shallow && (visit->server->repo_desc.rejects ||
                                            visit->server->repo_desc.validator_count));
    cairn_status status =
        is_apart ? fetch_apart(visit, asked, fetch, &fetched)
                 : file->calls->fetch(file, &asked->session, fetch, &fetched, &visit->error);
    parcel->pack = fetched.pack;
    fetched.pack = (cairn_buffer){0};
    parcel->key_count = 4U + (fetched.first.codec != 0);
    cairn_wire_write_number(&parcel->head, "left", fetched.left);
    if (fetched.first.codec) {
        cairn_cbor_write_key(&parcel->tail, "first");
        cairn_wire_write_link(&parcel->tail, &fetched.first);
    }
    cairn_wire_write_ids(&parcel->tail, "heads", cairn_ids_of(&fetched.heads));
    cairn_wire_write_ids(&parcel->tail, "known", cairn_ids_of(&fetched.known));
    cairn_wire_write_ids(&parcel->tail, "reached", cairn_ids_of(&fetched.reached));
    cairn_fetched_free(allocator_of(visit), &fetched);
    return status;
}

static cairn_status wrap_snapshot(cairn_visit *visit, const wish *asked, cairn_parcel *parcel) {
    cairn_repo *granting;
    cairn_repo *state;
    CAIRN_TRY(cairn_file_remote_branch(visit->server->file, asked->branch, &state, &visit->error));
    CAIRN_TRY(cairn_file_remote_branch(visit->server->file, NULL, &granting, &visit->error));
    return cairn_filtered_snapshot(cairn_repo_history(granting), &visit->actor, state,
                                   &parcel->pack, &visit->error);
}

/* Answers with a pack of changes, or with a snapshot if there is no `fetch`. */
static cairn_status give(cairn_visit *visit, const wish *asked, const cairn_fetch *fetch) {
    cairn_parcels *parcels = &visit->server->parcels;
    if (cairn_parcels_resume(parcels, &visit->actor, !fetch, &asked->slice, &visit->reply)) {
        return CAIRN_OK;
    }
    cairn_parcel parcel = cairn_parcel_start(allocator_of(visit), &visit->actor);
    parcel.is_snapshot = !fetch;
    cairn_status status =
        fetch ? wrap_fetch(visit, asked, fetch, &parcel) : wrap_snapshot(visit, asked, &parcel);
    if (status == CAIRN_OK) {
        status = cairn_parcels_send(parcels, &parcel, &asked->slice, &visit->reply, &visit->error);
    }
    cairn_parcel_free(&parcel);
    return status;
}

cairn_status cairn_route_fetch(cairn_visit *visit) {
    cairn_cursor *in = &visit->in;
    wish asked = {0};
    cairn_fields fields = cairn_fields_open(in);
    cairn_fields_require(&fields, "have");
    cairn_wire_read_ids(in, allocator_of(visit), CAIRN_MAX_BATCH, &asked.ids);
    cairn_fetch fetch = {.have = cairn_ids_of(&asked.ids)};
    read_first(&fields, &asked);
    fetch.wants_no_pack = cairn_fields_has(&fields, "probe") && cairn_wire_read_flag(in);
    read_branch(&fields, &asked);
    read_resume(&fields, &asked);
    fetch.is_shallow = cairn_fields_has(&fields, "shallow") && cairn_wire_read_flag(in);
    cairn_status status = finish(&fields) == CAIRN_OK ? give(visit, &asked, &fetch) : in->status;
    cairn_cid_set_free(allocator_of(visit), &asked.ids);
    return status;
}

cairn_status cairn_route_snapshot(cairn_visit *visit) {
    wish asked = {0};
    cairn_fields fields = cairn_fields_open(&visit->in);
    read_branch(&fields, &asked);
    read_resume(&fields, &asked);
    CAIRN_TRY(finish(&fields));
    return give(visit, &asked, NULL);
}

/* ---- Taking ---- */

typedef struct refusals {
    const cairn_server *server;
    cairn_buffer items;
    size_t count;
} refusals;

static void list_refusal(void *context, const cairn_cid *change, const cairn_error *reason) {
    refusals *list = context;
    char text[CAIRN_ERROR_TEXT_SIZE] = "it is one of many that were refused";
    if (list->items.size < MAX_REASON_BYTES) {
        cairn_error placeless = *reason;
        placeless.file[0] = '\0';
        cairn_error_format(&placeless, text, sizeof text);
        cairn_server_log(list->server, "refused", &placeless);
    }
    cairn_cbor_write_head(&list->items, CAIRN_CBOR_MAP, 3);
    cairn_wire_write_text(&list->items, "code", cairn_status_code(reason->status));
    cairn_cbor_write_key(&list->items, "change");
    /* Bytes too damaged to have an id are named by that of no bytes. */
    cairn_cid nameless = cairn_cid_of(CAIRN_CODEC_RAW, cairn_text(""));
    cairn_wire_write_link(&list->items, change && change->codec ? change : &nameless);
    cairn_wire_write_text(&list->items, "reason", text);
    list->count++;
}

static cairn_status take_pack(cairn_visit *visit, const wish *asked, cairn_bytes pack) {
    cairn_remote *file = visit->server->file;
    refusals list = {.server = visit->server, .items.allocator = *allocator_of(visit)};
    cairn_delivery delivery = {.pack = pack,
                               .heads = cairn_ids_of(&asked->ids),
                               .on_refused = list_refusal,
                               .context = &list};
    cairn_status status = file->calls->deliver(file, &asked->session, &delivery, &visit->error);
    cairn_server_follow_up(visit->server);
    cairn_cbor_write_head(&visit->reply, CAIRN_CBOR_MAP, 1);
    cairn_cbor_write_key(&visit->reply, "refused");
    cairn_cbor_write_head(&visit->reply, CAIRN_CBOR_LIST, list.count);
    cairn_buffer_append(&visit->reply, list.items.data, list.items.size);
    status = status == CAIRN_OK ? cairn_buffer_status(&list.items, &visit->error) : status;
    cairn_buffer_free(&list.items);
    return status;
}

static cairn_status take_slice(cairn_visit *visit, const wish *asked) {
    cairn_server *server = visit->server;
    cairn_repo *repo;
    CAIRN_TRY(cairn_file_remote_branch(server->file, NULL, &repo, &visit->error));
    /* An empty repository is sent a whole world, and only by the server's own key. */
    bool is_empty = !cairn_history_first(cairn_repo_history(repo)).codec;
    uint64_t most = is_empty ? CAIRN_MAX_SNAPSHOT_PACK : server->desc.max_change_size;
    if (asked->slice.size > most + (is_empty ? 0 : CAIRN_SLICE_SIZE)) {
        return CAIRN_FAIL(&visit->error, CAIRN_ERROR_LIMIT,
                          "it has %llu bytes, and this server takes changes of up to %llu",
                          (unsigned long long)asked->slice.size, (unsigned long long)most);
    }
    cairn_parcel empty = cairn_parcel_start(allocator_of(visit), &visit->actor);
    cairn_parcel *upload;
    CAIRN_TRY(cairn_parcels_receive(&server->parcels, &empty, &asked->slice, asked->pack,
                                    cairn_net_now() - 2 * (int64_t)server->desc.timeout_ms, &upload,
                                    &visit->error));
    if (!upload) {
        visit->status = 503;
        return CAIRN_FAIL(&visit->error, CAIRN_ERROR_STATE, "%d large uploads are under way",
                          CAIRN_PARCELS);
    }
    if (upload->pack.size < asked->slice.size) {
        cairn_cbor_write_head(&visit->reply, CAIRN_CBOR_MAP, 1);
        cairn_wire_write_number(&visit->reply, "received", upload->pack.size);
        return CAIRN_OK;
    }
    cairn_status status = take_pack(visit, asked, cairn_buffer_bytes(&upload->pack));
    cairn_parcel_free(upload);
    return status;
}

cairn_status cairn_route_push(cairn_visit *visit) {
    cairn_cursor *in = &visit->in;
    wish asked = {0};
    cairn_fields fields = cairn_fields_open(in);
    cairn_fields_require(&fields, "pack");
    asked.pack = cairn_cbor_read_bytes(in);
    if (cairn_fields_has(&fields, "part")) {
        asked.slice = cairn_wire_read_slice(in);
    }
    read_first(&fields, &asked);
    if (cairn_fields_has(&fields, "heads")) {
        cairn_wire_read_ids(in, allocator_of(visit), CAIRN_MAX_BATCH, &asked.ids);
    }
    read_branch(&fields, &asked);
    cairn_status status = finish(&fields);
    if (status == CAIRN_OK) {
        status =
            asked.slice.size ? take_slice(visit, &asked) : take_pack(visit, &asked, asked.pack);
    }
    cairn_cid_set_free(allocator_of(visit), &asked.ids);
    return status;
}

/* ---- Blocks ---- */

/* Checks a request of one list, and leaves the cursor at its first item. */
static cairn_status open_list(cairn_visit *visit, const char *key, size_t *count,
                              cairn_repo **repo) {
    cairn_fields fields = cairn_fields_open(&visit->in);
    cairn_fields_require(&fields, key);
    cairn_bytes list = cairn_cbor_read_value(&visit->in);
    CAIRN_TRY(finish(&fields));
    visit->in = cairn_cursor_over(list, &visit->error);
    *count = cairn_cbor_read_list(&visit->in);
    CAIRN_TRY(visit->in.status);
    if (*count > CAIRN_MAX_BATCH) {
        return CAIRN_FAIL(&visit->error, CAIRN_ERROR_LIMIT, "a request may name %d blocks",
                          CAIRN_MAX_BATCH);
    }
    return cairn_file_remote_branch(visit->server->file, NULL, repo, &visit->error);
}

/* Appends an item for each of the first few ids: its block or null, or else whether it is lacking.
 */
static cairn_status look_up(cairn_visit *visit, bool gives_bytes, cairn_buffer *items,
                            size_t *answered) {
    cairn_repo *repo;
    size_t count;
    CAIRN_TRY(open_list(visit, "ids", &count, &repo));
    for (; *answered < count && items->size < CAIRN_SLICE_SIZE; ++*answered) {
        cairn_cid id = cairn_wire_read_link(&visit->in);
        CAIRN_TRY(visit->in.status);
        cairn_bytes bytes;
        cairn_status status = cairn_store_get(cairn_repo_blobs(repo), &id, &bytes, &visit->error);
        if (status == CAIRN_ERROR_NOT_FOUND) {
            cairn_buffer_append_byte(items, gives_bytes ? CAIRN_CBOR_NULL : CAIRN_CBOR_TRUE);
        } else if (status != CAIRN_OK) {
            visit->status = 500;
            return status;
        } else if (gives_bytes) {
            cairn_cbor_write_bytes(items, bytes);
        } else {
            cairn_buffer_append_byte(items, CAIRN_CBOR_FALSE);
        }
    }
    return cairn_buffer_status(items, &visit->error);
}

static cairn_status answer_ids(cairn_visit *visit, bool gives_bytes) {
    cairn_buffer items = {.allocator = *allocator_of(visit)};
    size_t count = 0;
    cairn_status status = look_up(visit, gives_bytes, &items, &count);
    cairn_cbor_write_head(&visit->reply, CAIRN_CBOR_MAP, 1);
    cairn_cbor_write_key(&visit->reply, gives_bytes ? "blocks" : "lacks");
    cairn_cbor_write_head(&visit->reply, CAIRN_CBOR_LIST, count);
    cairn_buffer_append(&visit->reply, items.data, items.size);
    cairn_buffer_free(&items);
    return status;
}

cairn_status cairn_route_lacks(cairn_visit *visit) {
    return answer_ids(visit, false);
}

cairn_status cairn_route_get(cairn_visit *visit) {
    return answer_ids(visit, true);
}

cairn_status cairn_route_put(cairn_visit *visit) {
    cairn_cursor *in = &visit->in;
    cairn_repo *repo;
    size_t count;
    CAIRN_TRY(open_list(visit, "blocks", &count, &repo));
    cairn_block *blocks = cairn_allocate(allocator_of(visit), count, sizeof *blocks);
    if (!blocks) {
        return CAIRN_FAIL_MEMORY(&visit->error);
    }
    for (size_t i = 0; i < count; i++) {
        if (cairn_cbor_read_list(in) != 2) {
            cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "a block is a list of a link and bytes");
        }
        blocks[i].cid = cairn_wire_read_link(in);
        blocks[i].bytes = cairn_cbor_read_bytes(in);
    }
    cairn_status status = in->status == CAIRN_OK ? cairn_store_put(cairn_repo_blobs(repo), blocks,
                                                                   count, &visit->error)
                                                 : in->status;
    cairn_deallocate(allocator_of(visit), blocks);
    cairn_cbor_write_head(&visit->reply, CAIRN_CBOR_MAP, 0);
    return status;
}
