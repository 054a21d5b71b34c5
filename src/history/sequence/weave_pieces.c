/* Inserting and deleting in a weave, at positions in one change's view. */
#include "base/buffer.h"
#include "history/sequence/ancestry.h"
#include "history/sequence/weave.h"

/* The gap before a piece, or at the end of a block. */
typedef struct place {
    size_t block;
    uint32_t index;
} place;

CAIRN_INLINE bool counts(const cairn_weave *weave, cairn_weave_author author, uint32_t viewer) {
    if (viewer == CAIRN_WEAVE_ALL) {
        return !author.voided_by;
    }
    return cairn_ancestry_saw(weave->ancestry, viewer, author.change) &&
           !(author.voided_by && cairn_ancestry_saw(weave->ancestry, viewer, author.voided_by));
}

CAIRN_INLINE bool is_visible(const cairn_weave *weave, const cairn_weave_piece *piece,
                             uint32_t viewer) {
    for (uint32_t next = piece->deletion_plus_one; next;) {
        const cairn_weave_deletion *deletion = &weave->deletions.items[next - 1];
        if (counts(weave, deletion->author, viewer)) {
            return false;
        }
        next = deletion->next_plus_one;
    }
    return counts(weave, weave->insertions.items[piece->insertion].author, viewer);
}

bool cairn_weave_is_visible(const cairn_weave *weave, const cairn_weave_piece *piece,
                            uint32_t viewer) {
    return is_visible(weave, piece, viewer);
}

CAIRN_INLINE uint32_t visible_size(const cairn_weave *weave, const cairn_weave_piece *piece,
                                   uint32_t viewer) {
    return is_visible(weave, piece, viewer) ? piece->size : 0;
}

static uint32_t measure(const cairn_weave *weave, const cairn_weave_block *block, uint32_t viewer) {
    uint32_t size = 0;
    for (uint32_t i = 0; i < block->count; i++) {
        size += visible_size(weave, &block->pieces[i], viewer);
    }
    return size;
}

static const cairn_ancestry_change *viewer_of(const cairn_weave_pass *pass) {
    return cairn_ancestry_get(pass->weave->ancestry, pass->author.change);
}

CAIRN_INLINE uint32_t block_size(const cairn_weave_pass *pass, const cairn_ancestry_change *viewer,
                                 cairn_weave_block *block) {
    if (block->newest < viewer->first_unseen) {
        return block->settled_size;
    }
    /* A revocation may void what the strand has already measured. */
    if (CAIRN_UNLIKELY(block->has_void)) {
        return measure(pass->weave, block, pass->author.change);
    }
    size_t slot = viewer->chain % CAIRN_WEAVE_BLOCK_VIEWS;
    if (block->views[slot].strand != viewer->strand) {
        block->views[slot].strand = viewer->strand;
        block->views[slot].size = measure(pass->weave, block, pass->author.change);
    }
    return block->views[slot].size;
}

size_t cairn_weave_size(cairn_weave_pass pass) {
    const cairn_ancestry_change *viewer = viewer_of(&pass);
    size_t size = 0;
    for (size_t i = 0; i < pass.weave->blocks.count; i++) {
        size += block_size(&pass, viewer, pass.weave->blocks.items[i]);
    }
    return size;
}

static void note_edit(const cairn_weave_pass *pass, cairn_weave_block *block) {
    cairn_weave_author author = pass->author;
    uint32_t newest = author.change > author.voided_by ? author.change : author.voided_by;
    block->newest = block->newest > newest ? block->newest : newest;
    block->has_void |= author.voided_by != 0;
    block->views[viewer_of(pass)->chain % CAIRN_WEAVE_BLOCK_VIEWS].strand = 0;
}

/* The piece after a gap, which moves to the next block if it must. NULL at the very end. */
static cairn_weave_piece *piece_after(const cairn_weave *weave, place *gap) {
    if (gap->index == weave->blocks.items[gap->block]->count) {
        if (gap->block + 1 == weave->blocks.count) {
            return NULL;
        }
        *gap = (place){gap->block + 1, 0};
    }
    return &weave->blocks.items[gap->block]->pieces[gap->index];
}

/* The piece that holds the visible byte `at`, and the byte's offset in it. */
static cairn_weave_piece *locate(cairn_weave_pass *pass, size_t at, place *gap, uint32_t *offset) {
    cairn_weave *weave = pass->weave;
    const cairn_ancestry_change *viewer = viewer_of(pass);
    for (;; pass->block++) {
        uint32_t size = block_size(pass, viewer, weave->blocks.items[pass->block]);
        if (at - pass->block_start < size) {
            break;
        }
        pass->block_start += size;
    }
    cairn_weave_piece *pieces = weave->blocks.items[pass->block]->pieces;
    *offset = (uint32_t)(at - pass->block_start);
    for (*gap = (place){pass->block, 0};; gap->index++) {
        uint32_t size = visible_size(weave, &pieces[gap->index], pass->author.change);
        if (*offset < size) {
            return &pieces[gap->index];
        }
        *offset -= size;
    }
}

