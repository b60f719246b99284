"""Several connections on one session: readers and the one who steps do not wait for each other."""

import random

import pytest
from daemon import eventually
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
        eventually(lambda: has_reply(guest, trace))
        assert guest.replies[trace]["error"]["data"]["kind"] == "not_found"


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
