"""Manifests that Cairn writes, as people edit them and as they go wrong."""

import json
import os
import re
import tomllib
import unittest

from tables import ROOT, TableTest, cells_of, csv_of, manifest, rows_of

GOLDEN = ROOT / "tests/golden"
TYPES = """\
struct Hull(hits: {u8, range: {1, 100}}, speed: f32, motto: string, escort: entity)
Afloat {}
"""
FLEET = """\
fleet {
  OrderedChildren
  tug { Hull: {9, 1.5, "pull"} }
  ferry { Hull: {50, 0.25, "carry", tug} }
}
"""


class Written(TableTest):
    def setUp(self):
        super().setUp()
        self.scene = self.root(self.write("scene.flecs", TYPES + FLEET), "-o", "scene.toml")

    def edited(self, old, new):
        text, count = re.subn(old, new, self.text("scene.toml"), flags=re.MULTILINE)
        self.assertEqual(count, 1)
        return self.write("edited.toml", text)

    def test_each_way_to_write_keeps_the_root_and_is_recognised_by_content(self):
        root = self.root(GOLDEN / "scene.flecs")
        for outer in ("aurora", "aurora-json"):
            for more in ([], ["--files"], ["--spreadsheet", "--files"]):
                for tables in ("csv", "json"):
                    words = ["--format", outer, "--tables", tables, *more]
                    with self.subTest(words):
                        self.output("export", GOLDEN / "scene.flecs", "-o", "out", *words)
                        self.assertEqual(self.root("out"), root)
                        parse = json.loads if outer == "aurora-json" else tomllib.loads
                        source = parse(self.text("out"))["world"]["archetypes"][0]["source"]
                        self.assertRegex(source, f"^file://out.*{tables}$" if more else "^embed://")

    def test_the_files_of_version_1_keep_their_meaning(self):
        root = self.root(GOLDEN / "scene.car")
        for name in ("scene.toml", "scene.aurora.json"):
            self.assertEqual(self.root(GOLDEN / name), root)
            self.assertEqual(self.root("-", input=(GOLDEN / name).read_bytes()), root)
        edits = {"harbour.tug Log.note": "edited"}
        self.assertEqual(self.edits(GOLDEN / "scene.car", GOLDEN / "edit.csv"), edits)
        self.output("apply", GOLDEN / "scene.car", GOLDEN / "edit.toml", "-o", "out.car")
        self.assertEqual(self.edits(GOLDEN / "scene.car", "out.car"), edits)

    def test_pairs_keep_their_values_and_gain_none(self):
        pairs = "(Mood, Calm)\n(Likes, fleet)\n(Likes, Hull): {3}\n(Hull, fleet): {4}\n(Near, Hull)"
        script = (
            f"enum Mood {{ Calm, Cross }}\nLikes {{}}\nNear {{ PairIsTag }}\npilot {{ {pairs} }}"
        )
        root = self.root("scene.flecs", self.write("pairs.flecs", script), "-o", "out.toml")
        self.assertEqual(self.root("out.toml", "-o", "out.csv"), root)
        self.assertEqual(self.root("out.toml", "out.csv"), root)

    def test_every_command_takes_one(self):
        self.assertEqual(self.output("check", "scene.toml"), "")
        self.assertEqual(self.output("diff", "scene.toml", "scene.flecs"), "")
        self.assertEqual(self.output("compare", "scene.toml", "scene.flecs"), "")
        self.assertEqual(self.listing("scene.toml"), self.listing("scene.flecs"))
        self.write("new.flecs", TYPES.replace("speed: f32", "speed: f64"))
        self.output("migrate", "scene.toml", "--to", "new.flecs", "-o", "new.toml")
        self.assertIn(
            "widened", self.output("compare", "scene.toml", "new.toml", "--with=new.flecs")
        )

    def test_an_edited_cell_is_the_only_change(self):
        self.assertEqual(
            self.edits("scene.toml", self.edited(",9,1.5,", ",10,1.5,")),
            {"fleet.tug Hull.hits": 10},
        )

    def test_rows_are_added_and_dropped_without_mending_the_order(self):
        self.edited(r"^\d+,ferry,(\d+),.*", r",skiff,\1,2,1,row,")
        self.assertEqual(self.entities("edited.toml")["fleet"]["children"], ["tug", "skiff"])
        self.assertEqual(self.root("edited.toml"), self.root("edited.toml"))

    def test_text_as_editors_save_it(self):
        self.output("snapshot", "scene.flecs", "-o", "scene.json", "--format", "aurora-json")
        for name in ("scene.toml", "scene.json"):
            text = self.text(name).replace("\n", "\r\n")
            for encoding in ("utf-8", "utf-8-sig", "utf-16"):
                self.assertEqual(self.root(self.write("saved", text.encode(encoding))), self.scene)

    def test_a_table_beside_it_as_a_spreadsheet_saves_it(self):
        self.output("export", "scene.flecs", "-o", "out.toml", "--files", "--spreadsheet")
        header, *rows = rows_of(self.text("out.ChildOf_Hull.csv"))
        rows = [[cell.replace(".", ",") for cell in row] for row in reversed(rows)]
        rows = [["Boats"], [], [name.upper() for name in header], [], *rows]
        table = csv_of([row[::-1] for row in rows], delimiter=";", lineterminator="\r\n")
        self.write("out.ChildOf_Hull.csv", table.encode("utf-16"))
        self.assertEqual(self.root("out.toml"), self.scene)

    def test_the_table_of_names_renames_both_ways(self):
        names = (
            '[types]\nHull = "Ship"\n"flecs.core.ChildOf" = "Parent"\n[members.Hull]\nhits = "hp"\n'
        )
        self.write("names.toml", names)
        self.root("scene.flecs", "-o", "out.toml", "--names", "names.toml")
        headers = {header for cells in cells_of(self.text("out.toml")).values() for header in cells}
        self.assertLessEqual({"Ship.hp", "Ship.speed", "Parent"}, headers)
        self.assertEqual(self.root("out.toml"), self.scene)
        self.write("in.toml", manifest("id,Ship.hp,Parent\n1,7,\n2,8,1\n"))
        found = self.entities(
            "in.toml", "--with", self.write("types.flecs", TYPES), "--names=names.toml"
        )
        self.assertEqual(found["#.#"]["components"]["Hull"]["hits"], 8)
        self.write("names.toml", '[types]\nHull = "a.b"\n')
        self.assertIn("names.toml:2:", self.refusal("show", "in.toml", "--names=names.toml"))

    def test_options_that_do_not_fit_are_refused(self):
        for words, cause in {
            "": "export needs -o OUT",
            "-o out.car": "export needs -o OUT",
            "-o out.csv --files": "OUT is a sheet",
            "-o out.toml --column Hull": "OUT is a manifest",
            "-o out.toml --tables xml": "it is csv or json",
            "-o out.csv --separator :": "comma, semicolon or tab",
            "-o - --format aurora --files": "cannot be standard output",
            "-o out.csv --column Hul": "did you mean 'Hull'?",
        }.items():
            self.assertIn(cause, self.refusal("export", "scene.flecs", *words.split()))

    def test_no_table_is_written_unless_all_can_be(self):
        (self.folder / "out.toml").mkdir()
        before = sorted(os.listdir(self.folder))
        self.assertIn(
            "cannot write out.toml",
            self.refusal("export", "scene.flecs", "-o", "out.toml", "--files"),
        )
        self.assertEqual(sorted(os.listdir(self.folder)), before)


