/* Merging a cell that both the sheet and the world have edited. */
#include "formats/sheet/edits.h"
#include "history/sequence/sequence.h"

static bool take_text(cairn_bytes *value) {
    cairn_cursor in = cairn_cursor_over(*value, NULL);
    *value = cairn_cbor_read_text(&in);
    return in.status == CAIRN_OK;
}

cairn_status cairn_edits_merge(cairn_load *load, const cairn_load_column *column, cairn_bytes base,
                               cairn_bytes held, cairn_bytes wanted, cairn_bytes *merged) {
    *merged = (cairn_bytes){0};
    if (column->rule != CAIRN_MERGE_TEXT || !take_text(&base) || !take_text(&held) ||
        !take_text(&wanted)) {
        return CAIRN_OK;
    }
    cairn_bytes text;
    CAIRN_TRY(cairn_text_merge(base, held, wanted, &load->text, load->error));
    CAIRN_TRY(cairn_load_keep_text(load, &text));
    cairn_cbor_write_text(&load->text, text);
    return cairn_load_keep_text(load, merged);
}
