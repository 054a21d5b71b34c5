/* Encodes conflicts, and finds the live value that each stands against. */
#include "history/state/clash.h"

#include "snapshot/patch/delta.h"

cairn_clash cairn_clash_of_part(cairn_conflict_kind kind, const cairn_diff_part *part) {
    return (cairn_clash){kind, part->first, part->second,
                         .layout = part->layout ? part->layout->record : (cairn_bytes){0},
                         .other = part->layout ? part->value : cairn_delta_presence()};
}

void cairn_clash_write(const cairn_clash *clash, cairn_buffer *out) {
    size_t id_count = (size_t)!cairn_id_is_none(&clash->first) + !cairn_id_is_none(&clash->second);
    cairn_cbor_write_head(out, CAIRN_CBOR_LIST, 5);
    cairn_cbor_write_head(out, CAIRN_CBOR_UNSIGNED, clash->kind);
    cairn_cbor_write_head(out, CAIRN_CBOR_LIST, id_count);
    for (size_t i = 0; i < id_count; i++) {
        cairn_cbor_write_id(out, i ? &clash->second : &clash->first);
    }
    cairn_cbor_write_bytes(out, clash->path);
    cairn_cbor_write_bytes(out, clash->layout);
    cairn_cbor_write_bytes(out, clash->other);
}

static bool are_values(cairn_bytes bytes, size_t most) {
    cairn_cursor in = cairn_cursor_over(bytes, NULL);
    for (; most && in.at != in.end; most--) {
        (void)cairn_cbor_read_value(&in);
    }
    return cairn_cbor_finish(&in) == CAIRN_OK;
}

bool cairn_clash_read(cairn_bytes entry, cairn_clash *clash) {
    cairn_cursor in = cairn_cursor_over(entry, NULL);
    (void)cairn_cbor_read_list(&in);
    uint64_t kind = cairn_cbor_read_unsigned(&in);
    size_t id_count = cairn_cbor_read_list(&in);
    if (kind > CAIRN_CONFLICT_DUPLICATE || id_count > 2) {
        return false;
    }
    *clash = (cairn_clash){.kind = (cairn_conflict_kind)kind};
    for (size_t i = 0; i < id_count; i++) {
        *(i ? &clash->second : &clash->first) = *cairn_cbor_read_id(&in);
    }
    clash->path = cairn_cbor_read_bytes(&in);
    clash->layout = cairn_cbor_read_bytes(&in);
    clash->other = cairn_cbor_read_bytes(&in);
    return cairn_cbor_finish(&in) == CAIRN_OK && are_values(clash->other, 1) &&
           are_values(clash->path, clash->layout.size ? CAIRN_MAX_LAYOUT_DEPTH : 0);
}

void cairn_clash_write_name(cairn_bytes name, cairn_buffer *out) {
    if (name.size) {
        cairn_cbor_write_text(out, name);
    } else {
        cairn_buffer_append_byte(out, CAIRN_CBOR_NULL);
    }
}

void cairn_clash_write_parent(const cairn_id *parent, cairn_buffer *out) {
    if (cairn_id_is_none(parent)) {
        cairn_buffer_append_byte(out, CAIRN_CBOR_NULL);
    } else {
        cairn_cbor_write_id(out, parent);
    }
}

cairn_id cairn_clash_read_parent(cairn_bytes value) {
    cairn_cursor in = cairn_cursor_over(value, NULL);
    return *cairn_cbor_read_id(&in);
}

static const cairn_layout *write_target(const cairn_clash *clash, const cairn_facts *facts,
                                        cairn_buffer *out) {
    size_t at = cairn_facts_seek(facts, &(cairn_diff_part){.first = clash->first});
    for (; at < facts->parts.count && facts->parts.items[at].mark == CAIRN_MARK_NONE &&
           cairn_id_equal(&facts->parts.items[at].first, &clash->first);
         at++) {
        if (cairn_part_is_pair(&facts->parts.items[at])) {
            cairn_cbor_write_id(out, &facts->parts.items[at].second);
            break;
        }
    }
    return cairn_layout_of_kind(CAIRN_KIND_ENTITY);
}

static const cairn_layout *write_member(const cairn_clash *clash, const cairn_facts *facts,
                                        cairn_buffer *out) {
    cairn_diff_part key = cairn_clash_key(clash);
    const cairn_diff_part *part = cairn_facts_find(facts, &key);
    const cairn_layout *layout = part && part->layout ? part->layout->layout : NULL;
    if (part) {
        cairn_encoded_append(out, layout ? cairn_encoded_get(&layout, part->value, clash->path)
                                         : cairn_delta_presence());
    }
    return layout;
}

const cairn_layout *cairn_clash_write_live(const cairn_clash *clash, const cairn_facts *facts,
                                           cairn_buffer *out) {
    if (!cairn_id_is_none(&clash->first)) {
        return (clash->kind == CAIRN_CONFLICT_TARGET ? write_target : write_member)(clash, facts,
                                                                                    out);
    }
    switch (clash->kind) {
    case CAIRN_CONFLICT_NAME:
    case CAIRN_CONFLICT_NAME_TAKEN:
        cairn_clash_write_name(facts->name, out);
        return NULL;
    case CAIRN_CONFLICT_PARENT:
    case CAIRN_CONFLICT_CYCLE:
        cairn_clash_write_parent(&facts->parent, out);
        return cairn_layout_of_kind(CAIRN_KIND_ENTITY);
    case CAIRN_CONFLICT_LAYOUT:
        cairn_encoded_append(out, facts->layout ? facts->layout->record : (cairn_bytes){0});
        return NULL;
    default:
        cairn_encoded_append(out, cairn_delta_presence());
        return NULL;
    }
}

/* What a new layout makes of a value is no edit of it. */
static bool is_overwritten(const cairn_clash *clash, const cairn_facts *before,
                           const cairn_facts *after, cairn_buffer *values) {
    cairn_diff_part key = cairn_clash_key(clash);
    const cairn_diff_part *earlier = cairn_facts_find(before, &key);
    const cairn_diff_part *later = cairn_facts_find(after, &key);
    if (earlier && later && earlier->layout != later->layout) {
        return false;
    }
    values->size = 0;
    (void)cairn_clash_write_live(clash, before, values);
    size_t middle = values->size;
    (void)cairn_clash_write_live(clash, after, values);
    return !cairn_bytes_equal(cairn_bytes_at(values->data, middle),
                              cairn_encoded_since(values, middle));
}

void cairn_clashes_drop_overwritten(cairn_space *space, const cairn_facts *before,
                                    cairn_facts *after) {
    cairn_buffer values = cairn_space_buffer(space);
    size_t kept = 0;
    for (size_t i = 0; i < after->conflicts.count; i++) {
        cairn_clash_entry entry = after->conflicts.items[i];
        cairn_clash clash;
        if (!cairn_facts_have_conflict(before, entry.bytes) ||
            !cairn_clash_read(entry.bytes, &clash) ||
            !is_overwritten(&clash, before, after, &values)) {
            after->conflicts.items[kept++] = entry;
        }
    }
    after->conflicts.count = kept;
    cairn_space_release(space, &values);
}
