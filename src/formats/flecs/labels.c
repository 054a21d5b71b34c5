/* The labels of tags, pairs and components.
 *
 * Without `full_paths`, Flecs writes only an entity's doc name or name there, and the file does not
 * say that it did. */
#include "formats/flecs/dump.h"

#include "base/bytes.h"
#include "base/hash.h"
#include "schema/scalar.h"

static bool take_prefix(cairn_bytes *text, const char *prefix) {
    size_t size = strlen(prefix);
    bool has_prefix = text->size >= size && memcmp(text->data, prefix, size) == 0;
    *text = has_prefix ? cairn_bytes_at(text->data + size, text->size - size) : *text;
    return has_prefix;
}

/* ---- Short names ---- */

void cairn_dump_note_naming(cairn_dump *self, cairn_bytes label) {
    static const char *const telling[] = {"IsA",    "ChildOf",  "OnInstantiate",  "Component",
                                          "Prefab", "Disabled", "OrderedChildren"};
    if (self->naming == CAIRN_DUMP_FULL_PATHS) {
        return;
    }
    bool is_short = take_prefix(&label, "(Identifier,") || take_prefix(&label, "(Description,") ||
                    take_prefix(&label, "(constant,");
    for (size_t i = 0; i < CAIRN_COUNT(telling); i++) {
        is_short |= cairn_bytes_equal(label, cairn_text(telling[i]));
    }
    if (take_prefix(&label, "flecs.")) {
        self->naming = CAIRN_DUMP_FULL_PATHS;
    } else if (is_short) {
        self->naming = CAIRN_DUMP_SHORT;
    }
}

static cairn_bytes short_name(const cairn_dump_node *node) {
    return node->label.size ? node->label : node->name;
}

static cairn_status index_names(cairn_dump *self) {
    CAIRN_TRY(cairn_dump_add_world(self));
    for (size_t i = 0; i < self->nodes.count; i++) {
        if (!cairn_index_add(&self->host.allocator, &self->nodes_by_name,
                             cairn_hash_bytes(0, short_name(self->nodes.items[i])), (uint32_t)i)) {
            return CAIRN_FAIL_MEMORY(self->error);
        }
    }
    return CAIRN_OK;
}

/* Higher is likelier, and zero is out of the question. */
static int likelihood(const cairn_dump *self, const cairn_dump_node *node,
                      const cairn_dump_node *within) {
    if (self->naming != CAIRN_DUMP_SHORT) {
        return node->type && node->entity && !node->is_built_in;
    }
    if (within && node->parent == within) {
        return 5;
    }
    if (node->is_built_in) {
        return node->word ? 3 : 1;
    }
    bool is_field = node->parent && node->parent->type;
    return !is_field && (node->is_listed || node->entity) ? 2 + (2 * !node->parent) : 0;
}

/* Leaves NULL unless one node is likelier than all others. */
static cairn_status find_short(cairn_dump *self, cairn_bytes name, const cairn_dump_node *within,
                               cairn_dump_node **found) {
    enum {
        MOST_COMPARED = 64 /* So that many namesakes cost no more than a few. */
    };
    CAIRN_TRY(self->nodes_by_name.count ? CAIRN_OK : index_names(self));
    cairn_index_search search = cairn_index_find(&self->nodes_by_name, cairn_hash_bytes(0, name));
    int best = 0;
    size_t compared = 0;
    for (uint32_t item;
         compared++ < MOST_COMPARED && cairn_index_next(&self->nodes_by_name, &search, &item);) {
        cairn_dump_node *node = self->nodes.items[item];
        int score = cairn_bytes_equal(short_name(node), name) ? likelihood(self, node, within) : 0;
        if (score && score >= best) {
            *found = score > best ? node : NULL;
            best = score;
        }
    }
    return CAIRN_OK;
}

cairn_status cairn_dump_find_end(cairn_dump *self, cairn_bytes label, const cairn_dump_node *within,
                                 cairn_dump_node **node) {
    *node = NULL;
    if (self->naming == CAIRN_DUMP_SHORT ||
        (self->naming == CAIRN_DUMP_MAYBE_SHORT && !cairn_dump_knows(self, label))) {
        CAIRN_TRY(label.size ? find_short(self, label, within, node) : CAIRN_OK);
    }
    return *node ? CAIRN_OK : cairn_dump_find(self, label, node);
}

/* ---- Pairs ---- */

/* A name may have commas, as those of C++ templates do. The pair's is the first outside brackets,
 * unless another has a known entity before it and that one has not. */
static size_t find_comma(cairn_dump *self, cairn_bytes inside) {
    enum {
        MOST_TRIED = 16
    };
    size_t found = SIZE_MAX;
    size_t tried = 0;
    int depth = 0;
    for (size_t i = 0; i < inside.size && tried < MOST_TRIED; i++) {
        uint8_t byte = inside.data[i];
        depth += (byte == '<' || byte == '(') - (byte == '>' || byte == ')');
        if (byte != ',') {
            continue;
        }
        bool is_last = !memchr(inside.data + i + 1, ',', inside.size - i - 1);
        if ((is_last && found == SIZE_MAX) ||
            cairn_dump_knows(self, cairn_bytes_at(inside.data, i))) {
            return i;
        }
        found = found == SIZE_MAX && !depth ? i : found;
        tried++;
    }
    return found;
}

cairn_status cairn_dump_read_label(cairn_dump *self, cairn_bytes label, cairn_dump_part *part) {
    part->first = NULL;
    part->second = NULL;
    part->mark = take_prefix(&label, "auto_override|") ? CAIRN_MARK_OVERRIDE : CAIRN_MARK_NONE;
    if (take_prefix(&label, "toggle|")) {
        if (!self->has_warned_of_toggles) {
            cairn_error warning;
            cairn_error_set(&warning, CAIRN_ERROR_FORMAT,
                            "the file does not say which toggles are off, so all are read as on");
            cairn_dump_warn(self, &warning, NULL);
        }
        self->has_warned_of_toggles = true;
        return CAIRN_OK;
    }
    bool is_bracketed = label.size > 2 && label.data[0] == '(' && label.data[label.size - 1] == ')';
    cairn_bytes inside = is_bracketed ? cairn_bytes_at(label.data + 1, label.size - 2) : label;
    size_t comma = is_bracketed ? find_comma(self, inside) : SIZE_MAX;
    if (comma == SIZE_MAX) {
        return cairn_dump_find_end(self, label, NULL, &part->first);
    }
    CAIRN_TRY(cairn_dump_find_end(self, cairn_bytes_at(inside.data, comma), NULL, &part->first));
    cairn_bytes target = cairn_bytes_at(inside.data + comma + 1, inside.size - comma - 1);
    CAIRN_TRY(cairn_dump_find_end(self, target, part->first, &part->second));
    part->first = part->second ? part->first : NULL;
    return CAIRN_OK;
}
