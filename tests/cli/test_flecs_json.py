"""Flecs's JSON as a source. The files are written here, in the shapes that Flecs gives them."""

import json
import unittest

from harness import CommandTest

TYPES = "struct Position(x: f32, y: f32)\nLikes {}\n"
OUTLINE = {"Position": {"x": ["float"], "y": ["float"]}}


def entity(path, components=None, **rest):
    parent, _, name = path.rpartition(".")
    place = {"parent": parent, "name": name} if parent else {"name": name}
    return {**place, **rest, **({"components": components} if components else {})}


def at(x, y):
    return {"Position": {"x": x, "y": y}}


def struct(path, *members):
    listed = [{"name": name, "type": kind, "count": 0, "unit": "#0"} for name, kind in members]
    return entity(path, {"flecs.meta.struct": {"members": listed}, "flecs.meta.type": {"kind": "StructType"}})


POSITION = struct("Position", ("x", "flecs.meta.f32"), ("y", "flecs.meta.f32"))


class FlecsJsonTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("types.flecs", TYPES)

    def dump(self, *results, name="dump.json", **rest):
        return self.write(name, json.dumps({**rest, "results": results}))

    def assert_same(self, name, script, *words):
        self.assertEqual(self.output("diff", self.write("expected.flecs", script), name, *words), "")
        self.assertEqual(self.root(name, *words), self.root("expected.flecs", *words))

    def warned(self, *words):
        """The components of each entity, and the warnings."""
        run = self.run_cairn("show", "--json", *words)
        entities = json.loads(run.stdout)["entities"]
        return {each["path"]: each["components"] for each in entities}, run.stderr.decode()


class Types(FlecsJsonTest):
    def test_reflection_in_the_file_is_exact(self):
        name = self.dump(entity("ship", at(0.1000000015, 2)), POSITION, entity("Likes"))
        self.assert_same(name, TYPES + "ship { Position: {0.1, 2} }")

    def test_members_that_are_only_entities_go_by_their_offsets(self):
        def member(name, offset):
            return entity(f"Position.{name}", {"flecs.meta.member": {"type": "flecs.meta.f32", "offset": offset}})

        position = entity("Position", {"flecs.meta.struct": None, "flecs.meta.type": {"kind": "StructType"}})
        self.assert_same(self.dump(position, member("y", 4), member("x", 0), entity("Likes")), TYPES)

    def test_type_info_needs_no_warning(self):
        members = {
            "big": (["int"], "18446744073709551615", 2**64 - 1),
            "far": (["float", {"unit": "flecs.units.Length.Meters"}], "1e22", 1e22),
            "mood": (["enum", "Calm", "Cross"], "Cross", "Cross"),
            "sides": (["bitmask", "N", "S"], "S|N", ["N", "S"]),
            "two": (["array", ["bool"], 2], [True, False], [True, False]),
            "friends": (["vector", ["entity"]], ["ship", "#0"], ["ship", None]),
            "prices": (["map", ["int"], ["text"]], {"3": "a"}, [[3, "a"]]),
            "letter": (["text"], 0, 0),
        }
        outline, written, read = ({name: each[i] for name, each in members.items()} for i in range(3))
        self.dump(entity("ship", {"All": written}), type_info={"All": outline})
        self.assertEqual(self.warned("dump.json"), ({"ship": {"All": read}}, ""))

    def test_with_gives_the_types_that_the_file_lacks_or_agrees_with(self):
        self.write("types.flecs", TYPES + "Position { x { (Merge, Counter) } }\n")
        ship = entity("ship", at(1, 2))
        for results, rest in (([], {}), ([], {"type_info": OUTLINE}), ([POSITION, entity("Likes")], {})):
            self.assert_same(self.dump(ship, *results, **rest), "ship { Position: {1, 2} }", "--with", "types.flecs")

    def test_the_file_overrules_a_type_that_differs(self):
        self.dump(entity("ship", {"Position": {"z": 1}}), type_info={"Position": {"z": ["int"]}})
        found, warnings = self.warned("dump.json", "--with", "types.flecs")
        self.assertEqual(found["ship"], {"Position": {"z": 1}})
        self.assertIn("component Position: the file describes this type otherwise", warnings)

    def test_a_with_file_may_be_the_whole_scene(self):
        self.write("scene.flecs", TYPES + "ship { Position: {0, 0} }")
        self.dump(entity("ship", at(1, 2)))
        self.assertEqual(self.warned("dump.json", "--with", "scene.flecs"), ({"ship": at(1, 2)}, ""))

    def test_the_rest_are_inferred_alike_for_whole_and_other_numbers(self):
        self.dump(entity("a", at(1, 2)), entity("b", {"Raw": None}), name="before.json")
        self.dump(entity("a", at(1.5, 2)), entity("b", {"Raw": None, **at("NaN", 0)}))
        _, warnings = self.warned("dump.json")
        self.assertIn("dump.json: component Position: no type is given, so it is inferred as {x: f64, y: f64}", warnings)
        self.assertIn("component Raw: the file has no values for it, so it is read as a tag", warnings)
        changes = json.loads(self.run_cairn("diff", "--json", "before.json", "dump.json", status=1).stdout)
        self.assertEqual([change["path"] for change in changes], ["a", "b"])

    def test_a_char_past_ascii(self):
        self.dump(entity("a", {"flecs.meta.char": "?"}))
        self.write("dump.json", self.read("dump.json").replace(b"?", b"\xfb"))
        self.assertEqual(self.warned("dump.json"), ({"a": {"flecs.meta.char": -5}}, ""))


