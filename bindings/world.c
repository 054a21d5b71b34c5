/* The byte interface of world.h, over libcairn. */
#include "cairn/script.h"
#include "cairn/snapshot.h"

/* It comes last, since the headers above have parameters that are named as its type is. */
#include "world.h"

#include <stdlib.h>
#include <string.h>

struct world {
    cairn_world *entities;
    cairn_buffer car;
    /* Empty after a success. It needs no allocation, since it may have to say that there is none.
     */
    char failure[CAIRN_ERROR_TEXT_SIZE + sizeof(" 4294967295: ")];
};

static const cairn_error no_memory = {.status = CAIRN_ERROR_MEMORY, .message = "out of memory"};

static char *add_text(char *at, const char *text) {
    size_t size = strlen(text);
    memcpy(at, text, size + 1);
    return at + size;
}

static char *add_number(char *at, uint32_t number) {
    at = number > 9 ? add_number(at, number / 10) : at;
    *at = (char)('0' + number % 10);
    return at + 1;
}

static int32_t finish(world *w, cairn_status status, cairn_error *error) {
    char *at = add_text(w->failure, "");
    if (status == CAIRN_OK) {
        return 0;
    }
    if (error->file[0]) {
        at = add_text(add_text(at, error->file), ": ");
    }
    if (error->line) {
        at = add_text(add_number(at, error->line), ": ");
    }
    error->file[0] = '\0';
    error->line = 0;
    error->column = 0;
    cairn_error_format(error, at, sizeof w->failure - (size_t)(at - w->failure));
    return (int32_t)status;
}

/* With a terminator, to free(). */
static char *copy_text(const uint8_t *text, size_t size) {
    char *copy = size < SIZE_MAX ? calloc(size + 1, 1) : NULL;
    return copy && size ? memcpy(copy, text, size) : copy;
}

world *world_new(void) {
    /* Scripts derive every id that they need, so no seed can show in the output. */
    cairn_world_desc desc = CAIRN_DESC(cairn_world_desc, .id_seed = 1);
    world *w = calloc(1, sizeof *w);
    if (w && cairn_world_new(&desc, &w->entities, NULL) != CAIRN_OK) {
        free(w);
        return NULL;
    }
    return w;
}

int32_t world_run(world *w, const uint8_t *name, size_t name_size, const uint8_t *code,
                  size_t code_size) {
    if (!w) {
        return CAIRN_ERROR_MEMORY;
    }
    cairn_error error = no_memory;
    char *file = copy_text(name, name_size);
    cairn_script_desc desc =
        CAIRN_DESC(cairn_script_desc, .name = file, .code = code_size ? (const char *)code : "",
                   .code_size = code_size);
    cairn_status status = file ? cairn_script_run(w->entities, &desc, &error) : error.status;
    free(file);
    cairn_buffer_free(&w->car);
    return finish(w, status, &error);
}

/* Cuts `text` into its lines that are not empty, and returns how many there are. */
static size_t split_lines(char *text, size_t size, const char **lines) {
    size_t count = 0;
    for (size_t i = 0; i < size; i++) {
        if (text[i] == '\n' || text[i] == '\r') {
            text[i] = '\0';
        } else if (text[i] && (i == 0 || !text[i - 1])) {
            lines[count++] = text + i;
        }
    }
    return count;
}

int32_t world_blocks(world *w, const uint8_t *roots, size_t roots_size) {
    if (!w) {
        return CAIRN_ERROR_MEMORY;
    }
    cairn_error error = no_memory;
    cairn_status status = error.status;
    char *text = copy_text(roots, roots_size);
    const char **paths = calloc(roots_size / 2 + 1, sizeof *paths);
    cairn_buffer_free(&w->car);
    if (text && paths) {
        cairn_selection selection = CAIRN_DESC(cairn_selection, .roots = paths,
                                               .root_count = split_lines(text, roots_size, paths));
        cairn_save_desc desc = CAIRN_DESC(cairn_save_desc, .selection = &selection);
        status = cairn_save(cairn_world_host(w->entities), &desc, &w->car, NULL, &error);
    }
    free((void *)paths);
    free(text);
    return finish(w, status, &error);
}

const uint8_t *world_output(const world *w, size_t *size) {
    const char *failure = w ? w->failure : no_memory.message;
    bool has_car = w && !failure[0] && w->car.size;
    if (size) {
        *size = has_car ? w->car.size : strlen(failure);
    }
    return has_car ? w->car.data : (const uint8_t *)failure;
}

void world_free(world *w) {
    if (w) {
        cairn_buffer_free(&w->car);
        cairn_world_free(w->entities);
        free(w);
    }
}

#ifdef __wasm__
uint8_t *buf_alloc(size_t size) {
    return malloc(size);
}

void buf_free(uint8_t *buffer, size_t size) {
    (void)size;
    free(buffer);
}
#endif
