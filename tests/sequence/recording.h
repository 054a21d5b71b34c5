/* A recording of two people typing at once: friendsforever, of josephg/editing-traces. */
#ifndef CAIRN_TESTS_SEQUENCE_RECORDING_H
#define CAIRN_TESTS_SEQUENCE_RECORDING_H

#include "support/support.h"

#include <json-c/json.h>

/* Skips the test if the data is not there. */
json_object *read_trace(void);

size_t number_at(const json_object *list, size_t index);

#endif
