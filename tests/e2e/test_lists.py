"""A seeded property: in pages of any size, each user's lists hold just what they may see."""

import random
from contextlib import ExitStack

import pytest
from lab import enrol


def pages(client, kind, **params):
    ids = []
    while True:
        page = client.call(f"{kind}.list", **params)
        ids += [row[kind] for row in page[f"{kind}s"]]
        if not page["next"]:
            return ids
        params["after"] = page["next"]


def populate(clients, dice):
    """Returns each session and group as (kind, id, owner, those who see it)."""
    things = []
    for _ in range(40):
        owner, kind = dice.choice(list(clients)), dice.choice(["session", "group"])
        client, count = clients[owner], {"count": dice.randint(1, 5)} if kind == "group" else {}
        made = client.call(f"{kind}.create", world="arena", temporary=dice.random() < 0.7, **count)
        users = [name for name in clients if name != owner and dice.random() < 0.4]
        with_all = dice.random() < 0.2
        client.call("share.set", **{kind: made[kind]}, users=users, all=with_all)
        client.call("share.link", **{kind: made[kind]})
        viewers = set(clients) if with_all else {owner, *users}
        things.append((kind, made[kind], owner, viewers))
        for index, member in enumerate(made.get("sessions", [])):
            if index != 1 and len(made["sessions"]) > 1 and dice.random() < 0.4:
                client.call("session.delete", session=member)
            else:
                things.append(("session", member, owner, viewers))
    return things


def check(things, clients, admin):
    for viewer, client in [*clients.items(), (None, admin)]:
        for kind, owner in [("group", None), *(("session", name) for name in [None, *clients])]:
            expected = [
                id
                for its_kind, id, its_owner, viewers in things
                if its_kind == kind and owner in (None, its_owner) and viewer in (None, *viewers)
            ]
            for limit in (1, 4, 1000):
                params = {"limit": limit} | ({"owner": owner} if owner else {})
                assert pages(client, kind, **params) == sorted(expected, reverse=True)


@pytest.mark.parametrize("seed", range(2))
def test_lists_before_and_after_a_transfer(start_daemon, seed):
    daemon = start_daemon()
    with ExitStack() as stack:
        admin = stack.enter_context(daemon.connect())
        clients = {name: stack.enter_context(daemon.connect(enrol(daemon, name))) for name in "abc"}
        things = populate(clients, random.Random(seed))
        check(things, clients, admin)
        admin.call("user.remove", name="a", work="transfer", to="b")
        del clients["a"]
        things = [
            (kind, id, "b", {"b", *viewers}) if owner == "a" else (kind, id, owner, viewers)
            for kind, id, owner, viewers in things
        ]
        check(things, clients, admin)