uint8_t cairn_weave_byte(cairn_weave_pass *pass, size_t at) {
    place gap;
    uint32_t offset;
    uint32_t start = locate(pass, at, &gap, &offset)->start;
    return pass->weave->content.data[start + offset];
}

static cairn_weave_block *add_block(cairn_weave *weave, size_t number) {
    cairn_weave_block *block = CAIRN_RESERVE(&weave->allocator, &weave->blocks, 1)
                                   ? cairn_allocate_zeroed(&weave->allocator, 1, sizeof *block)
                                   : NULL;
    if (block) {
        cairn_weave_block **slot = weave->blocks.items + number;
        memmove(slot + 1, slot, (weave->blocks.count++ - number) * sizeof *slot);
        *slot = block;
    }
    return block;
}

/* Halves the gap's block if it is full. The gap stays in one block with the piece after it. */
static bool make_room(cairn_weave *weave, place *gap) {
    const uint32_t half = CAIRN_WEAVE_BLOCK_PIECES / 2;
    cairn_weave_block *first = weave->blocks.items[gap->block];
    if (first->count < CAIRN_WEAVE_BLOCK_PIECES) {
        return true;
    }
    cairn_weave_block *second = add_block(weave, gap->block + 1);
    if (!second) {
        return false;
    }
    memcpy(second->pieces, first->pieces + half, half * sizeof *first->pieces);
    first->count = second->count = half;
    second->newest = first->newest;
    second->has_void = first->has_void;
    second->settled_size = measure(weave, second, CAIRN_WEAVE_ALL);
    first->settled_size -= second->settled_size;
    memset(first->views, 0, sizeof first->views);
    if (gap->index >= half) {
        *gap = (place){gap->block + 1, gap->index - half};
    }
    return true;
}

/* Moves up the pieces after the gap, so that the first of them is there twice. */
static cairn_weave_piece *open_gap(cairn_weave *weave, place *gap) {
    if (!make_room(weave, gap)) {
        return NULL;
    }
    cairn_weave_block *block = weave->blocks.items[gap->block];
    cairn_weave_piece *piece = &block->pieces[gap->index];
    memmove(piece + 1, piece, (block->count++ - gap->index) * sizeof *piece);
    return piece;
}

/* Leaves the piece after the gap with at most `size` bytes. NULL when there is no memory. */
static cairn_weave_piece *cut(cairn_weave *weave, place *gap, size_t size) {
    cairn_weave_piece *piece = &weave->blocks.items[gap->block]->pieces[gap->index];
    if (size >= piece->size) {
        return piece;
    }
    piece = open_gap(weave, gap);
    if (piece) {
        piece[0].size = (uint32_t)size;
        piece[1].start += (uint32_t)size;
        piece[1].size -= (uint32_t)size;
    }
    return piece;
}

static bool knows(const cairn_weave_pass *pass, uint32_t change) {
    return cairn_ancestry_saw(pass->weave->ancestry, pass->author.change, change);
}

/* Finds the insertion's right neighbour, and marks the concurrent insertions that lie before it. */
static void find_right(const cairn_weave_pass *pass, place gap, cairn_weave_insertion *added) {
    cairn_weave *weave = pass->weave;
    for (const cairn_weave_piece *piece; (piece = piece_after(weave, &gap)) != NULL; gap.index++) {
        cairn_weave_insertion *other = &weave->insertions.items[piece->insertion];
        if (knows(pass, other->author.change)) {
            added->right = piece->start;
            added->right_insertion = piece->insertion;
            return;
        }
        other->contested_by = (uint32_t)weave->insertions.count;
    }
}

/* The order is FugueMax's (Weidner and Kleppmann, "The Art of the Fugue"). Among concurrent
 * insertions after one byte, the new one passes each with all that was typed after it, being the
 * latest. One that was typed in front of another rival is passed only together with that. */
static place pass_rivals(const cairn_weave_pass *pass, place gap,
                         const cairn_weave_insertion *added) {
    const cairn_weave *weave = pass->weave;
    place chosen = gap;
    bool is_undecided = false;
    for (const cairn_weave_piece *piece;
         (piece = piece_after(weave, &gap)) != NULL && piece->start != added->right;) {
        const cairn_weave_insertion *other = &weave->insertions.items[piece->insertion];
        bool is_first_piece = piece->start == other->start;
        if (is_first_piece && other->left == added->left) {
            is_undecided = weave->insertions.items[other->right_insertion].contested_by ==
                           weave->insertions.count;
        } else if (is_first_piece && knows(pass, other->left_change)) {
            break;
        }
        gap.index++;
        chosen = is_undecided ? chosen : gap;
    }
    return chosen;
}

