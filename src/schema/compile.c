/* Turning a layout into a program. */
#include "schema/program.h"

#include "base/memory.h"
#include "schema/kind.h"
#include "schema/layout.h"
#include "schema/lifetime.h"

typedef struct compiler {
    cairn_arena *arena;
    bool is_whole; /* Ephemeral members are not left out. */
    CAIRN_ARRAY(cairn_step) steps;
    cairn_step next; /* It gathers constant bytes until an operation ends it. */
} compiler;

static bool compile_program(const compiler *outer, const cairn_layout *layout,
                            cairn_codec *program);

/* ---- Steps ---- */

static bool end_step(compiler *self, cairn_operation operation, const cairn_place *place,
                     size_t offset) {
    cairn_step step = self->next;
    step.operation = (uint8_t)operation;
    step.place = place;
    step.offset = (uint32_t)offset;
    self->next = (cairn_step){0};
    return CAIRN_PUSH(&self->arena->allocator, &self->steps, step);
}

static bool add_constant(compiler *self, cairn_bytes bytes) {
    for (size_t i = 0; i < bytes.size; i++) {
        if (self->next.prefix_size == CAIRN_PREFIX_SIZE &&
            !end_step(self, CAIRN_DO_PREFIX, NULL, 0)) {
            return false;
        }
        self->next.prefix[self->next.prefix_size++] = bytes.data[i];
    }
    return true;
}

static bool add_head(compiler *self, unsigned major, size_t count) {
    uint8_t head[CAIRN_CBOR_MAX_HEAD_SIZE];
    size_t size = (size_t)(cairn_cbor_put_head(head, major, count) - head);
    return add_constant(self, cairn_bytes_at(head, size));
}

static cairn_operation operation_for(const cairn_layout *layout) {
    if (cairn_kind_is_integer(layout->kind)) {
        int first = cairn_kind_is_signed(layout->kind) ? CAIRN_DO_I8 : CAIRN_DO_U8;
        return (cairn_operation)(first + (layout->size > 1) + (layout->size > 2) +
                                 (layout->size > 4));
    }
    switch (layout->kind) {
    case CAIRN_KIND_F32:
        return CAIRN_DO_F32;
    case CAIRN_KIND_F64:
        return CAIRN_DO_F64;
    case CAIRN_KIND_BOOL:
        return CAIRN_DO_BOOL;
    default:
        return CAIRN_DO_KIND;
    }
}

/* ---- Labels ---- */

static bool add_label(cairn_arena *arena, cairn_labels *labels, const char *text, uint64_t value) {
    cairn_bytes name = cairn_bytes_at(text, strlen(text));
    uint8_t *encoded =
        cairn_arena_allocate(arena, CAIRN_CBOR_MAX_HEAD_SIZE + name.size + CAIRN_PREFIX_SIZE, 1);
    if (!encoded) {
        return false;
    }
    size_t head_size = (size_t)(cairn_cbor_put_head(encoded, CAIRN_CBOR_TEXT, name.size) - encoded);
    memcpy(encoded + head_size, name.data, name.size);
    size_t item = labels->count++;
    labels->declared[item] =
        (cairn_label){.encoded = {encoded, head_size + name.size}, .value = value};
    labels->by_name[item] = cairn_key_of_name(name, item);
    labels->by_value[item] = (cairn_key){.number = value, .item = item};
    return true;
}

static bool compile_labels(cairn_arena *arena, const cairn_layout *layout, cairn_labels *labels) {
    size_t count = layout->member_count + layout->constant_count;
    if (!count) {
        return true;
    }
    labels->declared = cairn_arena_allocate(arena, count, sizeof *labels->declared);
    labels->by_name = cairn_arena_allocate(arena, count, sizeof *labels->by_name);
    labels->by_value = cairn_arena_allocate(arena, count, sizeof *labels->by_value);
    if (!labels->declared || !labels->by_name || !labels->by_value) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        cairn_constant constant = layout->members
                                      ? (cairn_constant){layout->members[i].name, (int64_t)i}
                                      : layout->constants[i];
        if (!add_label(arena, labels, constant.name, (uint64_t)constant.value)) {
            return false;
        }
    }
    cairn_keys_sort(labels->by_name, count);
    cairn_keys_sort(labels->by_value, count);
    for (size_t i = 1; i < count; i++) {
        const cairn_key *key = &labels->by_value[i];
        labels->declared[key->item].is_alias = key->number == key[-1].number;
    }
    return true;
}

/* ---- Places ---- */

