/* Merges a container's entries with the edits under it. The recursion is as deep as its layout. */
#include "snapshot/patch/rewrite.h"

#include "snapshot/patch/steps.h"

/* A container that is being written. */
typedef struct container {
    const cairn_layout *layout;
    size_t offset; /* Of its steps in the paths. */
    size_t count;
    const cairn_delta_edit *resizing; /* The first edit that adds or removes an entry. */
    bool has_gap;
} container;

static cairn_status rewrite_value(cairn_rewriter *rewriter, const cairn_layout *layout,
                                  cairn_delta_edits edits, size_t offset, cairn_bytes found);

static void append(cairn_rewriter *rewriter, cairn_bytes bytes) {
    cairn_buffer_append(&rewriter->out, bytes.data, bytes.size);
}

static cairn_status misfit(cairn_rewriter *rewriter, const cairn_delta_edit *edit,
                           cairn_bytes found) {
    rewriter->misfits++;
    return rewriter->on_misfit(rewriter->context, edit, found);
}

static cairn_status rewrite_leaf(cairn_rewriter *rewriter, const cairn_delta_edit *edit,
                                 cairn_bytes found) {
    bool fits = cairn_bytes_equal(found, edit->values[CAIRN_DIFF_BEFORE].bytes) ||
                cairn_bytes_equal(found, edit->values[CAIRN_DIFF_AFTER].bytes);
    append(rewriter, fits ? edit->values[rewriter->toward].bytes : found);
    return fits ? CAIRN_OK : misfit(rewriter, edit, found);
}

static cairn_bytes next_step(cairn_delta_edits edits, size_t offset) {
    if (!edits.count) {
        return cairn_bytes_at(NULL, 0);
    }
    cairn_bytes path = edits.items->path;
    cairn_cursor in =
        cairn_cursor_over(cairn_bytes_at(path.data + offset, path.size - offset), NULL);
    return cairn_cbor_read_value(&in);
}

static bool is_index(cairn_bytes step, size_t index) {
    cairn_cursor in = cairn_cursor_over(step, NULL);
    return cairn_cbor_read_unsigned(&in) == index;
}

static cairn_status rewrite_entry(cairn_rewriter *rewriter, container *outer, cairn_bytes step,
                                  cairn_delta_edits edits, cairn_bytes found) {
    size_t start = rewriter->out.size;
    if (outer->layout->kind == CAIRN_KIND_MAP) {
        cairn_cbor_write_head(&rewriter->out, CAIRN_CBOR_LIST, 2);
    }
    if (outer->layout->kind == CAIRN_KIND_MAP || cairn_steps_are_names(outer->layout)) {
        append(rewriter, step);
    }
    size_t value_start = rewriter->out.size;
    const cairn_layout *inner = NULL;
    if (edits.count) {
        CAIRN_TRY(cairn_steps_follow(rewriter->members, outer->layout, step, &inner));
    }
    CAIRN_TRY(rewrite_value(rewriter, inner, edits, outer->offset + step.size, found));
    if (rewriter->out.size == value_start) {
        cairn_buffer_roll_back(&rewriter->out, start);
        return CAIRN_OK;
    }
    outer->has_gap |= outer->layout->kind == CAIRN_KIND_VECTOR && !is_index(step, outer->count);
    outer->count++;
    return CAIRN_OK;
}

static void note_resizing(container *outer, cairn_bytes step, const cairn_delta_edit *edit) {
    if (!outer->resizing && edit->path.size == outer->offset + step.size &&
        !(edit->values[CAIRN_DIFF_BEFORE].bytes.size &&
          edit->values[CAIRN_DIFF_AFTER].bytes.size)) {
        outer->resizing = edit;
    }
}

static void insert_head(cairn_buffer *out, size_t start, const container *written) {
    uint8_t head[CAIRN_CBOR_MAX_HEAD_SIZE];
    unsigned major = cairn_steps_are_names(written->layout) ? CAIRN_CBOR_MAP : CAIRN_CBOR_LIST;
    size_t size = (size_t)(cairn_cbor_put_head(head, major, written->count) - head);
    if (cairn_buffer_reserve(out, size)) {
        memmove(out->data + start + size, out->data + start, out->size - start);
        memcpy(out->data + start, head, size);
        out->size += size;
    }
}

