"""Whole messages over one WebSocket.

The library makes the connection, through any proxy and TLS. Frames are read and written here,
since its objects for them cost as much as all the rest of a step.
"""

import os
import socket
import ssl
import struct
from urllib.parse import urlsplit

import numpy as np
import websocket
from websocket import ABNF

from .address import Address
from .errors import Forbidden, Limit, Unauthorized, Unavailable

_HANDSHAKE_SECONDS = 10
_READ_BYTES = 120_000  # a larger buffer would be mapped afresh for each read
_FINAL = _MASKED = 0x80
_TOO_LARGE = (1009).to_bytes(2, "big")


def _open(address: Address) -> websocket.WebSocket:
    try:
        return websocket.create_connection(
            address.socket,
            timeout=_HANDSHAKE_SECONDS,
            header={"Authorization": f"Bearer {address.token}"},
            suppress_origin=True,
            redirect_limit=0,
            socket=_direct_socket(address),
        )
    except websocket.WebSocketBadStatusException as refusal:
        status = refusal.status_code
        if status == 401:
            raise Unauthorized(f"{address.page} refused the token") from None
        kind = Forbidden if status == 403 else Unavailable
        raise kind(f"{address.socket} answered with HTTP status {status}") from None
    except (OSError, websocket.WebSocketException) as fault:
        raise Unavailable(f"cannot reach {address.page}: {fault}") from None


def _direct_socket(address: Address) -> socket.socket | None:
    """For a local daemon, which the library would look for behind any `http_proxy`."""
    url = urlsplit(address.page)
    if url.scheme != "http" or url.hostname not in ("127.0.0.1", "::1", "0.0.0.0"):
        return None
    direct = socket.create_connection((url.hostname, url.port or 80), _HANDSHAKE_SECONDS)
    direct.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return direct


class Channel:
    """Once it is open, a broken connection is an OSError."""

    def __init__(self, address: Address) -> None:
        opened = _open(address).sock
        assert opened
        self._socket: socket.socket = opened
        self._socket.settimeout(None)  # a step may take any time
        self._unread = b""

    def close(self) -> None:
        self._socket.close()

    def send(self, json: bytes) -> None:
        text = json + b" " * (-len(json) % 4)  # so that it is masked a word at a time
        size = len(text)
        if size < 126:
            head = struct.pack("!BB", _FINAL | ABNF.OPCODE_TEXT, _MASKED | size)
        elif size < 65536:
            head = struct.pack("!BBH", _FINAL | ABNF.OPCODE_TEXT, _MASKED | 126, size)
        else:
            head = struct.pack("!BBQ", _FINAL | ABNF.OPCODE_TEXT, _MASKED | 127, size)
        key = os.urandom(4)
        masked = np.frombuffer(text, np.uint32) ^ np.frombuffer(key, np.uint32)
        self._socket.sendall(head + key + masked.data)

    def receive(self) -> bytes:
        message = b""
        while True:
            first, payload = self._frame()
            opcode = first & 15
            if opcode <= ABNF.OPCODE_BINARY:
                message += payload
                if first & _FINAL:
                    return message
            elif opcode == ABNF.OPCODE_PING:
                self._socket.sendall(ABNF.create_frame(payload, ABNF.OPCODE_PONG).format())
            elif opcode == ABNF.OPCODE_CLOSE:
                reason = payload[2:].decode(errors="replace")
                raise Limit(reason) if payload[:2] == _TOO_LARGE else ConnectionError(reason)

    def wait(self, seconds: float | None) -> bool:
        """Whether anything, if only the connection's end, comes in that time."""
        try:
            self._socket.settimeout(seconds)
            self._unread = self._unread or self._socket.recv(_READ_BYTES)
        except (BlockingIOError, ssl.SSLWantReadError):
            return False
        except OSError as fault:
            return fault.errno is not None  # only our own timeout has no number
        finally:
            self._socket.settimeout(None)
        return True

    def _frame(self) -> tuple[int, bytes]:
        """Its first byte, and its payload."""
        data = self._unread if len(self._unread) >= 2 else self._read_to(2)
        start, size = 2, data[1]
        if size >= 126:
            start = 4 if size == 126 else 10
            data = data if len(data) >= start else self._read_to(start)
            size = int.from_bytes(data[2:start], "big")
        end = start + size
        data = data if len(data) >= end else self._read_to(end)
        self._unread = data[end:]
        return data[0], data[start:end]

    def _read_to(self, size: int) -> bytes:
        parts, missing = [self._unread] if self._unread else [], size - len(self._unread)
        while missing > 0:
            parts.append(part := self._socket.recv(_READ_BYTES))
            if not part:
                raise ConnectionError("the daemon hung up")
            missing -= len(part)
        self._unread = b"".join(parts)
        return self._unread
