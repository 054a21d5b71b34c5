/* Running a draft in a scratch world, to learn which entities it gets wrong. */
#include "cairn/script.h"
#include "host/path.h"
#include "schema/record.h"
#include "script/write/writer.h"

typedef struct trial {
    cairn_script_writer *writer;
    cairn_model *wanted;
    cairn_model got;
    cairn_buffer encoded;
    uint32_t first_wrong;
    bool differs;
} trial;

/* ---- Comparing ---- */

static bool is_same_node(const trial *self, uint32_t wanted, uint32_t got) {
    return cairn_id_equal(&cairn_model_at(self->wanted, wanted)->id,
                          &cairn_model_at(&self->got, got)->id);
}

static bool is_encoded_alike(trial *self) {
    cairn_buffer *wanted = &self->writer->encoded;
    bool is_alike =
        cairn_model_got_memory(self->wanted, !wanted->failed && !self->encoded.failed) &&
        cairn_bytes_equal(cairn_buffer_bytes(wanted), cairn_buffer_bytes(&self->encoded));
    wanted->size = self->encoded.size = 0;
    return is_alike;
}

static bool has_same_layout(trial *self, const cairn_layout *wanted, const cairn_layout *got) {
    if (!wanted || !got) {
        return wanted == got;
    }
    cairn_layout_write_record(wanted, &self->writer->encoded);
    cairn_layout_write_record(got, &self->encoded);
    return is_encoded_alike(self);
}

static bool has_same_parts(trial *self, uint32_t wanted, uint32_t got) {
    size_t count = cairn_model_at(self->wanted, wanted)->part_count;
    bool is_same = count == cairn_model_at(&self->got, got)->part_count;
    for (size_t i = 0; is_same && i < count; i++) {
        const cairn_model_part *a = cairn_model_part_at(self->wanted, wanted, i);
        const cairn_model_part *b = cairn_model_part_at(&self->got, got, i);
        is_same = a->section == b->section && is_same_node(self, a->first, b->first) &&
                  is_same_node(self, a->second, b->second) && is_same_node(self, a->type, b->type);
        if (is_same && a->type) {
            cairn_model_encode(self->wanted, wanted, a, NULL, &self->writer->encoded);
            cairn_model_encode(&self->got, got, b, NULL, &self->encoded);
            is_same = is_encoded_alike(self);
        }
    }
    return is_same;
}

static bool is_alike(trial *self, uint32_t wanted, uint32_t got) {
    const cairn_model_node *a = cairn_model_at(self->wanted, wanted);
    const cairn_model_node *b = cairn_model_at(&self->got, got);
    return a->role == b->role && cairn_bytes_equal(cairn_text(a->name), cairn_text(b->name)) &&
           is_same_node(self, a->parent, b->parent) &&
           has_same_layout(self, a->layout, b->layout) && has_same_parts(self, wanted, got);
}

/* The number in `to` of a node of `from`, or zero. */
static uint32_t translate(const cairn_model *from, uint32_t node, const cairn_model *to) {
    const cairn_id *id = &cairn_model_at(from, node)->id;
    return node < to->nodes.count && cairn_id_equal(id, &cairn_model_at(to, node)->id)
               ? node
               : cairn_model_find_id(to, id);
}

static bool has_same_order(const trial *self, uint32_t wanted) {
    uint32_t previous = 0;
    CAIRN_EACH_CHILD(self->wanted, child, wanted) {
        uint32_t got = translate(self->wanted, child, &self->got);
        if (got && cairn_model_at(self->wanted, child)->keeps_place) {
            if (got < previous) {
                return false;
            }
            previous = got;
        }
    }
    return true;
}

/* ---- Blaming ---- */

static void blame(trial *self, uint32_t node, uint32_t remedy) {
    cairn_writer_flag(self->writer, node, remedy | CAIRN_PLAN_TROUBLED);
    self->first_wrong = self->first_wrong ? self->first_wrong : node;
    self->differs = true;
}

/* A pair may have come as the mirror of one that its target has. */
static void blame_mirrors(trial *self, uint32_t wanted, uint32_t got) {
    for (size_t i = 0; i < cairn_model_at(&self->got, got)->part_count; i++) {
        const cairn_model_part *part = cairn_model_part_at(&self->got, got, i);
        uint32_t target = translate(&self->got, part->second, self->wanted);
        cairn_model_part mirror = {.section = part->section,
                                   .first = translate(&self->got, part->first, self->wanted),
                                   .second = wanted};
        if (target && cairn_model_find_part(self->wanted, target, mirror)) {
            blame(self, target, CAIRN_PLAN_LITERAL);
        }
    }
}

