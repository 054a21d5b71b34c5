"""Against other people's programs: SeaweedFS as a bucket, and Kubo as a reader of CAR files.

Both are taken from the search path. SeaweedFS listens on loopback alone, and Kubo stays offline."""

import contextlib
import json
import os
import socket
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

from harness import CommandTest
from mock import ACCESS_KEY, BUCKET, SECRET_KEY
from repositories import REPO, RepositoryTest, scene
from scenarios import Scenarios, variables_for

START_SECONDS = 120


def free_ports(count):
    """SeaweedFS takes no port 0, so these are found for it."""
    with contextlib.ExitStack() as stack:
        sockets = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in sockets]


class SeaweedFS(Scenarios, RepositoryTest):
    rounds = 20

    @classmethod
    def setUpClass(cls):
        home = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        identity = {
            "name": "test",
            "credentials": [{"accessKey": ACCESS_KEY, "secretKey": SECRET_KEY}],
            "actions": ["Admin", "Read", "Write", "List"],
        }
        (home / "s3.json").write_text(json.dumps({"identities": [identity]}))
        names = [f"{part}.port{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")]
        ports = dict(zip(names, free_ports(len(names))))
        words = ["weed", "server", "-s3", f"-dir={home}", f"-s3.config={home}/s3.json"]
        words += ["-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-s3.port.iceberg=0"]
        words += [f"-filer.localSocket={home}/filer.sock", f"-s3.localSocket={home}/s3.sock"]
        words += ["-master.volumeSizeLimitMB=64", "-volume.max=32", "-volume.minFreeSpace=50MiB"]
        words += [f"-{name}={port}" for name, port in ports.items()]
        log = cls.enterClassContext(open(home / "log", "wb"))
        environment = {"PATH": os.environ["PATH"], "HOME": str(home), "AWS_EC2_METADATA_DISABLED": "true"}
        server = subprocess.Popen(words, cwd=home, env=environment, stdout=log, stderr=log)
        cls.addClassCleanup(server.wait)
        cls.addClassCleanup(server.kill)
        url = f"http://127.0.0.1:{ports['s3.port']}"
        cls.variables = variables_for(url)

        make_bucket = ["curl", "-q", "-fs", "-m", "10", "--noproxy", "*", "-X", "PUT", f"{url}/{BUCKET}"]
        make_bucket += ["--aws-sigv4", "aws:amz:us-east-1:s3", "-u", f"{ACCESS_KEY}:{SECRET_KEY}"]
        deadline = time.monotonic() + START_SECONDS
        while subprocess.run(make_bucket, stdout=subprocess.DEVNULL).returncode:
            if server.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"SeaweedFS did not start:\n{(home / 'log').read_text()[-4000:]}")
            time.sleep(0.5)

    def setUp(self):
        super().setUp()
        self.remote = f"s3://{BUCKET}/a team/{self.folder.name}"

    def test_a_wrong_secret_is_refused(self):
        self.start(scene())
        self.variables = {**self.variables, "AWS_SECRET_ACCESS_KEY": "wrong"}
        self.assertIn("403 SignatureDoesNotMatch", self.refusal("sync", REPO, self.remote))


class Kubo(CommandTest):
    def ipfs(self, *words):
        environment = {"PATH": os.environ["PATH"], "HOME": str(self.folder), "IPFS_TELEMETRY": "off"}
        run = subprocess.run(["ipfs", "--offline", *words], cwd=self.folder, env=environment, capture_output=True, timeout=120)
        self.assertEqual(run.returncode, 0, run.stderr)
        return run.stdout

    def block(self, path):
        return json.loads(self.ipfs("dag", "get", path))

    def test_an_entity_is_read_back_by_its_cid(self):
        crowd = "crowd { for i in 0..100 { _ { Position: {x: i, y: 0.5} } } }"
        root = self.root(self.write("scene.flecs", scene(1.5, 2) + crowd), "-o", "scene.car")
        self.ipfs("init", "--profile=test,autoconf-off")
        # Pinning the root fails unless Kubo finds every block that it leads to.
        self.assertRegex(self.ipfs("dag", "import", "scene.car").decode(), f"Pinned root\\s+{root}\\s+success")

        tops = [self.block(link["/"]) for _, link in self.block(root)["children"]]
        [[_, link]] = next(top for top in tops if top["name"] == "level")["children"]
        ship = self.block(link["/"])
        self.assertEqual(ship["name"], "ship")
        self.assertEqual([value for _, value in ship["components"]], [{"x": 1.5, "y": 2}])
        self.assertEqual(self.root(self.write("back.car", self.ipfs("dag", "export", root))), root)


if __name__ == "__main__":
    unittest.main()
