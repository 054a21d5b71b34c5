"""cairn show: the tree and the listing."""

import hashlib
import json
import unittest

from harness import FORMATS, CommandTest, cid_of, encode

FLEET = """\
struct Position(x: f32, y: f64)
struct Log(text: string, author: entity, count: u64, change: i8)
enum Alert { Green, Red }
Likes {}
prefab Ship {
  Position: {0.1, 100}
}
fleet {
  OrderedChildren
  zulu : Ship {
    (Likes, Ship)
    crew {}
  }
  alpha {
    Log: {"a\\"b", Likes, 4000000000, -5}
  }
}
"""

TREE = """\
Alert = enum {Green: 0, Red: 1}
Likes
Log = struct {text: string, author: entity, count: u64, change: i8}
Position = struct {x: f32, y: f64}
Ship  [Prefab]
  Position: {x: 0.1, y: 100}
fleet  [OrderedChildren]
├─ zulu : Ship  [(Likes, Ship)]
│  │ Position: {x: 0.1, y: 100}
│  └─ crew
└─ alpha
     Log: {text: "a\\"b", author: Likes, count: 4000000000, change: -5}
"""


class Show(CommandTest):
    def test_the_tree_has_types_parts_and_values(self):
        self.assertEqual(self.output("show", self.write("x.flecs", FLEET)), TREE)

    def test_the_listing_has_each_entity_but_no_type(self):
        entities = self.listing(self.write("x.flecs", FLEET))["entities"]
        by_path = {entity.pop("path"): entity for entity in entities}
        self.assertEqual(
            list(by_path), ["Likes", "Ship", "fleet", "fleet.zulu", "fleet.zulu.crew", "fleet.alpha"]
        )
        derived_id = hashlib.sha256(bytes(16) + b"n" + bytes(8) + b"fleet").hexdigest()[:32]
        self.assertEqual(by_path["fleet"]["id"], derived_id)
        self.assertEqual(by_path["fleet"]["tags"], ["flecs.core.OrderedChildren"])
        self.assertEqual(by_path["fleet"]["children"], ["zulu", "alpha"])
        self.assertEqual(by_path["fleet.zulu"]["isa"], ["Ship"])
        self.assertEqual(by_path["fleet.zulu"]["pairs"], [["Likes", "Ship"]])
        self.assertEqual(
            by_path["Ship"]["components"], {"Position": {"x": 0.10000000149011612, "y": 100}}
        )

    def test_a_snapshot_shows_as_its_script_does(self):
        self.write("x.flecs", FLEET)
        listing = self.output("show", "x.flecs", "--json")
        for extension in FORMATS:
            self.saved(extension, "x.flecs")
            self.assertEqual(self.output("show", f"site.{extension}"), TREE)
            self.assertEqual(self.output("show", f"site.{extension}", "--json"), listing)

    def test_the_order_of_creation_does_not_show(self):
        lines = ["b {}", "a {}", "_ { x {} }", "_ { y {} }"]
        self.assertEqual(
            self.listing(self.write("x.flecs", "\n".join(lines))),
            self.listing(self.write("y.flecs", "\n".join(reversed(lines)))),
        )

    def test_a_struct_without_members_is_a_tag_that_is_not_listed(self):
        self.write("x.flecs", "struct Q {}\nQ { c {} }\ne { Q }")
        self.saved("car", "x.flecs")
        for name in ("x.flecs", "site.car"):
            (entity,) = self.listing(name)["entities"]
            self.assertEqual([entity["path"], entity["tags"]], ["e", ["Q"]])

    def assert_shown(self, layout, value, shape, in_tree, in_listing):
        """Scripts cannot state every kind, so the layout and value are put into a document."""
        document = json.loads(self.saved("json", self.write("x.flecs", "vector V(u8)\ne { V }")))
        (entry,) = document["layouts"]
        entry["layout"] = {**layout, "type": entry["layout"]["type"]}
        entry["hash"] = {"/": cid_of(encode(entry["layout"]))}
        document["entities"][0]["layout"] = entry["hash"]
        document["entities"][1]["components"] = [[entry["hash"], value]]
        self.write("x.json", json.dumps(document))
        self.assertEqual(self.output("show", "x.json"), f"V = {shape}\ne\n  V: {in_tree}\n")
        self.assertEqual(self.listing("x.json")["entities"][0]["components"], {"V": in_listing})
        self.assertEqual(self.output("check", "x.json"), "")

    def test_a_union_shows_the_member_in_use(self):
        members = [
            {"name": "small", "layout": {"kind": "u8"}},
            {"name": "wide", "layout": {"kind": "f64"}},
        ]
        layout, shape = {"kind": "union", "members": members}, "union {small: u8, wide: f64}"
        self.assert_shown(layout, {"small": 7}, shape, "{small: 7}", {"small": 7})
        self.assert_shown(layout, {"wide": 0.1}, shape, "{wide: 0.1}", {"wide": 0.1})

    def test_an_option_is_a_list_of_none_or_one(self):
        for kind, value in (("u8", []), ("u8", [0]), ("i64", [-5]), ("string", ["a"])):
            layout = {"kind": "option", "element": {"kind": kind}}
            self.assert_shown(layout, value, f"option<{kind}>", json.dumps(value), value)

    def test_a_map_is_its_entries_in_order_of_their_text(self):
        for key, element in (("u8", "i64"), ("i64", "u8")):
            layout = {"kind": "map", "key": {"kind": key}, "element": {"kind": element}}
            shape, shown = f"map<{key}, {element}>", [[10, 2], [9, 1]]
            self.assert_shown(layout, [[9, 1], [10, 2]], shape, json.dumps(shown), shown)

    def test_any_value_shows_as_json(self):
        value = {"a": [1, -(2**63), 0.5, True, None], "bb": {}, "ccc": "x"}
        layout = {"kind": "vector", "element": {"kind": "any"}}
        stored, shown = [value, {"/": {"bytes": "Af8"}}], [value, "01ff"]
        self.assert_shown(layout, stored, "vector<any>", json.dumps(shown), shown)

    def test_half_floats_show_their_exact_values(self):
        special = ["NaN", "-Infinity", "-0"]
        for kind, values, in_tree in (
            ("f16", [-1.5, 65504, 2**-24], "[-1.5, 65504, 5.9604645e-08, nan, -inf, -0]"),
            ("bf16", [-1.5, 65536, 2**-7], "[-1.5, 65536, 0.0078125, nan, -inf, -0]"),
        ):
            layout = {"kind": "vector", "element": {"kind": kind}}
            listed = [*values, "nan", "-inf", 0]
            self.assert_shown(layout, values + special, f"vector<{kind}>", in_tree, listed)

    def test_control_characters_are_escaped(self):
        self.write("x.flecs", 'struct T(s: string)\n"a\033[2J" { T: {"\u009b\u202e\\n"} }\n')
        tree = self.output("show", "x.flecs")
        self.assertIn('a\\u001b[2J\n  T: {s: "\\u009b\\u202e\\n"}\n', tree)
        (entity,) = self.listing("x.flecs")["entities"]
        self.assertEqual(entity["path"], "a\033[2J")
        self.assertEqual(entity["components"], {"T": {"s": "\u009b\u202e\n"}})
        changes = self.output("diff", "site.flecs", "x.flecs", status=1)
        self.assertIn("a\\u001b[2J", changes)
        self.assertNotRegex(changes, "[\033\u009b\u202e]")


if __name__ == "__main__":
    unittest.main()
