/* A patch is its bytes. Every delta is written and read again, so there is one kind of patch. */
#include "ipld/cid.h"
#include "snapshot/patch/delta.h"

static cairn_status check_size(size_t size, cairn_error *error) {
    return size <= CAIRN_MAX_PATCH_SIZE
               ? CAIRN_OK
               : CAIRN_FAIL(error, CAIRN_ERROR_LIMIT, "the patch is larger than %u MiB",
                            CAIRN_MAX_PATCH_SIZE >> 20);
}

/* Takes the bytes over, even if it fails. */
static cairn_status adopt(cairn_diff_run *run, cairn_buffer *bytes, cairn_patch **patch) {
    cairn_patch *made = cairn_allocate(&run->allocator, 1, sizeof *made);
    if (!made) {
        cairn_buffer_free(bytes);
        return CAIRN_FAIL_MEMORY(run->error);
    }
    *made = (cairn_patch){.bytes = *bytes, .arena.allocator = run->allocator};
    cairn_status status = cairn_delta_read(run, made);
    if (status != CAIRN_OK) {
        cairn_patch_free(made);
        return status;
    }
    *patch = made;
    return CAIRN_OK;
}

cairn_status cairn_delta_finish(cairn_diff_run *run, const cairn_delta *delta,
                                cairn_patch **patch) {
    cairn_buffer bytes = {.allocator = run->allocator};
    cairn_status status = cairn_delta_write(run, delta, &bytes);
    status = status == CAIRN_OK ? check_size(bytes.size, run->error) : status;
    if (status != CAIRN_OK) {
        cairn_buffer_free(&bytes);
        return status;
    }
    return adopt(run, &bytes, patch);
}

/* Writing it again checks every rule of the form at once. */
static cairn_status check_form(cairn_diff_run *run, const cairn_patch *patch) {
    const cairn_delta *delta = &patch->delta;
    bool has_one_root =
        cairn_cid_equal(&delta->roots[CAIRN_DIFF_BEFORE], &delta->roots[CAIRN_DIFF_AFTER]);
    if (has_one_root != (delta->records.count == 0)) {
        return CAIRN_FAIL(run->error, CAIRN_ERROR_FORMAT,
                          "a patch is empty if and only if its roots are the same");
    }
    cairn_buffer again = {.allocator = run->allocator};
    cairn_status status = cairn_delta_write(run, delta, &again);
    if (status == CAIRN_OK &&
        !cairn_bytes_equal(cairn_buffer_bytes(&again), cairn_patch_bytes(patch))) {
        status = CAIRN_FAIL(run->error, CAIRN_ERROR_FORMAT,
                            "the patch is not in its only valid encoding");
    }
    cairn_buffer_free(&again);
    return status;
}

static cairn_status open_checked(cairn_diff_run *run, cairn_bytes bytes, cairn_patch **patch) {
    CAIRN_TRY(check_size(bytes.size, run->error));
    CAIRN_TRY(cairn_version_check(bytes, run->error));
    cairn_buffer copy = {.allocator = run->allocator};
    cairn_buffer_append(&copy, bytes.data, bytes.size);
    CAIRN_TRY(cairn_buffer_status(&copy, run->error));
    CAIRN_TRY(adopt(run, &copy, patch));
    return check_form(run, *patch);
}

cairn_status cairn_patch_open(cairn_bytes bytes, const cairn_allocator *allocator,
                              cairn_patch **patch, cairn_error *error) {
    if (!patch) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "the place for the patch is NULL");
    }
    *patch = NULL;
    cairn_diff_run run;
    cairn_diff_run_init(&run, allocator ? allocator : &(cairn_allocator){0}, error);
    cairn_status status = open_checked(&run, bytes, patch);
    cairn_diff_run_close(&run);
    if (status != CAIRN_OK) {
        cairn_patch_free(*patch);
        *patch = NULL;
    }
    return status;
}

void cairn_patch_free(cairn_patch *patch) {
    if (patch) {
        cairn_allocator allocator = patch->arena.allocator;
        cairn_delta_free(&allocator, &patch->delta);
        cairn_arena_free(&patch->arena);
        cairn_buffer_free(&patch->bytes);
        cairn_deallocate(&allocator, patch);
    }
}

cairn_bytes cairn_patch_bytes(const cairn_patch *patch) {
    return cairn_buffer_bytes(&patch->bytes);
}

cairn_cid cairn_patch_before(const cairn_patch *patch) {
    return patch->delta.roots[CAIRN_DIFF_BEFORE];
}

cairn_cid cairn_patch_after(const cairn_patch *patch) {
    return patch->delta.roots[CAIRN_DIFF_AFTER];
}
