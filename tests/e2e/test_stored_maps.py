"""map.put, get, list and delete."""

import json

import pytest

pytestmark = pytest.mark.threads


def corridor(length):
    return {"walls": [[length, -50, length, 50]], "start": {"x": 0, "y": 0, "heading": 0}}


def distance_ahead(client, session):
    return client.field(session, "sensors")["ranges"][5]


def test_a_session_keeps_the_map_that_it_began_on(start_daemon):
    daemon = start_daemon()
    with daemon.connect() as client:
        client.call("map.put", name="hall ロ'", map=json.dumps(corridor(100)))
        first = client.create(controller="client", map="hall ロ'")
        assert client.refusal("map.put", name="hall ロ'", map=corridor(60)).kind == "conflict"
        client.call("map.put", name="hall ロ'", map=corridor(60), replace=True)
        second = client.create(controller="client", map="hall ロ'")
        client.call("map.delete", name="hall ロ'")
        assert client.refusal("map.get", name="hall ロ'").kind == "not_found"
    daemon.stop()
    with start_daemon().connect() as client:
        assert [distance_ahead(client, s) for s in (first, second)] == pytest.approx([100, 60])


def test_maps_are_stored_listed_and_suggested(start_daemon):
    daemon = start_daemon()
    with daemon.connect() as client:
        client.call("map.put", name="corridor", map="1\n0 0\n0\n80 0\n100 -50 100 50\n")
    daemon.kill()
    with start_daemon().connect() as client:
        listed = client.call("map.list")["maps"]
        assert listed[0] == {"name": "two-detours", "owner": None, "world": "maze", "builtin": True}
        assert listed[-1] == {
            "name": "corridor",
            "world": "maze",
            "owner": "owner",
            "builtin": False,
        }
        assert client.call("map.get", name="corridor")["map"]["walls"] == [[100, -50, 100, 50]]
        assert '"corridor"' in client.refusal("session.create", world="maze", map="coridor").message


def test_a_bad_map_is_named_and_replaces_nothing(client):
    client.call("map.put", name="hall", map=corridor(100))
    before = client.call("map.get", name="hall")
    assert "wall" in client.refusal("map.put", name="hall", map=corridor(1), replace=True).message
    assert client.call("map.get", name="hall") == before
    assert client.call("map.convert", map=before["map"]) == {"world": "maze", "map": before["map"]}


def test_built_in_maps_cannot_be_replaced_or_deleted(client):
    assert (
        client.refusal("map.put", name="two-detours", map=corridor(100), replace=True).kind
        == "conflict"
    )
    assert client.refusal("map.delete", name="two-detours").kind == "conflict"
    assert client.refusal("map.delete", name="nothing").kind == "not_found"


def test_a_map_that_fails_its_check_can_be_converted_with_its_fault(client):
    blocked = corridor(5)
    refused = client.refusal("map.convert", map=blocked)
    converted = client.call("map.convert", map=blocked, check=False)
    assert converted["map"] == blocked
    assert converted["fault"] == {"field": "map.start", "message": refused.message}
    assert "fault" not in client.call("map.convert", map=corridor(100), check=False)
