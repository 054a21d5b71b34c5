/* The logical rules of a layout, compiled into a pass over its values in memory.
 *
 * The pass is the layout's tree, less every branch that leads to no rule. */
#include "schema/validation.h"

#include "base/bytes.h"
#include "base/error.h"
#include "schema/kind.h"
#include "schema/layout.h"
#include "schema/proxy.h"
#include "schema/real.h"
#include "schema/rule.h"
#include "schema/scalar.h"

struct cairn_validation {
    const cairn_layout *layout;
    const cairn_member *member; /* If it is one. */
    const cairn_member *rules;  /* The member whose rules it is the subject of, if any. */
    size_t offset;              /* In the struct, union, option or entry around it. */
    const cairn_validation *inner;
    const cairn_validation *next;
};

/* ---- Compiling ---- */

/* Puts a part in front of the list, if there is anything to enforce in it. `part.rules` are those
 * that are on their way to their subject. False when there is no memory. */
static bool compile(cairn_arena *arena, cairn_validation part, const cairn_validation **list);

static bool compile_members(cairn_arena *arena, cairn_validation *part) {
    for (size_t i = part->layout->member_count; i-- > 0;) {
        const cairn_member *member = &part->layout->members[i];
        bool is_saved = part->layout->kind == CAIRN_KIND_UNION || cairn_member_is_saved(member);
        cairn_validation inner = {.layout = member->layout,
                                  .member = member,
                                  .rules = cairn_member_has_rules(member) ? member : NULL,
                                  .offset = member->offset};
        if (is_saved && !compile(arena, inner, &part->inner)) {
            return false;
        }
    }
    return true;
}

static bool compile_items(cairn_arena *arena, cairn_validation *part) {
    const cairn_layout *layout = part->layout;
    cairn_validation element = {.layout = layout->element, .rules = part->rules};
    part->rules = NULL;
    if (layout->key || layout->kind == CAIRN_KIND_OPTION) {
        element.offset = cairn_layout_value_offset(layout);
    }
    return compile(arena, element, &part->inner) &&
           (!layout->key ||
            compile(arena, (cairn_validation){.layout = layout->key}, &part->inner));
}

static bool compile(cairn_arena *arena, cairn_validation part, const cairn_validation **list) {
    if (!(part.layout->element ? compile_items(arena, &part) : compile_members(arena, &part))) {
        return false;
    }
    if (!part.inner && !part.rules && !part.layout->validator.check &&
        !(part.member && part.member->validator.check)) {
        return true;
    }
    cairn_validation *kept = cairn_arena_allocate(arena, 1, sizeof *kept);
    if (kept) {
        *kept = part;
        kept->next = *list;
        *list = kept;
    }
    return kept != NULL;
}

cairn_status cairn_validation_compile(cairn_arena *arena, const cairn_layout *layout,
                                      const cairn_validation **validation, cairn_error *error) {
    *validation = NULL;
    bool ok = compile(arena, (cairn_validation){.layout = layout}, validation);
    return ok ? CAIRN_OK : CAIRN_FAIL_MEMORY(error);
}

/* ---- Findings ---- */

enum {
    NO_INDEX = -1
};

/* A part of the value, with the way to it. */
typedef struct place {
    const struct place *outer;
    const cairn_validation *part;
    const uint8_t *value;
    int64_t index; /* In the array, vector or map around it, or NO_INDEX. */
} place;

typedef struct judge {
    const cairn_validation_env *env;
    cairn_error *error;
} judge;

static void locate(cairn_error *error, const place *at) {
    for (; at; at = at->outer) {
        if (at->part->member) {
            cairn_error_in_member(error, at->part->member->name);
        } else if (at->index != NO_INDEX) {
            cairn_error_in_element(error, (size_t)at->index);
        }
    }
}

static const char *string_at(const place *at) {
    const char *string;
    memcpy((void *)&string, at->value, sizeof string);
    return string;
}

/* The integer or float kind that the part is in memory, or CAIRN_KIND_NONE. */
static cairn_kind number_kind(const cairn_layout *layout) {
    if (layout->kind == CAIRN_KIND_ENUM || layout->kind == CAIRN_KIND_BITMASK) {
        return layout->base;
    }
    bool is_number = cairn_kind_is_integer(layout->kind) || cairn_kind_is_real(layout->kind);
    return is_number ? layout->kind : CAIRN_KIND_NONE;
}

