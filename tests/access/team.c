/* A few actors with replicas of one guarded history. */
#include "access/team.h"

#include "base/buffer.h"

#include <string.h>

static cairn_actor actor_of(int who) {
    cairn_actor actor;
    memset(&actor, 0xa0 + who, sizeof actor);
    return actor;
}

const char *with_keys(const char *text) {
    static char spelled[4096];
    size_t size = 0;
    for (; text && *text; text++) {
        assert_true(size + CAIRN_ACTOR_TEXT_SIZE < sizeof spelled);
        if (*text == '@') {
            cairn_actor actor = actor_of(*++text - '0');
            size += strlen(cairn_actor_format(&actor, spelled + size));
        } else {
            spelled[size++] = *text;
        }
    }
    spelled[size] = '\0';
    return text ? spelled : NULL;
}

/* A signature here is one byte, a small DAG-CBOR integer that says who made it. */
static cairn_status sign(void *context, const cairn_change *change, cairn_buffer *signature,
                         cairn_error *error) {
    (void)change;
    const member *signer = context;
    cairn_buffer_append_byte(signature, signer->actor.bytes[0] & 0xf);
    return cairn_buffer_status(signature, error);
}

static bool is_countersigned(void *context, const cairn_change *change,
                             const cairn_actor *authority) {
    (void)context;
    return memchr(change->signature.data, authority->bytes[0] & 0xf, change->signature.size);
}

void team_open(team *self, const char *steps, const cairn_change_validator *validator) {
    *self = (team){0};
    for (int who = 0; who < TEAM_SIZE; who++) {
        member *one = &self->members[who];
        *one = (member){.actor = actor_of(who), .world = new_world((uint64_t)who + 1)};
        cairn_history_desc desc = CAIRN_DESC(
            cairn_history_desc, .actor = one->actor, .host = cairn_world_host(one->world),
            .is_guarded = true, .sign = sign, .countersign = sign,
            .is_countersigned = is_countersigned, .validators = validator,
            .validator_count = validator && who != THIRD, .context = one);
        assert_allowed(self, cairn_history_new(&desc, &one->history, &self->error));
    }
    assert_allowed(self, team_commit(self, FOUNDER, steps));
    team_sync(self);
}

void team_close(team *self) {
    for (int who = 0; who < TEAM_SIZE; who++) {
        cairn_history_free(self->members[who].history);
        cairn_world_free(self->members[who].world);
    }
}

static void check_out(const member *one) {
    cairn_error error;
    assert_ok(cairn_history_checkout(one->history, NULL,
                                     &CAIRN_DESC(cairn_checkout_desc, .discard_edits = true),
                                     &error),
              &error);
}

cairn_status team_commit(team *self, int who, const char *steps) {
    const member *one = &self->members[who];
    edit(one->world, with_keys(steps));
    cairn_status status =
        cairn_history_commit(one->history, &CAIRN_DESC(cairn_commit_desc, .time = ++self->time),
                             &self->last, &self->error);
    if (status != CAIRN_OK) {
        check_out(one);
    }
    return status;
}

cairn_status team_grant(team *self, int who, cairn_grant grant) {
    grant.holder = with_keys(grant.holder);
    return cairn_history_grant(self->members[who].history, &grant,
                               &CAIRN_DESC(cairn_commit_desc, .time = ++self->time), &self->last,
                               &self->error);
}

cairn_status team_revoke(team *self, int who, cairn_grant grant) {
    grant.holder = with_keys(grant.holder);
    return cairn_history_revoke(self->members[who].history, &grant,
                                &CAIRN_DESC(cairn_commit_desc, .time = ++self->time), &self->last,
                                &self->error);
}

cairn_status team_send(team *self, int from, int to) {
    cairn_buffer pack = {0};
    cairn_history *receiver = self->members[to].history;
    assert_allowed(self, cairn_history_export(self->members[from].history,
                                              &CAIRN_DESC(cairn_history_export_desc,
                                                          .since = cairn_history_heads(receiver)),
                                              &pack, NULL, &self->error));
    cairn_status status =
        cairn_history_import(receiver, cairn_buffer_bytes(&pack), NULL, &self->error);
    cairn_buffer_free(&pack);
    check_out(&self->members[to]);
    return status;
}

void team_sync(team *self) {
    for (int who = 1; who < TEAM_SIZE; who++) {
        if (cairn_history_heads(self->members[who].history).count) {
            assert_allowed(self, team_send(self, who, FOUNDER));
        }
    }
    cairn_cid root = root_of(self->members[FOUNDER].world, NULL);
    for (int who = 1; who < TEAM_SIZE; who++) {
        assert_allowed(self, team_send(self, FOUNDER, who));
        cairn_cid own = root_of(self->members[who].world, NULL);
        assert_same_root(&own, &root);
    }
}

int team_read(const team *self, int who, const char *path, const char *type) {
    cairn_world *world = self->members[who].world;
    cairn_entity entity = cairn_lookup(world, with_keys(path));
    const int32_t *value = entity ? cairn_get(world, entity, cairn_lookup(world, type)) : NULL;
    return value ? *value : -1;
}
