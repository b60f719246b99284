"""One user runs many sessions flat out, and a sweep. What is left for another?"""

import time

from lab import ENDLESS
from rig import Bystander, Figure, Rig, percentile


def start_running(client, count):
    made = [client.send("session.create", world="maze", **ENDLESS) for _ in range(count)]
    sessions = [client.result(call)["session"] for call in made]
    for session in sessions:
        client.call("session.run", session=session, action=1)
    return sessions


def pace(client, seconds):
    """The ticks a second of one session that runs flat out."""
    (session,) = start_running(client, 1)
    began = time.perf_counter()
    time.sleep(seconds)
    ticks = client.call("session.pause", session=session)["tick"]
    return ticks / (time.perf_counter() - began)


def slow_step(rig, token, seconds):
    with Bystander(rig, token) as bystander:
        time.sleep(seconds)
        return percentile(bystander.waits(), 0.99)


def run(count=1000):
    seconds = count / 200
    with Rig() as rig:
        token = rig.member("modest")
        with rig.client(token) as modest, rig.client(rig.member("greedy")) as greedy:
            pace_alone, idle_wait = pace(modest, seconds), slow_step(rig, token, seconds)
            start_running(greedy, count)
            sweep = greedy.call("experiment.start", name="maze-variants", trials=100000)
            pace_beside = pace(modest, seconds)
            (session,) = start_running(modest, 1)
            busy_wait = slow_step(rig, token, seconds)

            status = greedy.call("experiment.status", experiment=sweep["experiment"])
            running = greedy.call("user.get")["usage"]["running"]
            yield Figure("sessions still running flat out", running, least=count)
            yield Figure("sweeps still running", status["state"] == "running", least=1)
            yield Figure("the other's ticks", modest.field(session, "tick"), least=1)
    share = 100 * pace_beside / pace_alone
    yield Figure("the other's run, % of its pace with a core to itself", share, 40, is_timing=True)
    yield Figure("a step's 99th percentile when idle, ms", idle_wait)
    yield Figure("and under load, ms", busy_wait, most=max(3 * idle_wait, 2), is_timing=True)
