/* Descends two values together. The recursion is as deep as their layout. */
#include "snapshot/patch/split.h"

#include "snapshot/patch/steps.h"

cairn_splitter cairn_splitter_open(cairn_diff_run *run, cairn_delta *delta) {
    return (cairn_splitter){delta, {.run = run}, {.allocator = run->allocator}};
}

void cairn_splitter_close(cairn_splitter *splitter) {
    cairn_diff_members_free(&splitter->members);
    cairn_buffer_free(&splitter->path);
}

static cairn_status add_leaf(cairn_splitter *splitter, cairn_delta_edit edit) {
    cairn_diff_run *run = splitter->members.run;
    CAIRN_TRY(cairn_buffer_status(&splitter->path, run->error));
    edit.path = cairn_buffer_bytes(&splitter->path);
    edit.path.data = (const uint8_t *)cairn_arena_copy(&run->arena, edit.path);
    return edit.path.data ? cairn_delta_add_edit(run, splitter->delta, &edit)
                          : CAIRN_FAIL_MEMORY(run->error);
}

/* The splitter has the path, and `edit->leaf` is what it leads to. */
static cairn_status descend(cairn_splitter *splitter, const cairn_delta_edit *edit) {
    cairn_bytes before = edit->values[CAIRN_DIFF_BEFORE].bytes;
    cairn_bytes after = edit->values[CAIRN_DIFF_AFTER].bytes;
    if (!cairn_steps_divide(edit->leaf, before, after)) {
        return add_leaf(splitter, *edit);
    }
    cairn_steps earlier;
    cairn_steps later;
    cairn_steps_open(&earlier, edit->leaf, before);
    cairn_steps_open(&later, edit->leaf, after);
    size_t place = splitter->path.size;
    while (earlier.step.size || later.step.size) {
        int order = cairn_steps_compare(earlier.step, later.step);
        if (order || !cairn_bytes_equal(earlier.value, later.value)) {
            cairn_bytes step = order <= 0 ? earlier.step : later.step;
            cairn_delta_edit inner = *edit;
            inner.values[CAIRN_DIFF_BEFORE].bytes = order <= 0 ? earlier.value : (cairn_bytes){0};
            inner.values[CAIRN_DIFF_AFTER].bytes = order >= 0 ? later.value : (cairn_bytes){0};
            cairn_buffer_append(&splitter->path, step.data, step.size);
            CAIRN_TRY(cairn_steps_follow(&splitter->members, edit->leaf, step, &inner.leaf));
            CAIRN_TRY(descend(splitter, &inner));
            cairn_buffer_roll_back(&splitter->path, place);
        }
        if (order <= 0) {
            cairn_steps_advance(&earlier);
        }
        if (order >= 0) {
            cairn_steps_advance(&later);
        }
    }
    return CAIRN_OK;
}

cairn_status cairn_splitter_add(cairn_splitter *splitter, const cairn_delta_edit *edit) {
    const cairn_delta_value *before = &edit->values[CAIRN_DIFF_BEFORE];
    const cairn_delta_value *after = &edit->values[CAIRN_DIFF_AFTER];
    if (!cairn_delta_same_type(before->type, after->type)) {
        return cairn_delta_add_edit(splitter->members.run, splitter->delta, edit);
    }
    if (cairn_bytes_equal(before->bytes, after->bytes)) {
        return CAIRN_OK;
    }
    cairn_delta_edit outer = *edit;
    outer.leaf = cairn_delta_layout(edit, CAIRN_DIFF_AFTER);
    cairn_buffer_roll_back(&splitter->path, 0);
    cairn_buffer_append(&splitter->path, edit->path.data, edit->path.size);
    return descend(splitter, &outer);
}
