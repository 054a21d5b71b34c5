/* Sound messages about the golden repository, for the target "net" to start from. */
#ifndef CAIRN_TESTS_FUZZ_OUTER_MESSAGES_H
#define CAIRN_TESTS_FUZZ_OUTER_MESSAGES_H

void seed_messages(void);

#endif
