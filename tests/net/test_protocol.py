"""The server as a stranger's client meets it: proofs, grants, pushes, and clients that misbehave."""

import contextlib
import random
import time
import unittest

from protocol import Link, connect, decode, encode
from team import ADA, BOB, CY, EVE, TeamTest

FETCH = encode({"have": []})


class Proofs(TeamTest):
    def test_a_proof_is_good_once_and_not_after_a_restart(self):
        self.serve()
        client = self.client(ADA)
        early, late, unused = (client.prove("/v1/fetch", FETCH) for _ in range(3))
        for proof in (late, early):
            self.assertEqual(client.post("/v1/fetch", FETCH, proof)[0], 200)
        replayer = self.client(EVE)
        for proof in (late, early):
            refusal = (401, "the proof is refused: it has been used before\n")
            self.assertEqual(replayer.post("/v1/fetch", FETCH, proof), refusal)
        client.count += 64
        self.assertEqual(client.post("/v1/fetch", FETCH)[0], 200)
        self.assertEqual(client.post("/v1/fetch", FETCH, unused)[0], 401)

        self.stop(self.server)
        self.serve()
        status, reason = self.client(EVE).post("/v1/fetch", FETCH, late)
        self.assertEqual(status, 401)
        self.assertIn("stale", reason)

    def test_a_proof_holds_only_for_what_was_signed(self):
        self.serve("--host", "Cairn.example")
        client = self.client(ADA)
        forger = self.client(EVE)
        for words, proof in {
            "another body": client.prove("/v1/fetch", b""),
            "for the route": client.prove("/v1/push", FETCH),
            "for the host": client.prove("/v1/fetch", FETCH, host="other.example"),
            "stale": client.prove("/v1/fetch", FETCH, challenge=bytes(32)),
            "purpose": client.prove("/v1/fetch", FETCH, domain="cairn/change/1"),
            "signature": forger.prove("/v1/fetch", FETCH).replace(EVE.actor.hex(), ADA.actor.hex()),
            "hexadecimal": "x",
        }.items():
            with self.subTest(words):
                status, reason = client.post("/v1/fetch", FETCH, proof)
                self.assertEqual(status, 401)
                self.assertIn(words, reason)
        self.assertEqual(client.send("POST", "/v1/fetch", FETCH)[0], 401)
        self.assertEqual(client.send("GET", "/v1/listen")[0], 401)

        # Only the header names these hosts: the connection is still to loopback.
        for host, status in (("cairn.example", 200), ("other.example", 403)):
            proof = client.prove("/v1/fetch", FETCH, host=host)
            self.assertEqual(client.post("/v1/fetch", FETCH, proof, Host=host)[0], status)

    def test_health_needs_no_key_and_each_request_is_logged(self):
        self.serve()
        client = self.client(ADA)
        self.assertEqual(client.send("GET", "/health"), (200, b"ok\n"))
        self.assertEqual(client.send("GET", "/hub.repo")[0], 404)
        self.assertEqual(client.send("GET", "/v1/fetch")[0], 405)
        self.assertEqual(client.send("OPTIONS", "/v1/fetch")[0], 200)
        self.assertIn("authorization", client.response.headers["Access-Control-Allow-Headers"])
        client.post("/v1/fetch", FETCH)
        lines = self.log().splitlines()
        self.assertEqual(len(lines), 6)
        self.assertRegex(lines[1], r"\A[-\d]+T[:\d]+Z 127.0.0.1 GET /health 200 in=0 out=3 ms=\d+\Z")
        self.assertRegex(lines[5], f"POST /v1/fetch 200 in=7 .* actor={ADA.actor.hex()}")


