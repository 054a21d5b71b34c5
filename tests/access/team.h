/* A few actors with replicas of one guarded history. */
#ifndef CAIRN_TESTS_ACCESS_TEAM_H
#define CAIRN_TESTS_ACCESS_TEAM_H

#include "history/fixture.h"

#include "cairn/validation.h"

/* In scripts, paths and grants, @0 to @3 stand for their keys. */
enum {
    FOUNDER,
    FIRST,
    SECOND,
    THIRD,
    TEAM_SIZE
};

typedef struct member {
    cairn_actor actor;
    cairn_world *world;
    cairn_history *history;
} member;

typedef struct team {
    member members[TEAM_SIZE];
    cairn_error error;
    cairn_cid last; /* The latest change that was committed. */
    uint64_t time;
} team;

/* The founder commits the steps, and all have that change. All but THIRD have the validator, which
 * may be NULL. */
void team_open(team *self, const char *steps, const cairn_change_validator *validator);
void team_close(team *self);

/* The text with its keys, until the next call. */
const char *with_keys(const char *text);

/* Commits steps, as edit() takes them. If that is refused, they are taken back. */
cairn_status team_commit(team *self, int who, const char *steps);
cairn_status team_grant(team *self, int who, cairn_grant grant);
cairn_status team_revoke(team *self, int who, cairn_grant grant);

/* Imports what one has into another, and checks that out. */
cairn_status team_send(team *self, int from, int to);

/* All get all, and must then have one root. */
void team_sync(team *self);

/* The first i32 of a component in someone's world, or -1 if it is not there. */
int team_read(const team *self, int who, const char *path, const char *type);

#define assert_allowed(self, call) assert_ok((call), &(self)->error)
#define assert_denied(self, call, words)                                                           \
    assert_refused((call), &(self)->error, CAIRN_ERROR_DENIED, words)

#endif
