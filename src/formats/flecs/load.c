/* The steps of loading Flecs's JSON, within one transaction. */
#include "base/buffer.h"
#include "base/descriptor.h"
#include "base/number.h"
#include "base/utf8.h"
#include "formats/flecs/dump.h"
#include "formats/loose/file.h"

static cairn_status write_world(cairn_dump *self) {
    CAIRN_TRY(cairn_dump_make_entities(self));
    CAIRN_TRY(cairn_dump_declare_types(self));
    CAIRN_TRY(cairn_dump_write_parts(self));
    return cairn_dump_settle_ids(self);
}

/* Flecs writes a char as its one byte in quotes, which past ASCII is not UTF-8. This gives the file
 * with a number in place of each. */
static cairn_status mend_chars(cairn_dump *self, cairn_bytes *contents) {
    size_t copied = 0;
    for (size_t i = cairn_utf8_valid_size(*contents); i && i + 1 < contents->size; i++) {
        const uint8_t *at = contents->data + i;
        if (*at > INT8_MAX && at[-1] == '"' && at[1] == '"' && i > copied + 1 && at[-2] != '\\') {
            char digits[CAIRN_NUMBER_TEXT_SIZE];
            cairn_buffer_append(&self->mended, contents->data + copied, i - 1 - copied);
            cairn_buffer_append(&self->mended, digits, cairn_signed_format(*at - 256, digits));
            copied = i + 2;
        }
    }
    if (copied) {
        cairn_buffer_append(&self->mended, contents->data + copied, contents->size - copied);
        *contents = cairn_buffer_bytes(&self->mended);
    }
    return cairn_buffer_status(&self->mended, self->error);
}

static cairn_status load(cairn_dump *self, cairn_bytes contents) {
    cairn_bytes text;
    cairn_loose file;
    bool is_utf16 = contents.size && memchr(contents.data, 0, contents.size);
    CAIRN_TRY(is_utf16 ? CAIRN_OK : mend_chars(self, &contents));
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
    self.mended.allocator = *allocator;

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
    cairn_buffer_free(&self.mended);
    cairn_arena_free(&self.arena);
    return status;
}
