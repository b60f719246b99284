"""Several connections on one session: readers and the one who steps do not wait for each other."""

import random
import signal

import pytest
from daemon import RpcError, eventually
from lab import enrol

pytestmark = pytest.mark.threads

ENDLESS = {"controller": "hebb", "params": {"train_ticks": 10**9}, "seed": 1}
# Each row of its hashes covers megabytes, so a page of them is a second of work.
SLOW_TO_TRACE = {"params": {"buffer_size": 50000, "batch_interval": 10**9}, "seed": 1}


def has_reply(client, call):
    client.call("rpc.discover")
    return call in client.replies


@pytest.mark.parametrize("temporary", [False, True])
def test_all_reads_go_on_during_anothers_step(daemon, client, temporary):
    session = client.create(**ENDLESS, temporary=temporary)
    with daemon.connect() as stepper:
        step = stepper.send("session.step", session=session, ticks=10**9)
        after = stepper.send("session.observe", session=session)
        client.call("session.subscribe", session=session, fields=["hash", "scene"], max_hz=1000)
        frames = []
        while len(frames) < 3:
            method, params = client.notification()
            frames += [params] if method == "session.frame" and params["tick"] else []
        client.call("session.unsubscribe", session=session)
        assert frames[0]["tick"] < frames[2]["tick"]
        frame = frames[1]
        assert client.field(session, "hash", tick=frame["tick"]) == frame["hash"]
        fork = client.call("session.fork", session=session)
        assert client.call("session.get", session=session)["tick"] >= fork["tick"]
        forked = client.call("session.observe", session=fork["session"], fields="hash")
        assert client.field(session, "hash", tick=forked["tick"]) == forked["hash"]
        assert not has_reply(stepper, step) and not has_reply(stepper, after)
    client.call("session.delete", session=session)


def test_changes_wait_for_anothers_step(daemon, client):
    session = client.create(**ENDLESS)
    with daemon.connect() as stepper:
        step = stepper.send("session.step", session=session, ticks=200000)
        stepper.call("rpc.discover")
        assert client.call("session.reset", session=session)["tick"] == 200001
        assert stepper.result(step)["tick"] == 200000


def test_a_trace_holds_up_neither_a_step_nor_a_deletion(daemon, client):
    session = client.create(**SLOW_TO_TRACE)
    client.call("session.step", session=session, ticks=20000)
    with daemon.connect(client.call("share.link", session=session)["token"]) as guest:
        trace = guest.send("session.trace", session=session, fields="hash")
        guest.call("rpc.discover")
        assert client.call("session.step", session=session)["tick"] == 20001
        assert not has_reply(guest, trace)
        client.call("session.delete", session=session)
        with pytest.raises(RpcError, match="not_found"):
            guest.result(trace)


@pytest.mark.optimised_only
def test_a_page_of_costly_rows_ends_early(client):
    session = client.create(**SLOW_TO_TRACE)
    client.call("session.step", session=session, ticks=20000)
    page = client.call("session.trace", session=session, fields="hash")
    assert 0 < page["next"] == len(page["hash"]) < 20000
    assert client.field(session, "hash", tick=page["next"] - 1) == page["hash"][-1]


def start_reading(reader, session):
    """A trace that takes many times as long as the step that made its ticks."""
    trace = reader.send("session.trace", session=session, fields="hash")
    reader.call("rpc.discover")
    return trace


def test_every_kind_of_deletion_ends_anothers_trace(daemon, client):
    with daemon.connect(enrol(daemon, "leaver")) as leaver, daemon.connect() as reader:
        group = leaver.call("group.create", world="maze", **SLOW_TO_TRACE, count=1)
        for session, (method, params) in [
            (group["sessions"][0], ("group.delete", {"group": group["group"]})),
            (leaver.create(**SLOW_TO_TRACE), ("user.remove", {"name": "leaver", "work": "delete"})),
        ]:
            client.call("session.step", session=session, ticks=5000)
            trace = start_reading(reader, session)
            client.call(method, **params)
            with pytest.raises(RpcError, match="being deleted"):
                reader.result(trace)


def test_a_groups_deletion_ends_a_members_step_whose_caller_has_gone(daemon, client):
    group = client.call("group.create", world="maze", **ENDLESS, count=2)
    with daemon.connect() as passing:
        passing.send("session.step", session=group["sessions"][1], ticks=10**9)
        eventually(lambda: client.field(group["sessions"][1], "tick"))
    client.call("group.delete", group=group["group"])
    assert client.refusal("session.get", session=group["sessions"][1]).kind == "not_found"


def test_a_groups_deletion_waits_for_its_own_callers_trace(client):
    group = client.call("group.create", world="maze", **SLOW_TO_TRACE, count=1)
    client.call("session.step", session=group["sessions"][0], ticks=100)
    trace = client.send("session.trace", session=group["sessions"][0], fields="hash")
    client.call("group.delete", group=group["group"])
    assert len(client.result(trace)["hash"]) == 101


