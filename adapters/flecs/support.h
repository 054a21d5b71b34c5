/* Containers, hashing and errors, over Flecs's OS API. No allocation here returns NULL. */
#ifndef CAIRN_FLECS_SUPPORT_H
#define CAIRN_FLECS_SUPPORT_H

#include "cairn/adapter.h"

#include <flecs.h>

#include <string.h>

#if FLECS_VERSION_MAJOR * 10000 + FLECS_VERSION_MINOR * 100 + FLECS_VERSION_PATCH < 40106
#error "libcairn-flecs needs Flecs 4.1.6 or later"
#endif
#if !defined(FLECS_META) || !defined(FLECS_MODULE)
#error "libcairn-flecs needs a Flecs with the addons FLECS_META and FLECS_MODULE"
#endif

#define TRY(call)                                                                                  \
    do {                                                                                           \
        cairn_status tried_ = (call);                                                              \
        if (tried_ != CAIRN_OK) {                                                                  \
            return tried_;                                                                         \
        }                                                                                          \
    } while (0)

#define COUNT(array) (sizeof(array) / sizeof *(array))

#if defined(__GNUC__)
#define PREFETCH(address) __builtin_prefetch(address)
#else
#define PREFETCH(address) ((void)(address))
#endif

/* ---- Memory ---- */

/* The one that Flecs's own strings and vectors come from. It does report failure. */
cairn_allocator cairn_flecs_allocator(void);

/* The same memory, for where a failure could only lose a value in silence: in Flecs's hooks, and in
 * what takes a transaction back. */
extern const cairn_allocator cairn_flecs_sure_allocator;

void *cairn_flecs_allocate(size_t count, size_t size); /* Zeroed, for ecs_os_free. */

/* An array that grows. All zero is empty. */
#define LIST(type)                                                                                 \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
    }

/* Returns the array, with room for `wanted` items. */
void *cairn_flecs_grow(void *items, size_t *capacity, size_t wanted, size_t item_size);

#define RESERVE(list, wanted)                                                                      \
    ((list)->capacity >= (wanted)                                                                  \
         ? (void)0                                                                                 \
         : (void)((list)->items = cairn_flecs_grow((void *)(list)->items, &(list)->capacity,       \
                                                   (wanted), sizeof *(list)->items)))

#define PUSH(list, ...)                                                                            \
    (RESERVE(list, (list)->count + 1), (void)((list)->items[(list)->count++] = (__VA_ARGS__)))

#define FREE_LIST(list) (ecs_os_free((void *)(list)->items), (void)memset(list, 0, sizeof *(list)))

typedef LIST(ecs_entity_t) entity_list;
typedef LIST(void *) pointer_list;

void cairn_flecs_free_all(pointer_list *pointers);

/* Items by the index of a handle, zero at first, which never move. Entity ranges leave wide gaps
 * between indexes, so they lie in pages. */
enum {
    PAGE_SIZE_IN_ITEMS = 4096
};

void *cairn_flecs_add_page(pointer_list *pages, uint32_t index, size_t item_size);

static inline void *paged_item(pointer_list *pages, uint32_t index, size_t item_size) {
    size_t number = index / PAGE_SIZE_IN_ITEMS;
    uint8_t *page = number < pages->count ? pages->items[number] : NULL;
    page = page ? page : cairn_flecs_add_page(pages, index, item_size);
    return page + ((index % PAGE_SIZE_IN_ITEMS) * item_size);
}

/* Memory that is handed out piece by piece, zeroed, and taken back all at once. */
typedef struct arena {
    pointer_list chunks;
    size_t used; /* Of the last chunk. */
    size_t size;
} arena;

void *cairn_flecs_take(arena *memory, size_t count, size_t size);
cairn_allocator cairn_flecs_arena_allocator(arena *memory);
void cairn_flecs_reset_arena(arena *memory);

/* ---- Hashing ---- */

static inline uint64_t hash_word(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0xBF58476D1CE4E5B9U;
    hash = (hash ^ (hash >> 32)) * 0x94D049BB133111EBU;
    return (hash ^ (hash >> 29)) + 0x9E3779B97F4A7C15U;
}

uint64_t cairn_flecs_hash(uint64_t hash, const void *bytes, size_t size);

static inline uint64_t hash_text(uint64_t hash, const char *text) {
    return text ? cairn_flecs_hash(hash, text, strlen(text)) : ~hash;
}

/* ---- Layouts ---- */

static inline size_t aligned(size_t size, size_t alignment) {
    return (size + alignment - 1) / alignment * alignment;
}

/* Where the value lies in an entry of a map, and the size of one. */
static inline size_t entry_offset(const cairn_layout *map) {
    return aligned(map->key->size, map->element->alignment);
}

static inline size_t entry_size(const cairn_layout *map) {
    return aligned(aligned(entry_offset(map) + map->element->size, map->element->alignment),
                   map->key->alignment);
}

/* ---- Ids and parts ---- */

static inline bool is_no_id(const cairn_id *id) {
    return memcmp(id, &(cairn_id){{0}}, sizeof *id) == 0;
}

static inline bool is_same_id(const cairn_id *a, const cairn_id *b) {
    return memcmp(a, b, sizeof *a) == 0;
}

static inline bool is_same_text(const char *a, const char *b) {
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static inline ecs_id_t id_of_part(cairn_part part) {
    return part.target ? ecs_make_pair(part.component, part.target) : part.component;
}

/* Whatever flags the id has. An entity that is dead is zero. */
cairn_part cairn_flecs_part_of(const ecs_world_t *world, ecs_id_t id);

static inline bool is_alive(const ecs_world_t *world, ecs_entity_t entity) {
    return entity && !(entity & ECS_ID_FLAGS_MASK) && ecs_is_alive(world, entity);
}

/* Appends all that own an id in their table, or match a wildcard there. */
void cairn_flecs_list_owners(const ecs_world_t *world, ecs_id_t id, entity_list *owners);

/* Appends all of Flecs's children of an entity. */
void cairn_flecs_list_children(const ecs_world_t *world, ecs_entity_t parent,
                               entity_list *children);

/* Unlike ecs_lookup_child, it takes no name for a handle. */
ecs_entity_t cairn_flecs_child(const ecs_world_t *world, ecs_entity_t parent, const char *name);

/* ---- Errors ---- */

/* Where a call failed. All may be zero. */
typedef struct place {
    const ecs_world_t *world;
    ecs_entity_t entity;
    ecs_id_t part;
} place;

#if defined(__GNUC__)
__attribute__((format(printf, 4, 5)))
#endif
void cairn_flecs_set_error(cairn_error *error, cairn_status status, place where, const char *format,
                           ...);

#define FAIL(error, status, where, ...)                                                            \
    (cairn_flecs_set_error((error), (status), (where), __VA_ARGS__), (cairn_status)(status))
#define NOWHERE ((place){0})

/* Reads a caller's descriptor, which may be NULL, into one of `size` bytes. */
cairn_status cairn_flecs_read_desc(const void *given, void *local, size_t size, cairn_error *error);

#endif