class Entities(FlecsJsonTest):
    def test_machinery_and_bookkeeping_are_left_out(self):
        name = self.dump(
            entity("flecs", tags=["flecs.core.Module"]),
            entity("flecs.core.Unheard"),
            entity("Move", {"(flecs.core.Poly,flecs.system.System)": None}),
            entity("Move.#4"),
            entity("sea"),
            entity(
                "sea.ship",
                {"(flecs.core.Identifier,flecs.core.Name)": {"value": "ship"}, "flecs.core.Parent": {"value": "sea"}},
                pairs={"flecs.core.ChildOf": "sea", "flecs.core.ParentDepth": "@1"},
                tags=["flecs.core.Disabled"],
            ),
        )
        self.assert_same(name, "sea { ship { Disabled } }")

    def test_ids_do_not_depend_on_flecs_numbers(self):
        for first, second in ((5, 6), (900, 20)):
            twins = [entity(f"#{number}", at(1, 1), id=number) for number in (first, second)]
            self.assert_same(self.dump(*twins), "_ { Position: {1, 1} }\n" * 2, "--with", "types.flecs")

    def test_a_stated_id(self):
        stated = "0123456789abcdef" * 2
        self.assert_same(self.dump(entity("#7", {"sync.Id": stated})), f'_ {{ sync.Id: "{stated}" }}')

    def test_children_are_in_the_order_of_creation(self):
        fleet = entity("fleet", id=3, tags=["flecs.core.OrderedChildren"])
        name = self.dump(entity("fleet.a", id=9), fleet, entity("fleet.b", id=4))
        self.assert_same(name, "fleet { OrderedChildren\n b {}\n a {} }")

    def test_names_with_dots_and_commas(self):
        pairs = {"(a,b,c\\.d)": {"x": 1, "y": 2}}
        self.dump({"name": "c.d"}, struct("a,b", ("x", "flecs.meta.i8"), ("y", "flecs.meta.i8")), entity("e", pairs))
        self.assertEqual(self.warned("dump.json"), ({"c.d": {}, "e": {"(a,b,c.d)": {"x": 1, "y": 2}}}, ""))

    def test_short_names(self):
        self.dump(
            entity("parts"),
            entity("parts.Hull", tags=["Prefab"], doc={"label": "The hull"}),
            entity("ship", pairs={"IsA": "The hull"}),
        )
        run = self.run_cairn("snapshot", "dump.json")
        self.assertIn(b"without full_paths", run.stderr)
        self.write("expected.flecs", "parts {\n@name The hull\nprefab Hull {}\n}\nship : parts.Hull {}")
        self.assertEqual(run.stdout.decode().strip(), self.root("expected.flecs"))

    def test_a_type_of_ones_own_may_be_named_as_one_of_flecs_is(self):
        self.dump(entity("a", {"Mass": {"kg": 1}}), type_info={"Mass": {"kg": ["int"]}})
        self.assertEqual(self.warned("dump.json"), ({"a": {"Mass": {"kg": 1}}}, ""))


