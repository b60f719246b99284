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

HEBBD = Path(os.environ.get("HEBBD", "build/hebbd")).resolve()
SOURCES = Path(__file__).resolve().with_suffix("")
PEERS = HEBBD.parent / "remote_step_peers"
NODE_PACKAGES = ["ws@8", "bufferutil@4"]
PYTHON_PACKAGES = ["fastapi", "uvicorn[standard]", "orjson", "fastmcp", "requests", "httpx"]
OPENENV = "openenv-core==0.2.3"  # without its dependencies, most of which serve its web interface
TOKEN = "benchmark-token-0123456789"
ROUNDS, ROUND_SECONDS, CROWD = 9, 0.15, 64
TURNS = [round(math.sin(i / 7), 4) for i in range(88)]


def install_peers() -> None:
    pip = [str(PEERS / "bin/pip"), "install", "--quiet"]
    commands = [
        [sys.executable, "-m", "venv", str(PEERS)],
        [*pip, *PYTHON_PACKAGES],
        [*pip, "--no-deps", OPENENV],
        ["npm", "install", "--silent", "--prefix", str(PEERS), *NODE_PACKAGES],
        ["cc", "-O2", "-o", str(PEERS / "bare"), str(SOURCES / "bare.c")],
    ]
    for command in [] if (PEERS / "bare").exists() else commands:
        subprocess.run(command, check=True, stdout=sys.stderr)


def frame(message: Any) -> bytes:
    payload = json.dumps(message, separators=(",", ":")).encode()
    size = len(payload)
    length = bytes([0x80 | size]) if size < 126 else b"\xfe" + size.to_bytes(2, "big")
    mask = b"\x5a\x21\xc3\x7e"
    return b"\x81" + length + mask + bytes(byte ^ mask[i % 4] for i, byte in enumerate(payload))


def call(method: str, **params: Any) -> bytes:
    return frame({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})


def steps(session: str) -> list[bytes]:
    return [call("session.step", session=session, action=[turn]) for turn in TURNS]


def receive(connection: socket.socket) -> bytes:
    data = connection.recv(65536)
    start, size = (4, int.from_bytes(data[2:4], "big")) if data[1] == 126 else (2, data[1])
    missing = start + size - len(data)
    return data[start:] + (connection.recv(missing, socket.MSG_WAITALL) if missing else b"")


def ask(connection: socket.socket, request: bytes) -> Any:
    connection.sendall(request)
    return json.loads(receive(connection))["result"]


@dataclass
class Server:
    process: "subprocess.Popen[bytes]"
    port: int
    path: str
    clients: list[tuple[socket.socket, Iterator[bytes]]] = field(default_factory=list)

    def connect(self) -> socket.socket:
        while (connection := socket.socket()).connect_ex(("127.0.0.1", self.port)):
            assert self.process.poll() is None, f"{self.process.args!r} has ended"
            connection.close()
            time.sleep(0.05)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        connection.sendall(
            f"GET {self.path} HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {TOKEN}\r\n"
            "Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
            "Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n\r\n".encode()
        )
        assert connection.recv(4096).startswith(b"HTTP/1.1 101")
        return connection

    def cpu_seconds(self) -> float:
        return time.clock_gettime(~self.process.pid << 3 | 2)  # as clock_getcpuclockid makes it

    def microseconds_a_step(self, clients: int, seconds: float) -> float:
        busy = self.clients[:clients]
        count, start, end = 0, self.cpu_seconds(), time.monotonic() + seconds
        while time.monotonic() < end:
            for connection, requests in busy:
                connection.sendall(next(requests))
            for connection, _ in busy:
                reply = receive(connection)
                assert b'"observation"' in reply, reply
            count += clients
        return (self.cpu_seconds() - start) / count * 1e6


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


def start_hebbd(stack: contextlib.ExitStack, folder: Path) -> Server:
    """Each connection gets a stored session, whose robot slides along any wall that it meets."""
    command = (HEBBD, "serve", "--listen", "127.0.0.1:PORT", "--data", folder / "data")
    server = stack.enter_context(started(*command))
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
    reply = json.dumps({"jsonrpc": "2.0", "id": 1, "result": results[0]}, separators=(",", ":"))
    python = (PEERS / "bin/python", SOURCES / "python_peers.py")
    peers = {
        "a bare socket": started(PEERS / "bare", "PORT", reply),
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


def report(work: str, times: dict[str, float], peer: str, target: str) -> None:
    ours, theirs = times["hebbd"], times[peer]
    ratio = theirs / ours if target.startswith(">") else ours / theirs
    print(work, f"{ours:.1f} µs", peer, f"{theirs:.1f} µs", f"{ratio:.2f}", target, sep="\t")


def main() -> None:
    install_peers()
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
        hebbd = start_hebbd(stack, Path(folder))
        servers = {"hebbd": hebbd} | start_peers(stack, Path(folder), hebbd)
        alone, crowded = measure(servers, 1), measure(servers, CROWD)
    work = "server CPU for a remote maze step"
    report(f"{work}, one in flight", alone, "Node ws", ">= 2.5")
    report(f"{work}, one in flight", alone, "OpenEnv", ">= 10")
    report(f"{work}, one in flight", alone, "a bare socket", "< 1.6")
    best = min("Node ws", "FastAPI with orjson", key=crowded.__getitem__)
    report(f"{work}, {CROWD} clients", crowded, best, ">= 2")
    report(f"{work}, {CROWD} clients", crowded, "a bare socket", "")


if __name__ == "__main__":
    main()
