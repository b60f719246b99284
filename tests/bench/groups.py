"""Server CPU time for a member's share of a group's step.

A short step is held against the tick in it. That tick's time is what one more tick adds to a step,
from steps of 1 and of 5 ticks, so it has the same cold caches and the same share of resets. A long
step is held against a sweep's tick, with the same controller, on the same daemon.
"""

import statistics
import tempfile

import numpy as np
import pybase64
from daemon import Daemon, eventually
from measure import cpu_seconds, report

MEMBERS, ROUNDS, TRIALS = 256, 7, 8192
# The robots cannot reach a goal this small, so every episode runs to its time limit.
LONG_EPISODES = {"goal_radius": 0.01, "time_limit": 100}


def cpu_for(daemon, work):
    before = cpu_seconds(daemon.process)
    work()
    return cpu_seconds(daemon.process) - before


def short_step(daemon, client):
    group = client.call(
        "group.create", world="maze", controller="client", count=MEMBERS, seed=0,
        params={"random_start": True}, temporary=True,
    )["group"]  # fmt: skip
    turns = np.random.default_rng(0).uniform(-1, 1, (200, MEMBERS)).astype("<f4")
    actions = [pybase64.b64encode_as_string(row.data) for row in turns]

    def each_member(ticks):
        def steps():
            for packed in actions:
                client.call(
                    "group.step", group=group, actions=packed, ticks=ticks, encoding="base64"
                )

        return cpu_for(daemon, steps) / len(actions) / MEMBERS * 1e9

    rounds = [(each_member(1), each_member(5)) for _ in range(ROUNDS)]
    step = statistics.median(one for one, _ in rounds)
    tick = statistics.median((five - one) / 4 for one, five in rounds)
    why = "the socket, base64, resets and each member's history"
    work = f"a member's step in a group of {MEMBERS}"
    report(work, f"{step:.0f} ns", "its tick", f"{tick:.0f} ns", step / tick, "< 2", why)


def long_step(daemon, client, controller, ticks_per_move):
    ticks = 2000 * ticks_per_move
    given = {"world": "arena", "params": LONG_EPISODES}
    group = client.call(
        "group.create", **given, controller=controller, count=MEMBERS, seed=0, temporary=True
    )["group"]

    def step():
        client.call("group.step", group=group, ticks=ticks, encoding="base64")

    def sweep():
        spec = given | {"controllers": [controller], "trials": TRIALS}
        started = client.call("experiment.start", spec=spec)["experiment"]
        eventually(
            lambda: client.call("experiment.status", experiment=started)["state"] == "finished"
        )

    ours, theirs = [], []
    for _ in range(3):
        client.call("group.reset", group=group)
        ours.append(cpu_for(daemon, step) / MEMBERS / ticks * 1e9)
        theirs.append(cpu_for(daemon, sweep) / TRIALS / ticks * 1e9)
    ours, theirs = min(ours), min(theirs)
    work = f"a tick of `{controller}` in a long step of an arena group"
    report(work, f"{ours:.1f} ns", "a sweep's tick", f"{theirs:.1f} ns", ours / theirs, "< 1.5")


def main():
    with tempfile.TemporaryDirectory() as data:
        daemon = Daemon(data)
        try:
            with daemon.connect() as client:
                client.check = lambda *_: None
                short_step(daemon, client)
                long_step(daemon, client, "fnn", 1)
                long_step(daemon, client, "snn_modular", 50)
        finally:
            daemon.stop()


if __name__ == "__main__":
    main()
