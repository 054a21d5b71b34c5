/* Giving an entity the tags, pairs and values that a script states. */
#include "script/part.h"

#include "schema/layout.h"
#include "schema/lifetime.h"
#include "script/draft.h"
#include "script/expression.h"
#include "script/initializer.h"
#include "script/instance.h"
#include "script/lookup.h"
#include "script/meta.h"

/* Where a relationship's target is looked for before the usual places, or zero. */
static cairn_entity home_of_targets(const cairn_run *run, cairn_entity relationship) {
    if (relationship == CAIRN_MERGE || relationship == CAIRN_SYNC) {
        return run->words[CAIRN_WORD_SYNC];
    }
    cairn_part one_of = {run->words[CAIRN_WORD_ONE_OF], 0};
    cairn_entity stated = 0;
    if (cairn_targets(run->world, relationship, one_of.component, &stated, 1)) {
        return stated;
    }
    const cairn_layout *layout = cairn_type_layout(run->world, relationship);
    bool is_enum = layout && layout->kind == CAIRN_KIND_ENUM;
    return is_enum || cairn_part_is_owned(run->world, relationship, one_of) ? relationship : 0;
}

cairn_status cairn_part_evaluate(cairn_run *run, const cairn_statement *statement,
                                 cairn_part *part) {
    const cairn_expression *target = statement->object;
    *part = (cairn_part){0};
    CAIRN_TRY(cairn_evaluate_reference(run, statement->subject, &part->component));
    if (!target) {
        return CAIRN_OK;
    }
    CAIRN_TRY(cairn_draft_declare(run, part->component));
    cairn_entity home = home_of_targets(run, part->component);
    if (home && target->kind == CAIRN_EXPRESSION_NAME) {
        part->target = cairn_find_below(run, home, target->as.name);
    }
    return part->target ? CAIRN_OK : cairn_evaluate_reference(run, target, &part->target);
}

/* The word of a consumed part, or CAIRN_WORD_COUNT. */
static cairn_word consumed_word(const cairn_run *run, cairn_part part) {
    if (part.target) {
        if (part.component == run->words[CAIRN_WORD_CHILD_OF]) {
            return CAIRN_WORD_CHILD_OF;
        }
        if (part.component == run->words[CAIRN_WORD_IDENTIFIER]) {
            return CAIRN_WORD_IDENTIFIER;
        }
        return part.component == run->words[CAIRN_WORD_CONSTANT] ? CAIRN_WORD_CONSTANT
                                                                 : CAIRN_WORD_COUNT;
    }
    for (unsigned word = 0; word <= CAIRN_WORD_PARENT; word++) {
        if (part.component == run->words[word]) {
            return (cairn_word)word;
        }
    }
    return CAIRN_WORD_COUNT;
}

bool cairn_part_is_consumed(const cairn_run *run, cairn_part part) {
    return consumed_word(run, part) != CAIRN_WORD_COUNT;
}

static cairn_status fail_not_component(cairn_run *run, cairn_part part) {
    const char *first = cairn_run_name_of(run, part.component);
    if (part.target) {
        return CAIRN_RUN_FAIL(run, "the pair (%s, %s) is not a component, so it takes no value",
                              first, cairn_run_name_of(run, part.target));
    }
    return CAIRN_RUN_FAIL(run, "'%s' is not a component, so it takes no value", first);
}

static cairn_status declare_types(cairn_run *run, cairn_part part) {
    if (run->undeclared_count) {
        CAIRN_TRY(cairn_draft_declare(run, part.component));
        CAIRN_TRY(cairn_draft_declare(run, part.target));
    }
    return CAIRN_OK;
}

cairn_status cairn_part_prepare(cairn_run *run, cairn_entity entity, cairn_part part,
                                const cairn_expression *expression, cairn_typed *value) {
    CAIRN_TRY(declare_types(run, part));
    cairn_part type = {cairn_part_type(run->world, part), 0};
    const cairn_layout *layout = cairn_type_layout(run->world, type.component);
    if (!layout) {
        return fail_not_component(run, part);
    }
    const void *old = entity && expression->names_member
                          ? cairn_get_pair(run->world, entity, part.component, part.target)
                          : NULL;
    const cairn_definition *definition = old ? NULL : cairn_template_of(run, type);
    CAIRN_TRY(
        cairn_run_temporary_copy(run, layout, definition ? definition->defaults.data : old, value));
    bool is_empty = expression->kind == CAIRN_EXPRESSION_OBJECT && !expression->as.first;
    return definition && is_empty ? CAIRN_OK : cairn_assign(run, expression, *value);
}

cairn_status cairn_part_move(cairn_run *run, cairn_entity entity, cairn_part part,
                             cairn_typed value) {
    if (cairn_layout_is_flat(value.layout)) {
        CAIRN_TRY_WORLD(run,
                        cairn_part_put(run->world, entity, part, value.data, value.layout->size));
        return cairn_template_follow_set(run, entity, part);
    }
    void *place = NULL;
    CAIRN_TRY_WORLD(run, cairn_part_ensure(run->world, entity, part, &place));
    if (!place) {
        return fail_not_component(run, part);
    }
    cairn_value_destroy(run->allocator, value.layout, place);
    cairn_value_move(value.layout, place, value.data);
    /* The temporary is still to be destroyed. */
    memset(value.data, 0, value.layout->size);
    return cairn_value_prepare(run->allocator, value.layout, value.data)
               ? cairn_template_follow_set(run, entity, part)
               : CAIRN_FAIL_MEMORY(run->error);
}

