/* Splices a string in the world, and keeps the splice for the next commit. */
#include "branch.h"

#include "cairn/snapshot.h"
#include "cairn/value.h"

#include <stdlib.h>
#include <string.h>

static bool skip_values(cairn_bytes *rest, size_t count) {
    cairn_item item;
    for (; count && cairn_item_read(rest, &item, NULL) == CAIRN_OK; count--) {
        count += item.kind == CAIRN_ITEM_LIST ? item.as.count : 0;
        count += item.kind == CAIRN_ITEM_MAP ? 2 * item.as.count : 0;
    }
    return count == 0;
}

static bool enter_element(cairn_bytes *rest, size_t count, const char *digits, size_t size) {
    size_t index = 0;
    for (size_t i = 0; i < size; i++) {
        if (digits[i] < '0' || digits[i] > '9' || index > count) {
            return false;
        }
        index = 10 * index + (size_t)(digits[i] - '0');
    }
    return size && index < count && skip_values(rest, index);
}

static bool enter_member(cairn_bytes *rest, size_t count, const char *name, size_t size) {
    for (cairn_item key; count && cairn_item_read(rest, &key, NULL) == CAIRN_OK; count--) {
        if (key.as.bytes.size == size && memcmp(key.as.bytes.data, name, size) == 0) {
            return true;
        }
        (void)skip_values(rest, 1);
    }
    return false;
}

/* Moves to the front of the value that a path such as "pages[2].text" leads to. */
static bool enter(cairn_bytes *rest, const char *path) {
    bool is_found = true;
    for (cairn_item item; is_found && *path && cairn_item_read(rest, &item, NULL) == CAIRN_OK;) {
        bool is_element = *path == '[';
        path += is_element || *path == '.';
        size_t size = strcspn(path, is_element ? "]" : ".[");
        is_found = item.kind == (is_element ? CAIRN_ITEM_LIST : CAIRN_ITEM_MAP) &&
                   (is_element ? enter_element : enter_member)(rest, item.as.count, path, size);
        path += size + (is_element && path[size]);
    }
    return is_found;
}

/* Passes over so many of JavaScript's UTF-16 units. Gives the code points, or SIZE_MAX if the text
 * is shorter or that would split one. */
static size_t pass_units(cairn_bytes text, size_t *at, size_t units) {
    const uint64_t high_bits = 0x8080808080808080U;
    size_t points = 0;
    size_t offset = *at;
    while (units) {
        uint64_t word = high_bits;
        if (units >= sizeof word && text.size - offset >= sizeof word) {
            memcpy(&word, text.data + offset, sizeof word);
        }
        if (!(word & high_bits)) {
            units -= sizeof word;
            points += sizeof word;
            offset += sizeof word;
            continue;
        }
        if (offset == text.size || (units == 1 && text.data[offset] >= 0xf0)) {
            return SIZE_MAX;
        }
        uint8_t lead = text.data[offset];
        units -= 1U + (lead >= 0xf0);
        offset += 1U + (lead >= 0xc0) + (lead >= 0xe0) + (lead >= 0xf0);
        points++;
    }
    *at = offset;
    return points;
}

/* Makes `value` one with the splice, whose places it turns from units into code points. */
static cairn_status splice_value(cairn_bytes *value, cairn_text_splice *splice) {
    cairn_bytes rest = *value;
    bool is_found = enter(&rest, splice->member ? splice->member : "");
    size_t before = value->size - rest.size;
    cairn_item item;
    if (!is_found || cairn_item_read(&rest, &item, NULL) != CAIRN_OK ||
        (item.kind != CAIRN_ITEM_TEXT && item.kind != CAIRN_ITEM_NULL)) {
        return call_fail(CAIRN_ERROR_ARGUMENT, "the entity has no such string to splice");
    }
    cairn_bytes text = item.kind == CAIRN_ITEM_TEXT ? item.as.bytes : (cairn_bytes){rest.data, 0};
    size_t start = 0;
    splice->at = pass_units(text, &start, splice->at);
    size_t end = start;
    splice->removed = pass_units(text, &end, splice->removed);
    if (splice->at == SIZE_MAX || splice->removed == SIZE_MAX) {
        return call_fail(CAIRN_ERROR_ARGUMENT,
                         "the splice goes past the end of the text, or splits a character");
    }

    /* A text's head is that of its size as a number, with another major type. */
    const uint8_t text_type = 0x60;
    cairn_item size = {CAIRN_ITEM_UNSIGNED,
                       {.integer = text.size - (end - start) + splice->inserted.size}};
    cairn_buffer head = {0};
    TRY(cairn_item_write(&head, &size, &call_error));
    head.data[0] |= text_type;
    cairn_bytes pieces[] = {{value->data, before},
                            {head.data, head.size},
                            {text.data, start},
                            splice->inserted,
                            {text.data + end, text.size - end + rest.size}};
    uint8_t *room = call_allocate(value->size + head.size + splice->inserted.size, 1);
    *value = (cairn_bytes){room, 0};
    for (size_t i = 0; room && i < sizeof pieces / sizeof *pieces; i++) {
        memcpy(room + value->size, pieces[i].data, pieces[i].size);
        value->size += pieces[i].size;
    }
    cairn_buffer_free(&head);
    return room ? CAIRN_OK : CAIRN_ERROR_MEMORY;
}

static typed *copy_splice(cairn_text_splice splice) {
    size_t size = splice.member ? strlen(splice.member) + 1 : 0;
    typed *copy = malloc(sizeof *copy + size + splice.inserted.size);
    if (copy) {
        char *room = (char *)(copy + 1);
        splice.member = splice.member ? memcpy(room, splice.member, size) : NULL;
        splice.inserted.data = memcpy(room + size, splice.inserted.data, splice.inserted.size);
        copy->splice = splice;
    }
    return copy;
}

EXPORT(js_splice, branch *self, const char *path, const char *component, const char *target,
       const char *member, size_t at, size_t removed, const uint8_t *inserted, size_t size) {
    const session *owner = self->session;
    place where;
    TRY(session_find_place(owner, path, component, target, &where));
    TRY(session_get(owner, where));
    cairn_bytes value = {call_output.data, call_output.size};
    call_output.size = 0;
    cairn_text_splice splice = {cairn_entity_id(owner->world, where.entity),
                                cairn_entity_id(owner->world, where.part.component),
                                .member = member,
                                .at = at,
                                .removed = removed,
                                .inserted = {inserted, size}};
    if (target) {
        splice.target = cairn_entity_id(owner->world, where.part.target);
    }
    TRY(splice_value(&value, &splice));
    typed *copy = copy_splice(splice);
    cairn_status status =
        copy ? session_set(owner, path, component, target, value) : call_fail_memory();
    if (status != CAIRN_OK) {
        free(copy);
        return status;
    }
    copy->earlier = self->typed;
    self->typed = copy;
    return CAIRN_OK;
}

void branch_forget_typing(branch *self) {
    while (self->typed) {
        typed *last = self->typed;
        self->typed = last->earlier;
        free(last);
    }
}

cairn_status branch_list_typing(const branch *self, cairn_commit_desc *desc) {
    size_t count = 0;
    for (const typed *each = self->typed; each; each = each->earlier) {
        count++;
    }
    cairn_text_splice *splices = call_allocate(count, sizeof *splices);
    if (!splices) {
        return CAIRN_ERROR_MEMORY;
    }
    desc->splices = splices;
    desc->splice_count = count;
    for (const typed *each = self->typed; each; each = each->earlier) {
        splices[--count] = each->splice;
    }
    return CAIRN_OK;
}
