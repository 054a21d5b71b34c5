/* What the rules make of one type or tag, among the types of a world. */
#include "snapshot/migrate/fate.h"

static cairn_status find_heir(const cairn_host *host, cairn_heir *heir, cairn_error *error) {
    if (heir->branch->moved_by) {
        heir->entity = 0;
        cairn_status status = cairn_path_find(host, heir->branch->path, &heir->entity, NULL);
        if (status == CAIRN_ERROR_MEMORY) {
            return CAIRN_FAIL_MEMORY(error);
        }
    }
    heir->layout = heir->entity ? cairn_host_describe(host, heir->entity).layout : NULL;
    return CAIRN_OK;
}

cairn_status cairn_fate_settle(cairn_fate *fate, cairn_migrator *migrator, const cairn_host *host,
                               cairn_entity own, bool follows_rules) {
    CAIRN_TRY(
        cairn_trace_new(migrator, follows_rules ? fate->path : NULL, fate->saved, &fate->trace));
    CAIRN_TRY(cairn_trace_follow(fate->trace));
    size_t count = 0;
    for (const cairn_branch *branch = &fate->trace->first; branch; branch = branch->next) {
        count++;
    }
    fate->heir_count = 0;
    fate->heirs = cairn_arena_allocate(&migrator->arena, count, sizeof *fate->heirs);
    if (!fate->heirs ||
        (fate->saved && !cairn_name_table_make(&migrator->arena, cairn_layout_saved_as(fate->saved),
                                               &fate->names))) {
        return CAIRN_FAIL_MEMORY(migrator->error);
    }
    for (cairn_branch *branch = &fate->trace->first; branch; branch = branch->next) {
        cairn_heir heir = {.branch = branch, .entity = own};
        CAIRN_TRY(find_heir(host, &heir, migrator->error));
        /* What splitting has emptied lives on only as a type that has since got other members. */
        bool is_same = false;
        CAIRN_TRY(heir.layout && branch->is_split
                      ? cairn_migrator_same(migrator, fate->saved, heir.layout, &is_same)
                      : CAIRN_OK);
        if (!branch->dropped_by && !(cairn_branch_is_spent(branch) && (!heir.layout || is_same))) {
            fate->heirs[fate->heir_count++] = heir;
        }
    }
    return CAIRN_OK;
}

cairn_status cairn_fate_refuse_heir(const cairn_heir *heir, const cairn_host *host,
                                    cairn_error *error) {
    const cairn_migration *rule = heir->branch->moved_by;
    cairn_entity found = 0;
    cairn_status status = cairn_path_find(host, heir->branch->path, &found, error);
    if (status == CAIRN_OK) {
        status = CAIRN_FAIL(error, CAIRN_ERROR_LAYOUT, "'%s' is not a type", heir->branch->path);
    }
    return cairn_error_in_migration(error, status, rule, rule->target_column);
}

cairn_member_fate cairn_fate_of_member(const cairn_fate *fate, cairn_bytes name) {
    const cairn_branch *branch = &fate->trace->first;
    const cairn_key *found = cairn_name_table_find(fate->names, name);
    const cairn_slot *slot =
        found && found->item < branch->slots.count ? &branch->slots.items[found->item] : NULL;
    while (slot && slot->went_to) {
        branch = slot->went_to;
        slot = slot->went_at < branch->slots.count ? &branch->slots.items[slot->went_at] : NULL;
    }
    cairn_member_fate result = {.name = slot && slot->name ? cairn_text(slot->name) : name};
    bool is_dropped = slot && slot->taken_by && slot->taken_by->verb == CAIRN_VERB_DROP;
    result.ended_by = is_dropped ? slot->taken_by : cairn_fate_ended_by(fate);
    for (size_t i = 0; !is_dropped && i < fate->heir_count; i++) {
        result.heir = fate->heirs[i].branch == branch ? &fate->heirs[i] : result.heir;
    }
    return result;
}

cairn_status cairn_fate_convert(cairn_fate *fate, cairn_bytes value, cairn_buffer *room) {
    cairn_migrator *migrator = fate->trace->migrator;
    for (size_t i = 0; !fate->is_compiled && i < fate->heir_count; i++) {
        CAIRN_TRY(cairn_trace_finish(fate->trace, fate->heirs[i].branch, fate->heirs[i].layout));
    }
    fate->is_compiled = true;
    for (const cairn_branch *branch = &fate->trace->first; branch; branch = branch->next) {
        if (branch->dropped_by) {
            cairn_migrator_count_drops(migrator, branch->dropped_by, 1);
        }
    }
    if (!fate->heir_count) {
        return CAIRN_OK;
    }
    cairn_cursor in = cairn_cursor_over(value, migrator->error);
    cairn_arena_reset(&migrator->scratch);
    cairn_recipe_run(migrator, &fate->trace->recipe, &in, room);
    return in.status;
}
