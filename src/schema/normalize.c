/* Copying a caller's layout into normal form, if it makes sense. */
#include "schema/layout.h"

#include "base/bytes.h"
#include "base/descriptor.h"
#include "base/error.h"
#include "base/memory.h"
#include "schema/default.h"
#include "schema/kind.h"
#include "schema/placement.h"
#include "schema/rule.h"
#include "schema/survey.h"

enum {
    FEW_NAMES = 16
};

typedef struct normalizer {
    cairn_arena *arena;
    cairn_nested_layout_fn *resolve;
    void *context;
    CAIRN_ARRAY(cairn_key) scratch;
    cairn_error *error;
    bool has_default;
} normalizer;

static cairn_status normalize(normalizer *self, cairn_layout *layout);

static cairn_status check_policy(cairn_merge_rule merge, cairn_sync_mode sync, cairn_error *error) {
    if ((unsigned)merge > CAIRN_MERGE_TEXT) {
        return CAIRN_FAIL(error, CAIRN_ERROR_LAYOUT, "%d is not a merge rule", (int)merge);
    }
    if ((unsigned)sync > CAIRN_SYNC_EPHEMERAL) {
        return CAIRN_FAIL(error, CAIRN_ERROR_LAYOUT, "%d is not a sync mode", (int)sync);
    }
    return CAIRN_OK;
}

static cairn_status check_fields(const cairn_layout *layout, cairn_error *error) {
    if (layout->kind == CAIRN_KIND_NONE) {
        return CAIRN_FAIL(error, CAIRN_ERROR_LAYOUT, "the layout has no kind");
    }
    if ((unsigned)layout->kind > CAIRN_KIND_CUSTOM) {
        return CAIRN_FAIL(error, CAIRN_ERROR_LAYOUT, "%d is not a kind", (int)layout->kind);
    }
    bool is_union = layout->kind == CAIRN_KIND_UNION;
    unsigned allowed = cairn_kind_fields(layout->kind) | (is_union ? CAIRN_HAS_BASE : 0U);
    const struct {
        unsigned field;
        bool is_set;
        const char *name;
        const char *need; /* NULL if the field may stay zero. */
    } fields[] = {
        {CAIRN_HAS_KEY, layout->key != NULL, "key", "a key"},
        {CAIRN_HAS_BASE, layout->base != CAIRN_KIND_NONE, "base", NULL},
        {CAIRN_HAS_COUNT, layout->count != 0, "count", "a count above zero"},
        {CAIRN_HAS_ELEMENT, layout->element != NULL, "element", "an element"},
        {CAIRN_HAS_MEMBERS, layout->member_count != 0, "members", is_union ? "a member" : NULL},
        {CAIRN_HAS_CONSTANTS, layout->constant_count != 0, "constants", NULL}};
    const char *kind = cairn_kind_name(layout->kind);
    for (size_t i = 0; i < CAIRN_COUNT(fields); i++) {
        bool is_allowed = (allowed & fields[i].field) != 0;
        if (fields[i].is_set && !is_allowed) {
            return CAIRN_FAIL(error, CAIRN_ERROR_LAYOUT, "the kind %s has no %s", kind,
                              fields[i].name);
        }
        if (!fields[i].is_set && is_allowed && fields[i].need) {
            return CAIRN_FAIL(error, CAIRN_ERROR_LAYOUT, "the kind %s needs %s", kind,
                              fields[i].need);
        }
    }
    return check_policy(layout->merge, layout->sync, error);
}

static cairn_status settle_base(cairn_layout *layout, cairn_error *error) {
    bool is_bitmask = layout->kind == CAIRN_KIND_BITMASK;
    if (!is_bitmask && layout->kind != CAIRN_KIND_ENUM && layout->kind != CAIRN_KIND_UNION) {
        return CAIRN_OK;
    }
    if (layout->base == CAIRN_KIND_NONE) {
        layout->base = is_bitmask ? CAIRN_KIND_U32 : CAIRN_KIND_I32;
    }
    const char *base = cairn_kind_name(layout->base);
    if (!cairn_kind_is_integer(layout->base) ||
        (is_bitmask && cairn_kind_is_signed(layout->base))) {
        return CAIRN_FAIL(error, CAIRN_ERROR_LAYOUT, "the base %s is not an %sinteger kind", base,
                          is_bitmask ? "unsigned " : "");
    }
    if (layout->member_count && !cairn_integer_fits(layout->base, layout->member_count - 1)) {
        return CAIRN_FAIL(error, CAIRN_ERROR_LAYOUT, "the base %s cannot number %zu members", base,
                          layout->member_count);
    }
    return CAIRN_OK;
}

