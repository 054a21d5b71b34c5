/* The constants of flecs.script.platform, which describe this build of the library. */
#include "script/library.h"

enum {
    ON_WINDOWS,
    ON_ANDROID,
    ON_LINUX,
    ON_FREEBSD,
    ON_DARWIN,
    ON_WEB,
    ON_OTHER
};

enum {
    BY_CLANG,
    BY_MSVC,
    BY_MINGW,
    BY_GCC,
    BY_OTHER
};

#if defined(_WIN32)
#define OS ON_WINDOWS
#define OS_NAME "windows"
#elif defined(__ANDROID__)
#define OS ON_ANDROID
#define OS_NAME "android"
#elif defined(__linux__)
#define OS ON_LINUX
#define OS_NAME "linux"
#elif defined(__FreeBSD__)
#define OS ON_FREEBSD
#define OS_NAME "freebsd"
#elif defined(__APPLE__)
#define OS ON_DARWIN
#define OS_NAME "darwin"
#elif defined(__wasm__)
#define OS ON_WEB
#define OS_NAME "emscripten" /* Scripts know the web by this name. */
#else
#define OS ON_OTHER
#define OS_NAME "unknown"
#endif

#if defined(__clang__)
#define COMPILER BY_CLANG
#define COMPILER_NAME "clang"
#elif defined(_MSC_VER)
#define COMPILER BY_MSVC
#define COMPILER_NAME "msvc"
#elif defined(__MINGW32__)
#define COMPILER BY_MINGW
#define COMPILER_NAME "mingw"
#elif defined(__GNUC__)
#define COMPILER BY_GCC
#define COMPILER_NAME "gcc"
#else
#define COMPILER BY_OTHER
#define COMPILER_NAME "unknown"
#endif

/* NOLINTBEGIN(misc-redundant-expression): one comparison of each kind is of a value with itself. */
static const cairn_built_in constants[] = {
    {"ANDROID", CAIRN_KIND_BOOL, .as.truth = OS == ON_ANDROID},
    {"DARWIN", CAIRN_KIND_BOOL, .as.truth = OS == ON_DARWIN},
    {"EMSCRIPTEN", CAIRN_KIND_BOOL, .as.truth = OS == ON_WEB},
    {"FREEBSD", CAIRN_KIND_BOOL, .as.truth = OS == ON_FREEBSD},
    {"GNU", CAIRN_KIND_BOOL, .as.truth = COMPILER == BY_GCC || COMPILER == BY_MINGW},
    {"LINUX", CAIRN_KIND_BOOL, .as.truth = OS == ON_LINUX},
    {"MINGW", CAIRN_KIND_BOOL, .as.truth = COMPILER == BY_MINGW},
    {"POSIX", CAIRN_KIND_BOOL, .as.truth = OS != ON_WINDOWS && OS != ON_OTHER},
    {"WINDOWS", CAIRN_KIND_BOOL, .as.truth = OS == ON_WINDOWS},
    {"compiler", CAIRN_KIND_STRING, .as.text = COMPILER_NAME},
    {"os", CAIRN_KIND_STRING, .as.text = OS_NAME},
};
/* NOLINTEND(misc-redundant-expression) */

const cairn_built_in *cairn_library_platform(size_t *count) {
    *count = sizeof constants / sizeof *constants;
    return constants;
}
