"""The programs of proto/examples also drive the robots whose action is two numbers."""

import pytest
from test_examples import DRIVERS, run, session_in

STEERING = {
    "hard-maze": lambda seen: [seen[1] - seen[3], 1],
    "kheperax-standard": lambda seen: [seen[2], seen[0]],
}


@pytest.mark.optimised_only
@pytest.mark.parametrize("map", STEERING)
@pytest.mark.parametrize("command", DRIVERS, ids=lambda command: command[-1])
def test_each_language_drives_the_same_path(daemon, client, monkeypatch, command, map):
    monkeypatch.setenv("MAP", map)
    driven = session_in(run(daemon, *command))
    state = client.call("session.create", world="maze", controller="client", map=map, seed=1)
    expected = state["session"]
    for _ in range(25):
        action = STEERING[map](state["observation"])
        state = client.call("session.step", session=expected, ticks=4, action=action)
    assert client.field(driven, "hash") == client.field(expected, "hash")
