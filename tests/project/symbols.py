"""What the built libraries export, import and keep in writable memory."""

import os
import re
import subprocess
import tempfile
import unittest
from collections import namedtuple
from pathlib import Path

HEADERS = Path(__file__).resolve().parents[2] / "include/cairn"
ADAPTER_HEADERS = {"flecs.h"}  # Its library is static, and links the Flecs of its user.
ARCHIVE_HEADERS = {"archive.h"}
NET_HEADERS = {"inspector_server.h", "sync.h"}
STORE_HEADERS = {"key.h", "repo.h"}
FORMATS_HEADERS = {"aurora.h", "flecs_json.h", "json.h", "sheet.h"}

# Functions whose results depend on their arguments alone, and are the same in every C library.
PURE = re.compile(
    r"(__)?(mem(chr|cmp|cpy|move|set)|bcmp|str(chr|cmp|cspn|len|ncmp|pbrk|rchr|spn|str))(_chk)?"
    r"|(ceil|copysign|fabs|floor|fmod|frexp|ldexp|nextafter|round|sqrt|trunc)f?"
)
PLATFORM_OBJECT = "platform.c.o"
PLATFORM = re.compile(
    r"free|realloc|malloc_usable_size|madvise|sysconf|getauxval|getrandom|__errno_location|pthread_\w+"
)
# What compilers add: sanitizers, stack guards, long arithmetic and the processor's features.
COMPILER = re.compile(
    r"_*(odr_asan|asan|ubsan|sanitizer|stack_chk|aeabi)[_.].*|__\w+[dt]i[234]"
    r"|__cpu_(model|features2|indicator_init)|_GLOBAL_OFFSET_TABLE_"
)
READ_ONLY_SECTION = re.compile(r"\.(rodata|data\.rel\.ro).*")

Symbol = namedtuple("Symbol", "object name is_global is_data section")


def run(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


def symbols_in(library, *options):
    for line in run("nm", "--format=sysv", "--print-file-name", *options, library).splitlines():
        fields = [field.strip() for field in line.split("|")]
        if len(fields) == 7:
            *_, member, name = fields[0].split(":")
            if not COMPILER.fullmatch(name):
                is_data = fields[3] in ("OBJECT", "TLS")
                yield Symbol(member, name, fields[2].isupper(), is_data, fields[6])


def defined_in(library):
    return list(symbols_in(library, "--defined-only"))


def exported_by(library):
    return {symbol.name for symbol in symbols_in(library, "--dynamic", "--defined-only")}


def declared_in(headers):
    """Every function that the headers declare, whether or not they remembered CAIRN_API."""
    code = "".join(f"#include <cairn/{name}>\n" for name in headers)
    text = run(os.environ["CC"], "-E", "-P", f"-I{HEADERS.parent}", "-x", "c", "-", input=code)
    before_parenthesis = set(re.findall(r"\b(cairn_\w+)\s*\((?!\s*\*)", text))
    not_linked = set(re.findall(r"\b(?:typedef|static inline) [^(;{]*?(cairn_\w+)\(", text))
    return before_parenthesis - not_linked


def unprefixed_in(library):
    globals_ = {symbol.name for symbol in defined_in(library) if symbol.is_global}
    return {name for name in globals_ if not name.startswith("cairn_")}


def writable_in(library):
    return {
        symbol.name
        for symbol in defined_in(library)
        if symbol.is_data and not READ_ONLY_SECTION.fullmatch(symbol.section)
    }


def impure_imports_of(library):
    own = {symbol.name for symbol in defined_in(library) if symbol.is_global}
    return {
        symbol.name
        for symbol in symbols_in(library, "--undefined-only")
        if symbol.name not in own
        and not PURE.fullmatch(symbol.name)
        and not (symbol.object == PLATFORM_OBJECT and PLATFORM.fullmatch(symbol.name))
    }


STATIC = os.environ["LIBCAIRN_STATIC"]
SHARED = os.environ["LIBCAIRN_SHARED"]
ARCHIVE_SHARED = os.environ["LIBCAIRN_ARCHIVE_SHARED"]
NET_SHARED = os.environ["LIBCAIRN_NET_SHARED"]
STORE_SHARED = os.environ["LIBCAIRN_STORE_SHARED"]
FORMATS_SHARED = os.environ["LIBCAIRN_FORMATS_SHARED"]
needs_elf = unittest.skipUnless(Path(SHARED).read_bytes()[:4] == b"\x7fELF", "it reads only ELF")


@needs_elf
class Libraries(unittest.TestCase):
    def test_each_shared_library_exports_exactly_what_its_headers_declare(self):
        headers = {path.name for path in HEADERS.glob("*.h")}
        others = ADAPTER_HEADERS | ARCHIVE_HEADERS | STORE_HEADERS | NET_HEADERS | FORMATS_HEADERS
        core = declared_in(headers - others | {"detail/pieces.h"})
        self.assertIn("cairn_version", core)
        self.assertEqual(exported_by(SHARED), core)
        self.assertEqual(exported_by(ARCHIVE_SHARED), declared_in(ARCHIVE_HEADERS) - core)
        self.assertEqual(exported_by(STORE_SHARED), declared_in(STORE_HEADERS) - core)
        stored = declared_in(STORE_HEADERS)
        self.assertEqual(exported_by(NET_SHARED), declared_in(NET_HEADERS) - stored - core)
        self.assertEqual(exported_by(FORMATS_SHARED), declared_in(FORMATS_HEADERS) - core)

    def test_the_byte_interface_exports_its_five_calls(self):
        calls = {f"world_{name}" for name in ("new", "run", "blocks", "output", "free")}
        self.assertEqual(exported_by(os.environ["LIBCAIRN_WORLD_SHARED"]), calls)

    def test_static_linking_adds_only_prefixed_names(self):
        self.assertEqual(unprefixed_in(STATIC), set())

    def test_there_is_no_writable_global_data(self):
        self.assertEqual(writable_in(STATIC), set())

    def test_only_pure_functions_are_imported_outside_the_platform_file(self):
        self.assertEqual(impure_imports_of(STATIC), set())


FAULTY_CODE = """
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
const char *const cairn_constant[] = {"a"};
int cairn_started = 1;
static int calls;
static _Thread_local int depth;
long stray(char *text) {
    free(setlocale(LC_ALL, text));
    return ++calls + ++depth + puts(text) + clock() + strlen(text);
}
"""


@needs_elf
class FaultyLibrary(unittest.TestCase):
    def test_each_fault_is_noticed(self):
        with tempfile.TemporaryDirectory() as folder:
            compiler = [os.environ["CC"], "-fPIC", "-x", "c", "-"]
            run(*compiler, "-c", "-o", f"{folder}/faulty.o", input=FAULTY_CODE)
            run(*compiler, "-shared", "-o", f"{folder}/faulty.so", input=FAULTY_CODE)
            static = f"{folder}/faulty.a"
            run("ar", "rc", static, f"{folder}/faulty.o")

            self.assertIn("stray", exported_by(f"{folder}/faulty.so"))
            self.assertEqual(unprefixed_in(static), {"stray"})
            self.assertEqual(writable_in(static), {"cairn_started", "calls", "depth"})
            self.assertLessEqual({"free", "setlocale", "puts", "clock"}, impure_imports_of(static))
            self.assertNotIn("strlen", impure_imports_of(static))


if __name__ == "__main__":
    unittest.main()
