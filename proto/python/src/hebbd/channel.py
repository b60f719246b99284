"""Whole messages over one WebSocket.

The library makes the connection, through any proxy and TLS. Frames are read and written here,
since its objects for them cost as much as all the rest of a step.
"""

import os
import socket
import ssl
import struct
import time
import weakref
from collections.abc import Mapping
from urllib.parse import urljoin, urlsplit

import numpy as np
import websocket
from websocket import ABNF

from .address import Address
from .errors import Forbidden, HebbdError, Limit, Unauthorized, Unavailable

_HANDSHAKE_SECONDS = 10
_READ_BYTES = 120_000  # malloc would mmap a larger buffer for each read
_SEND_WORDS = _READ_BYTES // 4  # and for each write
_FINAL = _MASKED = 0x80
_ZERO_KEY = bytes(4)
_TOO_LARGE = (1009).to_bytes(2, "big")


def _open(address: Address) -> websocket.WebSocket:
    opened = websocket.WebSocket()
    try:
        opened.connect(  # type: ignore[no-untyped-call]
            address.socket,
            timeout=_HANDSHAKE_SECONDS,
            header={"Authorization": f"Bearer {address.token}"},
            suppress_origin=True,
            redirect_limit=0,
            socket=_direct_socket(address) if _is_local(address) else None,
        )
    except websocket.WebSocketBadStatusException as refusal:
        raise _refusal(address, refusal.status_code, refusal.resp_headers) from None
    except (OSError, websocket.WebSocketException) as fault:
        if not opened.handshake_response:
            raise Unavailable(f"cannot reach {address.page}: {fault}") from None
    # Some versions of the library take a redirect for a success, and none says where it leads.
    answer = opened.handshake_response
    if answer and answer.status != 101:
        opened.shutdown()  # type: ignore[no-untyped-call]
        raise _refusal(address, answer.status, answer.headers)
    return opened


def _refusal(address: Address, status: int, headers: Mapping[str, str] | None) -> HebbdError:
    if status == 401:
        return Unauthorized(f"{address.page} refused the token")
    if 300 <= status < 400 and headers and "location" in headers:
        # It is not followed, since the token would go to wherever it leads.
        target = urljoin(f"{address.page}rpc", headers["location"]).removesuffix("rpc")
        return Unavailable(
            f"{address.page} redirects to {target}; if that is the daemon, give that address"
        )
    kind = Forbidden if status == 403 else Unavailable
    return kind(f"{address.socket} answered with HTTP status {status}")


def _is_local(address: Address) -> bool:
    url = urlsplit(address.page)
    return url.scheme == "http" and url.hostname in ("127.0.0.1", "::1", "0.0.0.0")


def _direct_socket(address: Address) -> socket.socket:
    """For a local daemon, which the library would look for behind any `http_proxy`."""
    url = urlsplit(address.page)
    direct = socket.create_connection((url.hostname, url.port or 80), _HANDSHAKE_SECONDS)
    direct.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return direct


def _frame_head(opcode: int, size: int) -> bytes:
    """All that comes before the masking key."""
    if size < 126:
        return struct.pack("!BB", _FINAL | opcode, _MASKED | size)
    if size < 65536:
        return struct.pack("!BBH", _FINAL | opcode, _MASKED | 126, size)
    return struct.pack("!BBQ", _FINAL | opcode, _MASKED | 127, size)


class Channel:
    """Once it is open, a broken connection is an OSError."""

    def __init__(self, address: Address) -> None:
        opened = _open(address).sock
        assert opened
        self._socket: socket.socket = opened
        self._socket.settimeout(None)  # a step may take any time
        self._is_local = _is_local(address)
        self._unread = b""
        self._fragments: list[bytes] = []
        weakref.finalize(self, opened.close).atexit = False

    def close(self) -> None:
        self._socket.close()

    def send(self, json: bytes, attachment: memoryview | None = None) -> None:
        """An attachment is a flat view of bytes, and a whole number of 32-bit words."""
        # The JSON is padded so that it is masked a word at a time.
        if attachment is None:
            json += b" " * (-len(json) % 4)
            head = _frame_head(ABNF.OPCODE_TEXT, len(json))
        else:
            json += b" " * (-(len(json) + 1) % 4) + b"\0"
            head = _frame_head(ABNF.OPCODE_BINARY, len(json) + len(attachment))
        if self._is_local:
            # Masks protect proxies on the way, and there are none. Zeros spare both ends a pass.
            self._socket.sendall(head + _ZERO_KEY + json)
            if attachment:
                self._socket.sendall(attachment)
        else:
            key = os.urandom(4)
            self._send_masked(head + key, json, key)
            if attachment:
                self._send_masked(b"", attachment, key)

    def _send_masked(self, head: bytes, payload: bytes | memoryview, key: bytes) -> None:
        words, mask = np.frombuffer(payload, np.uint32), np.frombuffer(key, np.uint32)
        for start in range(0, len(words), _SEND_WORDS):
            self._socket.sendall(head + (words[start : start + _SEND_WORDS] ^ mask).data)
            head = b""

    def receive(self, deadline: float | None = None) -> bytes | None:
        """None if the message is not whole by that `time.monotonic()`. What has come is kept."""
        while frame := self._frame(deadline):
            first, payload = frame
            opcode = first & 15
            if opcode <= ABNF.OPCODE_BINARY:
                self._fragments.append(payload)
                if first & _FINAL:
                    whole, self._fragments = self._fragments, []
                    return b"".join(whole)
            elif opcode == ABNF.OPCODE_PING:
                self._socket.sendall(ABNF.create_frame(payload, ABNF.OPCODE_PONG).format())
            elif opcode == ABNF.OPCODE_CLOSE:
                reason = payload[2:].decode(errors="replace")
                raise Limit(reason) if payload[:2] == _TOO_LARGE else ConnectionError(reason)
        return None

    def _frame(self, deadline: float | None) -> tuple[int, bytes] | None:
        """Its first byte, and its payload."""
        end = 2
        while len(self._unread) >= end or self._read_to(end, deadline):
            data = self._unread
            start, size = 2, data[1]
            if size >= 126:
                start = 4 if size == 126 else 10
                size = int.from_bytes(data[2:start], "big") if len(data) >= start else 0
            end = start + size
            if len(data) >= end:
                self._unread = data[end:]
                return data[0], data[start:end]
        return None

    def _read_to(self, size: int, deadline: float | None) -> bool:
        parts, missing = [self._unread] if self._unread else [], size - len(self._unread)
        while missing > 0:
            part = self._socket.recv(_READ_BYTES) if deadline is None else self._read_by(deadline)
            if part is None:
                break
            if not part:
                raise ConnectionError("the daemon closed the connection")
            parts.append(part)
            missing -= len(part)
        self._unread = b"".join(parts)
        return missing <= 0

    def _read_by(self, deadline: float) -> bytes | None:
        self._socket.settimeout(max(deadline - time.monotonic(), 0))
        try:
            return self._socket.recv(_READ_BYTES)
        except (BlockingIOError, ssl.SSLWantReadError):
            return None
        except TimeoutError as fault:
            if fault.errno is None:  # our own, and not the kernel's
                return None
            raise
        finally:
            self._socket.settimeout(None)
