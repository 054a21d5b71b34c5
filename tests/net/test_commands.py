"""cairn clone, sync and serve, as people use them."""

import http.server
import json
import os
import random
import re
import shutil
import subprocess
import threading
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import CAIRN
from protocol import PATIENCE, Client, Link, encode
from team import ADA, BOB, CY, EVE, WORLD, TeamTest, environment

ROOT = Path(__file__).resolve().parents[2]


class Syncing(TeamTest):
    def test_a_conflict_exits_1_and_both_end_on_one_root(self):
        self.assertEqual(self.by(ADA, "clone", "hub.repo", "a.repo"), self.head("hub.repo"))
        self.edit(ADA, "a.repo", "east { lamp { Score: {2} } }")
        self.edit(ADA, "hub.repo", "east { lamp { Score: {3} } }")
        before = self.head("hub.repo")
        root = self.by(ADA, "sync", "a.repo", "--pull", status=1)
        self.assertEqual(self.head("hub.repo"), before)
        self.assertEqual(self.by(ADA, "sync", "a.repo", "hub.repo", status=1), root)
        self.assertEqual(self.head("hub.repo"), root)

    def test_an_empty_repository_has_the_root_of_an_empty_world(self):
        root = self.by(ADA, "snapshot", self.write("nothing.flecs", ""))
        self.by(ADA, "init", "empty.repo")
        self.assertEqual(self.by(ADA, "clone", "empty.repo", "a.repo"), root)
        self.assertEqual(self.by(ADA, "sync", "a.repo", "empty.repo"), root)

    def test_a_sync_takes_a_branch_that_only_the_remote_has(self):
        self.edit(ADA, "hub.repo", f"east {{ x{random.Random(0).randbytes(900).hex()} {{}} }}")
        self.by(ADA, "branch", "hub.repo", "draft")
        self.edit(ADA, "hub.repo", "east { door {} }")
        main = self.by(ADA, "clone", self.serve(), "a.repo")
        hut = self.write("hut.flecs", "hut {}")
        self.by(ADA, "commit", "hub.repo", "hub.repo@draft", hut, "--branch", "draft", "-m", "Hut")
        draft = self.by(ADA, "snapshot", "hub.repo@draft")
        self.assertEqual(self.by(ADA, "sync", "a.repo", "--branch", "draft"), draft)
        self.assertIn("no branch 'darft'", self.refused(ADA, "sync", "a.repo", "--branch", "darft"))
        self.assertEqual(self.head("a.repo"), main)
        for repo in ("a.repo", "hub.repo"):
            self.assertEqual(re.findall(r"(\w+)  bafy", self.by(ADA, "branch", repo)), ["draft", "main"])
        self.stop(self.server)
        clone, taken = map(int, re.findall(r"/v1/fetch 200 in=\d+ out=(\d+)", self.log())[:2])
        self.assertLess(taken, clone - 900)

    def test_a_sync_tells_of_the_changes_that_it_makes_void(self):
        self.grant(BOB, "read")
        self.grant(BOB, "write", "east")
        self.by(BOB, "clone", self.serve(), "bob.repo")
        late = self.edit(BOB, "bob.repo", "east { door {} }")
        self.by(ADA, "revoke", "hub.repo", BOB.actor.hex(), "write", "east")
        told = self.refused(BOB, "sync", "bob.repo")
        for words in ("can only pull", "1 change was received", f"{late}, by {BOB.actor.hex()[:12]}, is void"):
            self.assertIn(words, told)
        for limit in ((), ("--limit", "2")):
            marked = [line for line in self.by(BOB, "log", "bob.repo", *limit).splitlines() if "(void)" in line]
            self.assertEqual([line.split()[0] for line in marked], [late])
        revocation, void, *earlier = json.loads(self.by(BOB, "log", "bob.repo", "--json"))
        self.assertEqual(void["voided_by"], revocation["id"])
        self.assertFalse(any("voided_by" in change for change in earlier))
        self.grant(BOB, "write", "east")
        self.assertEqual(self.run_cairn("sync", "bob.repo", env=environment(BOB)).stderr, b"")
        self.by(BOB, "cherry-pick", "bob.repo", late)
        self.by(BOB, "sync", "bob.repo")
        self.assertIn("east.door", self.paths("hub.repo"))

    def test_a_shallow_clone_says_when_it_is_too_shallow_and_still_sends(self):
        self.by(ADA, "clone", "hub.repo", "old.repo")
        self.edit(ADA, "hub.repo", "east { door {} }")
        self.by(ADA, "clone", "hub.repo", "a.repo", "--shallow")
        self.edit(ADA, "a.repo", "hut {}")
        self.edit(ADA, "old.repo", "west { door {} }")
        self.by(ADA, "sync", "old.repo")
        self.assertIn("a.repo lacks the history", self.refused(ADA, "sync", "a.repo"))
        self.assertIn("hut", self.paths("hub.repo"))

    def test_a_scene_that_names_a_role_through_with_leaves_its_grants(self):
        roles = self.write("roles.flecs", "access { prefab Medic {} }")
        scene = WORLD + "Score { (WritableBy, access.Medic) }\n"
        commit = ("commit", "hub.repo", "scene.flecs", "--with", roles, "-m", "Edit")
        self.by(ADA, "grant", "hub.repo", "Medic", "write", "east")
        self.grant(BOB, "--role", "Medic")
        self.grant(CY, "write", "east")
        grants = self.by(ADA, "grants", "hub.repo")
        self.write("scene.flecs", scene)
        self.by(ADA, *commit)
        self.write("scene.flecs", scene.replace("{1}", "{2}"))
        self.assertIn("lacks the role access.Medic", self.refused(CY, *commit))
        self.by(BOB, *commit)
        self.assertEqual(self.by(ADA, "grants", "hub.repo"), grants)

    def test_a_conflict_elsewhere_does_not_block_the_commit_of_a_scene(self):
        self.grant(BOB, "write", "east")
        self.by(ADA, "clone", "hub.repo", "a.repo")
        self.edit(ADA, "a.repo", "west { vault { Score: {5} } }")
        self.edit(ADA, "hub.repo", "west { vault { Score: {6} } }")
        self.by(ADA, "sync", "a.repo", status=1)
        conflicts = self.by(BOB, "conflicts", "hub.repo", status=1)
        scene = WORLD.replace("{1}", "{2}")
        commit = ("commit", "hub.repo", "scene.flecs", "-m", "Edit")
        self.write("scene.flecs", scene.replace("424242", "5"))
        self.assertIn("no grant to write west.vault", self.refused(BOB, *commit))
        self.write("scene.flecs", scene.replace("424242", "6"))
        self.by(BOB, *commit)
        self.assertEqual(self.by(BOB, "conflicts", "hub.repo", status=1), conflicts)
        self.assertIn("no grant", self.refused(BOB, "resolve", "hub.repo", "--take", "live"))
        self.by(ADA, "verify", "hub.repo")

    def test_a_server_needs_a_key_only_to_countersign(self):
        self.write("ada.pem", "damaged")
        self.assertIn("ada.pem", self.refused(ADA, "serve", "hub.repo", "--countersign"))
        self.serve()
        self.assertIn("serving with no key", self.log())
        self.assertIn("no grant", self.refused(EVE, "show", self.url))

    def test_mistakes_are_named_and_leave_no_file(self):
        self.serve()
        names = set(os.listdir(self.folder))
        for key, words, reason in [
            (ADA, ("clone", "none.repo", "a.repo"), "none.repo"),
            (ADA, ("clone", "world.flecs", "a.repo"), "world.flecs"),
            (ADA, ("clone", self.url, "hub.repo"), "exists already"),
            (ADA, ("clone", "ftp://127.0.0.1/x", "a.repo"), "is not a remote"),
            (ADA, ("clone", self.url + "/else", "a.repo"), "no such route"),
            (ADA, ("clone", self.url, "a.repo", "--branch", "x"), "no branch 'x'"),
            (EVE, ("clone", self.url, "a.repo"), f"{EVE.actor.hex()} has no grant"),
            (ADA, ("sync", "hub.repo"), "is not a clone"),
            (ADA, ("sync", "hub.repo", "hub.repo", "--follow"), "not a server"),
            (ADA, ("serve", "none.repo"), "none.repo"),
            (ADA, ("serve", "hub.repo", "--listen", self.url[7:]), "cannot listen"),
            (ADA, ("serve", "hub.repo", "--cert", "world.flecs"), "world.flecs: cannot use it"),
            (ADA, ("serve", "hub.repo", "--max", "conections=1"), "connections"),
            (ADA, ("serve", "hub.repo", "--max", "connections=1001"), "at most 1000"),
        ]:
            with self.subTest(words):
                self.assertIn(reason, self.refused(key, *words))
        self.assertEqual(set(os.listdir(self.folder)), names)

    def test_a_refusal_is_told_with_its_reason_and_the_rest_lands(self):
        self.by(ADA, "clone", self.serve("--max", "change-bytes=2000"), "a.repo")
        self.edit(ADA, "a.repo", "east { door {} }")
        root = self.head("a.repo")
        large = self.edit(ADA, "a.repo", "east { " + "x" * 3000 + " {} }")
        self.assertEqual(
            self.refused(ADA, "sync", "a.repo"),
            f"cairn: refused there: change {large}: it is larger than 2000 bytes\n"
            "cairn: 1 change was refused; 0 received and 1 sent\n",
        )
        self.assertEqual(self.head("hub.repo"), root)
        self.assertIn(f"refused: change {large}", self.log())

    def test_a_clone_asks_its_origin_for_a_blob_when_that_is_first_read(self):
        golden = shutil.copy(ROOT / "tests/golden/history.repo", self.folder)
        self.by(ADA, "snapshot", golden, "-o", "hill.car")
        self.by(ADA, "commit", "hub.repo", "hub.repo", "hill.car", "-m", "Add a blob")
        data = b"the heights of the hill"
        self.serve()
        for name in ("read.repo", "unread.repo"):
            self.by(ADA, "clone", self.url, name)
            self.assertNotIn(data, self.read(name))
        self.by(ADA, "clone", self.url, "full.repo", "--blobs")
        self.by(ADA, "snapshot", "read.repo", "-o", "online.car")
        self.assertIn(data, self.read("online.car"))
        self.stop(self.server)
        for name in ("read.repo", "full.repo"):
            self.by(ADA, "snapshot", name, "-o", "offline.car")
            self.assertEqual(self.read("offline.car"), self.read("online.car"))
        self.assertIn(self.url, self.refused(ADA, "snapshot", "unread.repo", "-o", "no.car"))

    def test_only_the_servers_own_key_may_start_an_empty_repository(self):
        os.rename(self.folder / "hub.repo", self.folder / "a.repo")
        self.by(ADA, "init", "hub.repo")
        self.serve()
        self.assertIn("server's own key", self.refused(EVE, "sync", "a.repo", self.url))
        self.assertEqual(self.by(ADA, "sync", "a.repo", self.url), self.head("hub.repo"))

    def test_a_partial_reader_gets_its_subtree_and_nothing_else(self):
        self.grant(CY, "read", "east")
        self.grant(CY, "write", "east.lamp")
        self.serve()
        self.by(CY, "snapshot", self.url, "-o", "part.car")
        self.assertIn("east.lamp", self.paths("part.car"))
        for secret in (b"west", b"vault", encode(424242), CY.actor.hex().encode()):
            self.assertNotIn(secret, self.read("part.car"))
        self.assertIn("only part", self.refused(CY, "clone", self.url, "cy.repo"))
        self.assertIn("no grant", self.refused(EVE, "show", self.url))
        self.assertEqual(self.by(ADA, "snapshot", self.url + "@main"), self.head("hub.repo"))

    def test_a_server_that_countersigns_confirms_changes_and_another_does_not(self):
        self.grant(BOB, "write")
        self.edit(ADA, "hub.repo", f'access {{ "{ADA.actor.hex()}" {{}} }}')
        self.edit(ADA, "hub.repo", f"Score {{ (Authority, access.{ADA.actor.hex()}) }}")
        before = self.by(BOB, "clone", self.serve(), "bob.repo")
        self.edit(BOB, "bob.repo", "east { lamp { Score: {2} } }")
        self.assertEqual(self.by(BOB, "sync", "bob.repo"), before)
        self.serve("--countersign")
        self.wait_until(lambda: self.head("hub.repo") != before)
        self.assertEqual(self.by(BOB, "sync", "bob.repo", self.url), self.head("hub.repo"))
        self.edit(BOB, "bob.repo", "east { lamp { Score: {3} } }")
        self.assertEqual(self.by(BOB, "sync", "bob.repo", self.url), self.head("hub.repo"))

    def test_followers_pass_each_others_commits_on(self):
        self.serve()
        followers = []
        for name in ("a.repo", "b.repo"):
            root = self.by(ADA, "clone", self.url, name)
            followers.append(self.start(ADA, "sync", name, "--follow"))
            self.assertEqual(followers[-1].stdout.readline().strip(), root)
        self.edit(ADA, "a.repo", "east { door {} }")
        self.wait_until(lambda: self.head("b.repo") != root)
        self.assertEqual(followers[1].stdout.readline().strip(), self.head("a.repo"))

    @unittest.skipUnless(shutil.which("openssl"), "it needs the openssl command")
    def test_tls_serves_those_who_trust_the_certificate_and_no_others(self):
        for name in ("ours", "theirs"):
            subprocess.run(
                f"openssl req -x509 -newkey ed25519 -nodes -keyout {name}.key -out {name}.crt "
                "-subj /CN=test -addext subjectAltName=IP:127.0.0.1".split(),
                cwd=self.folder,
                check=True,
                capture_output=True,
            )
        mismatched = ("serve", "hub.repo", "--cert", "ours.crt", "--cert-key", "theirs.key")
        self.assertIn("theirs.key", self.refused(ADA, *mismatched))
        url = self.serve("--cert", "ours.crt", "--cert-key", "ours.key")
        self.assertIn("certificate", self.refused(ADA, "clone", url, "a.repo"))
        self.assertIn("certificate", self.refused(ADA, "clone", url, "a.repo", "--ca", "theirs.crt"))
        self.refused(ADA, "clone", url.replace("https", "http"), "a.repo")
        self.assertNotIn("/v1/", self.log())

        root = self.by(ADA, "clone", url, "a.repo", "--ca", "ours.crt")
        self.assertEqual(root, self.head("hub.repo"))
        self.start(ADA, "sync", "a.repo", "--follow")
        self.wait_until(lambda: "/v1/listen 101" in self.log())
        self.edit(ADA, "hub.repo", "east { door {} }")
        self.wait_until(lambda: self.head("a.repo") != root)

    def test_three_processes_edit_through_a_server_that_is_killed_and_restarted(self):
        people = (ADA, BOB, CY)
        for key in people[1:]:
            self.grant(key, "write")
        url = self.serve()
        for key in people:
            self.by(key, "clone", url, key.name)
        acknowledged, failures = set(), []
        is_calm = threading.Event()

        def work(key):
            made = []
            while not is_calm.is_set() and len(made) < 500:
                made.append(self.edit(key, key.name, f"east {{ {key.name}{len(made)} {{}} }}"))
                options = {"cwd": self.folder, "env": environment(key), "capture_output": True}
                run = subprocess.run([CAIRN, "sync", key.name], timeout=PATIENCE, **options)
                self.assertIn(run.returncode, (0, 2), run.stderr)
                if run.returncode:
                    failures.append(run.stderr)
                else:
                    acknowledged.update(made)
            return made

        def changes_in(repo):
            return {change["id"] for change in json.loads(self.by(ADA, "log", repo, "--json"))}

        chance = random.Random(3)
        with ThreadPoolExecutor(len(people)) as pool:
            workers = [pool.submit(work, key) for key in people]
            try:
                for kills in range(1, 5):
                    requests = self.log().count("\n") + chance.randrange(6, 12)
                    self.wait_until(lambda: self.log().count("\n") >= requests)
                    self.server.kill()
                    self.server.wait()
                    self.assertLessEqual(set(acknowledged), changes_in("hub.repo"))
                    self.wait_until(lambda: len(failures) >= kills)
                    self.serve(listen=url.removeprefix("http://"))
            finally:
                is_calm.set()
        made = {change for worker in workers for change in worker.result()}
        self.assertTrue(acknowledged)
        roots = [self.by(key, "sync", key.name) for key in people * 2][len(people) :]
        self.assertEqual(set(roots), {self.head("hub.repo")})
        for repo in ("hub.repo", *(key.name for key in people)):
            self.assertLessEqual(made, changes_in(repo))
            self.by(ADA, "verify", repo)


