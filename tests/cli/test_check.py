"""cairn check: what is a finding, and what is an error."""

import unittest

from harness import FORMATS, CommandTest, block_of, cid_of, flip, split_car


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

    def test_what_cannot_be_read_or_recognised_is_an_error(self):
        self.assertIn("cannot read absent.car", self.refusal("check", "absent.car"))
        self.assertIn("cannot read .", self.refusal("check", "."))
        self.assertIn("neither", self.refusal("check", self.write("x.png", b"\x89PNG\r\n\x1a\n\0")))
        self.assertIn("x.flecs:1:", self.refusal("check", self.write("x.flecs", "e { Nope }")))


if __name__ == "__main__":
    unittest.main()
