"""Sheets, as designers edit them and as spreadsheet programs save them."""

import csv
import re
import unittest

import awkward
from tables import TableTest, csv_of, rows_of

SCENE = """\
vector Words(type: string)
struct Spot(x: f32, y: f32)
struct Unit(hits: {i32, range: {0, 100}}, speed: f64, flies: bool, lore: string, foe: entity)
struct Loot(gold: {i32, range: {0, 100}}, items: Words)
Unit { lore { (Merge, Text) } }
Loot {
  gold { (Merge, Counter) }
  items { (Merge, AddWins) }
}
Boss {}
camp {
  orc { Unit: {30, 1.5, false, "big and green"}\n Spot: {1, 2}\n Loot: {10, ["axe"]} }
  bat { Unit: {5, 12.25, true, "small", orc}\n Boss }
  rock { Spot: {3, 4} }
}
"""


class SheetTest(TableTest):
    def setUp(self):
        super().setUp()
        self.scene = self.root(self.write("scene.flecs", SCENE), "-o", "scene.car")
        self.export()

    def export(self, *more):
        self.output("export", "scene.car", "-o", "sheet.csv", *more)
        self.header, *rows = rows_of(self.text("sheet.csv"))
        self.rows = {row[1]: dict(zip(self.header, row)) for row in rows}

    def table(self):
        header = list({name: 0 for row in self.rows.values() for name in row})
        return [header, *([row.get(name, "") for name in header] for row in self.rows.values())]

    def save(self):
        return self.write("sheet.csv", csv_of(self.table()))

    def applied(self, source="scene.car"):
        """What the sheet changes in the source."""
        self.output("apply", source, self.save(), "-o", "out.car")
        return self.edits(source, "out.car")


