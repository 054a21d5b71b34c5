/* The worlds that files are read into, and what must hold of them afterwards. */
#ifndef CAIRN_TESTS_FUZZ_OUTER_WORLDS_H
#define CAIRN_TESTS_FUZZ_OUTER_WORLDS_H

#include "cairn/cairn.h"

/* A member of each kind, each rule of merging, and each sort of part. */
extern const char harbour_script[];

/* It lets every value pass. */
extern const cairn_rule_desc lenient;

/* Checks that a failure says why, in sound text, and was not for want of memory. */
void require_explained(cairn_status status, const cairn_error *error);

/* The same for a warning, as a callback. */
void check_warning(void *context, const cairn_error *warning);

/* ---- Lent worlds ----
 *
 * Making a world takes far longer than reading a small file, so these are kept between inputs. What
 * a call writes through a lent host stays within a transaction, which the return takes back. */

typedef enum loan {
    LOAN_EMPTY,
    LOAN_SPARE, /* Empty too. */
    LOAN_HARBOUR,
    LOAN_LATER /* The harbour, after some edits. */
} loan;

const cairn_host *borrow_world(loan which);

/* `status` is that of the call that was given the world. After a refusal it must be as it was. */
void return_world(loan which, cairn_status status, const cairn_error *error);

cairn_cid root_of_host(const cairn_host *host);

/* False if it was lately asked about the same root and text. Most mutations change no content, and
 * need not be written out again. */
bool is_news(const cairn_cid *root, const char *words);

#endif
