/* Mutates the DAG-CBOR values in an input whole, so that far more of the results get past the
 * syntax. Half of the time it leaves the work to libFuzzer. */
#include "mutator.h"

#include "bundle.h"
#include "ipld/cbor.h"

enum {
    MAX_VALUES = 8192,
    MAX_STEPS = 4 * MAX_VALUES,
    MAX_DEPTH = 32,
    TRIES = 32
};

typedef struct value {
    size_t start;
    size_t body; /* Where its head ends. */
    size_t end;
    uint64_t count;
    unsigned major;
    const struct value *parent;
    size_t place;    /* Among its parent's items. */
    size_t next_end; /* Of the item after it, or its own. */
} value;

typedef struct mutator {
    const uint8_t *data;
    size_t size;
    size_t at;
    size_t steps;
    uint32_t random;
    size_t count;
    value values[MAX_VALUES];
} mutator;

static size_t below(mutator *self, size_t bound) {
    self->random = self->random * 1664525U + 1013904223U;
    return (self->random >> 8) % bound;
}

/* ---- Finding the values ---- */

static bool is_escape(const mutator *self, uint8_t form) {
    return self->at + 2 < self->size && self->data[self->at] == FUZZ_ESCAPE &&
           self->data[self->at + 1] == form;
}

static bool skip_string(mutator *self, uint64_t size) {
    if (size > self->size - self->at + sizeof(cairn_digest)) {
        return false;
    }
    while (size && self->at < self->size) {
        bool is_digest = size >= sizeof(cairn_digest) && is_escape(self, FUZZ_DIGEST);
        self->at += is_digest ? 3 : 1;
        size -= is_digest ? sizeof(cairn_digest) : 1;
    }
    return size == 0;
}

static bool read_head(mutator *self, value *found) {
    if (is_escape(self, FUZZ_BYTES) || is_escape(self, FUZZ_STRING)) {
        found->major = CAIRN_CBOR_SIMPLE;
        self->at += 3;
        return true;
    }
    unsigned info = self->data[self->at] & 0x1fU;
    size_t width = info < 24 ? 0 : (size_t)1 << (info - 24);
    found->major = self->data[self->at++] & 0xe0U;
    found->count = width ? 0 : info;
    if (width > 8 || width > self->size - self->at) {
        return false;
    }
    while (width--) {
        found->count = found->count << 8 | self->data[self->at++];
    }
    return true;
}

static value *read_value(mutator *self, const value *parent, unsigned depth) {
    if (self->at == self->size || self->count == MAX_VALUES || depth == MAX_DEPTH ||
        self->steps++ > MAX_STEPS) {
        return NULL;
    }
    value *found = &self->values[self->count++];
    *found = (value){.start = self->at, .parent = parent};
    bool is_whole = read_head(self, found);
    found->body = self->at;
    uint64_t items = found->major == CAIRN_CBOR_TAG;
    if (found->major == CAIRN_CBOR_BYTES || found->major == CAIRN_CBOR_TEXT) {
        is_whole = is_whole && skip_string(self, found->count);
    } else if (found->major == CAIRN_CBOR_LIST || found->major == CAIRN_CBOR_MAP) {
        items = found->count << (found->major == CAIRN_CBOR_MAP);
    }
    value *previous = NULL;
    for (size_t i = 0; is_whole && i < items; i++) {
        value *item = read_value(self, found, depth + 1);
        is_whole = item != NULL;
        if (item && previous) {
            item->place = i;
            previous->next_end = item->end;
        }
        previous = item;
    }
    found->end = found->next_end = self->at;
    return is_whole ? found : NULL;
}

/* The first byte is the target's mode. What is no value is passed over. */
static void find_values(mutator *self) {
    for (self->at = 1; self->at < self->size;) {
        size_t start = self->at;
        size_t count = self->count;
        if (is_escape(self, FUZZ_END)) {
            self->at += 2;
        } else if (!read_value(self, NULL, 0)) {
            self->at = start + 1;
            self->count = count;
        }
    }
}

/* ---- Changing one ---- */

static void copy(const mutator *self, size_t from, size_t to, cairn_buffer *out) {
    cairn_buffer_append(out, self->data + from, to - from);
}