class Shapes(FlecsJsonTest):
    def test_one_entity_with_what_it_inherits(self):
        record = entity("ship", pairs={"flecs.core.IsA": "Boat"}, inherited={"Boat": {"components": at(1, 2)}})
        self.write("ship", json.dumps({"type_info": OUTLINE, **record}))
        document = json.loads(self.run_cairn("snapshot", "ship", "-o", "-", "--format", "json").stdout)
        [boat] = [each for each in document["entities"] if each["path"] == "Boat"]
        self.assertEqual((boat["role"], boat["components"][0][1]), ("definition", {"x": 1, "y": 2}))

    def test_the_fields_of_a_query(self):
        infos = [{"id": "Position", "type": "Position"}, {"id": "(Likes,*)"}, {"id": "Likes", "optional": True}]

        def result(target, is_set, source=0):
            ids = [0, ["Likes", target], 0]
            values = [{"x": 1, "y": 2}, 0, 0]
            return {"ids": ids, "is_set": [True, True, is_set], "sources": [source, 0, 0], "values": values}

        rows = (entity("a", fields=result("a", False)), entity("a", fields=result("b", False)), entity("b", fields=result("a", True, "c")))
        script = "a {}\nb { (Likes, a); Likes }\nc { Position: {1, 2} }\na { Position: {1, 2}; (Likes, a); (Likes, b) }"
        self.assert_same(self.dump(*rows, field_info=infos), script, "--with", "types.flecs")

    def test_fields_that_nothing_names(self):
        row = entity("a", fields={"values": [{"x": 1, "y": 2}]})
        self.assertEqual(self.warned(self.dump(row, type_info=OUTLINE)), ({"a": at(1, 2)}, ""))
        for words, label in (((), "field0"), (("--with", "types.flecs"), "Position")):
            found, warnings = self.warned(self.dump(row), *words)
            self.assertEqual(found, {"a": {label: {"x": 1, "y": 2}}})
            self.assertIn(f"without field_info, so its field 0 is read as {label}", warnings)

    def test_files_as_people_save_them(self):
        world = {"type_info": OUTLINE, "results": [entity("sea"), entity("sea.skål", at(1, 2), id=7)]}
        expected = self.root(self.write("plain.json", json.dumps(world)))
        text = json.dumps(world, indent="\t", sort_keys=True, ensure_ascii=False).replace("\n", "\r\n")
        for encoding in ("utf-8", "utf-8-sig", "utf-16"):
            self.assertEqual(self.root("-", input=text.encode(encoding)), expected)

    def test_it_is_a_source_of_the_other_commands(self):
        names = [self.dump(POSITION, entity("a", at(*xy)), name=f"{i}.json") for i, xy in enumerate(((0, 0), (1, 0), (0, 2)))]
        self.output("merge", *names, "-o", "merged.car")
        self.assert_same("merged.car", "struct Position(x: f32, y: f32)\na { Position: {1, 2} }")
        self.assertEqual(self.output("check", names[0]), "")
        self.assertEqual(self.output("compare", names[0], "types.flecs"), "")
        self.output("diff", *names[:2], "-o", "edit.patch", status=1)
        self.assertEqual(self.output("apply", names[2], "edit.patch").strip(), self.root("merged.car"))
        self.assertEqual(self.root(names[0], "--format", "flecs-json", "-o", "out.car"), self.root("out.car"))


class BadInput(FlecsJsonTest):
    def test_it_is_refused_with_its_place(self):
        chain = [struct(f"T{i}", ("inner", f"T{i + 1}")) for i in range(99)]
        for results, message in (
            ([entity("a", at("far", 0))], "entity a, component Position, member x: expected a number"),
            ([entity("a", {"Position": {"xx": 1}})], "unknown member 'xx'"),
            ([entity("a"), entity("b", tags="Likes")], "entity b: 'tags': expected a list"),
            ([entity("a"), {"tags": []}], "result 2: an entity has no 'name'"),
            ([entity("#1.#2"), entity("#2.#1")], "is its own ancestor"),
            ([entity("a.#1"), entity("b.#1")], "#1 has two parents"),
            ([entity("a", tags=["b..c"])], "the path 'b..c'"),
            ([entity("a." * 2000 + "b")], "deeper than the limit of 1024"),
            (chain, "nested more than 32 deep"),
            ([{"ids": [["Position"]], "entities": ["a"]}], "the JSON of Flecs 3"),
        ):
            with self.subTest(message):
                printed = self.refusal("show", self.dump(*results), "--with", "types.flecs")
                self.assertTrue(printed.startswith("dump.json:1: "), printed)
                self.assertIn(message, printed)

    def test_what_is_no_world(self):
        for text, message in {
            '{"error": "entity not found"}': "Flecs answered with an error: entity not found",
            '{"results": [{"name": "a"}, {"na': "dump.json:1:",
            '{"x": 1}': "neither 'results' nor 'name'",
        }.items():
            self.assertIn(message, self.refusal("show", self.write("dump.json", text), "--format", "flecs-json"))


if __name__ == "__main__":
    unittest.main()
