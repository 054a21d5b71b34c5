/* A key as the module knows it. The secret stays with the package. */
#ifndef CAIRN_WASM_KEYS_H
#define CAIRN_WASM_KEYS_H

#include "cairn/key.h"

struct cairn_key {
    cairn_actor actor;
};

cairn_status read_actor(const char *text, cairn_actor *actor);

#endif
