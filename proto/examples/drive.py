"""Steers a robot away from the nearer wall, with `websockets` and no hebbd package.

HEBBD_TOKEN=$(hebbd token) python drive.py

Set MAP to hard-maze or kheperax-standard for a robot that takes two numbers.
"""

import json
import os
from typing import Any

from websockets.sync.client import connect

url = os.environ.get("HEBBD_URL", "http://127.0.0.1:4322").rstrip("/")
headers = {"Authorization": f"Bearer {os.environ['HEBBD_TOKEN']}"}
map_name = os.environ.get("MAP", "two-detours")


def steer(seen: list[float]) -> list[float]:
    """The rangefinders run from left to right."""
    if map_name in ("medium-maze", "hard-maze"):
        return [seen[1] - seen[3], 1]  # turn and speed, from distances
    if map_name == "kheperax-standard":
        return [seen[2], seen[0]]  # the left and right wheels, from distances
    return [seen[7] - seen[3]]  # the turn, from readings that rise as a wall nears


with connect(f"ws{url.removeprefix('http')}/rpc", additional_headers=headers) as socket:

    def call(method: str, **params: Any) -> Any:
        socket.send(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}))
        reply = json.loads(socket.recv())
        if "error" in reply:
            raise SystemExit(reply["error"]["message"])
        return reply["result"]

    state = call("session.create", world="maze", controller="client", map=map_name, seed=1)
    session = state["session"]
    for _ in range(25):
        state = call("session.step", session=session, ticks=4, action=steer(state["observation"]))
    print(f"Drove {state['tick']} ticks: {url}/#session={session}")
