/* The byte interface, in libcairn-world: scripts go in as bytes, and a CAR file comes out.
 *
 *     world *w = world_new();
 *     if (world_run(w, name, name_size, code, code_size) || world_blocks(w, NULL, 0)) { ... }
 *     size_t size;
 *     const uint8_t *car_or_error = world_output(w, &size);
 *     world_free(w);
 *
 * It needs no generated bindings, so any language or WebAssembly host can call it. Text is UTF-8
 * without a terminator. A call returns zero, or else a cairn_status and changes nothing. */
#ifndef CAIRN_BYTE_INTERFACE_H
#define CAIRN_BYTE_INTERFACE_H

#include <stddef.h>
#include <stdint.h>

#if defined(_WIN32) && defined(CAIRN_EXPORTS)
#define WORLD_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define WORLD_API __attribute__((visibility("default")))
#else
#define WORLD_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef struct world world;

/* NULL when there is no memory. The other calls take that NULL, and fail. */
WORLD_API world *world_new(void);

/* Runs a Flecs script. `name` is the file that errors name. */
WORLD_API int32_t world_run(world *w, const uint8_t *name, size_t name_size, const uint8_t *code,
                            size_t code_size);

/* Puts a CARv1 file in the output: of the entities at `roots`, which has one path to a line, and of
 * all below them. With no path it is of the whole world. */
WORLD_API int32_t world_blocks(world *w, const uint8_t *roots, size_t roots_size);

/* What the last call gave, or why it failed: "site.flecs: 3: unresolved identifier 'bob'". An error
 * has a terminator that `size` does not count. The bytes last until the next call that gives any.
 */
WORLD_API const uint8_t *world_output(const world *w, size_t *size);

WORLD_API void world_free(world *w);

#ifdef __wasm__
/* For a host to pass bytes in the module's memory. NULL when there is no memory. */
WORLD_API uint8_t *buf_alloc(size_t size);
WORLD_API void buf_free(uint8_t *buffer, size_t size);
#endif

#ifdef __cplusplus
}
#endif

#endif
