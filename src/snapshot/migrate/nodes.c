/* Deciding the id, name and parent that each entity has in the new snapshot. */
#include "base/hash.h"
#include "host/path.h"
#include "snapshot/migrate/rewrite.h"

uint32_t cairn_rewrite_find(const cairn_rewrite *self, const cairn_id *id) {
    uint32_t record = cairn_image_find(self->image, id);
    if (record && !(cairn_node_at(self, record)->flags & CAIRN_NODE_LEAVES)) {
        return record;
    }
    cairn_index_search search = cairn_index_find(&self->added_by_id, cairn_hash_id(id));
    for (uint32_t node; cairn_index_next(&self->added_by_id, &search, &node);) {
        if (cairn_id_equal(cairn_node_id(self, node), id)) {
            return node;
        }
    }
    return 0;
}

cairn_status cairn_rewrite_detail(cairn_rewrite *self, uint32_t node, cairn_node_detail **detail) {
    cairn_node *owner = cairn_node_at(self, node);
    if (!owner->detail) {
        owner->detail = cairn_arena_allocate(&self->migrator.arena, 1, sizeof *owner->detail);
    }
    *detail = owner->detail;
    return *detail ? CAIRN_OK : CAIRN_FAIL_MEMORY(self->error);
}

void cairn_rewrite_mention(cairn_rewrite *self, uint32_t node) {
    for (; node && !(cairn_node_at(self, node)->flags & CAIRN_NODE_MENTIONED);
         node = cairn_node_at(self, node)->parent) {
        cairn_node_at(self, node)->flags |= CAIRN_NODE_MENTIONED;
    }
}

cairn_status cairn_rewrite_use(cairn_rewrite *self, uint32_t node) {
    cairn_node *used = cairn_node_at(self, node);
    if (used->role == CAIRN_ROLE_CONTENT || used->flags & CAIRN_NODE_USED) {
        return CAIRN_OK;
    }
    used->flags |= CAIRN_NODE_USED;
    return CAIRN_PUSH(&self->migrator.lent, &self->definitions, node)
               ? CAIRN_OK
               : CAIRN_FAIL_MEMORY(self->error);
}

/* ---- Finding or making a node ---- */

static cairn_status node_with_id(cairn_rewrite *self, cairn_id id, uint32_t parent,
                                 cairn_bytes name, uint32_t *node) {
    *node = cairn_rewrite_find(self, &id);
    if (*node) {
        return CAIRN_OK;
    }
    cairn_node_detail *detail = NULL;
    *node = (uint32_t)self->nodes.count;
    cairn_node added = {.heir = *node, .parent = parent, .role = CAIRN_ROLE_OUTSIDE};
    if (!CAIRN_PUSH(&self->host->allocator, &self->nodes, added)) {
        return CAIRN_FAIL_MEMORY(self->error);
    }
    CAIRN_TRY(cairn_rewrite_detail(self, *node, &detail));
    detail->id = id;
    detail->name = cairn_bytes_at(cairn_arena_copy(&self->migrator.arena, name), name.size);
    return detail->name.data && cairn_index_add(&self->migrator.lent, &self->added_by_id,
                                                cairn_hash_id(&id), *node)
               ? CAIRN_OK
               : CAIRN_FAIL_MEMORY(self->error);
}

cairn_status cairn_rewrite_node_for(cairn_rewrite *self, cairn_entity entity, uint32_t *node) {
    cairn_entity chain[CAIRN_MAX_HIERARCHY_DEPTH];
    size_t depth = 0;
    for (*node = 0; entity && !*node; depth += !*node) {
        if (depth == CAIRN_COUNT(chain)) {
            return cairn_fail_too_deep(self->error);
        }
        cairn_entity_info info = cairn_host_describe(self->host, entity);
        *node = cairn_rewrite_find(self, &info.id);
        chain[depth] = entity;
        entity = info.parent;
    }
    while (depth--) {
        cairn_entity_info info = cairn_host_describe(self->host, chain[depth]);
        CAIRN_TRY(node_with_id(self, info.id, *node, cairn_text(info.name), node));
    }
    return CAIRN_OK;
}

