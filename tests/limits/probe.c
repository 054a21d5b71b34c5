/* With no arguments, lists the probes. With a probe's number, a limit and a size, runs it and
 * prints its outcome. */
#include "limits/probe.h"

#include "net/wire.h"

cairn_world *world;
const cairn_host *host;
cairn_error failure;
bool is_past;

static const probe *const families[] = {world_probes,    type_probes,    snapshot_probes,
                                        text_probes,     history_probes, listener_probes,
                                        inspector_probes};

static const probe *chosen;
static size_t chosen_size;
static cairn_cid settled_root;
static size_t settled_count;
static CAIRN_ARRAY(void *) memory;

void settle(void) {
    settled_root = root_of(world, NULL);
    settled_count = count_entities(world);
}

cairn_status in_world(cairn_status status) {
    failure = *cairn_world_error(world);
    return status;
}

cairn_status passed_on_to(cairn_status later_failure, cairn_status status) {
    assert_int_not_equal(status, CAIRN_OK);
    return status == later_failure ? CAIRN_OK : status;
}

void assert_root(cairn_world *other, cairn_cid root) {
    cairn_cid found = root_of(other, NULL);
    assert_memory_equal(&found, &root, sizeof root);
}

void assert_world_survives(void) {
    cairn_buffer file = {0};
    cairn_cid root;
    cairn_snapshot *snapshot = NULL;
    cairn_world *copy = world_with(NULL, NULL);
    must(cairn_save(host, NULL, &file, &root, &failure));
    must(cairn_snapshot_open(cairn_buffer_bytes(&file), NULL, &snapshot, &failure));
    must(cairn_restore(cairn_world_host(copy), snapshot, NULL, &failure));
    assert_root(copy, root);
    cairn_snapshot_free(snapshot);
    cairn_world_free(copy);
    cairn_buffer_free(&file);

    copy = world_with(NULL, NULL);
    file = archive_of(world, SAVING(.root = &root));
    load(copy, &file, NULL);
    assert_root(copy, root);
    cairn_world_free(copy);
    cairn_buffer_free(&file);
}

static void *kept(void *block) {
    assert_non_null(block);
    assert_true(CAIRN_PUSH(&(cairn_allocator){0}, &memory, block));
    return block;
}

void *zeroed(size_t size) {
    return kept(calloc(size + 1, 1));
}

char *filled(char byte, size_t size) {
    return memset(zeroed(size), byte, size);
}

char *nested(const char *start, size_t count, const char *open, const char *middle,
             const char *close) {
    size_t room = strlen(start) + (count * (strlen(open) + strlen(close) + 20)) + strlen(middle);
    char *text = zeroed(room);
    char *at = stpcpy(text, start);
    int before = (int)strcspn(open, "@");
    for (size_t i = 0; i < count; i++) {
        at = open[before] ? at + snprintf(at, room + 1 - (size_t)(at - text), "%.*s%zu%s", before,
                                          open, i, open + before + 1)
                          : stpcpy(at, open);
    }
    at = stpcpy(at, middle);
    for (size_t i = 0; i < count; i++) {
        at = stpcpy(at, close);
    }
    return text;
}

static void run_chosen(void **state) {
    (void)state;
    world = world_with(NULL, NULL);
    host = cairn_world_host(world);
    settle();
    cairn_status status = chosen->run(chosen_size);
    if (status != CAIRN_OK) {
        assert_root(world, settled_root);
        assert_int_equal(count_entities(world), settled_count);
    }
    printf("outcome\t%s\t%s\n", status ? cairn_status_code(status) : "ok",
           status ? failure.message : "");
    cairn_world_free(world);
    while (memory.count) {
        free(memory.items[--memory.count]);
    }
    free((void *)memory.items);
}

int main(int argc, char **argv) {
    size_t number = 0;
    for (size_t family = 0; family < CAIRN_COUNT(families); family++) {
        for (const probe *each = families[family]; each->what; each++, number++) {
            if (argc != 4) {
                printf("%s\t%s\n", each->what, each->is_slow ? "slow" : "quick");
            } else if (number == strtoull(argv[1], NULL, 10)) {
                chosen = each;
                chosen_size = strtoull(argv[3], NULL, 10);
                is_past = chosen_size > strtoull(argv[2], NULL, 10);
            }
        }
    }
    const struct CMUnitTest tests[] = {cmocka_unit_test(run_chosen)};
    return chosen ? cmocka_run_group_tests(tests, NULL, NULL) : 0;
}
