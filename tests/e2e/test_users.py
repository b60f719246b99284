"""Users, their tokens, and their removal."""

import csv
import io
import random
import sqlite3
from contextlib import closing as closed
from contextlib import suppress

import pytest
from daemon import RpcError, eventually, hebbd
from lab import ENDLESS, KINDS, ROOM, SLOW_GROUP, closing, enrol, listed, make, post
from websockets.exceptions import ConnectionClosed


def user(daemon, *arguments, **keywords):
    return hebbd("user", *arguments, "--data", daemon.data, **keywords)


def token_of(link):
    return link.strip().split("#token=")[1]


def names(client):
    return [row["name"] for row in client.call("user.list")["users"]]


def test_tokens_are_neither_stored_nor_logged_and_survive_a_restart(start_daemon):
    daemon = start_daemon()
    token = enrol(daemon, "alice")
    with daemon.connect(token) as alice:
        link = alice.call("share.link", **make(alice, "session"))["token"]
    assert post(daemon, token + "0", "user.get")[0] == 401
    daemon.stop()
    kept = daemon.log().encode() + b"".join(f.read_bytes() for f in daemon.data.glob("*.sqlite*"))
    assert b'"message":"added a user","user":"alice","by":"owner"' in kept
    for secret in (token, link, daemon.token):
        assert len(secret.removeprefix("link")) == 48
        assert secret.encode() not in kept and bytes.fromhex(secret[-48:]) not in kept
    assert post(start_daemon(), token, "user.get")[1]["result"]["name"] == "alice"


def test_revoking_closes_connections_and_links_and_renewing_lets_back_in(daemon, client):
    token = enrol(daemon, "revoked")
    with daemon.connect(token) as by_header, daemon.connect(None) as by_login:
        by_login.call("auth.login", token=token)
        thing = make(by_header, "session")
        with daemon.connect(by_header.call("share.link", **thing)["token"]) as guest:
            client.call("user.revoke", name="revoked")
            assert [closing(each)[0] for each in (by_header, by_login, guest)] == [1008] * 3
    assert post(daemon, token, "server.info")[0] == 401
    assert client.call("user.get", name="revoked")["revoked"]
    renewed = client.call("user.renew", name="revoked")["token"]
    assert post(daemon, renewed, "session.get", **thing)[1]["result"]["owner"] == "revoked"


@pytest.mark.threads
@pytest.mark.parametrize("method", ["user.renew", "share.link"])
def test_a_call_under_way_does_not_undo_a_revocation(daemon, client, method):
    name = f"caller of {method}"
    with daemon.connect(enrol(daemon, name)) as member:
        thing = make(member, "session")
    for _ in range(15):
        with daemon.connect(client.call("user.renew", name=name)["token"]) as member:
            revocation = client.send("user.revoke", name=name)
            with suppress(RpcError, ConnectionClosed):
                member.call(method, **(thing if method == "share.link" else {}))
            client.result(revocation)
        assert client.call("user.get", name=name)["revoked"]
        assert client.call("share.get", **thing)["links"] == []


def test_renewing_ones_own_token_keeps_only_the_connection_that_asked(daemon):
    old = enrol(daemon, "renewer")
    with daemon.connect(old) as asker, daemon.connect(old) as other:
        new = asker.call("user.renew")["token"]
        assert closing(other)[0] == 1008
        assert asker.call("user.get")["usage"]["connections"] == 1
        newer = post(daemon, new, "user.renew")[1]["result"]["token"]
        assert closing(asker)[0] == 1008
    assert [post(daemon, token, "user.get")[0] for token in (old, new, newer)] == [401, 401, 200]


def test_a_change_of_role_reaches_open_connections(daemon, client):
    thing = make(client, "session")
    with daemon.connect(enrol(daemon, "deputy", "admin")) as deputy:
        deputy.call("session.subscribe", **thing)
        assert client.call("user.set", name="deputy", role="member")["quotas"]["sessions"] == 20000
        assert deputy.refusal("user.add", name="friend").kind == "forbidden"
        assert deputy.notifications[-1]["params"]["event"] == "unshared"
        others = [row for row in deputy.call("user.list")["users"] if row["name"] != "deputy"]
        assert others and all(set(row) == {"name", "role"} for row in others)


