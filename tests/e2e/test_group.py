"""Groups, held against the same sessions stepped one by one."""

import base64
import random
from contextlib import suppress

import numpy as np
import pytest
from daemon import RpcError, eventually
from lab import RULE, SLOW_GROUP

SHORT = {"maze": {"random_start": True, "eval_ticks": 25}, "arena": {"time_limit": 1}}


def make(client, world="maze", count=5, controller="client", **more):
    more = {"seed": 40, "temporary": True, "params": SHORT[world]} | more
    return client.call("group.create", world=world, controller=controller, count=count, **more)


def hashes(client, sessions):
    return [client.field(session, "hash") for session in sessions]


def draw(generator, world, count):
    if world == "arena":
        return [generator.randrange(4) for _ in range(count)]
    return [generator.uniform(-1, 1) for _ in range(count)]


def unpack(text, dtype):
    return np.frombuffer(base64.b64decode(text), dtype)


def step_alone(client, session, action, ticks, mode):
    """One member's row, from the session methods alone."""
    ended = client.field(session, "outcome") is not None
    if ended:
        return client.call("session.reset", session=session)["observation"], 0, False, False, None
    step = client.call("session.step", session=session, action=action, ticks=ticks)
    observation, ended = step["observation"], step["terminated"] or step["truncated"]
    final = observation if ended else None
    if ended and mode == "same_step":
        observation = client.call("session.reset", session=session)["observation"]
    return observation, step["reward"], step["terminated"], step["truncated"], final


@pytest.mark.parametrize("world", ["maze", "arena"])
@pytest.mark.parametrize("mode", ["next_step", "same_step", "off"])
def test_a_group_matches_its_sessions_stepped_alone(client, world, mode):
    made = make(client, world, 3)
    spec = {"controller": "client", "params": SHORT[world], "temporary": True}
    alone = [client.create(world, seed=40 + i, **spec) for i in range(3)]
    assert made["observations"] == [client.field(session, "observation") for session in alone]
    generator, endings = random.Random(1), 0
    for _ in range(20):
        actions, ticks = draw(generator, world, 3), generator.randint(1, 8)
        step = client.call(
            "group.step", group=made["group"], actions=actions, ticks=ticks, autoreset=mode
        )
        columns = ["observations", "rewards", "terminated", "truncated", "final_observations"]
        assert list(zip(*(step[name] for name in columns), strict=True)) == [
            step_alone(client, *pair, ticks, mode) for pair in zip(alone, actions, strict=True)
        ]
        mask = [final is not None for final in step["final_observations"]]
        endings += sum(mask)
        if mode == "off" and any(mask):
            refusal = client.refusal(
                "group.step", group=made["group"], actions=actions, autoreset=mode
            )
            assert refusal.kind == "episode_ended"
            assert f"member {mask.index(True)}" in refusal.message
            client.call("group.reset", group=made["group"], mask=mask)
            for session in np.compress(mask, alone):
                client.call("session.reset", session=str(session))
    assert endings >= 6
    assert hashes(client, made["sessions"]) == hashes(client, alone)


def test_every_controller_steps_in_a_group_whatever_is_set_on_a_member(client):
    """A group's rows have one width, so no live parameter may change an observation's."""
    for world in client.call("server.info")["worlds"]:
        for controller in world["controllers"]:
            made = make(client, world["name"], 2, controller["name"], params={})
            member = made["sessions"][1]
            for param in filter(lambda param: param["live"], controller["params"]):
                for value in param.get("choices") or [
                    param.get("minimum", False),
                    param["default"],
                ]:
                    with suppress(RpcError):
                        client.call("session.set", session=member, params={param["name"]: value})
                    assert len(client.field(member, "observation")) == len(made["observations"][0])
            actions = {"actions": [0, 1]} if controller["takes_actions"] else {}
            step = client.call("group.step", group=made["group"], ticks=3, **actions)
            assert step["observations"][1] == client.field(member, "observation")


