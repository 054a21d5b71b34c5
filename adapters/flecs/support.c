/* Containers, hashing and errors, over Flecs's OS API. */
#include "support.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* ---- Memory ---- */

static void *resize(void *context, void *memory, size_t size) {
    (void)context;
    if (size == 0) {
        ecs_os_free(memory);
        return NULL;
    }
    if (size > INT32_MAX) {
        return NULL;
    }
    return memory ? ecs_os_realloc(memory, (ecs_size_t)size) : ecs_os_malloc((ecs_size_t)size);
}

cairn_allocator cairn_flecs_allocator(void) {
    return (cairn_allocator){resize, NULL};
}

static void *require_memory(void *memory, size_t count, size_t size) {
    size_t total = count && size ? count * size : 1;
    memory = size && count > INT32_MAX / size ? NULL : resize(NULL, memory, total);
    if (!memory) {
        ecs_os_fatal(__FILE__, __LINE__, "Cairn is out of memory");
        ecs_os_abort();
        abort();
    }
    return memory;
}

static void *resize_surely(void *context, void *memory, size_t size) {
    return size ? require_memory(memory, size, 1) : resize(context, memory, 0);
}

const cairn_allocator cairn_flecs_sure_allocator = {resize_surely, NULL};

void *cairn_flecs_allocate(size_t count, size_t size) {
    return memset(require_memory(NULL, count, size), 0, count * size);
}

void *cairn_flecs_grow(void *items, size_t *capacity, size_t wanted, size_t item_size) {
    *capacity = wanted > 2 * *capacity ? wanted + 7 : 2 * *capacity;
    return require_memory(items, *capacity, item_size);
}

void cairn_flecs_free_all(pointer_list *pointers) {
    for (size_t i = 0; i < pointers->count; i++) {
        ecs_os_free(pointers->items[i]);
    }
    FREE_LIST(pointers);
}

void *cairn_flecs_add_page(pointer_list *pages, uint32_t index, size_t item_size) {
    size_t number = index / PAGE_SIZE_IN_ITEMS;
    while (pages->count <= number) {
        PUSH(pages, NULL);
    }
    return pages->items[number] = cairn_flecs_allocate(PAGE_SIZE_IN_ITEMS, item_size);
}

enum {
    ALIGNMENT = 16,
    FIRST_CHUNK_SIZE = 2048
};

