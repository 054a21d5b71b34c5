/* What a fuzz target defines, and what it may call. */
#ifndef CAIRN_TESTS_FUZZ_H
#define CAIRN_TESTS_FUZZ_H

#include "cairn/blocks.h"
#include "cairn/world.h"

/* ---- Each target defines these two ---- */

/* Returns zero, or ends the process if something that must hold does not. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Gives fuzz_seed the inputs to start from. */
void fuzz_seeds(void);

/* ---- Seeds ---- */

/* Puts the input in the corpus or, in the tests, runs it. */
void fuzz_seed(cairn_bytes input);

/* The same for a target whose inputs start with a byte that chooses what to do. */
void fuzz_seed_in_mode(uint8_t mode, cairn_bytes input);

/* Seeds each file that a shell pattern matches, from the top of the sources. Returns how many. */
size_t fuzz_seed_files(const char *pattern);

/* Seeds those that a target once failed on. */
void fuzz_seed_findings(const char *target);

/* A file's bytes, to free. The path is from the top of the sources, unless it is absolute. */
cairn_buffer fuzz_read_file(const char *path);

/* ---- What must hold ---- */

#define fuzz_require(condition)                                                                    \
    ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition, NULL))
#define fuzz_require_ok(call, error)                                                               \
    ((call) == CAIRN_OK ? (void)0 : fuzz_fail(__FILE__, __LINE__, #call, (error)))

_Noreturn void fuzz_fail(const char *file, int line, const char *what, const cairn_error *error);

/* Whether a call failed. If it did, its error must have that status and a message. */
bool fuzz_refused(cairn_status status, const cairn_error *error);

bool fuzz_same_bytes(cairn_bytes a, cairn_bytes b);
bool fuzz_same_cid(cairn_cid a, cairn_cid b);

/* ---- Making things, which cannot fail ---- */

cairn_bytes fuzz_bytes(const cairn_buffer *buffer);
cairn_bytes fuzz_text(const char *text);

/* Takes bytes from the front of `input`, up to `separator` or else the end. It drops the separator.
 */
cairn_bytes fuzz_take_until(cairn_bytes *input, uint8_t separator);

/* Takes so many bytes from the front, or as many as there are. */
cairn_bytes fuzz_take(cairn_bytes *input, size_t size);

/* Takes one byte from the front. Zero if there is none. */
uint8_t fuzz_take_byte(cairn_bytes *input);

/* A copy with a terminator, to free(). */
char *fuzz_string(cairn_bytes bytes);

/* A world with a fixed seed, in which `script` has run unless it is NULL. */
cairn_world *fuzz_world(const char *script);

cairn_cid fuzz_root(cairn_world *world);

#endif
