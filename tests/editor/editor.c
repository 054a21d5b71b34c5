/* Runs the tests of the editor services. */
#include "fixture.h"

int main(void) {
    return run_registry_tests() + run_bus_tests() + run_undo_tests() + run_failure_tests() +
           run_random_edit_tests();
}
