/* Ordered children as slots in a weave, so that a child moved twice at once is still there once. */
#include "base/buffer.h"
#include "history/sequence/hunks.h"
#include "history/sequence/weave.h"
#include "history/sequence/windows.h"

#define ID_SIZE sizeof(cairn_id)

typedef struct slot_view {
    CAIRN_ARRAY(uint32_t) slots; /* Offsets in the content, in merged order. */
    /* For each slot of the content, the view's size up to and with it, or zero if it is hidden. */
    uint32_t *ends;
    cairn_windows latest;
} slot_view;

static void list_slots(const cairn_weave *weave, uint32_t viewer, slot_view *view) {
    for (size_t i = 0; i < weave->blocks.count; i++) {
        const cairn_weave_block *block = weave->blocks.items[i];
        for (uint32_t k = 0; k < block->count; k++) {
            const cairn_weave_piece *piece = &block->pieces[k];
            uint32_t size = cairn_weave_is_visible(weave, piece, viewer) ? piece->size : 0;
            for (uint32_t at = piece->start; at < piece->start + size; at += ID_SIZE) {
                view->slots.items[view->slots.count++] = at;
                view->ends[at / ID_SIZE] = (uint32_t)(view->slots.count * ID_SIZE);
            }
        }
    }
}

static bool open_view(const cairn_weave *weave, uint32_t viewer, slot_view *view) {
    size_t count = weave->content.size / ID_SIZE;
    *view = (slot_view){.ends = cairn_allocate_zeroed(&weave->allocator, count, sizeof(uint32_t)),
                        .latest = {.data = weave->content.data, .size = ID_SIZE}};
    if (!view->ends || !CAIRN_RESERVE(&weave->allocator, &view->slots, count + 1) ||
        !cairn_index_reserve(&weave->allocator, &view->latest.index, count)) {
        return false;
    }
    list_slots(weave, viewer, view);
    for (size_t slot = count; slot-- > 0;) {
        if (view->ends[slot]) {
            (void)cairn_windows_add(&view->latest, (uint32_t)(slot * ID_SIZE));
        }
    }
    return true;
}

static void close_view(const cairn_weave *weave, slot_view *view) {
    cairn_deallocate(&weave->allocator, view->slots.items);
    cairn_deallocate(&weave->allocator, view->ends);
    cairn_index_free(&weave->allocator, &view->latest.index);
}

cairn_status cairn_weave_read_order(const cairn_weave *weave, uint32_t viewer, cairn_buffer *order,
                                    cairn_error *error) {
    slot_view view;
    bool ok = open_view(weave, viewer, &view);
    for (size_t i = 0; ok && i < view.slots.count; i++) {
        const uint8_t *child = weave->content.data + view.slots.items[i];
        if (cairn_windows_find(&view.latest, child) == view.slots.items[i]) {
            cairn_buffer_append(order, child, ID_SIZE);
        }
    }
    close_view(weave, &view);
    return ok ? cairn_buffer_status(order, error) : CAIRN_FAIL_MEMORY(error);
}

typedef struct slot_search {
    const cairn_allocator *allocator;
    const slot_view *view;
    const uint8_t *child; /* The next one of the order after the edit. */
    size_t position;      /* In the view, after the last child that stays in its slot. */
    cairn_splices *slots;
} slot_search;

static bool give_slot(slot_search *search) {
    cairn_splices *slots = search->slots;
    if (slots->count && slots->items[slots->count - 1].at == search->position) {
        slots->items[slots->count - 1].inserted.size += ID_SIZE;
        return true;
    }
    cairn_splice slot = {.at = search->position, .inserted = {search->child, ID_SIZE}};
    return CAIRN_PUSH(search->allocator, slots, slot);
}

/* A child that the edit left alone needs a slot too if some other rule put it where it is. */
static bool walk_children(slot_search *search, size_t size, bool were_left_alone) {
    for (; size; size -= ID_SIZE, search->child += ID_SIZE) {
        uint32_t slot = were_left_alone ? cairn_windows_find(&search->view->latest, search->child)
                                        : CAIRN_NO_WINDOW;
        if (slot != CAIRN_NO_WINDOW && search->view->ends[slot / ID_SIZE] > search->position) {
            search->position = search->view->ends[slot / ID_SIZE];
        } else if (!give_slot(search)) {
            return false;
        }
    }
    return true;
}

cairn_status cairn_weave_find_slots(const cairn_weave *weave, const cairn_weave_edit *edit,
                                    cairn_buffer *after, cairn_splices *slots, cairn_error *error) {
    CAIRN_TRY(cairn_splices_apply(weave->unit, edit->before, edit->splices, edit->splice_count,
                                  after, error));
    slot_view view;
    bool ok = open_view(weave, edit->change, &view);
    slot_search search = {&weave->allocator, &view, after->data, 0, slots};
    size_t done = 0;
    for (size_t i = 0; ok && i < edit->splice_count; i++) {
        const cairn_splice *splice = &edit->splices[i];
        ok = walk_children(&search, splice->at - done, true) &&
             walk_children(&search, splice->inserted.size, false);
        done = splice->at + splice->removed;
    }
    ok = ok && walk_children(&search, edit->before.size - done, true);
    close_view(weave, &view);
    return ok ? CAIRN_OK : CAIRN_FAIL_MEMORY(error);
}
