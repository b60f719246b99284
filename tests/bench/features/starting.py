"""Starting the daemon on a data folder that has been in use for some time."""

from collections.abc import Iterator

from .rig import Rig, Work, feature
from .rules import SHORT, edited, plastic


@feature("{} each of stored sessions, rules and experiments", 3, 30, 300)
def used_folder(rig: Rig, count: int) -> Iterator[Work]:
    client = rig.client
    for i in range(count):
        client.put_rule(f"rule-{i}", edited(plastic(8)))
        client.create("maze", f"rule-{i}", params=SHORT).finish()
        spec = {"world": "maze", "controllers": [f"rule-{i}"], "params": SHORT, "trials": 1}
        client.start(spec).wait(progress=False)
    yield Work("listing the experiments", lambda: list(client.experiments()))
    yield Work("a restart, and a first session", lambda: rig.restart().create("maze", "rule-0"))
