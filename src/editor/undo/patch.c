/* The bytes in which undo keeps parts and changes to entities. */
#include "editor/undo/patch.h"

#include "ipld/cbor.h"

/* It shares a byte with the mark. */
enum {
    IS_PAIR = 0x80
};

static const uint8_t dead_handle_prefix[8] = {0xff, 'h', 'a', 'n', 'd', 'l', 'e', 0xff};

static void take(cairn_bytes *bytes, void *to, size_t size) {
    memcpy(to, bytes->data, size);
    *bytes = cairn_bytes_at(bytes->data + size, bytes->size - size);
}

static cairn_bytes take_bytes(cairn_bytes *bytes) {
    cairn_cursor in = cairn_cursor_over(*bytes, NULL);
    cairn_bytes taken = cairn_cbor_read_bytes(&in);
    *bytes = cairn_bytes_at(in.at, (size_t)(in.end - in.at));
    return taken;
}

void cairn_held_part_write(const cairn_held_part *part, cairn_buffer *out) {
    bool is_pair = !cairn_id_is_none(&part->name.second);
    uint8_t head[2] = {part->flags, (uint8_t)(part->name.mark | (is_pair ? IS_PAIR : 0))};
    cairn_buffer_append(out, head, sizeof head);
    cairn_buffer_append(out, &part->name.first, sizeof(cairn_id));
    cairn_buffer_append(out, &part->name.second, is_pair ? sizeof(cairn_id) : 0);
    cairn_cbor_write_bytes(out, part->value);
}

bool cairn_held_part_take(cairn_bytes *parts, cairn_held_part *part) {
    if (parts->size == 0) {
        return false;
    }
    uint8_t head[2];
    take(parts, head, sizeof head);
    *part = (cairn_held_part){.flags = head[0], .name.mark = (uint8_t)(head[1] & ~IS_PAIR)};
    take(parts, &part->name.first, sizeof(cairn_id));
    take(parts, &part->name.second, head[1] & IS_PAIR ? sizeof(cairn_id) : 0);
    part->value = take_bytes(parts);
    return true;
}

cairn_id cairn_id_for_dead_handle(cairn_entity handle) {
    cairn_id id;
    memcpy(id.bytes, dead_handle_prefix, sizeof dead_handle_prefix);
    cairn_store_big_endian(id.bytes + sizeof dead_handle_prefix, handle);
    return id;
}

cairn_entity cairn_dead_handle_in(const cairn_id *id) {
    return memcmp(id->bytes, dead_handle_prefix, sizeof dead_handle_prefix) == 0
               ? cairn_load_big_endian(id->bytes + sizeof dead_handle_prefix)
               : 0;
}

void cairn_patch_write(const cairn_patch_record *record, cairn_buffer *out) {
    cairn_buffer_append(out, &record->head, sizeof record->head);
    cairn_cbor_write_bytes(out, record->name);
    cairn_cbor_write_bytes(out, record->parts);
    cairn_cbor_write_bytes(out, record->order);
}

bool cairn_patch_take(cairn_bytes *patch, cairn_patch_record *record) {
    if (patch->size == 0) {
        return false;
    }
    take(patch, &record->head, sizeof record->head);
    record->name = take_bytes(patch);
    record->parts = take_bytes(patch);
    record->order = take_bytes(patch);
    return true;
}
