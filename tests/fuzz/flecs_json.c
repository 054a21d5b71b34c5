/* The JSON that Flecs writes. Cairn writes none, so what loads is saved as a document, which must
 * restore to the same root.
 *
 * Words: "scene" loads into a world with types, and "lenient" past broken rules. */
#include "fuzz.h"
#include "outer/parts.h"
#include "outer/worlds.h"

#include "cairn/flecs_json.h"

static void save_and_restore(const cairn_host *host) {
    cairn_cid root = root_of_host(host);
    if (!is_news(&root, "")) {
        return;
    }
    cairn_buffer file = {0};
    cairn_snapshot *snapshot = NULL;
    cairn_error error;
    cairn_save_desc desc =
        CAIRN_DESC(cairn_save_desc, .form = CAIRN_FORM_DOCUMENT, .rules = &lenient);
    fuzz_require_ok(cairn_save(host, &desc, &file, NULL, &error), &error);
    fuzz_require_ok(cairn_snapshot_open(fuzz_bytes(&file), NULL, &snapshot, &error), &error);
    const cairn_host *copy = borrow_world(LOAN_SPARE);
    fuzz_require_ok(
        cairn_restore(copy, snapshot, &CAIRN_DESC(cairn_restore_desc, .rules = &lenient), &error),
        &error);
    fuzz_require(fuzz_same_cid(root_of_host(copy), root));
    return_world(LOAN_SPARE, CAIRN_OK, NULL);
    cairn_snapshot_free(snapshot);
    cairn_buffer_free(&file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    parts input = parts_split(cairn_bytes_at(data, size));
    cairn_flecs_json_desc desc =
        CAIRN_DESC(cairn_flecs_json_desc, .on_warning = check_warning,
                   .rules = parts_say(&input, "lenient") ? &lenient : NULL);
    loan which = parts_say(&input, "scene") ? LOAN_HARBOUR : LOAN_EMPTY;
    const cairn_host *host = borrow_world(which);
    cairn_error error;
    cairn_status status = cairn_flecs_json_load(
        host, &(cairn_text_file){"world.json", input.items[0], NULL}, &desc, &error);
    if (status == CAIRN_OK) {
        save_and_restore(host);
    }
    return_world(which, status, &error);
    parts_free(&input);
    return 0;
}

void fuzz_seeds(void) {
    seed_each_in("tests/fuzz/outer/flecs_json.seeds");
}
