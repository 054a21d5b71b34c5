/* Writes and reads the block of a change. */
#include "history/change/block.h"

#include "history/state/encoded.h"
#include "snapshot/block.h"

typedef struct map_writer {
    cairn_buffer *out;
    size_t count;
} map_writer;

/* Writes the key if the block has it. */
static bool has(map_writer *map, const char *key, bool is_there) {
    if (is_there) {
        cairn_cbor_write_key(map->out, key);
        map->count++;
    }
    return is_there;
}

static void write_link(map_writer *map, const char *key, const cairn_digest *link) {
    if (has(map, key, link != NULL)) {
        cairn_cbor_write_link(map->out, link);
    }
}

static void write_encoded(map_writer *map, const char *key, cairn_bytes value) {
    (void)has(map, key, value.size != 0);
    cairn_encoded_append(map->out, value);
}

static void write_string(map_writer *map, const char *key, unsigned major, cairn_bytes string) {
    if (has(map, key, string.size != 0)) {
        cairn_cbor_write_head(map->out, major, string.size);
        cairn_encoded_append(map->out, string);
    }
}

static void write_flag(map_writer *map, const char *key, bool is_set) {
    if (has(map, key, is_set)) {
        cairn_buffer_append_byte(map->out, CAIRN_CBOR_TRUE);
    }
}

static void write_number(map_writer *map, const char *key, uint64_t number) {
    (void)has(map, key, true);
    cairn_cbor_write_head(map->out, CAIRN_CBOR_UNSIGNED, number);
}

void cairn_change_block_write(const cairn_change_block *change, cairn_buffer *out) {
    size_t start = out->size;
    map_writer map = {out, 0};
    write_encoded(&map, "ops", change->operations);
    if (has(&map, "tag", change->tag != NULL)) {
        cairn_cbor_write_id(out, change->tag);
    }
    write_link(&map, "root", change->root);
    write_string(&map, "actor", CAIRN_CBOR_BYTES,
                 cairn_bytes_at(&change->actor, sizeof change->actor));
    write_number(&map, "clock", change->clock);
    write_link(&map, "first", change->first);
    write_encoded(&map, "roots", change->roots);
    write_string(&map, "awaits", CAIRN_CBOR_BYTES, change->awaits);
    write_link(&map, "merged", change->merged);
    write_link(&map, "redoes", change->redoes);
    write_link(&map, "undoes", change->undoes);
    write_flag(&map, "guarded", change->is_guarded);
    write_string(&map, "message", CAIRN_CBOR_TEXT, change->message);
    if (has(&map, "parents", change->parents.count != 0)) {
        cairn_cbor_write_head(out, CAIRN_CBOR_LIST, change->parents.count);
    }
    for (size_t i = 0; i < change->parents.count; i++) {
        cairn_cbor_write_link(out, cairn_digest_in(&change->parents.ids[i]));
    }
    write_flag(&map, "revokes", change->revokes);
    write_number(&map, "version", CAIRN_FORMAT_VERSION);
    write_string(&map, "migration", CAIRN_CBOR_TEXT, change->migration);
    cairn_encoded_enclose(out, start, CAIRN_CBOR_MAP, map.count);
}

/* ---- Reading ---- */

static void demand(cairn_cursor *in, bool holds, const char *key, const char *what) {
    if (!holds) {
        cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "'%s' must be %s", key, what);
    }
}

static const cairn_digest *read_link(cairn_fields *fields, const char *key) {
    return cairn_fields_has(fields, key) ? cairn_cbor_read_link(fields->in) : NULL;
}

static bool read_flag(cairn_fields *fields, const char *key) {
    bool is_set = cairn_fields_has(fields, key);
    demand(fields->in, !is_set || cairn_cbor_accept_byte(fields->in, CAIRN_CBOR_TRUE), key, "true");
    return is_set;
}

static cairn_bytes read_text(cairn_fields *fields, const char *key) {
    if (!cairn_fields_has(fields, key)) {
        return (cairn_bytes){0};
    }
    cairn_bytes text = cairn_cbor_read_text(fields->in);
    if (text.size > CAIRN_MAX_MESSAGE_SIZE) {
        cairn_cursor_fail(fields->in, CAIRN_ERROR_LIMIT, "the %s is longer than %u bytes", key,
                          CAIRN_MAX_MESSAGE_SIZE);
    }
    demand(fields->in, text.size && !memchr(text.data, 0, text.size), key, "text with no NUL");
    return text;
}

static cairn_bytes read_roots(cairn_cursor *in) {
    const uint8_t *start = in->at;
    for (size_t left = cairn_cbor_read_list(in); left; left--) {
        (void)cairn_cbor_read_text(in);
    }
    return cairn_bytes_at(start, (size_t)(in->at - start));
}

