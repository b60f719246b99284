"""A seeded property: whatever a crowd of connections sees of a session, a plain run went through.

The seed fixes what each connection asks for. How their calls interleave is up to the daemon.
CROWDS=100 tries that many seeds.
"""

import json
import os
import random
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

import pytest
from daemon import RpcError, hebbd
from lab import ENDLESS, enrol

pytestmark = pytest.mark.threads

# Each with a count of ticks that takes several slices.
ROBOTS = [
    ({"controller": "hebb", "params": {"train_ticks": 10**9}}, 15000),
    (ENDLESS, 15000),
    ({"controller": "raahn", "params": {"train_ticks": 10**9}}, 3000),
]
CROWDS = int(os.environ.get("CROWDS", "0"))
SEEDS = range(CROWDS) or [
    0,
    1,
    *(pytest.param(seed, marks=pytest.mark.optimised_only) for seed in range(2, 6)),
]


def write(client, session, dice, robot, sets):
    """Returns the calls, each after the tick that it led to. At a tick, a set follows the move."""
    spec, longest = robot
    calls = []
    for _ in range(12):
        kind = dice.choice(["step"] * 6 + ["reset"] + ["set"] * 3 * sets)
        params = {
            "step": {"ticks": dice.choice([1, dice.randrange(1, longest)])},
            "reset": {"keep_weights": dice.random() < 0.5},
            "set": {"params": {"robot_speed": dice.uniform(4, 5)}},
        }[kind]
        if kind == "step" and spec["controller"] == "client":
            params["action"] = dice.uniform(-1, 1)
        calls.append((kind, params, client.send(f"session.{kind}", session=session, **params)))
        if dice.random() < 0.5:
            client.call("session.get", session=session)
    return [(client.result(call)["tick"], kind, params) for kind, params, call in calls]


def hashes_in(client, session, dice):
    """Some (tick, hash) of a session, by one of the ways to read them."""
    facts = client.call("session.get", session=session)
    first, last = sorted(dice.randint(facts["first_tick"], facts["tick"]) for _ in range(2))
    way = dice.choice(["present", "past", "trace", "export"])
    if way == "trace":
        every = (last - first) // 3 + 1
        params = {"from": first, "every": every, "to": last, "events": dice.random() < 0.5}
        page = client.call("session.trace", session=session, fields="hash", **params)
        return list(zip(page["tick"], page["hash"], strict=True))
    if way == "export":
        start = {"from": max(first, facts["tick"] - 50)}
        rows = client.call("session.export", session=session, **start)["recording"]["hashes"]
        return [(row["tick"], row["hash"]) for row in (rows[0], dice.choice(rows), rows[-1])]
    tick = {"tick": last} if way == "past" else {}
    row = client.call("session.observe", session=session, fields="hash", **tick)
    return [(row["tick"], row["hash"])]


def read(client, session, dice, may_fork, is_temporary):
    """Returns the (tick, hash) that it saw, and its stored forks."""
    seen, forks = [], []
    client.call("session.subscribe", session=session, fields=["hash"], max_hz=500)
    for _ in range(12):
        try:
            seen += hashes_in(client, session, dice)
            if may_fork:
                facts = client.call("session.get", session=session)
                tick = dice.choice([{}, {"tick": dice.randint(facts["first_tick"], facts["tick"])}])
                temporary = dice.random() < 0.5
                fork = client.call("session.fork", session=session, temporary=temporary, **tick)
                forks += [] if temporary else [fork["session"]]
                seen += hashes_in(client, fork["session"], dice)
        except RpcError as error:  # the tick has been forgotten since it was chosen
            assert is_temporary and "the session's past runs from" in error.message
    frames = [note["params"] for note in client.notifications if note["method"] == "session.frame"]
    assert [frame["tick"] for frame in frames] == sorted(frame["tick"] for frame in frames)
    return seen + [(frame["tick"], frame["hash"]) for frame in frames], forks


