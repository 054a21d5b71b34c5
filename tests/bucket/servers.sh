#!/bin/sh
# Runs the tests against SeaweedFS and Kubo, installing those first if need be.
#
# Usage: servers.sh CAIRN
set -eu
checkout=$(cd "$(dirname "$0")/../.." && pwd)
PATH=$PATH:$checkout/build/servers/bin

if ! command -v weed >/dev/null || ! command -v ipfs >/dev/null; then
    if ! command -v micromamba >/dev/null; then
        echo "Put weed and ipfs on the search path, or micromamba to install them with." >&2
        exit 1
    fi
    micromamba create --yes --quiet --prefix "$checkout/build/servers" --override-channels \
        --channel conda-forge seaweedfs=4.18 kubo=0.40
fi

CAIRN=$1 PYTHONPATH=$checkout/tests/cli python3 -B "$checkout/tests/bucket/test_servers.py" --verbose
