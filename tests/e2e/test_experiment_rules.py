"""Users' rules and schedules in experiments."""

import pytest
from daemon import hebbd
from experiments import files_of, run, save, summary_of
from test_experiment import all_rows, finish, folder_of, start

STEERS = """import numpy as np
import hebbd


class Steers(hebbd.Rule):
    gain = 0.5
    growth = 1.0

    def __init__(self, trial):
        self.weights = trial.random.uniform(-1, 1, trial.observation_size)

    def act(self, observation):
        return self.gain * (observation @ self.weights)

    def learn(self, step):
        self.weights = self.weights * self.growth
"""

SWEEP = {
    "world": "maze",
    "controllers": ["hebb", {"source": STEERS}],
    "params": {"train_ticks": 0, "eval_ticks": 200, "on_contact": "stop"},
    "axes": {"growth": [1, 1000]},
    "paired": True,
    "trials": 20,
    "seed": 1,
}


def check_rows_open_as_sessions(client, experiment, every):
    for row in all_rows(client, experiment)[::every]:
        place = {"condition": row["condition"], "trial": row["trial"]}
        trial = client.call("experiment.trial", experiment=experiment, **place)
        session = client.create(**trial["create"], temporary=True)
        client.call("session.step", session=session, ticks=10**6)
        seen = client.call("session.observe", session=session)
        assert (seen["hash"], seen["outcome"]) == (row["hash"], row["outcome"])


def test_a_rule_gives_the_same_files_however_it_is_given(daemon, client, tmp_path):
    run(tmp_path / "inline", SWEEP)
    counts = [
        condition["outcomes"]["diverged"]["count"]
        for condition in summary_of(tmp_path / "inline")["conditions"]
    ]
    assert counts == [0, 0, 20]

    (tmp_path / "lab").mkdir()
    (tmp_path / "lab/mine.py").write_text(STEERS)
    spec = save(tmp_path / "lab/spec.json", SWEEP | {"controllers": ["hebb", "mine.py"]})
    hebbd("run", spec, "--out", "beside", cwd=tmp_path)
    hebbd("run", spec, "--set", "controller=hebb,lab/mine.py", "--out", "set", cwd=tmp_path)
    (tmp_path / "lab/mine.py").unlink()
    for index in range(2):
        options = ["--shard", f"{index}/2", "--out", f"s{index}"]
        hebbd("run", "beside/summary.json", *options, cwd=tmp_path)
    hebbd("merge", "s0", "s1", "--out", "merged", cwd=tmp_path)
    experiment = finish(client, start(client, SWEEP))
    for out in ["beside", "set", "merged", folder_of(daemon, experiment)]:
        assert files_of(tmp_path / out) == files_of(tmp_path / "inline")
    check_rows_open_as_sessions(client, experiment, 7)


def test_copies_of_a_rule_go_by_their_files(tmp_path):
    (tmp_path / "a.py").write_text(STEERS)
    (tmp_path / "b.py").write_text(STEERS.replace("gain = 0.5", "gain = 0.25"), newline="\r\n")
    run(
        tmp_path / "out",
        SWEEP | {"controllers": ["a.py", "b.py", "library.three_factor"], "axes": {}},
    )
    a, b, _ = (each["coordinates"] for each in summary_of(tmp_path / "out")["conditions"])
    assert (a["variant"], a["controller"], a["gain"]) == ("a.py", "Steers", 0.5)
    assert (b["variant"], b["controller"], b["gain"]) == ("b.py", "Steers", 0.25)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("gain", "seed", "a column seed"),
        ("gain", "laps", "a column laps"),
        ("gain", "episodes", "a parameter episodes"),
        ("observation @", "observatoin @", "line 13"),
        ("def learn", "def learn(", "mine.py: line"),
        ("trial.observation_size", "3", "line 13"),
    ],
)
def test_a_faulty_rule_is_refused_before_any_trial(tmp_path, old, new, cause):
    (tmp_path / "mine.py").write_text(STEERS.replace(old, new))
    spec = SWEEP | {"controllers": ["hebb", "mine.py"]}
    assert cause in run(tmp_path / "out", spec, check=False).stderr
    assert not (tmp_path / "out").exists()
