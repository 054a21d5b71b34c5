/* The conformance suite of the host interface. docs/hosts.md says how to run it on another ECS. */
#ifndef CAIRN_TESTS_HOST_SUITE_H
#define CAIRN_TESTS_HOST_SUITE_H

#include "cairn/host.h"

/* What a program does with the ECS's own calls, behind Cairn's back. None of it can fail: the suite
 * takes no name twice and closes no cycle. */
typedef struct host_subject {
    const char *name;
    void *(*open)(uint64_t id_seed, const cairn_host **host);
    void (*close)(void *world);

    /* A type, or for a layout with no kind a tag, that is the program's and not content. */
    cairn_entity (*define)(void *world, const cairn_layout *layout);

    cairn_entity (*spawn)(void *world, cairn_entity parent, const char *name);
    void (*destroy)(void *world, cairn_entity entity); /* With all below it. */
    void (*rename)(void *world, cairn_entity entity, const char *name);
    void (*reparent)(void *world, cairn_entity entity, cairn_entity parent);
    void (*add)(void *world, cairn_entity entity, cairn_part part);
    void (*remove)(void *world, cairn_entity entity, cairn_part part);
    void (*set)(void *world, cairn_entity entity, cairn_part part, const void *value, size_t size);

    /* The entity's own value, to be written without another word. NULL if it has none. */
    void *(*lend)(void *world, cairn_entity entity, cairn_part part);

    /* May be NULL. Makes some change, to these two, that only this ECS has. */
    void (*edit)(void *world, cairn_entity first, cairn_entity second, uint64_t choice);
} host_subject;

/* Returns how many tests failed. */
int host_suite_run(const host_subject *given);

#endif
