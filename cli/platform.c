/* The command's calls to a POSIX system. */
#define _XOPEN_SOURCE 700

#include "platform.h"

#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include <wchar.h>

enum {
    MAX_LINKS = 40,
    MAX_LINK_SIZE = 4096,
    MAX_WRITE_SIZE = 1 << 30
};

void platform_start(void) {
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
}

static volatile sig_atomic_t is_stopping;

static void note_stop(int number) {
    (void)number;
    is_stopping = 1;
}

/* A second interrupt ends the program at once. */
void platform_catch_stop(void) {
    struct sigaction action = {.sa_handler = note_stop,
                               .sa_flags = (int)(SA_RESTART | SA_RESETHAND)};
    (void)sigaction(SIGINT, &action, NULL);
    (void)sigaction(SIGTERM, &action, NULL);
}

bool platform_should_stop(void) {
    return is_stopping;
}

void platform_sleep(unsigned milliseconds) {
    struct timespec span = {milliseconds / 1000, milliseconds % 1000 * 1000000L};
    (void)nanosleep(&span, NULL);
}

char *platform_time(char now[PLATFORM_TIME_SIZE]) {
    time_t seconds = time(NULL);
    struct tm parts = {0};
    (void)gmtime_r(&seconds, &parts);
    now[strftime(now, PLATFORM_TIME_SIZE, "%Y-%m-%dT%H:%M:%SZ", &parts)] = '\0';
    return now;
}

void platform_open_url(const char *url) {
#ifdef __APPLE__
    const char *opener = "open";
#else
    const char *opener = "xdg-open";
#endif
    const char *script = "${BROWSER:-$1} \"$2\" >/dev/null &";
    text printed = {0};
    (void)platform_run((const char *const[]){"sh", "-c", script, "sh", opener, url, NULL}, true,
                       &printed);
    text_free(&printed);
}

bool platform_is_terminal(FILE *stream) {
    return isatty(fileno(stream)) == 1;
}

size_t platform_character_width(uint32_t character) {
    /* Scripts are UTF-8 whatever the user's locale is. */
    static bool has_locale;
    if (!has_locale && !setlocale(LC_CTYPE, "C.UTF-8")) {
        (void)setlocale(LC_CTYPE, "en_US.UTF-8");
    }
    has_locale = true;
    int width = wcwidth((wchar_t)character);
    return width < 0 ? 1 : (size_t)width;
}

/* ---- Other programs ---- */

extern char **environ;

static int start_program(const char *const *words, bool hides_errors, const int ends[2],
                         pid_t *child) {
    posix_spawn_file_actions_t actions;
    int failure = posix_spawn_file_actions_init(&actions);
    if (failure) {
        return failure;
    }
    failure = posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    if (!failure && hides_errors) {
        failure =
            posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    }
    if (!failure) {
        failure = posix_spawnp(child, words[0], &actions, NULL, (char *const *)words, environ);
    }
    (void)posix_spawn_file_actions_destroy(&actions);
    return failure;
}

static int read_to_end(int file, text *contents) {
    char chunk[1 << 16];
    for (ssize_t size; (size = read(file, chunk, sizeof chunk)) != 0;) {
        if (size > 0) {
            text_add_bytes(contents, chunk, (size_t)size);
        } else if (errno != EINTR) {
            return errno;
        }
    }
    return 0;
}

int platform_run(const char *const *words, bool hides_errors, text *printed) {
    int ends[2];
    if (pipe(ends) != 0) {
        return -1;
    }
    (void)fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    (void)fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    pid_t child = 0;
    int failure = start_program(words, hides_errors, ends, &child);
    (void)close(ends[1]);
    bool has_started = !failure;
    failure = has_started ? read_to_end(ends[0], printed) : failure;
    (void)close(ends[0]);
    int status = 0;
    while (has_started && waitpid(child, &status, 0) < 0) {
        if (errno != EINTR) {
            return -1;
        }
    }
    (void)text_string(printed);
    errno = failure ? failure : EINTR;
    return !failure && WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

bool platform_find_variable(const char *start, text *rest) {
    size_t size = strlen(start);
    for (char **entry = environ; *entry; entry++) {
        if (strncmp(*entry, start, size) == 0) {
            text_add_bytes(rest, *entry + size, strcspn(*entry + size, "="));
            return true;
        }
    }
    return false;
}

int platform_real_path(const char *path, text *real) {
    char *found = realpath(path, NULL);
    if (!found) {
        return errno;
    }
    text_add(real, found);
    free(found);
    return 0;
}

/* ---- Replacing a file ---- */

/* While a temporary file exists an interrupt waits, so that none is left behind. */
static void hold_interrupts(bool hold) {
    sigset_t signals;
    (void)sigemptyset(&signals);
    (void)sigaddset(&signals, SIGINT);
    (void)sigaddset(&signals, SIGTERM);
    (void)sigaddset(&signals, SIGHUP);
    (void)sigprocmask(hold ? SIG_BLOCK : SIG_UNBLOCK, &signals, NULL);
}

/* The size of the path up to and with its last slash. */
static size_t folder_size(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash - path) + 1 : 0;
}

/* Unlike realpath, this also follows a link to a file that does not exist yet. */
static int follow_links(text *path) {
    for (int i = 0; i < MAX_LINKS; i++) {
        char link[MAX_LINK_SIZE];
        ssize_t size = readlink(text_string(path), link, sizeof link);
        if (size <= 0) {
            return 0;
        }
        if ((size_t)size == sizeof link) {
            return ENAMETOOLONG;
        }
        path->size = link[0] == '/' ? 0 : folder_size(text_string(path));
        text_add_bytes(path, link, (size_t)size);
    }
    return ELOOP;
}