class Editing(SheetTest):
    def test_the_diff_is_exactly_the_edited_cells(self):
        self.assertEqual(self.root("scene.car", "sheet.csv"), self.scene)
        self.rows["camp.orc"].update({"Unit.hits": "31", "Unit.foe": "camp.bat", "Boss": "TRUE"})
        self.rows["camp.bat"].update({"Unit.lore": "007", "Boss": "", "Spot.x": "5"})
        self.rows["camp.rock"].update({"Spot.x": "", "Spot.y": ""})
        edits = self.applied()
        self.assertEqual(edits, self.edits("scene.car", "sheet.csv"))
        self.assertEqual(
            edits,
            {
                "camp.orc Unit.hits": 31,
                "camp.orc Unit.foe": "camp.bat",
                "camp.orc Boss": True,
                "camp.bat Unit.lore": "007",
                "camp.bat Boss": None,
                "camp.bat Spot": {"x": 5, "y": 0},
                "camp.rock Spot": None,
            },
        )

    def test_chosen_columns_span_archetypes(self):
        self.export("--column", "Unit.hits", "--column", "Spot")
        self.assertEqual(self.header, ["id", "path", "Unit.hits", "Spot.x", "Spot.y", "cairn.base"])
        self.assertEqual(list(self.rows), ["camp.bat", "camp.orc", "camp.rock"])
        self.rows["camp.bat"]["Unit.hits"] = "6"
        del self.rows["camp.orc"]
        self.assertEqual(self.applied(), {"camp.bat Unit.hits": 6})

    def test_paths_rename_and_move_and_a_column_deletes(self):
        self.rows["camp.orc"]["path"] = "camp.ogre"
        self.rows["camp.bat"]["path"] = "bat"
        self.rows["camp.rock"]["cairn.delete"] = "TRUE"
        self.assertEqual(
            self.applied(), {"camp.ogre": "renamed", "bat": "moved", "camp.rock": "removed"}
        )

    def test_a_row_without_an_id_is_the_same_new_entity_each_time(self):
        self.rows.update(
            a={"path": "camp.imp", "Unit.hits": "2"}, b={"Spot.x": "7"}, c={"Spot.x": "7"}
        )
        root = self.root("scene.car", self.save(), "-o", "out.car")
        self.assertEqual(
            [change["kind"] for change in self.changes("scene.car", "out.car")], ["added"] * 3
        )
        self.rows = dict(reversed(self.rows.items()))
        self.assertEqual(self.root("scene.car", self.save()), root)
        self.assertEqual(self.root("out.car", "sheet.csv"), root)

    def test_each_form_gives_the_same_world(self):
        self.rows["camp.orc"].update({"Unit.speed": "2.75", "Unit.flies": "true"})
        self.rows["new"] = {"Spot.x": "0.5", "Unit.flies": "true"}
        root = self.root("scene.car", self.save())
        self.assertNotEqual(root, self.scene)
        table = self.table()
        header, *rows = table
        commas = [[re.sub(r"^(\d+)\.(\d+)$", r"\1,\2", cell) for cell in row] for row in table]
        blank = [""] * len(header)
        for name, contents in {
            "byte order mark": csv_of(table).encode("utf-8-sig"),
            "CRLF": csv_of(table, lineterminator="\r\n"),
            "CR": csv_of(table, lineterminator="\r"),
            "UTF-16 with tabs": csv_of(table, delimiter="\t").encode("utf-16"),
            "semicolons": csv_of(table, delimiter=";"),
            "decimal commas": csv_of(commas, delimiter=";"),
            "decimal commas in quotes": csv_of(commas),
            "quotes": csv_of(table, quoting=csv.QUOTE_ALL),
            "columns reordered": csv_of([row[::-1] for row in table]),
            "rows sorted": csv_of([header, *sorted(rows)]),
            "upper case": csv_of([[name.upper() for name in header], *rows]),
            "lower case": csv_of([[name.lower() for name in header], *rows]),
            "TRUE": csv_of(table).replace(",true", ",TRUE").replace(",false", ",FALSE"),
            "empty rows": csv_of([blank, header, [], *rows, blank]),
            "title": csv_of([["Units {draft}, by level"], [], *table]),
            "title with an id": csv_of([["Level", "ID", "4"], ["Path", "a/b"], *table]),
            "title that is a key": "ID\n" + csv_of(table, delimiter=";"),
            "Russian": csv_of(table).replace(",true", ",ИСТИНА").replace(",false", ",ЛОЖЬ"),
            "notes": csv_of([[*row, "// why" if row is header else "x"] for row in table]),
            "no last newline": csv_of(table)[:-1],
        }.items():
            with self.subTest(name):
                self.assertEqual(self.root("scene.car", self.write("saved.csv", contents)), root)

    def test_thousands_may_be_grouped(self):
        for cell in ("-1,234,567.5", "-1.234.567,5", "-1\u00a0234\u00a0567,5", "-1'234'567.5"):
            self.rows["camp.orc"]["Unit.speed"] = cell
            self.assertEqual(self.applied(), {"camp.orc Unit.speed": -1234567.5})

    def test_an_integer_is_grouped_by_the_mark_that_fractions_lack(self):
        self.write("big.flecs", "struct Sum(n: i64, f: f32)\na { Sum: {} }")
        for separator, n, f, expected in [
            (",", "1,234", "0.5", 1234),
            (";", "1.000", "0,5", 1000),
            (";", "2,000", "0,5", 2),
            (";", "2,000", "0", None),
            (",", "2.000", "0", None),
        ]:
            rows = [["path", "Sum.n", "Sum.f"], ["a", n, f]]
            words = ("big.flecs", self.write("edit.csv", csv_of(rows, delimiter=separator)))
            if expected:
                self.assertEqual(self.edits(*words)["a Sum.n"], expected)
            else:
                self.assertIn("is ambiguous", self.refusal("diff", *words))

    def test_a_numeral_may_be_dressed_as_locales_and_typing_leave_it(self):
        for cell in ("\u22127.5", "“-7.5”", "«\u00a0-7.5\u00a0»", "'-7.5"):
            self.rows["camp.orc"]["Unit.speed"] = cell
            self.assertEqual(self.applied(), {"camp.orc Unit.speed": -7.5})

    def test_a_word_removes_a_component_whose_only_cell_may_be_empty(self):
        note = 'struct Note(text: string)\na { Note: {"x"} }\nb { Note: {"cairn.remove"} }'
        self.root(self.write("scene.flecs", note), "-o", "scene.car")
        self.export()
        self.rows["a"]["Note.text"] = "cairn.remove"
        self.assertEqual(self.applied(), {"a Note": None})

    def test_many_equal_rows_are_as_many_entities_in_any_order(self):
        rows = [["", str(i % 2)] for i in range(600)]
        mixed = self.write("mixed.csv", csv_of([["id", "Spot.x"], *rows]))
        apart = self.write("apart.csv", csv_of([["id", "Spot.x"], *sorted(rows)]))
        self.assertEqual(self.root("scene.car", mixed), self.root("scene.car", apart))
        self.assertEqual(len(self.changes("scene.car", mixed)), len(rows))

    def test_types_named_id_and_path_keep_their_names(self):
        types = "struct Id(n: i32)\nstruct Path(n: i32)\na { Id: {1}\n Path: {2} }"
        root = self.root(self.write("scene.flecs", types), "-o", "scene.car")
        self.export()
        self.assertEqual(self.header, ["id", "path", "Id.n", "Path.n", "cairn.base"])
        self.assertEqual(self.root("scene.car", "sheet.csv"), root)

    def test_each_separator_is_written(self):
        for out, more, sample in [
            ("a.csv", ["--separator=;"], ";12,25;"),
            ("a.tsv", [], "\t12.25\t"),
        ]:
            self.output("export", "scene.car", "-o", out, *more)
            self.assertIn(sample, self.text(out))
            self.assertEqual(self.root("scene.car", "-", input=self.read(out)), self.scene)

    def test_a_fault_names_its_cell_and_cause(self):
        row = list(self.rows).index("camp.orc") + 2
        for column, cell, cause in [
            ("Unit.speed", "1,234", "may be a decimal mark or may group thousands"),
            ("Unit.speed", "1,23.5", "expected a number"),
            ("Unit.speed", "1.2.3", "expected a number"),
            ("Unit.hits", "3000000000", "out of range"),
            ("Unit.hits", "101", "breaks the rule max = 100"),
            ("Unit.hits", "1.23457E+11", "has been rounded"),
            ("Unit.hits", "", "the cell is empty"),
            ("Unit.foe", "camp.bta", "did you mean 'bat'?"),
            ("id", self.rows["camp.bat"]["id"], "duplicate id"),
            ("cairn.base", self.rows["camp.bat"]["cairn.base"], "belongs to another row"),
        ]:
            with self.subTest(column=column, cell=cell):
                self.export()
                self.rows["camp.orc"][column] = cell
                refusal = self.refusal("apply", "scene.car", self.save(), "-o", "scene.car")
                self.assertRegex(refusal, f"^sheet.csv:{row}:.*row {row}, column '{column}'")
                self.assertIn(cause, refusal)
        self.assertEqual(self.root("scene.car"), self.scene)

    def test_a_mark_before_three_digits_follows_the_rest_of_the_file(self):
        for separator, x, y, expected in [
            (";", "1,234", "2", 1.234),
            (";", "1.234", "2.5", 1.234),
            (",", "1.234", "2", 1.234),
            ("\t", "1,234", "2,5", 1.234),
            (";", "1.234", "2", None),
            (";", "1.234", "2,5", None),
            ("\t", "1,234", "2", None),
        ]:
            rows = [["path", "Unit.speed", "Spot.y"], ["camp.orc", x, y]]
            words = ("scene.car", self.write("edit.csv", csv_of(rows, delimiter=separator)))
            if expected:
                self.assertEqual(self.edits(*words)["camp.orc Unit.speed"], expected)
            else:
                self.assertIn("is ambiguous", self.refusal("diff", *words))

    def test_a_sheet_needs_its_world(self):
        self.assertIn(
            "needs the world that it was exported from", self.refusal("show", "sheet.csv")
        )

    def test_no_cell_is_one_that_a_spreadsheet_would_change(self):
        root = self.root(self.write("awkward.flecs", awkward.SCRIPT), "-o", "scene.car")
        self.export()
        for i, text in enumerate(awkward.TEXTS):
            self.assertRegex(self.rows[f"t{i}"]["Note.text"], '^(".*"|[a-z][^0-9]*)$', text)
        self.assertEqual(self.rows["n0"]["Sums.big"], '"18446744073709551615"')
        self.assertEqual(self.rows["n0"]["Sums.fine"], '"0.30000000000000004"')
        self.assertEqual(self.rows["n0"]["Sums.rough"], "0.1")
        self.assertEqual(self.rows["n2"]["Sums.low"], '"-123456789012"')
        for row in self.rows.values():
            row["id"] = row["cairn.base"] = ""
        types = self.write("types.flecs", awkward.SCRIPT[: awkward.SCRIPT.index("t0")])
        self.assertEqual(self.root(types, self.save()), root)


