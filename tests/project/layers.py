"""Each folder includes only the folders that it is built on."""

import posixpath
import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

BUILT_ON = {
    "base": set(),
    "ipld": {"base"},
    "schema": {"base", "ipld"},
    "host": {"base", "ipld", "schema"},
    "snapshot": {"base", "ipld", "schema", "host"},
    "history": {"base", "ipld", "schema", "host", "snapshot"},
    "editor": {"base", "ipld", "schema", "host", "snapshot"},
    "ecs": {"base", "ipld", "schema", "host"},
    "script": {"base", "ipld", "schema", "host", "ecs"},
    "inspector": {"base", "ipld", "schema", "host", "snapshot", "history", "editor", "ecs", "script"},
    "archive": {"base", "ipld", "schema", "host", "snapshot", "ecs"},
    "formats": {"base", "ipld", "schema", "host", "snapshot", "history"},
    "store": {"base", "ipld", "schema", "host", "snapshot", "history", "ecs", "archive"},
    "net": {"base", "ipld", "schema", "host", "snapshot", "history", "editor", "ecs", "archive", "store", "inspector"},
    "umbrella": {"base", "ipld", "schema", "host", "snapshot", "history", "editor", "ecs", "script", "inspector"},
}

FOLDER_OF_PUBLIC_HEADER = {
    "core.h": "base",
    "parallel.h": "base",
    "blocks.h": "ipld",
    "value.h": "ipld",
    "layout.h": "schema",
    "migration.h": "schema",
    "serializer.h": "schema",
    "blob.h": "ipld",
    "host.h": "host",
    "adapter.h": "host",
    "flecs.h": "umbrella",
    "snapshot.h": "snapshot",
    "tracker.h": "snapshot",
    "rollback.h": "snapshot",
    "diff.h": "snapshot",
    "desync.h": "snapshot",
    "patch.h": "snapshot",
    "pieces.h": "snapshot",
    "merge.h": "history",
    "history.h": "history",
    "access.h": "history",
    "validation.h": "history",
    "registry.h": "editor",
    "bus.h": "editor",
    "undo.h": "editor",
    "ecs.h": "ecs",
    "world.h": "ecs",
    "entity.h": "ecs",
    "part.h": "ecs",
    "observer.h": "ecs",
    "query.h": "ecs",
    "stage.h": "ecs",
    "ref.h": "ecs",
    "debugger.h": "ecs",
    "describe.h": "ecs",
    "math.h": "ecs",
    "preprocessor.h": "ecs",
    "typed.h": "ecs",
    "script.h": "script",
    "lint.h": "script",
    "script_writer.h": "script",
    "inspector.h": "inspector",
    "inspector_server.h": "net",
    "archive.h": "archive",
    "json.h": "formats",
    "key.h": "store",
    "repo.h": "store",
    "sync.h": "net",
    "aurora.h": "formats",
    "flecs_json.h": "formats",
    "sheet.h": "formats",
    "cairn.h": "umbrella",
}

# Stable ids are hashes and the benchmarks time the kernels. Neither needs anything else of ipld.
HASHING = re.compile(r"src/ipld/sha256\w*\.h")

# The module takes the place of libsodium under the store's signatures, and of SHA instructions.
PORTS = {
    ("bindings/wasm/history/keys.c", "src/store/ed25519.h"),
    ("bindings/wasm/history/ask.c", "src/ipld/sha256_engine.h"),
}

# The parts of the standard library that have no I/O, clock, locale, thread or abort.
PURE_HEADER = re.compile(
    r"(float|limits|math|stdalign|stdarg|stdbool|stddef|stdint|stdlib|string)\.h"
)
PROCESSOR_HEADER = re.compile(r"(\w*intrin|cpuid|arm_neon|wasm_simd128)\.h")
CXX_HEADER = re.compile(r"memory|new|type_traits|utility")
PLATFORM_FILE = "src/base/platform.c"
ARCHIVE_FILES = {f"src/archive/{name}" for name in ("files.c", "platform.c", "platform.h")}
STORE_WRAPPERS = {f"src/store/{name}.c" for name in ("platform", "database", "ed25519")}
NET_WRAPPERS = {f"src/net/{name}.c" for name in ("platform", "tls", "http_client", "http_server", "s3/xml")}

