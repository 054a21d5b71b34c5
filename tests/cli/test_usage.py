"""The command line itself: help, options, hints and colour."""

import os
import re
import shlex
import subprocess
import unittest

from harness import CONTENT, EDIT, ENVIRONMENT, SITE, TYPES, CommandTest


class Usage(CommandTest):
    def test_version(self):
        self.assertRegex(self.output("--version"), r"\Acairn \d+\.\d+\.\d+\n\Z")

    def test_every_command_has_help_with_an_example_that_runs(self):
        self.write("types.flecs", TYPES)
        self.write("scene.flecs", CONTENT)
        self.write("saves.rules", "Title: rename words to text\n")
        overview = self.output("help")
        self.assertEqual(self.output("--help"), overview)
        names = re.findall(r"^  ([\w-]+)  ", overview, re.MULTILINE)
        self.assertEqual(names, ["snapshot", "show", "diff", "apply", "export", "check", "lint", "ids", "compare", "migrate", "merge", "conflicts", "resolve", "carry", "git", "init", "commit", "log", "branch", "checkout", "blame", "cherry-pick", "undo", "redo", "revert", "verify", "cut", "key", "grant", "grants", "access", "revoke", "countersign", "clone", "sync", "serve", "inspect", "completion", "man", "help"])
        self.output("diff", "types.flecs", "types.flecs", "-o", "edit.patch")
        for name in ("theirs.json", "save.json"):
            self.root("scene.flecs", "--with", "types.flecs", "-o", name)
        environment = {**ENVIRONMENT, "PATH": os.environ["PATH"], "HOME": str(self.folder)}
        subprocess.run(["git", "init"], cwd=self.folder, env=environment, check=True, capture_output=True)
        for name in names:
            text = self.output(name, "--help")
            self.assertEqual(self.output("help", name), text)
            example = shlex.split(text.split("Example:\n")[1])
            self.assertEqual(example[:2], ["cairn", name])
            if name in ("inspect", "serve"):
                continue  # It runs until it is stopped, so its own tests start it.
            self.output(*example[1:], env=environment)
            if name == "commit":
                for title in ("One", "Two"):
                    edit = self.write("edit.flecs", EDIT.replace("Hi", title))
                    self.output("commit", "world.repo", "world.repo", edit, "-m", title, env=environment)

    def test_mistakes_are_named(self):
        for line, words in {
            "": "Usage: cairn COMMAND",
            "snapsoht site.flecs": "did you mean 'snapshot'?",
            "help dif": "did you mean 'diff'?",
            "version": "did you mean '--version'?",
            "frobnicate": "unknown command 'frobnicate'; see 'cairn help'",
            "show site.flecs --jsno": "did you mean '--json'?",
            "show site.flecs -json": "did you mean '--json'?",
            "snapshot site.flecs --tag x": "did you mean '--tagged'?",
            "show site.flecs --format jsn": "did you mean 'json'?",
            "snapshot site.flecs --root stie": "did you mean 'site'?",
            "snapshot site.flecs --tagged Titel": "did you mean 'Title'?",
            "show site.flecs -o x.car": "show does not take --output",
            "show site.flecs --json=1": "--json takes no value",
            "snapshot site.flecs -o": "-o needs a value",
            "snapshot site.flecs --root --with x": "--root needs a value",
            "snapshot site.flecs -o a.car -o b.car": "given twice",
            "snapshot": "too few arguments",
            "diff a b c": "too many arguments",
            "diff - -": "only once",
        }.items():
            with self.subTest(line):
                self.assertIn(words, self.refusal(*line.split()))

    def test_options_come_anywhere_in_either_spelling(self):
        root = self.root("site.flecs", "--root", "site")
        self.assertEqual(self.root("--root=site", "site.flecs"), root)
        self.assertEqual(self.output("--root", "site", "snapshot", "site.flecs").strip(), root)
        self.assertEqual(self.root("--root", "site", "--", self.write("--help", SITE)), root)

    def test_colour_is_for_a_terminal_that_wants_it(self):
        self.assertIn("\033[", self.on_terminal("show", "site.flecs"))
        self.assertNotIn("\033", self.output("show", "site.flecs"))
        self.assertNotIn("\033", self.on_terminal("show", "site.flecs", "--json"))
        for setting in ({"NO_COLOR": "1"}, {"TERM": "dumb"}):
            shown = self.on_terminal("show", "site.flecs", env={**ENVIRONMENT, **setting})
            self.assertNotIn("\033", shown)

    def test_binary_files_are_kept_off_a_terminal(self):
        self.assertIn("is binary", self.on_terminal("snapshot", "site.flecs", "-o", "-", status=2))


if __name__ == "__main__":
    unittest.main()
