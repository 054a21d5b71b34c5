/* Enforcing the logical rules of the values in a host. */
#include "snapshot/rules.h"

#include "base/bytes.h"
#include "base/descriptor.h"
#include "host/access.h"
#include "host/path.h"

typedef struct hearing {
    const cairn_judge *judge;
    cairn_entity entity;
    cairn_part part;
} hearing;

static void locate(const hearing *self, cairn_error *finding) {
    cairn_error_in_host_part(finding, self->judge->host, self->part);
    cairn_error_in_host_entity(finding, self->judge->host, self->entity);
}

static bool lacks_key(void *context, const char *catalogue, const cairn_item *key) {
    const cairn_rule_desc *desc = &((const hearing *)context)->judge->desc;
    return desc->lacks_key && desc->lacks_key(desc->context, catalogue, key);
}

static bool is_alive(void *context, cairn_entity entity) {
    cairn_id id = cairn_host_describe(((const hearing *)context)->judge->host, entity).id;
    return !cairn_id_is_none(&id);
}

static bool report(void *context, const cairn_error *finding) {
    const hearing *self = context;
    cairn_error located = *finding;
    locate(self, &located);
    self->judge->desc.on_broken(self->judge->desc.context, &located);
    return true;
}

cairn_status cairn_judge_init(cairn_judge *judge, const cairn_host *host,
                              const cairn_rule_desc *desc, cairn_error *error) {
    judge->host = host;
    return CAIRN_READ_DESC(desc, &judge->desc, error);
}

cairn_status cairn_judge_value(const cairn_judge *judge, const cairn_validation *validation,
                               cairn_entity entity, cairn_part part, const void *value,
                               cairn_error *error) {
    hearing self = {judge, entity, part};
    cairn_validation_env env = {.lacks_key = lacks_key,
                                .is_alive = is_alive,
                                .on_finding = judge->desc.on_broken ? report : NULL,
                                .context = &self,
                                .allocator = &judge->host->allocator};
    cairn_status status = cairn_validation_run(validation, value, &env, error);
    if (status != CAIRN_OK) {
        locate(&self, error);
    }
    return status;
}