static void read_parents(cairn_cursor *in, cairn_change_block *change) {
    size_t count = change->parents.count = cairn_cbor_read_list(in);
    change->parent_links = in->at;
    if (count > CAIRN_MAX_PARENTS) {
        cairn_cursor_fail(in, CAIRN_ERROR_LIMIT, "it has more than %d parents", CAIRN_MAX_PARENTS);
    }
    const cairn_digest *previous = NULL;
    for (size_t i = 0; i < count && in->status == CAIRN_OK; i++) {
        const cairn_digest *parent = cairn_cbor_read_link(in);
        demand(in, !previous || memcmp(previous, parent, sizeof *parent) < 0, "parents",
               "in byte order, each once");
        previous = parent;
    }
    demand(in, count != 0, "parents", "left out if it is empty");
}

void cairn_change_block_list_parents(cairn_change_block *change, cairn_cid *parents) {
    for (size_t i = 0; i < change->parents.count; i++) {
        const uint8_t *link = change->parent_links + i * CAIRN_CBOR_LINK_SIZE;
        parents[i] =
            cairn_cid_from_digest((const cairn_digest *)(link + CAIRN_CBOR_LINK_PREFIX_SIZE));
    }
    change->parents.ids = parents;
}

static void check_keys(cairn_cursor *in, const cairn_change_block *change) {
    bool is_first = !change->parents.count;
    demand(in, is_first == !change->first, "first", "in every change but the first");
    demand(in, (change->parents.count > 1) == (change->merged != NULL), "merged",
           "in just the changes with several parents");
    demand(in, !(change->undoes && change->redoes), "redoes", "left out of an undo");
    if (is_first ? change->operations.size || change->migration.size || change->undoes ||
                       change->redoes || change->revokes || change->awaits.size
                 : change->is_guarded || change->roots.size || change->tag) {
        cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "it has a key that is %s for the first change",
                          is_first ? "not" : "only");
    }
}

static void read_fields(cairn_cursor *in, cairn_change_block *change) {
    cairn_fields fields = cairn_fields_open(in);
    if (cairn_fields_has(&fields, "ops")) {
        change->operations = cairn_cbor_read_value(in);
    }
    change->tag = cairn_fields_has(&fields, "tag") ? cairn_cbor_read_id(in) : NULL;
    cairn_fields_require(&fields, "root");
    change->root = cairn_cbor_read_link(in);
    cairn_fields_require(&fields, "actor");
    cairn_bytes actor = cairn_cbor_read_bytes(in);
    demand(in, actor.size == sizeof change->actor, "actor", "32 bytes");
    if (actor.size == sizeof change->actor) {
        memcpy(&change->actor, actor.data, actor.size);
    }
    cairn_fields_require(&fields, "clock");
    change->clock = cairn_cbor_read_unsigned(in);
    change->first = read_link(&fields, "first");
    if (cairn_fields_has(&fields, "roots")) {
        change->roots = read_roots(in);
    }
    if (cairn_fields_has(&fields, "awaits")) {
        change->awaits = cairn_cbor_read_bytes(in);
        demand(in, change->awaits.size && change->awaits.size % sizeof(cairn_actor) == 0, "awaits",
               "actors of 32 bytes");
    }
    change->merged = read_link(&fields, "merged");
    change->redoes = read_link(&fields, "redoes");
    change->undoes = read_link(&fields, "undoes");
    change->is_guarded = read_flag(&fields, "guarded");
    change->message = read_text(&fields, "message");
    if (cairn_fields_has(&fields, "parents")) {
        read_parents(in, change);
    }
    change->revokes = read_flag(&fields, "revokes");
    cairn_fields_require(&fields, "version");
    demand(in, cairn_cbor_read_unsigned(in) == CAIRN_FORMAT_VERSION, "version", "known");
    change->migration = read_text(&fields, "migration");
    cairn_fields_close(&fields);
}

cairn_status cairn_change_block_read(cairn_bytes bytes, cairn_cid *parents,
                                     cairn_change_block *change, cairn_error *error) {
    *change = (cairn_change_block){0};
    if (bytes.size > CAIRN_MAX_BLOCK_SIZE) {
        return CAIRN_FAIL(error, CAIRN_ERROR_LIMIT, "it is larger than %u MiB",
                          CAIRN_MAX_BLOCK_SIZE >> 20);
    }
    cairn_cursor in = cairn_cursor_over(bytes, error);
    read_fields(&in, change);
    check_keys(&in, change);
    if (cairn_cbor_finish(&in) != CAIRN_OK) {
        /* A later version may differ in any way, and is refused as that. */
        return cairn_version_check(bytes, NULL) == CAIRN_ERROR_VERSION
                   ? cairn_version_check(bytes, error)
                   : in.status;
    }
    if (parents) {
        cairn_change_block_list_parents(change, parents);
    }
    return CAIRN_OK;
}
