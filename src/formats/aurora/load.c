/* Loading manifests as segments of one world. */
#include "base/descriptor.h"
#include "formats/aurora/manifest.h"
#include "schema/scalar.h"

#include <stdio.h>

typedef struct call {
    cairn_load load;
    cairn_aurora_load_desc desc;
    cairn_segment *segments;
    size_t count;
    const cairn_loose *ignored_need; /* One that is missing, if the caller allows that. */
} call;

/* ---- Dependencies ---- */

enum {
    UNSEEN,
    ON_PATH,
    CLEARED
};

static cairn_status refuse_need(const call *self, const cairn_segment *segment,
                                const cairn_loose *need, cairn_status status) {
    cairn_error_in_file(self->load.error, segment->file, need->line, 1);
    return status;
}

static bool is_loaded(const call *self, cairn_bytes name) {
    for (size_t i = 0; i < self->desc.loaded_count; i++) {
        if (cairn_bytes_equal(cairn_text(self->desc.loaded[i]), name)) {
            return true;
        }
    }
    return false;
}

/* A cycle is spelled from its end backwards, as the calls return, until `*cycle` is reached. */
static cairn_status follow_needs(call *self, size_t index, uint8_t *states,
                                 const cairn_segment **cycle);

static cairn_status follow_need(call *self, size_t index, const cairn_loose *need, uint8_t *states,
                                const cairn_segment **cycle) {
    const cairn_segment *segment = &self->segments[index];
    cairn_error *error = self->load.error;
    /* What a patch needs is in the world that it is applied to. */
    bool is_found = segment->is_patch || is_loaded(self, need->as.text);
    for (size_t other = 0; other < self->count && !segment->is_patch; other++) {
        if (self->segments[other].is_patch ||
            !cairn_bytes_equal(self->segments[other].name, need->as.text)) {
            continue;
        }
        is_found = true;
        if (states[other] == ON_PATH) {
            *cycle = &self->segments[other];
            cairn_error_set(error, CAIRN_ERROR_FORMAT, "'%.*s'", CAIRN_QUOTE(need->as.text));
            return refuse_need(self, segment, need, CAIRN_ERROR_FORMAT);
        }
        CAIRN_TRY(states[other] == UNSEEN ? follow_needs(self, other, states, cycle) : CAIRN_OK);
    }
    if (!is_found && self->desc.ignore_needs) {
        self->ignored_need = need;
    } else if (!is_found) {
        cairn_error_set(error, CAIRN_ERROR_NOT_FOUND,
                        "missing dependency: it needs the segment '%.*s', which is not loaded",
                        CAIRN_QUOTE(need->as.text));
        return refuse_need(self, segment, need, CAIRN_ERROR_NOT_FOUND);
    }
    return CAIRN_OK;
}

static cairn_status follow_needs(call *self, size_t index, uint8_t *states,
                                 const cairn_segment **cycle) {
    const cairn_segment *segment = &self->segments[index];
    cairn_status status = CAIRN_OK;
    states[index] = ON_PATH;
    for (size_t i = 0; status == CAIRN_OK && i < segment->needs.as.list.count; i++) {
        status = follow_need(self, index, &segment->needs.as.list.items[i], states, cycle);
    }
    states[index] = CLEARED;
    if (*cycle) {
        cairn_error_prefix(self->load.error, "%s'%.*s' needs ",
                           *cycle == segment ? "cyclic dependency: " : "",
                           CAIRN_QUOTE(segment->name));
        *cycle = *cycle == segment ? NULL : *cycle;
    }
    return status;
}

static cairn_status check_needs(call *self) {
    uint8_t *states = cairn_arena_allocate(&self->load.arena, self->count, 1);
    if (!states) {
        return CAIRN_FAIL_MEMORY(self->load.error);
    }
    for (size_t i = 0; i < self->count; i++) {
        const cairn_segment *cycle = NULL;
        CAIRN_TRY(states[i] == UNSEEN ? follow_needs(self, i, states, &cycle) : CAIRN_OK);
    }
    return CAIRN_OK;
}

