"""Forks and changes do what was asked: another map, another controller, or more training."""

import pytest
from lab import ROOM


def fork(client, session, **changes):
    return client.call("session.fork", session=session, **changes)["session"]


def step(client, session, ticks, *fields, **more):
    return client.call("session.step", session=session, ticks=ticks, fields=list(fields), **more)


def check_recording(client, session):
    remade = client.call("session.create", **client.call("session.export", session=session))
    assert client.field(remade["session"], "hash") == client.field(session, "hash")


@pytest.mark.parametrize("tick", [1000, 30_400, 40_000])
def test_another_track_puts_the_robot_at_its_start(client, tick):
    source = client.create(controller="rangefinders", map="generated", seed=1)
    step(client, source, tick)
    for track in range(1, 6):
        moved = fork(client, source, params={"track_seed": track})
        fresh = client.create(map="generated", params={"track_seed": track})
        assert client.field(moved, "pose") == client.field(fresh, "pose")
        assert client.field(moved, "network") == client.field(source, "network")
        assert client.field(moved, "phase") == ("training" if tick < 30_000 else "evaluation")
        assert client.field(moved, "laps") == 0
        assert step(client, moved, 10**6)["truncated"]
    check_recording(client, moved)


def test_a_fork_onto_another_map_is_stored_with_that_map(start_daemon):
    daemon = start_daemon()
    with daemon.connect() as client:
        client.call("map.put", name="room", map=ROOM)
        source = client.create(seed=1, params={"robot_speed": 4})
        step(client, source, 30_100)
        moved = fork(client, source, tick=30_050, map="room")
        assert client.field(moved, "pose") == ROOM["start"]
        params = client.field(moved, "params")
        assert (params["robot_speed"], params["train_ticks"], params["crumb_seed"]) == (4, 0, 0)
        step(client, moved, 20)
        check_recording(client, moved)
        before = client.field(moved, "hash", tick=30_060)
        assert client.refusal("session.fork", session=source, map="open-floor").field == "map"
        client.call("session.delete", session=source)
    daemon.stop()
    with start_daemon().connect() as client:
        described = client.call("session.get", session=moved)
        assert (described["map"], described["first_tick"]) == ("room", 30_050)
        assert client.field(moved, "hash", tick=30_060) == before


def test_a_map_brings_its_own_robot_and_what_was_set_stays(client):
    source = client.create(controller="client", params={"sensor_noise": 0.5})
    moved = fork(client, source, map="hard-maze")
    fresh = client.create(controller="client", map="hard-maze", params={"sensor_noise": 0.5})
    assert client.field(moved, "params") == client.field(fresh, "params")
    back = fork(client, moved, map="two-detours")
    assert client.field(back, "params") == client.field(source, "params")


def test_a_change_keeps_every_parameter_that_it_does_not_name(client):
    given = {"robot": "default", "robot_radius": 8, "on_contact": "block"}
    session = client.create(controller="client", map="hard-maze", params=given)
    before = client.field(session, "params")
    assert (before["drive"], before["ray_count"], before["robot_radius"]) == ("steered", 11, 8)
    client.call("session.set", session=session, params={"turn_rate": 9})
    assert client.field(session, "params") == before | {"turn_rate": 9}


def test_a_network_that_takes_over_from_a_client_learns(client):
    source = client.create(controller="client", seed=1)
    taken = fork(client, source, controller="raahn")
    fresh = client.create(controller="raahn", seed=1)
    assert step(client, taken, 10**6, "network") == step(client, fresh, 10**6, "network")
    step(client, source, 5, action=0.5)
    later = step(client, fork(client, source, controller="raahn"), 10**6, "laps")
    assert later["tick"] == 40_000
    assert later["laps"] >= 3


def test_a_set_value_is_carried_or_refused_and_never_dropped(client):
    given = {"features": 9, "feature_source": "random"}
    source = client.create(controller="raahn_trace", params=given)
    params = client.field(fork(client, source, controller="raahn_autonomous"), "params")
    assert params.items() >= given.items()
    source = client.create(controller="rndfeat", params={"features": 2000})
    refusal = client.refusal("session.fork", session=source, controller="raahn_autonomous")
    assert refusal.field == "params.features"
    assert "2000" in str(refusal)
    fork(client, source, controller="raahn_autonomous", params={"features": 6})


def test_a_value_that_equals_its_default_gives_way_to_the_new_default(client):
    usual = client.field(client.create(controller="raahn"), "params")["features"]
    source = client.create(controller="raahn", params={"features": usual})
    for params, features in [({}, 512), ({"features": usual}, usual)]:
        forked = fork(client, source, controller="raahn_trace", params=params)
        assert client.field(forked, "params")["features"] == features


@pytest.mark.parametrize("seed", range(4))
def test_more_training_takes_effect_after_the_release(client, seed):
    session = client.create(seed=seed, params={"train_ticks": 100, "on_contact": "stop"})
    step(client, session, 100 + 200 * seed)  # the untrained robot goes astray
    before = client.field(session, "network")
    client.call("session.set", session=session, params={"train_ticks": 30_000})
    assert client.field(session, "phase") == "training"
    end = step(client, session, 10**6, "network", "laps", "crashed")
    assert (end["tick"], end["crashed"]) == (40_000, False)
    assert end["network"] != before
    check_recording(client, session)


def test_the_autopilot_matters_only_while_it_has_to_drive(client):
    source = client.create(seed=1)
    step(client, source, 30_400)
    slow = {"turn_rate": 2}
    released = fork(client, source, params=slow)
    assert step(client, released, 10)["tick"] == 30_410
    check_recording(client, released)
    refusals = [
        client.refusal("session.create", world="maze", params=slow),
        client.refusal("session.fork", session=source, tick=100, params=slow),
        client.refusal("session.set", session=released, params={"train_ticks": 50_000}),
    ]
    assert {refusal.field for refusal in refusals} == {"map.autopilot"}
    client.call("session.reset", session=released)
    assert (
        step(client, released, 10**6, "outcome_reason")["outcome_reason"] == "crashed_in_training"
    )


def test_a_route_whose_waypoints_pass_at_once_is_still_rehearsed(client):
    small = {
        "walls": [[0, 0, 100, 0], [100, 0, 100, 100], [100, 100, 0, 100], [0, 100, 0, 0]],
        "start": {"x": 15, "y": 50, "heading": 0},
        "autopilot": [[40, 50], [50, 55], [50, 45]],
    }
    refusal = client.refusal("session.create", world="maze", controller="rangefinders", map=small)
    assert "crashes" in str(refusal)


def test_a_restart_gives_an_ended_arena_a_new_episode_with_its_weights(client):
    source = client.create("arena", seed=1, params={"start_row": 3, "start_column": 3})
    start = client.field(source, "pose")
    assert step(client, source, 10**6, "outcome")["outcome"] == "success"
    again = fork(client, source, params={"sound_noise": 1}, restart=True)
    assert (client.field(again, "outcome"), client.field(again, "pose")) == (None, start)
    assert client.field(again, "network") == client.field(source, "network")
    step(client, again, 50)
    check_recording(client, again)


@pytest.mark.parametrize("seed", [22, 28])
def test_a_robot_that_was_still_driving_is_not_said_to_have_crashed(client, seed):
    end = step(client, client.create(seed=seed), 10**6, "outcome", "outcome_reason", "crashed")
    assert (end["outcome"], end["outcome_reason"], end["crashed"]) == (
        "failed",
        "too_few_laps",
        False,
    )
