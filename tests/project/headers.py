"""Every public header compiles alone, as C and as C++."""

import os
import subprocess
import unittest
from pathlib import Path

INCLUDE = Path(__file__).resolve().parents[2] / "include"
WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wshadow", "-Wundef", "-Werror"]


class AsC(unittest.TestCase):
    compiler = os.environ["CC"]
    options = ["-x", "c", "-std=c11", "-Wstrict-prototypes"]
    foreign_code = "template <typename T> struct box;"

    def complaints_about(self, code):
        if not self.compiler:
            self.skipTest("there is no compiler for this language")
        command = [self.compiler, *self.options, *WARNINGS, f"-I{INCLUDE}", "-fsyntax-only", "-"]
        result = subprocess.run(command, input=code, capture_output=True, text=True, check=False)
        return result.stderr or ("failed" if result.returncode else "")

    def test_each_header_compiles_alone_and_twice(self):
        headers = sorted(f"cairn/{path.name}" for path in (INCLUDE / "cairn").glob("*.h"))
        self.assertIn("cairn/cairn.h", headers)
        for name in [*headers, "world.h"]:
            with self.subTest(name):
                self.assertEqual(self.complaints_about(f"#include <{name}>\n" * 2), "")

    def test_descriptors_have_defaults(self):
        code = """#include <cairn/ecs.h>
            size_t size(void) { return CAIRN_DEFAULTS(cairn_world_desc).struct_size; }"""
        self.assertEqual(self.complaints_about(code), "")

    def test_a_missing_include_or_the_wrong_language_is_noticed(self):
        self.assertIn("uint8_t", self.complaints_about("uint8_t byte;"))
        self.assertNotEqual(self.complaints_about(self.foreign_code), "")


class AsCxx(AsC):
    compiler = os.environ["CXX"]
    options = ["-x", "c++", "-std=c++14"]
    foreign_code = "int class;"

    def test_functions_have_c_linkage(self):
        for path in (INCLUDE / "cairn").glob("*.h"):
            text = path.read_text(encoding="utf-8")
            if "\nCAIRN_API " in text:
                self.assertIn('extern "C" {', text[: text.index("\nCAIRN_API ")], path.name)


if __name__ == "__main__":
    unittest.main()