@pytest.mark.parametrize(
    ("method", "params"),
    [("user.revoke", {}), ("user.set", {"role": "member"}), ("user.remove", {"work": "delete"})],
)
def test_an_admins_link_to_anothers_work_ends_with_their_rights(daemon, client, method, params):
    name = f"linker before {method}"
    thing = make(client, "session")
    owners = client.call("share.link", **thing)["link"]
    with daemon.connect(enrol(daemon, name, "admin")) as admin:
        token = admin.call("share.link", **thing)["token"]
    with daemon.connect(token) as guest:
        client.call(method, name=name, **params)
        assert closing(guest)[0] == 1008
    assert client.call("share.get", **thing)["links"] == [owners]


def test_users_and_shares_in_memory_are_those_that_a_restart_reads(start_daemon):
    """The daemon follows the store change by change, and reads it whole only when it starts."""
    daemon, draw = start_daemon(), random.Random(11)
    names, tokens = list("abcdef"), []
    with daemon.connect() as owner:
        things = [make(owner, kind) for kind in ("session", "session", "group", "map")]
        for _ in range(150):
            name, thing = {"name": draw.choice(names)}, draw.choice(things)
            link = draw.choice(owner.call("share.get", **thing)["links"] or ["0" * 16])
            method, params = draw.choice(
                [("user.add", name)] * 3
                + [
                    ("user.renew", name),
                    ("user.revoke", name),
                    ("user.remove", name | {"work": "transfer"}),
                    ("user.set", name | {"role": draw.choice(["admin", "member"])}),
                    ("share.set", thing | {"users": draw.sample(names, 2)}),
                    ("share.set", thing | {"all": draw.random() < 0.3}),
                    ("share.link", thing),
                    ("share.unlink", thing | {"link": link}),
                ]
            )
            with suppress(RpcError):  # such as a name that is taken
                tokens.append(owner.call(method, **params).get("token"))

    def rights(daemon):
        with daemon.connect() as owner:
            users = owner.call("user.list")["users"]
            shares = [owner.call("share.get", **thing) for thing in things]
        seen = [post(daemon, t, "session.get", **things[0])[1] for t in filter(None, tokens)]
        roles = [(user["name"], user["role"], user["revoked"]) for user in users]
        return roles, shares, [reply.get("error", {}).get("code") for reply in seen]

    followed = rights(daemon)
    daemon.stop()
    assert followed == rights(start_daemon())
    assert len(set(followed[2])) > 1


@pytest.mark.threads
def test_the_maps_listed_are_those_that_may_be_read_as_users_come_and_go(start_daemon):
    """Lists come from the store, and rights from memory. Heirs take maps, shares and usage."""
    daemon, draw = start_daemon(), random.Random(5)
    tokens = {name: enrol(daemon, name) for name in "abcd"}
    borrowed = 0
    with daemon.connect() as owner:
        for turn in range(80):
            name, heir, *others = draw.sample(sorted(tokens), 4)
            own, shares = {"name": draw.choice("xy")}, {"users": others, "all": turn % 5 == 0}
            method, params = draw.choice(
                [("map.put", own | {"map": ROOM | {"crumbs": [[turn, 9]]}, "replace": True})] * 2
                + [("share.set", {"map": own["name"]} | shares)] * 2
                + [("share.link", {"map": own["name"]}), ("map.delete", own)]
            )
            post(daemon, tokens[name], method, **params)
            if turn % 10 == 9:
                owner.call("user.remove", name=name, work="transfer", to=heir)
                tokens[name] = enrol(daemon, name)
            with daemon.connect(tokens[others[0]]) as reader:
                readable = {}
                for path, holder in listed(owner, "map").items():
                    with suppress(RpcError):
                        reader.call("map.get", name=path)
                        readable[path] = holder
                assert listed(reader, "map") == readable
                borrowed += sum(holder != others[0] for holder in readable.values())
    assert borrowed > 20

    def usage(daemon):
        with daemon.connect() as owner:
            return [row["usage"]["disk_bytes"] for row in owner.call("user.list")["users"]]

    followed = usage(daemon)
    daemon.stop()
    assert followed == usage(start_daemon())


