/* Probes of the limits on changes and repositories. */
#include "limits/probe.h"

#include "cairn/repo.h"
#include "history/change/block.h"
#include "history/sequence/hunks.h"

static cairn_history *history;
static size_t signature_size;

static cairn_status sign(void *context, const cairn_change *change, cairn_buffer *signature,
                         cairn_error *unused) {
    (void)context, (void)change, (void)unused;
    cairn_buffer_append(signature, zeroed(signature_size), signature_size);
    return CAIRN_OK;
}

static cairn_cid start(void) {
    cairn_cid first;
    must(cairn_history_new(&CAIRN_DESC(cairn_history_desc, .host = host, .sign = sign), &history,
                           &failure));
    must(cairn_history_commit(history, NULL, &first, &failure));
    return first;
}

/* Another replica must take the change, and a refusal must leave the heads. It ends the history. */
static cairn_status commit_last(cairn_commit_desc desc) {
    desc.allow_empty = true;
    cairn_heads heads = cairn_history_heads(history);
    cairn_cid id = heads.ids[0];
    cairn_status status = cairn_history_commit(history, &desc, NULL, &failure);
    assert_int_equal(memcmp(&id, cairn_history_heads(history).ids, sizeof id) == 0,
                     status != CAIRN_OK);
    if (status == CAIRN_OK) {
        cairn_buffer pack = {0};
        cairn_history *other = NULL;
        must(cairn_history_export(history, NULL, &pack, NULL, &failure));
        must(cairn_history_new(NULL, &other, &failure));
        must(cairn_history_import(other, cairn_buffer_bytes(&pack), NULL, &failure));
        assert_memory_equal(cairn_history_heads(other).ids, cairn_history_heads(history).ids,
                            sizeof id);
        cairn_history_free(other);
        cairn_buffer_free(&pack);
    }
    cairn_history_free(history);
    return status;
}

static cairn_status parents(size_t size) {
    cairn_cid first = start();
    cairn_cid *ids = zeroed(size * sizeof *ids);
    for (size_t i = 0; i < size; i++) {
        cairn_commit_desc desc =
            CAIRN_DESC(cairn_commit_desc, .time = 1000 + i, .parents = &(cairn_heads){&first, 1},
                       .allow_empty = true);
        must(cairn_history_commit(history, &desc, &ids[i], &failure));
    }
    return commit_last(CAIRN_DESC(cairn_commit_desc, .parents = &(cairn_heads){ids, size}));
}

static cairn_status message(size_t size) {
    (void)start();
    return commit_last(CAIRN_DESC(cairn_commit_desc, .message = filled('m', size)));
}

static cairn_status migration(size_t size) {
    (void)start();
    return commit_last(
        CAIRN_DESC(cairn_commit_desc, .migration = nested("T: drop m", size - 9, " ", "", "")));
}

static cairn_status signatures(size_t size) {
    (void)start();
    signature_size = size;
    return commit_last(CAIRN_DEFAULTS(cairn_commit_desc));
}

/* The error names the limit as a year. */
static cairn_status commit_time(size_t size) {
    (void)start();
    cairn_status status = commit_last(CAIRN_DESC(cairn_commit_desc, .time = size));
    assert_true(status == CAIRN_OK || strstr(failure.message, "past the year 10000"));
    failure.message[0] = '\0';
    return status;
}

