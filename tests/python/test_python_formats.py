"""What a released package pickled must load, and work as it did."""

import lzma
import pickle
import shutil

import gymnasium
import hebbd
import numpy as np
import pytest
from daemon import ROOT
from gymnasium.utils.env_checker import data_equivalence

FORMATS = ROOT / "tests/formats"


@pytest.fixture(params=sorted((FORMATS / "pickles").iterdir()), ids=lambda path: path.name)
def load(request, start_daemon, tmp_path, monkeypatch):
    """Loads one of a release's pickles, beside a daemon that has its session and its group."""
    daemon = start_daemon(data=shutil.copytree(FORMATS / "3/data", tmp_path / "old"))
    monkeypatch.setenv("HEBBD_DATA", str(daemon.data))
    return lambda name: pickle.loads(
        lzma.decompress((request.param / f"{name}.pickle.xz").read_bytes())
    )


@pytest.mark.parametrize("name", ["results", "comparison"])
def test_results_give_their_tables_and_trials(load, name, tmp_path):
    results = load(name)
    last = len(results.trials) - 1
    assert results.rates.trials.sum() == last + 1
    for row in 0, last:
        assert results.open(row, temporary=True)["hash"] == results.trials.hash[row]
    results.save(tmp_path / "saved")
    assert results.client.load(tmp_path / "saved").trials.hash.equals(results.trials.hash)


def test_an_evaluator_evaluates(load):
    old = load("evaluator")
    new = hebbd.Evaluator("rangefinders", params={"train_ticks": 0, "eval_ticks": 20})
    hashes = [each.evaluate(each.initial, fields="hash")["hash"] for each in (old, new)]
    assert hashes[0] == hashes[1]


@pytest.mark.parametrize("name", ["env", "vector_env"])
def test_an_environment_goes_on_from_its_state(load, name):
    if name == "env":
        new = gymnasium.make("hebbd/HardMaze-v0", render_mode="rgb_array")
    else:
        new = gymnasium.make_vec("hebbd/HardMaze-v0", 2, render_mode="rgb_array")
    action = new.action_space.high
    new.reset(seed=1)
    new.step(action)
    seen = []
    for env in load(name), new:
        seen.append((env.step(action), env.render(), env.reset()))
        env.close()
    assert data_equivalence(*seen, exact=True)


def test_a_session_and_a_group_are_still_the_stored_ones(load):
    session, group = load("session"), load("group")
    assert session["tick"] == 10
    group.step(ticks=5)
    assert np.array_equal([member["tick"] for member in group.sessions], [15, 15])
    assert session.step().fields["tick"] == 16
