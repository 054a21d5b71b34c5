/* The portable SHA-256 kernel against published digests, and every other against the portable. */
#include "support/support.h"

#include "base/bytes.h"
#include "emulated_avx512.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_MESSAGES = 200
};

static const cairn_sha256_kernel *find_kernel(const char *name) {
    const cairn_sha256_kernel *kernel = cairn_sha256_kernel_at(0);
    for (size_t i = 1; kernel && strcmp(cairn_sha256_kernel_name(kernel), name) != 0; i++) {
        kernel = cairn_sha256_kernel_at(i);
    }
    return kernel;
}

static void assert_digest(cairn_digest digest, const char *expected) {
    char text[2 * sizeof digest + 1];
    for (size_t i = 0; i < sizeof digest; i++) {
        (void)snprintf(text + 2 * i, 3, "%02x", digest.bytes[i]);
    }
    assert_string_equal(text, expected);
}

static void portable_kernel_gives_the_nist_digests(void **state) {
    (void)state;
    static const struct {
        const char *text;
        size_t repeats;
        const char *digest;
    } examples[] = {
        {"", 1, "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"},
        {"abc", 1, "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"},
        {"abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq", 1,
         "248d6a61d20638b8e5c026930c3e6039a33ce45964ff2167f6ecedd419db06c1"},
        {"abcdefghbcdefghicdefghijdefghijkefghijklfghijklmghijklmnhijklmnoijklmnopjklmnopqklmnopqrl"
         "mnopqrsmnopqrstnopqrstu",
         1, "cf5b16a778af8380036ce59e7b0492370b249b11e8f07a51afac45037afee9d1"},
        {"a", 1000000, "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0"},
    };
    for (size_t i = 0; i < CAIRN_COUNT(examples); i++) {
        size_t length = strlen(examples[i].text);
        size_t size = length * examples[i].repeats;
        uint8_t *bytes = malloc(size + 1);
        assert_non_null(bytes);
        for (size_t at = 0; at < size; at += length) {
            memcpy(bytes + at, examples[i].text, length);
        }
        assert_digest(cairn_sha256(find_kernel("portable"), cairn_bytes_at(bytes, size)),
                      examples[i].digest);
        free(bytes);
    }
}

/* The expected value is from Python's hashlib:
 * sha256(b"".join(sha256(bytes(range(n))).digest() for n in range(257))) */
static void portable_kernel_pads_every_length_as_hashlib_does(void **state) {
    (void)state;
    const cairn_sha256_kernel *portable = find_kernel("portable");
    uint8_t bytes[256];
    for (size_t i = 0; i < sizeof bytes; i++) {
        bytes[i] = (uint8_t)i;
    }
    cairn_digest digests[sizeof bytes + 1];
    for (size_t size = 0; size <= sizeof bytes; size++) {
        digests[size] = cairn_sha256(portable, cairn_bytes_at(bytes, size));
    }
    assert_digest(cairn_sha256(portable, cairn_bytes_at(digests, sizeof digests)),
                  "35970715cb0d62a006d72921e886dd4ea67151affe64b55164397fe5bb5c1730");
}

/* Each message, and the array of digests, ends where its allocation does, so ASan sees a step past
 * it. Some messages also start where theirs does; the others start at any alignment. */
static void check_batch(const cairn_sha256_kernel *kernel, const size_t *sizes, size_t count,
                        uint64_t *random) {
    uint8_t *allocations[MOST_MESSAGES] = {0};
    cairn_bytes messages[MOST_MESSAGES] = {0};
    for (size_t i = 0; i < count; i++) {
        if (sizes[i] == 0) {
            continue;
        }
        size_t lead = random_below(random, 2) * random_below(random, 16);
        allocations[i] = malloc(lead + sizes[i]);
        assert_non_null(allocations[i]);
        for (size_t at = 0; at < sizes[i]; at++) {
            allocations[i][lead + at] = (uint8_t)random_next(random);
        }
        messages[i] = cairn_bytes_at(allocations[i] + lead, sizes[i]);
    }
    cairn_digest *digests = calloc(count, sizeof *digests);
    assert_non_null(digests);
    cairn_sha256_batch(kernel, messages, count, digests);

    const cairn_sha256_kernel *portable = find_kernel("portable");
    for (size_t i = 0; i < count; i++) {
        cairn_digest expected = cairn_sha256(portable, messages[i]);
        if (memcmp(&expected, &digests[i], sizeof expected) != 0) {
            fail_msg("message %zu of %zu, with %zu bytes, has a wrong digest", i, count, sizes[i]);
        }
        free(allocations[i]);
    }
    free(digests);
}

