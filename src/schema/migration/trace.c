/* Following the rules over a saved layout, to find what becomes of it and of its members. */
#include "schema/migration/trace.h"

#include "base/hash.h"
#include "base/suggest.h"
#include "schema/record.h"

#define REQUIRE(trace, has_memory)                                                                 \
    CAIRN_TRY((has_memory) ? CAIRN_OK : CAIRN_FAIL_MEMORY((trace)->migrator->error))

bool cairn_trace_add_cell(cairn_trace *trace, uint32_t *cell) {
    *cell = (uint32_t)trace->recipe.cells.count;
    return CAIRN_PUSH(&trace->migrator->lent, &trace->recipe.cells, (cairn_bytes){0});
}

bool cairn_trace_add_step(cairn_trace *trace, cairn_recipe_step step) {
    return CAIRN_PUSH(&trace->migrator->lent, &trace->recipe.steps, step);
}

const cairn_recipe_field *cairn_trace_sort_fields(cairn_trace *trace,
                                                  const cairn_recipe_field *fields, size_t count) {
    cairn_key *keys = cairn_arena_allocate(&trace->migrator->arena, count, sizeof *keys);
    cairn_recipe_field *sorted =
        cairn_arena_allocate(&trace->migrator->arena, count, sizeof *sorted);
    if (!keys || !sorted) {
        return NULL;
    }
    for (size_t i = 0; i < count; i++) {
        keys[i] = cairn_key_of_name(cairn_text(fields[i].name), i);
    }
    cairn_keys_sort(keys, count);
    for (size_t i = 0; i < count; i++) {
        sorted[i] = fields[keys[i].item];
    }
    return sorted;
}

/* ---- Slots ---- */

cairn_slot *cairn_branch_next_slot(const cairn_branch *branch, const char *name,
                                   cairn_slot_search *search) {
    if (!search->has_started) {
        uint32_t hash = cairn_hash_bytes(0, cairn_text(name));
        *search = (cairn_slot_search){cairn_index_find(&branch->slots_by_name, hash), true};
    }
    for (uint32_t item; cairn_index_next(&branch->slots_by_name, &search->search, &item);) {
        cairn_slot *slot = &branch->slots.items[item];
        if (!slot->taken_by && strcmp(slot->name, name) == 0) {
            return slot;
        }
    }
    return NULL;
}

/* A slot that has been renamed stays in the index under its old name too, where it never matches.
 */
static bool index_slot(cairn_trace *trace, cairn_branch *branch, const cairn_slot *slot) {
    uint32_t hash = cairn_hash_bytes(0, cairn_text(slot->name));
    uint32_t item = (uint32_t)(slot - branch->slots.items);
    cairn_index_remove(&branch->slots_by_name, hash, item);
    return cairn_index_add(&trace->migrator->lent, &branch->slots_by_name, hash, item);
}

static bool add_slot(cairn_trace *trace, cairn_branch *branch, cairn_slot slot) {
    return CAIRN_PUSH(&trace->migrator->lent, &branch->slots, slot) &&
           (!slot.name || index_slot(trace, branch, &branch->slots.items[branch->slots.count - 1]));
}

/* A slot for a value that a rule supplies. */
static cairn_slot loose_slot(const char *name, const cairn_migration *rule) {
    return (cairn_slot){.name = name,
                        .layout = cairn_layout_of_kind(CAIRN_KIND_ANY),
                        .licence = rule,
                        .named_by = rule};
}

