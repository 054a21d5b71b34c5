/* The digests of entities' content, as docs/format.md defines them under "Stable ids".
 *
 * The trees are taken a level at a time, from the leaves up, so that hashes come in batches. */
#include "script/digest.h"

#include "base/hash.h"
#include "schema/codec.h"
#include "schema/keys.h"

enum {
    BATCH = 128,
    KEPT_PLANS = 64,
    HEAD_ROOM = 48, /* For three list heads or marks, and two ids. */
    CHILD_ROOM = CAIRN_CBOR_MAX_HEAD_SIZE + 3 + sizeof(cairn_digest) /* And its name. */
};

/* One Owned item of the entities that have the same parts. */
typedef struct step {
    uint8_t head[HEAD_ROOM]; /* All that comes before the value. */
    size_t head_size;
    size_t column;
    const cairn_codec *codec;
} step;

typedef struct plan {
    uint64_t shape;
    step *steps; /* In the order of their heads. */
    size_t count;
    bool has_ties; /* Unsettled references make two heads equal, so the values decide the order. */
    bool is_ordered;
} plan;

typedef struct type_codec {
    cairn_entity type;
    const cairn_codec *codec;
} type_codec;

typedef struct digester {
    cairn_run *run;
    const cairn_digest_job *job;
    cairn_codec_env env;

    /* Breadth first, so the children of one entity lie together, and so does each level. */
    CAIRN_ARRAY(cairn_entity) entities;
    CAIRN_ARRAY(uint32_t) first_child; /* One more than the entities. */
    CAIRN_ARRAY(size_t) level_starts;
    cairn_digest *digests;

    CAIRN_ARRAY(type_codec) codecs;
    cairn_index codecs_by_type;
    plan plans[KEPT_PLANS]; /* By shape. */

    /* The messages of the batch that starts at `first`, of which `written` are complete. */
    cairn_buffer out;
    size_t ends[BATCH];
    size_t first;
    size_t written;

    CAIRN_ARRAY(cairn_key) keys;
    cairn_buffer unsorted;
} digester;

/* ---- Lists in byte order ---- */

/* Notes the bytes from `start` on as an item. They may yet move, so its key holds their offset. */
static cairn_status end_item(digester *self, size_t start) {
    return CAIRN_RUN_PUSH(self->run, &self->keys,
                          (cairn_key){0, {NULL, self->out.size - start}, start});
}

/* Sorts the noted items, which end the output. */
static cairn_status sort_items(digester *self) {
    cairn_key *keys = self->keys.items;
    size_t count = self->keys.count;
    self->keys.count = 0;
    CAIRN_TRY(cairn_buffer_status(&self->out, self->run->error));
    size_t start = keys[0].item;
    self->unsorted.size = 0;
    cairn_buffer_append(&self->unsorted, self->out.data + start, self->out.size - start);
    CAIRN_TRY(cairn_buffer_status(&self->unsorted, self->run->error));
    for (size_t i = 0; i < count; i++) {
        keys[i].bytes.data = self->unsorted.data + (keys[i].item - start);
    }
    cairn_keys_sort(keys, count);
    self->out.size = start;
    for (size_t i = 0; i < count; i++) {
        cairn_buffer_append(&self->out, keys[i].bytes.data, keys[i].bytes.size);
    }
    return CAIRN_OK;
}

/* ---- Plans ---- */

static cairn_status codec_of(digester *self, cairn_entity type, const cairn_codec **codec) {
    cairn_run *run = self->run;
    uint32_t hash = cairn_hash_integer(type);
    cairn_index_search search = cairn_index_find(&self->codecs_by_type, hash);
    for (uint32_t item; cairn_index_next(&self->codecs_by_type, &search, &item);) {
        if (self->codecs.items[item].type == type) {
            *codec = self->codecs.items[item].codec;
            return CAIRN_OK;
        }
    }
    uint32_t item = (uint32_t)self->codecs.count;
    CAIRN_TRY(
        cairn_codec_compile(&run->arena, cairn_type_layout(run->world, type), codec, run->error));
    CAIRN_TRY(CAIRN_RUN_PUSH(run, &self->codecs, (type_codec){type, *codec}));
    return cairn_index_add(run->allocator, &self->codecs_by_type, hash, item)
               ? CAIRN_OK
               : CAIRN_FAIL_MEMORY(run->error);
}

