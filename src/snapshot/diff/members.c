/* Indexes the members of wide layouts when they are first asked for. */
#include "snapshot/diff/members.h"

#include "base/hash.h"
#include "schema/layout.h"

enum {
    MOST_SEARCHED_IN_TURN = 16
};

static uint32_t hash_member(const cairn_layout *owner, cairn_bytes name) {
    return cairn_hash_bytes((uintptr_t)owner, name);
}

static const cairn_member *find_indexed(const cairn_diff_members *members,
                                        const cairn_layout *owner, cairn_bytes name) {
    cairn_index_search search = cairn_index_find(&members->by_name, hash_member(owner, name));
    for (uint32_t item; cairn_index_next(&members->by_name, &search, &item);) {
        cairn_diff_member entry = members->all.items[item];
        if (entry.owner == owner && cairn_bytes_equal(cairn_text(entry.member->name), name)) {
            return entry.member;
        }
    }
    return NULL;
}

static cairn_status index_members(cairn_diff_members *members, const cairn_layout *owner) {
    const cairn_allocator *allocator = &members->run->allocator;
    for (size_t i = 0; i < owner->member_count; i++) {
        const cairn_member *member = &owner->members[i];
        uint32_t item = (uint32_t)members->all.count;
        if (!CAIRN_PUSH(allocator, &members->all, (cairn_diff_member){owner, member}) ||
            !cairn_index_add(allocator, &members->by_name,
                             hash_member(owner, cairn_text(member->name)), item)) {
            return CAIRN_FAIL_MEMORY(members->run->error);
        }
    }
    return CAIRN_OK;
}

cairn_status cairn_diff_members_find(cairn_diff_members *members, const cairn_layout *owner,
                                     cairn_bytes name, const cairn_layout **layout) {
    const cairn_member *member = owner->member_count > MOST_SEARCHED_IN_TURN
                                     ? find_indexed(members, owner, name)
                                     : cairn_layout_find_member(owner, name);
    if (!member) {
        CAIRN_TRY(index_members(members, owner));
        member = cairn_layout_find_member(owner, name);
    }
    *layout = member ? member->layout : NULL;
    return CAIRN_OK;
}

void cairn_diff_members_free(cairn_diff_members *members) {
    cairn_deallocate(&members->run->allocator, members->all.items);
    cairn_index_free(&members->run->allocator, &members->by_name);
}
