/* Keeping layouts in step with the Merge and Sync pairs on types and on their members. */
#ifndef CAIRN_ECS_RULES_H
#define CAIRN_ECS_RULES_H

#include "ecs/world.h"

/* These two enclose any change to a living entity's Merge or Sync pairs, name or parent. The second
 * also follows a change of its id. */
void cairn_rules_withdraw(cairn_world *world, uint32_t entity);
void cairn_rules_publish(cairn_world *world, uint32_t entity);

/* Sets a type's id, rule and mode, and those of all its members, from their entities. */
void cairn_rules_refresh(cairn_world *world, uint32_t type);

/* Adds the pairs for a rule and a mode, where these are not the defaults. */
cairn_status cairn_rules_state(cairn_world *world, uint32_t entity, cairn_merge_rule merge,
                               cairn_sync_mode sync);

/* Refuses a Merge or Sync pair whose target is not a rule or a mode. */
cairn_status cairn_rules_check(cairn_world *world, uint32_t entity, cairn_part_key key);

#endif
