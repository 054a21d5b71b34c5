/* What is kept on a disk. The words choose which: "archive", "piece", "key", "signature", and
 * otherwise the rows of a repository. */
#include "fuzz.h"
#include "outer/files.h"
#include "outer/parts.h"
#include "outer/worlds.h"

#include "archive/checksum.h"
#include "archive/compression.h"
#include "archive/little_endian.h"
#include "ipld/cbor.h"
#include "ipld/cid.h"
#include "store/database.h"

#include <stdlib.h>

/* ---- Archives ---- */

/* Gives the header and each frame the checksum that its bytes have now. */
static void reseal(cairn_bytes archive) {
    uint8_t *data = (uint8_t *)archive.data;
    uint64_t checksum = 0;
    size_t at = 0;
    for (uint64_t size = CAIRN_HEADER_CHECKSUM; size + CAIRN_CHECKSUM_SIZE <= archive.size - at;) {
        checksum = cairn_checksum(checksum, data + at, (size_t)size);
        cairn_store_64(data + at + size, checksum);
        at += (size_t)size + CAIRN_CHECKSUM_SIZE;
        size = CAIRN_FRAME_HEAD_SIZE;
        size += size <= archive.size - at ? cairn_load_32(data + at + CAIRN_FRAME_STORED_SIZE) : 0;
    }
}

static cairn_status load(const cairn_host *host, cairn_bytes archive, cairn_error *error) {
    return cairn_archive_load(
        host, cairn_archive_from_bytes(&archive),
        &CAIRN_DESC(cairn_archive_load_desc, .max_size = 1 << 20,
                    .restore = &CAIRN_DESC(cairn_restore_desc, .rules = &lenient)),
        NULL, error);
}

static cairn_buffer save(const cairn_host *host) {
    cairn_buffer archive = {0};
    cairn_error error;
    fuzz_require_ok(cairn_archive_save(host,
                                       &CAIRN_DESC(cairn_archive_save_desc, .rules = &lenient),
                                       cairn_archive_to_buffer(&archive), NULL, &error),
                    &error);
    return archive;
}

/* A world has many archives, so it is the one that Cairn writes which must come back the same. */
static void try_archive(cairn_bytes archive) {
    const cairn_host *host = borrow_world(LOAN_EMPTY);
    cairn_error error;
    reseal(archive);
    cairn_status status = load(host, archive, &error);
    cairn_cid root = root_of_host(host);
    if (status == CAIRN_OK && is_news(&root, "")) {
        const cairn_host *copy = borrow_world(LOAN_SPARE);
        cairn_buffer first = save(host);
        fuzz_require_ok(load(copy, fuzz_bytes(&first), &error), &error);
        cairn_buffer second = save(copy);
        fuzz_require(fuzz_same_bytes(fuzz_bytes(&first), fuzz_bytes(&second)));
        cairn_buffer_free(&second);
        cairn_buffer_free(&first);
        return_world(LOAN_SPARE, CAIRN_OK, NULL);
    }
    return_world(LOAN_EMPTY, status, &error);
}

/* The first byte is the width of the values that follow. */
static void try_piece(cairn_bytes bytes) {
    cairn_piece piece = {.kind = 1, .width = bytes.size ? bytes.data[0] % 40U : 0};
    piece.size = (uint32_t)(bytes.size - (piece.width ? bytes.size % piece.width : 0));
    cairn_compressor compressor = {0};
    cairn_buffer stored = {0};
    cairn_method method = CAIRN_METHOD_PLAIN;
    cairn_error error;
    uint8_t *again = malloc(piece.size + !piece.size);
    fuzz_require(again);
    fuzz_require_ok(cairn_compress(&compressor, &piece, bytes.data, &method, &stored, &error),
                    &error);
    fuzz_require(cairn_method_fits(method, stored.size, &piece));
    fuzz_require_ok(
        cairn_decompress(&compressor, method, fuzz_bytes(&stored), &piece, again, &error), &error);
    fuzz_require(memcmp(again, bytes.data, piece.size) == 0);
    free(again);
    cairn_buffer_free(&stored);
    cairn_compressor_free(&compressor);
}

/* ---- Keys ---- */

static void try_key(cairn_bytes file) {
    cairn_key *key = NULL;
    cairn_error error;
    cairn_status status = cairn_key_open(scratch_file(file), &key, &error);
    require_explained(status, &error);
    fuzz_require((status == CAIRN_OK) == (key != NULL));
    cairn_key_free(key);
}

/* Nothing can be signed without the key, so the only block that may pass is the one that it makes.
 */
