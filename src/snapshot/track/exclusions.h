/* The parts and entities that docs/format.md says are not content. */
#ifndef CAIRN_SNAPSHOT_TRACK_EXCLUSIONS_H
#define CAIRN_SNAPSHOT_TRACK_EXCLUSIONS_H

#include "snapshot/track/nodes.h"

cairn_known_entities cairn_known_entities_find(const cairn_host *host);

/* Whether the parts that an entity is the tag, relationship or type of are left out. */
bool cairn_entity_is_ephemeral(cairn_tracker *tracker, cairn_entity entity);

/* The same, remembered. Node zero is not. */
bool cairn_node_is_ephemeral(cairn_tracker *tracker, uint32_t node);

/* Whether a column is a (Merge, Rule) or (Sync, Mode) pair. */
static inline bool cairn_column_is_rule(const cairn_tracker *tracker, const cairn_column *column) {
    const cairn_known_entities *known = &tracker->outline.known;
    return column->mark == CAIRN_MARK_NONE && column->part.target &&
           (column->part.component == known->merge || column->part.component == known->sync);
}

/* Whether an entity is a type or a member of one, whose layout holds such pairs. */
bool cairn_entity_has_rules_in_layout(const cairn_tracker *tracker, cairn_entity entity);

/* Whether an entity is a member or constant that its type's layout says all about. */
bool cairn_entity_is_implied(cairn_tracker *tracker, cairn_entity entity,
                             const cairn_entity_info *info);

/* Whether an entity owns a tag or component. */
bool cairn_entity_owns(cairn_tracker *tracker, cairn_entity entity, cairn_entity tag);

#endif
