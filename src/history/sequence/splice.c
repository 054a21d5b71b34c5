/* Finding and applying the splices of one edit. */
#include "base/buffer.h"
#include "history/sequence/hunks.h"

cairn_status cairn_splice_check_size(cairn_splice_unit unit, size_t size, cairn_error *error) {
    if (size > CAIRN_MAX_SEQUENCE_SIZE) {
        return CAIRN_FAIL(error, CAIRN_ERROR_LIMIT,
                          "a text or order has more than %u bytes, which is too long to merge",
                          CAIRN_MAX_SEQUENCE_SIZE);
    }
    if (unit == CAIRN_SPLICE_ORDER && size % sizeof(cairn_id)) {
        return CAIRN_FAIL(error, CAIRN_ERROR_FORMAT, "an order holds part of an id");
    }
    return CAIRN_OK;
}

cairn_status cairn_splices_find(const cairn_allocator *allocator, cairn_splice_unit unit,
                                cairn_bytes before, cairn_bytes after, cairn_splices *splices,
                                cairn_error *error) {
    cairn_hunks hunks = {.allocator = allocator, .unit = unit, .before = before, .after = after};
    cairn_status status = cairn_hunks_find(&hunks, error);
    if (status == CAIRN_OK && !CAIRN_RESERVE(allocator, splices, hunks.list.count)) {
        status = CAIRN_FAIL_MEMORY(error);
    }
    for (size_t next = 0, examined = 0; status == CAIRN_OK && next < hunks.list.count;) {
        cairn_hunk passage;
        next = cairn_hunks_passage(&hunks, next, &examined, &passage);
        splices->items[splices->count++] = cairn_hunk_splice(&hunks, passage);
    }
    cairn_deallocate(allocator, hunks.list.items);
    return status;
}

static cairn_status check(cairn_splice_unit unit, cairn_bytes before, cairn_splice splice,
                          size_t earliest, cairn_error *error) {
    if (splice.at < earliest) {
        return CAIRN_FAIL(error, CAIRN_ERROR_FORMAT,
                          "the splice at byte %zu starts before the end of the one before it",
                          splice.at);
    }
    if (splice.at > before.size || splice.removed > before.size - splice.at) {
        return CAIRN_FAIL(error, CAIRN_ERROR_FORMAT,
                          "the splice at byte %zu goes past the end, which is at byte %zu",
                          splice.at, before.size);
    }
    if (!cairn_splice_may_cut(unit, before, splice.at) ||
        !cairn_splice_may_cut(unit, before, splice.at + splice.removed)) {
        return CAIRN_FAIL(error, CAIRN_ERROR_FORMAT, "the splice at byte %zu cuts %s in two",
                          splice.at, unit == CAIRN_SPLICE_TEXT ? "a character" : "an id");
    }
    return cairn_splice_check_size(unit, splice.inserted.size, error);
}

cairn_status cairn_splices_apply(cairn_splice_unit unit, cairn_bytes before,
                                 const cairn_splice *splices, size_t count, cairn_buffer *after,
                                 cairn_error *error) {
    CAIRN_TRY(cairn_splice_check_size(unit, before.size, error));
    for (size_t i = 0, end = 0; i < count; i++) {
        CAIRN_TRY(check(unit, before, splices[i], end, error));
        end = splices[i].at + splices[i].removed;
    }
    if (!after) {
        return CAIRN_OK;
    }
    for (size_t i = 0, end = 0; i <= count; i++) {
        cairn_splice splice = i < count ? splices[i] : (cairn_splice){.at = before.size};
        cairn_bytes kept = cairn_bytes_between(before, end, splice.at);
        cairn_buffer_append(after, kept.data, kept.size);
        cairn_buffer_append(after, splice.inserted.data, splice.inserted.size);
        end = splice.at + splice.removed;
    }
    return cairn_buffer_status(after, error);
}
