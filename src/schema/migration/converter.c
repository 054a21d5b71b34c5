/* Compiling the conversion from what the rules have left to today's layout. */
#include "schema/migration/advice.h"

#define REQUIRE(self, has_memory)                                                                  \
    CAIRN_TRY((has_memory) ? CAIRN_OK : CAIRN_FAIL_MEMORY((self)->error))

static bool has_members(cairn_kind kind) {
    return kind == CAIRN_KIND_STRUCT || kind == CAIRN_KIND_UNION;
}

static bool is_scalar(cairn_kind kind) {
    return kind == CAIRN_KIND_BOOL || cairn_kind_is_number(kind) || kind == CAIRN_KIND_STRING ||
           kind == CAIRN_KIND_BYTES || cairn_kind_has_constants(kind);
}

/* Whether a rule alone can turn the one kind into the other. */
static bool can_convert(cairn_kind from, cairn_kind to) {
    if (from == CAIRN_KIND_BLOB || to == CAIRN_KIND_BLOB) {
        return from == to || cairn_kind_is_list(from) || cairn_kind_is_list(to);
    }
    if (from == CAIRN_KIND_BITMASK && (to == CAIRN_KIND_STRING || to == CAIRN_KIND_BYTES)) {
        return false;
    }
    return from == to || from == CAIRN_KIND_ANY || to == CAIRN_KIND_ANY ||
           cairn_kind_is_list(from) || cairn_kind_is_list(to) || (is_scalar(from) && is_scalar(to));
}

static bool is_allowed(const cairn_conversion *job) {
    cairn_kind from = cairn_saved_kind(job->from);
    cairn_kind to = cairn_saved_kind(job->to);
    if (!job->licence) {
        return cairn_kind_compare(from, to) != CAIRN_VERDICT_NEEDS_MIGRATION;
    }
    return can_convert(from, to);
}

static cairn_converter *new_converter(cairn_migrator *self, const cairn_conversion *job,
                                      const cairn_converter **result) {
    cairn_converter *converter = cairn_arena_allocate(&self->arena, 1, sizeof *converter);
    if (converter) {
        *converter = (cairn_converter){.from = cairn_layout_saved_as(job->from),
                                       .to = cairn_layout_saved_as(job->to),
                                       .licence = job->licence,
                                       .scale = job->scale};
    }
    *result = converter;
    return converter;
}

/* ---- Structs and unions ---- */

typedef CAIRN_ARRAY(cairn_recipe_field) field_list;

static bool is_in_values(const cairn_migrator *self, const cairn_layout *shape,
                         const cairn_member *member) {
    return self->is_for_default ? member->kind != CAIRN_KIND_RUNTIME
                                : cairn_member_is_in_values(shape, member);
}

static cairn_status check_leftovers(cairn_migrator *self, const cairn_branch *branch,
                                    const cairn_layout *shape, cairn_name_table names) {
    for (size_t i = 0; i < branch->slots.count; i++) {
        const cairn_slot *slot = &branch->slots.items[i];
        if (!slot->name || slot->taken_by || (slot->is_default && slot->is_spoken_for)) {
            continue;
        }
        const cairn_key *found = cairn_name_table_find(names, cairn_text(slot->name));
        if (!found || (slot->layout && !is_in_values(self, shape, &shape->members[found->item]))) {
            return cairn_advise_on_leftover(self, branch, slot, shape);
        }
    }
    return CAIRN_OK;
}

static cairn_status add_field(cairn_migrator *self, const cairn_branch *branch,
                              const cairn_slot *slot, const cairn_member *member,
                              field_list *fields) {
    cairn_recipe_field field = {.name = member->name, .cell = slot->cell};
    cairn_conversion job = {slot->layout, member->layout, branch->path,
                            slot->name,   slot->licence,  NULL};
    bool changes_unit = slot->unit && member->unit && strcmp(slot->unit, member->unit) != 0;
    cairn_status status = changes_unit ? cairn_advise_on_unit(self, branch, slot, member->unit)
                                       : cairn_converter_compile(self, job, &field.converter);
    if (status != CAIRN_OK) {
        cairn_error_in_member(self->error, member->name);
        return status;
    }
    REQUIRE(self, CAIRN_PUSH(&self->lent, fields, field));
    return CAIRN_OK;
}

/* Lists a field for each slot of each member in key order, or for a struct's member that has no
 * slot, one whose cell stays empty. */
