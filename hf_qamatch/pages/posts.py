"""A post in the pieces that a page shows differently. parts.js does the same in a browser."""

import re
from dataclasses import dataclass

# As in Markdown, a fence that is never closed runs to the end.
FENCED = re.compile(r"(?ms)(^[ \t]*```+(?!`)[^`\n]*\n.*?(?:^[ \t]*```+[ \t\r]*$\n?|\Z))")


@dataclass(frozen=True)
class Block:
    is_code: bool
    before: str
    marked: str
    after: str


def blocks_of(text: str, start: int = 0, end: int = 0) -> list[Block]:
    """Prose and fenced code by turns, with characters `start` to `end` of the whole marked."""
    blocks, offset = [], 0
    for index, part in enumerate(FENCED.split(text)):
        first, last = max(start - offset, 0), max(end - offset, 0)
        blocks.append(Block(index % 2 == 1, part[:first], part[first:last], part[last:]))
        offset += len(part)
    return blocks
