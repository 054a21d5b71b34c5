/* What lies below snapshots: DAG-CBOR, CAR files, trees, sequences, blobs, and the text of numbers,
 * ids and paths. The first byte of an input chooses one. */
#include "bundle.h"
#include "scene.h"

#include "base/number.h"
#include "base/utf8.h"
#include "cairn/access.h"
#include "host/path.h"
#include "ipld/car.h"
#include "ipld/cbor.h"
#include "ipld/mst.h"
#include "ipld/sequence.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

enum {
    ITEMS,
    NUMBER,
    NAMES,
    CAR,
    TREE,
    SEQUENCE,
    BLOB,
    MODES
};

static void check_items(cairn_bytes input) {
    cairn_error error;
    cairn_buffer again = {0};
    cairn_bytes rest = input;
    for (cairn_item item; !fuzz_refused(cairn_item_read(&rest, &item, &error), &error);) {
        fuzz_require_ok(cairn_item_write(&again, &item, &error), &error);
    }
    fuzz_require(again.size <= input.size);
    fuzz_require(fuzz_same_bytes(fuzz_bytes(&again), (cairn_bytes){input.data, again.size}));
    cairn_cursor in = cairn_cursor_over(input, NULL);
    size_t skipped = cairn_cbor_skip_value(&in).size;
    fuzz_require(skipped <= input.size);
    if (!fuzz_refused(cairn_value_check(input, &error), &error)) {
        fuzz_require(again.size == input.size && skipped == input.size);
    }
    cairn_buffer_free(&again);
}

static bool same_double(double a, double b) {
    return a == b && !signbit(a) == !signbit(b);
}

/* Against the C library. */
static void check_number(cairn_bytes input) {
    double value = 0;
    size_t used = cairn_double_parse(input, &value);
    fuzz_require(used <= input.size);
    char *text = fuzz_string((cairn_bytes){input.data, used});
    char *end = text;
    fuzz_require(!used || (same_double(strtod(text, &end), value) && !*end));
    free(text);
    char shortest[CAIRN_NUMBER_TEXT_SIZE];
    (void)cairn_double_format(value, shortest);
    fuzz_require(same_double(strtod(shortest, NULL), value));
    if (fabs(value) < 3e38) {
        (void)cairn_float_format((float)value, shortest);
        fuzz_require(same_double(strtof(shortest, NULL), (float)value));
    }
}

/* A path may have needless backslashes, so it is each step that must come through spelling. */
static void check_path(const char *text) {
    char names[2][CAIRN_MAX_NAME_SIZE];
    size_t sizes[2];
    cairn_id ids[2];
    while (cairn_path_take_step(&text, names[0], &sizes[0], &ids[0])) {
        cairn_buffer step = {0};
        cairn_path_append(&step, cairn_bytes_at(names[0], sizes[0]), &ids[0]);
        const char *spelled = cairn_buffer_terminate(&step);
        fuzz_require(cairn_path_take_step(&spelled, names[1], &sizes[1], &ids[1]) && !*spelled);
        fuzz_require(sizes[0] == sizes[1] && memcmp(names[0], names[1], sizes[0]) == 0);
        fuzz_require(sizes[0] || memcmp(&ids[0], &ids[1], sizeof *ids) == 0);
        cairn_buffer_free(&step);
    }
}

static void check_names(cairn_bytes input) {
    char *text = fuzz_string(input);
    char again[CAIRN_ACTOR_TEXT_SIZE];
    cairn_cid cid;
    cairn_id id;
    cairn_actor actor;
    fuzz_require(!cairn_cid_parse(text, &cid) || !strcmp(cairn_cid_format(&cid, again), text));
    fuzz_require(!cairn_id_parse(text, &id) || !strcasecmp(cairn_id_format(&id, again), text));
    fuzz_require(!cairn_actor_parse(text, &actor) ||
                 !strcasecmp(cairn_actor_format(&actor, again), text));
    check_path(text);
    free(text);

    cairn_bytes rest = input;
    while (fuzz_take(&rest, rest.size ? cairn_utf8_character_size(rest) : 0).size) {
    }
    fuzz_require(cairn_utf8_valid_size(input) == input.size - rest.size);
}

static void count_damage(void *context, const cairn_error *finding) {
    fuzz_require(finding->status == CAIRN_ERROR_DAMAGED);
    ++*(size_t *)context;
}

