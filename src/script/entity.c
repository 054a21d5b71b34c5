/* Making the entity that a statement declares, with all that its first line gives it. */
#include "script/entity.h"

#include "base/suggest.h"
#include "script/addition.h"
#include "script/code.h"
#include "script/expression.h"
#include "script/lookup.h"
#include "script/meta.h"
#include "script/part.h"
#include "script/text.h"

static bool is_word(const cairn_expression *name, const char *word) {
    return name->kind == CAIRN_EXPRESSION_NAME && name->as.name &&
           cairn_bytes_equal(name->as.name->spelling, cairn_text(word));
}

cairn_status cairn_ensure_path(cairn_run *run, cairn_entity parent, const cairn_name *path,
                               cairn_entity *entity) {
    for (*entity = parent; path; path = path->rest) {
        CAIRN_TRY_WORLD(run, cairn_entity_ensure_child(run->world, *entity, path->word, entity));
    }
    return CAIRN_OK;
}

static bool has_unnamed_step(const cairn_run *run, cairn_entity entity) {
    while (entity && cairn_entity_name(run->world, entity)) {
        entity = cairn_entity_parent(run->world, entity);
    }
    return entity != 0;
}

/* Flecs reads `$a {}` as `"$a" {}`, a path below the scope. If that has an unnamed entity in it,
 * it leads to the variable's entity itself. Returns the name to declare, which may be `text`. */
static const cairn_expression *name_to_declare(const cairn_run *run, const cairn_expression *name,
                                               cairn_expression *text) {
    bool is_text = name && name->kind == CAIRN_EXPRESSION_INTERPOLATED;
    const cairn_expression *piece = is_text ? name->as.first : name;
    if (!piece || piece->kind != CAIRN_EXPRESSION_VARIABLE || piece->next) {
        return name;
    }
    const cairn_variable *variable = cairn_run_variable(run, piece->as.name);
    if (variable && variable->value.layout->kind == CAIRN_KIND_ENTITY &&
        has_unnamed_step(run, *(const cairn_entity *)variable->value.data)) {
        return piece;
    }
    *text = (cairn_expression){
        .kind = CAIRN_EXPRESSION_INTERPOLATED, .offset = name->offset, .as.first = piece};
    return text;
}

static cairn_status find_or_make(cairn_run *run, const cairn_expression *name,
                                 cairn_entity *entity) {
    const cairn_name *path = NULL;
    if (name && name->kind == CAIRN_EXPRESSION_INTERPOLATED) {
        CAIRN_TRY(cairn_evaluate_path(run, name, &path));
        name = path ? name : NULL;
    } else if (name && name->kind == CAIRN_EXPRESSION_NAME) {
        path = name->as.name;
    }
    if (!name) {
        run->made_unnamed = true;
        CAIRN_TRY_WORLD(run, cairn_entity_new_child(run->world, run->scope.parent, entity));
        return CAIRN_OK;
    }
    if (cairn_is_id_reference(name)) {
        CAIRN_TRY(cairn_declare_by_id(run, name, entity));
    } else if (name->kind == CAIRN_EXPRESSION_ROOTED) {
        CAIRN_TRY(cairn_ensure_path(run, 0, name->as.name, entity));
    } else if (path) {
        CAIRN_TRY(cairn_ensure_path(run, run->scope.parent, path, entity));
    } else {
        CAIRN_TRY(cairn_evaluate_reference(run, name, entity));
    }
    if (!cairn_part_is_owned(run->world, *entity, (cairn_part){CAIRN_MODULE, 0})) {
        CAIRN_TRY(cairn_claim(run, *entity));
    }
    return CAIRN_OK;
}

/* Of nested scopes of one relationship, only the innermost counts. */
static bool is_superseded(const cairn_run *run, size_t index) {
    const cairn_shared_part *shared = &run->shared_parts.items[index];
    for (size_t i = index + 1; shared->is_from_pair_scope && i < run->shared_parts.count; i++) {
        const cairn_shared_part *inner = &run->shared_parts.items[i];
        if (inner->is_from_pair_scope) {
            return inner->part.component == shared->part.component;
        }
    }
    return false;
}

