/* Reading the JSON of a request's body. */
#ifndef CAIRN_INSPECTOR_BODY_H
#define CAIRN_INSPECTOR_BODY_H

#include "cairn/core.h"

/* An object whose only key is one of these, with text, stands for what JSON lacks. */
#define CAIRN_BYTES_KEY "$bytes"     /* In hexadecimal. */
#define CAIRN_INTEGER_KEY "$integer" /* One that a double may not hold, in decimal. */
#define CAIRN_LINK_KEY "$link"

/* Appends one JSON value as DAG-CBOR. A failure says at which byte. */
cairn_status cairn_body_read(cairn_bytes json, cairn_buffer *cbor, cairn_error *error);

#endif
