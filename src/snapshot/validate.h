/* Computing a root, and judging every value that it stands for by the rules of its type. */
#ifndef CAIRN_SNAPSHOT_VALIDATE_H
#define CAIRN_SNAPSHOT_VALIDATE_H

#include "snapshot/track/tracker.h"

/* As cairn_root. Where no type has rules, it costs no more. */
cairn_status cairn_root_validated(const cairn_host *host, const cairn_selection *selection,
                                  const cairn_rule_desc *rules, const cairn_store *store,
                                  cairn_cid *root, cairn_error *error);

/* The judging alone, once the tracker has written its reference blocks. `selected` is NULL if each
 * selected entity has a node. */
cairn_status cairn_tracker_judge(cairn_tracker *tracker, const cairn_rule_desc *rules,
                                 const cairn_entity_list *selected);

#endif
