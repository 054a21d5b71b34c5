/* People who sync: the store's fixture, with a server and remotes. */
#ifndef CAIRN_TESTS_NET_TEAM_H
#define CAIRN_TESTS_NET_TEAM_H

#include "store/fixture.h"

#include "cairn/access.h"
#include "cairn/sync.h"

/* The seed of the key that person_create gives, which so owns each repository. */
#define OWNER 1

cairn_server *serve(const char *path, cairn_server_desc desc);
cairn_remote *remote_for(person *self, const char *address);

/* Syncs, and if that succeeds checks out. */
cairn_status try_sync(person *self, cairn_remote *remote, cairn_sync_desc desc,
                      cairn_sync_report *report);
cairn_sync_report sync_with(person *self, const char *address);
void person_clone(person *self, const char *path, uint8_t seed, const char *address);

void grant(person *admin, uint8_t seed, cairn_grant_level level, const char *path);
void revoke_all(person *admin, uint8_t seed);

/* Commits a change of that many bytes, none of which compress. */
cairn_cid commit_ballast(person *self, const char *name, size_t size);

/* Random bytes, to free(). */
uint8_t *noise(size_t size, uint64_t seed);

int run_exchange_tests(void);
int run_http_tests(void);
int run_liar_tests(void);
int run_listener_tests(void);

#endif
