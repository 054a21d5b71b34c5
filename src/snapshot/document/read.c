/* Reading a document: through its blocks, and then checking what they do not hold. */
#include "snapshot/document/blocks.h"
#include "snapshot/document/document.h"
#include "snapshot/document/parse.h"

/* Sets each side to its first entry of the list under `key` that differs from the other's. */
static bool find_difference(cairn_bytes *given, cairn_bytes *expected, const char *key) {
    cairn_cursor ours = cairn_cursor_over(cairn_document_value_under(*expected, key), NULL);
    cairn_cursor theirs = cairn_cursor_over(cairn_document_value_under(*given, key), NULL);
    (void)cairn_cbor_read_list(&ours);
    (void)cairn_cbor_read_list(&theirs);
    while (ours.at != ours.end || theirs.at != theirs.end) {
        cairn_bytes our_entry = cairn_cbor_read_value(&ours);
        cairn_bytes their_entry = cairn_cbor_read_value(&theirs);
        if (!cairn_bytes_equal(our_entry, their_entry)) {
            *given = their_entry;
            *expected = our_entry;
            return true;
        }
    }
    return false;
}

static cairn_status explain(cairn_bytes given, cairn_bytes expected, cairn_error *error) {
    if (find_difference(&given, &expected, "layouts")) {
        cairn_error_set(error, CAIRN_ERROR_FORMAT,
                        "'layouts' must list exactly the types' layouts, in order of their paths");
        cairn_error_in_component(error, cairn_document_path_of(given.size ? given : expected));
        return CAIRN_ERROR_FORMAT;
    }
    (void)find_difference(&given, &expected, "entities");
    cairn_bytes path = cairn_document_path_of(expected);
    if (!cairn_bytes_equal(cairn_document_value_under(given, "id"),
                           cairn_document_value_under(expected, "id"))) {
        cairn_error_set(error, CAIRN_ERROR_FORMAT, "it is out of order: '%.*s' comes here",
                        (int)path.size, (const char *)path.data);
    } else if (!cairn_bytes_equal(cairn_document_path_of(given), path)) {
        cairn_error_set(error, CAIRN_ERROR_FORMAT, "its 'path' must be '%.*s'", (int)path.size,
                        (const char *)path.data);
    } else {
        bool same_isa = cairn_bytes_equal(cairn_document_value_under(given, "isa"),
                                          cairn_document_value_under(expected, "isa"));
        cairn_error_set(error, CAIRN_ERROR_FORMAT, "its '%s' does not follow from its bases",
                        same_isa ? "inherited" : "isa");
    }
    cairn_error_in_entity(error, cairn_document_path_of(given));
    return CAIRN_ERROR_FORMAT;
}

cairn_status cairn_document_read(cairn_snapshot *image, cairn_bytes document, cairn_error *error) {
    const cairn_allocator *allocator = &image->arena.allocator;
    cairn_cid root;
    CAIRN_TRY(cairn_memory_store_new(allocator, &image->own_store, error));
    CAIRN_TRY(cairn_document_to_blocks(allocator, document, image->own_store, &root, error));
    cairn_status status =
        cairn_image_load(image, image->own_store, CAIRN_BLOCKS_TRUSTED, &root, 0, error);
    /* Every other block was made just now. */
    if (status == CAIRN_ERROR_NOT_FOUND) {
        cairn_error_prefix(error, "its layout is not in 'layouts': ");
    }
    CAIRN_TRY(status);

    cairn_buffer expected = {.allocator = *allocator};
    (void)cairn_buffer_reserve(&expected, document.size + CAIRN_CBOR_MAX_HEAD_SIZE);
    status = cairn_document_write(image, &expected, error);
    if (status == CAIRN_OK && !cairn_bytes_equal(document, cairn_buffer_bytes(&expected))) {
        status = explain(document, cairn_buffer_bytes(&expected), error);
    }
    cairn_buffer_free(&expected);
    return status;
}