static cairn_status list_fields(cairn_trace *trace, const cairn_branch *branch,
                                const cairn_layout *shape, field_list *fields) {
    cairn_migrator *self = trace->migrator;
    cairn_name_table names;
    cairn_recipe_field blank = {0};
    REQUIRE(self, cairn_name_table_make(&self->arena, shape, &names) &&
                      cairn_trace_add_cell(trace, &blank.cell));
    CAIRN_TRY(check_leftovers(self, branch, shape, names));
    for (size_t i = 0; i < names.count; i++) {
        const cairn_member *member = &shape->members[names.keys[i].item];
        if (!is_in_values(self, shape, member)) {
            continue;
        }
        cairn_slot_search search = {0};
        const cairn_slot *slot = cairn_branch_next_slot(branch, member->name, &search);
        blank.name = member->name;
        REQUIRE(self,
                slot || shape->kind == CAIRN_KIND_UNION || CAIRN_PUSH(&self->lent, fields, blank));
        for (; slot; slot = shape->kind == CAIRN_KIND_UNION
                                ? cairn_branch_next_slot(branch, member->name, &search)
                                : NULL) {
            CAIRN_TRY(add_field(self, branch, slot, member, fields));
        }
    }
    return CAIRN_OK;
}

/* Whether the new value may lack something that the default must supply. */
static bool needs_default(const cairn_branch *branch, const field_list *fields) {
    bool needs = false;
    for (size_t i = 0; i < fields->count; i++) {
        const cairn_converter *converter = fields->items[i].converter;
        needs = needs || !converter || converter->licence;
    }
    for (size_t i = 0; branch->form == CAIRN_KIND_UNION && i < branch->slots.count; i++) {
        needs = needs || branch->slots.items[i].taken_by;
    }
    return needs;
}

static cairn_status finish_members(cairn_trace *trace, cairn_branch *branch,
                                   const cairn_layout *to) {
    cairn_migrator *self = trace->migrator;
    const cairn_layout *shape = cairn_layout_saved_as(to);
    field_list fields = {0};
    CAIRN_TRY(list_fields(trace, branch, shape, &fields));
    cairn_recipe_step step = {.action = shape->kind == CAIRN_KIND_UNION ? CAIRN_ACTION_CHOOSE
                                                                        : CAIRN_ACTION_PACK,
                              .to = branch->result,
                              .fields = fields.items,
                              .field_count = fields.count};
    CAIRN_TRY(needs_default(branch, &fields) ? cairn_migrator_default(self, to, &step.value)
                                             : CAIRN_OK);
    if (shape->kind == CAIRN_KIND_STRUCT && step.value.size) {
        cairn_cursor in = cairn_cursor_over(step.value, NULL);
        (void)cairn_cbor_read_map(&in);
        for (size_t i = 0; i < fields.count; i++) {
            (void)cairn_cbor_read_text(&in);
            fields.items[i].fallback = cairn_cbor_read_value(&in);
        }
    }
    REQUIRE(self, cairn_trace_add_step(trace, step));
    return CAIRN_OK;
}

/* An `any` is taken for a value of `to` whose members are all of the kind any. */
static cairn_status compile_loose_members(cairn_migrator *self, const cairn_conversion *job,
                                          cairn_converter *converter) {
    cairn_layout *loose = cairn_arena_allocate(&self->arena, 1, sizeof *loose);
    cairn_member *members =
        cairn_arena_allocate(&self->arena, converter->to->member_count, sizeof *members);
    REQUIRE(self, loose && members);
    *loose = (cairn_layout){.kind = converter->to->kind, .members = members};
    for (size_t i = 0; i < converter->to->member_count; i++) {
        const cairn_member *member = &converter->to->members[i];
        members[loose->member_count] =
            (cairn_member){.name = member->name,
                           .layout = cairn_layout_of_kind(CAIRN_KIND_ANY),
                           .kind = CAIRN_KIND_ANY};
        loose->member_count += is_in_values(self, converter->to, member);
    }
    cairn_trace *trace = NULL;
    CAIRN_TRY(cairn_trace_new(self, NULL, loose, &trace));
    for (size_t i = 0; i < trace->first.slots.count; i++) {
        trace->first.slots.items[i].licence = job->licence;
    }
    CAIRN_TRY(cairn_trace_finish(trace, &trace->first, job->to));
    trace->recipe.result = trace->first.result;
    converter->form = CAIRN_CONVERT_RECIPE;
    converter->recipe = &trace->recipe;
    return CAIRN_OK;
}

/* ---- Other kinds ---- */

static cairn_status compile_scalar(cairn_migrator *self, const cairn_conversion *job,
                                   const cairn_label *labels, cairn_converter *converter) {
    const cairn_layout *to = converter->to;
    cairn_key *values = cairn_arena_allocate(&self->arena, to->constant_count, sizeof *values);
    REQUIRE(self, values &&
                      cairn_name_table_make(&self->arena, converter->from, &converter->old_names) &&
                      cairn_name_table_make(&self->arena, to, &converter->new_names));
    for (size_t i = 0; i < to->constant_count; i++) {
        values[i] = (cairn_key){.number = (uint64_t)to->constants[i].value, .item = i};
    }
    cairn_keys_sort(values, to->constant_count);
    converter->form = CAIRN_CONVERT_SCALAR;
    converter->new_values = values;
    converter->labels = labels;
    bool drops = false;
    for (size_t i = 0; labels && i < converter->from->constant_count; i++) {
        drops = drops || labels[i].dropped_by;
    }
    return drops ? cairn_migrator_default(self, job->to, &converter->fallback) : CAIRN_OK;
}

