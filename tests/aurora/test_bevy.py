"""Manifests in each shape that bevy_archive writes."""

import json
import re
import tomllib
import unittest

from tables import TableTest, cells_of, csv_of, manifest

EXAMPLE = """\
name = "MyWorld"

[world]
version = "0.1"

[[world.archetypes]]
name = "arch_0"
components = ["Position", "Velocity"]
storage = ["Table", "Table"]
source = "embed://arch_0"

[world.embed.arch_0]
format = "csv"
data = '''
id,Position.x,Position.y,Velocity.dx,Velocity.dy
0,1.0,2.0,0.1,-0.2
'''
"""

# What serde makes of a struct, a unit, a newtype, a vector, a tuple, an option and an enum.
ARCHETYPES = [
    {7: {"Place": {"x": 0.5, "y": -2.0}, "Boss": None, "Seed": {"n": 2**64 - 1}}},
    {
        1: {"ChildOf": 7, "Health": 9.5, "Label": "007", "Luck": None, "Mood": "Calm"},
        2: {"ChildOf": 1, "Health": 1.0, "Label": 'a,b\n"é"', "Luck": 4, "Mood": "Cross"},
    },
    {3: {"Bag": ["potion", ""], "Span": [1, 2], "Home": {"at": {"x": 1.0, "y": 2.0}, "name": ""}}},
]
RESOURCES = {"Config": {"name": "dawn", "step": 0.25}, "Score": 7}
TYPES = """\
struct Place(x: f32, y: f32)
struct Seed(n: u64)
struct Health(value: f32)
struct Label(value: string)
struct Luck(value: i32)
enum Mood { Calm, Cross }
vector Bag(type: string)
struct Span(first: i32, last: i32)
struct Home(at: Place, name: string)
struct Config(name: string, step: f64)
struct Score(value: u32)
Boss {}
"""


def as_csv(archetype):
    def spread(name, value):
        members = value.items() if isinstance(value, dict) else [(None, value)]
        return {f"{name}.{key}" if key else name: item for key, item in members}

    rows = [
        {"id": number, **{k: v for part in parts.items() for k, v in spread(*part).items()}}
        for number, parts in archetype.items()
    ]
    cells = [["" if value is None else json.dumps(value) for value in row.values()] for row in rows]
    return csv_of([list(rows[0]), *cells])


def as_json(archetype):
    names = list(next(iter(archetype.values())))
    return json.dumps(
        {
            "component_types": names,
            "storage_types": ["Table"] * len(names),
            "columns": [[parts[name] for parts in archetype.values()] for name in names],
            "entities": list(archetype),
        }
    )


