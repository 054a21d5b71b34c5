#!/bin/sh
# Checks the proofs, then runs the compiled model against the C code.
#
# Usage: check.sh CAIRN REPLICAS [SEED], with absolute paths.
set -eu
cd "$(dirname "$0")"

version=$(sed 's/.*:v//' lean-toolchain)
toolchain=$(cd .. && pwd)/build/proofs/toolchain
PATH=$toolchain/bin:$PATH

if ! lean --version 2>/dev/null | grep -q "version $version,"; then
    if ! command -v micromamba >/dev/null; then
        echo "Put Lean $version on the search path, or micromamba to install it with." >&2
        exit 1
    fi
    micromamba create --yes --quiet --prefix "$toolchain" --override-channels \
        --channel conda-forge "lean4=$version"
fi

export LEAN_NUM_THREADS="${LEAN_NUM_THREADS:-1}"
lake build
lake env lean Audit.lean
python3 -B agree.py ../build/proofs/lean/bin/model "$@"
