"""examples/flecs-editor, driven from a script."""

import unittest

from program import EXAMPLES, ProgramTest

FLEET = "add ferry 1 2; add ferry.dinghy 1 0; stow ferry tea; push ferry 1 0"
MOORED = ["ferry at 1 2, tea", "ferry.dinghy at 2 2"]


@unittest.skipUnless((EXAMPLES / "flecs-editor").exists(), "Flecs is not installed")
class Editor(ProgramTest):
    def edit(self, *commands):
        return self.lines_of("flecs-editor", "\n".join((FLEET, *commands)))

    def test_a_line_is_one_step(self):
        self.assertEqual(self.edit("history", "undo", "list", "redo", "list"), [f"- {FLEET}", *MOORED])

    def test_a_drag_over_many_frames_is_one_step(self):
        dragged = ["ferry at 9 2, tea", "ferry.dinghy at 10 2"]
        self.assertEqual(self.edit("drag ferry 8 0", "list", "undo", "list"), dragged + MOORED)

    def test_systems_see_what_is_undeleted(self):
        self.assertEqual(self.edit("delete ferry", "list", "undo", "list"), MOORED)

    def test_a_line_that_fails_leaves_nothing_and_keeps_the_redo(self):
        told = self.edit("stow ferry rum", "undo", "add tug 0 0; delete ghost", "list", "redo", "list")
        self.assertEqual(told, ["there is no boat 'ghost'", *MOORED, "ferry at 1 2, tea, rum", MOORED[1]])

    def test_play_is_taken_back(self):
        told = self.edit("play", "add tug 0 0", "list", "undo", "stop", "list", "history")
        sailed = ["ferry at 3 2, tea", "ferry.dinghy at 4 2", "tug at 0 0"]
        self.assertEqual(told, [*sailed, "cannot undo in Play mode", *MOORED, f"- {FLEET}"])

    def test_play_is_kept_as_one_step_whose_undo_starts_no_system(self):
        told = self.edit("play", "wait", "keep", "history", "undo", "wait", "list", "redo", "list")
        sailed = ["ferry at 3 2, tea", "ferry.dinghy at 4 2"]
        self.assertEqual(told, [f"- {FLEET}", "- Play", *MOORED, *sailed])

    def test_a_file_loads_in_another_process_as_one_step(self):
        self.edit("save fleet.cairn")
        told = self.lines_of("flecs-editor", "add tug 0 0\nload fleet.cairn\nlist\nundo\nlist\n")
        self.assertEqual(told, [*MOORED, "tug at 0 0"])


if __name__ == "__main__":
    unittest.main()
