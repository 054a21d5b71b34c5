/* Versions, as lists of the ids of changes. */
#include "store/repo.h"

#include <stdlib.h>

bool cairn_heads_have(cairn_heads heads, const cairn_cid *id) {
    for (size_t i = 0; i < heads.count; i++) {
        if (cairn_cid_equal(&heads.ids[i], id)) {
            return true;
        }
    }
    return false;
}

bool cairn_heads_include(cairn_heads heads, cairn_heads part) {
    for (size_t i = 0; i < part.count; i++) {
        if (!cairn_heads_have(heads, &part.ids[i])) {
            return false;
        }
    }
    return true;
}

cairn_status cairn_list_add(cairn_repo *repo, cairn_cid_list *list, cairn_heads ids,
                            cairn_error *error) {
    for (size_t i = 0; i < ids.count; i++) {
        if (!cairn_heads_have(cairn_list_heads(list), &ids.ids[i]) &&
            !CAIRN_PUSH(repo->allocator, list, ids.ids[i])) {
            return CAIRN_FAIL_MEMORY(error);
        }
    }
    return CAIRN_OK;
}

void cairn_list_pack(cairn_heads ids, cairn_buffer *packed) {
    for (size_t i = 0; i < ids.count; i++) {
        uint8_t bytes[CAIRN_CID_SIZE];
        (void)cairn_cid_put(bytes, &ids.ids[i]);
        cairn_buffer_append(packed, bytes, sizeof bytes);
    }
}

cairn_status cairn_list_unpack(cairn_repo *repo, cairn_bytes packed, cairn_cid_list *list,
                               cairn_error *error) {
    for (; packed.size; packed.data += CAIRN_CID_SIZE, packed.size -= CAIRN_CID_SIZE) {
        if (!cairn_cid_is_supported(packed)) {
            return CAIRN_FAIL(error, CAIRN_ERROR_DAMAGED,
                              "the repository is damaged: a list of CIDs is malformed");
        }
        if (!CAIRN_PUSH(repo->allocator, list, cairn_cid_at(packed.data))) {
            return CAIRN_FAIL_MEMORY(error);
        }
    }
    return CAIRN_OK;
}

/* Adds a change's parents, unless its clock shows that they are all earlier than `floor`. */
static cairn_status add_parents(cairn_repo *repo, cairn_cid id, uint64_t floor, cairn_cid_set *set,
                                cairn_error *error) {
    cairn_change change;
    CAIRN_TRY(cairn_repo_get_change(repo, &id, &change, error));
    for (size_t i = 0; change.clock > floor && i < change.parents.count; i++) {
        const cairn_cid *parent = &change.parents.ids[i];
        if (!cairn_cid_set_has(set, parent) && !cairn_cid_set_add(repo->allocator, set, parent)) {
            return CAIRN_FAIL_MEMORY(error);
        }
    }
    return CAIRN_OK;
}

/* Finds the changes before a version, as far back as any of its own. */
static cairn_status find_earlier(cairn_repo *repo, cairn_heads version, cairn_cid_set *earlier,
                                 cairn_error *error) {
    uint64_t floor = UINT64_MAX;
    for (size_t i = 0; i < version.count; i++) {
        cairn_change change;
        CAIRN_TRY(cairn_repo_get_change(repo, &version.ids[i], &change, error));
        floor = change.clock < floor ? change.clock : floor;
    }
    for (size_t i = 0; i < version.count; i++) {
        CAIRN_TRY(add_parents(repo, version.ids[i], floor, earlier, error));
    }
    for (size_t i = 0; i < earlier->members.count; i++) {
        CAIRN_TRY(add_parents(repo, earlier->members.items[i], floor, earlier, error));
    }
    return CAIRN_OK;
}

static int compare_ids(const void *a, const void *b) {
    return memcmp(a, b, sizeof(cairn_cid));
}

cairn_status cairn_version_reduce(cairn_repo *repo, cairn_cid_list *version, cairn_error *error) {
    if (version->count < 2) {
        return CAIRN_OK;
    }
    cairn_cid_set earlier = {0};
    cairn_status status = find_earlier(repo, cairn_list_heads(version), &earlier, error);
    if (status == CAIRN_OK) {
        qsort(version->items, version->count, sizeof *version->items, compare_ids);
        size_t kept = 0;
        for (size_t i = 0; i < version->count; i++) {
            const cairn_cid *id = &version->items[i];
            if (!cairn_cid_set_has(&earlier, id) &&
                !(kept && cairn_cid_equal(id, &version->items[kept - 1]))) {
                version->items[kept++] = *id;
            }
        }
        version->count = kept;
    }
    cairn_cid_set_free(repo->allocator, &earlier);
    return status;
}

/* ---- Tips ---- */

void cairn_tips_free(cairn_repo *repo, cairn_tips *tips) {
    cairn_deallocate(repo->allocator, tips->heads.items);
    cairn_deallocate(repo->allocator, tips->tentative.items);
}

bool cairn_tips_include(const cairn_tips *tips, const cairn_tips *part) {
    return cairn_heads_include(cairn_list_heads(&tips->heads), cairn_list_heads(&part->heads)) &&
           cairn_heads_include(cairn_list_heads(&tips->tentative),
                               cairn_list_heads(&part->tentative));
}

cairn_status cairn_tips_add(cairn_repo *repo, cairn_tips *tips, cairn_heads heads,
                            cairn_heads tentative, cairn_error *error) {
    CAIRN_TRY(cairn_list_add(repo, &tips->heads, heads, error));
    return cairn_list_add(repo, &tips->tentative, tentative, error);
}

cairn_status cairn_tips_reduce(cairn_repo *repo, cairn_tips *tips, cairn_error *error) {
    CAIRN_TRY(cairn_version_reduce(repo, &tips->heads, error));
    cairn_cid_list *tentative = &tips->tentative;
    if (!tentative->count) {
        return CAIRN_OK;
    }
    cairn_heads heads = cairn_list_heads(&tips->heads);
    CAIRN_TRY(cairn_list_add(repo, tentative, heads, error));
    CAIRN_TRY(cairn_version_reduce(repo, tentative, error));
    size_t kept = 0;
    for (size_t i = 0; i < tentative->count; i++) {
        if (!cairn_heads_have(heads, &tentative->items[i])) {
            tentative->items[kept++] = tentative->items[i];
        }
    }
    tentative->count = kept;
    return CAIRN_OK;
}