def test_base64_carries_the_same_bits_as_json(client):
    plain, packed = make(client, count=7), make(client, count=7, encoding="base64")
    assert unpack(packed["observations"], "<f4").tolist() == [
        np.float32(value) for row in plain["observations"] for value in row
    ]
    generator, some_ended = random.Random(2), False
    for _ in range(12):
        actions = np.array(draw(generator, "maze", 7), "<f4")
        common = {"ticks": 6, "autoreset": "same_step"}
        listed = client.call("group.step", group=plain["group"], actions=actions.tolist(), **common)
        text = base64.b64encode(actions).decode()
        encoded = client.call(
            "group.step", group=packed["group"], actions=text, encoding="base64", **common
        )
        finals = listed["final_observations"] = list(filter(None, listed["final_observations"]))
        some_ended |= 0 < len(finals) < 7
        for name in listed.keys() - {"step"}:
            dtype = "?" if name in ("terminated", "truncated") else "<f4"
            assert unpack(encoded[name], dtype).tobytes() == np.array(listed[name], dtype).tobytes()
    assert some_ended


def test_fields_are_columns_and_final_fields_precede_the_reset(client):
    made = make(client, "arena", 3, "fnn")
    fields = {"fields": ["tick", "pose", "episode"], "final_fields": ["outcome", "episode"]}
    step = client.call("group.step", group=made["group"], **fields)
    assert step["pose"] == [client.field(session, "pose") for session in made["sessions"]]
    assert (step["tick"], step["final_fields"]) == ([1, 1, 1], [])
    step = client.call("group.step", group=made["group"], ticks=99, autoreset="same_step", **fields)
    assert step["episode"] == [1, 1, 1]
    assert step["final_fields"] == [
        {"member": i, "tick": 20, "outcome": "timeout", "episode": 0} for i in range(3)
    ]


def test_a_reset_takes_a_seed_or_seeds_and_a_mask(client):
    made = make(client, count=3)

    def seeds_after(**params):
        return client.call("group.reset", group=made["group"], fields="seed", **params)["seed"]

    twin = client.create(controller="client", seed=9, temporary=True)
    assert seeds_after(seed=7) == [7, 8, 9]
    assert seeds_after(seed=20, mask=[False, True, False]) == [7, 21, 9]
    assert seeds_after(seeds=[3, 2, None]) == [
        3,
        2,
        client.call("session.reset", session=twin)["seed"],
    ]
    assert seeds_after(seed=2**48 - 2) == [2**48 - 2, 2**48 - 1, 0]


def test_one_member_takes_bare_values(client):
    group = make(client, count=1)["group"]
    assert len(client.call("group.step", group=group, actions=0.5)["rewards"]) == 1
    assert client.call("group.reset", group=group, seeds=5, mask=True, fields="seed")["seed"] == [5]


def test_members_begin_with_their_own_weights_and_can_keep_them(client):
    networks = [{"ray_weights": [i / 4] * 11} for i in range(3)]
    made = make(client, count=3, controller="rangefinders", networks=networks)
    reset = client.call("group.reset", group=made["group"], keep_weights=True, fields="network")
    assert reset["network"] == networks


NOT_A_NUMBER = base64.b64encode(np.array([0, 0, np.nan], "<f4")).decode()


@pytest.mark.parametrize(
    ("method", "params", "kind", "field"),
    [
        ("step", {}, "invalid_params", "actions"),
        ("step", {"actions": [0, 0]}, "invalid_params", "actions"),
        ("step", {"actions": [0, 0, 1.5]}, "invalid_params", "actions[2]"),
        ("step", {"actions": [0, [0, 0], 0]}, "invalid_params", "actions[1]"),
        ("step", {"actions": NOT_A_NUMBER}, "invalid_params", "actions[2]"),
        ("step", {"actions": "AAAA"}, "invalid_params", "actions"),
        ("step", {"actions": "A" * 32}, "invalid_params", "actions"),
        ("step", {"actions": "?" * 16}, "invalid_params", "actions"),
        ("step", {"actions": [0] * 3, "fields": "lap"}, "invalid_params", "fields"),
        ("step", {"actions": [0] * 3, "final_fields": "lap"}, "invalid_params", "final_fields"),
        ("step", {"actions": [0] * 3, "ticks": 10**9}, "limit", "ticks"),
        ("step", {"actions": [0] * 3, "at_step": 4}, "tick_mismatch", "at_step"),
        ("reset", {"seed": 1, "seeds": [1, 2, 3]}, "invalid_params", "seeds"),
        ("reset", {"mask": [True]}, "invalid_params", "mask"),
    ],
)
def test_a_refused_call_changes_nothing(client, method, params, kind, field):
    made = make(client, count=3)
    before = hashes(client, made["sessions"])
    refusal = client.refusal(f"group.{method}", group=made["group"], **params)
    assert (refusal.kind, refusal.field) == (kind, field)
    assert hashes(client, made["sessions"]) == before
    assert client.call("group.get", group=made["group"])["step"] == 0


