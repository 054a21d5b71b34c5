/* Calls libcairn-formats, to show that it links as installed. */
#include <cairn/json.h>

#include <stdlib.h>

int main(void) {
    static const uint8_t json[] = {'[', ']'};
    cairn_buffer cbor = {0};
    cairn_status status = cairn_json_to_cbor((cairn_bytes){json, sizeof json}, &cbor, NULL);
    bool is_empty_list = status == CAIRN_OK && cbor.size == 1 && cbor.data[0] == 0x80;
    cairn_buffer_free(&cbor);
    return is_empty_list ? EXIT_SUCCESS : EXIT_FAILURE;
}
