/* Sheets, with their cells and bases. After an import the world is exported, and importing that
 * must change neither the root nor the next export.
 *
 * Words: "stale" changes the world first, "rest" applies all but the conflicts, "sealed" leaves the
 * checks of bases as they are, and "semicolon" exports with decimal commas. */
#include "fuzz.h"
#include "outer/parts.h"
#include "outer/worlds.h"

#include "cairn/sheet.h"
#include "formats/base64.h"
#include "formats/sheet/base.h"

enum {
    CHECK_SIZE = 4
};

/* A line that starts with an id and ends with a base gets the check that belongs to those. */
static void append_resealed(cairn_bytes line, cairn_buffer *sheet) {
    char digits[CAIRN_ID_TEXT_SIZE] = "";
    size_t start = line.size;
    while (start && line.data[start - 1] != ',') {
        start--;
    }
    if (start > sizeof digits) {
        memcpy(digits, line.data + 1, sizeof digits - 1);
    }
    cairn_id id;
    cairn_buffer entries = {0};
    bool has_base = cairn_id_parse(digits, &id) && start < line.size && line.data[start] == 'b' &&
                    cairn_base64_decode(
                        &entries, cairn_bytes_at(line.data + start + 1, line.size - start - 1)) &&
                    entries.size >= CHECK_SIZE;
    cairn_buffer_append(sheet, line.data, has_base ? start : line.size);
    if (has_base) {
        entries.size -= CHECK_SIZE;
        cairn_base_spell(&id, &entries, sheet);
    }
    cairn_buffer_free(&entries);
}

static cairn_status import(const cairn_host *host, const cairn_buffer *sheet, bool apply_rest,
                           cairn_error *error) {
    return cairn_sheet_import(host, &(cairn_text_file){"sheet.csv", fuzz_bytes(sheet), NULL},
                              &CAIRN_DESC(cairn_sheet_import_desc, .on_conflict = check_warning,
                                          .on_warning = check_warning, .apply_rest = apply_rest),
                              error);
}

static cairn_buffer export(const cairn_host *host, char separator, cairn_cid *root) {
    cairn_buffer sheet = {0};
    cairn_error error;
    cairn_sheet_export_desc desc = CAIRN_DESC(cairn_sheet_export_desc, .separator = separator);
    fuzz_require_ok(cairn_sheet_export(host, &desc, &sheet, root, &error), &error);
    return sheet;
}

static void export_and_import(const cairn_host *host, const char *separator) {
    cairn_cid roots[2] = {root_of_host(host)};
    if (!is_news(roots, separator)) {
        return;
    }
    cairn_error error;
    cairn_buffer first = export(host, *separator, NULL);
    fuzz_require_ok(import(host, &first, false, &error), &error);
    cairn_buffer second = export(host, *separator, &roots[1]);
    fuzz_require(fuzz_same_cid(roots[0], roots[1]));
    fuzz_require(fuzz_same_bytes(fuzz_bytes(&first), fuzz_bytes(&second)));
    cairn_buffer_free(&second);
    cairn_buffer_free(&first);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    parts input = parts_split(cairn_bytes_at(data, size));
    cairn_buffer sheet = {0};
    cairn_bytes rest = input.items[0];
    while (rest.size && !parts_say(&input, "sealed")) {
        append_resealed(take_until(&rest, "\n"), &sheet);
        cairn_buffer_append_byte(&sheet, '\n');
    }
    cairn_buffer_append(&sheet, rest.data, rest.size);

    loan which = parts_say(&input, "stale") ? LOAN_LATER : LOAN_HARBOUR;
    const cairn_host *host = borrow_world(which);
    cairn_error error;
    cairn_status status = import(host, &sheet, parts_say(&input, "rest"), &error);
    if (status == CAIRN_OK) {
        export_and_import(host, parts_say(&input, "semicolon") ? ";" : ",");
    }
    return_world(which, status, &error);
    cairn_buffer_free(&sheet);
    parts_free(&input);
    return 0;
}

/* Each is an export with one edit in it. */
void fuzz_seeds(void) {
    static const char *const edits[][3] = {{"stale", "all well", "all well now"},
                                           {"stale rest", ",7,10,", ",9,12,"},
                                           {"stale semicolon", "Ada", "Cy"},
                                           {"sealed", "harbour.pier,", "quay,"}};
    seed_each_in("tests/fuzz/outer/sheet.seeds");
    cairn_buffer sheet = export(borrow_world(LOAN_HARBOUR), ',', NULL);
    for (size_t i = 0; i < sizeof edits / sizeof *edits; i++) {
        cairn_buffer edited = {0};
        cairn_bytes rest = fuzz_bytes(&sheet);
        cairn_bytes start = take_until(&rest, edits[i][1]);
        fuzz_require(rest.size);
        cairn_buffer_append(&edited, start.data, start.size);
        cairn_buffer_append_text(&edited, edits[i][2]);
        cairn_buffer_append(&edited, rest.data, rest.size);
        seed_parts(edits[i][0], (cairn_bytes[]){fuzz_bytes(&edited), {0}});
        cairn_buffer_free(&edited);
    }
    cairn_buffer_free(&sheet);
}