def plain_run(client, spec, calls, ticks):
    """The hashes at each of these ticks, before and after each set that was made there."""
    session = client.create(**spec, temporary=True)
    passed, now = defaultdict(list, {0: [client.field(session, "hash")]}), 0
    for end, kind, params in sorted(calls, key=lambda call: (call[0], call[1] == "set")):
        stops = sorted(tick for tick in ticks if now < tick < end) if kind == "step" else []
        for stop in [*stops, end]:
            part = {"ticks": stop - now} if kind == "step" else {}
            fields = {} if kind == "set" else {"fields": "hash"}
            reply = client.call(f"session.{kind}", session=session, **params | part | fields)
            assert reply["tick"] == stop
            passed[stop].append(reply["hash"])
            now = stop
    return passed


@pytest.mark.parametrize("seed", SEEDS)
def test_every_reply_has_a_hash_of_the_plain_run(start_daemon, seed):
    robot, temporary = ROBOTS[seed % 3], seed % 2 == 1
    spec, dice = robot[0] | {"seed": seed}, [random.Random(f"{seed} {i}") for i in range(6)]
    daemon = start_daemon("--idle-seconds", 0, "--threads", 3)
    owner = daemon.connect()
    session = owner.create(**spec, temporary=temporary)
    owner.call("share.set", session=session, all=True)
    link = owner.call("share.link", session=session)["token"]
    crowd = [daemon.connect(token) for token in (..., ..., ..., enrol(daemon, "other"), link)]
    with ThreadPoolExecutor(len(crowd)) as pool:
        writers = [pool.submit(write, crowd[i], session, dice[i], robot, i) for i in (0, 1)]
        readers = [
            pool.submit(read, crowd[i], session, dice[i], i < 4, temporary) for i in (2, 3, 4)
        ]
    calls = [call for writer in writers for call in writer.result()]
    seen = [pair for reader in readers for pair in reader.result()[0]]
    owner.call("session.delete", session=session)

    (daemon.kill if seed % 4 > 1 else daemon.stop)()
    for client in [owner, *crowd]:
        client.socket.close()
    with start_daemon().connect() as client:
        forks = [fork for reader in readers for fork in reader.result()[1]]
        seen += [pair for fork in forks for pair in hashes_in(client, fork, dice[5])]
        passed = plain_run(client, spec, calls, {tick for tick, _ in seen})
        assert [(tick, hash) for tick, hash in seen if hash not in passed[tick]] == []
        recording = json.dumps(client.call("session.export", session=forks[-1])["recording"])
        assert client.field(forks[-1], "hash") in hebbd("verify", "-", input=recording).stdout


@pytest.mark.parametrize("temporary", [False, True])
def test_a_line_of_changed_forks_replays_after_a_kill(start_daemon, temporary):
    """Each goes on from the time limit of the last, with another controller."""
    daemon = start_daemon()
    with daemon.connect() as client:
        params = {"train_ticks": 20, "eval_ticks": 5, "on_contact": "slide"}
        line = [client.create(params=params, temporary=temporary, seed=1)]
        for more, controller in enumerate(["hebb", "raahn_trace", "hebb"], 1):
            assert client.call("session.step", session=line[-1], ticks=100)["truncated"]
            change = {"controller": controller, "params": {"eval_ticks": 5 + 10 * more}}
            change["temporary"] = temporary and more < 3
            line.append(client.call("session.fork", session=line[-1], **change)["session"])
        last = line.pop()
        assert client.call("session.step", session=last, ticks=100)["tick"] == 55
        expected = client.call("session.trace", session=last, fields=["hash", "features"])
        client.call("session.save", session=last)
        for session in line:
            client.call("session.delete", session=session)
        daemon.kill()
    learned = [tick for tick, row in enumerate(expected["features"]) if row is not None]
    assert learned == [*range(25), *range(35, 45)]
    with start_daemon().connect() as client:
        recording = client.call("session.export", session=last)["recording"]
        assert expected["hash"][-1] in hebbd("verify", "-", input=json.dumps(recording)).stdout
        for session in (last, client.call("session.create", recording=recording)["session"]):
            trace = client.call("session.trace", session=session, fields=["hash", "features"])
            assert trace == expected
