"""The README and docs/, as pages with fenced blocks, links and anchors."""

import re
import textwrap
from dataclasses import dataclass

from daemon import ROOT

PAGES = {path.name: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
FENCE = re.compile(r"^ *(```|~~~)(?P<language>\w*)[^\n]*\n(?P<text>.*?)^ *\1$", re.M | re.S)


@dataclass
class Block:
    language: str
    text: str
    shown: str | None = None  # what it prints, if a `text` block follows it


def blocks(page):
    found = []
    for fence in FENCE.finditer(PAGES[page].read_text()):
        text = textwrap.dedent(fence["text"])
        if fence["language"] == "text":
            found[-1].shown = text
        else:
            found.append(Block(fence["language"], text))
    return found


def block(page, language):
    """The text of the page's one block in that language."""
    [text] = [block.text for block in blocks(page) if block.language == language]
    return text


def prose(path):
    return FENCE.sub("", path.read_text())


def links(path):
    """The targets within the repository, as (path, anchor)."""
    for target in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(path)):
        file, _, anchor = target.partition("#")
        yield (path.parent / file).resolve() if file else path, anchor


def anchors(path):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(path), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
