/* A compiled layout with all that its codec needs around it. */
#ifndef CAIRN_TESTS_SCHEMA_FIXTURE_H
#define CAIRN_TESTS_SCHEMA_FIXTURE_H

#include "support/support.h"

#include "schema/codec.h"
#include "schema/layout.h"
#include "schema/lifetime.h"
#include "schema/record.h"

#define LAYOUT(name, ...) (&(cairn_layout){.kind = CAIRN_KIND_##name, __VA_ARGS__})
#define OF(name) cairn_layout_of_kind(CAIRN_KIND_##name)
#define MEMBERS(...)                                                                               \
    .members = (cairn_member[]){__VA_ARGS__},                                                      \
    .member_count = sizeof((cairn_member[]){__VA_ARGS__}) / sizeof(cairn_member)
#define CONSTANTS(...)                                                                             \
    .constants = (cairn_constant[]){__VA_ARGS__},                                                  \
    .constant_count = sizeof((cairn_constant[]){__VA_ARGS__}) / sizeof(cairn_constant)
#define MEMBER(text, nested)                                                                       \
    { .name = (text), .layout = (nested) }

/* The id of the handle N is sixteen bytes of N, except for this handle, which is deleted. */
#define DELETED 99

/* It points into itself, so it stays where it was opened. */
typedef struct fixture {
    test_heap heap;
    cairn_arena arena;
    cairn_layout layout;
    const cairn_codec *codec;
    cairn_codec_env env;
    cairn_buffer out;
    cairn_error error;
} fixture;

/* Opens a fixture that has no layout yet. */
void fixture_start(fixture *self);
void fixture_compile(fixture *self, const cairn_layout *layout);

/* Both of those. */
void fixture_open(fixture *self, const cairn_layout *layout);

/* Fails the test if memory has leaked. */
void fixture_close(fixture *self);

/* Replaces what `out` holds. */
cairn_status fixture_encode(fixture *self, const void *value);

/* These read an exact copy of the bytes, so that a sanitizer sees any read past their end. */
cairn_status fixture_check(fixture *self, cairn_bytes bytes);
cairn_status fixture_decode(fixture *self, cairn_bytes bytes, void *value);

/* Fails the test unless the bytes pass the check, decode, and encode as themselves. */
void fixture_round_trip(fixture *self, cairn_bytes bytes);

/* Bytes from hexadecimal and 'quoted text', which gets a head; #NN is the id of the handle 0xNN. */
cairn_bytes fixture_bytes(fixture *self, const char *notation);

void assert_same_bytes(cairn_bytes a, cairn_bytes b);

#endif
