"""Creating, stepping, changing and listing sessions, against answers worked out here."""

import json
import math
import struct

import pytest
from daemon import eventually

pytestmark = pytest.mark.threads

BOX = {
    "walls": [[0, 0, 10, 0], [10, 0, 10, 10], [10, 10, 0, 10], [0, 10, 0, 0]],
    "start": {"x": 5, "y": 5, "heading": 0},
}
SMALL_ROBOT = {"robot_radius": 0.5, "robot_speed": 0.25}


def in_box(client, heading=0, **params):
    box = BOX | {"start": BOX["start"] | {"heading": heading}}
    return client.create(controller="client", map=box, params=SMALL_ROBOT | params, seed=1)


def float32(value):
    return struct.unpack("f", struct.pack("f", value))[0]


def test_a_ray_into_a_corner_hits(client):
    session = in_box(client, heading=math.pi / 4)
    assert client.field(session, "sensors")["ranges"][5] == pytest.approx(50**0.5, abs=1e-4)


def test_a_turn_of_one_is_left_and_comes_before_the_move(client):
    session = in_box(client)
    client.call("session.step", session=session, action=[1])
    turn = math.radians(4)
    expected = {"x": 5 + 0.25 * math.cos(turn), "y": 5 + 0.25 * math.sin(turn), "heading": turn}
    assert client.field(session, "pose") == pytest.approx(expected, abs=1e-5)


def test_a_step_stops_where_the_episode_ends(client):
    session = in_box(client, robot_speed=0.4)
    step = client.call("session.step", session=session, ticks=100, action=0)
    assert step["tick"] == math.ceil((5 - 0.5) / 0.4)
    assert (step["terminated"], step["truncated"]) == (True, False)
    assert step["observation"] == client.field(session, "observation")
    assert client.refusal("session.step", session=session, action=0).kind == "episode_ended"
    assert client.refusal("session.run", session=session).kind == "episode_ended"


def test_the_time_limit_truncates(client):
    step = client.call("session.step", session=in_box(client, eval_ticks=7), ticks=99, action=0)
    assert (step["tick"], step["terminated"], step["truncated"]) == (7, False, True)


def test_rewards_are_summed(client):
    whole, parts = (client.create(controller="client", seed=1) for _ in range(2))
    rewards = [client.call("session.step", session=parts, action=0.1)["reward"] for _ in range(20)]
    total = client.call("session.step", session=whole, action=0.1, ticks=20)["reward"]
    assert total == pytest.approx(sum(rewards), rel=1e-5)
    assert total > 0


def test_a_reset_is_a_tick_and_matches_a_new_session(client):
    session = client.create(seed=1)
    client.call("session.step", session=session, ticks=1000)
    reset = client.call("session.reset", session=session, seed=2)
    assert (reset["tick"], reset["seed"]) == (1001, 2)
    seen = client.call("session.observe", session=session)
    assert (seen["episode"], seen["episode_tick"]) == (1, 0)
    assert seen["hash"] == client.field(client.create(seed=2), "hash")


@pytest.mark.parametrize("world", ["maze", "arena"])
def test_a_reset_keeps_weights_only_when_asked(client, world):
    session = client.create(world, seed=1)
    client.call("session.step", session=session, ticks=300)
    learned = client.field(session, "network")
    client.call("session.reset", session=session, keep_weights=True)
    assert client.field(session, "network") == learned
    client.call("session.reset", session=session)
    assert client.field(session, "network") != learned


def test_null_is_an_option_left_out_unless_it_may_have_been_nan(client):
    session = client.create("maze", controller=None, name=None)
    assert client.call("session.get", session=session)["controller"] == "raahn"
    assert client.refusal("session.fork", session=session, tick=None).field == "tick"


def test_a_seed_is_drawn_reported_and_repeatable(client):
    first, second = (client.call("session.create", world="maze") for _ in range(2))
    assert first["seed"] != second["seed"]
    again = client.create(seed=first["seed"])
    assert client.field(again, "hash") == client.field(first["session"], "hash")


def test_sensors_fit_a_moved_robot_without_a_step(client):
    session = in_box(client)
    moved = client.call("session.set", session=session, pose={"x": 2, "y": 3})
    ranges = client.field(session, "sensors")["ranges"]
    assert (ranges[0], ranges[5], ranges[10]) == pytest.approx((7, 8, 3), abs=1e-4)
    assert moved == {"tick": 0, "hash": client.field(session, "hash")}


def test_a_live_parameter_takes_effect(client):
    session = in_box(client)
    client.call("session.set", session=session, params={"robot_speed": 2, "ray_length": 2.5})
    client.call("session.step", session=session, action=0)
    assert client.field(session, "pose")["x"] == 7
    assert max(client.field(session, "sensors")["ranges"]) == 2.5


