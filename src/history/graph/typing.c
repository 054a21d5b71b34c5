/* Turns splices as they were typed, one after another in code points, into those of one edit. */
#include "base/utf8.h"
#include "history/graph/history.h"
#include "ipld/cid.h"

/* Until all are known, only the sizes of the insertions are. */
typedef struct typing {
    cairn_revision *revision;
    cairn_text_edit *edit;
    cairn_bytes after;
    cairn_buffer text; /* As the splices so far leave it. */
    cairn_splices splices;
} typing;

typedef struct typist {
    cairn_space *space;
    cairn_overlay overlay;
    cairn_revisions revisions;
    CAIRN_ARRAY(typing) texts;
} typist;

/* The offset that lies `count` code points after `at`, or SIZE_MAX past the end. */
static size_t advance(cairn_bytes text, size_t at, size_t count) {
    const uint64_t high_bits = 0x8080808080808080U;
    while (count && at < text.size) {
        uint64_t word = high_bits;
        if (count >= sizeof word && text.size - at >= sizeof word) {
            memcpy(&word, text.data + at, sizeof word);
        }
        size_t step = word & high_bits ? 1 : sizeof word;
        count -= step;
        for (at += step; at < text.size && (text.data[at] & 0xc0U) == 0x80;) {
            at++;
        }
    }
    return count ? SIZE_MAX : at;
}

/* Joins the replacement of the bytes from `start` to `end` with the splices that it touches. */
static void compose(cairn_space *space, cairn_splices *list, size_t start, size_t end,
                    size_t inserted) {
    size_t first = 0;
    size_t shift = 0; /* From the earlier text to the later, modulo its size. */
    for (; first < list->count; first++) {
        const cairn_splice *splice = &list->items[first];
        if (splice->at + shift + splice->inserted.size >= start) {
            break;
        }
        shift += splice->inserted.size - splice->removed;
    }
    size_t low = start;
    size_t high = end;
    size_t shift_before = shift;
    size_t last = first;
    for (; last < list->count && list->items[last].at + shift <= end; last++) {
        const cairn_splice *splice = &list->items[last];
        size_t stop = splice->at + shift + splice->inserted.size;
        low = cairn_smaller(low, splice->at + shift);
        high = stop > high ? stop : high;
        shift += splice->inserted.size - splice->removed;
    }
    if (cairn_space_got_memory(space, CAIRN_RESERVE(&space->run.allocator, list, 1))) {
        memmove(list->items + first + 1, list->items + last,
                (list->count - last) * sizeof *list->items);
        list->count = list->count + 1 + first - last;
        list->items[first] = (cairn_splice){low - shift_before,
                                            (high - shift) - (low - shift_before),
                                            {NULL, high - low - (end - start) + inserted}};
    }
}

static void type(cairn_space *space, typing *text, const cairn_text_splice *splice) {
    cairn_buffer *buffer = &text->text;
    size_t size = splice->inserted.size;
    if (!cairn_space_got_memory(space, cairn_buffer_reserve(buffer, size) && buffer->data)) {
        return;
    }
    size_t start = advance(cairn_buffer_bytes(buffer), 0, splice->at);
    size_t end = advance(cairn_buffer_bytes(buffer), start, splice->removed);
    if (end == SIZE_MAX || !cairn_utf8_is_valid(splice->inserted)) {
        CAIRN_SPACE_FAIL(space, CAIRN_ERROR_ARGUMENT,
                         "a splice goes past the end of its text, or is not UTF-8");
        return;
    }
    memmove(buffer->data + start + size, buffer->data + end, buffer->size - end);
    if (size) {
        memcpy(buffer->data + start, splice->inserted.data, size);
    }
    buffer->size = buffer->size + size - (end - start);
    compose(space, &text->splices, start, end, size);
}