static bool is_ephemeral(const cairn_world *world, cairn_entity entity) {
    const cairn_layout *layout = cairn_type_layout(world, entity);
    return layout ? layout->sync == CAIRN_SYNC_EPHEMERAL
                  : entity && cairn_has_pair(world, entity, CAIRN_SYNC, CAIRN_EPHEMERAL);
}

static void write_reference(const digester *self, cairn_entity entity, cairn_buffer *out) {
    cairn_id id;
    if (self->job->id_of(self->job->context, entity, &id)) {
        cairn_cbor_write_id(out, &id);
    } else {
        cairn_buffer_append_byte(out, CAIRN_CBOR_NULL);
    }
}

static void write_head(const digester *self, const cairn_column *column, cairn_buffer *out) {
    cairn_cbor_write_head(out, CAIRN_CBOR_LIST, column->type ? 3 : 2);
    cairn_cbor_write_head(out, CAIRN_CBOR_UNSIGNED, column->mark);
    cairn_cbor_write_head(out, CAIRN_CBOR_LIST, column->part.target ? 2 : 1);
    write_reference(self, column->part.component, out);
    if (column->part.target) {
        write_reference(self, column->part.target, out);
    }
}

/* Leaves a key for each column that counts, in order, whose bytes lie in `unsorted`. */
static cairn_status sort_columns(digester *self, const cairn_batch *batch) {
    cairn_run *run = self->run;
    cairn_buffer *heads = &self->unsorted;
    heads->size = 0;
    for (size_t i = 0; i < batch->column_count; i++) {
        const cairn_column *column = &batch->columns[i];
        if (!is_ephemeral(run->world, column->part.component) &&
            !is_ephemeral(run->world, column->type)) {
            size_t start = heads->size;
            write_head(self, column, heads);
            CAIRN_TRY(
                CAIRN_RUN_PUSH(run, &self->keys, (cairn_key){0, {NULL, heads->size - start}, i}));
        }
    }
    CAIRN_TRY(cairn_buffer_status(heads, run->error));
    for (size_t i = 0, at = 0; i < self->keys.count; at += self->keys.items[i++].bytes.size) {
        self->keys.items[i].bytes.data = heads->data + at;
    }
    cairn_keys_sort(self->keys.items, self->keys.count);
    return CAIRN_OK;
}

static cairn_status make_plan(digester *self, const cairn_batch *batch, plan *made) {
    cairn_run *run = self->run;
    cairn_deallocate(run->allocator, made->steps);
    *made = (plan){0};
    CAIRN_TRY(sort_columns(self, batch));
    const cairn_key *keys = self->keys.items;
    size_t count = self->keys.count;
    self->keys.count = 0;
    step *steps = cairn_allocate(run->allocator, count, sizeof *steps);
    if (!steps) {
        return CAIRN_FAIL_MEMORY(run->error);
    }
    *made = (plan){.shape = batch->shape,
                   .steps = steps,
                   .count = count,
                   .has_ties = cairn_keys_find_repeat(keys, count) != NULL,
                   .is_ordered = cairn_part_is_owned(run->world, batch->entities[0],
                                                     (cairn_part){CAIRN_ORDERED_CHILDREN, 0})};
    for (size_t i = 0; i < count; i++) {
        steps[i] = (step){.head_size = keys[i].bytes.size, .column = keys[i].item};
        memcpy(steps[i].head, keys[i].bytes.data, keys[i].bytes.size);
        cairn_entity type = batch->columns[keys[i].item].type;
        CAIRN_TRY(type ? codec_of(self, type, &steps[i].codec) : CAIRN_OK);
    }
    return CAIRN_OK;
}

/* ---- Messages ---- */

