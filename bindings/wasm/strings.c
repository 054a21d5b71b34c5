/* The functions of <string.h> that the library calls, which are smaller than the C library's. Those
 * that meet long texts use SIMD. */
#include <stdint.h>
#include <string.h>
#include <wasm_simd128.h>

#define WIDTH sizeof(v128_t)

/* An aligned load never leaves the memory, which ends at a page. */
size_t strlen(const char *text) {
    size_t skipped = (uintptr_t)text % WIDTH;
    const char *at = text - skipped;
    for (uint32_t wanted = ~0U << skipped;; at += WIDTH, wanted = ~0U) {
        uint32_t found = wasm_i8x16_bitmask(wasm_i8x16_eq(wasm_v128_load(at), wasm_i8x16_splat(0)));
        if (found & wanted) {
            return (size_t)(at + __builtin_ctz(found & wanted) - text);
        }
    }
}

int strncmp(const char *a, const char *b, size_t most) {
    for (; most && *a && *a == *b; most--) {
        a++;
        b++;
    }
    return most ? (uint8_t)*a - (uint8_t)*b : 0;
}

int strcmp(const char *a, const char *b) {
    return strncmp(a, b, SIZE_MAX);
}

int memcmp(const void *first, const void *second, size_t size) {
    const uint8_t *a = first;
    const uint8_t *b = second;
    /* The last load overlaps the one before it. */
    for (size_t at = 0; size >= WIDTH; at += WIDTH) {
        at = at < size - WIDTH ? at : size - WIDTH;
        v128_t differs = wasm_i8x16_ne(wasm_v128_load(a + at), wasm_v128_load(b + at));
        uint32_t found = wasm_i8x16_bitmask(differs);
        if (found || at == size - WIDTH) {
            at += found ? (size_t)__builtin_ctz(found) : 0;
            return a[at] - b[at];
        }
    }
    for (; size; size--, a++, b++) {
        if (*a != *b) {
            return *a - *b;
        }
    }
    return 0;
}

void *memchr(const void *memory, int byte, size_t size) {
    const uint8_t *at = memory;
    v128_t wanted = wasm_u8x16_splat((uint8_t)byte);
    while (size >= WIDTH && !wasm_v128_any_true(wasm_i8x16_eq(wasm_v128_load(at), wanted))) {
        size -= WIDTH;
        at += WIDTH;
    }
    for (; size; size--, at++) {
        if (*at == (uint8_t)byte) {
            return (void *)at;
        }
    }
    return NULL;
}

char *strchr(const char *text, int character) {
    while (*text && *text != (char)character) {
        text++;
    }
    return *text == (char)character ? (char *)text : NULL;
}

size_t strcspn(const char *text, const char *stops) {
    size_t size = 0;
    while (!strchr(stops, text[size])) {
        size++;
    }
    return size;
}

char *strpbrk(const char *text, const char *wanted) {
    text += strcspn(text, wanted);
    return *text ? (char *)text : NULL;
}

char *strstr(const char *text, const char *wanted) {
    for (size_t size = strlen(wanted); strncmp(text, wanted, size) != 0; text++) {
        if (!*text) {
            return NULL;
        }
    }
    return (char *)text;
}