/* NULL if the string is new or is the same as it was, when the splices do not matter. */
static typing *text_for(typist *self, const cairn_text_splice *splice) {
    cairn_space *space = self->space;
    cairn_diff_part key = {.first = splice->component, .second = splice->target};
    cairn_revision *revision = cairn_revisions_find(self->revisions, &splice->entity);
    const cairn_diff_part *before = revision ? cairn_facts_find(&revision->before, &key) : NULL;
    const cairn_diff_part *after = before ? cairn_facts_find(&revision->after, &key) : NULL;
    if (!after || !after->layout || after->layout != before->layout) {
        return NULL;
    }
    cairn_rule_place place = cairn_rule_of_type(after->layout->layout);
    cairn_bytes path;
    if (!cairn_member_path(&self->overlay, splice->member, &place, &path) ||
        cairn_rule_strategy(&place) != CAIRN_STRATEGY_TEXT) {
        CAIRN_SPACE_FAIL(space, CAIRN_ERROR_ARGUMENT,
                         "a splice is of something that is no string with the rule Text");
    }
    for (size_t i = 0; i < self->texts.count; i++) {
        typing *text = &self->texts.items[i];
        if (text->revision == revision && cairn_part_compare_keys(&text->edit->key, &key) == 0 &&
            cairn_bytes_equal(text->edit->path, path)) {
            return text;
        }
    }
    const cairn_layout *layouts[] = {after->layout->layout, after->layout->layout};
    cairn_bytes earlier = cairn_encoded_get(&layouts[0], before->value, path);
    cairn_bytes later = cairn_encoded_get(&layouts[1], after->value, path);
    cairn_text_edit *edit = cairn_space_allocate(space, &space->run.arena, 1, sizeof *edit);
    if (!edit || !cairn_encoded_takes_splices(earlier) || !cairn_encoded_is_text(later) ||
        !cairn_space_got_memory(space, CAIRN_RESERVE(&space->run.allocator, &self->texts, 1))) {
        return NULL;
    }
    *edit = (cairn_text_edit){*after, path, .next = revision->texts};
    revision->texts = edit;
    typing *text = &self->texts.items[self->texts.count++];
    *text = (typing){revision, edit, cairn_encoded_text(later), .text = cairn_space_buffer(space)};
    cairn_encoded_append(&text->text, cairn_encoded_text(earlier));
    return text;
}

static void finish(typist *self, typing *text) {
    cairn_space *space = self->space;
    if (cairn_space_ok(space) && !cairn_bytes_equal(cairn_buffer_bytes(&text->text), text->after)) {
        cairn_overlay_fail(&self->overlay, cairn_overlay_get(&self->overlay, &text->revision->id),
                           CAIRN_ERROR_ARGUMENT, "the splices do not give the text that it has");
    }
    size_t count = text->splices.count;
    cairn_splice *kept = cairn_space_allocate(space, &space->run.arena, count, sizeof *kept);
    for (size_t i = 0, shift = 0; kept && cairn_space_ok(space) && i < count; i++) {
        kept[i] = text->splices.items[i];
        kept[i].inserted.data = text->after.data + (kept[i].at + shift);
        shift += kept[i].inserted.size - kept[i].removed;
    }
    text->edit->splices = (cairn_splice_list){kept, count};
    cairn_buffer_free(&text->text);
    cairn_deallocate(&space->run.allocator, text->splices.items);
}

void cairn_revisions_add_typing(cairn_space *space, const cairn_state *before,
                                cairn_revisions revisions, const cairn_text_splice *splices,
                                size_t count) {
    if (!count || !cairn_space_ok(space)) {
        return;
    }
    typist self = {space, .revisions = revisions};
    cairn_overlay_open(&self.overlay, space, before);
    for (size_t i = 0; i < count && cairn_space_ok(space); i++) {
        typing *text = text_for(&self, &splices[i]);
        if (text && cairn_space_ok(space)) {
            type(space, text, &splices[i]);
        }
    }
    for (size_t i = 0; i < self.texts.count; i++) {
        finish(&self, &self.texts.items[i]);
    }
    cairn_deallocate(&space->run.allocator, self.texts.items);
    cairn_overlay_close(&self.overlay);
}