static bool compile_inner(const compiler *self, cairn_place *place) {
    const cairn_layout *layout = place->layout;
    size_t count = layout->member_count + (layout->element != NULL) + (layout->key != NULL);
    if (!count) {
        return true;
    }
    place->inner = cairn_arena_allocate(self->arena, count, sizeof *place->inner);
    if (!place->inner) {
        return false;
    }
    for (size_t i = 0; i < layout->member_count; i++) {
        if (!compile_program(self, layout->members[i].layout, &place->inner[i])) {
            return false;
        }
    }
    if (!layout->element) {
        return true;
    }
    place->item_size = cairn_layout_item_size(layout);
    place->item_lifetime = cairn_layout_item_lifetime(layout);
    place->value_offset = cairn_layout_value_offset(layout);
    return compile_program(self, layout->element, &place->inner[0]) &&
           (!layout->key || compile_program(self, layout->key, &place->inner[1]));
}

static bool compile_place(compiler *self, cairn_place *place, size_t offset);

/* `keys` has room for each member. */
static bool compile_members(compiler *self, cairn_place *place, size_t offset, cairn_key *keys) {
    const cairn_member *members = place->layout->members;
    for (size_t i = 0; i < place->layout->member_count; i++) {
        if (self->is_whole ? members[i].kind != CAIRN_KIND_RUNTIME
                           : cairn_member_is_saved(&members[i])) {
            keys[place->member_count++] = cairn_key_of_name(cairn_text(members[i].name), i);
        }
    }
    cairn_keys_sort(keys, place->member_count);
    place->members = cairn_arena_allocate(self->arena, place->member_count, sizeof *place->members);
    bool ok = place->members && add_head(self, CAIRN_CBOR_MAP, place->member_count);
    for (size_t i = 0; ok && i < place->member_count; i++) {
        const cairn_member *member = &members[keys[i].item];
        place->members[i] =
            (cairn_place){.parent = place, .name = member->name, .layout = member->layout};
        ok = add_head(self, CAIRN_CBOR_TEXT, keys[i].bytes.size) &&
             add_constant(self, keys[i].bytes) &&
             compile_place(self, &place->members[i], offset + member->offset);
    }
    return ok;
}

static bool compile_place(compiler *self, cairn_place *place, size_t offset) {
    const cairn_layout *layout = place->layout;
    if (layout->kind != CAIRN_KIND_STRUCT) {
        return compile_labels(self->arena, layout, &place->labels) && compile_inner(self, place) &&
               end_step(self, operation_for(layout), place, offset);
    }
    cairn_key *keys = cairn_allocate(&self->arena->allocator, layout->member_count, sizeof *keys);
    bool ok = keys && compile_members(self, place, offset, keys);
    cairn_deallocate(&self->arena->allocator, keys);
    return ok;
}

static bool keep_steps(const compiler *self, cairn_codec *program) {
    cairn_step *steps = cairn_arena_allocate(self->arena, self->steps.count, sizeof *steps);
    if (!steps) {
        return false;
    }
    program->steps = steps;
    program->room = CAIRN_PREFIX_SIZE;
    for (size_t i = 0; i < self->steps.count; i++) {
        steps[i] = self->steps.items[i];
        program->room += steps[i].prefix_size;
        program->room += steps[i].operation < CAIRN_DO_PREFIX ? CAIRN_CBOR_MAX_HEAD_SIZE : 0;
    }
    return true;
}

static bool compile_program(const compiler *outer, const cairn_layout *layout,
                            cairn_codec *program) {
    compiler self = {.arena = outer->arena, .is_whole = outer->is_whole};
    program->root.layout = layout;
    /* The last step has no prefix, so that running it costs only the test for it. */
    bool ok = compile_place(&self, &program->root, 0) &&
              (!self.next.prefix_size || end_step(&self, CAIRN_DO_PREFIX, NULL, 0)) &&
              end_step(&self, CAIRN_DO_END, NULL, 0) && keep_steps(&self, program);
    cairn_deallocate(&self.arena->allocator, self.steps.items);
    return ok;
}

static cairn_status compile(const compiler *options, const cairn_layout *layout,
                            const cairn_codec **codec, cairn_error *error) {
    cairn_codec *program = cairn_arena_allocate(options->arena, 1, sizeof *program);
    if (!program || !compile_program(options, layout, program)) {
        return CAIRN_FAIL_MEMORY(error);
    }
    *codec = program;
    return CAIRN_OK;
}

cairn_status cairn_codec_compile(cairn_arena *arena, const cairn_layout *layout,
                                 const cairn_codec **codec, cairn_error *error) {
    if (layout->kind == CAIRN_KIND_RUNTIME && layout->sync != CAIRN_SYNC_EPHEMERAL) {
        return CAIRN_FAIL(error, CAIRN_ERROR_LAYOUT,
                          "the type is undescribed, so it cannot be saved: describe its members, "
                          "give it serializer callbacks, or make it Ephemeral");
    }
    return compile(&(compiler){.arena = arena}, layout, codec, error);
}

cairn_status cairn_codec_compile_whole(cairn_arena *arena, const cairn_layout *layout,
                                       const cairn_codec **codec, cairn_error *error) {
    return compile(&(compiler){.arena = arena, .is_whole = true}, layout, codec, error);
}
