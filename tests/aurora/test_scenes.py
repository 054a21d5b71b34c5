"""Real worlds, from the folder that $CAIRN_TEST_DATA names."""

import json
import tomllib
import unittest

from tables import TableTest, cells_of

FORMATS = ("car", "cbor", "json", "flecs", "archive", "aurora", "aurora-json")


class Scenes(TableTest):
    def test_a_power_grid_is_written_again_with_every_cell(self):
        grid = self.find("aurora/pegase9241.toml")
        root = self.inferred("snapshot", grid, "-o", "out.toml")
        texts = [grid.read_text(encoding="utf-8"), self.text("out.toml")]
        before, after = map(cells_of, texts)
        self.assertEqual(len(before), 38957)
        self.assertTrue(after == before)
        resources = [tomllib.loads(text)["world"]["resources"] for text in texts]
        self.assertEqual(resources[1], resources[0])
        self.assertEqual(self.output("snapshot", "out.toml", "-o", "out.cairn"), root)
        listing = self.listing("out.cairn")
        self.assertEqual(len(listing["entities"]), 38957)
        self.assertEqual(set(listing["singletons"]), set(resources[0]))

    def test_every_script_passes_through_each_format_with_its_root(self):
        folder = self.find("flecs-script")
        cases = json.loads((folder / "cases.json").read_text())
        for case in (case for case in cases if "error_line" not in case):
            with self.subTest(case["name"]):
                sources = [folder / name for name in case["files"]]
                roots = set()
                for name in FORMATS:
                    roots.add(self.root(*sources, "-o", name, "--format", name))
                    sources = [name]
                roots.add(self.output("export", *sources, "-o", "sheet.csv").strip())
                roots.add(self.root("archive", "sheet.csv"))
                self.assertEqual(len(roots), 1)


if __name__ == "__main__":
    unittest.main()
