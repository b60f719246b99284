"""Forks, traces and recordings. The answer is always what a plain run went through."""

import copy
import json
import random

import pytest
from daemon import hebbd

pytestmark = pytest.mark.threads

WANDERER = {"controller": "client", "params": {"on_contact": "slide", "eval_ticks": 10**8}}


def trace_all(client, session, **params):
    columns, page = {}, {"from": params.pop("start", 0)}
    while page["from"] is not None:
        reply = client.call("session.trace", session=session, **params, **page)
        page = {"from": reply.pop("next")}
        for name, column in reply.items():
            columns.setdefault(name, []).extend(column)
    return columns


@pytest.mark.parametrize("temporary", [False, True])
def test_a_fork_at_any_tick_has_that_ticks_hash_and_future(client, temporary):
    session = client.create(
        controller="hebb", seed=1, params={"train_ticks": 10**6}, temporary=temporary
    )
    passed = {0: client.field(session, "hash")}
    for ticks in (1, 799, 1, 40000, 70000, 12345):
        step = client.call("session.step", session=session, ticks=ticks, fields=["hash"])
        passed[step["tick"]] = step["hash"]
    end = max(passed)
    for i, (tick, expected) in enumerate(passed.items()):
        assert client.field(session, "hash", tick=tick) == expected
        fork = client.call("session.fork", session=session, tick=tick, temporary=i % 2 == 1)
        assert (fork["tick"], client.field(fork["session"], "hash")) == (tick, expected)
        if tick < end:
            client.call("session.step", session=fork["session"], ticks=end - tick)
        assert client.field(fork["session"], "hash") == passed[end]


def test_a_client_fork_can_drive_as_the_controller_did(client):
    session = client.create(controller="hebb", seed=1)
    client.call("session.step", session=session, ticks=30100)
    past = trace_all(client, session, start=30050, fields=["applied_action", "pose"])
    fork = client.call("session.fork", session=session, tick=30050, controller="client")["session"]
    for action in past["applied_action"][:-1]:
        client.call("session.step", session=fork, action=action)
    assert client.field(fork, "pose") == past["pose"][-1]
    assert client.field(fork, "pose", tick=100) == client.field(session, "pose", tick=100)


def test_a_fork_with_other_parameters_leaves_its_source_alone(client):
    session = client.create(seed=1)
    step = client.call("session.step", session=session, ticks=900, fields=["hash", "pose"])
    fork = client.call("session.fork", session=session, params={"features": 12, "ray_count": 5})
    assert len(fork["observation"]) == 5 + 33
    assert len(client.field(fork["session"], "network")["feature_weights"]) == 12
    assert client.field(fork["session"], "pose") == step["pose"]
    assert client.field(session, "hash") == step["hash"]


def test_a_later_change_at_the_forks_tick_is_not_in_its_past(client):
    session = client.create(seed=1)
    client.call("session.step", session=session, ticks=10)
    before = client.call("session.set", session=session, pose={"heading": 0.5})["hash"]
    fork = client.call("session.fork", session=session)["session"]
    client.call("session.set", session=session, pose={"heading": 1})
    client.call("session.save", session=session)
    client.call("session.step", session=fork)
    assert trace_all(client, fork, fields=["hash"])["hash"][10] == before


def test_a_row_holds_the_observation_before_its_move(client):
    made = client.call("session.create", world="maze", seed=1, **WANDERER)
    session, generator = made["session"], random.Random(1)
    actions = [generator.randrange(-4, 5) / 4 for _ in range(30)]
    steps = [
        client.call("session.step", session=session, action=a, fields="modulation") for a in actions
    ]
    reset = client.call("session.reset", session=session)
    past = trace_all(
        client, session, fields=["observation", "applied_action", "modulation", "reward"]
    )
    assert past["tick"] == list(range(32))
    assert past["observation"] == [reply["observation"] for reply in (made, *steps, reset)]
    assert past["applied_action"] == [*actions, None, None]
    for name in ("modulation", "reward"):
        assert past[name] == [*(step[name] for step in steps), None, None]


def test_pages_of_a_trace_join_up(client):
    session = client.create(controller="hebb", seed=1, params={"train_ticks": 110000})
    end = client.call("session.step", session=session, ticks=120000)["tick"]
    assert client.call("session.trace", session=session, fields=[])["next"] == 100000
    dense = trace_all(client, session, fields=["episode_tick"], events=True)
    assert dense["tick"] == dense["episode_tick"] == list(range(end + 1))
    sparse = trace_all(client, session, start=5, every=7001, fields=["pose"], events=True)
    assert sparse["events"] == dense["events"]
    assert {"tick": 110000, "event": "release"} in dense["events"]
    assert sparse["pose"] == [client.field(session, "pose", tick=tick) for tick in sparse["tick"]]
    assert (
        trace_all(client, session, start=5, every=7001, fields=["pose"])["pose"] == sparse["pose"]
    )


