/* Worlds made of scripts, and saves carried from one to another. */
#include "fixture.h"

#include <stdio.h>
#include <string.h>

static void run(cairn_world *world, const char *code) {
    cairn_error error;
    assert_ok(cairn_script_run(world, &CAIRN_DESC(cairn_script_desc, .name = "test", .code = code),
                               &error),
              &error);
}

cairn_world *world_of(const char *types, const char *scene, test_heap *heap) {
    cairn_world_desc desc = CAIRN_DESC(cairn_world_desc, .id_seed = 1);
    if (heap) {
        desc.allocator = test_heap_allocator(heap);
    }
    cairn_world *world = NULL;
    cairn_error error;
    assert_ok(cairn_world_new(&desc, &world, &error), &error);
    run(world, types);
    assert_ok(cairn_world_end_prelude(world), cairn_world_error(world));
    run(world, scene);
    return world;
}

cairn_cid root_of(cairn_world *world) {
    cairn_cid root;
    cairn_error error;
    assert_ok(cairn_root(cairn_world_host(world), NULL, NULL, &root, &error), &error);
    return root;
}

void assert_same_root(cairn_world *world, cairn_cid expected) {
    cairn_cid root = root_of(world);
    assert_memory_equal(&root, &expected, sizeof root);
}

static void note_dropped(void *context, const char *type, const char *member, size_t count) {
    rule_set *self = context;
    size_t size = strlen(self->dropped);
    (void)snprintf(self->dropped + size, sizeof self->dropped - size, "%s%s%s %zu; ", type,
                   member ? "." : "", member ? member : "", count);
}

void rule_set_open(rule_set *self, const char *rules, cairn_unknown_types unknown_types) {
    *self = (rule_set){0};
    cairn_migrations_desc desc = CAIRN_DESC(cairn_migrations_desc, .unknown_types = unknown_types,
                                            .on_dropped = note_dropped, .context = self);
    cairn_error error;
    assert_ok(cairn_migrations_new(&desc, &self->migrations, &error), &error);
    assert_ok(cairn_migrations_add(self->migrations, "rules", rules, 0, &error), &error);
}

cairn_status carry_over(cairn_world *from, cairn_world *to, const cairn_migrations *migrations,
                        cairn_error *error) {
    cairn_buffer file = {0};
    cairn_snapshot *snapshot = NULL;
    cairn_save_desc desc = CAIRN_DESC(cairn_save_desc, .form = CAIRN_FORM_DOCUMENT);
    assert_ok(cairn_save(cairn_world_host(from), &desc, &file, NULL, error), error);
    assert_ok(cairn_snapshot_open((cairn_bytes){file.data, file.size}, NULL, &snapshot, error),
              error);
    cairn_status status =
        cairn_restore(cairn_world_host(to), snapshot,
                      &CAIRN_DESC(cairn_restore_desc, .migrations = migrations), error);
    cairn_snapshot_free(snapshot);
    cairn_buffer_free(&file);
    return status;
}
