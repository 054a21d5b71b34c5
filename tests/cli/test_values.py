"""What the commands do about broken rules and about the chunks of blobs."""

import hashlib
import json
import unittest

from harness import CommandTest, binary_cid, block_of, cid_of, split_car

HULLS = "struct Hull(hits: {u8, range: {1, 100}})\na { Hull: {77} }\nb { Hull: {77} }\n"
CHUNK = b"cairn"
CHUNK_CID = b"\x01\x55\x12\x20" + hashlib.sha256(CHUNK).digest()
CHUNK_LIST = b"\x81\x82\x05\xd8\x2a\x58\x25\x00" + CHUNK_CID


def section(cid, block):
    size = len(cid + block)
    return (bytes([size]) if size < 128 else bytes([size & 127 | 128, size >> 7])) + cid + block


class Rules(CommandTest):
    def setUp(self):
        super().setUp()
        document = json.dumps(json.loads(self.saved("json", self.write("x.flecs", HULLS))))
        self.write("broken.json", document.replace('"hits": 77', '"hits": 0'))

    def test_check_lists_each_broken_rule(self):
        rule = "component Hull, member hits: the value 0 breaks the rule min = 1"
        self.write("broken.flecs", HULLS.replace("77", "0"))
        for name in ("broken.json", "broken.flecs"):
            lines = self.output("check", name, status=1).splitlines()
            self.assertCountEqual(lines, [f"{name}: entity {e}, {rule}" for e in "ab"])

    def test_a_broken_file_can_be_shown_and_mended_but_not_written(self):
        self.assertEqual(self.run_cairn("show", "broken.json").stderr.count(b"warning"), 2)
        self.assertIn("min = 1", self.refusal("snapshot", "broken.json", "-o", "out.car"))
        self.assertFalse((self.folder / "out.car").exists())
        self.write("mend.flecs", "a { Hull: {1} }\nb { Hull: {2} }")
        self.run_cairn("snapshot", "broken.json", "mend.flecs", "-o", "out.car")
        self.assertEqual(self.output("check", "out.car"), "")


class Blobs(CommandTest):
    def setUp(self):
        """Puts a blob in a CAR by hand, in place of an empty one."""
        super().setUp()
        header, *sections = split_car(self.saved("car", self.write("x.flecs", "a { sync.Blob }")))
        blocks = [block_of(each) for each in sections]
        (entity,) = [b for b in blocks if b"components" in b]
        filled = entity[:-1] + b"\xd8\x2a\x58\x25\x00" + binary_cid(CHUNK_LIST)
        root = blocks[0].replace(binary_cid(entity), binary_cid(filled))
        self.cid = cid_of(root)
        self.bare = header.replace(binary_cid(blocks[0]), binary_cid(root)) + b"".join(
            section(binary_cid(block), block) for block in [root, filled, *blocks[1:]]
        )
        self.listed = self.bare + section(binary_cid(CHUNK_LIST), CHUNK_LIST)
        self.write("blob.car", self.listed + section(CHUNK_CID, CHUNK))

    def test_chunks_go_from_car_to_car(self):
        self.assertEqual(self.root("blob.car", "-o", "out.car"), self.cid)
        self.assertIn(section(CHUNK_CID, CHUNK), split_car(self.read("out.car")))
        self.assertEqual(self.output("check", "out.car"), "")

    def test_chunks_survive_a_migration(self):
        self.output("migrate", "blob.car", "--to", "site.flecs", "-o", "out.car")
        self.assertIn(section(CHUNK_CID, CHUNK), split_car(self.read("out.car")))

    def test_a_document_leaves_them_behind_and_says_so(self):
        run = self.run_cairn("snapshot", "blob.car", "-o", "out.json")
        self.assertIn(b"left behind", run.stderr)
        self.assertEqual(self.output("check", "out.json"), "")
        self.assertIn("chunks of a blob", self.refusal("snapshot", "out.json", "-o", "out.car"))

    def test_check_finds_what_is_missing(self):
        for car in (self.bare, self.listed):
            finding = self.output("check", self.write("x.car", car), status=1)
            self.assertRegex(finding, r"\Ax.car: entity a, component sync.Blob: .*baf.*\n\Z")


if __name__ == "__main__":
    unittest.main()
