/* Running a recipe on one value. */
#include "schema/migration/recipe.h"

#include "base/suggest.h"
#include "schema/any.h"
#include "schema/custom.h"
#include "schema/scalar.h"

typedef struct run {
    cairn_migrator *migrator;
    cairn_bytes *cells;
    cairn_cursor *in; /* For its status. */
    cairn_buffer *out;
} run;

/* `likely` is the field's number if no entry before it is missing. */
static const cairn_recipe_field *find_field(const cairn_recipe_step *step, size_t likely,
                                            cairn_bytes key) {
    size_t low = 0;
    size_t high = step->field_count;
    for (size_t at = likely < high ? likely : high / 2; low < high; at = low + ((high - low) / 2)) {
        int order = cairn_cbor_compare_keys(cairn_text(step->fields[at].name), key);
        if (order == 0) {
            return &step->fields[at];
        }
        if (order < 0) {
            low = at + 1;
        } else {
            high = at;
        }
    }
    return NULL;
}

static CAIRN_COLD void refuse_key(cairn_cursor *in, const cairn_recipe_step *step,
                                  cairn_bytes key) {
    cairn_suggestion hint = {.typed = key};
    for (size_t i = 0; i < step->field_count; i++) {
        cairn_suggestion_offer(&hint, step->fields[i].name);
    }
    cairn_cursor_fail(in, CAIRN_ERROR_LAYOUT, "there is no place for the member '%.*s'",
                      CAIRN_QUOTE(key));
    cairn_suggestion_add_to(&hint, in->error);
}

static void unpack(const run *self, const cairn_recipe_step *step) {
    cairn_cursor in = cairn_cursor_over(self->cells[step->from], self->in->error);
    size_t count = cairn_cbor_accept_byte(&in, CAIRN_CBOR_NULL) ? 0 : cairn_cbor_read_map(&in);
    for (size_t i = 0; i < count && in.status == CAIRN_OK; i++) {
        cairn_bytes key = cairn_cbor_read_text(&in);
        const cairn_recipe_field *field = find_field(step, i, key);
        if (field) {
            self->cells[field->cell] = cairn_cbor_read_value(&in);
        } else {
            refuse_key(&in, step, key);
        }
    }
    (void)cairn_cursor_adopt(self->in, in.status);
}

static void convert(const run *self, const cairn_converter *converter, cairn_bytes value) {
    if (converter->form == CAIRN_CONVERT_COPY) {
        cairn_buffer_append(self->out, value.data, value.size);
        return;
    }
    cairn_cursor in = cairn_cursor_over(value, self->in->error);
    cairn_converter_run(self->migrator, converter, &in, self->out);
    (void)cairn_cursor_adopt(self->in, in.status);
}

static void pack(const run *self, const cairn_recipe_step *step) {
    size_t count = 0;
    for (size_t i = 0; i < step->field_count; i++) {
        count += self->cells[step->fields[i].cell].size || step->fields[i].fallback.size;
    }
    if (step->action == CAIRN_ACTION_CHOOSE && count > 1) {
        cairn_cursor_fail(self->in, CAIRN_ERROR_LAYOUT, "a union holds one member, not %zu", count);
    } else if (step->action == CAIRN_ACTION_CHOOSE && !count) {
        cairn_buffer_append(self->out, step->value.data, step->value.size);
        return;
    }
    cairn_cbor_write_head(self->out, CAIRN_CBOR_MAP, count);
    for (size_t i = 0; i < step->field_count && self->in->status == CAIRN_OK; i++) {
        const cairn_recipe_field *field = &step->fields[i];
        cairn_bytes value = self->cells[field->cell];
        if (value.size || field->fallback.size) {
            cairn_cbor_write_text(self->out, cairn_text(field->name));
        }
        if (value.size) {
            convert(self, field->converter, value);
        } else {
            cairn_buffer_append(self->out, field->fallback.data, field->fallback.size);
        }
        if (self->in->status != CAIRN_OK) {
            cairn_error_in_member(self->in->error, field->name);
        }
    }
}

