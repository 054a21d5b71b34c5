/* Finding the entity that a cell refers to, by number, stable id or path. */
#include "base/hash.h"
#include "formats/load/load.h"
#include "formats/table/numbers.h"
#include "formats/table/view.h"
#include "host/path.h"
#include "schema/scalar.h"

/* ---- Numbers ---- */

cairn_load_key *cairn_load_find_key(const cairn_load *self, const cairn_segment *segment,
                                    uint32_t number) {
    cairn_index_search search = cairn_index_find(&self->keys_by_number, cairn_hash_integer(number));
    for (uint32_t item; cairn_index_next(&self->keys_by_number, &search, &item);) {
        cairn_load_key *key = &self->keys.items[item];
        if (key->number == number && key->segment == segment) {
            return key;
        }
    }
    return NULL;
}

cairn_status cairn_load_add_key(cairn_load *self, cairn_load_key key) {
    const cairn_allocator *allocator = &self->host.allocator;
    bool ok = CAIRN_PUSH(allocator, &self->keys, key) &&
              cairn_index_add(allocator, &self->keys_by_number, cairn_hash_integer(key.number),
                              (uint32_t)self->keys.count - 1);
    return ok ? CAIRN_OK : CAIRN_FAIL_MEMORY(self->error);
}

static cairn_status add_numbers(cairn_load *self, const cairn_snapshot *image) {
    const cairn_record *records = image->records.items + 1;
    size_t count = image->records.count - 1;
    uint32_t *numbers = cairn_arena_allocate(&self->arena, count, sizeof *numbers);
    if (!numbers || (count && !cairn_numbers_assign(&self->host.allocator, &records->id,
                                                    sizeof *records, count, numbers))) {
        return CAIRN_FAIL_MEMORY(self->error);
    }
    for (size_t i = 0; i < count; i++) {
        if (records[i].role == CAIRN_ROLE_CONTENT && !records[i].type) {
            CAIRN_TRY(cairn_load_add_key(
                self, (cairn_load_key){.number = numbers[i], .id = records[i].id}));
        }
    }
    return CAIRN_OK;
}

cairn_status cairn_load_number_world(cairn_load *self) {
    if (self->has_world_keys) {
        return CAIRN_OK;
    }
    self->has_world_keys = true;
    cairn_snapshot *image = NULL;
    CAIRN_TRY(cairn_image_of_host(&self->host, NULL, &image, self->error));
    cairn_status status = add_numbers(self, image);
    cairn_snapshot_free(image);
    return status;
}

bool cairn_loose_to_number(const cairn_loose *value, uint32_t *number) {
    if (value->kind == CAIRN_LOOSE_REAL && value->as.real >= 0 && value->as.real <= UINT32_MAX) {
        *number = (uint32_t)value->as.real;
        return *number == value->as.real;
    }
    *number = (uint32_t)value->as.integer;
    return value->kind == CAIRN_LOOSE_UNSIGNED && value->as.integer <= UINT32_MAX;
}

bool cairn_text_to_id(cairn_bytes text, cairn_id *id) {
    char digits[CAIRN_ID_TEXT_SIZE] = "";
    size_t size = sizeof digits - 1;
    if (text.size == size || (text.size == size + 1 && text.data[0] == '#')) {
        memcpy(digits, text.data + text.size - size, size);
    }
    return cairn_id_parse(digits, id) && !cairn_id_is_none(id);
}

cairn_entity cairn_load_entity_of(const cairn_load *self, const cairn_id *id) {
    cairn_entity entity = 0;
    (void)self->host.find_ids(self->host.world, id, 1, &entity, NULL);
    return entity;
}

static bool needs(const cairn_segment *segment, const cairn_segment *other) {
    for (size_t i = 0; i < segment->needs.as.list.count; i++) {
        if (cairn_bytes_equal(segment->needs.as.list.items[i].as.text, other->name)) {
            return true;
        }
    }
    return false;
}

/* Among the segments that have been read: all of them, or only those that this one needs. */
static cairn_status borrow_from_others(const cairn_load *self, const cairn_segment *segment,
                                       bool only_needed, cairn_load_key *found,
                                       cairn_error *error) {
    cairn_index_search search =
        cairn_index_find(&self->keys_by_number, cairn_hash_integer(found->number));
    for (uint32_t item; cairn_index_next(&self->keys_by_number, &search, &item);) {
        const cairn_load_key *key = &self->keys.items[item];
        if (key->number != found->number || !key->row || !key->row->is_content ||
            key->segment == segment || (only_needed && !needs(segment, key->segment))) {
            continue;
        }
        if (found->row && !cairn_id_equal(&found->id, &key->id)) {
            return CAIRN_FAIL(error, CAIRN_ERROR_FORMAT,
                              "both %s and %s have an entity %u; name the one that is meant in "
                              "'needs', or refer to it by path",
                              found->segment->file, key->segment->file, (unsigned)key->number);
        }
        *found = *key;
    }
    return CAIRN_OK;
}

