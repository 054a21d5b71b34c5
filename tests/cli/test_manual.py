"""The manual page and the completion scripts, read by the programs that they are for."""

import re
import shutil
import subprocess
import unittest

from harness import CommandTest


class Manual(CommandTest):
    def through(self, *command, given=None):
        if not shutil.which(command[0]):
            self.skipTest(f"{command[0]} is not installed")
        done = subprocess.run(command, input=given, cwd=self.folder, capture_output=True, text=True)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return done.stdout

    def commands(self):
        return re.findall(r"^  ([\w-]+)  ", self.output("help"), re.MULTILINE)

    def options_of_diff(self):
        return re.findall(r"^  (?:-\w, )?(--[\w-]+)", self.output("help", "diff"), re.MULTILINE)

    def test_the_page_is_sound_roff_with_every_command(self):
        page = self.output("man")
        self.assertEqual(self.through("mandoc", "-Tlint", "-Werror", given=page), "")
        text = re.sub(".\b", "", self.through("mandoc", "-Tascii", "-Owidth=200", given=page))
        self.assertEqual(re.findall(r"^   (\S+)$", text, re.MULTILINE), self.commands())
        self.assertIn("cairn diff scene.car scene.flecs --with types.flecs", text)

    def test_bash_completes_commands_and_their_own_options(self):
        self.write("script", self.output("completion", "bash"))

        def complete(*words):
            ask = 'COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _cairn; echo "${COMPREPLY[@]}"'
            return self.through("bash", "-c", f". ./script; {ask}", "bash", "cairn", *words).split()

        self.assertEqual(complete(""), ["--version", *self.commands()])
        self.assertEqual(complete("help", "sna"), ["snapshot"])
        self.assertEqual(complete("diff", "a", "--"), self.options_of_diff())
        self.assertEqual(complete("diff", "sce"), [])

    def test_zsh_is_told_the_options(self):
        self.write("script", self.output("completion", "zsh"))
        ask = "compdef() {}; _arguments() { print -rl -- $@ }; . ./script; words=(cairn diff -); CURRENT=3; _cairn"
        told = re.findall(r"^\*?(--[\w-]+)\[", self.through("zsh", "-fc", ask), re.MULTILINE)
        self.assertEqual(told, self.options_of_diff())

    def test_fish_completes_options(self):
        self.write("script", self.output("completion", "fish"))
        offered = self.through("fish", "-Nc", "source script; complete -C 'cairn diff --'")
        self.assertCountEqual(re.findall(r"^\S+", offered, re.MULTILINE), self.options_of_diff())

    def test_another_shell_is_refused(self):
        self.assertIn("did you mean 'bash'?", self.refusal("completion", "bahs"))


if __name__ == "__main__":
    unittest.main()
