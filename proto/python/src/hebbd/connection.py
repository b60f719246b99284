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
from functools import partial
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
# A pickle of results holds only the digest of its token. This maps each digest back to the token.
_tokens: dict[bytes, str] = {}


def encode_call(method: str, params: Json, id: int = 0) -> bytes:
    call = {"jsonrpc": "2.0", "id": id, "method": method, "params": params}
    return orjson.dumps(call, default=plain)


def result_of(reply: Json) -> Json:
    if "error" in reply:
        raise error_from(reply["error"])
    result: Json = reply["result"]
    return result


class Connection:
    """It connects at its first call. A copy, a pickle or a forked process gets its own socket."""

    def __init__(self, locate: Locator, patience: float) -> None:
        self.locate, self.patience = locate, patience
        self.address: Address | None = None
        self.disconnects = 0
        self.lock = threading.RLock()
        self.notifications: deque[Json] = deque(maxlen=1000)  # those that came before a reply
        self._channel: Channel | None = None
        self._public_url: str | None = None
        self._has_handshake = False
        if locate.token:
            _tokens[_digest(locate.token)] = locate.token
        _connections.add(self)

    def __reduce__(self) -> tuple[type[Connection], tuple[Locator, float]]:
        return Connection, (replace(self.locate, may_start=True), self.patience)

    def clone(self) -> Connection:
        """A second connection to the same daemon."""
        return Connection(replace(self.locate), self.patience)

    def clone_without_waiting(self) -> Connection:
        """A clone that does not start a daemon, and does not wait for one that has gone."""
        return Connection(replace(self.locate, may_start=False), 0)

    def clone_without_token(self) -> Connection:
        """A clone whose pickle holds no token. Only this process can put the token back."""
        return _ConnectionWithoutToken(replace(self.locate), self.patience)

    def open(self) -> None:
        """Connects now, and fails at once if it cannot."""
        for tries_left in reversed(range(_OPENING_TRIES)):
            self.address = self.locate()
            try:
                self._channel = Channel(self.address)
                self._handshake()
                return
            except Unavailable:
                self.close()
                # A daemon in the background may have stopped, for lack of use, just after we
                # found it. The next try starts a new one.
                if not (tries_left and self.address.in_background):
                    raise

    def _handshake(self) -> None:
        info = self.exchange("server.info", {})
        assert self.address
        self._public_url, self._has_handshake = info.get("public_url"), True
        # A user who ran `hebbd serve` will also restart it, so we must not start another.
        self.locate.may_start = self.address.in_background
        if info["version"] != __version__:
            warnings.warn(_version_warning(self.address, info["version"]), stacklevel=4)

    @property
    def page(self) -> str:
        """The daemon's `public_url` if it has one, or else the address at which we reach it."""
        if not self._has_handshake:
            self.retry(self._handshake)
        assert self.address
        return self._public_url.rstrip("/") + "/" if self._public_url else self.address.page

    @property
    def browser_page(self) -> str:
        """The address of the page, as the browser of this process's user can reach it."""
        page = self.page
        return page if self._public_url else through_proxy(page)

    @property
    def is_open(self) -> bool:
        return self._channel is not None

    def _reset_after_fork(self) -> None:
        self.lock = threading.RLock()  # another thread of the parent's may have held it
        self.notifications.clear()
        self.close()  # only this process's descriptor: the parent's connection stays open

    def close(self) -> None:
        if self._channel:
            self._channel.close()
            self._channel = None
            self.disconnects += 1

    def call(
        self, method: str, params: Json, parse: Parser = orjson.loads, *, repeatable: bool = True
    ) -> Json:
        """Makes one call, with the retries that `retry` describes."""
        return self.retry(partial(self.exchange, method, params, parse), repeatable=repeatable)

    def retry(self, attempt: Callable[[], T], *, repeatable: bool = True) -> T:
        """Tries until the daemon has been away for `patience` seconds.

        Unless it is `repeatable`, a call that may have been applied is not tried again.
        """
        with self.lock:
            if not repeatable:
                self._detect_disconnect()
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
        """Tries a call once. The caller must hold `lock`."""
        request = encode_call(method, params)
        try:
            self.send(request)
            reply = self.reply(parse)
        except BaseException:
            self.close()  # Ctrl-C may come between the two
            raise
        return result_of(reply)

    def send(self, request: bytes, attachment: memoryview | None = None) -> None:
        """Half of `exchange`. The caller must then take the `reply`, or `close`."""
        if not self._channel:
            self._channel = self._reopen()
        try:
            self._channel.send(request, attachment)
        except BaseException as fault:
            self._close_and_raise(fault)

    def reply(self, parse: Parser = orjson.loads) -> Json:
        """The next one to come, whichever call it answers."""
        assert self._channel
        try:
            while "id" not in (reply := parse(self._channel.receive() or b"")):
                self.notifications.append(reply)
        except BaseException as fault:
            self._close_and_raise(fault)
        return reply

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
        """The next notification, or None if none comes before `time.monotonic()` is `deadline`."""
        return self.notifications.popleft() if self.notifications else self._listen(deadline)

    def _detect_disconnect(self) -> None:
        """Finds out before a call whether the daemon closed the connection while it was idle.

        Otherwise the call would fail after it was sent, and we could not tell if it was applied.
        """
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
            self._close_and_raise(fault)
        return None if message is None else orjson.loads(message)

    def _close_and_raise(self, fault: BaseException) -> NoReturn:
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
            "That daemon stops a minute after the last program or page has left it, and the next "
            "connection then starts the right one. To replace it now, run `hebbd serve`."
        )
    return (
        f"the daemon at {address.page} is hebbd {version}, but this package is {__version__}, so "
        f"some calls may fail. {remedy}"
    )


def _after_fork() -> None:
    for connection in _connections:
        connection._reset_after_fork()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
