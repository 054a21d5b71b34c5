/* Merging a cell that both the sheet and the world have edited, by the rules of any merge. */
#include "formats/sheet/edits.h"
#include "history/rules.h"
#include "history/sequence/sequence.h"
#include "schema/layout.h"

static cairn_status merge_text(cairn_load *load, cairn_bytes base, cairn_bytes held,
                               cairn_bytes wanted) {
    if (!cairn_encoded_takes_splices(base) || !cairn_encoded_is_text(held) ||
        !cairn_encoded_is_text(wanted)) {
        return CAIRN_OK;
    }
    cairn_bytes text;
    CAIRN_TRY(cairn_text_merge(cairn_encoded_text(base), cairn_encoded_text(held),
                               cairn_encoded_text(wanted), &load->text, load->error));
    CAIRN_TRY(cairn_load_keep_text(load, &text));
    cairn_cbor_write_text(&load->text, text);
    return CAIRN_OK;
}

cairn_status cairn_edits_merge(cairn_load *load, const cairn_load_column *column, cairn_bytes base,
                               cairn_bytes held, cairn_bytes wanted, cairn_bytes *merged) {
    cairn_rule_place place = {.layout = cairn_layout_saved_as(column->layout),
                              .member = column->bound,
                              .rule = column->rule};
    cairn_buffer *out = &load->text;
    cairn_strategy strategy = cairn_rule_strategy(&place);
    cairn_buffer_roll_back(out, 0);
    if (strategy == CAIRN_STRATEGY_TEXT) {
        CAIRN_TRY(merge_text(load, base, held, wanted));
    } else if (strategy == CAIRN_STRATEGY_SET) {
        cairn_rule_merge_set(place.layout, base, wanted, held, NULL, NULL, out);
    } else if (strategy == CAIRN_STRATEGY_COUNTER &&
               cairn_rule_count(place.layout->kind, base, wanted, held, out) != CAIRN_COUNT_EXACT) {
        cairn_buffer_roll_back(out, 0);
    }
    CAIRN_TRY(cairn_load_keep_text(load, merged));
    merged->size = merged->size && cairn_rule_is_broken(&place, *merged) ? 0 : merged->size;
    return CAIRN_OK;
}