def test_the_owner_stays(client):
    for method, more in [("set", {"role": "member"}), ("revoke", {}), ("renew", {})]:
        assert client.refusal(f"user.{method}", name="owner", **more).kind == "conflict"
    assert client.refusal("user.remove", name="owner", work="delete").kind == "conflict"
    assert client.refusal("user.add", name="OWNER").kind == "conflict"


@pytest.mark.parametrize(
    "name", ["a/b", "two\nlines", " padded", "\u202eevil", "x" * 101, "\x1b[2J"]
)
def test_a_name_that_would_mislead_is_refused(client, name):
    assert client.refusal("user.add", name=name).field == "name"


def test_the_command_prints_a_link_for_each_new_name(start_daemon, tmp_path):
    daemon = start_daemon()
    assert user(daemon, "add", "Ada").stdout.startswith(daemon.url + "#token=")
    path = tmp_path / "class.csv"
    path.write_text('No,Wer\n1,ada\n2,"=1+1"\n3,"Hooke, Robert"\n', encoding="utf-16")
    done = user(daemon, "import", path, "--column", "wer", "--public-url", "https://lab.test/sim")
    assert "ada is a user already" in done.stderr
    rows = list(csv.DictReader(io.StringIO(done.stdout)))
    assert [row["name"] for row in rows] == ["'=1+1", "Hooke, Robert"]
    assert rows[1]["link"].startswith("https://lab.test/sim/#token=")
    signed_in = post(daemon, token_of(rows[1]["link"]), "user.get")[1]["result"]
    assert (signed_in["name"], signed_in["role"]) == ("Hooke, Robert", "member")

    path.write_bytes(b"Isaac\0\nRobert\n")
    assert "UTF-8" in user(daemon, "import", path, check=False).stderr

    user(daemon, "set", "ada", "--quota", "disk=5", "--quota", "sessions=7")
    line = user(daemon, "set", "ada", "--quota", "sessions=default").stdout.splitlines()[1].split()
    assert (line[0], *line[-3:]) == ("0/20000", "0/5", "member", "Ada")
    asked = user(daemon, "remove", "ada", check=False)
    assert asked.returncode == 2 and "what to do with their work" in asked.stderr
    user(daemon, "remove", "ada", "--delete-work")
    assert "Ada" not in user(daemon, "list").stdout


def test_the_command_needs_no_daemon_and_trusts_no_stale_address(start_daemon, tmp_path):
    data = tmp_path / "data"
    data.mkdir()
    added = hebbd("user", "add", "early", "--data", data)
    assert added.stdout.startswith("http://127.0.0.1:4322/#token=") and not added.stderr
    start_daemon().kill()
    bystander = start_daemon(data=tmp_path / "other")
    (data / "url").write_text(bystander.url)
    assert "early" in hebbd("user", "list", "--data", data).stdout
    assert post(start_daemon(), token_of(added.stdout), "user.get")[0] == 200


def furnish(client):
    """Some of everything, with one session running and one in the middle of a long step."""
    things = [make(client, kind) for kind in KINDS]
    things += [make(client, kind, temporary=True) for kind in KINDS[:2]]
    running, busy = (client.create("maze", **ENDLESS) for _ in range(2))
    client.call("session.run", session=running, action=1, rate=100)
    client.call("session.fork", session=running)
    client.call("map.put", name="track", map=ROOM)
    client.call("group.create", world="arena", count=300)
    for thing in things:
        client.call("share.set", **thing, users=["viewer"])
    client.send("session.step", session=busy, action=1, ticks=10**8)
    return things, running


@pytest.mark.threads
def test_removal_can_delete_all_of_a_users_work(start_daemon):
    daemon = start_daemon()
    viewer_token = enrol(daemon, "viewer")
    with daemon.connect(enrol(daemon, "leaver")) as leaver, daemon.connect() as owner:
        things, _ = furnish(leaver)
        fork = post(daemon, viewer_token, "session.fork", **things[0])[1]["result"]["session"]
        assert owner.refusal("user.remove", name="leaver").field == "work"
        owner.call("user.remove", name="leaver", work="delete")
        assert closing(leaver)[0] == 1008
        assert [listed(owner, kind) for kind in KINDS] == [{fork: "viewer"}, {}, {}, {}, {}]
        owner.call("session.step", session=fork)
        owner.call("session.delete", session=fork)
        assert names(owner) == ["owner", "viewer"]
    daemon.stop()
    assert not list((daemon.data / "experiments").iterdir())
    with closed(sqlite3.connect(daemon.data / "hebbd.sqlite")) as store:
        for table in ("sessions", "checkpoints", "commands", "groups", "documents", "shares"):
            assert store.execute(f"SELECT * FROM {table}").fetchall() == [], table


