/* The constants that scripts export.
 *
 * Cairn's worlds have one as the tag ConstVar and an ordinary value. Flecs keeps the value behind a
 * pointer, so it is read through that, and is a component only while a transaction may change it.
 */
#include "journal.h"

#ifdef FLECS_SCRIPT

static EcsScriptConstVar *constant_of(const adapter *self, ecs_entity_t entity) {
    ecs_entity_t tag = self->known.constant;
    return tag && ecs_owns_id(self->world, entity, tag) ? ecs_get_mut_id(self->world, entity, tag)
                                                        : NULL;
}

ecs_value_t cairn_flecs_constant(const adapter *self, ecs_entity_t entity) {
    const EcsScriptConstVar *constant = constant_of(self, entity);
    return constant && constant->value.ptr && is_alive(self->world, constant->value.type)
               ? constant->value
               : (ecs_value_t){0};
}

void cairn_flecs_unpack_constant(adapter *self, ecs_entity_t entity) {
    ecs_value_t value = cairn_flecs_constant(self, entity);
    if (value.ptr) {
        ecs_set_id(self->world, entity, value.type,
                   (size_t)ecs_get_type_info(self->world, value.type)->size, value.ptr);
        ecs_remove_id(self->world, entity, self->known.constant);
        ecs_add_id(self->world, entity, self->known.constant);
    }
}

void cairn_flecs_pack_constant(adapter *self, ecs_entity_t entity) {
    const EcsScriptConstVar *constant = constant_of(self, entity);
    column_list columns = {0};
    if (constant && !constant->value.ptr) {
        cairn_flecs_list_columns(self, entity, &columns);
    }
    for (size_t i = 0; i < columns.count; i++) {
        const cairn_column *column = &columns.items[i];
        void *value = column->type && !column->part.target
                          ? cairn_flecs_keep_part(self, entity, column, false).value
                          : NULL;
        if (value) {
            *constant_of(self, entity) = (EcsScriptConstVar){
                {column->type, value}, ecs_get_type_info(self->world, column->type)};
            ecs_remove_id(self->world, entity, column->type);
            break;
        }
    }
    FREE_LIST(&columns);
}

#else

ecs_value_t cairn_flecs_constant(const adapter *self, ecs_entity_t entity) {
    (void)self;
    (void)entity;
    return (ecs_value_t){0};
}

void cairn_flecs_unpack_constant(adapter *self, ecs_entity_t entity) {
    (void)self;
    (void)entity;
}

void cairn_flecs_pack_constant(adapter *self, ecs_entity_t entity) {
    (void)self;
    (void)entity;
}

#endif
