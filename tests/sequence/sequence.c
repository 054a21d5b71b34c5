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
    cairn_buffer found = {0};
    for (size_t at = 0; at < order->size; at += sizeof(cairn_id)) {
        cairn_buffer_append_byte(&found, order->data[at]);
    }
    assert_holds(&found, cairn_text(letters));
    cairn_buffer_free(&found);
}

int main(void) {
    return run_three_way_tests() + run_replay_tests() + run_trace_tests();
}