INCLUDE = re.compile(r'^\s*#\s*include\s*[<"]([^>"]+)[>"]', re.MULTILINE)


def read_sources():
    return {
        path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8")
        for top in ("include", "src", "adapters", "bindings", "cli", "bench", "examples")
        for path in (ROOT / top).rglob("*.[ch]")
    }


def is_public(file):
    return file.startswith("include/")


def is_program(file):
    return not file.startswith(("include/", "src/"))


def folder_of(file):
    parts = file.split("/")
    if is_public(file):
        return FOLDER_OF_PUBLIC_HEADER.get(parts[-1])
    return parts[0] if is_program(file) else parts[1]


def resolve(name, file, sources):
    """The project's file that `name` means, or None for a system header."""
    for start in (posixpath.dirname(file), "include", "src", "."):
        candidate = posixpath.normpath(posixpath.join(start, name))
        if candidate in sources:
            return candidate
    return None


def may_include_system_header(file, name):
    if is_program(file) or file == PLATFORM_FILE or file.startswith("src/formats/"):
        return True
    if file in STORE_WRAPPERS or (file.startswith("src/store/") and name == "errno.h"):
        return True
    if file.startswith("src/net/") and (name == "stdio.h" or file in NET_WRAPPERS):
        return True
    if file in ARCHIVE_FILES:
        return True
    if file == "src/archive/compression.c" and name.startswith("zstd"):
        return True
    if file.startswith("src/ipld/sha256") and PROCESSOR_HEADER.fullmatch(name):
        return True
    if file == "src/ecs/poison.h" and name == "sanitizer/asan_interface.h":
        return True
    if file.startswith("include/cairn/detail/") and CXX_HEADER.fullmatch(name):
        return True
    return bool(PURE_HEADER.fullmatch(name))


def may_include(file, header):
    user, used = folder_of(file), folder_of(header)
    if is_public(file) and not is_public(header):
        return False
    if (user, used) in {("host", "ipld"), ("bench", "ipld")} and HASHING.fullmatch(header):
        return True
    if (file, header) in PORTS:
        return True
    if is_program(file):
        return is_public(header) or used == user
    return used == user or (used in BUILT_ON[user] and (user, used) != ("host", "ipld"))


def faults_in(sources):
    for file, text in sorted(sources.items()):
        if not is_program(file) and folder_of(file) not in BUILT_ON:
            yield f"{file} has no place in the layers"
            continue
        for name in INCLUDE.findall(text):
            header = resolve(name, file, sources)
            if not (may_include(file, header) if header else may_include_system_header(file, name)):
                yield f"{file} includes {name}"


class Layers(unittest.TestCase):
    maxDiff = None

    def test_the_sources_keep_to_the_layers(self):
        self.assertEqual(list(faults_in(read_sources())), [])

    def test_each_kind_of_breach_is_noticed(self):
        sources = read_sources()
        for file, name in [
            ("src/base/new.c", "ipld/cbor.h"),
            ("src/ipld/new.c", "cairn/host.h"),
            ("src/schema/new.c", "cairn/ecs.h"),
            ("src/host/new.c", "cairn/blocks.h"),
            ("src/snapshot/new.c", "cairn/ecs.h"),
            ("src/snapshot/new.c", "cairn/cairn.h"),
            ("src/ecs/new.c", "cairn/script.h"),
            ("src/ecs/new.c", "../snapshot/block.h"),
            ("src/script/new.c", "cairn/diff.h"),
            ("src/script/new.c", "stdio.h"),
            ("include/cairn/host.h", "base/error.h"),
            ("cli/new.c", "base/error.h"),
            ("adapters/flecs/new.c", "base/error.h"),
            ("examples/new.c", "../src/ipld/sha256.h"),
            ("bench/new.c", "ipld/mst.h"),
        ]:
            with self.subTest(file=file, name=name):
                planted = {**sources, file: f'#include "{name}"\n'}
                self.assertIn(f"{file} includes {name}", faults_in(planted))

    def test_a_new_folder_or_public_header_must_be_given_a_place(self):
        for file in ("src/new/new.c", "include/cairn/new.h"):
            self.assertEqual(list(faults_in({file: ""})), [f"{file} has no place in the layers"])


if __name__ == "__main__":
    unittest.main()