static void try_signature(cairn_bytes block) {
    cairn_cid subject = cairn_cid_of(CAIRN_CODEC_RAW, cairn_text(""));
    cairn_bytes rest = block;
    cairn_actor signer;
    cairn_error error;
    cairn_status status = cairn_signature_read(&rest, "domain", &subject, &signer, &error);
    require_explained(status, &error);
    cairn_buffer again = {0};
    if (status == CAIRN_OK) {
        fuzz_require_ok(cairn_key_sign(own_key(), "domain", &subject, &again, &error), &error);
    }
    fuzz_require(
        fuzz_same_bytes(cairn_bytes_at(block.data, block.size - rest.size), fuzz_bytes(&again)));
    cairn_buffer_free(&again);
    (void)cairn_change_is_countersigned(NULL, &(cairn_change){.signature = block},
                                        &(cairn_actor){{0}});
}

/* ---- Repositories ---- */

/* A part is a letter that chooses one of these, a digit for ?2, a letter for how the rest is bound
 * to ?1, and the rest. ?3 is the CID of that. */
#define WITH(statement) "WITH given AS (SELECT ?1, ?2, ?3) " statement
static const char *const alterations[] = {
    WITH("UPDATE repository SET nonce = ?1"),
    WITH("UPDATE repository SET branch = ?1"),
    WITH("UPDATE repository SET base = ?1"),
    WITH("UPDATE branches SET name = ?1 WHERE name = 'side'"),
    WITH("UPDATE branches SET heads = ?1 WHERE name = iif(?2, 'side', 'main')"),
    WITH("UPDATE branches SET tentative = ?1 WHERE name = iif(?2, 'side', 'main')"),
    WITH("UPDATE changes SET id = ?1 WHERE rowid = ?2"),
    WITH("UPDATE changes SET signature = ?1 WHERE rowid = ?2"),
    WITH("UPDATE changes SET block = ?1 WHERE rowid = ?2"),
    WITH("UPDATE changes SET block = ?1, id = ?3 WHERE rowid = ?2"),
    WITH("DELETE FROM changes WHERE rowid = ?2"),
    WITH("UPDATE checkpoints SET root = ?1"),
    WITH("UPDATE checkpoints SET blobs = ?1"),
    WITH("UPDATE checkpoint_parts SET bytes = ?1"),
    WITH("INSERT INTO checkpoint_parts SELECT root, ?2, ?1 FROM checkpoints"),
    WITH("UPDATE blocks SET id = ?1 WHERE rowid = ?2"),
    WITH("UPDATE blocks SET bytes = ?1 WHERE rowid = ?2"),
    WITH("INSERT INTO blocks VALUES (?3, ?1)"),
    WITH("DELETE FROM repository")};

static void alter(cairn_database *database, cairn_bytes part) {
    size_t count = sizeof alterations / sizeof *alterations;
    cairn_bytes value = cairn_bytes_at(part.data + 3, part.size - 3);
    cairn_cid cid = cairn_cid_of(CAIRN_CODEC_DAG_CBOR, value);
    char *text = fuzz_string(value);
    cairn_sql query =
        cairn_sql_start(database, alterations[(uint8_t)(part.data[0] - 'a') % count], NULL);
    if (part.data[2] == 't') {
        cairn_sql_give_text(&query, text);
    } else if (part.data[2] == 'i') {
        cairn_sql_give_integer(&query, (int64_t)value.size);
    } else {
        reseal(part.data[2] == 'a' ? value : cairn_bytes_at(value.data, 0));
        cairn_sql_give_bytes(&query, value);
    }
    cairn_sql_give_integer(&query, part.data[1] & 15);
    cairn_sql_give_cid(&query, &cid);
    (void)cairn_sql_end(&query);
    free(text);
}

static bool read_branch(void *context, const cairn_branch *branch) {
    (void)context;
    fuzz_require(branch->name);
    return true;
}

/* Whatever the rows say, a version that is given a root has the one that its change states. */
static void check_revision(cairn_repo *repo, const char *revision) {
    cairn_heads version;
    cairn_cid root;
    cairn_change change;
    cairn_error error;
    cairn_status status = cairn_repo_resolve(repo, revision, &version, &error);
    if (status == CAIRN_OK) {
        status = cairn_history_root(cairn_repo_history(repo), &version, &root, &error);
    }
    require_explained(status, &error);
    if (status == CAIRN_OK && version.count == 1) {
        fuzz_require_ok(cairn_repo_get_change(repo, version.ids, &change, &error), &error);
        fuzz_require(cairn_cid_equal(&root, &change.root));
    }
}