/* ---- Calling the program ---- */

/* A serializer is given a reader or a writer, so one is opened inside the other. */
typedef struct call {
    const cairn_migration_function *function;
    const cairn_codec_env *env;
    cairn_bytes old_value;
    cairn_value_writer *writer;
    cairn_status reading;
    cairn_error reading_error;
} call;

static void with_reader(void *context, const cairn_value_node *in, void *value) {
    (void)value;
    const call *self = context;
    self->function->function(self->function->context, in, self->writer);
}

static void with_writer(void *context, const void *value, cairn_value_writer *out) {
    (void)value;
    call *self = context;
    cairn_serializer reader = {.context = self, .deserialize = with_reader};
    self->writer = out;
    self->reading =
        cairn_custom_assign(&reader, self->old_value, self->env, NULL, &self->reading_error);
}

static void call_function(const run *self, const cairn_recipe_step *step) {
    cairn_error *error = self->in->error;
    const cairn_codec_env *env = &self->migrator->env;
    cairn_buffer room = {.allocator = *env->allocator};
    cairn_cursor in = cairn_cursor_over(self->cells[step->from], error);
    call calling;
    calling.function = step->function;
    calling.env = env;
    calling.old_value = cairn_any_decode(&in, env, &room);
    calling.reading = CAIRN_OK;
    cairn_serializer writer = {.context = &calling, .serialize = with_writer};
    cairn_status status = in.status == CAIRN_OK
                              ? cairn_custom_encode(&writer, NULL, env, self->out, error)
                              : in.status;
    cairn_buffer_free(&room);
    if (calling.reading != CAIRN_OK) {
        status = calling.reading;
        if (error) {
            *error = calling.reading_error;
        }
    }
    if (!cairn_cursor_adopt(self->in, status)) {
        cairn_error_prefix(error, "%s: ", step->function->name);
    }
}

/* ---- Steps ---- */

static void fill_cell(const run *self, const cairn_recipe_step *step) {
    size_t start = self->out->size;
    if (step->action == CAIRN_ACTION_CONVERT) {
        convert(self, step->converter, self->cells[step->from]);
    } else if (step->action == CAIRN_ACTION_CALL) {
        call_function(self, step);
    } else {
        pack(self, step);
    }
    if (self->in->status == CAIRN_OK && !self->out->failed) {
        cairn_bytes value = cairn_bytes_at(self->out->data + start, self->out->size - start);
        const char *copy = cairn_arena_copy(&self->migrator->scratch, value);
        self->cells[step->to] = cairn_bytes_at(copy, copy ? value.size : 0);
    }
    if (!self->cells[step->to].data) {
        cairn_refuse_memory(self->in);
    }
    cairn_buffer_roll_back(self->out, start);
}

static void run_step(const run *self, const cairn_recipe_step *step) {
    if (step->action == CAIRN_ACTION_UNPACK) {
        unpack(self, step);
    } else if (step->action == CAIRN_ACTION_LITERAL) {
        self->cells[step->to] = step->value;
    } else if (step->action == CAIRN_ACTION_DROP) {
        cairn_migrator_count_drops(self->migrator, step->rule, 1);
    } else {
        fill_cell(self, step);
    }
    if (self->in->status != CAIRN_OK && step->member) {
        cairn_error_in_member(self->in->error, step->member);
    }
}

void cairn_recipe_run(cairn_migrator *self, cairn_recipe *recipe, cairn_cursor *in,
                      cairn_buffer *room) {
    run running = {self, recipe->cells.items, in, room};
    memset(running.cells, 0, recipe->cells.count * sizeof *running.cells);
    running.cells[0] = cairn_cbor_read_value(in);
    for (size_t i = 0; i < recipe->steps.count && in->status == CAIRN_OK; i++) {
        if (running.cells[recipe->steps.items[i].from].size) {
            run_step(&running, &recipe->steps.items[i]);
        }
    }
}
