/* The table of --names. */
#include "names.h"

#include "input.h"

static input file;
static cairn_text_file table;

bool names_read(const arguments *given) {
    const char *path = arguments_value(given, OPTION_NAMES);
    if (!path || table.name) {
        return true;
    }
    bool ok = input_read_text(&file, path);
    table = (cairn_text_file){.name = file.name, .contents = input_bytes(&file)};
    return ok;
}

const cairn_text_file *names_table(void) {
    return table.name ? &table : NULL;
}
