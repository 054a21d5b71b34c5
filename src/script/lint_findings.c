/* Telling a caller of places in a script. */
#include "script/lint_findings.h"

#include "base/bytes.h"
#include "base/descriptor.h"

cairn_status cairn_reporter_start(cairn_reporter *reporter, const cairn_script_desc *desc,
                                  cairn_finding_fn *on_finding, void *context, cairn_error *error) {
    cairn_script_desc script;
    CAIRN_TRY(CAIRN_READ_DESC(desc, &script, error));
    if (!script.code && script.code_size) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "the code is NULL");
    }
    *reporter =
        (cairn_reporter){.on_finding = on_finding, .context = context, .place = CAIRN_TEXT_START};
    reporter->source =
        (cairn_source){.name = script.name && *script.name ? script.name : "script",
                       .text = script.code_size ? cairn_bytes_at(script.code, script.code_size)
                                                : cairn_text(script.code ? script.code : ""),
                       .error = error};
    return cairn_source_check(&reporter->source);
}

void cairn_reporter_tell(cairn_reporter *reporter, size_t offset, const char *message) {
    cairn_source_advance(&reporter->source, &reporter->place, offset);
    if (reporter->on_finding) {
        cairn_error finding;
        cairn_error_set(&finding, CAIRN_ERROR_SCRIPT, "%s", message);
        cairn_error_in_file(&finding, reporter->source.name, reporter->place.line,
                            reporter->place.column);
        reporter->on_finding(reporter->context, &finding);
    }
}
