/* Writing the reference blocks: the definitions, which may use more, then the outside entities.
 *
 * All of them are written whenever any may have changed. They are few, and seldom do. */
#include "host/path.h"
#include "schema/layout.h"
#include "schema/record.h"
#include "snapshot/track/exclusions.h"
#include "snapshot/track/family.h"
#include "snapshot/track/lane.h"
#include "snapshot/track/uses.h"

typedef struct reference_pass {
    cairn_tracker *tracker;
    cairn_arena digests;
    cairn_number_list definitions;
    CAIRN_ARRAY(cairn_reference) written;
    cairn_buffer path;
    cairn_buffer ids;
    cairn_buffer order;
    uint32_t node; /* The definition whose parts are being read. */
} reference_pass;

/* A path depends on every ancestor, so they are consulted too. */
static void consult(cairn_tracker *tracker, uint32_t node) {
    for (; node && !cairn_node_is(tracker, node, CAIRN_NODE_CONSULTED);
         node = cairn_node_at(tracker, node)->parent) {
        if (CAIRN_TRACKER_PUSH(tracker, &tracker->outline.consulted, node)) {
            cairn_node_flag(tracker, node, CAIRN_NODE_CONSULTED, true);
        }
    }
}

static void mention(cairn_tracker *tracker, uint32_t node) {
    consult(tracker, node);
    for (; node && !cairn_node_is(tracker, node, CAIRN_NODE_SELECTED | CAIRN_NODE_MENTIONED);
         node = cairn_node_at(tracker, node)->parent) {
        cairn_node_flag(tracker, node, CAIRN_NODE_MENTIONED, true);
    }
}

static void define(reference_pass *pass, uint32_t node) {
    if (node && !cairn_node_is(pass->tracker, node, CAIRN_NODE_DEFINED)) {
        cairn_node_flag(pass->tracker, node, CAIRN_NODE_DEFINED, true);
        mention(pass->tracker, node);
        (void)CAIRN_TRACKER_PUSH(pass->tracker, &pass->definitions, node);
    }
}

static void write_reference(reference_pass *pass, uint32_t node, cairn_row row, cairn_bytes order) {
    cairn_tracker *tracker = pass->tracker;
    cairn_lane *lane = tracker->lanes;
    cairn_node entity = *cairn_node_at(tracker, node);
    cairn_id parent = *cairn_node_id(cairn_node_at(tracker, entity.parent));
    const cairn_saved_type *type = cairn_node_detail_of(tracker, node)->type;
    cairn_digest *digest = cairn_arena_allocate(&pass->digests, 1, sizeof *digest);
    pass->path.size = 0;
    if (!cairn_tracker_got_memory(tracker, digest != NULL) ||
        !CAIRN_TRACKER_PUSH(tracker, &pass->written,
                            (cairn_reference){*cairn_node_id(&entity), digest}) ||
        !cairn_tracker_check(tracker, cairn_path_write(&tracker->host, entity.entity, &pass->path,
                                                       tracker->error))) {
        return;
    }
    cairn_entity_block block = {
        .parent = entity.parent ? &parent : NULL,
        .layout = type && cairn_node_is(tracker, node, CAIRN_NODE_DEFINED) ? &type->hash : NULL,
        .path = cairn_buffer_bytes(&pass->path),
        .order = order};
    cairn_lane_write_block(lane, node, row, &block, digest);
    for (size_t i = 0; i < lane->sightings.count; i++) {
        const cairn_sighting *seen = &lane->sightings.items[i];
        (seen->is_mention ? mention : consult)(tracker,
                                               cairn_node_for_index(tracker, seen->entity));
    }
    lane->sightings.count = 0;
}

static void write_bare_reference(reference_pass *pass, uint32_t node) {
    write_reference(pass, node, (cairn_row){.plan = &(cairn_plan){0}}, (cairn_bytes){0});
}

static void define_children(reference_pass *pass, cairn_entity parent) {
    cairn_tracker *tracker = pass->tracker;
    tracker->entities.count = 0;
    (void)cairn_tracker_check(
        tracker,
        cairn_host_append_children(&tracker->host, parent, &tracker->entities, tracker->error));
    for (size_t i = 0; i < tracker->entities.count; i++) {
        cairn_entity child = tracker->entities.items[i];
        cairn_entity_info info = cairn_host_describe(&tracker->host, child);
        uint32_t node =
            cairn_entity_is_implied(tracker, child, &info) ? 0 : cairn_node_find(tracker, child);
        if (cairn_node_is(tracker, node, CAIRN_NODE_SELECTED)) {
            consult(tracker, node);
        } else {
            define(pass, node);
        }
    }
}

static cairn_status write_with_parts(void *context, const cairn_batch *batch) {
    reference_pass *pass = context;
    cairn_tracker *tracker = pass->tracker;
    uint32_t number = cairn_plan_find(tracker, batch, 0);
    CAIRN_TRY(tracker->outline.status);
    const cairn_plan *plan = cairn_plan_at(tracker, number);
    for (size_t i = 0; i < plan->term_count; i++) {
        mention(tracker, plan->terms[i].node);
        define(pass, plan->terms[i].is_definition ? plan->terms[i].node : 0);
    }
    pass->ids.size = 0;
    bool is_type = cairn_node_detail_of(tracker, pass->node)->type != NULL;
    if (is_type || plan->is_prefab) {
        define_children(pass, *batch->entities);
        if (plan->is_ordered && !is_type) {
            cairn_family_list_order(tracker, pass->node, CAIRN_NODE_DEFINED, &pass->ids);
        }
    }
    CAIRN_TRY(tracker->outline.status);
    CAIRN_TRY(cairn_order_compose(&tracker->lanes->writer, (const cairn_id *)pass->ids.data,
                                  pass->ids.size / sizeof(cairn_id), &pass->order));
    write_reference(pass, pass->node, (cairn_row){plan, batch->columns, 0},
                    cairn_buffer_bytes(&pass->order));
    return tracker->outline.status;
}

