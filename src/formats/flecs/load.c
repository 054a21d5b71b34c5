/* The steps of loading Flecs's JSON, within one transaction. */
#include "base/descriptor.h"
#include "formats/flecs/dump.h"
#include "formats/loose/file.h"

static cairn_status write_world(cairn_dump *self) {
    CAIRN_TRY(cairn_dump_make_entities(self));
    CAIRN_TRY(cairn_dump_declare_types(self));
    CAIRN_TRY(cairn_dump_write_parts(self));
    return cairn_dump_settle_ids(self);
}

static cairn_status load(cairn_dump *self, cairn_bytes contents) {
    cairn_bytes text;
    cairn_loose file;
    CAIRN_TRY(cairn_text_decode(&self->arena, self->file, contents, &text, self->error));
    CAIRN_TRY(cairn_loose_parse_json(&self->arena, text, &file, self->error));
    CAIRN_TRY(cairn_dump_start(self));
    CAIRN_TRY(cairn_dump_gather(self, &file));
    CAIRN_TRY(self->host.begin(self->host.world, self->error));
    cairn_status status = write_world(self);
    self->host.end(self->host.world, status == CAIRN_OK);
    return status;
}

cairn_status cairn_flecs_json_load(const cairn_host *host, const cairn_text_file *file,
                                   const cairn_flecs_json_desc *desc, cairn_error *error) {
    if (!file || (file->contents.size && !file->contents.data)) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "the file or its contents are NULL");
    }
    cairn_dump self = {.file = file->name ? file->name : "", .error = error};
    CAIRN_TRY(CAIRN_READ_DESC(desc, &self.desc, error));
    CAIRN_TRY(cairn_host_open(host, &self.host, error));
    CAIRN_TRY(cairn_host_check_writable(&self.host, error));
    CAIRN_TRY(cairn_judge_init(&self.judge, &self.host, self.desc.rules, error));
    const cairn_allocator *allocator = &self.host.allocator;
    self.arena.allocator = *allocator;
    self.text.allocator = *allocator;

    cairn_status status = load(&self, file->contents);
    if (status != CAIRN_OK) {
        cairn_error_in_file(error, self.file, 0, 0);
    }
    cairn_deallocate(allocator, (void *)self.nodes.items);
    cairn_deallocate(allocator, (void *)self.listed.items);
    cairn_deallocate(allocator, (void *)self.parts.items);
    cairn_index_free(allocator, &self.nodes_by_key);
    cairn_index_free(allocator, &self.nodes_by_name);
    cairn_index_free(allocator, &self.parts_by_key);
    cairn_buffer_free(&self.text);
    cairn_arena_free(&self.arena);
    return status;
}
