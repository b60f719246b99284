"""A Rule class on the daemon, held against the same class in NumPy."""

import hebbd
import numpy as np
import pandas as pd
import pytest
from everyday_rules import random_rule
from hebbd.rules import Oja
from hebbd.rules.remote_world import interface_of
from idioms import EXPRESSION_RULE, EXPRESSIONS, RULES
from side_by_side import define

pytestmark = pytest.mark.optimised_only

SLIDING = {"on_contact": "slide", "random_start": True}


def replayed(rule, interface, past, nudge=0.0):
    """The actions that the class takes in NumPy on a maze session's steps, and its object."""
    learner, actions = rule(interface.trial(0, {})), []
    seen = past["observation"].astype(float)
    seen += nudge * np.sin(np.arange(seen.size).reshape(seen.shape))
    for tick in range(len(seen) - 1):
        training, action = tick < interface.params["train_ticks"], past["applied_action"][tick]
        actions.append(np.ravel(action if training else learner.act(seen[tick].copy())).clip(-1, 1))
        step = hebbd.Transition(
            observation=seen[tick].copy(),
            action=np.ravel(action).astype(float),
            next_observation=seen[tick + 1].copy(),
            reward=float(past["reward"][tick]),
            terminated=False,
            tick=tick,
            training=training,
            modulation=float(past["modulation"][tick]),
        )
        learner.learn(step)
    return np.ravel(actions), learner


def agrees_with_numpy(client, rule, ticks=10):
    """False if the rule is so sensitive that float32 cannot be expected to follow float64."""
    params = SLIDING | {"train_ticks": 3}
    with client.create("maze", rule, params=params, seed=3, temporary=True) as session:
        assert not session.step(ticks=ticks).ended, session["divergence"]
        past = session.trace(["observation", "applied_action", "reward", "modulation"])
        network = session["network"]
    with client.create("maze", "client", params=params, temporary=True) as session:
        interface = interface_of(session, "maze")
    wanted, learner = replayed(rule, interface, past)
    if not np.allclose(wanted, replayed(rule, interface, past, 1e-6)[0], atol=1e-3):
        return False
    np.testing.assert_allclose(past["applied_action"][:-1].ravel(), wanted, atol=3e-3)
    for name, value in vars(learner).items():
        if isinstance(value, np.ndarray) and name in network and value.base is None:
            np.testing.assert_allclose(network[name], value, 3e-3, 3e-3, err_msg=name)
    return True


def test_numpys_functions_mean_the_same_on_the_daemon(client):
    for expressions in EXPRESSIONS.strip().splitlines():
        assert agrees_with_numpy(client, define(EXPRESSION_RULE.format(expressions))), expressions


def test_pythons_habits_mean_the_same_on_the_daemon(client):
    for name, text in RULES.items():
        assert agrees_with_numpy(client, define(text), 14), name


WIDE_RULE = """
class Wide(hebbd.Rule):
    def __init__(self, trial):
        self.found = np.zeros(({0}, 7))

    def act(self, observation):
        n = len(self.found)
        rows, columns = np.arange(n)[:, None], np.arange(n + 8)
        x = np.cos(2.0 * np.arange(n + 8) + observation[5])
        M = np.outer(x[:n], x)
        products = [
            (M * (1 - np.eye(n, n + 8))) @ x,
            np.triu(M, 2) @ x,
            np.exp(-((rows - columns + 3) ** 2) / 9) @ x,
            np.roll(M, (1, 2), axis=(0, 1)) @ x,
            np.kron([[1, 2], [3, 4]], np.ones((n // 2, n // 2 + 4))) * M @ x,
            (np.where(columns % 5, 1, -4) * np.ones((n, 1))) * M @ x,
        ]
        self.found = np.column_stack([*products, np.sort(x[:n])])
        return self.found[3, 6]
"""


@pytest.mark.parametrize("size", [24, 280])
def test_masks_and_kernels_too_large_to_write_out_mean_the_same_on_the_daemon(client, size):
    assert agrees_with_numpy(client, define(WIDE_RULE.format(size)), 5)


