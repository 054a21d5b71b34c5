/* What a selection holds, learned without a node for each of its entities.
 *
 * The tracker here has nodes only for the few that the content uses or mentions, which is all that
 * it needs to write the same reference blocks as a root has. */
#ifndef CAIRN_SNAPSHOT_PIECES_SURVEY_H
#define CAIRN_SNAPSHOT_PIECES_SURVEY_H

#include "snapshot/scope.h"
#include "snapshot/track/plan.h"

/* Some selected entities that have one plan. */
typedef struct cairn_stretch {
    uint32_t plan;
    uint32_t first;
    uint32_t count;
} cairn_stretch;

typedef struct cairn_survey {
    cairn_scope scope;
    cairn_entity_list selected;
    CAIRN_ARRAY(cairn_stretch) stretches; /* In the order of their plans. */

    /* Content is selected if it is among these, or without roots or a tag, if it is not. */
    cairn_entity_list exceptions;
    cairn_index exceptions_by_handle;

    cairn_buffer scratch;
    size_t read_count;
} cairn_survey;

/* The survey starts all zero, and is closed even if this fails. It must not move. */
cairn_status cairn_survey_open(cairn_survey *survey, const cairn_host *host,
                               const cairn_selection *selection, cairn_error *error);
void cairn_survey_close(cairn_survey *survey);

bool cairn_survey_selects(const cairn_survey *survey, cairn_entity entity,
                          const cairn_entity_info *info);

/* Encodes a value, and names the place of a failure. `env` needs only its callbacks. */
cairn_status cairn_survey_encode(const cairn_survey *survey, const cairn_plan_step *step,
                                 const cairn_batch *batch, size_t row, cairn_codec_env env,
                                 cairn_buffer *out);

#endif
