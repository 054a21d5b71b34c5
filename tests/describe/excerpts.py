"""The code in the pages of the manual is code that the tests compile and run."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = ["world.md", "types.md", "queries.md", "editor.md", "history.md", "flecs.md", "hosts.md", "inspector.md"]
BLOCK = re.compile(r"^```(?:c|cpp)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def squeezed(code):
    return " ".join(code.split())


def strays_in(page):
    """The paragraphs of the page's code blocks that no source has."""
    folders = ["examples", "examples/flecs-editor", "tests/describe", "tests/flecs", "tests/host"]
    paths = [path for folder in folders for path in (ROOT / folder).glob("*.[ch]*")]
    sources = squeezed("".join(path.read_text(encoding="utf-8") for path in paths))
    paragraphs = [text for block in BLOCK.findall(page) for text in block.split("\n\n")]
    return [text for text in paragraphs if squeezed(text) not in sources]


class Excerpts(unittest.TestCase):
    def test_each_block_is_an_excerpt(self):
        for name in PAGES:
            page = (ROOT / "docs" / name).read_text(encoding="utf-8")
            with self.subTest(name):
                self.assertTrue(BLOCK.search(page))
                self.assertEqual(strays_in(page), [])

    def test_a_stray_is_noticed(self):
        self.assertEqual(strays_in("```c\nint stray;\n```\n"), ["int stray;\n"])


if __name__ == "__main__":
    unittest.main()
