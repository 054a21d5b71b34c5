/* Leaving a long message to the engine that runs a WebAssembly module. */
#ifndef CAIRN_IPLD_SHA256_ENGINE_H
#define CAIRN_IPLD_SHA256_ENGINE_H

#include "ipld/sha256.h"

/* WebAssembly has no SHA instructions, and its lanes are of no use for one long message. A binding
 * may define this to ask the engine instead. It returns false for a message that it leaves. */
bool cairn_sha256_in_engine(cairn_bytes message, cairn_digest *digest);

#endif
