"""Every method with every role, and sharing."""

import pytest
from daemon import RpcError
from lab import (
    ENDLESS,
    KINDS,
    NAMED,
    ROOM,
    RULE,
    SMALL_SPEC,
    closing,
    enrol,
    listed,
    make,
    numbers,
    post,
)

OK, HIDDEN, FORBIDDEN = "ok", "not_found", "forbidden"
# "reader" was named in a share, and "guest" holds a link. The last two have those for other things.
ROLES = ("admin", "owner", "reader", "guest", "stranger", "strange guest")
SEE = (OK, OK, OK, OK, HIDDEN, HIDDEN)
COPY = (OK, OK, OK, FORBIDDEN, HIDDEN, FORBIDDEN)
CHANGE = (OK, OK, FORBIDDEN, FORBIDDEN, HIDDEN, FORBIDDEN)
ANYONE = (OK,) * 6
MEMBERS = (OK, OK, OK, FORBIDDEN, OK, FORBIDDEN)
ADMINS = (OK, *(FORBIDDEN,) * 5)

# For each method: what it names, the outcome for each role, and its other parameters.
WALK = {
    "rpc.discover": (None, ANYONE),
    "server.info": (None, ANYONE),
    "auth.login": (None, ANYONE),
    "auth.identity": (None, ANYONE),
    "session.create": ("map", COPY, {"world": "maze", "controller": "client"}),
    "session.list": (None, MEMBERS),
    "session.get": ("session", SEE),
    "session.observe": ("session", SEE),
    "session.trace": ("session", SEE, {"fields": ["pose"]}),
    "session.export": ("session", SEE),
    "session.subscribe": ("session", SEE),
    "session.unsubscribe": ("session", SEE),
    "session.fork": ("session", COPY),
    "session.step": ("session", CHANGE),
    "session.reset": ("session", CHANGE),
    "session.set": ("session", CHANGE, {"name": "mine"}),
    "session.run": ("session", CHANGE, {"until": 2}),
    "session.pause": ("session", CHANGE),
    "session.save": ("session", CHANGE),
    "session.delete": ("session", CHANGE),
    "group.create": ("map", COPY, {"world": "maze", "controller": "client", "count": 2}),
    "population.evaluate": (
        "map",
        COPY,
        {
            "world": "maze",
            "controller": "library.three_factor",
            "count": 2,
            "params": {"eval_ticks": 5},
        },
    ),
    "group.list": (None, MEMBERS),
    "group.get": ("group", SEE),
    "group.step": ("group", CHANGE),
    "group.reset": ("group", CHANGE),
    "group.delete": ("group", CHANGE),
    "experiment.start": (None, MEMBERS, {"spec": SMALL_SPEC}),
    "experiment.report": (None, MEMBERS),
    "experiment.specs": (None, MEMBERS),
    "experiment.list": (None, MEMBERS),
    "experiment.status": ("experiment", SEE),
    "experiment.results": ("experiment", SEE),
    "experiment.trial": ("experiment", SEE, {"condition": 0, "trial": 0}),
    "experiment.cancel": ("experiment", CHANGE),
    "experiment.resume": ("experiment", CHANGE),
    "experiment.delete": ("experiment", CHANGE),
    "map.put": (None, MEMBERS, {"name": "mine", "map": ROOM, "replace": True}),
    "map.convert": (None, MEMBERS, {"map": ROOM}),
    "map.list": (None, MEMBERS),
    "map.get": ("map", SEE),
    "map.delete": ("map", CHANGE),
    "rule.put": (None, MEMBERS, {"name": "mine", "source": RULE, "replace": True}),
    "rule.list": (None, MEMBERS),
    "rule.names": (None, MEMBERS),
    "rule.check": ("rule", COPY),
    "rule.get": ("rule", SEE),
    "rule.delete": ("rule", CHANGE),
    "user.list": (None, MEMBERS),
    "user.get": (None, ADMINS),
    "user.add": (None, ADMINS),
    "user.import": (None, ADMINS, {"list": "Ada\n"}),
    "user.set": (None, ADMINS, {"role": "member"}),
    "user.renew": (None, ADMINS),
    "user.revoke": (None, ADMINS),
    "user.remove": (None, ADMINS, {"work": "delete"}),
    "share.get": (KINDS, CHANGE),
    "share.set": (KINDS, CHANGE, {"all": False}),
    "share.link": (KINDS, CHANGE),
    "share.unlink": (KINDS, CHANGE),
}


@pytest.fixture(scope="module")
def tokens(daemon):
    tokens = {name: enrol(daemon, name) for name in ("alice", "reader", "stranger")}
    tokens |= {"owner": tokens["alice"], "admin": enrol(daemon, "admin", "admin")}
    with daemon.connect(tokens["alice"]) as alice:
        other = make(alice, "session")
        alice.call("share.set", **other, users=["stranger"])
        tokens["strange guest"] = alice.call("share.link", **other)["token"]
    return tokens


