/* Telling a caller of places in a script. */
#ifndef CAIRN_SCRIPT_LINT_FINDINGS_H
#define CAIRN_SCRIPT_LINT_FINDINGS_H

#include "cairn/lint.h"
#include "script/source.h"

typedef struct cairn_reporter {
    cairn_source source;
    cairn_finding_fn *on_finding; /* May be NULL. */
    void *context;
    cairn_text_place place; /* Of the last finding. */
} cairn_reporter;

/* Starts a reporter on the checked text of a script. `error` is not NULL. */
cairn_status cairn_reporter_start(cairn_reporter *reporter, const cairn_script_desc *desc,
                                  cairn_finding_fn *on_finding, void *context, cairn_error *error);

/* Offsets come in ascending order. */
void cairn_reporter_tell(cairn_reporter *reporter, size_t offset, const char *message);

#endif
