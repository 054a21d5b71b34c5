/* The layout record: a layout as a DAG-CBOR block, whose digest is the layout hash. */
#include "schema/record.h"

#include "base/utf8.h"
#include "ipld/cbor.h"
#include "schema/kind.h"
#include "schema/layout.h"
#include "schema/rule.h"
#include "schema/scalar.h"
#include "schema/survey.h"

/* The defaults have no name, since a record leaves them out. */
static const char *const merge_names[] = {[CAIRN_MERGE_KEEP_BOTH] = "KeepBoth",
                                          [CAIRN_MERGE_LAST_WRITER] = "LastWriter",
                                          [CAIRN_MERGE_COUNTER] = "Counter",
                                          [CAIRN_MERGE_ADD_WINS] = "AddWins",
                                          [CAIRN_MERGE_TEXT] = "Text"};
static const char *const sync_names[] = {
    [CAIRN_SYNC_LATEST_ONLY] = "LatestOnly", [CAIRN_SYNC_EPHEMERAL] = "Ephemeral"};

/* ---- Writing ---- */

/* A map of under 24 entries, whose one-byte head is counted up as they are written. */
typedef struct map_writer {
    cairn_buffer *out;
    size_t head;
} map_writer;

static map_writer open_map(cairn_buffer *out) {
    map_writer map = {out, out->size};
    cairn_buffer_append_byte(out, CAIRN_CBOR_MAP);
    return map;
}

static void write_key(map_writer map, const char *key) {
    if (!map.out->failed) {
        map.out->data[map.head]++;
    }
    cairn_cbor_write_key(map.out, key);
}

/* Writes nothing if `text` is NULL. */
static void write_text_entry(map_writer map, const char *key, const char *text) {
    if (text) {
        write_key(map, key);
        cairn_cbor_write_text(map.out, cairn_text(text));
    }
}

static void write_layout_entry(map_writer map, const char *key, const cairn_layout *layout) {
    if (layout) {
        write_key(map, key);
        /* Nothing of a runtime member is saved, so its type is no definition. */
        cairn_layout nested = *layout;
        nested.id = nested.kind == CAIRN_KIND_RUNTIME ? (cairn_id){{0}} : nested.id;
        cairn_layout_write_record(&nested, map.out);
    }
}

static void write_bound_entry(map_writer map, const char *key, const cairn_bound *bound) {
    if (bound->kind == CAIRN_KIND_NONE) {
        return;
    }
    write_key(map, key);
    if (bound->kind == CAIRN_KIND_F64) {
        cairn_real_write(map.out, CAIRN_KIND_F64, &bound->real);
    } else if (bound->kind == CAIRN_KIND_I64) {
        cairn_cbor_write_signed(map.out, (int64_t)bound->integer);
    } else {
        cairn_cbor_write_head(map.out, CAIRN_CBOR_UNSIGNED, bound->integer);
    }
}

static void write_members(const cairn_layout *layout, cairn_buffer *out) {
    cairn_cbor_write_head(out, CAIRN_CBOR_LIST, layout->member_count);
    for (size_t i = 0; i < layout->member_count; i++) {
        const cairn_member *member = &layout->members[i];
        map_writer map = open_map(out);
        write_bound_entry(map, "max", &member->max);
        write_bound_entry(map, "min", &member->min);
        write_text_entry(map, "name", member->name);
        write_text_entry(map, "sync", sync_names[member->sync]);
        write_text_entry(map, "unit", member->unit);
        write_text_entry(map, "merge", merge_names[member->merge]);
        write_layout_entry(map, "layout", member->layout);
        if (member->non_zero) {
            write_key(map, "nonZero");
            cairn_buffer_append_byte(out, CAIRN_CBOR_TRUE);
        }
        write_text_entry(map, "validate", member->validator.name);
        write_text_entry(map, "catalogue", member->catalogue);
    }
}

static void write_constants(const cairn_layout *layout, cairn_buffer *out) {
    cairn_cbor_write_head(out, CAIRN_CBOR_LIST, layout->constant_count);
    for (size_t i = 0; i < layout->constant_count; i++) {
        const cairn_constant *constant = &layout->constants[i];
        map_writer map = open_map(out);
        write_text_entry(map, "name", constant->name);
        write_key(map, "value");
        if (cairn_kind_is_signed(layout->base)) {
            cairn_cbor_write_signed(out, constant->value);
        } else {
            cairn_cbor_write_head(out, CAIRN_CBOR_UNSIGNED, (uint64_t)constant->value);
        }
    }
}

/* A proxy's validator stands in for one that the type lacks. */
static const char *validator_name(const cairn_layout *layout) {
    while (!layout->validator.name && layout->kind == CAIRN_KIND_PROXY) {
        layout = layout->element;
    }
    return layout->validator.name;
}

