"""Runs every example of the manual, a page at a time, and follows every link.

A block's language says how it is run: see `Reader`. A `text` block after it is what it prints,
where "…" stands for anything.
"""

import os
import re
import sys
from pathlib import Path

import pytest
from daemon import HEBBD, ROOT, environment
from manual import PAGES, anchors, blocks, links
from reader import Reader

pytestmark = pytest.mark.optimised_only

# The shell lines and the languages that are left out, and why.
NOT_RUN = {
    r"scripts/(run|test|setup|wheel)\b": "installs packages, and builds what is under test",
    r"cmake ": "builds what is under test; test_package.py installs and packages it",
    r"sudo ": "changes the machine; test_package.py checks the package and its service",
    r"(export .*COMPOSE_FILE|docker )": "needs an engine; test_package.py runs the image",
    r"pip install ": "test_python_install.py installs in each way",
    r"npm (pack|install) ": "tests/browser/client.spec.ts packs and installs the client",
    r"hebbd reproduce --out ": "takes minutes; test_reproduce.py runs it with fewer trials",
    r"hebbd run .* --slurm ": "needs a cluster, which test_slurm.py starts",
    r"(caddy|nginx)$": "test_deploy.py puts the daemon behind this very block",
}
# Those that only the heavy run of a page includes.
HEAVY = {r"(octave|yaml)$": "needs a large install"}
# Other pages' experiments are cut to three trials.
FULL_SIZE = {"tutorial.md", "recipes.md"}
# The files that a page expects its reader to have.
GIVEN = {
    "class.csv": "name\nbob\nteacher\n",
    "hard_maze.txt": "1\n30 22\n0\n270 100\n5 5 295 5\n",
}


def matches(patterns, text):
    return any(re.match(pattern, text) for pattern in patterns)


def parts(block):
    """What the patterns above are matched against, each with the text that it stands for."""
    if block.language != "sh":
        return [(block.language, block.text)]
    return [(line, line) for line in block.text.replace("\\\n", " ").splitlines(keepends=True)]


def has(page, patterns):
    return any(matches(patterns, part) for block in blocks(page) for part, _ in parts(block))


def shortened(text):
    text = text.replace("run maze-trace", "run maze-trace --set track_seed=1000")  # of 400
    text = re.sub(r"(hebbd (run|reproduce) .*)--out", r"\1--trials 3 --out", text)
    return re.sub(r"\btrials=\d+", "trials=3", text)


def runs():
    for page in filter(blocks, PAGES):
        yield pytest.param(page, NOT_RUN | HEAVY, id=page)
        if has(page, HEAVY):
            yield pytest.param(page, NOT_RUN, id=f"all of {page}", marks=pytest.mark.heavy)


@pytest.fixture
def reader(start_daemon, tmp_path, monkeypatch):
    """In what looks like a built checkout, with hebbd on the path and a daemon running."""
    daemon = start_daemon()
    monkeypatch.chdir(tmp_path)
    Path("build").mkdir()
    Path("build/hebbd").symlink_to(HEBBD)
    for folder in ("proto", "node_modules"):
        Path(folder).symlink_to(ROOT / folder)
    for name, text in GIVEN.items():
        Path(name).write_text(text)

    for name in os.environ.keys() - environment().keys():
        monkeypatch.delenv(name)
    monkeypatch.setenv("PATH", f"{tmp_path}/build:{Path(sys.executable).parent}", prepend=":")
    monkeypatch.setenv("HEBBD_DATA", str(daemon.data))
    monkeypatch.setenv("HEBBD_URL", daemon.url)
    monkeypatch.setenv("HEBBD_TOKEN", daemon.token)
    monkeypatch.setenv("MPLBACKEND", "agg")
    monkeypatch.setenv("no_proxy", "*")
    reader = Reader(daemon)
    yield reader
    reader.close()


@pytest.mark.parametrize(("page", "left_out"), list(runs()))
def test_the_examples_run_and_print_what_is_shown(reader, page, left_out):
    for block in blocks(page):
        kept = [text for part, text in parts(block) if not matches(left_out, part)]
        if not kept:
            continue
        text = "".join(kept)
        printed = reader.follow(block.language, text if page in FULL_SIZE else shortened(text))
        if block.shown:
            pieces = " ".join(reader.redirected(block.shown).split()).split("…")
            assert re.fullmatch(".*".join(map(re.escape, pieces)), " ".join(printed.split())), (
                printed
            )


def test_nothing_is_listed_that_the_manual_no_longer_has():
    assert [p for p in NOT_RUN | HEAVY if not any(has(page, [p]) for page in PAGES)] == []
    manual = "".join(path.read_text() for path in PAGES.values())
    assert [name for name in GIVEN if name not in manual] == []


@pytest.mark.parametrize("page", PAGES)
def test_every_link_leads_somewhere(page):
    for path, anchor in links(PAGES[page]):
        assert path.exists(), path
        assert not anchor or anchor in anchors(path), f"{path.name}#{anchor}"


def test_the_readme_links_to_every_page():
    linked = {path for path, _ in links(PAGES["README.md"])}
    assert [page for page, path in PAGES.items() if path not in linked] == ["README.md"]
