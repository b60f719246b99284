"""Damage and schedules in `compare` and `start`, for classes that are compiled or run in Python."""

import hebbd
import numpy as np
import pytest

BRIEF = {"train_ticks": 0, "eval_ticks": 100}


class Steerer(hebbd.Rule):
    gain = 1.0

    def act(self, observation):
        return np.array([self.gain * (observation[1] - observation[3]), 1.0])


class Counter(hebbd.Rule):
    """Where it goes depends on which rangefinders it saw working behind the autopilot."""

    def __init__(self, trial):
        self._total = 0.0

    def act(self, observation):
        return 0.3 if self._total % 2 else -0.3

    def learn(self, step):
        if step.training:
            self._total += np.sum(step.observation[:11] > 0)


def ends(rule, column, **options):
    spec = {"world": "maze", "controllers": [], "trials": 12, "seed": 1}
    return hebbd.compare(rule, experiment=spec, progress=False, **options).trials[column].tolist()


def test_a_schedule_is_an_argument_or_among_the_params(client):
    def distances(params=None, **options):
        params = BRIEF | (params or {})
        return ends(Steerer, "goal_distance", map="hard-maze", params=params, **options)

    inverted = [{"tick": 20, "params": {"action_gain": -1}}]
    own = [{"tick": 20, "params": {"gain": -1}}]
    expected = distances(schedule=inverted)
    assert expected != distances()
    assert distances(schedule=inverted, native=False) == pytest.approx(expected)
    assert distances({"schedule": [inverted[0] | {"tick": 5}], "schedule.0.tick": 20}) == expected
    spec = {"world": "maze", "map": "hard-maze", "controllers": [Steerer], "params": BRIEF}
    started = client.start(spec, trials=12, schedule=own)
    assert started.wait(progress=False).trials.goal_distance.tolist() == expected
    with pytest.raises(ValueError, match=r"schedule\[0\] changes gain.*runs in Python"):
        distances(schedule=own, native=False)


def test_in_python_each_trial_trains_with_its_own_damage(client):
    schedule = [
        {"tick": 10, "params": {"sensor_loss": 0.3}},
        {"tick": 90, "params": {"sensor_loss": 0}},
    ]
    options = {"params": {"train_ticks": 100, "eval_ticks": 200}, "schedule": schedule}
    compiled = ends(Counter, "survived_ticks", native=True, **options)
    assert len(set(compiled)) > 1
    assert ends(Counter, "survived_ticks", native=False, **options) == compiled
