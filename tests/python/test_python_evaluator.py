"""An Evaluator is held against sessions that are made by hand."""

import pickle
import subprocess
import sys

import hebbd
import numpy as np
import pytest
from hebbd import evaluator as evaluator_module


class Layers(hebbd.Rule):
    gain = 1.0
    noise = 0.1

    def __init__(self, trial):
        self.random = trial.random
        self.w1 = np.zeros((trial.observation_size, 3))
        self.w2 = np.full((3, trial.action_size), 0.5)
        self.bias = 0.25

    def act(self, observation):
        hidden = np.tanh(self.gain * observation @ self.w1 + self.bias)
        return hidden @ self.w2 + self.random.normal(0, self.noise)


def genomes_for(evaluator, count):
    return np.random.default_rng(0).uniform(-1, 1, (count, evaluator.size)).astype(np.float32)


def test_genes_fill_arrays_and_parameters_in_the_order_given(client):
    schedule = [{"tick": 50, "params": {"action_gain": -1}}]
    shared = {"map": "hard-maze", "schedule": schedule}
    genes = ["w2", "gain", "w1", "bias"]
    evaluator = hebbd.Evaluator(Layers, "maze", params={"noise": 0.2}, genes=genes, **shared)
    assert evaluator.size == 6 + 1 + 30 + 1
    assert evaluator.initial.tolist() == [0.5] * 6 + [1] + [0] * 30 + [0.25]
    genomes = genomes_for(evaluator, 7)
    seeds = [5, 2**40]
    found = evaluator.evaluate(genomes, seeds, ["reward", "pose", "hash", "outcome", "crashed"])
    assert found["reward"].shape == (7, 2) and found["pose"].shape == (7, 2, 3)
    assert found["crashed"].dtype == bool

    genome = genomes[4]
    network = {"w2": genome[:6].reshape(3, 2), "w1": genome[7:37].reshape(10, 3)}
    network["bias"] = genome[37]
    params = {"noise": 0.2, "gain": float(genome[6])}
    by_hand = client.create("maze", Layers, params=params, network=network, seed=2**40, **shared)
    for session in by_hand, evaluator.open(genome, 2**40):
        ending = session.finish(fields=["hash", "pose", "outcome"])
        assert ending.fields["hash"] == found["hash"][4, 1]
        assert ending.fields["outcome"] == found["outcome"][4, 1]
        assert ending.reward == pytest.approx(found["reward"][4, 1], rel=1e-6)
        pose = [ending.fields["pose"][name] for name in ("x", "y", "heading")]
        assert np.array_equal(np.float32(pose), found["pose"][4, 1])


def test_the_genes_are_the_whole_network_by_default(client):
    evaluator = hebbd.Evaluator("hebb", map="generated", params={"train_ticks": 0})
    assert evaluator.shapes == {"ray_weights": (11,), "crumb_weights": (33,)}
    genome = genomes_for(evaluator, 1)[0]
    hashes = []
    for track in {"track_seed": 0}, {"track_seed": 1}:
        hashes.append(evaluator.evaluate(genome, 0, "hash", params=track)["hash"].item())
        session = evaluator.open(genome, params=track)
        assert session.finish(fields="hash").fields["hash"] == hashes[-1]
    assert hashes[0] != hashes[1]
    assert evaluator.evaluate([], range(3), "pose")["pose"].shape == (0, 3, 3)


def test_it_runs_in_the_arena(client):
    evaluator = hebbd.Evaluator("fnn", "arena", params={"time_limit": 5}, client=client)
    found = evaluator.evaluate([evaluator.initial], [3], "hash")
    session = evaluator.open(evaluator.initial, 3)
    assert session.finish(fields="hash").fields["hash"] == found["hash"][0, 0]


@pytest.mark.parametrize(
    "limit, value", [("_GENES_IN_CALL", 100), ("_CELLS_IN_CALL", 30), ("_CELLS_IN_CALL", 8)]
)
def test_splitting_a_call_changes_nothing(client, monkeypatch, limit, value):
    evaluator = hebbd.Evaluator("hebb", params={"train_ticks": 0, "eval_ticks": 3000})
    genomes = genomes_for(evaluator, 9) / 10
    trained = client.create("maze", "hebb", seed=0)
    trained.finish()  # it takes a detour
    genomes[0] = np.concatenate([trained["network"][name] for name in evaluator.shapes])
    fields = ["hash", "pose", "detour_gates", "crashed"]
    whole = evaluator.evaluate(genomes, range(3), fields)
    assert {type(gates) for gates in whole["detour_gates"].flat} == {str, type(None)}
    monkeypatch.setattr(evaluator_module, limit, value)
    for name, values in evaluator.evaluate(genomes, range(3), fields).items():
        assert values.dtype == whole[name].dtype and np.array_equal(values, whole[name])


