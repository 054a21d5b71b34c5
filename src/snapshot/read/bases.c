/* Refusing an entity that is its own base. Entities of one shape have the same bases, so the search
 * runs over shapes. */
#include "snapshot/read/loader.h"

/* A shape on the path of the search, and the next of its parts to follow. */
typedef struct step {
    uint32_t shape;
    size_t part;
} step;

enum {
    UNSEEN,
    ON_PATH,
    CLEARED
};

static cairn_status follow_bases(const cairn_loader *loader, uint32_t start, uint8_t *states,
                                 step *path) {
    size_t depth = 0;
    path[depth++] = (step){start, 0};
    states[start] = ON_PATH;
    while (depth) {
        step *last = &path[depth - 1];
        const cairn_shape *shape = &loader->image->shapes.items[last->shape];
        if (last->part == shape->part_count) {
            states[last->shape] = CLEARED;
            depth--;
            continue;
        }
        const cairn_shape_part *part = &shape->parts[last->part++];
        uint32_t next = loader->image->records.items[part->second].shape;
        if (part->section != CAIRN_SECTION_BASES || states[next] == CLEARED) {
            continue;
        }
        if (states[next] == ON_PATH) {
            return cairn_loader_refuse(loader, part->second, "it is its own base");
        }
        states[next] = ON_PATH;
        path[depth++] = (step){next, 0};
    }
    return CAIRN_OK;
}

cairn_status cairn_loader_check_bases(const cairn_loader *loader) {
    const cairn_allocator *allocator = &loader->image->arena.allocator;
    size_t count = loader->image->shapes.count;
    uint8_t *states = cairn_allocate_zeroed(allocator, count, sizeof *states);
    step *path = cairn_allocate(allocator, count, sizeof *path);
    cairn_status status = states && path ? CAIRN_OK : CAIRN_FAIL_MEMORY(loader->error);
    for (uint32_t shape = 0; status == CAIRN_OK && shape < count; shape++) {
        status = states[shape] == UNSEEN ? follow_bases(loader, shape, states, path) : CAIRN_OK;
    }
    cairn_deallocate(allocator, path);
    cairn_deallocate(allocator, states);
    return status;
}
