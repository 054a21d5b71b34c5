/* What the commands for files do when they are given a repository. */
#ifndef CAIRN_CLI_REPO_BRANCH_H
#define CAIRN_CLI_REPO_BRANCH_H

#include "arguments.h"
#include "report.h"

/* cairn merge REPO REV */
outcome branch_merge(const arguments *given);

#endif
