/* Damaged and forged archives are refused by name, and leave the world as it was. */
#include "archive/fixture.h"

#include "archive/checksum.h"
#include "archive/little_endian.h"

#include <stdlib.h>
#include <zstd.h>

/* As docs/archive.md has them. */
enum {
    HEADER_SIZE = 52,
    HEAD_SIZE = 14,
    CHECKSUM_SIZE = 8
};

static cairn_error error;

/* A world that a load in place would change, and the archive of another. */
typedef struct victim {
    test_heap heap;
    cairn_world *world;
    cairn_cid root;
    size_t count;
    cairn_buffer file;
    piece_list pieces;
} victim;

static void victim_start(victim *self) {
    assert_ok(cairn_world_new(
                  &CAIRN_DESC(cairn_world_desc, .allocator = test_heap_allocator(&self->heap)),
                  &self->world, &error),
              &error);
    run_script(self->world, "struct Place(x: f32, y: f32)\ntown { eve { Place: {1, 1} } }");
    self->root = root_of(self->world, NULL);
    self->count = count_entities(self->world);
}

static victim *victim_of(const char *script) {
    victim *self = calloc(1, sizeof *self);
    cairn_world *source = world_of_script(script);
    self->file = archive_of(source, NULL);
    pieces_take(&self->pieces, source);
    cairn_world_free(source);
    victim_start(self);
    return self;
}

static void victim_free(victim *self) {
    assert_same_root(root_of(self->world, NULL), self->root);
    assert_int_equal(count_entities(self->world), self->count);
    cairn_world_free(self->world);
    assert_int_equal(self->heap.live, 0);
    cairn_buffer_free(&self->file);
    pieces_free(&self->pieces);
    free(self);
}

static cairn_status load_over(const victim *self, size_t size) {
    return try_load(self->world, cairn_bytes_at(self->file.data, size),
                    LOADING(.restore = IN_PLACE(NULL)), &error);
}

/* ---- Frames ---- */

static void the_checksum_is_that_of_zstd(void **state) {
    (void)state;
    uint8_t data[100];
    uint8_t frame[200];
    uint64_t random = 1;
    ZSTD_CCtx *context = ZSTD_createCCtx();
    (void)ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    for (size_t size = 0; size < sizeof data; size++) {
        data[size] = (uint8_t)random_next(&random);
        size_t end = ZSTD_compress2(context, frame, sizeof frame, data, size);
        assert_int_equal((uint32_t)cairn_checksum(0, data, size), cairn_load_32(frame + end - 4));
    }
    ZSTD_freeCCtx(context);
    assert_int_equal(cairn_checksum(0, data, 0), 0xef46db3751d8e999U);
}

static void an_archive_that_is_cut_at_any_byte_is_refused(void **state) {
    (void)state;
    victim *self = victim_of(harbour);
    for (size_t size = 0; size < self->file.size; size++) {
        assert_refused(load_over(self, size), &error, CAIRN_ERROR_FORMAT,
                       size ? "cut short" : "empty");
    }
    victim_free(self);
}

static void a_flipped_bit_in_any_byte_is_refused(void **state) {
    (void)state;
    victim *self = victim_of(harbour);
    for (size_t at = 0; at < self->file.size; at++) {
        self->file.data[at] ^= (uint8_t)(1U << at % 8);
        assert_int_not_equal(load_over(self, self->file.size), CAIRN_OK);
        self->file.data[at] ^= (uint8_t)(1U << at % 8);
    }
    self->file.data[self->file.size - 2 * CHECKSUM_SIZE - HEAD_SIZE - 1] ^= 1;
    assert_refused(load_over(self, self->file.size), &error, CAIRN_ERROR_DAMAGED, "rows 1 to ");
    assert_string_not_equal(error.component, "");
    victim_free(self);
}

static void seal(uint8_t *bytes, size_t size, uint64_t seed) {
    cairn_store_64(bytes + size, cairn_checksum(seed, bytes, size));
}

static void a_later_version_is_refused_by_number(void **state) {
    (void)state;
    victim *self = victim_of(harbour);
    cairn_store_32(self->file.data + 8, 2);
    seal(self->file.data, HEADER_SIZE - CHECKSUM_SIZE, 0);
    assert_refused(load_over(self, self->file.size), &error, CAIRN_ERROR_VERSION, "version 2");
    victim_free(self);
}

