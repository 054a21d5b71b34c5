/* Running a script as one transaction. */
#include "cairn/script.h"

#include "base/descriptor.h"
#include "script/draft.h"
#include "script/settle.h"
#include "script/statement.h"

static cairn_status evaluate(cairn_run *run, const cairn_tree *tree) {
    CAIRN_TRY(cairn_run_statements(run, tree->statements));
    cairn_run_release(run, 0);
    CAIRN_TRY(cairn_drafts_declare(run));
    return cairn_ids_settle(run);
}

static cairn_status transact(cairn_run *run, const cairn_tree *tree) {
    CAIRN_TRY_WORLD(run, cairn_world_begin(run->world));
    cairn_status status = evaluate(run, tree);
    /* Values go while their layouts are still in the world. */
    cairn_run_release(run, 0);
    cairn_drafts_free(run);
    cairn_world_end(run->world, status == CAIRN_OK);
    return status;
}

static cairn_status run_tree(cairn_world *world, const cairn_source *source,
                             const cairn_tree *tree) {
    cairn_run run = {0};
    cairn_status status = cairn_run_start(&run, world, source, tree);
    if (status == CAIRN_OK) {
        status = transact(&run, tree);
    }
    cairn_run_finish(&run);
    return status;
}

static cairn_status run_source(cairn_world *world, cairn_source *source) {
    CAIRN_TRY(cairn_source_check(source));
    cairn_arena arena = {.allocator = cairn_world_host(world)->allocator};
    cairn_tree tree;
    cairn_status status = cairn_tree_parse(source, &arena, &tree);
    if (status == CAIRN_OK) {
        status = run_tree(world, source, &tree);
    }
    cairn_arena_free(&arena);
    return status;
}

cairn_status cairn_script_run(cairn_world *world, const cairn_script_desc *desc,
                              cairn_error *error) {
    cairn_script_desc script;
    CAIRN_TRY(CAIRN_READ_DESC(desc, &script, error));
    if (!world || (!script.code && script.code_size)) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "the %s is NULL", world ? "code" : "world");
    }
    cairn_error unwanted;
    cairn_source source = {.name = script.name && *script.name ? script.name : "script",
                           .text = script.code_size ? cairn_bytes_at(script.code, script.code_size)
                                                    : cairn_text(script.code ? script.code : ""),
                           .error = error ? error : &unwanted};
    cairn_status status = run_source(world, &source);
    if (status == CAIRN_OK) {
        return CAIRN_OK;
    }
    cairn_source_locate(&source, 0);
    /* Whatever the world refused, the fault lies in the script. */
    if (status != CAIRN_ERROR_MEMORY && status != CAIRN_ERROR_LIMIT) {
        status = source.error->status = CAIRN_ERROR_SCRIPT;
    }
    return status;
}
