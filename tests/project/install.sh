#!/bin/sh
# Builds examples/first_root.c outside the checkout in every way that a user can get Cairn, and
# checks that each program prints the root that the packaged command does.
#
# Usage: install.sh DIST_FOLDER JOBS
set -eu

dist=$(cd "$1" && pwd)
jobs=$2
checkout=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

fail() {
    echo "FAILED: $1" >&2
    exit 1
}

# Shows a command's output only if it fails.
quietly() {
    "$@" >log 2>&1 || { cat log >&2 && fail "$*"; }
}

# check WAY PROGRAM shared|static
check() {
    linked=static
    if readelf --dynamic "$2" | grep -q 'NEEDED.*libcairn\.so\.[0-9]'; then
        linked=shared
    fi
    [ "$linked" = "$3" ] || fail "$1 linked the $linked library, not the $3"
    root=$(LD_LIBRARY_PATH=$libraries "$2")
    [ "$root" = "$expected" ] || fail "$1, $3, printed '$root', not '$expected'"
    echo "ok: $1, $3: $root"
}

# build_consumer FOLDER OPTION...
build_consumer() {
    quietly cmake -S consumer -B "$@"
    quietly cmake --build "$1" --parallel "$jobs"
}

cp -R "$checkout/tests/project/consumer" .
cp "$checkout/examples/first_root.c" "$checkout/examples/background_save.c" "$checkout/examples/check.h" \
    "$checkout/examples/repository.c" "$checkout/examples/shared_world.c" consumer

dpkg-deb --extract "$dist"/cairn_*.deb package
libraries=$(dirname "$(find "$work/package" -name libcairn.a)")
for needed in libc6 libcsv libtomlplusplus libjson-c libzstd libsqlite3 libsodium libexpat \
    libcurl libcivetweb libssl; do
    dpkg-deb --field "$dist"/cairn_*.deb Depends | grep -q $needed || fail "Depends lacks $needed"
done

# The example's script, out of its string literals.
sed -n '/^static const char scene/,/;$/s/.*"\(.*\)\\n".*/\1/p' consumer/first_root.c >scene.flecs
expected=$(package/usr/bin/cairn snapshot scene.flecs)

grep -q '^.SS snapshot' package/usr/share/man/man1/cairn.1
grep -q '_cairn' package/usr/share/bash-completion/completions/cairn

export PKG_CONFIG_PATH="$libraries/pkgconfig"
# shellcheck disable=SC2046 # pkg-config prints several arguments.
{
    ${CC:-cc} consumer/first_root.c -o shared $(pkg-config --cflags --libs cairn)
    ${CC:-cc} consumer/first_root.c -o static -static $(pkg-config --static --cflags --libs cairn)
    ${CC:-cc} consumer/uses_formats.c -o formats $(pkg-config --cflags --libs cairn-formats)
    ${CC:-cc} consumer/background_save.c -o archive $(pkg-config --cflags --libs cairn-archive)
    ${CC:-cc} consumer/repository.c -o store $(pkg-config --cflags --libs cairn-store)
    ${CC:-cc} consumer/shared_world.c -o net $(pkg-config --cflags --libs cairn-net)
    ${CC:-cc} "$checkout/examples/bytes.c" -o bytes $(pkg-config --cflags --libs cairn-world)
}
check pkg-config ./shared shared
check pkg-config ./static static
LD_LIBRARY_PATH=$libraries ./bytes | package/usr/bin/cairn check -
LD_LIBRARY_PATH=$libraries ./formats
LD_LIBRARY_PATH=$libraries ./archive
LD_LIBRARY_PATH=$libraries ./store
LD_LIBRARY_PATH=$libraries ./net

build_consumer found-shared -DCMAKE_PREFIX_PATH="$work/package/usr" -DBUILD_SHARED_LIBS=ON
build_consumer found-static -DCMAKE_PREFIX_PATH="$work/package/usr"
for kind in shared static; do
    check find_package found-$kind/first_root $kind
    found-$kind/uses_formats
    found-$kind/background_save
    found-$kind/repository
    found-$kind/shared_world
done

cp -R "$checkout/examples/cave" "$checkout/examples/flecs-editor" .
# try_program NAME TEST
try_program() {
    quietly cmake -S "$1" -B "$1/build" -DCMAKE_PREFIX_PATH="$work/package/usr"
    quietly cmake --build "$1/build" --parallel "$jobs"
    quietly env EXAMPLES="$1/build" python3 -B "$checkout/tests/examples/$2"
    echo "ok: find_package, $1"
}
try_program cave test_cave.py

cp -R "$checkout/tests/flecs/consumer" flecs-game
if cmake -S flecs-game -B found-flecs -DCMAKE_PREFIX_PATH="$work/package/usr" \
    -DEXAMPLES="$checkout/examples" >log 2>&1; then
    quietly cmake --build found-flecs --parallel "$jobs"
    found-flecs/game
    echo "ok: find_package, flecs"
    try_program flecs-editor test_flecs_editor.py
    if [ -f "$libraries/pkgconfig/cairn-flecs.pc" ]; then
        LD_LIBRARY_PATH=$libraries found-flecs/prebuilt
        echo "ok: pkg-config, flecs"
    fi
elif grep -q 'flecs_DIR.*NOTFOUND' found-flecs/CMakeCache.txt; then
    echo "skipped: find_package, flecs: Flecs is not installed"
else
    cat log >&2 && fail "the component flecs was not found"
fi

# The repository is made from the source archive, which is so shown to be complete.
tar -xzf "$dist"/cairn-*.tar.gz
mv cairn-*/ repository
quietly git -C repository init --initial-branch=main
quietly git -C repository add .
quietly git -C repository -c user.name=test -c user.email=test@example.invalid \
    -c commit.gpgsign=false commit -m Sources
build_consumer fetched -DCAIRN_URL="file://$work/repository" \
    -DCMAKE_DISABLE_FIND_PACKAGE_json-c=ON -DCMAKE_DISABLE_FIND_PACKAGE_OpenSSL=ON \
    -DCMAKE_DISABLE_FIND_PACKAGE_cmocka=ON -DCMAKE_DISABLE_FIND_PACKAGE_PkgConfig=ON
check FetchContent fetched/first_root static
built=$(cd fetched/_deps/cairn-build && find . -name '*.a' -o -name '*.so' -o -type f -name cairn)
[ "$built" = ./libcairn.a ] || fail "FetchContent built more than libcairn.a: $built"