def test_a_network_goes_out_and_comes_back_with_the_same_bits(client):
    session = client.create(seed=1)
    client.call("session.step", session=session, ticks=2500)
    before = client.call("session.observe", session=session)
    after = client.call(
        "session.set", session=session, network=before["network"], pose=before["pose"]
    )
    assert after["hash"] == before["hash"]
    for weight in before["network"]["encoder_biases"]:
        shortest = next(
            d for d in range(1, 10) if float32(float(f"{weight:.{d}g}")) == float32(weight)
        )
        assert weight == float(f"{weight:.{shortest}g}")


def test_a_learned_network_drives_a_new_session_on_another_map(client):
    teacher = client.create(controller="rangefinders", seed=1)
    client.call("session.step", session=teacher, ticks=30000)
    track = {"controller": "rangefinders", "map": "generated", "seed": 2}
    params = {"train_ticks": 0, "eval_ticks": 500}
    taught = client.create(**track, params=params, network=client.field(teacher, "network"))
    untaught = client.create(**track, params=params)
    assert client.call("session.step", session=taught, ticks=500)["truncated"]
    assert client.call("session.step", session=untaught, ticks=500)["terminated"]


@pytest.mark.parametrize(
    ("method", "params", "field", "words"),
    [
        ("session.step", {}, "action", "needs an action"),
        ("session.step", {"action": 1.5}, "action", "from -1 to 1"),
        ("session.step", {"action": [0, 0]}, "action", "one number"),
        ("session.step", {"action": 0, "tiks": 2}, "tiks", '"ticks"'),
        ("session.step", {"action": 0, "ticks": 0}, "ticks", "1"),
        ("session.step", {"action": 0, "fields": ["pse"]}, "fields", '"pose"'),
        ("session.set", {"params": {"robot_sped": 1}}, "params.robot_sped", '"robot_speed"'),
        ("session.set", {"params": {"robot_speed": 1, "ray_count": 5}}, "params.ray_count", "fork"),
        ("session.set", {"params": {"on_contact": "x"}}, "params.on_contact", '"slide"'),
        ("session.set", {"params": {"robot_speed": 1}, "pose": {"x": 10}}, "pose", "wall"),
        ("session.set", {"pose": {"x": 1e300}}, "pose", "float"),
        ("session.set", {"name": "new", "network": {"w": [1]}}, "network.w", "weights"),
        ("session.observe", {"tick": 1}, "tick", "0 to 0"),
    ],
)
def test_a_bad_call_is_named_and_changes_nothing(client, method, params, field, words):
    session = in_box(client)
    before = client.call("session.get", session=session), client.field(session, "hash")
    refusal = client.refusal(method, session=session, **params)
    assert (refusal.kind, refusal.field) == ("invalid_params", field)
    assert words in refusal.message
    assert (client.call("session.get", session=session), client.field(session, "hash")) == before


@pytest.mark.parametrize(
    ("params", "field", "words"),
    [
        ({}, "world", "required"),
        ({"world": "maize"}, "world", '"maze"'),
        ({"world": "maze", "controller": "rahn"}, "controller", '"raahn"'),
        ({"world": "maze", "map": "two-detour"}, "map", '"two-detours"'),
        ({"world": "arena", "map": "two-detours"}, "map", "for the maze"),
        ({"world": "maze", "seed": 2**48}, "seed", "281474976710655"),
        ({"world": "maze", "params": {"features": 2.5}}, "params.features", "whole number"),
        ({"world": "maze", "params": {"hebb_rate": 1e38}}, "params.hebb_rate", "from"),
        ({"world": "maze", "network": {"ray_weights": [1]}}, "network.ray_weights", "11 numbers"),
        ({"world": "maze", "recording": {}}, "world", "recording"),
    ],
)
def test_a_bad_spec_is_named_and_makes_nothing(client, params, field, words):
    before = client.call("server.info")["counts"]["stored_sessions"]
    refusal = client.refusal("session.create", **params)
    assert refusal.field == field
    assert words in refusal.message
    assert client.call("server.info")["counts"]["stored_sessions"] == before


def test_only_a_client_session_takes_actions(client):
    refusal = client.refusal("session.step", session=client.create(), action=0)
    assert "client" in refusal.message
    arena = client.create("arena", controller="client")
    assert "whole number" in client.refusal("session.step", session=arena, action=0.5).message


def test_no_extreme_setting_puts_nan_on_the_wire(client):
    for world in client.call("server.info")["worlds"]:
        controller = world["controllers"][0]
        rates = [param for param in controller["params"] if param["name"].endswith("_rate")]
        params = {
            param["name"]: param["maximum"] for param in rates if param["name"] != "turn_rate"
        }
        assert params
        session = client.create(world["name"], params=params, seed=1)
        client.call("session.step", session=session, ticks=2500)
        network = client.field(session, "network")
        assert "null" not in json.dumps(network, allow_nan=False)


