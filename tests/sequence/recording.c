/* Unpacks the recording. */
#include "sequence/recording.h"

#include <stdlib.h>
#include <zlib.h>

enum {
    MAX_JSON_SIZE = 8 << 20
};

json_object *read_trace(void) {
    size_t size;
    char *packed = read_test_data("text-traces/friendsforever.json.gz", &size);
    char *text = calloc(MAX_JSON_SIZE + 1, 1);
    z_stream stream = {.next_in = (Bytef *)packed,
                       .avail_in = (uInt)size,
                       .next_out = (Bytef *)text,
                       .avail_out = MAX_JSON_SIZE};
    assert_int_equal(inflateInit2(&stream, MAX_WBITS + 16), Z_OK);
    assert_int_equal(inflate(&stream, Z_FINISH), Z_STREAM_END);
    assert_int_equal(inflateEnd(&stream), Z_OK);
    json_object *trace = json_tokener_parse(text);
    free(text);
    free(packed);
    return trace;
}

size_t number_at(const json_object *list, size_t index) {
    return (size_t)json_object_get_int(json_object_array_get_idx(list, index));
}