/* Among the entities that earlier loads imported under its own name or one that it needs. */
static cairn_id find_imported(const cairn_load *self, const cairn_segment *segment,
                              uint32_t number) {
    cairn_id id = cairn_id_import(&segment->namespace_id, number);
    for (size_t i = 0; !cairn_load_entity_of(self, &id); i++) {
        if (i == segment->needs.as.list.count) {
            return (cairn_id){{0}};
        }
        cairn_id space = cairn_namespace_of(segment->needs.as.list.items[i].as.text);
        id = cairn_id_import(&space, number);
    }
    return id;
}

cairn_status cairn_load_borrow_key(cairn_load *self, const cairn_segment *segment, uint32_t number,
                                   cairn_load_key *key, cairn_error *error) {
    *key = (cairn_load_key){.number = number};
    CAIRN_TRY(borrow_from_others(self, segment, true, key, error));
    key->id = key->row ? key->id : find_imported(self, segment, number);
    /* A manifest that Cairn wrote lists every entity that it refers to. */
    if (!cairn_id_is_none(&key->id) || segment->labels.kind != CAIRN_LOOSE_ABSENT) {
        return CAIRN_OK;
    }
    CAIRN_TRY(borrow_from_others(self, segment, false, key, error));
    if (key->row || !segment->is_patch) {
        return CAIRN_OK;
    }
    CAIRN_TRY(cairn_load_number_world(self));
    const cairn_load_key *saved = cairn_load_find_key(self, NULL, number);
    *key = saved ? *saved : *key;
    return CAIRN_OK;
}

static cairn_status find_number(cairn_load *self, uint32_t number, cairn_entity *entity,
                                cairn_error *error) {
    const cairn_load_key *own = cairn_load_find_key(self, self->segment, number);
    cairn_load_key key = own ? *own : (cairn_load_key){0};
    CAIRN_TRY(own ? CAIRN_OK : cairn_load_borrow_key(self, self->segment, number, &key, error));
    if (key.row && !key.row->is_placed) {
        self->awaited = key.row;
        return CAIRN_FAIL(error, CAIRN_ERROR_STATE, "the entity would be its own ancestor");
    }
    if (key.row) {
        *entity = key.row->entity;
    } else {
        *entity = cairn_id_is_none(&key.id) ? 0 : cairn_load_entity_of(self, &key.id);
    }
    return *entity ? CAIRN_OK
                   : CAIRN_FAIL(error, CAIRN_ERROR_NOT_FOUND,
                                "dangling reference: no entity has the id %u", (unsigned)number);
}

/* ---- Paths ---- */

/* An unnamed entity is found by its id alone, wherever it has been moved. */
static cairn_status find_path(cairn_load *self, cairn_bytes text, cairn_entity *entity,
                              cairn_error *error) {
    const char *path = cairn_arena_copy(&self->scratch, text);
    if (!path) {
        return CAIRN_FAIL_MEMORY(error);
    }
    if (strlen(path) != text.size) {
        return CAIRN_FAIL(error, CAIRN_ERROR_FORMAT, "a path cannot hold a NUL");
    }
    cairn_id id;
    const char *last = strrchr(path, '#');
    bool is_step =
        last && (last == path || (last > path + 1 && last[-1] == '.' && last[-2] != '\\'));
    if (is_step && cairn_text_to_id(cairn_text(last), &id)) {
        *entity = cairn_load_entity_of(self, &id);
        return *entity ? CAIRN_OK
                       : CAIRN_FAIL(error, CAIRN_ERROR_NOT_FOUND,
                                    "dangling reference: no entity has the id %s", last);
    }
    return cairn_path_find(&self->host, path, entity, error);
}

cairn_status cairn_load_find(cairn_load *self, const cairn_loose *reference, cairn_entity *entity,
                             cairn_error *error) {
    uint32_t number = 0;
    if (reference->kind == CAIRN_LOOSE_TEXT) {
        return find_path(self, reference->as.text, entity, error);
    }
    if (!cairn_loose_to_number(reference, &number)) {
        return cairn_loose_refuse(reference, "an id from 0 to 4294967295, or a path", error);
    }
    return find_number(self, number, entity, error);
}

/* ---- For values ---- */

static cairn_status find_id(void *context, const cairn_loose *reference, cairn_id *id,
                            cairn_error *error) {
    cairn_load *self = context;
    cairn_entity entity = 0;
    CAIRN_TRY(cairn_load_find(self, reference, &entity, error));
    *id = cairn_host_describe(&self->host, entity).id;
    return CAIRN_OK;
}

static cairn_bytes own_name(void *context, const cairn_layout *layout, cairn_bytes name) {
    const cairn_load *self = context;
    cairn_bytes own = cairn_names_own_member(&self->names, &layout->id, name);
    return own.data != name.data ? own
                                 : cairn_names_own_member(&self->segment->names, &layout->id, name);
}

cairn_loose_reader cairn_load_reader(cairn_load *self) {
    return (cairn_loose_reader){.allocator = &self->host.allocator,
                                .find_entity = find_id,
                                .own_name = own_name,
                                .context = self,
                                .error = self->error};
}