cairn_status cairn_declare_bare_entity(cairn_run *run, const cairn_expression *name,
                                       cairn_entity *entity) {
    CAIRN_TRY(cairn_run_spend(run, CAIRN_BUDGET_STEPS, CAIRN_STEPS_PER_ENTITY));
    CAIRN_TRY(find_or_make(run, name, entity));
    cairn_entity instance = run->frame.instance;
    if (instance &&
        (name ? cairn_entity_parent(run->world, *entity) : run->scope.parent) == instance) {
        return cairn_maker_set(run, (cairn_maker){*entity, run->frame.definition->props});
    }
    return CAIRN_OK;
}

cairn_status cairn_declare_entity(cairn_run *run, const cairn_expression *name, uint32_t offset,
                                  cairn_entity *entity) {
    CAIRN_TRY(cairn_declare_bare_entity(run, name, entity));
    for (size_t i = run->frame.first_shared_part; i < run->shared_parts.count; i++) {
        CAIRN_TRY(cairn_run_spend(run, CAIRN_BUDGET_STEPS, CAIRN_STEPS_PER_STATEMENT));
        cairn_shared_part shared = run->shared_parts.items[i];
        if (shared.value.data) {
            CAIRN_TRY(cairn_part_copy(run, *entity, shared.part, shared.value));
        } else if (!is_superseded(run, i)) {
            CAIRN_TRY(cairn_part_apply(run, *entity, shared.part, shared.deferred, offset));
        }
    }
    return CAIRN_OK;
}

/* ---- Kinds ---- */

cairn_status cairn_evaluate_kind(cairn_run *run, const cairn_expression *name, cairn_part *kind) {
    *kind = (cairn_part){run->scope.default_kind, 0};
    if (!name) {
        return CAIRN_OK;
    }
    if (is_word(name, "prefab")) {
        kind->component = CAIRN_PREFAB;
    } else if (is_word(name, "slot")) {
        *kind = (cairn_part){CAIRN_SLOT_OF, run->scope.parent};
        if (!kind->target) {
            return CAIRN_RUN_FAIL(run, "a slot must be inside a prefab");
        }
    } else if (is_word(name, "assembly") && !cairn_find_in_scope(run, name->as.name, NULL)) {
        return CAIRN_RUN_FAIL(run, "'assembly' is from Flecs 3; write 'template'");
    } else {
        return cairn_evaluate_reference(run, name, &kind->component);
    }
    return CAIRN_OK;
}

static cairn_entity default_kind_inside(const cairn_run *run, cairn_entity kind) {
    const cairn_entity *words = run->words;
    if (kind == words[CAIRN_WORD_STRUCT] || kind == words[CAIRN_WORD_MEMBER]) {
        return words[CAIRN_WORD_MEMBER];
    }
    if (kind == words[CAIRN_WORD_ENUM] || kind == words[CAIRN_WORD_BITMASK]) {
        return words[CAIRN_WORD_CONSTANT];
    }
    const cairn_entity *stated =
        kind ? cairn_get(run->world, kind, words[CAIRN_WORD_DEFAULT_CHILD]) : NULL;
    return stated ? *stated : 0;
}

static cairn_status add_base(cairn_run *run, cairn_entity entity, cairn_entity kind,
                             const cairn_expression *base) {
    if (kind == run->words[CAIRN_WORD_STRUCT]) {
        return cairn_meta_inherit(run, entity, base);
    }
    cairn_part is_a = {CAIRN_IS_A, 0};
    CAIRN_TRY(cairn_evaluate_reference(run, base, &is_a.target));
    return cairn_part_apply(run, entity, is_a, NULL, base->offset);
}

/* A kind's value starts from zero, whatever the entity had or inherits. */
static cairn_status assign_kind(cairn_run *run, cairn_entity entity, cairn_part kind,
                                const cairn_expression *expression) {
    if (cairn_part_is_consumed(run, kind)) {
        return cairn_part_apply(run, entity, kind, expression, expression->offset);
    }
    size_t temporaries = run->temporaries.count;
    cairn_typed value;
    CAIRN_TRY(cairn_part_prepare(run, 0, kind, expression, &value));
    CAIRN_TRY(cairn_part_move(run, entity, kind, value));
    cairn_run_release(run, temporaries);
    return CAIRN_OK;
}

/* ---- Annotations ---- */

