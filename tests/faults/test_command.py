"""Each change that the command makes to a file fails in turn."""

import json
import os
import re
import subprocess
import unittest

from harness import CAIRN, ENVIRONMENT
from repositories import REPO, TYPES, RepositoryTest, scene

REFUSED = b"[refused]"
WRITTEN = b"the file has been written"
PRELOADED = {
    "LD_PRELOAD": os.environ["FAILING_DISK"],
    "ASAN_OPTIONS": ENVIRONMENT["ASAN_OPTIONS"] + ":verify_asan_link_order=0",
}


class Writes(RepositoryTest):
    def setUp(self):
        super().setUp()
        self.write("a.flecs", scene())
        self.write("b.flecs", scene(x=1, more="_ { Position: {3, 4} }"))
        self.write("c.flecs", scene(y=2))
        self.output("key")

    def files(self):
        return {path.name: path.read_bytes() for path in self.folder.iterdir() if path.is_file()}

    def put_back(self, files):
        for name in self.files():
            (self.folder / name).unlink()
        for name, contents in files.items():
            self.write(name, contents)

    def outcome(self, files):
        """A change has its time in it, so a repository is known by its branches and its roots."""
        found = dict(files)
        for name in [name for name in files if name.endswith(".repo")]:
            branches = re.sub(r"bafy\w+", "", self.output("branch", name))
            log = json.loads(self.output("log", "--json", name))
            found[name] = branches, [change["root"] for change in log]
        return found

    def sweep(self, line, status=0, may_leave=()):
        before = self.files()
        self.run_cairn(*line.split(), status=status)
        after = self.outcome(self.files())
        self.assertTrue(before != self.files(), line)
        for spared in range(1000):
            self.put_back(before)
            run = subprocess.run(
                [CAIRN, *line.split()],
                cwd=self.folder,
                capture_output=True,
                timeout=120,
                env={**self.environment("ada"), **PRELOADED, "SPARED_WRITES": str(spared)},
            )
            with self.subTest(line=line, spared=spared, said=run.stderr):
                if WRITTEN in run.stderr:
                    self.assertEqual(run.returncode, 2)
                elif run.returncode == status:
                    self.assertTrue(self.outcome(self.files()) == after, "the result differs")
                else:
                    self.assertEqual(run.returncode, 2)
                    self.assertRegex(run.stderr, rb"(?i)disk|space|input/output")
                    self.assert_as_before(before, may_leave)
            if REFUSED not in run.stderr:
                break
        self.assertIn(spared, range(3, 999), line)
        print(f"\nswept 1 operations: 0 allocations, {spared} writes and 0 reads refused")

    def assert_as_before(self, before, may_leave):
        now = {name: data for name, data in self.files().items() if name not in may_leave}
        self.assertEqual(sorted(now), sorted(before))
        touched = [name for name in now if now[name] != before[name]]
        if touched == [REPO]:  # It was changed and set back.
            self.assertTrue(self.outcome(now) == self.outcome_of(before), "the repository differs")
        else:
            self.assertEqual(touched, [])

    def outcome_of(self, files):
        self.put_back(files)
        return self.outcome(files)

    def test_saving_over_a_file(self):
        for extension in ("cairn", "flecs"):
            self.root("c.flecs", "-o", f"out.{extension}")
            self.sweep(f"snapshot a.flecs -o out.{extension}")

    def test_commands_with_an_output(self):
        self.sweep("diff a.flecs b.flecs -o edit.patch", status=1)
        self.sweep("apply a.flecs edit.patch -o applied.car")
        self.sweep("merge a.flecs b.flecs c.flecs -o merged.car")
        self.sweep("export a.flecs -o sheet.csv")
        self.write("types.flecs", TYPES.replace("f32", "f64"))
        self.sweep("migrate merged.car --to types.flecs -o merged.car")
        self.sweep("ids --pin b.flecs")

    def test_a_manifest_and_its_tables_change_together(self):
        self.sweep("export a.flecs -o level.toml --files")
        self.sweep("export b.flecs -o level.toml --files")

    def test_commands_that_change_a_repository(self):
        self.sweep(f"init {REPO}")
        self.commit(scene())
        self.output("branch", REPO, "side")
        self.sweep(f"commit {REPO} b.flecs -m Edit")
        self.commit(scene(y=2), "--branch", "side")
        self.sweep(f"merge {REPO} side")

    def test_checking_out_a_branch_to_a_file(self):
        self.start(scene())
        self.output("branch", REPO, "side")
        self.sweep(f"checkout {REPO} side -o out.car")

    def test_cloning(self):
        self.start(scene())
        self.sweep(f"clone {REPO} copy.repo", may_leave=["copy.repo.partial"])


if __name__ == "__main__":
    unittest.main()
