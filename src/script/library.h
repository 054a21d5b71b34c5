/* What the files of the built-in functions share. */
#ifndef CAIRN_SCRIPT_LIBRARY_H
#define CAIRN_SCRIPT_LIBRARY_H

#include "base/buffer.h"
#include "script/built_in.h"

static inline double cairn_real_argument(const cairn_script_call *call, size_t index) {
    return *(const double *)call->arguments[index];
}

static inline const char *cairn_return_real(const cairn_script_call *call, double result) {
    *(double *)call->result = result;
    return NULL;
}

/* ---- library_entity.c ---- */

const cairn_built_in *cairn_library_entity_methods(size_t *count);

/* Appends a path as Flecs spells it. An unnamed entity is a bare '#'. */
void cairn_library_write_path(const cairn_world *world, cairn_entity entity, cairn_buffer *path);

/* ---- library_noise.c ---- */

double cairn_library_perlin2(double x, double y);

/* ---- library_platform.c ---- */

const cairn_built_in *cairn_library_platform(size_t *count);

/* ---- library_vector.c ---- */

cairn_script_fn cairn_library_clamp;
cairn_script_fn cairn_library_dot;
cairn_script_fn cairn_library_length;
cairn_script_fn cairn_library_length_squared;
cairn_script_fn cairn_library_lerp;
cairn_script_fn cairn_library_normalize;
cairn_script_fn cairn_library_smoothstep;

#endif
