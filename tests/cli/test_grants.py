"""The commands for keys, grants and countersignatures."""

import json
import shutil
import sqlite3
import subprocess
import unittest
from contextlib import closing

from repositories import REPO, RepositoryTest, scene

KEY = "ada/.config/cairn/key.pem"


class Keys(RepositoryTest):
    def test_the_key_is_made_where_the_variables_say_and_never_shown(self):
        actor = self.output("key")
        self.assertRegex(actor, r"\A[0-9a-f]{64}\n\Z")
        self.assertEqual((self.folder / KEY).stat().st_mode & 0o777, 0o600)
        self.assertEqual(self.output("key", "--key", KEY, who="bob"), actor)
        for name, value in {"CAIRN_KEY": KEY, "XDG_CONFIG_HOME": "ada/.config"}.items():
            self.assertEqual(self.output("key", env={**self.environment("bob"), name: value}), actor)
        secret = self.read(KEY).decode().splitlines()[1][22:]
        self.assertNotIn(secret, self.refusal("show", KEY))
        self.assertNotIn(secret, self.refusal("show", KEY, "--format", "flecs"))

    @unittest.skipUnless(shutil.which("openssl"), "it needs the openssl command")
    def test_openssl_makes_the_same_signature_from_the_documented_bytes(self):
        self.start(scene())
        with closing(sqlite3.connect(self.folder / REPO)) as file:
            [(cid, block)] = file.execute("SELECT id, signature FROM changes")
        self.write("message", b"cairn/change/1\0" + cid)
        words = ["openssl", "pkeyutl", "-sign", "-rawin", "-inkey", KEY, "-in", "message"]
        proof = subprocess.run(words, cwd=self.folder, capture_output=True, check=True).stdout
        actor = bytes.fromhex(self.output("key"))
        self.assertEqual(
            block,
            b"\xa4\x65actor\x58\x20" + actor + b"\x66domain\x6ecairn/change/1"
            b"\x67subject\xd8\x2a\x58\x25\x00" + cid + b"\x69signature\x58\x40" + proof,
        )


class Grants(RepositoryTest):
    def setUp(self):
        super().setUp()
        self.bob = self.output("key", who="bob").strip()

    def refused_commit(self, script):
        return self.refusal("commit", REPO, "-", "-m", "x", input=script.encode(), who="bob")

    def test_a_grant_allows_its_subtree_until_it_is_revoked(self):
        self.start(scene())
        self.assertIn("has no grant", self.refused_commit(scene(1)))
        self.assertEqual(self.output("grant", REPO, self.bob, "write", "level.ship").strip(), self.ids(REPO)[0])
        self.commit(scene(1), who="bob")
        self.assertIn("level", self.refused_commit(scene(1, more="dock {}")))
        self.refusal("grant", REPO, self.bob, "admin", who="bob")
        self.assertIn(
            {"holder": self.bob, "level": "write", "path": "level.ship"},
            json.loads(self.output("grants", REPO, "--json")),
        )
        self.assertRegex(self.output("access", REPO, "level.ship", who="bob"), r"^may write: .*level\.ship")
        answer = json.loads(self.run_cairn("access", REPO, "level", "--actor", self.bob, "--json", status=1).stdout)
        self.assertFalse(answer["may_write"])
        self.output("revoke", REPO, self.bob)
        self.refused_commit(scene(2))
        self.assertEqual(self.output("verify", REPO), "")

    def test_a_role_carries_grants(self):
        self.start(scene())
        self.output("grant", REPO, "Designer", "write", "level")
        self.output("grant", REPO, self.bob, "--role", "Designer")
        self.assertIn("the role Designer", self.output("grants", REPO, "--actor", self.bob))
        self.commit(scene(1), who="bob")
        self.output("revoke", REPO, self.bob, "--role", "Designer")
        self.refused_commit(scene(2))

    def test_a_change_under_an_authority_waits_for_its_countersignature(self):
        self.start_with_authority()
        waiting = self.commit_tentatively()
        self.assertEqual(self.ids(REPO, command="countersign"), [waiting])
        self.assertEqual((self.position(), self.position(f"{REPO}@{waiting}")), ((0, 0), (1, 1)))
        self.assertIn("awaits a countersignature", self.refusal("branch", REPO, "side", waiting))
        self.refusal("countersign", REPO, waiting, who="bob")
        self.assertEqual(self.output("countersign", REPO, waiting).strip(), self.root(f"{REPO}@{waiting}"))
        self.assertEqual((self.ids(REPO)[0], self.ids(REPO, command="countersign")), (waiting, []))
        self.assertEqual(self.output("verify", REPO), "")

    def test_mistakes_are_named(self):
        self.start(scene())
        for line, words in {
            f"grant {REPO} {self.bob} wrte": "did you mean 'write'?",
            f"grant {REPO} {self.bob}": "either a level",
            f"grant {REPO} {self.bob} write levle": "levle",
            f"revoke {REPO} {self.bob}": self.bob[:8],
            f"access {REPO} --actor 12": "64 hexadecimal digits",
            f"countersign {REPO} HEAD": "change",
        }.items():
            with self.subTest(line):
                self.assertIn(words, self.refusal(*line.split()))
        self.assertEqual(len(self.ids(REPO)), 1)


if __name__ == "__main__":
    unittest.main()
