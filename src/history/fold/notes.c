/* Keeps a fold's cells, and applies the rule for registers to their writers. */
#include "history/fold/notes.h"

#include "base/hash.h"
#include "history/rules.h"

/* How the key of a cell starts. The path follows. */
typedef struct key_head {
    uint8_t entity[4];
    uint8_t aspect;
    uint8_t mark;
    cairn_id first;
    cairn_id second;
} key_head;

cairn_fold_notes *cairn_notes_of(cairn_fold *fold, cairn_overlay_entity *entity) {
    if (!entity->notes) {
        entity->notes =
            cairn_space_allocate(fold->space, &fold->overlay.arena, 1, sizeof *entity->notes);
    }
    return entity->notes;
}

void cairn_notes_enter(const cairn_meeting *at, const cairn_diff_part *part) {
    key_head head = {0};
    memcpy(head.entity, &at->entity->number, sizeof head.entity);
    if (part) {
        head.mark = (uint8_t)part->mark;
        head.first = part->first;
        head.second = part->second;
    }
    cairn_buffer_roll_back(&at->fold->key, 0);
    cairn_buffer_append(&at->fold->key, &head, sizeof head);
}

static cairn_bytes path_of(cairn_bytes key) {
    return key.size > sizeof(key_head)
               ? cairn_bytes_at(key.data + sizeof(key_head), key.size - sizeof(key_head))
               : (cairn_bytes){0};
}

static cairn_diff_part part_of(cairn_bytes key) {
    key_head head = {0};
    if (key.size >= sizeof head) {
        memcpy(&head, key.data, sizeof head);
    }
    return (cairn_diff_part){(cairn_mark)head.mark, .first = head.first, .second = head.second};
}

cairn_bytes cairn_notes_path(const cairn_fold *fold) {
    return path_of(cairn_buffer_bytes(&fold->key));
}

cairn_cell *cairn_notes_cell(cairn_fold *fold, cairn_aspect aspect) {
    cairn_space *space = fold->space;
    if (!cairn_space_got_memory(space, !fold->key.failed) || !cairn_space_ok(space)) {
        return NULL;
    }
    fold->key.data[offsetof(key_head, aspect)] = (uint8_t)aspect;
    cairn_bytes key = cairn_buffer_bytes(&fold->key);
    uint32_t hash = cairn_hash_bytes(0, key);
    cairn_index_search search = cairn_index_find(&fold->cells_by_key, hash);
    for (uint32_t item; cairn_index_next(&fold->cells_by_key, &search, &item);) {
        if (cairn_bytes_equal(fold->cells.items[item]->key, key)) {
            return fold->cells.items[item];
        }
    }
    cairn_cell *cell = cairn_space_allocate(space, &fold->overlay.arena, 1, sizeof *cell);
    const cairn_allocator *allocator = &space->run.allocator;
    uint32_t item = (uint32_t)fold->cells.count;
    if (!cell || !cairn_space_got_memory(
                     space, CAIRN_PUSH(allocator, &fold->cells, cell) &&
                                cairn_index_add(allocator, &fold->cells_by_key, hash, item))) {
        return NULL;
    }
    cell->key = cairn_space_copy(space, &fold->overlay.arena, key);
    return cell;
}

/* ---- Writers ---- */

bool cairn_writers_rival(cairn_fold *fold, cairn_writer **writers) {
    for (cairn_writer **link = writers; *link;) {
        if (cairn_ancestry_saw(&fold->ancestry, fold->overlay.change, (*link)->change)) {
            *link = (*link)->next;
        } else {
            link = &(*link)->next;
        }
    }
    return *writers != NULL;
}

bool cairn_writers_were_seen(const cairn_fold *fold, const cairn_writer *writers) {
    while (writers && cairn_ancestry_saw(&fold->ancestry, fold->overlay.change, writers->change)) {
        writers = writers->next;
    }
    return !writers;
}