static cairn_bound number_at(const place *at, cairn_kind kind) {
    cairn_kind storage = cairn_kind_is_real(kind) ? cairn_real_storage(kind) : kind;
    return cairn_bound_of(kind, cairn_integer_load(storage, at->value));
}

static void name_value(cairn_error *finding, const place *at) {
    const cairn_layout *layout = at->part->layout;
    cairn_kind kind = number_kind(layout);
    if (kind != CAIRN_KIND_NONE) {
        char text[CAIRN_NUMBER_TEXT_SIZE];
        cairn_bound number = number_at(at, kind);
        cairn_error_prefix(finding, "the value %s ", cairn_bound_format(&number, kind, text));
    } else if (layout->kind == CAIRN_KIND_STRING && string_at(at)) {
        cairn_bytes text = cairn_text(string_at(at));
        cairn_error_prefix(finding, "the value '%.*s' ", CAIRN_QUOTE(text));
    } else {
        cairn_error_prefix(finding, "the value ");
    }
}

/* `argument` is what the rule states and `reason` explains it. Either may be NULL. */
static CAIRN_COLD CAIRN_NOINLINE cairn_status report(const judge *self, const place *at,
                                                     const char *rule, const char *argument,
                                                     const char *reason) {
    cairn_error finding;
    cairn_bytes stated = cairn_text(argument ? argument : "");
    cairn_error_set(&finding, CAIRN_ERROR_RULE, "breaks the rule %s%s%.*s%s%s", rule,
                    argument ? " = " : "", CAIRN_QUOTE(stated), reason ? ": " : "",
                    reason ? reason : "");
    name_value(&finding, at);
    locate(&finding, at);
    if (self->env->on_finding && self->env->on_finding(self->env->context, &finding)) {
        return CAIRN_OK;
    }
    if (self->error) {
        *self->error = finding;
    }
    return CAIRN_ERROR_RULE;
}

static CAIRN_COLD cairn_status report_bound(const judge *self, const place *at, const char *rule,
                                            const cairn_bound *bound) {
    char text[CAIRN_NUMBER_TEXT_SIZE];
    return report(self, at, rule, cairn_bound_format(bound, at->part->layout->kind, text), NULL);
}

/* ---- Rules ---- */

static cairn_status judge_key(const judge *self, const place *at, cairn_item key) {
    const char *catalogue = at->part->rules->catalogue;
    const cairn_validation_env *env = self->env;
    if (catalogue && env->lacks_key && env->lacks_key(env->context, catalogue, &key)) {
        return report(self, at, "catalogue", catalogue, "it has no such key");
    }
    return CAIRN_OK;
}

static cairn_status judge_number(const judge *self, const place *at, cairn_kind kind) {
    const cairn_member *rules = at->part->rules;
    cairn_bound number = number_at(at, kind);
    if (rules->min.kind && !cairn_bound_at_most(&rules->min, &number)) {
        CAIRN_TRY(report_bound(self, at, "min", &rules->min));
    } else if (rules->max.kind && !cairn_bound_at_most(&number, &rules->max)) {
        CAIRN_TRY(report_bound(self, at, "max", &rules->max));
    }
    if (rules->non_zero && !(cairn_real_bits(number.real) & ~CAIRN_REAL_SIGN)) {
        CAIRN_TRY(report(self, at, "nonZero", NULL, NULL));
    }
    if (!rules->catalogue) {
        return CAIRN_OK;
    }
    return judge_key(self, at,
                     number.real < 0
                         ? (cairn_item){CAIRN_ITEM_NEGATIVE, {.integer = ~number.integer}}
                         : (cairn_item){CAIRN_ITEM_UNSIGNED, {.integer = number.integer}});
}

static cairn_status judge_string(const judge *self, const place *at) {
    const char *string = string_at(at);
    if (at->part->rules->non_zero && (!string || !*string)) {
        CAIRN_TRY(report(self, at, "nonZero", NULL, string ? "it is empty" : "it is unset"));
    }
    cairn_item key = {CAIRN_ITEM_TEXT, {.bytes = cairn_text(string)}};
    return string ? judge_key(self, at, key) : CAIRN_OK;
}