/* Appends the head of a list, which may be the first item of a list of two. */
static void open_list(cairn_buffer *out, bool opens_pair, size_t count) {
    uint8_t *end = cairn_buffer_reserve(out, 1 + CAIRN_CBOR_MAX_HEAD_SIZE);
    if (end) {
        *end = CAIRN_CBOR_LIST | 2;
        out->size += (size_t)(cairn_cbor_put_head(end + opens_pair, CAIRN_CBOR_LIST, count) - end);
    }
}

static cairn_status write_parts(digester *self, const plan *parts, const cairn_batch *batch,
                                size_t row) {
    cairn_buffer *out = &self->out;
    open_list(out, true, parts->count);
    for (const step *at = parts->steps; at < parts->steps + parts->count; at++) {
        size_t start = out->size;
        uint8_t *end = cairn_buffer_reserve(out, sizeof at->head);
        if (!end) {
            return CAIRN_FAIL_MEMORY(self->run->error);
        }
        memcpy(end, at->head, sizeof at->head);
        out->size += at->head_size;
        if (at->codec) {
            const void *value = cairn_column_value(&batch->columns[at->column], row);
            CAIRN_TRY(cairn_codec_encode(at->codec, value, &self->env, out, self->run->error));
        }
        CAIRN_TRY(parts->has_ties ? end_item(self, start) : CAIRN_OK);
    }
    return parts->has_ties ? sort_items(self) : CAIRN_OK;
}

#define NAMED (UINT64_C(1) << 63)

/* It sorts as the child's encoding does: by the size of the name, the name, then the digest. */
static cairn_key key_of_child(const digester *self, size_t child) {
    const char *name = cairn_entity_name(self->run->world, self->entities.items[child]);
    const cairn_digest *digest = &self->digests[child];
    return name ? (cairn_key){NAMED | strlen(name), cairn_text(name), child}
                : (cairn_key){cairn_load_big_endian(digest->bytes) >> 1,
                              cairn_bytes_at(digest, sizeof *digest), child};
}

static void write_child(digester *self, const cairn_key *key) {
    size_t name_size = key->number & NAMED ? key->bytes.size : 0;
    uint8_t *start = cairn_buffer_reserve(&self->out, CHILD_ROOM + name_size);
    if (!start) {
        return;
    }
    *start = CAIRN_CBOR_LIST | 2;
    uint8_t *end = cairn_cbor_put_head(start + 1, CAIRN_CBOR_TEXT, name_size);
    if (name_size) {
        memcpy(end, key->bytes.data, name_size);
    }
    end = cairn_cbor_put_head(end + name_size, CAIRN_CBOR_BYTES, sizeof(cairn_digest));
    memcpy(end, &self->digests[key->item], sizeof(cairn_digest));
    self->out.size += (size_t)(end - start) + sizeof(cairn_digest);
}

static cairn_status write_children(digester *self, size_t parent, bool is_ordered) {
    size_t first = self->first_child.items[parent];
    size_t count = self->first_child.items[parent + 1] - first;
    open_list(&self->out, false, count);
    if (!CAIRN_RESERVE(self->run->allocator, &self->keys, count)) {
        return CAIRN_FAIL_MEMORY(self->run->error);
    }
    cairn_key *keys = self->keys.items;
    for (size_t i = 0; i < count; i++) {
        keys[i] = key_of_child(self, first + i);
    }
    if (count > 1 && !is_ordered) {
        cairn_keys_sort(keys, count);
    }
    for (size_t i = 0; i < count; i++) {
        write_child(self, &keys[i]);
    }
    return CAIRN_OK;
}

static cairn_status write_messages(void *context, const cairn_batch *batch) {
    digester *self = context;
    plan *parts = &self->plans[cairn_hash_integer(batch->shape) % KEPT_PLANS];
    if (!batch->shape || parts->shape != batch->shape) {
        CAIRN_TRY(make_plan(self, batch, parts));
    }
    for (size_t row = 0; row < batch->count; row++) {
        CAIRN_TRY(write_parts(self, parts, batch, row));
        CAIRN_TRY(write_children(self, self->first + self->written, parts->is_ordered));
        self->ends[self->written++] = self->out.size;
    }
    return CAIRN_OK;
}