static const struct doc_annotation {
    const char *keyword;
    cairn_word target;
} doc_annotations[] = {{"brief", CAIRN_WORD_BRIEF}, {"color", CAIRN_WORD_COLOR},
                       {"name", CAIRN_WORD_NAME},   {"detail", CAIRN_WORD_DETAIL},
                       {"link", CAIRN_WORD_LINK},   {"uuid", CAIRN_WORD_UUID}};

/* The world stores a hierarchy in one way, so `@tree` counts only for the children of prefabs. */
static cairn_status choose_tree(cairn_run *run, const char *text) {
    if (strcmp(text, "Parent") != 0 && strcmp(text, "ChildOf") != 0) {
        return CAIRN_RUN_FAIL(run, "@tree takes 'Parent' or 'ChildOf', not '%s'", text);
    }
    run->scope.has_parent_tree = strcmp(text, "Parent") == 0;
    return CAIRN_OK;
}

static cairn_status annotate(cairn_run *run, cairn_entity entity,
                             const cairn_statement *annotation) {
    const char *text = annotation->value->as.text;
    for (size_t i = 0; i < CAIRN_COUNT(doc_annotations); i++) {
        if (is_word(annotation->subject, doc_annotations[i].keyword)) {
            CAIRN_TRY_WORLD(run,
                            cairn_set_pair(run->world, entity, run->words[CAIRN_WORD_DESCRIPTION],
                                           run->words[doc_annotations[i].target],
                                           (const void *)&text, sizeof text));
            return CAIRN_OK;
        }
    }
    if (is_word(annotation->subject, "tree")) {
        return choose_tree(run, text);
    }
    cairn_suggestion hint = {.typed = annotation->subject->as.name->word};
    for (size_t i = 0; i < CAIRN_COUNT(doc_annotations); i++) {
        cairn_suggestion_offer(&hint, doc_annotations[i].keyword);
    }
    cairn_error_set(run->error, CAIRN_ERROR_SCRIPT, "unknown annotation '%.*s'",
                    CAIRN_SPELL(hint.typed));
    cairn_suggestion_add_to(&hint, run->error);
    return CAIRN_ERROR_SCRIPT;
}

cairn_status cairn_annotate(cairn_run *run, cairn_entity entity, const cairn_statement *annotations,
                            const cairn_statement *statement) {
    for (; annotations != statement; annotations = annotations->next) {
        CAIRN_TRY_AT(run, annotations->offset, annotate(run, entity, annotations));
    }
    return CAIRN_OK;
}

cairn_status cairn_open_entity(cairn_run *run, const cairn_statement *annotations,
                               const cairn_statement *statement, cairn_scope *inside) {
    cairn_part kind;
    cairn_entity entity = 0;
    cairn_expression text;
    CAIRN_TRY(cairn_evaluate_kind(run, statement->object, &kind));
    CAIRN_TRY(cairn_declare_entity(run, name_to_declare(run, statement->subject, &text),
                                   statement->offset, &entity));
    if (run->unnamed_log && cairn_declares_unnamed(statement) &&
        run->frame.file == run->files.items[0]) {
        CAIRN_TRY(
            CAIRN_RUN_PUSH(run, run->unnamed_log, (cairn_unnamed){entity, statement->offset}));
    }
    if (kind.component) {
        CAIRN_TRY(cairn_part_apply(run, entity, kind, NULL, statement->offset));
    }
    for (const cairn_expression *base = statement->bases; base; base = base->next) {
        CAIRN_TRY_AT(run, base->offset, add_base(run, entity, kind.component, base));
    }
    if (statement->value) {
        CAIRN_TRY(assign_kind(run, entity, kind, statement->value));
    }
    if (run->scope.has_parent_tree && !run->frame.instance &&
        cairn_has(run->world, run->scope.parent, CAIRN_PREFAB)) {
        run->code->has_parent_trees = true;
        CAIRN_TRY(cairn_maker_set(run, (cairn_maker){entity, CAIRN_PREFAB}));
    }
    CAIRN_TRY(cairn_annotate(run, entity, annotations, statement));
    *inside = (cairn_scope){.parent = entity,
                            .owner = entity,
                            .owner_kind = kind.component,
                            .has_parent_tree = run->scope.has_parent_tree,
                            .default_kind = default_kind_inside(run, kind.component),
                            .first_variable = run->variables.count};
    return CAIRN_OK;
}
