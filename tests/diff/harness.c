/* What the tests of diff share. */
#include "diff/harness.h"

#include "base/buffer.h"
#include "cairn/script.h"

#include <stdlib.h>

static cairn_status get_block(void *context, const cairn_cid *cid, cairn_bytes *bytes,
                              cairn_error *error) {
    harness *test = context;
    if (++test->reads == test->lose_read) {
        return CAIRN_ERROR_NOT_FOUND;
    }
    CAIRN_TRY(test->blocks->get(test->blocks->context, cid, bytes, error));
    test->lent.size = 0;
    cairn_buffer_append(&test->lent, bytes->data, bytes->size);
    if (test->lent.failed) {
        cairn_buffer_free(&test->lent);
        return CAIRN_ERROR_MEMORY;
    }
    if (test->reads == test->damage_read) {
        test->lent.data[test->lent.size - 1] ^= 1;
    }
    *bytes = cairn_buffer_bytes(&test->lent);
    return CAIRN_OK;
}

int harness_set_up(void **state) {
    harness *test = calloc(1, sizeof *test);
    *state = test;
    if (!test) {
        return -1;
    }
    assert_ok(cairn_memory_store_new(NULL, &test->blocks, &test->error), &test->error);
    test->store = CAIRN_DESC(cairn_store, .context = test, .get = get_block);
    harness_new_world(test);
    return 0;
}

int harness_tear_down(void **state) {
    harness *test = *state;
    cairn_diff_free(test->diff);
    cairn_world_free(test->world);
    cairn_memory_store_free(test->blocks);
    cairn_buffer_free(&test->lent);
    cairn_buffer_free(&test->text);
    free(test);
    return 0;
}

void harness_new_world(harness *test) {
    cairn_world_free(test->world);
    assert_ok(
        cairn_world_new(&CAIRN_DESC(cairn_world_desc, .id_seed = 7), &test->world, &test->error),
        &test->error);
}

void harness_run(harness *test, const char *code) {
    cairn_script_desc script = CAIRN_DESC(cairn_script_desc, .name = "test.flecs", .code = code);
    assert_ok(cairn_script_run(test->world, &script, &test->error), &test->error);
}

void harness_take_root(harness *test) {
    test->roots[0] = test->roots[1];
    assert_ok(cairn_root(cairn_world_host(test->world), &test->selection, test->blocks,
                         &test->roots[1], &test->error),
              &test->error);
}

cairn_status harness_compare(harness *test) {
    cairn_diff_free(test->diff);
    test->reads = 0;
    return cairn_diff_new(&test->store, &test->roots[0], &test->roots[1], &test->desc, &test->diff,
                          &test->error);
}

static void append(harness *test, const char *lead, const char *text) {
    cairn_buffer_append_text(&test->text, lead);
    for (; *text; text++) {
        cairn_buffer_append(&test->text, text, 1);
        if (*text == '#' && strspn(text + 1, "0123456789abcdef") == CAIRN_ID_TEXT_SIZE - 1) {
            text += CAIRN_ID_TEXT_SIZE - 1;
        }
    }
}

static void append_field(harness *test, const cairn_field_difference *field) {
    append(test, "  ", field->part);
    append(test, *field->member ? " " : "", field->member);
    append(test, ": ", field->before ? field->before : "-");
    append(test, " > ", field->after ? field->after : "-");
    append(test, "\n", "");
}

static int order_lines(const void *first, const void *second) {
    const cairn_field_difference *a = first;
    const cairn_field_difference *b = second;
    int order = strcmp(a->part, b->part);
    return order ? order : strcmp(a->member, b->member);
}

/* Fields come in the order of their parts' ids, which no reader of a test could foresee. */
static void append_fields(harness *test, const cairn_difference *change) {
    cairn_field_difference *fields = test_calloc(change->field_count + 1, sizeof *fields);
    for (size_t i = 0; i < change->field_count; i++) {
        fields[i] = change->fields[i];
    }
    qsort(fields, change->field_count, sizeof *fields, order_lines);
    for (size_t i = 0; i < change->field_count; i++) {
        append_field(test, &fields[i]);
    }
    test_free(fields);
}

const char *harness_spell(harness *test) {
    static const char *const kinds[] = {"added ", "removed ", "changed ",
                                        "moved ", "renamed ", "reordered "};
    assert_ok(harness_compare(test), &test->error);
    test->text.size = 0;
    for (size_t i = 0; i < cairn_diff_count(test->diff); i++) {
        const cairn_difference *change = cairn_diff_at(test->diff, i);
        append(test, kinds[change->kind], change->path);
        if (change->old_path) {
            append(test, " from ", change->old_path);
        }
        append(test, "\n", "");
        append_fields(test, change);
    }
    return cairn_buffer_terminate(&test->text);
}
