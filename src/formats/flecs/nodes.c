/* The nodes of a dump, found by the paths that Flecs writes.
 *
 * A path joins names with dots, and has a backslash before a dot in a name but before nothing else.
 * An unnamed entity is '#' and its number, and its path starts there. */
#include "formats/flecs/dump.h"

#include "base/buffer.h"
#include "base/hash.h"
#include "base/number.h"
#include "base/utf8.h"
#include "formats/loose/value.h"
#include "host/path.h"
#include "schema/scalar.h"

static const char *const word_paths[CAIRN_DUMP_WORD_COUNT] = {
    [CAIRN_DUMP_CHILD_OF] = "flecs.core.ChildOf",
    [CAIRN_DUMP_PARENT] = "flecs.core.Parent",
    [CAIRN_DUMP_PARENT_DEPTH] = "flecs.core.ParentDepth",
    [CAIRN_DUMP_TREE_SPAWNER] = "flecs.core.TreeSpawner",
    [CAIRN_DUMP_IDENTIFIER] = "flecs.core.Identifier",
    [CAIRN_DUMP_POLY] = "flecs.core.Poly",
    [CAIRN_DUMP_SCRIPT] = "flecs.script.Script",
    [CAIRN_DUMP_TEMPLATE] = "flecs.script.ScriptTemplate",
    [CAIRN_DUMP_FUNCTION] = "flecs.script.Function",
    [CAIRN_DUMP_METHOD] = "flecs.script.Method",
    [CAIRN_DUMP_SERIALIZER] = "flecs.meta.TypeSerializer",
    [CAIRN_DUMP_TYPE] = "flecs.meta.type",
    [CAIRN_DUMP_PRIMITIVE] = "flecs.meta.primitive",
    [CAIRN_DUMP_STRUCT] = "flecs.meta.struct",
    [CAIRN_DUMP_MEMBER] = "flecs.meta.member",
    [CAIRN_DUMP_ENUM] = "flecs.meta.enum",
    [CAIRN_DUMP_BITMASK] = "flecs.meta.bitmask",
    [CAIRN_DUMP_CONSTANT] = "flecs.core.constant",
    [CAIRN_DUMP_CONSTANTS] = "flecs.meta.constants",
    [CAIRN_DUMP_ARRAY] = "flecs.meta.array",
    [CAIRN_DUMP_VECTOR] = "flecs.meta.vector",
    [CAIRN_DUMP_MAP] = "flecs.meta.map",
    [CAIRN_DUMP_OPAQUE] = "flecs.meta.opaque",
    [CAIRN_DUMP_STABLE_ID] = "sync.Id",
    [CAIRN_DUMP_COMPONENT] = "flecs.core.Component",
    [CAIRN_DUMP_EXPORTED] = "flecs.script.ConstVar",
    [CAIRN_DUMP_RANGES] = "flecs.meta.member_ranges",
    [CAIRN_DUMP_DESCRIPTION] = "flecs.doc.Description",
    [CAIRN_DUMP_IS_A] = "flecs.core.IsA",
    [CAIRN_DUMP_PREFAB] = "flecs.core.Prefab",
    [CAIRN_DUMP_MODULE] = "flecs.core.Module",
    [CAIRN_DUMP_ORDERED] = "flecs.core.OrderedChildren",
    [CAIRN_DUMP_SLOT_OF] = "flecs.core.SlotOf",
    [CAIRN_DUMP_SPARSE] = "flecs.core.Sparse",
    [CAIRN_DUMP_DONT_FRAGMENT] = "flecs.core.DontFragment",
    [CAIRN_DUMP_EXCLUSIVE] = "flecs.core.Exclusive",
    [CAIRN_DUMP_ONE_OF] = "flecs.core.OneOf",
    [CAIRN_DUMP_PAIR_IS_TAG] = "flecs.core.PairIsTag",
    [CAIRN_DUMP_SINGLETON] = "flecs.core.Singleton",
    [CAIRN_DUMP_WITH] = "flecs.core.With",
    [CAIRN_DUMP_OVERRIDE] = "flecs.core.Override"};