/* The children of these entities have their digests. */
static cairn_status digest_batch(digester *self, size_t first, size_t count) {
    const cairn_host *host = self->run->host;
    const cairn_entity *entities = self->entities.items + first;
    self->first = first;
    self->written = self->out.size = 0;
    CAIRN_TRY(host->read(host->world, entities, count, write_messages, self, self->run->error));
    CAIRN_TRY(cairn_buffer_status(&self->out, self->run->error));
    cairn_bytes messages[BATCH];
    for (size_t i = 0, start = 0; i < count; start = self->ends[i++]) {
        messages[i] = cairn_bytes_at(self->out.data + start, self->ends[i] - start);
    }
    cairn_sha256_batch(self->job->kernel, messages, count, self->digests + first);
    for (size_t i = 0; i < count; i++) {
        self->job->note(self->job->context, entities[i], &self->digests[first + i]);
    }
    return CAIRN_OK;
}

/* ---- Trees ---- */

static cairn_status list_children(digester *self, cairn_entity parent) {
    cairn_run *run = self->run;
    size_t count = cairn_entity_children(run->world, parent, NULL, 0);
    if (count) {
        if (!CAIRN_RESERVE(run->allocator, &self->entities, count)) {
            return CAIRN_FAIL_MEMORY(run->error);
        }
        cairn_entity *end = self->entities.items + self->entities.count;
        self->entities.count += cairn_entity_children(run->world, parent, end, count);
    }
    return CAIRN_RUN_PUSH(run, &self->first_child, (uint32_t)self->entities.count);
}

static cairn_status list_levels(digester *self, const cairn_entity *tops, size_t count) {
    cairn_run *run = self->run;
    for (size_t i = 0; i < count; i++) {
        CAIRN_TRY(CAIRN_RUN_PUSH(run, &self->entities, tops[i]));
    }
    CAIRN_TRY(CAIRN_RUN_PUSH(run, &self->first_child, (uint32_t)count));
    for (size_t at = 0; at < self->entities.count;) {
        CAIRN_TRY(CAIRN_RUN_PUSH(run, &self->level_starts, at));
        for (size_t end = self->entities.count; at < end; at++) {
            CAIRN_TRY(list_children(self, self->entities.items[at]));
        }
    }
    self->digests = cairn_allocate(run->allocator, self->entities.count, sizeof *self->digests);
    return self->digests ? CAIRN_OK : CAIRN_FAIL_MEMORY(run->error);
}

static cairn_status digest_levels(digester *self) {
    size_t end = self->entities.count;
    while (self->level_starts.count) {
        size_t start = self->level_starts.items[--self->level_starts.count];
        for (size_t at = start; at < end; at += BATCH) {
            CAIRN_TRY(digest_batch(self, at, end - at < BATCH ? end - at : BATCH));
        }
        end = start;
    }
    return CAIRN_OK;
}

cairn_status cairn_digest_trees(cairn_run *run, const cairn_digest_job *job,
                                const cairn_entity *tops, size_t count, cairn_digest **digests) {
    const cairn_allocator *allocator = run->allocator;
    digester self = {.run = run,
                     .job = job,
                     .env = {.id_of = job->id_of, .context = job->context, .allocator = allocator},
                     .out.allocator = *allocator,
                     .unsorted.allocator = *allocator};
    cairn_status status = list_levels(&self, tops, count);
    if (status == CAIRN_OK) {
        status = digest_levels(&self);
    }
    cairn_deallocate(allocator, self.entities.items);
    cairn_deallocate(allocator, self.first_child.items);
    cairn_deallocate(allocator, self.level_starts.items);
    *digests = self.digests;
    cairn_deallocate(allocator, self.codecs.items);
    cairn_index_free(allocator, &self.codecs_by_type);
    for (size_t i = 0; i < KEPT_PLANS; i++) {
        cairn_deallocate(allocator, self.plans[i].steps);
    }
    cairn_buffer_free(&self.out);
    cairn_deallocate(allocator, self.keys.items);
    cairn_buffer_free(&self.unsorted);
    return status;
}
