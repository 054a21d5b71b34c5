/* The route that steps through operations on pointers, in two new worlds under the debugger: one
 * with Position in its tables, and one where it is Sparse. */
#include "base/number.h"
#include "cairn/debugger.h"
#include "cairn/ecs.h"
#include "inspector/routes.h"

#include <stdalign.h>

enum {
    MAX_STEPS = 200,
    MAX_HOLDERS = 16,
    MAX_WORDS = 3,
    TABLE_COUNT = 2 /* With Position alone, and with Velocity too. */
};

typedef struct vector {
    float x;
    float y;
} vector;

/* A raw pointer, which the debugger watches, or a ref. */
typedef struct holder {
    const char *name;
    const char *entity_name;
    cairn_pin *pin; /* NULL for a ref. */
    cairn_ref ref;
    cairn_location pinned_at;
} holder;

typedef struct lesson {
    cairn_ask *ask;
    cairn_world *world;
    cairn_entity position;
    cairn_entity velocity;
    bool is_sparse;
    size_t step;
    holder holders[MAX_HOLDERS];
    size_t holder_count;
    cairn_entity entities[MAX_STEPS];
    size_t entity_count;
    cairn_location tables[TABLE_COUNT]; /* As last seen, since an empty one has no one to ask. */
} lesson;

typedef struct step {
    const char *words[MAX_WORDS];
    size_t count;
} step;

static cairn_status checked(const lesson *self, cairn_status status) {
    if (status != CAIRN_OK) {
        *self->ask->error = *cairn_world_error(self->world);
    }
    return status;
}

static void reply_float(cairn_buffer *out, const char *key, float value) {
    char digits[CAIRN_NUMBER_TEXT_SIZE];
    cairn_float_format(value, digits);
    cairn_reply_text(out, key, digits);
}

/* ---- Steps ---- */

static cairn_status find_entity(const lesson *self, const char *name, cairn_entity *entity) {
    for (size_t i = 0; i < self->entity_count; i++) {
        const char *known = cairn_entity_name(self->world, self->entities[i]);
        if (known && strcmp(known, name) == 0) {
            *entity = self->entities[i];
            return CAIRN_OK;
        }
    }
    return CAIRN_FAIL(self->ask->error, CAIRN_ERROR_NOT_FOUND, "there is no entity '%s'", name);
}

static holder *holder_named(lesson *self, const char *name) {
    for (size_t i = 0; i < self->holder_count; i++) {
        if (strcmp(self->holders[i].name, name) == 0) {
            return &self->holders[i];
        }
    }
    return NULL;
}

static cairn_status read_float(const lesson *self, const char *word, float *value) {
    double real = 0;
    if (cairn_double_parse(cairn_text(word), &real) != strlen(word) || real > 1e9 || real < -1e9) {
        return CAIRN_FAIL(self->ask->error, CAIRN_ERROR_ARGUMENT,
                          "'%s' is not a number within a billion of zero", word);
    }
    *value = (float)real;
    return CAIRN_OK;
}

static cairn_status create(lesson *self, const step *given, size_t part_count) {
    cairn_part parts[] = {{self->position, 0}, {self->velocity, 0}};
    cairn_entity *entity = &self->entities[self->entity_count];
    vector value = {0, 0};
    CAIRN_TRY(read_float(self, given->words[2], &value.x));
    CAIRN_TRY(checked(self, cairn_entity_new_many(self->world, 0, parts, part_count, 1, entity)));
    self->entity_count++;
    CAIRN_TRY(checked(self, cairn_entity_rename(self->world, *entity, given->words[1])));
    return checked(self, cairn_set(self->world, *entity, self->position, &value, sizeof value));
}

static cairn_status spawn(lesson *self, const step *given) {
    return create(self, given, 1);
}

static cairn_status launch(lesson *self, const step *given) {
    return create(self, given, 2);
}

static cairn_status add(lesson *self, const step *given) {
    cairn_entity entity = 0;
    CAIRN_TRY(find_entity(self, given->words[1], &entity));
    return checked(self,
                   cairn_set(self->world, entity, self->velocity, &(vector){1, 0}, sizeof(vector)));
}

static cairn_status take_away(lesson *self, const step *given) {
    cairn_entity entity = 0;
    CAIRN_TRY(find_entity(self, given->words[1], &entity));
    return checked(self, cairn_remove(self->world, entity, self->velocity));
}

static cairn_status destroy(lesson *self, const step *given) {
    cairn_entity entity = 0;
    CAIRN_TRY(find_entity(self, given->words[1], &entity));
    return checked(self, cairn_entity_delete(self->world, entity));
}

static cairn_status hold(lesson *self, const step *given, holder **made) {
    cairn_entity entity = 0;
    CAIRN_TRY(find_entity(self, given->words[2], &entity));
    *made = holder_named(self, given->words[1]);
    if (!*made && self->holder_count == MAX_HOLDERS) {
        return CAIRN_FAIL(self->ask->error, CAIRN_ERROR_LIMIT,
                          "there can be at most %d pointers and refs", MAX_HOLDERS);
    }
    *made = *made ? *made : &self->holders[self->holder_count++];
    cairn_pin_free((*made)->pin);
    **made = (holder){.name = given->words[1],
                      .entity_name = given->words[2],
                      .ref = cairn_ref_to(entity, self->position),
                      .pinned_at = cairn_entity_location(self->world, entity)};
    return CAIRN_OK;
}

