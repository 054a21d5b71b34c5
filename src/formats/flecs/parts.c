/* Writing the parts of a dump's nodes. */
#include "formats/flecs/dump.h"

#include "base/buffer.h"
#include "formats/loose/read.h"

/* ---- What Flecs adds by itself ---- */

static bool is_in_instance(const cairn_dump_node *node) {
    while (node && !cairn_dump_has(node, CAIRN_DUMP_IS_A)) {
        node = node->parent;
    }
    return node != NULL;
}

static bool is_implied(const cairn_dump_node *owner, cairn_dump_word trait) {
    bool is_slot = cairn_dump_has(owner, CAIRN_DUMP_SLOT_OF);
    bool is_enum = cairn_dump_has(owner, CAIRN_DUMP_ENUM);
    switch (trait) {
    case CAIRN_DUMP_COMPONENT:
        /* It marks a struct without members. */
        return !cairn_dump_has(owner, CAIRN_DUMP_STRUCT) || cairn_dump_has(owner, CAIRN_DUMP_TYPE);
    case CAIRN_DUMP_SPARSE:
        /* An instance's copy of a slot gets this one of its traits. */
        return is_slot ||
               (!cairn_dump_has(owner, CAIRN_DUMP_COMPONENT) &&
                !cairn_dump_has(owner, CAIRN_DUMP_DONT_FRAGMENT) && is_in_instance(owner->parent));
    case CAIRN_DUMP_DONT_FRAGMENT:
        return is_slot;
    case CAIRN_DUMP_EXCLUSIVE:
        return is_slot || is_enum;
    case CAIRN_DUMP_ONE_OF:
    case CAIRN_DUMP_PAIR_IS_TAG:
        return is_enum;
    case CAIRN_DUMP_SINGLETON:
        return cairn_dump_has(owner, CAIRN_DUMP_MODULE);
    default:
        return false;
    }
}

/* A template brings its `mut` variables, and instances get their own props. */
static bool is_implied_pair(const cairn_dump_part *part) {
    return cairn_dump_is_template(part->owner) &&
           (part->second->word == CAIRN_DUMP_OVERRIDE ||
            (part->first->word == CAIRN_DUMP_WITH && part->second->parent == part->owner));
}

bool cairn_dump_is_kept(const cairn_dump_part *part) {
    const cairn_dump_node *owner = part->owner;
    const cairn_dump_node *first = part->first;
    if (owner->is_hidden || owner->is_built_in) {
        return false;
    }
    /* A C++ module holds its object, which has no reflection. */
    if (first == owner && !part->second && cairn_dump_has(owner, CAIRN_DUMP_MODULE) &&
        part->value && part->value->kind == CAIRN_LOOSE_NULL) {
        return false;
    }
    if (!first->is_built_in) {
        /* A constant may have its own value as a component. */
        return first != owner->parent || part->second ||
               !cairn_dump_has(owner, CAIRN_DUMP_CONSTANT);
    }
    bool is_bookkeeping = first->word && first->word <= CAIRN_DUMP_LAST_BOOKKEEPING;
    bool is_unsaved =
        part->value && first->word != CAIRN_DUMP_COMPONENT && !part->second && !first->was_type;
    return first->was_in_world && !is_bookkeeping && !is_unsaved &&
           !(part->second ? is_implied_pair(part) : is_implied(owner, first->word));
}

/* ---- Values ---- */

typedef struct written {
    const cairn_dump_part *part;
    const cairn_dump_type *type; /* NULL for a tag. */
    size_t start;                /* Of its value in `values`. */
    size_t end;
} written;

typedef struct writer {
    cairn_dump *dump;
    cairn_codec_env env;
    cairn_buffer values;
    CAIRN_ARRAY(cairn_column) columns;
    CAIRN_ARRAY(written) parts; /* One for each column. */
    const cairn_dump_part *at_fault;
} writer;

static cairn_status find_entity(void *context, const cairn_loose *reference, cairn_id *id,
                                cairn_error *error) {
    (void)error;
    cairn_dump *self = context;
    cairn_dump_node *node = NULL;
    CAIRN_TRY(cairn_dump_find_value(self, reference, &node));
    if (node) {
        CAIRN_TRY(cairn_dump_ensure(self, node));
        *id = cairn_host_describe(&self->host, node->entity).id;
    }
    return CAIRN_OK;
}

static cairn_entity entity_of(void *context, const cairn_id *id) {
    const cairn_host *host = context;
    cairn_entity entity = 0;
    (void)host->find_ids(host->world, id, 1, &entity, NULL);
    return entity;
}

static void warn_of_missing_value(cairn_dump *self, cairn_dump_node *node) {
    if (node->type->has_warned || node->is_built_in) {
        return;
    }
    cairn_error warning;
    cairn_error_set(&warning, CAIRN_ERROR_LAYOUT, "the file has no values for it, so %s",
                    node->type->layout ? "they are the default" : "it is read as a tag");
    cairn_dump_warn(self, &warning, node);
    node->type->has_warned = true;
}

