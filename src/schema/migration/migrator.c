/* What the conversions of one job share. */
#include "schema/lifetime.h"
#include "schema/migration/trace.h"
#include "schema/record.h"

cairn_status cairn_migrator_open(cairn_migrator *self, const cairn_allocator *allocator) {
    self->arena.allocator = *allocator;
    self->scratch.allocator = *allocator;
    self->records[0].allocator = *allocator;
    self->records[1].allocator = *allocator;
    self->env.allocator = &self->arena.allocator;
    self->lender.arena = &self->arena;
    self->lent = cairn_lender_allocator(&self->lender);
    if (!self->migrations) {
        return CAIRN_OK;
    }
    self->dropped =
        cairn_arena_allocate(&self->arena, self->migrations->rules.count, sizeof *self->dropped);
    return self->dropped ? CAIRN_OK : CAIRN_FAIL_MEMORY(self->error);
}

cairn_status cairn_migrator_conclude(const cairn_migrator *self, cairn_status status) {
    return self->lender.failed ? CAIRN_FAIL_MEMORY(self->error) : status;
}

void cairn_migrator_close(cairn_migrator *self) {
    cairn_buffer_free(&self->records[0]);
    cairn_buffer_free(&self->records[1]);
    cairn_arena_free(&self->scratch);
    cairn_arena_free(&self->arena);
}

void cairn_migrator_report_drops(const cairn_migrator *self) {
    const cairn_migrations *migrations = self->migrations;
    for (size_t i = 0; migrations && migrations->desc.on_dropped && i < migrations->rules.count;
         i++) {
        const cairn_migration *rule = &migrations->rules.items[i];
        if (self->dropped[i]) {
            migrations->desc.on_dropped(migrations->desc.context, rule->subject, rule->member,
                                        self->dropped[i]);
        }
    }
}

cairn_status cairn_migrator_same(cairn_migrator *self, const cairn_layout *a, const cairn_layout *b,
                                 bool *is_same) {
    const cairn_layout *both[] = {a, b};
    for (size_t i = 0; i < CAIRN_COUNT(both); i++) {
        self->records[i].size = 0;
        cairn_layout_write_record(both[i], &self->records[i]);
        CAIRN_TRY(cairn_buffer_status(&self->records[i], self->error));
    }
    *is_same = cairn_bytes_equal(cairn_buffer_bytes(&self->records[0]),
                                 cairn_buffer_bytes(&self->records[1]));
    return CAIRN_OK;
}

/* A constructor may set a reference, but it is none of the saved entities. */
static bool no_id(void *context, cairn_entity entity, cairn_id *id) {
    (void)context;
    (void)entity;
    *id = (cairn_id){{0}};
    return false;
}

cairn_status cairn_migrator_default(cairn_migrator *self, const cairn_layout *layout,
                                    cairn_bytes *value) {
    const cairn_allocator *allocator = &self->arena.allocator;
    const cairn_codec *codec = NULL;
    CAIRN_TRY(self->is_for_default
                  ? cairn_codec_compile_whole(&self->arena, layout, &codec, self->error)
                  : cairn_codec_compile(&self->arena, layout, &codec, self->error));
    cairn_scratch scratch;
    void *room = cairn_scratch_open(&scratch, allocator, layout);
    cairn_buffer saved = {.allocator = self->lent};
    cairn_codec_env env = {.id_of = no_id, .allocator = allocator};
    cairn_status status = room && cairn_value_construct(allocator, layout, room)
                              ? cairn_codec_encode(codec, room, &env, &saved, self->error)
                              : CAIRN_FAIL_MEMORY(self->error);
    if (room) {
        cairn_value_destroy(allocator, layout, room);
    }
    cairn_scratch_close(&scratch);
    *value = cairn_buffer_bytes(&saved);
    return status == CAIRN_OK ? cairn_buffer_status(&saved, self->error) : status;
}

const char *cairn_migrator_join(cairn_migrator *self, const char *subject, const char *member) {
    if (!subject || !member) {
        return subject;
    }
    cairn_buffer path = {.allocator = self->lent};
    cairn_buffer_append_text(&path, subject);
    cairn_buffer_append_byte(&path, '.');
    cairn_buffer_append_text(&path, member);
    const char *joined = cairn_buffer_terminate(&path);
    return path.failed ? NULL : joined;
}