class BadInput(TableTest):
    def refused(self, name):
        self.write("out.car", "as it was")
        refusal = self.refusal(
            "snapshot", name, "--with", self.write("types.flecs", TYPES), "-o", "out.car"
        )
        self.assertEqual(self.read("out.car"), b"as it was")
        return refusal

    def test_a_fault_in_a_table_names_the_file_the_row_and_the_column(self):
        for header, row, column, cause in [
            ("Hull.hits", "1,5", "id", "duplicate id: row 2 has it too"),
            ("Hull.escort", "2,9", "Hull.escort", "dangling reference: no entity has the id 9"),
            ("ChildOf", "2,9", "ChildOf", "dangling reference"),
            ("ChildOf", "2,2", "ChildOf", "its own ancestor"),
            ("Hull.hits", "2", "Hull.hits", "the row is too short"),
            ("Hull.hits", "2,256", "Hull.hits", "out of range"),
            ("Hull.hits", "2,-1", "Hull.hits", "out of range"),
            ("Hull.hits", "2,1.5", "Hull.hits", "whole number"),
            ("Hull.speed", "2,1e39", "Hull.speed", "out of range for f32"),
            ("Hull.speed", "2,1e999", "Hull.speed", "out of range"),
            ("Hull.speed", "2,fast", "Hull.speed", "expected a number"),
            ("Hull.speed", '2,"1,234"', "Hull.speed", "ambiguous"),
            ("Hull.hits", "4294967296,1", "id", "out of range"),
            ("Hull.hits", "-1,1", "id", "out of range"),
        ]:
            with self.subTest(header=header, row=row):
                table = f"id,{header}\n1,{'' if header == 'ChildOf' else 1}\n{row}\n"
                text = manifest(table)
                line = text.splitlines().index(row) + 1
                refusal = self.refused(self.write("in.toml", text)).splitlines()[-1]
                self.assertRegex(
                    refusal, f"^in.toml:{line}:\\d+: .*arch_0, row 3.* column '{column}'"
                )
                self.assertIn(cause, refusal)

    def test_no_cell_or_row_is_passed_over(self):
        for table, fault in [
            ('id,A,B\n1,"a"b,2\n2,"c",3\n', "row 2, column 'A': the cell goes on after"),
            ('id,A,B\n1,a,"b\n2,c,"d"\n', "row 2, column 'B': the cell goes on after"),
            ('id,A,B\n1,a,"b\n', "row 2, column 'B': a cell lacks its closing quote"),
            ("id,A,B\n1,a\n", "row 2, column 'B': the row is too short"),
            ("id,A,A.x\n1,2,3\n", "row 2, column 'A.x': the column 'A' has the whole value"),
        ]:
            run = self.run_cairn("show", self.write("in.toml", manifest(table)), status=2)
            self.assertIn(fault, run.stderr.decode())

    def test_a_line_within_a_cell_is_no_header(self):
        self.write("in.toml", manifest('id,A\n1,"a\nid,b,c"\n2,5" nail\n'))
        listing = json.loads(self.inferred("show", "--json", "in.toml"))
        texts = {entity["components"]["A"] for entity in listing["entities"]}
        self.assertEqual(texts, {"a\nid,b,c", '5" nail'})

    def test_what_is_not_read_gets_a_warning(self):
        for more, warning in [
            ("[world.resource.A]", "'resource' means nothing here.*did you mean 'resources'"),
            ("[resources.A]", "'resources' means nothing here"),
            ("[world.embed.spare]", "no archetype has the source embed://spare"),
        ]:
            run = self.run_cairn("show", self.write("in.toml", manifest("id\n1\n", more=more)))
            self.assertRegex(run.stderr.decode(), f"^cairn: warning: in.toml:13:1: {warning}")

    def test_other_faults_name_their_cause(self):
        good = manifest("id,Hull.hits\n1,5\n")
        for text, cause in [
            (manifest("id,Afloat\n1,\n", "id,Hull.hits\n1,5\n"), "row 2 of arch_0 has it too"),
            (good.replace("Hull.hits", "Hull.hist"), "did you mean 'hits'?"),
            (good.replace("1,5", "1,5,6"), "the row is too long"),
            (good.replace("1,5", '1,"5'), "lacks its closing quote"),
            (good.replace("id,", "key,"), "has a column 'id'"),
            (good.replace("//arch_0", "//other"), "has no table 'other'"),
            (good.replace("embed://", "http://"), "starts with embed:// or file://"),
            (good.replace('"0.1"', '"0.2"'), "of version '0.2'"),
            ("```toml\n" + good, "not valid TOML"),
            (good[:-8], "not valid TOML"),
            ("", "not an Aurora manifest"),
            (good + "[world.resources]\nDeep = " + "[" * 200 + "]" * 200, "nested"),
            (good + "[metadata.cairn]\nversion = 2\n", "a later release"),
        ]:
            with self.subTest(cause):
                refusal = self.refused(self.write("in.toml", text))
                self.assertRegex(refusal, r"^in\.toml:")
                self.assertIn(cause, refusal)

    def test_a_broken_rule_is_shown_but_not_saved(self):
        self.write("in.toml", manifest("id,Hull.hits\n1,101\n"))
        self.assertIn("max = 100", self.refused("in.toml"))
        self.assertIn("max = 100", self.output("check", "in.toml", "--with=types.flecs", status=1))

    def test_a_source_stays_in_the_manifests_folder(self):
        (self.folder / "saves").mkdir()
        outside = self.folder / self.write("outside.csv", "id\n1\n")
        (self.folder / "saves/link.csv").symlink_to(outside)
        (self.folder / "saves/up").symlink_to(self.folder)
        for path in (
            "../outside.csv",
            "a/../../outside.csv",
            "..\\\\outside.csv",
            outside,
            "link.csv",
            "up/outside.csv",
            "C:/outside.csv",
        ):
            text = manifest("id\n").replace("embed://arch_0", f"file://{path}")
            refusal = self.refused(self.write("saves/in.toml", text))
            self.assertRegex(refusal, r"^saves/in\.toml:6:.* outside the manifest's folder")

    def test_a_fault_in_a_file_beside_it_names_that_file(self):
        self.write("in.toml", manifest("id,Hull\n").replace("embed://arch_0", "file://hull.csv"))
        self.assertIn("cannot read hull.csv", self.refused("in.toml"))
        self.write("hull.csv", "id,Hull.hits\n1,5\n\n2,x\n")
        self.assertRegex(self.refused("in.toml"), r"\nhull\.csv:4:2: .*row 4, column 'Hull\.hits'")