def test_a_temporary_session_keeps_two_episodes_and_a_fork_keeps_them_longer(client):
    session = client.create(temporary=True, seed=1, **WANDERER)
    for _ in range(3):
        client.call("session.step", session=session, action=0.5, ticks=9)
        client.call("session.reset", session=session)
    assert client.call("session.get", session=session)["first_tick"] == 20
    assert "20 to 30" in client.refusal("session.fork", session=session, tick=19).message
    past = trace_all(client, session, start=20, to=27, fields=["hash"])
    kept = client.call("session.fork", session=session, tick=27)["session"]
    client.call("session.delete", session=session)
    assert trace_all(client, kept, start=20, fields=["hash"]) == past


@pytest.fixture(scope="module")
def recorded(daemon):
    with daemon.connect() as client:
        session = client.create(seed=1, **WANDERER)
        for i in range(20):
            client.call("session.step", session=session, action=i / 20, ticks=5)
        client.call("session.set", session=session, params={"robot_speed": 3}, pose={"heading": 1})
        client.call("session.reset", session=session)
        client.call("session.step", session=session, action=-1, ticks=30)
        return session, client.call("session.export", session=session)["recording"]


def verify(tmp_path, text):
    path = tmp_path / "recording.json"
    path.write_text(text)
    return hebbd("verify", path, check=False)


def test_a_recording_makes_the_session_anew_on_another_daemon(
    client, recorded, start_daemon, tmp_path
):
    session, recording = recorded
    retyped = json.dumps(recording, sort_keys=True, indent=2)
    with start_daemon().connect() as other:
        again = other.call("session.create", recording=json.loads(retyped))["session"]
        assert trace_all(other, again, fields="hash") == trace_all(client, session, fields="hash")
        assert other.call("session.export", session=again)["recording"] == recording
    verdict = verify(tmp_path, retyped)
    assert verdict.returncode == 0
    assert client.field(session, "hash") in verdict.stdout


def test_part_of_a_past_can_be_recorded(client):
    session = client.create(seed=1)
    client.call("session.step", session=session, ticks=3000)
    part = client.call("session.export", session=session, **{"from": 1000, "to": 2500})
    again = client.call("session.create", **part)["session"]
    assert client.call("session.get", session=again)["first_tick"] == 1000
    client.call("session.step", session=again, ticks=500)
    assert client.field(again, "hash") == client.field(session, "hash")


def edit_action(recording):
    recording["commands"][7][1] = 0.9


def cut_both_short(recording):
    del recording["commands"][-1], recording["hashes"][-30:]


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (edit_action, "first differs at tick 36:"),
        (lambda r: r["commands"].pop(), "tick 101: it is cut short"),
        (lambda r: r["hashes"].pop(), "tick 130: it is cut short"),
        (cut_both_short, "checksum"),
        (lambda r: r["start"]["params"].update(optimal_laps=1), "checksum"),
        (lambda r: r["start"].update(seed=2), "first differs at tick 0:"),
        (lambda r: r["start"].update(state="AAAA"), "bytes"),
        (lambda r: r["commands"].insert(0, [5, 7]), "action must be"),
        (lambda r: r["commands"].insert(0, {}), "empty"),
        (lambda r: r.pop("hashes"), "hashes"),
        (lambda r: r.update(version=2), "version is 2"),
        (lambda r: r.update(simulation_version=9), "simulation_version is 9"),
    ],
)
def test_an_edited_recording_is_refused_whole(client, recorded, tmp_path, edit, words):
    recording = copy.deepcopy(recorded[1])
    edit(recording)
    before = client.call("session.list")
    assert words in client.refusal("session.create", recording=recording).message
    assert client.call("session.list") == before
    verdict = verify(tmp_path, json.dumps(recording))
    assert verdict.returncode == 1
    assert words in verdict.stderr


def test_a_file_cut_short_is_named(recorded, tmp_path):
    verdict = verify(tmp_path, json.dumps(recorded[1])[:-200])
    assert verdict.returncode == 1
    assert "cut short" in verdict.stderr


def test_a_line_of_forks_is_read_as_one_past(client):
    session = client.create(**WANDERER, seed=1)
    hashes = [client.field(session, "hash")]
    for generation in range(30):
        for _ in range(generation % 3):  # so that some forks begin where their source did
            step = client.call("session.step", session=session, action=0.5, fields="hash")
            hashes.append(step["hash"])
        client.call("session.step", session=session, action=-1)  # past the fork, so not inherited
        session = client.call("session.fork", session=session, tick=len(hashes) - 1)["session"]
    assert trace_all(client, session, fields="hash")["hash"] == hashes
    assert trace_all(client, session, fields="hash", start=4, every=7)["hash"] == hashes[4::7]