static int write_all(int file, cairn_bytes rest) {
    while (rest.size) {
        ssize_t size =
            write(file, rest.data, rest.size < MAX_WRITE_SIZE ? rest.size : MAX_WRITE_SIZE);
        if (size < 0 && errno != EINTR) {
            return errno;
        }
        if (size > 0) {
            rest.data += size;
            rest.size -= (size_t)size;
        }
    }
    return 0;
}

/* Returns the earlier failure, or else that of closing. */
static int close_after(int file, int failure) {
    return close(file) != 0 && !failure ? errno : failure;
}

static int write_directly(const char *path, cairn_bytes contents) {
    int file = open(path, O_WRONLY | O_CLOEXEC);
    return file < 0 ? errno : close_after(file, write_all(file, contents));
}

/* Best effort: only root may give a file away, and some file systems have no modes. */
static void copy_permissions(int file, const struct stat *old) {
    if (!old) {
        mode_t mask = umask(0);
        (void)umask(mask);
        (void)fchmod(file, 0666 & ~mask);
        return;
    }
    bool same_group =
        fchown(file, old->st_uid, old->st_gid) == 0 || fchown(file, (uid_t)-1, old->st_gid) == 0;
    (void)fchmod(file, old->st_mode & (same_group ? 0777U : 0707U));
}

static int write_temporary(staged_file *staged, cairn_bytes contents, const struct stat *old) {
    const char *target = text_string(&staged->target);
    text_add_bytes(&staged->temporary, target, folder_size(target));
    text_add(&staged->temporary, ".cairn-XXXXXX");
    (void)text_string(&staged->temporary);
    int file = mkstemp(staged->temporary.data);
    if (file < 0) {
        staged->temporary.size = 0;
        return errno;
    }
    copy_permissions(file, old);
    int failure = write_all(file, contents);
    if (!failure && fsync(file) != 0) {
        failure = errno;
    }
    return close_after(file, failure);
}

bool platform_is_same_file(const char *path, const char *other) {
    struct stat first;
    struct stat second;
    return stat(path, &first) == 0 && stat(other, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool platform_has_contents(const char *path) {
    struct stat file;
    return stat(path, &file) == 0 && S_ISREG(file.st_mode) && file.st_size > 0;
}

int platform_stage_file(const char *path, cairn_bytes contents, staged_file *staged) {
    *staged = (staged_file){0};
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (!exists && errno != ENOENT) {
        return errno;
    }
    if (exists && !S_ISREG(old.st_mode)) {
        return write_directly(path, contents);
    }
    /* A rename would get past a file's being read-only. */
    if (exists && access(path, W_OK) != 0) {
        return errno;
    }
    hold_interrupts(true);
    text_add(&staged->target, path);
    int failure = follow_links(&staged->target);
    if (!failure) {
        failure = write_temporary(staged, contents, exists ? &old : NULL);
    }
    if (failure) {
        (void)platform_finish_file(staged, false);
    }
    return failure;
}

/* Makes a rename last. Best effort, since it has happened and not every file system can. */
static void sync_folder_of(text *path) {
    path->size = folder_size(text_string(path));
    int folder = open(path->size ? text_string(path) : ".", O_RDONLY | O_CLOEXEC);
    if (folder >= 0) {
        (void)fsync(folder);
        (void)close(folder);
    }
}

int platform_rename(const char *path, const char *new_path) {
    if (rename(path, new_path) != 0) {
        return errno;
    }
    text target = {0};
    text_add(&target, new_path);
    sync_folder_of(&target);
    text_free(&target);
    return 0;
}

/* Where the file system has no links, the old file is out of its place for a moment. */
static int set_old_aside(staged_file *staged) {
    const char *target = text_string(&staged->target);
    text_add(&staged->old, text_string(&staged->temporary));
    text_add(&staged->old, ".old");
    if (link(target, text_string(&staged->old)) == 0 ||
        rename(target, text_string(&staged->old)) == 0) {
        return 0;
    }
    staged->old.size = 0;
    return errno == ENOENT ? 0 : errno;
}

static int put_in_place(staged_file *staged, bool may_be_undone) {
    int failure = may_be_undone ? set_old_aside(staged) : 0;
    if (!failure && rename(text_string(&staged->temporary), text_string(&staged->target)) != 0) {
        failure = errno;
    }
    return failure;
}

/* If the old file cannot be put back, it keeps its second name. */
static void take_back(staged_file *staged, bool is_in_place) {
    const char *target = text_string(&staged->target);
    if (!is_in_place) {
        (void)unlink(text_string(&staged->temporary));
    }
    if (staged->old.size && rename(text_string(&staged->old), target) != 0) {
        staged->old.size = 0;
    } else if (!staged->old.size && is_in_place) {
        (void)unlink(target);
    }
}

int platform_finish_files(staged_file *files, size_t count, bool keep, size_t *failed) {
    int failure = 0;
    size_t placed = 0;
    for (; keep && !failure && placed < count; placed += !failure) {
        failure =
            files[placed].temporary.size ? put_in_place(&files[placed], placed + 1 < count) : 0;
    }
    *failed = placed;
    for (size_t i = count; i-- > 0;) {
        staged_file *staged = &files[i];
        if (staged->temporary.size && placed < count) {
            take_back(staged, i < placed);
        } else if (staged->temporary.size) {
            sync_folder_of(&staged->target);
        }
        if (staged->old.size) {
            (void)unlink(text_string(&staged->old));
        }
        text_free(&staged->target);
        text_free(&staged->temporary);
        text_free(&staged->old);
    }
    hold_interrupts(false);
    return failure;
}

int platform_finish_file(staged_file *staged, bool keep) {
    size_t failed = 0;
    return platform_finish_files(staged, 1, keep, &failed);
}