/* A file may order its blocks freely, so it is the second writing that must match the first. */
static void check_car(cairn_bytes car) {
    cairn_error error;
    cairn_cid root;
    cairn_store *store = fuzz_store();
    cairn_car_index *index = NULL;
    cairn_buffer written[2] = {{0}};
    cairn_status status = cairn_car_read(store, car, &root, &error);
    size_t damaged = 0;
    cairn_status indexed =
        cairn_car_index_open(&(cairn_allocator){0}, car, count_damage, &damaged, &index, NULL);
    fuzz_require(damaged ? indexed != CAIRN_OK && status == CAIRN_ERROR_DAMAGED
                         : indexed == status);
    if (!fuzz_refused(status, &error)) {
        status = cairn_car_write(store, &root, &written[0], &error);
        fuzz_require(cairn_car_write(cairn_car_index_store(index), &root, &written[1], NULL) ==
                     status);
        fuzz_require(fuzz_same_bytes(fuzz_bytes(&written[0]), fuzz_bytes(&written[1])));
    }
    if (!fuzz_refused(status, &error)) {
        cairn_store *second = fuzz_store();
        written[1].size = 0;
        fuzz_require_ok(cairn_car_read(second, fuzz_bytes(&written[0]), &root, &error), &error);
        fuzz_require_ok(cairn_car_write(second, &root, &written[1], &error), &error);
        fuzz_require(fuzz_same_bytes(fuzz_bytes(&written[0]), fuzz_bytes(&written[1])));
        cairn_memory_store_free(second);
    }
    cairn_buffer_free(&written[0]);
    cairn_buffer_free(&written[1]);
    cairn_car_index_free(index);
    cairn_memory_store_free(store);
}

/* ---- Trees and sequences ---- */

enum {
    MAX_ENTRIES = 1024
};

typedef struct entry_list {
    cairn_arena arena;
    cairn_mst_entry items[MAX_ENTRIES];
    size_t count;
} entry_list;

static cairn_status keep_entry(void *context, cairn_mst_entry entry) {
    entry_list *list = context;
    if (list->count == MAX_ENTRIES) {
        return CAIRN_ERROR_LIMIT;
    }
    entry.key.data = (const uint8_t *)cairn_arena_copy(&list->arena, entry.key);
    list->items[list->count++] = entry;
    return CAIRN_OK;
}

static void give_entries(void *context, size_t first, size_t count, cairn_mst_entry *entries) {
    memcpy(entries, ((entry_list *)context)->items + first, count * sizeof *entries);
}

static cairn_status count_difference(void *context, cairn_bytes key, const cairn_digest *before,
                                     const cairn_digest *after) {
    (void)key;
    fuzz_require(before || after);
    return ++*(size_t *)context > MAX_ENTRIES ? CAIRN_ERROR_LIMIT : CAIRN_OK;
}

static cairn_cid build(const cairn_store *store, entry_list *tree, cairn_bytes ids) {
    cairn_error error;
    cairn_digest root;
    cairn_block_writer writer;
    cairn_block_writer_init(&writer, &(cairn_allocator){0}, store, &error);
    fuzz_require_ok(tree ? cairn_mst_build(&writer, give_entries, tree, tree->count, &root)
                         : cairn_sequence_build(&writer, (const cairn_id *)ids.data,
                                                ids.size / sizeof(cairn_id), &root),
                    &error);
    cairn_block_writer_free(&writer);
    return cairn_cid_from_digest(&root);
}

static void check_tree(cairn_block_reader *reader, cairn_cid cid, cairn_cid other) {
    const cairn_allocator allocator = {0};
    const cairn_digest *root = (const cairn_digest *)cid.digest;
    const cairn_digest *value;
    entry_list list;
    list.arena = (cairn_arena){0};
    list.count = 0;
    bool is_sound = cairn_mst_walk(reader, &allocator, root, keep_entry, &list, NULL) == CAIRN_OK;
    fuzz_require(!is_sound || fuzz_same_cid(build(NULL, &list, (cairn_bytes){0}), cid));
    for (size_t i = 0; i < list.count; i += 7) {
        cairn_status status = cairn_mst_find(reader, root, list.items[i].key, &value, NULL);
        fuzz_require(!is_sound || (status == CAIRN_OK && value &&
                                   memcmp(value, list.items[i].value, sizeof *value) == 0));
    }
    size_t differences = 0;
    (void)cairn_mst_diff(reader, &allocator, (const cairn_digest *)other.digest, root,
                         count_difference, &differences, NULL);
    cairn_arena_free(&list.arena);
}

static void check_sequence(cairn_block_reader *reader, cairn_cid root) {
    cairn_error error;
    cairn_buffer ids = {0};
    const cairn_digest *digest = (const cairn_digest *)root.digest;
    if (!fuzz_refused(cairn_sequence_read(reader, digest, MAX_ENTRIES, &ids, &error), &error)) {
        fuzz_require(fuzz_same_cid(build(NULL, NULL, fuzz_bytes(&ids)), root));
    }
    cairn_buffer_free(&ids);
}

