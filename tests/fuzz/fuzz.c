/* What the fuzz targets share. */
#include "fuzz.h"

#include "base/buffer.h"
#include "cairn/script.h"
#include "cairn/snapshot.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    PATH_SIZE = 4096
};

static const char *in_sources(const char *path, char whole[PATH_SIZE]) {
    fuzz_require(snprintf(whole, PATH_SIZE, "%s/%s", CAIRN_SOURCE_DIR, path) < PATH_SIZE);
    return path[0] == '/' ? path : whole;
}

cairn_buffer fuzz_read_file(const char *path) {
    char whole[PATH_SIZE];
    FILE *file = fopen(in_sources(path, whole), "rb");
    if (!file) {
        fuzz_fail(__FILE__, __LINE__, path, NULL);
    }
    cairn_buffer content = {0};
    while (!feof(file) && !ferror(file)) {
        uint8_t chunk[4096];
        cairn_buffer_append(&content, chunk, fread(chunk, 1, sizeof chunk, file));
    }
    fuzz_require(!ferror(file) && !content.failed);
    fuzz_require(fclose(file) == 0);
    return content;
}

void fuzz_seed_in_mode(uint8_t mode, cairn_bytes input) {
    cairn_buffer whole = {0};
    cairn_buffer_append_byte(&whole, mode);
    cairn_buffer_append(&whole, input.data, input.size);
    fuzz_seed(fuzz_bytes(&whole));
    cairn_buffer_free(&whole);
}

size_t fuzz_seed_files(const char *pattern) {
    char whole[PATH_SIZE];
    glob_t found;
    if (glob(in_sources(pattern, whole), 0, NULL, &found) != 0) {
        return 0;
    }
    size_t count = found.gl_pathc;
    for (size_t i = 0; i < count; i++) {
        cairn_buffer content = fuzz_read_file(found.gl_pathv[i]);
        fuzz_seed(fuzz_bytes(&content));
        cairn_buffer_free(&content);
    }
    globfree(&found);
    return count;
}

void fuzz_seed_findings(const char *target) {
    char pattern[PATH_SIZE];
    (void)snprintf(pattern, sizeof pattern, "tests/fuzz/findings/%s/*", target);
    (void)fuzz_seed_files(pattern);
}

void fuzz_fail(const char *file, int line, const char *what, const cairn_error *error) {
    char text[CAIRN_ERROR_TEXT_SIZE];
    (void)fprintf(stderr, "%s:%d: failed: %s\n%s\n", file, line, what,
                  error ? cairn_error_format(error, text, sizeof text) : "");
    abort();
}

bool fuzz_refused(cairn_status status, const cairn_error *error) {
    if (status != CAIRN_OK && (error->status != status || !error->message[0])) {
        fuzz_fail(__FILE__, __LINE__, "the error tells of the refusal", error);
    }
    return status != CAIRN_OK;
}

bool fuzz_same_bytes(cairn_bytes a, cairn_bytes b) {
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

bool fuzz_same_cid(cairn_cid a, cairn_cid b) {
    return memcmp(&a, &b, sizeof a) == 0;
}

cairn_bytes fuzz_bytes(const cairn_buffer *buffer) {
    fuzz_require(!buffer->failed);
    return (cairn_bytes){buffer->data, buffer->size};
}

cairn_bytes fuzz_text(const char *text) {
    return (cairn_bytes){(const uint8_t *)text, strlen(text)};
}

cairn_bytes fuzz_take(cairn_bytes *input, size_t size) {
    cairn_bytes taken = {input->data, size < input->size ? size : input->size};
    if (taken.size) {
        input->data += taken.size;
        input->size -= taken.size;
    }
    return taken;
}

uint8_t fuzz_take_byte(cairn_bytes *input) {
    return input->size ? *fuzz_take(input, 1).data : 0;
}

cairn_bytes fuzz_take_until(cairn_bytes *input, uint8_t separator) {
    cairn_bytes taken = {input->data, 0};
    while (input->size && fuzz_take_byte(input) != separator) {
        taken.size++;
    }
    return taken;
}

char *fuzz_string(cairn_bytes bytes) {
    char *text = calloc(bytes.size + 1, 1);
    fuzz_require(text);
    return bytes.size ? memcpy(text, bytes.data, bytes.size) : text;
}

cairn_world *fuzz_world(const char *script) {
    cairn_error error;
    cairn_world *world;
    fuzz_require_ok(cairn_world_new(&CAIRN_DESC(cairn_world_desc, .id_seed = 1), &world, &error),
                    &error);
    if (script) {
        cairn_script_desc desc = CAIRN_DESC(cairn_script_desc, .name = "given", .code = script);
        fuzz_require_ok(cairn_script_run(world, &desc, &error), &error);
    }
    return world;
}

cairn_cid fuzz_root(cairn_world *world) {
    cairn_error error;
    cairn_cid root;
    fuzz_require_ok(cairn_root(cairn_world_host(world), NULL, NULL, &root, &error), &error);
    return root;
}
