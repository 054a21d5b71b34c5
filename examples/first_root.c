/* Runs a script in a new world and prints the world's root hash. */
#include <cairn/cairn.h>

#include <stdio.h>
#include <stdlib.h>

static const char scene[] = "struct Position(x: f32, y: f32)\n"
                            "ship { Position: {10, 20} }\n";

static cairn_status root_of(const char *code, cairn_cid *root, cairn_error *error) {
    cairn_world *world = NULL;
    cairn_status status = cairn_world_new(NULL, &world, error);
    if (status == CAIRN_OK) {
        cairn_script_desc script = CAIRN_DESC(cairn_script_desc, .name = "scene", .code = code);
        status = cairn_script_run(world, &script, error);
    }
    if (status == CAIRN_OK) {
        /* No selection means all of the world's content; no store, that only the hash is kept. */
        status = cairn_root(cairn_world_host(world), NULL, NULL, root, error);
    }
    cairn_world_free(world);
    return status;
}

int main(void) {
    cairn_cid root;
    cairn_error error;
    if (root_of(scene, &root, &error) != CAIRN_OK) {
        char message[CAIRN_ERROR_TEXT_SIZE];
        fprintf(stderr, "%s\n", cairn_error_format(&error, message, sizeof message));
        return EXIT_FAILURE;
    }
    char text[CAIRN_CID_TEXT_SIZE];
    puts(cairn_cid_format(&root, text));
    return EXIT_SUCCESS;
}
