/* The functions of <string.h> that the library calls, small where the C library's are quick on
 * long strings. Those here are names and messages. */
#include <stdint.h>
#include <string.h>

#ifdef __wasm__

size_t strlen(const char *text) {
    const char *at = text;
    while (*at) {
        at++;
    }
    return (size_t)(at - text);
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
    for (; size >= 8; size -= 8, a += 8, b += 8) {
        uint64_t words[2];
        __builtin_memcpy(&words[0], a, 8);
        __builtin_memcpy(&words[1], b, 8);
        if (words[0] != words[1]) {
            break;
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
    for (const uint8_t *at = memory; size; size--, at++) {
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

char *strstr(const char *text, const char *wanted) {
    for (size_t size = strlen(wanted); strncmp(text, wanted, size) != 0; text++) {
        if (!*text) {
            return NULL;
        }
    }
    return (char *)text;
}

#endif
