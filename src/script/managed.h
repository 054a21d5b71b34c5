/* Running a script in place of its last run. */
#ifndef CAIRN_SCRIPT_MANAGED_H
#define CAIRN_SCRIPT_MANAGED_H

#include "ecs/recycling.h"
#include "script/job.h"

/* What the last run under a name left in the world. Any of it may have gone since. */
typedef struct cairn_managed_script {
    char *name;
    CAIRN_ARRAY(cairn_entity) entities;  /* Oldest first. */
    CAIRN_ARRAY(cairn_holding) holdings; /* Each entity's are mostly together. */
    cairn_buffer includes;               /* The paths that it ran, each with its terminator. */
} cairn_managed_script;

/* As cairn_job_run. */
cairn_status cairn_managed_run(cairn_world *world, const cairn_job *job, const char *name,
                               cairn_error *error);

void cairn_managed_script_free(const cairn_allocator *allocator, cairn_managed_script *script);

#endif