def test_a_deletion_that_is_refused_ends_no_trace(start_daemon):
    daemon = start_daemon()
    with daemon.connect() as client:
        sessions = [client.create(**SLOW_TO_TRACE) for _ in range(4)]
        for session in sessions:
            client.call("session.step", session=session, ticks=50)
    token = enrol(daemon, "stranger")
    daemon.stop()
    daemon = start_daemon("--threads", 1)  # so both calls come before the session is in memory
    with daemon.connect() as client, daemon.connect(token) as stranger:
        busy = client.create(params={"features": 1000}, temporary=True)
        client.call("session.step", session=busy, ticks=799)
        client.send("session.step", session=busy)  # it trains, which no slice can interrupt
        traces = [client.send("session.trace", session=one, fields="hash") for one in sessions]
        client.call("group.list")
        deletions = [stranger.send("session.delete", session=one) for one in sessions]
        for trace, deletion in zip(traces, deletions, strict=True):
            assert len(client.result(trace)["hash"]) == 51
            with pytest.raises(RpcError, match="there is no session"):
                stranger.result(deletion)


@pytest.mark.optimised_only
def test_a_shutdown_leaves_no_short_step_half_done(start_daemon):
    daemon = start_daemon()
    with daemon.connect() as client:
        session = client.create(**ENDLESS)
        steps = [client.send("session.step", session=session, ticks=10**6) for _ in range(200)]
        client.call("rpc.discover")
        daemon.process.send_signal(signal.SIGTERM)
        while len(client.replies) < len(steps):
            client.receive()
    reached = max(reply["result"]["tick"] for reply in client.replies.values() if "result" in reply)
    assert daemon.process.wait() == 0
    with start_daemon().connect() as client:
        assert client.field(session, "tick") == reached < len(steps) * 10**6


def memory_used(client):
    return client.call("user.get")["usage"]["memory_bytes"]


def test_a_trace_keeps_none_of_what_a_temporary_session_does_meanwhile(daemon):
    token = enrol(daemon, "resetter")
    with daemon.connect(token) as client, daemon.connect() as reader:
        session = client.create(**SLOW_TO_TRACE, temporary=True)
        client.call("session.step", session=session, ticks=20000)
        trace = start_reading(reader, session)
        used = []
        for _ in range(10):
            client.call("session.reset", session=session)
            used.append(memory_used(client))
        assert not has_reply(reader, trace)
        assert used[-1] == used[3]


@pytest.mark.optimised_only
def test_forks_of_a_temporary_session_share_its_past_and_others_pay_for_theirs(daemon, client):
    with daemon.connect(enrol(daemon, "forker")) as forker:
        spec = {"params": {"train_ticks": 10**9}, "temporary": True}
        forker.call("session.delete", session=forker.create(**spec))
        of_model, session = memory_used(forker), forker.create(**spec)
        forker.call("session.step", session=session, ticks=60000)
        expected = forker.field(session, "hash", tick=100)
        before = memory_used(forker)
        own = forker.call("session.fork", session=session, temporary=True)["session"]
        shared, theirs = memory_used(forker) - before, memory_used(client)
        other = client.call("session.fork", session=session, temporary=True)["session"]
        assert memory_used(client) - theirs > 1.5 * shared
        forker.call("session.delete", session=session)
        assert forker.field(own, "hash", tick=100) == expected
        forker.call("session.delete", session=own)
        assert client.field(other, "hash", tick=100) == expected
        assert memory_used(forker) == of_model


def test_a_temporary_past_is_kept_for_as_long_as_it_is_read(daemon, client):
    session = client.create(temporary=True, seed=1)
    client.call("session.step", session=session, ticks=3000)
    client.call("session.reset", session=session)
    client.call("session.step", session=session, ticks=10)
    expected = client.call("session.trace", session=session, fields="hash")
    with daemon.connect() as reader:
        trace = reader.send("session.trace", session=session, fields="hash")
        reader.call("rpc.discover")
        for _ in range(3):
            client.call("session.reset", session=session)
        assert client.call("session.get", session=session)["first_tick"] > 3011
        assert reader.result(trace) == expected


def test_a_reply_in_the_making_counts_against_its_callers_memory(daemon, client):
    session = client.create(**ENDLESS)
    client.call("session.step", session=session, ticks=50000)
    with daemon.connect(enrol(daemon, "short of memory", memory_bytes=2 << 20)) as reader:
        client.call("share.set", session=session, all=True)
        refusal = reader.refusal("session.trace", session=session, fields="observation")
        assert "quota is 2 MiB of memory" in refusal.message
        assert reader.call("session.trace", session=session, fields="observation", to=100)


@pytest.mark.parametrize("temporary", [False, True])
def test_whatever_a_reader_sees_among_changes_is_a_state_that_was_passed(daemon, client, temporary):
    dice = random.Random(temporary)
    session = client.create(**ENDLESS, temporary=temporary)
    client.call("share.set", session=session, all=True)
    passed = {client.field(session, "hash")}
    with daemon.connect(enrol(daemon, f"reader {temporary}")) as other, daemon.connect() as same:
        for _ in range(40):
            reader = dice.choice([other, same])
            fork = reader.send("session.fork", session=session, temporary=dice.random() < 0.5)
            changes = [
                client.send("session.set", session=session, params={"robot_speed": speed})
                for speed in (dice.uniform(4, 5) for _ in range(dice.randrange(4)))
            ]
            changes.append(client.send("session.step", session=session, fields="hash"))
            export = reader.send("session.export", session=session)
            passed |= {client.result(change)["hash"] for change in changes}
            forked = reader.result(fork)["session"]
            assert reader.field(forked, "hash") in passed
            assert reader.result(export)["recording"]["hashes"][-1]["hash"] in passed
            last = reader.call("session.export", session=forked)["recording"]["hashes"][-1]
            assert last["hash"] == reader.field(forked, "hash")
