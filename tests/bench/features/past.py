"""Rewinding, forks, traces and recordings, of long sessions and of much-changed ones."""

import json
import math
from collections.abc import Iterator

import hebbd

from .rig import Rig, Work, feature
from .rules import SLIDING

REPLAYING = (
    "each replays from a checkpoint, and a short session has less than a whole gap to replay"
)


def looking_back(rig: Rig, session: hebbd.Session) -> Iterator[Work]:
    end = session["tick"]
    ticks = [end * (2 * i + 1) // 20 for i in range(10)]
    session.save()
    yield Work(
        "ten rewinds",
        lambda: [session.observe("pose", tick=t) for t in ticks],
        grows=False,
        why=REPLAYING,
    )
    yield Work("ten forks", lambda: [session.fork(t) for t in ticks], grows=False, why=REPLAYING)
    yield Work(
        "a trace of 1,000 rows",
        lambda: session.trace(["pose", "reward"], every=max(1, end // 1000)),
    )
    yield Work(
        "a table of the last tenth", lambda: session.table(["pose", "reward"], end - end // 10)
    )
    yield Work("`events`", session.events)
    yield Work("`export`", session.export)
    recording = session.export()
    file = rig.write("run.json", json.dumps(recording))
    yield Work("`hebbd verify`", lambda: rig.command("verify", file))
    yield Work("`create` from its recording", lambda: rig.client.create(recording=recording))


@feature("a rule's session of {} ticks", 10_000, 100_000, 1_000_000)
def long_session(rig: Rig, ticks: int) -> Iterator[Work]:
    schedule = [{"tick": 5000, "params": {"sensor_noise": 0.1}}]
    session = rig.client.create(
        "maze", "library.three_factor", params=SLIDING, schedule=schedule, seed=1
    )
    session.step(ticks=ticks)
    yield from looking_back(rig, session)


@feature("a two-wheeled robot that was given {} actions", 200, 2000, 20_000)
def driven_session(rig: Rig, count: int) -> Iterator[Work]:
    session = rig.client.create("maze", "client", map="kheperax-standard", params=SLIDING, seed=1)
    for i in range(count):
        session.step([math.sin(i / 9), math.cos(i / 17)])
    yield from looking_back(rig, session)


@feature("a rule's session that was changed {} times", 5, 50, 500)
def changed_session(rig: Rig, count: int) -> Iterator[Work]:
    session = rig.client.create("maze", "library.three_factor", params=SLIDING, seed=1)
    for i in range(count):
        session.step(ticks=100)
        session.set(params={"rate": 0.01 / (i + 1), "action_bias": i / 5000})
    yield from looking_back(rig, session)


@feature("a rule's session of {} episodes", 20, 200, 2000)
def episodes(rig: Rig, count: int) -> Iterator[Work]:
    session = rig.client.create("arena", "library.bcm", params={"time_limit": 10}, seed=1)
    for _ in range(count):
        session.finish()
        session.reset(keep_weights=True)
    yield from looking_back(rig, session)


@feature("a line of {} forks", 5, 50, 500)
def line_of_forks(rig: Rig, count: int) -> Iterator[Work]:
    session = rig.client.create("maze", "library.three_factor", params=SLIDING, seed=1)
    for _ in range(count):
        session = session.fork()
        session.step(ticks=200)
    yield from looking_back(rig, session)
