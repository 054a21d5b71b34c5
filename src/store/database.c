/* What the store takes from SQLite. */
#include "store/database.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "ipld/cid.h"
#include "store/platform.h"

#include <errno.h>
#include <sqlite3.h>

typedef struct compiled {
    const char *text;
    sqlite3_stmt *statement;
} compiled;

struct cairn_database {
    const cairn_allocator *allocator;
    const char *path;
    sqlite3 *connection;
    CAIRN_ARRAY(compiled) statements;
    uint32_t wait_ms;
    uint32_t waited_ms;
    bool is_open;
    unsigned depth; /* Of transactions. */
    /* The failure at which SQLite took back the open transaction by itself, if it has. */
    cairn_error ending;
};

static cairn_status explain(const cairn_database *self, int code, cairn_error *error) {
    const char *message = sqlite3_errmsg(self->connection);
    int failure = sqlite3_system_errno(self->connection);
    if (!failure) {
        (void)sqlite3_file_control(self->connection, NULL, SQLITE_FCNTL_LAST_ERRNO, &failure);
    }
    if (code == SQLITE_IOERR_DIR_FSYNC) {
        /* It comes after the journal has been deleted, which is what commits. */
        return CAIRN_FAIL(error, CAIRN_ERROR_IO,
                          "the file has been written, but the disk may not keep that: its folder "
                          "could not be synced");
    }
    if (code == SQLITE_CANTOPEN && failure == ENOENT && self->is_open) {
        /* SQLite has tried again to read what it could not make, and so has lost the cause. */
        return CAIRN_FAIL(error, CAIRN_ERROR_IO,
                          "cannot write: no journal can be made beside it; the disk may be full");
    }
    switch (code & 0xff) {
    case SQLITE_NOMEM:
        return CAIRN_FAIL_MEMORY(error);
    case SQLITE_BUSY:
        return CAIRN_FAIL(error, CAIRN_ERROR_STATE,
                          "another process has kept the repository busy for %u ms", self->wait_ms);
    case SQLITE_FULL:
        return CAIRN_FAIL(error, CAIRN_ERROR_IO, "cannot write: the disk is full");
    case SQLITE_READONLY:
        return CAIRN_FAIL(error, CAIRN_ERROR_IO, "cannot write: %s",
                          code == SQLITE_READONLY_DBMOVED ? "the file was moved or deleted"
                                                          : "the file or its folder is read-only");
    case SQLITE_NOTADB:
        return CAIRN_FAIL(error, CAIRN_ERROR_FORMAT, "not a Cairn repository");
    case SQLITE_TOOBIG:
        return CAIRN_FAIL(error, CAIRN_ERROR_LIMIT, "a value is too large for the repository");
    case SQLITE_CANTOPEN:
    case SQLITE_IOERR:
    case SQLITE_PERM:
        if (failure) {
            cairn_error cause;
            (void)cairn_file_fail(failure, message, self->path, &cause);
            return CAIRN_FAIL(error, CAIRN_ERROR_IO, "%s", cause.message);
        }
        return CAIRN_FAIL(error, CAIRN_ERROR_IO, "%s", message);
    default:
        return CAIRN_FAIL(error, CAIRN_ERROR_DAMAGED, "the repository is damaged: %s", message);
    }
}

static bool has_lost_transaction(const cairn_database *self) {
    return self->depth && sqlite3_get_autocommit(self->connection);
}

static cairn_status check(cairn_database *self, int code, cairn_error *error) {
    if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE) {
        return CAIRN_OK;
    }
    cairn_status status = explain(self, code, &self->ending);
    cairn_error_in_file(&self->ending, self->path, 0, 0);
    if (error) {
        *error = self->ending;
    }
    if (code == SQLITE_IOERR_DELETE) {
        /* The journal of a failed commit is still there, until a read has SQLite roll it back. */
        (void)sqlite3_exec(self->connection, "PRAGMA schema_version", NULL, NULL, NULL);
    }
    return status;
}

/* SQLite's own handler soon sleeps for 100 ms at a time, and so starves beside a busy writer. */
static int wait_a_moment(void *context, int tries) {
    cairn_database *self = context;
    self->waited_ms = tries ? self->waited_ms : 0;
    if (self->waited_ms >= self->wait_ms) {
        return 0;
    }
    int pause = 1 + tries % 3;
    (void)sqlite3_sleep(pause);
    self->waited_ms += (uint32_t)pause;
    return 1;
}