/* Adds a step that spreads the map in a cell over the slots from `first` on. */
static bool unpack(cairn_trace *trace, const cairn_branch *branch, uint32_t cell, size_t first) {
    cairn_recipe_field *fields =
        cairn_arena_allocate(&trace->migrator->arena, branch->slots.count - first, sizeof *fields);
    size_t count = 0;
    for (size_t i = first; fields && i < branch->slots.count; i++) {
        cairn_slot *slot = &branch->slots.items[i];
        if (slot->name && !cairn_trace_add_cell(trace, &slot->cell)) {
            return false;
        }
        fields[count] = (cairn_recipe_field){.name = slot->name, .cell = slot->cell};
        count += slot->name != NULL;
    }
    cairn_recipe_step step = {.action = CAIRN_ACTION_UNPACK, .from = cell, .field_count = count};
    step.fields = fields ? cairn_trace_sort_fields(trace, fields, count) : NULL;
    return step.fields && cairn_trace_add_step(trace, step);
}

/* A member that values lack gets a slot with no name. */
static bool open_slots(cairn_trace *trace, cairn_branch *branch) {
    const cairn_layout *shape = cairn_layout_saved_as(branch->whole.layout);
    if (!(cairn_kind_fields(shape->kind) & (CAIRN_HAS_MEMBERS | CAIRN_HAS_CONSTANTS))) {
        return true;
    }
    branch->form = shape->kind;
    bool ok = true;
    for (size_t i = 0; ok && i < shape->constant_count; i++) {
        ok = add_slot(trace, branch, (cairn_slot){.name = shape->constants[i].name});
    }
    for (size_t i = 0; ok && i < shape->member_count; i++) {
        const cairn_member *member = &shape->members[i];
        bool is_there = trace->migrator->is_for_default ? member->kind != CAIRN_KIND_RUNTIME
                                                        : cairn_member_is_in_values(shape, member);
        ok = add_slot(trace, branch,
                      (cairn_slot){.name = is_there ? member->name : NULL,
                                   .layout = member->layout,
                                   .kind = cairn_saved_kind(member->layout),
                                   .unit = member->unit});
    }
    return ok &&
           (cairn_kind_has_constants(shape->kind) || unpack(trace, branch, branch->whole.cell, 0));
}

static bool note_saved_layout(cairn_migrator *migrator, cairn_branch *branch) {
    cairn_buffer *record = &migrator->records[0];
    if (!cairn_migrations_next(migrator->migrations, branch->path, 0)) {
        return true;
    }
    record->size = 0;
    cairn_layout_write_record(branch->saved, record);
    cairn_cid cid = cairn_cid_of(CAIRN_CODEC_DAG_CBOR, cairn_buffer_bytes(record));
    cairn_cid_format(&cid, branch->saved_cid);
    return !record->failed;
}

cairn_status cairn_trace_new(cairn_migrator *migrator, const char *path, const cairn_layout *saved,
                             cairn_trace **trace) {
    cairn_trace *self = cairn_arena_allocate(&migrator->arena, 1, sizeof *self);
    if (!self) {
        return CAIRN_FAIL_MEMORY(migrator->error);
    }
    *self = (cairn_trace){.migrator = migrator,
                          .first = {.path = path, .saved = saved, .whole.layout = saved},
                          .last = &self->first};
    *trace = self;
    REQUIRE(self, cairn_trace_add_cell(self, &self->first.whole.cell));
    if (saved) {
        self->first.whole.kind = cairn_saved_kind(saved);
        REQUIRE(self, note_saved_layout(migrator, &self->first) && open_slots(self, &self->first));
    }
    return CAIRN_OK;
}

bool cairn_branch_is_spent(const cairn_branch *branch) {
    bool is_spent = branch->is_split;
    for (size_t i = 0; is_spent && i < branch->slots.count; i++) {
        const cairn_slot *slot = &branch->slots.items[i];
        is_spent = !slot->name || slot->taken_by || slot->is_default;
    }
    return is_spent;
}

/* ---- Whether a rule applies ---- */

static const cairn_slot *slot_of(const cairn_branch *branch, const char *member) {
    return member ? cairn_branch_find_slot(branch, member) : &branch->whole;
}

static bool has_saved(const cairn_branch *branch, const char *member) {
    const cairn_slot *slot = cairn_branch_find_slot(branch, member);
    return slot && !slot->is_default;
}

