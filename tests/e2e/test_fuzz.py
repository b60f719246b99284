"""A moment of each fuzzer, in the build that has them. tests/fuzz/run is the long form."""

import runpy
import subprocess

import pytest
from daemon import HEBBD, ROOT, environment

seeds = runpy.run_path(str(ROOT / "tests/fuzz/seeds.py"))


@pytest.mark.skipif(not HEBBD.with_name("fuzz_map").exists(), reason="needs clang and ASan")
@pytest.mark.parametrize("target", seeds["SEEDS"])
def test_a_short_run_finds_nothing(client, tmp_path, target):
    arguments = seeds["prepare"](client, target, tmp_path)
    command = [HEBBD.with_name(f"fuzz_{target}"), "-seed=1", "-runs=500", *arguments]
    done = subprocess.run(command, env=environment(), capture_output=True, errors="replace")
    assert done.returncode == 0 and "Done 500 runs" in done.stderr, done.stderr[-4000:]
