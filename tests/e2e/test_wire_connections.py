"""Clients that pause, vanish, abort, trickle, never read, or come in crowds."""

import contextlib
import json
import random
import resource
import signal
import time

import pytest
from daemon import eventually
from wire import BEARER, CLOSE, CONTINUATION, PING, PONG, UPGRADE, Wire, call, frame, head, post


def limit_files(count):
    return lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (count, count))


def is_alone(wire):
    census = wire.census()
    return (census["peers"], census["sockets"], census["sleepers"]) == (1, 1, 0)


def test_the_vanished_and_the_slow_are_dropped_but_the_paused_are_not():
    """These share one wait, with each stated time cut to a second or two."""
    with Wire(login=1, message=1, silence=2) as wire, contextlib.ExitStack() as stack:
        idle, idle_post, viewer, gone, gone_viewer, nameless, mute, trickler, slow_post, endless = (
            stack.enter_context(raw)
            for raw in (
                *(wire.websocket(), wire.raw(), wire.websocket()),
                *(wire.websocket(), wire.websocket()),
                *(wire.websocket({}), wire.raw(), wire.raw(), wire.raw(), wire.websocket()),
            )
        )
        idle_post.send(post(call("spin")))
        idle_post.response()
        viewer.send(frame(call("flood", count=100, bytes=100_000)))
        gone_viewer.send(frame(call("sleep", milliseconds=300)) + frame(call("spin")))
        gone_viewer.message()
        gone.vanish()
        gone_viewer.vanish()  # with a reply to come, which it will never acknowledge
        trickler.send(b"GET / HTTP/1.1\r\nX: ")
        slow_post.send(post(b" " * 1000)[:-900])
        endless.send(frame(b" ", final=False))
        for _ in range(8):
            time.sleep(0.1)
            nameless.send(frame(call("spin", id=...)))
            trickler.send(b"x")
            slow_post.send(b" ")
            endless.send(frame(b" ", CONTINUATION, final=False))

        assert nameless.goodbye() == (1008, "no token came in time")
        assert endless.goodbye() == (1008, "a message took too long to arrive")
        assert trickler.response()[0] == slow_post.response()[0] == 408
        assert mute.is_closed()
        for raw in (nameless, endless, trickler, slow_post):
            raw.close()
        eventually(lambda: wire.census()["sockets"] == 4)
        assert wire.census()["peers"] == 3

        idle.send(frame(call("echo", value=1)))
        idle_post.send(post(call("echo", value=1)))
        assert idle.message()["result"] == json.loads(idle_post.response()[2])["result"] == 1
        assert viewer.message()["result"]
        assert [viewer.message()["params"]["number"] for _ in range(100)] == list(range(100))


@pytest.mark.heavy
@pytest.mark.waits
def test_a_paused_client_outlasts_the_libraries_own_timeouts():
    """Left to itself, libwebsockets would ping at 300 s and hang up at 310."""
    with Wire() as wire, wire.websocket() as idle, wire.websocket() as viewer:
        viewer.send(frame(call("flood", count=100, bytes=100_000)))
        time.sleep(320)
        idle.send(frame(call("echo", value=1)))
        assert idle.message()["result"] == 1
        assert [viewer.message() for _ in range(101)][-1]["params"]["number"] == 99