void cairn_writers_add(cairn_fold *fold, cairn_writer **writers, cairn_writer writer) {
    cairn_writer *added = cairn_space_allocate(fold->space, &fold->overlay.arena, 1, sizeof *added);
    if (added) {
        writer.change = writer.change ? writer.change : fold->overlay.change;
        writer.next = *writers;
        *added = writer;
        *writers = added;
    }
}

/* ---- Conflicts ---- */

cairn_clash cairn_notes_clash(const cairn_fold *fold, cairn_conflict_kind kind,
                              const cairn_stored_layout *layout, cairn_bytes other) {
    cairn_diff_part part = part_of(cairn_buffer_bytes(&fold->key));
    return (cairn_clash){kind,
                         part.first,
                         part.second,
                         cairn_notes_path(fold),
                         layout ? layout->record : (cairn_bytes){0},
                         other};
}

bool cairn_notes_withdraw(const cairn_meeting *at, unsigned kinds, bool also_below) {
    const cairn_facts *facts = &at->entity->facts;
    if (!facts->conflicts.count) {
        return false;
    }
    cairn_diff_part part = part_of(cairn_buffer_bytes(&at->fold->key));
    cairn_bytes path = cairn_notes_path(at->fold);
    bool found = false;
    for (size_t i = facts->conflicts.count; i-- && part.mark == CAIRN_MARK_NONE;) {
        cairn_clash_entry entry = facts->conflicts.items[i];
        cairn_clash clash;
        if (!entry.loser || !cairn_clash_read(entry.bytes, &clash) || !(kinds >> clash.kind & 1)) {
            continue;
        }
        clash.path.size = also_below ? cairn_smaller(clash.path.size, path.size) : clash.path.size;
        if (cairn_id_equal(&clash.first, &part.first) &&
            cairn_id_equal(&clash.second, &part.second) && cairn_bytes_equal(clash.path, path) &&
            !cairn_facts_have_conflict(&at->revision->after, entry.bytes)) {
            cairn_overlay_remove_conflict(&at->fold->overlay, at->entity, entry.bytes);
            found = true;
        }
    }
    return found;
}

cairn_bytes cairn_notes_write_register(const cairn_meeting *at, cairn_cell *cell,
                                       cairn_conflict_kind kind, bool keeps_both,
                                       cairn_bytes current, cairn_writer written) {
    cairn_fold *fold = at->fold;
    if (!cell) {
        return written.value;
    }
    if (!current.size) {
        cell->writers = NULL;
    }
    if (cell->writers) {
        (void)cairn_notes_withdraw(at, 1U << kind, false);
    }
    bool has_rivals = cairn_writers_rival(fold, &cell->writers);
    cairn_bytes live = cairn_rule_pick(fold->has_clock || !has_rivals, current, written.value);
    cairn_writers_add(fold, &cell->writers, written);
    for (const cairn_writer *writer = cell->writers; writer && keeps_both; writer = writer->next) {
        if (!cairn_bytes_equal(writer->value, live)) {
            cairn_clash clash = cairn_notes_clash(fold, kind, writer->layout, writer->value);
            cairn_overlay_flag(&fold->overlay, at->entity, &clash, writer->change);
        }
    }
    return live;
}

/* ---- Weaves ---- */

void cairn_notes_start_weave(const cairn_meeting *at, cairn_cell *cell, cairn_splice_unit unit,
                             cairn_bytes base) {
    cairn_fold *fold = at->fold;
    cairn_fold_notes *notes = cairn_notes_of(fold, at->entity);
    if (notes && !cell->is_listed) {
        CAIRN_SPACE_PUSH(fold->space, &fold->woven, cell);
        cell->is_listed = true;
        cell->unit = unit;
        cell->entity = at->entity;
        cell->next_text = notes->texts;
        notes->texts = cell;
    }
    cairn_writer *floor = NULL;
    for (const cairn_writer *writer = cell->writers; writer; writer = writer->next) {
        cairn_writers_add(fold, &floor, *writer);
    }
    cell->floor = floor;
    if (cairn_space_ok(fold->space)) {
        (void)cairn_space_check(fold->space, cairn_weave_new(&fold->ancestry, unit, base,
                                                             &cell->weave, fold->space->run.error));
    }
}

