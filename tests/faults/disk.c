/* The C library's calls that change files, each of which may be refused. */
#define _GNU_SOURCE
#undef _FORTIFY_SOURCE

#include "faults/disk.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define STAND_IN __attribute__((visibility("default")))

static bool fails(int failure) {
    if (!disk_refuses()) {
        return false;
    }
    errno = failure;
    return true;
}

static bool is_written(int file) {
    struct stat about;
    return file > STDERR_FILENO && fstat(file, &about) == 0 && S_ISREG(about.st_mode) &&
           (fcntl(file, F_GETFL) & O_ACCMODE) != O_RDONLY;
}

static int open_file(const char *path, int flags, va_list rest) {
    if (!(flags & O_CREAT)) {
        return openat(AT_FDCWD, path, flags);
    }
    return fails(ENOSPC) ? -1 : openat(AT_FDCWD, path, flags, va_arg(rest, mode_t));
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

STAND_IN int open(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    int file = open_file(path, flags, rest);
    va_end(rest);
    return file;
}

STAND_IN int open64(const char *path, int flags, ...) __attribute__((alias("open")));

STAND_IN int mkstemp(char *pattern) {
    return fails(ENOSPC) ? -1 : mkostemp(pattern, 0);
}

STAND_IN ssize_t write(int file, const void *bytes, size_t size) {
    return is_written(file) && fails(ENOSPC) ? -1 : syscall(SYS_write, file, bytes, size);
}

STAND_IN ssize_t pwrite64(int file, const void *bytes, size_t size, off64_t at) {
    return fails(ENOSPC) ? -1 : syscall(SYS_pwrite64, file, bytes, size, at);
}

STAND_IN int ftruncate64(int file, off64_t size) {
    return fails(EIO) ? -1 : (int)syscall(SYS_ftruncate, file, size);
}

/* No test cuts the power, so none need wait for the disk. */
STAND_IN int fsync(int file) {
    (void)file;
    return fails(EIO) ? -1 : 0;
}

STAND_IN int fdatasync(int file) {
    return fsync(file);
}

STAND_IN int close(int file) {
    bool was_written = is_written(file);
    return syscall(SYS_close, file) != 0 || (was_written && fails(EIO)) ? -1 : 0;
}

STAND_IN int rename(const char *from, const char *to) {
    return fails(EIO) ? -1 : renameat(AT_FDCWD, from, AT_FDCWD, to);
}

STAND_IN int link(const char *from, const char *to) {
    return fails(ENOSPC) ? -1 : linkat(AT_FDCWD, from, AT_FDCWD, to, 0);
}

/* Deleting its journal is how SQLite commits. Any other deletion only tidies up. */
STAND_IN int unlink(const char *path) {
    return strstr(path, "-journal") && fails(EIO) ? -1 : unlinkat(AT_FDCWD, path, 0);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
