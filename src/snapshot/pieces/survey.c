/* Lists the selected entities by plan, and counts what they use and mention. */
#include "snapshot/pieces/survey.h"

#include "base/hash.h"
#include "base/sort.h"
#include "host/path.h"
#include "host/selection.h"
#include "schema/migration/likeness.h"
#include "snapshot/track/exclusions.h"
#include "snapshot/track/uses.h"

enum {
    BATCH = 128
};

/* ---- The selection ---- */

static bool is_narrow(const cairn_survey *survey) {
    const cairn_selection *selection = cairn_scope_selection(&survey->scope);
    return selection->root_count || selection->tag;
}

bool cairn_survey_selects(const cairn_survey *survey, cairn_entity entity,
                          const cairn_entity_info *info) {
    const cairn_index *index = &survey->exceptions_by_handle;
    cairn_index_search search = cairn_index_find(index, cairn_hash_integer(entity));
    bool is_exception = false;
    for (uint32_t item; !is_exception && cairn_index_next(index, &search, &item);) {
        is_exception = survey->exceptions.items[item] == entity;
    }
    return info->origin == CAIRN_ORIGIN_CONTENT && is_exception == is_narrow(survey);
}

static bool selects(void *context, cairn_entity entity, const cairn_entity_info *info) {
    return cairn_survey_selects(context, entity, info);
}

static void make_exception(cairn_survey *survey, cairn_entity entity) {
    cairn_tracker *tracker = &survey->scope.tracker;
    if (CAIRN_TRACKER_PUSH(tracker, &survey->exceptions, entity)) {
        (void)cairn_tracker_got_memory(
            tracker,
            cairn_index_add(&tracker->host.allocator, &survey->exceptions_by_handle,
                            cairn_hash_integer(entity), (uint32_t)survey->exceptions.count - 1));
    }
}

/* Returns whether it is selected. Until all are sifted, types wait in the tracker's `numbers` and
 * parents in its `changed`. */
static bool sift(cairn_survey *survey, cairn_entity entity, const cairn_entity_info *info) {
    cairn_tracker *tracker = &survey->scope.tracker;
    if (info->origin != CAIRN_ORIGIN_CONTENT) {
        return false;
    }
    bool is_selected = !(info->name && cairn_entity_is_implied(tracker, entity, info));
    if (is_selected == is_narrow(survey)) {
        make_exception(survey, entity);
    }
    if (is_selected && info->layout) {
        (void)CAIRN_TRACKER_PUSH(tracker, &tracker->numbers, cairn_node_find(tracker, entity));
    }
    cairn_entity_list *parents = &tracker->changed;
    if (is_selected && info->parent &&
        (!parents->count || parents->items[parents->count - 1] != info->parent)) {
        (void)CAIRN_TRACKER_PUSH(tracker, parents, info->parent);
    }
    return is_selected;
}

static cairn_status list_selected(cairn_survey *survey) {
    cairn_tracker *tracker = &survey->scope.tracker;
    cairn_entity_list *list = &survey->selected;
    CAIRN_TRY(cairn_scope_list_candidates(&survey->scope, list));
    size_t kept = 0;
    for (size_t first = 0; first < list->count && !tracker->outline.status; first += BATCH) {
        cairn_entity_info infos[BATCH];
        size_t count = cairn_smaller(list->count - first, BATCH);
        tracker->host.describe(tracker->host.world, list->items + first, count, infos);
        for (size_t i = 0; i < count; i++) {
            list->items[kept] = list->items[first + i];
            kept += sift(survey, list->items[kept], &infos[i]);
        }
    }
    list->count = kept;
    return tracker->outline.status;
}

/* Sifting has made some nodes before it was known which are selected. */
static void flag_nodes(cairn_survey *survey) {
    cairn_tracker *tracker = &survey->scope.tracker;
    for (uint32_t node = 1; node < tracker->outline.nodes.count; node++) {
        cairn_entity entity = cairn_node_at(tracker, node)->entity;
        cairn_entity_info info = cairn_host_describe(&tracker->host, entity);
        cairn_node_flag(tracker, node, CAIRN_NODE_SELECTED,
                        entity && cairn_survey_selects(survey, entity, &info));
    }
    tracker->selects = selects;
    tracker->selects_context = survey;
}

/* ---- Uses and mentions ---- */

static bool mention(void *context, cairn_entity entity, cairn_id *id) {
    cairn_survey *survey = context;
    cairn_tracker *tracker = &survey->scope.tracker;
    cairn_entity_info info = cairn_host_describe(&tracker->host, entity);
    bool is_alive = !cairn_id_is_none(&info.id);
    uint32_t node = is_alive && !cairn_survey_selects(survey, entity, &info)
                        ? cairn_node_find(tracker, entity)
                        : 0;
    if (node && !cairn_node_detail_of(tracker, node)->mentions) {
        cairn_count_mention(tracker, node, 1);
    }
    *id = info.id;
    return is_alive;
}

static bool has_id(void *context, cairn_entity entity) {
    const cairn_survey *survey = context;
    cairn_id id = cairn_host_describe(&survey->scope.tracker.host, entity).id;
    return !cairn_id_is_none(&id);
}

cairn_status cairn_survey_encode(const cairn_survey *survey, const cairn_plan_step *step,
                                 const cairn_batch *batch, size_t row, cairn_codec_env env,
                                 cairn_buffer *out) {
    const cairn_tracker *tracker = &survey->scope.tracker;
    const cairn_column *column = &batch->columns[step->column];
    env.allocator = &tracker->host.allocator;
    env.owner = batch->entities[row];
    cairn_status status =
        cairn_codec_encode(step->codec, cairn_column_value(column, row), &env, out, tracker->error);
    if (CAIRN_UNLIKELY(status != CAIRN_OK)) {
        cairn_error_in_host_part(tracker->error, &tracker->host, column->part);
        cairn_error_in_host_entity(tracker->error, &tracker->host, env.owner);
        return status;
    }
    return cairn_buffer_status(out, tracker->error);
}

