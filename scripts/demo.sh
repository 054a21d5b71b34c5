#!/bin/sh
# Snapshots, edits and diffs a copy of the example scene.
#
# Usage: demo.sh CAIRN FOLDER
set -eu

program=$(cd "$(dirname "$1")" && pwd)/$(basename "$1")
mkdir -p "$2"
cp "$(dirname "$0")"/../examples/scene/*.flecs "$2"
cd "$2"

step() {
    printf '\n# %s\n' "$1"
}

cairn() {
    echo "\$ cairn $*"
    "$program" "$@"
}

step "A scene is a Flecs script. Its types live in another."
cairn show --with types.flecs harbour.flecs

step "A snapshot has one root hash, whatever the form of its file."
cairn snapshot --with types.flecs harbour.flecs -o before.car
cairn snapshot before.car -o before.json

step "Edit the scene: the ferry takes on cargo, the lamp dims and a buoy is laid."
sed -e 's/tonnes: 12/tonnes: 30/' -e 's/brightness: 0.9/brightness: 0.4/' harbour.flecs >edited.flecs
echo 'harbour.buoy { Position: {25, -40} }' >>edited.flecs
cairn snapshot --with types.flecs edited.flecs -o after.car

step "The diff skips what has the same hash, and names each member that changed."
# Like diff(1), it exits with 1 when there are differences.
cairn diff before.car after.car && exit 1
[ $? -eq 1 ]

step "Every block of a file is checked against its hash."
cairn check after.car

printf '\nThe files are in %s.\n' "$2"
