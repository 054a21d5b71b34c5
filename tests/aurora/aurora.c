/* The tests of manifests and sheets that need a program's world, as one program. */
#include "aurora/fixture.h"

int main(void) {
    return run_round_trips() + run_failures();
}