static cairn_status define_nested_type(void *context, const cairn_layout *nested) {
    reference_pass *pass = context;
    cairn_tracker *tracker = pass->tracker;
    cairn_entity type = 0;
    if (nested->kind == CAIRN_KIND_RUNTIME) {
        return CAIRN_OK;
    }
    CAIRN_TRY(tracker->host.find_ids(tracker->host.world, &nested->id, 1, &type, tracker->error));
    if (!type) {
        return CAIRN_FAIL(tracker->error, CAIRN_ERROR_LAYOUT,
                          "a layout nests a type that the host does not have");
    }
    define(pass, cairn_node_find(tracker, type));
    return tracker->outline.status;
}

static void write_layout(reference_pass *pass, uint32_t node) {
    cairn_tracker *tracker = pass->tracker;
    const cairn_saved_type *type = cairn_node_type(tracker, node);
    cairn_digest *digest = cairn_arena_allocate(&pass->digests, 1, sizeof *digest);
    if (type && cairn_tracker_got_memory(tracker, digest != NULL) &&
        cairn_tracker_check(tracker,
                            cairn_layout_visit_types(type->layout, define_nested_type, pass))) {
        cairn_layout_write_record(type->layout, &tracker->lanes->writer.pending);
        cairn_block_writer_end(&tracker->lanes->writer, digest);
    }
}

static void write_definition(reference_pass *pass, uint32_t node) {
    cairn_tracker *tracker = pass->tracker;
    cairn_entity entity = cairn_node_at(tracker, node)->entity;
    if (cairn_node_detail_of(tracker, node)->type) {
        write_layout(pass, node);
    }
    pass->node = node;
    if (cairn_node_is(tracker, node, CAIRN_NODE_SELECTED | CAIRN_NODE_BUILT_IN)) {
        write_bare_reference(pass, node);
    } else if (tracker->outline.status == CAIRN_OK) {
        (void)cairn_tracker_check(tracker,
                                  tracker->host.read(tracker->host.world, &entity, 1,
                                                     write_with_parts, pass, tracker->error));
    }
}

static void start_from_content(reference_pass *pass) {
    cairn_tracker *tracker = pass->tracker;
    cairn_outline *outline = &tracker->outline;
    for (; outline->consulted.count; outline->consulted.count--) {
        cairn_node_flag(tracker, outline->consulted.items[outline->consulted.count - 1],
                        CAIRN_NODE_CONSULTED | CAIRN_NODE_DEFINED | CAIRN_NODE_MENTIONED, false);
    }
    size_t kept = 0;
    for (size_t i = 0; i < outline->wanted.count; i++) {
        uint32_t node = outline->wanted.items[i];
        bool is_wanted = cairn_node_is_wanted(tracker, node);
        cairn_node_flag(tracker, node, CAIRN_NODE_LISTED, is_wanted);
        if (is_wanted) {
            outline->wanted.items[kept++] = node;
            mention(tracker, node);
            define(pass, cairn_node_detail_of(tracker, node)->uses ? node : 0);
        }
    }
    outline->wanted.count = kept;
}

static void write_tree(reference_pass *pass, cairn_digest *tree) {
    cairn_tracker *tracker = pass->tracker;
    if (tracker->outline.status == CAIRN_OK) {
        (void)cairn_tracker_check(tracker, cairn_references_compose(&tracker->lanes->writer,
                                                                    pass->written.items,
                                                                    pass->written.count, tree));
    }
    pass->written.count = 0;
}

void cairn_references_write(cairn_tracker *tracker) {
    cairn_outline *outline = &tracker->outline;
    cairn_buffer empty = {.allocator = tracker->host.allocator};
    reference_pass pass = {.tracker = tracker,
                           .digests.allocator = empty.allocator,
                           .path = empty,
                           .ids = empty,
                           .order = empty};
    start_from_content(&pass);
    for (size_t i = 0; i < pass.definitions.count && outline->status == CAIRN_OK; i++) {
        write_definition(&pass, pass.definitions.items[i]);
    }
    write_tree(&pass, &outline->definitions);
    for (size_t i = 0; i < outline->consulted.count && outline->status == CAIRN_OK; i++) {
        uint32_t node = outline->consulted.items[i];
        if (cairn_node_is(tracker, node, CAIRN_NODE_MENTIONED) &&
            !cairn_node_is(tracker, node, CAIRN_NODE_DEFINED)) {
            write_bare_reference(&pass, node);
        }
    }
    write_tree(&pass, &outline->outside);
    outline->references_are_stale = false;

    cairn_buffer_free(&pass.order);
    cairn_buffer_free(&pass.ids);
    cairn_buffer_free(&pass.path);
    cairn_deallocate(&empty.allocator, pass.written.items);
    cairn_deallocate(&empty.allocator, pass.definitions.items);
    cairn_arena_free(&pass.digests);
}
