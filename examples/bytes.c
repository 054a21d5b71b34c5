/* From a script to a CAR file on standard output, through the five calls of world.h. */
#include <world.h>

#include <stdio.h>
#include <stdlib.h>

static const uint8_t name[] = "site.flecs";
static const uint8_t code[] = "struct Title(text: string)\n"
                              "site { intro { Title: {text: \"Hello\"} } }\n";

int main(void) {
    world *w = world_new();
    int failed = world_run(w, name, sizeof name - 1, code, sizeof code - 1) ||
                 world_blocks(w, (const uint8_t *)"site", 4);
    size_t size;
    const uint8_t *car_or_error = world_output(w, &size);
    fwrite(car_or_error, 1, size, failed ? stderr : stdout);
    world_free(w);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
