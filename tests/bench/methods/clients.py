"""The ways to make a call. Each `run` makes calls one at a time, and returns the CPU seconds of its
own that count: none, unless the client is the subject."""

import base64
import hashlib
import re
import socket
import subprocess
import time

import hebbd
import orjson
from daemon import ROOT

HANDSHAKE = (
    "GET /rpc HTTP/1.1\r\nHost: h\r\nAuthorization: Bearer {}\r\nUpgrade: websocket\r\n"
    "Connection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
    "Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n\r\n"
)


def encode(method, params):
    return orjson.dumps({"jsonrpc": "2.0", "id": 0, "method": method, "params": params})


def accept_websocket(connection):
    key = re.search(rb"(?i)Sec-WebSocket-Key: (\S+)", connection.recv(4096))[1]
    proof = base64.b64encode(hashlib.sha1(key + b"258EAFA5-E914-47DA-95CA-C5AB0DC85B11").digest())
    connection.sendall(
        b"HTTP/1.1 101 \r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
        b"Sec-WebSocket-Accept: %s\r\n\r\n" % proof
    )


class Socket:
    def __init__(self, address, token=""):
        self.socket = socket.create_connection(address)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.input = self.socket.makefile("rb", 1 << 16)
        self.token = token

    def read_head(self):
        return b"".join(iter(self.input.readline, b"\r\n"))

    def run(self, calls):
        for call in calls:
            reply = self.exchange(encode(*call))
            assert b'"result"' in reply[:40], (call[0], reply)
        return 0


class Post(Socket):
    def exchange(self, body):
        head = f"POST /rpc HTTP/1.1\r\nHost: h\r\nAuthorization: Bearer {self.token}\r\n"
        self.socket.sendall(f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body)
        return self.input.read(int(re.search(rb"(?i)Content-Length: (\d+)", self.read_head())[1]))


class WebSocket(Socket):
    def upgrade(self):
        self.socket.sendall(HANDSHAKE.format(self.token).encode())
        assert self.read_head().startswith(b"HTTP/1.1 101")
        return self

    def exchange(self, message):
        size = len(message)
        if size < 126:
            head = bytes((0x81, 0x80 | size))
        else:
            head = (
                b"\x81\xfe" + size.to_bytes(2) if size < 65536 else b"\x81\xff" + size.to_bytes(8)
            )
        self.socket.sendall(head + bytes(4) + message)
        while True:
            size = self.input.read(2)[1]
            if size > 125:
                size = int.from_bytes(self.input.read(2 if size == 126 else 8))
            reply = self.input.read(size)
            if b'"method":"session.' not in reply[:48]:
                return reply


class BarePython(WebSocket):
    """The least that a Python client can do: orjson, and a socket."""

    def run(self, calls):
        before = time.process_time()
        for method, params in calls:
            orjson.loads(self.exchange(encode(method, params)))
        return time.process_time() - before


class Python:
    def __init__(self, url, token):
        self.client = hebbd.connect(url, token)

    def run(self, calls):
        before = time.process_time()
        for method, params in calls:
            self.client.call(method, **params)
        return time.process_time() - before


def start_node(folder):
    """One process for the whole run, so that its compiler is warm."""
    bundle = folder / "client.cjs"
    command = [ROOT / "node_modules/.bin/esbuild", ROOT / "tests/bench/methods/client.mjs"]
    options = ["--bundle", "--platform=node", "--log-level=error", f"--outfile={bundle}"]
    subprocess.run(command + options, check=True)
    return subprocess.Popen(["node", bundle], stdin=subprocess.PIPE, stdout=subprocess.PIPE)


class TypeScript:
    """The client, or with no token the `ws` library alone."""

    def __init__(self, node, url, token=None):
        self.node, self.name = node, "hebbd" if token else "bare"
        self.order(url=url, token=token)

    def order(self, **order):
        self.node.stdin.write(orjson.dumps({"name": self.name} | order) + b"\n")
        self.node.stdin.flush()
        return float(self.node.stdout.readline())

    def run(self, calls):
        return self.order(calls=calls)
