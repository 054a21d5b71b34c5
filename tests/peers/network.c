/* Five peers on a network that delays, reorders and repeats their changes. */
#include "network.h"

#include <stdlib.h>
#include <string.h>

seeds seeds_from(int count, char **words, uint64_t usual_last) {
    return count == 3 ? (seeds){strtoull(words[1], NULL, 10), strtoull(words[2], NULL, 10)}
                      : (seeds){1, usual_last};
}

cairn_actor actor_of(unsigned number) {
    return (cairn_actor){{(uint8_t)(number + 1)}};
}

void succeed(const network *self, cairn_status status, const cairn_error *error) {
    if (status != CAIRN_OK) {
        char text[CAIRN_ERROR_TEXT_SIZE];
        fail_msg("seed %llu, after %zu changes: %s", (unsigned long long)self->model.seed,
                 self->model.change_count, cairn_error_format(error, text, sizeof text));
    }
}

change_set network_applied(const network *self, unsigned number) {
    change_set received = self->peers[number].received;
    change_set set = 0;
    for (size_t i = 0; i < self->model.change_count; i++) {
        if (has_change(received, i) && !(self->model.changes[i].seen & ~received)) {
            set |= (change_set)1 << i;
        }
    }
    return set;
}

static void deliver(const network *self, peer *to, size_t change) {
    cairn_error error;
    cairn_bytes packet = {self->packets[change].data, self->packets[change].size};
    succeed(self, cairn_history_import(to->history, packet, NULL, &error), &error);
    to->received |= (change_set)1 << change;
}

static void check_out(const network *self, const peer *one, const cairn_heads *version) {
    cairn_error error;
    succeed(self,
            cairn_history_checkout(one->history, version,
                                   &CAIRN_DESC(cairn_checkout_desc, .discard_edits = true), &error),
            &error);
}

/* ---- Making changes ---- */

uint64_t network_time(network *self) {
    return 1 + self->model.change_count + random_below(&self->random, 8);
}

void network_publish(network *self, const cairn_cid *id, model_change made) {
    model *all = &self->model;
    peer *author = &self->peers[made.actor];
    cairn_cid others[MAX_CHANGES];
    cairn_history_export_desc desc = CAIRN_DESC(cairn_history_export_desc, .since.ids = others);
    for (size_t i = 0; i < all->change_count; i++) {
        if (has_change(network_applied(self, made.actor), i)) {
            others[desc.since.count++] = self->ids[i];
        }
        if (has_change(made.seen, i) && all->changes[i].clock >= made.clock) {
            made.clock = all->changes[i].clock + 1;
        }
    }
    cairn_error error;
    cairn_buffer *packet = &self->packets[all->change_count];
    succeed(self, cairn_history_export(author->history, &desc, packet, NULL, &error), &error);
    author->received |= (change_set)1 << all->change_count;
    self->ids[all->change_count] = *id;
    all->changes[all->change_count++] = made;
}

/* The kinds of a change's edits differ, so that none takes another back. */
static void edit_world(network *self, const editor *hands, edit_kind kind) {
    editor_edit(hands, kind);
    for (unsigned other = 0; kind != EDIT_DELETE && other < EDIT_CREATE; other++) {
        if (other != kind && random_below(&self->random, 6) == 0) {
            editor_edit(hands, (edit_kind)other);
        }
    }
}

