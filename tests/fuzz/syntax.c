/* Text before it has a meaning. Each input is tried as DAG-JSON, as loose JSON or TOML, as a body
 * for the inspector, as base64, as the start of a file of any format, and as a command line with a
 * word on each line. The three readers of JSON must agree. After a form feed comes an error to find
 * in the JSON: its entity, component, member and message, a line each. */
#include "fuzz.h"
#include "outer/parts.h"
#include "outer/reports.h"
#include "outer/worlds.h"

#include "cairn/json.h"
#include "formats/base64.h"
#include "formats/loose/file.h"
#include "formats/loose/spell.h"
#include "formats/unicode.h"
#include "inspector/body.h"

#include "cli/arguments.h"
#include "cli/recognise.h"

#include <math.h>
#include <stdlib.h>

/* ---- DAG-JSON ---- */

static void require_written_as_read(cairn_bytes cbor) {
    cairn_buffer json = {0};
    cairn_buffer again = {0};
    cairn_error error;
    fuzz_require_ok(cairn_json_from_cbor(cbor, &json, &error), &error);
    fuzz_require_ok(cairn_json_to_cbor(fuzz_bytes(&json), &again, &error), &error);
    fuzz_require(fuzz_same_bytes(cbor, fuzz_bytes(&again)));
    cairn_buffer_free(&again);
    cairn_buffer_free(&json);
}

/* The keys "/" and "$bytes" mean something to only one of the readers, and an escape may hide them.
 */
static bool has_special_keys(cairn_bytes json) {
    return memchr(json.data, '/', json.size) || memchr(json.data, '$', json.size) ||
           memchr(json.data, 0, json.size) ||
           take_until(&(cairn_bytes){json.data, json.size}, "\\u002").size < json.size;
}

static void try_json(cairn_bytes input) {
    cairn_buffer strict = {0};
    cairn_buffer body = {0};
    cairn_error error;
    cairn_status status = cairn_json_to_cbor(input, &strict, &error);
    require_explained(status, &error);
    cairn_status of_body = cairn_body_read(input, &body, &error);
    require_explained(of_body, &error);
    if (status != CAIRN_OK) {
        fuzz_require(!strict.size);
    } else {
        require_written_as_read(fuzz_bytes(&strict));
    }
    if (status == CAIRN_OK && !has_special_keys(input)) {
        fuzz_require_ok(of_body, &error);
        fuzz_require(fuzz_same_bytes(fuzz_bytes(&strict), fuzz_bytes(&body)));
    }
    strict.size = 0;
    if (cairn_json_from_cbor(input, &strict, NULL) == CAIRN_OK) {
        require_written_as_read(input);
    }
    cairn_buffer_free(&body);
    cairn_buffer_free(&strict);
}

static void take_line(cairn_bytes *lines, char *field, size_t capacity) {
    cairn_bytes line = take_until(lines, "\n");
    memcpy(field, line.data, line.size < capacity ? line.size : capacity - 1);
}

static void try_locating(cairn_bytes input) {
    cairn_bytes json = take_until(&input, "\f");
    if (!input.size) {
        return;
    }
    cairn_error error = {.status = input.size % 2 ? CAIRN_ERROR_VERSION : CAIRN_ERROR_LAYOUT};
    take_line(&input, error.entity, sizeof error.entity);
    take_line(&input, error.component, sizeof error.component);
    take_line(&input, error.member, sizeof error.member);
    take_line(&input, error.message, sizeof error.message);
    cairn_error located = error;
    cairn_json_locate(json, NULL, &located);
    size_t lines = 1;
    for (size_t i = 0; i < json.size; i++) {
        lines += json.data[i] == '\n' || json.data[i] == '\r';
    }
    error.line = located.line;
    fuzz_require(located.line <= lines && memcmp(&error, &located, sizeof error) == 0);
}

/* ---- Loose values ---- */

/* The writers are only given what JSON can hold. */
static bool is_finite(const cairn_loose *value) {
    bool has_items = value->kind == CAIRN_LOOSE_LIST || value->kind == CAIRN_LOOSE_MAP;
    bool is_sound = value->kind != CAIRN_LOOSE_REAL || isfinite(value->as.real);
    for (size_t i = 0; has_items && i < value->as.list.count; i++) {
        is_sound = is_sound && is_finite(&value->as.list.items[i]);
    }
    return is_sound;
}