static void an_enormous_size_is_refused_without_the_memory_for_it(void **state) {
    (void)state;
    static const struct {
        uint8_t method;
        uint32_t size;
        uint32_t stored_size;
        const char *words;
    } claims[] = {
        {1, UINT32_MAX, 100, "past the limit"}, {0, UINT32_MAX, UINT32_MAX, "past the limit"},
        {0, 200 << 20, 200 << 20, "cut short"}, {1, 200 << 20, 100, "cannot give"},
        {1, 100, UINT32_MAX, "cannot give"},    {3, 200, 100, "cannot give"},
        {1, 1 << 20, 100, "does not unpack"}};
    victim *self = victim_of(harbour);
    uint8_t *head = self->file.data + HEADER_SIZE;
    for (size_t i = 0; i < CAIRN_COUNT(claims); i++) {
        head[1] = claims[i].method;
        cairn_store_32(head + 6, claims[i].size);
        cairn_store_32(head + 10, claims[i].stored_size);
        seal(head, HEAD_SIZE + 100, cairn_load_64(head - CHECKSUM_SIZE));
        assert_refused(load_over(self, self->file.size), &error,
                       claims[i].size == UINT32_MAX ? CAIRN_ERROR_LIMIT : CAIRN_ERROR_FORMAT,
                       claims[i].words);
    }
    assert_true(self->heap.largest < 4 << 20);
    victim_free(self);
}

/* The next id and no parent are two bytes, which compress to nothing. */
static void a_flood_of_entities_is_refused_before_it_comes(void **state) {
    (void)state;
    static const struct {
        uint64_t count;
        cairn_status status;
        const char *words;
    } claims[] = {{UINT64_MAX, CAIRN_ERROR_LIMIT, "past the limit of 1000000000"},
                  {100001, CAIRN_ERROR_LIMIT, "limit of 1048576 bytes"},
                  {1, CAIRN_ERROR_FORMAT, "claims 1 rows, and has more"}};
    victim *self = victim_of("a {}");
    cairn_buffer *trees = &self->pieces.bytes[pieces_find(&self->pieces, CAIRN_PIECE_TREES)];
    cairn_buffer *rows = &self->pieces.bytes[pieces_find(&self->pieces, CAIRN_PIECE_ROWS)];
    for (size_t i = 0; i < 100000; i++) {
        cairn_buffer_append(rows, "\x01\xf6", 2);
    }
    for (size_t i = 0; i < CAIRN_COUNT(claims); i++) {
        trees->size = 2 * CAIRN_CBOR_LINK_SIZE;
        cairn_cbor_write_head(trees, CAIRN_CBOR_UNSIGNED, claims[i].count);
        assert_refused(pieces_restore(&self->pieces, self->world,
                                      &CAIRN_DESC(cairn_pieces_restore_desc, .max_size = 1 << 20),
                                      &error),
                       &error, claims[i].status, claims[i].words);
    }
    assert_true(self->heap.largest <= 1 << 20);
    assert_refused(try_load(self->world, bytes_of(&self->file), LOADING(.max_size = 10), &error),
                   &error, CAIRN_ERROR_LIMIT, "limit of 10 bytes");
    victim_free(self);
}

/* ---- Pieces that are sound as frames ---- */

/* Replaces the last bytes of the first piece of a kind. */
static void assert_forgery(const char *script, cairn_piece_kind kind, size_t cut, cairn_bytes end,
                           cairn_status status, const char *words) {
    victim *self = victim_of(script);
    cairn_buffer *bytes = &self->pieces.bytes[pieces_find(&self->pieces, kind)];
    bytes->size -= cut;
    cairn_buffer_append(bytes, end.data, end.size);
    assert_refused(pieces_restore(&self->pieces, self->world,
                                  &CAIRN_DESC(cairn_pieces_restore_desc, .restore = IN_PLACE(NULL)),
                                  &error),
                   &error, status, words);
    victim_free(self);
}

#define BYTES(literal) cairn_bytes_at((literal), sizeof(literal) - 1)

