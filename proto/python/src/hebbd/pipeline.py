"""A series of calls, each of which is sent while the one before it runs."""

from collections.abc import Callable, Generator
from contextlib import suppress
from functools import partial

from .connection import Connection, encode_call, result_of
from .errors import ConnectionLost
from .values import Json

# With more, we could be sending while the daemon waits for us to read a reply.
_CALLS_IN_FLIGHT = 2

# Gives the parameters and the attachment of the call with a number.
CallMaker = Callable[[int], tuple[Json, memoryview | None]]


def pipelined(
    connection: Connection, method: str, count: int, make_call: CallMaker
) -> Generator[Json, None, None]:
    """Yields the results of `count` calls in order, and holds the connection until it is closed.

    The calls must be safe to repeat, since unanswered ones are sent again after a disconnect.
    """
    with connection.lock:
        pipeline = _Pipeline(connection, method, count, make_call)
        try:
            for number in range(count):
                yield connection.retry(partial(pipeline.result, number))
        except Exception:
            pipeline.drain()  # to close the connection would end its temporary sessions
            raise
        finally:
            if pipeline.is_waiting():
                connection.close()  # which stops those calls, and keeps their replies from the next


class _Pipeline:
    def __init__(
        self, connection: Connection, method: str, count: int, make_call: CallMaker
    ) -> None:
        self._connection, self._method = connection, method
        self._count, self._make_call = count, make_call
        self._unanswered: set[int] = set()
        self._replies: dict[int, Json] = {}  # small calls may end in any order

    def is_waiting(self) -> bool:
        return bool(self._unanswered) and self._connection.is_open

    def result(self, number: int) -> Json:
        """Tries once to get it, and first sends the call after it."""
        if not self._connection.is_open:
            self._unanswered.clear()
        for due in range(number, min(number + _CALLS_IN_FLIGHT, self._count)):
            if due not in self._unanswered and due not in self._replies:
                self._send(due)
        while number not in self._replies:
            self._receive()
        return result_of(self._replies.pop(number))

    def drain(self) -> None:
        with suppress(ConnectionLost):
            while self.is_waiting():
                self._receive()

    def _send(self, number: int) -> None:
        params, attachment = self._make_call(number)
        request = encode_call(self._method, params, number)
        self._unanswered.add(number)
        self._connection.send(request, attachment)

    def _receive(self) -> None:
        reply = self._connection.reply()
        # A message that the daemon cannot read is refused in its turn, and without its id.
        number = min(self._unanswered) if reply["id"] is None else reply["id"]
        self._replies[number] = reply
        self._unanswered.remove(number)
