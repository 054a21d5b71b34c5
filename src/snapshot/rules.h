/* Enforcing the logical rules of the values in a host, as a cairn_rule_desc asks. */
#ifndef CAIRN_SNAPSHOT_RULES_H
#define CAIRN_SNAPSHOT_RULES_H

#include "cairn/snapshot.h"
#include "schema/validation.h"

typedef struct cairn_judge {
    const cairn_host *host;
    cairn_rule_desc desc;
} cairn_judge;

/* `host` has been opened, and must outlive the judge. */
cairn_status cairn_judge_init(cairn_judge *judge, const cairn_host *host,
                              const cairn_rule_desc *desc, cairn_error *error);

/* Judges the value that an entity has for a part. A finding names both. */
cairn_status cairn_judge_value(const cairn_judge *judge, const cairn_validation *validation,
                               cairn_entity entity, cairn_part part, const void *value,
                               cairn_error *error);

#endif