class Grants(TeamTest):
    def test_each_route_needs_its_grant(self):
        self.grant(BOB, "read")
        self.grant(CY, "read", "east")
        self.serve()
        requests = {
            "/v1/snapshot": ({}, [CY, BOB, ADA]),
            "/v1/fetch": ({"have": []}, [BOB, ADA]),
            "/v1/blocks/get": ({"ids": []}, [BOB, ADA]),
            "/v1/blocks/lacks": ({"ids": []}, [BOB, ADA]),
            "/v1/blocks/put": ({"blocks": []}, [ADA]),
            "/v1/push": ({"pack": b""}, [ADA]),
        }
        for key in (ADA, BOB, CY, EVE):
            client = self.client(key)
            for route, (request, allowed) in requests.items():
                with self.subTest(key=key.name, route=route):
                    self.assertEqual(client.post(route, request)[0], 200 if key in allowed else 403)
        self.assertEqual(self.listen(EVE).status, 403)

    def test_listeners_get_what_they_may_read_and_values_are_not_stored(self):
        self.grant(BOB, "read")
        self.grant(CY, "read", "east")
        self.serve()
        bob, cy, ada = map(self.listen, (BOB, CY, ADA))
        joined = bob.receive()
        self.assertEqual(joined, {"type": "joined", "peer": 3, "actor": ADA.actor})
        value = encode({"cursor": "a passing thought"})
        ada.send(value[:5], first=0x02)
        ada.send(value[5:], first=0x80)
        self.assertEqual(bob.receive(), {**joined, "type": "ephemeral", "value": value})
        ada.close()
        self.assertEqual(bob.receive(), {**joined, "type": "left"})

        change = self.edit(ADA, "hub.repo", "west { vault { Score: {7} } }")
        pushed = bob.receive()
        self.assertEqual([head.text() for head in pushed["heads"]], [change])
        self.assertEqual(Link.to(decode(pushed["pack"])["changes"][0][0]).text(), change)
        self.assertEqual(cy.receive(), {"type": "changes"})
        self.stop(self.server)
        for path in self.folder.iterdir():
            self.assertNotIn(b"passing thought", path.read_bytes())

    def test_bad_changes_are_refused_with_reasons_and_a_valid_one_beside_them_lands(self):
        self.grant(BOB, "read")
        self.grant(BOB, "write", "east")
        latest = []
        for name, script in (("east", "east { door {} }"), ("west", "west { door {} }")):
            self.by(ADA, "clone", "hub.repo", name)
            self.edit(ADA, name, script)
            server = self.start(ADA, "serve", name, "--max", "connections=2")
            self.url = server.stdout.readline().strip()
            pack = self.client(ADA).post("/v1/fetch", FETCH)[1]["pack"]
            latest.append(decode(pack)["changes"][-1])
        east, west = latest

        def signed(key, block, **changes):
            block = encode({**decode(block), "actor": key.actor, **changes})
            return [block, key.sign("cairn/change/1", Link.to(block))]

        valid = signed(BOB, east[0])
        forged = [west[0], EVE.sign("cairn/change/1", Link.to(west[0]))]
        altered = [east[0].replace(b"door", b"doom"), east[1]]
        bad = {
            "forged": (forged, "sign"),
            "altered": (altered, "sign"),
            "unauthorised": (signed(BOB, west[0]), "west"),
            "invalid": (signed(ADA, east[0], root=decode(west[0])["root"]), "root"),
            "oversized": (signed(ADA, east[0], message="x" * 5000), "larger than 4000"),
            "orphaned": (signed(ADA, east[0], parents=[Link.to(b"")]), "missing"),
            "malformed": ([b"\x00", b""], "expected"),
        }
        changes = [change for change, _ in bad.values()]
        pack = encode({"changes": [*changes[:3], valid, *changes[3:]], "version": 1})
        self.serve("--max", "change-bytes=4000")
        status, reply = self.client(BOB).post("/v1/push", {"pack": pack})
        self.assertEqual(status, 200, reply)
        reasons = {refusal["change"]: refusal["reason"] for refusal in reply["refused"]}
        self.assertEqual(len(reasons), len(bad))
        for kind, (change, words) in bad.items():
            with self.subTest(kind):
                self.assertIn(words, reasons[Link.to(change[0])])
        self.assertEqual(self.head("hub.repo"), self.head("east"))
        self.by(ADA, "verify", "hub.repo")


