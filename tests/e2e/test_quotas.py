"""Each quota stops its user with a clear refusal, leaves others alone, and is given back."""

import random
import sqlite3
import time
from contextlib import ExitStack
from contextlib import closing as closed

import pytest
from daemon import RpcError, eventually
from lab import ENDLESS, ROOM, SMALL_SPEC, closing, enrol, make, numbers, post

MIB = 1 << 20


@pytest.fixture
def member(daemon):
    """Connects a new member with these quotas."""
    with ExitStack() as stack:

        def connect(**quotas):
            name = f"member {next(numbers)}"
            token = enrol(daemon, name, **quotas)
            client = stack.enter_context(daemon.connect(token))
            client.name, client.token = name, token
            return client

        yield connect


def used(client, quota):
    return client.call("user.get")["usage"][quota]


def refused(client, quota, method, /, **params):
    error = client.refusal(method, **params)
    return error.kind == "limit" and "quota" in error.message and quota in error.message


def test_sessions_of_every_kind_count(member):
    client = member(sessions=4)
    first = client.create("arena")
    client.create("arena", temporary=True)
    assert refused(client, "4 sessions", "group.create", world="arena", count=3)
    assert used(client, "sessions") == 2
    make(client, "group")
    assert refused(client, "4 sessions", "session.create", world="arena", temporary=True)
    assert refused(client, "4 sessions", "session.fork", session=first)
    member().create("arena")
    client.call("session.delete", session=first)
    client.create("arena")


def test_groups_and_experiments(member):
    client = member(groups=1, experiments=1)
    group, experiment = make(client, "group"), make(client, "experiment")
    assert refused(client, "1 groups", "group.create", world="arena", count=2)
    assert refused(client, "1 experiments", "experiment.start", spec=SMALL_SPEC)
    assert used(client, "sessions") == 2
    client.call("group.delete", **group)
    client.call("experiment.delete", **experiment)
    make(client, "group"), make(client, "experiment")


def test_running_sessions(member):
    client = member(running=1)
    first, second = (client.create("maze", **ENDLESS) for _ in range(2))
    for rate in (10, 20):
        client.call("session.run", session=first, rate=rate)
    assert refused(client, "1 sessions running", "session.run", session=second)
    client.call("session.pause", session=first)
    client.call("session.run", session=second, until=5)
    eventually(lambda: used(client, "running") == 0)


def test_connections_and_guests_count_apart(daemon, member):
    client = member(connections=1)
    status, reply = post(daemon, client.token, "server.info")
    assert (status, reply["error"]["data"]["kind"]) == (503, "limit")
    with daemon.connect(client.token) as extra:
        code, reason = closing(extra)
        assert code == 1013 and "quota of 1 connections" in reason
    with daemon.connect(None) as extra:
        assert refused(extra, "1 connections", "auth.login", token=client.token)
    thing = make(client, "session")
    with daemon.connect(client.call("share.link", **thing)["token"]) as guest:
        guest.call("session.get", **thing)
        assert used(client, "connections") == 1


@pytest.mark.threads
def test_calls_count_even_after_their_connection_has_gone(daemon, client, member):
    busy = member(calls=3)
    session = busy.create("maze", **ENDLESS, temporary=True)
    with daemon.connect(busy.token) as passing:
        for _ in range(3):
            passing.send("session.step", session=session, action=1, ticks=10**8)
        assert refused(passing, "3 calls", "server.info")
    assert refused(busy, "3 calls", "server.info")
    client.call("user.remove", name=busy.name, work="delete")


def test_memory_holds_temporary_sessions_and_stored_ones_give_way(member):
    client = member(memory_bytes=2 * MIB)
    sessions = []
    with pytest.raises(RpcError, match="quota is 2 MiB of memory"):
        for _ in range(1000):
            sessions.append(client.create("maze", temporary=True))
    assert used(client, "memory_bytes") < 3 * MIB
    member().create("maze", temporary=True)
    for session in sessions:
        client.call("session.delete", session=session)
    stored = [client.create("maze") for _ in range(2 * len(sessions))]
    for session in stored:
        client.call("session.observe", session=session)


@pytest.mark.optimised_only
def test_a_long_step_of_a_stored_group_keeps_to_the_memory_quota(member):
    client = member(memory_bytes=2 * MIB)
    params = {"train_ticks": 10**9}
    made = client.call("group.create", world="maze", count=2, params=params, seed=1)
    step, most = client.send("group.step", group=made["group"], ticks=1_500_000), 0
    while step not in client.replies:
        most = max(most, used(client, "memory_bytes"))
        time.sleep(0.02)
    assert client.result(step) and most < 2.5 * MIB
    alone = member()
    twin = alone.create("maze", params=params, seed=1)
    alone.call("session.step", session=twin, ticks=1_400_000)
    assert client.field(made["sessions"][0], "hash", tick=1_400_000) == alone.field(twin, "hash")


