"""python_peers.py fastapi|openenv PORT RESULTS: answers each step with the next of the results."""

# These packages are installed only where the benchmark runs.
# mypy: disable-error-code="import-not-found, import-untyped, misc, untyped-decorator"

import contextlib
import itertools
import json
import sys
from pathlib import Path
from typing import Any

import orjson
import uvicorn
from fastapi import FastAPI, WebSocket, WebSocketDisconnect

RESULTS = json.loads(Path(sys.argv[3]).read_text())


def fastapi_app() -> Any:
    app = FastAPI()

    @app.websocket("/rpc")
    async def serve(socket: WebSocket) -> None:
        await socket.accept()
        with contextlib.suppress(WebSocketDisconnect):
            for result in itertools.cycle(RESULTS):
                call = orjson.loads(await socket.receive_text())
                reply = {"jsonrpc": "2.0", "id": call["id"], "result": result}
                await socket.send_bytes(orjson.dumps(reply))

    return app


def openenv_app() -> Any:
    from openenv.core import env_server

    class Turn(env_server.Action):
        action: list[float]

    class Readings(env_server.Observation):
        readings: list[float]

    class Canned(env_server.Environment):
        def __init__(self) -> None:
            super().__init__()
            self.results = itertools.cycle(RESULTS)

        def reset(self, **_: Any) -> Readings:
            return self.step(None)

        def step(self, action: Turn | None, **_: Any) -> Readings:
            result = next(self.results)
            return Readings(readings=result["observation"], reward=result["reward"])

        @property
        def state(self) -> Any:
            return env_server.State()

    return env_server.create_fastapi_app(Canned, Turn, Readings)


APP = {"fastapi": fastapi_app, "openenv": openenv_app}[sys.argv[1]]()
uvicorn.run(
    APP, host="127.0.0.1", port=int(sys.argv[2]), log_level="critical", ws_ping_interval=None
)
