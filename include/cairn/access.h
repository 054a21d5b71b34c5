/* Who may read and write what in a guarded history. Every replica enforces it. docs/access.md is
 * the guide.
 *
 * Grants are content, under the root entity `access`:
 *
 *     access {
 *         prefab Designer { (sync.CanWrite, level) }
 *         "3b6a27bcceb6a42d62a3a8d02a6f0d73653215771de243a63ac048a18b59da29" : Designer {}
 *     }
 *
 * The actor of the first change is admin of everything. */
#ifndef CAIRN_ACCESS_H
#define CAIRN_ACCESS_H

#include "cairn/history.h"

#ifdef __cplusplus
extern "C" {
#endif

/* 64 lowercase hexadecimal digits and a terminator. */
#define CAIRN_ACTOR_TEXT_SIZE 65

/* Writes the actor in hexadecimal, and returns `text`. */
CAIRN_API char *cairn_actor_format(const cairn_actor *actor, char text[CAIRN_ACTOR_TEXT_SIZE]);

/* Reads 64 hexadecimal digits of either case. Returns false for any other text. */
CAIRN_API bool cairn_actor_parse(const char *text, cairn_actor *actor);

/* Each includes those before it. */
typedef enum cairn_grant_level {
    CAIRN_GRANT_NONE,
    CAIRN_GRANT_READ,
    CAIRN_GRANT_WRITE,
    CAIRN_GRANT_ADMIN /* May grant and revoke, and set the restrictions of types. */
} cairn_grant_level;

/* Either a level on an entity and all under it, or a role. */
typedef struct cairn_grant {
    const char *holder; /* An actor in hexadecimal, "everyone", or the name of a role. */
    cairn_grant_level level;
    const char *path; /* NULL or "" is the whole world. */
    const char *role;
} cairn_grant;

/* Commits a grant, making the holder if it is new. The live world and `desc` are treated as by
 * cairn_history_revert. The id is all zero if the holder had the grant. */
CAIRN_API cairn_status cairn_history_grant(cairn_history *history, const cairn_grant *grant,
                                           const cairn_commit_desc *desc, cairn_cid *id,
                                           cairn_error *error);

/* Commits the end of a grant. With no level and no role, that is each of the holder's grants at or
 * under the path, and for the whole world its roles too. Fails with CAIRN_ERROR_NOT_FOUND if there
 * is none. Changes that needed it, and that this one has not seen, become void. */
CAIRN_API cairn_status cairn_history_revoke(cairn_history *history, const cairn_grant *grant,
                                            const cairn_commit_desc *desc, cairn_cid *id,
                                            cairn_error *error);

/* Returns false to stop. It may not call the history. */
typedef bool cairn_void_visit_fn(void *context, const cairn_change *change,
                                 const cairn_change *revocation);

/* Visits, oldest first, the changes that are void at the heads, each with a revocation that makes
 * it so. It leaves out one if `since`, which may be NULL, has both. So given the heads from before
 * a sync, it tells which work the sync has set aside. */
CAIRN_API cairn_status cairn_history_void_changes(cairn_history *history, const cairn_heads *since,
                                                  cairn_void_visit_fn *visit, void *context,
                                                  cairn_error *error);

/* Returns false to stop. It may not call the history. */
typedef bool cairn_grant_visit_fn(void *context, const cairn_grant *grant);

/* Visits the grants at the heads, by holder, starting with the first actor's. Given an actor, it
 * visits those that count for it: its own, everyone's, and those of their roles. */
CAIRN_API cairn_status cairn_history_grants(cairn_history *history, const cairn_actor *actor,
                                            cairn_grant_visit_fn *visit, void *context,
                                            cairn_error *error);

typedef struct cairn_access_question {
    size_t struct_size;
    cairn_actor actor;
    const char *path;      /* It need not exist yet. NULL or "" is the whole world. */
    const char *component; /* The path of a type, tag or relationship, or NULL. */
} cairn_access_question;

typedef struct cairn_access_answer {
    cairn_grant_level level;    /* There, after any WritableBy. */
    cairn_grant_level anywhere; /* The highest that the actor has on anything. */
    bool is_tentative;          /* A write would wait for a countersignature. */
    char reason[1024];          /* Sentences that name the grant, and each restriction. */
} cairn_access_answer;

/* Says what an actor may do at the heads, and why. It reads only the actor's own grants. In a
 * history that is not guarded, everyone is admin. */
CAIRN_API cairn_status cairn_history_access(cairn_history *history,
                                            const cairn_access_question *question,
                                            cairn_access_answer *answer, cairn_error *error);

#ifdef __cplusplus
}
#endif

#endif
