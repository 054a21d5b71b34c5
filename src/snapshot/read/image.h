/* A snapshot in memory: an index over its blocks, which have all been checked. */
#ifndef CAIRN_SNAPSHOT_READ_IMAGE_H
#define CAIRN_SNAPSHOT_READ_IMAGE_H

#include "base/hash.h"
#include "cairn/snapshot.h"
#include "host/identity.h"
#include "snapshot/block.h"
#include "snapshot/levels.h"
#include "snapshot/stored_layouts.h"

typedef enum cairn_role {
    CAIRN_ROLE_CONTENT,
    CAIRN_ROLE_DEFINITION,
    CAIRN_ROLE_OUTSIDE
} cairn_role;

enum {
    CAIRN_RECORD_NAMED = 1 << 0,
    CAIRN_RECORD_HAS_CHILDREN = 1 << 1,
    CAIRN_RECORD_HAS_ORDER = 1 << 2,
    CAIRN_RECORD_DEFINED = 1 << 3, /* It is in `definitions`, whatever its role. */
    CAIRN_RECORD_USED = 1 << 4,    /* Something makes it a definition. */
    CAIRN_RECORD_MENTIONED = 1 << 5,
    CAIRN_RECORD_APART = 1 << 6 /* Its block is good only for its name: see slice.h. */
};

/* An entity. Records are known by number, and number zero is no entity. */
typedef struct cairn_record {
    cairn_id id;
    const uint8_t *block;
    uint32_t block_size;
    uint32_t parent;
    uint32_t shape;
    uint32_t type; /* One more than its place in `types`, if it is a type. */
    uint8_t role;
    uint8_t flags;
} cairn_record;

typedef struct cairn_shape_part {
    cairn_section section;
    cairn_bytes lead; /* Its entry, up to any value. */
    const cairn_id *first_id;
    const cairn_id *second_id;         /* NULL unless it is a pair. */
    const cairn_stored_layout *layout; /* NULL unless it has a value. */
    /* The records of those three. A base's `first` is zero, since IsA need not have one. */
    uint32_t first;
    uint32_t second;
    uint32_t type;
} cairn_shape_part;

/* The parts that some entities share, in the order of their blocks. */
typedef struct cairn_shape {
    cairn_shape_part *parts;
    size_t part_count;
    uint32_t example; /* A record that has it. */
    bool is_prefab;
    bool is_ordered;
} cairn_shape;

typedef struct cairn_stored_type {
    uint32_t record;
    const cairn_stored_layout *layout;
} cairn_stored_type;

struct cairn_snapshot {
    cairn_arena arena;
    cairn_store *own_store; /* The blocks of a snapshot that was a document. */
    cairn_cid root;
    cairn_known_ids known;

    /* Only the image that an archive is loaded through has one, and is never handed out. */
    CAIRN_ZERO_UNTIL_SET const struct cairn_value_supply *supply;

    /* Without a supply, siblings that are content are in the order of their keys, as are the top
     * entities. */
    CAIRN_ARRAY(cairn_record) records;
    cairn_index records_by_id;
    cairn_levels levels;
    CAIRN_ARRAY(cairn_shape) shapes;
    CAIRN_ARRAY(cairn_stored_type) types;
    cairn_stored_layouts layouts;

    /* The children that are listed in an `order`, one parent's after another. */
    CAIRN_ARRAY(uint32_t) ordered;
};

/* NULL when there is no memory. */
cairn_snapshot *cairn_image_new(const cairn_allocator *allocator);

typedef enum cairn_block_trust {
    CAIRN_BLOCKS_FOREIGN, /* To be checked and copied. */
    CAIRN_BLOCKS_TRUSTED  /* Checked already, and in place for as long as the snapshot lives. */
} cairn_block_trust;

/* Fills a new image. `block_count` is a hint, and may be zero. */
cairn_status cairn_image_load(cairn_snapshot *image, const cairn_store *store,
                              cairn_block_trust trust, const cairn_cid *root, size_t block_count,
                              cairn_error *error);

