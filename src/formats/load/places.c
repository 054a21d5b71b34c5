/* Making, moving and deleting the entities of rows.
 *
 * A parent that has a number is placed before its child. A row that cannot be placed yet, because
 * its parent is not there or its name is taken, waits for the next pass. When a pass gets nowhere,
 * the waiting entities give up their names, which lets two of them swap. When that does not help,
 * the first cause is the error. */
#include "base/utf8.h"
#include "formats/load/load.h"
#include "host/path.h"
#include "schema/scalar.h"

typedef struct placement {
    cairn_load *load;
    cairn_load_row *row;
    size_t column; /* The one at fault. */
    cairn_entity_info wanted;
} placement;

static cairn_status take_name(placement *self, cairn_bytes name) {
    CAIRN_TRY(name.size ? cairn_name_check(name, CAIRN_ERROR_FORMAT, self->load->error) : CAIRN_OK);
    self->wanted.name = name.size ? cairn_arena_copy(&self->load->scratch, name) : NULL;
    return self->wanted.name || !name.size ? CAIRN_OK : CAIRN_FAIL_MEMORY(self->load->error);
}

static cairn_status take_parent(placement *self, const cairn_loose *parent) {
    /* The wrapper may be a struct with one member. */
    if (parent->kind == CAIRN_LOOSE_MAP && parent->as.list.count == 1) {
        parent = parent->as.list.items;
    }
    self->wanted.parent = 0;
    return cairn_loose_is_nothing(parent)
               ? CAIRN_OK
               : cairn_load_find(self->load, parent, &self->wanted.parent, self->load->error);
}

static cairn_status take_path(placement *self, cairn_bytes text) {
    const char *path = cairn_arena_copy(&self->load->scratch, text);
    if (!path) {
        return CAIRN_FAIL_MEMORY(self->load->error);
    }
    char name[CAIRN_MAX_NAME_SIZE];
    size_t size = 0;
    const char *last = path;
    for (const char *rest = path; *rest;) {
        cairn_id id;
        last = rest;
        if (!cairn_path_take_step(&rest, name, &size, &id)) {
            return CAIRN_FAIL(self->load->error, CAIRN_ERROR_FORMAT, "'%.*s' is not a path",
                              CAIRN_QUOTE(text));
        }
    }
    cairn_loose parent = {.kind = CAIRN_LOOSE_NULL};
    if (last != path) {
        parent = cairn_loose_of_text(cairn_bytes_at(path, (size_t)(last - path) - 1));
    }
    CAIRN_TRY(take_name(self, cairn_bytes_at(name, size)));
    return take_parent(self, &parent);
}

static cairn_status read_place(placement *self) {
    static const cairn_topic topics[] = {CAIRN_TOPIC_PARENT, CAIRN_TOPIC_NAME, CAIRN_TOPIC_PATH};
    for (size_t i = 0; i < CAIRN_COUNT(topics); i++) {
        cairn_loose value;
        self->column = CAIRN_NOWHERE;
        CAIRN_TRY(cairn_load_topic(self->load, self->row, topics[i], &value));
        self->column = self->row->table->topics[topics[i]];
        cairn_bytes text = value.kind == CAIRN_LOOSE_TEXT ? value.as.text : (cairn_bytes){0};
        if (topics[i] == CAIRN_TOPIC_PATH) {
            CAIRN_TRY(text.size ? take_path(self, text) : CAIRN_OK);
        } else if (value.kind != CAIRN_LOOSE_ABSENT) {
            CAIRN_TRY(topics[i] == CAIRN_TOPIC_NAME ? take_name(self, text)
                                                    : take_parent(self, &value));
        }
    }
    const size_t *columns = self->row->table->topics;
    self->column = cairn_smaller(columns[CAIRN_TOPIC_NAME], columns[CAIRN_TOPIC_PATH]);
    self->column = self->column == CAIRN_NOWHERE ? columns[CAIRN_TOPIC_PARENT] : self->column;
    return CAIRN_OK;
}

static cairn_status check_not_below_itself(const placement *self) {
    const cairn_host *host = &self->load->host;
    cairn_entity entity = self->row->entity;
    for (cairn_entity above = entity ? self->wanted.parent : 0; above;
         above = cairn_host_describe(host, above).parent) {
        if (above == entity) {
            return CAIRN_FAIL(self->load->error, CAIRN_ERROR_STATE,
                              "the entity would be its own ancestor");
        }
    }
    return CAIRN_OK;
}

/* A row that the world does not know by id binds to what is at its path, unless both are content.
 */
