"""Under a cap on memory: what is past a stated limit, and the most that is within one."""

import json
import resource
import time

from lab import ENDLESS, ROOM
from rig import Bystander, Figure, Rig, ask
from wire import CLOSE, call, encode, frame

MEMORY_CAP = 1 << 30
LARGEST_NETWORK = {"features": 4096, "crumb_slices": 64, "buffer_size": 1000, "batch_passes": 1}


def create(**params):
    return call("session.create", **{"world": "maze", "controller": "client"} | params)


def posts(count):
    """A room with so many walls."""
    walls = [
        [1000 + i % 500 * 9, i // 500 * 9, 1002 + i % 500 * 9, i // 500 * 9] for i in range(count)
    ]
    return ROOM | {"walls": walls}


def too_much(limits, group):
    """For each limit, a message past it. The refusal must give the limit's value."""
    yield "message_bytes", frame(b"[", length=limits["message_bytes"] + 1)
    yield "json_depth", frame(b"[" * 100000)
    yield "json_values", frame(b"[" + b"0," * limits["json_values"] + b"0]")
    yield "batch_calls", frame([call("server.info")] * (limits["batch_calls"] + 1))
    yield "map_walls", frame(create(map=posts(limits["map_walls"] + 1)))
    crumbs = [[1, 1]] * (limits["map_crumbs"] + 1)
    yield "map_crumbs", frame(create(map=ROOM | {"crumbs": crumbs}))
    count = limits["group_members"] + 1
    yield "group_members", frame(call("group.create", world="arena", count=count))
    yield (
        "group_step_ticks",
        frame(call("group.step", group=group, ticks=limits["group_step_ticks"])),
    )
    spec = {"world": "arena", "trials": limits["experiment_rows"] + 1}
    yield "experiment_rows", frame(call("experiment.start", spec=spec))
    levels = [i / 1000 for i in range(250)]
    spec = {"world": "arena", "axes": {"sound_noise": levels, "light_noise": levels}}
    yield "experiment_conditions", frame(call("experiment.start", spec=spec))


def the_most(limits, session, brain, scale):
    yield "map", create(map=posts(int(limits["map_walls"] * scale)), temporary=True)
    yield "step", call("session.step", session=session, action=1, ticks=int(2e7 * scale))
    step = call("session.step", session=session, action=1, ticks=100)
    yield "batch", [step] * limits["batch_calls"]
    yield (
        "trace",
        call("session.trace", session=session, fields=["observation"], to=int(2e7 * scale)),
    )
    yield "recording", call("session.export", session=session)
    yield (
        "network",
        call("session.step", session=brain, ticks=int(1000 * scale), fields=["network"]),
    )
    yield "group", call("group.create", world="maze", count=int(limits["group_members"] * scale))


def exchange(rig, token, message):
    """What comes back, and how many milliseconds after the last byte was sent."""
    with rig.signed_in(token) as raw:
        raw.send(message)
        began = time.perf_counter()
        opcode, payload = raw.frame()
        return payload[2:] if opcode == CLOSE else payload, 1000 * (time.perf_counter() - began)


def run(percent=100):
    with Rig("--quota-memory", 600, limits=[(resource.RLIMIT_DATA, MEMORY_CAP)]) as rig:
        token = rig.member("asker")
        with rig.signed_in(token) as raw:
            limits = ask(raw, "server.info")["limits"]
            session = ask(raw, "session.create", world="maze", **ENDLESS)["session"]
            brain = ask(raw, "session.create", world="maze", params=LARGEST_NETWORK)["session"]
            group = ask(raw, "group.create", world="arena", count=2)["group"]
        with Bystander(rig, rig.member("bystander")) as bystander:
            for name, message in too_much(limits, group):
                reply, took = exchange(rig, token, message)
                is_clear = b'"result"' not in reply and str(limits[name]).encode() in reply
                yield Figure(f"past {name}: refused, with the limit", is_clear, least=1)
                yield Figure(f"past {name}: ms", took, most=1000, is_timing=True)
            greedy = call("group.create", world="maze", count=500, params=LARGEST_NETWORK)
            reply, took = exchange(rig, token, frame(greedy))
            yield Figure("past the memory quota: refused, with the limit", b"600 MiB" in reply, 1)
            yield Figure("past the memory quota: ms", took, most=1000, is_timing=True)
            for name, message in the_most(limits, session, brain, percent / 100):
                message = frame(encode(message))
                bystander.waits()
                reply, _ = exchange(rig, token, message)
                wait = bystander.waits()[-1]
                replies = json.loads(reply if reply.startswith(b"[") else b"[" + reply + b"]")
                yield Figure(f"a huge {name}: served", all("result" in r for r in replies), least=1)
                yield Figure(
                    f"a huge {name}: the other's longest wait, ms", wait, most=50, is_timing=True
                )
        yield Figure("peak MiB", rig.megabytes(), most=MEMORY_CAP >> 20)
