/* What the store takes from SQLite: a durable file, transactions and queries. */
#ifndef CAIRN_STORE_DATABASE_H
#define CAIRN_STORE_DATABASE_H

#include "base/error.h"
#include "cairn/blocks.h"

typedef struct cairn_database cairn_database;

/* Opens a file that exists. `allocator` and `path` must outlive the database. */
cairn_status cairn_database_open(const cairn_allocator *allocator, const char *path,
                                 uint32_t wait_ms, cairn_database **database, cairn_error *error);

/* Takes back any transaction that is open. */
void cairn_database_free(cairn_database *database);

/* Runs statements that take and give nothing. */
cairn_status cairn_database_run(cairn_database *database, const char *statements,
                                cairn_error *error);

/* ---- Transactions, which nest. Only the outermost reaches the disk. ---- */

/* Waits for other writers, and keeps them out. */
cairn_status cairn_database_begin(cairn_database *database, cairn_error *error);

/* Makes the queries that follow see one state of the file. */
cairn_status cairn_database_begin_reading(cairn_database *database, cairn_error *error);

/* Keeps what was written if `status` is CAIRN_OK, and otherwise takes it back. Returns `status`, or
 * its own failure. */
cairn_status cairn_database_finish(cairn_database *database, cairn_status status,
                                   cairn_error *error);

/* ---- Queries ----
 *
 * Start one, give a value for each "?", read its rows, and end it. The first failure is sticky:
 * there are no more rows, and the end returns it. */

typedef struct cairn_sql {
    cairn_database *database;
    struct sqlite3_stmt *statement;
    int given;
    bool has_run;
    cairn_status status;
    cairn_error *error;
} cairn_sql;

/* `text` is a literal, by whose address the compiled statement is kept. */
cairn_sql cairn_sql_start(cairn_database *database, const char *text, cairn_error *error);

/* Bytes and text must last until the end. */
void cairn_sql_give_integer(cairn_sql *query, int64_t value);
void cairn_sql_give_bytes(cairn_sql *query, cairn_bytes value);
void cairn_sql_give_text(cairn_sql *query, const char *value);
void cairn_sql_give_cid(cairn_sql *query, const cairn_cid *value);

bool cairn_sql_next(cairn_sql *query);

/* Bytes and text last until the next row. */
int64_t cairn_sql_integer(cairn_sql *query, int column);
cairn_bytes cairn_sql_bytes(cairn_sql *query, int column);
const char *cairn_sql_text(cairn_sql *query, int column);
cairn_cid cairn_sql_cid(cairn_sql *query, int column);

/* Runs the statement if no row was asked for. */
cairn_status cairn_sql_end(cairn_sql *query);

#endif
