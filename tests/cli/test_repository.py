"""The commands that keep a world's history in a repository."""

import json
import os
import random
import re
import resource
import shutil
import sqlite3
import subprocess
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from harness import CAIRN, cid_of, flip
from repositories import REPO, RepositoryTest, scene

ROOT = Path(__file__).resolve().parents[2]


class StaleFiles(RepositoryTest):
    def setUp(self):
        super().setUp()
        self.start(scene(more="buoy {}"))
        self.output("grant", REPO, "everyone", "write")
        self.output("checkout", REPO, "-o", "mine.flecs")
        [self.last] = self.ids(REPO, "--limit", "1")

    def edit(self, script, *words, before=REPO, who="ada"):
        """Gives the change's id and the warning."""
        run = self.run_cairn("commit", REPO, before, "-", "-m", "Edit", *words, input=script.encode(), who=who)
        return run.stdout.decode().strip(), run.stderr.decode()

    def base_in(self, warning):
        return warning.split("--base ")[1].split()[0]

    def test_what_is_taken_back_is_named_with_the_way_to_keep_it(self):
        moved, _ = self.edit("level { ship { Position: {x: 1} } }", who="bob")
        added, _ = self.edit("level { raft {} }", who="bob")
        _, warning = self.edit("level { ship { Position: {y: 2} } }", before="mine.flecs")
        self.assertEqual(self.position(), (0, 2))
        self.assertRegex(warning, rf"{moved[:19]} by \w+: changed level.ship: Position.x\n")
        self.assertRegex(warning, rf"{added[:19]} by \w+: added level.raft\n")
        self.assertEqual(self.base_in(warning), self.last[:19])
        self.output(*warning.splitlines()[-1].split()[1:])
        self.assertEqual(self.edit("", before="merged.car")[1], "")
        self.assertEqual(self.position(), (1, 2))

    def test_a_fresh_file_and_your_own_edits_draw_no_warning(self):
        self.edit("level { ship { Position: {x: 1} }\nraft {} }", who="bob")
        self.assertEqual(self.edit("level { ship { Position: {x: 3, y: 2} } }")[1], "")
        self.edit("level { dock {} }", who="bob")
        self.assertEqual(self.edit("level { ship { Position: {x: 0, y: 0} } }")[1], "")

    def test_the_base_has_what_the_file_has_seen(self):
        seen, _ = self.edit("level { ship { Position: {x: 1} } }", who="bob")
        self.edit("level { ship { Position: {x: 2} } }", who="bob")
        _, warning = self.edit("dock {}", before=f"{REPO}@{seen}")
        self.assertIn("1 edit that", warning)
        self.assertEqual(self.base_in(warning), seen[:19])

    def test_an_earlier_change_that_came_later_counts(self):
        seen, _ = self.edit("level { raft {} }", who="bob")
        self.edit("level { ship { Position: {x: 1} } }", who="bob")
        own, _ = self.edit("dock {}", "--base", self.last, before="mine.flecs")
        _, warning = self.edit("pier {}", before=f"{REPO}@{seen},{own}")
        self.assertIn("1 edit that", warning)
        self.assertEqual(self.base_in(warning), f"{own[:19]},{seen[:19]}")

    def test_a_newcomer_is_told_too(self):
        self.write("later.flecs", (self.folder / "mine.flecs").read_text().replace("buoy", "mark"))
        self.edit("", before="later.flecs")
        _, warning = self.edit("dock {}", before="mine.flecs", who="bob")
        self.assertIn("level.mark", warning)
        self.assertEqual(self.base_in(warning), self.last[:19])


