/* Failures that show the rule which would mend them. Each returns the status that it has set. */
#ifndef CAIRN_SCHEMA_MIGRATION_ADVICE_H
#define CAIRN_SCHEMA_MIGRATION_ADVICE_H

#include "schema/migration/trace.h"

/* The layout `to`, which is no proxy, has no place for the slot. */
cairn_status cairn_advise_on_leftover(cairn_migrator *self, const cairn_branch *branch,
                                      const cairn_slot *slot, const cairn_layout *to);

/* The kinds differ. `can_convert` says whether a rule alone can bridge them. */
cairn_status cairn_advise_on_kinds(cairn_migrator *self, const cairn_conversion *job,
                                   bool can_convert);

cairn_status cairn_advise_on_unit(cairn_migrator *self, const cairn_branch *branch,
                                  const cairn_slot *slot, const char *unit);

/* Values of the type at `path` have nowhere to go, for a reason that `problem` gives. */
cairn_status cairn_advise_on_type(cairn_migrator *self, const char *path, const char *problem);

#endif
