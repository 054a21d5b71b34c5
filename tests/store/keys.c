/* Keys, their files and their signatures. */
#include "store/fixture.h"

#include "base/buffer.h"
#include "cairn/access.h"
#include "store/platform.h"

#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static cairn_actor actor_of_file(const char *path) {
    cairn_key *key = NULL;
    cairn_error error;
    assert_ok(cairn_key_open(path, &key, &error), &error);
    cairn_actor actor = cairn_key_actor(key);
    cairn_key_free(key);
    return actor;
}

static void write_key_file(const char *text) {
    write_file("key.pem", text, strlen(text));
    assert_int_equal(chmod("key.pem", 0600), 0);
}

static unsigned mode_of(const char *path) {
    struct stat about;
    assert_int_equal(stat(path, &about), 0);
    return about.st_mode & 0777;
}

static void a_key_is_made_once_for_its_owner_alone(void **state) {
    (void)state;
    mode_t mask = umask(0);
    cairn_actor first = actor_of_file("new/folder/key.pem");
    (void)umask(mask);
    assert_int_equal(mode_of("new/folder/key.pem"), 0600);
    assert_int_equal(mode_of("new/folder"), 0700);
    cairn_actor again = actor_of_file("new/folder/key.pem");
    cairn_actor other = actor_of_file("other.pem");
    assert_memory_equal(&first, &again, sizeof first);
    assert_memory_not_equal(&first, &other, sizeof first);

    cairn_key *key = NULL;
    cairn_error error;
    assert_int_equal(chmod("other.pem", 0640), 0);
    assert_refused(cairn_key_open("other.pem", &key, &error), &error, CAIRN_ERROR_STATE,
                   "other.pem: others have access");
    assert_refused(cairn_key_open("other.pem/key", &key, &error), &error, CAIRN_ERROR_IO,
                   "cannot read the key");
}

/* The seed of RFC 8032's first test, in PKCS #8. */
#define SEED "MC4CAQAwBQYDK2VwBCIEIJ1hsZ3v/VpguoRK9JLsLMREScVpezJpGXA7rAMcrn9g"
#define PEM(body, ending)                                                                          \
    "-----BEGIN PRIVATE KEY-----" ending body ending "-----END PRIVATE KEY-----"

static void a_key_file_is_read_however_it_was_saved(void **state) {
    (void)state;
    const char *files[] = {PEM(SEED, "\n") "\n", "\xef\xbb\xbf" PEM(SEED, "\r\n"),
                           "A comment\n" PEM("\t" SEED " ", "\r") "\n\n"};
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        write_key_file(files[i]);
        char spelled[CAIRN_ACTOR_TEXT_SIZE];
        assert_string_equal(cairn_actor_format((cairn_actor[]){actor_of_file("key.pem")}, spelled),
                            "d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a");
    }
}

static void a_damaged_key_file_is_refused_and_kept(void **state) {
    (void)state;
    const char *files[] = {
        "", SEED, PEM("MC4CAQAwBQYDK2VwBCIEIJ1h", "\n"), PEM(SEED "AAAA", "\n"),
        PEM("MC4CAQAwBQYDK2VuBCIEIJ1hsZ3v/VpguoRK9JLsLMREScVpezJpGXA7rAMcrn9g", "\n")};
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        write_key_file(files[i]);
        cairn_key *key = NULL;
        cairn_error error;
        assert_refused(cairn_key_open("key.pem", &key, &error), &error, CAIRN_ERROR_FORMAT,
                       "key.pem: not an unencrypted Ed25519 key");
        assert_null(strstr(error.message, "MC4C"));
        assert_int_equal(size_of_file("key.pem"), strlen(files[i]));
    }
}

static cairn_status check(cairn_buffer *signature, size_t size, const char *domain,
                          const cairn_cid *subject, cairn_error *error) {
    cairn_actor signer;
    return cairn_signature_read(&(cairn_bytes){signature->data, size}, domain, subject, &signer,
                                error);
}

