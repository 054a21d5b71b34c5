/* Giving types their layouts, which a host allows only while no value or other type has the old. */
#include "host/path.h"
#include "schema/layout.h"
#include "schema/record.h"
#include "snapshot/diff/sort.h"
#include "snapshot/patch/apply/plan.h"
#include "snapshot/restore/departures.h"
#include "snapshot/restore/restore.h"

cairn_status cairn_applier_learn_type(cairn_applier *applier, cairn_subject *subject) {
    cairn_diff_run *run = &applier->run;
    const cairn_layout *layout = cairn_host_describe(&applier->host, subject->entity).layout;
    subject->is_type = layout != NULL;
    if (!layout) {
        return CAIRN_OK;
    }
    applier->text.size = 0;
    cairn_layout_write_record(layout, &applier->text);
    CAIRN_TRY(cairn_buffer_status(&applier->text, run->error));
    subject->layout_hash = cairn_sha256(cairn_sha256_select(), cairn_buffer_bytes(&applier->text));
    CAIRN_TRY(cairn_codec_compile(&run->arena, layout, &subject->codec, run->error));
    return cairn_validation_compile(&run->arena, layout, &subject->validation, run->error);
}

/* ---- Planning ---- */

static bool loses_values(const cairn_subject *subject) {
    return subject->is_type && (subject->declares || subject->is_deleted);
}

static cairn_status count_values(void *context, const cairn_batch *batch) {
    cairn_applier *applier = context;
    for (size_t i = 0; i < batch->column_count; i++) {
        cairn_id id = cairn_host_describe(&applier->host, batch->columns[i].type).id;
        cairn_subject *type = cairn_applier_subject(applier, &id);
        if (type) {
            type->values_held += batch->count;
        }
    }
    return CAIRN_OK;
}

/* The one step whose cost follows the world: a host does not say who has a type's values. */
static cairn_status count_all_values(cairn_applier *applier) {
    const cairn_host *host = &applier->host;
    cairn_entity_list *all = &applier->entities;
    size_t count = host->entities(host->world, NULL, 0);
    all->count = 0;
    if (!CAIRN_RESERVE(&host->allocator, all, count)) {
        return CAIRN_FAIL_MEMORY(applier->run.error);
    }
    (void)host->entities(host->world, all->items, count);
    return host->read(host->world, all->items, count, count_values, applier, applier->run.error);
}

static cairn_status withdraw(cairn_applier *applier, cairn_subject *subject,
                             cairn_trouble trouble) {
    subject->declares = NULL;
    subject->is_deleted = false;
    return cairn_applier_add_misfit(applier,
                                    (cairn_misfit){.trouble = trouble, .subject = subject});
}

static cairn_status require_nested(void *context, const cairn_layout *nested) {
    const cairn_subject *type = cairn_applier_subject(context, &nested->id);
    const cairn_stored_layout *wanted = type->record->heads[CAIRN_DIFF_AFTER].layout;
    bool has = wanted && type->is_type &&
               memcmp(&wanted->hash, &type->layout_hash, sizeof wanted->hash) == 0;
    return type->declares || has ? CAIRN_OK : CAIRN_ERROR_LAYOUT;
}

cairn_status cairn_plan_types(cairn_applier *applier, size_t first_misfit, bool *has_withdrawn) {
    bool any_loses = false;
    CAIRN_EACH_SUBJECT(applier, subject) {
        any_loses |= loses_values(subject);
    }
    CAIRN_TRY(any_loses ? count_all_values(applier) : CAIRN_OK);
    *has_withdrawn = false;
    CAIRN_EACH_SUBJECT(applier, subject) {
        bool is_in_use = loses_values(subject) && subject->values_held > subject->values_given_up;
        if (is_in_use ||
            (subject->declares && cairn_layout_visit_types(subject->declares->layout,
                                                           require_nested, applier) != CAIRN_OK)) {
            applier->misfits.count = *has_withdrawn ? applier->misfits.count : first_misfit;
            *has_withdrawn = true;
            CAIRN_TRY(withdraw(applier, subject,
                               is_in_use ? CAIRN_TROUBLE_OTHER_VALUES : CAIRN_TROUBLE_LAYOUT));
        }
    }
    return CAIRN_OK;
}

/* ---- Carrying out ---- */

typedef struct declaration {
    cairn_subject *subject;
    size_t size; /* Of a record, which is longer than any that it nests. */
} declaration;

typedef CAIRN_ARRAY(declaration) declaration_list;

typedef struct rule_finder {
    cairn_applier *applier;
    cairn_column rule;
} rule_finder;

static cairn_status find_rule(void *context, const cairn_batch *batch) {
    rule_finder *finder = context;
    for (size_t i = 0; i < batch->column_count; i++) {
        if (cairn_scope_is_in_layout(&finder->applier->scope, *batch->entities,
                                     &batch->columns[i])) {
            finder->rule = (cairn_column){.part = batch->columns[i].part};
        }
    }
    return CAIRN_OK;
}