/* A repository may come from anyone, so nothing in its schema gets to run. */
static void distrust_schema(sqlite3 *connection) {
    (void)sqlite3_db_config(connection, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    (void)sqlite3_db_config(connection, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    (void)sqlite3_db_config(connection, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
    (void)sqlite3_db_config(connection, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
}

static cairn_status connect_to_file(cairn_database *self, cairn_error *error) {
    /* To SQLite, ":memory:" and "file:x" are not the files of those names. */
    bool is_special = self->path[0] == ':' || strncmp(self->path, "file:", 5) == 0;
    char *path = sqlite3_mprintf("%s%s", is_special ? "./" : "", self->path);
    int code = path ? sqlite3_open_v2(path, &self->connection,
                                      SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL)
                    : SQLITE_NOMEM;
    sqlite3_free(path);
    if (!self->connection) {
        return CAIRN_FAIL_MEMORY(error);
    }
    CAIRN_TRY(check(self, code, error));
    self->is_open = true;
    (void)sqlite3_extended_result_codes(self->connection, 1);
    (void)sqlite3_busy_handler(self->connection, wait_a_moment, self);
    distrust_schema(self->connection);
    /* With a rollback journal, unlike a write-ahead log, the one file has every commit. Deleting
     * the journal is what commits, so that too must be synced, which only EXTRA does. */
    return cairn_database_run(
        self, "PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON; PRAGMA cell_size_check = ON",
        error);
}

cairn_status cairn_database_open(const cairn_allocator *allocator, const char *path,
                                 uint32_t wait_ms, cairn_database **database, cairn_error *error) {
    cairn_database *self = cairn_allocate_zeroed(allocator, 1, sizeof *self);
    *database = NULL;
    if (!self) {
        return CAIRN_FAIL_MEMORY(error);
    }
    self->allocator = allocator;
    self->path = path;
    self->wait_ms = wait_ms;
    cairn_status status = connect_to_file(self, error);
    if (status == CAIRN_OK) {
        *database = self;
    } else {
        cairn_database_free(self);
    }
    return status;
}

void cairn_database_free(cairn_database *database) {
    if (!database) {
        return;
    }
    for (size_t i = 0; i < database->statements.count; i++) {
        (void)sqlite3_finalize(database->statements.items[i].statement);
    }
    (void)sqlite3_close(database->connection);
    cairn_deallocate(database->allocator, database->statements.items);
    cairn_deallocate(database->allocator, database);
}

cairn_status cairn_database_run(cairn_database *database, const char *statements,
                                cairn_error *error) {
    return check(database, sqlite3_exec(database->connection, statements, NULL, NULL, NULL), error);
}

/* ---- Transactions ---- */

static cairn_status run_kept(cairn_database *self, const char *text, cairn_error *error) {
    cairn_sql query = cairn_sql_start(self, text, error);
    return cairn_sql_end(&query);
}

static cairn_status begin(cairn_database *self, const char *outermost, cairn_error *error) {
    CAIRN_TRY(run_kept(self, self->depth ? "SAVEPOINT part" : outermost, error));
    self->depth++;
    return CAIRN_OK;
}

cairn_status cairn_database_begin(cairn_database *database, cairn_error *error) {
    return begin(database, "BEGIN IMMEDIATE", error);
}

cairn_status cairn_database_begin_reading(cairn_database *database, cairn_error *error) {
    return begin(database, "BEGIN", error);
}

cairn_status cairn_database_finish(cairn_database *database, cairn_status status,
                                   cairn_error *error) {
    bool is_nested = database->depth > 1;
    if (status == CAIRN_OK) {
        status = run_kept(database, is_nested ? "RELEASE part" : "COMMIT", error);
    }
    bool is_open = !sqlite3_get_autocommit(database->connection);
    if (status != CAIRN_OK && is_open &&
        (!is_nested ||
         cairn_database_run(database, "ROLLBACK TO part; RELEASE part", NULL) != CAIRN_OK)) {
        (void)cairn_database_run(database, "ROLLBACK", NULL);
    }
    database->depth--;
    return status;
}

/* ---- Queries ---- */

static cairn_status compile(cairn_database *self, const char *text, sqlite3_stmt **statement,
                            cairn_error *error) {
    for (size_t i = 0; i < self->statements.count; i++) {
        if (self->statements.items[i].text == text) {
            *statement = self->statements.items[i].statement;
            return CAIRN_OK;
        }
    }
    if (!CAIRN_RESERVE(self->allocator, &self->statements, 1)) {
        return CAIRN_FAIL_MEMORY(error);
    }
    CAIRN_TRY(check(self, sqlite3_prepare_v2(self->connection, text, -1, statement, NULL), error));
    self->statements.items[self->statements.count++] = (compiled){text, *statement};
    return CAIRN_OK;
}

cairn_sql cairn_sql_start(cairn_database *database, const char *text, cairn_error *error) {
    cairn_sql query = {.database = database, .error = error};
    if (has_lost_transaction(database)) {
        /* Otherwise the rest of the transaction would be kept without its start. */
        query.status = database->ending.status;
        if (error) {
            *error = database->ending;
        }
    } else {
        query.status = compile(database, text, &query.statement, error);
    }
    return query;
}

static bool is_well(const cairn_sql *query) {
    return query->status == CAIRN_OK;
}

static void note(cairn_sql *query, int code) {
    if (is_well(query)) {
        query->status = check(query->database, code, query->error);
    }
}

void cairn_sql_give_integer(cairn_sql *query, int64_t value) {
    if (is_well(query)) {
        note(query, sqlite3_bind_int64(query->statement, ++query->given, value));
    }
}

void cairn_sql_give_bytes(cairn_sql *query, cairn_bytes value) {
    if (is_well(query)) {
        /* A null pointer would be SQL's NULL. */
        note(query, sqlite3_bind_blob64(query->statement, ++query->given,
                                        value.data ? (const void *)value.data : "", value.size,
                                        SQLITE_STATIC));
    }
}

void cairn_sql_give_text(cairn_sql *query, const char *value) {
    if (is_well(query)) {
        note(query, sqlite3_bind_text(query->statement, ++query->given, value, -1, SQLITE_STATIC));
    }
}

void cairn_sql_give_cid(cairn_sql *query, const cairn_cid *value) {
    uint8_t bytes[CAIRN_CID_SIZE];
    (void)cairn_cid_put(bytes, value);
    if (is_well(query)) {
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): SQLite's constant is such a cast. */
        sqlite3_destructor_type copies = SQLITE_TRANSIENT;
        note(query,
             sqlite3_bind_blob(query->statement, ++query->given, bytes, sizeof bytes, copies));
    }
}

bool cairn_sql_next(cairn_sql *query) {
    if (!is_well(query)) {
        return false;
    }
    query->has_run = true;
    int code = sqlite3_step(query->statement);
    note(query, code);
    return code == SQLITE_ROW;
}

int64_t cairn_sql_integer(cairn_sql *query, int column) {
    return sqlite3_column_int64(query->statement, column);
}

/* A column is NULL both when it is empty and when there was no memory to read it. */
static void note_null(cairn_sql *query) {
    if (sqlite3_errcode(query->database->connection) == SQLITE_NOMEM) {
        note(query, SQLITE_NOMEM);
    }
}

cairn_bytes cairn_sql_bytes(cairn_sql *query, int column) {
    const void *data = sqlite3_column_blob(query->statement, column);
    if (!data) {
        note_null(query);
        return (cairn_bytes){0};
    }
    return cairn_bytes_at(data, (size_t)sqlite3_column_bytes(query->statement, column));
}

const char *cairn_sql_text(cairn_sql *query, int column) {
    const char *text = (const char *)sqlite3_column_text(query->statement, column);
    if (!text) {
        note_null(query);
    }
    return text ? text : "";
}

cairn_cid cairn_sql_cid(cairn_sql *query, int column) {
    cairn_bytes bytes = cairn_sql_bytes(query, column);
    if (bytes.size == CAIRN_CID_SIZE && cairn_cid_is_supported(bytes)) {
        return cairn_cid_at(bytes.data);
    }
    if (is_well(query)) {
        query->status = CAIRN_FAIL(query->error, CAIRN_ERROR_DAMAGED,
                                   "the repository is damaged: a row has a malformed CID");
        cairn_error_in_file(query->error, query->database->path, 0, 0);
    }
    return (cairn_cid){0};
}

cairn_status cairn_sql_end(cairn_sql *query) {
    if (!query->has_run) {
        (void)cairn_sql_next(query);
    }
    if (query->statement) {
        note(query, sqlite3_reset(query->statement));
    }
    return query->status;
}
