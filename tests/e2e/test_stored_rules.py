"""A stored rule is owned and shared as a map is, and its name works as a controller's."""

import json

import pytest
from daemon import RpcError, eventually, hebbd
from lab import ROOM, RULE, enrol
from stores import query

FASTER = RULE.replace("0.01", "0.05")
BROKEN = RULE.replace("np.tanh", "np.tahn")
BROKEN_LINE = 1 + RULE[: RULE.index("np.tanh")].count("\n")
OF_FIVE_RAYS = RULE.replace(
    "trial.observation_size", "trial.observation_size + 5 - trial.params['ray_count']"
)


def hash_after(client, session):
    return client.call("session.step", session=session, ticks=20, fields="hash")["hash"]


def run(client, controller):
    return hash_after(client, client.create(controller=controller, seed=1))


def stored(client):
    return [rule["name"] for rule in client.call("rule.list")["rules"] if not rule["builtin"]]


@pytest.mark.parametrize("name", ["seed", "episodes", "laps"])
def test_a_parameter_named_like_a_column_of_results_is_refused_at_once(client, name):
    source = RULE.replace("hebbd.Rule):\n", f"hebbd.Rule):\n    {name} = 3\n")
    made, cause = {"controller": {"source": source}}, f"a column {name} already"
    assert cause in client.call("rule.check", source=source, world="maze")["error"]["message"]
    for method, params in (
        ("rule.put", {"name": "clash", "source": source, "world": "maze"}),
        ("session.create", made | {"world": "maze"}),
        ("group.create", made | {"world": "maze", "count": 2}),
        ("session.fork", made | {"session": client.create()}),
    ):
        with pytest.raises(RpcError, match=cause):
            client.call(method, **params)


def test_a_name_stands_for_its_text_wherever_a_controller_is_named(client):
    client.call("rule.put", name="drift", source=RULE)
    results = []
    for controller in ("drift", {"source": RULE}, {"source": FASTER}):
        made = {"world": "maze", "controller": controller, "seed": 1}
        member = client.call("group.create", count=2, **made)["sessions"][1]
        source = client.create(controller="client", seed=1)
        fork = client.call("session.fork", session=source, controller=controller)["session"]
        spec = {"world": "maze", "variants": [{"controller": controller}], "trials": 2, "seed": 1}
        started = client.call("experiment.start", spec=spec | {"params": {"eval_ticks": 50}})
        named = {"experiment": started["experiment"]}
        eventually(lambda n=named: client.call("experiment.status", **n)["state"] == "finished")
        rows = client.call("experiment.results", **named, summary=False)["rows"]
        results.append(
            [run(client, controller), hash_after(client, member), hash_after(client, fork), rows]
        )
    assert results[0] == results[1]
    assert all(a != b for a, b in zip(results[1][:3], results[2][:3], strict=True))
    assert (
        'did you mean "drift"'
        in client.refusal("session.create", world="maze", controller="drfit").message
    )


def test_the_library_is_listed_and_its_names_are_kept_for_it(client):
    library = [rule["name"] for rule in client.call("rule.list")["rules"] if rule["builtin"]]
    assert "library.hebb" in library
    source = client.call("rule.get", name="library.hebb")["source"]
    assert run(client, "library.hebb") == run(client, {"source": source})
    assert client.call("rule.check", name="library.hebb")["error"] is None
    assert client.refusal("rule.delete", name="library.hebb").kind == "conflict"
    for name in ("library.mine", "hebb", "fnn"):
        assert client.refusal("rule.put", name=name, source=RULE).kind == "conflict"
    assert client.refusal("rule.put", name="a/b", source=RULE).field == "name"
    assert client.refusal("rule.get", name="missing").kind == "not_found"


def test_the_text_is_stored_once_and_lasts_while_it_is_used(start_daemon, tmp_path):
    daemon = start_daemon()
    with daemon.connect() as client:
        client.call("map.put", name="mine", map=ROOM)
        before = client.call("user.get")["usage"]["disk_bytes"]
        client.call("rule.put", name="mine", source=RULE, original="# as typed")
        assert client.call("user.get")["usage"]["disk_bytes"] > before + len(RULE)
        sessions = [client.create(controller="mine", seed=1) for _ in range(2)]
        assert query(daemon.data, "SELECT count(*) FROM documents WHERE world = 'rule'") == [(1,)]
        expected = hash_after(client, sessions[0])
        assert client.refusal("rule.put", name="mine", source=FASTER).kind == "conflict"
        assert client.call("rule.get", name="mine")["original"] == "# as typed"
        client.call("rule.put", name="mine", source=FASTER, replace=True)
    hebbd("backup", "--data", daemon.data, "--out", tmp_path / "copy")
    with start_daemon(data=tmp_path / "copy").connect() as client:
        rule = client.call("rule.get", name="mine")
        assert (rule["source"], rule["original"]) == (FASTER, None)
        client.call("rule.delete", name="mine")
        assert hash_after(client, sessions[1]) == expected
        for session in sessions:
            client.call("session.delete", session=session)
        assert client.call("user.get")["usage"]["disk_bytes"] == before
        client.call("map.get", name="mine")