cairn_status cairn_part_copy(cairn_run *run, cairn_entity entity, cairn_part part,
                             cairn_typed value) {
    CAIRN_TRY(cairn_run_spend_on(run, value.layout, value.data));
    CAIRN_TRY_WORLD(run, cairn_set_pair(run->world, entity, part.component, part.target, value.data,
                                        value.layout->size));
    return cairn_template_follow_set(run, entity, part);
}

static cairn_status state_id(cairn_run *run, cairn_entity entity, const cairn_expression *value) {
    cairn_typed text;
    CAIRN_TRY(cairn_run_temporary(run, cairn_layout_of_kind(CAIRN_KIND_STRING), &text));
    CAIRN_TRY(cairn_assign(run, value, text));
    const char *digits = *(char **)text.data;
    cairn_stated_id stated = {.entity = entity, .source = run->source, .offset = value->offset};
    if (!digits || !cairn_id_parse(digits, &stated.id) || cairn_id_is_none(&stated.id)) {
        return CAIRN_RUN_FAIL(run, "an id is a string of 32 hexadecimal digits, not all zero");
    }
    return CAIRN_RUN_PUSH(run, &run->stated_ids, stated);
}

/* In Flecs, Parent and Identifier are structs whose one member is `value`. */
static cairn_status evaluate_wrapped(cairn_run *run, const cairn_expression *expression,
                                     cairn_kind kind, cairn_typed *value) {
    CAIRN_TRY(cairn_run_temporary(run, cairn_layout_of_kind(kind), value));
    cairn_member member = {.name = "value", .layout = value->layout, .kind = kind};
    cairn_layout layout = *value->layout;
    layout.kind = CAIRN_KIND_STRUCT;
    layout.members = &member;
    layout.member_count = 1;
    size_t temporaries = run->temporaries.count;
    cairn_status status = cairn_assign(run, expression, (cairn_typed){&layout, value->data});
    cairn_run_release(run, temporaries); /* None may outlive the layout. */
    return status;
}

static cairn_status state_parent(cairn_run *run, cairn_entity entity,
                                 const cairn_expression *value) {
    cairn_typed parent;
    CAIRN_TRY(evaluate_wrapped(run, value, CAIRN_KIND_ENTITY, &parent));
    run->moved_entity = true;
    CAIRN_TRY_WORLD(run, cairn_entity_reparent(run->world, entity, *(cairn_entity *)parent.data));
    return CAIRN_OK;
}

/* The world has names, but no symbols or aliases. */
static cairn_status state_identifier(cairn_run *run, cairn_entity entity, cairn_entity kind,
                                     const cairn_expression *value) {
    cairn_typed text;
    CAIRN_TRY(evaluate_wrapped(run, value, CAIRN_KIND_STRING, &text));
    if (kind == run->words[CAIRN_WORD_NAME]) {
        run->moved_entity = true;
        CAIRN_TRY_WORLD(run, cairn_entity_rename(run->world, entity, *(char **)text.data));
    }
    return CAIRN_OK;
}

static cairn_status apply(cairn_run *run, cairn_entity entity, cairn_part part,
                          const cairn_expression *value, uint32_t offset) {
    /* Flecs has no such entity, so the author most likely takes it for one of their own. */
    if (entity == run->words[CAIRN_WORD_SYNC]) {
        return CAIRN_RUN_FAIL(run, "'sync' is built in, so no snapshot would keep its parts; give "
                                   "this entity another name or a parent");
    }
    cairn_word word = consumed_word(run, part);
    if (word == CAIRN_WORD_ID) {
        return value ? state_id(run, entity, value)
                     : CAIRN_RUN_FAIL(run, "sync.Id needs a string of 32 hexadecimal digits");
    }
    if (word == CAIRN_WORD_PARENT) {
        return value ? state_parent(run, entity, value)
                     : CAIRN_RUN_FAIL(run, "Parent needs a value, as in 'Parent: {ship}'");
    }
    if (word == CAIRN_WORD_IDENTIFIER) {
        return value ? state_identifier(run, entity, part.target, value) : CAIRN_OK;
    }
    if (word < CAIRN_WORD_ID) {
        return cairn_meta_apply(run, entity, word, value, offset);
    }
    if (value) {
        cairn_typed prepared;
        CAIRN_TRY(cairn_part_prepare(run, entity, part, value, &prepared));
        return cairn_part_move(run, entity, part, prepared);
    }
    if (word == CAIRN_WORD_CHILD_OF) {
        run->moved_entity = true;
        CAIRN_TRY_WORLD(run, cairn_entity_reparent(run->world, entity, part.target));
        return CAIRN_OK;
    }
    CAIRN_TRY(declare_types(run, part));
    const cairn_definition *definition = cairn_template_of(run, part);
    if (definition) {
        return cairn_template_add(run, entity, definition);
    }
    if (part.component == CAIRN_IS_A && part.target &&
        (run->code->template_count || run->code->has_parent_trees)) {
        return cairn_add_base(run, entity, part.target);
    }
    const cairn_layout *layout = cairn_type_layout(run->world, cairn_part_type(run->world, part));
    CAIRN_TRY(cairn_run_spend(run, CAIRN_BUDGET_MEMORY, layout ? layout->size : 0));
    CAIRN_TRY_WORLD(run, cairn_add_pair(run->world, entity, part.component, part.target));
    return CAIRN_OK;
}

cairn_status cairn_part_apply(cairn_run *run, cairn_entity entity, cairn_part part,
                              const cairn_expression *value, uint32_t offset) {
    size_t temporaries = run->temporaries.count;
    CAIRN_TRY_AT(run, offset, apply(run, entity, part, value, offset));
    cairn_run_release(run, temporaries);
    return CAIRN_OK;
}
