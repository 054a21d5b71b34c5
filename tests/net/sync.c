/* The tests of syncing, as one program. */
#include "net/team.h"

int main(void) {
    return run_http_tests() + run_exchange_tests() + run_listener_tests() + run_liar_tests();
}
