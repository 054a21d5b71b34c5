/* Ready-made types for geometry. They are data only: bring your own arithmetic. */
#ifndef CAIRN_MATH_H
#define CAIRN_MATH_H

#include "cairn/describe.h"

CAIRN_STRUCT((cairn_vector2, "math.Vector2"), (f32, x), (f32, y));
CAIRN_STRUCT((cairn_vector3, "math.Vector3"), (f32, x), (f32, y), (f32, z));
CAIRN_STRUCT((cairn_vector4, "math.Vector4"), (f32, x), (f32, y), (f32, z), (f32, w));

/* `w` is the real part. Like any other value it starts as zero, not as the identity. */
CAIRN_STRUCT((cairn_quaternion, "math.Quaternion"), (f32, x), (f32, y), (f32, z), (f32, w));

CAIRN_STRUCT((cairn_matrix3, "math.Matrix3"), ((cairn_vector3, 3), columns));
CAIRN_STRUCT((cairn_matrix4, "math.Matrix4"), ((cairn_vector4, 4), columns));

#endif
