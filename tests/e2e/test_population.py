"""population.evaluate, held against sessions: each episode must have a session's bits."""

import base64
import json
import time

import numpy as np
import pytest
from daemon import RpcError, eventually

# It reads every part of a step, so a difference in any of them shows in the hash.
LEARNER = """
import numpy as np
import hebbd

class Learner(hebbd.Rule):
    rate = 0.02

    def __init__(self, trial):
        self.random = trial.random
        self.initial = trial.random.uniform(-1, 1, (trial.observation_size, trial.action_size))
        self.bias = np.zeros(trial.action_size)
        self._weights = self.initial.copy()
        self._total = 0.0

    def act(self, observation):
        drive = observation @ self._weights + self.bias
        return np.tanh(drive + self.random.normal(0, 0.1, drive.shape))

    def learn(self, step):
        signal = step.modulation + 0.1 * step.reward - 0.01 * step.touching
        self._weights += self.rate * signal * np.outer(step.next_observation, step.action)
        self._total += step.reward + step.tick * 0.001 + step.terminated + step.observation.sum()
"""
CHOOSER = """
import numpy as np
import hebbd

class Chooser(hebbd.Rule):
    rate = 0.05

    def __init__(self, trial):
        self.weights = trial.random.uniform(0, 0.1, (trial.observation_size, trial.action_size))
        self.bias = np.zeros(trial.action_size)
        self._total = 0.0

    def act(self, observation):
        return np.argmax(observation @ self.weights + self.bias)

    def learn(self, step):
        self.weights += self.rate * np.outer(step.observation, step.teacher)
        self._total += step.reward + step.action + step.tick + step.next_observation[0]
"""
# It diverges sooner the larger its bias, in `act` or in `learn` by the sign of that bias.
UNSTABLE = """
import numpy as np
import hebbd

class Unstable(hebbd.Rule):
    def __init__(self, trial):
        self.bias = np.zeros(trial.action_size)
        self._fuel = 20.0

    def act(self, observation):
        self._fuel -= abs(self.bias[0])
        self._root = np.sqrt(self._fuel if self.bias[0] > 0 else 1.0)
        return ACTION

    def learn(self, step):
        self._root = np.sqrt(self._fuel)
"""
FIELDS = ["hash", "reward", "pose", "outcome", "episode_tick"]
ROOM = {
    "walls": [[0, 0, 120, 0], [120, 0, 120, 120], [120, 120, 0, 120], [0, 120, 0, 0],
              [40, 60, 80, 60], [90, 90, 90, 90], [30, 30, 10, 30]],
    "start": {"x": 60, "y": 30, "heading": 0},
    "goal": {"x": 95, "y": 30, "radius": 12},
}  # fmt: skip
DAMAGE = [{"tick": 60, "params": {"action_gain": -0.7, "action_noise": 0.2}}]

SCENES = {
    "lehman": {"map": "hard-maze"},
    "lehman near a goal, in line with a wall": {"map": ROOM, "params": {"robot": "lehman"}},
    "khepera": {"map": "kheperax-standard"},
    "khepera blocked": {"map": "kheperax-standard", "params": {"on_contact": "block"}},
    "a small fast robot with bumpers, among 47 walls": {
        "map": ROOM | {"walls": [[3 * i, 100, 3 * i, 104] for i in range(40)] + ROOM["walls"]},
        "params": {"robot": "lehman", "robot_radius": 1, "bumpers": True, "on_contact": "stick"},
    },
    "damaged wheels": {"map": "kheperax-standard", "params": {"action_bias": 0.3}},
    "a schedule": {"map": "medium-maze", "schedule": DAMAGE},
    "damaged rays": {"map": "hard-maze", "params": {"sensor_noise": 0.1, "sensor_loss": 0.3}},
    "steered and blocked, with an even fan": {
        "map": ROOM,
        "params": {"on_contact": "block", "robot_radius": 4, "ray_count": 8, "eval_ticks": 300},
    },
    "the track": {"params": {"eval_ticks": 300}},
    "training": {"params": {"train_ticks": 100, "eval_ticks": 100}},
    "training apart": {"params": {"train_ticks": 50, "eval_ticks": 50, "random_start": True}},
    "the arena": {"world": "arena", "params": {"time_limit": 20}},
}


def packed(values):
    return base64.b64encode(np.asarray(values, "<f4").tobytes()).decode()


