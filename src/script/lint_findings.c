/* Telling a caller of places in a script. */
#include "script/lint_findings.h"

#include "base/bytes.h"
#include "base/descriptor.h"

cairn_status cairn_reporter_start(cairn_reporter *reporter, const cairn_script_desc *desc,
                                  cairn_findings *findings, cairn_error *error) {
    cairn_script_desc script;
    cairn_findings known;
    CAIRN_TRY(CAIRN_READ_DESC(desc, &script, error));
    CAIRN_TRY(CAIRN_READ_DESC(findings, &known, error));
    if (!findings || (!script.code && script.code_size)) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "%s is NULL",
                          findings ? "the code" : "`findings`");
    }
    *reporter = (cairn_reporter){.findings = findings, .place = CAIRN_TEXT_START};
    reporter->source =
        (cairn_source){.name = script.name && *script.name ? script.name : "script",
                       .text = script.code_size ? cairn_bytes_at(script.code, script.code_size)
                                                : cairn_text(script.code ? script.code : ""),
                       .error = error};
    return cairn_source_check(&reporter->source);
}

void cairn_reporter_tell(cairn_reporter *reporter, size_t offset, const char *message) {
    cairn_source_advance(&reporter->source, &reporter->place, offset);
    reporter->findings->count++;
    if (reporter->findings->report) {
        cairn_error finding;
        cairn_error_set(&finding, CAIRN_ERROR_SCRIPT, "%s", message);
        cairn_error_in_file(&finding, reporter->source.name, reporter->place.line,
                            reporter->place.column);
        reporter->findings->report(reporter->findings->context, &finding);
    }
}
