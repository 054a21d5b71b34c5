"""cairn merge, conflicts, resolve and carry."""

import json
import unittest

from harness import FORMATS, CommandTest

TYPES = """\
struct Position(x: f32, y: f32)
struct Purse(coins: i32)
Purse { coins { (Merge, Counter) } }
struct Title(text: string)
Title { text { (Merge, Text) } }
"""


def ship(x=1, y=2, coins=10, text="The ship", more=""):
    parts = f'Position: {{{x}, {y}}}\n  Purse: {{{coins}}}\n  Title: {{"{text}"}}'
    return f"ship {{\n  {parts}\n}}\n{more}"


class MergeTest(CommandTest):
    def sides(self, *scripts):
        names = ("base.flecs", "ours.flecs", "theirs.flecs")
        return [self.write(name, TYPES + script) for name, script in zip(names, scripts)]

    def root_of(self, script):
        return self.root(self.write("expected.flecs", TYPES + script))

    def conflicts(self, name):
        return json.loads(self.output("conflicts", name, "--json", status=1))


class Merge(MergeTest):
    def test_any_formats_merge_into_any(self):
        sides = self.sides(
            ship(), ship(x=5, coins=15, text="The red ship"), ship(y=7, coins=8, text="The ship!")
        )
        expected = self.root_of(ship(x=5, y=7, coins=13, text="The red ship!"))
        formats = (*FORMATS, "flecs")
        for turn, merged in enumerate(formats):
            with self.subTest(merged):
                files = [f"{i}.{formats[(turn + i + 1) % len(formats)]}" for i in range(3)]
                for side, file in zip(sides, files):
                    self.root(side, "-o", file)
                printed = self.output("merge", *files, "-o", f"merged.{merged}")
                self.assertEqual(printed.strip(), expected)
                self.assertEqual(self.root(f"merged.{merged}"), expected)

    def test_conflicts_are_told_and_kept_in_a_file_that_loads(self):
        base, ours, theirs = self.sides(ship(), ship(x=5), ship(x=6, y=7))
        for name in ("merged.json", "merged.flecs"):
            run = self.run_cairn("merge", base, ours, theirs, "-o", name, status=1)
            self.assertIn(b"conflict at ship: Position.x: ", run.stderr)
            self.assertEqual(self.root(name), run.stdout.decode().strip())
            [conflict] = self.conflicts(name)
            self.assertEqual((conflict["path"], conflict["field"]), ("ship", "Position.x"))
            self.assertEqual({conflict["live"], conflict["other"]}, {5, 6})
            self.assertIn(b"(live: ours)" if conflict["live"] == 5 else b"(live: theirs)", run.stderr)
        self.assertEqual(self.run_cairn("merge", base, theirs, ours, status=1).stdout, run.stdout)

    def test_derived_ids_are_those_of_the_script_with_both_edits(self):
        scripts = {
            "members": "_ { Position: {A, 9}; Purse: {B} }",
            "children": "_ { OrderedChildren; a { Position: {A, 9} }\n_ { Position: {9, B} }\n_ {}\n_ {} }",
            "copies": "prefab Hut { _ { Position: {A, 9}; Purse: {B} } }\nprefab Inn : Hut {}\na : Inn {}",
            "a rename": "levelA { a { Position: {3, 4} }\nif B > 1 { b {}\n_ { (a, b) } } }",
        }
        for name, script in scripts.items():
            with self.subTest(name):
                edits = ("11", "21", "12", "22")
                *sides, both = (script.replace("A", a).replace("B", b) for a, b in edits)
                self.assertEqual(self.output("merge", *self.sides(*sides)).strip(), self.root_of(both))

    def test_a_stated_id_stays_beside_derived_ones(self):
        script = '_ { sync.Id: {"%s"}; Position: {%%d, %%d} }\n_ { Purse: {%%d}; Title: {"%%s"} }' % ("ab" * 16)
        sides = self.sides(script % (1, 1, 1, "a"), script % (2, 1, 2, "a"), script % (1, 2, 1, "ab"))
        self.assertEqual(self.output("merge", *sides).strip(), self.root_of(script % (2, 2, 2, "ab")))

    def test_a_winner_decides_only_the_conflicts(self):
        sides = self.sides(ship(), ship(x=5, coins=11), ship(x=6, y=7))
        for winner, x in (("ours", 5), ("theirs", 6)):
            run = self.run_cairn("merge", *sides, "--winner", winner)
            self.assertEqual(run.stdout.decode().strip(), self.root_of(ship(x=x, y=7, coins=11)))
            self.assertIn(f"decided for {winner} at ship: Position.x", run.stderr.decode())

    def test_a_winner_has_its_way_in_a_cycle_and_with_a_name(self):
        a, b = "Position: {1, 2}", "Purse: {3}"
        cycle = (f"a {{ {a}\nb {{ {b} }} }}", f"b {{ {b}\na {{ {a} }} }}")
        name = (f"c {{ {a} }}\nb {{ {b} }}", f"a {{ {a} }}\nc {{ {b} }}")
        for scripts, wanted in ((cycle, ("a.b", "b.a")), (name, ("c.Position", "c.Purse"))):
            sides = self.sides(f"a {{ {a} }}\nb {{ {b} }}", *scripts)
            for winner, place in zip(("ours", "theirs"), wanted):
                self.run_cairn("merge", *sides, "--winner", winner, "-o", "out.car")
                entities = self.listing("out.car")["entities"]
                places = [f"{each['path']}.{part}" for each in entities for part in each.get("components", ())]
                self.assertTrue(any(found.startswith(place) for found in places), places)

    def test_rules_convert_the_side_that_has_the_old_type(self):
        self.write("base.flecs", "struct Health(hp: i32)\nhero { Health: {1} }")
        self.write("ours.flecs", "struct Health(hp: i32)\nhero { Health: {2} }")
        self.write("theirs.flecs", "struct Health(points: i32)\nhero { Health: {1} }")
        self.write("health.rules", "Health: rename hp to points\n")
        self.write("expected.flecs", "struct Health(points: i32)\nhero { Health: {2} }")
        words = ("merge", "base.flecs", "ours.flecs", "theirs.flecs", "--rules", "health.rules")
        self.assertEqual(self.output(*words).strip(), self.root("expected.flecs"))

    def test_an_error_leaves_the_output_alone(self):
        base, ours, theirs = self.sides(ship(), ship(x=5), "ship { Nonsense: {} }")
        self.write("out.json", "as it was")
        for words, message in {
            (base, ours, theirs, "-o", "out.json"): "theirs.flecs:6:",
            (base, ours, "gone.car", "-o", "out.json"): "cannot read gone.car",
            (base, ours, ours, "-o", "out.json", "--winner", "our"): "did you mean 'ours'?",
            (base, ours, base, "-o", ours): "Cairn did not write this script",
        }.items():
            with self.subTest(message):
                self.assertIn(message, self.refusal("merge", *words))
                self.assertEqual(self.read("out.json"), b"as it was")


