/* The default value of a layout.
 *
 * A new value is a copy of one in the layout's arena where that can be. Nothing there is ever
 * destroyed, so a type with hooks in it decodes its default each time instead. */
#include "schema/default.h"

#include "schema/layout.h"
#include "schema/lifetime.h"
#include "schema/program.h"
#include "schema/scratch.h"

/* ---- Judging a saved default ---- */

static void refuse_reference(void *context, const cairn_id *id, cairn_cursor *in) {
    (void)context;
    (void)id;
    cairn_cursor_fail(in, CAIRN_ERROR_LAYOUT, "it cannot hold a reference");
}

/* `depth` counts the lists and maps around the value. */
static void check_items(cairn_cursor *in, unsigned depth) {
    cairn_item item = cairn_cbor_read_item(in);
    if (item.kind == CAIRN_ITEM_LINK) {
        cairn_cursor_fail(in, CAIRN_ERROR_LAYOUT, "it cannot hold a blob");
    }
    if (item.kind != CAIRN_ITEM_LIST && item.kind != CAIRN_ITEM_MAP) {
        return;
    }
    if (depth == CAIRN_MAX_DEFAULT_DEPTH) {
        cairn_cursor_fail(in, CAIRN_ERROR_LIMIT, "it is nested more than %d deep",
                          CAIRN_MAX_DEFAULT_DEPTH);
    }
    size_t count = item.kind == CAIRN_ITEM_MAP ? 2 * item.as.count : item.as.count;
    for (size_t i = 0; i < count && in->status == CAIRN_OK; i++) {
        check_items(in, depth + 1);
    }
}

static cairn_status check_saved(const cairn_codec *codec, cairn_bytes saved, cairn_error *error) {
    if (!saved.data) {
        return CAIRN_FAIL(error, CAIRN_ERROR_LAYOUT, "its bytes are counted, but NULL");
    }
    cairn_cursor in = cairn_cursor_over(saved, error);
    cairn_codec_check(codec, &in, &(cairn_codec_env){.on_reference = refuse_reference});
    CAIRN_TRY(cairn_cbor_finish(&in));
    in = cairn_cursor_over(saved, error);
    check_items(&in, 0);
    return in.status;
}

static bool accept_label(cairn_cursor *in, const cairn_label *label) {
    return label && cairn_cbor_accept(in, label->encoded.data, label->encoded.size);
}

/* Whether the checked value is the one that zero bytes are, proxies taken as they are saved. */
static bool is_zero(cairn_cursor *in, const cairn_place *place) {
    bool all = true;
    switch (place->layout->kind) {
    case CAIRN_KIND_STRUCT:
        for (size_t i = 0, count = cairn_cbor_read_map(in); all && i < count; i++) {
            (void)cairn_cbor_read_text(in);
            all = is_zero(in, &place->members[i]);
        }
        return all;
    case CAIRN_KIND_ARRAY:
        for (size_t left = cairn_cbor_read_list(in); all && left; left--) {
            all = is_zero(in, &place->inner->root);
        }
        return all;
    case CAIRN_KIND_UNION:
        (void)cairn_cbor_read_map(in);
        return accept_label(in, place->labels.declared) && is_zero(in, &place->inner->root);
    case CAIRN_KIND_PROXY:
        return is_zero(in, &place->inner->root);
    case CAIRN_KIND_ENUM:
        return accept_label(in, cairn_labels_find_value(&place->labels, 0)) ||
               cairn_cbor_accept_byte(in, CAIRN_CBOR_UNSIGNED);
    case CAIRN_KIND_ANY:
    case CAIRN_KIND_CUSTOM:
    case CAIRN_KIND_STRING:
        return cairn_cbor_accept_byte(in, CAIRN_CBOR_NULL);
    default:
        /* Each of the other kinds can be only one of these. */
        return cairn_cbor_accept_byte(in, CAIRN_CBOR_UNSIGNED) ||
               cairn_cbor_accept_byte(in, CAIRN_CBOR_FALSE) ||
               cairn_cbor_accept_byte(in, CAIRN_CBOR_NULL) ||
               cairn_cbor_accept_byte(in, CAIRN_CBOR_BYTES) ||
               cairn_cbor_accept_byte(in, CAIRN_CBOR_LIST);
    }
}

static bool nests_default(const cairn_layout *layout);

static bool has_default(const cairn_layout *layout) {
    return layout && (layout->saved_default.size || nests_default(layout));
}

static bool nests_default(const cairn_layout *layout) {
    for (size_t i = 0; i < layout->member_count; i++) {
        if (has_default(layout->members[i].layout)) {
            return true;
        }
    }
    return has_default(layout->key) || has_default(layout->element);
}

