/* One line of history on a session's world. A History in the package has one for each name. */
#ifndef CAIRN_WASM_BRANCH_H
#define CAIRN_WASM_BRANCH_H

#include "../session.h"
#include "keys.h"

#include "cairn/validation.h"

/* A splice since the last commit. Its member and its text follow it in memory. */
typedef struct typed {
    struct typed *earlier;
    cairn_text_splice splice;
} typed;

typedef struct branch {
    attachment attachment;
    session *session;
    cairn_history *history;
    cairn_key key;
    bool is_signed;
    bool is_trusting; /* While it takes changes that another branch has verified. */
    typed *typed;
    cairn_change_validator validators[]; /* Their names follow. */
} branch;

/* The package passes ids end to end. None stand for the heads, for which this gives NULL. */
const cairn_heads *version_of(const cairn_cid *ids, size_t size, cairn_heads *room);

void reply_ids(cairn_heads ids);

void branch_forget_typing(branch *self);

/* The splices last until the call is over. */
cairn_status branch_list_typing(const branch *self, cairn_commit_desc *desc);

#endif
