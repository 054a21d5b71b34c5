"""What the tests of the repository commands share."""

import json

from harness import ENVIRONMENT, CommandTest

REPO = "world.repo"
TYPES = "struct Position(x: f32, y: f32)\n"


def scene(x=0, y=0, more=""):
    return f"{TYPES}level {{ ship {{ Position: {{x: {x}, y: {y}}} }}\n{more}\n}}\n"


class RepositoryTest(CommandTest):
    """Commands run as the user whose home is named by `who`."""

    variables = {}

    def environment(self, who):
        return {**ENVIRONMENT, "HOME": str(self.folder / who), **self.variables}

    def run_cairn(self, *words, who="ada", **options):
        return super().run_cairn(*words, **{"env": self.environment(who), **options})

    def commit(self, script, *words, repo=REPO, message="Edit", before=None, **options):
        """The script runs after the source `before`, if there is one."""
        sources = [before, "-"] if before else ["-"]
        printed = self.output("commit", repo, *sources, "-m", message, *words, input=script.encode(), **options)
        self.assertRegex(printed, r"\Abafyrei[a-z2-7]{52}\n\Z")
        return printed.strip()

    def start(self, *scripts):
        self.assertEqual(self.output("init", REPO), "")
        return [self.commit(script) for script in scripts]

    def start_with_authority(self):
        """Bob may write, but a Position only with Ada's countersignature."""
        ada = self.output("key").strip()
        self.start(scene() + f'access {{ "{ada}" {{}} }}\nPosition {{ (Authority, access.{ada}) }}')
        self.output("grant", REPO, "everyone", "write")

    def commit_tentatively(self, repo=REPO):
        edit = b"level { ship { Position: {x: 1, y: 1} } }"
        run = self.run_cairn("commit", repo, repo, "-", "-m", "Move", input=edit, who="bob")
        self.assertIn(b"tentative", run.stderr)
        return run.stdout.decode().strip()

    def ids(self, *words, command="log"):
        return [change["id"] for change in json.loads(self.output(command, "--json", *words))]

    def position(self, source=REPO, path="level.ship"):
        entity = next(each for each in self.listing(source)["entities"] if each["path"] == path)
        return tuple(entity["components"]["Position"].values())
