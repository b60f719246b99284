"""What a page needs to say who has access, and what a change of it would end."""

import time

ROOM = {"walls": [], "start": {"x": 0, "y": 0, "heading": 0}}


def test_links_and_holdings_are_described(start_daemon):
    daemon = start_daemon()
    with daemon.connect() as owner:
        token = owner.call("user.add", name="ann", role="admin")["token"]
        owner.call("user.add", name="bo")
        with daemon.connect(token) as ann:
            session = ann.create()
            ann.call("map.put", name="room", map=ROOM)
            ann.call("share.set", session=session, users=["bo", "owner"])
            ann.call("share.set", map="room", all=True)
            ann.call("share.link", session=owner.create())
            links = [each.call("share.link", session=session)["link"] for each in (ann, owner)]
    daemon.stop()
    with start_daemon().connect() as owner:
        details = owner.call("share.get", session=session)["link_details"]
        assert [(each["link"], each["maker"]) for each in details] == [
            (links[0], "ann"),
            (links[1], "owner"),
        ]
        assert abs(details[0]["created"] - time.time()) < 600
        assert owner.call("user.get", name="ann", holdings=True)["holdings"] == {
            "maps": 1,
            "rules": 0,
            "links": 2,
            "links_made": 1,
            "shared": 2,
            "shared_with_all": 1,
        }


def test_members_are_added_and_removed_one_by_one(client):
    group = client.call("group.create", world="maze", count=1)
    thing = {"session": group["sessions"][0]}
    for name in "abcd":
        client.call("user.add", name=name)
    calls = [client.send("share.set", **thing, add=[name]) for name in "abcd"]
    for call in calls:
        client.result(call)
    sharing = client.call("share.set", **thing, remove=["a", "c"])
    assert sorted(sharing["users"]) == ["b", "d"] and "group" not in sharing
    client.call("share.set", group=group["group"], all=True)
    assert client.call("share.get", **thing)["group"] == group["group"]


def test_a_revoked_link_is_told_from_a_bad_token(daemon, client):
    session = client.create()
    link = client.call("share.link", session=session)
    client.call("share.unlink", session=session, link=link["link"])
    with daemon.connect(None) as stranger:
        refusal = stranger.refusal("auth.login", token=link["token"])
        assert (refusal.kind, refusal.field) == ("unauthorized", "link")
        assert "revoked" in refusal.message
        assert stranger.refusal("auth.login", token=link["token"][:-1]).field == "token"
