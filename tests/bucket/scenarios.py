"""What must hold through any S3-compatible store."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from mock import ACCESS_KEY, SECRET_KEY
from repositories import REPO, scene

GOLDEN = Path(__file__).resolve().parents[1] / "golden"


def variables_for(url):
    return {"AWS_ENDPOINT_URL": url, "AWS_ACCESS_KEY_ID": ACCESS_KEY, "AWS_SECRET_ACCESS_KEY": SECRET_KEY}


class Scenarios:
    """For a RepositoryTest with `remote`, which is empty, and `rounds`."""

    def sync(self, repo=REPO, *words):
        return self.run_cairn("sync", repo, self.remote, *words).stdout.decode().strip()

    def clone(self, repo, *words):
        return self.run_cairn("clone", self.remote, repo, *words).stdout.decode().strip()

    def add(self, repo, name):
        return self.commit(f"level {{ {name} {{}} }}", repo=repo, before=repo)

    def test_two_writers_at_once_end_on_one_root_with_every_change(self):
        made = self.start(scene())
        self.assertEqual(self.sync(), self.clone("other.repo"))

        def work(repo):
            for number in range(self.rounds):
                made.append(self.add(repo, f"{repo[0]}{number}"))
                self.sync(repo)

        with ThreadPoolExecutor(2) as pool:
            list(pool.map(work, [REPO, "other.repo"]))
        self.assertEqual(len({self.sync(), self.sync("other.repo"), self.clone("third.repo")}), 1)
        self.assertEqual(sorted(self.ids("third.repo")), sorted(made))
        self.assertEqual(len(self.paths("third.repo")), 2 + 2 * self.rounds)
        self.assertEqual(self.output("verify", "third.repo"), "")

    def test_a_clone_takes_a_branch_and_adds_to_it(self):
        self.start(scene())
        self.add(REPO, "shared")
        self.sync()
        self.clone("other.repo")
        self.run_cairn("branch", REPO, "draft")
        self.run_cairn("checkout", REPO, "draft")
        self.add(REPO, "first")
        self.assertEqual(self.sync(), self.sync("other.repo", "--branch", "draft"))
        self.run_cairn("checkout", "other.repo", "draft")
        self.add("other.repo", "second")
        self.assertEqual(self.sync("other.repo"), self.clone("third.repo", "--branch", "draft"))

    def test_copies_of_one_file_do_not_overwrite_each_other(self):
        made = self.start(scene())
        self.sync()
        for name in "abcd":
            shutil.copy(self.folder / REPO, self.folder / name)
            made.append(self.add(name, name))
            self.sync(name, "--push")
        self.clone("all.repo")
        self.assertEqual(sorted(self.ids("all.repo")), sorted(made))

    def test_branches_stay_apart(self):
        first, second = self.start(scene(), scene(1))
        self.sync()
        for name, start, expected in (("early", first, [first]), ("late", second, [second, first])):
            self.output("branch", REPO, name, start)
            expected.insert(0, self.commit(scene(5), "--branch", name))
            self.sync(REPO, "--branch", name)
            self.clone(name, "--branch", name)
            self.assertEqual(self.ids(name), expected)
        self.clone("main.repo")
        self.assertEqual(self.ids("main.repo"), [second, first])

    def test_chunks_come_when_they_are_read(self):
        shutil.copy(GOLDEN / "history.repo", self.folder / REPO)
        self.assertEqual(self.sync(), self.clone("other.repo"))
        self.assertNotIn(b"the heights of the hill", self.read("other.repo"))
        self.root("other.repo", "-o", "out.car")
        self.assertIn(b"the heights of the hill", self.read("out.car"))

    def test_a_shallow_clone_starts_at_a_checkpoint(self):
        self.start(scene() + "struct Note(text: string)")
        self.sync()
        for letter in "ab":
            self.commit(f'level {{ Note: {{"{letter * 600000}"}} }}', before=REPO)
            self.sync()
        after = self.add(REPO, "after")
        self.assertEqual(self.sync(), self.clone("other.repo", "--shallow"))
        self.assertEqual(self.ids("other.repo"), self.ids(REPO)[:2])
        self.assertEqual([self.add("other.repo", "more"), after], self.ids("other.repo")[:2])
        self.assertEqual(self.sync("other.repo"), self.sync())
