"""The OpenRPC document, and a check of messages against it, which every test's client makes."""

import functools
import json
import subprocess
from pathlib import Path

import jsonschema_rs

PARTS = Path(__file__).resolve().parents[2] / "proto/openrpc"
NOTIFICATIONS = {"session.frame": "Frame", "session.event": "Event"}


@functools.cache
def document():
    command = ["jq", "--slurp", "--from-file", PARTS / "join.jq", *sorted(PARTS.glob("*.json"))]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


@functools.cache
def validator(name):
    """Of a method's result, or a notification's parameters."""
    if name in NOTIFICATIONS:
        schema = {"$ref": f"#/components/schemas/{NOTIFICATIONS[name]}"}
    else:
        schema = next(m["result"]["schema"] for m in document()["methods"] if m["name"] == name)
    return jsonschema_rs.Draft7Validator(
        {"allOf": [schema], "components": document()["components"]}
    )


def check_message(message, method):
    """`method` is that of the call which the message answers, if it answers one."""
    if "error" in message:
        error = message["error"]
        described = document()["components"]["errors"][error["data"]["kind"]]
        assert error.keys() == {"code", "message", "data"} and error["message"], error
        assert error["code"] == described["code"], error
    elif "result" in message:
        validator(method).validate(message["result"])
    else:
        validator(message["method"]).validate(message["params"])
