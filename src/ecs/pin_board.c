/* The pointer debugger. */
#include "ecs/pin_board.h"

#include "base/descriptor.h"
#include "ecs/failure.h"
#include "ecs/row.h"
#include "ecs/type.h"

/* A pin is in two lists: that of all pins, and while it is good, that of the pins in its value. */
enum {
    ALL,
    SAME_VALUE
};

struct cairn_pin {
    cairn_world *world;
    cairn_pin *next[2];
    cairn_pin *previous[2];
    /* Its text says what was pinned and what befell it, since the names in that may not last. */
    cairn_pin_report report;
};

typedef struct cairn_pin_board {
    cairn_debugger_desc desc;
    cairn_pin *pins;
    cairn_part_map good; /* From the address of a value to its first pin. */
    uint64_t event_count;
    uint32_t dying;
} cairn_pin_board;

/* ---- Addresses ---- */

static cairn_part_key key_of_value(const void *value) {
    return (uintptr_t)value;
}

static cairn_part_key key_of_pin(const cairn_pin *pin) {
    return key_of_value(pin->report.pointer) - pin->report.pinned.offset;
}

static cairn_pin_place place_at(const cairn_world *world, const cairn_table_column *column,
                                uint32_t row, size_t offset) {
    uint32_t target = cairn_key_second(column->key);
    cairn_part part = {cairn_handle_of(world, cairn_key_first(column->key)),
                       target ? cairn_handle_of(world, target) : 0};
    return (cairn_pin_place){column->table->entities[row], part, offset};
}

static cairn_pin_place search_column(const cairn_world *world, const cairn_table_column *column,
                                     uintptr_t address) {
    size_t size = column->type->layout.size;
    uint32_t count = column->table->count;
    if (!column->is_indirect) {
        size_t offset = address - (uintptr_t)column->values;
        return offset < count * size
                   ? place_at(world, column, (uint32_t)(offset / size), offset % size)
                   : (cairn_pin_place){0};
    }
    for (uint32_t row = 0; row < count; row++) {
        size_t offset = address - (uintptr_t)cairn_row_value(column, row);
        if (offset < size) {
            return place_at(world, column, row, offset);
        }
    }
    return (cairn_pin_place){0};
}

static cairn_pin_place search(const cairn_world *world, const void *pointer) {
    cairn_pin_place place = {0};
    for (const cairn_table *table = world->tables.newest; table && !place.entity;
         table = table->older) {
        for (uint32_t i = 0; i < table->valued_count && !place.entity; i++) {
            place = search_column(world, table->valued[i], (uintptr_t)pointer);
        }
    }
    return place;
}

/* ---- Words ---- */

/* A sentence grows in the message of an error, which needs no memory and is cut where it is full.
 */
static void say(cairn_error *sentence, const char *words) {
    char so_far[sizeof sentence->message];
    memcpy(so_far, sentence->message, sizeof so_far);
    cairn_error_set(sentence, CAIRN_OK, "%s%s", so_far, words);
}

static void say_number(cairn_error *sentence, const char *words, uint64_t number) {
    cairn_error phrase;
    cairn_error_set(&phrase, CAIRN_OK, "%s%llu", words, (unsigned long long)number);
    say(sentence, phrase.message);
}

static void say_entity(cairn_error *sentence, const cairn_world *world, cairn_entity entity) {
    const char *name = cairn_entity_name(world, entity);
    if (name) {
        say(sentence, name);
    } else {
        say_number(sentence, "entity ", cairn_index_of(entity));
    }
}

static void say_place(cairn_error *sentence, const cairn_world *world, cairn_pin_place place) {
    if (!place.entity) {
        say(sentence, "no value");
        return;
    }
    say_entity(sentence, world, place.entity);
    say(sentence, place.part.target ? "'s (" : "'s ");
    say_entity(sentence, world, place.part.component);
    if (place.part.target) {
        say(sentence, ", ");
        say_entity(sentence, world, place.part.target);
        say(sentence, ")");
    }
    if (place.offset) {
        say_number(sentence, " at byte ", place.offset);
    }
}

static void resume(cairn_error *sentence, const cairn_pin_report *report) {
    cairn_error_set(sentence, CAIRN_OK, "%s", report->text);
}

static void write_down(const cairn_error *sentence, cairn_pin_report *report) {
    _Static_assert(sizeof report->text == sizeof sentence->message, "one must fit the other");
    memcpy(report->text, sentence->message, sizeof report->text);
}