bool network_edit(network *self, unsigned number, const cairn_heads *version, change_set seen,
                  uint64_t time) {
    model *all = &self->model;
    editor hands = {all, self->peers[number].world, &self->random};
    size_t edit_count = all->edit_count;
    int thing_count = all->thing_count;
    char message[] = {(char)('0' + all->change_count), '\0'}; /* No two changes are one. */
    cairn_commit_desc desc =
        CAIRN_DESC(cairn_commit_desc, .message = message, .time = time, .allow_empty = true);
    check_out(self, &self->peers[number], version);

    cairn_error error;
    cairn_store *store = NULL;
    cairn_cid root;
    edit_kind kind = (edit_kind)random_below(&self->random, EDIT_KIND_COUNT);
    if (kind == EDIT_LAYOUT && random_below(&self->random, 2)) {
        succeed(self, cairn_memory_store_new(NULL, &store, &error), &error);
        root = editor_grow_layout(&hands, store);
        desc.store = store;
        desc.root = &root;
    } else {
        edit_world(self, &hands, kind);
    }
    cairn_cid id;
    cairn_status status = cairn_history_commit(self->peers[number].history, &desc, &id, &error);
    cairn_memory_store_free(store);
    if (status == CAIRN_ERROR_DENIED) {
        all->edit_count = edit_count;
        all->thing_count = thing_count;
        check_out(self, &self->peers[number], NULL);
        return false;
    }
    succeed(self, status, &error);
    network_publish(self, &id, (model_change){seen, time, number, 0, 0});
    return true;
}

/* ---- The network ---- */

void network_open(network *self, uint64_t seed, bool is_guarded) {
    cairn_error error;
    *self = (network){.model.seed = seed, .random = seed};
    self->traffic = 2 + random_below(&self->random, 24);
    for (unsigned i = 0; i <= PEER_COUNT; i++) {
        peer *one = &self->peers[i];
        succeed(
            self,
            cairn_world_new(&CAIRN_DESC(cairn_world_desc, .id_seed = i + 1), &one->world, &error),
            &error);
        cairn_history_desc desc =
            CAIRN_DESC(cairn_history_desc, .actor = actor_of(i),
                       .host = cairn_world_host(one->world), .is_guarded = is_guarded);
        succeed(self, cairn_history_new(&desc, &one->history, &error), &error);
    }
    editor_start(&(editor){&self->model, self->peers[0].world, &self->random});
    cairn_cid id;
    succeed(self,
            cairn_history_commit(self->peers[0].history, &CAIRN_DESC(cairn_commit_desc, .time = 1),
                                 &id, &error),
            &error);
    network_publish(self, &id, (model_change){.clock = 1});
    for (size_t i = 1; i < PEER_COUNT; i++) {
        deliver(self, &self->peers[i], 0);
    }
}

void network_close(network *self) {
    for (size_t i = 0; i <= PEER_COUNT; i++) {
        cairn_history_free(self->peers[i].history);
        cairn_world_free(self->peers[i].world);
    }
    for (size_t i = 0; i < self->model.change_count; i++) {
        cairn_buffer_free(&self->packets[i]);
    }
}

void network_run(network *self) {
    size_t count = self->model.change_count;
    for (size_t left = random_below(&self->random, self->traffic); left; left--) {
        peer *to = &self->peers[random_below(&self->random, PEER_COUNT)];
        size_t change = random_below(&self->random, count);
        while (left % 8 && has_change(to->received, change) && change + 1 < count) {
            change++;
        }
        deliver(self, to, change);
    }
}

cairn_cid network_converge(network *self) {
    size_t count = self->model.change_count;
    cairn_cid roots[PEER_COUNT + 1][2];
    for (size_t number = 0; number <= PEER_COUNT; number++) {
        peer *one = &self->peers[number];
        size_t start = random_below(&self->random, count);
        for (size_t i = count; i-- > 0;) {
            deliver(self, one, (start + i) % count);
        }
        check_out(self, one, NULL);
        cairn_error error;
        cairn_cid *own = roots[number];
        succeed(self, cairn_history_root(one->history, NULL, &own[0], &error), &error);
        succeed(self, cairn_root(cairn_world_host(one->world), NULL, NULL, &own[1], &error),
                &error);
        if (memcmp(&own[0], &roots[0][0], sizeof *own) != 0 ||
            memcmp(&own[1], &own[0], sizeof *own) != 0) {
            fail_msg("seed %llu: peer %zu's history or world has another root",
                     (unsigned long long)self->model.seed, number);
        }
    }
    return roots[0][0];
}
