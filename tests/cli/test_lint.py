"""cairn lint, --strict and cairn ids --pin."""

import re
import unittest

from harness import CommandTest

PLAIN = """\
module game
using flecs.meta
struct P(x: f32, y: f32)
enum Colour(Red, E)
bitmask Access(Read, Write)
struct Door(colour: Colour, access: Access, note: string, to: entity)
Likes {}
@brief A ship
prefab Ship { auto_override | P: {-1, y: 2.5}; slot Mast }
with Likes { a : Ship { (Likes, Ship); sync.Id: "000000000000000000000000000000aa" } }
b { Door: {E, Read | Write | 8, "\\{not interpolated}", a} }
$ { P: {1} }
"""

# Each finding is where a ^ stands.
COMPUTED = """\
^template T { prop n: 1; ^_ { P: {^n, ^$n} } }
^for i in 0..3 { ^"é{i}" { P: {^i + 1, 2} } }
^const k: 1 + 2
"é" { P: {^k, ^sin(k)}; S: {^"{k}"}; (Likes, ^$k) }
b : ^"base{k}" { P: {^x += 1}; Q: {^b[P].x, ^match k { _: 1 }} }
^if k > 1 { ^{} } else { ^P(1, 2) }
c { R: {^new ^{}}; P: {^flecs.script.math.PI, ^1 | 2} }
^fn f(a: i32) -> i32 { a + 1 }
^include other
d { P: {i, n} }
"""

TYPES = "struct P(x: f32, y: f32)\nstruct R(to: entity)\n"
ID = re.compile(rb'"[0-9a-f]{32}"')


class Lint(CommandTest):
    def test_declarations_pass(self):
        self.write("a.flecs", PLAIN)
        self.assertEqual(self.output("lint", "a.flecs", "site.flecs"), "")
        self.assertEqual(self.output("snapshot", "a.flecs", "--strict"), self.output("snapshot", "a.flecs"))

    def test_the_literals_of_sync_pass(self):
        self.write("a.flecs", 'a { P: {-sync.Infinity, sync.NaN}; B: {sync.Hex("00")} }')
        self.assertEqual(self.output("lint", "a.flecs"), "")

    def test_every_computed_thing_is_found_at_its_place(self):
        expected = [
            f"a.flecs:{number}:{mark.start() - rank + 1}"
            for number, line in enumerate(COMPUTED.splitlines(), 1)
            for rank, mark in enumerate(re.finditer(r"\^", line))
        ]
        self.write("a.flecs", "\ufeff" + COMPUTED.replace("^", "").replace("\n", "\r\n"))
        lines = self.output("lint", "a.flecs", status=1).splitlines()
        self.assertEqual([line.split(": ")[0] for line in lines], expected)

    def test_a_syntax_error_or_a_snapshot_is_an_error(self):
        self.write("a.flecs", "a {\n")
        self.assertIn(b"a.flecs:", self.run_cairn("lint", "a.flecs", status=2).stderr)
        self.output("snapshot", "site.flecs", "-o", "site.car")
        self.assertIn(b"takes a script", self.run_cairn("lint", "site.car", status=2).stderr)

    def test_strict_refuses_before_anything_runs(self):
        self.write("first.flecs", "a { Unknown }\n")
        self.write("loop.flecs", "for i in 0..9999999999 {}\n")
        for line in (
            "snapshot first.flecs loop.flecs -o out.car",
            "show site.flecs --with loop.flecs",
            "diff first.flecs loop.flecs",
            "check loop.flecs",
        ):
            with self.subTest(line):
                done = self.run_cairn(*line.split(), "--strict", status=2)
                self.assertRegex(done.stderr, rb"\Aloop.flecs:1:1: a loop[^\n]*\n\Z")
        self.assertFalse((self.folder / "out.car").exists())


class Pin(CommandTest):
    def check(self, before, after, status=0):
        """Pins `before`, in which `after` has ID for each id. Returns what the command prints."""
        words = (self.write("a.flecs", before), "--with", self.write("types.flecs", TYPES))
        root = self.output("snapshot", *words)
        printed = self.output("ids", "--pin", *words, status=status)
        pinned = self.read("a.flecs")
        self.assertEqual(ID.sub(b"ID", pinned).decode(), after)
        self.assertEqual(self.output("snapshot", *words), root)
        self.output("ids", "--pin", *words, status=status)
        self.assertEqual(self.read("a.flecs"), pinned)
        return printed

    def test_no_other_byte_changes(self):
        self.check(
            "\ufeffa { // é {\r\n\t_ { // one\r\n\t\tP: {1}  \r\n\t}\r\n\t{\r\n\t}\r\n}",
            "\ufeffa { // é {\r\n\t_ { // one\r\n\t\tsync.Id: ID\r\n\t\tP: {1}  \r\n\t}\r\n"
            "\t{\r\n\t\tsync.Id: ID\r\n\t}\r\n}",
        )

    def test_every_form_of_statement(self):
        forms = {
            "_ {}": "_ { sync.Id: ID }",
            "_ {}; {{P}}": "_ { sync.Id: ID }; { sync.Id: ID; { sync.Id: ID; P}}",
            "P(1,\n 2) // c": "P(1,\n 2) { sync.Id: ID } // c",
            "a { P _ }": "a { P _ { sync.Id: ID } }",
            "P(1) { /* c */ }": "P(1) { sync.Id: ID /* c */ }",
            "prefab B { _ {} }\n_ : B {}": "prefab B { _ { sync.Id: ID } }\n_ : B { sync.Id: ID }",
            "_ = P: {1, 2}": "with sync.Id(ID) { _ = P: {1, 2} }",
            "with P { _ = 1,\n 2 }": "with P { with sync.Id(ID) { _ = 1,\n 2 } }",
            "R(new {}) {}": "R(new { sync.Id: ID }) { sync.Id: ID }",
            "_\n{\n  P\n}": "_\n{\n  sync.Id: ID\n  P\n}",
            "template T { _ {} }\nT t()": "template T { _ { sync.Id: ID } }\nT t()",
        }
        self.check("\n".join(forms) + "\n", "\n".join(forms.values()) + "\n")

    def test_what_is_made_twice_is_named_and_left(self):
        printed = self.check(
            "for i in 0..2 { _ {} }\n_ { P }\n",
            "for i in 0..2 { _ {} }\n_ { sync.Id: ID; P }\n",
            status=1,
        )
        self.assertRegex(printed, r"\Aa.flecs:1:17: this cannot be pinned[^\n]*\n\Z")

    def test_an_error_leaves_the_file(self):
        for text, words in {
            "_ { Unknown }": b"a.flecs:1:5:",
            TYPES + "const e: new {}\nfor i in 0..2 { R(e) }": b"without changing its root",
        }.items():
            self.write("a.flecs", text)
            self.assertIn(words, self.run_cairn("ids", "--pin", "a.flecs", status=2).stderr)
            self.assertEqual(self.read("a.flecs").decode(), text)

    def test_standard_input_goes_to_standard_output(self):
        done = self.run_cairn("ids", "--pin", "-", input=b"_ {}\n")
        self.assertEqual(ID.sub(b"ID", done.stdout), b"_ { sync.Id: ID }\n")


if __name__ == "__main__":
    unittest.main()