def test_a_reply_that_would_be_too_large_is_refused_beforehand(client):
    made = make(client, "arena", 1000, "fnn")
    assert client.refusal("group.step", group=made["group"], fields="scene").kind == "limit"
    assert client.field(made["sessions"][0], "episode_tick") == 0
    client.call("group.delete", group=made["group"])


@pytest.mark.parametrize("temporary", [True, False])
def test_a_creation_that_fails_leaves_nothing(client, temporary):
    def counts():
        found = client.call("server.info")["counts"]
        groups = client.call("group.list")["groups"]
        return found["stored_sessions"], found["temporary_sessions"], groups

    before = counts()
    spec = {"world": "maze", "controller": "rangefinders", "count": 3, "temporary": temporary}
    for fault in (
        {"networks": [{}, {}, {"ray_weights": [0]}]},
        {"networks": [{}]},
        {"params": {"ray_count": -1}},
        {"count": 4097},
    ):
        assert client.refusal("group.create", **spec | fault).kind == "invalid_params"
    assert counts() == before


def test_a_retry_applies_once(client):
    made = make(client, count=2)
    step = {"group": made["group"], "actions": [1, -1], "ticks": 99, "autoreset": "same_step"}
    first = client.call("group.step", at_step=0, **step)
    after = hashes(client, made["sessions"])
    assert client.call("group.step", **dict(reversed(step.items())), at_step=0) == first
    refusal = client.refusal("group.step", at_step=0, **step | {"actions": [-1, 1]})
    assert (refusal.kind, refusal.data["step"]) == ("tick_mismatch", 1)
    assert hashes(client, made["sessions"]) == after
    reset = client.call("group.reset", group=made["group"], at_step=1)
    assert client.call("group.reset", group=made["group"], at_step=1) == reset
    assert client.refusal("group.step", at_step=0, **step).kind == "tick_mismatch"


def test_members_are_ordinary_sessions(client):
    made = make(client, count=3, temporary=False, name="flock")
    group, member = made["group"], made["sessions"][1]
    client.call("session.subscribe", session=member, fields=[])
    client.call("group.step", group=group, actions=[0] * 3, ticks=99)
    while client.notification()[1].get("event") != "ended":
        pass
    fork = client.call("session.fork", session=member, tick=2)["session"]
    expected = client.field(member, "hash", tick=2)
    client.call("session.delete", session=member)
    refusal = client.refusal("group.step", group=group, actions=[0] * 3)
    assert refusal.kind == "not_found" and "member" in refusal.message
    client.call("group.delete", group=group)
    assert client.refusal("session.get", session=made["sessions"][0]).kind == "not_found"
    for method in "get", "step", "reset", "delete":
        assert client.refusal(f"group.{method}", group=group).kind == "not_found"
    assert client.field(fork, "hash") == expected