static void tell_cause(const cairn_world *world, cairn_pin_report *report) {
    static const char *const causes[] = {
        [CAIRN_PIN_CHANGED_TABLE] = "the entity changed table",
        [CAIRN_PIN_NEIGHBOUR_LEFT] = " left the table, and the entity took its row",
        [CAIRN_PIN_TABLE_GREW] = "the table grew",
        [CAIRN_PIN_REMOVED] = "the part was removed",
        [CAIRN_PIN_DELETED] = "the entity was deleted",
        [CAIRN_PIN_STORAGE_CHANGED] = "the part became Sparse, or ceased to be",
        [CAIRN_PIN_REARRANGED] = "the rows were put in the order of a checkpoint"};
    cairn_error sentence;
    resume(&sentence, report);
    say(&sentence, " went bad in ");
    say(&sentence, report->call);
    say_number(&sentence, " at time ", report->time);
    say(&sentence, ": ");
    if (report->neighbour) {
        say_entity(&sentence, world, report->neighbour);
    }
    say(&sentence, causes[report->state]);
    write_down(&sentence, report);
}

static cairn_pin_report report_on(const cairn_pin *pin, cairn_pin_place now) {
    cairn_pin_report report = pin->report;
    report.now = now;
    cairn_error sentence;
    resume(&sentence, &report);
    if (report.state == CAIRN_PIN_GOOD) {
        say(&sentence, " is good");
    } else {
        say(&sentence, ". It now points at ");
        say_place(&sentence, pin->world, now);
    }
    say(&sentence, ".");
    write_down(&sentence, &report);
    return report;
}

/* ---- Pins ---- */

static void link_before(cairn_pin *pin, int list, cairn_pin *first) {
    pin->next[list] = first;
    if (first) {
        first->previous[list] = pin;
    }
}

/* Returns whether the pin was the first of its list. */
static bool unlink_from(const cairn_pin *pin, int list) {
    if (pin->next[list]) {
        pin->next[list]->previous[list] = pin->previous[list];
    }
    if (pin->previous[list]) {
        pin->previous[list]->next[list] = pin->next[list];
    }
    return !pin->previous[list];
}

/* `first` may be NULL. There is room for a new key. */
static void set_first(cairn_pin_board *board, cairn_part_key key, cairn_pin *first) {
    if (cairn_part_map_get(&board->good, key)) {
        cairn_part_map_remove(&board->good, key);
    }
    if (first) {
        cairn_part_map_add(&board->good, key, first);
    }
}

cairn_status cairn_pin_new(cairn_world *world, const void *pointer, cairn_pin **pin) {
    *pin = NULL;
    if (world->readers) {
        return CAIRN_ERROR_STATE;
    }
    cairn_pin_board *board = world->pins;
    if (!board) {
        return CAIRN_FAIL(&world->error, CAIRN_ERROR_STATE,
                          "the pointer debugger is off: call cairn_debugger_start first");
    }
    cairn_pin_place place = search(world, pointer);
    if (!place.entity) {
        return CAIRN_FAIL(&world->error, CAIRN_ERROR_ARGUMENT,
                          "the pointer is in no value of this world, so it may be bad already");
    }
    cairn_pin *made = cairn_part_map_reserve(&world->allocator, &board->good, 1)
                          ? cairn_allocate(&world->allocator, 1, sizeof *made)
                          : NULL;
    if (!made) {
        return CAIRN_WORLD_FAIL_MEMORY(world);
    }
    *made = (cairn_pin){.world = world, .report = {.pointer = pointer, .pinned = place}};
    cairn_error sentence;
    cairn_error_set(&sentence, CAIRN_OK, "The pointer to ");
    say_place(&sentence, world, place);
    write_down(&sentence, &made->report);

    link_before(made, ALL, board->pins);
    board->pins = made;
    link_before(made, SAME_VALUE, cairn_part_map_get(&board->good, key_of_pin(made)));
    set_first(board, key_of_pin(made), made);
    *pin = made;
    return CAIRN_OK;
}

void cairn_pin_free(cairn_pin *pin) {
    if (!pin) {
        return;
    }
    cairn_pin_board *board = pin->world->pins;
    if (unlink_from(pin, ALL)) {
        board->pins = pin->next[ALL];
    }
    if (pin->report.state == CAIRN_PIN_GOOD && unlink_from(pin, SAME_VALUE)) {
        set_first(board, key_of_pin(pin), pin->next[SAME_VALUE]);
    }
    cairn_deallocate(&pin->world->allocator, pin);
}

bool cairn_pin_check(const cairn_pin *pin, cairn_pin_report *report) {
    bool is_good = pin->report.state == CAIRN_PIN_GOOD;
    if (report) {
        *report =
            report_on(pin, is_good ? pin->report.pinned : search(pin->world, pin->report.pointer));
    }
    return is_good;
}

/* ---- Events ---- */

typedef struct mishap {
    cairn_pin_state state;
    cairn_entity neighbour;
    cairn_entity successor; /* Whose value takes the address, if anyone's does. */
} mishap;