def test_random_programs_mean_the_same_on_the_daemon(client):
    assert sum(agrees_with_numpy(client, define(random_rule(seed))) for seed in range(1, 17)) > 12


class Steady(hebbd.Rule):
    """Draws nothing, so it drives alike in Python and on the daemon."""

    world_params = {"on_contact": "slide", "eval_ticks": 60, "random_start": True}  # noqa: RUF012
    rate = 0.01
    hidden = 2
    activation = "tanh"

    def __init__(self, trial):
        self.rays = trial.rays
        self.initial = np.linspace(1, -1, self.rays.stop) * np.ones((self.hidden, 1))
        self._weights = self.initial.copy()
        self.total = 0.0

    def act(self, observation):
        return -getattr(np, self.activation)(self._weights @ observation[self.rays]).mean()

    def learn(self, step):
        signal = step.reward + step.modulation + step.action[0] - step.touching + step.training
        self._weights += self.rate * signal * (step.next_observation - step.observation)[self.rays]
        self.total += step.reward * step.tick
        self.initial *= 0.99


class Noisy(Steady):
    def learn(self, step):
        super().learn(step)
        print(end="")


def test_a_class_goes_wherever_a_name_does(client):
    session = client.create("maze", Steady, params={"hidden": 3, "activation": "sin"}, seed=5)
    session.step(ticks=20)
    session.set(params={"rate": 0.5})
    assert session["network"]["initial"].shape == (3, 11) and session["params"]["rate"] == 0.5
    with pytest.raises(hebbd.InvalidParams, match="hidden is fixed at 3"):
        session.fork(params={"hidden": 4})
    assert session.fork(10, controller=Steady)["network"]["initial"].shape == (2, 11)

    alone = client.create("maze", Steady, seed=6)
    with client.create_group("maze", Steady, count=2, seed=5, temporary=True) as group:
        group.step(ticks=20)
        alone.step(ticks=20)
        assert group.sessions[1]["hash"] == alone["hash"]

    client.put_rule("steady", Steady)
    assert "class Steady(hebbd.Rule)" in client.rule("steady")["original"]
    assert "def test_" not in client.rule("steady")["original"]
    assert client.rule("steady")["source"] == hebbd.compile(Steady, "maze")
    assert client.check_rule(hebbd.compile(Steady, "maze"), "maze")["class"] == "Steady"
    stored = client.create("maze", "steady", seed=6)
    stored.step(ticks=20)
    assert stored["hash"] == alone["hash"]
    client.delete_rule("steady")
    assert "steady" not in [rule["name"] for rule in client.rules()]


def test_what_init_computes_from_the_network_follows_a_given_one(client):
    given = np.full((2, 11), 0.25)
    session = client.create("maze", Steady, network={"initial": given}, temporary=True)
    np.testing.assert_array_equal(session["state"]["_weights"], given)
    text = """
        class Scaled(hebbd.Rule):
            def __init__(self, trial):
                self.gain = 0.1
                self._twice = 2 * self.gain

            def act(self, observation):
                return self.gain + self._twice
    """
    session = client.create("maze", define(text), network={"gain": 0.25}, temporary=True)
    assert session.step(fields="applied_action").fields["applied_action"] == 0.75


def test_a_sweep_over_a_size_or_a_word_lowers_the_class_for_each(client):
    axes = {"hidden": [1, 3], "activation": ["tanh", "sin"], "rate": [0, 0.1], "ray_count": [5, 7]}
    results = hebbd.compare("hebb", Steady, trials=1, params=axes | {"train_ticks": 0})
    ours = results.trials[results.trials.controller == "Steady"]
    assert len(ours.drop_duplicates(list(axes))) == len(ours) == 16
    assert len(results.summary["spec"]["variants"]) == 1 + 8
    row = ours.query("hidden == 3 and ray_count == 7").iloc[-1]
    assert results.open(row)["network"]["initial"].shape == (3, 7)

    started = client.start("maze", trials=2, params={"controller": Steady, "hidden": [1, 2]})
    assert list(started.wait(progress=False).rates.hidden) == [1, 2]


