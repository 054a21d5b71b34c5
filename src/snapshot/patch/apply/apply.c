/* Runs the stages of plan.h. */
#include "base/descriptor.h"
#include "snapshot/patch/apply/plan.h"

/* Each stage may withdraw what another relied on, so they take turns until none does. Only the
 * misfits of parts are found anew each turn. */
static cairn_status plan(cairn_applier *applier) {
    CAIRN_TRY(cairn_plan_entities(applier));
    CAIRN_TRY(cairn_plan_deletions(applier));
    for (bool has_withdrawn = true; has_withdrawn;) {
        CAIRN_TRY(cairn_plan_places(applier));
        size_t first_misfit = applier->misfits.count;
        CAIRN_TRY(cairn_plan_parts(applier));
        CAIRN_TRY(cairn_plan_types(applier, first_misfit, &has_withdrawn));
    }
    return cairn_plan_orders(applier);
}

static cairn_status transact(cairn_applier *applier, cairn_status (*change)(cairn_applier *)) {
    const cairn_host *host = &applier->host;
    CAIRN_TRY(host->begin(host->world, applier->run.error));
    cairn_status status = change(applier);
    host->end(host->world, status == CAIRN_OK);
    return status;
}

static cairn_status change_world(cairn_applier *applier) {
    bool takes_first = false;
    for (size_t i = 0; i < applier->actions.count; i++) {
        takes_first |= applier->actions.items[i].kind == CAIRN_ACTION_TAKE_FIRST;
    }
    CAIRN_TRY(takes_first ? transact(applier, cairn_carry_out_first_removals) : CAIRN_OK);
    cairn_status status = transact(applier, cairn_carry_out);
    if (status != CAIRN_OK && takes_first) {
        cairn_error *error = applier->run.error;
        applier->run.error = NULL;
        applier->text.failed = false;
        if (transact(applier, cairn_undo_first_removals) != CAIRN_OK) {
            cairn_error_prefix(error,
                               "the values of the types whose layouts were to change are lost: ");
        }
    }
    return status;
}

static cairn_status apply(cairn_applier *applier, const cairn_patch_apply_desc *desc) {
    cairn_diff_run *run = &applier->run;
    const cairn_host *host = &applier->host;
    const cairn_delta *delta = applier->delta;
    CAIRN_TRY(cairn_judge_init(&applier->judge, host, desc->rules, run->error));
    CAIRN_TRY(cairn_scope_open(&applier->scope, host, NULL, run->error));
    applier->subjects =
        cairn_arena_allocate(&run->arena, delta->records.count, sizeof(cairn_subject));
    applier->is_left_out = cairn_arena_allocate(&run->arena, delta->edits.count, sizeof(bool));
    if (!applier->subjects || !applier->is_left_out) {
        return CAIRN_FAIL_MEMORY(run->error);
    }
    CAIRN_TRY(plan(applier));
    CAIRN_TRY(cairn_applier_report(applier, desc));
    return change_world(applier);
}

cairn_status cairn_patch_apply(const cairn_host *host, const cairn_patch *patch,
                               const cairn_patch_apply_desc *desc, cairn_error *error) {
    cairn_applier applier = {0};
    cairn_patch_apply_desc options;
    CAIRN_TRY(cairn_host_open(host, &applier.host, error));
    CAIRN_TRY(cairn_host_check_writable(&applier.host, error));
    CAIRN_TRY(CAIRN_READ_DESC(desc, &options, error));
    if (!patch) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "the patch is NULL");
    }
    const cairn_allocator *allocator = &applier.host.allocator;
    cairn_diff_run_init(&applier.run, allocator, error);
    applier.delta = &patch->delta;
    applier.members.run = &applier.run;
    applier.rewriter = (cairn_rewriter){.members = &applier.members, .out.allocator = *allocator};
    applier.text.allocator = *allocator;
    cairn_status status = apply(&applier, &options);
    cairn_buffer_free(&applier.text);
    cairn_buffer_free(&applier.rewriter.out);
    cairn_deallocate(allocator, applier.entities.items);
    cairn_deallocate(allocator, applier.found.items);
    cairn_deallocate(allocator, applier.actions.items);
    cairn_deallocate(allocator, applier.misfits.items);
    cairn_diff_members_free(&applier.members);
    cairn_scope_close(&applier.scope);
    cairn_diff_run_close(&applier.run);
    return status;
}
