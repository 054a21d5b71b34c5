/* A world with its history, and storage for it that counts what is asked of it. */
#include "history/peer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"

cairn_error failure;

peer peer_new(uint8_t number, const cairn_history_desc *desc) {
    peer self = {new_world(number), NULL};
    cairn_history_desc options = desc ? *desc : CAIRN_DEFAULTS(cairn_history_desc);
    options.host = cairn_world_host(self.world);
    memset(&options.actor, number, sizeof options.actor);
    must(cairn_history_new(&options, &self.history, &failure));
    return self;
}

void peer_free(peer self) {
    cairn_history_free(self.history);
    cairn_world_free(self.world);
}

peer peer_start(const char *steps) {
    peer self = peer_new(1, NULL);
    edit(self.world, steps);
    must(cairn_history_commit(self.history, &CAIRN_DESC(cairn_commit_desc, .message = "start"),
                              NULL, &failure));
    return self;
}

peer peer_clone(peer from, uint8_t number) {
    peer self = peer_new(number, NULL);
    pull(self, from);
    return self;
}

cairn_cid commit_at(peer self, const char *steps, uint64_t time) {
    cairn_cid id;
    edit(self.world, steps);
    must(cairn_history_commit(self.history,
                              &CAIRN_DESC(cairn_commit_desc, .message = steps, .time = time), &id,
                              &failure));
    return id;
}

cairn_cid commit(peer self, const char *steps) {
    return commit_at(self, steps, 0);
}

static cairn_buffer export_heads(peer from, cairn_heads since) {
    cairn_buffer pack = {0};
    must(cairn_history_export(from.history, &CAIRN_DESC(cairn_history_export_desc, .since = since),
                              &pack, NULL, &failure));
    return pack;
}

cairn_buffer export_since(peer from, const cairn_cid *since) {
    return export_heads(from, (cairn_heads){since, since != NULL});
}

cairn_status import(peer to, const cairn_buffer *pack) {
    return cairn_history_import(to.history, cairn_buffer_bytes(pack), NULL, &failure);
}

void pull(peer to, peer from) {
    cairn_buffer pack = export_heads(from, cairn_history_heads(to.history));
    must(import(to, &pack));
    cairn_buffer_free(&pack);
    must(cairn_history_checkout(to.history, NULL, NULL, &failure));
}

cairn_cid head_root(peer self) {
    cairn_cid root;
    must(cairn_history_root(self.history, NULL, &root, &failure));
    return root;
}

cairn_cid converge(peer a, peer b) {
    pull(a, b);
    pull(b, a);
    cairn_cid roots[] = {head_root(a), head_root(b), root_of(a.world, NULL),
                         root_of(b.world, NULL)};
    for (size_t i = 1; i < sizeof roots / sizeof *roots; i++) {
        assert_same_root(&roots[i], &roots[0]);
    }
    return roots[0];
}

const char *conflicts_of(peer self) {
    cairn_cid root = head_root(self);
    return spell_conflicts(cairn_history_blocks(self.history), &root);
}

void assert_state(peer self, const char *first, const char *then) {
    const cairn_store *store = cairn_history_blocks(self.history);
    cairn_cid root = head_root(self);
    cairn_cid expected = root_after(store, 1, first, then);
    root = resolve_all(store, &root, CAIRN_RESOLVE_KEEP_LIVE);
    assert_same_content(store, &root, &expected);
}

bool note_message(void *context, const cairn_change *change) {
    char *text = ((messages *)context)->text;
    size_t size = strlen(text);
    snprintf(text + size, sizeof(messages) - size, "%.*s;", (int)change->message.size,
             change->message.size ? (const char *)change->message.data : "");
    return true;
}

/* ---- Storage ---- */

static cairn_status get_change(void *context, const cairn_cid *id, cairn_bytes *block,
                               cairn_bytes *signature, cairn_error *error) {
    (void)error;
    shelf *self = context;
    for (size_t i = 0; i < self->change_count; i++) {
        if (memcmp(&self->changes[i].id, id, sizeof *id) == 0) {
            *block = cairn_buffer_bytes(&self->changes[i].block);
            *signature = cairn_buffer_bytes(&self->changes[i].signature);
            self->reads++;
            return CAIRN_OK;
        }
    }
    return CAIRN_ERROR_NOT_FOUND;
}

/* Made without the library, whose allocations may be refused. */
static cairn_buffer copy_of(cairn_bytes bytes) {
    cairn_buffer copy = {.data = malloc(bytes.size + 1), .size = bytes.size};
    assert_non_null(copy.data);
    if (copy.data && bytes.size) {
        memcpy(copy.data, bytes.data, bytes.size);
    }
    return copy;
}

static cairn_status put_changes(void *context, const cairn_change *changes, size_t count,
                                cairn_heads heads, cairn_heads tentative, cairn_error *error) {
    (void)error, (void)tentative;
    shelf *self = context;
    if (self->is_full) {
        return CAIRN_ERROR_IO;
    }
    assert_true(self->change_count + count <= SHELF_SIZE && heads.count <= 8);
    self->base = self->change_count ? self->base : changes[count - 1].id;
    for (size_t i = 0; i < count; i++) {
        size_t at = self->change_count++;
        self->changes[at].id = changes[i].id;
        self->changes[at].block = copy_of(changes[i].block);
        self->changes[at].signature = copy_of(changes[i].signature);
    }
    memcpy(self->heads, heads.ids, heads.count * sizeof *heads.ids);
    self->head_count = heads.count;
    return CAIRN_OK;
}

static cairn_status get_checkpoint(void *context, const cairn_cid *root, const cairn_store *blocks,
                                   cairn_error *error) {
    const shelf *self = context;
    for (size_t i = 0; i < self->checkpoint_count; i++) {
        cairn_cid found;
        if (memcmp(&self->checkpoints[i].root, root, sizeof *root) == 0) {
            return cairn_car_read(blocks, cairn_buffer_bytes(&self->checkpoints[i].car), &found,
                                  error);
        }
    }
    return CAIRN_ERROR_NOT_FOUND;
}

static cairn_status put_checkpoint(void *context, const cairn_change *change, const cairn_cid *root,
                                   const cairn_store *blocks, cairn_error *error) {
    (void)change;
    shelf *self = context;
    assert_true(self->checkpoint_count < SHELF_SIZE);
    self->checkpoints[self->checkpoint_count].root = *root;
    cairn_buffer *car = &self->checkpoints[self->checkpoint_count].car;
    car->failed = false;
    cairn_status status = cairn_car_write(blocks, root, car, error);
    self->checkpoint_count += status == CAIRN_OK;
    return status;
}

static cairn_status cut(void *context, const cairn_change *base, cairn_error *error) {
    (void)error;
    ((shelf *)context)->base = base->id;
    return CAIRN_OK;
}

cairn_history_desc shelf_desc(shelf *self) {
    self->storage = CAIRN_DESC(cairn_history_storage, .context = self, .get_change = get_change,
                               .put_changes = put_changes, .get_checkpoint = get_checkpoint,
                               .put_checkpoint = put_checkpoint, .cut = cut);
    return CAIRN_DESC(cairn_history_desc, .storage = &self->storage, .base = self->base,
                      .heads = {self->heads, self->head_count});
}

void shelf_empty(shelf *self) {
    for (size_t i = 0; i < SHELF_SIZE; i++) {
        cairn_buffer_free(&self->changes[i].block);
        cairn_buffer_free(&self->changes[i].signature);
        cairn_buffer_free(&self->checkpoints[i].car);
    }
    memset(self, 0, sizeof *self);
}