@pytest.mark.parametrize("more", [{}, {"train_ticks": 40, "episodes": 2, "sensor_noise": 0.05}])
def test_a_rule_in_python_has_the_trials_of_the_compiled_one(client, tmp_path, more):
    params = {"rate": [0.0, 0.3]} | more
    spec = {
        "world": "maze",
        "controllers": [Steady],
        "measures": ["applied_action", "survived_ticks", "reward"],
    }
    with pytest.warns(UserWarning, match=r"Noisy .* in Python: .*line \d+: `print`"):
        results = hebbd.compare(Noisy, experiment=spec, trials=3, params=params, seed=1)
    assert list(results.rates.ran) == ["compiled"] * 2 + ["python"] * 2
    table = results.trials.drop(columns=["variant", "controller", "hash"])
    compiled, python = table[:6], table[6:].reset_index(drop=True)
    pd.testing.assert_frame_equal(compiled, python, atol=1e-3)
    assert compiled.applied_action.nunique() == compiled.reward.nunique() == 6
    assert results.differences.query("of == 'applied_action'").difference.abs().max() < 1e-3

    for row in 5, 11:  # `open` checks the hash
        assert results.open(row)["survived_ticks"] == table.survived_ticks[row]
    results.save(tmp_path)
    assert list(client.load(tmp_path).rates.ran) == list(results.rates.ran)


def test_a_rule_that_ran_in_python_cannot_be_run_again_from_its_summary(client, tmp_path):
    spec = {"world": "arena", "controllers": [Fragile], "averages": ["distance"]}
    with pytest.warns(UserWarning, match="diverged"):
        results = hebbd.compare(
            Fragile, experiment=spec, trials=6, seed=1, params={"time_limit": 8}, native=False
        )
    results.save(tmp_path)
    for summary in results.summary, client.load(tmp_path).summary:
        with pytest.raises(hebbd.InvalidParams, match="ran in Python; give its class"):
            client.start(summary["spec"])


KEEPING = """
    class Layer:
        def __init__(self):
            self.total = None
            self._last = None

        def add(self, x):
            self.total = x if self.total is None else self.total + x
            self.total += 0.03 if self._last is None else self._last / 100
            self._last = x

    class Keeping(hebbd.Rule):
        def __init__(self, trial):
            self.total = None
            self._last = None
            self.layers = [Layer()]

        def act(self, observation):
            {}
"""


@pytest.mark.parametrize(
    "act",
    [
        "Layer.add(self, 0.01 * float(observation[3])); return self.total",
        "self.layers[0].add(0.01 * float(observation[3])); return self.layers[0].total",
    ],
)
def test_keep_weights_keeps_what_began_as_none_and_resets_what_is_private(client, act):
    spec = {"world": "maze", "controllers": ["hebb"], "measures": ["applied_action"]}
    params = {"eval_ticks": 3, "train_ticks": 0, "episodes": [1, 3]}
    options = {"experiment": spec, "trials": 1, "seed": 1, "params": params}
    rule = define(KEEPING.format(act))
    compiled, python = (
        hebbd.compare(rule, **options, native=native).trials.applied_action[2:].tolist()
        for native in (True, False)
    )
    np.testing.assert_allclose(compiled, python, 1e-4)
    np.testing.assert_allclose(compiled[1], 3 * compiled[0], 0.01)


def test_a_rule_that_cannot_be_kept_still_compiles_and_says_so_when_it_is(client):
    text = """
        class Lazy(hebbd.Rule):
            def __init__(self, trial):
                self.weights = self._trace = None

            def act(self, observation):
                if self.weights is None:
                    self.weights, self._trace = observation * 0, observation * 1
                self._trace = self._trace * 0.5
                return self.weights @ self._trace
    """
    session = client.create("maze", define(text), temporary=True)
    session.step(ticks=2)
    session.reset()
    assert not session.step(ticks=2).ended
    session.reset(keep_weights=True)
    line = hebbd.compile(define(text), "maze").splitlines()[session["divergence"]["line"] - 1]
    assert "cannot keep its public attributes and reset" in line


