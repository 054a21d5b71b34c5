/* Making a patch from patches. */
#include "ipld/cid.h"
#include "snapshot/patch/rewrite.h"
#include "snapshot/patch/split.h"

/* ---- Inverting ---- */

static cairn_status invert(cairn_diff_run *run, const cairn_delta *given, cairn_delta *inverse) {
    for (size_t i = 0; i < given->records.count; i++) {
        const cairn_delta_record *record = &given->records.items[i];
        CAIRN_TRY(cairn_delta_add_record(run, inverse, &record->id,
                                         &record->heads[CAIRN_DIFF_AFTER],
                                         &record->heads[CAIRN_DIFF_BEFORE]));
        cairn_delta_edits edits = cairn_delta_edits_of(given, record);
        for (size_t at = 0; at < edits.count; at++) {
            cairn_delta_edit edit = edits.items[at];
            edit.values[CAIRN_DIFF_BEFORE] = edits.items[at].values[CAIRN_DIFF_AFTER];
            edit.values[CAIRN_DIFF_AFTER] = edits.items[at].values[CAIRN_DIFF_BEFORE];
            CAIRN_TRY(cairn_delta_add_edit(run, inverse, &edit));
        }
    }
    return CAIRN_OK;
}

cairn_status cairn_patch_invert(const cairn_patch *patch, cairn_patch **inverse,
                                cairn_error *error) {
    if (!patch || !inverse) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT,
                          "the patch or the place for its inverse is NULL");
    }
    *inverse = NULL;
    cairn_diff_run run;
    cairn_diff_run_init(&run, &patch->arena.allocator, error);
    cairn_delta delta = {.roots = {cairn_patch_after(patch), cairn_patch_before(patch)}};
    cairn_status status = invert(&run, &patch->delta, &delta);
    status = status == CAIRN_OK ? cairn_delta_finish(&run, &delta, inverse) : status;
    cairn_delta_free(&run.allocator, &delta);
    cairn_diff_run_close(&run);
    return status;
}

/* ---- Composing ---- */

typedef struct composer {
    cairn_diff_run run;
    cairn_delta delta;
    cairn_splitter splitter;
    cairn_rewriter rewriter;
} composer;

static cairn_status refuse_disagreement(composer *self) {
    return CAIRN_FAIL(self->run.error, CAIRN_ERROR_FORMAT,
                      "the patches disagree about the root between them");
}

static cairn_status refuse_misfit(void *context, const cairn_delta_edit *edit, cairn_bytes found) {
    (void)edit;
    (void)found;
    return refuse_disagreement(context);
}

/* `outer` has the whole value between the patches. The other patch's edits within it carry that to
 * their `far` side, and then both ends are known. */
static cairn_status add_covering(composer *self, const cairn_delta_edit *outer,
                                 cairn_delta_edits *others, cairn_diff_side far) {
    cairn_delta_edits inner = cairn_delta_take(others, &outer->key, outer->path);
    const cairn_delta_value *between = &outer->values[far];
    if (!cairn_delta_same_type(between->type, inner.items->values[cairn_diff_other(far)].type)) {
        return refuse_disagreement(self);
    }
    cairn_delta_edit both = *outer;
    both.values[far].type = inner.items->values[far].type;
    CAIRN_TRY(cairn_rewrite(&self->rewriter, far, cairn_delta_layout(outer, far), inner,
                            outer->path.size, between->bytes, &both.values[far].bytes));
    return cairn_splitter_add(&self->splitter, &both);
}

static cairn_status compose_edits(composer *self, cairn_delta_edits first,
                                  cairn_delta_edits second) {
    while (first.count || second.count) {
        bool is_first = !second.count ||
                        (first.count && cairn_delta_compare_edits(first.items, second.items) <= 0);
        cairn_delta_edits *own = is_first ? &first : &second;
        cairn_delta_edits *others = is_first ? &second : &first;
        const cairn_delta_edit *edit = own->items++;
        own->count--;
        if (others->count && cairn_delta_covers(edit, others->items)) {
            CAIRN_TRY(
                add_covering(self, edit, others, is_first ? CAIRN_DIFF_AFTER : CAIRN_DIFF_BEFORE));
        } else {
            CAIRN_TRY(cairn_delta_add_edit(&self->run, &self->delta, edit));
        }
    }
    return CAIRN_OK;
}

/* An entity that a patch has no record of is the same on both its sides. */
static cairn_status compose_record(composer *self, const cairn_delta *first,
                                   const cairn_delta *second, const cairn_delta_record *either) {
    if (cairn_delta_find(&self->delta, &either->id)) {
        return CAIRN_OK;
    }
    const cairn_delta_record *earlier = cairn_delta_find(first, &either->id);
    const cairn_delta_record *later = cairn_delta_find(second, &either->id);
    if (earlier && later &&
        !cairn_delta_same_head(&earlier->heads[CAIRN_DIFF_AFTER],
                               &later->heads[CAIRN_DIFF_BEFORE])) {
        return refuse_disagreement(self);
    }
    CAIRN_TRY(cairn_delta_add_record(&self->run, &self->delta, &either->id,
                                     &(earlier ? earlier : either)->heads[CAIRN_DIFF_BEFORE],
                                     &(later ? later : either)->heads[CAIRN_DIFF_AFTER]));
    return compose_edits(self, cairn_delta_edits_of(first, earlier),
                         cairn_delta_edits_of(second, later));
}

static cairn_status compose(composer *self, const cairn_delta *first, const cairn_delta *second,
                            cairn_patch **both) {
    for (size_t i = 0; i < first->records.count; i++) {
        CAIRN_TRY(compose_record(self, first, second, &first->records.items[i]));
    }
    for (size_t i = 0; i < second->records.count; i++) {
        CAIRN_TRY(compose_record(self, first, second, &second->records.items[i]));
    }
    return cairn_delta_finish(&self->run, &self->delta, both);
}

cairn_status cairn_patch_compose(const cairn_patch *first, const cairn_patch *second,
                                 cairn_patch **both, cairn_error *error) {
    if (!first || !second || !both) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT,
                          "composing needs two patches and a place for the result");
    }
    *both = NULL;
    const cairn_cid *end = &first->delta.roots[CAIRN_DIFF_AFTER];
    const cairn_cid *start = &second->delta.roots[CAIRN_DIFF_BEFORE];
    if (!cairn_cid_equal(end, start)) {
        char texts[2][CAIRN_CID_TEXT_SIZE];
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT,
                          "the first patch ends at %s, but the second starts at %s",
                          cairn_cid_format(end, texts[0]), cairn_cid_format(start, texts[1]));
    }
    composer self = {.delta.roots = {cairn_patch_before(first), cairn_patch_after(second)}};
    cairn_diff_run_init(&self.run, &first->arena.allocator, error);
    self.splitter = cairn_splitter_open(&self.run, &self.delta);
    self.rewriter = (cairn_rewriter){.members = &self.splitter.members,
                                     .on_misfit = refuse_misfit,
                                     .context = &self,
                                     .out.allocator = self.run.allocator};
    cairn_status status = compose(&self, &first->delta, &second->delta, both);
    cairn_buffer_free(&self.rewriter.out);
    cairn_splitter_close(&self.splitter);
    cairn_delta_free(&self.run.allocator, &self.delta);
    cairn_diff_run_close(&self.run);
    return status;
}
