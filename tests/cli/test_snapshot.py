"""cairn snapshot: sources, formats and selections."""

import difflib
import json
import unittest

from harness import (
    CANONICAL_FORMATS,
    CONTENT,
    EDIT,
    FORMATS,
    SITE,
    TYPES,
    CommandTest,
    block_of,
    cid_of,
    split_car,
)


class Snapshot(CommandTest):
    def test_the_root_is_the_hash_of_the_first_block(self):
        self.assertEqual(self.root("site.flecs"), cid_of(block_of(split_car(self.saved("car"))[1])))

    def test_every_conversion_keeps_the_root_and_the_bytes(self):
        root = self.root("site.flecs")
        files = {extension: self.saved(extension) for extension in FORMATS}
        for source in FORMATS:
            for target in FORMATS:
                self.assertEqual(self.root(f"site.{source}", "-o", f"copy.{target}"), root)
                if target in CANONICAL_FORMATS:
                    self.assertEqual(self.read(f"copy.{target}"), files[target])

    def test_input_is_recognised_by_content(self):
        root = self.root("site.flecs")
        for contents in [SITE.encode(), *map(self.saved, FORMATS)]:
            self.assertEqual(self.root("-", input=contents), root)
            for name in ("x", "x.car", "x.cbor", "x.json", "x.flecs"):
                self.assertEqual(self.root(self.write(name, contents)), root)

    def test_a_script_may_be_empty_or_start_as_json_does(self):
        for script, paths in {
            "": [],
            "\ufeff": [],
            "{}": ["#"],
            '{ "version" {} }': ["#", "#.version"],
            '{ "a" : flecs.core.Prefab {} }': ["#", "#.a"],
        }.items():
            for name in ("x", "x.flecs"):
                self.assertEqual(self.paths(self.write(name, script)), paths)

    def test_format_names_the_output_or_else_the_input(self):
        self.root("site.flecs", "-o", "out.CAR")
        self.assertEqual(self.read("out.CAR"), self.saved("car"))
        self.root("site.flecs", "-o", "out.car", "--format", "json")
        self.assertEqual(self.read("out.car"), self.saved("json"))
        self.assertIn("CAR", self.refusal("snapshot", "site.json", "--format", "car"))
        self.assertEqual(self.paths(self.write("x.json", "{}"), "--format", "flecs"), ["#"])

    def test_standard_output_gets_the_file_and_standard_error_the_root(self):
        for extension in FORMATS:
            run = self.run_cairn("snapshot", "site.flecs", "-o", "-", "--format", extension)
            self.assertEqual(run.stdout, self.saved(extension))
            self.assertEqual(run.stderr.decode(), self.root("site.flecs") + "\n")

    def test_a_choice_that_takes_nothing_gets_a_warning(self):
        self.write("types.flecs", "Likes {}")
        self.write("a.flecs", "a { (Likes, a) }")
        for option in ("--root", "--tagged"):
            run = self.run_cairn("snapshot", "a.flecs", "--with", "types.flecs", option, "Likes")
            self.assertIn(f"{option} Likes takes nothing", run.stderr.decode())

    def test_sources_load_in_order(self):
        self.write("edit.flecs", EDIT)
        self.saved("car")
        root = self.root(self.write("edited.flecs", SITE.replace("Hello", "Hi")))
        self.assertNotEqual(self.root("site.flecs"), root)
        self.assertEqual(self.root("site.flecs", "edit.flecs"), root)
        self.assertEqual(self.root("site.car", "edit.flecs"), root)

    def test_a_prelude_is_not_content(self):
        self.write("types.flecs", TYPES + "unused {}\n")
        root = self.root(self.write("a.flecs", CONTENT), "--with", "types.flecs", "-o", "a.car")
        self.assertEqual(self.paths("a.flecs", "--with", "types.flecs"), ["site", "site.intro"])
        self.assertEqual(self.root("a.car"), root)
        self.assertEqual(self.root("a.car", "--with", "types.flecs"), root)
        self.write("other.flecs", "struct Title(text: i32)")
        self.assertIn("Title", self.refusal("snapshot", "a.car", "--with", "other.flecs"))
        self.assertIn("takes a script", self.refusal("snapshot", "a.flecs", "--with", "a.car"))

    def test_roots_and_tags_select(self):
        self.write("x.flecs", "Keep {}\na {\n  Keep\n  child {}\n}\nb { Keep }\nc {}\n")
        for options, paths in {
            "--root a --root c": ["a", "a.child", "c"],
            "--tagged Keep": ["a", "b"],
            "--tagged Keep --root a": ["a"],
        }.items():
            self.saved("car", "x.flecs", *options.split())
            self.assertEqual(self.paths("site.car"), paths)

    def test_how_an_editor_saves_a_script_does_not_matter(self):
        root = self.root("site.flecs")
        for script in (
            "\ufeff" + SITE,
            SITE.replace("\n", "\r\n"),
            SITE.replace("  ", "\t"),
            SITE.replace("\n", "  \n"),
        ):
            self.assertEqual(self.root(self.write("x.flecs", script)), root)

    def test_how_a_tool_saves_json_does_not_matter(self):
        root = self.root("site.flecs")
        document = json.loads(self.saved("json"), parse_int=float)
        for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be"):
            for indent in (None, "\t"):
                text = json.dumps(document, indent=indent, sort_keys=True).replace("\n", "\r\n")
                self.assertEqual(self.root("-", input=text.encode(encoding)), root)

    def changed_lines(self, edit):
        before = self.saved("json").decode().splitlines()
        after = self.saved("json", "site.flecs", self.write("edit.flecs", edit))
        lines = difflib.unified_diff(before, after.decode().splitlines(), n=0)
        return [line[0] + line[1:].strip() for line in list(lines)[2:] if line[0] != "@"]

    def test_a_changed_member_changes_one_line_of_json(self):
        self.assertEqual(self.changed_lines(EDIT), ['-"text": "Hello"', '+"text": "Hi"'])

    def test_a_new_entity_only_adds_lines_of_json(self):
        for name in ("Aaa", "zzz"):
            self.assertEqual({line[0] for line in self.changed_lines(name + " {}")}, {"+"})


if __name__ == "__main__":
    unittest.main()
