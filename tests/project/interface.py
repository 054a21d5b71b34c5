"""All that programs rely on is still as tests/golden/interface.txt records it.

That file has a line for each function, field, constant, macro, command and option. A release may
add lines, with `interface.py --record`, and may never change or remove one. symbols.py checks that
the libraries export just the functions that the headers declare.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
RECORD = ROOT / "tests/golden/interface.txt"
REFERENCE = ROOT / "docs/api.md"
CLANG = os.environ.get("CLANG", "clang-19")
CAIRN = os.environ.get("CAIRN", ROOT / "build/cairn")

# Besides those that start with their size: a layout states its members' size, and the others are
# only ever lent by the library, one at a time.
MAY_GROW = """cairn_member cairn_branch cairn_bus_change cairn_changed_part cairn_conflict
    cairn_difference cairn_event cairn_flecs_finding cairn_inspector_saving cairn_layout_difference
    cairn_patch_conflict cairn_peer cairn_repo_info cairn_script_call""".split()
# What only the macros use.
HIDDEN = re.compile(r"\w+ \w+(_|_cairn_type|_cairn_ref)\b")


def output_of(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


def compile_headers(include, *options):
    headers = sorted([*include.glob("*.h"), *include.glob("cairn/*.h")])
    code = "".join(f'#include "{header}"\n' for header in headers)
    return output_of(CLANG, "-std=c11", f"-I{include}", *options, "-x", "c", "-", input=code)


def last_file_in(node, file):
    """Clang names a location's file only where it differs from that of the one before."""
    if isinstance(node, list):
        for item in node:
            file = last_file_in(item, file)
    elif isinstance(node, dict):
        for key, value in node.items():
            if key == "file":
                file = value
            elif key != "includedFrom":
                file = last_file_in(value, file)
    return file


def type_of(node):
    return re.sub(r"\(unnamed [^)]*\)", "{}", node["type"]["qualType"]).replace("_Bool", "bool")


def inner(node, *kinds):
    return [child for child in node.get("inner", []) if child["kind"] in kinds]


def lines_of_record(name, record):
    fields = inner(record, "FieldDecl")
    for index, field in enumerate(fields):
        yield f"field {name}.{field['name']} at {index}: {type_of(field)}"
    for nested in inner(record, "RecordDecl"):
        if nested.get("completeDefinition"):
            yield from lines_of_record(f"{name}.{nested['tagUsed']}", nested)
    if fields and fields[0]["name"] != "struct_size" and name not in MAY_GROW:
        yield f"struct {name} cannot grow: {len(fields)} fields"


def lines_of_enum(enum):
    value = -1
    for constant in inner(enum, "EnumConstantDecl"):
        stated = inner(constant, "ConstantExpr")
        value = int(stated[0]["value"]) if stated else value + 1
        yield f"constant {constant['name']}: {value}"


def lines_of_declaration(node):
    kind, name = node["kind"], node.get("name")
    if kind == "FunctionDecl":
        yield f"{'inline' if node.get('inline') else 'function'} {name}: {type_of(node)}"
    elif kind == "TypedefDecl" and not type_of(node).startswith("struct "):
        yield f"type {name}: {type_of(node)}"
    elif kind == "RecordDecl":
        yield from lines_of_record(name, node)
    elif kind == "EnumDecl":
        yield from lines_of_enum(node)


def is_public(file, include):
    return Path(file).parent in (include, include / "cairn")


def declarations_in(include):
    tree = json.loads(compile_headers(include, "-fsyntax-only", "-Xclang", "-ast-dump=json"))
    file = ""
    for node in tree["inner"]:
        place = last_file_in(node["loc"], file)
        file = last_file_in(node, file)
        if is_public(place, include):
            for line in lines_of_declaration(node):
                if not HIDDEN.match(line):
                    yield f"{Path(place).relative_to(include)} {line}"


def macros_in(include):
    """Their names and parameters. A limit may rise, so no value is recorded but a text's size."""
    file = ""
    for line in compile_headers(include, "-E", "-dD").splitlines():
        if marker := re.match(r'# \d+ "(.*)"', line):
            file = marker[1]
        elif (macro := re.match(r"#define (\w+)(\(.*?\))? (.+)", line)) and is_public(file, include):
            name, parameters, body = macro.groups("")
            if not name.endswith("_"):
                size = f": {body}" if name.endswith("_TEXT_SIZE") else ""
                yield f"{Path(file).relative_to(include)} macro {name}{parameters}{size}"


def commands():
    script = output_of(CAIRN, "completion", "bash")
    for name, options in re.findall(r"^ +([a-z-]+)\) choices='(.*)'", script, re.M):
        yield from (f"command {name} {option}" for option in options.split())


def headers_interface(include):
    return {*declarations_in(include), *macros_in(include)}


def interface():
    return headers_interface(ROOT / "include") | set(commands())


def recorded():
    return set(RECORD.read_text().splitlines())


class Interface(unittest.TestCase):
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        cls.lines = interface()

    def test_nothing_that_was_released_is_changed_or_gone(self):
        self.assertEqual(sorted(recorded() - self.lines), [])

    def test_all_that_is_new_is_recorded(self):
        self.assertEqual(sorted(self.lines - recorded()), [], "run interface.py --record")

    def test_the_reference_has_each_function_and_no_other(self):
        found = (re.match(r"\S+ (?:function|inline) (\w+)", line) for line in self.lines)
        functions = {match[1] for match in found if match}
        listed = set(re.findall(r"`((?:cairn|world)_\w+)\(\)`", REFERENCE.read_text()))
        self.assertIn("cairn_root", functions)
        self.assertEqual(listed, functions)


HEADER = """
#define LIMIT(a) a
typedef enum kind { FIRST = 4, SECOND } kind;
typedef struct point { int x; int y; } point;
typedef struct desc { unsigned long struct_size; int seed; } desc;
int place(point at, kind how);
"""


class Changes(unittest.TestCase):
    def lost_by(self, old, new):
        with tempfile.TemporaryDirectory() as folder:
            include = Path(folder).resolve()
            (include / "a.h").write_text(HEADER)
            before = headers_interface(include)
            (include / "a.h").write_text(HEADER.replace(old, new))
            return before - headers_interface(include)

    def test_each_kind_of_break_is_noticed(self):
        for old, new in (
            ("LIMIT(a)", "LIMIT(a, b)"),
            ("SECOND", "BETWEEN, SECOND"),
            ("int x; int y;", "int y; int x;"),
            ("int y;", "int y; int z;"),
            ("int seed;", "long seed;"),
            ("point at, kind how", "kind how, point at"),
        ):
            with self.subTest(new):
                self.assertTrue(self.lost_by(old, new))

    def test_a_descriptor_and_an_enum_may_grow(self):
        self.assertEqual(self.lost_by("int seed;", "int seed; void *more;"), set())
        self.assertEqual(self.lost_by("SECOND", "SECOND, THIRD"), set())


if __name__ == "__main__":
    if sys.argv[1:] == ["--record"]:
        RECORD.write_text("".join(f"{line}\n" for line in sorted(recorded() | interface())))
    else:
        unittest.main()
