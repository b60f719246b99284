"""One WebSocket, opened again when it breaks."""

import selectors
import socket
import ssl
import threading
import time
from collections import deque
from collections.abc import Callable
from typing import TypeVar
from urllib.parse import urlsplit

import orjson
import websocket

from .address import Address
from .errors import ConnectionLost, Forbidden, Limit, Unauthorized, Unavailable, error_from
from .values import Json, plain

T = TypeVar("T")
Parser = Callable[[bytes], Json]

_HANDSHAKE_SECONDS = 10
_TOO_LARGE = (1009).to_bytes(2, "big")


def _open_socket(address: Address) -> websocket.WebSocket:
    try:
        opened = websocket.create_connection(
            address.socket,
            timeout=_HANDSHAKE_SECONDS,
            header={"Authorization": f"Bearer {address.token}"},
            suppress_origin=True,
            redirect_limit=0,
            # The JSON library checks it, a hundred times faster.
            skip_utf8_validation=True,
            enable_multithread=False,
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
    opened.settimeout(None)  # a step may take any time; TCP keep-alive notices a dead peer
    return opened


def _direct_socket(address: Address) -> socket.socket | None:
    """For a local daemon, which the library would look for behind any `http_proxy`."""
    url = urlsplit(address.page)
    if url.scheme != "http" or url.hostname not in ("127.0.0.1", "::1", "0.0.0.0"):
        return None
    direct = socket.create_connection((url.hostname, url.port or 80), _HANDSHAKE_SECONDS)
    direct.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return direct


class Connection:
    """`find` is asked each time, since a local daemon may come back on another port."""

    def __init__(self, find: Callable[[], Address], patience: float) -> None:
        self.find, self.patience = find, patience
        self.address = find()
        self.breaks = 0
        self.lock = threading.RLock()
        self.notifications: deque[Json] = deque(maxlen=1000)  # those that overtook a reply
        self._socket: websocket.WebSocket | None = _open_socket(self.address)

    def close(self) -> None:
        if self._socket:
            self._socket.shutdown()  # type: ignore[no-untyped-call]
            self._socket = None
            self.breaks += 1

    def persist(self, attempt: Callable[[], T], *, repeatable: bool = True) -> T:
        """Tries until the daemon has been away for `patience` seconds.

        Unless it is `repeatable`, a call that may have been applied is not tried again.
        """
        with self.lock:
            if not repeatable and self._has_news():
                self.close()  # the daemon hung up while we were idle
            deadline, pause = None, 0.01
            while True:
                try:
                    return attempt()
                except Unavailable as fault:
                    self.close()
                    deadline = deadline or time.monotonic() + self.patience
                    in_doubt = isinstance(fault, ConnectionLost) and not repeatable
                    if in_doubt or time.monotonic() >= deadline:
                        raise
                time.sleep(pause)
                pause = min(2 * pause, 0.5)

    def exchange(self, method: str, params: Json, parse: Parser = orjson.loads) -> Json:
        """One try at one call, for the holder of `lock`."""
        request = orjson.dumps(
            {"jsonrpc": "2.0", "id": 0, "method": method, "params": params}, default=plain
        )
        if not self._socket:
            try:
                self.address = self.find()
            except Unauthorized:  # a data folder's token is found only while its daemon runs
                raise Unavailable(f"the daemon of {self.address.page} has stopped") from None
            self._socket = _open_socket(self.address)
        reply = parse(self._receive(request))
        while "id" not in reply:
            self.notifications.append(reply)
            reply = parse(self._receive())
        if "error" in reply:
            raise error_from(reply["error"])
        result: Json = reply["result"]
        return result

    def notification(self) -> Json:
        return self.notifications.popleft() if self.notifications else orjson.loads(self._receive())

    def wait(self, seconds: float | None) -> bool:
        """Whether a notification, or the connection's end, comes in that time."""
        return bool(self.notifications) or self._has_news(seconds)

    def _has_news(self, seconds: float | None = 0) -> bool:
        raw = self._socket and self._socket.sock
        if not raw or (isinstance(raw, ssl.SSLSocket) and raw.pending()):
            return True
        with selectors.DefaultSelector() as selector:
            selector.register(raw, selectors.EVENT_READ)
            return bool(selector.select(seconds))

    def _receive(self, request: bytes | None = None) -> bytes:
        try:
            if not self._socket:
                raise ConnectionError("it is closed")
            if request:
                self._socket.send(request)
            opcode, payload = self._socket.recv_data()
            if opcode == websocket.ABNF.OPCODE_CLOSE:
                reason = payload[2:].decode(errors="replace")
                raise Limit(reason) if payload[:2] == _TOO_LARGE else ConnectionError(reason)
        except BaseException as fault:
            self.close()  # also after Ctrl-C, or the reply would be taken for the next call's
            if isinstance(fault, OSError | websocket.WebSocketException):
                raise ConnectionLost(f"lost {self.address.page}: {fault}") from None
            raise
        return bytes(payload)