void cairn_layout_write_record(const cairn_layout *layout, cairn_buffer *out) {
    const cairn_layout *shape = cairn_layout_saved_as(layout);
    cairn_kind kind = shape->kind == CAIRN_KIND_CUSTOM ? CAIRN_KIND_ANY : shape->kind;
    unsigned fields = cairn_kind_fields(kind);
    map_writer map = open_map(out);
    write_layout_entry(map, "key", shape->key);
    if (fields & CAIRN_HAS_BASE) {
        write_text_entry(map, "base", cairn_kind_name(shape->base));
    }
    write_text_entry(map, "kind", cairn_kind_name(kind));
    write_text_entry(map, "sync", sync_names[layout->sync]);
    if (!cairn_id_is_none(&layout->id)) {
        write_key(map, "type");
        cairn_cbor_write_id(out, &layout->id);
    }
    if (fields & CAIRN_HAS_COUNT) {
        write_key(map, "count");
        cairn_cbor_write_head(out, CAIRN_CBOR_UNSIGNED, shape->count);
    }
    write_text_entry(map, "merge", merge_names[layout->merge]);
    if (layout->saved_default.size) {
        write_key(map, "default");
        cairn_buffer_append(out, layout->saved_default.data, layout->saved_default.size);
    }
    write_layout_entry(map, "element", shape->element);
    if (fields & CAIRN_HAS_MEMBERS) {
        write_key(map, "members");
        write_members(shape, out);
    }
    write_text_entry(map, "validate", validator_name(layout));
    if (fields & CAIRN_HAS_CONSTANTS) {
        write_key(map, "constants");
        write_constants(shape, out);
    }
}

/* ---- Reading ---- */

/* It builds a descriptor in scratch memory, and leaves judging its sense to normalizing. */
typedef struct reader {
    cairn_cursor in;
    cairn_arena scratch;
    size_t parts;
    size_t defaults;
} reader;

/* Zeroed room for parts of the layout, or NULL with the cursor failed. */
static void *allocate_parts(reader *self, size_t count, size_t parts_each, size_t size) {
    if (self->in.status != CAIRN_OK ||
        !cairn_cursor_adopt(&self->in, cairn_layout_count_parts(&self->parts, count * parts_each,
                                                                self->in.error))) {
        return NULL;
    }
    void *parts = cairn_arena_allocate(&self->scratch, count, size);
    if (!parts) {
        cairn_refuse_memory(&self->in);
    }
    return parts;
}

static const char *read_name(reader *self) {
    cairn_cursor *in = &self->in;
    cairn_bytes text = cairn_cbor_read_text(in);
    if (in->status != CAIRN_OK ||
        !cairn_cursor_adopt(in, cairn_name_check(text, CAIRN_ERROR_LAYOUT, in->error))) {
        return NULL;
    }
    const char *name = cairn_arena_copy(&self->scratch, text);
    if (!name) {
        cairn_refuse_memory(in);
    }
    return name;
}

static size_t read_choice(cairn_cursor *in, const char *const *names, size_t count,
                          const char *what) {
    cairn_bytes text = cairn_cbor_read_text(in);
    for (size_t i = 1; i < count; i++) {
        if (cairn_bytes_equal(text, cairn_text(names[i]))) {
            return i;
        }
    }
    cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "unknown %s '%.*s'", what, CAIRN_QUOTE(text));
    return 0;
}

static cairn_sync_mode read_sync(cairn_fields *fields) {
    if (!cairn_fields_has(fields, "sync")) {
        return CAIRN_SYNC_SYNCED;
    }
    return (cairn_sync_mode)read_choice(fields->in, sync_names, CAIRN_COUNT(sync_names),
                                        "sync mode");
}

static cairn_merge_rule read_merge(cairn_fields *fields) {
    if (!cairn_fields_has(fields, "merge")) {
        return CAIRN_MERGE_UNSTATED;
    }
    return (cairn_merge_rule)read_choice(fields->in, merge_names, CAIRN_COUNT(merge_names),
                                         "merge rule");
}

/* The bytes of the key's value, or none if the key does not come next. */
static cairn_bytes read_unjudged(cairn_fields *fields, const char *key) {
    return cairn_fields_has(fields, key) ? cairn_cbor_read_value(fields->in) : (cairn_bytes){0};
}

static cairn_kind read_kind(cairn_cursor *in) {
    cairn_bytes name = cairn_cbor_read_text(in);
    cairn_kind kind = cairn_kind_named(name);
    if (kind == CAIRN_KIND_NONE) {
        cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "unknown kind '%.*s'", CAIRN_QUOTE(name));
    }
    return kind;
}

