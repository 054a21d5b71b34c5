/* cairn init and cairn commit: putting worlds in a repository. */
#include "chunks.h"
#include "command.h"
#include "merging.h"
#include "repo/repository.h"
#include "repo/stale.h"

#include <stdlib.h>
#include <string.h>

static outcome run_init(const arguments *given) {
    repository self;
    bool ok = repository_open(&self, given->operands.items[0], REPOSITORY_MANAGE, given,
                              &CAIRN_DESC(cairn_repo_desc, .create = true));
    repository_close(&self);
    return ok ? OUTCOME_OK : OUTCOME_ERROR;
}

typedef struct job {
    const arguments *given;
    cairn_world *world;
    cairn_selection selection;
    bool has_script;
    input rules;
    cairn_store *blocks;
    cairn_cid root;
    repository into;
} job;

/* All files are read before the repository is locked, so that others wait only for the commit. */
static bool load(job *self) {
    arguments sources = *self->given;
    sources.operands = (words){sources.operands.items + 1, sources.operands.count - 1};
    const char *rules = arguments_value(&sources, OPTION_RULES);
    inputs files;
    if (inputs_read(&files, &sources) && (!rules || input_read_text(&self->rules, rules))) {
        self->world = source_load(files.prelude, files.sources);
    }
    for (size_t i = 0; i < files.sources.count; i++) {
        self->has_script |= files.sources.items[i].format == &script_format;
    }
    inputs_free(&files);
    self->blocks = self->world ? merging_new_store() : NULL;
    return self->blocks && source_select(self->world, self->given, &self->selection);
}

/* Copies a block of a blob and those that it lists, as far as the sources have them. */
static cairn_status copy_blob_block(const cairn_store *target, const cairn_cid *cid,
                                    cairn_error *error) {
    const cairn_store *from = chunks_store();
    cairn_block block = {.cid = *cid};
    cairn_status status = from->get(from->context, cid, &block.bytes, error);
    if (status != CAIRN_OK) {
        return status == CAIRN_ERROR_NOT_FOUND ? CAIRN_OK : status;
    }
    status = target->put(target->context, &block, 1, error);
    text list = {0};
    text_add_bytes(&list, block.bytes.data, cid->codec == CAIRN_CODEC_RAW ? 0 : block.bytes.size);
    cairn_bytes rest = {(const uint8_t *)list.data, list.size};
    for (cairn_item item; status == CAIRN_OK && cairn_item_read(&rest, &item, NULL) == CAIRN_OK;) {
        if (item.kind == CAIRN_ITEM_LINK) {
            status = copy_blob_block(target, &item.as.link, error);
        }
    }
    text_free(&list);
    return status;
}

static void list_blob(void *list, const cairn_blob *blob, const char *entity,
                      const char *component) {
    (void)entity;
    (void)component;
    text_add_bytes(list, &blob->chunks, sizeof blob->chunks);
}

static bool copy_blobs(job *self) {
    repository *into = &self->into;
    cairn_snapshot *snapshot = NULL;
    text list = {0};
    bool ok =
        repository_succeeded(
            into, cairn_snapshot_new(self->blocks, &self->root, NULL, &snapshot, &into->error)) &&
        repository_succeeded(into, cairn_snapshot_blobs(snapshot, list_blob, &list, &into->error));
    for (size_t at = 0; ok && at < list.size; at += sizeof(cairn_cid)) {
        const cairn_cid *chunks = (const cairn_cid *)(list.data + at);
        ok = repository_succeeded(
            into, copy_blob_block(cairn_repo_blobs(into->repo), chunks, &into->error));
    }
    text_free(&list);
    cairn_snapshot_free(snapshot);
    return ok;
}

static bool has_selection(const job *self) {
    return self->selection.root_count || self->selection.tag;
}

/* Only a first change takes a selection, and a history reads that from its live world. */
static bool open_repository(job *self) {
    const char *word = self->given->operands.items[0];
    if (!repository_open(&self->into, word, REPOSITORY_SIGN, self->given, NULL)) {
        return false;
    }
    if (!has_selection(self) || cairn_repo_describe(self->into.repo)->base.codec) {
        return true;
    }
    repository_close(&self->into);
    return repository_open(&self->into, word, REPOSITORY_SIGN, self->given,
                           &CAIRN_DESC(cairn_repo_desc, .host = cairn_world_host(self->world),
                                       .selection = &self->selection));
}

static bool hash_fixed_selection(job *self, cairn_bytes paths, const cairn_id *tag) {
    const char **roots = (const char **)resize_or_exit(NULL, paths.size, sizeof *roots);
    cairn_selection fixed = CAIRN_DESC(cairn_selection, .roots = roots);
    const cairn_host *host = cairn_world_host(self->world);
    (void)host->find_ids(host->world, tag, 1, &fixed.tag, NULL);
    for (size_t at = 0; at < paths.size; at += strlen(roots[fixed.root_count++]) + 1) {
        roots[fixed.root_count] = (const char *)paths.data + at;
    }
    bool ok = fixed.tag || memcmp(tag, &(cairn_id){{0}}, sizeof *tag) == 0;
    if (!ok) {
        report("the sources lack the tag by which the repository chooses its entities");
    }
    ok = ok && repository_succeeded(&self->into, cairn_root(host, &fixed, self->blocks, &self->root,
                                                            &self->into.error));
    free((void *)roots);
    return ok;
}

