/* Base64 as DAG-JSON spells bytes: RFC 4648's first alphabet, without padding. */
#ifndef CAIRN_FORMATS_BASE64_H
#define CAIRN_FORMATS_BASE64_H

#include "cairn/core.h"

void cairn_base64_encode(cairn_buffer *text, cairn_bytes bytes);

/* Padding is accepted. Returns false for any other text that encoding does not give. */
bool cairn_base64_decode(cairn_buffer *bytes, cairn_bytes text);

#endif
