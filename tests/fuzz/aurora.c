/* Aurora manifests, their tables and tables of names. What loads is saved, and must load again to
 * the same root and save to the same text.
 *
 * Words: "scene" loads into a world with types, "patch" as patches, "lenient" past broken rules.
 * With "names" the first part is a table of names, and with "file" the last is every file://
 * source. "json", "tables" and "spreadsheet" choose how it is saved. */
#include "fuzz.h"
#include "outer/parts.h"
#include "outer/worlds.h"

#include "cairn/aurora.h"

static const char *read_file(void *context, const char *folder, const char *path,
                             cairn_bytes *contents) {
    const parts *input = context;
    (void)folder;
    fuzz_require(path[0] != '/' && strncmp(path, "../", 3) != 0 && !strstr(path, "/../"));
    *contents = input->items[input->count - 1];
    return parts_say(input, "file") && !strchr(path, '/') ? NULL : "there is no such file";
}

static cairn_buffer save(const cairn_host *host, const cairn_aurora_save_desc *desc) {
    cairn_buffer text = {0};
    cairn_error error;
    fuzz_require_ok(cairn_aurora_save(host, NULL, desc, &text, NULL, &error), &error);
    return text;
}

static void save_and_load(const cairn_host *host, const parts *input,
                          const cairn_text_file *names) {
    cairn_cid root = root_of_host(host);
    if (!names && !is_news(&root, input->words)) {
        return;
    }
    cairn_aurora_save_desc desc =
        CAIRN_DESC(cairn_aurora_save_desc, .names = names, .is_json = parts_say(input, "json"),
                   .has_json_tables = parts_say(input, "tables"),
                   .for_spreadsheet = parts_say(input, "spreadsheet"));
    cairn_buffer first = save(host, &desc);
    const cairn_host *copy = borrow_world(LOAN_SPARE);
    cairn_error error;
    fuzz_require_ok(cairn_aurora_load(copy, &(cairn_text_file){"saved", fuzz_bytes(&first), NULL},
                                      1, &CAIRN_DESC(cairn_aurora_load_desc, .rules = &lenient),
                                      &error),
                    &error);
    fuzz_require(fuzz_same_cid(root_of_host(copy), root));
    cairn_buffer second = save(copy, &desc);
    fuzz_require(fuzz_same_bytes(fuzz_bytes(&first), fuzz_bytes(&second)));
    cairn_buffer_free(&second);
    cairn_buffer_free(&first);
    return_world(LOAN_SPARE, CAIRN_OK, NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    parts input = parts_split(cairn_bytes_at(data, size));
    cairn_text_file files[MAX_PARTS];
    for (size_t i = 0; i < input.count; i++) {
        files[i] = (cairn_text_file){"levels/manifest", input.items[i], "/game/levels"};
    }
    size_t first = input.count > 1 && parts_say(&input, "names");
    size_t end = input.count - (input.count > first + 1 && parts_say(&input, "file"));
    cairn_aurora_load_desc desc =
        CAIRN_DESC(cairn_aurora_load_desc, .rules = parts_say(&input, "lenient") ? &lenient : NULL,
                   .names = first ? files : NULL, .is_patch = parts_say(&input, "patch"),
                   .read_file = read_file, .on_warning = check_warning, .context = &input);

    loan which = parts_say(&input, "scene") ? LOAN_HARBOUR : LOAN_EMPTY;
    const cairn_host *host = borrow_world(which);
    cairn_error error;
    cairn_status status = cairn_aurora_load(host, files + first, end - first, &desc, &error);
    if (status == CAIRN_OK) {
        save_and_load(host, &input, desc.names);
    }
    return_world(which, status, &error);
    parts_free(&input);
    return 0;
}

void fuzz_seeds(void) {
    seed_each_in("tests/fuzz/outer/aurora.seeds");
    for (int form = 0; form < 2; form++) {
        cairn_buffer text =
            save(borrow_world(LOAN_HARBOUR),
                 &CAIRN_DESC(cairn_aurora_save_desc, .is_json = form, .has_json_tables = form));
        seed_parts(form ? "json" : "tables", (cairn_bytes[]){fuzz_bytes(&text), {0}});
        cairn_buffer_free(&text);
    }
}
