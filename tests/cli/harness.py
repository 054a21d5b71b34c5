"""Runs the command that $CAIRN names, in a folder of its own for each test."""

import base64
import hashlib
import json
import os
import pty
import subprocess
import tempfile
import unittest
from pathlib import Path

CAIRN = str(Path(os.environ["CAIRN"]).resolve())
# The bytes of these follow from the root alone. An archive's also follow the order of the rows.
CANONICAL_FORMATS = ("car", "cbor", "json")
FORMATS = (*CANONICAL_FORMATS, "cairn")

# A sanitizer's default status is 1, which would pass for a finding.
ENVIRONMENT = {"ASAN_OPTIONS": "exitcode=99", "UBSAN_OPTIONS": "exitcode=99", "TERM": "xterm"}

TYPES = """\
struct Title(text: string)
Title { text { (Merge, Text) } }
"""
CONTENT = """\
site {
  OrderedChildren
  intro { Title: {text: "Hello"} }
}
"""
SITE = TYPES + CONTENT
EDIT = 'site { intro { Title: {text: "Hi"} } }\n'


def split_car(car):
    """The header and the sections of a CAR file, each with its length in front."""
    pieces = []
    start = 0
    while start < len(car):
        size = shift = 0
        at = start
        while shift == 0 or car[at - 1] & 0x80:
            size |= (car[at] & 0x7F) << shift
            shift += 7
            at += 1
        pieces.append(car[start : at + size])
        start = at + size
    return pieces


def block_of(section):
    length_size = next(i for i, byte in enumerate(section) if byte < 0x80) + 1
    return section[length_size + 36 :]


def binary_cid(block):
    return b"\x01\x71\x12\x20" + hashlib.sha256(block).digest()


def cid_of(block):
    return "b" + base64.b32encode(binary_cid(block)).decode().lower().rstrip("=")


def encode(value):
    """DAG-CBOR for the short texts, lists, maps and DAG-JSON bytes that a layout is made of."""
    if isinstance(value, str):
        return bytes([0x60 + len(value)]) + value.encode()
    if isinstance(value, list):
        return bytes([0x80 + len(value)]) + b"".join(map(encode, value))
    if "/" in value:
        data = base64.b64decode(value["/"]["bytes"] + "==")
        return bytes([0x40 + len(data)]) + data
    entries = sorted(encode(key) + encode(item) for key, item in value.items())
    return bytes([0xA0 + len(value)]) + b"".join(entries)


def flip(data, at):
    changed = bytearray(data)
    changed[at] ^= 0x04
    return bytes(changed)


class CommandTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.write("site.flecs", SITE)

    def write(self, name, contents):
        (self.folder / name).write_bytes(
            contents.encode() if isinstance(contents, str) else contents
        )
        return name

    def read(self, name):
        return (self.folder / name).read_bytes()

    def run_cairn(self, *words, status=0, **options):
        """The finished process, once its exit status has been checked."""
        defaults = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "env": ENVIRONMENT}
        options = {**defaults, "input": b"", **options}
        run = subprocess.run([CAIRN, *words], cwd=self.folder, timeout=120, **options)
        self.assertEqual(run.returncode, status, f"{words}: {run.stderr}")
        return run

    def output(self, *words, **options):
        run = self.run_cairn(*words, **options)
        self.assertEqual(run.stderr, b"")
        return run.stdout.decode()

    def refusal(self, *words, **options):
        run = self.run_cairn(*words, status=2, **options)
        self.assertFalse(run.stdout)
        return run.stderr.decode()

    def on_terminal(self, *words, **options):
        """What the command writes to a terminal, which must fit the terminal's buffer."""
        screen, terminal = pty.openpty()
        with open(screen, "rb", buffering=0) as shown, open(terminal, "wb") as stream:
            self.run_cairn(*words, stdout=stream, stderr=stream, **options)
            os.write(terminal, b"\0")
            text = b""
            while not text.endswith(b"\0"):
                text += shown.read(4096)
            return text[:-1].decode()

    def root(self, *words, **options):
        printed = self.output("snapshot", *words, **options)
        self.assertRegex(printed, r"\Abafyrei[a-z2-7]{52}\n\Z")
        return printed.strip()

    def saved(self, extension, *sources):
        """The bytes of site.EXTENSION, saved from the sources or else from site.flecs."""
        self.root(*(sources or ["site.flecs"]), "-o", f"site.{extension}")
        return self.read(f"site.{extension}")

    def listing(self, *words):
        return json.loads(self.output("show", "--json", *words))

    def paths(self, *words):
        return [entity["path"] for entity in self.listing(*words)["entities"]]

    def changes(self, *words):
        return json.loads(self.output("diff", "--json", *words, status=1))
