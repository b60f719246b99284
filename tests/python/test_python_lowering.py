"""A class and its lowered text must do the same, when NumPy runs both."""

import hebbd
import numpy as np
import pytest
from everyday_rules import random_rule
from hebbd.lowering import lower
from idioms import EXPRESSION_RULE, EXPRESSIONS, REFUSED, REFUSED_RULE, RULES
from side_by_side import ARENA, MAZE, assert_lowers, define, drive

pytestmark = pytest.mark.optimised_only


@pytest.mark.parametrize("expressions", EXPRESSIONS.strip().splitlines())
def test_numpys_functions_keep_their_meaning(expressions):
    assert_lowers(define(EXPRESSION_RULE.format(expressions)), ticks=12, tolerance=1e-4)


@pytest.mark.parametrize("name", RULES)
def test_pythons_habits_keep_their_meaning(name):
    assert_lowers(define(RULES[name]), ticks=20)


@pytest.mark.parametrize("name", [x for x in RULES if not x.startswith(("loops", "winners"))])
def test_a_class_from_the_repl_needs_no_source_text(name):
    assert_lowers(define(RULES[name], keep_source=False), ticks=20)


MIXED = """
class Mixed(hebbd.Rule):
    def __init__(self, trial):
        self.flag, self.earlier = 0, 2

    def act(self, observation):
        x = observation[0] > 0.5 if observation[1] > 0.5 else 3
        carried = following = 5
        for _ in range(40):
            inverted, carried, following = {in_loop}, following, observation[2] > 0.5
        result = {result}
        self.earlier, self.flag = self.flag, observation[3] > 0.5
        return result / 10
"""


@pytest.mark.parametrize(
    "result",
    [
        "~x",
        "~self.flag",
        "~self.earlier",
        "~carried",
        "inverted",
        "x + (observation[4] > 0.3)",
        "(self.flag | (observation[4] > 0.7)) + (observation[5] > 0.3)",
        "(~np.array([x, observation[4] > 0.5])).sum()",
    ],
)
def test_a_value_that_is_a_bool_on_some_paths_keeps_numpys_meaning(result):
    in_loop = "~carried" if result == "inverted" else "0"
    assert_lowers(define(MIXED.format(result=result, in_loop=in_loop)), ticks=30)


def test_random_programs_keep_their_meaning():
    refused = []
    for seed in range(24):
        try:
            assert_lowers(define(random_rule(seed)), ticks=12)
        except hebbd.CompileError as error:
            refused.append(error.reason)
    assert len(refused) < 3 and all("too many branches" in reason for reason in refused)


@pytest.mark.parametrize(("reason", "statement"), REFUSED)
def test_what_cannot_be_compiled_names_its_line_and_is_left_untouched(reason, statement):
    text = REFUSED_RULE.format(statement)
    rule = define(text)
    with pytest.raises(hebbd.CompileError, match=reason) as caught:
        lower(rule, MAZE, {}, {})
    assert text.splitlines()[caught.value.line - 1].endswith("# here")
    scope = rule.act.__globals__
    assert (scope["LOG"], scope["TABLE"].any(), scope["COUNT"], rule.calls) == ([], False, 0, 0)


def test_a_list_that_grows_for_ever_is_named():
    rule = define("""
        class Logging(hebbd.Rule):
            def __init__(self, trial):
                self.rewards = []

            def act(self, observation):
                return 0

            def learn(self, step):
                self.rewards.append(step.reward)
    """)
    with pytest.raises(hebbd.CompileError, match=r"self\.rewards keeps changing") as caught:
        lower(rule, MAZE, {}, {})
    assert caught.value.line == 9


