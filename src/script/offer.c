/* The functions and constants that a program offers to scripts. */
#include "cairn/script.h"

#include "base/descriptor.h"
#include "script/code.h"
#include "script/job.h"

/* One of the two descriptors, and the entity that is made for it. */
typedef struct offer {
    cairn_script_function_desc function;
    cairn_script_constant_desc constant;
    cairn_entity entity;
} offer;

static cairn_status check_type(cairn_run *run, cairn_entity type, const char *role) {
    return cairn_type_layout(run->world, type)
               ? CAIRN_OK
               : CAIRN_FAIL(run->error, CAIRN_ERROR_ARGUMENT, "the %s is not a type", role);
}

static cairn_status make_entity(cairn_run *run, cairn_entity parent, const char *name,
                                cairn_entity *entity) {
    if (!name) {
        return CAIRN_FAIL(run->error, CAIRN_ERROR_ARGUMENT, "the name is NULL");
    }
    if (parent && !cairn_entity_is_alive(run->world, parent)) {
        return CAIRN_FAIL(run->error, CAIRN_ERROR_ARGUMENT, "the parent is not alive");
    }
    if (cairn_entity_find_child(run->world, parent, cairn_text(name))) {
        return CAIRN_FAIL(run->error, CAIRN_ERROR_EXISTS, "the name '%s' is taken", name);
    }
    CAIRN_TRY_WORLD(run, cairn_entity_ensure_child(run->world, parent, cairn_text(name), entity));
    CAIRN_TRY_WORLD(run, cairn_entity_disown(run->world, *entity));
    return CAIRN_OK;
}

static cairn_status check_signature(cairn_run *run, const cairn_script_function_desc *function) {
    bool takes_vector = false;
    for (size_t i = 0; i < CAIRN_MAX_SCRIPT_PARAMETERS && function->parameters[i]; i++) {
        if (function->parameters[i] == CAIRN_SCRIPT_VECTOR) {
            takes_vector = true;
        } else {
            CAIRN_TRY(check_type(run, function->parameters[i], "type of a parameter"));
        }
    }
    if (function->is_method) {
        CAIRN_TRY(check_type(run, function->parent, "parent of a method"));
    }
    return takes_vector && function->result == CAIRN_SCRIPT_VECTOR
               ? CAIRN_OK
               : check_type(run, function->result, "type of the result");
}

static cairn_status add_function(cairn_run *run, void *context) {
    offer *self = context;
    if (!self->function.callback) {
        return CAIRN_FAIL(run->error, CAIRN_ERROR_ARGUMENT, "a function needs a callback");
    }
    cairn_definition *definition = NULL;
    CAIRN_TRY(check_signature(run, &self->function));
    CAIRN_TRY(make_entity(run, self->function.parent, self->function.name, &self->entity));
    CAIRN_TRY(cairn_definition_add(run, self->entity, NULL, &definition));
    definition->function = self->function;
    definition->function.name = NULL;
    return CAIRN_OK;
}

static cairn_status add_constant(cairn_run *run, void *context) {
    offer *self = context;
    const cairn_script_constant_desc *constant = &self->constant;
    CAIRN_TRY(check_type(run, constant->type, "type of the constant"));
    if (!constant->value) {
        return CAIRN_FAIL(run->error, CAIRN_ERROR_ARGUMENT, "the value is NULL");
    }
    CAIRN_TRY(make_entity(run, constant->parent, constant->name, &self->entity));
    CAIRN_TRY_WORLD(run, cairn_add(run->world, self->entity, run->words[CAIRN_WORD_EXPORTED]));
    CAIRN_TRY_WORLD(run, cairn_set(run->world, self->entity, constant->type, constant->value,
                                   cairn_type_layout(run->world, constant->type)->size));
    return CAIRN_OK;
}

static cairn_status add(cairn_world *world, const cairn_job *job, cairn_entity *entity,
                        cairn_error *error) {
    cairn_error unwanted;
    cairn_status status = world ? cairn_job_run(world, job, error ? error : &unwanted)
                                : CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "the world is NULL");
    if (entity) {
        *entity = status == CAIRN_OK ? ((const offer *)job->context)->entity : 0;
    }
    return status;
}

cairn_status cairn_script_add_function(cairn_world *world, const cairn_script_function_desc *desc,
                                       cairn_entity *function, cairn_error *error) {
    offer self = {0};
    CAIRN_TRY(CAIRN_READ_DESC(desc, &self.function, error));
    return add(world, &(cairn_job){.work = add_function, .context = &self}, function, error);
}

cairn_status cairn_script_add_constant(cairn_world *world, const cairn_script_constant_desc *desc,
                                       cairn_entity *constant, cairn_error *error) {
    offer self = {0};
    CAIRN_TRY(CAIRN_READ_DESC(desc, &self.constant, error));
    return add(world, &(cairn_job){.work = add_constant, .context = &self}, constant, error);
}
