"""Real scenes, and real Flecs's listings, from the folder that $CAIRN_TEST_DATA names."""

import os
import subprocess
import sys
import unittest
from pathlib import Path

from harness import CAIRN, FORMATS, CommandTest

ROOT = Path(__file__).resolve().parents[2]
DATA = Path(os.environ.get("CAIRN_TEST_DATA", ROOT / "../shared/data"))


class Scenes(CommandTest):
    def find(self, relative_path):
        path = (DATA / relative_path).resolve()
        if not path.exists():
            self.skipTest(f"{path} is absent; set CAIRN_TEST_DATA")
        return path

    def test_a_large_scene_keeps_its_root_and_one_edit_is_one_change(self):
        folder = self.find("flecs-script/bench/KenthJohan_flecs_mcu_gen")
        scene = folder / "svdconvert_STM32G030.flecs"
        prelude = ("--with", folder / "prelude.flecs")
        for extension in FORMATS:
            root = self.root(scene, *prelude, "-o", f"scene.{extension}")
            self.assertEqual(self.root(f"scene.{extension}"), root)

        # The scene sets this value twice, and the later one counts.
        before, _, after = scene.read_bytes().rpartition(b"0x40012400")
        self.write("edited.flecs", before + b"0x40012800" + after)
        (change,) = self.changes("scene.car", "edited.flecs", *prelude)
        self.assertEqual(change["path"], "STM32G030.peripherals.ADC")
        (field,) = change["fields"]
        self.assertEqual([field["old"], field["new"]], [0x40012400, 0x40012800])

    def test_listings_are_those_of_flecs(self):
        check = self.find("../checks/script_conformance.py")
        for via in ([], *(["--via", extension] for extension in FORMATS)):
            with self.subTest(via):
                run = subprocess.run(
                    [sys.executable, "-B", check, "--cairn", CAIRN, *via],
                    capture_output=True,
                    text=True,
                )
                self.assertRegex(run.stdout, r"\A[1-9]\d* passed, 0 failed\n", run.stderr)


if __name__ == "__main__":
    unittest.main()