def test_a_value_that_the_rule_would_overwrite_is_refused(client):
    rule = define(KEEPING.format("Layer.add(self, 0.1); return self.total"))
    with pytest.raises(ValueError, match="total cannot be given a value"):
        client.create("maze", rule, network={"total": 0.5})
    with pytest.raises(ValueError, match="total cannot be given a value"):
        hebbd.Evaluator(rule, genes="total", client=client)
    with pytest.raises(ValueError, match="name the genes"):
        hebbd.Evaluator(rule, client=client)

    first = client.create("maze", rule, temporary=True)
    first.step()
    second = client.create("maze", rule, network=first["network"], temporary=True)
    assert second.step(fields="applied_action").fields["applied_action"] == pytest.approx(0.26)


@pytest.mark.parametrize(
    "act",
    [
        "Layer.add(self, 0.1); return self.total",  # which branches on `_form`
        "self.total = 0.1 if self.total is None else self.total + 0.1; return self.total",
    ],
)
def test_a_session_is_given_a_value_only_while_the_rule_would_use_it(client, act):
    client.put_rule("late", define(KEEPING.format(act)), replace=True)
    session = client.session(client.create("maze", "late", temporary=True).id)
    with pytest.raises(ValueError, match="total cannot be given a value now"):
        session.set(network={"total": 0.5})
    session.set(network=session["network"])
    session.step()
    session.set(network={"total": 0.5})
    assert session.step(fields="applied_action").fields["applied_action"] > 0.59

    learned = session["network"]
    session.reset()
    if "_form" in session["state"]:
        with pytest.raises(ValueError, match="total cannot be given a value now"):
            session.set(network=learned)
    else:
        session.set(network=learned)
        assert session.step(fields="applied_action").fields["applied_action"] > 0.69


@pytest.mark.filterwarnings("ignore:Wild diverged")
@pytest.mark.parametrize("native", [True, False])
def test_an_action_that_is_no_behaviour_diverges(client, native):
    rule = define("class Wild(hebbd.Rule):\n    def act(self, observation):\n        return 4")
    results = hebbd.compare("random", rule, world="arena", trials=1, native=native)
    assert results.trials.outcome[1] == "diverged"


@pytest.mark.parametrize(
    ("members", "advice"),
    [
        ({"world_param": {"on_contact": "slide"}}, "did you mean `world_params`"),
        ({"update": lambda self, step: None}, "update is never called; did you mean `learn`"),
        ({"act": hebbd.Rule.act}, "needs a method `act"),
    ],
)
def test_a_misspelt_name_is_refused(client, members, advice):
    rule = type("Slip", (hebbd.Rule,), {"act": lambda self, observation: 0} | members)
    with pytest.raises(TypeError, match=advice):
        client.create("maze", rule)
    with pytest.raises(TypeError, match=advice):
        hebbd.compare("hebb", rule, trials=1, native=False)


def test_zero_trials_are_refused_and_not_taken_for_the_default(client):
    with pytest.raises(hebbd.InvalidParams, match="trials"):
        hebbd.compare(Steady, trials=0)


def test_means_and_curves_are_those_of_the_trials(client):
    spec = {"world": "maze", "curves": {"fields": ["laps"], "every": 2500}}
    results = client.start(spec, trials=8, seed=1).wait(progress=False)
    means, laps = results.means.set_index("of"), results.trials.laps
    assert means["mean"]["optimal"] == results.trials.outcome.eq("optimal").mean()
    wanted = laps.mean() + 2.364624 * laps.sem() * np.array([0, -1, 1])
    for found in means.loc["laps"], results.curves.set_index("tick").loc[40_000]:
        np.testing.assert_allclose(found[["mean", "low", "high"]].tolist(), wanted, 1e-4)


def test_a_parameter_is_not_lost_behind_a_column_of_the_same_name(client):
    rule = type("Named", (hebbd.Rule,), {"low": 0.0, "rate": 0.0, "act": lambda self, _: self.low})
    params = {"low": [2.0, 3.0], "rate": [7.0], "eval_ticks": 5, "train_ticks": 0}
    results = hebbd.compare("hebb", rule, trials=2, params=params)
    for table in results.means, results.differences:
        ours = table.query("controller == 'Named' and of == 'optimal'")
        assert (list(ours.low_param), list(ours.rate)) == ([2, 3], [7, 7])
        assert (ours.low <= 0).all()