/* It has the id of the world's entity of that name, or else the derived one. */
static cairn_status child_named(cairn_rewrite *self, uint32_t parent, cairn_bytes name,
                                uint32_t *node) {
    const cairn_host *host = self->host;
    cairn_entity above = 0;
    if (parent) {
        CAIRN_TRY(host->find_ids(host->world, cairn_node_id(self, parent), 1, &above, self->error));
    }
    cairn_entity child = above || !parent ? host->find_child(host->world, above, name) : 0;
    cairn_id id = child ? cairn_host_describe(host, child).id
                        : cairn_id_derive(parent ? cairn_node_id(self, parent) : NULL, name, 0);
    return node_with_id(self, id, parent, name, node);
}

static cairn_status node_of_heir(cairn_rewrite *self, const cairn_heir *heir, uint32_t *node) {
    if (heir->entity) {
        return cairn_rewrite_node_for(self, heir->entity, node);
    }
    *node = 0;
    for (const char *path = heir->branch->path; *path;) {
        char name[CAIRN_MAX_NAME_SIZE];
        size_t size = 0;
        cairn_id id;
        if (!cairn_path_take_step(&path, name, &size, &id) || !size) {
            return cairn_fate_refuse_heir(heir, self->host, self->error);
        }
        CAIRN_TRY(child_named(self, *node, cairn_bytes_at(name, size), node));
    }
    return CAIRN_OK;
}

/* ---- Which records leave ---- */

static bool has_derived_id(const cairn_snapshot *image, uint32_t record) {
    const cairn_record *child = &image->records.items[record];
    cairn_bytes name = cairn_image_name(image, record);
    cairn_id derived = name.size ? cairn_id_derive(&image->records.items[child->parent].id, name, 0)
                                 : (cairn_id){{0}};
    return cairn_id_equal(&derived, &child->id);
}

/* The parent's fate, if the record stands for one of its members or constants. */
static const cairn_fate *owner_of(const cairn_rewrite *self, uint32_t record) {
    const cairn_subject *owner =
        cairn_node_subject(self, self->image->records.items[record].parent);
    return owner && owner->fate.saved && !cairn_node_subject(self, record) &&
                   cairn_name_table_find(owner->fate.names, cairn_image_name(self->image, record))
               ? &owner->fate
               : NULL;
}

/* Whether a subject's successor is elsewhere, or has another id. */
static bool moves(const cairn_rewrite *self, const cairn_subject *subject) {
    const cairn_heir *successor = subject ? cairn_fate_successor(&subject->fate) : NULL;
    return successor &&
           (successor->branch->moved_by ||
            (successor->layout &&
             !cairn_id_equal(&successor->layout->id, cairn_node_id(self, subject->record))));
}

static uint8_t judge(const cairn_rewrite *self, uint32_t record) {
    const cairn_subject *subject = cairn_node_subject(self, record);
    const cairn_fate *owner = owner_of(self, record);
    bool is_parent_leaving =
        cairn_node_at(self, self->image->records.items[record].parent)->flags & CAIRN_NODE_LEAVES;
    if (subject && !cairn_fate_successor(&subject->fate)) {
        return CAIRN_NODE_DISCARDED;
    }
    if (owner) {
        cairn_bytes name = cairn_image_name(self->image, record);
        cairn_member_fate member = cairn_fate_of_member(owner, name);
        if (!member.heir) {
            return CAIRN_NODE_DISCARDED;
        }
        if (member.heir != cairn_fate_successor(owner) || !cairn_bytes_equal(member.name, name)) {
            return CAIRN_NODE_LEAVES;
        }
    }
    return moves(self, subject) || (is_parent_leaving && has_derived_id(self->image, record))
               ? CAIRN_NODE_LEAVES
               : 0;
}

/* ---- Where they go ---- */

