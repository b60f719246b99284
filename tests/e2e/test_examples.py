"""Runs each program of proto/examples, and checks in the daemon what it did."""

import re
import shutil
import subprocess
import sys

import pytest
from daemon import ROOT, environment, eventually
from manual import blocks

EXAMPLES = ROOT / "proto/examples"
heavy = pytest.mark.heavy
DRIVERS = [
    ["bash", "drive.sh"],
    [sys.executable, "drive.py"],
    ["node", "drive.mjs"],
    pytest.param(["go", "run", "drive.go"], marks=heavy),
    pytest.param(["java", "Drive.java"], marks=heavy),
    pytest.param(["octave-cli", "--no-history", "drive.m"], marks=heavy),
]


def run(daemon, *command, token=None, check=True):
    settings = {"HEBBD_URL": daemon.url, "HEBBD_TOKEN": token or daemon.token, "no_proxy": "*"}
    done = subprocess.run(
        command, cwd=EXAMPLES, env=environment(settings), capture_output=True, text=True
    )
    assert (done.returncode == 0) == check, done.stdout + done.stderr
    return done.stdout if check else done.stderr


def session_in(output):
    return re.search(r"/#session=(\w+)$", output)[1]


@pytest.mark.parametrize("command", DRIVERS, ids=lambda command: command[-1])
def test_each_language_drives_the_same_path(daemon, client, command):
    output = run(daemon, *command)
    assert output.startswith(f"Drove 100 ticks: {daemon.url}#")
    state = client.call("session.create", world="maze", controller="client", seed=1)
    expected = state["session"]
    for _ in range(25):
        turn = state["observation"][7] - state["observation"][3]
        state = client.call("session.step", session=expected, ticks=4, action=turn)
    assert client.field(session_in(output), "hash") == client.field(expected, "hash")
    assert re.search("token|401", run(daemon, *command, token="wrong", check=False))


@heavy
def test_octave_ends_with_the_same_hash_across_a_stop_and_a_kill(start_daemon, tmp_path):
    [recipe] = [block for block in blocks("recipes.md") if block.language == "octave"]
    (script := tmp_path / "recipe.m").write_text(recipe.text)
    daemon = start_daemon()
    env = environment({"HEBBD_URL": daemon.url, "HEBBD_TOKEN": daemon.token})
    command = ["octave-cli", "--no-history", script]

    def tick():
        with daemon.connect() as client:
            return sum(session["tick"] for session in client.call("session.list")["sessions"])

    with subprocess.Popen(command, cwd=ROOT, env=env, stdout=subprocess.PIPE, text=True) as octave:
        eventually(lambda: tick() > 1000)
        daemon.stop()
        daemon = start_daemon(listen=daemon.address)
        eventually(lambda: tick() > 3000)
        daemon.kill()
        daemon = start_daemon(listen=daemon.address)
        assert tick() < 10_000
        assert octave.stdout.read() == recipe.shown


@pytest.fixture(scope="module")
def python_with_torch():
    """conda-forge has a PyTorch without CUDA, which PyPI does not."""
    folder = ROOT / "build/torch"
    python = folder / "bin/python"
    if not python.exists():
        assert shutil.which("micromamba"), "this test installs PyTorch with micromamba"
        packages = ["python=3.11", "pip", "pytorch-cpu"]
        create = ["micromamba", "create", "--quiet", "--yes", "--channel", "conda-forge"]
        subprocess.run([*create, "--prefix", folder, *packages], check=True)
    package = f"{ROOT}/proto/python[sb3]"
    subprocess.run([python, "-m", "pip", "install", "--quiet", "--editable", package], check=True)
    return python


@heavy
def test_the_checks_of_stable_baselines3(daemon, python_with_torch):
    run(daemon, python_with_torch, ROOT / "tests/python/sb3_checks.py")


@heavy
def test_ppo_beats_a_random_policy(daemon, client, python_with_torch):
    output = run(daemon, python_with_torch, "ppo.py")
    laps = [float(laps) for laps in re.findall(r"(-?[\d.]+) laps", output)]
    assert laps[0] < 0.2 and laps[-1] > 1
    assert client.field(session_in(output), "outcome") is not None
