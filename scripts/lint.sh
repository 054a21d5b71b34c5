#!/bin/sh
# Checks the format of every C file, then runs clang-tidy, Prettier, tsc and ESLint.
#
# Usage: lint.sh BUILD_FOLDER JOBS, where the folder has a compile_commands.json.
set -eu

build=$(cd "$1" && pwd)
jobs=$2
cd "$(dirname "$0")/.."

find . \( -path ./build -o -name node_modules -o -name .git \) -prune -o \
    \( -name '*.c' -o -name '*.h' \) -exec clang-format --dry-run --Werror {} +

# The list comes from the build, so that no compiled file is left out but the embedded page. The
# extra argument is for options that only GCC knows.
sed -n 's/^ *"file": "\(.*\)",\{0,1\}$/\1/p' "$build/compile_commands.json" |
    grep -v '/inspector/page\.c$' | sort -u >"$build/linted"
[ -s "$build/linted" ]
tr '\n' '\0' <"$build/linted" | xargs -0 -n 4 -P "$jobs" \
    clang-tidy -p "$build" --quiet --extra-arg=-Qunused-arguments --extra-arg=-fno-caret-diagnostics

npm --prefix js run --silent lint
npm --prefix inspector run --silent lint

if [ -f tests/interop/package.json ]; then
    npm --prefix tests/interop run --silent lint
fi
