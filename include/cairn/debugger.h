/* Finding out when and why a raw pointer into the built-in world goes bad.
 *
 *     cairn_debugger_start(world, NULL);
 *     cairn_pin_new(world, &position->x, &pin);
 *     ...
 *     cairn_pin_report report;
 *     if (!cairn_pin_check(pin, &report)) {
 *         puts(report.text);
 *     }
 *
 * The debugger answers from the world's records, and never reads through a pinned pointer. */
#ifndef CAIRN_DEBUGGER_H
#define CAIRN_DEBUGGER_H

#include "cairn/world.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum cairn_pin_state {
    CAIRN_PIN_GOOD,
    CAIRN_PIN_CHANGED_TABLE,   /* The entity gained or lost another part. */
    CAIRN_PIN_NEIGHBOUR_LEFT,  /* The entity had the last row, and filled a hole. */
    CAIRN_PIN_TABLE_GREW,      /* Every column moved to a larger block. */
    CAIRN_PIN_REMOVED,         /* The entity lost the part. */
    CAIRN_PIN_DELETED,         /* The entity died. */
    CAIRN_PIN_STORAGE_CHANGED, /* The part became Sparse, or ceased to be. */
    CAIRN_PIN_REARRANGED       /* A rewind or a late join put the rows in order. */
} cairn_pin_state;

/* A place in a value. All zero for an address that is in none. */
typedef struct cairn_pin_place {
    cairn_entity entity;
    cairn_part part;
    size_t offset; /* Bytes from the start of the value. */
} cairn_pin_place;

typedef struct cairn_pin_report {
    const void *pointer;
    cairn_pin_state state;  /* The first thing that went wrong. A pin never turns good again. */
    cairn_pin_place pinned; /* Where it pointed when it was pinned. */
    cairn_pin_place now;    /* Where it points now. */

    /* These are zero while the pin is good. */
    const char *call;       /* The function that did it, such as "cairn_add". */
    uint64_t time;          /* What the debugger's clock said then. */
    cairn_entity neighbour; /* The entity that left, for CAIRN_PIN_NEIGHBOUR_LEFT. */

    char text[512]; /* All of this in a sentence or two. */
} cairn_pin_report;

/* The callbacks run in the middle of a change, so they must use neither the world nor its pins. */
typedef struct cairn_debugger_desc {
    size_t struct_size;
    void *context;
    /* Called as a pin goes bad, with the guilty call still on the stack: the place for a
     * breakpoint. `now` is where the pointer points once that step of the call is done. */
    void (*on_bad)(void *context, const cairn_pin_report *report);
    /* Any measure of time, such as the frame number. Without it, the time is the number of rows,
     * tables and Sparse values that have moved or ended since the start. */
    uint64_t (*clock)(void *context);
} cairn_debugger_desc;

/* Starting it again keeps the pins and replaces the callbacks. */
CAIRN_API cairn_status cairn_debugger_start(cairn_world *world, const cairn_debugger_desc *desc);

/* Frees every pin, as freeing the world does. */
CAIRN_API void cairn_debugger_stop(cairn_world *world);

typedef struct cairn_pin cairn_pin;

/* Watches a pointer to any byte of a value. It is refused if the debugger is off or the pointer is
 * in no value of this world. This and cairn_pin_check search the world's storage; a change to the
 * world costs the same however many pins it leaves good. */
CAIRN_API cairn_status cairn_pin_new(cairn_world *world, const void *pointer, cairn_pin **pin);
CAIRN_API void cairn_pin_free(cairn_pin *pin);

/* Whether the pointer is still good. `report` may be NULL. */
CAIRN_API bool cairn_pin_check(const cairn_pin *pin, cairn_pin_report *report);

#ifdef __cplusplus
}
#endif

#endif
