"""Checks that every link between the project's files leads to a file, and to a heading in it.

usage: check_links.py ROOT
"""

import re
import sys
from collections import Counter
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

from pages import FENCED, blank_out, find_pages, line_of

LINK = re.compile(r"""\]\(<?([^\s)>]+)|\b(?:src|href)="([^"]+)"|^\[[^\]]+\]: +(\S+)""", re.M)


def prose_of(page):
    return blank_out(r"(?s)<!--.*?-->", blank_out(FENCED, page.read_text()))


@cache
def anchors_of(page):
    """As GitHub names them."""
    anchors, seen = set(), Counter()
    for heading in re.findall(r"^#+ +(.*)", prose_of(page), re.M):
        words = re.sub(r"\]\(.*?\)", "", heading).strip().lower()
        name = re.sub(r"[^\w -]", "", words).replace(" ", "-")
        anchors.add(f"{name}-{seen[name]}" if seen[name] else name)
        seen[name] += 1
    return anchors


def broken_links(page, root):
    for match in LINK.finditer(blank_out(r"`[^`]*`", prose_of(page))):
        link = match[match.lastindex]
        url = urlsplit(link)
        if url.scheme:  # tests use no network
            continue
        target = (page.parent / unquote(url.path)).resolve() if url.path else page
        if not target.exists() or not target.is_relative_to(root):
            yield f"{line_of(match)}: {link}: the project has no such file"
        elif url.fragment and target.suffix == ".md" and url.fragment not in anchors_of(target):
            yield f"{line_of(match)}: {link}: there is no such heading"


def main(root):
    root = Path(root).resolve()
    pages = list(find_pages(root))
    faults = [f"{p.relative_to(root)}:{fault}" for p in pages for fault in broken_links(p, root)]
    print(*faults, f"{len(pages)} pages, {len(faults)} broken links", sep="\n")
    return bool(faults) or not pages


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) == 2 else __doc__)