class Large(TableTest):
    def test_dotted_keys_nest_no_deeper_than_brackets_do(self):
        key = "a." * 200000 + "a"
        inline = "{" + "a." * 100 + "a = "
        for line in (f"{key} = 1", f"[{key}]", f"[[{key}]]", "b = " + inline * 250 + "1" + "}" * 250):
            self.write("in.toml", f"[world]\nname = 'deep'\n{line}\n")
            self.assertRegex(self.refusal("snapshot", "in.toml"), r"^in\.toml:3:\d+: .*more than 128 deep")

    def test_dots_in_text_and_numbers_are_no_nesting(self):
        dots = "." * 300
        texts = [f'"\\"{dots}"', f"'{dots}\\'", f'"""\n"{dots}"""""', f"'''{dots}''{dots}''''", '""']
        notes = "".join(f"n{i} = {text} # {dots} '\n" for i, text in enumerate(texts))
        self.write("in.toml", f"[world]\narchetypes = []\n[metadata]\n{notes}all = [{'[1.5], ' * 300}]\n")
        self.assertEqual(self.root("in.toml"), self.root(self.write("none.flecs", "// Nothing")))

    def test_a_fault_in_an_escape_has_the_line_of_the_file(self):
        self.write("in.toml", "[world]\n\nresources.R = {'$json' = '[1,]'}\n")
        self.assertRegex(self.refusal("snapshot", "in.toml"), r"^in\.toml:3:")

    def test_one_table_serves_one_archetype(self):
        self.write("in.toml", manifest("id,A\n,1\n") + '[[world.archetypes]]\nsource = "embed://arch_0"\n')
        self.assertIn("an earlier archetype has the source embed://arch_0", self.refusal("snapshot", "in.toml"))

    def test_tables_that_would_share_a_name_are_ranked(self):
        tags = [letter * 48 + str(i) for letter in "aA" for i in range(1000)]
        script = "".join(f"{tag} {{}}\n_ {{ {tag} }}\n" for tag in tags)
        root = self.root(self.write("wide.flecs", script), "-o", "wide.toml")
        names = tomllib.loads(self.text("wide.toml"))["world"]["embed"]
        ranked = {"a" * 48, *(f"{'a' * 48}_{rank}" for rank in range(2, 2001))}
        self.assertLessEqual(ranked, {name.lower() for name in names})
        self.assertEqual(self.root("wide.toml"), root)


if __name__ == "__main__":
    unittest.main()
