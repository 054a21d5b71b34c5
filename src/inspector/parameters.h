/* The parameters of a request, from its URL and its body. */
#ifndef CAIRN_INSPECTOR_PARAMETERS_H
#define CAIRN_INSPECTOR_PARAMETERS_H

#include "base/arena.h"
#include "cairn/inspector.h"

/* In a URL, commas part them. */
typedef struct cairn_text_list {
    const char **items;
    size_t count;
} cairn_text_list;

/* A name means the same to each route that takes it. One that is left out, or null, is zero. */
typedef struct cairn_parameters {
    const char *entity, *parent, *name, *component, *target, *member, *preset;
    const char *search, *terms, *locate;
    const char *version, *before, *after, *base, *ours, *theirs, *cid;
    const char *mode, *take, *file, *message;
    cairn_text_list open, texts, steps;
    uint64_t offset, limit, gesture, index;
    bool all, discard, overwrite;
    cairn_bytes at, value; /* DAG-CBOR, in which null is a value. */
} cairn_parameters;

/* `taken` names what the route takes, each followed by a space or, if it is required, by "! ". */
cairn_status cairn_parameters_read(const cairn_inspector_request *request, const char *taken,
                                   cairn_arena *arena, cairn_parameters *parameters,
                                   cairn_error *error);

#endif