static void check_every_length(const cairn_sha256_kernel *kernel, uint64_t *random) {
    size_t sizes[16];
    for (size_t size = 0; size <= 3 * CAIRN_SHA256_BLOCK_SIZE + 1; size++) {
        for (size_t i = 0; i < CAIRN_COUNT(sizes); i++) {
            sizes[i] = size;
        }
        check_batch(kernel, sizes, 1, random);
        check_batch(kernel, sizes, CAIRN_COUNT(sizes), random);
    }
}

static void check_mixed_batches(const cairn_sha256_kernel *kernel, uint64_t *random) {
    static const size_t size_bounds[] = {20, 70, 130, 300, 700, 4000};
    size_t sizes[MOST_MESSAGES];
    for (size_t count = 1; count <= MOST_MESSAGES; count += count < 70 ? 1 : 29) {
        size_t spread = 1 + random_below(random, CAIRN_COUNT(size_bounds));
        for (size_t i = 0; i < count; i++) {
            sizes[i] = random_below(random, size_bounds[random_below(random, spread)]);
        }
        check_batch(kernel, sizes, count, random);
    }
}

static void check_long_messages(const cairn_sha256_kernel *kernel, uint64_t *random) {
    size_t sizes[20];
    for (size_t i = 0; i < CAIRN_COUNT(sizes); i++) {
        sizes[i] = 1900 + random_below(random, 9000);
    }
    check_batch(kernel, sizes, CAIRN_COUNT(sizes), random);
}

static void check_kernel(const cairn_sha256_kernel *kernel) {
    uint64_t random = 1;
    cairn_sha256_batch(kernel, NULL, 0, NULL);
    check_every_length(kernel, &random);
    check_mixed_batches(kernel, &random);
    check_long_messages(kernel, &random);
}

static const cairn_sha256_kernel *kernel_or_skip(const char *name) {
    const cairn_sha256_kernel *kernel = find_kernel(name);
    if (!kernel) {
        print_message("skipped: this CPU cannot run the %s kernel\n", name);
        skip();
    }
    return kernel;
}

static void sha_ni_matches_portable(void **state) {
    (void)state;
    check_kernel(kernel_or_skip("SHA-NI"));
}

static void avx2_matches_portable(void **state) {
    (void)state;
    check_kernel(kernel_or_skip("AVX2"));
}

static void avx512_matches_portable(void **state) {
    (void)state;
    check_kernel(kernel_or_skip("AVX-512"));
}

static void avx512_with_sha_ni_matches_portable(void **state) {
    (void)state;
    check_kernel(kernel_or_skip("AVX-512 with SHA-NI"));
}

static void check_emulated(size_t fewest_lanes, cairn_sha256_finish *finish) {
    if (!emulated_avx512) {
        print_message("skipped: emulating AVX-512 needs x86-64 and SIMDe (libsimde-dev)\n");
        skip();
    }
    check_kernel(&(cairn_sha256_kernel){
        .hash = emulated_avx512, .fewest_lanes = fewest_lanes, .finish = finish});
}

static void emulated_avx512_matches_portable(void **state) {
    (void)state;
    check_emulated(2, cairn_sha256_portable_finish);
}

static void emulated_avx512_with_sha_ni_matches_portable(void **state) {
    (void)state;
    check_emulated(10, kernel_or_skip("SHA-NI")->finish);
}

static void selection_prefers_any_kernel_to_the_portable_one(void **state) {
    (void)state;
    size_t count = 0;
    while (cairn_sha256_kernel_at(count)) {
        count++;
    }
    assert_ptr_equal(cairn_sha256_select(), cairn_sha256_kernel_at(0));
    assert_string_equal(cairn_sha256_kernel_name(cairn_sha256_kernel_at(count - 1)), "portable");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(portable_kernel_gives_the_nist_digests),
        cmocka_unit_test(portable_kernel_pads_every_length_as_hashlib_does),
        cmocka_unit_test(sha_ni_matches_portable),
        cmocka_unit_test(avx2_matches_portable),
        cmocka_unit_test(avx512_matches_portable),
        cmocka_unit_test(avx512_with_sha_ni_matches_portable),
        cmocka_unit_test(emulated_avx512_matches_portable),
        cmocka_unit_test(emulated_avx512_with_sha_ni_matches_portable),
        cmocka_unit_test(selection_prefers_any_kernel_to_the_portable_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