def unpacked(text):
    return np.frombuffer(base64.b64decode(text), "<f4")


def evaluate_attached(client, attachment, padding=0, **params):
    call = {"jsonrpc": "2.0", "id": "attached", "method": "population.evaluate", "params": params}
    client.methods[call["id"]] = call["method"]
    client.socket.send(json.dumps(call).encode() + b" " * padding + b"\0" + attachment)
    return client.result(call["id"])


def scene_with(scene, source=None):
    scene = {"world": "maze"} | scene
    default = CHOOSER if scene["world"] == "arena" else LEARNER
    return scene | {"controller": {"source": source or default}}


def network_of(client, scene):
    return client.field(client.create(**scene, temporary=True), "network")


def as_session(client, scene, seed, network=None, params=None):
    scene = scene | {"params": scene.get("params", {}) | (params or {})}
    session = client.create(**scene, seed=seed, network=network, temporary=True)
    reply = client.call("session.step", session=session, ticks=10**6, fields=FIELDS)
    client.call("session.delete", session=session)
    return {name: reply[name] for name in FIELDS}


def rows(result):
    columns = result["fields"]
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


@pytest.mark.threads
@pytest.mark.parametrize("name", SCENES)
def test_each_episode_is_a_sessions(client, name):
    scene = scene_with(SCENES[name])
    count, seeds = 13, [5, 0, 77]
    generator = np.random.default_rng(0)
    networks = {
        key: generator.uniform(-1, 1, (count, *np.shape(value))).astype("f4")
        for key, value in network_of(client, scene).items()
    }
    given = {key: packed(value) for key, value in networks.items()}
    result = client.call(
        "population.evaluate", **scene, count=count, networks=given, seeds=seeds, fields=FIELDS
    )
    assert rows(result) == [
        as_session(client, scene, seed, {key: value[i].tolist() for key, value in networks.items()})
        for i in range(count)
        for seed in seeds
    ]
    assert len(set(result["fields"]["hash"])) == count * len(seeds)
    if "near a goal" in name:
        assert set(result["fields"]["outcome"]) == {"success", "failed"}


@pytest.mark.parametrize("name", ["lehman", "the track", "training", "the arena"])
def test_a_member_that_diverges_stops_no_other(client, name):
    action = "0" if name == "the arena" else "0.1 * self.bias"
    scene = scene_with(SCENES[name], UNSTABLE.replace("ACTION", action))
    width = len(network_of(client, scene)["bias"])
    biases = [[(i % 3 > 0) * (-1) ** i * (0.3 + i / 16)] * width for i in range(40)]
    result = client.call(
        "population.evaluate", **scene, count=40, networks={"bias": biases}, fields=FIELDS
    )
    assert rows(result) == [as_session(client, scene, 0, {"bias": bias}) for bias in biases]
    diverged = [outcome == "diverged" for outcome in result["fields"]["outcome"]]
    assert any(diverged) and not any(diverged[::3])


def test_a_tiny_robot_meets_the_far_end_of_a_long_wall_where_a_session_does(client):
    ahead = "import hebbd\nclass Ahead(hebbd.Rule):\n  def act(self, observation):\n    return 0.0"
    scene = {
        "world": "maze",
        "controller": {"source": ahead},
        "map": {"walls": [[-1e6, 1, 1.04, 1]], "start": {"x": 1.3, "y": 1, "heading": np.pi}},
        "params": {
            "robot_radius": 0.01,
            "robot_speed": 0.001,
            "on_contact": "block",
            "eval_ticks": 400,
        },
    }
    result = client.call("population.evaluate", **scene, count=16, fields="hash")
    session = client.call("session.create", **scene, seed=0, temporary=True)["session"]
    client.call("session.step", session=session, ticks=400)
    assert set(result["fields"]["hash"]) == {client.field(session, "hash")}


def test_a_given_array_is_what_the_rule_starts_from(client):
    scene = scene_with(SCENES["lehman"])
    initial = np.full_like(network_of(client, scene)["initial"], 0.25).tolist()
    session = client.create(**scene, network={"initial": initial}, temporary=True)
    assert client.field(session, "state")["_weights"] == initial