@pytest.mark.optimised_only
def test_a_long_step_of_a_stored_group_keeps_to_the_disk_quota(member):
    client = member(disk_bytes=100_000)
    made = client.call("group.create", world="maze", count=2, params={"train_ticks": 10**9}, seed=1)
    client.call("group.step", group=made["group"], ticks=600_000)
    client.call("session.save", session=made["sessions"][0])
    assert used(client, "disk_bytes") < 100_000


def test_a_group_can_be_deleted_when_the_daemons_memory_is_full(start_daemon):
    with start_daemon("--session-memory", 8).connect() as client:
        small = {"world": "arena", "controller": "random", "temporary": True}
        group = client.call("group.create", **small, count=500)["group"]
        with pytest.raises(RpcError, match="8 MiB of memory"):
            while True:
                client.call("group.create", **small, count=50)
        client.call("group.delete", group=group)


@pytest.mark.threads
def test_deletions_that_wait_count_against_the_memory_quota(client, member):
    busy = member(memory_bytes=4 * MIB)
    made = busy.call("group.create", world="maze", count=100, **ENDLESS, temporary=True)
    busy.send("session.step", session=made["sessions"][0], action=1, ticks=10**8)
    for _ in range(100):
        last = busy.send("group.delete", group=made["group"])
    used(busy, "memory_bytes")
    assert "quota is 4 MiB" in busy.replies[last]["error"]["message"]
    client.call("user.remove", name=busy.name, work="delete")


def test_each_distinct_model_counts_as_memory(member):
    client = member(memory_bytes=4 * MIB)
    with pytest.raises(RpcError, match="MiB of memory"):
        for seed in range(1000):
            params = {"track_seed": seed}
            client.create(
                "maze", controller="client", map="generated", params=params, temporary=True
            )


@pytest.mark.threads
def test_a_full_disk_quota_stops_growth_but_not_reading_or_deleting(member):
    client = member(disk_bytes=12000)
    running, stepped = (client.create("maze", **ENDLESS) for _ in range(2))
    client.call("session.run", session=running, action=1)
    assert refused(client, "on disk", "session.step", session=stepped, action=1, ticks=10**8)
    eventually(lambda: not client.call("session.get", session=running)["running"])
    assert refused(client, "on disk", "session.run", session=running)
    assert refused(client, "on disk", "session.create", world="arena")
    assert refused(client, "on disk", "map.put", name="room", map=ROOM)
    assert refused(client, "on disk", "experiment.start", spec=SMALL_SPEC)
    client.call("session.observe", session=stepped, tick=5)
    client.call("session.step", session=client.create("arena", temporary=True))
    for session in (running, stepped):
        client.call("session.delete", session=session)
    client.create("arena")


def test_an_experiment_stops_when_it_fills_the_disk_quota(member):
    client = member(disk_bytes=20000)
    started = client.call("experiment.start", spec=SMALL_SPEC, trials=10**7)
    named = {"experiment": started["experiment"]}
    error = eventually(lambda: client.call("experiment.status", **named)["error"])
    assert "quota" in error
    client.call("experiment.delete", **named)
    assert used(client, "disk_bytes") == 0


def stored_bytes(data):
    """Counted afresh from the rows."""
    with closed(sqlite3.connect(data / "hebbd.sqlite")) as store:
        return store.execute(
            "SELECT (SELECT total(64 + length(spec) + length(state)) FROM checkpoints)"
            " + (SELECT total(64 + length(bytes)) FROM commands)"
            " + (SELECT total(length(json)) FROM documents)"
            " + (SELECT total(length(last_reply)) FROM groups)"
        ).fetchone()[0]


def test_usage_agrees_with_the_store_and_returns_to_nothing(start_daemon):
    daemon = start_daemon("--quota-sessions", 50, "--idle-seconds", 0)
    token = enrol(daemon, "alice")
    dice = random.Random(9)
    with daemon.connect(token) as alice:
        sessions = [alice.create("maze")]
        for _ in range(20):
            session = dice.choice(sessions)
            alice.call("session.reset", session=session)
            alice.call("session.step", session=session, ticks=dice.randrange(1, 900))
            if dice.random() < 0.6:
                sessions.append(alice.call("session.fork", session=session, tick=1)["session"])
            elif len(sessions) > 1:
                alice.call("session.delete", session=session)
                sessions.remove(session)
        group, room = make(alice, "group"), make(alice, "map")
        alice.call("group.step", **group)
    daemon.stop()
    daemon = start_daemon("--quota-sessions", 50, "--idle-seconds", 0)
    with daemon.connect(token) as alice, daemon.connect() as owner:
        assert alice.call("user.get")["quotas"]["sessions"] == 50
        assert set(owner.call("user.get")["quotas"].values()) == {None}
        assert used(alice, "disk_bytes") == stored_bytes(daemon.data) > 0
        assert used(alice, "sessions") == len(sessions) + 2
        alice.call("group.delete", **group)
        alice.call("map.delete", name=room["map"])
        for row in alice.call("session.list")["sessions"]:
            alice.call("session.step", session=row["session"])
            alice.call("session.delete", session=row["session"])
    with daemon.connect() as owner:
        eventually(lambda: not any(owner.call("user.get", name="alice")["usage"].values()))