class Committing(RepositoryTest):
    def test_the_log_has_each_change_newest_first(self):
        self.start()
        self.assertEqual(self.ids(REPO), [])
        self.assertFalse((self.folder / "ada").exists())
        first = self.commit(scene(1), message='A "ship"\033[0m\nin two lines')
        second = self.commit(scene(2))
        newest, oldest = json.loads(self.output("log", REPO, "--json"))
        self.assertEqual((newest["id"], newest["parents"]), (second, [first]))
        self.assertEqual(oldest["message"], 'A "ship"\033[0m\nin two lines')
        self.assertEqual(oldest["actor"], self.output("key").strip())
        self.assertEqual(newest["root"], self.root("-", input=scene(2).encode()))
        self.assertLess(abs(newest["clock"] / 1000 - time.time()), 600)
        lines = self.output("log", REPO).splitlines()
        self.assertEqual([line.split()[0] for line in lines], [second, first])
        self.assertNotIn("\033", lines[1])
        self.assertEqual(self.ids(REPO, "--limit", "1"), [second])
        self.assertEqual(self.ids(f"{REPO}@HEAD~1"), [first])
        self.assertEqual([path.name for path in self.folder.glob(f"{REPO}*")], [REPO])

    def test_an_unchanged_world_makes_no_change_unless_asked(self):
        [first] = self.start(scene())
        run = self.run_cairn("commit", REPO, "-", "-m", "Again", input=scene().encode())
        self.assertEqual(run.stdout.decode().strip(), first)
        self.assertIn(b"nothing has changed", run.stderr)
        self.assertEqual([self.commit(scene(), "--allow-empty"), first], self.ids(REPO))

    def test_a_renamed_entity_stays_itself_in_the_scripts_later_versions(self):
        def named(name, **place):
            return scene(more="_ { Position: {7, 8} }", **place).replace("level", name)

        _, renamed = self.start(named("level"), named("world"))
        again = self.run_cairn("commit", REPO, "-", "-m", "Again", input=named("world").encode())
        self.assertIn(b"nothing has changed", again.stderr)
        self.commit(named("land"))
        self.commit(named("world", y=2), "--base", renamed)
        self.assertEqual(self.position(path="land.ship"), (0, 2))

    def test_an_edit_of_an_older_version_merges(self):
        first, _ = self.start(scene(), scene(x=1))
        self.commit(scene(y=2), "--base", first)
        self.assertEqual(self.position(), (1, 2))
        run = self.run_cairn("commit", REPO, "-", "-m", "Late", "--base", first, input=scene(x=5).encode(), status=1)
        self.assertIn(b"level.ship: Position.x", run.stderr)

    def test_a_migration_converts_concurrent_edits(self):
        [first] = self.start(scene())
        renamed = self.write("renamed.flecs", scene().replace("x:", "east:"))
        self.write("bad.rules", "Position: renam x to east")
        self.assertRegex(self.refusal("commit", REPO, renamed, "-m", "x", "--rules", "bad.rules"), r"\Abad.rules:1:11:")
        self.write("good.rules", "\ufeffPosition: rename x to east\r\n")
        self.output("commit", REPO, renamed, "-m", "Rename", "--rules", "good.rules")
        self.commit(scene(x=8), "--base", first)
        self.assertEqual(self.listing(REPO)["entities"][1]["components"], {"Position": {"east": 8, "y": 0}})

    def test_the_first_change_fixes_the_selection(self):
        for option in (["--root", "level"], ["--tagged", "Position"]):
            with self.subTest(option):
                (self.folder / REPO).unlink(missing_ok=True)
                self.start()
                self.commit(scene(1) + "camera {}", *option)
                self.commit(scene(2) + "camera {}")
                self.commit(scene(3) + "camera {}", *option)
                self.assertEqual(self.root(REPO), self.root("-", *option, input=scene(3).encode()))
                self.write("other.flecs", scene(4) + "camera {}")
                self.assertIn("fixed what", self.refusal("commit", REPO, "other.flecs", "-m", "x", "--root", "camera"))

    def test_mistakes_are_named_and_change_nothing(self):
        self.start(scene())
        self.write("bad.flecs", "ship { Nowhere: {1} }")
        before = self.read(REPO)
        for line, words in {
            f"init {REPO}": "exists",
            "init site.flecs": "exists",
            "init new.repo --branch a@b": "a branch's name",
            "log absent.repo": "absent.repo: cannot open the repository",
            "log site.flecs": "site.flecs: not a Cairn repository",
            f"log {REPO} --limit x": "whole number",
            f"log {REPO}@mian": "did you mean 'main'?",
            f"show {REPO}@HEAD~1": "before the first change",
            f"show {REPO}@": "is no revision",
            f"commit {REPO} site.flecs": "-m TEXT",
            f"commit {REPO} bad.flecs -m x": "bad.flecs:1:",
            f"commit {REPO}@main site.flecs -m x": "without @main",
            f"commit {REPO} site.flecs -m x --branch side": "no branch 'side'",
            f"snapshot site.flecs --format car -o {REPO}": "it is a repository",
            f"diff site.flecs site.flecs -o {REPO}": "it is a repository",
            f"checkout {REPO} HEAD~0": "-o OUT",
            f"branch {REPO} main": "already",
            f"branch {REPO} --delete main": "current",
            f"merge {REPO} main --winner ours": "cairn resolve",
            "merge site.flecs site.flecs": "too few arguments",
        }.items():
            with self.subTest(line):
                self.assertIn(words, self.refusal(*line.split()))
        self.assertEqual(self.read(REPO), before)
        self.assertFalse((self.folder / "new.repo").exists())

    def test_a_file_that_cannot_grow_keeps_its_last_commit(self):
        [first] = self.start(scene())
        size = len(self.read(REPO))
        self.write("big.flecs", scene(more="for i in 0..2000 { _ { Position: {x: i, y: 0} } }"))
        limit = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
        self.assertIn("too large", self.refusal("commit", REPO, "big.flecs", "-m", "x", preexec_fn=limit))
        self.assertEqual(self.ids(REPO), [first])
        self.assertEqual(self.output("verify", REPO), "")

    def test_commands_at_once_share_one_new_key_and_form_one_line(self):
        self.start()
        with ThreadPoolExecutor(6) as pool:
            made = set(pool.map(lambda x: self.commit(scene(x)), range(6)))
        log = json.loads(self.output("log", REPO, "--json"))
        self.assertEqual({change["id"] for change in log}, made)
        self.assertEqual([change["parents"] for change in log[:-1]], [[change["id"]] for change in log[1:]])
        self.assertEqual(len({change["actor"] for change in log}), 1)


