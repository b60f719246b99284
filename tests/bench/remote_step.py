"""Server CPU time for one remote step: hebbd stepping a real maze, against peers that simulate
nothing and send back observations that hebbd gave earlier.

Every server gets the same client, with one call in flight on each connection. They take turns in
short rounds, and each figure is a median over the rounds.

Client and server share a core, and neither preempts the other. Otherwise the figures would show
mostly the cost of waking a core, and a server that is faster than the client would pay it for each
of 64 calls, where a slower one pays it once.
"""

import contextlib
import itertools
import json
import math
import operator
import os
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from measure import cpu_seconds, report

HEBBD = Path(os.environ.get("HEBBD", "build/hebbd")).resolve()
SOURCES = Path(__file__).resolve().with_suffix("")
PEERS = HEBBD.parent / "remote_step_peers"
NODE_PACKAGES = ["ws@8", "bufferutil@4"]
PYTHON_PACKAGES = ["fastapi", "uvicorn[standard]", "orjson", "fastmcp", "requests", "httpx"]
OPENENV = "openenv-core==0.2.3"  # without its dependencies, most of which serve its web interface
TOKEN = "benchmark-token-0123456789"
ROUNDS, ROUND_SECONDS, CROWD = 9, 0.15, 64
TURNS = [round(math.sin(i / 7), 4) for i in range(88)]
UPGRADE = (
    f"GET %s HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {TOKEN}\r\n"
    "Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
    "Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n\r\n"
).encode()
UPGRADED = b"HTTP/1.1 101 Switching Protocols\r\n\r\n"


def install_peers() -> None:
    pip = [str(PEERS / "bin/pip"), "install", "--quiet"]
    commands = [
        [sys.executable, "-m", "venv", str(PEERS)],
        [*pip, *PYTHON_PACKAGES],
        [*pip, "--no-deps", OPENENV],
        ["npm", "install", "--silent", "--prefix", str(PEERS), *NODE_PACKAGES],
    ]
    for command in [] if (PEERS / "node_modules").exists() else commands:
        subprocess.run(command, check=True, stdout=sys.stderr)


def share_one_core() -> None:
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


def frame_head(size: int, mask: bytes) -> bytes:
    code, extra = (size, 0) if size < 126 else (126, 2) if size < 65536 else (127, 8)
    return bytes([0x81, bool(mask) << 7 | code]) + size.to_bytes(8, "big")[8 - extra :] + mask


def framed(payload: bytes, mask: bytes = b"") -> bytes:
    masked = map(operator.xor, payload, itertools.cycle(mask or b"\0"))
    return frame_head(len(payload), mask) + bytes(masked)


def text(message: Any) -> bytes:
    return json.dumps(message, separators=(",", ":")).encode()


def frame(message: Any) -> bytes:
    return framed(text(message), b"\x5a\x21\xc3\x7e")


def request(method: str, **params: Any) -> dict[str, Any]:
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


def call(method: str, **params: Any) -> bytes:
    return frame(request(method, **params))


def steps(session: str) -> list[bytes]:
    return [call("session.step", session=session, action=[turn]) for turn in TURNS]


def receive(connection: socket.socket) -> bytes:
    """The one frame that is on its way."""
    data = connection.recv(65536)
    start = {126: 4, 127: 10}.get(data[1], 2)
    missing = start + (int.from_bytes(data[2:start], "big") or data[1]) - len(data)
    return data[start:] + (connection.recv(missing, socket.MSG_WAITALL) if missing else b"")


def ask(connection: socket.socket, asking: bytes) -> Any:
    connection.sendall(asking)
    return json.loads(receive(connection))["result"]


@dataclass
class Server:
    process: "subprocess.Popen[bytes]"
    port: int
    path: str
    clients: list[tuple[socket.socket, Iterator[bytes]]] = field(default_factory=list)

    def dial(self) -> socket.socket:
        while (connection := socket.socket()).connect_ex(("127.0.0.1", self.port)):
            assert self.process.poll() is None, f"{self.process.args!r} has ended"
            connection.close()
            time.sleep(0.05)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return connection

    def connect(self) -> socket.socket:
        connection = self.dial()
        connection.sendall(UPGRADE % self.path.encode())
        assert connection.recv(4096).startswith(b"HTTP/1.1 101")
        return connection

    def microseconds_a_step(self, clients: int, seconds: float) -> float:
        busy = self.clients[:clients]
        count, start, end = 0, cpu_seconds(self.process), time.monotonic() + seconds
        while time.monotonic() < end:
            for connection, requests in busy:
                connection.sendall(next(requests))
            for connection, _ in busy:
                reply = receive(connection)
                assert b'"observation"' in reply, reply
            count += clients
        return (cpu_seconds(self.process) - start) / count * 1e6


