"""One member hoards memory, or asks for work that is far dearer than it looks. Who pays?"""

import contextlib
import json
import time
from pathlib import Path

from daemon import RpcError
from lab import ENDLESS, ROOM
from rig import Bystander, Figure, Rig, ask
from wire import PING, call, frame, post

# Every tick trains on the whole buffer, and cannot be interrupted.
LONG_TICKS = {"features": 1500, "batch_interval": 1, "train_ticks": 10**9}


def long_walls(count):
    """Each crosses the whole map and passes close to the robot, so every ray must try them all."""
    walls = [[-9000.125, -8900 + i / 1024, 9000.125, 9100 - i / 4096] for i in range(count)]
    return ROOM | {"walls": walls}


def hoard(percent):
    with Rig() as rig, contextlib.ExitStack() as stack:
        hoarder, other = rig.member("hoarder"), rig.member("other")
        for token in (hoarder, other):
            with rig.signed_in(token) as raw:
                ask(raw, "map.put", name="large", map=long_walls(2000 * percent))
        get_map = call("map.get", name="large")
        for _ in range(5 * percent):
            raw = stack.enter_context(rig.raw())
            raw.send(post(get_map, {"Authorization": f"Bearer {hoarder}"}))
        raw.input.peek(1)
        for _ in range(percent // 10):
            raw = stack.enter_context(rig.signed_in(hoarder))
            with contextlib.suppress(ConnectionError):
                raw.send(frame(bytes(30 << 20), final=False) + frame(b"", PING))
                raw.frame()
        with rig.signed_in(other) as raw:
            raw.send(frame(json.dumps(get_map).encode() + bytes(1 << 20).replace(b"\0", b" ")) * 3)
            served = sum(b'"result"' in raw.frame()[1][:100] for _ in range(3))
        yield Figure("hoarding: the other's three large calls that were served", served, least=3)
        yield Figure("hoarding: peak MiB", rig.megabytes(), most=1000)
        with rig.daemon.connect() as owner:
            counted = owner.call("user.get", name="hoarder")["usage"]["memory_bytes"] >> 20
        yield Figure("hoarding: MiB that count against the hoarder", counted, least=percent)


def seconds_on_loop(rig):
    """The processor time of the thread that serves the sockets."""
    pid = rig.process.pid
    return int(Path(f"/proc/{pid}/task/{pid}/schedstat").read_text().split()[0]) / 1e9


def reset_on_long_walls(percent):
    with Rig() as rig, rig.client(rig.member("resetter")) as client:
        spec = {"world": "maze", "controller": "client", "params": {"ray_count": 1024}}
        spec["map"] = long_walls(1000 * percent)
        group = client.call("group.create", count=16, temporary=True, **spec)["group"]
        with Bystander(rig, rig.member("bystander")) as bystander:
            bystander.waits()
            client.call("group.reset", group=group)
            wait = bystander.waits()[-1]
        on_loop, charged = seconds_on_loop(rig), client.call("user.get")["cpu_seconds"]
        client.call("group.reset", group=group)
        on_loop = seconds_on_loop(rig) - on_loop
        charged = client.call("user.get")["cpu_seconds"] - charged
    yield Figure("dear resets: ms charged to their user", 1000 * charged, least=1)
    yield Figure("dear resets: ms on the sockets' thread", 1000 * on_loop, most=250 * charged)
    yield Figure("dear resets: the other's longest wait, ms", wait, most=50, is_timing=True)


def run_beside_long_ticks(percent):
    with (
        Rig("--threads", 2) as rig,
        rig.client(rig.member("greedy")) as greedy,
        rig.client(rig.member("modest")) as modest,
    ):
        for _ in range(4):
            greedy.call("session.run", session=greedy.create("maze", params=LONG_TICKS))
        modest.call("session.run", session=modest.create("maze", **ENDLESS), action=1)

        def seconds():
            return [each.call("user.get")["cpu_seconds"] for each in (modest, greedy)]

        time.sleep(percent / 50)  # until the buffers have filled, and ticks are long
        before = seconds()
        time.sleep(percent / 30)
        own, others = (now - then for now, then in zip(seconds(), before, strict=True))
    share = 100 * own / max(own + others, 1e-9)
    yield Figure("long ticks: the other's share of the workers, %", share, 40, is_timing=True)


def fill_the_memory(percent):
    with Rig("--session-memory", 16 + 2 * percent) as rig, contextlib.ExitStack() as stack:
        modest = stack.enter_context(rig.client(rig.member("modest")))
        session = modest.create("maze", temporary=True, **ENDLESS)
        for name in ("greedy", "greedier"):
            greedy = stack.enter_context(rig.client(rig.member(name)))
            with contextlib.suppress(RpcError):
                while True:
                    greedy.create("maze", temporary=True, params={"features": 1000})
        modest.call("session.step", session=session, action=1, ticks=500_000)
        trace = modest.call("session.trace", session=session, fields=["pose"], every=1000)
    yield Figure("full memory: rows of the other's trace", len(trace["tick"]), 501)


def run(percent=100):
    for trouble in (hoard, reset_on_long_walls, run_beside_long_ticks, fill_the_memory):
        yield from trouble(percent)
