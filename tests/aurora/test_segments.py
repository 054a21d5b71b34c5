"""Manifests that compose, and patches."""

import itertools
import tomllib
import unittest

from tables import TableTest, cells_of, manifest

TYPES = "struct Link(to: entity, weight: i32)\nStar {}\nLikes {}\n"
WORLD = """\
town { inn { Star }\n well { Link: {inn, 1} } }
wood { oak { Link: {town.inn, 2} } }
cave { bat { Link: {wood.oak, 3}\n (Likes, town.well) } }
town { inn { Link: {cave.bat, 4} } }
"""


def needing(*names):
    return f"[metadata.cairn]\nneeds = {list(names)}\n"


class Segments(TableTest):
    def setUp(self):
        super().setUp()
        self.types = ("--with", self.write("types.flecs", TYPES))
        self.world = self.root(self.write("world.flecs", WORLD), *self.types, "-o", "world.car")

    def split(self, **needs):
        for name in ("town", "wood", "cave"):
            more = ["--needs", needs[name]] if name in needs else []
            self.output(
                "export",
                "world.car",
                "--root",
                name,
                "--segment",
                name,
                *more,
                "-o",
                f"{name}.toml",
            )
        return ["town.toml", "wood.toml", "cave.toml"]

    def test_three_that_refer_to_each_other_load_in_any_order(self):
        for names in itertools.permutations(self.split(wood="town", cave="wood")):
            self.assertEqual(self.root(*names), self.world)
        self.assertEqual(self.output("check", *names), "")
        self.assertEqual(
            self.root("town.toml", self.write("nothing.flecs", "\n"), "wood.toml", "cave.toml"),
            self.world,
        )

    def test_three_from_another_program_refer_by_number(self):
        names = [
            self.write(f"{i}.toml", manifest(f"id,Link.to,Link.weight\n{i},{(i + 1) % 3},{i}\n"))
            for i in range(3)
        ]
        self.root(*names, *self.types, "-o", "all.toml")
        self.assertEqual(
            cells_of(self.text("all.toml")),
            {i: {"Link.to": (i + 1) % 3, "Link.weight": i} for i in range(3)},
        )
        self.assertRegex(
            self.refusal("show", *names[:2], *self.types), "^1.toml:.*dangling reference"
        )

    def test_a_number_that_two_have_means_the_one_that_is_needed(self):
        for name in ("a", "b"):
            self.write(f"{name}.toml", manifest(f"id,cairn.name\n1,{name}\n", name=name))
        user = manifest("id,cairn.name,Link.to\n2,user,1\n", name="user")
        words = ("a.toml", "b.toml", self.write("user.toml", user), *self.types)
        self.assertIn("both a.toml and b.toml", self.refusal("show", *words))
        self.write("user.toml", user + needing("b"))
        self.assertEqual(self.entities(*words)["user"]["components"]["Link"]["to"], "b")

    def test_a_missing_or_cyclic_dependency_is_named(self):
        self.split(wood="town")
        self.assertRegex(
            self.refusal("snapshot", "wood.toml", "cave.toml"),
            r"^wood\.toml:\d+:1: missing dependency: .* 'town'",
        )
        refusal = self.refusal("snapshot", *self.split(town="cave", wood="town", cave="wood"))
        self.assertIn("cyclic dependency: 'town' needs 'cave' needs 'wood' needs 'town'", refusal)

    def test_one_given_twice_is_refused(self):
        self.split()
        self.assertIn("duplicate id", self.refusal("snapshot", "wood.toml", "wood.toml"))

    def test_one_is_compared_and_patched_alone_and_keeps_its_heading(self):
        self.split(wood="town")
        self.output(
            "apply", "wood.toml", self.write("none.toml", manifest("id\n")), "-o", "out.toml"
        )
        self.assertEqual(self.output("diff", "wood.toml", "out.toml"), "")
        written = tomllib.loads(self.text("out.toml"))
        self.assertEqual(
            [written["world"]["name"], written["metadata"]["cairn"]["needs"]], ["wood", ["town"]]
        )


class Patches(TableTest):
    def setUp(self):
        super().setUp()
        self.root(self.write("world.flecs", TYPES + WORLD), "-o", "world.toml")

    def test_one_changes_only_the_rows_and_columns_that_it_holds(self):
        numbers = {
            cells["cairn.name"]: key for key, cells in cells_of(self.text("world.toml")).items()
        }
        tables = (
            f"id,Link.weight,Star\n{numbers['oak']},20,\n",
            f"id,Star\n{numbers['inn']},false\n",
        )
        self.output(
            "apply", "world.toml", self.write("edit.toml", manifest(*tables)), "-o", "out.car"
        )
        edits = {"wood.oak Link.weight": 20, "wood.oak Star": True, "town.inn Star": None}
        self.assertEqual(self.edits("world.toml", "out.car"), edits)

    def test_one_fits_a_world_from_another_program(self):
        self.write("base.toml", manifest("id,Spot.x,Spot.y\n1,1.0,2.0\n2,3.0,4.0\n", name="Base"))
        self.write("edit.toml", manifest("id,Spot.y\n2,9.5\n"))
        self.inferred("apply", "base.toml", "edit.toml", "-o", "out.toml")
        cells = {1: {"Spot.x": 1, "Spot.y": 2}, 2: {"Spot.x": 3, "Spot.y": 9.5}}
        self.assertEqual(cells_of(self.text("out.toml")), cells)

    def test_a_difference_is_written_as_one(self):
        edited = WORLD.replace("inn, 2}", "inn, 7}").replace("(Likes, town.well)", "") + "hut {}"
        root = self.root(self.write("new.flecs", TYPES + edited))
        for name, *more in (["edit.toml"], ["edit.json", "--format=aurora-json"]):
            self.output("diff", "world.toml", "new.flecs", "-o", name, *more, status=1)
            self.assertEqual(self.output("apply", "world.flecs", name).strip(), root)
            self.assertEqual(self.root("world.toml", name), root)
        rows = sorted(cells_of(self.text("edit.toml")).values(), key=list)
        self.assertEqual(rows, [{"(Likes)": []}, {"Link.weight": 7}, {"cairn.name": "hut"}])

    def test_one_is_refused_by_a_world_that_lacks_its_entities(self):
        self.write("new.flecs", TYPES + WORLD.replace("inn, 2}", "inn, 7}"))
        self.output("diff", "world.toml", "new.flecs", "-o", "edit.toml", status=1)
        refusal = self.refusal("apply", self.write("other.flecs", TYPES), "edit.toml")
        self.assertRegex(refusal, "^edit.toml:.*row 2.* an entity that the world does not have")

    def test_a_changed_layout_needs_a_binary_patch(self):
        self.write("new.flecs", TYPES.replace("i32", "i64") + WORLD)
        run = self.run_cairn("diff", "world.toml", "new.flecs", "-o", "edit.toml", status=2)
        self.assertRegex(run.stderr.decode(), "Link.*its layout has changed")
        self.assertFalse((self.folder / "edit.toml").exists())


if __name__ == "__main__":
    unittest.main()
