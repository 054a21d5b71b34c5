"""Bad scripts and damaged files are refused by name."""

import json
import unittest
from pathlib import Path

from harness import FORMATS, CommandTest, binary_cid, block_of, cid_of, flip, split_car


class BadScripts(CommandTest):
    def error_lines(self, script):
        return self.refusal("snapshot", self.write("x.flecs", script)).splitlines()

    def test_the_error_has_the_place_the_line_and_a_caret(self):
        for ending in ("\n", "\r\n", "\r"):
            first, line, caret = self.error_lines(ending.join(["Tag {}", "e { Tga }", "f {}"]))
            self.assertRegex(first, "^x.flecs:2:5: .*'Tga'")
            self.assertEqual(line, "    2 | e { Tga }")
            self.assertEqual(caret, "      |     ^")

    def test_the_caret_allows_for_marks_tabs_and_long_lines(self):
        for before in ("\ufeffe {", "\te\t{\t", '"é\033" {', "e" * 300 + " {"):
            _, line, caret = self.error_lines(before + " Nope }" + " " * 300 + "// end")
            self.assertEqual(caret.index("^"), line.index("Nope"))
            self.assertLess(len(line), 130)
            self.assertNotRegex(line, "[\t\033\ufeff]")

    def test_the_caret_allows_for_wide_and_combining_characters(self):
        _, line, caret = self.error_lines('"日本語e\u0301" { Nope }')
        self.assertEqual(caret.index("^"), line.index("Nope") + 3 - 1)

    def test_an_error_at_the_end_has_a_caret(self):
        self.assertIn("^", self.error_lines("e {\n")[-1])

    def test_the_error_names_the_script_that_has_it(self):
        self.write("x.flecs", "e { Nope }")
        self.assertRegex(self.refusal("show", "site.flecs", "--with", "x.flecs"), "^x.flecs:1:5:")
        self.assertRegex(self.refusal("show", "-", input=b"e { Nope }"), "^<stdin>:1:5:")

    def test_limits(self):
        self.assertRegex(self.error_lines("e {" * 100000)[0], r"^x.flecs:1:\d+: .*256")
        self.assertRegex(self.error_lines("e" * 5000 + " {}")[0], r"^x.flecs:1:\d+: .*4,?096")


class DamagedFiles(CommandTest):
    def assert_refused(self, name, contents, pattern):
        """The message is one line, which a script error never is."""
        message = self.refusal("snapshot", self.write(name, contents))
        self.assertRegex(message, rf"\A{name}:.*({pattern}).*\n\Z")

    def test_a_file_that_is_cut_short(self):
        for extension in FORMATS:
            whole = self.saved(extension)
            self.assert_refused(f"x.{extension}", b"", "truncated|cut short|empty")
            for size in (1, 2, 5, 9, 14, 40, len(whole) // 2, len(whole) - 2):
                with self.subTest(extension=extension, size=size):
                    self.assert_refused("x", whole[:size], "truncated|cut short")

    def test_damage_at_the_start_is_no_script_error(self):
        for extension in FORMATS:
            whole = self.saved(extension)
            for at in range(12):
                with self.subTest(extension=extension, at=at):
                    self.assert_refused("x", flip(whole, at), "")

    def test_an_altered_block(self):
        car = self.saved("car")
        self.assert_refused("x.car", flip(car, -1), cid_of(block_of(split_car(car)[-1])))

    def test_a_missing_block_even_if_a_diff_would_not_read_it(self):
        *kept, lost = split_car(self.saved("car"))
        self.assert_refused("x.car", b"".join(kept), cid_of(block_of(lost)))
        self.assertIn(cid_of(block_of(lost)), self.refusal("diff", "x.car", "x.car"))

    def test_an_unknown_version_or_key_in_a_car(self):
        header, section, *rest = split_car(self.saved("car"))
        root = block_of(section)
        for old, new, words in (
            (b"version\x01", b"version\x07", "version 7"),
            (b"children", b"childrex", "childrex"),
        ):
            block = root.replace(old, new)
            start = (header + section).replace(root, block)
            start = start.replace(binary_cid(root), binary_cid(block))
            self.assert_refused("x.car", start + b"".join(rest), words)

    def test_an_unknown_version_or_key_in_a_document(self):
        document = json.loads(self.saved("json"))
        self.assert_refused("x", json.dumps({**document, "version": 7}), "version 7")
        self.assert_refused("x", json.dumps({"extra": 1, **document}), "extra")
        document["entities"][0]["colour"] = 1
        self.assert_refused("x", json.dumps(document), "colour")

    def test_json_errors_have_a_line_and_column(self):
        self.assert_refused("x", '{\n  "version": 1,\n  "version": 1\n}', "3:3: .*repeated")

    def test_errors_about_the_content_of_json_have_the_line(self):
        golden = (Path(__file__).parents[1] / "golden/scene.json").read_text(encoding="utf-8")
        for old, new, marked in [
            ('"berth": "South"', '"berth": "West"', "West"),
            ('"x": 0.10000000149011612', '"x": "near"', "near"),
            ('"x": 16777216', '"x": "far"', "far"),
            ("[200, 0, 0]", "[200,\n900,\n0]", "900,"),
            ('"debt": -9007199254740993', '"debt": 0,\n"credit": 1', "credit"),
            ('"role": "content"', '"role": "extra"', "extra"),
            ('"name": "barge",', '"name": "barge",\n"colour": 1,', "colour"),
            ('"path": "Berth"', '"path":\n-77', "-77"),
            ('"version": 1', '"version": 7', '"version": 7'),
            ('"version": 1', '"version": "one"', '"one"'),
        ]:
            lines = golden.replace(old, new, 1).splitlines()
            number = 1 + next(i for i, line in enumerate(lines) if marked in line)
            for ending in ("\n", "\r\n", "\r"):
                self.write("x.json", ending.join(lines).encode())
                self.assertRegex(self.refusal("snapshot", "x.json"), rf"^x.json:{number}: ")
            self.assertRegex(self.output("check", "x.json", status=1), rf"^x.json:{number}: ")

    def test_nesting_and_sizes_past_the_limits(self):
        self.assert_refused("x.json", '{"layouts": ' + "[" * 100000, "128")
        self.assert_refused("x.cbor", b"\xa3\x67layouts" + b"\x81" * 100000, "128|expected")
        self.assert_refused("x.cbor", b"\xa3\x67layouts\x9b" + b"\x7f" * 8, "truncated")
        header = split_car(self.saved("car"))[0]
        self.assert_refused("x.car", header + b"\xff" * 7 + b"\x7f", "limit|larger|truncated")


if __name__ == "__main__":
    unittest.main()