/* Only a child that the script can name is sure to be made in its turn. */
static void blame_order(trial *self, uint32_t parent) {
    blame(self, parent, cairn_model_at(self->wanted, parent)->has_bases ? CAIRN_PLAN_LITERAL : 0);
    CAIRN_EACH_CHILD(self->wanted, child, parent) {
        if (!cairn_model_at(self->wanted, child)->name) {
            cairn_writer_flag(self->writer, child, CAIRN_PLAN_PINNED);
        }
    }
}

/* Returns the next node to judge: all below one that is missing is missing for the same reason. */
static uint32_t judge(trial *self, uint32_t node) {
    const cairn_model_node *at = cairn_model_at(self->wanted, node);
    uint32_t got = translate(self->wanted, node, &self->got);
    if (!got) {
        blame(self, node, at->role == CAIRN_MODEL_CONTENT ? CAIRN_PLAN_PINNED : 0);
        return at->role == CAIRN_MODEL_CONTENT ? at->end : node + 1;
    }
    if (!is_alike(self, node, got)) {
        blame(self, node, CAIRN_PLAN_LITERAL);
        blame_mirrors(self, node, got);
    }
    if (at->is_ordered && !has_same_order(self, node)) {
        blame_order(self, node);
    }
    return node + 1;
}

static void judge_extras(trial *self) {
    for (uint32_t node = 1; node < self->got.nodes.count; node++) {
        if (!translate(&self->got, node, self->wanted)) {
            const cairn_model_node *extra = cairn_model_at(&self->got, node);
            uint32_t parent = translate(&self->got, extra->parent, self->wanted);
            blame(self, extra->role == CAIRN_MODEL_CONTENT ? parent : 0, 0);
        }
    }
}

/* Instances and prefabs give parts and children to all that lies below them. */
static void blame_ancestors(cairn_script_writer *writer) {
    for (uint32_t node = (uint32_t)writer->model.nodes.count - 1; node; node--) {
        const cairn_model_node *at = cairn_writer_node(writer, node);
        if (cairn_writer_is(writer, node, CAIRN_PLAN_TROUBLED)) {
            cairn_writer_flag(writer, node,
                              at->has_bases || at->is_prefab ? CAIRN_PLAN_LITERAL : 0);
            cairn_writer_flag(writer, at->parent, CAIRN_PLAN_TROUBLED);
        }
    }
}

static cairn_status compare(trial *self, cairn_world *world) {
    cairn_model *wanted = self->wanted;
    CAIRN_TRY(cairn_model_build(&self->got, cairn_world_host(world), NULL, wanted->error));
    self->writer->encoded.size = 0;
    for (uint32_t node = 1; node < wanted->nodes.count;) {
        node = judge(self, node);
    }
    judge_extras(self);
    CAIRN_TRY(wanted->status);
    CAIRN_TRY(self->got.status);
    if (!self->differs) {
        return CAIRN_OK;
    }
    blame_ancestors(self->writer);
    cairn_error_set(wanted->error, CAIRN_ERROR_SCRIPT, "it would come back differently");
    if (self->first_wrong) {
        cairn_error_in_host_entity(wanted->error, &wanted->host,
                                   cairn_model_at(wanted, self->first_wrong)->entity);
    }
    return CAIRN_ERROR_SCRIPT;
}

cairn_status cairn_writer_try(cairn_script_writer *writer, bool *has_run) {
    cairn_model *model = &writer->model;
    cairn_world *world = NULL;
    CAIRN_TRY(cairn_world_new(&CAIRN_DESC(cairn_world_desc, .allocator = model->host.allocator,
                                          .id_seed = CAIRN_SCRATCH_SEED),
                              &world, model->error));
    cairn_script_desc script =
        CAIRN_DESC(cairn_script_desc, .name = "the written script",
                   .code = (const char *)writer->text.data, .code_size = writer->text.size);
    cairn_status status = cairn_script_run(world, &script, model->error);
    *has_run = status == CAIRN_OK;
    if (*has_run) {
        trial self = {
            .writer = writer, .wanted = model, .encoded.allocator = model->host.allocator};
        status = compare(&self, world);
        cairn_buffer_free(&self.encoded);
        cairn_model_free(&self.got);
    }
    cairn_world_free(world);
    return status;
}
