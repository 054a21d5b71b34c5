/* Keeps a live world in a repository: commits, tries something on a branch, merges, and undoes. */
#include "check.h"

#include <cairn/cairn.h>
#include <cairn/repo.h>

CAIRN_STRUCT(Door, (f32, width), (f32, height));

typedef struct editor {
    cairn_world *world;
    cairn_repo *repo;
    cairn_history *history;
} editor;

static editor open_editor(const cairn_key *key, const char *branch, bool is_new) {
    editor self = {0};
    CHECK(cairn_world_new(NULL, &self.world, NULL) == CAIRN_OK);

    cairn_repo_desc desc = CAIRN_DESC(cairn_repo_desc, .create = is_new, .branch = branch,
                                      .key = key, .host = cairn_world_host(self.world));
    CHECK(cairn_repo_open("level.repo", &desc, &self.repo, NULL) == CAIRN_OK);
    self.history = cairn_repo_history(self.repo);
    if (!is_new) {
        CHECK(cairn_history_checkout(self.history, NULL, NULL, NULL) == CAIRN_OK);
    }

    return self;
}

static Door gate_of(editor self) {
    return *CAIRN_GET(self.world, cairn_lookup(self.world, "gate"), Door);
}

static void resize_gate(editor self, float width, float height) {
    cairn_entity gate = cairn_lookup(self.world, "gate");

    CHECK(CAIRN_SET(self.world, gate, Door, {width, height}) == CAIRN_OK);
    cairn_commit_desc desc = CAIRN_DESC(cairn_commit_desc, .message = "Resize the gate");
    CHECK(cairn_history_commit(self.history, &desc, NULL, NULL) == CAIRN_OK);
}

static void close_editor(editor self) {
    cairn_repo_free(self.repo);
    cairn_world_free(self.world);
}

int main(void) {
    /* A program for people would take the user's own: cairn_key_open(NULL, &key, &error). */
    cairn_key *key = NULL;
    CHECK(cairn_key_new(NULL, &key, NULL) == CAIRN_OK);

    (void)remove("level.repo");
    editor trunk = open_editor(key, NULL, true);
    cairn_entity gate = 0;
    CHECK(cairn_entity_new(trunk.world, &CAIRN_DESC(cairn_entity_desc, .name = "gate"), &gate) ==
          CAIRN_OK);
    resize_gate(trunk, 1, 2);

    CHECK(cairn_repo_add_branch(trunk.repo, "taller", NULL, NULL) == CAIRN_OK);
    editor side = open_editor(key, "taller", false);
    resize_gate(side, 1, 5);
    resize_gate(trunk, 3, 2);

    cairn_heads taller;
    CHECK(cairn_repo_resolve(trunk.repo, "taller", &taller, NULL) == CAIRN_OK);
    CHECK(cairn_history_join(trunk.history, &taller, NULL) == CAIRN_OK);
    CHECK(cairn_history_checkout(trunk.history, NULL, NULL, NULL) == CAIRN_OK);
    CHECK(gate_of(trunk).width == 3 && gate_of(trunk).height == 5);

    resize_gate(trunk, 9, 9);
    CHECK(cairn_history_undo(trunk.history, NULL, NULL, NULL) == CAIRN_OK);
    CHECK(gate_of(trunk).width == 3);

    CHECK(cairn_repo_verify(trunk.repo, NULL, NULL) == CAIRN_OK);
    close_editor(side);
    close_editor(trunk);
    cairn_key_free(key);
    CHECK(remove("level.repo") == 0);
    return 0;
}
