/* Deciding which entities a script must give ids, or may leave for instantiation to make. */
#include "host/identity.h"
#include "script/write/writer.h"

/* ---- What follows from the world alone ---- */

static bool has_default(const cairn_layout *layout) {
    if (!layout) {
        return false;
    }
    bool is_found = layout->saved_default.size != 0;
    for (size_t i = 0; i < layout->member_count && !is_found; i++) {
        is_found = has_default(layout->members[i].layout);
    }
    return is_found || has_default(layout->key) || has_default(layout->element);
}

static bool is_known(cairn_script_writer *writer, uint32_t node) {
    const cairn_host *blank = cairn_world_host(writer->blank);
    const cairn_model_node *at = cairn_writer_node(writer, node);
    cairn_entity *found = &writer->plans[node].built_in;
    return at->is_built_in &&
           cairn_model_check(&writer->model, blank->find_ids(blank->world, &at->id, 1, found,
                                                             writer->model.error)) &&
           *found;
}

static bool is_implied(const cairn_model *model, const cairn_model_node *node) {
    if (node->role == CAIRN_MODEL_CONTENT || node->layout || node->part_count) {
        return false;
    }
    const cairn_model_name *name =
        cairn_model_find_name(model, node->parent, cairn_text(node->name));
    return name && name->is_field;
}

static void survey_node(cairn_script_writer *writer, const cairn_sha256_kernel *kernel,
                        uint32_t node) {
    const cairn_model_node *at = cairn_writer_node(writer, node);
    if (is_known(writer, node)) {
        cairn_writer_flag(writer, node, CAIRN_PLAN_KNOWN);
        return;
    }
    if (at->name) {
        cairn_id derived = cairn_id_derive_from(kernel, &cairn_writer_node(writer, at->parent)->id,
                                                CAIRN_ID_FROM_NAME, cairn_text(at->name), 0);
        cairn_writer_flag(writer, node, cairn_id_equal(&derived, &at->id) ? 0 : CAIRN_PLAN_ODD_ID);
    }
    cairn_writer_flag(writer, node, is_implied(&writer->model, at) ? CAIRN_PLAN_IMPLIED : 0);
    cairn_writer_flag(writer, node, at->layout ? CAIRN_PLAN_VOCABULARY : 0);
    cairn_writer_flag(writer, node, has_default(at->layout) ? CAIRN_PLAN_HAS_DEFAULT : 0);
}

bool cairn_writer_is_trait(const cairn_script_writer *writer, const cairn_model_part *part) {
    const cairn_model *model = &writer->model;
    return (part->section == CAIRN_MODEL_TAG || part->section == CAIRN_MODEL_PAIR) &&
           cairn_writer_is(writer, part->first, CAIRN_PLAN_KNOWN) &&
           !cairn_model_is(model, part->first, CAIRN_MODEL_PREFAB) &&
           !cairn_model_is(model, part->first, CAIRN_MODEL_SLOT_OF);
}

static bool has_traits(const cairn_script_writer *writer, uint32_t node) {
    for (size_t i = 0; i < cairn_writer_node(writer, node)->part_count; i++) {
        if (cairn_writer_is_trait(writer, cairn_model_part_at(&writer->model, node, i))) {
            return true;
        }
    }
    return false;
}

void cairn_writer_survey(cairn_script_writer *writer) {
    const cairn_model *model = &writer->model;
    const cairn_sha256_kernel *kernel = cairn_sha256_select();
    for (uint32_t node = 1; node < model->nodes.count; node++) {
        survey_node(writer, kernel, node);
    }
    for (size_t i = 0; i < model->parts.count; i++) {
        uint32_t used = model->parts.items[i].first;
        if (!cairn_writer_is(writer, used, CAIRN_PLAN_PREPARED)) {
            cairn_writer_flag(writer, used, CAIRN_PLAN_PREPARED);
            cairn_writer_flag(writer, used, has_traits(writer, used) ? CAIRN_PLAN_VOCABULARY : 0);
        }
    }
    for (size_t i = 0; i < model->references.count; i++) {
        uint32_t named = model->references.items[i];
        cairn_writer_flag(writer, named,
                          cairn_model_at(model, named)->name ? 0 : CAIRN_PLAN_PINNED);
    }
}

/* ---- Instances ---- */

/* What instantiation would make of a prefab's child below `parent`. Zero if the world lacks it, or
 * if it is unnamed and the script has more to say about it. */
static uint32_t find_counterpart(const cairn_script_writer *writer, uint32_t parent,
                                 uint32_t original) {
    const cairn_model *model = &writer->model;
    const cairn_model_node *source = cairn_model_at(model, original);
    if (source->name) {
        const cairn_model_name *name =
            cairn_model_find_name(model, parent, cairn_text(source->name));
        return name ? name->node : 0;
    }
    cairn_id id =
        cairn_id_derive_from(cairn_sha256_select(), &cairn_model_at(model, parent)->id,
                             CAIRN_ID_FROM_PREFAB, cairn_bytes_at(&source->id, sizeof id), 0);
    uint32_t copy = cairn_model_find_id(model, &id);
    const cairn_model_node *found = cairn_model_at(model, copy);
    bool fits = !found->name && found->parent == parent && found->role == CAIRN_MODEL_CONTENT;
    return fits && !cairn_writer_is(writer, copy, CAIRN_PLAN_REOPENED) ? copy : 0;
}

