/* An input as several files or messages. */
#include "outer/parts.h"

#include "fuzz.h"

#include <stdlib.h>

cairn_bytes take_until(cairn_bytes *rest, const char *mark) {
    size_t size = strlen(mark);
    cairn_bytes all = *rest;
    for (size_t at = 0; at + size <= all.size; at++) {
        if (all.data[at] == (uint8_t)mark[0] && memcmp(all.data + at, mark, size) == 0) {
            *rest = cairn_bytes_at(all.data + at + size, all.size - at - size);
            return cairn_bytes_at(all.data, at);
        }
    }
    rest->size = 0;
    return all;
}

static void *copy_of(cairn_bytes bytes) {
    void *copy = malloc(bytes.size + !bytes.size);
    fuzz_require(copy);
    return bytes.size ? memcpy(copy, bytes.data, bytes.size) : copy;
}

static void fill_links(const parts *self, size_t index) {
    static const char stops[] = "..............................";
    uint8_t *data = (uint8_t *)self->items[index].data;
    cairn_cid link;
    for (size_t at = 0; at + sizeof link.digest <= self->items[index].size; at++) {
        size_t other = (size_t)data[at + 1] - '0';
        if (data[at] == '@' && other > index && other < self->count &&
            memcmp(data + at + 2, stops, sizeof stops - 1) == 0) {
            link = cairn_cid_of(CAIRN_CODEC_RAW, self->items[other]);
            memcpy(data + at, link.digest, sizeof link.digest);
        }
    }
}

parts parts_split(cairn_bytes input) {
    parts self = {0};
    cairn_bytes words = take_until(&input, "\n");
    if (words.size && words.size < sizeof self.words) {
        memcpy(self.words, words.data, words.size);
    }
    do {
        cairn_bytes part = take_until(&input, "\n@@\n");
        self.items[self.count++] = cairn_bytes_at(copy_of(part), part.size);
    } while (input.size && self.count < MAX_PARTS);
    for (size_t i = self.count; i-- > 0;) {
        fill_links(&self, i);
    }
    return self;
}

void parts_free(parts *self) {
    for (size_t i = 0; i < self->count; i++) {
        free((void *)self->items[i].data);
    }
}

bool parts_say(const parts *self, const char *word) {
    return strstr(self->words, word) != NULL;
}

void seed_parts(const char *words, const cairn_bytes *items) {
    cairn_buffer input = {0};
    cairn_buffer_append_text(&input, words);
    for (const cairn_bytes *item = items; item->data; item++) {
        cairn_buffer_append_text(&input, item == items ? "\n" : "\n@@\n");
        cairn_buffer_append(&input, item->data, item->size);
    }
    fuzz_seed(fuzz_bytes(&input));
    cairn_buffer_free(&input);
}

void seed_file(const char *words, const char *path) {
    cairn_buffer file = fuzz_read_file(path);
    seed_parts(words, (cairn_bytes[]){fuzz_bytes(&file), {0}});
    cairn_buffer_free(&file);
}

void seed_each_in(const char *path) {
    cairn_buffer file = fuzz_read_file(path);
    for (cairn_bytes rest = fuzz_bytes(&file); rest.size;) {
        fuzz_seed(take_until(&rest, "\n====\n"));
    }
    cairn_buffer_free(&file);
}