static void forged_rows_are_refused_by_place_and_cause(void **state) {
    (void)state;
    static const char two[] = "a {}\nb {}";
    enum {
        SECOND_ROW = CAIRN_CBOR_ID_SIZE + 3
    };
    const cairn_status format = CAIRN_ERROR_FORMAT;
    assert_forgery(two, CAIRN_PIECE_ROWS, SECOND_ROW, BYTES("\x00\xf6"), format, "is used twice");
    assert_forgery(two, CAIRN_PIECE_ROWS, SECOND_ROW, BYTES(""), format, "and has fewer");
    assert_forgery(two, CAIRN_PIECE_ROWS, SECOND_ROW,
                   BYTES("\x01\x61"
                         "a\xf6"),
                   format, "entity a: a sibling has the same name");
    assert_forgery(two, CAIRN_PIECE_ROWS, SECOND_ROW, BYTES("\x01\x61\x00\xf6"), format, "row 2: ");
    assert_forgery(two, CAIRN_PIECE_ROWS, SECOND_ROW, BYTES("\x01"), format, "row 2: ");
    assert_forgery("a {}", CAIRN_PIECE_ROWS, 1, BYTES("\x07"), format, "not in the snapshot");
    assert_forgery("a {}", CAIRN_PIECE_PAGE, 1, BYTES("\x1b\x7f\0\0\0\0\0\0\0"), format,
                   "and 1 are left");
    assert_forgery("a { OrderedChildren\n b {}\n c {} }", CAIRN_PIECE_ORDERS, 17, BYTES("\x00"),
                   format, "repeats a child");
    assert_forgery("a { OrderedChildren\n b {}\n c {} }", CAIRN_PIECE_ORDERS, 17, BYTES(""), format,
                   "lacks some");
}

static void forged_values_are_refused_by_row_and_column(void **state) {
    (void)state;
    static const char hull[] = "struct Hull(afloat: bool, hits: {u8, range: {1, 100}})\n"
                               "tug { Hull: {true, 1} }\nark { Hull: {true, 2} }";
    static const char crew[] = "struct Crew(n: u8, to: entity)\nark { Crew: {1, Crew} }";
    const cairn_piece_kind column = CAIRN_PIECE_COLUMN;
    const cairn_status format = CAIRN_ERROR_FORMAT;
    assert_forgery(hull, column, 1, BYTES(""), format, "entity ark, component Hull: row ");
    assert_forgery(hull, column, 2, BYTES(""), format, "the column ends before this row");
    assert_forgery(hull, column, 0, BYTES("\1\1"), format, "goes on after its last row");
    assert_forgery(hull, column, 2, BYTES("\2\1"), format, "a bool is neither 0 nor 1");
    assert_forgery(hull, column, 1, BYTES("\x65"), CAIRN_ERROR_RULE,
                   "entity ark, component Hull, member hits: the value 101");
    assert_forgery(crew, column, 4, BYTES("none"), format,
                   "entity ark, component Crew, member to: row ");
    assert_forgery(crew, column, 21, BYTES("\x19\x01\x00\x62to\xf6"), CAIRN_ERROR_LAYOUT,
                   "member n: row ");
}

/* What is not refused must be a world that can be saved. */
static void no_change_to_a_piece_crashes_or_half_applies(void **state) {
    (void)state;
    victim *self = victim_of(harbour);
    const cairn_pieces_restore_desc *ways[] = {
        &CAIRN_DESC(cairn_pieces_restore_desc, .restore = IN_PLACE(NULL)),
        &CAIRN_DESC(cairn_pieces_restore_desc, WITH_ROOTS("harbour.tug"),
                    WITH_COMPONENTS("Crew", "Hull"))};
    size_t first = pieces_find(&self->pieces, CAIRN_PIECE_TREES);
    size_t accepted = 0;
    for (uint64_t round = 0, random = 1; round < 600; round++) {
        cairn_buffer *bytes =
            &self->pieces.bytes[first + random_below(&random, self->pieces.count - 1 - first)];
        uint8_t *at = bytes->data + random_below(&random, bytes->size);
        uint8_t before = *at;
        *at = (uint8_t)(round % 3 ? before ^ 1U << round % 8 : random_next(&random));
        if (pieces_restore(&self->pieces, self->world, ways[round % 2], &error) == CAIRN_OK) {
            assert_ok(cairn_validate(cairn_world_host(self->world), NULL, NULL, NULL, &error),
                      &error);
            cairn_world_free(self->world);
            victim_start(self);
            accepted++;
        }
        *at = before;
    }
    assert_in_range(accepted, 1, 300);
    victim_free(self);
}