static cairn_status settle_name(placement *self) {
    const cairn_host *host = &self->load->host;
    cairn_load_row *row = self->row;
    const char *name = self->wanted.name;
    cairn_entity holder =
        name ? host->find_child(host->world, self->wanted.parent, cairn_text(name)) : 0;
    if (!holder || holder == row->entity) {
        return CAIRN_OK;
    }
    cairn_entity_info info = cairn_host_describe(host, holder);
    const cairn_load_row *rival = cairn_load_row_of(self->load, &info.id);
    if (row->entity || (row->is_content && info.origin == CAIRN_ORIGIN_CONTENT) ||
        (rival && rival->table->segment == row->table->segment)) {
        return CAIRN_FAIL(self->load->error, CAIRN_ERROR_EXISTS,
                          "another entity in the same place is named '%.*s'",
                          CAIRN_QUOTE(cairn_text(name)));
    }
    row->entity = holder;
    if (!row->is_content) {
        self->wanted.id = info.id;
        self->wanted.origin = info.origin;
    }
    return CAIRN_OK;
}

static void derive_id(placement *self) {
    cairn_id parent = cairn_host_describe(&self->load->host, self->wanted.parent).id;
    uint64_t attempt = 0;
    do {
        self->wanted.id = cairn_id_derive(&parent, cairn_text(self->wanted.name), attempt++);
    } while (cairn_load_entity_of(self->load, &self->wanted.id));
}

static cairn_status carry_out(placement *self) {
    const cairn_host *host = &self->load->host;
    cairn_load_row *row = self->row;
    cairn_entity_info *wanted = &self->wanted;
    cairn_entity_info info = cairn_host_describe(host, row->entity);
    if (cairn_id_is_none(&wanted->id) && !row->entity) {
        derive_id(self);
    }
    wanted->id = cairn_id_is_none(&wanted->id) ? info.id : wanted->id;
    if (!row->entity) {
        CAIRN_TRY(host->create(host->world, wanted, 1, &row->entity, self->load->error));
        row->is_new = true;
    } else if (!cairn_id_equal(&info.id, &wanted->id) || info.parent != wanted->parent ||
               info.origin != wanted->origin ||
               !cairn_bytes_equal(cairn_text(info.name), cairn_text(wanted->name))) {
        CAIRN_TRY(host->place(host->world, row->entity, wanted, self->load->error));
    }
    return CAIRN_OK;
}

static cairn_status place_row(placement *self) {
    cairn_load_row *row = self->row;
    bool is_patch = row->table->segment->is_patch;
    if (!row->entity && !cairn_id_is_none(&row->id)) {
        row->entity = cairn_load_entity_of(self->load, &row->id);
    }
    cairn_entity_info info = cairn_host_describe(&self->load->host, row->entity);
    if (row->is_deleted ||
        (row->entity && !row->is_content && (!is_patch || info.origin == CAIRN_ORIGIN_BUILT_IN))) {
        return CAIRN_OK;
    }
    self->wanted = (cairn_entity_info){.id = row->id, .origin = CAIRN_ORIGIN_PLACEHOLDER};
    if (row->is_content) {
        self->wanted.origin = CAIRN_ORIGIN_CONTENT;
    } else if (row->entity && !row->is_unloaded) {
        self->wanted.origin = info.origin;
    }
    if (row->entity && is_patch) {
        self->wanted.parent = info.parent;
        CAIRN_TRY(take_name(self, cairn_text(row->name ? row->name : info.name)));
    }
    CAIRN_TRY(read_place(self));
    CAIRN_TRY(check_not_below_itself(self));
    CAIRN_TRY(settle_name(self));
    return carry_out(self);
}

/* `error` is NULL while the row may still wait. */
static cairn_status try_row(cairn_load *load, cairn_load_row *row, cairn_error *error) {
    placement self = {.load = load, .row = row, .column = CAIRN_NOWHERE};
    cairn_arena_reset(&load->scratch);
    load->segment = row->table->segment;
    cairn_error *callers = load->error;
    load->error = error;
    cairn_status status = place_row(&self);
    load->error = callers;
    row->is_placed = status == CAIRN_OK;
    /* A cell that cannot be read has named its own place. */
    return error && error->file[0] ? status : cairn_error_in_row(error, status, row, self.column);
}

