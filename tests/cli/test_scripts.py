"""Writing scripts, which is checked on real scenes too if $CAIRN_TEST_DATA names them."""

import importlib.util
import json
import os
import re
import subprocess
import unittest
from pathlib import Path

from harness import CONTENT, SITE, TYPES, CommandTest

ROOT = Path(__file__).resolve().parents[2]
DATA = Path(os.environ.get("CAIRN_TEST_DATA", ROOT / "../shared/data")).resolve()
HEADING = b"// Written by Cairn."
ADDED_SYNTAX = re.compile(rb"\bsync\.|#[0-9a-f]{32}")


def conformance():
    path = DATA / "../checks/script_conformance.py"
    spec = importlib.util.spec_from_file_location("conformance", path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


class Overwriting(CommandTest):
    def test_a_script_that_cairn_wrote_is_overwritten(self):
        written = self.saved("flecs", self.write("site.car", self.saved("car")), "--force")
        self.assertTrue(written.startswith(HEADING))
        self.write("site.flecs", b"\xef\xbb\xbf" + written + b"more {}\n")
        self.assertIn(b"\nmore {}\n", self.saved("flecs"))

    def test_any_other_script_needs_force(self):
        for out, *more in (["site.flecs"], [self.write("notes.txt", SITE), "--format=flecs"]):
            self.assertIn("--force", self.refusal("snapshot", "site.flecs", "-o", out, *more))
            self.assertEqual(self.read(out).decode(), SITE)

    def test_a_prelude_stays_outside(self):
        words = (self.write("scene.flecs", CONTENT), "--with", self.write("types.flecs", TYPES))
        root = self.root(*words, "-o", "out.flecs")
        self.assertEqual(self.root("out.flecs"), root)
        self.assertEqual(self.root("out.flecs", *words[1:]), root)


class Cases(CommandTest):
    def cases(self):
        """The name and the files of each case that runs."""
        folder = DATA / "flecs-script"
        if not folder.exists():
            self.skipTest(f"{folder} is absent; set CAIRN_TEST_DATA")
        for case in json.loads((folder / "cases.json").read_text()):
            if "error_line" not in case:
                yield case, [folder / name for name in case["files"]]

    def difference(self, listing, case):
        """Where the listing differs from the one that Flecs gives for the case's own files."""
        if "entity_count" in case:
            return len(listing["entities"]) - case["entity_count"]
        expected = json.loads((DATA / "flecs-script" / case["expected"]).read_text())
        return conformance().listing_difference(listing, expected)

    def flecs(self):
        if not os.environ.get("CAIRN_FLECS_LISTING"):
            self.skipTest("set CAIRN_FLECS_LISTING to a program that lists a script with Flecs")
        return os.environ["CAIRN_FLECS_LISTING"]

    def test_each_keeps_its_listing_its_root_and_its_text(self):
        for case, files in self.cases():
            with self.subTest(case["name"]):
                root = self.root(*files, "-o", "first.flecs")
                self.assertEqual(self.root("first.flecs", "-o", "second.flecs"), root)
                self.assertTrue(self.read("first.flecs") == self.read("second.flecs"))
                self.assertFalse(self.difference(self.listing("first.flecs"), case))

    def test_flecs_runs_each_that_needs_no_added_syntax(self):
        flecs = self.flecs()
        plain = 0
        for case, files in self.cases():
            with self.subTest(case["name"]):
                self.root(*files, "-o", "out.flecs")
                if not ADDED_SYNTAX.search(self.read("out.flecs")):
                    plain += 1
                    run = subprocess.run([flecs, self.folder / "out.flecs"], capture_output=True)
                    self.assertEqual(run.returncode, 0, run.stderr[:400])
                    self.assertFalse(self.difference(json.loads(run.stdout), case))
        self.assertGreater(plain, 20)

    def test_flecs_agrees_on_the_cases_that_say_so(self):
        flecs, folder = self.flecs(), ROOT / "tests/script/cases"
        difference = conformance().listing_difference
        for line in (folder / "as_in_flecs.txt").read_text().splitlines():
            if line and not line.startswith(("//", "  =>")):
                with self.subTest(line):
                    code = re.sub(r'(?<=[\w)\]}"]) }', "\n}", line.replace(" ¶ ", "\n"))
                    self.write("case.flecs", code + "\n")
                    files = [folder / "prelude.flecs", self.folder / "case.flecs"]
                    run = subprocess.run([flecs, *files], capture_output=True, check=True)
                    self.assertFalse(difference(self.listing(*files), json.loads(run.stdout)))


if __name__ == "__main__":
    unittest.main()
