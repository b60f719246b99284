"""No source files depend on each other in a circle, so there is an order to read them in."""

import graphlib
import re
import subprocess
from collections import defaultdict
from pathlib import Path

import pytest
from daemon import HEBBD, ROOT

TOPS = ("core", "proto", "server")


def find_circle(uses):
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as circle:
        return circle.args[1]
    return None


def calls_between(objects):
    """Given each object file's source, the sources whose symbols each source uses."""
    command = ["nm", "--extern-only", "--portability", "--print-file-name", *objects]
    definers, users = {}, defaultdict(set)
    for line in subprocess.check_output(command, text=True).splitlines():
        path, symbol = line.split(": ")
        name, kind = symbol.split()[:2]
        if kind == "U":
            users[objects[path]].add(name)
        else:
            definers[name] = objects[path]
    return {
        source: {definers[name] for name in names if name in definers} - {source}
        for source, names in users.items()
    }


@pytest.mark.optimised_only
def test_no_files_call_each_other_in_a_circle():
    objects = {}
    for top in TOPS:
        for path in (HEBBD.parent / top).rglob("*.o"):
            source = Path(top, str(path).split(".dir/")[1].removesuffix(".o"))
            if (ROOT / source).exists():
                objects[str(path)] = str(source).replace(".simd.", ".")  # a file and its kernels
                # The translator of rules is one recursive walk, as the language that it reads is.
                if '#include "rule/translator.h"' in (ROOT / source).read_text():
                    objects[str(path)] = "core/rule/translator.h"
    uses = calls_between(objects)
    assert "server/sessions/turns.c" in uses["server/sessions/job.c"]
    assert find_circle(uses) is None


@pytest.mark.optimised_only
def test_no_headers_include_each_other_in_a_circle():
    uses = {
        str(path.relative_to(ROOT / top)): re.findall(r'#include "(.*)"', path.read_text())
        for top in TOPS
        for path in (ROOT / top).rglob("*.h")
    }
    assert "sessions/session.h" in uses["sessions/turns.h"]
    assert find_circle(uses) is None


def test_a_circle_is_found():
    assert set(find_circle({"a": ["b"], "b": ["c"], "c": ["a"], "d": ["a"]})) == {"a", "b", "c"}
