/* UTF-8 as RFC 3629 defines it: no surrogates, no overlong forms. */
#ifndef CAIRN_BASE_UTF8_H
#define CAIRN_BASE_UTF8_H

#include "cairn/core.h"

/* The size of the character that `text` starts with, or zero if it starts with none. */
size_t cairn_utf8_character_size(cairn_bytes text);

/* The size of the longest prefix of `text` that is valid. */
size_t cairn_utf8_valid_size(cairn_bytes text);

static inline bool cairn_utf8_is_valid(cairn_bytes text) {
    return cairn_utf8_valid_size(text) == text.size;
}

/* Accepts the name of an entity, member or constant: 1 to CAIRN_MAX_NAME_SIZE bytes of UTF-8 with
 * no NUL. Fails with CAIRN_ERROR_LIMIT for a longer one, and otherwise with `status`. */
cairn_status cairn_name_check(cairn_bytes name, cairn_status status, cairn_error *error);

#endif
