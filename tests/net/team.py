"""A repository with grants, its server and the people who use it, for tests of the command."""

import subprocess
import time

from harness import CAIRN, ENVIRONMENT, CommandTest
from protocol import PATIENCE, Client, Key, WebSocket

ADA, BOB, CY, EVE = map(Key, ("ada", "bob", "cy", "eve"))

WORLD = """\
struct Score(points: i32)
east { lamp { Score: {1} } }
west { vault { Score: {424242} } }
"""


def environment(key):
    return {**ENVIRONMENT, "CAIRN_KEY": f"{key.name}.pem"}


class TeamTest(CommandTest):
    """Ada owns hub.repo."""

    def setUp(self):
        super().setUp()
        for key in (ADA, BOB, CY, EVE):
            (self.folder / self.write(f"{key.name}.pem", key.pem())).chmod(0o600)
        self.by(ADA, "init", "hub.repo")
        self.by(ADA, "commit", "hub.repo", self.write("world.flecs", WORLD), "-m", "Begin")

    def by(self, key, *words, **options):
        return self.run_cairn(*words, env=environment(key), **options).stdout.decode().strip()

    def refused(self, key, *words):
        return self.refusal(*words, env=environment(key))

    def grant(self, key, *what):
        self.by(ADA, "grant", "hub.repo", key.actor.hex(), *what)

    def edit(self, key, repo, script):
        name = self.write(f"{repo}.flecs", script)
        return self.by(key, "commit", repo, f"{repo}@HEAD", name, "-m", "Edit")

    def head(self, repo):
        return self.by(ADA, "snapshot", f"{repo}@HEAD")

    def start(self, key, *words):
        with open(self.folder / "log", "ab") as log:
            process = subprocess.Popen(
                [CAIRN, *words],
                cwd=self.folder,
                env=environment(key),
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
        self.addCleanup(self.stop, process)
        return process

    def stop(self, process):
        if process.poll() is None:
            process.terminate()
        process.communicate(timeout=PATIENCE)
        self.assertIn(process.returncode, (0, -9), self.log())

    def serve(self, *words, listen="127.0.0.1:0", connections=16):
        limit = f"connections={connections}"
        self.server = self.start(ADA, "serve", "hub.repo", "--listen", listen, "--max", limit, *words)
        self.url = self.server.stdout.readline().strip()
        self.assertRegex(self.url, r"\Ahttps?://", self.log())
        return self.url

    def log(self):
        return self.read("log").decode()

    def wait_until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            self.assertLess(time.monotonic(), deadline, self.log())
            time.sleep(0.01)

    def client(self, key):
        client = Client(self.url, key)
        self.addCleanup(client.connection.close)
        return client

    def listen(self, key):
        listener = WebSocket(self.client(key))
        self.addCleanup(listener.close)
        if listener.status == 101:
            self.assertEqual(listener.receive()["type"], "hello")
        return listener
