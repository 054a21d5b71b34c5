/* Replaying the edits of one sequence, each against the state that its author saw. */
#include "history/sequence/weave.h"

#include "base/buffer.h"
#include "history/sequence/ancestry.h"
#include "history/sequence/hunks.h"

cairn_status cairn_weave_new(const cairn_ancestry *ancestry, cairn_splice_unit unit,
                             cairn_bytes base, cairn_weave **weave, cairn_error *error) {
    *weave = NULL;
    CAIRN_TRY(cairn_splice_check_size(unit, base.size, error));
    cairn_weave *made = cairn_allocate(&ancestry->allocator, 1, sizeof *made);
    if (!made) {
        return CAIRN_FAIL_MEMORY(error);
    }
    *made = (cairn_weave){.allocator = ancestry->allocator,
                          .ancestry = ancestry,
                          .unit = unit,
                          .content.allocator = ancestry->allocator};
    if (!cairn_weave_start(made, base)) {
        cairn_weave_free(made);
        return CAIRN_FAIL_MEMORY(error);
    }
    *weave = made;
    return CAIRN_OK;
}

void cairn_weave_free(cairn_weave *weave) {
    if (!weave) {
        return;
    }
    cairn_allocator allocator = weave->allocator;
    for (size_t i = 0; i < weave->blocks.count; i++) {
        cairn_deallocate(&allocator, weave->blocks.items[i]);
    }
    cairn_deallocate(&allocator, weave->blocks.items);
    cairn_deallocate(&allocator, weave->deletions.items);
    cairn_deallocate(&allocator, weave->insertions.items);
    cairn_buffer_free(&weave->content);
    cairn_deallocate(&allocator, weave);
}

cairn_status cairn_weave_read_at(const cairn_weave *weave, uint32_t change, cairn_buffer *merged,
                                 cairn_error *error) {
    if (weave->unit == CAIRN_SPLICE_ORDER) {
        return cairn_weave_read_order(weave, change, merged, error);
    }
    uint32_t first_unseen = change && change != CAIRN_WEAVE_ALL
                                ? cairn_ancestry_get(weave->ancestry, change)->first_unseen
                                : 0;
    for (size_t i = 0; i < weave->blocks.count; i++) {
        const cairn_weave_block *block = weave->blocks.items[i];
        uint32_t viewer = block->newest < first_unseen ? CAIRN_WEAVE_ALL : change;
        for (uint32_t k = 0; k < block->count; k++) {
            const cairn_weave_piece *piece = &block->pieces[k];
            if (cairn_weave_is_visible(weave, piece, viewer)) {
                cairn_buffer_append(merged, weave->content.data + piece->start, piece->size);
            }
        }
    }
    return cairn_buffer_status(merged, error);
}

cairn_status cairn_weave_read(const cairn_weave *weave, cairn_buffer *merged, cairn_error *error) {
    return cairn_weave_read_at(weave, CAIRN_WEAVE_ALL, merged, error);
}

static cairn_status splice_all(cairn_weave_pass pass, const cairn_splice *splices, size_t count,
                               cairn_error *error) {
    size_t inserted = 0;
    size_t removed = 0;
    for (size_t i = 0; i < count; i++) {
        cairn_splice splice = splices[i];
        CAIRN_TRY(cairn_splice_check_size(pass.weave->unit,
                                          pass.weave->content.size + splice.inserted.size, error));
        splice.at = splice.at - removed + inserted;
        if (!cairn_weave_splice(&pass, splice)) {
            return CAIRN_FAIL_MEMORY(error);
        }
        inserted += splice.inserted.size;
        removed += splice.removed;
    }
    return CAIRN_OK;
}

/* Whether the splices fit the author's view of the weave. Comparing all of it would cost more than
 * the edit, and the bytes at the cuts are enough to keep characters whole. */
static bool fits(cairn_weave_pass pass, const cairn_weave_edit *edit) {
    if (cairn_weave_size(pass) != edit->before.size) {
        return false;
    }
    for (size_t i = 0; i < 2 * edit->splice_count; i++) {
        size_t at = edit->splices[i / 2].at + (i % 2 ? edit->splices[i / 2].removed : 0);
        bool is_new = !(i % 2) || edit->splices[i / 2].removed;
        if (is_new && at < edit->before.size &&
            cairn_weave_byte(&pass, at) != edit->before.data[at]) {
            return false;
        }
    }
    return true;
}

/* Gives splices that lead from the author's view to the text after the edit. */
static cairn_status refit(const cairn_weave *weave, const cairn_weave_edit *edit,
                          cairn_buffer *after, cairn_splices *splices, cairn_error *error) {
    CAIRN_TRY(cairn_splices_apply(weave->unit, edit->before, edit->splices, edit->splice_count,
                                  after, error));
    cairn_buffer view = {.allocator = weave->allocator};
    cairn_status status = cairn_weave_read_at(weave, edit->change, &view, error);
    if (status == CAIRN_OK) {
        status = cairn_splices_find(&weave->allocator, weave->unit, cairn_buffer_bytes(&view),
                                    cairn_buffer_bytes(after), splices, error);
    }
    cairn_buffer_free(&view);
    return status;
}

static cairn_status check_edit(const cairn_weave *weave, const cairn_weave_edit *edit,
                               cairn_error *error) {
    if (!edit->change || edit->change < weave->last_change ||
        edit->change > weave->ancestry->changes.count) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "change %u is out of turn in the fold",
                          edit->change);
    }
    return cairn_splices_apply(weave->unit, edit->before, edit->splices, edit->splice_count, NULL,
                               error);
}

cairn_status cairn_weave_apply(cairn_weave *weave, const cairn_weave_edit *edit,
                               cairn_error *error) {
    CAIRN_TRY(check_edit(weave, edit, error));
    weave->last_change = edit->change;
    cairn_weave_pass pass = {.weave = weave, .author = {edit->change, edit->voided_by}};
    if (weave->unit == CAIRN_SPLICE_TEXT && fits(pass, edit)) {
        return splice_all(pass, edit->splices, edit->splice_count, error);
    }
    cairn_buffer after = {.allocator = weave->allocator};
    cairn_splices splices = {0};
    cairn_status status = weave->unit == CAIRN_SPLICE_TEXT
                              ? refit(weave, edit, &after, &splices, error)
                              : cairn_weave_find_slots(weave, edit, &after, &splices, error);
    if (status == CAIRN_OK) {
        status = splice_all(pass, splices.items, splices.count, error);
    }
    cairn_deallocate(&weave->allocator, splices.items);
    cairn_buffer_free(&after);
    return status;
}