/* The modules of other authors lie under `flecs` too, and their components are a program's. */
static bool is_built_in(const cairn_dump_node *parent, cairn_bytes name) {
    static const char *const modules[] = {"core",     "meta",   "doc",   "script", "units",
                                          "pipeline", "system", "timer", "rest",   "stats",
                                          "metrics",  "alerts", "cpp"};
    if (!parent) {
        return cairn_bytes_equal(name, cairn_text("flecs")) ||
               cairn_bytes_equal(name, cairn_text("sync"));
    }
    if (!parent->is_built_in || parent->parent || parent->name.data[0] != 'f') {
        return parent->is_built_in;
    }
    for (size_t i = 0; i < CAIRN_COUNT(modules); i++) {
        if (cairn_bytes_equal(name, cairn_text(modules[i]))) {
            return true;
        }
    }
    return false;
}

static bool read_number(cairn_bytes step, uint64_t *number) {
    cairn_loose value;
    bool is_number =
        step.size > 1 && step.data[0] == '#' &&
        cairn_loose_parse_number(cairn_bytes_at(step.data + 1, step.size - 1), &value) &&
        value.kind == CAIRN_LOOSE_UNSIGNED;
    /* The upper half is a generation, which only some places give. */
    *number = is_number ? (uint32_t)value.as.integer : 0;
    return is_number;
}

/* A named node is known by its parent and name, and an unnamed one by its number alone. */
static uint32_t hash_of(const cairn_dump_node *key) {
    return key->name.size ? cairn_hash_bytes((uintptr_t)key->parent, key->name)
                          : cairn_hash_integer(key->number);
}

static cairn_dump_node *look_up(const cairn_dump *self, const cairn_dump_node *key) {
    cairn_index_search search = cairn_index_find(&self->nodes_by_key, hash_of(key));
    for (uint32_t item; cairn_index_next(&self->nodes_by_key, &search, &item);) {
        cairn_dump_node *node = self->nodes.items[item];
        if (cairn_bytes_equal(node->name, key->name) &&
            (key->name.size ? node->parent == key->parent : node->number == key->number)) {
            return node;
        }
    }
    return NULL;
}

cairn_dump_node *cairn_dump_look_up(const cairn_dump *self, cairn_dump_node *parent,
                                    cairn_bytes name) {
    return look_up(self, &(cairn_dump_node){.parent = parent, .name = name});
}

static cairn_entity find_in_world(const cairn_dump *self, const cairn_dump_node *parent,
                                  cairn_bytes name) {
    return name.size && (!parent || parent->entity)
               ? self->host.find_child(self->host.world, parent ? parent->entity : 0, name)
               : 0;
}

static cairn_status add_node(cairn_dump *self, const cairn_dump_node *key, cairn_dump_node **node) {
    const cairn_allocator *allocator = &self->host.allocator;
    cairn_dump_node *made = cairn_arena_allocate(&self->arena, 1, sizeof *made);
    const char *name = cairn_arena_copy(&self->arena, key->name);
    if (!made || !name || !CAIRN_PUSH(allocator, &self->nodes, made) ||
        !cairn_index_add(allocator, &self->nodes_by_key, hash_of(key),
                         (uint32_t)self->nodes.count - 1)) {
        return CAIRN_FAIL_MEMORY(self->error);
    }
    *made = (cairn_dump_node){.parent = key->parent,
                              .name = cairn_bytes_at(name, key->name.size),
                              .number = key->number,
                              .entity = find_in_world(self, key->parent, key->name),
                              .is_built_in = is_built_in(key->parent, key->name)};
    *node = made;
    made->was_in_world = made->entity != 0;
    made->was_type = cairn_host_describe(&self->host, made->entity).layout != NULL;
    return made->was_type ? cairn_dump_add_type(self, made) : CAIRN_OK;
}

static cairn_status named_child(cairn_dump *self, cairn_dump_node *parent, cairn_bytes name,
                                cairn_dump_node **node) {
    cairn_dump_node key = {.parent = parent, .name = name};
    CAIRN_TRY(cairn_name_check(name, CAIRN_ERROR_FORMAT, self->error));
    *node = look_up(self, &key);
    return *node ? CAIRN_OK : add_node(self, &key, node);
}

