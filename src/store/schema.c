/* The tables of a repository file, which docs/repository-format.md describes. */
#include "store/ed25519.h"
#include "store/repo.h"

#define APPLICATION_ID 1130459758 /* "Carn" */
#define FORMAT_VERSION 1
#define SPELL(number) #number
#define PRAGMA(name, number) "PRAGMA " name " = " SPELL(number) ";"

static const char marks[] =
    PRAGMA("application_id", APPLICATION_ID) PRAGMA("user_version", FORMAT_VERSION);

static const char tables[] =
    "CREATE TABLE repository (nonce BLOB NOT NULL, branch TEXT NOT NULL, base BLOB);"
    "CREATE TABLE branches (name TEXT PRIMARY KEY, heads BLOB NOT NULL, tentative BLOB NOT NULL)"
    " WITHOUT ROWID;"
    "CREATE TABLE changes (id BLOB NOT NULL UNIQUE, signature BLOB NOT NULL, block BLOB NOT NULL);"
    "CREATE TABLE checkpoints (root BLOB NOT NULL UNIQUE, blobs BLOB NOT NULL);"
    "CREATE TABLE checkpoint_parts (root BLOB NOT NULL, part INTEGER NOT NULL,"
    " bytes BLOB NOT NULL, UNIQUE (root, part));"
    "CREATE TABLE blocks (id BLOB NOT NULL UNIQUE, bytes BLOB NOT NULL);"
    "CREATE TABLE notes (name TEXT NOT NULL UNIQUE, value BLOB NOT NULL);";

static cairn_status read_number(cairn_repo *repo, const char *text, int64_t *number,
                                cairn_error *error) {
    cairn_sql query = cairn_sql_start(repo->database, text, error);
    *number = cairn_sql_next(&query) ? cairn_sql_integer(&query, 0) : 0;
    return cairn_sql_end(&query);
}

static cairn_status fill(cairn_repo *repo, const char *branch, cairn_error *error) {
    int64_t count = 0;
    CAIRN_TRY(read_number(repo, "SELECT count(*) FROM sqlite_master", &count, error));
    if (count) {
        return CAIRN_ERROR_EXISTS;
    }
    uint8_t nonce[16];
    CAIRN_TRY(cairn_secret_random(nonce, sizeof nonce, error));
    CAIRN_TRY(cairn_database_run(repo->database, marks, error));
    CAIRN_TRY(cairn_database_run(repo->database, tables, error));
    cairn_sql query = cairn_sql_start(
        repo->database, "INSERT INTO repository (nonce, branch) VALUES (?, ?)", error);
    cairn_sql_give_bytes(&query, cairn_bytes_at(nonce, sizeof nonce));
    cairn_sql_give_text(&query, branch);
    CAIRN_TRY(cairn_sql_end(&query));
    return cairn_branch_write(repo, branch, (cairn_heads){0}, (cairn_heads){0}, error);
}

/* A file that is empty will do, since a kill in the middle of this leaves one. */
cairn_status cairn_schema_create(cairn_repo *repo, const char *branch, cairn_error *error) {
    /* So that a cut makes the file smaller. On a file that has pages, the pragma would write. */
    int64_t pages = 0;
    CAIRN_TRY(read_number(repo, "PRAGMA page_count", &pages, error));
    CAIRN_TRY(pages ? CAIRN_OK
                    : cairn_database_run(repo->database, "PRAGMA auto_vacuum = FULL", error));
    CAIRN_TRY(cairn_database_begin(repo->database, error));
    return cairn_database_finish(repo->database, fill(repo, branch, error), error);
}

cairn_status cairn_schema_check(cairn_repo *repo, cairn_error *error) {
    int64_t application = 0;
    int64_t version = 0;
    CAIRN_TRY(read_number(repo, "PRAGMA application_id", &application, error));
    CAIRN_TRY(read_number(repo, "PRAGMA user_version", &version, error));
    if (application != APPLICATION_ID) {
        return CAIRN_FAIL(error, CAIRN_ERROR_FORMAT, "not a Cairn repository");
    }
    if (version != FORMAT_VERSION) {
        return CAIRN_FAIL(error, CAIRN_ERROR_VERSION,
                          "the repository has version %lld, and this release reads version %d",
                          (long long)version, FORMAT_VERSION);
    }
    return CAIRN_OK;
}