static cairn_status remove_rules(cairn_applier *applier, cairn_entity entity) {
    const cairn_host *host = &applier->host;
    for (;;) {
        rule_finder finder = {.applier = applier};
        CAIRN_TRY(host->read(host->world, &entity, 1, find_rule, &finder, applier->run.error));
        if (!finder.rule.part.component) {
            return CAIRN_OK;
        }
        CAIRN_TRY(host->remove(host->world, &entity, 1, &finder.rule, 1, applier->run.error));
    }
}

/* Takes away the rules that the old layout stated, and the members that only it implied. */
static cairn_status clear_members(cairn_applier *applier, const cairn_subject *type) {
    const cairn_host *host = &applier->host;
    const cairn_layout *wanted = type->declares->layout;
    cairn_entity_list *children = &applier->entities;
    size_t dropped = 0;
    children->count = 0;
    CAIRN_TRY(remove_rules(applier, type->entity));
    CAIRN_TRY(cairn_host_append_children(host, type->entity, children, applier->run.error));
    for (size_t i = 0; i < children->count; i++) {
        cairn_entity_info info = cairn_host_describe(host, children->items[i]);
        if (!cairn_host_is_member(host, &info)) {
            continue;
        }
        CAIRN_TRY(remove_rules(applier, children->items[i]));
        const cairn_subject *planned = cairn_applier_subject(applier, &info.id);
        if (!(planned && planned->record->heads[CAIRN_DIFF_AFTER].role) &&
            !cairn_layout_find_member(wanted, cairn_text(info.name)) &&
            !cairn_layout_find_constant(wanted, cairn_text(info.name))) {
            children->items[dropped++] = children->items[i];
        }
    }
    children->count = dropped;
    return cairn_applier_destroy_listed(applier);
}

static cairn_status stop_at_nested(void *context, const cairn_layout *nested) {
    (void)context;
    (void)nested;
    return CAIRN_ERROR_STATE;
}

/* For the time being the type becomes a byte, so that those which it nests may change. */
static cairn_status release_nested(cairn_applier *applier, const cairn_subject *type) {
    static const cairn_layout byte = {.kind = CAIRN_KIND_U8};
    const cairn_host *host = &applier->host;
    const cairn_layout *layout = cairn_host_describe(host, type->entity).layout;
    return cairn_layout_visit_types(layout, stop_at_nested, NULL) == CAIRN_OK
               ? CAIRN_OK
               : host->declare(host->world, type->entity, &byte, applier->run.error);
}

static cairn_status undeclare(cairn_applier *applier, cairn_subject *type) {
    CAIRN_TRY(clear_members(applier, type));
    return release_nested(applier, type);
}

static cairn_status declare(cairn_applier *applier, cairn_subject *type) {
    const cairn_host *host = &applier->host;
    const cairn_layout *shape = type->declares->layout;
    if (!cairn_restore_forget_places(&applier->run.arena, &shape)) {
        return CAIRN_FAIL_MEMORY(applier->run.error);
    }
    CAIRN_TRY(host->declare(host->world, type->entity, shape, applier->run.error));
    CAIRN_TRY(cairn_applier_learn_type(applier, type));
    return memcmp(&type->layout_hash, &type->declares->hash, sizeof type->layout_hash) == 0
               ? CAIRN_OK
               : CAIRN_FAIL(applier->run.error, CAIRN_ERROR_LAYOUT,
                            "the world does not give this type the patch's layout");
}

static cairn_bytes size_of(const void *item, cairn_diff_key *room) {
    return cairn_diff_number_key(((const declaration *)item)->size, room);
}

/* The old layouts go outermost first, and the new ones come innermost first. */
static cairn_status run_pass(cairn_applier *applier, bool is_new, declaration_list *list) {
    const cairn_host *host = &applier->host;
    list->count = 0;
    CAIRN_EACH_SUBJECT(applier, subject) {
        if (!subject->declares || !(is_new || subject->is_type)) {
            continue;
        }
        applier->text.size = 0;
        if (!is_new) {
            cairn_layout_write_record(cairn_host_describe(host, subject->entity).layout,
                                      &applier->text);
        }
        declaration item = {subject, is_new ? subject->declares->record.size
                                            : SIZE_MAX - applier->text.size};
        if (applier->text.failed || !CAIRN_PUSH(&host->allocator, list, item)) {
            return CAIRN_FAIL_MEMORY(applier->run.error);
        }
    }
    CAIRN_TRY(CAIRN_DIFF_SORT(&applier->run, list, size_of));
    for (size_t i = 0; i < list->count; i++) {
        cairn_subject *type = list->items[i].subject;
        cairn_status status = is_new ? declare(applier, type) : undeclare(applier, type);
        if (status != CAIRN_OK) {
            cairn_error_in_host_entity(applier->run.error, host, type->entity);
            return status;
        }
    }
    return CAIRN_OK;
}

cairn_status cairn_carry_out_types(cairn_applier *applier) {
    declaration_list list = {0};
    cairn_status status = run_pass(applier, false, &list);
    status = status == CAIRN_OK ? run_pass(applier, true, &list) : status;
    cairn_deallocate(&applier->host.allocator, list.items);
    return status;
}
