"""What keeping a session costs: CPU for a step, memory, start-up, listing and forking."""

import json
import os
import random
import tempfile
import time
from pathlib import Path
from statistics import median

from daemon import Daemon
from measure import cpu_seconds, report

WANDERER = {"controller": "client", "params": {"on_contact": "slide", "eval_ticks": 10**9}}


def resident_bytes(daemon):
    pages = Path(f"/proc/{daemon.process.pid}/statm").read_text().split()[1]
    return int(pages) * os.sysconf("SC_PAGE_SIZE")


def cpu_of(daemon, action):
    before = cpu_seconds(daemon.process)
    action()
    return cpu_seconds(daemon.process) - before


def call_many(client, method, all_params, batch=100):
    results = []
    for start in range(0, len(all_params), batch):
        calls = [
            {"jsonrpc": "2.0", "id": i, "method": method, "params": params}
            for i, params in enumerate(all_params[start : start + batch])
        ]
        client.socket.send(json.dumps(calls))
        results += [reply["result"] for reply in json.loads(client.socket.recv())]
    return results


def compare_steps(folder, work, spec, steps, draw_step):
    """In turns, and each turn long enough to take in a few of the store's periodic writes."""
    daemon = Daemon(folder / work)
    costs = {False: [], True: []}
    with daemon.connect() as client:
        sessions = {kind: client.create(**spec, temporary=kind) for kind in costs}

        def turn(temporary):
            for _ in range(steps):
                client.call("session.step", session=sessions[temporary], **draw_step())
            if not temporary:
                client.call("session.save", session=sessions[temporary])

        for temporary in [False, True] * 5:
            costs[temporary].append(cpu_of(daemon, lambda t=temporary: turn(t)) / steps * 1e6)
    daemon.stop()
    stored, temporary = median(costs[False]), median(costs[True])
    report(
        work, f"{stored:.1f} µs", "temporary", f"{temporary:.1f} µs", stored / temporary, "< 1.1"
    )


def measure_memory(folder, controller, ticks, allowed_kb):
    daemon = Daemon(folder / f"memory-{controller}", "--idle-seconds", 3600)
    step = {"action": 0} if controller == "client" else {}
    with daemon.connect() as client:

        def add(count):
            spec = {"world": "maze", "controller": controller}
            made = call_many(client, "session.create", [spec] * count)
            steps = [{"session": one["session"], "ticks": ticks, **step} for one in made]
            call_many(client, "session.step", steps)
            client.call("session.save", session=made[-1]["session"])

        before = resident_bytes(daemon)
        add(10000)
        each = (resident_bytes(daemon) - before) / 10000 / 1024
    daemon.stop()
    work = f"memory for each of 10,000 live `{controller}` sessions"
    report(work, f"{each:.1f} KB", "the allowance", f"{allowed_kb} KB", each / allowed_kb, "< 1")


def measure_large_store(folder):
    for count in (100, 100000):
        daemon = Daemon(folder / str(count))
        with daemon.connect() as client:
            spec = {"world": "maze", "controller": "client"}
            call_many(client, "session.create", [spec] * count, batch=250)
        daemon.stop()
    starts, lists = {100: [], 100000: []}, {100: [], 100000: []}
    for count in (100, 100000) * 7:
        daemon = Daemon(folder / str(count))
        starts[count].append(cpu_seconds(daemon.process) * 1e3)
        with daemon.connect() as client:
            pages = cpu_of(daemon, lambda c=client: [c.call("session.list") for _ in range(20)])
        lists[count].append(pages / 20 * 1e3)
        daemon.stop()
    for work, costs in (("start-up", starts), ("a page of `session.list`", lists)):
        large, small = median(costs[100000]), median(costs[100])
        work = f"{work}, with 100,000 stored sessions"
        report(work, f"{large:.2f} ms", "with 100", f"{small:.2f} ms", large / small, "< 2")


def measure_forks(folder, controller):
    daemon = Daemon(folder / f"forks-{controller}")
    generator, slowest = random.Random(1), {}
    with daemon.connect() as client:
        for length in (10**5, 10**7):
            session = client.create(controller=controller, params={"train_ticks": 10**9}, seed=1)
            client.call("session.step", session=session, ticks=length)
            client.call("session.save", session=session)

            def fork(tick, session=session):
                client.call("session.fork", session=session, tick=tick)
                time.sleep(0.001)  # a thread's time is counted when it sleeps

            ticks = [generator.randrange(length) for _ in range(100)]
            slowest[length] = max(cpu_of(daemon, lambda t=tick: fork(t)) for tick in ticks) * 1e3
    daemon.stop()
    old, young = slowest[10**7], slowest[10**5]
    work = f"the slowest of 100 forks of a `{controller}` session of 10,000,000 ticks"
    report(work, f"{old:.1f} ms", "of 100,000", f"{young:.1f} ms", old / young, "< 2")


def main():
    generator = random.Random(1)
    endless = {"controller": "raahn", "params": {"train_ticks": 10**9}}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        compare_steps(
            folder,
            "a stored `client` session's step",
            WANDERER,
            8000,
            lambda: {"action": generator.uniform(-1, 1)},
        )
        compare_steps(
            folder,
            "a stored `raahn` session's step of 10,000 ticks",
            endless,
            150,
            lambda: {"ticks": 10000},
        )
        measure_memory(folder, "client", 10, 4)
        measure_memory(folder, "raahn", 10, 64)
        measure_large_store(folder)
        measure_forks(folder, "raahn")
        measure_forks(folder, "hebb")


if __name__ == "__main__":
    main()