def test_calls_on_a_session_keep_their_order(client):
    session = client.create(seed=1)
    calls = [
        client.send("session.step", session=session, ticks=9000),
        client.send("session.step", session=session),
        client.send("session.save", session=session),
        client.send("session.reset", session=session),
        client.send("session.observe", session=session, fields=[]),
        client.send("session.delete", session=session),
        client.send("session.observe", session=session),
    ]
    while len(client.replies) < len(calls):
        client.receive()
    assert list(client.replies) == calls
    assert [client.result(call)["tick"] for call in calls[:5]] == [9000, 9001, 9001, 9002, 9002]
    assert client.replies[calls[6]]["error"]["data"]["kind"] == "not_found"


def test_a_refusal_waits_its_turn(client):
    session = client.create(seed=1)
    calls = [
        client.send("session.step", session=session, ticks=30000),
        client.send("session.step", session=session, tiks=1),
        client.send("session.step", session=session),
    ]
    while len(client.replies) < len(calls):
        client.receive()
    assert list(client.replies) == calls
    assert client.replies[calls[1]]["error"]["data"]["field"] == "tiks"


def test_a_long_step_holds_up_nobody_else(start_daemon):
    daemon = start_daemon("--threads", 1)
    with daemon.connect() as patient, daemon.connect() as other:
        endless = patient.create(controller="hebb", params={"train_ticks": 10**9})
        patient.send("session.step", session=endless, ticks=10**9)
        eventually(lambda: other.call("session.list")["sessions"][0]["tick"] > 0)
        assert other.call("session.step", session=other.create(), ticks=2000)["tick"] == 2000
        assert other.call("session.list")["sessions"][1]["tick"] < 10**9
    daemon.kill()


@pytest.mark.parametrize("world", ["maze", "arena"])
def test_a_retried_step_applies_once(client, world):
    session = client.create(world, controller="client", seed=1)
    step = {"session": session, "ticks": 3, "action": 0, "at_tick": 0, "fields": ["hash"]}
    first = client.call("session.step", **step)
    assert client.call("session.step", **step) == first
    refusal = client.refusal("session.step", **step | {"action": 1})
    assert (refusal.kind, refusal.data["tick"]) == ("tick_mismatch", 3)
    reset = client.call("session.reset", session=session, at_tick=3)
    assert client.call("session.reset", session=session, at_tick=3) == reset
    assert client.refusal("session.step", **step).data["tick"] == 4


def test_the_list_comes_in_pages_newest_first(start_daemon):
    with start_daemon().connect() as client:
        name = "<img src=x onerror=alert(1)>\n=1+1 ロボット 🤖 '\"; --"
        made = [
            client.create(controller="client", temporary=i % 3 == 0, name=name) for i in range(11)
        ]
        client.call("session.step", session=made[4], action=0, ticks=3)
        client.call("session.delete", session=made.pop(5))
        listed, page = [], {}
        while page.get("after", "") is not None:
            reply = client.call("session.list", limit=4, **page)
            listed += reply["sessions"]
            page = {"after": reply["next"]}
        assert [row["session"] for row in listed] == made[::-1]
        assert {row["name"] for row in listed} == {name}
        assert [row["session"] for row in listed if row["tick"]] == [made[4]]


@pytest.mark.parametrize("session", ["", "nonsense", "0" * 16, "f" * 16])
def test_an_unknown_session_is_not_found(client, session):
    for method in ("session.observe", "session.delete"):
        assert client.refusal(method, session=session).kind == "not_found"


def test_limits_on_sessions_refuse_and_recover(start_daemon):
    with start_daemon("--stored-sessions", 2, "--temporary-sessions", 1).connect() as client:
        first = client.create()
        client.call("session.fork", session=first)
        client.create(temporary=True)
        for temporary in (False, True):
            assert (
                client.refusal("session.create", world="maze", temporary=temporary).kind == "limit"
            )
        assert client.refusal("session.fork", session=first).kind == "limit"
        client.call("session.delete", session=first)
        client.create()


def test_deleting_ends_a_step_whose_caller_has_gone(daemon, client):
    session = client.create(params={"train_ticks": 10**9, "features": 100})
    with daemon.connect() as leaver:
        leaver.send("session.step", session=session, ticks=10**9)
        leaver.call("server.info")  # so the step has begun
    client.call("session.delete", session=session)
    assert client.refusal("session.get", session=session).kind == "not_found"


def test_a_step_is_finished_for_a_fork_though_its_caller_has_gone(daemon, client):
    session = client.create(params={"train_ticks": 10**9})
    with daemon.connect() as leaver:
        leaver.send("session.step", session=session, ticks=100000)
        leaver.send("session.fork", session=session)
        leaver.call("server.info")
        deleting = client.send("session.delete", session=session)
    client.result(deleting)
    assert client.call("session.list", limit=1)["sessions"][0]["tick"] == 100000
