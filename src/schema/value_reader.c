/* The tree that deserializer callbacks read. */
#include "schema/custom.h"

#include "base/arena.h"
#include "schema/any.h"
#include "schema/scalar.h"

typedef struct tree {
    cairn_arena arena;
    cairn_entity owner;
    cairn_status status;
    cairn_error *error;
} tree;

struct cairn_value_node {
    tree *tree;
    const cairn_value_node *parent;
    cairn_bytes key; /* With a terminator after it. */
    union {
        uint64_t integer; /* Also a bool or an entity. */
        double real;
        cairn_bytes bytes; /* With a terminator after them. */
        struct {
            cairn_value_node *nodes;
            size_t count;
        } values;
    } as;
    cairn_node_kind kind;
    bool is_negative; /* The value is -1 - integer. */
};

/* ---- Building ---- */

static bool keep_bytes(tree *self, cairn_bytes bytes, cairn_bytes *kept) {
    *kept = cairn_bytes_at(cairn_arena_copy(&self->arena, bytes), bytes.size);
    return kept->data != NULL;
}

static bool build(cairn_cursor *in, cairn_value_node *node);

static bool build_values(cairn_cursor *in, cairn_value_node *node, size_t count) {
    cairn_value_node *nodes = cairn_arena_allocate(&node->tree->arena, count, sizeof *nodes);
    node->as.values.nodes = nodes;
    node->as.values.count = count;
    bool ok = nodes != NULL;
    for (size_t i = 0; ok && i < count; i++) {
        nodes[i] = (cairn_value_node){.tree = node->tree, .parent = node};
        ok = (node->kind == CAIRN_NODE_LIST ||
              keep_bytes(node->tree, cairn_cbor_read_text(in), &nodes[i].key)) &&
             build(in, &nodes[i]);
    }
    return ok;
}

/* The input has been checked. False when there is no memory. */
static bool build(cairn_cursor *in, cairn_value_node *node) {
    if (cairn_any_accept_reference(in)) {
        node->kind = CAIRN_NODE_ENTITY;
        node->as.integer = cairn_cbor_read_unsigned(in);
        return true;
    }
    cairn_item item = cairn_cbor_read_item(in);
    switch (item.kind) {
    case CAIRN_ITEM_BOOL:
        node->kind = CAIRN_NODE_BOOL;
        node->as.integer = item.as.boolean;
        return true;
    case CAIRN_ITEM_UNSIGNED:
    case CAIRN_ITEM_NEGATIVE:
        node->kind = CAIRN_NODE_INTEGER;
        node->is_negative = item.kind == CAIRN_ITEM_NEGATIVE;
        node->as.integer = item.as.integer;
        return true;
    case CAIRN_ITEM_FLOAT:
        node->kind = CAIRN_NODE_FLOAT;
        node->as.real = item.as.real;
        return true;
    case CAIRN_ITEM_TEXT:
    case CAIRN_ITEM_BYTES:
        node->kind = item.kind == CAIRN_ITEM_TEXT ? CAIRN_NODE_TEXT : CAIRN_NODE_BYTES;
        return keep_bytes(node->tree, item.as.bytes, &node->as.bytes);
    case CAIRN_ITEM_LIST:
    case CAIRN_ITEM_MAP:
        node->kind = item.kind == CAIRN_ITEM_LIST ? CAIRN_NODE_LIST : CAIRN_NODE_MAP;
        return build_values(in, node, item.as.count);
    default:
        node->kind = CAIRN_NODE_NULL;
        return true;
    }
}

cairn_status cairn_custom_assign(const cairn_serializer *serializer, cairn_bytes any,
                                 const cairn_codec_env *env, void *value, cairn_error *error) {
    tree self = {.owner = env->owner, .error = error};
    if (env->allocator) {
        self.arena.allocator = *env->allocator;
    }
    cairn_value_node root = {.tree = &self, .kind = CAIRN_NODE_NULL};
    cairn_cursor in = cairn_cursor_over(any, NULL);
    if (!any.size || build(&in, &root)) {
        serializer->deserialize(serializer->context, &root, value);
    } else {
        self.status = CAIRN_FAIL_MEMORY(error);
    }
    cairn_arena_free(&self.arena);
    return self.status;
}

/* ---- Failing ---- */

static CAIRN_COLD void fail(const cairn_value_node *node, const char *lead, const char *cause) {
    tree *self = node->tree;
    if (self->status != CAIRN_OK) {
        return;
    }
    self->status = CAIRN_FAIL(self->error, CAIRN_ERROR_LAYOUT, "%s%s", lead, cause);
    for (; node->parent; node = node->parent) {
        if (node->key.data) {
            cairn_error_in_key(self->error, node->key);
        } else {
            cairn_error_in_element(self->error, (size_t)(node - node->parent->as.values.nodes));
        }
    }
}

void cairn_read_fail(const cairn_value_node *node, const char *reason) {
    if (node) {
        fail(node, "", reason ? reason : "the deserializer failed");
    }
}

