/* A short cut for small structs of numbers, which most of a scene's parts are. */
#include "script/plain.h"

#include "script/addition.h"
#include "script/code.h"
#include "script/entity.h"
#include "script/initializer.h"
#include "script/lookup.h"

enum {
    MOST_PARTS = 8
};

typedef union plain_value {
    uint8_t bytes[64];
    uint64_t integer;
    double real;
} plain_value;

/* Parts that are not yet in the world. Arithmetic reads no part, so none of it can tell. */
typedef struct pending {
    size_t count;
    cairn_plain_part parts[MOST_PARTS];
    const cairn_layout *layouts[MOST_PARTS];
    uint32_t offsets[MOST_PARTS];
    plain_value values[MOST_PARTS];
} pending;

static bool is_plain(const cairn_layout *layout) {
    for (size_t i = 0; i < layout->member_count; i++) {
        if (layout->members[i].kind == CAIRN_KIND_STRUCT) {
            return false;
        }
    }
    return layout->kind == CAIRN_KIND_STRUCT && layout->size <= sizeof(plain_value) &&
           cairn_layout_is_flat(layout);
}

/* NULL unless the type needs nothing of the language but the bytes of its value. */
static const cairn_layout *plain_layout_of(cairn_run *run, cairn_entity type) {
    cairn_plain_type *known = &run->plain_types[cairn_entity_index(type) % CAIRN_PLAIN_TYPE_SLOTS];
    if (CAIRN_UNLIKELY(known->type != type || known->epoch != run->code->epoch)) {
        const cairn_layout *layout = cairn_type_layout(run->world, type);
        bool fits = layout && is_plain(layout) && !cairn_definition_find(run->code, type);
        *known = (cairn_plain_type){type, run->code->epoch, fits ? layout : NULL};
    }
    return known->layout;
}

/* False unless the type is plain and new to the list. */
CAIRN_INLINE bool list_part(cairn_run *run, pending *self, cairn_entity type, uint32_t offset) {
    const cairn_layout *layout = plain_layout_of(run, type);
    size_t count = self->count;
    for (size_t i = 0; i < count; i++) {
        layout = self->parts[i].type == type ? NULL : layout;
    }
    if (!layout || count == MOST_PARTS) {
        return false;
    }
    self->parts[count] = (cairn_plain_part){type, {self->values[count].bytes, layout->size}};
    self->layouts[count] = layout;
    self->offsets[count] = offset;
    self->count++;
    return true;
}

/* Returns the first statement that it does not take. */
static const cairn_statement *list_statements(cairn_run *run, pending *self,
                                              const cairn_statement *at) {
    while (at && at->is_arithmetic && !cairn_is_added_statement(at) &&
           list_part(run, self, cairn_find_in_scope(run, at->subject->as.name, NULL), at->offset)) {
        at = at->next;
    }
    return at;
}

static bool list_shared_parts(cairn_run *run, pending *self, uint32_t offset) {
    for (size_t i = run->frame.first_shared_part; i < run->shared_parts.count; i++) {
        const cairn_shared_part *shared = &run->shared_parts.items[i];
        if (!shared->value.data || shared->part.target ||
            !list_part(run, self, shared->part.component, offset) ||
            shared->value.layout->size != self->parts[self->count - 1].value.size) {
            return false;
        }
        self->parts[self->count - 1].value.data = shared->value.data;
    }
    return true;
}

/* It spends what the statement and its initialiser do on the usual way. */
static cairn_status evaluate(cairn_run *run, cairn_entity owner, const cairn_statement *statement,
                             pending *self, size_t item) {
    const cairn_layout *layout = self->layouts[item];
    plain_value *value = &self->values[item];
    const void *old = statement->value->names_member
                          ? cairn_get(run->world, owner, self->parts[item].type)
                          : NULL;
    *value = (plain_value){{0}};
    if (old) {
        memcpy(value, old, layout->size);
    }
    CAIRN_TRY(cairn_run_spend(run, CAIRN_BUDGET_STEPS, CAIRN_STEPS_PER_STATEMENT + 2));
    CAIRN_TRY(cairn_run_spend(run, CAIRN_BUDGET_MEMORY, layout->size));
    return cairn_assign_members(run, statement->value, (cairn_typed){layout, value});
}

static cairn_status put(cairn_run *run, cairn_entity owner, const cairn_plain_part *part) {
    CAIRN_TRY_WORLD(run, cairn_part_put(run->world, owner, (cairn_part){part->type, 0},
                                        part->value.data, part->value.size));
    return cairn_run_check_entities(run);
}

/* The parts from `first` on are those of the statements. */
static cairn_status give_parts(cairn_run *run, cairn_entity owner, pending *self, size_t first,
                               const cairn_statement *statement) {
    for (size_t i = first; i < self->count; i++, statement = statement->next) {
        CAIRN_TRY_AT(run, statement->offset, evaluate(run, owner, statement, self, i));
    }
    if (self->count && !cairn_parts_try_gain(run->world, owner, self->parts, self->count)) {
        for (size_t i = 0; i < self->count; i++) {
            CAIRN_TRY_AT(run, self->offsets[i], put(run, owner, &self->parts[i]));
        }
    }
    return CAIRN_OK;
}

/* A new entity has no children, so names mean the same inside it as around it. */
static cairn_status make_entity(cairn_run *run, const cairn_statement *statement, pending *self,
                                size_t shared_count) {
    cairn_entity entity = 0;
    CAIRN_TRY(cairn_run_spend(run, CAIRN_BUDGET_STEPS,
                              1 + ((1 + shared_count) * CAIRN_STEPS_PER_STATEMENT)));
    for (size_t i = 0; i < shared_count; i++) {
        CAIRN_TRY(cairn_run_spend(run, CAIRN_BUDGET_MEMORY, self->parts[i].value.size));
    }
    CAIRN_TRY(cairn_declare_bare_entity(run, NULL, &entity));
    CAIRN_TRY(give_parts(run, entity, self, shared_count, statement->body));
    return cairn_run_check_entities(run);
}

static bool has_only_braces(const cairn_run *run, const cairn_statement *entity) {
    return !entity->object && !entity->bases && !run->scope.default_kind && !run->unnamed_log &&
           (run->frame.instance || !run->scope.has_parent_tree);
}

cairn_status cairn_run_plain(cairn_run *run, const cairn_statement **statement) {
    const cairn_statement *first = *statement;
    cairn_entity owner = run->scope.owner;
    pending self;
    self.count = 0;
    if (run->scope.is_singletons || run->undeclared_count || owner == run->words[CAIRN_WORD_SYNC]) {
        return CAIRN_OK;
    }
    if (first->is_arithmetic) {
        *statement = owner ? list_statements(run, &self, first) : first;
        return give_parts(run, owner, &self, 0, first);
    }
    if (has_only_braces(run, first) && list_shared_parts(run, &self, first->offset)) {
        size_t shared_count = self.count;
        if (!list_statements(run, &self, first->body)) {
            *statement = first->next;
            CAIRN_TRY_AT(run, first->offset, make_entity(run, first, &self, shared_count));
        }
    }
    return CAIRN_OK;
}