/* Imports a change whose parent never comes. Its block is padded to `size`, unless that is zero. */
static cairn_status import_orphan(cairn_cid first, size_t number, size_t size) {
    cairn_cid parent = cairn_cid_of(CAIRN_CODEC_DAG_CBOR, cairn_text("lost"));
    cairn_change_block change = {.first = cairn_digest_in(&first),
                                 .parents = {&parent, 1},
                                 .clock = 2 + number,
                                 .root = cairn_digest_in(&parent)};
    cairn_buffer block = {0};
    if (size) {
        static const char *padding;
        padding = padding ? padding : filled('m', CAIRN_MAX_MESSAGE_SIZE);
        change.message = cairn_bytes_at(padding, size);
        cairn_change_block_write(&change, &block);
        change.message.size -= block.size - size;
        block.size = 0;
    }
    cairn_change_block_write(&change, &block);
    cairn_buffer pack = {0};
    cairn_buffer_append_text(&pack, "\xa2\x67"
                                    "changes\x81\x82");
    cairn_cbor_write_bytes(&pack, cairn_buffer_bytes(&block));
    cairn_buffer_append_text(&pack, "\x40\x67version\x01");
    cairn_status status = cairn_history_import(history, cairn_buffer_bytes(&pack), NULL, &failure);
    cairn_buffer_free(&pack);
    cairn_buffer_free(&block);
    return status;
}

static cairn_status wait_for_parent(size_t count, size_t size, size_t last_size) {
    cairn_cid first = start();
    for (size_t i = 1; i < count; i++) {
        must(import_orphan(first, i, size));
    }
    cairn_status status = import_orphan(first, 0, last_size);
    assert_int_equal(cairn_history_missing(history, NULL, 0), 1);
    assert_memory_equal(cairn_history_heads(history).ids, &first, sizeof first);
    cairn_history_drop_waiting(history);
    assert_int_equal(cairn_history_missing(history, NULL, 0), 0);
    assert_int_equal(import_orphan(first, 0, last_size), CAIRN_OK);
    cairn_history_free(history);
    return status;
}

static cairn_status waiting_changes(size_t size) {
    return wait_for_parent(size, 0, 0);
}

static cairn_status waiting_size(size_t size) {
    size_t each = CAIRN_MAX_MESSAGE_SIZE / 2;
    return wait_for_parent(size / each, each, each + (size % each));
}

static cairn_status sequence(size_t size) {
    return cairn_splice_check_size(CAIRN_SPLICE_TEXT, size, &failure);
}

static cairn_status branch_name(size_t size) {
    cairn_key *key = NULL;
    cairn_repo *repo = NULL;
    must(cairn_key_new(NULL, &key, &failure));
    must(cairn_repo_open("probed.repo",
                         &CAIRN_DESC(cairn_repo_desc, .create = true, .key = key, .host = host),
                         &repo, &failure));
    must(cairn_history_commit(cairn_repo_history(repo), NULL, NULL, &failure));
    settle();
    const char *name = filled('b', size);
    cairn_status status = cairn_repo_add_branch(repo, name, NULL, &failure);
    assert_int_equal(cairn_repo_set_current(repo, name, NULL) == CAIRN_OK, status == CAIRN_OK);
    cairn_repo_free(repo);
    cairn_key_free(key);
    return status;
}

static cairn_status domain(size_t size) {
    const char *name = filled('d', size);
    cairn_cid subject = root_of(world, NULL);
    cairn_key *key = NULL;
    cairn_buffer signature = {0};
    must(cairn_key_new(NULL, &key, &failure));
    cairn_status status = cairn_key_sign(key, name, &subject, &signature, &failure);
    cairn_bytes rest = cairn_buffer_bytes(&signature);
    cairn_actor signer;
    assert_int_equal(cairn_signature_read(&rest, name, &subject, &signer, NULL) == CAIRN_OK,
                     status == CAIRN_OK);
    cairn_buffer_free(&signature);
    cairn_key_free(key);
    return status;
}

const probe history_probes[] = {
    {"Parents of a change", parents, true},
    {"A change's message, or its migration", message, false},
    {"A change's message, or its migration", migration, false},
    {"A change's signatures", signatures, false},
    {"A commit's time, in milliseconds since 1970", commit_time, false},
    {"Changes that wait for a parent", waiting_changes, true},
    {"Those changes together", waiting_size, true},
    {"A text or an order, with all that was ever in it during one merge", sequence, false},
    {"A branch's name", branch_name, false},
    {"A signature's domain", domain, false},
    {0},
};
