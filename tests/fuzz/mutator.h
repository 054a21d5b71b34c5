/* libFuzzer's interface to a mutator. Each changes `data` in place, and returns its new size. */
#ifndef CAIRN_TESTS_FUZZ_MUTATOR_H
#define CAIRN_TESTS_FUZZ_MUTATOR_H

#include <stddef.h>
#include <stdint.h>

/* libFuzzer's own, which knows no format. */
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

#endif
