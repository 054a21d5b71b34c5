/* Refusing two siblings with one name. The keys of `children` rule that out among the content, so
 * unless it came as rows, one of any such two has a reference block. */
#include "base/hash.h"
#include "snapshot/read/loader.h"

static cairn_status check_name(const cairn_loader *loader, uint32_t record,
                               cairn_index *references) {
    const cairn_snapshot *image = loader->image;
    const cairn_record *entity = &image->records.items[record];
    cairn_bytes name = cairn_image_name(image, record);
    uint32_t hash = cairn_hash_bytes(entity->parent, name);
    cairn_index_search search = cairn_index_find(references, hash);
    for (uint32_t other; cairn_index_next(references, &search, &other);) {
        if (image->records.items[other].parent == entity->parent &&
            cairn_bytes_equal(cairn_image_name(image, other), name)) {
            return cairn_loader_refuse(loader, record, "a sibling has the same name");
        }
    }
    if ((entity->role != CAIRN_ROLE_CONTENT || loader->add_rows) &&
        !cairn_index_add(&image->arena.allocator, references, hash, record)) {
        return CAIRN_FAIL_MEMORY(loader->error);
    }
    return CAIRN_OK;
}

static cairn_status check_names(const cairn_loader *loader, bool of_content,
                                cairn_index *references) {
    const cairn_snapshot *image = loader->image;
    for (size_t i = 0; i < loader->named.count; i++) {
        uint32_t record = loader->named.items[i];
        if ((image->records.items[record].role == CAIRN_ROLE_CONTENT) == of_content) {
            CAIRN_TRY(check_name(loader, record, references));
        }
    }
    return CAIRN_OK;
}

cairn_status cairn_loader_check_names(const cairn_loader *loader) {
    cairn_index references = {0};
    cairn_status status = check_names(loader, false, &references);
    if (status == CAIRN_OK && (references.count || loader->add_rows)) {
        status = check_names(loader, true, &references);
    }
    cairn_index_free(&loader->image->arena.allocator, &references);
    return status;
}
