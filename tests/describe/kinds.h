/* A type of every kind, for files in C and in C++ to include. */
#ifndef CAIRN_TESTS_DESCRIBE_KINDS_H
#define CAIRN_TESTS_DESCRIBE_KINDS_H

#include "cairn/math.h"
#include "cairn/typed.h"

/* ---- Those that a script can declare too ---- */

CAIRN_STRUCT(Position, (f32, x), (f32, y));
CAIRN_STRUCT(Velocity, (f32, x), (f32, y));
CAIRN_STRUCT(Patrol, (Position, home), ((Position, 4), stops), (entity, leader), (string, motto));

CAIRN_STRUCT(Numbers, (bool, a), (char, b), (byte, c), (u8, d), (u16, e), (u32, f), (u64, g),
             (uptr, h), (i8, i), (i16, j), (i32, k), (i64, l), (iptr, m), (f16, n), (bf16, o),
             (f64, p), (id, q));

CAIRN_ENUM(Colour, i32, Red, (Green, 5), Blue);
CAIRN_ENUM(Size, u8, Small, Large);
CAIRN_BITMASK(Layers, u32, Ground, Air, (Space, 16), Beyond);

CAIRN_ARRAY_OF(Corners, Position, 3);
CAIRN_VECTOR_OF(Words, string);
CAIRN_MAP_OF(Prices, i32, f64);

CAIRN_STRUCT((Cargo, "game.Cargo", .sync = CAIRN_SYNC_LATEST_ONLY),
             (f32, mass, .unit = "flecs.units.Mass.KiloGrams"),
             (i32, crates, .merge = CAIRN_MERGE_COUNTER),
             (f32, glow, .sync = CAIRN_SYNC_EPHEMERAL));

CAIRN_STRUCT(Attachment, (bytes, thumbnail));
CAIRN_STRUCT(Pose, (cairn_vector3, place), (cairn_quaternion, turn), (cairn_matrix4, world));

typedef enum Gear {
    GEAR_LOW = 1,
    GEAR_HIGH
} Gear;

typedef uint64_t Rights;

typedef struct Engine {
    char *maker;
    Gear gear;
    float power[2];
} Engine;

CAIRN_DESCRIBE_ENUM(Gear, i32, (Low, GEAR_LOW), GEAR_HIGH);
CAIRN_DESCRIBE_STRUCT(Engine, (string, maker), (Gear, gear), ((f32, 2), power));

/* ---- Those that only a program can ---- */

CAIRN_DESCRIBE_BITMASK(Rights, u64, (Read, 1), (Root, UINT64_C(1) << 63));

CAIRN_TAG(Enemy);
CAIRN_STRUCT(Film, (blob, reel));
CAIRN_UNION(Shape, u8, (f32, radius), (Position, corner), (string, mesh));
CAIRN_OPTION_OF((MaybePosition, NULL), Position);
CAIRN_STRUCT(Sensor, (MaybePosition, contact), (Shape, range), (any, extra), (pointer, cache));

CAIRN_STRUCT((Health, "Health", .default_value = CAIRN_VALUE(Health, {100, 1})),
             (i32, points, .min = CAIRN_BOUND(0), .max = CAIRN_BOUND(100)),
             (u8, lives, .non_zero = true));

typedef struct Reading {
    int16_t which;
    union {
        int32_t whole;
        double real;
    };
} Reading;

CAIRN_DESCRIBE_UNION(Reading, i16, (i32, whole), (f64, real));

#define EIGHT(name)                                                                                \
    (u8, name##0), (u8, name##1), (u8, name##2), (u8, name##3), (u8, name##4), (u8, name##5),      \
        (u8, name##6), (u8, name##7)
CAIRN_STRUCT(Wide, EIGHT(a), EIGHT(b), EIGHT(c), EIGHT(d), EIGHT(e), EIGHT(f), EIGHT(g), EIGHT(h));

#define ALL_KINDS                                                                                  \
    CAIRN_LAYOUT(Patrol), CAIRN_LAYOUT(Numbers), CAIRN_LAYOUT(Colour), CAIRN_LAYOUT(Size),         \
        CAIRN_LAYOUT(Layers), CAIRN_LAYOUT(Corners), CAIRN_LAYOUT(Words), CAIRN_LAYOUT(Prices),    \
        CAIRN_LAYOUT(Cargo), CAIRN_LAYOUT(Attachment), CAIRN_LAYOUT(Pose), CAIRN_LAYOUT(Engine),   \
        CAIRN_LAYOUT(Rights), CAIRN_LAYOUT(Sensor), CAIRN_LAYOUT(Health), CAIRN_LAYOUT(Reading),   \
        CAIRN_LAYOUT(Wide), CAIRN_LAYOUT(Film)

#endif