static cairn_status rewrite_container(cairn_rewriter *rewriter, container *outer,
                                      cairn_delta_edits edits, cairn_bytes found) {
    cairn_steps entries;
    cairn_steps_open(&entries, outer->layout, found);
    for (cairn_bytes step = next_step(edits, outer->offset); entries.step.size || step.size;) {
        int order = cairn_steps_compare(entries.step, step);
        if (order < 0) {
            CAIRN_TRY(rewrite_entry(rewriter, outer, entries.step, (cairn_delta_edits){0},
                                    entries.value));
        } else {
            const cairn_delta_edit *first = edits.items;
            cairn_bytes prefix = cairn_bytes_at(first->path.data, outer->offset + step.size);
            note_resizing(outer, step, first);
            CAIRN_TRY(rewrite_entry(rewriter, outer, step,
                                    cairn_delta_take(&edits, &first->key, prefix),
                                    order == 0 ? entries.value : (cairn_bytes){0}));
            step = next_step(edits, outer->offset);
        }
        if (order <= 0) {
            cairn_steps_advance(&entries);
        }
    }
    return CAIRN_OK;
}

/* The edits of a vector that changes length may stand for a shift, of which a part would repeat or
 * lose elements. So they apply together or not at all. */
static cairn_status rewrite_entries(cairn_rewriter *rewriter, const cairn_layout *layout,
                                    cairn_delta_edits edits, size_t offset, cairn_bytes found) {
    container outer = {.layout = layout, .offset = offset};
    size_t start = rewriter->out.size;
    size_t misfits = rewriter->misfits;
    CAIRN_TRY(rewrite_container(rewriter, &outer, edits, found));
    bool has_misfit = rewriter->misfits != misfits;
    if (layout->kind != CAIRN_KIND_VECTOR || !outer.resizing || !(has_misfit || outer.has_gap)) {
        insert_head(&rewriter->out, start, &outer);
        return CAIRN_OK;
    }
    cairn_buffer_roll_back(&rewriter->out, start);
    append(rewriter, found);
    cairn_bytes expected = outer.resizing->values[cairn_diff_other(rewriter->toward)].bytes;
    return has_misfit ? CAIRN_OK : misfit(rewriter, outer.resizing, expected);
}

static cairn_status rewrite_value(cairn_rewriter *rewriter, const cairn_layout *layout,
                                  cairn_delta_edits edits, size_t offset, cairn_bytes found) {
    if (!edits.count) {
        append(rewriter, found);
        return CAIRN_OK;
    }
    if (edits.items->path.size == offset) {
        return rewrite_leaf(rewriter, edits.items, found);
    }
    if (found.size) {
        return rewrite_entries(rewriter, layout, edits, offset, found);
    }
    for (size_t i = 0; i < edits.count; i++) {
        CAIRN_TRY(misfit(rewriter, &edits.items[i], found));
    }
    return CAIRN_OK;
}

cairn_status cairn_rewrite(cairn_rewriter *rewriter, cairn_diff_side toward,
                           const cairn_layout *layout, cairn_delta_edits edits, size_t offset,
                           cairn_bytes found, cairn_bytes *result) {
    cairn_diff_run *run = rewriter->members->run;
    rewriter->toward = toward;
    cairn_buffer_roll_back(&rewriter->out, 0);
    cairn_status status = rewrite_value(rewriter, layout, edits, offset, found);
    CAIRN_TRY(cairn_buffer_status(&rewriter->out, run->error));
    CAIRN_TRY(status);
    *result = cairn_buffer_bytes(&rewriter->out);
    result->data = (const uint8_t *)cairn_arena_copy(&run->arena, *result);
    return result->data ? CAIRN_OK : CAIRN_FAIL_MEMORY(run->error);
}