@pytest.mark.threads
def test_calls_on_a_group_and_its_members_keep_their_order(client):
    made = make(client, "arena", 40, "fnn", params={"learning": False, "senses": "light"})
    group, last = made["group"], made["sessions"][-1]
    calls = []
    for ticks in [300, 1, 1, 300, 1] * 4:
        calls.append(client.send("group.step", group=group, ticks=ticks, fields="hash"))
        calls.append(client.send("session.observe", session=last, fields="hash"))
    deletions = [client.send("group.delete", group=group) for _ in range(2)]
    results = [client.result(call) for call in calls]
    assert [step["step"] for step in results[::2]] == list(range(1, 21))
    assert [step["hash"][-1] for step in results[::2]] == [seen["hash"] for seen in results[1::2]]
    assert client.result(deletions[0]) == {}
    with pytest.raises(RpcError, match="not_found"):
        client.result(deletions[1])


@pytest.mark.threads
def test_a_large_step_gives_the_same_bits_and_leaves_the_loop_free(daemon, client):
    made = make(client, count=24, controller="hebb", params={})
    other = client.create(temporary=True)
    large = client.send("group.step", group=made["group"], ticks=9000, fields="hash")
    client.call("session.step", session=other)
    assert large not in client.replies
    alone = client.create(controller="hebb", seed=63, temporary=True)
    expected = client.call("session.step", session=alone, ticks=9000, fields="hash")["hash"]
    assert client.result(large)["hash"][23] == expected


def test_groups_are_listed_in_pages_and_survive_a_restart(start_daemon):
    daemon = start_daemon()
    with daemon.connect() as client:
        made = [make(client, count=2, temporary=i == 1, name=f"g{i}") for i in range(3)]
        page = client.call("group.list", limit=2)
        rest = client.call("group.list", limit=1, after=page["next"])
        assert [row["name"] for row in page["groups"] + rest["groups"]] == ["g2", "g1", "g0"]
        assert rest["next"] is None
        step = {"group": made[0]["group"], "actions": [1, 0], "ticks": 99, "at_step": 0}
        reply = client.call("group.step", **step)
        before = hashes(client, made[0]["sessions"])
    daemon.stop()
    with start_daemon().connect() as client:
        assert [row["name"] for row in client.call("group.list")["groups"]] == ["g2", "g0"]
        found = client.call("group.get", group=made[0]["group"])
        assert (found["sessions"], found["step"]) == (made[0]["sessions"], 1)
        assert client.call("group.step", **step) == reply
        assert hashes(client, made[0]["sessions"]) == before
        client.call("group.delete", group=made[2]["group"])
        assert len(client.call("session.list")["sessions"]) == 2


ENDLESS = {"train_ticks": 10**8}


def assert_whole(client, made, ticks):
    """Every member stands where the group's step says, and returns that step."""
    step = client.call("group.get", group=made["group"])["step"]
    found = {client.call("session.get", session=member)["tick"] for member in made["sessions"]}
    assert found == {step * ticks}
    return step


@pytest.mark.threads
def test_a_kill_leaves_every_member_at_the_groups_step(start_daemon):
    daemon = start_daemon()
    with daemon.connect() as client:
        made = make(client, count=30, controller="hebb", params=ENDLESS, temporary=False)
    for member in 0, 29, 11:
        with daemon.connect() as client:
            start = assert_whole(client, made, 300)
            for i in range(100):
                client.send("group.step", group=made["group"], ticks=300)
                if i == 2:
                    saving = client.send("session.save", session=made["sessions"][member])
            client.result(saving)
            daemon.kill()
        daemon = start_daemon()
        with daemon.connect() as client:
            assert assert_whole(client, made, 300) >= start + 3


@pytest.mark.optimised_only
def test_a_step_cut_short_by_a_shutdown_is_not_stored(start_daemon):
    daemon = start_daemon("--threads", 1)
    with daemon.connect() as client:
        made = make(client, count=2, controller="raahn", params=ENDLESS, temporary=False)
        client.call("group.step", group=made["group"], ticks=7)
        client.send("group.step", group=made["group"], ticks=10**8)
        eventually(lambda: client.call("session.list")["sessions"][0]["tick"] > 7)
        daemon.stop()
    with start_daemon().connect() as client:
        assert assert_whole(client, made, 7) == 1