static void use_repository(cairn_repo *repo, const parts *input) {
    cairn_error error;
    char *revision = fuzz_string(input->items[0]);
    check_revision(repo, revision);
    free(revision);
    require_explained(cairn_repo_branches(repo, read_branch, NULL, &error), &error);
    cairn_buffer roots = {0};
    cairn_id tag;
    require_explained(cairn_repo_get_selection(repo, &roots, &tag, &error), &error);
    cairn_buffer_free(&roots);
    if (parts_say(input, "verify")) {
        cairn_repo_verify_desc desc =
            CAIRN_DESC(cairn_repo_verify_desc, .on_finding = check_warning);
        require_explained(cairn_repo_verify(repo, &desc, &error), &error);
    }
    cairn_heads heads;
    if (parts_say(input, "cut") && cairn_repo_resolve(repo, "HEAD", &heads, NULL) == CAIRN_OK) {
        cairn_cid base = heads.ids[0];
        (void)cairn_repo_delete_branch(repo, "side", true, NULL);
        require_explained(cairn_history_cut(cairn_repo_history(repo), &base, &error), &error);
    }
}

/* The first part is a revision, and the others alter the golden repository. */
static void try_repository(const parts *input) {
    const char *path = scratch_file(golden_repository());
    cairn_allocator allocator = {0};
    cairn_database *database = NULL;
    cairn_error error;
    fuzz_require_ok(cairn_database_open(&allocator, path, 1, &database, &error), &error);
    fuzz_require_ok(cairn_database_run(database, "PRAGMA journal_mode = OFF", &error), &error);
    for (size_t i = 1; i < input->count; i++) {
        if (input->items[i].size >= 3) {
            alter(database, input->items[i]);
        }
    }
    cairn_database_free(database);

    cairn_repo *repo = NULL;
    require_explained(cairn_repo_open(path, NULL, &repo, &error), &error);
    if (repo) {
        use_repository(repo, input);
    }
    cairn_repo_free(repo);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const struct {
        const char *word;
        void (*try)(cairn_bytes part);
    } kinds[] = {{"archive", try_archive},
                 {"piece", try_piece},
                 {"key", try_key},
                 {"signature", try_signature}};
    parts input = parts_split(cairn_bytes_at(data, size));
    size_t kind = 0;
    while (kind < sizeof kinds / sizeof *kinds && !parts_say(&input, kinds[kind].word)) {
        kind++;
    }
    if (kind < sizeof kinds / sizeof *kinds) {
        kinds[kind].try(input.items[0]);
    } else {
        try_repository(&input);
    }
    parts_free(&input);
    return 0;
}

static void seed_archive(const char *script) {
    cairn_world *world = fuzz_world(script);
    cairn_buffer archive = save(cairn_world_host(world));
    seed_parts("archive", (cairn_bytes[]){fuzz_bytes(&archive), {0}});
    cairn_buffer_free(&archive);
    cairn_world_free(world);
}

void fuzz_seeds(void) {
    seed_each_in("tests/fuzz/outer/store.seeds");
    seed_archive("a { b {} }");
    seed_archive("struct P(x: i32)\nfor i in 0..40 { _ { P: {$i} } }");

    cairn_cid subject = cairn_cid_of(CAIRN_CODEC_RAW, cairn_text(""));
    cairn_buffer part = {0};
    fuzz_require_ok(cairn_key_sign(own_key(), "domain", &subject, &part, NULL), NULL);
    seed_parts("signature", (cairn_bytes[]){fuzz_bytes(&part), {0}});

    /* Each alteration, with what its column holds in some row. */
    static const char *const cells[][2] = {
        {"SELECT base FROM repository", "cefglmp"},
        {"SELECT heads FROM branches WHERE name = 'side'", "cef"},
        {"SELECT signature FROM changes", "h"},
        {"SELECT block FROM changes WHERE rowid = 2", "ijk"},
        {"SELECT bytes FROM checkpoint_parts", "no"},
        {"SELECT bytes FROM blocks", "qrs"}};
    cairn_allocator allocator = {0};
    for (size_t i = 0; i < sizeof cells / sizeof *cells; i++) {
        cairn_database *database = NULL;
        const char *path = scratch_file(golden_repository());
        fuzz_require_ok(cairn_database_open(&allocator, path, 1, &database, NULL), NULL);
        cairn_sql query = cairn_sql_start(database, cells[i][0], NULL);
        fuzz_require(cairn_sql_next(&query));
        cairn_bytes cell = cairn_sql_bytes(&query, 0);
        part.size = 0;
        cairn_buffer_append_text(&part, cells[i][1][0] == 'n' ? "n1a" : "a2b");
        cairn_buffer_append(&part, cell.data, cell.size);
        fuzz_require_ok(cairn_sql_end(&query), NULL);
        cairn_database_free(database);
        for (const char *letter = cells[i][1]; *letter; letter++) {
            part.data[0] = (uint8_t)*letter;
            seed_parts("verify", (cairn_bytes[]){cairn_text("side,HEAD~"), fuzz_bytes(&part), {0}});
        }
    }
    cairn_buffer_free(&part);
}