EXPLORER = """
class Explorer(hebbd.Rule):
    hidden = 3
    noise = 0.3
    activation = "tanh"

    def __init__(self, trial):
        self.rng = np.random.default_rng(trial.seed)
        self.initial = self.rng.normal(size=(7, self.hidden))
        self._w = self.initial.copy()

    def act(self, observation):
        values = getattr(np, self.activation)(observation @ self._w) * self.noise
        if self.rng.random() < self.noise:
            return self.rng.choice([0, 2, 3])
        if self.rng.uniform(0, 2) < 1:
            return self.rng.choice(np.flatnonzero(values >= np.median(values)))
        return self.rng.choice(self.hidden, p=np.exp(values) / np.exp(values).sum())
"""


def test_random_draws_are_made_in_the_same_order_and_only_on_the_path_taken():
    assert_lowers(define(EXPLORER), ARENA, ticks=60)


def test_a_real_parameter_stays_one_and_a_size_or_a_word_is_fixed():
    rule = define(EXPLORER)
    lowered = lower(rule, ARENA, {}, {})
    assert lowered.fixed == {"hidden", "activation"}
    assert lower(rule, ARENA, {"noise": 0.9}, {}).source == lowered.source
    assert_lowers(rule, ARENA, params={"noise": 0.9, "hidden": 4, "activation": "sin"})
    resized = type("Resized", (define(lowered.source),), {"hidden": 4})
    with pytest.raises(AssertionError, match="hidden is fixed at 3"):
        drive(resized, ARENA, 1)


def test_a_branch_after_a_loop_does_not_repeat_the_loop():
    source = assert_lowers(
        define("""
        class Settling(hebbd.Rule):
            def act(self, observation):
                x = observation[:3]
                for _ in range(100):
                    x = np.cos(x + observation[3:6])
                if x[0] > 0.3:
                    return x[1]
                return x[2]
        """)
    )
    assert source.count("for ") == 1 and source.count("np.cos") == 2


@pytest.mark.parametrize(
    "draw",
    [
        "poisson([0.2, 6.0])",
        "binomial(5, [0.1, 0.7])",
        "exponential(2.0, 2)",
        "gumbel(1.0, 0.5, 2)",
        "laplace(1.0, 0.5, 2)",
        "choice(5, 3, replace=False)",
        "permutation([1.0, 2.0, 6.0])",
    ],
)
def test_draws_that_are_made_in_another_way_have_numpys_distribution(draw):
    text = f"""
        class Draws(hebbd.Rule):
            def act(self, observation):
                self.drawn = self.trial.random.{draw}
                return 0
    """
    samples = []
    for rule in define(text), define(lower(define(text), MAZE, {}, {}).source):
        learner = rule(MAZE.trial(1, {}))
        samples.append([(learner.act(None), np.array(learner.drawn))[1] for _ in range(1500)])
    ours, theirs = np.array(samples, float)
    assert (abs(ours.mean(0) - theirs.mean(0)) < 0.15 * theirs.std(0)).all()
    np.testing.assert_allclose(ours.std(0), theirs.std(0), 0.2)


def test_a_write_to_one_row_does_not_copy_the_array():
    source = assert_lowers(
        define("""
        class Ring(hebbd.Rule):
            def __init__(self, trial):
                self.rows, self.count = np.zeros((500, 44)), 0

            def act(self, observation):
                return self.rows[self.count % 7, 3]

            def learn(self, step):
                if step.reward < -0.5:
                    return
                self.rows[self.count % 7] = step.observation
                self.count += 1
        """)
    )
    assert "copy" not in source and "self.rows[self.count % 7] = step.observation" in source


def test_a_file_that_was_edited_after_its_import_is_not_believed(tmp_path):
    path = tmp_path / "edited.py"
    text = "class Edited(hebbd.Rule):\n  def act(self, x): return x[0] + 1 if x[1] else 0\n"
    scope = {"__name__": "__main__", "hebbd": hebbd, "np": np}
    exec(compile(text, str(path), "exec"), scope)
    path.write_text(text.replace("+", "-"))
    assert_lowers(scope["Edited"])
