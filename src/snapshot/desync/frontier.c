/* Follows the links that the search will, and not those to blobs or to chunks of orders. */
#include "snapshot/desync/frontier.h"

#include "ipld/cid_set.h"
#include "snapshot/block.h"

typedef struct scout {
    const cairn_store *held;
    const cairn_allocator *allocator;
    cairn_frontier links; /* Of one block, whose bytes the next use of the store may take away. */
    cairn_cid_set listed;
    bool lacked_memory;
} scout;

static void add_link(scout *self, const cairn_digest *digest, cairn_lead_kind kind) {
    if (digest && !CAIRN_PUSH(self->allocator, &self->links,
                              (cairn_lead){cairn_cid_from_digest(digest), kind})) {
        self->lacked_memory = true;
    }
}

static void add_all_links(scout *self, cairn_bytes encoded, cairn_lead_kind kind) {
    cairn_cursor in = cairn_cursor_over(encoded, NULL);
    for (cairn_cid link; !self->lacked_memory && cairn_cbor_next_link(&in, &link);) {
        self->lacked_memory = !CAIRN_PUSH(self->allocator, &self->links, (cairn_lead){link, kind});
    }
}

static void add_children(scout *self, cairn_bytes children) {
    bool is_tree = children.size && children.data[0] == CAIRN_CBOR_LINK;
    add_all_links(self, children, is_tree ? CAIRN_LEAD_ENTITY_TREE : CAIRN_LEAD_ENTITY);
}

static const cairn_digest *read_subtree(cairn_cursor *in) {
    return cairn_cbor_accept_byte(in, CAIRN_CBOR_NULL) ? NULL : cairn_cbor_read_link(in);
}

static void add_tree_node(scout *self, cairn_bytes block, cairn_lead_kind kind) {
    cairn_cursor in = cairn_cursor_over(block, NULL);
    cairn_fields node = cairn_fields_open(&in);
    cairn_fields_require(&node, "e");
    cairn_cursor entries = cairn_cursor_over(cairn_cbor_read_value(&in), NULL);
    cairn_fields_require(&node, "l");
    const cairn_digest *first = read_subtree(&in);
    if (in.status != CAIRN_OK) {
        return;
    }
    add_link(self, first, kind);
    for (size_t left = cairn_cbor_read_list(&entries); left; left--) {
        cairn_fields entry = cairn_fields_open(&entries);
        cairn_fields_require(&entry, "k");
        (void)cairn_cbor_read_bytes(&entries);
        cairn_fields_require(&entry, "p");
        (void)cairn_cbor_read_unsigned(&entries);
        cairn_fields_require(&entry, "t");
        const cairn_digest *following = read_subtree(&entries);
        cairn_fields_require(&entry, "v");
        const cairn_digest *value = cairn_cbor_read_link(&entries);
        if (entries.status != CAIRN_OK) {
            return;
        }
        add_link(self, value,
                 kind == CAIRN_LEAD_ENTITY_TREE ? CAIRN_LEAD_ENTITY : CAIRN_LEAD_REFERENCE);
        add_link(self, following, kind);
    }
}

static void add_links(scout *self, cairn_bytes block, cairn_lead_kind kind) {
    cairn_root_block root;
    cairn_entity_block entity;
    if (kind == CAIRN_LEAD_ENTITY_TREE || kind == CAIRN_LEAD_REFERENCE_TREE) {
        add_tree_node(self, block, kind);
    } else if (kind == CAIRN_LEAD_ROOT && cairn_root_block_read(block, &root, NULL) == CAIRN_OK) {
        add_children(self, root.children);
        add_link(self, root.definitions, CAIRN_LEAD_REFERENCE_TREE);
        add_link(self, root.outside, CAIRN_LEAD_REFERENCE_TREE);
    } else if (kind == CAIRN_LEAD_ENTITY &&
               cairn_entity_block_read(block, &entity, NULL) == CAIRN_OK) {
        add_children(self, entity.children);
    } else if (kind == CAIRN_LEAD_REFERENCE &&
               cairn_reference_block_read(block, &entity, NULL) == CAIRN_OK) {
        add_link(self, entity.layout, CAIRN_LEAD_LAYOUT);
    }
}

static void list_if_lacked(scout *self, cairn_lead lead, cairn_frontier *next) {
    cairn_bytes block;
    if (!self->lacked_memory && !cairn_cid_set_has(&self->listed, &lead.cid) &&
        self->held->get(self->held->context, &lead.cid, &block, NULL) != CAIRN_OK) {
        self->lacked_memory = !cairn_cid_set_add(self->allocator, &self->listed, &lead.cid) ||
                              !CAIRN_PUSH(self->allocator, next, lead);
    }
}

cairn_status cairn_frontier_advance(const cairn_frontier *frontier, const cairn_store *held,
                                    const cairn_allocator *allocator, cairn_frontier *next,
                                    cairn_error *error) {
    scout self = {.held = held, .allocator = allocator};
    for (size_t i = 0; i < frontier->count; i++) {
        cairn_lead lead = frontier->items[i];
        cairn_bytes block;
        if (held->get(held->context, &lead.cid, &block, NULL) != CAIRN_OK) {
            list_if_lacked(&self, lead, next);
            continue;
        }
        self.links.count = 0;
        add_links(&self, block, lead.kind);
        for (size_t link = 0; link < self.links.count; link++) {
            list_if_lacked(&self, self.links.items[link], next);
        }
    }
    cairn_deallocate(allocator, self.links.items);
    cairn_cid_set_free(allocator, &self.listed);
    return self.lacked_memory ? CAIRN_FAIL_MEMORY(error) : CAIRN_OK;
}