static cairn_status announce(call *self, const cairn_segment *segment) {
    cairn_arena *arena = &self->load.arena;
    size_t count = segment->needs.as.list.count;
    const char **names = (const char **)cairn_arena_allocate(arena, count + 1, sizeof *names);
    bool ok = names != NULL;
    for (size_t i = 0; ok && i <= count; i++) {
        names[i] = cairn_arena_copy(arena, i ? segment->needs.as.list.items[i - 1].as.text
                                             : segment->name);
        ok = names[i] != NULL;
    }
    if (!ok) {
        return CAIRN_FAIL_MEMORY(self->load.error);
    }
    self->desc.on_segment(self->desc.context, names[0], names + 1, count);
    return CAIRN_OK;
}

/* ---- Runs ---- */

/* The run is of one patch, or with NULL of all the other segments. */
static cairn_status run(call *self, const cairn_segment *patch) {
    cairn_load *load = &self->load;
    cairn_load_start_run(load);
    for (size_t i = 0; i < self->count; i++) {
        cairn_segment *segment = &self->segments[i];
        if (patch ? segment == patch : !segment->is_patch) {
            CAIRN_TRY(cairn_load_add_segment(load, segment));
        }
    }
    /* The numbers are those of the world before the patch has changed any of it. */
    CAIRN_TRY(patch && patch->labels.kind == CAIRN_LOOSE_ABSENT ? cairn_load_number_world(load)
                                                                : CAIRN_OK);
    CAIRN_TRY(cairn_load_identify(load));
    CAIRN_TRY(cairn_load_place(load));
    CAIRN_TRY(cairn_load_declare_types(load));
    CAIRN_TRY(cairn_load_bind_columns(load));
    CAIRN_TRY(cairn_load_apply(load));
    return cairn_load_delete(load);
}

static cairn_status load_all(call *self, const cairn_text_file *manifests) {
    cairn_load *load = &self->load;
    if (self->count > CAIRN_MAX_SEGMENTS) {
        return CAIRN_FAIL(load->error, CAIRN_ERROR_LIMIT, "one load takes at most %d manifests",
                          CAIRN_MAX_SEGMENTS);
    }
    self->segments = cairn_arena_allocate(&load->arena, self->count, sizeof *self->segments);
    if (!self->segments) {
        return CAIRN_FAIL_MEMORY(load->error);
    }
    for (size_t i = 0; i < self->count; i++) {
        CAIRN_TRY(cairn_manifest_read(load, &self->desc, &manifests[i], &self->segments[i]));
        CAIRN_TRY(self->desc.on_segment && !self->segments[i].is_patch
                      ? announce(self, &self->segments[i])
                      : CAIRN_OK);
    }
    CAIRN_TRY(check_needs(self));
    CAIRN_TRY(load->host.begin(load->host.world, load->error));
    cairn_status status = run(self, NULL);
    for (size_t i = 0; status == CAIRN_OK && i < self->count; i++) {
        status = self->segments[i].is_patch ? run(self, &self->segments[i]) : CAIRN_OK;
    }
    if (status == CAIRN_ERROR_NOT_FOUND && self->ignored_need && load->error) {
        size_t size = strlen(load->error->message);
        (void)snprintf(load->error->message + size, sizeof load->error->message - size,
                       "; the segment '%.*s' is needed, and is not loaded",
                       CAIRN_QUOTE(self->ignored_need->as.text));
    }
    load->host.end(load->host.world, status == CAIRN_OK);
    return status;
}

cairn_status cairn_aurora_load(const cairn_host *host, const cairn_text_file *manifests,
                               size_t count, const cairn_aurora_load_desc *desc,
                               cairn_error *error) {
    call self = {.load.error = error, .count = count};
    CAIRN_TRY(CAIRN_READ_DESC(desc, &self.desc, error));
    if ((count && !manifests) || (self.desc.loaded_count && !self.desc.loaded)) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT,
                          "the manifests or the loaded names are NULL");
    }
    self.load.on_warning = self.desc.on_warning;
    self.load.context = self.desc.context;
    cairn_status status = cairn_load_open(&self.load, host, self.desc.rules, self.desc.names);
    status = status == CAIRN_OK ? load_all(&self, manifests) : status;
    cairn_load_close(&self.load);
    return status;
}
