"""Runs one of the programs in the folder that $EXAMPLES names, in a folder of its own for each test."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

EXAMPLES = Path(os.environ["EXAMPLES"]).resolve()
SOURCES = Path(__file__).resolve().parents[2] / "examples"


class ProgramTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def lines_of(self, name, typed, *arguments):
        run = subprocess.run(
            [EXAMPLES / name, *arguments], input=typed, cwd=self.folder, capture_output=True, text=True, timeout=120
        )
        self.assertEqual((run.returncode, run.stderr), (0, ""))
        return run.stdout.splitlines()