static bool is_key(const value *item) {
    return item->parent && item->parent->major == CAIRN_CBOR_MAP && item->place % 2 == 0;
}

/* Nearly always one of the same sort, so that an id gives way to an id. */
static const value *choose_like(mutator *self, const value *model) {
    const value *chosen = model;
    for (int i = below(self, 8) ? TRIES : 1; i > 0; i--) {
        chosen = &self->values[below(self, self->count)];
        if (chosen->major == model->major && is_key(chosen) == is_key(model) &&
            (model->major != CAIRN_CBOR_BYTES || chosen->count == model->count)) {
            break;
        }
    }
    return chosen;
}

static void write_scalar(mutator *self, cairn_buffer *out) {
    static const uint8_t empties[] = {0x40, 0x60, 0x80, 0xa0, 0xf4, 0xf5, 0xf6};
    if (below(self, 2)) {
        cairn_buffer_append_byte(out, empties[below(self, sizeof empties)]);
    } else {
        uint64_t power = (uint64_t)1 << (below(self, 2) ? below(self, 4) : 8 * below(self, 8) + 7);
        cairn_cbor_write_head(out, below(self, 4) ? CAIRN_CBOR_UNSIGNED : CAIRN_CBOR_NEGATIVE,
                              (power << below(self, 2)) - below(self, 2));
    }
}

static void write_replacement(mutator *self, const value *old, cairn_buffer *out) {
    uint8_t string[256];
    size_t size = old->end - old->body;
    bool is_string = old->major == CAIRN_CBOR_BYTES || old->major == CAIRN_CBOR_TEXT;
    if (is_string && size < sizeof string / 2 && below(self, 3) == 0) {
        memcpy(string, self->data + old->body, size);
        size = LLVMFuzzerMutate(string, size, 2 * size + 1);
        cairn_cbor_write_head(out, old->major, size);
        cairn_buffer_append(out, string, size);
    } else if (below(self, old->major <= CAIRN_CBOR_NEGATIVE ? 2 : 6) == 0) {
        write_scalar(self, out);
    } else {
        const value *other = choose_like(self, old);
        copy(self, other->start, other->end, out);
    }
}

/* Removes `item` from its list or map, or puts another before or after it. Two go together in a
 * map, and sometimes in a list, since some lists hold pairs end to end. */
static void write_resized(mutator *self, const value *item, cairn_buffer *out) {
    const value *parent = item->parent;
    bool takes_two = is_key(item) || (item->next_end != item->end && below(self, 4) == 0);
    uint64_t change = takes_two && !is_key(item) ? 2 : 1;
    size_t end = takes_two ? item->next_end : item->end;
    bool removes = below(self, 2);
    size_t at = removes || below(self, 2) ? item->start : end;
    copy(self, 0, parent->start, out);
    cairn_cbor_write_head(out, parent->major,
                          removes ? parent->count - change : parent->count + change);
    copy(self, parent->body, at, out);
    if (!removes) {
        const value *other = choose_like(self, item);
        copy(self, other->start, takes_two ? other->next_end : other->end, out);
    }
    copy(self, removes ? end : at, self->size, out);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
    static mutator self;
    self.data = data;
    self.size = size;
    self.random = seed;
    self.steps = self.count = 0;
    if (below(&self, 2)) {
        find_values(&self);
    }
    if (self.count == 0) {
        return LLVMFuzzerMutate(data, size, max_size);
    }
    cairn_buffer out = {0};
    const value *chosen = &self.values[below(&self, self.count)];
    if (is_key(chosen)
            ? below(&self, 4)
            : chosen->parent && chosen->parent->major == CAIRN_CBOR_LIST && below(&self, 2)) {
        write_resized(&self, chosen, &out);
    } else {
        copy(&self, 0, chosen->start, &out);
        write_replacement(&self, chosen, &out);
        copy(&self, chosen->end, size, &out);
    }
    if (fuzz_bytes(&out).size <= max_size) {
        memcpy(data, out.data, size = out.size);
    }
    cairn_buffer_free(&out);
    return size;
}