static cairn_status refer(lesson *self, const step *given) {
    holder *made = NULL;
    return hold(self, given, &made);
}

static cairn_status point(lesson *self, const step *given) {
    holder *made = NULL;
    CAIRN_TRY(hold(self, given, &made));
    const void *pointer = cairn_get_mutable(self->world, made->ref.entity, self->position);
    return checked(self, cairn_pin_new(self->world, pointer, &made->pin));
}

/* What a use of the holder reaches. A pointer is followed only while it leads into some value. */
static vector *follow(const lesson *self, holder *held, cairn_pin_report *report) {
    *report = (cairn_pin_report){0};
    if (!held->pin) {
        vector *value = cairn_ref_get_mutable(self->world, &held->ref);
        report->now.entity = value ? held->ref.entity : 0;
        return value;
    }
    (void)cairn_pin_check(held->pin, report);
    bool is_position = report->now.part.component == self->position && !report->now.offset;
    report->now.entity = is_position ? report->now.entity : 0;
    return report->now.entity ? (vector *)report->pointer : NULL;
}

static cairn_status use(lesson *self, const step *given) {
    cairn_buffer *out = self->ask->out;
    holder *held = holder_named(self, given->words[1]);
    float written = 0;
    if (!held) {
        return CAIRN_FAIL(self->ask->error, CAIRN_ERROR_NOT_FOUND,
                          "there is no pointer or ref '%s'", given->words[1]);
    }
    CAIRN_TRY(given->count > 2 ? read_float(self, given->words[2], &written) : CAIRN_OK);
    cairn_pin_report report;
    vector *value = follow(self, held, &report);
    cairn_reply_object(out, NULL);
    cairn_reply_number(out, "step", self->step);
    cairn_reply_flag(out, "good", report.state == CAIRN_PIN_GOOD);
    cairn_reply_text(out, "reached", cairn_entity_name(self->world, report.now.entity));
    if (value) {
        value->x = given->count > 2 ? written : value->x;
        reply_float(out, "x", value->x);
    }
    cairn_reply_end_object(out);
    return CAIRN_OK;
}

static const struct operation {
    const char *name;
    size_t word_count;
    cairn_status (*run)(lesson *self, const step *given);
} operations[] = {{"spawn", 3, spawn},      {"launch", 3, launch},  {"add", 2, add},
                  {"remove", 2, take_away}, {"delete", 2, destroy}, {"point", 3, point},
                  {"ref", 3, refer},        {"read", 2, use},       {"write", 3, use}};

static cairn_status run_step(lesson *self, const char *text) {
    step given = {{""}, 0};
    char *at = cairn_arena_copy(&self->ask->arena, cairn_text(text));
    if (!at) {
        return CAIRN_FAIL_MEMORY(self->ask->error);
    }
    for (at += strspn(at, " "); *at && given.count < MAX_WORDS; at += strspn(at, " ")) {
        given.words[given.count++] = at;
        at += strcspn(at, " ");
        if (*at) {
            *at++ = '\0';
        }
    }
    for (size_t i = 0; !*at && i < CAIRN_COUNT(operations); i++) {
        if (given.count == operations[i].word_count &&
            strcmp(given.words[0], operations[i].name) == 0) {
            return operations[i].run(self, &given);
        }
    }
    return CAIRN_FAIL(self->ask->error, CAIRN_ERROR_ARGUMENT, "'%s' is not an operation", text);
}

/* ---- The world afterwards ---- */

static void survey_tables(lesson *self) {
    for (size_t i = 0; i < TABLE_COUNT; i++) {
        self->tables[i].row_count = 0;
    }
    for (size_t i = 0; i < self->entity_count; i++) {
        cairn_location location = cairn_entity_location(self->world, self->entities[i]);
        if (location.table) {
            self->tables[cairn_has(self->world, self->entities[i], self->velocity)] = location;
        }
    }
}

static void reply_row(const lesson *self, uint64_t table, uint32_t row) {
    cairn_buffer *out = self->ask->out;
    for (size_t i = 0; i < self->entity_count; i++) {
        cairn_location location = cairn_entity_location(self->world, self->entities[i]);
        const vector *value = cairn_get(self->world, self->entities[i], self->position);
        if (value && location.table == table && location.row == row) {
            cairn_reply_object(out, NULL);
            cairn_reply_text(out, "entity", cairn_entity_name(self->world, self->entities[i]));
            reply_float(out, "x", value->x);
            cairn_reply_end_object(out);
        }
    }
}