/* A list also counts as each kind that is in it. */
static bool is_among(const cairn_slot *slot, uint64_t kinds) {
    if (!slot || !slot->layout) {
        return false;
    }
    uint64_t own = CAIRN_KIND_BIT(slot->kind);
    const cairn_layout *inner = slot->layout;
    while (cairn_kind_is_list(slot->kind) && cairn_kind_is_list(cairn_saved_kind(inner))) {
        inner = cairn_layout_saved_as(inner)->element;
        own |= CAIRN_KIND_BIT(cairn_saved_kind(inner));
    }
    return slot->kind == CAIRN_KIND_NONE || own & kinds;
}

/* Whether the rule converts from the slot's outermost kind, rather than from one in its lists. */
static bool converts_own_kind(const cairn_slot *slot, const cairn_migration *rule) {
    const cairn_condition *from = rule->conditions.items;
    return rule->conditions.count && from->member == rule->member &&
           from->kinds & CAIRN_KIND_BIT(slot->kind);
}

static bool holds(const cairn_branch *branch, const cairn_condition *condition) {
    bool is_listed = false;
    switch (condition->test) {
    case CAIRN_TEST_HAS:
        return has_saved(branch, condition->member);
    case CAIRN_TEST_LACKS:
        return branch->form && !has_saved(branch, condition->member);
    case CAIRN_TEST_IS:
        return is_among(slot_of(branch, condition->member), condition->kinds);
    default:
        for (size_t i = 0; i < condition->cids.count; i++) {
            const char *cid = condition->cids.items[i];
            is_listed = is_listed || strncmp(branch->saved_cid, cid, strlen(cid)) == 0;
        }
        return is_listed;
    }
}

/* A member that a function both takes and gives is a sign of old data only if all of them are. */
static bool has_inputs(const cairn_branch *branch, const cairn_migration *rule) {
    size_t taken = 0;
    size_t given_back = 0;
    size_t present = 0;
    for (size_t i = 0; i < rule->inputs.count; i++) {
        const char *name = rule->inputs.items[i];
        bool is_output = false;
        for (size_t j = 0; rule->verb == CAIRN_VERB_CALL && j < rule->outputs.count; j++) {
            is_output = is_output || strcmp(name, rule->outputs.items[j]) == 0;
        }
        given_back += is_output;
        present += has_saved(branch, name);
        taken += !is_output && has_saved(branch, name);
    }
    return given_back == rule->inputs.count ? present : taken;
}

static bool finds_its_member(const cairn_branch *branch, const cairn_migration *rule) {
    const cairn_slot *slot = slot_of(branch, rule->member);
    switch (rule->verb) {
    case CAIRN_VERB_RENAME:
        /* Constants, and the members of a union, may be merged. */
        return slot && (!rule->member || branch->form != CAIRN_KIND_STRUCT ||
                        !has_saved(branch, rule->target));
    case CAIRN_VERB_DROP:
        return slot;
    case CAIRN_VERB_DEFAULT:
        return branch->form == CAIRN_KIND_STRUCT && !slot;
    case CAIRN_VERB_CONVERT:
        return slot && slot->layout &&
               (!slot->kind || converts_own_kind(slot, rule) ||
                !is_among(slot, CAIRN_KIND_BIT(rule->kind)));
    case CAIRN_VERB_SCALE:
        return slot && slot->layout &&
               (!rule->from_unit || !slot->kind ||
                cairn_bytes_equal(cairn_text(slot->unit), cairn_text(rule->from_unit)));
    case CAIRN_VERB_SPLIT:
        return branch->form == CAIRN_KIND_STRUCT &&
               (rule->member ? has_saved(branch, rule->member) : has_inputs(branch, rule));
    default:
        return rule->inputs.count ? branch->form == CAIRN_KIND_STRUCT && has_inputs(branch, rule)
                                  : branch->whole.kind != CAIRN_KIND_NONE;
    }
}

