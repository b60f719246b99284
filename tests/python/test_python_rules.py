"""Rules in Python, held against the built-in controllers, trial by trial."""

import json
import re

import hebbd
import numpy as np
import pandas as pd
import pytest
from hebbd.rules import Oja, Raahn

pytestmark = pytest.mark.optimised_only


def halves(results, *columns):
    """The built-in variant's rows, and the rule's."""
    rule = results.trials.controller == "client"
    return [results.trials[mask][list(columns)].reset_index(drop=True) for mask in (~rule, rule)]


def test_raahn_in_numpy_learns_the_weights_and_has_the_outcomes_of_the_built_in_one(client):
    made = []

    class Kept(Raahn):
        def __init__(self, trial):
            super().__init__(trial)
            made.append(self)

    spec = {"world": "maze", "controllers": ["raahn"], "trials": 5, "seed": 1}
    built_in, ours = halves(hebbd.compare(Kept, experiment=spec), "seed", "outcome")
    # Sums round in another order, so one trial in fifty takes the other way at a junction.
    assert ours.seed.equals(built_in.seed) and (ours.outcome != built_in.outcome).sum() <= 1
    for rule in made:
        with client.create("maze", seed=rule.trial.seed, temporary=True) as twin:
            network = twin.finish(fields="network").fields["network"]
        np.testing.assert_allclose(rule.encoder, network["encoder_weights"], atol=0.02)
        np.testing.assert_allclose(rule.weights[:11], network["ray_weights"], atol=1e-3)


@pytest.mark.parametrize("more", [{}, {"episodes": 2}, {"teacher": False, "sound_period": 3}])
def test_ojas_rule_in_numpy_drives_as_the_built_in_one(client, more):
    spec = {"world": "arena", "axes": {"senses": ["sound", "both"]}, "trials": 8, "seed": 2}
    params = {"time_limit": 60, "start_row": 1} | more
    results = hebbd.compare(Oja, experiment=spec, params=params, client=client, progress=False)
    built_in, ours = halves(results, "senses", "seed", "outcome", "time_to_goal", "start_column")
    pd.testing.assert_frame_equal(ours, built_in)
    assert ours.time_to_goal.nunique() > 4
    assert list(client.experiments()) == []


class Cautious(hebbd.MazeRule):
    """The built-in `rangefinders`, a tick at a time."""

    def __init__(self, trial):
        self.weights = trial.twin_weights()["ray_weights"]

    def learn(self, observation, turn, modulation):
        change = 0.2 * modulation * turn * (2 * observation[:11] - 1)
        self.weights = (self.weights + change).clip(-3, 3)

    def act(self, observation):
        return np.tanh(observation[:11] @ self.weights / 2)


def test_a_rule_joins_the_papers_experiment_with_its_table_and_report(client, tmp_path):
    params = {"train_ticks": 3000, "eval_ticks": 1500, "random_start": True}
    results = hebbd.compare(Cautious, trials=3, params=params, twin="Rangefinders")
    assert list(results.rates.variant)[::3] == ["RAAHN", "RNDFEAT 100", "Cautious"]
    results.save(tmp_path)
    assert client.load(tmp_path).trials.hash.tolist() == results.trials.hash.tolist()
    table = pd.read_csv(tmp_path / "trials.csv", dtype={"hash": str})
    twin, ours = (table[table.variant == name] for name in ("Rangefinders", "Cautious"))
    assert list(ours.seed) == list(twin.seed) and list(ours.outcome) == list(twin.outcome)
    assert list(ours.laps) == pytest.approx(list(twin.laps), abs=0.01)
    assert list(table.hash) == list(results.trials.hash)
    report = (tmp_path / "report.html").read_text()
    drawn = json.loads(re.search(r'id="data">(.*?)</script>', report)[1])
    assert drawn == results.summary and drawn["paths"] and drawn["done"] == drawn["total"] == 21
    assert (
        drawn["conditions"][-1]["outcomes"].items()
        >= {
            name: {key: rate[key] for key in rate.keys() - {"paper"}}
            for name, rate in drawn["conditions"][-2]["outcomes"].items()
        }.items()
    )


def test_mistakes_are_named(client):
    with pytest.raises(TypeError, match="subclasses"):
        hebbd.compare(Oja, Raahn)
    with pytest.raises(ValueError, match="not in the arena"):
        hebbd.compare(Oja, experiment="maze-variants")
    with pytest.raises(ValueError, match="one of fnn"):
        hebbd.compare(Oja, trials=1, twin="snn")