class Mock(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, reply, headers = self.server.answer(self, body)
        self.send_response(status)
        for name, value in {"Content-Length": len(reply), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply)
        self.close_connection = "Content-Length" in headers

    do_GET = do_POST

    def log_message(self, *_):
        pass


class BadServers(TeamTest):
    def mock(self, answer):
        server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Mock)
        server.answer = answer
        server.handle_error = lambda *_: None
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        return f"http://127.0.0.1:{server.server_port}"

    def test_no_reply_harms_the_repository(self):
        empty = {"left": 0, "pack": b"", "heads": [], "known": [], "reached": []}
        part = {"of": Link.to(b"", 0x55), "size": 2**17, "offset": 0}
        lies = {
            "not a Cairn server's": (200, b"<html>", {}),
            "as a Cairn server does (HTTP 302)": (302, b"", {"Location": "/else"}),
            "\\x1b[2J (HTTP 500)": (500, b"\x1b[2J", {"Content-Type": "text/plain"}),
            "remaining": (200, b"cut", {"Content-Length": 100}),
            "does not unpack": (200, b"junk", {"Content-Encoding": "zstd"}),
            "is over": (200, bytes(2**24 + 1), {}),
            "reading exported changes": {"pack": b"\xa0"},
            "unrelated": {"first": Link.to(b"")},
            "did not send": {"heads": [Link.to(b"")]},
            "over 4 GiB": {"part": {**part, "size": 2**40}},
            "not asked for": {"pack": b"x", "part": {**part, "offset": 5}},
            "keeps changing": {"pack": bytes(2**16), "part": part},
            "do not match": {"pack": bytes(2**17), "part": part},
        }

        def answer(request, _):
            if request.command == "GET":
                return 200, encode({"challenge": bytes(32)}), {}
            return lie if isinstance(lie, tuple) else (200, encode({**empty, **lie}), {})

        url = self.mock(answer)
        root = self.head("hub.repo")
        for words, lie in lies.items():
            with self.subTest(words):
                self.assertIn(words, self.refused(ADA, "sync", "hub.repo", url))
        self.assertEqual(self.head("hub.repo"), root)
        self.by(ADA, "verify", "hub.repo")

    def test_a_clone_that_breaks_off_goes_on_and_shows_progress(self):
        texts = (f'n{i} {{ Note: {{"{random.Random(i).randbytes(50000).hex()}"}} }}' for i in range(45))
        self.edit(ADA, "hub.repo", "struct Note(text: string)\n" + "\n".join(texts))
        upstream = Client(self.serve(), ADA)
        self.addCleanup(upstream.connection.close)
        # What becomes of each request for a slice: one break passes, and four in a row do not.
        fates = [False, True, False, False, False, False, True, True]

        def relay(request, body):
            headers = {"Authorization": request.headers.get("Authorization", "")}
            status, reply = upstream.send(request.command, request.path, body, **headers)
            is_whole = len(reply) < 2**18 or fates.pop(0)
            return (status, reply, {}) if is_whole else (status, reply[:9], {"Content-Length": 99})

        clone = ("clone", self.mock(relay), "a.repo")
        self.assertIn("run the same command", self.refused(ADA, *clone))
        self.assertFalse((self.folder / "a.repo").exists())
        self.assertRegex(self.on_terminal(*clone, env=environment(ADA)), r"0\.3 MB to go\r")
        self.assertEqual(fates, [])
        self.assertEqual(self.head("a.repo"), self.head("hub.repo"))
        self.assertFalse((self.folder / "a.repo.partial").exists())


if __name__ == "__main__":
    unittest.main()
