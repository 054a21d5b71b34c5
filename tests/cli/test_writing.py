"""A file is replaced whole, or left as it was."""

import os
import resource
import stat
import unittest

from harness import CommandTest


def limit_file_size():
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))


class Writing(CommandTest):
    def files(self):
        return {path.name: path.read_bytes() for path in self.folder.iterdir()}

    def assert_changes_nothing(self, words, *line, **options):
        self.write("old.car", "precious")
        before = self.files()
        self.assertIn(words, self.refusal("snapshot", *line, **options))
        self.assertEqual(self.files(), before)

    def test_a_failed_source(self):
        self.write("bad.flecs", "e { Nope }")
        self.assert_changes_nothing("Nope", "site.flecs", "bad.flecs", "-o", "old.car")

    def test_a_write_that_fails_half_way(self):
        self.assert_changes_nothing(
            "cannot write old.car", "site.flecs", "-o", "old.car", preexec_fn=limit_file_size
        )

    def test_a_root_that_cannot_be_printed(self):
        with open(self.folder / "site.flecs", "rb") as read_only:
            self.assert_changes_nothing(
                "standard output", "site.flecs", "-o", "old.car", stdout=read_only
            )

    def test_a_place_or_format_that_cannot_be_written(self):
        self.assert_changes_nothing("cannot write absent/x.car", "site.flecs", "-o", "absent/x.car")
        self.assert_changes_nothing("cannot write .", "site.flecs", "-o", ".", "--format", "car")
        self.assert_changes_nothing("--format", "site.flecs", "-o", "x.bin")
        self.assert_changes_nothing("--force", "site.flecs", "-o", "site.flecs", "--format=car")

    def test_a_failed_write_to_standard_output_is_an_error(self):
        empty = self.write("empty.flecs", "")
        with open(self.folder / empty, "rb") as read_only:
            for line in (
                "show site.flecs",
                "show site.flecs --json",
                "diff site.flecs empty.flecs",
                "snapshot site.flecs -o -",
                "help",
            ):
                self.assertIn("standard output", self.refusal(*line.split(), stdout=read_only))

    def test_a_closed_pipe_fails_quietly(self):
        reading, writing = os.pipe()
        os.close(reading)
        with open(writing, "wb") as pipe:
            self.assertEqual(self.refusal("show", "site.flecs", stdout=pipe), "")

    def test_a_new_file_follows_the_umask_and_an_old_one_keeps_its_mode(self):
        path = self.folder / "x.car"
        self.root("site.flecs", "-o", "x.car", umask=0o027)
        self.assertEqual(stat.S_IMODE(path.stat().st_mode), 0o640)
        path.chmod(0o604)
        self.root("x.car", "-o", "x.car")
        self.assertEqual(stat.S_IMODE(path.stat().st_mode), 0o604)
        self.assertEqual(sorted(self.files()), ["site.flecs", "x.car"])

    def test_a_link_is_followed_even_to_a_new_file(self):
        (self.folder / "saves").mkdir()
        link = self.folder / "saves/link.car"
        link.symlink_to("../real.car")
        for source in ("site.flecs", self.write("other.flecs", "e {}")):
            root = self.root(source, "-o", "saves/link.car")
            self.assertTrue(link.is_symlink())
            self.assertEqual(self.root("real.car"), root)

    def test_a_named_pipe_is_written_and_not_replaced(self):
        path = self.folder / "pipe.car"
        os.mkfifo(path)
        with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
            self.root("site.flecs", "-o", "pipe.car")
            self.assertEqual(pipe.read(), self.saved("car"))
        self.assertTrue(path.is_fifo())


if __name__ == "__main__":
    unittest.main()
