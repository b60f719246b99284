"""The OpenRPC document against its meta-schema, and every method against the document.

Each test's client checks what it receives. The tour here makes sure that no method is left out.
"""

import copy
import json
import subprocess

import jsonschema_rs
import pytest
from daemon import ROOT, eventually
from lab import RULE
from openrpc import NOTIFICATIONS, check_message, document

METHODS = {method["name"]: method for method in document()["methods"]}
ROOM = {"walls": [[0, 0, 99, 0], [0, 99, 99, 99]], "start": {"x": 50, "y": 50, "heading": 0}}


def meta_schema():
    script = """console.log(JSON.stringify([require("@open-rpc/meta-schema").openrpcDocument,
                                            require("@json-schema-tools/meta-schema/schema.json")]))"""
    text = subprocess.run(["node", "-e", script], cwd=ROOT, check=True, capture_output=True).stdout
    # Each is draft 7, under a name of its own for that.
    whole, of_schemas = (
        schema | {"$schema": "http://json-schema.org/draft-07/schema#"}
        for schema in json.loads(text)
    )
    # The one refers to the other by a URL, which must not be fetched.
    return jsonschema_rs.Draft7Validator(whole, retriever=lambda _: of_schemas)


def test_the_daemon_serves_the_document_and_it_passes_the_meta_schema(client):
    served = client.call("rpc.discover")
    assert served == document() and len(METHODS) == len(served["methods"])
    validator = meta_schema()
    validator.validate(served)
    broken = copy.deepcopy(served)
    broken["methods"][0]["result"]["schema"] = {"type": "lsit"}
    assert not validator.is_valid(broken)


def tour_sessions(call):
    session = call("session.create", world="maze", controller="client")["session"]
    for verb in "get", "observe", "subscribe", "pause", "reset", "save", "export", "fork":
        call(f"session.{verb}", session=session)
    call("session.step", session=session, action=0)
    call("session.set", session=session, name="toured")
    call("session.run", session=session)
    call("session.trace", session=session, fields="pose", events=True)
    call("session.list")
    call("session.unsubscribe", session=session)
    call("session.delete", session=session)


def tour_groups(call):
    group = call("group.create", world="arena", count=2)["group"]
    call("group.step", group=group, ticks=10_000, final_fields="outcome")
    call("group.list")
    for verb in "reset", "get", "delete":
        call(f"group.{verb}", group=group)
    call("population.evaluate", world="arena", count=2, fields=["pose", "outcome"])


def tour_maps(call):
    call("map.convert", map=ROOM)
    call("map.put", name="room", map=ROOM)
    call("map.list")
    for verb in "get", "delete":
        call(f"map.{verb}", name="room")


def tour_rules(call):
    call("rule.check", source="not a rule")
    call("rule.put", name="drift", source=RULE)
    call("rule.list")
    call("rule.names")
    for verb in "check", "get", "delete":
        call(f"rule.{verb}", name="drift")


def tour_experiments(call):
    call("experiment.specs")
    experiment = call("experiment.start", spec={"world": "arena", "trials": 3})["experiment"]
    eventually(lambda: call("experiment.status", experiment=experiment)["state"] == "finished")
    results = call("experiment.results", experiment=experiment)
    call("experiment.report", spec=results["summary"]["spec"], rows=results["rows"])
    call("experiment.trial", experiment=experiment, condition=0, trial=1)
    call("experiment.resume", experiment=experiment)
    call("experiment.list")
    endless = call("experiment.start", name="maze-variants", trials=100_000)["experiment"]
    for verb in "cancel", "resume", "delete":
        call(f"experiment.{verb}", experiment=endless)


def tour_users(call):
    call("user.add", name="ada")
    call("user.import", list="name\nbo\ncy\n")
    call("user.list")
    call("user.set", name="ada", role="admin")
    for verb in "get", "renew", "revoke":
        call(f"user.{verb}", name="ada")
    call("user.remove", name="ada", work="delete")
    session = call("session.create", world="arena")["session"]
    call("share.set", session=session, users=["bo"])
    link = call("share.link", session=session)["link"]
    call("share.get", session=session)
    call("share.unlink", session=session, link=link)


def test_every_method_and_notification_is_as_described(daemon):
    answered = set()

    def check_and_note(message, method):
        check_message(message, method)
        answered.add(method if "result" in message else message.get("method"))

    with daemon.connect(token=None) as client:
        client.check = check_and_note
        client.call("auth.login", token=daemon.token)
        client.call("auth.identity")
        client.call("rpc.discover")
        client.call("server.info")
        for tour in tour_sessions, tour_groups, tour_maps, tour_experiments, tour_users:
            tour(client.call)
        tour_rules(client.call)
    assert answered == METHODS.keys() | NOTIFICATIONS.keys(), "add what is missing to a tour"


@pytest.mark.parametrize("name", METHODS)
def test_every_methods_errors_are_as_described(client, name):
    refusal = client.refusal(name, no_such_parameter=1)
    assert (refusal.kind, refusal.field) == ("invalid_params", "no_such_parameter")
    required = [param["name"] for param in METHODS[name]["params"] if param.get("required")]
    if required:
        refusal = client.refusal(name)
        assert refusal.kind == "invalid_params" and refusal.field in required
    if required in (["session"], ["group"], ["experiment"]):
        assert client.refusal(name, **{required[0]: "0" * 16}).kind == "not_found"


@pytest.mark.parametrize(
    ("message", "method"),
    [
        ({"result": {"tick": 1}}, "session.save"),
        ({"result": {"tick": -1, "hash": ""}}, "session.save"),
        ({"result": {"more": 1}}, "session.delete"),
        ({"error": {"code": 2, "message": "?", "data": {"kind": "not_found"}}}, None),
        ({"method": "session.event", "params": {"tick": 1}}, None),
    ],
)
def test_the_check_refuses_what_is_not_described(message, method):
    with pytest.raises((AssertionError, jsonschema_rs.ValidationError)):
        check_message(message, method)