/* Replaces the text with a copy in the arena, or with NULL if it is empty. */
static cairn_status keep_text(normalizer *self, const char **text) {
    cairn_bytes bytes = cairn_text(*text);
    *text = bytes.size ? cairn_arena_copy(self->arena, bytes) : NULL;
    return bytes.size && !*text ? CAIRN_FAIL_MEMORY(self->error) : CAIRN_OK;
}

static cairn_status keep_layout(normalizer *self, const cairn_layout *layout,
                                const cairn_layout **kept) {
    cairn_layout *copy = cairn_arena_allocate(self->arena, 1, sizeof *copy);
    if (!copy) {
        return CAIRN_FAIL_MEMORY(self->error);
    }
    *copy = *layout;
    *kept = copy;
    return CAIRN_OK;
}

/* Replaces a descriptor of `size` bytes with a copy in the arena. */
static cairn_status keep_descriptor(normalizer *self, const void **descriptor, size_t size) {
    if (!*descriptor) {
        return CAIRN_OK;
    }
    size_t *copy = cairn_arena_allocate(self->arena, 1, size);
    if (!copy) {
        return CAIRN_FAIL_MEMORY(self->error);
    }
    CAIRN_TRY(cairn_descriptor_read(*descriptor, size, copy, size, self->error));
    *copy = size;
    *descriptor = copy;
    return CAIRN_OK;
}

static cairn_status keep_validator(normalizer *self, cairn_validator *validator) {
    CAIRN_TRY(keep_text(self, &validator->name));
    if (validator->check && !validator->name) {
        return CAIRN_FAIL(self->error, CAIRN_ERROR_LAYOUT, "a validator needs a name");
    }
    return CAIRN_OK;
}

static cairn_status check_callbacks(const cairn_layout *layout, cairn_error *error) {
    const cairn_conversions *conversions = layout->conversions;
    const cairn_serializer *serializer = layout->serializer;
    if (layout->kind == CAIRN_KIND_PROXY
            ? !conversions || !conversions->to_proxy || !conversions->from_proxy
            : conversions != NULL) {
        return CAIRN_FAIL(error, CAIRN_ERROR_LAYOUT,
                          "the kind proxy needs both conversions, and no other kind has any");
    }
    if (layout->kind == CAIRN_KIND_CUSTOM
            ? !serializer || !serializer->serialize || !serializer->deserialize
            : serializer != NULL) {
        return CAIRN_FAIL(error, CAIRN_ERROR_LAYOUT,
                          "the kind custom needs both callbacks of a serializer, and no other kind "
                          "has one");
    }
    return CAIRN_OK;
}

static cairn_status keep_callbacks(normalizer *self, cairn_layout *layout) {
    const void *hooks = layout->hooks;
    const void *conversions = layout->conversions;
    const void *serializer = layout->serializer;
    CAIRN_TRY(keep_descriptor(self, &hooks, sizeof *layout->hooks));
    CAIRN_TRY(keep_descriptor(self, &conversions, sizeof *layout->conversions));
    CAIRN_TRY(keep_descriptor(self, &serializer, sizeof *layout->serializer));
    layout->hooks = hooks;
    layout->conversions = conversions;
    layout->serializer = serializer;
    CAIRN_TRY(check_callbacks(layout, self->error));
    return keep_validator(self, &layout->validator);
}

/* Replaces the layout with its normal form. */
static cairn_status normalize_nested(normalizer *self, const cairn_layout **nested) {
    cairn_layout layout;
    CAIRN_TRY(cairn_layout_read_desc(*nested, &layout, self->error));
    bool is_type = layout.path || !cairn_id_is_none(&layout.id);
    if (is_type && self->resolve) {
        return self->resolve(self->context, *nested, nested, self->error);
    }
    if (*nested == cairn_layout_of_kind(layout.kind)) {
        return CAIRN_OK;
    }
    CAIRN_TRY(normalize(self, &layout));
    return keep_layout(self, &layout, nested);
}

