/* Asks the package. */
#include "ask.h"

#include "ipld/sha256_engine.h"

#include <string.h>

typedef size_t asker(question kind, const cairn_bytes *parts, size_t count, void *answer,
                     size_t capacity);

static asker *package;

EXPORT(js_set_asker, asker *function) {
    package = function;
    return CAIRN_OK;
}

size_t ask(question kind, const cairn_bytes *parts, size_t count, void *answer, size_t capacity) {
    return package ? package(kind, parts, count, answer, capacity) : 0;
}

bool cairn_sha256_in_engine(cairn_bytes message, cairn_digest *digest) {
    const size_t shortest = 2048; /* Below that, the call would cost more than it saves. */
    return message.size >= shortest && ask(ASK_HASH, &message, 1, digest, sizeof *digest);
}

cairn_bytes text_part(const char *text) {
    return (cairn_bytes){(const uint8_t *)text, text ? strlen(text) : 0};
}

bool ask_rejects(void *context, const char *validator, cairn_bytes value) {
    (void)context;
    cairn_bytes parts[] = {text_part(validator), value};
    return ask(ASK_REJECTS, parts, COUNT(parts), NULL, 0) != 0;
}