class Stale(SheetTest):
    def later(self, edit):
        self.root("scene.car", self.write("edit.flecs", edit), "-o", "later.car")
        return "later.car"

    def test_a_colleagues_newer_values_stay(self):
        later = self.later("camp { orc { Unit: {hits: 40} }\n rock { Boss }\n imp {} }")
        self.rows["camp.orc"]["Unit.speed"] = "2"
        self.assertEqual(self.applied(later), {"camp.orc Unit.speed": 2})

    def test_an_edit_follows_an_entity_that_was_renamed(self):
        self.rows["camp.orc"]["path"] = "camp.ogre"
        self.output("apply", "scene.car", self.save(), "-o", "later.car")
        self.export()
        self.rows["camp.orc"]["Unit.hits"] = "1"
        self.assertEqual(self.applied("later.car"), {"camp.ogre Unit.hits": 1})

    def test_edits_of_one_cell_merge_by_its_rule(self):
        later = self.later(
            'camp { orc { Unit: {lore: "very big and green"}\n Loot: {15, ["axe", "cup"]} } }'
        )
        self.rows["camp.orc"].update(
            {"Unit.lore": "big and grey", "Loot.gold": "12", "Loot.items": '["bow"]'}
        )
        run = self.run_cairn("apply", later, self.save(), "-o", "out.car")
        self.assertIn(b"'Loot.gold': the world has changed this too, so '12' is", run.stderr)
        self.assertEqual(run.stderr.count(b" is merged to "), 3)
        orc = self.entities("out.car")["camp.orc"]["components"]
        self.assertEqual(orc["Unit"]["lore"], "very big and grey")
        self.assertEqual(orc["Loot"], {"gold": 17, "items": ["cup", "bow"]})

    def test_a_conflict_keeps_the_worlds_value_and_the_rest_applies(self):
        later = self.later(
            "camp { orc { Unit: {hits: 40}\n Loot: {gold: 99} }\n rock { Spot: {x: 9} } }"
        )
        self.rows["camp.orc"].update({"Unit.hits": "50", "Unit.speed": "2", "Loot.gold": "20"})
        self.rows["camp.rock"]["cairn.delete"] = "true"
        run = self.run_cairn("apply", later, self.save(), "-o", "out.car", status=1)
        self.assertEqual(self.edits(later, "out.car"), {"camp.orc Unit.speed": 2})
        self.assertEqual(run.stderr.count(b"cairn: conflict at sheet.csv:"), 3)
        self.assertIn(
            b"column 'Unit.hits': the sheet has '50', but the world has had 40", run.stderr
        )
        self.assertIn(
            "'cairn apply' takes the other edits", self.refusal("snapshot", later, "sheet.csv")
        )

    def test_a_sheet_whose_only_edit_conflicts_differs(self):
        later = self.later("camp { orc { Unit: {hits: 40} } }")
        self.rows["camp.orc"]["Unit.hits"] = "cairn.remove"
        self.assertIn(b"conflict at", self.run_cairn("diff", later, self.save(), status=1).stderr)

    def test_a_deleted_entity_stays_deleted(self):
        self.rows["camp.rock"]["cairn.delete"] = "true"
        root = self.output("apply", "scene.car", self.save(), "-o", "later.car")
        self.export()
        self.assertEqual(self.output("apply", "later.car", "sheet.csv"), root)
        self.rows["camp.rock"]["Spot.x"] = "8"
        run = self.run_cairn("apply", "later.car", self.save(), status=1)
        self.assertEqual(run.stdout.decode(), root)
        self.assertIn(b"has been deleted", run.stderr)

    def test_a_sheet_that_lost_its_bases_warns(self):
        for row in self.rows.values():
            del row["cairn.base"]
        self.assertIn(b"newer ones too", self.run_cairn("apply", "scene.car", self.save()).stderr)


if __name__ == "__main__":
    unittest.main()
