/* A world to test, with short ways to fill it and to look at it. */
#include "ecs/fixture.h"

static const cairn_member point_members[] = {{.name = "x", .kind = CAIRN_KIND_I32},
                                             {.name = "y", .kind = CAIRN_KIND_I32}};
const cairn_layout point_layout = {CAIRN_LAYOUT_SIZES, .path = "Point", .kind = CAIRN_KIND_STRUCT,
                                   .members = point_members, .member_count = 2};

static const cairn_member label_members[] = {{.name = "text", .kind = CAIRN_KIND_STRING}};
const cairn_layout label_layout = {CAIRN_LAYOUT_SIZES, .path = "Label", .kind = CAIRN_KIND_STRUCT,
                                   .members = label_members, .member_count = 1};

cairn_world *world;
test_heap heap;
cairn_entity point_type;
cairn_entity label_type;

int open_world(void **state) {
    (void)state;
    heap = (test_heap){0};
    cairn_error error;
    cairn_world_desc desc = {.allocator = test_heap_allocator(&heap), .id_seed = FIXTURE_SEED};
    assert_ok(cairn_world_new(&desc, &world, &error), &error);
    must(cairn_type_register(world, &point_layout, &point_type));
    must(cairn_type_register(world, &label_layout, &label_type));
    return 0;
}

int close_world(void **state) {
    (void)state;
    cairn_world_free(world);
    assert_int_equal(heap.live, 0);
    return 0;
}

cairn_entity make(cairn_entity parent, const char *name) {
    cairn_entity entity = 0;
    must(cairn_entity_new(world, &(cairn_entity_desc){.name = name, .parent = parent}, &entity));
    return entity;
}

cairn_entity make_prefab(const char *name) {
    cairn_entity prefab = make(0, name);
    must(cairn_add(world, prefab, CAIRN_PREFAB));
    return prefab;
}

cairn_entity make_instance(const char *name, cairn_entity base) {
    cairn_entity instance = make(0, name);
    must(cairn_add_pair(world, instance, CAIRN_IS_A, base));
    return instance;
}

cairn_entity find(const char *path) {
    cairn_entity entity = cairn_lookup(world, path);
    if (!entity) {
        fail_msg("there is no entity %s", path);
    }
    return entity;
}

void set_point(cairn_entity entity, int32_t x) {
    must(cairn_set(world, entity, point_type, &(point){x, -x}, sizeof(point)));
}

void set_label(cairn_entity entity, const char *text) {
    must(cairn_set(world, entity, label_type, &(label){(char *)text}, sizeof(label)));
}

int32_t point_of(cairn_entity entity) {
    const point *value = cairn_get(world, entity, point_type);
    assert_true(value && value->y == -value->x);
    return value ? value->x : 0;
}

const char *label_of(cairn_entity entity) {
    const label *value = cairn_get(world, entity, label_type);
    assert_non_null(value);
    return value ? value->text : NULL;
}

bool owns(cairn_entity entity, cairn_entity first, cairn_entity second) {
    return cairn_part_is_owned(world, entity, (cairn_part){first, second});
}

/* FNV-1a. */
static void mix(uint64_t *hash, cairn_bytes bytes) {
    for (size_t i = 0; i < bytes.size; i++) {
        *hash = (*hash ^ bytes.data[i]) * 0x100000001b3U;
    }
}

static void mix_number(uint64_t *hash, uint64_t number) {
    mix(hash, cairn_bytes_at(&number, sizeof number));
}

static cairn_status mix_columns(void *hash, const cairn_batch *batch) {
    for (size_t i = 0; i < batch->column_count; i++) {
        const cairn_column *column = &batch->columns[i];
        mix(hash, cairn_bytes_at(&column->part, sizeof column->part));
        mix_number(hash, column->mark);
        mix_number(hash, column->type);
    }
    return CAIRN_OK;
}

static void mix_value(uint64_t *hash, const cairn_layout *layout, const uint8_t *value) {
    if (layout->kind == CAIRN_KIND_STRING) {
        mix(hash, cairn_text(*(char *const *)(const void *)value));
    } else if (layout->kind != CAIRN_KIND_STRUCT) {
        mix(hash, cairn_bytes_at(value, layout->size));
    }
    for (size_t i = 0; layout->kind == CAIRN_KIND_STRUCT && i < layout->member_count; i++) {
        mix_value(hash, layout->members[i].layout, value + layout->members[i].offset);
    }
}

static cairn_status mix_values(void *hash, const cairn_batch *batch) {
    for (size_t i = 0; i < batch->column_count; i++) {
        const cairn_column *column = &batch->columns[i];
        if (column->type) {
            mix_value(hash, cairn_type_layout(world, column->type), cairn_column_value(column, 0));
        }
    }
    return CAIRN_OK;
}