static cairn_status refuse_runtime(const cairn_layout *layout, cairn_error *error) {
    if (layout->kind == CAIRN_KIND_RUNTIME) {
        return CAIRN_FAIL(error, CAIRN_ERROR_LAYOUT,
                          "within a type, only a member of a struct can be of the kind runtime");
    }
    return CAIRN_OK;
}

static cairn_status normalize_inner(normalizer *self, const cairn_layout **inner) {
    if (!*inner) {
        return CAIRN_OK;
    }
    CAIRN_TRY(normalize_nested(self, inner));
    return refuse_runtime(*inner, self->error);
}

/* The record has the element's shape under the proxy's own id, so no other type is involved. */
static cairn_status normalize_proxied(normalizer *self, cairn_layout *proxy) {
    cairn_layout saved;
    CAIRN_TRY(cairn_layout_read_desc(proxy->element, &saved, self->error));
    CAIRN_TRY(refuse_runtime(&saved, self->error));
    saved.path = NULL;
    saved.id = (cairn_id){{0}};
    saved.default_value = NULL;
    saved.saved_default = (cairn_bytes){0};
    CAIRN_TRY(normalize(self, &saved));
    proxy->merge = proxy->merge ? proxy->merge : saved.merge;
    proxy->sync = proxy->sync ? proxy->sync : saved.sync;
    saved.merge = CAIRN_MERGE_UNSTATED;
    saved.sync = CAIRN_SYNC_SYNCED;
    return keep_layout(self, &saved, &proxy->element);
}

/* Gives the member a normal layout in place of its `kind`, `layout` and `count`. */
static cairn_status settle_member_layout(normalizer *self, cairn_member *member) {
    if (!member->layout) {
        member->layout = cairn_layout_of_kind(member->kind);
    }
    if (!member->layout) {
        return CAIRN_FAIL(self->error, CAIRN_ERROR_LAYOUT, "a member of the kind %s needs a layout",
                          cairn_kind_name(member->kind));
    }
    if (!member->count) {
        return normalize_nested(self, &member->layout);
    }
    cairn_layout array = {
        .kind = CAIRN_KIND_ARRAY, .element = member->layout, .count = member->count};
    member->count = 0;
    CAIRN_TRY(normalize(self, &array));
    return keep_layout(self, &array, &member->layout);
}

static cairn_status normalize_member(normalizer *self, cairn_kind owner, cairn_member *member) {
    CAIRN_TRY(check_policy(member->merge, member->sync, self->error));
    CAIRN_TRY(keep_text(self, &member->unit));
    CAIRN_TRY(settle_member_layout(self, member));
    member->kind = member->layout->kind;
    CAIRN_TRY(keep_text(self, &member->catalogue));
    CAIRN_TRY(keep_validator(self, &member->validator));
    CAIRN_TRY(cairn_member_settle_rules(member, self->error));
    return owner == CAIRN_KIND_STRUCT ? CAIRN_OK : refuse_runtime(member->layout, self->error);
}

static cairn_status copy_members(normalizer *self, const cairn_layout *layout,
                                 cairn_member **copy) {
    cairn_member *members =
        cairn_arena_allocate(self->arena, layout->member_count, sizeof *members);
    if (!members) {
        return CAIRN_FAIL_MEMORY(self->error);
    }
    for (size_t i = 0; i < layout->member_count; i++) {
        CAIRN_TRY(cairn_member_read_desc(layout, i, &members[i], self->error));
        CAIRN_TRY(keep_text(self, &members[i].name));
        cairn_status status = normalize_member(self, layout->kind, &members[i]);
        if (status != CAIRN_OK) {
            cairn_error_in_member(self->error, members[i].name);
            return status;
        }
    }
    *copy = members;
    return CAIRN_OK;
}

static cairn_status copy_constants(normalizer *self, cairn_layout *layout) {
    cairn_constant *constants =
        cairn_arena_allocate(self->arena, layout->constant_count, sizeof *constants);
    if (!constants) {
        return CAIRN_FAIL_MEMORY(self->error);
    }
    for (size_t i = 0; i < layout->constant_count; i++) {
        constants[i] = layout->constants[i];
        if (!cairn_integer_fits(layout->base, (uint64_t)constants[i].value)) {
            return CAIRN_FAIL(self->error, CAIRN_ERROR_LAYOUT,
                              "the constant '%s' is %lld, which is out of range for %s",
                              constants[i].name, (long long)constants[i].value,
                              cairn_kind_name(layout->base));
        }
        CAIRN_TRY(keep_text(self, &constants[i].name));
    }
    layout->constants = constants;
    return CAIRN_OK;
}

