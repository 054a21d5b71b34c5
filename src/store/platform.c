/* All that the store asks of the operating system, which is POSIX. */
#define _XOPEN_SOURCE 700

#include "store/platform.h"

#include "base/buffer.h"

#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    PATH_SIZE = 4096,
    OWNER_ALONE = S_IRWXU,
    ANYONE_ELSE = S_IRWXG | S_IRWXO
};

cairn_status cairn_file_fail(int failure, const char *doing, const char *path, cairn_error *error) {
    char cause[128] = "unknown error";
    (void)strerror_r(failure, cause, sizeof cause);
    cairn_status status = failure == ENOENT   ? CAIRN_ERROR_NOT_FOUND
                          : failure == EEXIST ? CAIRN_ERROR_EXISTS
                                              : CAIRN_ERROR_IO;
    cairn_error_set(error, status, "%s: %s", doing, cause);
    cairn_error_in_file(error, path, 0, 0);
    return status;
}

static bool append_below(cairn_buffer *path, const char *variable, const char *rest) {
    const char *value = getenv(variable);
    if (!value || !*value) {
        return false;
    }
    cairn_buffer_append_text(path, value);
    cairn_buffer_append_text(path, rest);
    return true;
}

/* Services and scheduled jobs often run without HOME. */
static bool append_below_home(cairn_buffer *path, const char *rest) {
    if (append_below(path, "HOME", rest)) {
        return true;
    }
    struct passwd account;
    struct passwd *found = NULL;
    char strings[4 * PATH_SIZE];
    if (getpwuid_r(geteuid(), &account, strings, sizeof strings, &found) != 0 || !found ||
        found->pw_dir[0] != '/') {
        return false;
    }
    cairn_buffer_append_text(path, found->pw_dir);
    cairn_buffer_append_text(path, rest);
    return true;
}

bool cairn_file_default_key(cairn_buffer *path) {
    return append_below(path, "CAIRN_KEY", "") ||
           append_below(path, "XDG_CONFIG_HOME", "/cairn/key.pem") ||
           append_below_home(path, "/.config/cairn/key.pem");
}

int cairn_file_read_secret(const char *path, char *bytes, size_t *size, bool *is_exposed) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        return errno;
    }
    struct stat about;
    int failure = fstat(file, &about) == 0 ? 0 : errno;
    *is_exposed = !failure && S_ISREG(about.st_mode) && (about.st_mode & ANYONE_ELSE);
    size_t filled = 0;
    for (ssize_t count = 1; !failure && count && filled < *size;) {
        count = read(file, bytes + filled, *size - filled);
        filled += count > 0 ? (size_t)count : 0;
        failure = count < 0 && errno != EINTR ? errno : 0;
    }
    (void)close(file);
    *size = filled;
    return failure;
}

static void make_folders_above(char *path) {
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        (void)mkdir(path, OWNER_ALONE); /* If this matters, making the file fails. */
        *slash = '/';
    }
}

/* It cuts `path` short. Some file systems cannot sync a folder, so failure is passed over. */
static void sync_folder_of(char *path) {
    char *slash = strrchr(path, '/');
    if (slash) {
        slash[1] = '\0';
    }
    int folder = open(slash ? path : ".", O_RDONLY | O_CLOEXEC);
    if (folder >= 0) {
        (void)fsync(folder);
        (void)close(folder);
    }
}

int cairn_file_create_secret(const char *path, cairn_bytes contents) {
    char temporary[PATH_SIZE];
    if ((size_t)snprintf(temporary, sizeof temporary, "%s.XXXXXX", path) >= sizeof temporary) {
        return ENAMETOOLONG;
    }
    make_folders_above(temporary);
    int file = mkstemp(temporary); /* Its mode is 0600. */
    if (file < 0) {
        return errno;
    }
    errno = ENOSPC; /* What a short write means. */
    /* Unlike rename, link replaces nothing, so of two processes that race both get one key. */
    bool ok = write(file, contents.data, contents.size) == (ssize_t)contents.size &&
              fsync(file) == 0 && link(temporary, path) == 0;
    int failure = ok ? 0 : errno;
    (void)close(file);
    (void)unlink(temporary);
    sync_folder_of(temporary);
    return failure;
}

int cairn_file_create(const char *path) {
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file < 0) {
        return errno;
    }
    (void)close(file); /* Nothing has been written, so nothing can be lost. */
    return 0;
}

void cairn_file_remove(const char *path) {
    (void)unlink(path);
}

uint64_t cairn_file_size(const char *path) {
    struct stat about;
    return stat(path, &about) == 0 ? (uint64_t)about.st_size : 0;
}

/* It never opens the file: closing a descriptor would drop the locks that SQLite holds on it. */
int cairn_file_identify(const char *path, cairn_buffer *identity) {
    struct stat about;
    char real[PATH_SIZE];
    char host[256] = "";
    if (stat(path, &about) != 0 || !realpath(path, real)) {
        return errno;
    }
    if (!S_ISREG(about.st_mode)) {
        return S_ISDIR(about.st_mode) ? EISDIR : EINVAL;
    }
    (void)gethostname(host, sizeof host - 1);
    cairn_buffer_append(identity, host, strlen(host) + 1);
    cairn_buffer_append(identity, real, strlen(real) + 1);
    cairn_buffer_append(identity, &about.st_ino, sizeof about.st_ino);
    return 0;
}
