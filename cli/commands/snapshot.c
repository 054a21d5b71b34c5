/* cairn snapshot: from sources to a root, and to a file. */
#include "command.h"
#include "output.h"
#include "source.h"

#include <stdlib.h>

static bool is_at_or_below(const cairn_world *world, cairn_entity entity, cairn_entity top) {
    while (entity && entity != top) {
        entity = cairn_entity_parent(world, entity);
    }
    return entity != 0;
}

/* Whether any content lies at or below `top`, or else owns `tag`. In doubt, it does. */
static bool has_content(cairn_world *world, cairn_entity top, cairn_entity tag) {
    const cairn_host *host = cairn_world_host(world);
    size_t count = host->entities(host->world, NULL, 0);
    cairn_entity *entities = calloc(count, sizeof *entities);
    bool is_found = !entities;
    count = entities ? host->entities(host->world, entities, count) : 0;
    for (size_t i = 0; i < count && !is_found; i++) {
        cairn_entity_info info;
        host->describe(host->world, &entities[i], 1, &info);
        is_found =
            info.origin == CAIRN_ORIGIN_CONTENT &&
            (top ? is_at_or_below(world, entities[i], top) : cairn_has(world, entities[i], tag));
    }
    free(entities);
    return is_found;
}

static void warn_of_empty_choices(cairn_world *world, const cairn_selection *selection,
                                  const char *tag) {
    for (size_t i = 0; i < selection->root_count; i++) {
        cairn_entity top = 0;
        if (cairn_path_find(cairn_world_host(world), selection->roots[i], &top, NULL) == CAIRN_OK &&
            !has_content(world, top, 0)) {
            report("warning: --root %s takes nothing, since it is built in or comes from --with",
                   selection->roots[i]);
        }
    }
    if (tag && !has_content(world, 0, selection->tag)) {
        report("warning: --tagged %s takes nothing: no entity has it, outside of pairs", tag);
    }
}

static outcome run(const arguments *given) {
    output target;
    if (!output_choose(&target, given)) {
        return OUTCOME_ERROR;
    }
    cairn_world *world = source_load_arguments(given);
    cairn_selection selection;
    bool ok = world && source_select(world, given, &selection) &&
              output_save(&target, cairn_world_host(world), &selection);
    if (ok) {
        warn_of_empty_choices(world, &selection, arguments_value(given, OPTION_TAGGED));
    }
    cairn_world_free(world);
    return ok ? OUTCOME_OK : OUTCOME_ERROR;
}

const command snapshot_command = {
    .name = "snapshot",
    .usage = "SOURCE... [-o OUT] [--root PATH]... [--tagged TAG]",
    .summary = "print a world's root CID, and save or convert it",
    .details = "Loads the sources in order into one world and prints its root CID. With -o it\n"
               "also saves the world, in the format of the extension: .cairn, .car, .cbor,\n"
               ".json, .toml or .flecs. With -o - the file goes to standard output and the CID\n"
               "to standard error.",
    .example = "cairn snapshot scene.flecs --with types.flecs -o scene.car",
    .options = TAKES(OPTION_OUTPUT) | TAKES(OPTION_FORCE) | TAKES(OPTION_WITH) |
               TAKES(OPTION_STRICT) | TAKES(OPTION_ROOT) | TAKES(OPTION_TAGGED) |
               TAKES(OPTION_FORMAT),
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .run = run};