@pytest.mark.threads
@pytest.mark.parametrize("temporary", [False, True])
def test_a_deletion_ends_a_step_whose_caller_has_gone(daemon, client, temporary):
    group = client.call("group.create", **SLOW_GROUP, temporary=temporary)["group"]
    with daemon.connect() as passing:
        passing.send("group.step", group=group, ticks=10**7)
        eventually(
            lambda: any(row["tick"] for row in passing.call("session.list", limit=4)["sessions"])
        )
    client.call("group.delete", group=group)


def test_a_temporary_group_ends_with_its_members(client):
    made = make(client, count=2)
    for member in made["sessions"]:
        client.call("session.delete", session=member)
    eventually(lambda: made["group"] not in str(client.call("group.list")))


def test_deleting_a_group_keeps_just_what_forks_of_its_members_read(start_daemon):
    daemon = start_daemon()
    with daemon.connect() as client:
        made = make(client, count=5, controller="raahn", params=ENDLESS, temporary=False)
        client.call("group.step", group=made["group"], ticks=20)
        forked = made["sessions"][0:5:2]
        expected = [client.field(member, "hash", tick=5) for member in forked]
        forks = [client.call("session.fork", session=one, tick=10)["session"] for one in forked]
        client.call("session.delete", session=forked[1])
        client.call("group.delete", group=made["group"])
    daemon.stop()
    with start_daemon().connect() as client:
        assert client.call("user.get")["usage"]["sessions"] == len(forks)
        assert [client.field(fork, "hash", tick=5) for fork in forks] == expected
        for fork in forks:
            client.call("session.delete", session=fork)
        usage = client.call("user.get")["usage"]
        assert (usage["sessions"], usage["disk_bytes"]) == (0, 0)


def test_a_stored_group_from_recordings_carries_on_after_a_restart(start_daemon):
    daemon = start_daemon()
    with daemon.connect() as client:
        sessions = [client.create("maze", controller="hebb", seed=seed) for seed in range(3)]
        recordings = []
        for ticks, session in enumerate(sessions, 5):
            client.call("session.step", session=session, ticks=ticks)
            exported = client.call("session.export", session=session, **{"from": 2})
            recordings.append(exported["recording"])
        del recordings[2]["map"]
        group = client.call("group.create", world="maze", count=3, recordings=recordings)["group"]
    daemon.stop()
    with start_daemon().connect() as client:
        fields = ["hash", "modulation", "pose"]
        step = client.call("group.step", group=group, ticks=200, fields=fields, pack_fields=True)
        alone = [
            client.call("session.step", session=session, ticks=200, fields=fields)
            for session in sessions
        ]
    for name in "hash", "pose":
        assert step[name] == [each[name] for each in alone]
    packed = np.array([each["modulation"] for each in alone], "<f4").tobytes()
    assert base64.b64decode(step["modulation"]) == packed


def test_recordings_of_one_rule_may_differ_in_their_parameters(client):
    rule = {"source": RULE}
    sessions = [client.create(controller=rule, params={"rate": rate}) for rate in (0.01, 0.02)]
    sessions.append(client.create(controller={"source": RULE.replace("tanh", "sin")}))
    recordings = [client.call("session.export", session=each)["recording"] for each in sessions]
    group = client.call("group.create", world="maze", count=2, recordings=recordings[:2])["group"]
    together = client.call("group.step", group=group, ticks=50, fields=["hash"])
    for session in sessions[:2]:
        client.call("session.step", session=session, ticks=50)
    assert together["hash"] == hashes(client, sessions[:2])
    refusal = client.refusal("group.create", world="maze", count=2, recordings=recordings[1:])
    assert "differs from the first in its controller" in refusal.message


def test_the_longest_name_of_a_class_is_stored_whole(start_daemon):
    name = "Drift".ljust(63, "t")
    daemon = start_daemon()
    with daemon.connect() as client:
        rule = {"source": RULE.replace("Drift", name)}
        made = make(client, count=1, controller=rule, temporary=False)
    daemon.stop()
    with start_daemon().connect() as client:
        assert client.call("group.get", group=made["group"])["controller"] == name
        assert client.call("session.get", session=made["sessions"][0])["controller"] == name
