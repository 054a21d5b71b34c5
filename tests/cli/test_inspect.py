"""cairn inspect, as a client without a browser sees it."""

import http.client
import json
import subprocess
import time
import unittest
from urllib.parse import parse_qs, urlsplit

from harness import CAIRN, CONTENT, ENVIRONMENT, SITE, TYPES, CommandTest

TITLE = {"entity": "site.intro", "component": "Title", "at": ["text"]}


class Inspect(CommandTest):
    def start(self, *words):
        self.server = subprocess.Popen(
            [CAIRN, "inspect", *words],
            cwd=self.folder,
            env=ENVIRONMENT,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self.addCleanup(self.server.communicate, timeout=60)
        self.addCleanup(self.server.kill)
        self.url = urlsplit(self.server.stdout.readline().decode().strip())
        self.token = parse_qs(self.url.query)["token"][0]

    def stop(self):
        self.server.terminate()
        return self.server.wait(60)

    def send(self, method, path, body=None, **headers):
        connection = http.client.HTTPConnection(self.url.hostname, self.url.port, timeout=60)
        self.addCleanup(connection.close)
        connection.request(method, path, body, {k.replace("_", "-"): v for k, v in headers.items()})
        reply = connection.getresponse()
        return reply, reply.read()

    def post(self, route, status=200, **parameters):
        reply, body = self.send(
            "POST", f"/api/{route}", json.dumps(parameters), Authorization=f"Bearer {self.token}"
        )
        self.assertEqual(reply.status, status, body)
        answer = json.loads(body)
        return answer if status == 200 else answer["error"]["message"]

    def test_it_answers_on_loopback_until_it_is_interrupted(self):
        self.start("site.flecs")
        self.assertEqual(self.url.hostname, "127.0.0.1")
        reply, body = self.send("GET", "/api/root")
        self.assertEqual(json.loads(body), {"root": self.root("site.flecs")})
        self.assertEqual(reply.headers["X-Content-Type-Options"], "nosniff")
        reply, _ = self.send("GET", "/")
        self.assertEqual(reply.status, 200)
        self.assertIn("default-src 'self'", reply.headers["Content-Security-Policy"])
        self.assertEqual(self.send("GET", "/../site.flecs")[0].status, 404)
        self.assertEqual(self.send("DELETE", "/api/root")[0].status, 405)
        self.assertIn("already in use", self.refusal("inspect", "site.flecs", "--listen", self.url.netloc))
        self.assertEqual(self.stop(), 0)

    def test_the_example_in_its_help_runs(self):
        self.write("types.flecs", TYPES)
        self.write("scene.flecs", CONTENT)
        self.start(*self.output("help", "inspect").split("Example:\n")[1].split()[2:])
        self.assertEqual([script["prelude"] for script in self.post("scripts")["scripts"]], [True, False])
        self.assertEqual(self.post("try", texts=[TYPES, CONTENT])["total"], 0)

    def test_an_edit_needs_a_post_with_the_token_from_the_page_itself(self):
        self.start("site.flecs")
        path = "/api/delete?entity=site"
        signed = f"{path}&token={self.token}"
        wrong = self.token[:-1] + ("0" if self.token[-1] != "0" else "1")
        for method, target, headers in [
            ("POST", path, {}),
            ("POST", f"{path}&token={wrong}", {}),
            ("POST", path, {"Authorization": f"Bearer {self.token}0"}),
            ("GET", signed, {}),
            ("POST", signed, {"Origin": "http://example.invalid"}),
            ("POST", signed, {"Origin": "http://127.0.0.1:1"}),
            ("POST", signed, {"Origin": "null"}),
            ("POST", signed, {"Host": f"example.invalid:{self.url.port}"}),
            ("GET", "/", {"Host": "example.invalid"}),
            ("GET", "/api/root", {"Sec_Fetch_Site": "cross-site"}),
        ]:
            with self.subTest(method=method, target=target, headers=headers):
                self.assertEqual(self.send(method, target, **headers)[0].status, 403)
        self.assertEqual(self.post("root")["root"], self.root("site.flecs"))
        self.assertEqual(self.send("POST", signed, Origin=f"http://{self.url.netloc}")[0].status, 200)
        self.post("entity", 404, entity="site")

    def test_a_large_body_is_refused_before_it_is_read(self):
        self.start("site.flecs")
        self.assertEqual(self.send("POST", "/api/root", Content_Length=str(2 << 20))[0].status, 413)

    def test_a_drag_ends_when_its_page_falls_silent(self):
        self.start("site.flecs")
        self.post("set", **TITLE, value="Hi", gesture=1)
        for _ in range(5):
            time.sleep(5.5)
            if label := self.post("state")["undo"]:
                break
        self.assertEqual(label, "Set Title")

    def test_a_conflict_in_a_repository_is_resolved_and_committed(self):
        key = ("--key", "me.key")
        edits = [self.write(f"{n}.flecs", f"struct Spot(x: i32)\na {{ Spot: {{{n}}} }}") for n in range(3)]
        self.output("init", "w.repo")
        first = self.run_cairn("commit", "w.repo", edits[0], "-m", "0", *key).stdout.decode().strip()
        self.output("commit", "w.repo", edits[1], "-m", "1", *key)
        self.run_cairn("commit", "w.repo", edits[2], "-m", "2", "--base", first, *key, status=1)
        self.start("w.repo", *key)
        listed = self.post("conflicts")
        self.post("resolve", version=listed["root"], index=0, take="live")
        self.post("save", message="Settle it")
        self.assertEqual(self.root("w.repo"), self.root(edits[int(listed["conflicts"][0]["live"])]))
        self.assertEqual(len(self.post("history")["changes"][0]["parents"]), 2)

        self.start(f"w.repo@{first}")
        self.assertEqual(self.post("root")["root"], self.root(edits[0]))
        self.assertFalse(self.post("state")["allowsEdits"])

    def test_read_only_refuses_even_the_token(self):
        self.start("site.flecs", "--read-only")
        self.assertIn("does not allow", self.post("delete", 403, entity="site"))

    def test_a_snapshot_is_saved_in_its_own_format(self):
        self.saved("json")
        self.start("site.json")
        self.post("set", **TITLE, value="Hi")
        self.post("save")
        self.post("set", **TITLE, value="Hey")
        self.post("save")
        self.assertEqual(self.root("site.json"), self.post("root")["root"])
        self.assertIn("Hey", self.read("site.json").decode())

        self.saved("json")
        self.assertIn("changed by something else", self.post("save", 409))
        self.assertEqual(self.root("site.json"), self.root("site.flecs"))

    def test_a_script_is_overwritten_only_by_leave(self):
        self.start("site.flecs")
        self.post("set", **TITLE, value="Hi")
        self.assertIn("comments", self.post("save", 409))
        self.assertIn("exists", self.post("save", 409, file="site.flecs"))
        self.assertIn("End the name", self.post("save", 400, file="site.txt"))
        self.assertEqual(self.read("site.flecs").decode(), SITE)
        self.post("save", overwrite=True)
        self.assertEqual(self.root("site.flecs"), self.post("root")["root"])

    def test_a_world_that_cannot_be_saved_says_why(self):
        self.start("site.flecs", "-o", "missing/out.car")
        self.assertIn("cannot write missing/out.car", self.post("save", 500))

    def test_a_damaged_file_shows_its_error_and_is_kept(self):
        damaged = self.saved("car")[:-9]
        self.start(self.write("bad.car", damaged))
        self.assertIn("bad.car", self.post("state")["failure"])
        self.assertIn("did not load", self.post("save", 409))
        self.assertEqual(self.read("bad.car"), damaged)

    def test_mistakes_on_the_command_line_start_nothing(self):
        self.assertIn("cannot read none.flecs", self.refusal("inspect", "none.flecs"))
        self.assertIn("usage", self.refusal("inspect", "--merge", "site.flecs"))
        self.assertIn("takes a file", self.refusal("inspect", "site.flecs", "-o", "-"))

    def test_a_merge_that_is_left_with_conflicts_exits_1(self):
        ours = self.write("ours.flecs", SITE.replace("intro {", "intro { (IsA, A);").replace("site {", "A {}\nsite {"))
        theirs = self.write("theirs.flecs", SITE[: SITE.index("  intro")] + "}")
        self.start("--merge", "site.flecs", ours, theirs, "-o", "out.car")
        self.assertEqual(self.post("conflicts")["conflicts"][0]["kind"], "deleted")
        self.post("save")
        self.assertEqual(self.stop(), 1)
        self.run_cairn("conflicts", "out.car", status=1)

    def test_a_merge_is_not_finished_by_a_copy(self):
        self.start("--merge", "site.flecs", "site.flecs", "site.flecs", "-o", "out.car")
        self.post("save", file="copy.car")
        self.post("save")
        self.assertEqual(self.server.wait(60), 0)
        self.assertEqual(self.read("out.car"), self.read("copy.car"))


if __name__ == "__main__":
    unittest.main()
