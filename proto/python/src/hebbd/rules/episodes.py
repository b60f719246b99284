"""Runs a rule in Python: one object on each member of a group of `client` sessions."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np

from ..group import Group, GroupStep
from ..values import Floats, Json
from ..worlds import WORLDS
from .base import ArenaRule, MazeRule, Rule, Transition, Trial
from .divergence import cause_of_divergence, find_nan
from .interface import Interface
from .keep_weights import restart_with_weights

_TICKS_BETWEEN_CHECKS = 100  # for a NaN in the state that has not reached the action


@dataclass
class Record:
    """One trial."""

    ending: Json = field(default_factory=dict)  # the measures of its last episode
    reward: float = 0.0  # the sum over its last episode
    # For each episode, the ticks that the autopilot drove, and then the rule's own actions.
    episodes: list[tuple[int, Floats]] = field(default_factory=list)
    divergence: str | None = None


def run_trials(
    group: Group,
    rule: type[Rule],
    interface: Interface,
    make_trial: Callable[[int], Trial],
    seeds: list[int],
    episodes: int,
    measures: list[str],
) -> list[Record]:
    records = [Record() for _ in seeds]
    learners: dict[int, Rule] = {}
    for number in range(episodes):
        # The group has reset the members that ended early, so their seeds have moved on. First go
        # back to the seeds of the episode before, from which the daemon derives the next ones.
        observations = group.reset(seeds)
        if number > 0:
            observations = group.reset()
            seeds = [session["seed"] for session in group.sessions]
        for member, seed in enumerate(seeds):
            if number == 0 or records[member].divergence:
                learners[member] = rule(make_trial(seed))
            elif not issubclass(rule, MazeRule | ArenaRule):
                learners[member] = restart_with_weights(learners[member], make_trial(seed))
        with np.errstate(all="ignore"):
            _Episode(group, interface, dict(learners), records, measures, observations).run()
    return records


class _Episode:
    def __init__(
        self,
        group: Group,
        interface: Interface,
        learners: dict[int, Rule],
        records: list[Record],
        measures: list[str],
        observations: Floats,
    ) -> None:
        self._group, self._interface, self._records = group, interface, records
        self._running, self._measures, self._observations = learners, measures, observations
        self._world = WORLDS[interface.world]
        self._signals = list(self._world.signals)
        self._rewards = np.zeros(len(group))  # each member's sum so far
        self._tick = self._training = 0
        self._actions: list[Floats] = []
        for record in records:
            record.divergence = None

    def _end(self, member: int, ending: Json) -> None:
        record = self._records[member]
        record.divergence = record.divergence or find_nan(self._running[member])
        del self._running[member]
        record.ending = {name: ending[name] for name in self._measures}
        record.reward = float(self._rewards[member])
        if record.divergence:
            record.divergence += f" at tick {self._tick}"
            record.ending |= dict.fromkeys(
                {"outcome", "outcome_reason"} & ending.keys(), "diverged"
            )
        moves = np.array([actions[member] for actions in self._actions], np.float32)
        record.episodes.append((self._training, moves))

    def _diverge(self, member: int, cause: str) -> None:
        self._records[member].divergence = cause
        self._end(member, self._group.sessions[member].observe(self._measures))

    def _fail(self, member: int, error: Exception) -> None:
        """Ends the member's episode if the error is a divergence, and otherwise raises it."""
        cause = cause_of_divergence(self._running[member], error)
        if cause is None:
            raise error
        self._diverge(member, cause)

    @contextmanager
    def _guarded(self, member: int) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self._fail(member, error)

    def _step(self, actions: Floats, ticks: int, fields: list[str]) -> GroupStep:
        step = self._group.step(actions, ticks, fields=fields, final_fields=self._measures)
        self._observations = step.observations
        self._tick += ticks
        self._rewards += step.rewards
        return step

    def _finish(self, step: GroupStep) -> None:
        for ending in step.final_fields:
            if ending["member"] in self._running:
                self._end(ending["member"], ending)

    def _no_actions(self) -> Floats:
        size = 1 if self._interface.is_discrete else self._interface.action_size
        return np.zeros((len(self._group), size), np.float32)

    def _may_be_damaged_before(self, tick: int) -> bool:
        found = self._group.sessions[0].observe(["params", "schedule", "ray_damage"])
        if found["ray_damage"] is not None or found["params"]["sensor_noise"] > 0:
            return True
        return any(entry["tick"] < tick for entry in found["schedule"])

    def _train(self, ticks: int) -> None:
        """Lets the autopilot drive, and then gives each rule the trace of its robot's drive.

        Undamaged robots with the same start have the same trace, which is fetched only once.
        """
        sessions = self._group.sessions
        starts = [session.observe(["pose", "tick"]) for session in sessions]
        keys = [tuple(start["pose"].values()) for start in starts]
        if self._may_be_damaged_before(ticks):  # each seed then has damage of its own
            keys = [(member,) for member in range(len(sessions))]
        step = self._step(self._no_actions(), ticks, ["tick"])
        self._training = ticks
        key, drive = None, {}
        for member in sorted(self._running, key=keys.__getitem__):
            if key != keys[member]:
                key, end = keys[member], int(step.fields["tick"][member])
                names = ["observation", "applied_action", *self._signals]
                drive = sessions[member].trace(names, starts[member]["tick"], end - 1)
            with self._guarded(member):
                last = step.observations[member]
                self._learn_from_drive(
                    self._running[member], drive, last, bool(step.terminated[member])
                )
        self._finish(step)

    def _learn_from_drive(
        self, learner: Rule, drive: Json, last: Floats, is_terminated: bool
    ) -> None:
        seen = np.vstack(
            [drive["observation"], last]
        )  # these three are copies, which a rule may change
        actions = drive["applied_action"].astype(np.float32).reshape(len(seen) - 1, -1)
        modulations = drive["modulation"].astype(np.float32)
        if isinstance(learner, MazeRule):
            learner.train(seen[:-1], actions.ravel(), modulations)
            return
        signals = zip(modulations.tolist(), drive["touching"].tolist(), strict=True)
        for tick, (modulation, touching) in enumerate(signals):
            step = Transition(
                observation=seen[tick],
                action=actions[tick],
                next_observation=seen[tick + 1].copy(),
                reward=0.0,
                terminated=is_terminated and tick == len(actions) - 1,
                tick=tick,
                training=True,
                modulation=modulation,
                touching=bool(touching),
            )
            learner.learn(step)

    def _act(self) -> Floats:
        interface, actions = self._interface, self._no_actions()
        seen = self._observations.copy()
        for member, learner in list(self._running.items()):
            try:
                action = learner.act(seen[member])
            except Exception as error:
                self._fail(member, error)
                continue
            if action is None or (actions.shape[1] > 1 and np.size(action) != actions.shape[1]):
                raise TypeError(f"`act` must return {actions.shape[1]} number(s), not {action!r}")
            actions[member] = action
        for member in np.flatnonzero(~np.isfinite(actions).all(axis=1)).tolist():
            actions[member] = 0
            self._diverge(member, "the action is not a finite number")
        if not interface.is_discrete:
            return actions.clip(-1, 1)
        actions = np.trunc(actions)
        for member in np.flatnonzero((actions < 0) | (actions >= interface.action_size)).tolist():
            self._diverge(
                member, f"the action {actions[member, 0]:.0f} is not the number of a behaviour"
            )
            actions[member] = 0
        return actions

    def _learn(self, seen: Floats, actions: Floats, step: GroupStep, signals: Json) -> None:
        is_discrete = self._interface.is_discrete
        columns = {
            "observation": seen,
            "action": actions[:, 0].astype(int).tolist() if is_discrete else actions.copy(),
            "next_observation": step.observations.copy(),
            "reward": step.rewards.tolist(),
            "terminated": step.terminated.tolist(),
        }
        columns |= {name: x.tolist() if x.ndim == 1 else x for name, x in signals.items()}
        for member, learner in list(self._running.items()):
            members = {name: column[member] for name, column in columns.items()}
            try:
                learner._after_move(Transition(**members, tick=self._tick - 1, training=False))
            except Exception as error:
                self._fail(member, error)

    def _present_signals(self) -> Json:
        sessions = self._group.sessions
        return {name: np.array([session[name] for session in sessions]) for name in self._signals}

    def run(self) -> None:
        example = next(iter(self._running.values()))
        learns = not isinstance(example, MazeRule) and type(example).learn is not Rule.learn
        if ticks := self._interface.params.get("train_ticks"):
            self._train(ticks)
        signals = self._present_signals() if self._world.signals_precede_move else None
        while self._running:
            seen, actions = self._observations, self._act()
            step = self._step(actions, 1, self._signals if learns else [])
            self._actions.append(actions)
            if learns:
                self._learn(seen, actions, step, signals or step.fields)
            if self._world.signals_precede_move:
                signals = step.fields  # for the next move
            self._finish(step)
            for member in list(self._running) if self._tick % _TICKS_BETWEEN_CHECKS == 0 else ():
                if cause := find_nan(self._running[member]):
                    self._diverge(member, cause)