static bool hash_selection(job *self) {
    repository *into = &self->into;
    bool is_first = !cairn_repo_describe(into->repo)->base.codec;
    cairn_cid chosen = {0};
    if ((is_first || has_selection(self)) &&
        !repository_succeeded(into, cairn_root(cairn_world_host(self->world), &self->selection,
                                               self->blocks, &chosen, &into->error))) {
        return false;
    }
    self->root = chosen;
    cairn_buffer paths = {0};
    cairn_id tag;
    bool ok =
        is_first || (repository_succeeded(
                         into, cairn_repo_get_selection(into->repo, &paths, &tag, &into->error)) &&
                     hash_fixed_selection(self, (cairn_bytes){paths.data, paths.size}, &tag));
    cairn_buffer_free(&paths);
    if (ok && chosen.codec && memcmp(&chosen, &self->root, sizeof chosen) != 0) {
        report("the first change fixed what %s holds, and --root or --tagged chooses otherwise",
               text_string(&into->path));
        return false;
    }
    return ok;
}

/* An error that has a line is about a rule. */
static bool succeeded(job *self, cairn_status status) {
    cairn_error *error = &self->into.error;
    if (status != CAIRN_OK && error->line && self->rules.name) {
        error->file[0] = '\0';
        report_script_error(error, self->rules.name, input_bytes(&self->rules));
        return false;
    }
    return repository_succeeded(&self->into, status);
}

static bool commit(job *self) {
    repository *into = &self->into;
    const char *base = arguments_value(self->given, OPTION_BASE);
    cairn_commit_desc desc = repository_commit_desc(self->given, NULL);
    cairn_heads parents;
    desc.store = self->blocks;
    desc.root = &self->root;
    desc.pair_ids = self->has_script;
    desc.parents = base ? &parents : NULL;
    desc.migration = self->rules.name ? text_string(&self->rules.contents) : NULL;
    desc.allow_empty = arguments_have(self->given, OPTION_ALLOW_EMPTY);
    cairn_cid id;
    bool ok =
        repository_begin(into) && hash_selection(self) &&
        (!base || repository_resolve(into, base, &parents)) &&
        (!chunks_are_kept() || copy_blobs(self)) &&
        succeeded(self, cairn_history_commit(repository_history(into), &desc, &id, &into->error)) &&
        repository_end(into, &id, "nothing has changed, so no change was made");
    if (ok && id.codec && !base) {
        stale_report(into, &id);
    }
    return ok;
}

static outcome run_commit(const arguments *given) {
    if (!arguments_have(given, OPTION_MESSAGE)) {
        report("say what the change is for: -m TEXT");
        return OUTCOME_ERROR;
    }
    job self = {.given = given};
    outcome result = OUTCOME_ERROR;
    if (load(&self) && open_repository(&self) && commit(&self)) {
        result = arguments_have(given, OPTION_BASE) ? repository_tell_heads(&self.into, false)
                                                    : OUTCOME_OK;
    }
    repository_close(&self.into);
    cairn_memory_store_free(self.blocks);
    cairn_world_free(self.world);
    text_free(&self.rules.contents);
    return result;
}

const command init_command = {
    .name = "init",
    .usage = "REPO [--branch NAME]",
    .summary = "make an empty repository",
    .details = "Makes the one file that holds a world's history. Whoever commits to it first is\n"
               "its admin.",
    .example = "cairn init world.repo",
    .options = TAKES(OPTION_BRANCH),
    .min_operands = 1,
    .max_operands = 1,
    .run = run_init};

const command commit_command = {
    .name = "commit",
    .usage = "REPO SOURCE... -m TEXT [--base REV]",
    .summary = "record a world as the next version",
    .details = "Loads the sources into one world, signs its difference from HEAD as a change, and\n"
               "prints the change's id once it is on the disk. If the sources were edited from an\n"
               "older version, name that with --base: the edits then merge with those since, and\n"
               "the command exits 1 if there are conflicts. Without it, the command says so if it\n"
               "takes back what others have written since your last commit.",
    .example = "cairn commit world.repo scene.flecs --with types.flecs -m 'Add the scene'",
    .options = SIGNING_OPTIONS | TAKES(OPTION_BASE) | TAKES(OPTION_ALLOW_EMPTY) |
               TAKES(OPTION_RULES) | TAKES(OPTION_WITH) | TAKES(OPTION_STRICT) |
               TAKES(OPTION_ROOT) | TAKES(OPTION_TAGGED) | TAKES(OPTION_FORMAT),
    .min_operands = 2,
    .max_operands = SIZE_MAX,
    .run = run_commit};