class Resolve(MergeTest):
    def setUp(self):
        super().setUp()
        sides = self.sides(
            ship(more="raft { Position: {0, 0} }"),
            ship(x=5, y=5),
            ship(x=6, y=6, more="raft { Position: {9, 0} }"),
        )
        self.run_cairn("merge", *sides, "-o", "merged.car", status=1)
        self.listed = self.conflicts("merged.car")

    def test_the_list_has_both_values(self):
        places = [(each["number"], each["kind"], each["path"], each["field"]) for each in self.listed]
        self.assertEqual(
            places,
            [(1, "deleted", "raft", ""), (2, "value", "ship", "Position.x"), (3, "value", "ship", "Position.y")],
        )
        x = self.listed[1]
        self.assertIn(
            f"2 value ship:Position.x\n    live:  {x['live']}\n    other: {x['other']}\n",
            self.output("conflicts", "merged.car", status=1),
        )
        self.assertIn("Conflicts: see 'cairn conflicts'\n", self.output("show", "merged.car"))
        self.assertEqual(self.output("conflicts", "base.flecs"), "")
        self.assertEqual(self.output("conflicts", "base.flecs", "--json"), "[]\n")

    def test_all_at_once(self):
        for take, more in (("live", "raft { Position: {9, 0} }"), ("other", "")):
            expected = ship(x=self.listed[1][take], y=self.listed[2][take], more=more)
            run = self.run_cairn("resolve", "merged.car", "--take", take)
            self.assertEqual(run.stdout.decode().strip(), self.root_of(expected))
            self.assertIn(b"nothing is saved without -o", run.stderr)

    def test_by_number_entity_or_field(self):
        for names, left in {
            ("1", "3"): ["Position.x"],
            ("ship",): [""],
            ("ship:Position",): [""],
            ("ship:Position.y", "raft"): ["Position.x"],
        }.items():
            with self.subTest(names):
                self.run_cairn("resolve", "merged.car", *names, "--take=live", "-o", "left.car", status=1)
                self.assertEqual([each["field"] for each in self.conflicts("left.car")], left)

    def test_mistakes_are_named(self):
        for words, message in {
            (): "--take live or --take other",
            ("--take", "ours"): "it is live or other",
            ("4", "--take", "live"): "unknown conflict '4'",
            ("shp", "--take", "live"): "did you mean 'ship'?",
            ("ship:Pos", "--take", "live"): "unknown conflict",
        }.items():
            with self.subTest(message):
                self.assertIn(message, self.refusal("resolve", "merged.car", *words))