/* An id's hash in `records_by_id`. A world's counter hands out ids in a row, and eight of them have
 * their slots side by side, to share the misses of the cache. */
static inline uint32_t cairn_image_hash(const cairn_id *id) {
    uint64_t low = cairn_load_big_endian(id->bytes + 8);
    return cairn_hash_pair(cairn_load_big_endian(id->bytes), low / 8) + (uint32_t)(low % 8) * 2;
}

/* The record with this id, or zero. */
uint32_t cairn_image_find(const cairn_snapshot *image, const cairn_id *id);

static inline const cairn_shape *cairn_image_shape(const cairn_snapshot *image, uint32_t record) {
    return &image->shapes.items[image->records.items[record].shape];
}

static inline bool cairn_image_is_type_or_prefab(const cairn_snapshot *image, uint32_t record) {
    return image->records.items[record].type || cairn_image_shape(image, record)->is_prefab;
}

/* Whether a record is a child that its parent's `order`, if it had one, would list. */
static inline bool cairn_image_is_held(const cairn_snapshot *image, uint32_t record) {
    const cairn_record *child = &image->records.items[record];
    if (!child->parent || child->role != image->records.items[child->parent].role) {
        return false;
    }
    return child->role == CAIRN_ROLE_CONTENT ||
           (child->role == CAIRN_ROLE_DEFINITION &&
            cairn_image_is_type_or_prefab(image, child->parent));
}

/* NULL unless the record is a type. */
const cairn_stored_layout *cairn_image_layout(const cairn_snapshot *image, uint32_t record);

void cairn_image_block(const cairn_snapshot *image, uint32_t record, cairn_entity_block *block);

/* Goes through the parts of a record in their order. */
typedef struct cairn_value_walk {
    const cairn_shape *shape;
    cairn_entity_block block;
    cairn_cursor in;
} cairn_value_walk;

static inline void cairn_value_walk_start(cairn_value_walk *walk, const cairn_snapshot *image,
                                          uint32_t record, cairn_error *error) {
    walk->shape = cairn_image_shape(image, record);
    walk->in = cairn_cursor_over((cairn_bytes){0}, error);
    cairn_image_block(image, record, &walk->block);
}

/* Returns the record of the next part's type, or zero. If there is one, the caller reads the value
 * from `in`. */
static inline uint32_t cairn_value_walk_reach(cairn_value_walk *walk, size_t index) {
    const cairn_shape_part *part = &walk->shape->parts[index];
    if (index == 0 || part->section != part[-1].section) {
        walk->in = cairn_cursor_over(walk->block.sections[part->section], walk->in.error);
        (void)cairn_section_open(&walk->in);
    }
    /* A cursor that has failed stands at its end. */
    walk->in.at += cairn_smaller(part->lead.size, (size_t)(walk->in.end - walk->in.at));
    return part->type;
}

/* Empty for an unnamed entity. */
cairn_bytes cairn_image_name(const cairn_snapshot *image, uint32_t record);

/* Replaces the contents of `path` with the record's path. */
void cairn_image_path(const cairn_snapshot *image, uint32_t record, cairn_buffer *path);

/* Puts records in the byte order of their paths. False when there is no memory. */
bool cairn_image_sort_by_path(const cairn_snapshot *image, const cairn_allocator *allocator,
                              uint32_t *records, size_t count);

/* How many entries of `ordered`, from `first`, are children of one parent. */
size_t cairn_image_order_size(const cairn_snapshot *image, size_t first);

/* Each returns `status`, and if that is a failure names the record as the error's place. */
cairn_status cairn_error_in_record(cairn_error *error, cairn_status status,
                                   const cairn_snapshot *image, uint32_t record);
cairn_status cairn_error_in_type(cairn_error *error, cairn_status status,
                                 const cairn_snapshot *image, uint32_t record);

#endif
