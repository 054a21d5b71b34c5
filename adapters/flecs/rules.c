/* Rules of merging and syncing, which are pairs on a type and on a child for each member. */
#include "journal.h"

static size_t find_target(const adapter *self, ecs_entity_t entity, ecs_entity_t relationship,
                          const ecs_entity_t *targets, size_t count) {
    if (entity && ecs_owns_pair(self->world, entity, relationship, EcsWildcard)) {
        ecs_entity_t target = ecs_get_target(self->world, entity, relationship, 0);
        for (size_t i = 0; i < count; i++) {
            if (targets[i] == target) {
                return i;
            }
        }
    }
    return 0;
}

void cairn_flecs_read_rules(const adapter *self, ecs_entity_t entity, cairn_merge_rule *merge,
                            cairn_sync_mode *sync) {
    const known_entities *known = &self->known;
    *merge = (cairn_merge_rule)find_target(self, entity, known->merge, known->rules,
                                           COUNT(known->rules));
    *sync =
        (cairn_sync_mode)find_target(self, entity, known->sync, known->modes, COUNT(known->modes));
}

static cairn_status add_rules(adapter *self, ecs_entity_t entity, cairn_merge_rule merge,
                              cairn_sync_mode sync, cairn_error *error) {
    const known_entities *known = &self->known;
    const cairn_column pairs[] = {{.part = {known->merge, known->rules[merge]}},
                                  {.part = {known->sync, known->modes[sync]}}};
    TRY(merge ? cairn_flecs_add_parts(self, &entity, 1, &pairs[0], 1, error) : CAIRN_OK);
    return sync ? cairn_flecs_add_parts(self, &entity, 1, &pairs[1], 1, error) : CAIRN_OK;
}

static cairn_status ensure_member(adapter *self, ecs_entity_t type, const char *name,
                                  ecs_entity_t *child, cairn_error *error) {
    return cairn_flecs_ensure_child(self, type, name, (cairn_origin)record_at(self, type)->origin,
                                    child, error);
}

cairn_status cairn_flecs_state_rules(adapter *self, ecs_entity_t entity, const cairn_layout *layout,
                                     cairn_error *error) {
    for (size_t i = 0; i < layout->member_count; i++) {
        const cairn_member *member = &layout->members[i];
        ecs_entity_t child = 0;
        if (member->merge || member->sync) {
            TRY(ensure_member(self, entity, member->name, &child, error));
            TRY(add_rules(self, child, member->merge, member->sync, error));
        }
    }
    return add_rules(self, entity, layout->merge, layout->sync, error);
}

/* ---- The program's calls ---- */

static bool has_member(const cairn_layout *layout, const char *name) {
    layout = layout && layout->kind == CAIRN_KIND_PROXY ? layout->element : layout;
    for (size_t i = 0; layout && i < layout->member_count; i++) {
        if (is_same_text(layout->members[i].name, name)) {
            return true;
        }
    }
    return false;
}

static cairn_status replace_rules(adapter *self, ecs_entity_t type, const char *member,
                                  cairn_merge_rule merge, cairn_sync_mode sync,
                                  cairn_error *error) {
    const known_entities *known = &self->known;
    TRY(cairn_flecs_require_changeable(self, type, error));
    if (member && !has_member(cairn_flecs_layout(self, type), member)) {
        return FAIL(error, CAIRN_ERROR_NOT_FOUND, at(self, type, 0), "it has no member '%s'",
                    member);
    }
    ecs_entity_t holder = type;
    TRY(member ? ensure_member(self, type, member, &holder, error) : CAIRN_OK);
    const ecs_entity_t relationships[] = {known->merge, known->sync};
    for (size_t i = 0; i < COUNT(relationships); i++) {
        cairn_column old = {
            .part = {relationships[i], ecs_get_target(self->world, holder, relationships[i], 0)}};
        TRY(old.part.target ? cairn_flecs_remove_part(self, holder, &old, error) : CAIRN_OK);
    }
    return add_rules(self, holder, merge, sync, error);
}

cairn_status cairn_flecs_set_rules(ecs_world_t *world, cairn_entity type, const char *member,
                                   cairn_merge_rule merge, cairn_sync_mode sync,
                                   cairn_error *error) {
    adapter *self = NULL;
    TRY(cairn_flecs_find(world, &self, error));
    TRY(cairn_flecs_require_immediate(world, error));
    if ((size_t)merge >= COUNT(self->known.rules) || (size_t)sync >= COUNT(self->known.modes)) {
        return FAIL(error, CAIRN_ERROR_ARGUMENT, at(self, type, 0), "there is no such rule");
    }
    TRY(self->host.begin(self, error));
    cairn_status status = replace_rules(self, type, member, merge, sync, error);
    self->host.end(self, status == CAIRN_OK);
    return status;
}

cairn_status cairn_flecs_exclude(ecs_world_t *world, cairn_entity part, cairn_error *error) {
    adapter *self = NULL;
    TRY(cairn_flecs_find(world, &self, error));
    if (!is_alive(world, part) || cairn_flecs_is_built_in(self, part)) {
        return FAIL(error, CAIRN_ERROR_ARGUMENT, at(self, part, 0),
                    "only a living entity that is not built in can be excluded");
    }
    TRY(cairn_flecs_require_immediate(world, error));
    ecs_add_pair(world, part, self->known.sync, self->known.modes[CAIRN_SYNC_EPHEMERAL]);
    self->type_epoch++;
    return CAIRN_OK;
}
