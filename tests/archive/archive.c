/* The tests of the columnar archive, as one program. */
#include "archive/fixture.h"

int main(void) {
    return run_round_trips() + run_partial_loads() + run_bad_input() + run_files();
}
