"""The examples in the manual's pages on manifests and sheets."""

import os
import re
import subprocess
import unittest
from pathlib import Path

from harness import CAIRN, ENVIRONMENT
from tables import ROOT, TableTest

BLOCK = re.compile(r"^```(\w+) ?(\S*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def squeezed(code):
    return " ".join(code.split())


class Manual(TableTest):
    def follow(self, page):
        """Writes each block that names a file, runs each command and finds each piece of C."""
        example = squeezed((ROOT / "examples/tables.c").read_text())
        path = f"{Path(CAIRN).parent}{os.pathsep}{os.environ['PATH']}"
        for language, name, code in BLOCK.findall((ROOT / "docs" / page).read_text()):
            if name:
                self.write(name, code)
            elif language == "c":
                for paragraph in code.split("\n\n"):
                    self.assertIn(squeezed(paragraph), example)
            else:
                for line in code.splitlines():
                    options = {"cwd": self.folder, "env": {**ENVIRONMENT, "PATH": path}}
                    run = subprocess.run(line, shell=True, capture_output=True, **options)
                    self.assertEqual(run.returncode, line.startswith("cairn diff"), run.stderr)

    def test_manifests(self):
        self.follow("aurora.md")
        self.assertEqual(self.root("again.toml"), self.root("level.toml"))
        self.assertEqual(self.root("patched.car"), self.root("later.car"))
        self.assertEqual(self.entities("ships.car")["#"]["components"]["Spot"]["east"], 0.5)

    def test_sheets(self):
        self.follow("spreadsheets.md")
        self.assertEqual(self.edits("camp.flecs", "camp.car"), {"camp.orc Unit.hits": 35})


if __name__ == "__main__":
    unittest.main()
