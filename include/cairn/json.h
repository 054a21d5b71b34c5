/* DAG-CBOR to DAG-JSON and back, in libcairn-formats: a snapshot's document as a .json file.
 *
 * What one function gives, the other turns back into the same value. Each appends to its buffer
 * and takes working memory from that buffer's allocator, except that json-c uses malloc. */
#ifndef CAIRN_JSON_H
#define CAIRN_JSON_H

#include "cairn/core.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Bytes between the quotes of one string. The whole text has no limit. */
#define CAIRN_MAX_JSON_STRING_SIZE (1U << 30)

/* Writes one value as UTF-8, laid out so that a small change to it changes few lines.
 *
 * Refuses what would read back as something else: a map whose key "/" makes it look like a link or
 * bytes, and a float that is a whole number of magnitude below 2^53. Both functions refuse a link
 * that a cairn_cid cannot hold. */
CAIRN_API cairn_status cairn_json_from_cbor(cairn_bytes cbor, cairn_buffer *json,
                                            cairn_error *error);

/* Reads one value from UTF-8 or UTF-16, with or without a byte order mark, in any layout and any
 * order of keys. A whole number of magnitude below 2^53 is an integer however it is spelled.
 *
 * Refuses, with the line and column, all that RFC 8259 does, and repeated keys, lone surrogates,
 * negative zero, numbers out of range and nesting past CAIRN_MAX_VALUE_DEPTH. */
CAIRN_API cairn_status cairn_json_to_cbor(cairn_bytes json, cairn_buffer *cbor, cairn_error *error);

/* Gives a line to an error about the document that `json` was read as, from opening or restoring
 * it: that of the member, key, entity or layout that the error names. It reads the text again, and
 * leaves the error alone if it finds no such place. `allocator` may be NULL. */
CAIRN_API void cairn_json_locate(cairn_bytes json, const cairn_allocator *allocator,
                                 cairn_error *error);

#ifdef __cplusplus
}
#endif

#endif