static void a_signature_holds_for_its_own_domain_subject_and_bytes(void **state) {
    (void)state;
    cairn_key *key = key_from(1);
    cairn_cid subject = cairn_cid_of(CAIRN_CODEC_RAW, (cairn_bytes){0});
    cairn_cid other = cairn_cid_of(CAIRN_CODEC_DAG_CBOR, (cairn_bytes){0});
    cairn_buffer made = {0};
    cairn_error error;
    assert_ok(cairn_key_sign(key, "test/1", &subject, &made, &error), &error);
    assert_ok(cairn_value_check((cairn_bytes){made.data, made.size}, &error), &error);
    assert_ok(check(&made, made.size, "test/1", &subject, &error), &error);
    assert_refused(check(&made, made.size, "test/2", &subject, &error), &error, CAIRN_ERROR_DAMAGED,
                   "not for the purpose test/2");
    assert_refused(check(&made, made.size, "test/1", &other, &error), &error, CAIRN_ERROR_DAMAGED,
                   "of something else");
    for (size_t i = 0; i < made.size; i++) {
        assert_int_equal(check(&made, i, "test/1", &subject, NULL), CAIRN_ERROR_DAMAGED);
        made.data[i] ^= 3;
        assert_int_equal(check(&made, made.size, "test/1", &subject, NULL), CAIRN_ERROR_DAMAGED);
        /* One of these turns the block's own domain into this, which its proof does not cover. */
        assert_int_equal(check(&made, made.size, "test/2", &subject, NULL), CAIRN_ERROR_DAMAGED);
        made.data[i] ^= 3;
    }
    assert_refused(cairn_key_sign(key, "", &subject, &made, &error), &error, CAIRN_ERROR_ARGUMENT,
                   "a domain is");
    cairn_buffer_free(&made);
    cairn_key_free(key);
}

static void a_change_needs_its_actors_signature_before_any_other(void **state) {
    (void)state;
    cairn_key *author = key_from(1);
    cairn_key *authority = key_from(2);
    cairn_actor judge = cairn_key_actor(authority);
    cairn_change change = {.id = cairn_cid_of(CAIRN_CODEC_DAG_CBOR, (cairn_bytes){0}),
                           .actor = cairn_key_actor(author)};
    cairn_buffer made = {0};
    cairn_error error;
    assert_refused(cairn_change_verify_signatures(NULL, &change, &error), &error,
                   CAIRN_ERROR_DAMAGED, "not signed");
    assert_ok(cairn_change_sign(authority, &change, &made, &error), &error);
    change.signature = (cairn_bytes){made.data, made.size};
    assert_refused(cairn_change_verify_signatures(NULL, &change, &error), &error,
                   CAIRN_ERROR_DAMAGED, "not by the change's actor");

    made.size = 0;
    assert_ok(cairn_change_sign(author, &change, &made, &error), &error);
    change.signature = (cairn_bytes){made.data, made.size};
    assert_false(cairn_change_is_countersigned(NULL, &change, &judge));
    assert_ok(cairn_change_countersign(authority, &change, &made, &error), &error);
    change.signature = (cairn_bytes){made.data, made.size};
    assert_ok(cairn_change_verify_signatures(NULL, &change, &error), &error);
    assert_true(cairn_change_is_countersigned(NULL, &change, &judge));
    assert_false(cairn_change_is_countersigned(NULL, &change, &change.actor));

    assert_ok(cairn_change_sign(authority, &change, &made, &error), &error);
    change.signature = (cairn_bytes){made.data, made.size};
    assert_refused(cairn_change_verify_signatures(NULL, &change, &error), &error,
                   CAIRN_ERROR_DAMAGED, "not for the purpose cairn/countersignature/1");
    cairn_buffer_free(&made);
    cairn_key_free(author);
    cairn_key_free(authority);
}

/* It only asks where the key would be, since that is the real user's folder. */
static void without_variables_the_account_gives_the_home(void **state) {
    (void)state;
    const struct passwd *account = getpwuid(geteuid());
    if (!account) {
        print_message("skipped: this user has no account\n");
        skip();
        return;
    }
    char expected[4096];
    (void)snprintf(expected, sizeof expected, "%s/.config/cairn/key.pem", account->pw_dir);
    assert_int_equal(unsetenv("CAIRN_KEY") | unsetenv("XDG_CONFIG_HOME") | unsetenv("HOME"), 0);
    cairn_buffer path = {0};
    assert_true(cairn_file_default_key(&path));
    assert_string_equal(cairn_buffer_terminate(&path), expected);
    cairn_buffer_free(&path);
}

int run_key_tests(void) {
    const struct CMUnitTest tests[] = {
        test_in_folder(a_key_is_made_once_for_its_owner_alone),
        test_in_folder(a_key_file_is_read_however_it_was_saved),
        test_in_folder(a_damaged_key_file_is_refused_and_kept),
        cmocka_unit_test(without_variables_the_account_gives_the_home),
        cmocka_unit_test(a_signature_holds_for_its_own_domain_subject_and_bytes),
        cmocka_unit_test(a_change_needs_its_actors_signature_before_any_other)};
    return cmocka_run_group_tests_name("keys", tests, NULL, NULL);
}
