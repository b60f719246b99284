"""A session's frames and events, over a connection of their own."""

import time
from collections.abc import Generator

from .connection import Connection
from .values import Json, arrays


def notifications(
    original: Connection, subscription: Json, timeout: float | None
) -> Generator[tuple[str, Json], None, None]:
    """Yields ("frame" or "event", its members), and subscribes again after a break."""
    connection = original.clone()
    subscribed_at = None
    deadline = None if timeout is None else time.monotonic() + timeout

    def receive() -> Json:
        nonlocal subscribed_at
        if subscribed_at != connection.disconnects:
            connection.exchange("session.subscribe", subscription)
            subscribed_at = connection.disconnects
        in_time = deadline is None or time.monotonic() < deadline
        if in_time and (message := connection.notification(deadline)):
            return message
        raise TimeoutError(f"the session was still being watched after {timeout} s")

    try:
        while True:
            message = connection.retry(receive)
            yield message["method"].removeprefix("session."), arrays(message["params"])
            if message["params"].get("event") in ("deleted", "unshared"):
                return
    finally:
        connection.close()
