"""Files that version 1 of the format wrote. They must open for ever, so never write them anew."""

import unittest
from pathlib import Path

from harness import CANONICAL_FORMATS, FORMATS, CommandTest

GOLDEN = Path(__file__).resolve().parents[1] / "golden"
ROOT = "bafyreiab67ax3vo3zm5o4d4aghzmyxwi4qgk5a6uvdd5o2ooo4mhdxkqfu"


class Golden(CommandTest):
    def test_each_file_opens_to_the_recorded_root(self):
        for extension in FORMATS:
            with self.subTest(extension):
                self.assertEqual(self.root(GOLDEN / f"scene.{extension}"), ROOT)
                self.assertEqual(self.output("check", GOLDEN / f"scene.{extension}"), "")

    def test_the_script_and_each_file_write_the_same_bytes(self):
        for source in ("flecs", *FORMATS):
            for extension in CANONICAL_FORMATS:
                with self.subTest(source=source, output=extension):
                    self.assertEqual(
                        self.saved(extension, GOLDEN / f"scene.{source}"),
                        (GOLDEN / f"scene.{extension}").read_bytes(),
                    )


if __name__ == "__main__":
    unittest.main()
