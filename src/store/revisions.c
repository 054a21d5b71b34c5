/* The version that a revision names. */
#include "store/repo.h"

/* Every change's id starts with this, which a revision may therefore leave out. */
#define ID_START "bafyrei"

enum {
    ID_START_SIZE = sizeof ID_START - 1,
    ID_SIZE = CAIRN_CID_TEXT_SIZE - 1,
    MIN_BARE_PREFIX_SIZE = 4
};

/* False if the name is no start of an id. */
static bool spell_prefix(const char *name, char prefix[CAIRN_CID_TEXT_SIZE]) {
    size_t size = strlen(name);
    size_t shared = cairn_smaller(size, ID_START_SIZE);
    shared = strncmp(name, ID_START, shared) == 0 ? shared : 0;
    if (size < MIN_BARE_PREFIX_SIZE || ID_START_SIZE + size - shared > ID_SIZE) {
        return false;
    }
    memcpy(prefix, ID_START, ID_START_SIZE);
    memcpy(prefix + ID_START_SIZE, name + shared, size - shared + 1);
    return true;
}

/* Counts up to two. Those with the prefix follow the id that is the prefix and then zero bits. */
static cairn_status find_changes(cairn_repo *repo, const char *name, cairn_cid found[2],
                                 size_t *count, cairn_error *error) {
    char prefix[CAIRN_CID_TEXT_SIZE];
    char spelled[CAIRN_CID_TEXT_SIZE] = {0};
    cairn_cid least;
    if (!spell_prefix(name, prefix)) {
        return CAIRN_OK;
    }
    size_t size = strlen(prefix);
    memset(spelled, 'a', ID_SIZE);
    memcpy(spelled, prefix, size);
    if (!cairn_cid_parse(spelled, &least)) {
        return CAIRN_OK;
    }
    cairn_sql query = cairn_sql_start(
        repo->database, "SELECT id FROM changes WHERE id >= ? ORDER BY id LIMIT 2", error);
    cairn_sql_give_cid(&query, &least);
    while (cairn_sql_next(&query)) {
        found[*count] = cairn_sql_cid(&query, 0);
        *count += strncmp(cairn_cid_format(&found[*count], spelled), prefix, size) == 0;
    }
    return cairn_sql_end(&query);
}

static cairn_status resolve_name(cairn_repo *repo, const char *name, cairn_cid_list *version,
                                 cairn_error *error) {
    if (strcmp(name, "HEAD") == 0) {
        return cairn_list_add(repo, version, cairn_history_heads(repo->history), error);
    }
    cairn_tips tips = {.heads = *version};
    cairn_status status = cairn_branch_read(repo, name, &tips, error);
    *version = tips.heads;
    cairn_deallocate(repo->allocator, tips.tentative.items);
    if (status != CAIRN_ERROR_NOT_FOUND) {
        return status;
    }
    cairn_cid found[2];
    size_t count = 0;
    CAIRN_TRY(find_changes(repo, name, found, &count, error));
    if (count == 2) {
        char spelled[2][CAIRN_CID_TEXT_SIZE];
        return CAIRN_FAIL(
            error, CAIRN_ERROR_ARGUMENT, "'%s' is ambiguous: it starts the ids of both %s and %s",
            name, cairn_cid_format(&found[0], spelled[0]), cairn_cid_format(&found[1], spelled[1]));
    }
    if (count == 0) {
        cairn_error_prefix(error, "unknown revision: no change's id starts so, and ");
        return CAIRN_ERROR_NOT_FOUND;
    }
    return cairn_list_add(repo, version, (cairn_heads){found, 1}, error);
}

/* Reads "~", "~2~3" and the like, and returns what follows. */
static const char *read_steps(const char *text, uint64_t *steps) {
    while (*text == '~') {
        size_t digits = strspn(++text, "0123456789");
        uint64_t step = digits == 0;
        for (; digits; digits--, text++) {
            step = step > UINT32_MAX ? step : step * 10 + (uint64_t)(*text - '0');
        }
        *steps += step;
    }
    return text;
}

typedef struct retreat {
    cairn_repo *repo;
    cairn_cid_list *version;
    uint64_t steps_left;
    cairn_status status;
    cairn_error *error;
} retreat;

/* The log is latest first, so each change that it gives is in the version that is left. */
static bool step_back(void *context, const cairn_change *change) {
    retreat *self = context;
    if (cairn_cid_equal(&change->id, &self->repo->info.base)) {
        self->status = CAIRN_FAIL(self->error, CAIRN_ERROR_NOT_FOUND, "%s",
                                  change->parents.count ? "it is before the history's cut"
                                                        : "it is before the first change");
        return false;
    }
    cairn_cid_list *version = self->version;
    for (size_t i = 0; i < version->count; i++) {
        if (cairn_cid_equal(&version->items[i], &change->id)) {
            version->items[i] = version->items[--version->count];
        }
    }
    self->status = cairn_list_add(self->repo, version, change->parents, self->error);
    return self->status == CAIRN_OK && --self->steps_left;
}

static cairn_status go_back(cairn_repo *repo, cairn_cid_list *version, uint64_t steps,
                            cairn_error *error) {
    cairn_cid_list start = {0};
    retreat self = {repo, version, steps, CAIRN_OK, error};
    cairn_status status = cairn_list_add(repo, &start, cairn_list_heads(version), error);
    if (status == CAIRN_OK) {
        cairn_heads heads = cairn_list_heads(&start);
        status = cairn_history_log(repo->history, &heads, step_back, &self, error);
    }
    cairn_deallocate(repo->allocator, start.items);
    CAIRN_TRY(status);
    CAIRN_TRY(self.status);
    return cairn_version_reduce(repo, version, error);
}

/* One of the parts between commas. `rest` is left at the next comma, or the end. */
static cairn_status resolve_term(cairn_repo *repo, const char **rest, cairn_cid_list *found,
                                 cairn_error *error) {
    const char *term = *rest;
    char name[CAIRN_MAX_BRANCH_NAME_SIZE + 1] = {0};
    size_t size = strcspn(term, "~,");
    uint64_t steps = 0;
    *rest = read_steps(term + size, &steps);
    if (!size || size >= sizeof name || (**rest && **rest != ',')) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT,
                          "'%s' is no revision: give HEAD, a branch or the start of a change's id, "
                          "perhaps with ~N after it",
                          term);
    }
    memcpy(name, term, size);
    found->count = 0;
    CAIRN_TRY(resolve_name(repo, name, found, error));
    if (!found->count) {
        return CAIRN_FAIL(error, CAIRN_ERROR_NOT_FOUND, "nothing has been committed yet");
    }
    cairn_status status = steps ? go_back(repo, found, steps, error) : CAIRN_OK;
    if (status == CAIRN_ERROR_NOT_FOUND) {
        cairn_error_prefix(error, "there is no %.*s: ", (int)(*rest - term), term);
    }
    return status;
}

cairn_status cairn_repo_resolve(cairn_repo *repo, const char *revision, cairn_heads *version,
                                cairn_error *error) {
    cairn_cid_list *found = &repo->resolved;
    cairn_cid_list more = {0};
    cairn_status status = resolve_term(repo, &revision, found, error);
    while (status == CAIRN_OK && *revision++) {
        status = resolve_term(repo, &revision, &more, error);
        if (status == CAIRN_OK) {
            status = cairn_list_add(repo, found, cairn_list_heads(&more), error);
        }
        if (status == CAIRN_OK) {
            status = cairn_version_reduce(repo, found, error);
        }
    }
    cairn_deallocate(repo->allocator, more.items);
    *version = cairn_list_heads(found);
    return status;
}