bool cairn_branch_matches(const cairn_branch *branch, const cairn_migration *rule) {
    bool matches = finds_its_member(branch, rule);
    for (size_t i = 0; matches && i < rule->conditions.count; i++) {
        matches = holds(branch, &rule->conditions.items[i]);
    }
    return matches;
}

/* ---- Applying a rule ---- */

static cairn_status rename_slots(cairn_trace *trace, cairn_branch *branch,
                                 const cairn_migration *rule) {
    if (strcmp(rule->member, rule->target) == 0) {
        return CAIRN_OK;
    }
    cairn_slot *replaced = cairn_branch_find_slot(branch, rule->target);
    if (replaced && replaced->is_default) {
        replaced->taken_by = rule;
    }
    for (cairn_slot *slot; (slot = cairn_branch_find_slot(branch, rule->member)) != NULL;) {
        slot->name = rule->target;
        slot->named_by = rule;
        REQUIRE(trace, index_slot(trace, branch, slot));
    }
    return CAIRN_OK;
}

static cairn_status drop_slots(cairn_trace *trace, cairn_branch *branch,
                               const cairn_migration *rule) {
    for (cairn_slot *slot; (slot = cairn_branch_find_slot(branch, rule->member)) != NULL;) {
        slot->taken_by = rule;
        cairn_recipe_step step = {.action = CAIRN_ACTION_DROP, .from = slot->cell, .rule = rule};
        REQUIRE(trace, !slot->layout || slot->is_default || cairn_trace_add_step(trace, step));
    }
    return CAIRN_OK;
}

static cairn_status add_default(cairn_trace *trace, cairn_branch *branch,
                                const cairn_migration *rule) {
    cairn_slot slot = loose_slot(rule->member, rule);
    slot.is_default = true;
    REQUIRE(trace, cairn_trace_add_cell(trace, &slot.cell) && add_slot(trace, branch, slot));
    cairn_recipe_step step = {
        .action = CAIRN_ACTION_LITERAL, .to = slot.cell, .value = rule->literal};
    REQUIRE(trace, cairn_trace_add_step(trace, step));
    return CAIRN_OK;
}

/* The same lists around a primitive of another kind. NULL when there is no memory. */
static const cairn_layout *with_leaf(cairn_arena *arena, const cairn_layout *layout,
                                     cairn_kind kind) {
    const cairn_layout *shape = cairn_layout_saved_as(layout);
    if (!cairn_kind_is_list(shape->kind)) {
        return cairn_layout_of_kind(kind);
    }
    cairn_layout list = {CAIRN_LAYOUT_SIZES, .kind = shape->kind, .count = shape->count,
                         .element = with_leaf(arena, shape->element, kind)};
    cairn_layout *normal = cairn_arena_allocate(arena, 1, sizeof *normal);
    return list.element && normal &&
                   cairn_layout_normalize(arena, &list, NULL, NULL, normal, NULL) == CAIRN_OK
               ? normal
               : NULL;
}

/* Adds a step that makes the slot's value one of the layout `to`. */
static cairn_status recast(cairn_trace *trace, const cairn_branch *branch, cairn_slot *slot,
                           const cairn_layout *to, const cairn_migration *rule) {
    cairn_conversion job = {slot->layout, to,   branch->path,
                            slot->name,   rule, rule->verb == CAIRN_VERB_SCALE ? rule : NULL};
    cairn_recipe_step step = {
        .action = CAIRN_ACTION_CONVERT, .from = slot->cell, .member = slot->name};
    REQUIRE(trace, to && cairn_trace_add_cell(trace, &step.to));
    /* The rules of the whole value are those that are being followed. */
    cairn_status status =
        slot->name ? cairn_converter_compile(trace->migrator, job, &step.converter)
                   : cairn_converter_compile_settled(trace->migrator, job, NULL, &step.converter);
    if (status != CAIRN_OK) {
        return cairn_error_in_migration(trace->migrator->error, status, rule, rule->member_column);
    }
    slot->cell = step.to;
    slot->layout = to;
    REQUIRE(trace, cairn_trace_add_step(trace, step));
    return CAIRN_OK;
}

