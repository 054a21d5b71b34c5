/* Worlds that tests edit by short programs, and their conflicts as text. */
#include "history/fixture.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

cairn_world *new_world(uint64_t seed) {
    cairn_error error;
    cairn_world *world = NULL;
    assert_ok(cairn_world_new(&CAIRN_DESC(cairn_world_desc, .id_seed = seed), &world, &error),
              &error);
    return world;
}

static cairn_entity find(cairn_world *world, const char *path) {
    if (!*path || strcmp(path, "-") == 0) {
        return 0;
    }
    cairn_entity entity = cairn_lookup(world, path);
    if (!entity) {
        fail_msg("there is no '%s'", path);
    }
    return entity;
}

static cairn_status run_command(cairn_world *world, const char *command) {
    char verb[16] = "";
    char words[3][128] = {"", "", ""};
    assert_true(sscanf(command, "%15s %127s %127s %127s", verb, words[0], words[1], words[2]) >= 2);
    cairn_entity entity = find(world, words[0]);
    if (strcmp(verb, "!delete") == 0) {
        return cairn_entity_delete(world, entity);
    }
    if (strcmp(verb, "!rename") == 0) {
        return cairn_entity_rename(world, entity, words[1]);
    }
    if (strcmp(verb, "!new") == 0) {
        return cairn_entity_new(
            world, &CAIRN_DESC(cairn_entity_desc, .name = words[1], .parent = entity), &entity);
    }
    cairn_entity other = find(world, words[1]);
    if (strcmp(verb, "!move") == 0) {
        return cairn_entity_reparent(world, entity, other);
    }
    if (strcmp(verb, "!before") == 0) {
        return cairn_entity_reorder(world, entity, other);
    }
    return (strcmp(verb, "!add") == 0 ? cairn_add_pair : cairn_remove_pair)(world, entity, other,
                                                                            find(world, words[2]));
}

void edit(cairn_world *world, const char *steps) {
    while (*steps) {
        char step[4096] = "";
        size_t size = strcspn(steps, "~");
        assert_true(size < sizeof step);
        memcpy(step, steps, size);
        steps += size + (steps[size] != '\0');
        cairn_error error;
        if (step[0] == '!') {
            assert_done(world, run_command(world, step));
        } else {
            assert_ok(cairn_script_run(world, &CAIRN_DESC(cairn_script_desc, .code = step), &error),
                      &error);
        }
    }
}

cairn_cid root_of(cairn_world *world, const cairn_store *store) {
    cairn_error error;
    cairn_cid root;
    assert_ok(cairn_root(cairn_world_host(world), NULL, store, &root, &error), &error);
    return root;
}

cairn_cid root_after(const cairn_store *store, uint64_t seed, const char *first,
                     const char *second) {
    cairn_world *world = new_world(seed);
    edit(world, first);
    edit(world, second);
    cairn_cid root = root_of(world, store);
    cairn_world_free(world);
    return root;
}

const char *spell_conflicts(const cairn_store *store, const cairn_cid *root) {
    static char text[1 << 14];
    cairn_error error;
    cairn_conflicts *conflicts = NULL;
    assert_ok(cairn_conflicts_new(store, root, NULL, &conflicts, &error), &error);
    size_t size = 0;
    for (size_t i = 0; i < cairn_conflicts_count(conflicts); i++) {
        const cairn_conflict *conflict = cairn_conflicts_at(conflicts, i);
        bool has_values = conflict->other && conflict->kind != CAIRN_CONFLICT_LAYOUT;
        const char *words[] = {conflict->kind_name,
                               conflict->path,
                               conflict->part,
                               conflict->member,
                               has_values ? conflict->live : NULL,
                               has_values ? conflict->other : NULL};
        for (size_t k = 0; k < sizeof words / sizeof *words; k++) {
            for (const char *at = words[k]; at && *at; at += *at == '#' ? CAIRN_ID_TEXT_SIZE : 1) {
                assert_true(size + 3 < sizeof text);
                text[size] = ' ';
                size += k && at == words[k];
                text[size++] = *at;
            }
        }
        text[size++] = '\n';
    }
    text[size] = '\0';
    cairn_conflicts_free(conflicts);
    return text;
}

cairn_cid resolve_all(const cairn_store *store, const cairn_cid *root,
                      cairn_resolution resolution) {
    cairn_error error;
    cairn_conflicts *conflicts = NULL;
    assert_ok(cairn_conflicts_new(store, root, NULL, &conflicts, &error), &error);
    size_t count = cairn_conflicts_count(conflicts);
    cairn_resolution *resolutions = calloc(count + 1, sizeof *resolutions);
    for (size_t i = 0; resolutions && i < count; i++) {
        resolutions[i] = resolution;
    }
    cairn_cid resolved;
    assert_ok(cairn_conflicts_resolve(conflicts, store, resolutions, &resolved, &error), &error);
    free(resolutions);
    cairn_conflicts_free(conflicts);
    return resolved;
}

void assert_same_content(const cairn_store *store, const cairn_cid *found,
                         const cairn_cid *expected) {
    cairn_error error;
    cairn_diff *diff = NULL;
    assert_ok(cairn_diff_new(store, expected, found, NULL, &diff, &error), &error);
    size_t count = cairn_diff_count(diff);
    for (size_t i = 0; i < count; i++) {
        const cairn_difference *change = cairn_diff_at(diff, i);
        print_message("%s differs, in the way numbered %d\n", change->path, (int)change->kind);
        for (size_t k = 0; k < change->field_count; k++) {
            const cairn_field_difference *field = &change->fields[k];
            print_message("  %s %s: expected %s, found %s\n", field->part, field->member,
                          field->before ? field->before : "nothing",
                          field->after ? field->after : "nothing");
        }
    }
    cairn_diff_free(diff);
    assert_int_equal(count, 0);
}

cairn_world *restored(const cairn_store *store, const cairn_cid *root, uint64_t seed) {
    cairn_error error;
    cairn_snapshot *snapshot = NULL;
    assert_ok(cairn_snapshot_new(store, root, NULL, &snapshot, &error), &error);
    cairn_world *world = new_world(seed);
    assert_ok(cairn_restore(cairn_world_host(world), snapshot, NULL, &error), &error);
    cairn_snapshot_free(snapshot);
    cairn_cid again = root_of(world, NULL);
    assert_same_root(&again, root);
    return world;
}
