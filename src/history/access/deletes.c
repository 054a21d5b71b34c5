/* Tells what a change's deletes bring about from what its author chose to do. */
#include "history/access/trial.h"

static bool deletes(const cairn_revision *revision) {
    return revision->before.standing == CAIRN_STANDING_CONTENT && !revision->after.standing;
}

const cairn_revision *cairn_trial_deletion(const cairn_trial *trial, const cairn_id *id) {
    cairn_revisions revisions = trial->act->revisions;
    size_t low = 0;
    for (size_t high = revisions.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        bool is_below = cairn_id_compare(&revisions.items[middle].id, id) < 0;
        low = is_below ? middle + 1 : low;
        high = is_below ? high : middle;
    }
    const cairn_revision *found = low < revisions.count ? &revisions.items[low] : NULL;
    return found && cairn_id_equal(&found->id, id) && deletes(found) ? found : NULL;
}

static cairn_id unless_deleted(void *context, const cairn_id *id) {
    return cairn_trial_deletion(context, id) ? (cairn_id){{0}} : *id;
}

bool cairn_trial_is_effect(cairn_trial *trial, const cairn_part_changes *part) {
    if (!trial->is_cascade || !part->before) {
        return false;
    }
    cairn_diff_part left = *part->before;
    bool stays = cairn_part_map_ids(trial->space, &trial->before.overlay.arena,
                                    (cairn_id_mapping){unless_deleted, trial}, &left);
    return cairn_part_same(stays ? &left : NULL, part->after);
}

/* ---- Cascades ---- */

/* A delete that follows from another. */
typedef struct consequence {
    size_t revision;
    struct consequence *next;
} consequence;

typedef struct search {
    cairn_trial *trial;
    cairn_diff_part on_delete;
    cairn_diff_part on_delete_target;
    consequence **consequences; /* Of each revision. */
} search;

static void note_cause(search *self, size_t revision, const cairn_id *cause) {
    cairn_trial *trial = self->trial;
    const cairn_revision *deletion = cairn_trial_deletion(trial, cause);
    consequence *link =
        deletion ? cairn_space_allocate(trial->space, &trial->before.overlay.arena, 1, sizeof *link)
                 : NULL;
    if (link) {
        consequence **first = &self->consequences[deletion - trial->act->revisions.items];
        *link = (consequence){revision, *first};
        *first = link;
    }
}

static void note_causes(search *self, size_t revision) {
    const cairn_facts *facts = &self->trial->act->revisions.items[revision].before;
    note_cause(self, revision, &facts->parent);
    for (size_t i = 0; i < facts->parts.count; i++) {
        const cairn_diff_part *part = &facts->parts.items[i];
        const cairn_facts *traits = &cairn_policy_get(&self->trial->before, &part->first)->facts;
        if (cairn_facts_find(traits, &self->on_delete)) {
            note_cause(self, revision, &part->first);
        }
        if (cairn_facts_find(traits, &self->on_delete_target)) {
            note_cause(self, revision, &part->second);
        }
    }
}

/* A cascade is a delete that the author has no grant for, but that follows from one that it has. */
void cairn_trial_find_cascades(cairn_trial *trial) {
    cairn_revisions revisions = trial->act->revisions;
    cairn_policy *policy = &trial->before;
    cairn_arena *arena = &policy->overlay.arena;
    size_t count = 0;
    for (size_t i = 0; i < revisions.count; i++) {
        count += deletes(&revisions.items[i]);
    }
    if (!count) {
        return;
    }
    cairn_id action = cairn_policy_core_id(policy, "Delete");
    search self = {
        trial,
        {.first = cairn_policy_core_id(policy, "OnDelete"), .second = action},
        {.first = cairn_policy_core_id(policy, "OnDeleteTarget"), .second = action},
        cairn_space_allocate(trial->space, arena, revisions.count, sizeof(consequence *))};
    size_t *reached = cairn_space_allocate(trial->space, arena, count, sizeof *reached);
    trial->is_cascade = cairn_space_allocate(trial->space, arena, revisions.count, sizeof(bool));
    if (!self.consequences || !reached || !trial->is_cascade) {
        return;
    }
    count = 0;
    for (size_t i = 0; i < revisions.count; i++) {
        const cairn_revision *revision = &revisions.items[i];
        if (deletes(revision) &&
            cairn_trial_has(trial, CAIRN_GRANT_WRITE, cairn_trial_anchor(trial, &revision->id))) {
            reached[count++] = i;
        } else if (deletes(revision)) {
            note_causes(&self, i);
        }
    }
    for (size_t i = 0; i < count; i++) {
        for (const consequence *link = self.consequences[reached[i]]; link; link = link->next) {
            if (!trial->is_cascade[link->revision]) {
                trial->is_cascade[link->revision] = true;
                reached[count++] = link->revision;
            }
        }
    }
}
