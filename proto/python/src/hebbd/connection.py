"""One WebSocket, opened again when it breaks."""

import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn, TypeVar

import orjson

from .address import Address
from .channel import Channel
from .errors import ConnectionLost, Unauthorized, Unavailable, error_from
from .values import Json, plain

T = TypeVar("T")
Parser = Callable[[bytes], Json]


class Connection:
    """`find` is asked each time, since a local daemon may come back on another port."""

    def __init__(self, find: Callable[[], Address], patience: float) -> None:
        self.find, self.patience = find, patience
        self.address = find()
        self.breaks = 0
        self.lock = threading.RLock()
        self.notifications: deque[Json] = deque(maxlen=1000)  # those that overtook a reply
        self._channel: Channel | None = Channel(self.address)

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
            try:
                self.address = self.find()
            except Unauthorized:  # a data folder's token is found only while its daemon runs
                raise Unavailable(f"the daemon of {self.address.page} has stopped") from None
            self._channel = Channel(self.address)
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
            raise ConnectionLost(f"lost {self.address.page}: {fault}") from None
        raise fault