static cairn_status mention_in_values(cairn_survey *survey, const cairn_plan *plan,
                                      const cairn_batch *batch) {
    const cairn_host *host = &survey->scope.tracker.host;
    cairn_codec_env env = {.id_of = mention, .has_id = has_id, .context = survey};
    for (size_t i = 0; i < plan->step_count; i++) {
        const cairn_plan_step *step = &plan->steps[i];
        const cairn_layout *layout =
            cairn_host_describe(host, batch->columns[step->column].type).layout;
        size_t count = cairn_layout_holds(layout, CAIRN_REFERENCE_KINDS) ? batch->count : 0;
        for (size_t row = 0; row < count; row++) {
            survey->scratch.size = 0;
            CAIRN_TRY(cairn_survey_encode(survey, step, batch, row, env, &survey->scratch));
        }
    }
    return cairn_scope_status(&survey->scope);
}

static void take_rows(cairn_survey *survey, uint32_t number, const cairn_entity *entities,
                      size_t count) {
    cairn_tracker *tracker = &survey->scope.tracker;
    const cairn_plan *plan = cairn_plan_at(tracker, number);
    /* The first entity counts what the plan uses, and each prefab counts itself. */
    size_t node_count = plan->is_prefab ? count : plan->node_count == 0;
    for (size_t i = 0; i < node_count && tracker->outline.status == CAIRN_OK; i++) {
        uint32_t node = cairn_node_find(tracker, entities[i]);
        if (node) {
            cairn_plan_assign(tracker, node, number);
        }
    }
    size_t known = survey->stretches.count;
    if (known && survey->stretches.items[known - 1].plan == number) {
        survey->stretches.items[known - 1].count += (uint32_t)count;
    } else {
        (void)CAIRN_TRACKER_PUSH(
            tracker, &survey->stretches,
            (cairn_stretch){number, (uint32_t)survey->read_count, (uint32_t)count});
    }
    survey->read_count += count;
}

static cairn_status take_batch(void *context, const cairn_batch *batch) {
    cairn_survey *survey = context;
    cairn_tracker *tracker = &survey->scope.tracker;
    uint32_t plan = 0;
    for (size_t first = 0, end = 0; first < batch->count; first = end) {
        plan = cairn_plan_find(tracker, batch, first);
        CAIRN_TRY(tracker->outline.status);
        end = cairn_plan_at(tracker, plan)->has_rules ? first + 1 : batch->count;
        take_rows(survey, plan, batch->entities + first, end - first);
    }
    return plan ? mention_in_values(survey, cairn_plan_at(tracker, plan), batch) : CAIRN_OK;
}

static cairn_status sort_stretches(cairn_survey *survey) {
    const cairn_tracker *tracker = &survey->scope.tracker;
    const cairn_allocator *allocator = &tracker->host.allocator;
    size_t count = survey->stretches.count;
    size_t plan_count = tracker->outline.plans.count;
    if (count < 2) {
        return CAIRN_OK;
    }
    uint32_t *numbers = cairn_allocate(allocator, count + plan_count + 1, sizeof *numbers);
    cairn_stretch *sorted = numbers ? cairn_allocate(allocator, count, sizeof *sorted) : NULL;
    if (sorted) {
        cairn_stretch *unsorted = survey->stretches.items;
        cairn_sort_into_groups(&unsorted->plan, sizeof *unsorted, count, numbers, numbers + count,
                               plan_count);
        for (size_t i = 0; i < count; i++) {
            sorted[i] = unsorted[numbers[i]];
        }
        memcpy(unsorted, sorted, count * sizeof *sorted);
    }
    cairn_status status = sorted ? CAIRN_OK : CAIRN_FAIL_MEMORY(tracker->error);
    cairn_deallocate(allocator, sorted);
    cairn_deallocate(allocator, numbers);
    return status;
}

cairn_status cairn_survey_open(cairn_survey *survey, const cairn_host *host,
                               const cairn_selection *selection, cairn_error *error) {
    cairn_tracker *tracker = &survey->scope.tracker;
    CAIRN_TRY(cairn_scope_open(&survey->scope, host, selection, error));
    survey->scratch.allocator = tracker->host.allocator;
    CAIRN_TRY(list_selected(survey));
    flag_nodes(survey);
    for (size_t i = 0; i < tracker->numbers.count; i++) {
        cairn_count_use(tracker, tracker->numbers.items[i], 1);
    }
    for (size_t i = 0; i < tracker->changed.count; i++) {
        (void)mention(survey, tracker->changed.items[i], &(cairn_id){{0}});
    }
    CAIRN_TRY(tracker->outline.status);
    CAIRN_TRY(tracker->host.read(tracker->host.world, survey->selected.items,
                                 survey->selected.count, take_batch, survey, error));
    return sort_stretches(survey);
}

void cairn_survey_close(cairn_survey *survey) {
    const cairn_allocator *allocator = &survey->scope.tracker.host.allocator;
    cairn_buffer_free(&survey->scratch);
    cairn_index_free(allocator, &survey->exceptions_by_handle);
    cairn_deallocate(allocator, survey->exceptions.items);
    cairn_deallocate(allocator, survey->stretches.items);
    cairn_deallocate(allocator, survey->selected.items);
    cairn_scope_close(&survey->scope);
}
