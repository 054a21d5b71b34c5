/* Runs the tests of merging texts and orders. */
#include "sequence.h"

void assert_holds(const cairn_buffer *buffer, cairn_bytes expected) {
    if (!cairn_bytes_equal(cairn_buffer_bytes(buffer), expected)) {
        fail_msg("\"%.*s\" is not \"%.*s\"", (int)buffer->size,
                 buffer->size ? (const char *)buffer->data : "", (int)expected.size,
                 expected.size ? (const char *)expected.data : "");
    }
}

cairn_buffer order_of(const char *letters) {
    cairn_buffer order = {0};
    for (; *letters; letters++) {
        cairn_buffer_append(&order, &(cairn_id){{(uint8_t)*letters}}, sizeof(cairn_id));
    }
    return order;
}

void assert_order(const cairn_buffer *order, const char *letters) {
    char found[32] = {0};
    assert_true(order->size < sizeof found * sizeof(cairn_id));
    for (size_t i = 0; i < order->size / sizeof(cairn_id); i++) {
        found[i] = (char)order->data[i * sizeof(cairn_id)];
    }
    assert_string_equal(found, letters);
}

int main(void) {
    return run_three_way_tests() + run_replay_tests() + run_trace_tests();
}