static void spoil(cairn_world *world, const void *value, mishap what) {
    cairn_pin_board *board = world->pins;
    const cairn_debugger_desc *desc = &board->desc;
    cairn_pin *pin = cairn_part_map_get(&board->good, key_of_value(value));
    set_first(board, key_of_value(value), NULL);
    for (; pin; pin = pin->next[SAME_VALUE]) {
        pin->report.state = what.state;
        pin->report.neighbour = what.neighbour;
        pin->report.call = world->call;
        pin->report.time = desc->clock ? desc->clock(desc->context) : board->event_count;
        tell_cause(world, &pin->report);
        if (desc->on_bad) {
            cairn_pin_place now = what.successor ? pin->report.pinned : (cairn_pin_place){0};
            now.entity = what.successor;
            cairn_pin_report report = report_on(pin, now);
            desc->on_bad(desc->context, &report);
        }
    }
}

void cairn_pins_expect_death(cairn_world *world, uint32_t entity) {
    world->pins->dying = entity;
}

static cairn_pin_state fate_of(const cairn_world *world, const cairn_table_column *column,
                               const cairn_table *to) {
    if (!to) {
        return world->pins->dying ? CAIRN_PIN_DELETED : CAIRN_PIN_CHANGED_TABLE;
    }
    return cairn_table_find(to, column->key) ? CAIRN_PIN_CHANGED_TABLE : CAIRN_PIN_REMOVED;
}

void cairn_pins_row_leaves(cairn_world *world, const cairn_table *table, uint32_t row,
                           const cairn_table *to) {
    world->pins->event_count++;
    uint32_t last = table->count - 1;
    for (uint32_t i = 0; i < table->valued_count; i++) {
        const cairn_table_column *column = table->valued[i];
        if (column->is_indirect) {
            continue;
        }
        spoil(world, cairn_row_value(column, row),
              (mishap){fate_of(world, column, to),
                       .successor = row == last ? 0 : table->entities[last]});
        spoil(world, cairn_row_value(column, last),
              (mishap){CAIRN_PIN_NEIGHBOUR_LEFT, .neighbour = table->entities[row]});
    }
}

void cairn_pins_rows_swap(cairn_world *world, const cairn_table *table, uint32_t a, uint32_t b) {
    world->pins->event_count++;
    for (uint32_t i = 0; i < table->valued_count; i++) {
        const cairn_table_column *column = table->valued[i];
        if (!column->is_indirect) {
            spoil(world, cairn_row_value(column, a),
                  (mishap){CAIRN_PIN_REARRANGED, .successor = table->entities[b]});
            spoil(world, cairn_row_value(column, b),
                  (mishap){CAIRN_PIN_REARRANGED, .successor = table->entities[a]});
        }
    }
}

static void spoil_column(cairn_world *world, const cairn_table_column *column,
                         cairn_pin_state state) {
    for (uint32_t row = 0; row < column->table->count; row++) {
        spoil(world, cairn_row_value(column, row), (mishap){.state = state});
    }
}

void cairn_pins_table_grows(cairn_world *world, const cairn_table *table) {
    world->pins->event_count++;
    for (uint32_t i = 0; i < table->valued_count; i++) {
        if (!table->valued[i]->is_indirect) {
            spoil_column(world, table->valued[i], CAIRN_PIN_TABLE_GREW);
        }
    }
}

void cairn_pins_storage_changes(cairn_world *world, const cairn_table_column *column) {
    world->pins->event_count++;
    spoil_column(world, column, CAIRN_PIN_STORAGE_CHANGED);
}

/* A transaction or an observer keeps the value until after its entity has died. */
void cairn_pins_value_ends(cairn_world *world, const void *value) {
    world->pins->event_count++;
    const cairn_pin *pin = cairn_part_map_get(&world->pins->good, key_of_value(value));
    if (pin) {
        cairn_entity entity = pin->report.pinned.entity;
        bool dies = cairn_index_of(entity) == world->pins->dying || !cairn_is_alive(world, entity);
        spoil(world, value, (mishap){.state = dies ? CAIRN_PIN_DELETED : CAIRN_PIN_REMOVED});
    }
}

/* ---- Starting and stopping ---- */

cairn_status cairn_debugger_start(cairn_world *world, const cairn_debugger_desc *desc) {
    if (world->readers) {
        return CAIRN_ERROR_STATE;
    }
    cairn_debugger_desc local;
    CAIRN_TRY(CAIRN_READ_DESC(desc, &local, &world->error));
    if (!world->pins) {
        world->pins = cairn_allocate_zeroed(&world->allocator, 1, sizeof *world->pins);
    }
    if (!world->pins) {
        return CAIRN_WORLD_FAIL_MEMORY(world);
    }
    world->pins->desc = local;
    return CAIRN_OK;
}

void cairn_pins_free(cairn_world *world) {
    while (world->pins->pins) {
        cairn_pin_free(world->pins->pins);
    }
    cairn_deallocate(&world->allocator, world->pins->good.slots);
    cairn_deallocate(&world->allocator, world->pins);
    world->pins = NULL;
}

void cairn_debugger_stop(cairn_world *world) {
    if (world->pins) {
        cairn_pins_free(world);
    }
}