@pytest.mark.threads
def test_removal_can_hand_the_work_over(start_daemon):
    daemon = start_daemon()
    viewer_token, heir_token = enrol(daemon, "viewer"), enrol(daemon, "heir")
    with daemon.connect(enrol(daemon, "leaver")) as leaver, daemon.connect(heir_token) as heir:
        things, running = furnish(leaver)
        heir.call("map.put", name="track", map=ROOM)
        user(daemon, "remove", "leaver", "--transfer-to", "heir")
        usage = heir.call("user.get")["usage"]
        counts = [usage[key] for key in ("sessions", "running", "groups", "experiments")]
        assert counts == [309, 1, 3, 1]
        heir.call("session.delete", session=running)
        assert heir.call("user.get")["usage"]["running"] == 0
        heir.call("group.delete", **things[-1])
    daemon.stop()
    daemon = start_daemon()
    with daemon.connect(heir_token) as heir, daemon.connect(viewer_token) as viewer:
        for kind, thing in zip(KINDS, things, strict=False):
            assert listed(viewer, kind)[thing[kind].replace("leaver/", "heir/")] == "heir"
        assert {"heir/track", "heir/track (leaver)"} < set(listed(heir, "map"))
        assert heir.call("user.get")["usage"]["sessions"] == 305
    with daemon.connect(enrol(daemon, "leaver")) as newcomer:
        assert [listed(newcomer, kind) for kind in KINDS] == [{}] * len(KINDS)


@pytest.mark.threads
def test_removal_cuts_group_steps_short(daemon, client):
    with daemon.connect(enrol(daemon, "grouper")) as leaver:
        made = leaver.call("group.create", **SLOW_GROUP)
        for _ in range(3):
            leaver.send("group.step", group=made["group"], ticks=10**7)
        eventually(lambda: leaver.call("session.list")["sessions"][-1]["tick"])
        client.call("user.remove", name="grouper", work="transfer")
    assert client.call("group.step", group=made["group"], at_step=1)["step"] == 2
    assert client.field(made["sessions"][0], "tick") < 10**7


def test_namesakes_can_leave_maps_of_the_same_names(daemon, client):
    with daemon.connect(enrol(daemon, "teacher")) as teacher:
        for name in "a", "b":
            teacher.call("map.put", name=name, map=ROOM)
        for _ in range(3):
            with daemon.connect(enrol(daemon, "sam")) as sam:
                for name in "a", "b":
                    sam.call("map.put", name=name, map=ROOM)
                sam.call("share.set", map="b", all=True)
            client.call("user.remove", name="sam", work="transfer", to="teacher")
        ends = "", " (sam)", " (sam 2)", " (sam 3)"
        assert set(listed(teacher, "map")) == {f"teacher/{n}{end}" for n in "ab" for end in ends}
        assert [teacher.call("share.get", map=f"b{end}")["all"] for end in ends] == [0, 1, 1, 1]


def test_two_admins_who_remove_each_other_leave_one(daemon, client):
    tokens = {name: enrol(daemon, name, "admin") for name in ("left", "right")}
    with daemon.connect(tokens["left"]) as left, daemon.connect(tokens["right"]) as right:
        assert left.refusal("user.remove", name="left", work="delete").kind == "conflict"
        calls = [
            (left, left.send("user.remove", name="right", work="transfer")),
            (right, right.send("user.remove", name="left", work="transfer")),
        ]
        removed = 0
        for caller, call in calls:
            try:
                removed += caller.result(call) == {}
            except (RpcError, ConnectionClosed):
                continue
    assert removed == 1
    eventually(lambda: len(set(tokens) & set(names(client))) == 1)
