/* Taking a request to its route, if it may go there. */
#include "inspector/routes.h"

#include "base/descriptor.h"
#include "base/suggest.h"
#include "inspector/shelves.h"
#include "inspector/steps.h"
#include "inspector/versions.h"

enum {
    HTTP_OK = 200,
    HTTP_BAD_REQUEST = 400,
    HTTP_FORBIDDEN = 403,
    HTTP_NOT_FOUND = 404,
    HTTP_CONFLICT = 409,
    HTTP_TOO_LARGE = 413,
    HTTP_UNPROCESSABLE = 422,
    HTTP_SERVER_ERROR = 500
};

typedef enum access {
    READS,
    SPENDS, /* It leaves the world alone, but takes as much time or memory as it is told to. */
    EDITS
} access;

typedef struct route {
    const char *name;
    cairn_route_fn *answer;
    access access;
    const char *parameters;
} route;

static cairn_status answer_state(cairn_ask *ask) {
    cairn_inspector *self = ask->inspector;
    const cairn_inspector_desc *desc = &self->desc;
    cairn_buffer *out = ask->out;
    CAIRN_TRY(cairn_inspector_catch_up(self, ask->error));
    cairn_reply_text(out, "title", desc->title);
    cairn_reply_text(out, "failure", desc->failure);
    cairn_reply_number(out, "revision", self->revision);
    cairn_reply_number(out, "structure", self->structure);
    cairn_reply_flag(out, "trusted", ask->is_trusted);
    cairn_reply_flag(out, "allowsEdits", desc->allow_edits);
    cairn_reply_flag(out, "takesBlobs", desc->blobs != NULL);
    cairn_reply_flag(out, "saves", desc->save != NULL);
    cairn_reply_cid(out, "baseline", self->has_baseline ? &self->baseline : NULL);
    cairn_reply_flag(out, "merging", self->merge.sides[0] != NULL);
    cairn_reply_flag(out, "endsWhenMerged", desc->end_when_merged);
    cairn_steps_reply(ask);
    if (desc->history) {
        cairn_heads heads = cairn_history_heads(desc->history);
        cairn_reply_list(out, "heads");
        for (size_t i = 0; i < heads.count; i++) {
            cairn_reply_cid(out, NULL, &heads.ids[i]);
        }
        cairn_reply_end_list(out);
    }
    return CAIRN_OK;
}

#define PAGE "offset limit "
#define PART "entity! component! target "

static const route routes[] = {
    {"state", answer_state, READS, ""},
    {"entities", cairn_route_entities, READS, PAGE "parent open search terms all locate version "},
    {"query", cairn_route_query, READS, PAGE "terms! all version "},
    {"entity", cairn_route_entity, READS, "entity! version "},
    {"components", cairn_route_components, READS, ""},
    {"storage", cairn_route_storage, READS, PAGE "version "},
    {"root", cairn_route_root, READS, ""},
    {"block", cairn_route_block, READS, "cid! "},
    {"versions", cairn_route_versions, READS, ""},
    {"diff", cairn_route_diff, READS, PAGE "before after "},
    {"conflicts", cairn_route_conflicts, READS, PAGE},
    {"history", cairn_route_history, READS, PAGE},
    {"blame", cairn_route_blame, READS, PAGE "entity! component target member "},
    {"scripts", cairn_route_scripts, READS, ""},
    {"references", cairn_route_references, READS, "steps "},
    {"try", cairn_route_try, SPENDS, PAGE "texts! "},
    {"keep", cairn_route_keep, SPENDS, "name! "},
    {"set", cairn_route_set, EDITS, PART "at value! gesture "},
    {"release", cairn_route_release, EDITS, "discard "},
    {"add", cairn_route_add, EDITS, PART},
    {"remove", cairn_route_remove, EDITS, PART},
    {"create", cairn_route_create, EDITS, "parent name preset "},
    {"delete", cairn_route_delete, EDITS, "entity! "},
    {"rename", cairn_route_rename, EDITS, "entity! name "},
    {"move", cairn_route_move, EDITS, "entity! parent "},
    {"undo", cairn_route_undo, EDITS, ""},
    {"redo", cairn_route_redo, EDITS, ""},
    {"mode", cairn_route_mode, EDITS, "mode! discard "},
    {"apply", cairn_route_apply, EDITS, "texts! "},
    {"merge", cairn_route_merge, EDITS, "base! ours! theirs! "},
    {"resolve", cairn_route_resolve, EDITS, "version! index! take! "},
    {"save", cairn_route_save, EDITS, "file message overwrite "}};

static const route *find_route(const char *name, cairn_error *error) {
    cairn_suggestion suggestion = {.typed = cairn_text(name)};
    for (size_t i = 0; i < CAIRN_COUNT(routes); i++) {
        if (cairn_bytes_equal(suggestion.typed, cairn_text(routes[i].name))) {
            return &routes[i];
        }
        cairn_suggestion_offer(&suggestion, routes[i].name);
    }
    cairn_error_set(error, CAIRN_ERROR_NOT_FOUND, "unknown route '%s'", name ? name : "");
    cairn_suggestion_add_to(&suggestion, error);
    return NULL;
}

