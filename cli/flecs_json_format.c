/* Flecs's JSON as a format of the command, which only reads it. */
#include "flecs_json_format.h"

#include "recognise.h"
#include "report.h"

#include "cairn/flecs_json.h"

static cairn_status load(const load_request *request, cairn_error *error) {
    cairn_text_file file = {.name = request->name, .contents = request->file};
    return cairn_flecs_json_load(
        request->host, &file,
        &CAIRN_DESC(cairn_flecs_json_desc, .rules = request->rules, .on_warning = report_warning),
        error);
}

/* Even a file that describes all its types may be of a world whose types a script gave. */
static bool needs_types(cairn_bytes file) {
    (void)file;
    return true;
}

const format flecs_json_format = {.name = "flecs-json",
                                  .recognise = recognise_flecs_json,
                                  .load = load,
                                  .needs_types = needs_types};