static void mix_layout(uint64_t *hash, const cairn_layout *layout) {
    mix(hash, cairn_bytes_at(&layout->id, sizeof layout->id));
    mix_number(hash, layout->size);
    mix_number(hash, layout->merge);
    mix_number(hash, layout->sync);
    for (size_t i = 0; i < layout->member_count; i++) {
        mix(hash, cairn_text(layout->members[i].name));
        mix_number(hash, layout->members[i].merge);
        mix_number(hash, layout->members[i].sync);
        mix_layout(hash, layout->members[i].layout);
    }
}

static void mix_structure(uint64_t *hash, const cairn_host *host, cairn_entity entity) {
    cairn_entity_info info;
    host->describe(host->world, &entity, 1, &info);
    mix_number(hash, entity);
    mix_number(hash, info.parent);
    mix_number(hash, info.origin);
    mix(hash, cairn_bytes_at(&info.id, sizeof info.id));
    mix(hash, cairn_text(info.name));
    if (info.layout) {
        mix_layout(hash, info.layout);
    }
    must(host->read(host->world, &entity, 1, mix_columns, hash, NULL));
    if (owns(entity, CAIRN_ORDERED_CHILDREN, 0)) {
        cairn_entity children[64] = {0};
        host->children(host->world, entity, children, CAIRN_COUNT(children));
        mix(hash, cairn_bytes_at(children, sizeof children));
    }
}

/* Also checks that the indexes of names and ids agree with the entity. */
static void mix_entity(uint64_t *hash, const cairn_host *host, cairn_entity entity,
                       cairn_entity parent) {
    cairn_entity_info info;
    host->describe(host->world, &entity, 1, &info);
    assert_int_equal(info.parent, parent);
    cairn_entity holder = 0;
    must(host->find_ids(host->world, &info.id, 1, &holder, NULL));
    assert_int_equal(holder, entity);
    if (info.name) {
        assert_int_equal(host->find_child(host->world, parent, cairn_text(info.name)), entity);
    }
    mix_structure(hash, host, entity);
    must(host->read(host->world, &entity, 1, mix_values, hash, NULL));
}

/* Returns how many entities there are below `parent`. */
static size_t mix_children(uint64_t *hash, const cairn_host *host, cairn_entity parent) {
    size_t count = host->children(host->world, parent, NULL, 0);
    mix_number(hash, count);
    if (count == 0) {
        return 0;
    }
    cairn_entity *children = test_calloc(count, sizeof *children);
    host->children(host->world, parent, children, count);
    size_t total = count;
    for (size_t i = 0; i < count; i++) {
        mix_entity(hash, host, children[i], parent);
        total += mix_children(hash, host, children[i]);
    }
    test_free(children);
    return total;
}

uint64_t fingerprint(void) {
    const cairn_host *host = cairn_world_host(world);
    uint64_t hash = 1;
    assert_int_equal(mix_children(&hash, host, 0), host->entities(host->world, NULL, 0));
    return hash;
}

/* ---- Auditing a watch ---- */

enum {
    REPORTED_VALUES = 1,
    REPORTED_ANYTHING = 2
};

static void look(change_auditor *auditor) {
    const cairn_host *host = cairn_world_host(world);
    memset(auditor->structures, 0, sizeof auditor->structures);
    memset(auditor->values, 0, sizeof auditor->values);
    cairn_entity entities[AUDITED_INDEXES];
    size_t count = host->entities(world, entities, AUDITED_INDEXES);
    for (size_t i = 0; i < count; i++) {
        cairn_entity_info info;
        host->describe(world, &entities[i], 1, &info);
        uint32_t index = cairn_entity_index(entities[i]);
        if (info.origin != CAIRN_ORIGIN_BUILT_IN) {
            assert_true(index < AUDITED_INDEXES);
            mix_structure(&auditor->structures[index], host, entities[i]);
            must(host->read(world, &entities[i], 1, mix_values, &auditor->values[index], NULL));
        }
    }
}

void start_audit(change_auditor *auditor) {
    must(cairn_world_host(world)->watch(world, &auditor->watch, NULL));
    look(auditor);
}

static cairn_status note_changes(void *reports, const cairn_entity *entities, size_t count,
                                 bool values_only) {
    for (size_t i = 0; i < count; i++) {
        assert_true(cairn_entity_index(entities[i]) < AUDITED_INDEXES);
        ((uint8_t *)reports)[cairn_entity_index(entities[i])] |=
            values_only ? REPORTED_VALUES : REPORTED_ANYTHING;
    }
    return CAIRN_OK;
}

void audit_changes(change_auditor *auditor) {
    uint8_t reports[AUDITED_INDEXES] = {0};
    must(cairn_world_host(world)->changes(world, auditor->watch, note_changes, reports, NULL));
    change_auditor before = *auditor;
    look(auditor);
    for (size_t i = 0; i < AUDITED_INDEXES; i++) {
        if ((before.structures[i] != auditor->structures[i] && reports[i] < REPORTED_ANYTHING) ||
            (before.values[i] != auditor->values[i] && !reports[i])) {
            fail_msg("the watch missed a change to the entity with index %zu", i);
        }
    }
    assert_int_equal(reports[CAIRN_PREFAB], 0);
}
