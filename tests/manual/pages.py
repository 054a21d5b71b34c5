"""Every block of code in the manual is an example that runs, or is marked as none.

docs/building.md says what each language tag means. $PROGRAMS has the folders of the command and of
the examples, as a PATH has them.
"""

import re
import tempfile
import unittest
from pathlib import Path

from blocks import blocks_of
from session import HERE, ROOT, Skipped, faults_in, steps_of

PAGES = ["README.md", "docs/*.md", "js/README.md", "examples/README.md", "examples/*/README.md"]
SOURCES = {
    "c": ["examples/*.[ch]", "examples/*/*.[ch]", "tests/describe/*.[ch]", "tests/flecs/*.c",
          "tests/formats/*.c", "tests/host/*.c", "tests/manual/*.c"],
    "cpp": ["examples/*.cpp", "examples/*/*.[ch]pp", "tests/describe/*.cpp"],
    "ts": ["examples/*/*.ts", "js/examples/*.ts"],
    "cmake": ["examples/*/CMakeLists.txt"],
}
COMMANDS = {"sh", "console"}


def files(patterns):
    return sorted(path for pattern in patterns for path in ROOT.glob(pattern))


def squeezed(code):
    return f" {' '.join(code.split())} "


PROGRAMS = {
    language: squeezed("\n".join(path.read_text(encoding="utf-8") for path in files(patterns)))
    for language, patterns in SOURCES.items()
}


def fault_of(block, later):
    """What is wrong with a block, short of running it."""
    if block.file:
        is_used = any(block.file in other.code for other in later if other.language in COMMANDS)
        return None if is_used else f"no later command uses {block.file}"
    if block.language in PROGRAMS:
        paragraphs = block.code.split("\n\n")
        strays = [text for text in paragraphs if squeezed(text) not in PROGRAMS[block.language]]
        return f"no program that the tests run has:\n{strays[0]}" if strays else None
    if block.language == "shell":
        runs = re.search(r"^(\$ )?cairn ", block.code, re.MULTILINE)
        return "the tests can run this, so tag it sh or console" if runs else None
    if block.language in {*COMMANDS, "flecs", "grammar"}:
        return None
    return "nothing checks this block: fence it, with a tag from docs/building.md"


def faults_of(page, setting=""):
    blocks = blocks_of(page)
    faults = [(block.line, fault_of(block, blocks[i + 1 :])) for i, block in enumerate(blocks)]
    if steps := [step for block in blocks for step in steps_of(block)]:
        with tempfile.TemporaryDirectory() as home:
            faults += faults_in(steps, setting, Path(home))
    return [(line, fault) for line, fault in faults if fault]


def setting_of(path):
    """The file in sessions/ has the page's name, or for a README its folder's."""
    name = path.parent.name if path.name == "README.md" and path.parent != ROOT else path.stem
    file = HERE / "sessions" / f"{name}.sh"
    return file.read_text(encoding="utf-8") if file.exists() else ""


def anchors_of(path):
    titles = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


def broken_links_of(path, page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page, flags=re.DOTALL)
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose):
        name, _, anchor = link.partition("#")
        target = path.parent / name if name else path
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            yield link


class Manual(unittest.TestCase):
    def test_each_block_holds(self):
        for path in files(PAGES):
            name = path.relative_to(ROOT)
            with self.subTest(str(name)):
                try:
                    faults = faults_of(path.read_text(encoding="utf-8"), setting_of(path))
                except Skipped as reason:
                    self.skipTest(str(reason))
                if faults:
                    self.fail("".join(f"\n{name}:{line}: {fault}" for line, fault in faults))

    def test_each_link_leads_somewhere(self):
        for path in files(PAGES):
            with self.subTest(str(path.relative_to(ROOT))):
                self.assertEqual(list(broken_links_of(path, path.read_text(encoding="utf-8"))), [])

    def test_each_example_is_built_and_listed(self):
        built = (ROOT / "examples/CMakeLists.txt").read_text()
        listed = (ROOT / "examples/README.md").read_text()
        for path in files(["examples/*.c", "examples/*.cpp", "examples/*/*.c", "examples/*/*.cpp"]):
            with self.subTest(path.name):
                self.assertRegex(built, rf"\b{path.stem}\b")
                self.assertIn(f"({path.relative_to(ROOT / 'examples').parts[0]})", listed)


class Checker(unittest.TestCase):
    def test_a_right_page_passes(self):
        page = (
            "1. An item\n\n    goes on.\n\n```text a.txt\none\ntwo\n```\n"
            "```console\n$ cat \\\n  a.txt\no...\n$ true\n```\n```flecs\na {}\n```\n"
        )
        self.assertEqual(faults_of(page), [])

    def test_each_kind_of_fault_is_noticed(self):
        for page, words in {
            "Text\n\n    cairn show a.car\n": "nothing checks",
            "```\nuntagged\n```\n": "nothing checks",
            "- Item\n  ~~~python\n  pass\n  ~~~\n": "nothing checks",
            "```c\nint stray;\n```\n": "int stray;",
            "```toml unused.toml\n```\n": "no later command",
            "```shell\ncairn show a.car\n```\n": "can run this",
            "```flecs\na { Unknown }\n```\n": "Unknown",
            "```sh\nfalse\ntrue\n```\n": "exits 1",
            "```sh\nfalse &\n```\n": "exits 1",
            "```console\n$ echo yes\nno\n```\n": "prints:\nyes",
            "```console\n$ echo dots\n......\n```\n": "prints:\ndots",
            "```console\n$ echo unshown\n```\n": "prints:\nunshown",
            "```console\n$ false\n```\n": "exits 1",
            "```console\nno command\n```\n": "starts with a command",
        }.items():
            with self.subTest(page):
                self.assertIn(words, faults_of(page)[0][1])

    def test_a_failure_before_or_after_is_noticed(self):
        for hook in ("before", "after"):
            faults = faults_of("```sh\ntrue\n```\n", hook + "() { false; true; }\n")
            self.assertEqual(faults, [(1, f"`{hook}` ends the session:\n")])

    def test_a_broken_link_is_noticed(self):
        page = "[a](git.md#diffs) [b](git.md#none) [c](none.md)"
        self.assertEqual(list(broken_links_of(ROOT / "docs/a.md", page)), ["git.md#none", "none.md"])


if __name__ == "__main__":
    unittest.main()