static uint32_t read_array_count(cairn_cursor *in) {
    uint64_t count = cairn_cbor_read_unsigned(in);
    if (count > CAIRN_MAX_TYPE_SIZE) {
        cairn_cursor_fail(in, CAIRN_ERROR_LIMIT,
                          "an array of %llu is larger than the limit of %u MiB",
                          (unsigned long long)count, CAIRN_MAX_TYPE_SIZE >> 20);
    }
    return (uint32_t)count;
}

/* A bound comes before the member's layout, and so is judged after it is read. */
static cairn_bound read_bound(cairn_cursor *in, const char *rule, cairn_bytes bytes,
                              const cairn_layout *layout) {
    if (!bytes.size || in->status != CAIRN_OK) {
        return (cairn_bound){0};
    }
    cairn_kind kind = cairn_rule_subject(layout)->kind;
    if (!cairn_kind_is_integer(kind) && !cairn_kind_is_real(kind)) {
        cairn_cursor_adopt(in, cairn_rule_refuse(rule, kind, in->error));
        return (cairn_bound){0};
    }
    cairn_cursor value = cairn_cursor_over(bytes, in->error);
    uint64_t bits =
        cairn_kind_is_real(kind) ? cairn_real_read(&value, kind) : cairn_integer_read(&value, kind);
    if (!cairn_cursor_adopt(in, value.status)) {
        cairn_error_prefix(in->error, "%s: ", rule);
    }
    return cairn_bound_of(kind, bits);
}

static const cairn_layout *read_layout(reader *self, size_t depth, size_t parts);

static void read_member(reader *self, size_t depth, cairn_member *member) {
    cairn_fields fields = cairn_fields_open(&self->in);
    cairn_bytes max = read_unjudged(&fields, "max");
    cairn_bytes min = read_unjudged(&fields, "min");
    cairn_fields_require(&fields, "name");
    member->name = read_name(self);
    if (!member->name) {
        return;
    }
    member->sync = read_sync(&fields);
    member->unit = cairn_fields_has(&fields, "unit") ? read_name(self) : NULL;
    member->merge = read_merge(&fields);
    cairn_fields_require(&fields, "layout");
    member->layout = read_layout(self, depth, 0);
    member->max = read_bound(&self->in, "max", max, member->layout);
    member->min = read_bound(&self->in, "min", min, member->layout);
    member->non_zero = cairn_fields_has(&fields, "nonZero");
    if (member->non_zero && !cairn_cbor_accept_byte(&self->in, CAIRN_CBOR_TRUE)) {
        cairn_cursor_fail(&self->in, CAIRN_ERROR_FORMAT, "'nonZero' must be true or left out");
    }
    member->validator.name = cairn_fields_has(&fields, "validate") ? read_name(self) : NULL;
    member->catalogue = cairn_fields_has(&fields, "catalogue") ? read_name(self) : NULL;
    cairn_fields_close(&fields);
    if (self->in.status != CAIRN_OK) {
        cairn_error_in_member(self->in.error, member->name);
    }
}

static void read_members(reader *self, size_t depth, cairn_layout *layout) {
    layout->member_count = cairn_cbor_read_list(&self->in);
    cairn_member *members = allocate_parts(self, layout->member_count, 1, sizeof *members);
    for (size_t i = 0; members && i < layout->member_count && self->in.status == CAIRN_OK; i++) {
        read_member(self, depth, &members[i]);
    }
    layout->members = members;
}

static void read_constants(reader *self, cairn_layout *layout) {
    layout->constant_count = cairn_cbor_read_list(&self->in);
    cairn_constant *constants = allocate_parts(self, layout->constant_count, 1, sizeof *constants);
    for (size_t i = 0; constants && i < layout->constant_count && self->in.status == CAIRN_OK;
         i++) {
        cairn_fields fields = cairn_fields_open(&self->in);
        cairn_fields_require(&fields, "name");
        constants[i].name = read_name(self);
        cairn_fields_require(&fields, "value");
        constants[i].value = (int64_t)cairn_integer_read(&self->in, layout->base);
        cairn_fields_close(&fields);
    }
    layout->constants = constants;
}

/* Whether the key comes next. It must if the kind has `field`, and must not otherwise. */
static bool has_field(cairn_fields *fields, cairn_kind kind, unsigned field, const char *key) {
    if (!(cairn_kind_fields(kind) & field)) {
        return false;
    }
    cairn_fields_require(fields, key);
    return fields->in->status == CAIRN_OK;
}

/* The keys that come before `kind`, and so are judged after they are read. */
static void check_early_field(cairn_cursor *in, cairn_kind kind, unsigned field, bool is_present,
                              const char *key) {
    if (is_present != ((cairn_kind_fields(kind) & field) != 0)) {
        cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "%s key '%s'", is_present ? "unknown" : "missing",
                          key);
    }
}