/* Goes up through the rows that this one waits for and down again, each at most once in a pass. */
static cairn_status try_with_ancestors(cairn_load *self, cairn_load_row *row, uint32_t pass) {
    cairn_load_row *waiter = NULL;
    while (row && !row->is_placed && row->pass != pass) {
        row->pass = pass;
        row->waiter = waiter;
        self->awaited = NULL;
        if (try_row(self, row, NULL) == CAIRN_ERROR_MEMORY) {
            return CAIRN_FAIL_MEMORY(self->error);
        }
        if (row->is_placed) {
            break;
        }
        waiter = row;
        row = self->awaited;
    }
    for (; waiter && row && row->is_placed; row = waiter, waiter = waiter->waiter) {
        if (try_row(self, waiter, NULL) == CAIRN_ERROR_MEMORY) {
            return CAIRN_FAIL_MEMORY(self->error);
        }
    }
    return CAIRN_OK;
}

static cairn_status give_up_names(cairn_load *self) {
    const cairn_host *host = &self->host;
    for (size_t i = 0; i < self->rows.count; i++) {
        cairn_load_row *row = self->rows.items[i];
        cairn_entity_info info = cairn_host_describe(host, row->entity);
        if (!info.name || !row->table->segment->is_patch || (row->is_placed && !row->is_deleted)) {
            continue;
        }
        row->name = cairn_arena_copy(&self->arena, cairn_text(info.name));
        info.name = NULL;
        CAIRN_TRY(row->name ? host->place(host->world, row->entity, &info, self->error)
                            : CAIRN_FAIL_MEMORY(self->error));
    }
    return CAIRN_OK;
}

/* A row that only waits for another is not the cause, unless they all do. */
static cairn_status explain(cairn_load *self, cairn_load_row **waiting, size_t count) {
    cairn_load_row *cause = waiting[0];
    for (size_t i = count; i-- > 0;) {
        cause = try_row(self, waiting[i], NULL) == CAIRN_ERROR_STATE ? cause : waiting[i];
    }
    if (self->error) {
        *self->error = (cairn_error){0};
    }
    cairn_status status = try_row(self, cause, self->error);
    return status == CAIRN_OK ? CAIRN_FAIL_MEMORY(self->error) : status;
}

cairn_status cairn_load_place(cairn_load *self) {
    size_t count = self->rows.count;
    cairn_load_row **waiting =
        (cairn_load_row **)cairn_arena_allocate(&self->arena, count, sizeof *waiting);
    if (!waiting) {
        return CAIRN_FAIL_MEMORY(self->error);
    }
    for (size_t i = 0; i < count; i++) {
        waiting[i] = self->rows.items[i];
    }
    bool has_freed_names = false;
    for (uint32_t pass = 1; count; pass++) {
        size_t left = 0;
        for (size_t i = 0; i < count; i++) {
            CAIRN_TRY(try_with_ancestors(self, waiting[i], pass));
            waiting[left] = waiting[i];
            left += !waiting[i]->is_placed;
        }
        if (left == count) {
            CAIRN_TRY(has_freed_names ? explain(self, waiting, count) : give_up_names(self));
            has_freed_names = true;
        }
        count = left;
    }
    return CAIRN_OK;
}

/* ---- Deleting ---- */

static cairn_status delete_tree(cairn_load *self, cairn_entity top, cairn_entity_list *tree) {
    const cairn_host *host = &self->host;
    if (cairn_host_describe(host, top).origin != CAIRN_ORIGIN_CONTENT) {
        return CAIRN_FAIL(self->error, CAIRN_ERROR_STATE,
                          "the entity is not the world's own content, so it cannot be deleted");
    }
    tree->count = 0;
    if (!CAIRN_PUSH(&host->allocator, tree, top)) {
        return CAIRN_FAIL_MEMORY(self->error);
    }
    for (size_t i = 0; i < tree->count; i++) {
        CAIRN_TRY(cairn_host_append_children(host, tree->items[i], tree, self->error));
    }
    for (size_t i = 0; i < tree->count / 2; i++) {
        cairn_entity first = tree->items[i];
        tree->items[i] = tree->items[tree->count - 1 - i];
        tree->items[tree->count - 1 - i] = first;
    }
    return host->destroy(host->world, tree->items, tree->count, self->error);
}

cairn_status cairn_load_delete(cairn_load *self) {
    cairn_entity_list tree = {0};
    cairn_status status = CAIRN_OK;
    for (size_t i = 0; status == CAIRN_OK && i < self->rows.count; i++) {
        const cairn_load_row *row = self->rows.items[i];
        if (row->is_deleted && row->entity && cairn_load_entity_of(self, &row->id)) {
            status = cairn_error_in_row(self->error, delete_tree(self, row->entity, &tree), row,
                                        row->table->topics[CAIRN_TOPIC_DELETE]);
        }
    }
    cairn_deallocate(&self->host.allocator, tree.items);
    return status;
}
