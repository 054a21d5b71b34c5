/* What tests of every folder share. */
#include "support/support.h"

#include "support/sweep.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void check_ok(cairn_status got, const cairn_error *error, const char *file, int line) {
    if (got != CAIRN_OK) {
        char text[CAIRN_ERROR_TEXT_SIZE];
        print_error("status %d: %s\n", (int)got, cairn_error_format(error, text, sizeof text));
        _fail(file, line);
    }
}

void check_refused(cairn_status got, const cairn_error *error, cairn_status status,
                   const char *words, const char *file, int line) {
    char text[CAIRN_ERROR_TEXT_SIZE] = "";
    if (got != CAIRN_OK) {
        cairn_error_format(error, text, sizeof text);
    }
    if (got != status || error->status != status || !strstr(text, words)) {
        print_error("expected status %d with \"%s\", got %d with \"%s\"\n", (int)status, words,
                    (int)got, text);
        _fail(file, line);
    }
}

uint64_t random_next(uint64_t *state) {
    uint64_t value = *state += 0x9e3779b97f4a7c15U;
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9U;
    value = (value ^ value >> 27) * 0x94d049bb133111ebU;
    return value ^ value >> 31;
}

size_t random_below(uint64_t *state, size_t bound) {
    return (size_t)(random_next(state) % bound);
}

static void *test_heap_resize(void *context, void *memory, size_t size) {
    test_heap *heap = context;
    if (size == 0) {
        heap->live -= memory != NULL;
        free(memory);
        return NULL;
    }
    heap->requests++;
    heap->largest = size > heap->largest ? size : heap->largest;
    if (heap->fail_at && (heap->requests == heap->fail_at ||
                          (heap->keep_failing && heap->requests > heap->fail_at))) {
        return NULL;
    }
    if (heap->sweep && sweep_refuses(heap->sweep)) {
        return NULL;
    }
    heap->live += memory == NULL;
    return realloc(memory, size);
}

cairn_allocator test_heap_allocator(test_heap *heap) {
    return (cairn_allocator){test_heap_resize, heap};
}

test_heap *test_heap_of(cairn_allocator allocator) {
    return allocator.resize == test_heap_resize ? allocator.context : NULL;
}

static char *read_file_if_there(const char *path, size_t *size) {
    FILE *file = fopen(path, "rb");
    if (!file) {
        return NULL;
    }
    assert_int_equal(fseek(file, 0, SEEK_END), 0);
    size_t length = (size_t)ftell(file);
    rewind(file);
    char *bytes = calloc(length + 1, 1);
    assert_non_null(bytes);
    assert_int_equal(fread(bytes, 1, length, file), length);
    assert_int_equal(fclose(file), 0);
    if (size) {
        *size = length;
    }
    return bytes;
}

char *read_whole_file(const char *path, size_t *size) {
    char *bytes = read_file_if_there(path, size);
    if (!bytes) {
        fail_msg("cannot read %s", path);
    }
    return bytes;
}

char *read_test_data(const char *relative_path, size_t *size) {
    const char *folder = getenv("CAIRN_TEST_DATA");
    char path[4096];
    (void)snprintf(path, sizeof path, "%s/%s", folder ? folder : CAIRN_SOURCE_DIR "/../shared/data",
                   relative_path);
    char *bytes = read_file_if_there(path, size);
    if (!bytes) {
        print_message("skipped: %s is absent; set CAIRN_TEST_DATA\n", path);
        skip();
    }
    return bytes;
}
