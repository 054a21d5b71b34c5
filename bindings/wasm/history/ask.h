/* How the library's callbacks reach JavaScript, though the module imports nothing.
 *
 * The package puts one function in the module's table. js/src/history/questions.ts is the other
 * side. Asking allocates nothing, so it cannot fail. */
#ifndef CAIRN_WASM_ASK_H
#define CAIRN_WASM_ASK_H

#include "../call.h"

typedef enum question {
    ASK_SIGN,
    ASK_VERIFY,
    ASK_VALIDATE,
    ASK_REJECTS,
    ASK_CHOOSE,
    ASK_HASH
} question;

/* Gives the size of the answer, which for a yes is one and for a no zero. A part with no `data` is
 * absent. */
size_t ask(question kind, const cairn_bytes *parts, size_t count, void *answer, size_t capacity);

cairn_bytes text_part(const char *text);

/* A cairn_merge_rejects_fn. */
bool ask_rejects(void *context, const char *validator, cairn_bytes value);

#define COUNT(array) (sizeof(array) / sizeof *(array))

#endif
