"""One WebSocket, opened again when it breaks."""

from __future__ import annotations

import hashlib
import os
import threading
import time
import warnings
import weakref
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, NoReturn, TypeVar

import orjson

from .address import Address, Locator
from .channel import Channel
from .errors import ConnectionLost, Unauthorized, Unavailable, error_from
from .page import through_proxy
from .values import Json, plain
from .version import __version__

T = TypeVar("T")
Parser = Callable[[bytes], Json]

_OPENING_TRIES = 3

_connections: weakref.WeakSet[Connection] = weakref.WeakSet()
# The tokens that pickles of results were made without, by their digests.
_tokens: dict[bytes, str] = {}


class Connection:
    """It connects at its first call. A copy, a pickle or a forked process gets its own socket."""

    def __init__(self, locate: Locator, patience: float) -> None:
        self.locate, self.patience = locate, patience
        self.address: Address | None = None
        self.breaks = 0
        self.lock = threading.RLock()
        self.notifications: deque[Json] = deque(maxlen=1000)  # those that overtook a reply
        self._channel: Channel | None = None
        self._public_url: str | None = None
        self._greeted = False
        if locate.token:
            _tokens[_digest(locate.token)] = locate.token
        _connections.add(self)

    def __reduce__(self) -> tuple[type[Connection], tuple[Locator, float]]:
        return Connection, (replace(self.locate, may_start=True), self.patience)

    def another(self) -> Connection:
        return Connection(replace(self.locate), self.patience)

    def to_running_daemon(self) -> Connection:
        """Another, which neither starts a daemon nor waits for one."""
        return Connection(replace(self.locate, may_start=False), 0)

    def without_token(self) -> Connection:
        """Another, whose pickle is safe to pass around: only this process can fill in the token."""
        return _ConnectionWithoutToken(replace(self.locate), self.patience)

    def open(self) -> None:
        """Connects now, and fails at once if it cannot."""
        for tries_left in reversed(range(_OPENING_TRIES)):
            self.address = self.locate()
            try:
                self._channel = Channel(self.address)
                self._greet()
                return
            except Unavailable:
                self.close()
                # One in the background may have been found just as it stopped for lack of use.
                if not (tries_left and self.address.in_background):
                    raise

    def _greet(self) -> None:
        info = self.exchange("server.info", {})
        assert self.address
        self._public_url, self._greeted = info.get("public_url"), True
        # Whoever runs their own daemon restarts it too, and is waited for.
        self.locate.may_start = self.address.in_background
        if info["version"] != __version__:
            warnings.warn(_version_warning(self.address, info["version"]), stacklevel=4)

    @property
    def page(self) -> str:
        """Where the daemon says that its page is, or else where it is reached."""
        if not self._greeted:
            self.persist(self._greet)
        assert self.address
        return self._public_url.rstrip("/") + "/" if self._public_url else self.address.page

    @property
    def browser_page(self) -> str:
        """The same, for the browser of this process's user."""
        page = self.page
        return page if self._public_url else through_proxy(page)

    def _leave_socket_to_parent(self) -> None:
        self.lock = threading.RLock()  # another thread of the parent's may have held it
        self.notifications.clear()
        self.close()  # only this process's descriptor, with no goodbye

    def close(self) -> None:
        if self._channel:
            self._channel.close()
            self._channel = None
            self.breaks += 1

    def persist(self, attempt: Callable[[], T], *, repeatable: bool = True) -> T:
        """Tries until the daemon has been away for `patience` seconds.

        Unless it is `repeatable`, a call that may have been applied is not tried again.
        """
        with self.lock:
            if not repeatable:
                self._notice_break()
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
        if not self._channel:
            self._channel = self._reopen()
        try:
            self._channel.send(request)
            while "id" not in (reply := parse(self._channel.receive() or b"")):
                self.notifications.append(reply)
        except BaseException as fault:
            self._break(fault)
        if "error" in reply:
            raise error_from(reply["error"])
        result: Json = reply["result"]
        return result

    def _reopen(self) -> Channel:
        try:
            self.address = self.locate()
        except Unauthorized:
            if not self.address:
                raise
            # A data folder's token is found only while its daemon runs.
            raise Unavailable(f"the daemon of {self.address.page} has stopped") from None
        return Channel(self.address)

    def notification(self, deadline: float | None) -> Json | None:
        """The next one, if it comes by that `time.monotonic()`."""
        return self.notifications.popleft() if self.notifications else self._listen(deadline)

    def _notice_break(self) -> None:
        """The daemon may have hung up while we were idle, and then no call is in doubt."""
        now = time.monotonic()
        with suppress(ConnectionLost):
            while self._channel and (notification := self._listen(now)):
                self.notifications.append(notification)

    def _listen(self, deadline: float | None) -> Json | None:
        try:
            if not self._channel:
                raise ConnectionError("it is closed")
            message = self._channel.receive(deadline)
        except BaseException as fault:
            self._break(fault)
        return None if message is None else orjson.loads(message)

    def _break(self, fault: BaseException) -> NoReturn:
        self.close()  # also after Ctrl-C, or the reply would be taken for the next call's
        if isinstance(fault, OSError):
            assert self.address
            raise ConnectionLost(f"lost {self.address.page}: {fault}") from None
        raise fault


class _ConnectionWithoutToken(Connection):
    def __reduce__(self) -> Any:
        digest = _digest(self.locate.token) if self.locate.token else b""
        return _with_token, (replace(self.locate, token=None), digest, self.patience)


def _digest(token: str) -> bytes:
    return hashlib.sha256(token.encode()).digest()


def _with_token(locate: Locator, digest: bytes, patience: float) -> Connection:
    return Connection(replace(locate, token=_tokens.get(digest), may_start=True), patience)


def _version_warning(address: Address, version: str) -> str:
    remedy = "Install the same version of both."
    if address.in_background:
        remedy = (
            "It stops a minute after its last program or page has gone, and the next connection "
            "then starts the right one. `hebbd serve` replaces it now."
        )
    return (
        f"the daemon at {address.page} is hebbd {version}, but this package is {__version__}, so "
        f"some calls may fail. {remedy}"
    )


def _after_fork() -> None:
    for connection in _connections:
        connection._leave_socket_to_parent()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