static cairn_status donate(cairn_rewrite *self, uint32_t record, uint32_t node,
                           bool gives_only_singleton) {
    cairn_node_detail *detail = NULL;
    cairn_donor *donor = cairn_arena_allocate(&self->migrator.arena, 1, sizeof *donor);
    CAIRN_TRY(donor ? cairn_rewrite_detail(self, node, &detail) : CAIRN_FAIL_MEMORY(self->error));
    *donor = (cairn_donor){record, gives_only_singleton, detail->donors};
    detail->donors = donor;
    cairn_node *receiver = cairn_node_at(self, node);
    uint8_t role = self->image->records.items[record].role;
    receiver->role = role < receiver->role ? role : receiver->role;
    return CAIRN_OK;
}

static bool has_singleton(const cairn_snapshot *image, uint32_t record) {
    const cairn_shape *shape = cairn_image_shape(image, record);
    bool has = false;
    for (size_t i = 0; i < shape->part_count; i++) {
        has = has || (shape->parts[i].section == CAIRN_SECTION_COMPONENTS &&
                      shape->parts[i].type == record);
    }
    return has;
}

static cairn_status find_destination(cairn_rewrite *self, uint32_t record, uint32_t *node) {
    const cairn_subject *subject = cairn_node_subject(self, record);
    const cairn_fate *owner = owner_of(self, record);
    cairn_bytes name = cairn_image_name(self->image, record);
    if (moves(self, subject)) {
        return node_of_heir(self, subject->fate.heirs, node);
    }
    if (owner) {
        cairn_member_fate member = cairn_fate_of_member(owner, name);
        return child_named(self, member.heir->number, member.name, node);
    }
    return child_named(self, cairn_node_at(self, record)->parent, name, node);
}

/* Its parent has been placed. */
static cairn_status place(cairn_rewrite *self, uint32_t record) {
    cairn_node *node = cairn_node_at(self, record);
    node->parent = cairn_node_at(self, node->parent)->heir;
    uint32_t heir = record;
    if (node->flags & CAIRN_NODE_LEAVES) {
        CAIRN_TRY(find_destination(self, record, &heir));
        CAIRN_TRY(donate(self, record, heir, false));
        cairn_node_at(self, record)->heir = heir;
    }
    const cairn_subject *subject = cairn_node_subject(self, record);
    for (size_t i = 0; subject && i < subject->fate.heir_count; i++) {
        cairn_heir *other = &subject->fate.heirs[i];
        other->number = heir;
        if (other != cairn_fate_successor(&subject->fate)) {
            CAIRN_TRY(node_of_heir(self, other, &other->number));
            CAIRN_TRY(has_singleton(self->image, record) ? donate(self, record, other->number, true)
                                                         : CAIRN_OK);
        }
    }
    return CAIRN_OK;
}

cairn_status cairn_rewrite_nodes(cairn_rewrite *self) {
    const cairn_snapshot *image = self->image;
    if (!CAIRN_RESERVE(&self->host->allocator, &self->nodes,
                       image->records.count + (2 * self->subjects.count))) {
        return CAIRN_FAIL_MEMORY(self->error);
    }
    for (uint32_t i = 0; i < image->records.count; i++) {
        const cairn_record *record = &image->records.items[i];
        self->nodes.items[self->nodes.count++] =
            (cairn_node){.heir = i, .parent = record->parent, .role = record->role};
    }
    for (size_t i = 0; i < self->subjects.count; i++) {
        cairn_node_detail *detail = NULL;
        CAIRN_TRY(cairn_rewrite_detail(self, self->subjects.items[i]->record, &detail));
        detail->subject = self->subjects.items[i];
    }
    /* Every id that is given up must be free before any is asked for. */
    size_t first = image->levels.starts[1];
    size_t end = image->levels.starts[CAIRN_MAX_HIERARCHY_DEPTH + 1];
    for (size_t i = first; i < end; i++) {
        cairn_node *node = cairn_node_at(self, image->levels.items[i]);
        node->flags = judge(self, image->levels.items[i]);
        node->role = node->flags ? CAIRN_ROLE_OUTSIDE : node->role;
        self->migrator.sorts_maps |= node->flags == CAIRN_NODE_LEAVES;
    }
    for (size_t i = first; i < end; i++) {
        uint32_t record = image->levels.items[i];
        CAIRN_TRY(cairn_error_in_record(self->error, place(self, record), image, record));
    }
    return CAIRN_OK;
}