def inline_toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{k} = {inline_toml(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(inline_toml, value)) + "]"
    return json.dumps(value)


class Shapes(TableTest):
    def shape(self, outer, inner, source):
        """Writes saves/world.OUTER. `source` is a URL, with {} for the table's name."""
        (self.folder / "saves/tables").mkdir(parents=True, exist_ok=True)
        world = {"version": "0.1", "archetypes": [], "embed": {}, "resources": RESOURCES}
        for i, archetype in enumerate(ARCHETYPES):
            data = {"csv": as_csv, "json": as_json}[inner](archetype)
            name = f"arch_{i}"
            spec = {"name": name, "components": list(next(iter(archetype.values())))}
            if source.startswith("embed"):
                world["embed"][name] = {"format": inner, "data": data}
            else:
                name = self.write(f"saves/tables/{name}.{inner}", data).split("/")[-1]
            spec["source"] = source.format(name)
            world["archetypes"].append({**spec, "storage": None} if outer == "json" else spec)
        if outer == "json":
            text = json.dumps({"metadata": None, "world": {**world, "name": None}}, indent=2)
        else:
            text = "[world]\n" + "".join(f"{k} = {inline_toml(v)}\n" for k, v in world.items())
        return self.write(f"saves/world.{outer}", text)

    def test_the_example_loads_with_given_or_inferred_types(self):
        self.write("example.toml", EXAMPLE)
        self.write(
            "types.flecs", "struct Position(x: f64, y: f64)\nstruct Velocity(dx: f64, dy: f64)"
        )
        values = {"Position": {"x": 1, "y": 2}, "Velocity": {"dx": 0.1, "dy": -0.2}}
        self.assertEqual(
            self.entities("example.toml", "--with=types.flecs")["#"]["components"], values
        )
        run = self.run_cairn("show", "--json", "example.toml")
        self.assertEqual([e["components"] for e in json.loads(run.stdout)["entities"]], [values])
        self.assertIn(b"Position, so it is inferred as {x: f64, y: f64}", run.stderr)

    def test_every_shape_gives_one_world(self):
        self.write("types.flecs", TYPES)
        sources = ["embed://{}", "file://tables/{}", "file://saves/tables/{}"]
        sources.append(f"file://{self.folder.resolve()}/saves/tables/{{}}")
        sources.append("file://.\\saves\\tables\\{}")
        roots = set()
        for outer in ("toml", "json"):
            for inner in ("csv", "json"):
                for source in sources:
                    with self.subTest(outer=outer, inner=inner, source=source):
                        name = self.shape(outer, inner, source)
                        typed = self.run_cairn("snapshot", name, "--with=types.flecs").stdout
                        roots.add((self.inferred("snapshot", name), typed))
        self.assertEqual(len(roots), 1)

    def test_what_is_written_again_has_the_same_cells_and_root(self):
        root = self.inferred("snapshot", self.shape("json", "json", "embed://{}"), "-o", "out.toml")
        self.assertEqual(self.output("snapshot", "out.toml"), root)
        self.assertEqual(
            cells_of(self.text("out.toml")), cells_of(manifest(*map(as_csv, ARCHETYPES)))
        )
        self.assertEqual(tomllib.loads(self.text("out.toml"))["world"]["resources"], RESOURCES)

    def test_the_programs_types_take_what_serde_spells(self):
        name = self.shape("toml", "csv", "embed://{}")
        run = self.run_cairn("show", "--json", name, "--with", self.write("types.flecs", TYPES))
        self.assertRegex(run.stderr.decode(), r"\A[^\n]*column 'Luck': .* take the default\n\Z")
        listing = json.loads(run.stdout)
        self.assertEqual(listing["singletons"], {**RESOURCES, "Score": {"value": 7}})
        by_depth = {entity["path"]: entity["components"] for entity in listing["entities"]}
        wrapped = {"Health": {"value": 1}, "Label": {"value": 'a,b\n"é"'}, "Luck": {"value": 4}}
        self.assertEqual(by_depth["#.#.#"], {**wrapped, "Mood": "Cross"})
        spans = [entity["components"].get("Span") for entity in listing["entities"]]
        self.assertIn({"first": 1, "last": 2}, spans)

    def test_an_enum_with_fields_keeps_each_variant(self):
        table = 'id,State.Walk,State,State.Hit\n1,"""Idle""","""Idle""","""Idle"""\n'
        table += '2,"{""speed"":1.5}",,\n3,,,3\n'
        self.inferred("snapshot", self.write("in.toml", manifest(table)), "-o", "out.toml")
        states = {key: cells["State"] for key, cells in cells_of(self.text("out.toml")).items()}
        self.assertEqual(states, {1: "Idle", 2: {"Walk": {"speed": 1.5}}, 3: {"Hit": 3}})

    def test_a_plain_string_needs_no_quotes(self):
        self.write("in.toml", manifest("id,Name\n1,Ada Byron\n2,[draft\n"))
        listing = json.loads(self.inferred("show", "--json", "in.toml"))
        names = {entity["components"]["Name"] for entity in listing["entities"]}
        self.assertEqual(names, {"Ada Byron", "[draft"})

    def test_components_named_id_and_path_keep_their_names(self):
        text = manifest("id,Id,Path\n1,77,a\n")
        root = self.inferred("snapshot", self.write("in.toml", text), "-o", "out.toml")
        self.assertEqual(cells_of(self.text("out.toml")), {1: {"Id": 77, "Path": "a"}})
        self.output("snapshot", "out.toml", "--format=aurora-json", "-o", "out.json")
        self.assertEqual(self.output("snapshot", "out.json"), root)

    def test_a_table_may_have_lost_all_its_rows(self):
        self.write("in.toml", manifest("id,Place.x\n"))
        self.assertEqual(json.loads(self.inferred("show", "--json", "in.toml"))["entities"], [])

    def test_each_wrapper_of_a_parent_makes_a_child(self):
        for header in ("ChildOf", "ChildOfWrapper", "ChildOf.parent"):
            self.write("in.toml", manifest(f"id,{header}\n1,2\n", "id\n2\n"))
            self.assertEqual(self.paths("in.toml"), ["#", "#.#"])

    def test_children_may_come_long_before_their_parents(self):
        def chain(count):
            rows = "".join(f"{i},{i + 1}\n" for i in range(1, count))
            return self.write("in.toml", manifest(f"id,ChildOf\n{rows}{count},\n"))

        self.assertEqual(max(map(len, self.paths(chain(200)))), len("#.") * 200 - 1)
        self.assertIn("#000000c8\n└─ #000000c7\n", self.output("show", "in.toml"))
        self.assertIn("column 'ChildOf'", self.refusal("show", chain(5000)))

    def test_a_label_that_is_nearly_a_type_gets_a_hint(self):
        self.write("in.toml", manifest("id,Plaec.x\n1,2\n"))
        run = self.run_cairn("show", "in.toml", "--with", self.write("types.flecs", TYPES))
        self.assertIn(b"inferred as {x: i64}; did you mean 'Place'?", run.stderr)

    def test_segments_must_agree_on_a_resource(self):
        for name, score in {"a": 1, "b": 1, "c": 2}.items():
            self.write(f"{name}.toml", manifest(name=name, more=f"[world.resources]\nN = {score}"))
        root = self.inferred("snapshot", "a.toml")
        self.assertEqual(self.inferred("snapshot", "a.toml", "b.toml"), root)
        run = self.run_cairn("snapshot", "a.toml", "c.toml", status=2)
        self.assertRegex(run.stderr.decode(), "c.toml:5:.*'N': a.toml gives it another value")

    def test_a_segment_that_cannot_stand_alone_names_what_it_needs(self):
        needs = '[metadata.cairn]\nneeds = ["a"]'
        self.write("in.toml", manifest("id,ChildOf\n2,1\n", more=needs))
        self.assertIn("the segment 'a' is needed", self.refusal("diff", "in.toml", "in.toml"))

    def test_storage_kinds_are_kept(self):
        text = EXAMPLE.replace('"Table"]', '"SparseSet"]')
        self.inferred("snapshot", self.write("in.toml", text), "-o", "out.toml")
        (archetype,) = tomllib.loads(self.text("out.toml"))["world"]["archetypes"]
        self.assertEqual(archetype["storage"], ["Table", "SparseSet"])
        self.assertRegex(self.text("out.toml"), re.compile('^name = "MyWorld"', re.MULTILINE))

    def test_other_formats_are_refused_by_name(self):
        for name in ("msgpack", "csv.msgpack", "parquet"):
            embedded = EXAMPLE.replace('"csv"', f'"{name}"')
            beside = EXAMPLE.replace("embed://arch_0", f"file://arch_0.{name}")
            for text in (embedded, beside):
                refusal = self.refusal("snapshot", self.write("in.toml", text))
                self.assertRegex(refusal, f"^in.toml:\\d+:1: 'arch_0.* in the format '{name}'")


if __name__ == "__main__":
    unittest.main()
