"""What one member holds or uses never costs another their calls, their history or their time."""

import json
from contextlib import ExitStack

import pytest
from daemon import RpcError, eventually
from lab import ENDLESS, ROOM, enrol
from wire import PING, PONG, UPGRADE, Raw, call, frame, head, post

MIB = 1 << 20
# About 4 MB as a reply, which is more than a socket takes at once.
LARGE_MAP = ROOM | {"walls": [[1000.125 + i, 1000.5, 1000.125 + i, 1001.5] for i in range(130_000)]}
GET_MAP = call("map.get", name="large")
# Each session of it takes about 400 KB.
LARGE_BRAIN = {"features": 1000, "buffer_size": 1000}


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def connect(daemon, stack, token=None):
    """A bare connection, or with a token a WebSocket."""
    raw = stack.enter_context(Raw(("127.0.0.1", int(daemon.address.split(":")[1]))))
    if token:
        raw.send(head("GET", "/rpc", UPGRADE | bearer(token)))
        assert raw.response()[0] == 101
    return raw


def with_map(daemon, name, **quotas):
    token = enrol(daemon, name, **quotas)
    with daemon.connect(token) as client:
        client.call("map.put", name="large", map=LARGE_MAP)
    return token


def ask_without_reading(daemon, stack, token, count):
    """Returns the connections, and the bytes of each one's reply."""
    raws, lengths = [connect(daemon, stack) for _ in range(count)], []
    for raw in raws:
        raw.send(post(GET_MAP, bearer(token)))
    for raw in raws:
        lengths.append(int(raw.response(has_body=False)[1]["Content-Length"]))
    return raws, lengths


def memory_of(daemon, name):
    with daemon.connect() as owner:
        return owner.call("user.get", name=name)["usage"]["memory_bytes"]


@pytest.mark.optimised_only
def test_unread_replies_cost_only_their_user_and_end_with_the_token(start_daemon):
    daemon = start_daemon()
    hoarder, other = with_map(daemon, "hoarder"), with_map(daemon, "other")
    with ExitStack() as stack:
        raws, lengths = ask_without_reading(daemon, stack, hoarder, 90)
        held = sum(length for length in lengths if length > MIB)
        assert 200 * MIB < held <= 256 * MIB and held <= memory_of(daemon, "hoarder")
        refused = lengths.index(min(lengths))
        error = json.loads(raws[refused].input.read(lengths[refused]))["error"]
        assert error["data"]["kind"] == "limit" and "unread replies" in error["message"]

        slow_reader = connect(daemon, stack, other)
        slow_reader.send(frame(GET_MAP) * 3 + frame(call("user.get")))
        slow_reader.input.peek(1)
        assert all("result" in slow_reader.message() for _ in range(4))

        with daemon.connect() as owner:
            owner.call("user.revoke", name="hoarder")
        eventually(lambda: memory_of(daemon, "hoarder") == 0)


def test_unread_replies_count_against_the_memory_quota(start_daemon):
    daemon = start_daemon()
    token = with_map(daemon, "ann", memory_bytes=20 * MIB)
    with ExitStack() as stack:
        _, lengths = ask_without_reading(daemon, stack, token, 10)
        assert 4 * MIB < sum(lengths) <= 20 * MIB
    eventually(lambda: memory_of(daemon, "ann") == 0)


@pytest.mark.optimised_only
def test_stalled_uploads_cost_only_their_user(start_daemon):
    daemon = start_daemon()
    hoarder, other = enrol(daemon, "hoarder"), enrol(daemon, "other")
    large = json.dumps(call("user.get")).encode() + b" " * MIB
    with ExitStack() as stack:
        for _ in range(8):
            raw = connect(daemon, stack, hoarder)
            raw.send(frame(bytes(32 * MIB), final=False) + frame(b"", PING))
            assert raw.frame()[0] == PONG
        assert memory_of(daemon, "hoarder") == 256 * MIB
        for token, status in [(hoarder, 503), (other, 200)]:
            raw = connect(daemon, stack)
            raw.send(post(large, bearer(token)))
            assert raw.response()[0] == status


