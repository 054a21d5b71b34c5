/* Opening and replacing files, through POSIX or Windows. */
#define _XOPEN_SOURCE 700

#include "archive/platform.h"

#include "cairn/adapter.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#ifdef _WIN32

#include <io.h>
#include <windows.h>

static bool widen(const char *path, wchar_t wide[CAIRN_PATH_SIZE]) {
    errno = EINVAL;
    return MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, wide, CAIRN_PATH_SIZE) != 0;
}

static FILE *open_file(const char *path, bool is_new) {
    wchar_t wide[CAIRN_PATH_SIZE];
    return widen(path, wide) ? _wfopen(wide, is_new ? L"wb" : L"rb") : NULL;
}

static int find_target(const char *path, char target[CAIRN_PATH_SIZE]) {
    return snprintf(target, CAIRN_PATH_SIZE, "%s", path) < CAIRN_PATH_SIZE ? 0 : ENAMETOOLONG;
}

static void inherit_mode(const cairn_replacement *self) {
    (void)self; /* A new file has the access of its folder. */
}

static int settle(cairn_replacement *self) {
    return _commit(_fileno(self->file)) == 0 ? 0 : errno;
}

static int put_in_place(cairn_replacement *self) {
    wchar_t from[CAIRN_PATH_SIZE];
    wchar_t to[CAIRN_PATH_SIZE];
    return widen(self->temporary, from) && widen(self->target, to) &&
                   MoveFileExW(from, to, MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH)
               ? 0
               : EACCES;
}

static void delete_file(const char *path) {
    wchar_t wide[CAIRN_PATH_SIZE];
    if (widen(path, wide)) {
        (void)_wremove(wide);
    }
}

void cairn_describe_errno(int failure, char *text, size_t capacity) {
    (void)strerror_s(text, capacity, failure);
}

#else

#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef PATH_MAX
_Static_assert(PATH_MAX <= CAIRN_PATH_SIZE, "realpath has room");
#endif

static FILE *open_file(const char *path, bool is_new) {
    return fopen(path, is_new ? "wbx" : "rb");
}

/* A rename would replace a link, a device or a read-only file without a word. */
static int find_target(const char *path, char target[CAIRN_PATH_SIZE]) {
    struct stat old;
    if (stat(path, &old) != 0) {
        return snprintf(target, CAIRN_PATH_SIZE, "%s", path) < CAIRN_PATH_SIZE ? 0 : ENAMETOOLONG;
    }
    if (!S_ISREG(old.st_mode)) {
        return S_ISDIR(old.st_mode) ? EISDIR : ENOTSUP;
    }
    return access(path, W_OK) == 0 && realpath(path, target) ? 0 : errno;
}

static void inherit_mode(const cairn_replacement *self) {
    struct stat old;
    if (stat(self->target, &old) == 0) {
        (void)fchmod(fileno(self->file), old.st_mode & 0777U); /* Not all file systems can. */
    }
}

static int settle(cairn_replacement *self) {
    return fsync(fileno(self->file)) == 0 ? 0 : errno;
}

static int put_in_place(cairn_replacement *self) {
    if (rename(self->temporary, self->target) != 0) {
        return errno;
    }
    /* The rename has happened, whether or not this file system can sync a folder. */
    char *slash = strrchr(self->target, '/');
    if (slash) {
        slash[1] = '\0';
    }
    int folder = open(slash ? self->target : ".", O_RDONLY | O_CLOEXEC);
    if (folder >= 0) {
        (void)fsync(folder);
        (void)close(folder);
    }
    return 0;
}

static void delete_file(const char *path) {
    (void)unlink(path);
}

void cairn_describe_errno(int failure, char *text, size_t capacity) {
    (void)strerror_r(failure, text, capacity);
}

#endif

int cairn_open_for_reading(const char *path, FILE **file) {
    *file = open_file(path, false);
    return *file ? 0 : errno;
}

int cairn_replacement_open(const char *path, cairn_replacement *replacement) {
    int failure = find_target(path, replacement->target);
    if (failure) {
        return failure;
    }
    if (snprintf(replacement->temporary, CAIRN_PATH_SIZE, "%s.%08x.tmp", replacement->target,
                 (unsigned)cairn_id_random_seed()) >= CAIRN_PATH_SIZE) {
        return ENAMETOOLONG;
    }
    replacement->file = open_file(replacement->temporary, true);
    if (!replacement->file) {
        return errno;
    }
    inherit_mode(replacement);
    return 0;
}

int cairn_replacement_close(cairn_replacement *replacement, bool keep) {
    int failure = 0;
    if (keep) {
        failure = fflush(replacement->file) == 0 ? settle(replacement) : errno;
    }
    if (fclose(replacement->file) != 0 && keep && !failure) {
        failure = errno;
    }
    if (keep && !failure) {
        failure = put_in_place(replacement);
    }
    if (!keep || failure) {
        delete_file(replacement->temporary);
    }
    return failure;
}