def test_the_difference_is_that_of_the_pairs(client):
    params = {"eval_ticks": 300, "train_ticks": 0, "random_start": True}
    results = hebbd.compare("hebb", Steady, trials=8, params=params, seed=2)
    first, second = (part.reset_index() for _, part in results.trials.groupby("controller"))
    assert first.seed.equals(second.seed)
    gaps = first.survived_ticks - second.survived_ticks
    found = results.differences.set_index("of").loc["survived_ticks"]
    margin = 2.364624 * gaps.sem()  # Student's t for 7 degrees of freedom
    wanted = gaps.mean() + np.array([0, -margin, margin])
    np.testing.assert_allclose([found.difference, found.low, found.high], wanted, 1e-4)


class Fragile(hebbd.Rule):
    """Its state, which its action does not show, becomes NaN in some trials."""

    def __init__(self, trial):
        self.level = np.array([trial.random.uniform(-1, 1)])

    def act(self, observation):
        return 0

    def learn(self, step):
        self.level = np.sqrt(self.level) + 0 * step.teacher[0]


@pytest.mark.filterwarnings("ignore:Fragile diverged")
@pytest.mark.parametrize("native", [True, False])
def test_a_trial_that_diverges_is_a_row_and_stops_no_other(client, native):
    options = {"trials": 12, "seed": 1, "params": {"time_limit": 8}, "native": native}
    results = hebbd.compare("fnn", Fragile, world="arena", **options)
    ours = results.trials[results.trials.variant.eq("Fragile") if not native else slice(12, None)]
    assert 0 < ours.outcome.eq("diverged").sum() < 12
    results.open(ours[ours.outcome == "diverged"].iloc[0])


def test_the_daemons_refusal_names_the_users_line(client):
    text = """
        class Huge(hebbd.Rule):
            def __init__(self, trial):
                self.small = np.zeros(3)
                self.large = trial.random.normal(size=(2000, 2000))

            def act(self, observation):
                return self.large[0, 0]
    """
    with pytest.raises(hebbd.CompileError) as caught:
        hebbd.compile(define(text), "maze")
    assert caught.value.line == 5
    with pytest.raises(hebbd.CompileError, match="print"):
        hebbd.compare(Noisy, native=True)


def test_a_sweep_over_the_twins_parameter_sweeps_the_rule(client):
    params = {"learning_rate": [0.001, 0.1], "time_limit": 30}
    results = hebbd.compare(Oja, experiment="arena", trials=4, seed=1, params=params)
    table = results.trials[["learning_rate", "seed", "outcome", "time_to_goal"]]
    pd.testing.assert_frame_equal(table[:8], table[8:].reset_index(drop=True))
    assert table.learning_rate.nunique() == 2


class Imitation(hebbd.MazeRule):
    def __init__(self, trial):
        self.weights = np.zeros(trial.observation_size)

    def act(self, observation):
        return np.tanh(self.weights @ observation)

    def learn(self, observation, turn, modulation):
        self.weights += self.rate * (turn - self.act(observation)) * observation

    rate = 0.01


def test_a_maze_rule_is_not_scored_without_training(client):
    spec = {"world": "maze", "controllers": ["raahn_autonomous"]}
    with pytest.raises(ValueError, match="train_ticks is 0"):
        hebbd.compare(Imitation, experiment=spec)


def test_a_maze_rule_compiles_only_when_asked_and_then_drives_alike(client):
    params = {"train_ticks": 400, "eval_ticks": 50, "rate": [0.01, 0.05]}
    spec = {"world": "maze", "controllers": ["hebb"], "measures": ["applied_action"]}
    both = [
        hebbd.compare(Imitation, experiment=spec, trials=1, params=params, native=native)
        for native in (None, True)
    ]
    assert [results.rates.ran[1] for results in both] == ["python", "compiled"]
    python, compiled = (results.trials.applied_action[1:] for results in both)
    np.testing.assert_allclose(python, compiled, atol=1e-4)
    assert python.nunique() == 2
