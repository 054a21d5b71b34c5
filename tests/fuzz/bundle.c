/* Blocks to and from a fuzzer's input. */
#include "bundle.h"

#include "ipld/cbor.h"
#include "ipld/cid.h"

#include <stdlib.h>

enum {
    MAX_BLOCK_SIZE = 1 << 16,
    MIN_SHARED_SIZE = 16 /* A smaller block is spelled out wherever it occurs. */
};

void fuzz_bundle_free(fuzz_bundle *bundle) {
    while (bundle->count) {
        free((void *)bundle->blocks[--bundle->count].bytes.data);
    }
    cairn_buffer_free(&bundle->input);
}

static cairn_block *keep(fuzz_bundle *bundle, cairn_bytes bytes) {
    uint8_t *copy = malloc(bytes.size ? bytes.size : 1);
    fuzz_require(copy && bundle->count < FUZZ_MAX_BLOCKS);
    if (bytes.size) {
        memcpy(copy, bytes.data, bytes.size);
    }
    cairn_block *block = &bundle->blocks[bundle->count++];
    *block = (cairn_block){cairn_cid_of(CAIRN_CODEC_DAG_CBOR, bytes), {copy, bytes.size}};
    return block;
}

static void expand(const cairn_block *block, uint8_t form, cairn_buffer *out) {
    if (form == FUZZ_DIGEST) {
        cairn_buffer_append(out, block->cid.digest, sizeof block->cid.digest);
    } else if (form == FUZZ_STRING) {
        cairn_cbor_write_bytes(out, block->bytes);
    } else {
        cairn_buffer_append(out, block->bytes.data, block->bytes.size);
    }
}

cairn_block *fuzz_bundle_take(fuzz_bundle *bundle, cairn_bytes *input) {
    if (input->size == 0 || bundle->count == FUZZ_MAX_BLOCKS) {
        return NULL;
    }
    cairn_buffer bytes = {0};
    while (input->size && bytes.size < MAX_BLOCK_SIZE) {
        const uint8_t *escape = memchr(input->data, FUZZ_ESCAPE, input->size);
        cairn_bytes plain = fuzz_take(input, escape ? (size_t)(escape - input->data) : input->size);
        cairn_buffer_append(&bytes, plain.data, plain.size);
        uint8_t form = input->size > 1 ? input->data[1] : 0;
        if (form == FUZZ_END) {
            (void)fuzz_take(input, 2);
            break;
        }
        if (bundle->count && (form == FUZZ_DIGEST || form == FUZZ_BYTES || form == FUZZ_STRING)) {
            (void)fuzz_take(input, 2);
            expand(&bundle->blocks[fuzz_take_byte(input) % bundle->count], form, &bytes);
        } else if (escape) {
            cairn_buffer_append_byte(&bytes, fuzz_take_byte(input));
        }
    }
    cairn_block *block = keep(bundle, fuzz_bytes(&bytes));
    cairn_buffer_free(&bytes);
    return block;
}

cairn_block fuzz_bundle_take_all(fuzz_bundle *bundle, cairn_bytes input) {
    while (fuzz_bundle_take(bundle, &input)) {
    }
    return bundle->count ? bundle->blocks[bundle->count - 1] : *keep(bundle, input);
}

void fuzz_bundle_put(const fuzz_bundle *bundle, const cairn_store *store) {
    for (size_t i = 0; i < bundle->count; i++) {
        cairn_block both[] = {bundle->blocks[i], bundle->blocks[i]};
        both[1].cid.codec = CAIRN_CODEC_RAW;
        fuzz_require(store->put(store->context, both, 2, NULL) == CAIRN_OK);
    }
}

static bool starts_with(cairn_bytes bytes, cairn_bytes start) {
    return bytes.size >= start.size && *bytes.data == *start.data &&
           memcmp(bytes.data, start.data, start.size) == 0;
}

/* Writes what stands for the front of `rest`, and takes that. */
static void abbreviate(fuzz_bundle *bundle, cairn_bytes *rest) {
    for (size_t i = bundle->count; i--;) {
        cairn_bytes bytes = bundle->blocks[i].bytes;
        cairn_bytes digest = {bundle->blocks[i].cid.digest, sizeof(cairn_digest)};
        uint8_t code[] = {FUZZ_ESCAPE, FUZZ_DIGEST, (uint8_t)i};
        size_t size = starts_with(*rest, digest) ? digest.size : 0;
        if (!size && bytes.size >= MIN_SHARED_SIZE) {
            uint8_t head[CAIRN_CBOR_MAX_HEAD_SIZE];
            size_t length =
                (size_t)(cairn_cbor_put_head(head, CAIRN_CBOR_BYTES, bytes.size) - head);
            cairn_bytes body = *rest;
            size =
                starts_with(body, (cairn_bytes){head, length}) ? fuzz_take(&body, length).size : 0;
            code[1] = size ? FUZZ_STRING : FUZZ_BYTES;
            size = starts_with(body, bytes) ? size + bytes.size : 0;
        }
        if (size) {
            cairn_buffer_append(&bundle->input, code, sizeof code);
            (void)fuzz_take(rest, size);
            return;
        }
    }
    cairn_buffer_append_byte(&bundle->input, fuzz_take_byte(rest));
}

void fuzz_bundle_add(fuzz_bundle *bundle, cairn_bytes block) {
    for (size_t i = 0; i < bundle->count; i++) {
        if (fuzz_same_bytes(bundle->blocks[i].bytes, block)) {
            return;
        }
    }
    for (cairn_bytes rest = block; rest.size;) {
        abbreviate(bundle, &rest);
    }
    cairn_buffer_append(&bundle->input, (uint8_t[]){FUZZ_ESCAPE, FUZZ_END}, 2);
    (void)keep(bundle, block);
}

static bool contains(cairn_bytes whole, cairn_bytes part) {
    while (whole.size && !starts_with(whole, part)) {
        (void)fuzz_take_byte(&whole);
    }
    return whole.size > 0;
}

static void add_below(fuzz_bundle *bundle, const cairn_store *store, cairn_cid cid,
                      const cairn_store *known, const cairn_bytes *whole) {
    cairn_bytes block;
    fuzz_require(store->get(store->context, &cid, &block, NULL) == CAIRN_OK);
    cairn_cursor in = cairn_cursor_over(block, NULL);
    for (cairn_cid link; cid.codec == CAIRN_CODEC_DAG_CBOR && cairn_cbor_next_link(&in, &link);) {
        cairn_bytes unused;
        if (!known || known->get(known->context, &link, &unused, NULL) != CAIRN_OK) {
            add_below(bundle, store, link, known, whole);
        }
    }
    if (!whole || contains(*whole, block)) {
        fuzz_bundle_add(bundle, block);
    }
}

void fuzz_bundle_add_tree(fuzz_bundle *bundle, const cairn_store *store, cairn_cid root,
                          const cairn_store *known) {
    add_below(bundle, store, root, known, NULL);
}

void fuzz_bundle_add_within(fuzz_bundle *bundle, const cairn_store *store, cairn_cid root,
                            cairn_bytes whole) {
    add_below(bundle, store, root, NULL, &whole);
}

void fuzz_bundle_seed(fuzz_bundle *bundle, uint8_t mode) {
    fuzz_seed_in_mode(mode, fuzz_bytes(&bundle->input));
    fuzz_bundle_free(bundle);
}