def test_a_rule_is_private_until_shared_and_passes_to_an_heir(start_daemon):
    daemon = start_daemon()
    ann, bo = (daemon.connect(enrol(daemon, name)) for name in ("ann", "bo"))
    with ann, bo, daemon.connect() as owner:
        as_controller = {"world": "maze", "controller": "ann/drift"}
        absent = bo.refusal("session.create", **as_controller).message
        ann.call("rule.put", name="drift", source=RULE)
        ann.call("map.put", name="drift", map=ROOM)
        ann.call("share.set", map="drift", all=True)
        assert (stored(bo), stored(owner)) == ([], ["ann/drift"])
        assert bo.refusal("session.create", **as_controller).message == absent
        for verb in ("get", "check", "delete"):
            assert bo.refusal(f"rule.{verb}", name="ann/drift").kind == "not_found"

        ann.call("share.set", rule="drift", users=["bo"])
        assert stored(bo) == ["ann/drift"] and run(bo, "ann/drift") == run(ann, "drift")
        assert bo.refusal("rule.delete", name="ann/drift").kind == "forbidden"
        with daemon.connect(ann.call("share.link", rule="drift")["token"]) as guest:
            assert guest.call("rule.get", name="drift")["source"] == RULE
            assert guest.refusal("map.get", name="drift").kind == "not_found"

        owner.call("rule.put", name="drift", source=FASTER)
        assert owner.call("user.get", name="ann", holdings=True)["holdings"]["rules"] == 1
        owner.call("user.remove", name="ann", work="transfer")
        assert stored(owner) == ["drift", "drift (ann)"]
        assert bo.call("rule.get", name="owner/drift (ann)")["source"] == RULE
        assert bo.refusal("rule.get", name="owner/drift").kind == "not_found"
        bo.call("map.get", name="owner/drift")
        owner.call("user.set", name="bo", quotas={"disk_bytes": 0})
        assert bo.refusal("rule.put", name="more", source=RULE).kind == "limit"


def test_a_check_describes_the_rule_for_a_world(client):
    checked = client.call("rule.check", source=RULE, world="maze")
    size = len(
        client.call("session.create", world="maze", controller={"source": RULE})["observation"]
    )
    assert (checked["error"], checked["class"], checked["world"]) == (None, "Drift", "maze")
    assert [(param["name"], param["default"]) for param in checked["params"]] == [("rate", 0.01)]
    assert checked["state"] == [
        {"name": "weights", "shape": [size], "in_network": True},
        {"name": "_moves", "shape": [], "in_network": False},
    ]
    assert client.refusal("rule.check", source=RULE, params={"rat": 1}).field == "params.rat"


def test_a_mistake_has_a_place_and_is_not_stored(client):
    error = client.call("rule.check", source=BROKEN)["error"]
    assert error["line"] == BROKEN_LINE and error["column"] > 0 and "tahn" in error["message"]
    refusal = client.refusal("rule.put", name="broken", source=BROKEN)
    assert (refusal.field, refusal.data["line"]) == ("source", BROKEN_LINE)
    assert "broken" not in stored(client)

    assert client.call("rule.check", source=OF_FIVE_RAYS, world="maze")["error"]
    client.call("rule.put", name="five", source=OF_FIVE_RAYS, params={"ray_count": 5})


@pytest.mark.parametrize("source", [RULE, BROKEN], ids=["sound", "broken"])
def test_the_command_checks_as_the_daemon_does(client, tmp_path, source):
    path = tmp_path / "mine.py"
    path.write_text(source, encoding="utf-8-sig", newline="\r\n")
    done = hebbd("check", path, "--json", "--set", "ray_count=5", check=False)
    assert json.loads(done.stdout) == client.call(
        "rule.check", source=source, params={"ray_count": 5}
    )
    plain = hebbd("check", path, check=False)
    assert done.returncode == plain.returncode == (source == BROKEN)
    if source == BROKEN:
        assert f"mine.py: line {BROKEN_LINE}, column" in plain.stderr
    else:
        assert "Drift compiles for the maze" in plain.stdout and "rate = 0.01" in plain.stdout
