"""cairn check: what is a finding, and what is an error."""

import json
import unittest

from harness import EDIT, FORMATS, CommandTest, block_of, cid_of, flip, split_car


class Check(CommandTest):
    def findings(self, name, contents):
        return self.output("check", self.write(name, contents), status=1).splitlines()

    def test_sound_sources_print_nothing(self):
        self.assertEqual(self.output("check", "site.flecs"), "")
        for extension in FORMATS:
            self.assertEqual(self.output("check", "-", input=self.saved(extension)), "")

    def test_each_damaged_block_is_a_finding(self):
        pieces = split_car(self.saved("car"))
        cids = [cid_of(block_of(piece)) for piece in pieces[-2:]]
        pieces[-2:] = [flip(piece, -1) for piece in pieces[-2:]]
        lines = self.findings("x.car", b"".join(pieces))
        self.assertEqual(len(lines), 2)
        for line, cid in zip(lines, cids):
            self.assertRegex(line, f"^x.car: .*{cid}")

    def test_a_missing_block_is_a_finding(self):
        *kept, lost = split_car(self.saved("car"))
        (line,) = self.findings("x.car", b"".join(kept))
        self.assertIn(cid_of(block_of(lost)), line)

    def test_a_file_that_is_cut_short_is_a_finding(self):
        for extension in FORMATS:
            (line,) = self.findings("x", self.saved(extension)[:-5])
            self.assertRegex(line, "truncated|cut short")

    def test_invalid_content_is_a_finding(self):
        (line,) = self.findings("x.json", self.saved("json").replace(b'"Hello"', b"7"))
        self.assertRegex(line, "site.intro.*Title.*text")

    def test_a_fault_in_a_record_names_its_entity_and_key(self):
        saved = self.saved("json")
        records = json.loads(saved)["entities"]
        index = [record["path"] for record in records].index("site.intro")
        for key in [*records[index], "a", "the last key"]:
            for is_kept in {True, key not in records[index]}:
                document = json.loads(saved)
                document["entities"][index][key] = 7
                if not is_kept:
                    del document["entities"][index][key]
                (line,) = self.findings("x.json", json.dumps(document))
                self.assertIn(f"entities[{index}]" if key == "path" else "entity site.intro", line)
                self.assertIn(f"'{key}'", line)

    def test_a_fault_in_the_layouts_names_the_type(self):
        document = json.loads(self.saved("json"))
        del document["layouts"][0]["hash"]
        (line,) = self.findings("x.json", json.dumps(document))
        self.assertIn("component Title: missing key 'hash'", line)
        (line,) = self.findings("x.json", json.dumps({**document, "layouts": []}))
        self.assertIn("entity Title: its layout is not in 'layouts'", line)

    def test_a_snapshot_that_restores_to_another_root_is_a_finding(self):
        document = json.loads(self.saved("json", self.write("x.flecs", "T {}\ne { (T, sync) }")))
        (built_in,) = [record for record in document["entities"] if record["path"] == "sync"]
        forged = json.dumps(document).replace(built_in["id"]["/"]["bytes"], "B" * 21 + "A")
        restored = self.root("x.flecs")
        (line,) = self.findings("x.json", forged)
        self.assertRegex(line, f"^x.json: its root is bafy.*, but it restores to {restored}$")
        self.assertEqual(self.output("check", "x.json", "site.flecs", status=1), line + "\n")

    def test_sources_must_also_fit_together(self):
        self.saved("car")
        self.assertEqual(self.output("check", "site.car", self.write("edit.flecs", EDIT)), "")
        self.write("other.flecs", "struct Title(text: i32)")
        self.assertIn("Title", self.output("check", "site.car", "--with", "other.flecs", status=1))

    def test_what_cannot_be_read_or_recognised_is_an_error(self):
        self.assertIn("cannot read absent.car", self.refusal("check", "absent.car"))
        self.assertIn("cannot read .", self.refusal("check", "."))
        self.assertIn("neither", self.refusal("check", self.write("x.png", b"\x89PNG\r\n\x1a\n\0")))
        self.assertIn("x.flecs:1:", self.refusal("check", self.write("x.flecs", "e { Nope }")))


if __name__ == "__main__":
    unittest.main()