/* Only a primitive kind says all that a value is. Any other change waits for today's layout. */
static cairn_status convert_slot(cairn_trace *trace, cairn_branch *branch, cairn_slot *slot,
                                 const cairn_migration *rule) {
    bool is_of_elements = cairn_kind_is_list(slot->kind) && cairn_kind_is_primitive(rule->kind) &&
                          !converts_own_kind(slot, rule);
    const cairn_layout *leaf = cairn_layout_of_kind(rule->kind);
    if (is_of_elements) {
        leaf = with_leaf(&trace->migrator->arena, slot->layout, rule->kind);
        CAIRN_TRY(recast(trace, branch, slot, leaf, rule));
    } else if (leaf && slot->kind && (slot->name || !branch->form)) {
        CAIRN_TRY(recast(trace, branch, slot, leaf, rule));
    }
    slot->kind = is_of_elements ? slot->kind : rule->kind;
    slot->licence = rule;
    return CAIRN_OK;
}

static cairn_status scale_slot(cairn_trace *trace, cairn_branch *branch, cairn_slot *slot,
                               const cairn_migration *rule) {
    slot->unit = rule->to_unit ? rule->to_unit : slot->unit;
    if (rule->times == rule->over && rule->plus == 0) {
        return CAIRN_OK;
    }
    slot->licence =
        slot->licence && slot->licence->verb == CAIRN_VERB_CONVERT ? slot->licence : rule;
    return recast(trace, branch, slot,
                  with_leaf(&trace->migrator->arena, slot->layout, CAIRN_KIND_F64), rule);
}

static cairn_status follow(cairn_trace *trace, cairn_branch *branch, size_t end);

/* The member's own rules up to this one come first, since it is a value of that type until now. */
static cairn_status promote(cairn_trace *trace, const cairn_branch *source, cairn_branch *branch,
                            const cairn_migration *rule) {
    cairn_migrator *migrator = trace->migrator;
    cairn_slot *slot = cairn_branch_find_slot(source, rule->member);
    branch->whole = *slot;
    branch->whole.name = NULL;
    branch->saved = slot->layout;
    branch->path = cairn_id_is_none(&slot->layout->id)
                       ? cairn_migrator_join(migrator, source->path, slot->name)
                       : migrator->path_of(migrator->context, slot->layout, NULL);
    slot->taken_by = rule;
    REQUIRE(trace, !migrator->lender.failed && note_saved_layout(migrator, branch) &&
                       open_slots(trace, branch));
    CAIRN_TRY(follow(trace, branch, cairn_migration_number(migrator->migrations, rule)));
    branch->dropped_by = NULL;
    return CAIRN_OK;
}

static cairn_status take_members(cairn_trace *trace, const cairn_branch *source,
                                 cairn_branch *branch, const cairn_migration *rule) {
    branch->form = CAIRN_KIND_STRUCT;
    branch->whole = source->whole;
    branch->saved = source->saved;
    memcpy(branch->saved_cid, source->saved_cid, sizeof branch->saved_cid);
    for (size_t i = 0; i < rule->inputs.count; i++) {
        cairn_slot *slot = cairn_branch_find_slot(source, rule->inputs.items[i]);
        if (!slot) {
            continue;
        }
        cairn_slot moved = *slot;
        moved.name = rule->outputs.items[i];
        moved.named_by = rule;
        slot->taken_by = rule;
        slot->went_to = branch;
        slot->went_at = branch->slots.count;
        REQUIRE(trace, add_slot(trace, branch, moved));
    }
    return CAIRN_OK;
}