static void reply_tables(const lesson *self) {
    cairn_buffer *out = self->ask->out;
    cairn_reply_list(out, "tables");
    for (size_t i = 0; i < TABLE_COUNT; i++) {
        cairn_reply_object(out, NULL);
        cairn_reply_number(out, "capacity", self->tables[i].row_capacity);
        cairn_reply_list(out, "rows");
        for (uint32_t row = 0; row < self->tables[i].row_count; row++) {
            reply_row(self, self->tables[i].table, row);
        }
        cairn_reply_end_list(out);
        cairn_reply_end_object(out);
    }
    cairn_reply_end_list(out);
}

/* The row that a holder leads to. One in a block that has been given up keeps the row that it had.
 */
static void reply_place(const lesson *self, const holder *held, cairn_entity reached) {
    cairn_buffer *out = self->ask->out;
    cairn_location at = reached ? cairn_entity_location(self->world, reached) : held->pinned_at;
    size_t table = at.table != self->tables[0].table;
    if (reached || (held->pin && !self->is_sparse)) {
        cairn_reply_number(out, "table", table);
        cairn_reply_number(out, "row", at.row);
        cairn_reply_flag(out, "freed", at.row_capacity != self->tables[table].row_capacity);
    }
}

static void reply_holder(const lesson *self, holder *held) {
    static const char *const states[] = {
        "good",    "changed-table", "neighbour-left",  "table-grew",
        "removed", "deleted",       "storage-changed", "rearranged"};
    cairn_buffer *out = self->ask->out;
    cairn_pin_report report;
    const vector *value = follow(self, held, &report);
    cairn_reply_object(out, NULL);
    cairn_reply_text(out, "name", held->name);
    cairn_reply_text(out, "kind", held->pin ? "pointer" : "ref");
    cairn_reply_text(out, "entity", held->entity_name);
    cairn_reply_text(out, "state", states[report.state]);
    cairn_reply_text(out, "reached", cairn_entity_name(self->world, report.now.entity));
    if (value) {
        reply_float(out, "x", value->x);
    }
    if (report.state != CAIRN_PIN_GOOD) {
        cairn_reply_number(out, "badSince", report.time);
        cairn_reply_text(out, "text", report.text);
    }
    reply_place(self, held, report.now.entity);
    cairn_reply_end_object(out);
}

/* ---- A lesson ---- */

static uint64_t current_step(void *context) {
    return ((const lesson *)context)->step;
}

static cairn_status add_type(const lesson *self, const char *path, cairn_entity *type) {
    static const cairn_member members[] = {
        {.name = "x", .kind = CAIRN_KIND_F32, .offset = offsetof(vector, x)},
        {.name = "y", .kind = CAIRN_KIND_F32, .offset = offsetof(vector, y)}};
    cairn_layout layout = {CAIRN_LAYOUT_SIZES,
                           .path = path,
                           .kind = CAIRN_KIND_STRUCT,
                           .size = sizeof(vector),
                           .alignment = alignof(vector),
                           .members = members,
                           .member_count = CAIRN_COUNT(members)};
    return checked(self, cairn_type_register(self->world, &layout, type));
}

static cairn_status teach(lesson *self) {
    cairn_buffer *out = self->ask->out;
    cairn_text_list steps = self->ask->given.steps;
    cairn_debugger_desc debugger =
        CAIRN_DESC(cairn_debugger_desc, .context = self, .clock = current_step);
    CAIRN_TRY(checked(self, cairn_debugger_start(self->world, &debugger)));
    CAIRN_TRY(add_type(self, "Position", &self->position));
    CAIRN_TRY(add_type(self, "Velocity", &self->velocity));
    if (self->is_sparse) {
        CAIRN_TRY(checked(self, cairn_add(self->world, self->position, CAIRN_SPARSE)));
    }
    cairn_reply_list(out, "uses");
    for (; self->step < steps.count; self->step++) {
        cairn_status status = run_step(self, steps.items[self->step]);
        if (status != CAIRN_OK) {
            cairn_error_prefix(self->ask->error, "step %zu: ", self->step + 1);
            return status;
        }
        survey_tables(self);
    }
    cairn_reply_end_list(out);
    reply_tables(self);
    cairn_reply_list(out, "holders");
    for (size_t i = 0; i < self->holder_count; i++) {
        reply_holder(self, &self->holders[i]);
    }
    cairn_reply_end_list(out);
    return CAIRN_OK;
}

static cairn_status reply_lesson(cairn_ask *ask, const char *key, bool is_sparse) {
    lesson self = {.ask = ask, .is_sparse = is_sparse};
    cairn_world_desc desc =
        CAIRN_DESC(cairn_world_desc, .allocator = ask->arena.allocator, .id_seed = 1);
    CAIRN_TRY(cairn_world_new(&desc, &self.world, ask->error));
    cairn_reply_object(ask->out, key);
    cairn_status status = teach(&self);
    cairn_reply_end_object(ask->out);
    cairn_world_free(self.world);
    return status;
}

cairn_status cairn_route_references(cairn_ask *ask) {
    if (ask->given.steps.count > MAX_STEPS) {
        return CAIRN_FAIL(ask->error, CAIRN_ERROR_LIMIT, "there can be at most %d steps",
                          MAX_STEPS);
    }
    CAIRN_TRY(reply_lesson(ask, "plain", false));
    return reply_lesson(ask, "sparse", true);
}