@pytest.fixture
def alice(daemon, tokens):
    with daemon.connect(tokens["alice"]) as client:
        yield client


@pytest.fixture
def reader(daemon, tokens):
    with daemon.connect(tokens["reader"]) as client:
        yield client


def outcome(daemon, token, method, params):
    with daemon.connect(token) as client:
        try:
            client.call(method, **params)
        except RpcError as error:
            return error.kind, error
    return OK, None


def particular_params(daemon, alice, method, token, link):
    if method == "auth.login":
        return {"token": token or "wrong"}
    if method == "share.unlink":
        return {"link": link}
    if method == "experiment.report":
        results = alice.call("experiment.results", **make(alice, "experiment"))
        return {"spec": results["summary"]["spec"], "rows": results["rows"]}
    if method.startswith("user.") and method not in ("user.list", "user.import"):
        name = f"user {next(numbers)}"
        if method != "user.add":
            enrol(daemon, name)
        return {"name": name}
    return {}


def test_the_walk_has_every_method(client):
    assert {method["name"] for method in client.call("rpc.discover")["methods"]} == set(WALK)


@pytest.mark.parametrize(
    ("method", "kind"),
    [(m, kind) for m, row in WALK.items() for kind in (row[0] if row[0] == KINDS else row[:1])],
)
def test_each_role_gets_what_it_should(daemon, tokens, alice, method, kind):
    _, expected, *more = WALK[method]
    wanted = dict(zip(ROLES, expected, strict=True)) | {"nobody": "unauthorized"}
    thing = None
    for role in reversed(wanted):  # those who may destroy it come last
        if not thing or role == "admin":
            thing = make(alice, kind or "session")
            alice.call("share.set", **thing, users=["reader"])
            link = alice.call("share.link", **thing)
        token = (tokens | {"guest": link["token"]}).get(role)
        named = thing if kind else {}
        params = {"name": named[kind]} if kind in NAMED and method.startswith(kind) else dict(named)
        params |= dict(*more) | particular_params(daemon, alice, method, token, link["link"])
        got, error = outcome(daemon, token, method, params)
        assert got == wanted[role], (role, error)
        if got == HIDDEN:
            real = thing[kind]
            fake = "alice/nothing" if kind in NAMED else "0123456789abcdef"
            absent = {key: fake if value == real else value for key, value in params.items()}
            _, plain = outcome(daemon, token, method, absent)
            assert (error.message.replace(real, fake), error.data) == (plain.message, plain.data)


@pytest.mark.parametrize(
    ("kind", "more"),
    [*((kind, {}) for kind in KINDS), *((kind, {"temporary": True}) for kind in KINDS[:2])],
)
def test_lists_show_what_may_be_seen(daemon, tokens, client, alice, reader, kind, more):
    private, named, public = (make(alice, kind, **more) for _ in range(3))
    alice.call("share.set", **named, users=["READER", "reader", "alice"])
    alice.call("share.set", **public, all=True)
    alice.call("share.link", **private)
    assert alice.call("share.get", **named) == {
        "owner": "alice", "users": ["reader"], "all": False, "links": [], "link_details": []
    }  # fmt: skip
    made = [thing[kind] for thing in (private, named, public)]

    def shown(to):
        owners = listed(to, kind, **({} if kind in NAMED else {"limit": 7}))
        return [owners.get(name) for name in made]

    with daemon.connect(tokens["stranger"]) as stranger:
        assert shown(alice) == shown(client) == ["alice"] * 3
        assert shown(reader) == [None, "alice", "alice"]
        assert shown(stranger) == [None, None, "alice"]
        alice.call("share.set", **named, users=[])
        alice.call("share.set", **public, all=False)
        assert shown(reader) == shown(stranger) == [None] * 3


def test_a_session_on_disk_is_not_loaded_for_a_stranger(start_daemon):
    daemon = start_daemon()
    alice, bob, carol = (enrol(daemon, name) for name in ("alice", "bob", "carol"))
    with daemon.connect(alice) as client:
        thing = make(client, "session")
        client.call("share.set", **thing, users=["bob"])
        link = client.call("share.link", **thing)["token"]
        passing = make(client, "session", temporary=True)
        passing_link = client.call("share.link", **passing)["token"]
    daemon.stop()
    daemon = start_daemon()
    with daemon.connect(carol) as client:
        calls = [client.send(f"session.{verb}", **thing) for verb in ("observe", "delete", "step")]
        for call in calls:
            with pytest.raises(RpcError, match="not_found"):
                client.result(call)
        assert client.call("server.info")["counts"]["sessions_in_memory"] == 0
    assert outcome(daemon, bob, "session.delete", thing)[0] == FORBIDDEN
    assert outcome(daemon, bob, "session.observe", thing)[0] == OK
    assert outcome(daemon, link, "session.observe", thing)[0] == OK
    assert post(daemon, passing_link, "server.info")[0] == 401