static size_t list_depth(const cairn_layout *layout) {
    size_t depth = 0;
    for (; cairn_kind_is_list(cairn_saved_kind(layout)); depth++) {
        layout = cairn_layout_saved_as(layout)->element;
    }
    return depth;
}

/* What lies in an `any` is of that kind too, and of no type. */
static const cairn_layout *inner_of(const cairn_layout *stated) {
    return stated ? stated : cairn_layout_of_kind(CAIRN_KIND_ANY);
}

static cairn_status compile_list(cairn_migrator *self, cairn_conversion job,
                                 cairn_converter *converter) {
    const cairn_layout *from = converter->from;
    const cairn_layout *to = converter->to;
    bool is_loose = cairn_saved_kind(from) == CAIRN_KIND_ANY;
    bool may_change_depth = job.licence && !is_loose && from->kind != to->kind;
    converter->form = CAIRN_CONVERT_LIST;
    converter->wraps = may_change_depth && list_depth(from) < list_depth(to);
    converter->unwraps = may_change_depth && list_depth(from) > list_depth(to);
    job.from = converter->wraps ? job.from : inner_of(from->element);
    job.to = converter->unwraps ? job.to : to->element;
    CAIRN_TRY(cairn_converter_compile(self, job, &converter->element));
    bool is_same_length = from->kind == to->kind && from->count == to->count;
    if (!is_same_length) {
        return cairn_migrator_default(self, job.to, &converter->fallback);
    }
    if (converter->element->form == CAIRN_CONVERT_COPY) {
        converter->form = CAIRN_CONVERT_COPY;
    }
    return CAIRN_OK;
}

static cairn_status compile_map(cairn_migrator *self, cairn_conversion job,
                                cairn_converter *converter) {
    converter->form = CAIRN_CONVERT_MAP;
    job.from = inner_of(converter->from->key);
    job.to = converter->to->key;
    CAIRN_TRY(cairn_converter_compile(self, job, &converter->key));
    job.from = inner_of(converter->from->element);
    job.to = converter->to->element;
    return cairn_converter_compile(self, job, &converter->element);
}

static cairn_status compile_to_any(cairn_migrator *self, const cairn_conversion *job,
                                   cairn_converter *converter) {
    uint64_t unmarked = CAIRN_KIND_BIT(CAIRN_KIND_ENTITY) | CAIRN_KIND_BIT(CAIRN_KIND_ID);
    if (!cairn_layout_holds(job->from, unmarked)) {
        return CAIRN_OK;
    }
    converter->form = CAIRN_CONVERT_TO_ANY;
    return cairn_codec_compile(&self->arena, job->from, &converter->codec, self->error);
}

cairn_status cairn_converter_compile_settled(cairn_migrator *self, cairn_conversion job,
                                             const cairn_label *labels,
                                             const cairn_converter **converter) {
    cairn_kind from = cairn_saved_kind(job.from);
    cairn_kind to = cairn_saved_kind(job.to);
    if (!is_allowed(&job)) {
        return cairn_advise_on_kinds(self, &job, can_convert(from, to));
    }
    cairn_converter *made = new_converter(self, &job, converter);
    REQUIRE(self, made);
    if (to == CAIRN_KIND_ANY) {
        return compile_to_any(self, &job, made);
    }
    if (cairn_kind_is_list(from) || cairn_kind_is_list(to)) {
        return compile_list(self, job, made);
    }
    if (to == CAIRN_KIND_MAP) {
        return compile_map(self, job, made);
    }
    if (has_members(to)) {
        return compile_loose_members(self, &job, made);
    }
    if (from == to && !job.scale && !cairn_kind_has_constants(to)) {
        return CAIRN_OK;
    }
    if (is_scalar(to)) {
        return compile_scalar(self, &job, labels, made);
    }
    made->form = CAIRN_CONVERT_REFERENCE;
    return CAIRN_OK;
}

/* ---- Ending a trace ---- */

static cairn_status list_labels(cairn_migrator *self, const cairn_branch *branch,
                                const cairn_layout *shape, const cairn_label **result) {
    const cairn_layout *saved = cairn_layout_saved_as(branch->whole.layout);
    cairn_label *labels = cairn_arena_allocate(&self->arena, saved->constant_count, sizeof *labels);
    cairn_name_table names;
    REQUIRE(self, labels && cairn_name_table_make(&self->arena, shape, &names));
    for (size_t i = 0; i < saved->constant_count; i++) {
        const cairn_slot *slot = &branch->slots.items[i];
        labels[i] = (cairn_label){slot->name, (uint64_t)saved->constants[i].value, slot->taken_by};
    }
    *result = labels;
    return cairn_kind_has_constants(shape->kind) ? check_leftovers(self, branch, shape, names)
                                                 : CAIRN_OK;
}

