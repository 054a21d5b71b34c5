/* Probes of the limits on layouts and their values. */
#include "limits/probe.h"

#include "ipld/cbor.h"

#define PROBED(...) ((cairn_layout){CAIRN_LAYOUT_SIZES, .path = "Probed", __VA_ARGS__})

static cairn_entity type;

/* Gives one entity a new value of the type. */
static cairn_status use(cairn_layout layout, cairn_entity *entity) {
    CAIRN_TRY(in_world(cairn_type_register(world, &layout, &type)));
    must(in_world(cairn_entity_new_many(world, 0, &(cairn_part){type, 0}, 1, 1, entity)));
    return CAIRN_OK;
}

static cairn_status use_and_save(cairn_layout layout) {
    CAIRN_TRY(use(layout, NULL));
    assert_world_survives();
    return CAIRN_OK;
}

static cairn_status depth(size_t size) {
    cairn_layout *layouts = zeroed(size * sizeof *layouts);
    for (size_t i = 0; i < size; i++) {
        layouts[i] =
            (cairn_layout){CAIRN_LAYOUT_SIZES, .kind = CAIRN_KIND_ARRAY, .count = 1,
                           .element = i ? &layouts[i - 1] : cairn_layout_of_kind(CAIRN_KIND_U8)};
    }
    layouts[size - 1].path = "Probed";
    return use_and_save(layouts[size - 1]);
}

/* Each has a name of `name_size` bytes. */
static cairn_member *members_of(size_t count, size_t name_size) {
    cairn_member *members = zeroed(count * sizeof *members);
    for (size_t i = 0; i < count; i++) {
        char number[24];
        char *name = filled('_', name_size);
        memcpy(name, number, (size_t)snprintf(number, sizeof number, "m%zu", i));
        members[i] = (cairn_member){.name = name, .kind = CAIRN_KIND_U8};
    }
    return members;
}

static cairn_status parts(size_t size) {
    return use_and_save(
        PROBED(.kind = CAIRN_KIND_STRUCT, .members = members_of(size, 8), .member_count = size));
}

static cairn_status text(size_t size) {
    enum {
        NAME_SIZE = 4000
    };
    size_t count = size / NAME_SIZE;
    cairn_member *members = members_of(count + 1, NAME_SIZE);
    members[count].name = filled('x', size % NAME_SIZE);
    return use_and_save(
        PROBED(.kind = CAIRN_KIND_STRUCT, .members = members, .member_count = count + 1));
}

static cairn_status value_size(size_t size) {
    return use_and_save(PROBED(.kind = CAIRN_KIND_ARRAY, .count = (uint32_t)size,
                               .element = cairn_layout_of_kind(CAIRN_KIND_U8)));
}

/* The next alignment after a power of two is twice as much. */
static cairn_layout aligned(size_t size) {
    static const cairn_member member = {.name = "a", .kind = CAIRN_KIND_U8};
    size_t alignment = is_past ? 2 * (size - 1) : size;
    return PROBED(.kind = CAIRN_KIND_STRUCT, .members = &member, .member_count = 1,
                  .size = alignment, .alignment = alignment);
}

static cairn_status alignment(size_t size) {
    cairn_entity entity = 0;
    CAIRN_TRY(use(aligned(size), &entity));
    assert_int_equal((uintptr_t)cairn_get(world, entity, type) % size, 0);
    return CAIRN_OK;
}

static cairn_status item_alignment(size_t size) {
    cairn_layout item = aligned(size);
    item.path = NULL;
    return use_and_save(PROBED(.kind = CAIRN_KIND_VECTOR, .element = &item));
}

/* Lists within each other. */
static cairn_bytes lists(size_t depth) {
    char *bytes = filled('\x81', depth);
    bytes[depth - 1] = '\x80';
    return cairn_bytes_at(bytes, depth);
}

static cairn_status cbor_depth(size_t size) {
    return cairn_value_check(lists(size), &failure);
}

static cairn_status set(cairn_layout layout, cairn_bytes value) {
    must(in_world(cairn_type_register(world, &layout, &type)));
    run_script(world, "a {}");
    settle();
    cairn_set_desc desc =
        CAIRN_DESC(cairn_set_desc, .entity = "a", .component = "Probed", .value = value);
    CAIRN_TRY(cairn_set_checked(host, &desc, &failure));
    assert_world_survives();
    return CAIRN_OK;
}

static cairn_status any_depth(size_t size) {
    return set(PROBED(.kind = CAIRN_KIND_ANY), lists(size));
}

static cairn_status default_depth(size_t size) {
    return use_and_save(PROBED(.kind = CAIRN_KIND_ANY, .saved_default = lists(size)));
}

/* A list of two empty maps, which are three bytes, stands for two items that are never saved. */
static cairn_status expansion(size_t size) {
    size_t item_size = (size + ((size_t)3 * 256) + 1) / 2;
    cairn_layout unsaved = {CAIRN_LAYOUT_SIZES, .kind = CAIRN_KIND_RUNTIME, .size = item_size,
                            .alignment = 1};
    cairn_member member = {.name = "unsaved", .layout = &unsaved};
    cairn_layout item = {CAIRN_LAYOUT_SIZES, .kind = CAIRN_KIND_STRUCT, .members = &member,
                         .member_count = 1};
    return set(PROBED(.kind = CAIRN_KIND_VECTOR, .element = &item), cairn_text("\x82\xa0\xa0"));
}

const probe type_probes[] = {
    {"Layouts within each other, less those of the kinds from `bool` to `any`", depth, false},
    {"Members, constants, elements and keys in a layout, nested ones counted at each use", parts,
     true},
    {"Names, units and defaults in a layout, counted likewise", text, true},
    {"A value in memory, less what it points to", value_size, true},
    {"The items of a value's vectors and maps in memory, besides 256 bytes for each saved byte",
     expansion, false},
    {"A type's alignment", alignment, false},
    {"The alignment of an item in a vector or map", item_alignment, false},
    {"Lists and maps within each other", cbor_depth, false},
    {"Lists and maps within each other in a value of the kind `any`", any_depth, false},
    {"Lists and maps within each other in a default", default_depth, false},
    {0},
};
