/* Calls libcairn-formats, to show that it links as installed. */
#include <cairn/aurora.h>
#include <cairn/cairn.h>
#include <cairn/json.h>

#include <stdlib.h>

static bool loads_manifest(void) {
    static const char toml[] = "[world]\narchetypes = []\n";
    cairn_text_file file = {"empty.toml", {(const uint8_t *)toml, sizeof toml - 1}, NULL};
    cairn_world *world = NULL;
    bool ok = cairn_world_new(NULL, &world, NULL) == CAIRN_OK &&
              cairn_aurora_load(cairn_world_host(world), &file, 1, NULL, NULL) == CAIRN_OK;
    cairn_world_free(world);
    return ok;
}

int main(void) {
    static const uint8_t json[] = {'[', ']'};
    cairn_buffer cbor = {0};
    cairn_status status = cairn_json_to_cbor((cairn_bytes){json, sizeof json}, &cbor, NULL);
    bool is_empty_list = status == CAIRN_OK && cbor.size == 1 && cbor.data[0] == 0x80;
    cairn_buffer_free(&cbor);
    return is_empty_list && loads_manifest() ? EXIT_SUCCESS : EXIT_FAILURE;
}