/* `job` names the place that the branch is a value of. */
static cairn_status compile_whole(cairn_migrator *self, const cairn_branch *branch,
                                  cairn_conversion job, const cairn_converter **converter) {
    const cairn_label *labels = NULL;
    job.from = branch->whole.layout;
    job.licence = branch->whole.licence ? branch->whole.licence : job.licence;
    if (cairn_kind_has_constants(branch->form)) {
        CAIRN_TRY(list_labels(self, branch, cairn_layout_saved_as(job.to), &labels));
    }
    return cairn_converter_compile_settled(self, job, labels, converter);
}

static cairn_status finish(cairn_trace *trace, cairn_branch *branch, cairn_conversion job) {
    cairn_migrator *self = trace->migrator;
    cairn_kind to = cairn_saved_kind(job.to);
    if (!job.member || branch->whole.kind == to) {
        CAIRN_TRY(cairn_migrator_check_current(self, branch->path, branch->saved, job.to));
    }
    REQUIRE(self, cairn_trace_add_cell(trace, &branch->result));
    if (has_members(to) && branch->form == to) {
        return finish_members(trace, branch, job.to);
    }
    if (has_members(branch->form) && (branch->is_split || branch != &trace->first)) {
        job.from = branch->whole.layout;
        return cairn_advise_on_kinds(self, &job, false);
    }
    cairn_recipe_step step = {
        .action = CAIRN_ACTION_CONVERT, .from = branch->whole.cell, .to = branch->result};
    CAIRN_TRY(compile_whole(self, branch, job, &step.converter));
    REQUIRE(self, cairn_trace_add_step(trace, step));
    return CAIRN_OK;
}

cairn_status cairn_trace_finish(cairn_trace *trace, cairn_branch *branch, const cairn_layout *to) {
    return finish(trace, branch, (cairn_conversion){.to = to, .subject = branch->path});
}

/* For a type, or an anonymous layout that has names in it. */
static cairn_status compile_by_rules(cairn_migrator *self, cairn_conversion job, const char *path,
                                     const cairn_converter **converter) {
    cairn_trace *trace = NULL;
    CAIRN_TRY(cairn_trace_new(self, path, job.from, &trace));
    CAIRN_TRY(cairn_trace_follow(trace));
    if (trace->first.next) {
        const cairn_migration *rule = trace->first.next->moved_by;
        cairn_error_set(self->error, CAIRN_ERROR_LAYOUT,
                        "a value of %s inside another cannot be split; the outer type needs a "
                        "`call` for it",
                        path);
        return cairn_error_in_migration(self->error, CAIRN_ERROR_LAYOUT, rule, 0);
    }
    CAIRN_TRY(finish(trace, &trace->first, job));
    if (trace->recipe.steps.count == 1) {
        *converter = trace->recipe.steps.items[0].converter;
        return CAIRN_OK;
    }
    cairn_converter *made = new_converter(self, &job, converter);
    REQUIRE(self, made);
    trace->recipe.result = trace->first.result;
    made->form = CAIRN_CONVERT_RECIPE;
    made->recipe = &trace->recipe;
    return CAIRN_OK;
}

cairn_status cairn_converter_compile(cairn_migrator *self, cairn_conversion job,
                                     const cairn_converter **converter) {
    cairn_kind from = cairn_saved_kind(job.from);
    bool is_same = false;
    CAIRN_TRY(cairn_migrator_same(self, job.from, job.to, &is_same));
    bool must_sort =
        self->sorts_maps && cairn_layout_holds(job.from, CAIRN_KIND_BIT(CAIRN_KIND_MAP));
    if (is_same && !must_sort && !job.scale) {
        REQUIRE(self, new_converter(self, &job, converter));
        return CAIRN_OK;
    }
    bool is_type = !cairn_id_is_none(&job.from->id);
    bool is_wrapped = job.licence && from != cairn_saved_kind(job.to) &&
                      list_depth(job.from) < list_depth(job.to);
    if (is_wrapped || (!is_type && !has_members(from) && !cairn_kind_has_constants(from))) {
        return cairn_converter_compile_settled(self, job, NULL, converter);
    }
    const char *path = is_type ? self->path_of(self->context, job.from, job.to)
                               : cairn_migrator_join(self, job.subject, job.member);
    REQUIRE(self, !self->lender.failed);
    return compile_by_rules(self, job, is_same ? NULL : path, converter);
}