/* Whether all the prefab's children have counterparts, which get those of `flags` that apply. */
static bool match_children(cairn_script_writer *writer, uint32_t instance, uint32_t prefab,
                           uint32_t flags) {
    CAIRN_EACH_CHILD(&writer->model, original, prefab) {
        uint32_t copy = find_counterpart(writer, instance, original);
        if (!copy || !match_children(writer, copy, original, flags)) {
            return false;
        }
        bool is_named = cairn_writer_node(writer, copy)->name != NULL;
        cairn_writer_flag(writer, copy, is_named ? flags & CAIRN_PLAN_COUNTERPART : flags);
    }
    return true;
}

static bool match_bases(cairn_script_writer *writer, uint32_t instance, uint32_t flags) {
    bool are_matched = true;
    for (size_t i = 0; i < cairn_writer_node(writer, instance)->part_count; i++) {
        const cairn_model_part *part = cairn_model_part_at(&writer->model, instance, i);
        if (part->section == CAIRN_MODEL_BASE &&
            cairn_writer_node(writer, part->second)->is_prefab) {
            are_matched &= match_children(writer, instance, part->second, flags);
        }
    }
    return are_matched;
}

/* A counterpart mostly gets its bases with its original's parts, and they make nothing again. */
static void plan_instance(cairn_script_writer *writer, uint32_t instance) {
    if (cairn_writer_is(writer, instance, CAIRN_PLAN_COUNTERPART) ||
        match_bases(writer, instance, 0)) {
        (void)match_bases(writer, instance, CAIRN_PLAN_COUNTERPART | CAIRN_PLAN_COPY);
    } else {
        cairn_writer_flag(writer, instance, CAIRN_PLAN_LITERAL);
    }
}

/* ---- Ids ---- */

static void spread_reopened(cairn_script_writer *writer) {
    for (uint32_t node = (uint32_t)writer->model.nodes.count - 1; node; node--) {
        if (cairn_writer_is(writer, node,
                            CAIRN_PLAN_PINNED | CAIRN_PLAN_VOCABULARY | CAIRN_PLAN_REOPENED)) {
            cairn_writer_flag(writer, node, CAIRN_PLAN_REOPENED);
            cairn_writer_flag(writer, cairn_writer_node(writer, node)->parent, CAIRN_PLAN_REOPENED);
        }
    }
}

static void find_islands(cairn_script_writer *writer) {
    for (uint32_t node = 1; node < writer->model.nodes.count; node++) {
        const cairn_model_node *at = cairn_writer_node(writer, node);
        uint32_t reasons = at->name ? CAIRN_PLAN_PINNED | CAIRN_PLAN_ODD_ID : CAIRN_PLAN_REOPENED;
        bool is_stated = cairn_writer_is(writer, node, reasons);
        writer->plans[node].island =
            at->name || is_stated ? writer->plans[at->parent].island : node;
        if (is_stated) {
            cairn_writer_flag(writer, node, CAIRN_PLAN_STATED);
        } else if (!at->name || cairn_writer_is(writer, at->parent, CAIRN_PLAN_UNSETTLED)) {
            cairn_writer_flag(writer, node, CAIRN_PLAN_UNSETTLED);
        }
    }
}

static void state_underived_ids(cairn_script_writer *writer) {
    cairn_writer_derive_islands(writer);
    for (uint32_t node = 1; node < writer->model.nodes.count; node++) {
        if (cairn_writer_is_island(writer, node) &&
            !cairn_writer_is(writer, node, CAIRN_PLAN_DERIVES | CAIRN_PLAN_COPY)) {
            cairn_writer_flag(writer, node, CAIRN_PLAN_REOPENED);
        }
    }
    spread_reopened(writer);
    find_islands(writer);
}

/* ---- Order ---- */

static void find_blocked_children(cairn_script_writer *writer, uint32_t parent) {
    uint32_t flag = 0;
    CAIRN_EACH_CHILD(&writer->model, child, parent) {
        cairn_writer_flag(writer, child, cairn_writer_node(writer, child)->keeps_place ? flag : 0);
        if (cairn_writer_is_island(writer, child) &&
            !cairn_writer_is(writer, child, CAIRN_PLAN_COPY)) {
            flag = CAIRN_PLAN_BLOCKED;
        }
    }
}

static void find_early_in_island(cairn_script_writer *writer, uint32_t node) {
    const cairn_model *model = &writer->model;
    for (size_t i = 0; i < cairn_model_at(model, node)->part_count; i++) {
        const cairn_model_part *part = cairn_model_part_at(model, node, i);
        for (size_t at = part->first_reference; at < part->reference_end; at++) {
            uint32_t named = model->references.items[at];
            if (named >= cairn_model_at(model, node)->end &&
                cairn_model_contains(model, writer->plans[named].island, node)) {
                cairn_writer_flag(writer, named, CAIRN_PLAN_EARLY);
            }
        }
    }
}

void cairn_writer_plan(cairn_script_writer *writer) {
    uint32_t count = (uint32_t)writer->model.nodes.count;
    for (uint32_t node = 0; node < count; node++) {
        writer->plans[node].flags &= CAIRN_PLAN_LASTING;
        writer->plans[node].next_child = node + 1;
    }
    spread_reopened(writer);
    for (uint32_t node = 1; node < count; node++) {
        if (cairn_writer_node(writer, node)->has_bases &&
            !cairn_writer_is(writer, node, CAIRN_PLAN_LITERAL)) {
            plan_instance(writer, node);
        }
    }
    find_islands(writer);
    state_underived_ids(writer);
    for (uint32_t node = 1; node < count; node++) {
        if (cairn_writer_node(writer, node)->is_ordered) {
            find_blocked_children(writer, node);
        }
        if (writer->plans[node].island) {
            find_early_in_island(writer, node);
        }
    }
}