/* ---- Failures of the caller's own ---- */

static cairn_status save_and_load(cairn_world *world, const void *context, cairn_error *failure) {
    cairn_buffer file = {0};
    cairn_archive_capture *capture = NULL;
    cairn_cid root = cairn_cid_of(CAIRN_CODEC_DAG_CBOR, cairn_text("any will do"));
    cairn_status status = cairn_archive_capture_new(cairn_world_host(world), SAVING(.root = &root),
                                                    &capture, failure);
    if (status == CAIRN_OK) {
        status =
            cairn_archive_capture_write(capture, cairn_archive_to_buffer(&file), NULL, failure);
    }
    status = status == CAIRN_OK ? try_load(world, bytes_of(&file), context, failure) : status;
    cairn_archive_capture_free(capture);
    cairn_buffer_free(&file);
    return status;
}

static void each_allocation_may_fail(void **state) {
    (void)state;
    sweep_allocations(harbour, save_and_load, LOADING(.restore = IN_PLACE(NULL)));
    sweep_allocations(
        "struct A(to: entity, v: u8)\nb {}\na { A: {b} }", save_and_load,
        LOADING(.restore = &CAIRN_DESC(cairn_restore_desc, .mode = CAIRN_RESTORE_FRESH_IDS),
                WITH_ROOTS("a"), WITH_COMPONENTS("A")));
}

static bool write_until_full(void *context, const void *data, size_t size) {
    size_t *writes_left = context;
    (void)data;
    (void)size;
    return *writes_left && (*writes_left)--;
}

static bool read_until_broken(void *context, void *data, size_t *size) {
    return cairn_archive_from_bytes(context).read(context, data, size) && *size;
}

static void a_failing_stream_or_a_broken_rule_fails_the_call(void **state) {
    (void)state;
    victim *self = victim_of(harbour);
    cairn_world *world = world_of_script(harbour);
    const cairn_host *host = cairn_world_host(world);
    for (size_t room = 0; room <= self->pieces.count; room++) {
        assert_refused(cairn_archive_save(host, NULL,
                                          (cairn_archive_sink){write_until_full, &(size_t){room}},
                                          NULL, &error),
                       &error, CAIRN_ERROR_IO, "could not be written");
    }
    cairn_bytes cut = cairn_bytes_at(self->file.data, self->file.size - 1);
    assert_refused(cairn_archive_load(cairn_world_host(self->world),
                                      (cairn_archive_source){read_until_broken, &cut},
                                      LOADING(.restore = IN_PLACE(NULL)), NULL, &error),
                   &error, CAIRN_ERROR_IO, "could not be read");

    cairn_archive_sink sink = {write_until_full, &(size_t){SIZE_MAX}};
    assert_refused(cairn_archive_save(host, SAVING(.level = 20), sink, NULL, &error), &error,
                   CAIRN_ERROR_ARGUMENT, "level 20");
    assert_done(world, cairn_set(world, at_path(world, "Boat"), at_path(world, "Hull"), "\0\0", 2));
    assert_refused(cairn_archive_save(host, NULL, sink, NULL, &error), &error, CAIRN_ERROR_RULE,
                   "entity Boat");
    assert_refused(
        cairn_archive_save(host, SAVING(.selection = ROOTS("harbour")), sink, NULL, &error), &error,
        CAIRN_ERROR_RULE, "entity Boat");
    cairn_world_free(world);
    victim_free(self);
}

int run_bad_input(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_checksum_is_that_of_zstd),
        cmocka_unit_test(an_archive_that_is_cut_at_any_byte_is_refused),
        cmocka_unit_test(a_flipped_bit_in_any_byte_is_refused),
        cmocka_unit_test(a_later_version_is_refused_by_number),
        cmocka_unit_test(an_enormous_size_is_refused_without_the_memory_for_it),
        cmocka_unit_test(a_flood_of_entities_is_refused_before_it_comes),
        cmocka_unit_test(forged_rows_are_refused_by_place_and_cause),
        cmocka_unit_test(forged_values_are_refused_by_row_and_column),
        cmocka_unit_test(no_change_to_a_piece_crashes_or_half_applies),
        cmocka_unit_test(each_allocation_may_fail),
        cmocka_unit_test(a_failing_stream_or_a_broken_rule_fails_the_call),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