/* A reference can have no rule but `non_zero`. */
static cairn_status judge_reference(const judge *self, const place *at) {
    const cairn_validation_env *env = self->env;
    cairn_part part = {0};
    memcpy(&part, at->value, at->part->layout->size);
    if (!part.component) {
        return report(self, at, "nonZero", NULL, "it is unset");
    }
    if (env->is_alive && (!env->is_alive(env->context, part.component) ||
                          (part.target && !env->is_alive(env->context, part.target)))) {
        return report(self, at, "nonZero", NULL, "it refers to a deleted entity");
    }
    return CAIRN_OK;
}

static cairn_status judge_subject(const judge *self, const place *at) {
    cairn_kind kind = number_kind(at->part->layout);
    if (kind != CAIRN_KIND_NONE) {
        return judge_number(self, at, kind);
    }
    return at->part->layout->kind == CAIRN_KIND_STRING ? judge_string(self, at)
                                                       : judge_reference(self, at);
}

static cairn_status judge_by(const judge *self, const place *at, const cairn_validator *validator) {
    const char *reason = validator->check ? validator->check(validator->context, at->value) : NULL;
    return reason ? report(self, at, "validate", validator->name, reason) : CAIRN_OK;
}

/* ---- Parts within parts ---- */

static cairn_status judge_part(const judge *self, const place *at);

static cairn_status judge_inner(const judge *self, const place *at, const uint8_t *base,
                                int64_t index) {
    for (const cairn_validation *part = at->part->inner; part; part = part->next) {
        CAIRN_TRY(judge_part(self, &(place){at, part, base + part->offset, index}));
    }
    return CAIRN_OK;
}

static cairn_status judge_items(const judge *self, const place *at, const uint8_t *items,
                                uint32_t count) {
    size_t size = cairn_layout_item_size(at->part->layout);
    for (uint32_t i = 0; items && i < count; i++) {
        CAIRN_TRY(judge_inner(self, at, items + i * size, i));
    }
    return CAIRN_OK;
}

static cairn_status judge_union(const judge *self, const place *at) {
    const cairn_layout *layout = at->part->layout;
    uint64_t tag = cairn_integer_load(layout->base, at->value);
    for (const cairn_validation *part = at->part->inner; part; part = part->next) {
        if ((uint64_t)(part->member - layout->members) == tag) {
            return judge_part(self, &(place){at, part, at->value + part->offset, NO_INDEX});
        }
    }
    return CAIRN_OK;
}

static CAIRN_NOINLINE cairn_status judge_proxy(const judge *self, const place *at) {
    cairn_scratch scratch;
    const uint8_t *proxy = NULL;
    cairn_status status = cairn_proxy_from_value(&scratch, self->env->allocator, at->part->layout,
                                                 at->value, &proxy, self->error);
    if (status == CAIRN_OK) {
        status = judge_inner(self, at, proxy, NO_INDEX);
    } else {
        locate(self->error, at);
    }
    cairn_scratch_close(&scratch);
    return status;
}

static cairn_status judge_contents(const judge *self, const place *at) {
    cairn_vector vector;
    switch (at->part->layout->kind) {
    case CAIRN_KIND_ARRAY:
        return judge_items(self, at, at->value, at->part->layout->count);
    case CAIRN_KIND_VECTOR:
    case CAIRN_KIND_MAP:
        memcpy(&vector, at->value, sizeof vector);
        return judge_items(self, at, vector.items, vector.count);
    case CAIRN_KIND_OPTION:
        return *at->value ? judge_inner(self, at, at->value, NO_INDEX) : CAIRN_OK;
    case CAIRN_KIND_UNION:
        return judge_union(self, at);
    case CAIRN_KIND_PROXY:
        return judge_proxy(self, at);
    default:
        return judge_inner(self, at, at->value, NO_INDEX);
    }
}

static cairn_status judge_part(const judge *self, const place *at) {
    const cairn_validation *part = at->part;
    CAIRN_TRY(part->inner ? judge_contents(self, at) : CAIRN_OK);
    CAIRN_TRY(part->rules ? judge_subject(self, at) : CAIRN_OK);
    CAIRN_TRY(judge_by(self, at, &part->layout->validator));
    return part->member ? judge_by(self, at, &part->member->validator) : CAIRN_OK;
}

cairn_status cairn_validation_run(const cairn_validation *validation, const void *value,
                                  const cairn_validation_env *env, cairn_error *error) {
    if (!validation) {
        return CAIRN_OK;
    }
    return judge_part(&(judge){env, error}, &(place){NULL, validation, value, NO_INDEX});
}
