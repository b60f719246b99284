"""What an editor or a viewer can learn of a rule: its text, its state in parts, and its words."""

import pytest
from daemon import RpcError

SOURCE = """import numpy as np
import hebbd


class Counter(hebbd.Rule):
    gain = 1.5

    def __init__(self, trial):
        self._total = 0.0
        self.grid = np.arange(24.0).reshape(2, 3, 4)

    def act(self, observation):
        return np.zeros(2)

    def learn(self, step):
        self._total += self.gain
        self.grid += 100
"""


@pytest.fixture
def session(client):
    rule = {"source": SOURCE, "original": "# mine"}
    return client.create(controller=rule, map="hard-maze", params={"gain": 2})


def test_a_session_describes_its_rule(client, session):
    info = client.call("session.observe", session=session, fields="controller_info")
    info = info["controller_info"]
    assert info["rule"] == {
        "source": SOURCE,
        "original": "# mine",
        "params": ["gain"],
        "state": [
            {"name": "_total", "shape": [], "in_network": False},
            {"name": "grid", "shape": [2, 3, 4], "in_network": True},
        ],
        "sensors": [
            {"name": "rays", "first": 0, "count": 6},
            {"name": "radar", "first": 6, "count": 4},
        ],
    }
    assert info["params"][-1]["default"] == 1.5
    assert info["observation_space"]["size"] == 10


def test_one_array_or_number_is_observed_and_traced(client, session):
    fields = ["state._total", "state.grid.1.0.2"]
    stepped = client.call("session.step", session=session, ticks=3, fields=fields)
    assert [stepped[name] for name in fields] == [6, 314]
    past = client.call("session.observe", session=session, tick=1, fields="state.grid")
    assert past["state.grid"][1][2] == [120, 121, 122, 123]
    trace = client.call("session.trace", session=session, fields=fields)
    assert [trace[name] for name in fields] == [[0, 2, 4, 6], [14, 114, 214, 314]]

    renamed = {"source": SOURCE.replace("_total", "_sum")}
    fork = client.call("session.fork", session=session, tick=2, controller=renamed)["session"]
    client.call("session.step", session=fork)
    trace = client.call("session.trace", session=fork, fields="state._sum")
    assert trace["state._sum"] == [None, None, 0, 2]


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("state.grit", "grid"),
        ("state.grid.1.3.0", "axis 1 of grid has the indices 0 to 2"),
        ("state.grid.1", "an index for each axis"),
        ("state._total.0", "an index for each axis"),
        ("state." + "x" * 200, "no field"),
    ],
)
def test_a_path_that_leads_nowhere_is_refused(client, session, path, cause):
    for method in ("session.observe", "session.trace", "session.step"):
        with pytest.raises(RpcError, match=cause):
            client.call(method, session=session, fields=[path])


def test_every_member_that_is_offered_compiles_in_some_world(client):
    names = [each["name"] for each in client.call("rule.names")["names"]]
    assert "np.clip" in names
    for name in names:
        method = {"trial": "__init__", "step": "learn"}.get(owner := name.split(".")[0])
        if method:
            source = (
                f"class A(hebbd.Rule):\n    def {method}(self, {owner}):\n        x = {name}\n"
                "    def act(self, observation):\n        return 0\n"
            )
            assert client.call("rule.check", source="import hebbd\n" + source)["error"] is None


def test_ray_damage_explains_the_observation(client):
    whole = client.call("session.observe", session=client.create(controller="client", seed=3))
    assert whole["ray_damage"] is None
    damage = {"sensor_loss": 0.2, "sensor_stuck": 0.2, "sensor_flip": 0.2}
    params = {**damage, "sensor_order": "shuffled"}
    session = client.create(controller="client", seed=3, params=params)
    seen = client.call("session.observe", session=session)
    expected = []
    for ray, fault in zip(seen["ray_damage"]["sources"], seen["ray_damage"]["faults"], strict=True):
        true = whole["observation"][ray]
        expected.append({None: true, "lost": 0, "stuck": 1, "flipped": 1 - true}[fault])
    assert seen["observation"][:11] == pytest.approx(expected, abs=1e-6)