@pytest.mark.optimised_only
def test_a_population_may_pass_the_daemons_limits(client):
    evaluator = hebbd.Evaluator(Layers, map="hard-maze", params={"eval_ticks": 1}, genes="w1")
    genomes = genomes_for(evaluator, 280_000)
    assert genomes.nbytes > 32 << 20
    found = evaluator.evaluate(genomes, range(4))["reward"]
    assert found.size > 1_000_000
    assert np.array_equal(found[-5:], evaluator.evaluate(genomes[-5:], range(4))["reward"])


@pytest.mark.optimised_only
def test_genes_that_are_parameters_are_split_within_the_limits_on_json(client):
    class Many(hebbd.Rule):
        a = b = c = d = e = f = g = h = i = j = 0.0

        def act(self, observation):
            return [self.a]

    # The daemon reads the whole call before it finds the bad field, and runs no episode.
    evaluator = hebbd.Evaluator(Many, genes=list("abcdefghij"))
    with pytest.raises(hebbd.InvalidParams, match="lapz"):
        evaluator.evaluate(np.zeros((200_000, 10)), fields="lapz")


def test_a_pickle_needs_neither_the_class_nor_the_first_daemon(tmp_path, monkeypatch):
    evaluator = hebbd.Evaluator(Layers, map="hard-maze")
    genomes = genomes_for(evaluator, 3)
    expected = evaluator.evaluate(genomes, fields="hash")["hash"]
    # Another machine, where the first one's data folder does not exist.
    pickled = pickle.dumps((evaluator, genomes)).replace(b"state", b"other")
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "second"))
    program = """
import pickle, sys
evaluator, genomes = pickle.load(sys.stdin.buffer)
print(*evaluator.evaluate(genomes, fields="hash")["hash"][:, 0], evaluator.client.url)
"""
    output = subprocess.check_output([sys.executable, "-c", program], input=pickled, cwd=tmp_path)
    *hashes, url = output.decode().split()
    assert hashes == expected[:, 0].tolist() and url != evaluator.client.url


def test_mistakes_are_named(client, monkeypatch):
    for genes, said in [
        (["w3"], "w3 is neither a parameter nor in the network, which has .*w1"),
        (["w1", "w1"], "twice"),
        ([], "nothing to evolve"),
        (["on_contact"], "not a number"),
    ]:
        with pytest.raises(ValueError, match=said):
            hebbd.Evaluator(Layers, map="hard-maze", genes=genes)

    evaluator = hebbd.Evaluator("hebb", params={"train_ticks": 0}, genes=["hebb_rate"])
    with pytest.raises(ValueError, match=r"row of 1 numbers \(1 for hebb_rate\).*\(2, 3\)"):
        evaluator.evaluate(np.zeros((2, 3)))
    with pytest.raises(ValueError, match="number 0 of genome 1 is not a finite"):
        evaluator.evaluate([[0], [1e300]])
    with pytest.raises(ValueError, match="hebb_rate is a gene"):
        evaluator.evaluate([[0]], params={"hebb_rate": 1})
    with pytest.raises(ValueError, match="at least one seed"):
        evaluator.evaluate([[0]], seeds=[])
    with pytest.raises(ValueError, match="takes one genome"):
        evaluator.open([[0], [1]])
    monkeypatch.setattr(evaluator_module, "_CELLS_IN_CALL", 2)
    with pytest.raises(hebbd.InvalidParams, match="hebb_rate of genome 3"):
        evaluator.evaluate([[0], [0], [0], [-1], [0], [-1]])
    weights = hebbd.Evaluator("rangefinders", params={"train_ticks": 0, "eval_ticks": 1})
    with pytest.raises(hebbd.InvalidParams, match=r"^ray_weights of genome 2: holds 1e\+06"):
        weights.evaluate([[0] * 11, [0] * 11, [1e6] * 11])
