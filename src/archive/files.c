/* Archives in files. */
#include "archive/platform.h"
#include "base/error.h"
#include "cairn/archive.h"

#include <errno.h>

typedef struct stream {
    FILE *file;
    int failure; /* An errno. */
} stream;

static bool write_bytes(void *context, const void *data, size_t size) {
    stream *self = context;
    self->failure = fwrite(data, 1, size, self->file) == size ? 0 : errno;
    return !ferror(self->file);
}

static bool read_bytes(void *context, void *data, size_t *size) {
    stream *self = context;
    *size = fread(data, 1, *size, self->file);
    self->failure = ferror(self->file) ? errno : 0;
    return !ferror(self->file);
}

/* Says what the system's failure was, if there was one, and names the file in any error. */
static cairn_status conclude(cairn_status status, int failure, const char *doing, const char *path,
                             cairn_error *error) {
    if (failure) {
        char cause[128] = "unknown error";
        cairn_describe_errno(failure, cause, sizeof cause);
        status = failure == ENOENT ? CAIRN_ERROR_NOT_FOUND : CAIRN_ERROR_IO;
        cairn_error_set(error, status, "cannot %s it: %s", doing, cause);
    }
    if (status != CAIRN_OK) {
        cairn_error_in_file(error, path, 0, 0);
    }
    return status;
}

static cairn_status require_path(const char *path, cairn_error *error) {
    return path && *path ? CAIRN_OK : CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "the path is empty");
}

/* Writes the capture if there is one, and otherwise the host's world. */
static cairn_status replace(const char *path, const cairn_archive_capture *capture,
                            const cairn_host *host, const cairn_archive_save_desc *desc,
                            cairn_cid *root, cairn_error *error) {
    CAIRN_TRY(require_path(path, error));
    cairn_replacement replacement;
    CAIRN_TRY(conclude(CAIRN_OK, cairn_replacement_open(path, &replacement), "write", path, error));
    stream out = {replacement.file, 0};
    cairn_archive_sink sink = {write_bytes, &out};
    cairn_status status = capture ? cairn_archive_capture_write(capture, sink, root, error)
                                  : cairn_archive_save(host, desc, sink, root, error);
    int failure = cairn_replacement_close(&replacement, status == CAIRN_OK);
    return conclude(status, out.failure ? out.failure : failure, "write", path, error);
}

cairn_status cairn_archive_save_file(const cairn_host *host, const char *path,
                                     const cairn_archive_save_desc *desc, cairn_cid *root,
                                     cairn_error *error) {
    return replace(path, NULL, host, desc, root, error);
}

cairn_status cairn_archive_capture_write_file(const cairn_archive_capture *capture,
                                              const char *path, cairn_cid *root,
                                              cairn_error *error) {
    return replace(path, capture, NULL, NULL, root, error);
}

cairn_status cairn_archive_load_file(const cairn_host *host, const char *path,
                                     const cairn_archive_load_desc *desc, cairn_cid *root,
                                     cairn_error *error) {
    CAIRN_TRY(require_path(path, error));
    stream in = {0};
    CAIRN_TRY(conclude(CAIRN_OK, cairn_open_for_reading(path, &in.file), "read", path, error));
    cairn_status status =
        cairn_archive_load(host, (cairn_archive_source){read_bytes, &in}, desc, root, error);
    (void)fclose(in.file);
    return conclude(status, in.failure, "read", path, error);
}
