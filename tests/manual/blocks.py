"""The blocks of code in a Markdown page."""

import re
from dataclasses import dataclass

FENCE = re.compile(r"( *)(`{3,}|~{3,}) *(\S*) *(.*)")
LIST_ITEM = re.compile(r" *([-*]|\d+\.) ")


@dataclass
class Block:
    line: int
    language: str  # Empty if the block has no tag, or is indented and not fenced.
    file: str  # What follows the language.
    code: str


def blocks_of(page):
    blocks = []
    lines = enumerate(page.splitlines(), 1)
    margin = 0  # Of the list item that the text is in.
    follows_gap = True
    for number, line in lines:
        indent = len(line.expandtabs(4)) - len(line.expandtabs(4).lstrip())
        if fence := FENCE.fullmatch(line):
            code = ""
            for _, inner in lines:
                if inner.strip() == fence[2]:
                    break
                code += inner[len(fence[1]) :] + "\n"
            blocks.append(Block(number, fence[3], fence[4], code))
        elif line.strip() and follows_gap and indent >= margin + 4:
            blocks.append(Block(number, "", "", line))
        elif item := LIST_ITEM.match(line):
            margin = item.end()
        elif line.strip() and follows_gap and indent < margin:
            margin = 0
        follows_gap = not line.strip() or line.startswith("#")
    return blocks
