/* The route that sets a value, or one member of it. */
#include "cairn/snapshot.h"
#include "inspector/bases.h"
#include "inspector/edits.h"
#include "inspector/routes.h"
#include "inspector/steps.h"
#include "ipld/cbor.h"

/* Moves `in` from a list or map to the value that the next step names. */
static bool step_into(cairn_cursor *in, cairn_cursor *steps) {
    if (cairn_cbor_next_is(steps, CAIRN_CBOR_TEXT) && cairn_cbor_next_is(in, CAIRN_CBOR_MAP)) {
        cairn_bytes name = cairn_cbor_read_text(steps);
        for (size_t left = cairn_cbor_read_map(in); left; left--) {
            if (cairn_bytes_equal(cairn_cbor_read_text(in), name)) {
                return true;
            }
            (void)cairn_cbor_read_value(in);
        }
        return false;
    }
    uint64_t index = cairn_cbor_read_unsigned(steps);
    if (steps->status != CAIRN_OK || index >= cairn_cbor_read_list(in)) {
        return false;
    }
    for (; index; index--) {
        (void)cairn_cbor_read_value(in);
    }
    return true;
}

/* Appends `whole` with the given value in place of the member that `at` leads to. */
static cairn_status splice(const cairn_ask *ask, cairn_bytes whole, cairn_buffer *out) {
    cairn_cursor in = cairn_cursor_over(whole, NULL);
    cairn_cursor steps = cairn_cursor_over(ask->given.at, NULL);
    size_t count = cairn_cbor_read_list(&steps);
    if (steps.status != CAIRN_OK) {
        return CAIRN_FAIL(ask->error, CAIRN_ERROR_ARGUMENT,
                          "'at' is a list of member names and positions");
    }
    for (size_t i = 0; i < count; i++) {
        if (!step_into(&in, &steps)) {
            return CAIRN_FAIL(ask->error, CAIRN_ERROR_NOT_FOUND,
                              "the value has nothing at step %zu of 'at'", i + 1);
        }
    }
    cairn_buffer_append(out, whole.data, (size_t)(in.at - whole.data));
    cairn_buffer_append(out, ask->given.value.data, ask->given.value.size);
    (void)cairn_cbor_read_value(&in);
    cairn_buffer_append(out, in.at, (size_t)(in.end - in.at));
    return cairn_buffer_status(out, ask->error);
}

/* The rest of the value is as it is now, which a running game may have changed since the page saw
 * it. An entity that lacks it starts from its base's. */
static cairn_status complete_value(cairn_ask *ask, cairn_entity entity, cairn_part part,
                                   cairn_buffer *value) {
    cairn_lineage lineage;
    CAIRN_TRY(cairn_ask_lineage(ask, entity, &lineage));
    size_t from = cairn_lineage_find(lineage, 0, part);
    const cairn_column *column =
        from < lineage.count ? cairn_owned_find(lineage.items[from].owned, part) : NULL;
    if (!column || !column->type) {
        return CAIRN_FAIL(ask->error, CAIRN_ERROR_NOT_FOUND, "the entity has no value of %s",
                          ask->given.component);
    }
    cairn_buffer now = {.allocator = value->allocator};
    cairn_status status = cairn_value_encode(ask->host, column->type, column->values,
                                             lineage.items[from].entity, &now, ask->error);
    status = status == CAIRN_OK ? splice(ask, cairn_buffer_bytes(&now), value) : status;
    cairn_buffer_free(&now);
    return status;
}

static cairn_status write_value(cairn_ask *ask, cairn_entity entity, cairn_part part,
                                cairn_bytes value) {
    cairn_set_desc desc =
        CAIRN_DESC(cairn_set_desc, .value = value, .blobs = ask->inspector->desc.blobs);
    CAIRN_TRY(cairn_ask_path(ask, entity, &desc.entity));
    CAIRN_TRY(cairn_ask_path(ask, part.component, &desc.component));
    CAIRN_TRY(cairn_ask_path(ask, part.target, &desc.target));
    CAIRN_TRY(cairn_step_begin(ask, "Set", part.component));
    cairn_status status = cairn_set_checked(ask->host, &desc, ask->error);
    if (status == CAIRN_OK) {
        cairn_edit_run_template(ask, entity, part);
    }
    return cairn_step_end(ask, status);
}

cairn_status cairn_route_set(cairn_ask *ask) {
    cairn_entity entity = 0;
    cairn_part part;
    CAIRN_TRY(cairn_edit_find_part(ask, &entity, &part));
    if (!ask->given.at.size) {
        return write_value(ask, entity, part, ask->given.value);
    }
    cairn_buffer value = {.allocator = ask->arena.allocator};
    cairn_status status = complete_value(ask, entity, part, &value);
    status =
        status == CAIRN_OK ? write_value(ask, entity, part, cairn_buffer_bytes(&value)) : status;
    cairn_buffer_free(&value);
    return status;
}
