/* The parts that tables have, each of which has one type and one storage while it is in use. */
#include "ecs/part_use.h"

#include "ecs/failure.h"
#include "ecs/store.h"
#include "ecs/type.h"

static uint32_t key_side(cairn_part_key key, int side) {
    return side ? cairn_key_second(key) : cairn_key_first(key);
}

static int side_count(cairn_part_key key) {
    return cairn_key_second(key) ? 2 : 1;
}

static cairn_status start_use(cairn_world *world, cairn_typed_key part, cairn_part_use **made) {
    if (cairn_key_first(part.key) == CAIRN_WILDCARD ||
        cairn_key_second(part.key) == CAIRN_WILDCARD) {
        return CAIRN_WORLD_FAIL(world, 0, part.key, CAIRN_ERROR_ARGUMENT,
                                "a part that an entity has cannot name the wildcard");
    }
    for (int side = 0; side < side_count(part.key); side++) {
        CAIRN_TRY(cairn_detail_ensure(world, key_side(part.key, side)));
    }
    if (!cairn_part_map_reserve(&world->allocator, &world->tables.uses, 1)) {
        return CAIRN_WORLD_FAIL_MEMORY(world);
    }
    cairn_part_use *use = cairn_allocate(&world->allocator, 1, sizeof *use);
    if (!use) {
        return CAIRN_WORLD_FAIL_MEMORY(world);
    }
    *use = (cairn_part_use){
        .key = part.key, .type = part.type, .storage = cairn_storage_by_traits(world, part)};
    for (int side = 0; side < side_count(part.key); side++) {
        cairn_part_use **head = &cairn_detail_of(world, key_side(part.key, side))->uses[side];
        use->next[side] = *head;
        if (*head) {
            (*head)->previous[side] = use;
        }
        *head = use;
    }
    cairn_part_map_add(&world->tables.uses, part.key, use);
    *made = use;
    return CAIRN_OK;
}

static void end_use(cairn_world *world, cairn_part_use *use) {
    for (int side = 0; side < side_count(use->key); side++) {
        if (use->next[side]) {
            use->next[side]->previous[side] = use->previous[side];
        }
        if (use->previous[side]) {
            use->previous[side]->next[side] = use->next[side];
        } else {
            cairn_detail_of(world, key_side(use->key, side))->uses[side] = use->next[side];
        }
    }
    cairn_part_map_remove(&world->tables.uses, use->key);
    cairn_deallocate(&world->allocator, use);
}

cairn_status cairn_use_link(cairn_world *world, cairn_table_column *column) {
    cairn_part_use *use = cairn_part_map_get(&world->tables.uses, column->key);
    if (!use) {
        CAIRN_TRY(start_use(world, (cairn_typed_key){column->key, column->type}, &use));
    }
    column->use = use;
    column->previous = NULL;
    column->next = use->columns;
    while (column->table != world->tables.newest && column->next &&
           column->next->table->serial > column->table->serial) {
        column->previous = column->next;
        column->next = column->next->next;
    }
    if (column->next) {
        column->next->previous = column;
    }
    *(column->previous ? &column->previous->next : &use->columns) = column;
    return CAIRN_OK;
}

void cairn_use_unlink(cairn_world *world, const cairn_table_column *column) {
    if (column->next) {
        column->next->previous = column->previous;
    }
    if (column->previous) {
        column->previous->next = column->next;
        return;
    }
    column->use->columns = column->next;
    if (!column->next) {
        end_use(world, column->use);
    }
}

cairn_type *cairn_key_type(const cairn_world *world, cairn_part_key key) {
    const cairn_part_use *use = cairn_part_map_get(&world->tables.uses, key);
    if (use) {
        return use->type;
    }
    if (cairn_key_mark(key) != CAIRN_MARK_NONE) {
        return NULL;
    }
    uint32_t first = cairn_key_first(key);
    uint32_t second = cairn_key_second(key);
    if (second && ((cairn_traits_of(world, first) & CAIRN_TRAIT_PAIR_IS_TAG) ||
                   cairn_is_enum(world, first))) {
        return NULL;
    }
    cairn_type *type = cairn_type_of(world, first);
    return type ? type : cairn_type_of(world, second);
}

cairn_storage cairn_storage_by_traits(const cairn_world *world, cairn_typed_key part) {
    uint32_t first = cairn_key_first(part.key);
    if (cairn_key_mark(part.key) != CAIRN_MARK_NONE || cairn_is_built_in(world, first)) {
        return CAIRN_STORAGE_DENSE;
    }
    uint32_t traits = cairn_traits_of(world, first);
    if (traits & CAIRN_TRAIT_DONT_FRAGMENT) {
        return CAIRN_STORAGE_SIDE;
    }
    return part.type && ((traits | cairn_traits_of(world, part.type->entity)) & CAIRN_TRAIT_SPARSE)
               ? CAIRN_STORAGE_SPARSE
               : CAIRN_STORAGE_DENSE;
}

cairn_storage cairn_key_storage(const cairn_world *world, cairn_part_key key) {
    const cairn_part_use *use = cairn_part_map_get(&world->tables.uses, key);
    return use ? use->storage
               : cairn_storage_by_traits(world, (cairn_typed_key){key, cairn_key_type(world, key)});
}
