/* The predicates that `(sync.ValidatedBy, v)` names. docs/access.md is the guide. */
#ifndef CAIRN_VALIDATION_H
#define CAIRN_VALIDATION_H

#include "cairn/blocks.h"

#ifdef __cplusplus
extern "C" {
#endif

/* One part that a change adds, writes or removes. It lasts for the call. */
typedef struct cairn_changed_part {
    const char *actor; /* In hexadecimal. */
    cairn_id entity;
    const char *path;
    const char *component; /* The path of the part's type, tag or relationship. */
    cairn_id target;       /* None unless the part is a pair. */
    /* DAG-CBOR, as a snapshot has it. A part with no value is `true`, and an absent one is empty.
     */
    cairn_bytes before;
    cairn_bytes after;
    /* The whole state before and after the change, for a predicate that must look further. */
    const cairn_store *blocks;
    cairn_cid root_before;
    cairn_cid root_after;
} cairn_changed_part;

/* Every replica must come to the same answer, now and later. So `check` may depend on nothing but
 * what it is given, and a predicate that changes needs a new name. It may not call the history. */
typedef struct cairn_change_validator {
    const char *name; /* That of the entity `v`. */
    const char *(*check)(void *context,
                         const cairn_changed_part *part); /* NULL, or what is wrong. */
    void *context;
} cairn_change_validator;

#ifdef __cplusplus
}
#endif

#endif
