/* Lists a state's grants, and says in words what an actor may do. */
#include "history/access/policy.h"

static const char *name_of(cairn_policy *policy, const cairn_id *holder) {
    cairn_bytes name = cairn_space_copy(policy->space, &policy->overlay.arena,
                                        cairn_policy_get(policy, holder)->facts.name);
    return name.size ? (const char *)name.data : "";
}

static void visit_grants(cairn_policy *policy, cairn_held_grants grants, const char *founder,
                         cairn_grant_visit_fn *visit, void *context) {
    for (size_t i = 0; i < grants.count; i++) {
        const cairn_held_grant *held = &grants.items[i];
        cairn_grant grant = {
            .holder = cairn_id_is_none(&held->holder) ? founder : name_of(policy, &held->holder),
            .level = cairn_policy_level_of(policy, &held->relationship)};
        if (grant.level) {
            grant.path = cairn_policy_path(policy, cairn_policy_get(policy, &held->target));
        } else {
            grant.role = name_of(policy, &held->target);
        }
        if (!cairn_space_ok(policy->space) || !visit(context, &grant)) {
            return;
        }
    }
}

void cairn_access_list(cairn_space *space, const cairn_state *state, const cairn_actor *founder,
                       const cairn_actor *actor, cairn_grant_visit_fn *visit, void *context) {
    cairn_policy policy;
    cairn_policy_open(&policy, space, state);
    cairn_subject subject =
        cairn_policy_subject(&policy, founder, actor ? actor : founder, (cairn_held_grants){0});
    cairn_overlay_entities holders =
        actor ? (cairn_overlay_entities){0} : cairn_policy_holders(&policy);
    for (size_t i = 0; i < holders.count; i++) {
        cairn_policy_add_own(&policy, holders.items[i], &subject.powers);
    }
    visit_grants(&policy, subject.powers, subject.key, visit, context);
    cairn_policy_close(&policy);
}

/* ---- Explaining ---- */

typedef struct explanation {
    cairn_policy policy;
    cairn_subject subject;
    cairn_access_answer *answer;
    cairn_error sentence; /* For its formatting. */
} explanation;

#define SAY(self, ...) (cairn_error_set(&(self)->sentence, CAIRN_OK, __VA_ARGS__), say(self))

/* A sentence that does not fit is left out. */
static void say(explanation *self) {
    char *reason = self->answer->reason;
    size_t used = strlen(reason);
    size_t size = strlen(self->sentence.message) + 1;
    if (used + 1 + size <= sizeof self->answer->reason) {
        reason[used] = ' ';
        memcpy(reason + used + (used != 0), self->sentence.message, size);
    }
}

static void explain_grant(explanation *self, const cairn_overlay_entity *entity) {
    cairn_policy *policy = &self->policy;
    const cairn_held_grant *grant = cairn_policy_best(policy, self->subject.powers, entity);
    if (self->subject.is_founder) {
        SAY(self, "The actor made the first change, and so is admin of everything.");
    } else if (!grant) {
        SAY(self, "No grant to the actor, to its roles or to everyone covers %s.",
            cairn_policy_describe(policy, entity));
    } else {
        const cairn_overlay_entity *holder = cairn_policy_get(policy, &grant->holder);
        bool is_own = holder == self->subject.entity;
        SAY(self, "%s%s has %s on %s.",
            is_own                                 ? "The actor"
            : cairn_policy_is_role(policy, holder) ? "Its role "
                                                   : "The holder ",
            is_own ? "" : name_of(policy, &holder->id),
            cairn_term_name((cairn_term)(self->answer->level - CAIRN_GRANT_READ)),
            cairn_policy_describe(policy, cairn_policy_get(policy, &grant->target)));
    }
}

static void explain_restrictions(explanation *self, const cairn_overlay_entity *entity) {
    cairn_policy *policy = &self->policy;
    for (cairn_term term = CAIRN_TERM_WRITABLE_BY; term <= CAIRN_TERM_AUTHORITY; term++) {
        cairn_pairs pairs = cairn_pairs_of(&entity->facts, &policy->terms[term]);
        for (size_t i = 0; i < pairs.count; i++) {
            const char *target = name_of(policy, &pairs.items[i].second);
            bool is_other = term == CAIRN_TERM_AUTHORITY && strcmp(target, self->subject.key) != 0;
            SAY(self, "%s has (%s, %s)%s.", cairn_policy_path(policy, entity),
                cairn_term_name(term), target, is_other ? ", who must countersign" : "");
            self->answer->is_tentative |= is_other;
        }
    }
    if (!cairn_subject_is_admitted(policy, &self->subject, entity)) {
        SAY(self, "The actor has no such role.");
        self->answer->level = self->answer->level ? CAIRN_GRANT_READ : CAIRN_GRANT_NONE;
    }
}

void cairn_access_explain(cairn_space *space, const cairn_state *state, const cairn_actor *founder,
                          const cairn_access_question *question, cairn_access_answer *answer) {
    explanation self = {.answer = answer};
    cairn_policy *policy = &self.policy;
    cairn_policy_open(policy, space, state);
    self.subject = cairn_policy_subject(policy, founder, &question->actor, (cairn_held_grants){0});
    bool is_whole;
    const cairn_overlay_entity *entity = cairn_policy_follow(policy, question->path, &is_whole);
    *answer =
        (cairn_access_answer){.level = cairn_policy_level(policy, self.subject.powers, entity),
                              .anywhere = cairn_policy_level(policy, self.subject.powers, NULL)};
    explain_grant(&self, entity);
    for (; entity != &policy->overlay.root; entity = entity->parent) {
        explain_restrictions(&self, entity);
        if (entity == policy->access && answer->level == CAIRN_GRANT_WRITE) {
            SAY(&self, "Only an admin may write under " CAIRN_ACCESS_ROOT ".");
            answer->level = CAIRN_GRANT_READ;
        }
    }
    entity = cairn_policy_follow(policy, question->component, &is_whole);
    if (is_whole) {
        explain_restrictions(&self, entity);
    } else {
        SAY(&self, "The snapshot has no type %s, and so no restriction of it.",
            question->component);
    }
    cairn_policy_close(policy);
}
