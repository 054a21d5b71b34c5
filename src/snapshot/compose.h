/* Putting the blocks of docs/format.md together from their encoded pieces. */
#ifndef CAIRN_SNAPSHOT_COMPOSE_H
#define CAIRN_SNAPSHOT_COMPOSE_H

#include "snapshot/block.h"

/* Appends a child's key. `parent` is NULL except for a top entity that has one. */
static inline void cairn_child_key_write(cairn_buffer *out, const cairn_id *parent,
                                         cairn_bytes name, const cairn_id *id) {
    if (parent) {
        cairn_buffer_append_byte(out, CAIRN_KEY_UNDER_PARENT);
        cairn_buffer_append(out, parent, sizeof *parent);
    }
    if (name.size) {
        cairn_buffer_append(out, name.data, name.size);
    } else {
        cairn_buffer_append_byte(out, CAIRN_KEY_UNNAMED);
        cairn_buffer_append(out, id, sizeof *id);
    }
}

/* Appends an entry of a `children` that is a list. */
static inline void cairn_child_entry_write(cairn_buffer *out, cairn_bytes key,
                                           const cairn_digest *block) {
    cairn_cbor_write_head(out, CAIRN_CBOR_LIST, 2);
    cairn_cbor_write_bytes(out, key);
    cairn_cbor_write_link(out, block);
}

/* Appends the key of child number `index` to `key`, and returns the digest of its block. */
typedef const cairn_digest *cairn_child_fn(void *context, size_t index, cairn_buffer *key);

/* These replace the contents of `out` with the value of `children` or of `order`, which is empty
 * when there is nothing to list. They may write blocks, so no block may be under way. */
cairn_status cairn_children_compose(cairn_block_writer *writer, cairn_child_fn *child,
                                    void *context, size_t count, cairn_buffer *out);
cairn_status cairn_order_compose(cairn_block_writer *writer, const cairn_id *ids, size_t count,
                                 cairn_buffer *out);

/* The most that an entry of a section takes without its value, with the head of the section. */
enum {
    CAIRN_SECTION_ENTRY_ROOM =
        2 * CAIRN_CBOR_MAX_HEAD_SIZE + 2 * CAIRN_CBOR_ID_SIZE + CAIRN_CBOR_LINK_SIZE
};

/* Writes an entry up to its value. `second` is NULL unless it is a pair or a base, and `layout`
 * unless it has a value. */
static inline uint8_t *cairn_section_put(uint8_t *at, cairn_section section, const cairn_id *first,
                                         const cairn_id *second, const cairn_digest *layout) {
    if (section == CAIRN_SECTION_TAGS || section == CAIRN_SECTION_BASES) {
        return cairn_cbor_put_id(at, second ? second : first);
    }
    bool has_first = section != CAIRN_SECTION_COMPONENTS;
    at = cairn_cbor_put_head(at, CAIRN_CBOR_LIST,
                             (unsigned)has_first + (second != NULL) + (layout ? 2U : 0U));
    at = has_first ? cairn_cbor_put_id(at, first) : at;
    at = second ? cairn_cbor_put_id(at, second) : at;
    return layout ? cairn_cbor_put_link(at, layout) : at;
}

/* Points a block at sections that lie one after another, each from its entry in `starts`. */
static inline void cairn_entity_block_set_sections(cairn_entity_block *block,
                                                   const cairn_buffer *sections,
                                                   const size_t starts[CAIRN_SECTION_COUNT + 1]) {
    for (int i = 0; i < CAIRN_SECTION_COUNT && sections->size && !sections->failed; i++) {
        block->sections[i] = cairn_bytes_at(sections->data + starts[i], starts[i + 1] - starts[i]);
    }
}

/* Appends an entity block, or a reference block if it has a path. `components` comes last, so the
 * caller may give only its start and append the rest. */
void cairn_entity_block_write(const cairn_entity_block *block, cairn_buffer *out);

/* Where the id lies in what that writes: after the map's head, the key and the id's own head. */
enum {
    CAIRN_ENTITY_BLOCK_ID_OFFSET = 5
};

typedef struct cairn_reference {
    cairn_id id;
    const cairn_digest *block;
} cairn_reference;

/* Writes the tree of these references, which are in any order, and flushes the writer. */
cairn_status cairn_references_compose(cairn_block_writer *writer, const cairn_reference *references,
                                      size_t count, cairn_digest *tree);

/* Writes the root block and flushes the writer. `*root` is an earlier root, or zero. */
cairn_status cairn_root_compose(cairn_block_writer *writer, const cairn_root_block *block,
                                cairn_digest *root);

#endif