def test_an_earlier_tick_has_the_fields_of_the_controller_of_that_time(client):
    source = client.create(controller="raahn", seed=1)
    client.call("session.step", session=source, ticks=20)
    fork = client.call("session.fork", session=source, controller="client")["session"]
    then = client.call("session.observe", session=source, tick=10)
    assert client.call("session.observe", session=fork, tick=10) == then
    assert client.field(fork, "features", tick=10) == then["features"]
    assert client.refusal("session.observe", session=fork, fields="features").field == "fields"


def test_a_recording_survives_a_library_that_writes_minus_zero_as_zero(client):
    session = client.create("arena", seed=1)
    client.call("session.step", session=session)
    weights = [[-0.0] * 4] * 7
    client.call(
        "session.set", session=session, pose={"heading": -0.0}, network={"weights": weights}
    )
    text = json.dumps(client.call("session.export", session=session))
    as_javascript_has_it = json.loads(text, parse_float=lambda digits: float(digits) + 0.0)
    remade = client.call("session.create", **as_javascript_has_it)["session"]
    assert client.field(remade, "hash") == client.field(session, "hash")


def test_verify_says_when_it_was_given_a_failed_export():
    reply = {"jsonrpc": "2.0", "id": 1, "error": {"code": 1, "message": "there is no session"}}
    done = hebbd("verify", "-", input=json.dumps(reply), check=False)
    assert done.returncode == 1 and "not a recording: there is no session" in done.stderr


def test_a_trace_names_the_fields_of_an_earlier_controller(client):
    source = client.create(controller="raahn", seed=1)
    client.call("session.step", session=source, ticks=2)
    fork = client.call("session.fork", session=source, controller="client")["session"]
    then = trace_all(client, source, fields="features")["features"]
    assert trace_all(client, fork, fields="features")["features"] == [*then[:2], None]


@pytest.mark.parametrize("temporary", [False, True])
def test_a_trace_refuses_the_fields_of_a_controller_that_the_session_never_had(client, temporary):
    def fork(session, **params):
        made = client.call("session.fork", session=session, temporary=temporary, **params)
        return made["session"]

    first = client.create(controller="hebb", seed=1, temporary=temporary)
    client.call("session.set", session=first, pose={"heading": 1})
    client.call("session.step", session=first, ticks=3)
    middle = fork(first, controller="raahn")
    client.call("session.step", session=middle, ticks=3)
    last = fork(middle, controller="hebb")
    remade = client.call("session.create", **client.call("session.export", session=last))
    for session in (last, remade["session"]):
        column = client.call("session.trace", session=session, fields="features")["features"]
        assert [row is not None for row in column] == [False] * 3 + [True] * 3 + [False]
    for session in (first, fork(last, tick=2), client.create(controller="client")):
        refusal = client.refusal("session.trace", session=session, fields=["pose", "features"])
        assert refusal.field == "fields" and 'no field "features"' in refusal.message


@pytest.mark.parametrize(("given", "features"), [({}, 512), ({"features": 9}, 9)])
def test_another_controller_takes_the_world_and_only_what_was_set(client, given, features):
    source = client.create(controller="raahn", params=given | {"hebb_rate": 0.5})
    fork = client.call("session.fork", session=source, controller="raahn_trace")["session"]
    own = client.field(client.create(controller="raahn_trace"), "params")
    assert client.field(fork, "params") == own | {"features": features, "hebb_rate": 0.5}
    fork = client.call("session.fork", session=source, controller="client")["session"]
    assert client.field(fork, "params")["train_ticks"] == 30000


@pytest.mark.parametrize(
    ("spec", "limit", "short", "long"),
    [
        ({"world": "maze", "controller": "hebb"}, "eval_ticks", 100, 300),
        ({"world": "arena", "controller": "fnn"}, "time_limit", 1, 2),
        ({"world": "arena", "controller": "snn"}, "time_limit", 1, 2),
    ],
)
def test_a_fork_with_a_later_limit_goes_on_as_if_it_had_had_it(client, spec, limit, short, long):
    def finish(session):
        client.call("session.step", session=session, ticks=10**6)
        return client.call("session.observe", session=session)

    source, plain = (client.create(**spec, params={limit: n}, seed=1) for n in (short, long))
    assert finish(source)["truncated"]
    fork = client.call("session.fork", session=source, params={limit: long})["session"]
    assert finish(fork) == finish(plain)
    remade = client.call("session.create", **client.call("session.export", session=fork))
    assert client.field(remade["session"], "hash") == client.field(plain, "hash")
    still = client.call("session.fork", session=source, params={"robot_speed": 1})["session"]
    assert client.refusal("session.step", session=still).kind == "episode_ended"