static cairn_status read_value(writer *self, const cairn_dump_part *part, cairn_dump_node *node,
                               written *item) {
    static const cairn_loose absent = {.kind = CAIRN_LOOSE_ABSENT};
    cairn_dump *dump = self->dump;
    const cairn_layout *layout = node->type->layout;
    const cairn_loose *value = part->value ? part->value : &absent;
    if (value->kind == CAIRN_LOOSE_NULL && !(layout && cairn_layout_holds_null(layout))) {
        /* A template without props has no values in Flecs either. */
        if (!layout || layout->kind != CAIRN_KIND_STRUCT || layout->member_count) {
            warn_of_missing_value(dump, node);
        }
        value = &absent;
    }
    if (!layout) {
        return CAIRN_OK;
    }
    cairn_loose_reader reader = {.allocator = &dump->host.allocator,
                                 .find_entity = find_entity,
                                 .context = dump,
                                 .error = dump->error};
    item->type = node->type;
    item->start = self->values.size;
    CAIRN_TRY(cairn_loose_read(&reader, layout, value, (cairn_bytes){0}, &self->values));
    item->end = self->values.size;
    cairn_cursor in = cairn_cursor_over(
        cairn_bytes_at(self->values.data + item->start, item->end - item->start), dump->error);
    cairn_codec_check(node->type->codec, &in, &self->env);
    return cairn_cbor_finish(&in);
}

static cairn_status stage(writer *self, const cairn_dump_part *part) {
    cairn_dump *dump = self->dump;
    CAIRN_TRY(cairn_dump_ensure(dump, part->first));
    CAIRN_TRY(part->second ? cairn_dump_ensure(dump, part->second) : CAIRN_OK);
    /* What the file has as a tag may be a type in the world. */
    bool is_plain = !part->second && part->mark == CAIRN_MARK_NONE;
    cairn_dump_node *type = is_plain && part->first->type ? part->first : part->type;
    written item = {.part = part};
    if (type) {
        CAIRN_TRY(cairn_dump_compile(dump, type));
        CAIRN_TRY(read_value(self, part, type, &item));
    }
    cairn_column column = {.part = {part->first->entity, part->second ? part->second->entity : 0},
                           .mark = part->mark,
                           .type = item.type ? type->entity : 0};
    return CAIRN_PUSH(&dump->host.allocator, &self->columns, column) &&
                   CAIRN_PUSH(&dump->host.allocator, &self->parts, item)
               ? CAIRN_OK
               : CAIRN_FAIL_MEMORY(dump->error);
}

static cairn_status fill(void *context, const cairn_batch *batch) {
    writer *self = context;
    cairn_dump *dump = self->dump;
    for (size_t i = 0; i < self->parts.count; i++) {
        const written *item = &self->parts.items[i];
        if (!item->type) {
            continue;
        }
        void *value = cairn_column_value(&batch->columns[i], 0);
        cairn_cursor in = cairn_cursor_over(
            cairn_bytes_at(self->values.data + item->start, item->end - item->start), dump->error);
        self->at_fault = item->part;
        cairn_codec_decode(item->type->codec, &in, &self->env, value);
        CAIRN_TRY(in.status);
        CAIRN_TRY(item->type->validation
                      ? cairn_judge_value(&dump->judge, item->type->validation, self->env.owner,
                                          batch->columns[i].part, value, dump->error)
                      : CAIRN_OK);
    }
    self->at_fault = NULL;
    return CAIRN_OK;
}

/* Traits decide how a part is stored, and rules change a layout, so these go first. */
static bool may_be_trait(const cairn_dump_part *part) {
    return part->first->is_built_in && !part->value && !part->first->type &&
           part->first->word != CAIRN_DUMP_IS_A;
}

static cairn_status write_node(writer *self, cairn_dump_node *node, bool traits) {
    const cairn_host *host = &self->dump->host;
    self->values.size = 0;
    self->columns.count = 0;
    self->parts.count = 0;
    for (const cairn_dump_part *part = node->first_part; part; part = part->next) {
        self->at_fault = part;
        CAIRN_TRY(may_be_trait(part) == traits && cairn_dump_is_kept(part) ? stage(self, part)
                                                                           : CAIRN_OK);
    }
    self->at_fault = NULL;
    if (!self->columns.count) {
        return CAIRN_OK;
    }
    CAIRN_TRY(cairn_dump_ensure(self->dump, node));
    self->env.owner = node->entity;
    return host->write(host->world, &node->entity, 1, self->columns.items, self->columns.count,
                       fill, self, self->dump->error);
}

static cairn_status write_nodes(writer *self, bool traits) {
    cairn_dump *dump = self->dump;
    for (size_t i = 0; i < dump->nodes.count; i++) {
        cairn_dump_node *node = dump->nodes.items[i];
        cairn_status status = write_node(self, node, traits);
        CAIRN_TRY(cairn_dump_blame(dump, dump->error, status, node, self->at_fault));
    }
    return CAIRN_OK;
}

cairn_status cairn_dump_write_parts(cairn_dump *self) {
    const cairn_allocator *allocator = &self->host.allocator;
    writer pass = {.dump = self,
                   .env = {.entity_of = entity_of, .context = &self->host, .allocator = allocator},
                   .values.allocator = *allocator};
    cairn_status status = write_nodes(&pass, true);
    status = status == CAIRN_OK ? write_nodes(&pass, false) : status;
    cairn_buffer_free(&pass.values);
    cairn_deallocate(allocator, pass.columns.items);
    cairn_deallocate(allocator, pass.parts.items);
    return status;
}