/* Typing on at the end of one's own run has no rivals, and the run's right neighbour. Without this,
 * each key would cost a walk over all that the others typed at that place. */
static place find_place(const cairn_weave_pass *pass, place gap, uint32_t left_insertion,
                        cairn_weave_insertion *added) {
    cairn_weave_insertion *left = &pass->weave->insertions.items[left_insertion];
    if (left_insertion && left->open_end == added->left) {
        left->open_end = CAIRN_WEAVE_EDGE;
        if (cairn_ancestry_get(pass->weave->ancestry, left->author.change)->strand ==
            viewer_of(pass)->strand) {
            added->right = left->right;
            added->right_insertion = left->right_insertion;
            return gap;
        }
    }
    find_right(pass, gap, added);
    return pass_rivals(pass, gap, added);
}

/* Leaves the gap after the new piece. */
static bool insert(cairn_weave_pass *pass, place *gap, cairn_weave_insertion added,
                   cairn_bytes bytes) {
    cairn_weave *weave = pass->weave;
    added.open_end = added.start + (uint32_t)bytes.size - 1;
    cairn_weave_piece piece = {.start = added.start,
                               .size = (uint32_t)bytes.size,
                               .insertion = (uint32_t)weave->insertions.count};
    cairn_buffer_append(&weave->content, bytes.data, bytes.size);
    cairn_weave_piece *slot =
        !weave->content.failed && CAIRN_PUSH(&weave->allocator, &weave->insertions, added)
            ? open_gap(weave, gap)
            : NULL;
    if (!slot) {
        return false;
    }
    *slot = piece;
    cairn_weave_block *block = weave->blocks.items[gap->block];
    block->settled_size += visible_size(weave, slot, CAIRN_WEAVE_ALL);
    note_edit(pass, block);
    gap->index++;
    return true;
}

static bool delete_after(cairn_weave_pass *pass, place gap, size_t size) {
    cairn_weave *weave = pass->weave;
    for (cairn_weave_piece *piece; size && (piece = piece_after(weave, &gap)) != NULL;
         gap.index++) {
        if (!cairn_weave_is_visible(weave, piece, pass->author.change)) {
            continue;
        }
        cairn_weave_deletion deletion = {pass->author, piece->deletion_plus_one};
        piece = cut(weave, &gap, size);
        if (!piece || !CAIRN_PUSH(&weave->allocator, &weave->deletions, deletion)) {
            return false;
        }
        cairn_weave_block *block = weave->blocks.items[gap.block];
        block->settled_size -= visible_size(weave, piece, CAIRN_WEAVE_ALL);
        piece->deletion_plus_one = (uint32_t)weave->deletions.count;
        block->settled_size += visible_size(weave, piece, CAIRN_WEAVE_ALL);
        note_edit(pass, block);
        size -= piece->size;
    }
    return true;
}

/* An insertion goes straight after a visible byte, ahead of any that were deleted there. So nothing
 * ever lands among the bytes that were deleted before the fold began, and it can do without them.
 */
bool cairn_weave_splice(cairn_weave_pass *pass, cairn_splice splice) {
    cairn_weave *weave = pass->weave;
    cairn_weave_insertion added = {.author = pass->author,
                                   .start = (uint32_t)weave->content.size,
                                   .left = CAIRN_WEAVE_EDGE,
                                   .right = CAIRN_WEAVE_EDGE};
    place gap = {0};
    uint32_t left_insertion = 0;
    if (splice.at) {
        uint32_t offset;
        (void)locate(pass, splice.at - 1, &gap, &offset);
        const cairn_weave_piece *left = cut(weave, &gap, offset + 1);
        if (!left) {
            return false;
        }
        added.left = left->start + offset;
        left_insertion = left->insertion;
        added.left_change = weave->insertions.items[left_insertion].author.change;
        gap.index++;
    }
    if (splice.inserted.size) {
        gap = find_place(pass, gap, left_insertion, &added);
    }
    return (!splice.inserted.size || insert(pass, &gap, added, splice.inserted)) &&
           delete_after(pass, gap, splice.removed);
}

/* The base is insertion 0, which everyone knows, and so it also stands for the end. */
bool cairn_weave_start(cairn_weave *weave, cairn_bytes base) {
    cairn_buffer_append(&weave->content, base.data, base.size);
    cairn_weave_block *block = add_block(weave, 0);
    if (block) {
        block->count = base.size > 0;
        block->pieces[0].size = block->settled_size = (uint32_t)base.size;
    }
    return block && !weave->content.failed &&
           CAIRN_PUSH(&weave->allocator, &weave->insertions, (cairn_weave_insertion){0});
}