/* A few names are quicker to go through one by one. */
static cairn_status keep_name_order(normalizer *self, cairn_layout *layout, const cairn_key *sorted,
                                    size_t count) {
    layout->name_order = NULL;
    if (count <= FEW_NAMES) {
        return CAIRN_OK;
    }
    uint32_t *order = cairn_arena_allocate(self->arena, count, sizeof *order);
    if (!order) {
        return CAIRN_FAIL_MEMORY(self->error);
    }
    for (size_t i = 0; i < count; i++) {
        order[i] = (uint32_t)sorted[i].item;
    }
    layout->name_order = order;
    return CAIRN_OK;
}

/* Leaves room in the scratch array for a key for each member. */
static cairn_status settle_names(normalizer *self, cairn_layout *layout) {
    size_t count = layout->members ? layout->member_count : layout->constant_count;
    if (!CAIRN_RESERVE(&self->arena->allocator, &self->scratch, count)) {
        return CAIRN_FAIL_MEMORY(self->error);
    }
    cairn_key *keys = self->scratch.items;
    for (size_t i = 0; i < count; i++) {
        keys[i] = cairn_key_of_name(cairn_layout_name_at(layout, i), i);
    }
    cairn_keys_sort(keys, count);
    const cairn_key *repeat = cairn_keys_find_repeat(keys, count);
    if (repeat) {
        return CAIRN_FAIL(self->error, CAIRN_ERROR_LAYOUT, "two %s are named '%s'",
                          layout->members ? "members" : "constants",
                          (const char *)repeat->bytes.data);
    }
    return keep_name_order(self, layout, keys, count);
}

/* Works in place, on a local copy of a descriptor that has been surveyed. */
static cairn_status normalize(normalizer *self, cairn_layout *layout) {
    CAIRN_TRY(check_fields(layout, self->error));
    CAIRN_TRY(settle_base(layout, self->error));
    CAIRN_TRY(keep_text(self, &layout->path));
    CAIRN_TRY(keep_callbacks(self, layout));
    CAIRN_TRY(normalize_inner(self, &layout->key));
    CAIRN_TRY(layout->kind == CAIRN_KIND_PROXY ? normalize_proxied(self, layout)
                                               : normalize_inner(self, &layout->element));
    cairn_member *members = NULL;
    if (layout->member_count) {
        CAIRN_TRY(copy_members(self, layout, &members));
    }
    if (layout->constant_count) {
        CAIRN_TRY(copy_constants(self, layout));
    } else {
        layout->constants = NULL;
    }
    layout->members = members;
    layout->struct_size = sizeof(cairn_layout);
    layout->member_size = sizeof(cairn_member);
    CAIRN_TRY(settle_names(self, layout));
    CAIRN_TRY(cairn_layout_place(layout, members, self->scratch.items, self->error));
    CAIRN_TRY(cairn_default_settle(self->arena, layout, self->error));
    self->has_default |= layout->saved_default.size != 0;
    return CAIRN_OK;
}

cairn_status cairn_layout_normalize(cairn_arena *arena, const cairn_layout *given,
                                    cairn_nested_layout_fn *resolve, void *context,
                                    cairn_layout *normal, cairn_error *error) {
    cairn_layout layout;
    CAIRN_TRY(cairn_layout_read_desc(given, &layout, error));
    /* The survey looks inside named layouts too, so that `resolve` never meets a cycle. */
    CAIRN_TRY(cairn_layout_survey(given, error));

    normalizer self = {.arena = arena, .resolve = resolve, .context = context, .error = error};
    cairn_status status = normalize(&self, &layout);
    cairn_deallocate(&arena->allocator, self.scratch.items);
    CAIRN_TRY(status);
    if (resolve || self.has_default) {
        /* What `resolve` returned may be larger than what it was given, and defaults are now saved.
         */
        CAIRN_TRY(cairn_layout_survey(&layout, error));
    }
    *normal = layout;
    return CAIRN_OK;
}
