#!/bin/sh
# Makes sure that the tools for the given tasks are present. On Debian and its relatives it installs
# those that are missing; elsewhere it names them and fails.
#
# Usage: require.sh [build] [bench] [node] [js] [test] [test-npm] [test-inspector] [lint] [dist]
#                   [test-install] [test-libreoffice] [test-servers] [test-portable] [fuzz] [coverage]
set -eu

missing=

# program NAME PACKAGE
program() {
    command -v "$1" >/dev/null || missing="$missing $2"
}

# header FILE PACKAGE [PKG_CONFIG_NAME]
header() {
    echo "#include <$1>" | ${CC:-cc} -E - >/dev/null 2>&1 ||
        pkg-config --exists "${3:-$2}" 2>/dev/null ||
        missing="$missing $2"
}

for task in "$@"; do
    case $task in
    build)
        program cmake cmake
        ${CC:-cc} --version >/dev/null 2>&1 || missing="$missing gcc"
        program pkg-config pkg-config
        header stdlib.h libc6-dev
        ${CXX:-c++} --version >/dev/null 2>&1 || missing="$missing g++"
        header json-c/json.h libjson-c-dev json-c
        header csv.h libcsv-dev
        pkg-config --exists tomlplusplus 2>/dev/null || missing="$missing libtomlplusplus-dev"
        header sqlite3.h libsqlite3-dev sqlite3
        header sodium.h libsodium-dev libsodium
        header zstd.h libzstd-dev libzstd
        header curl/curl.h libcurl4-openssl-dev libcurl
        header expat.h libexpat1-dev expat
        header civetweb.h libcivetweb-dev civetweb
        header openssl/ssl.h libssl-dev libssl
        ;;
    bench)
        header openssl/sha.h libssl-dev libcrypto
        ;;
    test)
        header cmocka.h libcmocka-dev cmocka
        header cjson/cJSON.h libcjson-dev libcjson
        header zlib.h zlib1g-dev zlib
        header simde/simde-common.h libsimde-dev
        program clang-19 clang-19
        program openssl openssl
        program mandoc mandoc
        program curl curl
        program zsh zsh
        program fish fish
        program python3 python3
        program git git
        program node nodejs
        program npm npm
        ;;
    node)
        program node nodejs
        program npm npm
        ;;
    js)
        program cmake cmake
        program node nodejs
        program npm npm
        program clang-19 clang-19
        program opt-19 llvm-19
        program wasm-ld-19 lld-19
        program wasm-opt binaryen
        [ -f /usr/lib/wasm32-wasi/libc.a ] || missing="$missing wasi-libc"
        [ -f "$(clang-19 --target=wasm32-wasi -print-libgcc-file-name 2>/dev/null)" ] ||
            missing="$missing libclang-rt-19-dev-wasm32"
        ;;
    test-npm | test-inspector)
        program "${CHROMIUM:-chromium}" chromium
        ;;
    test-servers)
        program python3 python3
        program curl curl
        ;;
    test-libreoffice)
        program python3 python3
        program "${SOFFICE:-localc}" libreoffice-calc
        ;;
    test-portable)
        program clang-19 clang-19
        program i686-linux-gnu-gcc "gcc-i686-linux-gnu libc6-dev-i386-cross"
        program aarch64-linux-gnu-gcc "gcc-aarch64-linux-gnu libc6-dev-arm64-cross"
        program x86_64-w64-mingw32-gcc gcc-mingw-w64-x86-64-win32
        program qemu-aarch64 qemu-user
        program wine "wine wine64"
        program python3 python3
        ;;
    fuzz | coverage)
        program clang-19 clang-19
        program llvm-symbolizer-19 llvm-19
        program python3 python3
        [ -f "$(clang-19 -print-resource-dir 2>/dev/null)/lib/linux/libclang_rt.fuzzer-$(uname -m).a" ] ||
            missing="$missing libclang-rt-19-dev"
        ;;
    lint)
        program clang-format clang-format
        program clang-tidy clang-tidy
        ;;
    dist)
        program dpkg-shlibdeps dpkg-dev
        program file file
        ;;
    test-install)
        program git git
        program python3 python3
        ;;
    *)
        echo "$0: unknown task '$task'" >&2
        exit 2
        ;;
    esac
done

if [ -n "$missing" ]; then
    as_root=
    [ "$(id -u)" -eq 0 ] || as_root=sudo
    if ! command -v apt-get >/dev/null || ! command -v "${as_root:-env}" >/dev/null; then
        echo "Install these packages (the names are Debian's), then try again:$missing" >&2
        exit 1
    fi

    echo "Installing:$missing"
    $as_root apt-get update
    # shellcheck disable=SC2086 # One argument for each package.
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing
fi

node_is_recent() {
    node -e 'const [major, minor] = process.versions.node.split(".").map(Number);
             process.exit(major > 20 || (major === 20 && minor >= 19) ? 0 : 1)'
}

# Debian 12 has an older Node, and its packages cannot mend that. The Makefile looks in build/node.
case " $* " in
*" node "* | *" js "* | *" test "*)
    own_node=$(cd "$(dirname "$0")/.." && pwd)/build/node
    PATH=$own_node/bin:$PATH
    if ! node_is_recent && command -v micromamba >/dev/null; then
        echo "Installing Node in $own_node"
        micromamba create --yes --quiet --prefix "$own_node" --override-channels \
            --channel conda-forge "nodejs>=20.19,<21"
        hash -r
    fi
    if ! node_is_recent; then
        echo "This needs Node 20.19 or later, not $(node --version), or micromamba to install it with." >&2
        exit 1
    fi
    ;;
esac