void *cairn_flecs_take(arena *memory, size_t count, size_t size) {
    size_t total = ((count * size) + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (!memory->chunks.count || total > memory->size - memory->used) {
        memory->size = total + (memory->chunks.count ? 2 * memory->size : FIRST_CHUNK_SIZE);
        memory->used = 0;
        PUSH(&memory->chunks, require_memory(NULL, memory->size, 1));
    }
    uint8_t *piece = (uint8_t *)memory->chunks.items[memory->chunks.count - 1] + memory->used;
    memory->used += total;
    return memset(piece, 0, total);
}

/* Each piece has its size in front of it. */
static void *resize_piece(void *context, void *memory, size_t size) {
    if (size == 0) {
        return NULL;
    }
    uint8_t *piece = cairn_flecs_take(context, 1, size + ALIGNMENT);
    memcpy(piece, &size, sizeof size);
    if (memory) {
        size_t old_size = 0;
        memcpy(&old_size, (uint8_t *)memory - ALIGNMENT, sizeof old_size);
        memcpy(piece + ALIGNMENT, memory, old_size < size ? old_size : size);
    }
    return piece + ALIGNMENT;
}

cairn_allocator cairn_flecs_arena_allocator(arena *memory) {
    return (cairn_allocator){resize_piece, memory};
}

void cairn_flecs_reset_arena(arena *memory) {
    pointer_list *chunks = &memory->chunks;
    for (size_t i = 0; i + 1 < chunks->count; i++) {
        ecs_os_free(chunks->items[i]);
    }
    if (chunks->count) {
        chunks->items[0] = chunks->items[chunks->count - 1];
        chunks->count = 1;
    }
    memory->used = 0;
}

/* ---- Hashing ---- */

uint64_t cairn_flecs_hash(uint64_t hash, const void *bytes, size_t size) {
    const uint8_t *at = bytes;
    hash = hash_word(hash, size);
    for (uint64_t word; size >= sizeof word; size -= sizeof word, at += sizeof word) {
        memcpy(&word, at, sizeof word);
        hash = hash_word(hash, word);
    }
    uint64_t rest = 0;
    for (size_t i = 0; i < size; i++) {
        rest |= (uint64_t)at[i] << (8 * i);
    }
    return hash_word(hash, rest);
}

/* ---- Ids and parts ---- */

static ecs_entity_t living_holder(const ecs_world_t *world, ecs_entity_t index) {
    return index ? ecs_get_alive(world, index) : 0;
}

cairn_part cairn_flecs_part_of(const ecs_world_t *world, ecs_id_t id) {
    if (id & ECS_PAIR) {
        return (cairn_part){living_holder(world, ECS_PAIR_FIRST(id)),
                            living_holder(world, ECS_PAIR_SECOND(id))};
    }
    id &= ECS_COMPONENT_MASK;
    return (cairn_part){is_alive(world, id) ? id : 0, 0};
}

static void append_found(const ecs_iter_t *found, entity_list *list) {
    for (int32_t i = 0; i < found->count; i++) {
        PUSH(list, found->entities[i]);
    }
}

void cairn_flecs_list_owners(const ecs_world_t *world, ecs_id_t id, entity_list *owners) {
    if (ecs_id_in_use(world, id)) {
        for (ecs_iter_t found = ecs_each_id(world, id); ecs_each_next(&found);) {
            append_found(&found, owners);
        }
    }
}

void cairn_flecs_list_children(const ecs_world_t *world, ecs_entity_t parent,
                               entity_list *children) {
    for (ecs_iter_t found = ecs_children(world, parent); ecs_children_next(&found);) {
        append_found(&found, children);
    }
}

ecs_entity_t cairn_flecs_child(const ecs_world_t *world, ecs_entity_t parent, const char *name) {
    ecs_entity_t child = name && name[0] ? ecs_lookup_child(world, parent, name) : 0;
    return is_alive(world, child) && is_same_text(ecs_get_name(world, child), name) &&
                   ecs_get_parent(world, child) == parent
               ? child
               : 0;
}

/* ---- Errors ---- */

/* For text of `size` bytes that has been written as far as it fits. */
static void mark_cut(char *text, size_t capacity, int size) {
    if (size >= (int)capacity) {
        size_t end = capacity - sizeof "...";
        while (end && (text[end] & 0xC0) == 0x80) {
            end--;
        }
        memcpy(text + end, "...", sizeof "...");
    }
}

static void take_text(char *text, size_t capacity, char *given) {
    mark_cut(text, capacity, snprintf(text, capacity, "%s", given ? given : ""));
    ecs_os_free(given);
}

void cairn_flecs_set_error(cairn_error *error, cairn_status status, place where, const char *format,
                           ...) {
    if (!error) {
        return;
    }
    *error = (cairn_error){.status = status};
    va_list arguments;
    va_start(arguments, format);
    mark_cut(error->message, sizeof error->message,
             vsnprintf(error->message, sizeof error->message, format, arguments));
    va_end(arguments);
    if (where.world && is_alive(where.world, where.entity)) {
        take_text(error->entity, sizeof error->entity, ecs_get_path(where.world, where.entity));
    }
    if (where.world && where.part) {
        take_text(error->component, sizeof error->component, ecs_id_str(where.world, where.part));
    }
}

cairn_status cairn_flecs_read_desc(const void *given, void *local, size_t size,
                                   cairn_error *error) {
    memset(local, 0, size);
    if (!given) {
        return CAIRN_OK;
    }
    size_t given_size = *(const size_t *)given ? *(const size_t *)given : size;
    for (size_t i = size; i < given_size; i++) {
        if (((const uint8_t *)given)[i]) {
            return FAIL(error, CAIRN_ERROR_VERSION, NOWHERE,
                        "the descriptor sets a field that this release lacks");
        }
    }
    memcpy(local, given, given_size < size ? given_size : size);
    return CAIRN_OK;
}
