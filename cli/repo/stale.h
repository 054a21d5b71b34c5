/* Noticing that a commit takes back what other actors have written. */
#ifndef CAIRN_CLI_REPO_STALE_H
#define CAIRN_CLI_REPO_STALE_H

#include "repo/repository.h"

/* Tells on standard error of each edit that the change takes back, of those that others made since
 * its actor's last change, and of the --base that would have kept them. */
void stale_report(repository *in, const cairn_cid *change);

#endif
