"""wire_server (tests/wire) as a child process, and clients that control every byte they send."""

import ctypes
import http.client
import json
import os
import socket
import struct
import subprocess
import tempfile
from pathlib import Path

from daemon import HEBBD, PATIENCE, Client

WIRE_SERVER = HEBBD.with_name("wire_server")
TOKEN = "secret"
BEARER = {"Authorization": f"Bearer {TOKEN}"}
UPGRADE = {
    "Upgrade": "websocket",
    "Connection": "keep-alive, Upgrade",
    "Sec-WebSocket-Key": "dGhlIHNhbXBsZSBub25jZQ==",
    "Sec-WebSocket-Version": "13",
}
CONTINUATION, TEXT, BINARY, CLOSE, PING, PONG = 0, 1, 2, 8, 9, 10


def call(method, /, id=1, **params):
    """A request; with `id=...`, a notification."""
    request = {"jsonrpc": "2.0", "method": method, "params": params}
    return request if id is ... else request | {"id": id}


def encode(message):
    return message if isinstance(message, bytes) else json.dumps(message).encode()


def head(method, path, headers):
    lines = "".join(f"{name}: {value}\r\n" for name, value in ({"Host": "h"} | headers).items())
    return f"{method} {path} HTTP/1.1\r\n{lines}\r\n".encode()


def post(message, headers=BEARER):
    body = encode(message)
    return head("POST", "/rpc", headers | {"Content-Length": len(body)}) + body


def frame(message, opcode=TEXT, final=True, length=None):
    """Its mask is zeros, so the payload stands as it is."""
    payload = encode(message)
    length = len(payload) if length is None else length
    size = bytes([0x80 | length]) if length < 126 else struct.pack("!BQ", 0xFF, length)
    return bytes([final << 7 | opcode]) + size + bytes(4) + payload


class Raw:
    """A TCP connection that reads and writes only when it is told to."""

    def __init__(self, address):
        self.socket = socket.create_connection(address, PATIENCE)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.input = self.socket.makefile("rb")
        self.send = self.socket.sendall

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self.input.close()
        self.socket.close()

    def reset(self):
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.close()

    def vanish(self):
        """Makes the kernel drop whatever arrives, unanswered, as if the machine had gone."""
        attach_filter, return_nothing = 26, struct.pack("HBBI", 0x06, 0, 0, 0)
        program = ctypes.create_string_buffer(return_nothing)
        argument = struct.pack("HP", 1, ctypes.addressof(program))
        self.socket.setsockopt(socket.SOL_SOCKET, attach_filter, argument)

    def response(self, has_body=True):
        """As (status, headers, body)."""
        status = int(self.input.readline().split()[1])
        headers = http.client.parse_headers(self.input)
        return status, headers, self.input.read(int(headers["Content-Length"] or 0) * has_body)

    def frame(self):
        first, length = self.input.read(2)
        if length >= 126:
            length = int.from_bytes(self.input.read(2 if length == 126 else 8), "big")
        return first & 15, self.input.read(length)

    def message(self):
        opcode, payload = self.frame()
        assert opcode == TEXT, payload
        return json.loads(payload)

    def goodbye(self):
        opcode, payload = self.frame()
        assert opcode == CLOSE, payload[:200]
        return int.from_bytes(payload[:2], "big"), payload[2:].decode()

    def is_closed(self):
        try:
            return self.input.read(1) == b""
        except ConnectionResetError:
            return True


class Wire:
    def __init__(
        self, *origins, listen="127.0.0.1:0", login=0, message=0, silence=0, unread=0, **keywords
    ):
        self.log = tempfile.TemporaryFile("a+")  # noqa: SIM115 - lives as long as the server
        command = [WIRE_SERVER, listen, *map(str, (login, message, silence, unread)), *origins]
        self.process = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=self.log, text=True, **keywords
        )
        with self.process.stdout as output:
            self.url = output.readline().strip()
        host, _, port = self.url.split("/")[2].rpartition(":")
        self.address = host.strip("[]"), int(port)
        self.is_stopped = False

    def __enter__(self):
        return self

    def __exit__(self, *_):
        """A clean exit means that every handle closed and, under a sanitizer, that none leaked."""
        self.stop()
        try:
            status = self.process.wait(PATIENCE)
        finally:
            self.process.kill()
        with self.log:
            self.log.seek(0)
            assert (status, self.log.read()) == (0, "")

    def stop(self):
        if not self.is_stopped:
            self.is_stopped = True
            self.process.terminate()

    def client(self, token=TOKEN):
        return Client(self.url.replace("http", "ws") + "rpc", token, check=lambda *_: None)

    def raw(self):
        return Raw(self.address)

    def websocket(self, headers=BEARER):
        raw = self.raw()
        raw.send(head("GET", "/rpc", UPGRADE | headers))
        assert raw.response()[0] == 101
        return raw

    def exchange(self, request, has_body=True):
        with self.raw() as raw:
            raw.send(request)
            return raw.response(has_body)

    def census(self):
        """Its counts include the POST that asks."""
        return json.loads(self.exchange(post(call("census")))[2])["result"]

    def descriptors(self):
        return len(os.listdir(f"/proc/{self.process.pid}/fd"))

    def megabytes(self, field="VmHWM"):
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split(f"{field}:")[1].split()[0]) / 1024

    def cpu_ticks(self):
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().split()
        return int(fields[13]) + int(fields[14])
