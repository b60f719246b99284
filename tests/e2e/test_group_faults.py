"""Each write of a stored group's life fails in turn, and then the daemon is killed."""

import itertools
from contextlib import suppress

import pytest
from daemon import RpcError
from test_disk_faults import FOREVER, FailingDisk

COUNT, TICKS = 12, 5  # enough to make the store grow


def live(client):
    """Returns the states that may be on disk: a step, or None for no group."""
    possible = {None}
    with suppress(RpcError):
        made = client.call("group.create", world="arena", count=COUNT, params={"start_row": 6})
        possible = {0}
        for step in 1, 2:
            client.call("group.step", group=made["group"], ticks=TICKS)
            possible.add(step)
            client.call("session.save", session=made["sessions"][step])
            possible = {step}
        client.call("group.delete", group=made["group"])
        return {None}
    return possible


@pytest.mark.optimised_only
def test_a_group_is_on_disk_whole_or_not_at_all(start_daemon, tmp_path):
    disk, seen = FailingDisk(tmp_path / "plan"), set()
    for first in itertools.count(1, 7):
        data = tmp_path / f"data{first}"
        disk.mend()
        daemon = start_daemon(data=data, env=disk.env)
        disk.fail(first, FOREVER)
        with daemon.connect() as client:
            possible = live(client)
        daemon.kill()
        with start_daemon(data=data).connect() as client:
            groups = client.call("group.list")["groups"]
            ticks = [row["tick"] for row in client.call("session.list")["sessions"]]
        step = groups[0]["step"] if groups else None
        assert ticks == ([step * TICKS] * COUNT if groups else [])
        assert step in possible
        seen.add(step)
        if disk.writes < first:
            break
    assert seen == {None, 0, 1, 2}