static cairn_status split(cairn_trace *trace, cairn_branch *source, const cairn_migration *rule) {
    cairn_branch *branch = cairn_arena_allocate(&trace->migrator->arena, 1, sizeof *branch);
    REQUIRE(trace, branch);
    trace->last->next = branch;
    trace->last = branch;
    source->is_split = true;
    CAIRN_TRY(rule->member ? promote(trace, source, branch, rule)
                           : take_members(trace, source, branch, rule));
    branch->path = rule->target;
    branch->moved_by = rule;
    branch->next_rule = source->next_rule;
    return CAIRN_OK;
}

static cairn_status find_function(const cairn_migrator *migrator, const cairn_migration *rule,
                                  const cairn_migration_function **function) {
    cairn_suggestion hint = {.typed = cairn_text(rule->target)};
    for (size_t i = 0; i < migrator->migrations->functions.count; i++) {
        *function = &migrator->migrations->functions.items[i];
        if (strcmp((*function)->name, rule->target) == 0) {
            return CAIRN_OK;
        }
        cairn_suggestion_offer(&hint, (*function)->name);
    }
    cairn_error_set(migrator->error, CAIRN_ERROR_NOT_FOUND, "the program supplies no function '%s'",
                    rule->target);
    cairn_suggestion_add_to(&hint, migrator->error);
    return cairn_error_in_migration(migrator->error, CAIRN_ERROR_NOT_FOUND, rule,
                                    rule->target_column);
}

/* Adds the steps that put the branch's value in `*cell` as an `any`, which cannot hold blobs. */
static cairn_status gather(cairn_trace *trace, cairn_branch *branch, const cairn_migration *rule,
                           uint32_t *cell) {
    const cairn_layout *any = cairn_layout_of_kind(CAIRN_KIND_ANY);
    if (branch->form != CAIRN_KIND_STRUCT && branch->form != CAIRN_KIND_UNION) {
        CAIRN_TRY(recast(trace, branch, &branch->whole, any, rule));
        *cell = branch->whole.cell;
        return CAIRN_OK;
    }
    cairn_recipe_step step = {.action = CAIRN_ACTION_PACK};
    cairn_recipe_field *fields =
        cairn_arena_allocate(&trace->migrator->arena, branch->slots.count, sizeof *fields);
    REQUIRE(trace, fields && cairn_trace_add_cell(trace, &step.to));
    for (size_t i = 0; i < branch->slots.count; i++) {
        const cairn_slot *slot = &branch->slots.items[i];
        if (slot->name && !slot->taken_by &&
            !cairn_layout_holds(slot->layout, CAIRN_KIND_BIT(CAIRN_KIND_BLOB))) {
            cairn_recipe_field *field = &fields[step.field_count++];
            cairn_conversion job = {.from = slot->layout, .to = any, .licence = rule};
            *field = (cairn_recipe_field){.name = slot->name, .cell = slot->cell};
            CAIRN_TRY(
                cairn_converter_compile_settled(trace->migrator, job, NULL, &field->converter));
        }
    }
    step.fields = cairn_trace_sort_fields(trace, fields, step.field_count);
    REQUIRE(trace, step.fields && cairn_trace_add_step(trace, step));
    *cell = step.to;
    return CAIRN_OK;
}

static void take_slots(cairn_branch *branch, const cairn_words *names,
                       const cairn_migration *rule) {
    for (size_t i = 0; i < names->count; i++) {
        cairn_slot *slot = cairn_branch_find_slot(branch, names->items[i]);
        if (slot) {
            slot->taken_by = rule;
        }
    }
}

