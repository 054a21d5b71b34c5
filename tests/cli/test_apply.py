"""cairn diff -o and cairn apply."""

import json
import unittest

from harness import CommandTest

SCENE = "struct P(x: i32, y: i32)\nship { P: {%d, %d} }\n"


class Apply(CommandTest):
    def setUp(self):
        super().setUp()
        for name, values in dict(a=(1, 1), b=(2, 2), c=(3, 1), merged=(3, 2)).items():
            self.write(f"{name}.flecs", SCENE % values)
        self.run_cairn("diff", "a.flecs", "b.flecs", "-o", "edit.patch", status=1)

    def test_a_patch_leads_to_its_second_root(self):
        self.root("a.flecs", "-o", "a.car")
        for source in "a.flecs", "a.car", "b.flecs":
            printed = self.output("apply", source, "edit.patch", "-o", "out.json").strip()
            self.assertEqual(printed, self.root("b.flecs"))
            self.assertEqual(self.root("out.json"), printed)

    def test_conflicts_are_told_and_the_rest_is_saved(self):
        done = self.run_cairn("apply", "c.flecs", "edit.patch", "-o", "out.car", status=1)
        self.assertIn(b"ship: P.x: expected 1, found 3, wanted 2", done.stderr)
        self.assertEqual(done.stdout.decode().strip(), self.root("merged.flecs"))
        self.assertEqual(self.root("out.car"), self.root("merged.flecs"))

    def test_a_patch_is_shown_as_its_diff(self):
        shown = json.loads(self.output("show", "edit.patch", "--json"))
        self.assertEqual(shown, self.changes("a.flecs", "b.flecs"))
        self.assertIn(self.root("b.flecs"), self.output("show", "edit.patch"))
        self.assertEqual(self.output("check", "edit.patch"), "")

    def test_a_damaged_patch_writes_nothing(self):
        sound = self.read("edit.patch")
        self.write("out.car", "kept")
        self.write("cut.patch", sound[:-3])
        self.run_cairn("check", "cut.patch", status=1)
        self.assertIn("cut.patch", self.refusal("apply", "a.flecs", "cut.patch", "-o", "out.car"))
        self.write("wrong.patch", sound.replace(b"ax\x81\x01\x81\x02", b"ax\x81\x01\x81\x07"))
        self.assertIn("damaged", self.refusal("apply", "a.flecs", "wrong.patch", "-o", "out.car"))
        self.assertEqual(self.read("out.car"), b"kept")

    def test_patches_and_worlds_are_not_taken_for_each_other(self):
        self.assertIn("not a patch", self.refusal("apply", "edit.patch", "a.flecs"))
        self.assertIn("is a patch", self.refusal("snapshot", "edit.patch"))
        self.assertIn("not a script", self.refusal("diff", "a.flecs", "b.flecs", "-o", "c.flecs"))

    def test_a_patch_does_not_replace_its_source(self):
        self.write("saved", self.read("a.flecs"))
        self.assertIn("own sources", self.refusal("diff", "saved", "b.flecs", "-o", "./saved"))
        self.assertEqual(self.read("saved"), self.read("a.flecs"))


if __name__ == "__main__":
    unittest.main()
