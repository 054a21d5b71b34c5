/* Giving entities the lowest free ids that derive from their parents' ids, in batches. */
#include "script/deriver.h"

#include "base/hash.h"

/* Where the search for a free attempt goes on, for the siblings that start from the same id. */
typedef struct cairn_rivalry {
    cairn_id first_id;
    uint64_t next_attempt;
} rivalry;

static cairn_status find_rivalry(cairn_deriver *self, const cairn_id *first_id, rivalry **found) {
    cairn_run *run = self->run;
    uint32_t hash = cairn_hash_id(first_id);
    cairn_index_search search = cairn_index_find(&self->rivalries_by_id, hash);
    for (uint32_t item; cairn_index_next(&self->rivalries_by_id, &search, &item);) {
        *found = &self->rivalries.items[item];
        if (cairn_id_equal(&(*found)->first_id, first_id)) {
            return CAIRN_OK;
        }
    }
    uint32_t item = (uint32_t)self->rivalries.count;
    CAIRN_TRY(CAIRN_RUN_PUSH(run, &self->rivalries, (rivalry){*first_id, 1}));
    *found = &self->rivalries.items[item];
    return cairn_index_add(run->allocator, &self->rivalries_by_id, hash, item)
               ? CAIRN_OK
               : CAIRN_FAIL_MEMORY(run->error);
}

/* `id` is what the message gives as it stands, for the first attempt. */
static cairn_status take_free_id(cairn_deriver *self, cairn_entity entity, cairn_id id,
                                 uint8_t *message, size_t size) {
    cairn_run *run = self->run;
    bool is_taken = false;
    rivalry *rivals = NULL;
    CAIRN_TRY_WORLD(run, cairn_entity_try_id(run->world, entity, &id, &is_taken));
    while (is_taken) {
        if (!rivals) {
            CAIRN_TRY(find_rivalry(self, &id, &rivals));
        }
        cairn_store_big_endian(message + CAIRN_ID_ATTEMPT_AT, rivals->next_attempt++);
        cairn_digest digest = cairn_sha256(self->kernel, cairn_bytes_at(message, size));
        memcpy(&id, &digest, sizeof id);
        CAIRN_TRY_WORLD(run, cairn_entity_try_id(run->world, entity, &id, &is_taken));
    }
    return CAIRN_OK;
}

cairn_status cairn_deriver_flush(cairn_deriver *deriver) {
    size_t count = deriver->count;
    cairn_bytes messages[CAIRN_DERIVER_BATCH];
    cairn_digest digests[CAIRN_DERIVER_BATCH];
    if (count == 0) {
        return CAIRN_OK;
    }
    deriver->count = deriver->messages.size = 0;
    for (size_t i = 0, start = 0; i < count; start = deriver->ends[i++]) {
        messages[i] = cairn_bytes_at(deriver->messages.data + start, deriver->ends[i] - start);
    }
    cairn_sha256_batch(deriver->kernel, messages, count, digests);
    cairn_id ids[CAIRN_DERIVER_BATCH];
    for (size_t i = 0; i < count; i++) {
        memcpy(&ids[i], &digests[i], sizeof *ids);
        cairn_world_expect_id(deriver->run->world, &ids[i]);
    }
    for (size_t i = 0, start = 0; i < count; start = deriver->ends[i++]) {
        CAIRN_TRY(take_free_id(deriver, deriver->entities[i], ids[i],
                               deriver->messages.data + start, messages[i].size));
    }
    return CAIRN_OK;
}

cairn_status cairn_deriver_add(cairn_deriver *deriver, cairn_entity entity, cairn_id_source source,
                               cairn_bytes material) {
    cairn_world *world = deriver->run->world;
    cairn_buffer *messages = &deriver->messages;
    messages->allocator = *deriver->run->allocator;
    uint8_t *message = cairn_buffer_reserve(messages, CAIRN_ID_MATERIAL_AT + material.size);
    if (!message) {
        return CAIRN_FAIL_MEMORY(deriver->run->error);
    }
    cairn_id parent = cairn_entity_id(world, cairn_entity_parent(world, entity));
    messages->size += cairn_id_write_message(message, &parent, source, material, 0);
    deriver->entities[deriver->count] = entity;
    deriver->ends[deriver->count++] = messages->size;
    return deriver->count == CAIRN_DERIVER_BATCH ? cairn_deriver_flush(deriver) : CAIRN_OK;
}

void cairn_deriver_free(cairn_deriver *deriver) {
    const cairn_allocator *allocator = deriver->run->allocator;
    cairn_buffer_free(&deriver->messages);
    cairn_deallocate(allocator, deriver->rivalries.items);
    cairn_index_free(allocator, &deriver->rivalries_by_id);
}
