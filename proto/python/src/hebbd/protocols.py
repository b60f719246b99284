"""The two papers' protocols, for learners in Python: one on each member of a group."""

from collections.abc import Sequence

import numpy as np

from .group import Group, GroupStep
from .rules import ArenaRule, MazeRule
from .values import Floats, Json

Learner = MazeRule | ArenaRule


def run_episodes(
    group: Group,
    learners: Sequence[Learner],
    seeds: list[int],
    episodes: int,
    train_ticks: int,
    measures: list[str],
) -> list[Json]:
    """Returns the measures of each member's last episode."""
    endings: dict[int, Json] = {}
    for number in range(episodes):
        # Members that ended early have gone on to other episodes, so each is put back at the start
        # of the last that counted, from whose seed the next is derived.
        observations = group.reset(seeds)
        if number > 0:
            observations = group.reset()
            seeds = [session["seed"] for session in group.sessions]
        episode = Episode(group, learners, measures, observations)
        if train_ticks:
            episode.train(train_ticks)
        endings = episode.finish()
    return [endings[member] for member in range(len(group))]


class Episode:
    def __init__(
        self, group: Group, learners: Sequence[Learner], measures: list[str], observations: Floats
    ) -> None:
        self._group, self._measures, self._observations = group, measures, observations
        self._running = dict(enumerate(learners))
        self._endings: dict[int, Json] = {}
        self._taught = isinstance(learners[0], ArenaRule)

    def _step(self, actions: Floats, ticks: int, fields: list[str] | None) -> GroupStep:
        step = self._group.step(actions, ticks, fields=fields, final_fields=self._measures)
        self._observations = step.observations
        for ending in step.final_fields:
            if self._running.pop(ending["member"], None) is not None:
                self._endings[ending["member"]] = ending
        return step

    def train(self, ticks: int) -> None:
        """The autopilot drives the same way from the same start, so each drive is fetched once."""
        starts = [tuple(session["pose"].values()) for session in self._group.sessions]
        ends = self._step(np.zeros(len(starts), np.float32), ticks, ["tick"]).fields["tick"]
        start, drive = None, []
        for member in sorted(self._running, key=starts.__getitem__):
            if start != starts[member]:
                start, end = starts[member], int(ends[member])
                names = ["observation", "applied_action", "modulation"]
                trace = self._group.sessions[member].trace(names, end - ticks, end - 1)
                drive = [trace["observation"], *(trace[name].ravel() for name in names[1:])]
            learner = self._running[member]
            assert isinstance(learner, MazeRule)
            learner.train(*(column.astype(np.float32) for column in drive))  # copies of its own

    def finish(self) -> dict[int, Json]:
        fields = ["teacher"] if self._taught else None
        advice = [session["teacher"] for session in self._group.sessions if self._taught]
        actions = np.zeros(len(self._group), np.float32)
        while self._running:
            for member, learner in self._running.items():
                observation = self._observations[member]
                actions[member] = learner.act(observation)
                if isinstance(learner, ArenaRule):
                    learner.learn(observation, advice[member])
            step = self._step(actions if self._taught else actions.clip(-1, 1), 1, fields)
            advice = step.fields.get("teacher", [])
        return self._endings