static void check_blob(const cairn_store *store, cairn_blob blob, uint64_t offset) {
    cairn_error error;
    cairn_buffer data = {0};
    uint64_t size = 0;
    bool has_size = !fuzz_refused(cairn_blob_size(store, &blob, &size, &error), &error);
    bool has_data =
        !fuzz_refused(cairn_blob_read(store, &blob, offset, ~0ULL, &data, &error), &error);
    fuzz_require(has_size || !has_data);
    fuzz_require(data.size == (has_data && offset < size ? size - offset : 0));
    cairn_buffer_free(&data);
}

static void check_blocks(unsigned mode, uint8_t choice, cairn_bytes input) {
    fuzz_bundle bundle = {0};
    cairn_block last = fuzz_bundle_take_all(&bundle, input);
    cairn_store *store = fuzz_store();
    cairn_arena arena = {0};
    cairn_block_reader reader;
    fuzz_bundle_put(&bundle, store);
    fuzz_require(cairn_block_reader_init(&reader, store, &arena, NULL) == CAIRN_OK);
    if (mode == CAR) {
        check_car(last.bytes);
    } else if (mode == TREE) {
        check_tree(&reader, last.cid, bundle.blocks[choice % bundle.count].cid);
    } else if (mode == SEQUENCE) {
        check_sequence(&reader, last.cid);
    } else {
        check_blob(store, (cairn_blob){last.cid}, choice);
    }
    cairn_arena_free(&arena);
    cairn_memory_store_free(store);
    fuzz_bundle_free(&bundle);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    cairn_bytes input = {data, size};
    uint8_t first = fuzz_take_byte(&input);
    unsigned mode = first % MODES;
    if (mode == ITEMS) {
        check_items(input);
    } else if (mode == NUMBER) {
        check_number(input);
    } else if (mode == NAMES) {
        check_names(input);
    } else {
        check_blocks(mode, first / MODES, input);
    }
    return 0;
}

/* ---- Seeds ---- */

static void seed_blocks(const cairn_store *store, size_t count) {
    cairn_error error;
    fuzz_bundle bundle = {0};
    cairn_id ids[64] = {0};
    cairn_blob blob;
    fuzz_require_ok(cairn_blob_write(store, fuzz_text("the only chunk of it"), NULL, &blob, &error),
                    &error);
    entry_list list = {.count = count};
    for (size_t i = 0; i < count; i++) {
        ids[i].bytes[1] = (uint8_t)(i + 1);
        list.items[i] =
            (cairn_mst_entry){{ids[i].bytes, 3}, (const cairn_digest *)blob.chunks.digest};
    }
    cairn_cid tree = build(store, &list, (cairn_bytes){0});
    const cairn_cid roots[] = {tree, build(store, NULL, cairn_bytes_at(ids, count * sizeof *ids)),
                               blob.chunks};
    for (unsigned mode = TREE; mode < MODES; mode++) {
        fuzz_bundle_add_tree(&bundle, store, roots[mode - TREE], NULL);
        fuzz_bundle_seed(&bundle, (uint8_t)mode);
    }

    cairn_buffer car = {0};
    fuzz_require_ok(cairn_car_write(store, &tree, &car, &error), &error);
    fuzz_bundle_add_tree(&bundle, store, tree, NULL);
    fuzz_bundle_add(&bundle, fuzz_bytes(&car));
    fuzz_bundle_seed(&bundle, CAR);
    cairn_buffer_free(&car);
}

void fuzz_seeds(void) {
    static const char *const numbers[] = {"0", "-1.5e-7", "2.2250738585072011e-308", "1e309",
                                          "9007199254740993.0000000000000000000000001"};
    static const char *const names[] = {
        "bafyreie5cvv4h45feadgeuwhbcutmh6t2ceseocckahdoe6uat64zmz454",
        "000102030405060708090a0b0c0d0E0F",
        "3b6a27bcceb6a42d62a3a8d02a6f0d73653215771de243a63ac048a18b59da29",
        "a\\.b.\\#\xc3\xa5\xe2\x82\xac\xf0\x9f\x97\xbf.#000102030405060708090a0b0c0d0e0f"};
    for (size_t i = 0; i < CAIRN_COUNT(numbers); i++) {
        fuzz_seed_in_mode(NUMBER, fuzz_text(numbers[i]));
    }
    for (size_t i = 0; i < CAIRN_COUNT(names); i++) {
        fuzz_seed_in_mode(NAMES, fuzz_text(names[i]));
    }
    cairn_buffer value = fuzz_read_file("tests/golden/edit.patch");
    fuzz_seed_in_mode(ITEMS, fuzz_bytes(&value));
    cairn_buffer_free(&value);

    cairn_store *store = fuzz_store();
    for (size_t count = 1; count <= 64; count *= 4) {
        seed_blocks(store, count);
    }
    cairn_memory_store_free(store);
}
