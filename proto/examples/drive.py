"""Steers a robot away from the nearer wall, with `websockets` and no hebbd package.

HEBBD_TOKEN=$(hebbd token) python drive.py
"""

import json
import os
from typing import Any

from websockets.sync.client import connect

url = os.environ.get("HEBBD_URL", "http://127.0.0.1:4322").rstrip("/")
headers = {"Authorization": f"Bearer {os.environ['HEBBD_TOKEN']}"}

with connect(f"ws{url.removeprefix('http')}/rpc", additional_headers=headers) as socket:

    def call(method: str, **params: Any) -> Any:
        socket.send(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}))
        reply = json.loads(socket.recv())
        if "error" in reply:
            raise SystemExit(reply["error"]["message"])
        return reply["result"]

    state = call("session.create", world="maze", controller="client", seed=1)
    session = state["session"]
    for _ in range(25):
        # The rangefinders run from left to right, and rise as a wall nears.
        turn = state["observation"][7] - state["observation"][3]
        state = call("session.step", session=session, ticks=4, action=turn)
    print(f"Drove {state['tick']} ticks: {url}/#session={session}")