/* TOML has no order of keys. */
static bool is_same(const cairn_loose *read, const cairn_loose *written) {
    bool is_map = written->kind == CAIRN_LOOSE_MAP;
    if (read->kind != written->kind) {
        return false;
    }
    switch (written->kind) {
    case CAIRN_LOOSE_NULL:
        return true;
    case CAIRN_LOOSE_BOOL:
        return read->as.boolean == written->as.boolean;
    case CAIRN_LOOSE_TEXT:
        return cairn_bytes_equal(read->as.text, written->as.text);
    case CAIRN_LOOSE_LIST:
    case CAIRN_LOOSE_MAP:
        break;
    default:
        return read->as.integer == written->as.integer;
    }
    bool is_equal = read->as.list.count == written->as.list.count;
    for (size_t i = 0; is_equal && i < written->as.list.count; i++) {
        const cairn_loose *item = &written->as.list.items[i];
        is_equal =
            is_same(is_map ? cairn_loose_find(read, item->key) : &read->as.list.items[i], item);
    }
    return is_equal;
}

static void try_loose(cairn_bytes input) {
    cairn_arena arena = {0};
    cairn_loose value;
    cairn_error error;
    cairn_status status = cairn_loose_read_file(&arena, "file", input, &value, NULL, &error);
    require_explained(status, &error);
    /* No file of Cairn's is an escape as a whole. */
    bool is_table = status == CAIRN_OK && value.kind == CAIRN_LOOSE_MAP && is_finite(&value) &&
                    !cairn_loose_unwrap(&value, CAIRN_TOML_ESCAPE);
    for (int as_json = 0; is_table && as_json < 2; as_json++) {
        cairn_buffer file = {0};
        cairn_loose again;
        (as_json ? cairn_loose_write_json : cairn_loose_write_toml)(&value, &file);
        status = cairn_loose_read_file(&arena, "file", fuzz_bytes(&file), &again, NULL, &error);
        fuzz_require_ok(status, &error);
        fuzz_require(is_same(&again, &value));
        cairn_buffer_free(&file);
    }
    cairn_arena_free(&arena);
}

static void try_base64(cairn_bytes input) {
    cairn_buffer bytes = {0};
    cairn_buffer digits = {0};
    if (cairn_base64_decode(&bytes, input)) {
        cairn_base64_encode(&digits, fuzz_bytes(&bytes));
        fuzz_require(fuzz_same_bytes(fuzz_bytes(&digits), take_until(&input, "=")));
    }
    cairn_buffer_free(&digits);
    cairn_buffer_free(&bytes);
}

/* ---- The command ---- */

static void try_recognising(cairn_bytes input) {
    static likeness (*const tests[])(cairn_bytes) = {
        recognise_car,           recognise_cbor,          recognise_flecs_json,
        recognise_json,          recognise_patch,         recognise_script,
        recognise_toml_manifest, recognise_json_manifest, recognise_sheet};
    for (size_t i = 0; i < COUNT_OF(tests); i++) {
        fuzz_require(tests[i](input) <= LIKENESS_CERTAIN);
    }
    (void)manifest_lacks_layouts(input);
}

static void try_command_line(cairn_bytes input) {
    char *line[16] = {0};
    int count = 0;
    while (input.size && count + 1 < (int)COUNT_OF(line)) {
        line[count++] = fuzz_string(take_until(&input, "\n"));
    }
    arguments parsed;
    report_count = 0;
    bool is_sound = arguments_parse(&parsed, count, line);
    fuzz_require(report_count == !is_sound);
    arguments_free(&parsed);
    while (count) {
        free(line[--count]);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    cairn_bytes input = cairn_bytes_at(data, size);
    try_json(input);
    try_locating(input);
    try_loose(input);
    try_base64(input);
    try_recognising(input);
    try_command_line(input);
    return 0;
}

void fuzz_seeds(void) {
    static const char wide[] = "\xff\xfe[\0\"\0\x3d\xd8\x00\xde\"\0]\0";
    fuzz_seed(cairn_bytes_at(wide, sizeof wide - 1));
    seed_each_in("tests/fuzz/outer/syntax.seeds");
    fuzz_require(fuzz_seed_files("tests/golden/edit.*"));
}