@contextlib.contextmanager
def started(*command: object, path: str = "/rpc") -> Iterator[Server]:
    """Runs a command in which PORT stands for a free port."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    words = [
        str(word).replace("PORT", str(port)) if isinstance(word, str) else str(word)
        for word in command
    ]
    more = {"HEBBD_TOKEN": TOKEN, "NODE_PATH": str(PEERS / "node_modules")}
    quiet = subprocess.DEVNULL
    with subprocess.Popen(words, env=os.environ | more, stdout=quiet, stderr=quiet) as process:
        try:
            yield Server(process, port, path)
        finally:
            process.kill()


@contextlib.contextmanager
def daemon() -> Iterator[Server]:
    with (
        tempfile.TemporaryDirectory() as data,
        started(HEBBD, "serve", "--listen", "127.0.0.1:PORT", "--data", Path(data)) as server,
    ):
        yield server


@contextlib.contextmanager
def bare(*turns: tuple[int, bytes], to: str = "sender") -> Iterator[Server]:
    """Each turn is the length of a request, and the reply. See bare.c."""
    with tempfile.TemporaryDirectory() as folder:
        script: list[object] = []
        for index, (length, reply) in enumerate(turns):
            (file := Path(folder, str(index))).write_bytes(reply)
            script += length, file
        with started(HEBBD.with_name("bench_remote_step"), "PORT", to, *script) as server:
            yield server


def start_hebbd(stack: contextlib.ExitStack) -> Server:
    """Each connection gets a stored session, whose robot slides along any wall that it meets."""
    server = stack.enter_context(daemon())
    params = {"on_contact": "slide", "eval_ticks": 1_000_000}
    for seed in range(CROWD):
        connection = server.connect()
        create = call("session.create", world="maze", controller="client", params=params, seed=seed)
        session = ask(connection, create)["session"]
        server.clients.append((connection, itertools.cycle(steps(session))))
    return server


def start_peers(stack: contextlib.ExitStack, folder: Path, hebbd: Server) -> dict[str, Server]:
    connection, requests = hebbd.clients[0]
    results = [ask(connection, next(requests)) for _ in range(2000)][::20]
    (file := folder / "results.json").write_text(json.dumps(results))
    reply = framed(text({"jsonrpc": "2.0", "id": 1, "result": results[0]}))
    python = (PEERS / "bin/python", SOURCES / "python_peers.py")
    peers = {
        "a bare socket": bare((1, UPGRADED), (1, reply)),
        "Node ws": started("node", SOURCES / "node_ws.cjs", "PORT", file),
        "FastAPI with orjson": started(*python, "fastapi", "PORT", file),
        "OpenEnv": started(*python, "openenv", "PORT", file, path="/ws"),
    }
    servers = {name: stack.enter_context(peer) for name, peer in peers.items()}
    own_steps = [frame({"type": "step", "data": {"action": [turn]}}) for turn in TURNS]
    for name, server in servers.items():
        frames, count = (own_steps, 1) if name == "OpenEnv" else (steps("0" * 16), CROWD)
        server.clients = [(server.connect(), itertools.cycle(frames)) for _ in range(count)]
    return servers


def measure(servers: dict[str, Server], clients: int) -> dict[str, float]:
    able = {name: server for name, server in servers.items() if len(server.clients) >= clients}
    for server in able.values():
        server.microseconds_a_step(clients, 3 * ROUND_SECONDS)  # for the JIT and the caches
    rounds = [
        {name: server.microseconds_a_step(clients, ROUND_SECONDS) for name, server in able.items()}
        for _ in range(ROUNDS)
    ]
    return {name: statistics.median(each[name] for each in rounds) for name in able}


def compare(work: str, times: dict[str, float], peer: str, target: str) -> None:
    ours, theirs = times["hebbd"], times[peer]
    ratio = theirs / ours if target.startswith(">") else ours / theirs
    floor = times["a bare socket"]
    why = f"the socket alone takes {floor:.1f} µs, which gives {theirs / floor:.1f}"
    why = why if target.startswith(">") else "the rest is JSON, the libraries and the tick"
    report(work, f"{ours:.1f} µs", peer, f"{theirs:.1f} µs", ratio, target, why)


def main() -> None:
    install_peers()
    share_one_core()
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
        hebbd = start_hebbd(stack)
        servers = {"hebbd": hebbd} | start_peers(stack, Path(folder), hebbd)
        alone, crowded = measure(servers, 1), measure(servers, CROWD)
    work = "server CPU for a remote maze step"
    compare(f"{work}, one in flight", alone, "Node ws", ">= 2.5")
    compare(f"{work}, one in flight", alone, "OpenEnv", ">= 10")
    compare(f"{work}, one in flight", alone, "a bare socket", "< 1.6")
    best = min("Node ws", "FastAPI with orjson", key=crowded.__getitem__)
    compare(f"{work}, {CROWD} clients", crowded, best, ">= 2")
    compare(f"{work}, {CROWD} clients", crowded, "a bare socket", "< 3")


if __name__ == "__main__":
    main()