/* Reads the keys up to `kind`. */
static void read_front(reader *self, cairn_fields *fields, size_t depth, cairn_layout *layout) {
    cairn_cursor *in = &self->in;
    if (cairn_fields_has(fields, "key")) {
        layout->key = read_layout(self, depth + 1, 1);
    }
    if (cairn_fields_has(fields, "base")) {
        layout->base = read_kind(in);
        if (!cairn_kind_is_integer(layout->base)) {
            cairn_cursor_fail(in, CAIRN_ERROR_LAYOUT, "the base %s is not an integer kind",
                              cairn_kind_name(layout->base));
        }
    }
    cairn_fields_require(fields, "kind");
    layout->kind = read_kind(in);
    check_early_field(in, layout->kind, CAIRN_HAS_KEY, layout->key != NULL, "key");
    check_early_field(in, layout->kind, CAIRN_HAS_BASE, layout->base != CAIRN_KIND_NONE, "base");
}

/* `depth` counts the layouts around this one, and `parts` is what it adds to theirs by itself. */
static const cairn_layout *read_layout(reader *self, size_t depth, size_t parts) {
    cairn_cursor *in = &self->in;
    if (depth > CAIRN_MAX_LAYOUT_DEPTH && in->status == CAIRN_OK) {
        cairn_cursor_adopt(in, cairn_layout_refuse_depth(in->error));
    }
    cairn_layout *layout = allocate_parts(self, 1, parts, sizeof *layout);
    if (!layout) {
        return NULL;
    }
    cairn_fields fields = cairn_fields_open(in);
    read_front(self, &fields, depth, layout);
    layout->size = layout->kind == CAIRN_KIND_RUNTIME ? 1 : 0;
    layout->sync = read_sync(&fields);
    if ((depth == 0 || layout->kind != CAIRN_KIND_RUNTIME) && cairn_fields_has(&fields, "type")) {
        layout->id = *cairn_cbor_read_id(in);
    }
    if (has_field(&fields, layout->kind, CAIRN_HAS_COUNT, "count")) {
        layout->count = read_array_count(in);
    }
    layout->merge = read_merge(&fields);
    layout->saved_default = read_unjudged(&fields, "default");
    self->defaults += layout->saved_default.size != 0;
    if (has_field(&fields, layout->kind, CAIRN_HAS_ELEMENT, "element")) {
        layout->element = read_layout(self, depth + 1, 1);
    }
    if (has_field(&fields, layout->kind, CAIRN_HAS_MEMBERS, "members")) {
        read_members(self, depth + 1, layout);
    }
    layout->validator.name = cairn_fields_has(&fields, "validate") ? read_name(self) : NULL;
    if (has_field(&fields, layout->kind, CAIRN_HAS_CONSTANTS, "constants")) {
        read_constants(self, layout);
    }
    cairn_fields_close(&fields);
    return layout;
}

static size_t count_defaults(const cairn_layout *layout) {
    if (!layout) {
        return 0;
    }
    size_t count = layout->saved_default.size != 0;
    for (size_t i = 0; i < layout->member_count; i++) {
        count += count_defaults(layout->members[i].layout);
    }
    return count + count_defaults(layout->key) + count_defaults(layout->element);
}

static cairn_status read_record(reader *self, cairn_arena *arena, const cairn_layout **layout) {
    cairn_error *error = self->in.error;
    const cairn_layout *described = read_layout(self, 0, 0);
    CAIRN_TRY(cairn_cbor_finish(&self->in));
    if (!described || cairn_id_is_none(&described->id)) {
        return CAIRN_FAIL(error, CAIRN_ERROR_FORMAT, "missing key 'type'");
    }
    cairn_layout *normal = cairn_arena_allocate(arena, 1, sizeof *normal);
    if (!normal) {
        return CAIRN_FAIL_MEMORY(error);
    }
    CAIRN_TRY(cairn_layout_normalize(arena, described, NULL, NULL, normal, error));
    if (self->defaults && count_defaults(normal) != self->defaults) {
        return CAIRN_FAIL(error, CAIRN_ERROR_FORMAT, "a default that is all zero must be left out");
    }
    *layout = normal;
    return CAIRN_OK;
}

cairn_status cairn_layout_read_record(cairn_arena *arena, cairn_bytes record,
                                      const cairn_layout **layout, cairn_error *error) {
    reader self = {.in = cairn_cursor_over(record, error), .scratch.allocator = arena->allocator};
    cairn_status status = read_record(&self, arena, layout);
    cairn_arena_free(&self.scratch);
    return status;
}
