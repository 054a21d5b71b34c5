"""What the macros promise of the compiler: wrong types are errors, right ones draw no warning."""

import os
import shutil
import subprocess
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wshadow", "-Wundef", "-Werror"]

PRELUDE = """#include <cairn/typed.h>
CAIRN_STRUCT(Position, (f32, x), (f32, y));
CAIRN_STRUCT(Velocity, (f32, x), (f32, y));
CAIRN_STRUCT(Body, (Position, place));
CAIRN_STRUCT(Health, (i32, points));
CAIRN_ENUM(Colour, u8, Red);
CAIRN_TAG(Enemy);
typedef enum Gear { LOW } Gear;
typedef struct Old { float speed; int32_t cells[3]; char *name; Position place; } Old;
"""

PARAMETERS = """cairn_world *world, cairn_stage *stage, Position p, Velocity v, Body body,
    Health health, CAIRN_REF(Position) *to_position, CAIRN_REF(Velocity) *to_velocity"""
USES = "(void)world, (void)stage, (void)p, (void)v, (void)body, (void)health"
USES += ", (void)to_position, (void)to_velocity"

# Each has a hole, something that fits it, and something that must not.
STATEMENTS = [
    ("CAIRN_SET(world, 1, Position, @)", "p", "v"),
    ("CAIRN_SET(world, 1, Position, @)", "{1, 2}", "1"),
    ("CAIRN_SET(world, 1, Position, @)", "p", "&p"),
    ("CAIRN_SET(world, 1, Body, @)", "body", "p"),
    ("CAIRN_SET(world, 1, Health, @)", "health", '"invalid"'),
    ("CAIRN_SET(world, 1, Colour, @)", "Colour_Red", '"Red"'),
    ("CAIRN_SET(world, 1, (Position, 2), @)", "p", "v"),
    ("CAIRN_SET(stage, 1, Position, @)", "p", "v"),
    ("CAIRN_SET(@, 1, Position, p)", "world", "to_position"),
    ("CAIRN_SET(world, 1, @, {1})", "Health", "Enemy"),
    ("CAIRN_SET_SINGLETON(world, Position, @)", "p", "v"),
    ("p = *CAIRN_GET(world, 1, @)", "Position", "Velocity"),
    ("@(world, 1, Position)->x = 1", "CAIRN_GET_MUTABLE", "CAIRN_GET"),
    ("p = *CAIRN_REF_GET(world, @, Position)", "to_position", "to_velocity"),
]
DECLARATIONS = [
    ("CAIRN_DESCRIBE_STRUCT(Old, (@, speed))", "f32", "i32"),
    ("CAIRN_DESCRIBE_STRUCT(Old, (f32, @))", "speed", "pace"),
    ("CAIRN_DESCRIBE_STRUCT(Old, (@, cells))", "(i32, 3)", "(i32, 2)"),
    ("CAIRN_DESCRIBE_STRUCT(Old, (@, cells))", "(i32, 3)", "i32"),
    ("CAIRN_DESCRIBE_STRUCT(Old, (@, name))", "string", "uptr"),
    ("CAIRN_DESCRIBE_STRUCT(Old, (@, place))", "Position", "Velocity"),
    ("CAIRN_DESCRIBE_ENUM(Gear, @, LOW)", "i32", "u8"),
]


def cases():
    """Yields the code that must compile and its twin that must not. Names are made to differ."""
    for number, (statement, *fillings) in enumerate(STATEMENTS):
        code = f"void use{number}({PARAMETERS}) {{ {USES}; {statement}; }}\n"
        yield [code.replace("@", filling) for filling in fillings]
    for number, (declaration, *fillings) in enumerate(DECLARATIONS):
        code = f"typedef Old Old{number}; {declaration.replace('Old', f'Old{number}')};\n"
        yield [code.replace("@", filling) for filling in fillings]


class InAnyLanguage:
    """A subclass gives `compiler`, `other_compiler` and `options`."""

    def compile(self, code, options, compiler=None):
        paths = [f"-I{HERE.parents[1] / 'include'}", f"-I{HERE}"]
        command = [compiler or self.compiler, *self.options, *options, *paths, "-fsyntax-only", "-"]
        return subprocess.run(command, input=code, capture_output=True, text=True, check=False)

    def check_twins(self, compiler):
        good, bad = zip(*cases())
        result = self.compile(PRELUDE + "".join(good), WARNINGS, compiler)
        self.assertEqual((result.returncode, result.stderr), (0, ""))

        # One run, with each case in a file of its own name. Warnings are off, so only errors speak.
        code = "".join(f'#line 1 "case{number}.c"\n{case}' for number, case in enumerate(bad))
        is_clang = "clang" in self.compile("", ["--version"], compiler).stdout
        result = self.compile(PRELUDE + code, ["-w"] + ["-ferror-limit=0"] * is_clang, compiler)
        for number, case in enumerate(bad):
            self.assertTrue(f"case{number}.c:" in result.stderr, f"it compiled: {case}")

    def test_wrong_types_are_errors_and_their_twins_compile(self):
        self.check_twins(self.compiler)

    def test_a_second_compiler_agrees(self):
        if not shutil.which(self.other_compiler):
            self.skipTest(f"{self.other_compiler} is not installed")
        self.check_twins(self.other_compiler)
        result = self.compile('#include "kinds.h"\n', WARNINGS, self.other_compiler)
        self.assertEqual((result.returncode, result.stderr), (0, ""))


class AsC(InAnyLanguage, unittest.TestCase):
    compiler = os.environ["CC"]
    other_compiler = "clang"
    options = ["-x", "c", "-std=c11"]

    def test_the_twins_compile_without_gnu_extensions(self):
        if not shutil.which("clang"):
            self.skipTest("clang, which can pose as a compiler without them, is not installed")
        code = PRELUDE + "".join(good for good, _ in cases())
        result = self.compile(code, ["-fgnuc-version=0", "-pedantic-errors"], "clang")
        self.assertEqual((result.returncode, result.stderr), (0, ""))


class AsCxx(InAnyLanguage, unittest.TestCase):
    compiler = os.environ["CXX"]
    other_compiler = "clang++"
    options = ["-x", "c++", "-std=c++17"]


if __name__ == "__main__":
    unittest.main()