/* Whether the node is of the kind. It fails if that is another than missing or null. */
static bool expect(const cairn_value_node *node, cairn_node_kind kind) {
    static const char *const expected[] = {[CAIRN_NODE_BOOL] = "expected a boolean, found ",
                                           [CAIRN_NODE_INTEGER] = "expected an integer, found ",
                                           [CAIRN_NODE_FLOAT] = "expected a number, found ",
                                           [CAIRN_NODE_TEXT] = "expected text, found ",
                                           [CAIRN_NODE_BYTES] = "expected bytes, found ",
                                           [CAIRN_NODE_ENTITY] = "expected a reference, found ",
                                           [CAIRN_NODE_MAP] = "expected a map, found "};
    static const char *const found[] = {
        [CAIRN_NODE_BOOL] = "a boolean", [CAIRN_NODE_INTEGER] = "an integer",
        [CAIRN_NODE_FLOAT] = "a float",  [CAIRN_NODE_TEXT] = "text",
        [CAIRN_NODE_BYTES] = "bytes",    [CAIRN_NODE_ENTITY] = "a reference",
        [CAIRN_NODE_LIST] = "a list",    [CAIRN_NODE_MAP] = "a map"};
    if (!node || node->kind == CAIRN_NODE_NULL) {
        return false;
    }
    if (node->kind != kind) {
        fail(node, expected[kind], found[node->kind]);
    }
    return node->kind == kind;
}

/* ---- Finding ---- */

cairn_node_kind cairn_read_kind(const cairn_value_node *node) {
    return node ? node->kind : CAIRN_NODE_MISSING;
}

cairn_entity cairn_read_owner(const cairn_value_node *node) {
    return node ? node->tree->owner : 0;
}

size_t cairn_read_count(const cairn_value_node *node) {
    cairn_node_kind kind = cairn_read_kind(node);
    return kind == CAIRN_NODE_LIST || kind == CAIRN_NODE_MAP ? node->as.values.count : 0;
}

const cairn_value_node *cairn_read_at(const cairn_value_node *node, size_t index) {
    return index < cairn_read_count(node) ? &node->as.values.nodes[index] : NULL;
}

static const char *as_string(const cairn_value_node *node, cairn_bytes text) {
    if (text.data && memchr(text.data, 0, text.size)) {
        fail(node, "", "a string cannot hold a NUL");
        return NULL;
    }
    return (const char *)text.data;
}

const char *cairn_read_key(const cairn_value_node *node) {
    if (!node || !node->key.data) {
        return NULL;
    }
    const char *key = as_string(node, node->key);
    return key ? key : "";
}

const cairn_value_node *cairn_read_member(const cairn_value_node *map, const char *key) {
    cairn_bytes wanted = cairn_text(key);
    size_t low = 0;
    size_t high = expect(map, CAIRN_NODE_MAP) && key ? map->as.values.count : 0;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const cairn_value_node *node = &map->as.values.nodes[middle];
        int order = cairn_cbor_compare_keys(node->key, wanted);
        if (order == 0) {
            return node;
        }
        if (order < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return NULL;
}

/* ---- Scalars ---- */

bool cairn_read_bool(const cairn_value_node *node, bool fallback) {
    return expect(node, CAIRN_NODE_BOOL) ? node->as.integer != 0 : fallback;
}

int64_t cairn_read_signed(const cairn_value_node *node, int64_t fallback) {
    if (!expect(node, CAIRN_NODE_INTEGER)) {
        return fallback;
    }
    if (node->as.integer > INT64_MAX) {
        fail(node, "the integer is out of range for ", "i64");
        return fallback;
    }
    return node->is_negative ? -1 - (int64_t)node->as.integer : (int64_t)node->as.integer;
}

uint64_t cairn_read_unsigned(const cairn_value_node *node, uint64_t fallback) {
    if (!expect(node, CAIRN_NODE_INTEGER)) {
        return fallback;
    }
    if (node->is_negative) {
        fail(node, "the integer is out of range for ", "u64");
        return fallback;
    }
    return node->as.integer;
}

double cairn_read_number(const cairn_value_node *node, double fallback) {
    cairn_node_kind kind = cairn_read_kind(node);
    if (kind == CAIRN_NODE_INTEGER) {
        return node->is_negative ? -1 - (double)node->as.integer : (double)node->as.integer;
    }
    double special;
    if (kind == CAIRN_NODE_TEXT && cairn_real_named(node->as.bytes, &special)) {
        return special;
    }
    return expect(node, CAIRN_NODE_FLOAT) ? node->as.real : fallback;
}

const char *cairn_read_text(const cairn_value_node *node, const char *fallback) {
    bool is_text = cairn_read_kind(node) == CAIRN_NODE_BYTES || expect(node, CAIRN_NODE_TEXT);
    const char *text = is_text ? as_string(node, node->as.bytes) : NULL;
    return text ? text : fallback;
}

cairn_bytes cairn_read_bytes(const cairn_value_node *node) {
    bool is_bytes = cairn_read_kind(node) == CAIRN_NODE_TEXT || expect(node, CAIRN_NODE_BYTES);
    return is_bytes ? node->as.bytes : (cairn_bytes){0};
}

cairn_entity cairn_read_entity(const cairn_value_node *node) {
    return expect(node, CAIRN_NODE_ENTITY) ? node->as.integer : 0;
}
