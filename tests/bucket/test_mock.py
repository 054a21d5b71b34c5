"""Syncing through a bucket, against a mock that can be made to fail."""

import itertools
import json
import sqlite3
import unittest
from contextlib import closing

from harness import flip
from mock import BUCKET, SECRET_KEY, Mock, complaint
from repositories import REPO, RepositoryTest, scene
from scenarios import GOLDEN, Scenarios, variables_for

PREFIX = "a team/<&é+>/"


class Bucket(Scenarios, RepositoryTest):
    rounds = 4
    remote = f"s3://{BUCKET}/{PREFIX}"

    def setUp(self):
        super().setUp()
        self.mock = Mock()
        self.addCleanup(self.mock.stop)
        self.variables = variables_for(self.mock.url)

    def keys(self, folder):
        return [key for key in self.mock.objects if key.startswith(PREFIX + folder)]

    def methods_of(self, action):
        self.mock.requests.clear()
        action()
        return [method for method, _, _ in self.mock.requests]

    def failure(self, *words):
        return self.run_cairn(*words, status=2).stderr.decode()

    def test_only_what_is_missing_travels_and_only_heads_are_rewritten(self):
        self.start(scene())
        self.sync()
        self.clone("other.repo")
        self.assertEqual(self.methods_of(self.sync), ["GET"] * 2)
        before = dict(self.mock.objects)
        self.add(REPO, "dock")
        self.assertEqual(self.methods_of(self.sync), ["GET"] * 2 + ["PUT"] * 2)
        self.assertEqual([key for key in before if before[key] != self.mock.objects[key]], self.keys("heads"))
        self.assertEqual(self.methods_of(lambda: self.sync("other.repo")), ["GET"] * 3)

    def test_passing_failures_are_tried_again(self):
        self.start(scene())
        faults = [complaint(503, "SlowDown"), None, (0, b""), None, complaint(400, "RequestTimeout"), None]
        faults = itertools.chain(faults, itertools.repeat(None))
        self.mock.fault = lambda *_: next(faults)
        self.assertEqual(self.sync(), self.clone("other.repo"))

    def test_lasting_failures_are_named(self):
        self.start(scene())
        self.mock.fault = lambda *_: complaint(500, "InternalError")
        self.variables["AWS_MAX_ATTEMPTS"] = "3"
        self.assertIn("after 3 attempts: the bucket answered 500 InternalError: As & asked", self.failure("sync", REPO, self.remote))
        self.assertEqual(len(self.mock.requests), 3)
        for reply, words in {
            b"<html>Welcome</html>": "not the XML of a ListBucketResult",
            b'<!DOCTYPE a [<!ENTITY b "c">]><ListBucketResult/>': "not the XML",
            b"<ListBucketResult><IsTruncated>true</IsTruncated></ListBucketResult>": "where the next starts",
            b"<ListBucketResult><IsTruncated>true</IsTruncated><NextContinuationToken>a"
            b"</NextContinuationToken></ListBucketResult>": "over 100 pages",
        }.items():
            self.mock.fault = lambda *_: (200, reply)
            self.assertIn(words, self.failure("sync", REPO, self.remote))

    def test_the_variables_are_used_and_checked(self):
        self.start(scene())
        usual = self.variables
        self.variables = {**usual, "AWS_SESSION_TOKEN": "a/token=", "AWS_DEFAULT_REGION": "eu-west-1"}
        self.sync()
        headers = self.mock.requests[-1][2]
        self.assertEqual(headers["x-amz-security-token"], "a/token=")
        self.assertIn("/eu-west-1/s3/", headers["Authorization"])
        for changed, words in [
            ({"AWS_SECRET_ACCESS_KEY": "wrong"}, "403 SignatureDoesNotMatch"),
            ({"AWS_SECRET_ACCESS_KEY": ""}, "set both"),
            ({"AWS_SECRET_ACCESS_KEY": "", "AWS_ACCESS_KEY_ID": ""}, "are not set"),
            ({"AWS_SESSION_TOKEN": "a\r\nb: c"}, "AWS_SESSION_TOKEN has"),
            ({"AWS_REGION": "a:b"}, "AWS_REGION must"),
            ({"AWS_ENDPOINT_URL_S3": "127.0.0.1"}, "AWS_ENDPOINT_URL must"),
            ({"AWS_MAX_ATTEMPTS": "0"}, "from 1 to 100"),
        ]:
            self.variables = {**usual, **changed}
            told = self.failure("sync", REPO, self.remote)
            self.assertIn(words, told)
            self.assertNotIn(SECRET_KEY, told)
        self.variables = usual
        for remote, words in {"s3://none": "no such bucket", "s3://": "s3://BUCKET", f"s3://{BUCKET}/../x": "no step"}.items():
            self.assertIn(words, self.failure("sync", REPO, remote))

    def test_a_push_that_stops_at_any_write_shows_nothing_and_can_be_repeated(self):
        self.start(scene())
        root = self.sync()
        self.add(REPO, "dock")
        for folder in ("records", "heads"):
            self.mock.fault = lambda method, key: method == "PUT" and folder in key and complaint(403, "AccessDenied")
            self.assertIn("AccessDenied", self.failure("sync", REPO, self.remote))
            self.assertEqual(self.clone(folder), root)
        self.mock.fault = lambda *_: None
        self.assertEqual(self.sync(), self.clone("other.repo"))

    def test_a_head_that_goes_back_loses_nothing_that_was_built_on(self):
        self.start(scene())
        self.sync()
        old = {key: self.mock.objects[key] for key in self.keys("heads")}
        self.add(REPO, "dock")
        self.sync()
        self.clone("other.repo")
        self.add("other.repo", "crane")
        root = self.sync("other.repo")
        self.mock.objects.update(old)
        self.assertEqual(self.clone("third.repo"), root)

    def test_a_damaged_object_is_named_and_the_rest_still_lands(self):
        self.start(scene())
        self.sync()
        self.clone("good.repo")
        self.clone("bad.repo")
        good = self.add("good.repo", "good")
        self.sync("good.repo")
        before = set(self.mock.objects)
        bad = self.add("bad.repo", "bad")
        self.sync("bad.repo", "--push")
        self.mock.objects[PREFIX + "heads/.DS_Store"] = b"junk"
        for key in set(self.mock.objects) - before - {PREFIX + "heads/.DS_Store"}:
            whole = self.mock.objects[key]
            self.mock.objects[key] = whole[:-1]
            self.assertIn(key.removeprefix(PREFIX), self.failure("sync", REPO, self.remote))
            self.assertEqual(self.ids(REPO)[0], good)
            self.mock.objects[key] = whole
        self.sync()
        self.assertIn(bad, self.ids(REPO))
        self.assertEqual(self.output("verify", REPO), "")

    def test_a_bucket_that_is_behind_a_cut_is_left_as_it_is(self):
        self.start(scene())
        self.sync()
        before = dict(self.mock.objects)
        for x in (1, 2, 3):
            self.commit(scene(x))
        self.output("clone", REPO, "whole.repo")
        self.output("cut", REPO, "HEAD~1")
        self.assertIn("the bucket is behind that point", self.failure("sync", REPO, self.remote))
        self.assertEqual(self.mock.objects, before)
        self.sync("whole.repo")
        self.add(REPO, "dock")
        self.assertEqual(self.sync(), self.clone("new.repo"))

    def test_a_forged_change_is_refused_until_its_head_is_deleted(self):
        self.start(scene())
        self.sync()
        self.clone("bad.repo")
        before = set(self.keys("heads"))
        forged = self.add("bad.repo", "bad")
        with closing(sqlite3.connect(self.folder / "bad.repo")) as file, file:
            [(signature,)] = file.execute("SELECT signature FROM changes WHERE rowid = 2")
            file.execute("UPDATE changes SET signature = ? WHERE rowid = 2", [flip(signature, -9)])
        self.sync("bad.repo")
        [head] = set(self.keys("heads")) - before
        good = self.add(REPO, "good")
        self.assertRegex(self.failure("sync", REPO, self.remote), f"{forged}.*forged")
        del self.mock.objects[head]
        self.clone("new.repo")
        self.assertEqual(self.ids("new.repo"), self.ids(REPO))
        self.assertEqual(self.ids("new.repo")[0], good)

    def test_another_repository_is_refused(self):
        self.start(scene())
        self.sync()
        self.output("init", "other.repo")
        self.commit(scene(1), repo="other.repo")
        before = dict(self.mock.objects)
        self.assertIn("unrelated", self.failure("sync", "other.repo", self.remote))
        self.assertEqual(self.mock.objects, before)

    def test_a_tentative_change_travels_and_so_does_its_countersignature(self):
        self.start_with_authority()
        self.sync()
        self.clone("bob.repo")
        waiting = self.commit_tentatively("bob.repo")
        self.sync("bob.repo")
        self.assertNotIn("PUT", self.methods_of(lambda: self.sync("bob.repo")))
        self.sync()
        root = self.output("countersign", REPO, waiting).strip()
        self.assertEqual([self.sync(), self.sync("bob.repo")], [root, root])
        self.assertEqual(self.ids("bob.repo")[0], waiting)

    def test_the_golden_objects_are_still_read(self):
        for key, spelled in json.loads((GOLDEN / "bucket.json").read_text()).items():
            self.mock.objects[PREFIX + key] = bytes.fromhex(spelled)
        self.assertEqual(self.clone(REPO), self.root(str(GOLDEN / "history.repo")))


if __name__ == "__main__":
    unittest.main()