/* ---- Keeping it ---- */

/* Lets any reference through, for check_saved to refuse by its member. */
static bool any_id(void *context, cairn_entity entity, cairn_id *id) {
    (void)context;
    (void)entity;
    *id = (cairn_id){{1}};
    return true;
}

static cairn_status keep_saved(cairn_arena *arena, cairn_layout *layout, const cairn_codec *codec,
                               cairn_buffer *encoded, cairn_error *error) {
    cairn_bytes saved = layout->saved_default;
    if (layout->default_value) {
        cairn_codec_env env = {.id_of = any_id, .allocator = &arena->allocator};
        CAIRN_TRY(cairn_codec_encode(codec, layout->default_value, &env, encoded, error));
        CAIRN_TRY(cairn_buffer_status(encoded, error));
        saved = cairn_buffer_bytes(encoded);
    }
    CAIRN_TRY(check_saved(codec, saved, error));
    cairn_cursor in = cairn_cursor_over(saved, NULL);
    if (is_zero(&in, &codec->root) && !nests_default(layout)) {
        layout->saved_default = (cairn_bytes){0};
        return CAIRN_OK;
    }
    layout->saved_default = cairn_bytes_at(cairn_arena_copy(arena, saved), saved.size);
    return layout->saved_default.data ? CAIRN_OK : CAIRN_FAIL_MEMORY(error);
}

static cairn_status decode(const cairn_allocator *allocator, const cairn_codec *codec, void *value,
                           cairn_error *error) {
    cairn_cursor in = cairn_cursor_over(codec->root.layout->saved_default, error);
    cairn_codec_decode(codec, &in, &(cairn_codec_env){.allocator = allocator}, value);
    return in.status;
}

/* A record may come from anywhere, so what it makes Cairn keep is bounded by its size. */
static bool is_worth_keeping(const cairn_layout *layout) {
    return layout->size / CAIRN_MAX_EXPANSION < layout->saved_default.size &&
           cairn_layout_is_plain(layout);
}

static cairn_status keep_value(cairn_arena *arena, cairn_layout *layout, const cairn_codec *codec,
                               cairn_error *error) {
    const void *given = layout->default_value;
    layout->default_value = NULL;
    if ((cairn_layout_lifetime(layout) & CAIRN_LIFETIME_HOOKED) ||
        (!given && !is_worth_keeping(layout))) {
        return CAIRN_OK;
    }
    cairn_lender lender = {.arena = arena};
    cairn_allocator lent = cairn_lender_allocator(&lender);
    void *value = cairn_arena_allocate_value(arena, layout);
    if (!value || (given && !cairn_value_copy(&lent, layout, value, given))) {
        return CAIRN_FAIL_MEMORY(error);
    }
    CAIRN_TRY(given ? CAIRN_OK : decode(&arena->allocator, codec, value, error));
    layout->default_value = value;
    return CAIRN_OK;
}

static cairn_status settle(cairn_arena *arena, cairn_layout *layout, cairn_arena *scratch,
                           cairn_buffer *encoded, cairn_error *error) {
    if (layout->kind == CAIRN_KIND_RUNTIME && layout->hooks) {
        return CAIRN_FAIL(error, CAIRN_ERROR_LAYOUT,
                          "an undescribed type with hooks cannot have one; use a construct hook");
    }
    const cairn_codec *codec;
    CAIRN_TRY(cairn_codec_compile_whole(scratch, layout, &codec, error));
    CAIRN_TRY(keep_saved(arena, layout, codec, encoded, error));
    return keep_value(arena, layout, codec, error);
}

cairn_status cairn_default_settle(cairn_arena *arena, cairn_layout *layout, cairn_error *error) {
    if (!layout->default_value && !layout->saved_default.size) {
        layout->saved_default.data = NULL;
        return CAIRN_OK;
    }
    cairn_arena scratch = {.allocator = arena->allocator};
    cairn_buffer encoded = {.allocator = arena->allocator};
    cairn_status status = settle(arena, layout, &scratch, &encoded, error);
    if (status != CAIRN_OK) {
        cairn_error_prefix(error, "the default: ");
    }
    cairn_buffer_free(&encoded);
    cairn_arena_free(&scratch);
    return status;
}

cairn_status cairn_default_decode(const cairn_allocator *allocator, const cairn_layout *layout,
                                  void *value, cairn_error *error) {
    cairn_arena scratch = {.allocator = allocator ? *allocator : (cairn_allocator){0}};
    const cairn_codec *codec;
    cairn_status status = cairn_codec_compile_whole(&scratch, layout, &codec, error);
    if (status == CAIRN_OK) {
        status = decode(allocator, codec, value, error);
    }
    cairn_arena_free(&scratch);
    return status;
}
