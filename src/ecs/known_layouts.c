/* Finding the type of a layout by its address. */
#include "ecs/call.h"
#include "ecs/entity.h"
#include "ecs/ids.h"
#include "ecs/journal.h"
#include "ecs/type.h"

static cairn_part_key key_of(const cairn_layout *layout) {
    return (uintptr_t)layout;
}

/* A type that a transaction has deleted is known until that ends. */
static inline cairn_entity known_type(const cairn_world *world, const cairn_layout *layout) {
    const cairn_type *type = cairn_part_map_get(&world->known_layouts, key_of(layout));
    return type && cairn_table_of(world, type->entity) ? cairn_handle_of(world, type->entity) : 0;
}

/* ---- Tags, whose layouts have only a path ---- */

/* A rollback can give the handle to another entity, but not with the same id. */
typedef struct known_tag {
    cairn_entity entity;
    cairn_id id;
} known_tag;

static bool is_tag(const cairn_layout *layout) {
    return layout && layout->path && layout->kind == CAIRN_KIND_NONE;
}

static cairn_entity find_known_tag(const cairn_world *world, const cairn_layout *layout) {
    const known_tag *tag = cairn_part_map_get(&world->known_tags, key_of(layout));
    return tag && cairn_is_alive(world, tag->entity) &&
                   cairn_id_equal(&world->entities.ids[cairn_index_of(tag->entity)], &tag->id)
               ? tag->entity
               : 0;
}

static void remember_tag(cairn_world *world, const cairn_layout *layout, cairn_entity entity) {
    known_tag *tag = cairn_part_map_get(&world->known_tags, key_of(layout));
    if (!tag && cairn_part_map_reserve(&world->allocator, &world->known_tags, 1)) {
        tag = cairn_allocate(&world->allocator, 1, sizeof *tag);
        if (tag) {
            cairn_part_map_add(&world->known_tags, key_of(layout), tag);
        }
    }
    if (tag) {
        *tag = (known_tag){entity, world->entities.ids[cairn_index_of(entity)]};
    }
}

static cairn_status make_tag(cairn_world *world, const cairn_layout *layout, cairn_entity *tag) {
    CAIRN_TRY(cairn_call_begin(world, "cairn_type_for"));
    uint32_t entity = 0;
    bool outermost = cairn_journal_enter(world);
    cairn_status status = cairn_journal_leave(
        world, outermost, cairn_spawn_path(world, layout->path, CAIRN_ORIGIN_OUTSIDE, &entity));
    if (status == CAIRN_OK) {
        *tag = cairn_handle_of(world, entity);
        remember_tag(world, layout, *tag);
    }
    return cairn_call_end(world, status);
}

/* ---- Types and tags alike ---- */

static CAIRN_NOINLINE cairn_entity get_to_know(cairn_world *world, const cairn_layout *layout) {
    if (world->readers) {
        return cairn_type_find(world, layout);
    }
    cairn_entity entity = find_known_tag(world, layout);
    if (is_tag(layout)) {
        return entity || make_tag(world, layout, &entity) == CAIRN_OK ? entity : 0;
    }
    if (cairn_type_register(world, layout, &entity) != CAIRN_OK || !cairn_is_alive(world, entity)) {
        return 0;
    }
    cairn_part_map *known = &world->known_layouts;
    if (cairn_part_map_get(known, key_of(layout))) {
        cairn_part_map_remove(known, key_of(layout));
    }
    /* Without memory the next call is only slower. */
    if (cairn_part_map_reserve(&world->allocator, known, 1)) {
        cairn_type *type = cairn_type_of(world, cairn_index_of(entity));
        type->is_known = true;
        cairn_part_map_add(known, key_of(layout), type);
    }
    return entity;
}

cairn_entity cairn_type_for(cairn_world *world, const cairn_layout *layout) {
    cairn_entity type = known_type(world, layout);
    return CAIRN_LIKELY(type) ? type : get_to_know(world, layout);
}

static cairn_kind kind_of(const cairn_member *member) {
    if (member->count) {
        return CAIRN_KIND_ARRAY;
    }
    return member->layout ? member->layout->kind : member->kind;
}

/* A full comparison needs memory, which a const call must not ask for. This one goes a level deep.
 */
static bool looks_like(const cairn_layout *given, const cairn_layout *own) {
    if (given->kind != own->kind || given->member_count != own->member_count ||
        (given->size && given->size != own->size) || (given->member_count && !given->members)) {
        return false;
    }
    size_t stride = given->member_size ? given->member_size : sizeof(cairn_member);
    for (size_t i = 0; i < own->member_count; i++) {
        const cairn_member *member = (const void *)((const uint8_t *)given->members + (i * stride));
        if (!member->name || strcmp(member->name, own->members[i].name) != 0 ||
            kind_of(member) != kind_of(&own->members[i]) ||
            (given->size && member->offset != own->members[i].offset)) {
            return false;
        }
    }
    return true;
}

static CAIRN_NOINLINE cairn_entity find_by_path(const cairn_world *world,
                                                const cairn_layout *layout) {
    cairn_entity entity = find_known_tag(world, layout);
    if (entity) {
        return entity;
    }
    if (!layout || !layout->path ||
        cairn_path_find(&world->host, layout->path, &entity, NULL) != CAIRN_OK) {
        return 0;
    }
    const cairn_layout *own = cairn_type_layout(world, entity);
    return is_tag(layout) || (own && looks_like(layout, own)) ? entity : 0;
}

cairn_entity cairn_type_find(const cairn_world *world, const cairn_layout *layout) {
    cairn_entity type = known_type(world, layout);
    return CAIRN_LIKELY(type) ? type : find_by_path(world, layout);
}

void cairn_type_forget(cairn_world *world, cairn_type *type) {
    cairn_part_map *known = &world->known_layouts;
    for (size_t i = 0; type->is_known && i <= known->mask; i++) {
        while (known->slots[i].value == type) {
            cairn_part_map_remove(known, known->slots[i].key);
        }
    }
    type->is_known = false;
}

void cairn_known_layouts_free(cairn_world *world) {
    for (size_t i = 0; world->known_tags.slots && i <= world->known_tags.mask; i++) {
        cairn_deallocate(&world->allocator, world->known_tags.slots[i].value);
    }
    cairn_deallocate(&world->allocator, world->known_tags.slots);
    cairn_deallocate(&world->allocator, world->known_layouts.slots);
}