def pinned(name, number, body=""):
    return f'{name} {{\n  sync.Id: "{number:032x}"\n  {body}\n}}\n'


class Carry(MergeTest):
    def level(self, release, played=False):
        """The designers move, add and delete entities and prefab children in each release."""
        parts = [["lid", "lock"], ["lid", "hinge"], ["hinge", "label"]][release]
        children = "\n".join(f"{part} {{ Position: {{0, {len(part)}}} }}" for part in parts)
        chest = f"chest : Chest {{\n sync.Id: \"{1:032x}\"\n Purse: {{{0 if played else 50}}}\n}}\n"
        guard = pinned("guard", 2, f"Position: {{{8 if played else 1}, {release}}}")
        rooms = {"hall": [chest + guard, guard, ""], "vault": ["", chest, chest + guard]}
        script = f"prefab Chest {{\n{children}\n}}\n"
        script += "".join(f"{room} {{\n{held[release]}}}\n" for room, held in rooms.items())
        script += ["cellar {}\n", "tower {}\n", "tower { bell {} }\n"][release]
        return script + ("hero { Purse: {50} }\n" if played else "rat { Position: {3, 3} }\n")

    def test_a_save_survives_two_releases(self):
        self.root(self.write("played.flecs", TYPES + self.level(0, played=True)), "-o", "save.car")
        levels = [self.write(f"level{i}.flecs", TYPES + self.level(i)) for i in range(3)]
        for release in (1, 2):
            printed = self.output("carry", "save.car", *levels[release - 1 : release + 1], "-o", "save.car")
            self.root_of(self.level(release, played=True))
            self.assertEqual(self.output("diff", "save.car", "expected.flecs"), "")
            self.assertEqual(printed.strip(), self.root("save.car"))

    def test_what_is_moved_and_edited_at_once_needs_no_stated_id(self):
        def level(room, place, part, coins=50):
            held = f"chest : Chest {{ Position: {{{place}, {place}}}; Purse: {{{coins}}} }}"
            return f"prefab Chest {{\nlid {{}}\n{part} {{}}\n}}\nhall {{}}\n{room} {{\n{held}\n}}\n"

        old, save, new = self.sides(level("hall", 1, "lock"), level("hall", 1, "lock", 0), level("vault", 2, "hinge"))
        self.assertEqual(self.output("carry", save, old, new).strip(), self.root_of(level("vault", 2, "hinge", 0)))

    def test_namesakes_that_came_and_went_with_their_parents_are_strangers(self):
        old, save, new = self.sides(*(f"{name} {{ seat {{ Position: {{{x}, {y}}} }} }}" for name, x, y in (("car", 1, 1), ("car", 1, 2), ("boat", 3, 3))))
        self.assertIn(b"conflict at car.seat", self.run_cairn("carry", save, old, new, status=1).stderr)

    def test_the_caller_chooses_who_wins(self):
        old, save, new = self.sides(ship(more="raft {}"), ship(x=5, more="raft { Purse: {1} }"), ship(x=6, y=7))
        self.run_cairn("carry", save, old, new, status=1)
        for winner, expected in {
            "save": ship(x=5, y=7, more="raft { Purse: {1} }"),
            "level": ship(x=6, y=7),
        }.items():
            run = self.run_cairn("carry", save, old, new, "--winner", winner)
            self.assertEqual(run.stdout.decode().strip(), self.root_of(expected))

    def test_a_save_of_part_of_a_level(self):
        old, played, new = self.sides(ship(more="sea {}"), ship(x=5), ship(y=7, more="sea { Purse: {1} }"))
        self.root(played, "--root", "ship", "-o", "save.car")
        self.root_of(ship(x=5, y=7))
        printed = self.output("carry", "save.car", old, new, "--root", "ship")
        self.assertEqual(printed.strip(), self.root("expected.flecs", "--root", "ship"))


if __name__ == "__main__":
    unittest.main()
