"""CPU time for every method, through WebSocket, POST, Python and TypeScript, beside its floor.

    methods.py             every scene of methods/cases.py, at its usual size and a hundred times it
    methods.py SCENE...    these scenes, or `all`, at ten times it too

Each row gives the four figures in that order, and the worst of their ratios. The first two are the
daemon's, on all its threads; the last two add the client's own.

The floor (methods/floor.c) reads the same request from a bare socket, and sends back a reply that
the daemon gave. Between the two it does only the work that its row names: parsing a large request,
making a model, starting episodes, copying a state, ticks, hashes, one flushed SQLite commit, and
printing the reply's values. The commit adds a row, to a table with no index, for each thing that
the call adds or deletes. A tick of the past counts the ticks since the checkpoint before it. Its
clients are orjson on a socket, and `ws`.

All share one core, as in remote_step.py. The two take turns, and each figure is a median of
rounds; for TypeScript the least, since Node compiles anew for each shape of reply.
"""

import contextlib
import os
import socket
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

import orjson
from daemon import HEBBD
from measure import cpu_seconds, report
from methods.cases import SCENES
from methods.clients import (
    BarePython,
    Post,
    Python,
    TypeScript,
    WebSocket,
    accept_websocket,
    encode,
    start_node,
)
from methods.lab import Floor, Lab
from methods.reasons import WHY

ROUNDS, ROUND_SECONDS, TARGET = 5, 0.002, 3


def seconds_a_call(server, client, calls):
    before = cpu_seconds(server)
    own = client.run(calls)
    return (cpu_seconds(server) - before + own) / len(calls)


class Floors:
    """Four connections that stay open, and are handed to a new floor for each case."""

    def __init__(self, folder, node):
        self.folder, self.clients, self.sockets = folder, [], []
        with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor() as pool:
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            address = listener.getsockname()
            for upgrades, connect in (
                (True, lambda: WebSocket(address).upgrade()),
                (False, lambda: Post(address)),
                (True, lambda: BarePython(address).upgrade()),
                (True, lambda: TypeScript(node, "ws://{}:{}".format(*address))),
            ):
                client = pool.submit(connect)
                self.sockets.append(listener.accept()[0])
                if upgrades:
                    accept_websocket(self.sockets[-1])
                self.clients.append(client.result())

    @contextlib.contextmanager
    def start(self, floor, request, reply):
        call = vars(floor) | {"request": request.decode(), "reply": reply.decode()}
        (file := self.folder / "call.json").write_bytes(orjson.dumps(call))
        files = [one.fileno() for one in self.sockets]
        command = [HEBBD.with_name("bench_methods"), file, self.folder / "floor.sqlite", *files]
        with subprocess.Popen(list(map(str, command)), pass_fds=files) as process:
            try:
                self.clients[0].exchange(request)
                yield process
            finally:
                process.kill()


def connect_four(lab, node):
    address, url, token = lab.address, lab.daemon.url, lab.token
    websocket = WebSocket(address, token).upgrade()
    return [websocket, Post(address, token), Python(url, token), TypeScript(node, url, token)]


def measure(case, lab, clients, floors):
    """For each interface, our seconds and the floor's; None for one that lacks the method."""
    daemon = lab.daemon.process
    request = encode(*case.calls(1)[0])
    began = time.perf_counter()
    reply = clients[0].exchange(request)
    count = max(1, min(case.most, int(ROUND_SECONDS / (time.perf_counter() - began))))
    assert b'"result"' in reply[:40], (case.method, reply)

    def compare(ours, bare):
        if isinstance(ours, Post) and not case.by_post:
            return None
        own, least = [], []
        for _ in range(ROUNDS):
            calls = case.calls(count)
            own.append(seconds_a_call(daemon, ours, calls))
            least.append(seconds_a_call(floor, bare, calls))
        typical = min if isinstance(ours, TypeScript) else median
        return typical(own), typical(least)

    with floors.start(case.floor, request, reply) as floor:
        return list(map(compare, clients, floors.clients))


def report_case(case, pairs):
    scale, unit = (1e3, "ms") if pairs[0][0] >= 1e-3 else (1e6, "µs")

    def figures(side):
        values = [pair and pair[side] * scale for pair in pairs]
        words = [
            "-" if v is None else f"{v:,.{0 if v >= 10 else 1 if v >= 1 else 2}f}" for v in values
        ]
        return f"{' / '.join(words)} {unit}"

    ratio = max(ours / floor for ours, floor in filter(None, pairs))
    work = f"`{case.method}`" + (f", {case.size}" if case.size else "")
    why = WHY.get(case.method, "")
    report(work, figures(0), case.floor, figures(1), ratio, f"< {TARGET}", why)


def warm_up(lab, node, floors):
    call = ("session.get", lab.make("session", world="maze"))
    request = encode(*call)
    with floors.start(Floor(), request, lab.socket.exchange(request)):
        for client in connect_four(lab, node) + floors.clients:
            client.run([call] * 3000)


def is_between(size, sizes):
    return isinstance(size, int) and min(sizes) < size < max(sizes)


def choose_scenes(names):
    for scene, sizes in SCENES.items():
        if not names:
            yield from ((scene, size) for size in sizes if not is_between(size, sizes))
        elif {"all", scene.__name__} & set(names):
            yield from ((scene, size) for size in sizes)


def main(chosen):
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
    with tempfile.TemporaryDirectory() as name, start_node(Path(name)) as node:
        floors = Floors(Path(name), node)
        with Lab(Path(name)) as lab:
            untimed = {method["name"] for method in lab.call("rpc.discover")["methods"]}
            warm_up(lab, node, floors)
        for scene, size in choose_scenes(chosen):
            with Lab(Path(name)) as lab:
                for case in scene(lab, size):
                    report_case(case, measure(case, lab, connect_four(lab, node), floors))
                    untimed.discard(case.method)
    assert chosen or not untimed, f"no case for {sorted(untimed)}"


if __name__ == "__main__":
    main(sys.argv[1:])
