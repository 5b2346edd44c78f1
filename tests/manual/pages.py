"""The project's Markdown files and their code blocks. See "The manual" in docs/testing.md."""

import os
import re
import shlex
import textwrap
from dataclasses import dataclass
from pathlib import Path

FENCED = re.compile(r"^( *)(`{3,}|~{3,})(.*)\n((?:.*\n)*?)\1\2$", re.M)
MARKS = {"file", "from", "fails", "unrun"}


class Fault(Exception):
    """What is wrong with a page, and at which line."""

    def __init__(self, line, message):
        super().__init__(f"{line}: {message}")


@dataclass
class Block:
    line: int
    language: str
    marks: dict
    text: str


def find_pages(root):
    for folder, folders, files in os.walk(root):
        if {"CMakeCache.txt", "pyvenv.cfg"} & set(files):
            folders.clear()
            continue
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (Path(folder, name) for name in sorted(files) if name.endswith(".md"))


def line_of(match):
    return match.string.count("\n", 0, match.start()) + 1


def blank_out(pattern, text):
    """Removes what matches, and keeps the numbers of the lines."""
    return re.sub(pattern, lambda match: "\n" * match[0].count("\n"), text)


def blocks_of(text):
    """All fenced blocks, those that an HTML comment hides included."""
    unfenced = blank_out(FENCED, text)
    if stray := re.search(r"^ *(```|~~~)|(?<=\n\n)    \S", unfenced, re.M):
        raise Fault(line_of(stray), "code needs a fence above and below it")
    blocks = []
    for match in FENCED.finditer(text):
        language, *words = shlex.split(match[3]) or [""]
        marks = dict(word.partition("=")[::2] for word in words)
        for mark, value in marks.items():
            if mark not in MARKS or bool(value) == (mark == "fails"):
                raise Fault(line_of(match), f"{mark}: a mark is fails, file=, from= or unrun=")
        blocks.append(Block(line_of(match), language, marks, textwrap.dedent(match[4])))
    return blocks
