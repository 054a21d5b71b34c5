/* The files of targets that need some. */
#include "outer/files.h"

#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static char path[1024];

/* These stand in for the system's, for SQLite too. Nothing here has to outlast a power cut. */
__attribute__((visibility("default"))) int fsync(int fd) {
    (void)fd;
    return 0;
}

__attribute__((visibility("default"))) int fdatasync(int fildes) {
    return fsync(fildes);
}

cairn_bytes golden_repository(void) {
    static cairn_buffer file;
    file = file.size ? file : fuzz_read_file("tests/golden/history.repo");
    return fuzz_bytes(&file);
}

static void remove_file(void) {
    remove(path);
}

const char *scratch_file(cairn_bytes contents) {
    static int file = -1;
    if (file < 0) {
        const char *folder = getenv("TMPDIR");
        snprintf(path, sizeof path, "%s/cairn-fuzz-XXXXXX", folder ? folder : "/tmp");
        file = mkstemp(path);
        fuzz_require(file >= 0 && atexit(remove_file) == 0);
    }
    fuzz_require(pwrite(file, contents.data, contents.size, 0) == (ssize_t)contents.size);
    fuzz_require(ftruncate(file, (off_t)contents.size) == 0);
    return path;
}

const cairn_key *own_key(void) {
    static cairn_key *key;
    fuzz_require(key || cairn_key_new((uint8_t[32]){1}, &key, NULL) == CAIRN_OK);
    return key;
}
