/* What the tests of sequences share. */
#ifndef CAIRN_TESTS_SEQUENCE_H
#define CAIRN_TESTS_SEQUENCE_H

#include "support/support.h"

#include "base/buffer.h"
#include "history/sequence/ancestry.h"

/* Fails the test unless the buffer holds those bytes. */
void assert_holds(const cairn_buffer *buffer, cairn_bytes expected);

/* An order of children that are named by letters. */
cairn_buffer order_of(const char *letters);
void assert_order(const cairn_buffer *order, const char *letters);

int run_three_way_tests(void);
int run_replay_tests(void);
int run_trace_tests(void);

#endif