cairn_status cairn_dump_child(cairn_dump *self, cairn_dump_node *parent, cairn_bytes step,
                              cairn_dump_node **node) {
    cairn_dump_node key = {.parent = parent};
    if (!read_number(step, &key.number)) {
        return named_child(self, parent, step, node);
    }
    if (!key.number) {
        return CAIRN_FAIL(self->error, CAIRN_ERROR_FORMAT, "#0 is no entity");
    }
    *node = look_up(self, &key);
    if (!*node) {
        return add_node(self, &key, node);
    }
    if (!parent || (*node)->parent == parent) {
        return CAIRN_OK;
    }
    if ((*node)->parent || (*node)->entity) {
        return CAIRN_FAIL(self->error, CAIRN_ERROR_FORMAT, "%.*s has two parents",
                          CAIRN_QUOTE(step));
    }
    size_t depth = 0;
    for (const cairn_dump_node *above = parent; above; above = above->parent) {
        if (above == *node) {
            return CAIRN_FAIL(self->error, CAIRN_ERROR_FORMAT, "%.*s is its own ancestor",
                              CAIRN_QUOTE(step));
        }
        CAIRN_TRY(++depth < CAIRN_MAX_HIERARCHY_DEPTH ? CAIRN_OK
                                                      : cairn_fail_too_deep(self->error));
    }
    (*node)->parent = parent;
    (*node)->is_built_in = parent->is_built_in;
    return CAIRN_OK;
}

/* Takes a step off the front of a path, and unescapes as much of it as a name can have, and a byte
 * more. False after the last. */
static bool take_step(cairn_bytes *path, uint8_t room[CAIRN_MAX_NAME_SIZE + 1], cairn_bytes *step) {
    size_t at = 0;
    *step = cairn_bytes_at(room, 0);
    for (; at < path->size && path->data[at] != '.'; at++) {
        at += path->data[at] == '\\' && at + 1 < path->size && path->data[at + 1] == '.';
        if (step->size <= CAIRN_MAX_NAME_SIZE) {
            room[step->size++] = path->data[at];
        }
    }
    bool has_more = at < path->size;
    *path = has_more ? cairn_bytes_at(path->data + at + 1, path->size - at - 1) : (cairn_bytes){0};
    return has_more;
}

cairn_status cairn_dump_find(cairn_dump *self, cairn_bytes path, cairn_dump_node **node) {
    uint8_t room[CAIRN_MAX_NAME_SIZE + 1];
    cairn_bytes rest = path;
    *node = NULL;
    bool has_more = !cairn_bytes_equal(path, cairn_text("#0"));
    for (size_t depth = 0; has_more; depth++) {
        cairn_bytes step;
        has_more = take_step(&rest, room, &step);
        cairn_status status = depth < CAIRN_MAX_HIERARCHY_DEPTH
                                  ? cairn_dump_child(self, *node, step, node)
                                  : cairn_fail_too_deep(self->error);
        if (status != CAIRN_OK) {
            cairn_error_prefix(self->error, "the path '%.*s': ", CAIRN_QUOTE(path));
            return status;
        }
    }
    return CAIRN_OK;
}

cairn_status cairn_dump_find_value(cairn_dump *self, const cairn_loose *path,
                                   cairn_dump_node **node) {
    *node = NULL;
    if (cairn_loose_is_nothing(path) || (path->kind == CAIRN_LOOSE_UNSIGNED && !path->as.integer)) {
        return CAIRN_OK;
    }
    return path->kind == CAIRN_LOOSE_TEXT
               ? cairn_dump_find(self, path->as.text, node)
               : cairn_loose_refuse(path, "an entity's path", self->error);
}

bool cairn_dump_knows(cairn_dump *self, cairn_bytes path) {
    uint8_t room[CAIRN_MAX_NAME_SIZE + 1];
    cairn_dump_node *node = NULL;
    cairn_entity entity = 0;
    for (bool has_more = true, is_first = true; has_more; is_first = false) {
        cairn_dump_node key = {.parent = node};
        has_more = take_step(&path, room, &key.name);
        key.name.size = read_number(key.name, &key.number) ? 0 : key.name.size;
        node = node || is_first ? look_up(self, &key) : NULL;
        entity = (entity || is_first) && key.name.size
                     ? self->host.find_child(self->host.world, entity, key.name)
                     : 0;
    }
    return entity || (node && node->is_listed);
}

