/* The tests of libcairn-store, as one program. */
#include "store/fixture.h"

int main(void) {
    return run_key_tests() + run_repository_tests() + run_accident_tests();
}
