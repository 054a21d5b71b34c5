"""cairn diff."""

import json
import unittest

from harness import CONTENT, EDIT, FORMATS, SITE, TYPES, CommandTest


class Diff(CommandTest):
    def test_equal_worlds_print_nothing(self):
        for extension in FORMATS:
            self.saved(extension)
            self.assertEqual(self.output("diff", "site.flecs", f"site.{extension}"), "")
        self.assertEqual(self.output("diff", "site.car", "site.json", "--json"), "[]\n")

    def test_an_edit_is_one_changed_member(self):
        self.root("site.flecs", "--root", "site", "-o", "a.car")
        self.root("site.flecs", self.write("edit.flecs", EDIT), "--root", "site", "-o", "b.car")
        field = {"field": "Title.text", "part": "Title", "member": "text"}
        change = {
            "path": "site.intro",
            "kind": "changed",
            "id": self.listing("a.car")["entities"][1]["id"],
            "fields": [{**field, "old": "Hello", "new": "Hi"}],
        }
        self.assertEqual(self.changes("a.car", "b.car"), [change])
        self.assertEqual(
            self.output("diff", "a.car", "b.car", status=1),
            'changed site.intro\n    Title.text: "Hello" -> "Hi"\n',
        )

    def test_a_side_that_lacks_a_part_has_no_value(self):
        self.write("a.flecs", "Old {}\nNew {}\ne { Old }")
        self.write("b.flecs", "Old {}\nNew {}\ne { New }")
        (change,) = self.changes("a.flecs", "b.flecs")
        self.assertCountEqual(
            change["fields"],
            [
                {"field": "New", "part": "New", "member": "", "new": True},
                {"field": "Old", "part": "Old", "member": "", "old": True},
            ],
        )

    def test_additions_removals_and_order(self):
        self.write("a.flecs", "gone {}\nlist {\nOrderedChildren\nx {}\ny {}\n}")
        self.write("b.flecs", "come {}\nlist {\nOrderedChildren\ny {}\nx {}\n}")
        self.assertEqual(
            [(change["path"], change["kind"]) for change in self.changes("a.flecs", "b.flecs")],
            [("come", "added"), ("gone", "removed"), ("list", "reordered")],
        )

    def test_a_move_or_rename_says_where_from(self):
        document = json.loads(self.saved("json", self.write("x.flecs", "a { b {} }")))
        for kind, edit in {
            "renamed": {"name": "c", "path": "a.c"},
            "moved": {"parent": None, "path": "b"},
        }.items():
            parent, child = document["entities"]
            self.write("b.json", json.dumps({**document, "entities": [parent, {**child, **edit}]}))
            (change,) = self.changes("site.json", "b.json")
            self.assertEqual([change["kind"], change["from"]], [kind, "a.b"])
            text = self.output("diff", "site.json", "b.json", status=1)
            self.assertIn(f"{kind} a.b -> {edit['path']}\n", text)

    def test_a_reference_is_a_path(self):
        script = "struct Aim(at: entity)\nx { y {} }\nz {}\ngun { Aim: {%s} }"
        files = self.write("a.flecs", script % "x.y"), self.write("b.flecs", script % "z")
        (field,) = self.changes(*files)[0]["fields"]
        self.assertEqual([field["old"], field["new"]], ["x.y", "z"])

    def test_a_selection_applies_to_both_sides(self):
        self.saved("car")
        self.write("b.flecs", SITE + "other {}")
        self.assertEqual(len(self.changes("site.car", "b.flecs")), 1)
        self.assertEqual(self.output("diff", "site.car", "b.flecs", "--root", "site"), "")
        self.assertEqual(self.output("diff", "site.car", "b.flecs", "--tagged", "Title"), "")

    def test_a_root_or_tag_may_be_on_one_side_only(self):
        self.write("b.flecs", SITE + "New {}\nother { New }")
        for chosen in (["--root=other"], ["--root=other", "--root=site"], ["--tagged=New"]):
            (change,) = self.changes("site.flecs", "b.flecs", *chosen)
            self.assertEqual([change["path"], change["kind"]], ["other", "added"])
            (change,) = self.changes("b.flecs", "site.flecs", *chosen)
            self.assertEqual([change["path"], change["kind"]], ["other", "removed"])
        self.assertIn("'other'?", self.refusal("diff", "site.flecs", "b.flecs", "--root", "othr"))
        self.assertIn("'New'?", self.refusal("diff", "site.flecs", "b.flecs", "--tagged", "Nev"))

    def test_a_built_in_tag_needs_no_path(self):
        self.write("b.flecs", SITE + "other { Disabled }\nthird {}")
        (change,) = self.changes("site.flecs", "b.flecs", "--tagged", "Disabled")
        self.assertEqual(change["path"], "other")
        self.assertEqual(
            self.root("b.flecs", "--tagged", "Disabled"), self.root("b.flecs", "--root", "other")
        )

    def test_a_prelude_from_standard_input_serves_both_scripts(self):
        self.write("a.flecs", CONTENT)
        self.output("diff", "a.flecs", "a.flecs", "--with", "-", input=TYPES.encode())

    def test_a_snapshot_keeps_the_types_that_it_was_saved_with(self):
        self.write("a.flecs", CONTENT)
        self.write("new.flecs", "struct Title(text: string, size: i32)")
        for extension in FORMATS:
            self.saved(extension, "a.flecs", "--with", self.write("old.flecs", TYPES))
            changes = self.changes(f"site.{extension}", "a.flecs", "--with", "new.flecs")
            self.assertIn("Title", [change["path"] for change in changes])


if __name__ == "__main__":
    unittest.main()