static cairn_status add_children(cairn_dump *self, cairn_dump_node *parent) {
    cairn_entity_list children = {0};
    cairn_status status = cairn_host_append_children(&self->host, parent ? parent->entity : 0,
                                                     &children, self->error);
    for (size_t i = 0; status == CAIRN_OK && i < children.count; i++) {
        const char *name = cairn_host_describe(&self->host, children.items[i]).name;
        cairn_dump_node *child = NULL;
        status = name ? named_child(self, parent, cairn_text(name), &child) : CAIRN_OK;
        status = status == CAIRN_OK && child ? add_children(self, child) : status;
    }
    cairn_deallocate(&self->host.allocator, children.items);
    return status;
}

cairn_status cairn_dump_add_world(cairn_dump *self) {
    return add_children(self, NULL);
}

cairn_status cairn_dump_start(cairn_dump *self) {
    for (cairn_dump_word word = CAIRN_DUMP_NO_WORD + 1; word < CAIRN_DUMP_WORD_COUNT; word++) {
        CAIRN_TRY(cairn_dump_find(self, cairn_text(word_paths[word]), &self->words[word]));
        self->words[word]->word = word;
    }
    return CAIRN_OK;
}

cairn_status cairn_dump_add_type(cairn_dump *self, cairn_dump_node *node) {
    node->type =
        node->type ? node->type : cairn_arena_allocate(&self->arena, 1, sizeof *node->type);
    return node->type ? CAIRN_OK : CAIRN_FAIL_MEMORY(self->error);
}

/* ---- Messages ---- */

enum {
    SPELLED_STEPS = 128 /* A message has room for no more. */
};

/* As the file has it, so that it can be searched for there. */
static void spell(const cairn_dump_node *node, size_t steps, cairn_buffer *path) {
    char digits[CAIRN_NUMBER_TEXT_SIZE];
    if (!node->name.size) {
        cairn_buffer_append_byte(path, '#');
        cairn_buffer_append(path, digits, cairn_unsigned_format(node->number, digits));
        return;
    }
    if (node->parent && steps) {
        spell(node->parent, steps - 1, path);
    }
    cairn_buffer_append_text(path, node->parent ? "." : "");
    cairn_buffer_append(path, node->name.data, node->name.size);
}

cairn_status cairn_dump_blame(cairn_dump *self, cairn_error *error, cairn_status status,
                              const cairn_dump_node *node, const cairn_dump_part *part) {
    if (status == CAIRN_OK || !node) {
        return status;
    }
    cairn_buffer path = {.allocator = self->host.allocator};
    spell(node, SPELLED_STEPS, &path);
    cairn_error_in_entity(error, cairn_buffer_bytes(&path));
    if (part) {
        path.size = 0;
        cairn_buffer_append_text(&path, part->second ? "(" : "");
        spell(part->first, SPELLED_STEPS, &path);
        if (part->second) {
            cairn_buffer_append_byte(&path, ',');
            spell(part->second, SPELLED_STEPS, &path);
            cairn_buffer_append_byte(&path, ')');
        }
        cairn_error_in_component(error, cairn_buffer_bytes(&path));
    }
    cairn_buffer_free(&path);
    uint32_t line = part && part->value && part->value->line ? part->value->line : node->line;
    cairn_error_in_file(error, self->file, line, 0);
    return status;
}

void cairn_dump_warn(cairn_dump *self, cairn_error *warning, const cairn_dump_node *type) {
    if (!self->desc.on_warning) {
        return;
    }
    cairn_buffer path = {.allocator = self->host.allocator};
    if (type) {
        spell(type, SPELLED_STEPS, &path);
        cairn_error_in_component(warning, cairn_buffer_bytes(&path));
    }
    cairn_buffer_free(&path);
    cairn_error_in_file(warning, self->file, 0, 0);
    self->desc.on_warning(self->desc.context, warning);
}