static bool is_allowed(const cairn_ask *ask, access wanted) {
    if (wanted == EDITS && !ask->inspector->desc.allow_edits) {
        cairn_error_set(ask->error, CAIRN_ERROR_STATE, "the program does not allow edits");
        return false;
    }
    if (wanted != READS && !ask->is_trusted) {
        cairn_error_set(ask->error, CAIRN_ERROR_STATE,
                        "this takes a POST with the token in the URL that was printed");
        return false;
    }
    return true;
}

static cairn_status follow(cairn_ask *ask, const route *found) {
    const cairn_host *live = &ask->inspector->host;
    if (ask->given.limit > CAIRN_MAX_INSPECTOR_PAGE) {
        return CAIRN_FAIL(ask->error, CAIRN_ERROR_LIMIT, "'limit' is at most %d",
                          CAIRN_MAX_INSPECTOR_PAGE);
    }
    CAIRN_TRY(live->refresh ? live->refresh(live->world, ask->error) : CAIRN_OK);
    if (found->access == READS && ask->given.version) {
        CAIRN_TRY(cairn_versions_look_into(ask, ask->given.version));
    }
    if (found->access == EDITS && found->answer != cairn_route_release) {
        CAIRN_TRY(cairn_steps_prepare(ask));
    }
    cairn_reply_object(ask->out, NULL);
    CAIRN_TRY(found->answer(ask));
    cairn_reply_end_object(ask->out);
    return cairn_buffer_status(ask->out, ask->error);
}

static int http_status_of(cairn_status status) {
    switch (status) {
    case CAIRN_OK:
        return HTTP_OK;
    case CAIRN_ERROR_NOT_FOUND:
        return HTTP_NOT_FOUND;
    case CAIRN_ERROR_DENIED:
        return HTTP_FORBIDDEN;
    case CAIRN_ERROR_EXISTS:
        return HTTP_CONFLICT;
    case CAIRN_ERROR_LIMIT:
        return HTTP_TOO_LARGE;
    case CAIRN_ERROR_ARGUMENT:
    case CAIRN_ERROR_FORMAT:
        return HTTP_BAD_REQUEST;
    case CAIRN_ERROR_MEMORY:
    case CAIRN_ERROR_IO:
        return HTTP_SERVER_ERROR;
    default:
        return HTTP_UNPROCESSABLE;
    }
}

static int dispatch(cairn_ask *ask, const cairn_inspector_request *given) {
    cairn_inspector_request request;
    if (CAIRN_READ_DESC(given, &request, ask->error) != CAIRN_OK) {
        return HTTP_BAD_REQUEST;
    }
    ask->is_trusted = request.is_trusted;
    const route *found = find_route(request.route, ask->error);
    if (!found) {
        return HTTP_NOT_FOUND;
    }
    if (!is_allowed(ask, found->access)) {
        return HTTP_FORBIDDEN;
    }
    cairn_status status =
        cairn_parameters_read(&request, found->parameters, &ask->arena, &ask->given, ask->error);
    return http_status_of(status == CAIRN_OK ? follow(ask, found) : status);
}

int cairn_inspector_answer(cairn_inspector *inspector, const cairn_inspector_request *request,
                           cairn_buffer *json) {
    /* An edit's answer is short, and must not fail once the edit is made. */
    enum {
        SHORT_ANSWER = 256
    };
    cairn_error error = {0};
    cairn_buffer out = {.allocator = inspector->host.allocator};
    cairn_ask ask = {.inspector = inspector,
                     .host = &inspector->host,
                     .arena.allocator = out.allocator,
                     .out = &out,
                     .error = &error};
    bool has_room =
        cairn_buffer_reserve(&out, SHORT_ANSWER) && cairn_buffer_reserve(json, SHORT_ANSWER);
    int status = has_room ? dispatch(&ask, request) : http_status_of(CAIRN_FAIL_MEMORY(&error));
    if (status != HTTP_OK) {
        cairn_buffer_free(&out);
        cairn_reply_object(&out, NULL);
        cairn_reply_error(&out, "error", &error);
        cairn_reply_end_object(&out);
    }
    json->failed |= out.failed;
    cairn_buffer_append(json, out.data, out.failed ? 0 : out.size);
    cairn_buffer_free(&out);
    cairn_arena_free(&ask.arena);
    cairn_shelves_tidy(&inspector->shelves);
    return json->failed ? HTTP_SERVER_ERROR : status;
}

cairn_page cairn_ask_page_within(const cairn_ask *ask, size_t count) {
    enum {
        DEFAULT_LIMIT = 100
    };
    size_t start = ask->given.offset < count ? (size_t)ask->given.offset : count;
    size_t limit = ask->given.limit ? (size_t)ask->given.limit : DEFAULT_LIMIT;
    return (cairn_page){start, start + cairn_smaller(limit, count - start)};
}
