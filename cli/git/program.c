/* Running git. */
#include "git/program.h"

#include "platform.h"
#include "report.h"

#include <errno.h>
#include <string.h>

enum {
    MOST_CLASHES = 127 /* Any higher status of `git merge-file` is a failure. */
};

int git_run(const char *const *line, text *printed) {
    int status = platform_run(line, false, printed);
    if (status < 0) {
        report("cannot run git: %s", strerror(errno));
    }
    return status;
}

bool git_ask(const char *const *line, text *printed) {
    size_t size = printed->size;
    bool ok = platform_run(line, true, printed) == 0;
    printed->size = ok ? printed->size : size;
    return ok;
}

const char *git_answer(text *printed) {
    printed->size -= printed->size && printed->data[printed->size - 1] == '\n';
    return text_string(printed);
}

int git_merge_lines(const char *const paths[3], const char *marker_size, text *merged) {
    int status = git_run(GIT("merge-file", "--stdout", "--marker-size", marker_size, "-L", "ours",
                             "-L", "base", "-L", "theirs", "--", paths[1], paths[0], paths[2]),
                         merged);
    return status > MOST_CLASHES ? -1 : status;
}