void cairn_notes_weave(cairn_fold *fold, cairn_cell *cell, cairn_bytes before,
                       cairn_splice_list splices) {
    cairn_weave_edit edit = {fold->overlay.change, before, splices.items, splices.count,
                             fold->voided_by};
    fold->has_interwoven |=
        cell->unit == CAIRN_SPLICE_ORDER || !cairn_writers_were_seen(fold, cell->writers);
    if (cairn_space_ok(fold->space)) {
        (void)cairn_space_check(fold->space,
                                cairn_weave_apply(cell->weave, &edit, fold->space->run.error));
    }
}

/* Its author may have taken another change for void than the fold does. The weave would then put
 * the difference down to the edit. */
bool cairn_notes_weave_serves(cairn_fold *fold, const cairn_cell *cell, cairn_bytes before) {
    bool serves = cairn_writers_were_seen(fold, cell->floor);
    if (serves && fold->has_revocations && cairn_space_ok(fold->space)) {
        cairn_buffer view = cairn_space_buffer(fold->space);
        (void)cairn_space_check(fold->space, cairn_weave_read_at(cell->weave, fold->overlay.change,
                                                                 &view, fold->space->run.error));
        serves = cairn_bytes_equal(cairn_buffer_bytes(&view), before);
        cairn_buffer_free(&view);
    }
    return serves;
}

cairn_cell *cairn_notes_weave_order(const cairn_meeting *at) {
    cairn_fold *fold = at->fold;
    cairn_notes_enter(at, NULL);
    cairn_cell *cell = cairn_notes_cell(fold, CAIRN_ASPECT_ORDER);
    if (cell && !cell->weave) {
        cairn_notes_start_weave(at, cell, CAIRN_SPLICE_ORDER,
                                cairn_overlay_order(&fold->overlay, at->entity));
    }
    if (cell) {
        cairn_notes_weave(fold, cell, at->revision->order_before, at->revision->reordering);
    }
    return cairn_space_ok(fold->space) ? cell : NULL;
}

void cairn_notes_drop_weave(cairn_cell *cell) {
    cairn_weave_free(cell->weave);
    cell->weave = NULL;
    cell->is_unread = false;
}

void cairn_notes_read_text(cairn_fold *fold, cairn_cell *cell, cairn_buffer *out) {
    size_t start = out->size;
    if (cairn_space_ok(fold->space)) {
        (void)cairn_space_check(fold->space,
                                cairn_weave_read(cell->weave, out, fold->space->run.error));
    }
    cairn_encoded_enclose(out, start, CAIRN_CBOR_TEXT, out->size - start);
    cell->is_unread = false;
}

void cairn_notes_read_texts(cairn_fold *fold, cairn_overlay_entity *entity) {
    cairn_space *space = fold->space;
    for (cairn_cell *cell = entity->notes ? entity->notes->texts : NULL; cell;
         cell = cell->next_text) {
        cairn_diff_part key = part_of(cell->key);
        const cairn_diff_part *found = cairn_facts_find(&entity->facts, &key);
        const cairn_layout *layout = found && found->layout ? found->layout->layout : NULL;
        if (cell->is_unread && layout &&
            cairn_encoded_get(&layout, found->value, path_of(cell->key)).size && layout &&
            layout->kind == CAIRN_KIND_STRING) {
            cairn_diff_part part = *found;
            cairn_buffer text = cairn_space_buffer(space);
            cairn_buffer value = cairn_space_buffer(space);
            cairn_notes_read_text(fold, cell, &text);
            cairn_encoded_put(part.layout->layout, part.value, path_of(cell->key),
                              cairn_buffer_bytes(&text), &value);
            cairn_space_release(space, &text);
            part.value = cairn_space_keep(space, &fold->overlay.arena, &value);
            cairn_buffer_free(&value);
            cairn_overlay_put_part(&fold->overlay, entity, part);
        }
        cell->is_unread = false;
    }
}
