/* A root for every frame, which comes back when the world does. */
#include "check.h"

#include <cairn/cairn.h>

#include <string.h>

CAIRN_STRUCT(Position, (f32, x), (f32, y));

static void print_root(const char *when, const cairn_cid *root) {
    char text[CAIRN_CID_TEXT_SIZE];
    printf("%s  %s\n", cairn_cid_format(root, text), when);
}

int main(void) {
    cairn_error error;
    cairn_world *world = NULL;
    cairn_entity ship = 0;
    CHECK(cairn_world_new(NULL, &world, &error) == CAIRN_OK);
    CHECK(cairn_entity_new(world, NULL, &ship) == CAIRN_OK);
    CHECK(CAIRN_SET(world, ship, Position, {0, 0}) == CAIRN_OK);

    cairn_tracker *tracker = NULL;
    cairn_tracker_new(cairn_world_host(world), NULL, &tracker, &error);

    cairn_cid root;
    cairn_tracker_root(tracker, NULL, &root, &error);
    CHECK(tracker != NULL);
    cairn_cid in_port = root;
    print_root("in port", &root);

    CAIRN_SET(world, ship, Position, {10, 20});
    cairn_tracker_root(tracker, NULL, &root, &error); /* Hashes the ship and the path above it. */
    print_root("at sea", &root);
    CHECK(memcmp(&root, &in_port, sizeof root) != 0);

    CHECK(CAIRN_SET(world, ship, Position, {0, 0}) == CAIRN_OK);
    CHECK(cairn_tracker_verify(tracker, NULL, NULL, NULL, &root, &error) == CAIRN_OK);
    print_root("back in port", &root);
    CHECK(memcmp(&root, &in_port, sizeof root) == 0);

    cairn_tracker_free(tracker);
    cairn_world_free(world);
    return EXIT_SUCCESS;
}