static cairn_status call(cairn_trace *trace, cairn_branch *branch, const cairn_migration *rule) {
    cairn_recipe_step step = {.action = CAIRN_ACTION_CALL};
    CAIRN_TRY(find_function(trace->migrator, rule, &step.function));
    CAIRN_TRY(gather(trace, branch, rule, &step.from));
    REQUIRE(trace, cairn_trace_add_cell(trace, &step.to) && cairn_trace_add_step(trace, step));
    if (!rule->inputs.count) {
        branch->whole = loose_slot(NULL, rule);
        branch->whole.cell = step.to;
        branch->form = CAIRN_KIND_NONE;
        branch->slots.count = 0;
        branch->slots_by_name = (cairn_index){0};
        return CAIRN_OK;
    }
    take_slots(branch, &rule->inputs, rule);
    take_slots(branch, &rule->outputs, rule);
    size_t first = branch->slots.count;
    for (size_t i = 0; i < rule->outputs.count; i++) {
        const char *name = rule->outputs.items[i];
        REQUIRE(trace, cairn_branch_find_slot(branch, name) ||
                           add_slot(trace, branch, loose_slot(name, rule)));
    }
    REQUIRE(trace, unpack(trace, branch, step.to, first));
    return CAIRN_OK;
}

/* The rule's subject is the branch or an ancestor of it. */
static cairn_status move(cairn_trace *trace, cairn_branch *branch, const cairn_migration *rule) {
    cairn_buffer path = {.allocator = trace->migrator->lent};
    cairn_buffer_append_text(&path, rule->target);
    cairn_buffer_append_text(&path, branch->path + strlen(rule->subject));
    branch->path = cairn_buffer_terminate(&path);
    branch->moved_by = rule;
    if (path.size > CAIRN_MAX_NAME_SIZE) {
        cairn_error_set(trace->migrator->error, CAIRN_ERROR_LIMIT,
                        "the new path is longer than %d bytes", CAIRN_MAX_NAME_SIZE);
        return cairn_error_in_migration(trace->migrator->error, CAIRN_ERROR_LIMIT, rule,
                                        rule->target_column);
    }
    return cairn_buffer_status(&path, trace->migrator->error);
}

static cairn_status apply(cairn_trace *trace, cairn_branch *branch, const cairn_migration *rule) {
    cairn_slot *slot = rule->member ? cairn_branch_find_slot(branch, rule->member) : &branch->whole;
    switch (rule->verb) {
    case CAIRN_VERB_RENAME:
        return rule->member ? rename_slots(trace, branch, rule) : move(trace, branch, rule);
    case CAIRN_VERB_DROP:
        branch->dropped_by = rule->member ? NULL : rule;
        return rule->member ? drop_slots(trace, branch, rule) : CAIRN_OK;
    case CAIRN_VERB_DEFAULT:
        return add_default(trace, branch, rule);
    case CAIRN_VERB_CONVERT:
        return convert_slot(trace, branch, slot, rule);
    case CAIRN_VERB_SCALE:
        return scale_slot(trace, branch, slot, rule);
    case CAIRN_VERB_SPLIT:
        return split(trace, branch, rule);
    default:
        return call(trace, branch, rule);
    }
}

static void speak_for(const cairn_branch *branch, const char *member) {
    cairn_slot *slot = member ? cairn_branch_find_slot(branch, member) : NULL;
    if (slot) {
        slot->is_spoken_for = true;
    }
}

static cairn_status follow(cairn_trace *trace, cairn_branch *branch, size_t end) {
    const cairn_migrations *migrations = trace->migrator->migrations;
    while (!branch->dropped_by) {
        const cairn_migration *rule =
            cairn_migrations_next(migrations, branch->path, branch->next_rule);
        if (!rule || cairn_migration_number(migrations, rule) >= end) {
            break;
        }
        branch->next_rule = cairn_migration_number(migrations, rule) + 1;
        speak_for(branch, rule->member);
        for (size_t i = 0; i < rule->inputs.count; i++) {
            speak_for(branch, rule->inputs.items[i]);
        }
        CAIRN_TRY(cairn_branch_matches(branch, rule) ? apply(trace, branch, rule) : CAIRN_OK);
    }
    return CAIRN_OK;
}

cairn_status cairn_trace_follow(cairn_trace *trace) {
    for (cairn_branch *branch = &trace->first; branch; branch = branch->next) {
        CAIRN_TRY(follow(trace, branch, SIZE_MAX));
    }
    return CAIRN_OK;
}