@pytest.mark.parametrize(
    ("scene", "name"),
    [
        (scene_with(SCENES["lehman"]), "rate"),
        (scene_with(SCENES["a schedule"]), "rate"),
        ({"world": "maze", "controller": "hebb", **SCENES["training"]}, "hebb_rate"),
        ({"controller": "fnn", **SCENES["the arena"]}, "learning_rate"),
    ],
)
def test_members_can_have_parameters_of_their_own(client, scene, name):
    values, seeds = [0, 0.01, 0.3], list(range(7))
    result = client.call(
        "population.evaluate", **scene, count=3, member_params={name: values}, seeds=seeds,
        fields=FIELDS,
    )  # fmt: skip
    assert rows(result) == [
        as_session(client, scene, seed, params={name: value}) for value in values for seed in seeds
    ]


def test_every_form_of_networks_and_of_the_result_says_the_same(client):
    scene = {"world": "maze", "controller": "rangefinders", "count": 3}
    scene["params"] = {"train_ticks": 0, "eval_ticks": 200}
    weights = np.random.default_rng(1).uniform(-1, 1, (3, 11)).astype("f4")
    fields = ["reward", "pose", "laps", "lap_ticks", "crashed", "outcome", "detour_gates"]
    forms = [
        {"ray_weights": weights.tolist()},
        {"ray_weights": packed(weights)},
        [{"ray_weights": row} for row in weights.tolist()],
    ]
    results = [
        client.call("population.evaluate", **scene, networks=n, fields=fields) for n in forms
    ]
    assert results[0] == results[1] == results[2]

    plain = results[0]["fields"]
    dense = client.call(
        "population.evaluate", **scene, networks=forms[0], fields=fields, encoding="base64"
    )["fields"]
    poses = [[pose[key] for key in ("x", "y", "heading")] for pose in plain["pose"]]
    assert dense["pose"] == packed(poses)
    assert dense["reward"] == packed(plain["reward"]) and dense["laps"] == packed(plain["laps"])
    assert plain["lap_ticks"] == [None] * 3 and np.isnan(unpacked(dense["lap_ticks"])).all()
    assert (dense["crashed"], dense["outcome"]) == (plain["crashed"], plain["outcome"])


def test_an_attachment_at_any_alignment_gives_what_lists_give(client):
    scene = scene_with(SCENES["lehman"]) | {"count": 5, "fields": "hash"}
    genomes = np.random.default_rng(2).uniform(-1, 1, (5, 2 + 20)).astype("<f4")
    bias, initial = genomes[:, :2], genomes[:, 2:].reshape(5, 10, 2)
    lists = {"bias": bias.tolist(), "initial": initial.tolist()}
    expected = client.call("population.evaluate", **scene, networks=lists)
    for padding in range(4):
        both = {"attached": ["bias", "initial"]}
        assert evaluate_attached(client, genomes.tobytes(), padding, **scene, **both) == expected
    mixed = {"attached": "initial", "networks": {"bias": packed(bias)}}
    assert evaluate_attached(client, initial.tobytes(), **scene, **mixed) == expected


@pytest.mark.parametrize(
    ("given", "values", "words"),
    [
        ({}, [0] * 21, "has 84 bytes, and must have 88"),
        ({}, [0] * 23, "has 92 bytes, and must have 88"),
        ({}, [0] * 21 + [np.inf], "ray_weights of member 1: holds inf"),
        ({"attached": []}, [0], "has 4 bytes, and must have 0"),
        ({"attached": ["ray_weight"]}, [], 'did you mean "ray_weights"'),
        ({"attached": ["ray_weights"] * 2}, [0] * 44, "twice"),
        ({"networks": [{"ray_weights": [0] * 11}, {}]}, [0] * 22, "twice"),
    ],
)
def test_a_bad_attachment_is_refused_with_its_cause(client, given, values, words):
    usual = {"world": "maze", "controller": "rangefinders", "count": 2, "attached": ["ray_weights"]}
    with pytest.raises(RpcError) as refusal:
        evaluate_attached(client, np.array(values, "<f4").tobytes(), **usual | given)
    assert refusal.value.kind == "invalid_params" and words in refusal.value.message


@pytest.mark.threads
def test_the_result_does_not_depend_on_the_workers_or_the_instruction_set(start_daemon, tmp_path):
    scene = scene_with(SCENES["khepera"]) | {"count": 3, "seeds": list(range(70)), "fields": FIELDS}
    results = []
    for threads, simd in (1, {"HEBBD_SIMD": "baseline"}), (3, {}):
        daemon = start_daemon("--threads", threads, data=tmp_path / str(threads), env=simd)
        with daemon.connect() as client:
            results.append(client.call("population.evaluate", **scene))
            assert client.call("session.list")["sessions"] == []
    assert results[0] == results[1]


