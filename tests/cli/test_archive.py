"""What is special about .cairn files. The other tests take them through every command."""

import unittest

from harness import CommandTest, flip


class Archives(CommandTest):
    def test_the_format_is_named_archive(self):
        root = self.root("site.flecs", "-o", "save.bin", "--format", "archive")
        self.assertEqual(self.read("save.bin"), self.saved("cairn"))
        self.assertEqual(self.root("save.bin", "--format", "archive"), root)
        self.assertIn("not a Cairn archive", self.refusal("show", "site.flecs", "--format", "archive"))

    def test_the_header_has_the_root(self):
        car = self.saved("car")
        digest = car[car.index(b"\x01\x71\x12\x20") + 4 :][:32]
        self.assertEqual(self.saved("cairn")[:44], b"\x89cairn\r\n\x01\0\0\0" + digest)

    def test_damage_names_the_file_the_column_and_the_rows(self):
        self.write("x.cairn", flip(self.saved("cairn"), -31))
        pattern = r"\Ax.cairn: component \S+: rows 1 to \d+: the archive is damaged: bytes \d+ to "
        self.assertRegex(self.refusal("show", "x.cairn"), pattern)
        self.assertRegex(self.output("check", "x.cairn", status=1), pattern)

    def test_bytes_after_the_end_are_refused(self):
        self.write("x.cairn", self.saved("cairn") + b"\0")
        self.assertIn("the archive ends after", self.refusal("snapshot", "x.cairn"))


if __name__ == "__main__":
    unittest.main()