class BadClients(TeamTest):
    def open(self):
        connection = connect(self.url)
        self.addCleanup(connection.close)
        return connection

    def test_malformed_requests_are_refused_and_harm_nothing(self):
        self.serve()
        before = self.read("hub.repo")
        client = self.client(ADA)
        link = Link.to(b"a", 0x55)
        part = {"of": link, "size": 1, "offset": 0}
        for route, request, status, words in [
            ("/v1/fetch", {"have": [], "extra": 1}, 400, "extra"),
            ("/v1/fetch", {"have": [link] * 4097}, 413, "4096"),
            ("/v1/fetch", {"have": [], "first": Link.to(b"")}, 409, "unrelated"),
            ("/v1/snapshot", {"branch": "none"}, 404, "no branch"),
            ("/v1/push", {"pack": b"junk"}, 400, ""),
            ("/v1/push", {"pack": b"b", "part": part}, 400, "do not match"),
            ("/v1/push", {"pack": b"ab", "part": part}, 400, "past the end"),
            ("/v1/push", {"pack": b"", "part": {**part, "size": 2**40}}, 413, "268435456"),
            ("/v1/push", {"pack": b"", "branch": "a\nb"}, 400, "branch"),
            ("/v1/push", bytes(2**22 + 1), 413, "4194304"),
            ("/v1/blocks/put", {"blocks": [[link, b"b"]]}, 400, link.text()),
        ]:
            with self.subTest(route=route, words=words):
                answer = client.post(route, request)
                self.assertEqual(answer[0], status, answer)
                self.assertIn(words, answer[1])
        self.assertEqual(client.post("/v1/fetch", FETCH, **{"Content-Encoding": "zstd"})[0], 400)

        talker = self.open()
        talker.sendall(b"GET /health HTTP/1.1\r\nX: " + b"x" * 20000 + b"\r\n\r\n")
        self.assertRegex(talker.recv(100), rb"\AHTTP/1.[01] 4")

        chance = random.Random(1)
        whole = {
            "/v1/fetch": {"have": [link], "probe": True, "resume": {"of": link, "offset": 1}},
            "/v1/push": {"pack": b"a", "part": {**part, "size": 9}, "heads": [link]},
            "/v1/blocks/get": {"ids": [link]},
        }
        for route, request in whole.items():
            for _ in range(30):
                body = bytearray(encode(request))
                body[chance.randrange(len(body))] = chance.randrange(256)
                self.assertIn(client.post(route, bytes(body))[0], (200, 400, 413, 503))
        self.assertEqual(self.read("hub.repo"), before)

    def test_silent_and_slow_clients_are_dropped(self):
        self.serve("--max", "timeout-ms=300")
        listener = self.listen(ADA)
        proof = self.client(ADA).prove("/v1/push", b"")
        silent, slow_head, slow_body = self.open(), self.open(), self.open()
        slow_head.sendall(b"GET /health HTTP/1.1\r\nX: ")
        slow_body.sendall(
            f"POST /v1/push HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Cairn {proof}\r\n"
            "Content-Length: 100000\r\n\r\n".encode()
        )
        for slow in (slow_head, slow_body):
            with self.assertRaises(ConnectionError):
                for _ in range(3000):
                    slow.sendall(b"x")
                    time.sleep(0.02)
        self.assertEqual(silent.recv(1), b"")
        self.assertIsNone(listener.receive())
        self.assertGreaterEqual(self.log().count("dropped: silent or too slow"), 4)

    def test_a_crowd_of_idle_connections_keeps_nobody_out(self):
        self.serve("--max", "timeout-ms=600000", connections=8)
        known = self.client(ADA)
        self.assertEqual(known.post("/v1/fetch", FETCH)[0], 200)
        stranger = self.client(ADA)
        for number in range(40):
            self.open().sendall(b"GET /hea" * (number % 2))
        self.assertEqual(self.by(ADA, "clone", self.url, "ada.repo"), self.head("hub.repo"))
        self.assertIn("displaced", self.log())
        for client in (known, stranger):
            self.assertEqual(client.post("/v1/fetch", FETCH)[0], 200)

    def test_a_full_server_says_so(self):
        self.serve(connections=4)
        for _ in range(3):
            self.assertEqual(self.client(ADA).post("/v1/fetch", FETCH)[0], 200)
        self.assertIn(b"HTTP/1.1 503", self.open().recv(100))

    def test_a_flood_from_one_key_does_not_count_against_another(self):
        self.grant(BOB, "read")
        self.serve("--max", "requests=2")
        flooder = self.client(BOB)
        for _ in range(500):
            status, reason = flooder.post("/v1/fetch", FETCH)
            if status != 200:
                break
        self.assertEqual((status, reason), (429, "a key may make 2 requests a second\n"))
        self.assertEqual(flooder.response.headers["Retry-After"], "1")
        self.assertEqual(self.client(ADA).post("/v1/fetch", FETCH)[0], 200)
        self.assertEqual(self.by(BOB, "clone", self.url, "bob.repo"), self.head("hub.repo"))

    def test_a_listener_that_sends_too_much_or_nonsense_is_dropped_alone(self):
        self.serve()
        witness = self.listen(ADA)
        for payload, size in ((b"\xff", None), (encode(bytes(70000)), None), (bytes(2**21), 2**30)):
            rogue = self.listen(ADA)
            with contextlib.suppress(ConnectionError):
                rogue.send(payload, size=size)
            self.assertIsNone(rogue.receive())
            self.assertEqual([witness.receive()["type"] for _ in range(2)], ["joined", "left"])

    def test_a_listener_that_never_reads_is_dropped_and_holds_up_no_other(self):
        self.serve(connections=64)
        self.listen(ADA)
        value = encode(bytes(60000))
        # Each sender is within its allowance, and then leaves.
        for _ in range(100):
            sender = self.listen(ADA)
            for _ in range(15):
                sender.send(value)
            sender.send(b"", first=0x88)
            self.assertTrue(all(event["type"] == "left" for event in iter(sender.receive, None)))
            if "too far behind" in self.log():
                break
        self.assertIn("dropped: too far behind", self.log())
        self.assertEqual(self.by(ADA, "clone", self.url, "ada.repo"), self.head("hub.repo"))


if __name__ == "__main__":
    unittest.main()