@pytest.mark.parametrize("temporary", [False, True])
def test_sharing_a_group_shares_its_members(daemon, alice, reader, temporary):
    group = make(alice, "group", temporary=temporary)
    members = alice.call("group.get", **group)["sessions"]
    after = make(alice, "session")["session"]
    alice.call("share.set", **group, users=["reader"])
    with daemon.connect(alice.call("share.link", **group)["token"]) as guest:
        for viewer in (reader, guest):
            assert viewer.field(members[1], "hash") == alice.field(members[1], "hash")
            assert viewer.refusal("session.observe", session=after).kind == HIDDEN
    assert set(members) <= set(listed(reader, "session", owner="alice"))
    assert not set(members) & set(listed(reader, "session", owner="reader"))


def test_a_fork_is_the_forkers_own_and_outlives_its_source(alice, reader):
    source = alice.create("maze")
    alice.call("session.step", session=source, ticks=300)
    alice.call("share.set", session=source, all=True)
    fork = reader.call("session.fork", session=source, tick=200)["session"]
    assert reader.call("session.get", session=fork)["owner"] == "reader"
    assert alice.refusal("session.get", session=fork).kind == HIDDEN
    expected = alice.field(source, "hash")
    alice.call("session.delete", session=source)
    reader.call("session.step", session=fork, ticks=100)
    assert reader.field(fork, "hash") == expected


def test_a_shared_map_serves_an_experiment_and_a_private_one_does_not(alice, reader):
    track = alice.call("map.get", name="two-detours")["map"]
    alice.call("map.put", name="secret track", map=track)
    spec = {"world": "maze", "trials": 1, "map": "alice/secret track"}
    assert reader.refusal("experiment.start", spec=spec).kind == HIDDEN
    assert "secret track" not in reader.refusal("map.get", name="alice/secret trick").message
    alice.call("share.set", map="secret track", all=True)
    alice.call("map.put", name="secret track", map=track, replace=True)
    reader.call("experiment.start", spec=spec)
    alice.call("map.delete", name="secret track")
    alice.call("map.put", name="secret track", map=track)
    assert reader.refusal("map.get", name="alice/secret track").kind == HIDDEN
    assert alice.refusal("map.put", name="reader/track", map=track).field == "name"


@pytest.mark.threads
def test_withdrawing_ends_subscriptions_and_links_at_once(daemon, alice, reader):
    thing = {"session": alice.create("maze", **ENDLESS)}
    alice.call("session.run", **thing, action=1, rate=200)
    alice.call("share.set", **thing, users=["reader"])
    revoked, kept = (alice.call("share.link", **thing) for _ in range(2))
    with daemon.connect(None) as guest, daemon.connect(kept["token"]) as other_guest:
        signed_in = guest.call("auth.login", token=revoked["token"])
        assert signed_in == {"user": None, "role": "guest", "shared": thing}
        for viewer in (reader, guest, other_guest):
            viewer.call("session.subscribe", **thing, fields=["pose"])
        assert alice.call("share.unlink", **thing, link=revoked["link"])["links"] == [kept["link"]]
        assert closing(guest) == (1008, "the token has been revoked")

        alice.call("share.set", **thing, users=[])
        while reader.notification()[1].get("event") != "unshared":
            pass
        tick = alice.call("session.get", **thing)["tick"]
        while other_guest.notification()[1]["tick"] < tick + 20:
            pass
        reader.call("user.get")
        assert not reader.notifications
        alice.call("session.delete", **thing)
        assert closing(other_guest)[0] == 1008


def test_a_refused_share_changes_nothing(alice):
    thing = make(alice, "session")
    before = alice.call("share.set", **thing, users="reader")
    assert alice.refusal("share.set", **thing, users=["admin", "nobody"], all=True).field == "users"
    assert alice.call("share.get", **thing) == before
    assert alice.refusal("share.get").kind == "invalid_params"
    assert alice.refusal("share.get", **thing, map="x").kind == "invalid_params"
    link = alice.call("share.link", **thing)["link"]
    assert alice.refusal("share.unlink", **make(alice, "session"), link=link).field == "link"


def test_signing_in_as_another_leaves_the_first_users_subscriptions(tokens, alice):
    thing = make(alice, "session")
    alice.call("session.subscribe", **thing)
    assert alice.call("auth.login", token=tokens["stranger"])["user"] == "stranger"
    assert alice.refusal("session.get", **thing).kind == HIDDEN
    alice.call("auth.login", token=tokens["admin"])
    alice.notifications.clear()
    alice.call("session.reset", **thing)
    alice.call("session.get", **thing)
    assert not alice.notifications
