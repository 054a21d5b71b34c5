"""cairn compare and cairn migrate."""

import json
import unittest

from harness import FORMATS, CommandTest

OLD = "struct Health(hp: i16, note: string)\nstruct Speed(v: f32)\nstruct Mod(n: u8)\n"
NEW = "struct Health(points: i32, max: i32)\nstruct Speed(v: f64)\n"
SCENE = 'a {\nHealth: {5, "x"}\nSpeed: {2}\n}\n'
RULES = "Health: rename hp to points\nHealth: drop note\nHealth: default max = 9\n"
MIGRATED = "a {\nHealth: {5, 9}\nSpeed: {2}\n}\n"


class TypesTest(CommandTest):
    def setUp(self):
        super().setUp()
        for name, text in {"old": OLD, "new": NEW, "scene": SCENE, "migrated": MIGRATED}.items():
            self.write(f"{name}.flecs", text)
        self.write("saves.rules", RULES)
        self.root("scene.flecs", "--with", "old.flecs", "-o", "save.car")


class Compare(TypesTest):
    def test_each_changed_type_has_a_verdict_and_reasons(self):
        self.assertEqual(
            self.output("compare", "old.flecs", "new.flecs", status=1),
            "Health: NeedsMigration\n"
            "  hp: removed or renamed\n"
            "  note: removed or renamed\n"
            "  points: added, and starts as zero\n"
            "  max: added, and starts as zero\n"
            "Mod: NeedsMigration\n"
            "  the type is removed or renamed\n"
            "Speed: Safe\n"
            "  v: widened from f32 to f64\n",
        )

    def test_only_safe_changes_exit_0(self):
        self.assertEqual(self.output("compare", "old.flecs", "old.flecs"), "")
        self.assertEqual(self.output("compare", "old.flecs", "old.flecs", "--json"), "[]\n")
        added = self.output("compare", "save.car", "scene.flecs", "--with", "old.flecs")
        self.assertEqual(added, "Mod: Safe\n  the type is new\n")
        self.write("narrow.flecs", OLD.replace("i16", "i8"))
        self.assertIn("NeedsCheck", self.output("compare", "old.flecs", "narrow.flecs", status=1))

    def test_json_has_the_cids_that_a_document_has(self):
        self.root("save.car", "-o", "save.json")
        saved = {it["path"]: it["hash"]["/"] for it in json.loads(self.read("save.json"))["layouts"]}
        types = json.loads(self.output("compare", "save.car", "new.flecs", "--json", status=1))
        self.assertEqual({it["type"]: it["old"] for it in types}, saved)
        reason = {"member": "v", "verdict": "Safe", "reason": "widened from f32 to f64"}
        self.assertEqual(types[1]["reasons"], [reason])


class Migrate(TypesTest):
    def migrate(self, *words, **options):
        return self.run_cairn("migrate", "--rules", "saves.rules", *words, **options)

    def test_any_source_gets_the_root_of_a_script_with_the_new_values(self):
        expected = self.root("migrated.flecs", "--with", "new.flecs")
        for source in (["save.car"], ["scene.flecs", "--with", "old.flecs"]):
            for extension in FORMATS:
                run = self.migrate(*source, "--to", "new.flecs", "-o", f"out.{extension}")
                self.assertEqual(run.stdout.decode().strip(), expected)
                self.assertEqual(run.stderr, b"cairn: dropped 1 value of Health.note\n")
                self.assertEqual(self.root(f"out.{extension}"), expected)
        again = self.migrate("out.car", "--to", "new.flecs", "-o", "out.car")
        self.assertEqual((again.stdout.decode().strip(), again.stderr), (expected, b""))

    def test_the_types_may_come_in_a_scene_whose_values_stay_out(self):
        self.write("whole.flecs", NEW + "Tag {}\na { Tag }\nb { Speed: {1} }\n")
        self.root("whole.flecs", "-o", "whole.car")
        expected = self.root("migrated.flecs", "--with", "new.flecs")
        for types in ("whole.flecs", "whole.car"):
            self.assertEqual(self.migrate("save.car", "--to", types).stdout.decode().strip(), expected)

    def test_unknown_types_are_kept_unless_told_otherwise(self):
        self.write("mod.flecs", "a { Mod: {1} }\n")
        words = ("mod.flecs", "--with", "old.flecs", "--to", "new.flecs")
        kept = self.migrate(*words)
        self.assertEqual(kept.stdout.decode().strip(), self.root(*words[:3]))
        self.assertIn(b"kept Mod", kept.stderr)
        self.assertIn(b"dropped 1 value of Mod", self.migrate(*words, "--unknown", "drop").stderr)
        self.assertIn("entity a, component Mod", self.refusal("migrate", *words, "--unknown=refuse"))
        self.assertIn("did you mean 'refuse'", self.refusal("migrate", *words, "--unknown=refus"))

    def test_a_failure_says_what_to_write_and_leaves_the_file(self):
        before = self.read("save.car")
        words = ("migrate", "save.car", "--to", "new.flecs", "-o", "save.car")
        self.assertIn("`Health: rename hp to points`", self.refusal(*words))
        self.write("bad.rules", "# first\r\nHealth: renam hp to points\r\n")
        message = self.refusal(*words, "--rules", "bad.rules")
        self.assertRegex(message, r"\Abad.rules:2:9: .*did you mean 'rename'\?\n.*renam hp.*\n.*\^")
        self.assertIn("cannot read none.rules", self.refusal(*words, "--rules", "none.rules"))
        self.assertIn("--to", self.refusal("migrate", "save.car", "-o", "save.car"))
        self.assertIn("only once", self.refusal("migrate", "-", "--to", "new.flecs", "--rules", "-"))
        self.assertEqual(self.read("save.car"), before)


if __name__ == "__main__":
    unittest.main()
