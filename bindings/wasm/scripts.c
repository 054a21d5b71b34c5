/* The exports that run, lint and write scripts. */
#include "session.h"

#include "cairn/lint.h"
#include "cairn/script_writer.h"
#include "cairn/value.h"

#include <string.h>

/* `context` has DAG-CBOR items: a path as text, then its code as bytes, for each file. A path that
 * is not there goes in the reply, for the package to try again with. */
static const char *load_file(void *context, const char *path, cairn_bytes *code) {
    cairn_bytes files = *(const cairn_bytes *)context;
    size_t size = strlen(path);
    cairn_item name;
    cairn_item contents;
    while (cairn_item_read(&files, &name, NULL) == CAIRN_OK &&
           cairn_item_read(&files, &contents, NULL) == CAIRN_OK) {
        if (name.as.bytes.size == size && memcmp(name.as.bytes.data, path, size) == 0) {
            *code = contents.as.bytes;
            return NULL;
        }
    }
    reply_text(path);
    return "it is not among the files that were given";
}

static cairn_script_desc describe(const char *name, const char *code, size_t size) {
    return CAIRN_DESC(cairn_script_desc, .name = name, .code = size ? code : "", .code_size = size);
}

/* `budgets` has the four of cairn_script_budgets. */
EXPORT(js_run, const session *self, const char *name, const char *code, size_t code_size,
       const uint8_t *files, size_t files_size, const void *budgets, size_t budgets_size,
       bool is_managed) {
    cairn_bytes known = {files, files_size};
    cairn_script_desc desc = describe(name, code, code_size);
    desc.loader = (cairn_script_loader){load_file, &known};
    desc.is_managed = is_managed;
    memcpy(&desc.budgets, budgets, budgets_size);
    return cairn_script_run(self->world, &desc, &call_error);
}

EXPORT(js_end_prelude, const session *self) {
    return session_check(self, cairn_world_end_prelude(self->world));
}

EXPORT(js_lint, const char *name, const char *code, size_t size) {
    cairn_script_desc desc = describe(name, code, size);
    return cairn_script_lint(&desc, NULL, reply_finding, NULL, &call_error);
}

EXPORT(js_to_script, const session *self, const char *roots, size_t roots_size, const char *tag) {
    cairn_selection selection;
    TRY(session_select(self, roots, roots_size, tag, &selection));
    return cairn_script_write(self->host, &selection, &call_output, &call_error);
}
