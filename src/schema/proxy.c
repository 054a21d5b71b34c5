/* Calling the conversions between a type and its proxy. */
#include "schema/proxy.h"

#include "base/error.h"

static cairn_status judge(const char *reason, const char *direction, cairn_error *error) {
    if (reason) {
        return CAIRN_FAIL(error, CAIRN_ERROR_LAYOUT,
                          "the value cannot be converted %s its proxy: %s", direction, reason);
    }
    return CAIRN_OK;
}

cairn_status cairn_proxy_from_value(cairn_scratch *scratch, const cairn_allocator *allocator,
                                    const cairn_layout *layout, const void *value,
                                    const uint8_t **proxy, cairn_error *error) {
    uint8_t *room = cairn_scratch_open(scratch, allocator, layout->element);
    if (!room) {
        return CAIRN_FAIL_MEMORY(error);
    }
    *proxy = room;
    cairn_lender lender = {.arena = &scratch->arena};
    cairn_allocator lent = cairn_lender_allocator(&lender);
    const cairn_conversions *conversions = layout->conversions;
    const char *reason = conversions->to_proxy(conversions->context, value, room, &lent);
    return lender.failed ? CAIRN_FAIL_MEMORY(error) : judge(reason, "to", error);
}

cairn_status cairn_proxy_to_value(const cairn_layout *layout, const void *proxy, void *value,
                                  cairn_error *error) {
    const cairn_conversions *conversions = layout->conversions;
    return judge(conversions->from_proxy(conversions->context, proxy, value), "from", error);
}