def test_subscriptions_count_but_a_few_are_always_allowed(daemon):
    with daemon.connect(enrol(daemon, "viewer")) as viewer, daemon.connect() as owner:
        sessions = viewer.call("group.create", world="arena", count=17)["sessions"]
        before = memory_of(daemon, "viewer")
        viewer.call("session.subscribe", session=sessions[0])
        assert memory_of(daemon, "viewer") > before
        for session in sessions[1:]:
            viewer.call("session.run", session=session, rate=1)  # so that it stays in memory
        owner.call("user.set", name="viewer", quotas={"memory_bytes": 1})
        for session in sessions[1:-1]:
            viewer.call("session.subscribe", session=session)
        assert "quota" in viewer.refusal("session.subscribe", session=sessions[-1]).message


def fill_memory(client):
    """Returns the refusal that it ends with."""
    with pytest.raises(RpcError) as refusal:
        for _ in range(10000):
            client.create("maze", params=LARGE_BRAIN, temporary=True)
    return refusal.value


def walk(client, session):
    """Far enough for many checkpoints, each of which is a chance to forget."""
    return client.call("session.step", session=session, action=1, ticks=500_000)["tick"]


def ticks_traced(client, session, **params):
    trace = client.call("session.trace", session=session, fields=["pose"], every=100_000, **params)
    return trace["tick"]


@pytest.mark.parametrize("role", ["member", "admin"])
def test_whoever_fills_the_daemon_s_memory_is_the_one_who_does_without(start_daemon, role):
    daemon = start_daemon("--session-memory", 32)
    with (
        daemon.connect(enrol(daemon, "modest")) as modest,
        daemon.connect(enrol(daemon, "greedy", role)) as greedy,
    ):
        kept, cut = (each.create("maze", temporary=True, **ENDLESS) for each in (modest, greedy))
        assert "32 MiB" in fill_memory(greedy).message
        end = walk(modest, kept)
        assert modest.call("session.get", session=kept)["first_tick"] == 0
        if role == "member":  # an admin may take the last byte
            assert ticks_traced(modest, kept) == list(range(0, end + 1, 100_000))
            modest.create("maze", params=LARGE_BRAIN)

            walk(greedy, cut)
            assert greedy.call("session.get", session=cut)["first_tick"] > 0


def test_a_past_that_was_forgotten_for_want_of_memory_is_not_given_as_whole(daemon):
    with daemon.connect(enrol(daemon, "forgetful", memory_bytes=8 * MIB)) as client:
        session = client.create("maze", temporary=True, **ENDLESS)
        fill_memory(client)
        walk(client, session)
        first = client.call("session.get", session=session)["first_tick"]
        for method, more in [("session.trace", {"fields": ["pose"]}), ("session.export", {})]:
            refusal = client.refusal(method, session=session, **more)
            assert refusal.kind == "limit" and f"before {first}" in refusal.message
        for row in client.call("session.list")["sessions"]:
            if row["session"] != session:
                client.call("session.delete", session=row["session"])
        assert ticks_traced(client, session, **{"from": first})[0] == first
        assert f"before {first}" in client.refusal("session.fork", session=session).message
        client.call("session.fork", session=session, tick=first)
        fork = client.call("session.fork", session=session, temporary=True)["session"]
        assert f"before {first}" in client.refusal("session.export", session=fork).message
        for _ in range(2):
            client.call("session.reset", session=session)
        client.call("session.export", session=session)


def test_a_run_that_a_quota_paused_says_why_until_it_moves(start_daemon):
    daemon = start_daemon()
    token = enrol(daemon, "ann", disk_bytes=12000)
    with daemon.connect(token) as ann:
        session = ann.create("maze", **ENDLESS)
        ann.call("session.run", session=session, action=1, until=10)
        eventually(lambda: not ann.call("session.get", session=session)["running"])
        assert ann.call("session.get", session=session)["paused_by"] is None
        ann.call("session.run", session=session, action=1)
        why = eventually(lambda: ann.call("session.get", session=session)["paused_by"])
        assert "quota" in why and "on disk" in why
    daemon.stop()
    with start_daemon().connect() as owner:
        assert owner.call("session.get", session=session)["paused_by"] == why
        owner.call("user.set", name="ann", quotas={"disk_bytes": 1 << 30})
        owner.call("session.step", session=session, action=1)
        assert owner.call("session.get", session=session)["paused_by"] is None
