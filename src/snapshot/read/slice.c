/* The values of records that have none in their blocks. */
#include "snapshot/read/slice.h"

cairn_status cairn_cells_encode(const cairn_cells *cells, const cairn_stored_layout *layout,
                                size_t row, cairn_buffer *scratch, cairn_buffer *out,
                                cairn_error *error) {
    if (!cells->packing) {
        cairn_bytes value = cells->encoded[row * cells->encoded_step];
        cairn_buffer_append(out, value.data, value.size);
        return cairn_buffer_status(out, error);
    }
    scratch->size = 0;
    uint8_t *value = cairn_buffer_reserve(scratch, layout->layout->size);
    if (!value) {
        return CAIRN_FAIL_MEMORY(error);
    }
    cairn_unpack(cells->packing, (cairn_strided){cairn_cells_packed(cells, row), 0},
                 (cairn_strided){value, 0}, 1);
    cairn_codec_env env = {.allocator = &scratch->allocator};
    CAIRN_TRY(cairn_codec_encode(layout->codec, value, &env, out, error));
    return cairn_buffer_status(out, error);
}