@pytest.mark.threads
def test_clients_may_abort_at_any_byte():
    rng = random.Random(1)
    slow = call("sleep", milliseconds=20)
    large = call("echo", value=[0] * 8000)
    upgrade = head("GET", "/rpc", UPGRADE | BEARER)
    scripts = [
        upgrade + frame(slow) + frame([slow, slow]) + frame(b"", CLOSE),
        upgrade + frame(call("flood", count=20, bytes=50_000)) + frame(large) * 2,
        post(slow) + head("GET", "/zeros", {}) + post(large),
    ]
    with Wire() as wire:
        eventually(lambda: is_alone(wire))
        before = wire.descriptors()
        for count in range(2100):
            script = scripts[count % 3]
            raw = wire.raw()
            raw.send(script[: count // 3 if count < 1500 else rng.randrange(len(script) * 2)])
            if count % 7 == 0:
                wire.census()  # so that some get further before they go
            rng.choice([raw.close, raw.reset])()
        eventually(lambda: is_alone(wire) and wire.descriptors() <= before)


def test_a_client_that_does_not_read_is_not_read_from_and_loses_nothing():
    with Wire() as wire, wire.websocket() as raw:
        raw.send(b"".join(frame([call("spin"), call("blob", bytes=200_000)]) for _ in range(200)))
        counts = [-1]
        eventually(lambda: counts.append(wire.census()["spins"]) or counts[-1] == counts[-2])
        assert counts[-1] < 100
        assert [raw.message()[0]["result"] for _ in range(200)] == list(range(1, 201))


def test_a_viewer_is_told_when_its_backlog_has_drained():
    with Wire() as wire, wire.websocket() as raw:
        raw.send(frame(call("flood", count=3, bytes=8 << 20, paced=True)))
        assert raw.message()["result"]
        assert [raw.message()["params"]["number"] for _ in range(3)] == [0, 1, 2]


@pytest.mark.parametrize(("unread", "megabytes"), [(0, 80), (1, 8)])
def test_a_client_too_far_behind_or_behind_for_too_long_is_closed(unread, megabytes):
    with Wire(unread=unread) as wire, wire.websocket() as raw:
        raw.send(frame(call("flood", count=megabytes, bytes=1 << 20)))
        eventually(lambda: is_alone(wire))


def test_at_the_limit_newcomers_are_told_so_and_strangers_make_way():
    with Wire(preexec_fn=limit_files(128)) as wire, contextlib.ExitStack() as stack:
        room = wire.census()["client_limit"]
        strangers = [stack.enter_context(wire.raw()) for _ in range(300)]
        members = [stack.enter_context(wire.websocket()) for _ in range(room)]
        assert strangers[0].is_closed()
        status, _, body = wire.exchange(post(call("census")))
        assert status == 503 and f"limit of {room} connections" in body.decode()
        for member in members:
            member.send(frame(call("spin")))
            assert "result" in member.message()
        members[0].close()
        eventually(lambda: wire.exchange(post(call("census")))[0] == 200)


def test_it_does_not_spin_when_descriptors_run_out():
    with Wire() as wire, wire.client() as member, contextlib.ExitStack() as stack:
        limits = resource.prlimit(wire.process.pid, resource.RLIMIT_NOFILE)
        resource.prlimit(wire.process.pid, resource.RLIMIT_NOFILE, (wire.descriptors(), limits[1]))
        waiting = [stack.enter_context(wire.raw()) for _ in range(20)]
        before = wire.cpu_ticks()
        member.call("sleep", milliseconds=500)
        assert wire.cpu_ticks() - before < 5
        resource.prlimit(wire.process.pid, resource.RLIMIT_NOFILE, limits)
        waiting[-1].send(head("GET", "/healthz", {}))
        assert waiting[-1].response()[0] == 200


@pytest.mark.optimised_only
def test_ten_thousand_connections_take_little_memory():
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(hard, 20_000), hard))
    count = min(10_000, hard - 200)
    with Wire() as wire, contextlib.ExitStack() as stack:
        before = wire.megabytes()
        crowd = [stack.enter_context(wire.websocket()) for _ in range(count)]
        for raw in crowd:
            raw.send(frame(call("spin")))
        assert sorted(raw.message()["result"] for raw in crowd) == list(range(1, count + 1))
        assert (wire.megabytes() - before) * 10_000 / count < 70


@pytest.mark.optimised_only
def test_large_messages_share_one_bound():
    with Wire() as wire, contextlib.ExitStack() as stack:
        census = wire.census()
        unfinished = frame(bytes(census["message_bytes"]), final=False)
        for _ in range(census["all_messages_bytes"] // census["message_bytes"]):
            holder = stack.enter_context(wire.websocket())
            holder.send(unfinished + frame(b"", PING))
            holder.frame()
        assert wire.exchange(post(bytes(1 << 20)))[0] == 503
        assert wire.census()["peers"] == 9
        holder.close()
        eventually(lambda: wire.exchange(post(bytes(1 << 20)))[0] == 200)


def test_shutdown_lets_replies_out_and_then_says_goodbye():
    with Wire() as wire, wire.websocket() as busy, wire.raw() as poster, wire.raw() as late:
        stuck = wire.websocket()  # never reads, and never answers the goodbye
        stuck.send(frame(call("blob", bytes=8 << 20)))
        busy.send(frame(call("sleep", milliseconds=300)))
        poster.send(post(call("sleep", milliseconds=300)))
        late.send(post(b"unfinished")[:-1])
        eventually(lambda: wire.census()["peers"] == 5)
        wire.process.send_signal(signal.SIGUSR1)
        assert "result" in busy.message()
        assert poster.response()[0] == 200
        with pytest.raises(ConnectionRefusedError):
            wire.raw()
        wire.stop()
        assert busy.goodbye() == (1001, "the server is shutting down")
        status, _, body = late.response()
        assert status == 503 and b'"kind":"unavailable"' in body
        wire.process.wait(60)
        stuck.close()


@pytest.mark.optimised_only
def test_backlogs_share_one_bound():
    with Wire() as wire, contextlib.ExitStack() as stack:
        hoarders = [stack.enter_context(wire.websocket()) for _ in range(12)]
        for hoarder in hoarders:
            hoarder.send(frame(call("blob", bytes=30 << 20)))
            hoarder.input.peek(1)
        assert wire.megabytes() < 400
        assert "unread replies" in hoarders[-1].message()["error"]["message"]
        assert len(hoarders[0].message()["result"]) == 30 << 20
        hoarders[-1].send(frame(call("blob", bytes=30 << 20)))
        assert len(hoarders[-1].message()["result"]) == 30 << 20


@pytest.mark.parametrize("padding, count", [(1 << 20, 4), (0, 3000)])
def test_a_ping_is_answered_behind_calls_that_wait(padding, count):
    sleep = json.dumps(call("sleep", milliseconds=2000)).encode() + b" " * padding
    with Wire() as wire, wire.websocket() as raw:
        raw.send(frame(sleep) * count + frame(b"alive?", PING))
        assert raw.frame() == (PONG, b"alive?")
        raw.reset()
