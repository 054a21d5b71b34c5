/* What each kind of layout is made of. */
#ifndef CAIRN_SCHEMA_KIND_H
#define CAIRN_SCHEMA_KIND_H

#include "cairn/layout.h"

/* The fields of a layout that only some kinds have. */
enum {
    CAIRN_HAS_KEY = 1 << 0,
    CAIRN_HAS_BASE = 1 << 1,
    CAIRN_HAS_COUNT = 1 << 2,
    CAIRN_HAS_ELEMENT = 1 << 3,
    CAIRN_HAS_MEMBERS = 1 << 4,
    CAIRN_HAS_CONSTANTS = 1 << 5
};

/* Those that the kind's record has. A union's `base` is a matter of memory, so not among them. */
unsigned cairn_kind_fields(cairn_kind kind);

/* CAIRN_KIND_NONE if no kind has that name in a record. */
cairn_kind cairn_kind_named(cairn_bytes name);

static inline bool cairn_kind_is_primitive(cairn_kind kind) {
    return kind >= CAIRN_KIND_BOOL && kind <= CAIRN_KIND_ANY;
}

static inline bool cairn_kind_is_integer(cairn_kind kind) {
    return kind >= CAIRN_KIND_CHAR && kind <= CAIRN_KIND_IPTR;
}

static inline bool cairn_kind_is_real(cairn_kind kind) {
    return kind >= CAIRN_KIND_F16 && kind <= CAIRN_KIND_F64;
}

static inline bool cairn_kind_is_signed(cairn_kind kind) {
    return kind == CAIRN_KIND_CHAR || (kind >= CAIRN_KIND_I8 && kind <= CAIRN_KIND_IPTR);
}

/* An integer of any kind travels as 64 bits, sign-extended if the kind is signed. Its place in
 * memory need not be aligned. */
uint64_t cairn_integer_load(cairn_kind kind, const void *from);
void cairn_integer_store(cairn_kind kind, void *to, uint64_t bits);

/* The greatest value of an integer kind on this target. */
uint64_t cairn_integer_max(cairn_kind kind);
bool cairn_integer_fits(cairn_kind kind, uint64_t bits);

/* The same on any target: when saved, UPTR and IPTR have 64 bits. */
uint64_t cairn_integer_saved_max(cairn_kind kind);

#endif