class Versions(RepositoryTest):
    def test_a_version_is_a_source(self):
        first, _ = self.start(scene(1), scene(2))
        root = self.root("-", input=scene(1).encode())
        for revision in ("HEAD~1", "main~", first, first[:14], first[7:13]):
            self.assertEqual(self.root(f"{REPO}@{revision}"), root)
        [change] = self.changes(f"{REPO}@HEAD~1", REPO)
        self.assertEqual([(f["field"], f["old"], f["new"]) for f in change["fields"]], [("Position.x", 1, 2)])
        self.assertEqual(self.output("check", f"{REPO}@HEAD"), "")
        self.assertEqual(self.output("checkout", REPO, first, "-o", "old.flecs").strip(), root)
        self.assertEqual(self.output("checkout", f"{REPO}@HEAD~1", "-o", "old@1.car").strip(), root)
        self.assertEqual(self.output("diff", "old.flecs", "old@1.car"), "")

    def test_branches_merge_and_their_conflicts_are_resolved(self):
        self.start(scene())
        self.output("branch", REPO, "side")
        self.commit(scene(x=1))
        self.output("checkout", REPO, "side")
        side = self.commit(scene(y=2))
        self.assertEqual(self.output("branch", REPO).splitlines()[1], f"* side  {side}")
        self.output("checkout", REPO, "main")
        self.assertIn("--force", self.refusal("branch", REPO, "--delete", "side"))
        self.assertEqual(self.output("merge", REPO, "side").strip(), self.root("-", input=scene(1, 2).encode()))
        self.assertIn("merge of 2 changes", self.refusal("revert", REPO, "HEAD"))
        self.assertEqual(self.position(f"{REPO}@HEAD~1"), (1, 0))

        self.commit(scene(x=7, y=2), "--branch", "side")
        self.assertIn(b"Position.x", self.run_cairn("merge", REPO, "side", status=1).stderr)
        live, _ = self.position()
        self.run_cairn("conflicts", REPO, status=1)
        self.assertEqual(self.output("resolve", REPO, "--take", "other").strip(), self.ids(REPO)[0])
        self.assertEqual(self.position(), (8 - live, 2))
        self.assertEqual(self.output("conflicts", REPO), "")
        self.output("branch", REPO, "--delete", "side")
        self.assertEqual([b["name"] for b in json.loads(self.output("branch", REPO, "--json"))], ["main"])
        self.assertEqual(self.output("verify", REPO), "")

    def test_blame_names_the_changes_that_wrote_a_field(self):
        def script(x=0, y=0, hp=0, bond=0):
            types = "game { struct Health(hp: i32) }\nstruct Bond(amount: i32)\ndock {}\n"
            return types + scene(x, y, f"ship {{ game.Health: {{{hp}}}\n(Bond, dock): {{{bond}}} }}")

        made, x, y, hp, bond = self.start(script(), script(1), script(1, 1), script(1, 1, 1), script(1, 1, 1, 1))
        for field, expected in {
            "Position.x": [x, made],
            "Position": [y, x, made],
            "game.Health.hp": [hp, made],
            "game.Health": [hp, made],
            "(Bond,dock).amount": [bond, made],
            "": [bond, hp, y, x, made],
        }.items():
            with self.subTest(field):
                self.assertEqual(self.ids(REPO, "level.ship", *filter(None, [field]), command="blame"), expected)
        self.assertEqual(self.ids(f"{REPO}@{x}", "level.ship", "Position.y", command="blame"), [made])
        self.assertIn("shpi", self.refusal("blame", REPO, "level.shpi"))
        self.assertIn("Postion", self.refusal("blame", REPO, "level.ship", "Postion.x"))
        self.assertIn("'z'", self.refusal("blame", REPO, "level.ship", "Position.z"))

    def test_a_change_is_reverted_and_picked(self):
        first, x, _ = self.start(scene(), scene(x=1), scene(x=1, y=2))
        self.assertEqual(self.output("revert", REPO, x).strip(), self.ids(REPO)[0])
        self.assertEqual(self.position(), (0, 2))
        self.output("branch", REPO, "side", first)
        self.output("cherry-pick", REPO, "main~1", "--branch", "side")
        self.assertEqual(self.position(f"{REPO}@side"), (0, 2))
        self.commit(scene(x=9))
        self.assertIn(b"conflict", self.run_cairn("cherry-pick", REPO, x, status=1).stderr)

    def test_undo_takes_back_only_your_own(self):
        self.start(scene())
        self.output("grant", REPO, "everyone", "write")
        self.commit(scene(x=1), who="bob")
        self.commit(scene(x=1, y=2))
        self.output("undo", REPO, who="bob")
        self.assertEqual(self.position(), (0, 2))
        self.assertIn(b"nothing to undo", self.run_cairn("undo", REPO, who="bob").stderr)
        self.output("redo", REPO, who="bob")
        self.assertEqual(self.position(), (1, 2))

    def test_a_cut_keeps_the_versions_since(self):
        ids = self.start(*map(scene, range(4)))
        self.assertEqual(self.output("cut", REPO, "HEAD~1").strip(), ids[2])
        self.assertEqual([self.commit(scene(9)), ids[3], ids[2]], self.ids(REPO))
        self.assertEqual(self.position(f"{REPO}@{ids[2]}"), (2, 0))
        self.assertIn("before the history's cut", self.refusal("show", f"{REPO}@HEAD~3"))
        self.assertIn("cut", self.refusal("show", f"{REPO}@{ids[0]}"))
        self.assertEqual(self.output("verify", REPO), "")

    def test_verify_lists_each_fault(self):
        ids = self.start(*map(scene, range(3)))
        whole = self.read(REPO)
        with closing(sqlite3.connect(self.folder / REPO)) as file, file:
            file.execute("UPDATE changes SET signature = x'' WHERE rowid > 1")
        findings = self.run_cairn("verify", REPO, status=1).stdout.decode()
        self.assertEqual(re.findall(r"change (\w+): it is not signed", findings), ids[1:])
        self.write(REPO, whole[: len(whole) // 2])
        self.assertIn(b"damaged", self.run_cairn("verify", REPO, status=1).stdout)
        self.assertIn("damaged", self.refusal("log", REPO))

    def test_a_damaged_file_gives_the_true_root_or_an_error(self):
        whole = (ROOT / "tests/golden/history.repo").read_bytes()
        root = self.root(self.write(REPO, whole))
        places = [at for at, byte in enumerate(whole) if byte]
        for at in random.Random(1).sample(places, int(os.environ.get("CAIRN_TEST_ROUNDS", 25))):
            self.write(REPO, flip(whole, at))
            verify, snapshot = (
                subprocess.run([CAIRN, name, REPO], cwd=self.folder, env=self.environment("ada"), capture_output=True)
                for name in ("verify", "snapshot")
            )
            self.assertIn(verify.returncode, (0, 1, 2), verify.stderr)
            self.assertIn((snapshot.returncode, snapshot.stdout.decode().strip()), [(0, root), (2, "")], at)
            self.assertTrue(verify.returncode or not snapshot.returncode, at)

    def test_blobs_go_in_and_come_out(self):
        shutil.copy(ROOT / "tests/golden/history.repo", self.folder)
        self.root("history.repo", "-o", "first.car")
        self.start()
        self.output("commit", REPO, "first.car", "-m", "Import")
        self.output("checkout", REPO, "-o", "second.car")
        self.assertEqual(self.read("second.car"), self.read("first.car"))
        self.assertIn(b"the heights of the hill", self.read("second.car"))


class Manual(RepositoryTest):
    def test_the_golden_file_is_still_read(self):
        shutil.copy(ROOT / "tests/golden/history.repo", self.folder / REPO)
        self.assertEqual(self.output("verify", REPO), "")
        self.assertEqual(self.root(REPO), "bafyreibsenujjx27gpaoni5wss6irwlenxhsdnecuwmlsgm2pke7xkiw4u")
        self.assertEqual(self.position(), (1, 2))
        with closing(sqlite3.connect(self.folder / REPO)) as file:
            blocks = [block for (block,) in file.execute("SELECT block FROM changes")]
            tables = file.execute("SELECT sql FROM sqlite_master").fetchall()
        self.assertEqual(sorted(map(cid_of, blocks)), sorted(self.ids(REPO)))
        self.output("init", "new.repo")
        with closing(sqlite3.connect(self.folder / "new.repo")) as file:
            self.assertEqual(file.execute("SELECT sql FROM sqlite_master").fetchall(), tables)


if __name__ == "__main__":
    unittest.main()
