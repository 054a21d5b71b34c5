"""cairn show: the tree and the listing."""

import hashlib
import unittest

from harness import FORMATS, CommandTest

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
