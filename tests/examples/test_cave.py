"""examples/cave, played from a script."""

import os
import pty
import select
import shutil
import subprocess
import termios
import unittest

from program import EXAMPLES, SOURCES, ProgramTest

SCREEN = 10  # The map, the score and a line of news.
WINNING = "dddfaaasssssddddddwfddddddddwwaaadddddwdddddwasssaa"


class Cave(ProgramTest):
    def play(self, keys, *arguments):
        """Gives the game as it is drawn at the start and after each key, and the last news."""
        lines = self.lines_of("cave", keys, *arguments)
        return [lines[at : at + SCREEN - 1] for at in range(0, len(lines), SCREEN)], lines[-1]

    def test_it_can_be_won_and_lost(self):
        won, _ = self.play(WINNING + "a")
        self.assertEqual(won[-1][-1], "turn 51, health 3, gems 5 of 5, flares 0: you have won")
        lost, _ = self.play("ddddssddd" + "." * 20)
        self.assertRegex(lost[-1][-1], "health 0, .*: the bats have won")

    def test_each_turn_is_rewound_and_then_plays_the_same(self):
        turns = len(WINNING)
        screens, _ = self.play(WINNING + "r" * turns + WINNING)
        self.assertEqual(screens[turns : 2 * turns + 1], screens[turns::-1])
        self.assertEqual(screens[2 * turns :], screens[: turns + 1])
        self.assertEqual(self.play("drr")[1], "You can go back no further.")

    def test_a_save_goes_on_in_another_process_as_the_game_did(self):
        first, _ = self.play(WINNING[:20] + "k" + WINNING[20:])
        second, _ = self.play("dsl" + WINNING[20:])
        self.assertEqual(second[3:], first[21:])
        self.assertEqual(os.listdir(self.folder), ["cave.cairn"])

    def test_a_save_of_the_first_release_loads_and_is_saved_anew(self):
        shutil.copy(SOURCES / "cave/release-1.cairn", self.folder / "old.cairn")
        screens, _ = self.play("lfkrr", "old.cairn")
        self.assertEqual(screens[1][-1], "turn 5, health 3, gems 1 of 5, flares 2")
        self.assertEqual(screens[1][2], "#....@..#..####........#")
        self.assertEqual(screens[4:], [screens[1], screens[0]])
        self.assertEqual(self.play("l", "old.cairn")[0][-1], screens[2])

    def test_a_load_that_fails_leaves_the_game(self):
        self.assertEqual(self.play("l")[1], "cave.cairn: cannot read it: No such file or directory")
        (self.folder / "cave.cairn").write_bytes((SOURCES / "cave/release-1.cairn").read_bytes()[:-9])
        screens, news = self.play("dl")
        self.assertRegex(news, "^cave.cairn: .*cut short")
        self.assertEqual(screens[2], screens[1])

    def test_the_save_of_another_game_does_no_harm(self):
        shutil.copy(SOURCES.parent / "tests/golden/scene.cairn", self.folder / "cave.cairn")
        screens, _ = self.play("ldr")
        self.assertEqual(screens[2][-1], "There is no hero in this cave.")
        self.assertEqual(screens[3], screens[0])

    def test_a_terminal_gives_keys_at_once_and_is_left_as_it_was(self):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        usual = termios.tcgetattr(theirs)
        game = subprocess.Popen(EXAMPLES / "cave", stdin=theirs, stdout=theirs)
        self.addCleanup(game.kill)
        shown = b""
        for awaited, key in ((b"q: quit", b"\x1b[C"), (b"#.@.*", b"q")):
            while awaited not in shown:
                self.assertTrue(select.select([ours], [], [], 60)[0])
                shown += os.read(ours, 4096)
            os.write(ours, key)
        self.assertEqual(game.wait(60), 0)
        self.assertEqual(termios.tcgetattr(theirs), usual)


if __name__ == "__main__":
    unittest.main()
