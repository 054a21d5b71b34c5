/* Values that stay in one repository file. */
#include "store/repo.h"

cairn_status cairn_repo_get_note(cairn_repo *repo, const char *name, cairn_buffer *value,
                                 cairn_error *error) {
    cairn_sql query =
        cairn_sql_start(repo->database, "SELECT value FROM notes WHERE name = ?", error);
    cairn_sql_give_text(&query, name);
    bool is_found = cairn_sql_next(&query);
    if (is_found) {
        cairn_bytes bytes = cairn_sql_bytes(&query, 0);
        cairn_buffer_append(value, bytes.data, bytes.size);
    }
    CAIRN_TRY(cairn_sql_end(&query));
    return is_found ? cairn_buffer_status(value, error)
                    : CAIRN_FAIL(error, CAIRN_ERROR_NOT_FOUND, "there is no note '%s'", name);
}

cairn_status cairn_repo_set_note(cairn_repo *repo, const char *name, cairn_bytes value,
                                 cairn_error *error) {
    cairn_sql query = cairn_sql_start(repo->database,
                                      value.size ? "INSERT OR REPLACE INTO notes VALUES (?, ?)"
                                                 : "DELETE FROM notes WHERE name = ?",
                                      error);
    cairn_sql_give_text(&query, name);
    if (value.size) {
        cairn_sql_give_bytes(&query, value);
    }
    return cairn_sql_end(&query);
}