@pytest.mark.parametrize(
    ("given", "kind", "words"),
    [
        ({"controller": "client"}, "invalid_params", "step a group instead"),
        ({"networks": {"ray_weight": []}}, "invalid_params", 'did you mean "ray_weights"'),
        ({"networks": {"ray_weights": [[0] * 11]}}, "invalid_params", "each of the 2 members"),
        ({"networks": {"ray_weights": [[0] * 11, [0]]}}, "invalid_params", "of member 1"),
        ({"networks": {"ray_weights": packed([0] * 21)}}, "invalid_params", "base64 of 22"),
        ({"networks": {"ray_weights": packed([0] * 21 + [np.nan])}}, "invalid_params", "member 1"),
        ({"networks": {"ray_weights": packed([1e6] * 22)}}, "invalid_params", "not from -1000"),
        ({"attached": ["ray_weights"]}, "invalid_params", "the attachment has 0 bytes"),
        ({"member_params": {"turn_rate": [1, 2]}}, "invalid_params", "own live parameters"),
        ({"member_params": {"hebb_rate": [1, -2]}}, "invalid_params", "of member 1"),
        ({"fields": ["lapz"]}, "invalid_params", 'did you mean "laps"'),
        ({"fields": ["sensors"]}, "invalid_params", "not a single value"),
        ({"fields": ["observation"]}, "invalid_params", "not a single value"),
        ({"count": 10**6, "seeds": [1, 2]}, "limit", "at most 1000000 episodes"),
    ],
)
def test_bad_input_is_refused_with_its_cause(client, given, kind, words):
    usual = {"world": "maze", "controller": "rangefinders", "count": 2}
    error = client.refusal("population.evaluate", **usual | given)
    assert error.kind == kind and words in error.message


@pytest.mark.parametrize(
    ("name", "fields"),
    [("the arena", ["reached_lamp", "distance", "time"]), ("lehman", ["outcome_reason"])],
)
def test_it_reports_any_field_that_has_a_single_value(client, name, fields):
    scene = scene_with(SCENES[name])
    [row] = rows(client.call("population.evaluate", **scene, count=1, fields=fields))
    session = client.create(**scene, seed=0)
    ended = client.call("session.step", session=session, ticks=10**6, fields=fields)
    assert row == {field: ended[field] for field in fields}


def test_its_memory_counts_against_the_quota(start_daemon):
    with start_daemon("--session-memory", 16).connect() as client:
        call = {"world": "arena", "params": {"time_limit": 0.05}, "fields": FIELDS}
        assert client.refusal("population.evaluate", **call, count=10**6).kind == "limit"
        assert len(client.call("population.evaluate", **call, count=1000)["fields"]["hash"]) == 1000


@pytest.mark.threads
def test_it_lets_others_in_and_stops_when_its_caller_has_gone(start_daemon):
    def cpu_ticks():
        with open(f"/proc/{daemon.process.pid}/stat") as file:
            return sum(map(int, file.read().split()[13:15]))

    def is_idle():
        before = cpu_ticks()
        time.sleep(0.3)
        return cpu_ticks() - before <= 1

    daemon = start_daemon("--threads", 1)
    with daemon.connect() as caller, daemon.connect() as other:
        caller.send("population.evaluate", world="maze", count=500_000)  # an hour's work
        eventually(lambda: not is_idle())
        assert other.call("session.step", session=other.create(), ticks=2000)["tick"] == 2000
    eventually(is_idle)


@pytest.mark.threads
def test_it_stops_at_once_though_its_caller_left_a_large_message_waiting(start_daemon):
    daemon = start_daemon("--threads", 1)
    with daemon.connect() as other:
        with daemon.connect() as caller:
            session = caller.create()
            seeds = list(range(10_000))  # which make each message a large one
            caller.send("population.evaluate", world="maze", count=50, seeds=seeds)
            caller.send("population.evaluate", world="maze", count=50, seeds=seeds)
            caller.send("session.step", session=session, ticks=7)
        # Five seconds after a disconnect, the calls that have not started are dropped.
        eventually(lambda: other.call("session.get", session=session)["tick"] == 7)
