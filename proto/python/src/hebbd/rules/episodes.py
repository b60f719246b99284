"""Runs a rule in Python: one object on each member of a group of `client` sessions."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import Enum
from functools import partial
from types import FunctionType, MethodType
from typing import Any

import numpy as np

from ..group import Group, GroupStep
from ..values import Floats, Json
from .base import ArenaRule, MazeRule, Rule, Transition, Trial
from .setting import SIGNALS, Setting

_TICKS_BETWEEN_CHECKS = 100  # for a NaN in the state that has not reached the action


@dataclass
class Record:
    """One trial."""

    ending: Json = field(default_factory=dict)  # the measures of its last episode
    # For each episode, the ticks that the autopilot drove, and then the rule's own actions.
    episodes: list[tuple[int, Floats]] = field(default_factory=list)
    divergence: str | None = None


def _numbers(thing: Any, path: str, seen: set[int]) -> Iterator[tuple[str, Any]]:
    if isinstance(thing, float | np.floating | np.ndarray):
        yield path, thing
    elif id(thing) not in seen and not isinstance(thing, Trial | type):
        seen.add(id(thing))
        items = getattr(thing, "__dict__", {})
        if isinstance(thing, list | tuple | dict):
            # A list that only grows is a log, whose end is enough to look at.
            items = thing if isinstance(thing, dict) else dict(enumerate(thing[-20:]))
        for key, item in list(items.items())[:200]:
            yield from _numbers(item, f"{path}.{key}", seen)


def _not_a_number(learner: Rule) -> str | None:
    for path, value in _numbers(learner, "self", set()):
        if np.asarray(value).dtype.kind == "f" and np.isnan(value).any():
            return f"{path} is not a number"
    return None


def _carried(old: Any, new: Any, seen: set[int]) -> Any:
    """`old`, but for any private attributes inside it, which are those of `new`."""
    if old is new:
        return old
    if isinstance(old, Trial | np.random.Generator | FunctionType | MethodType | partial):
        return old if new is None else new
    if isinstance(new, np.ndarray) and np.shape(old) == new.shape:
        new[...] = old  # which keeps any views of it
        return new
    if type(old) is not type(new) or isinstance(old, Enum | type):
        return old
    if isinstance(old, dict):
        new.update({key: _carried(item, new.get(key), seen) for key, item in old.items()})
    elif type(old) in (list, tuple) and len(old) == len(new):
        return type(old)(_carried(*pair, seen) for pair in zip(old, new, strict=True))
    elif hasattr(old, "__dict__"):
        _carry_over(old, new, seen)
    else:
        return old
    return new


def _carry_over(old: Any, new: Any, seen: set[int]) -> None:
    if id(old) in seen:  # a part may refer back to its owner
        return
    seen.add(id(old))
    for name, value in vars(old).items():
        if not name.startswith("_"):
            vars(new)[name] = _carried(value, vars(new).get(name), seen)


def _with_network_of(old: Rule, trial: Trial) -> Rule:
    """As `keep_weights` does: __init__ runs again, but sees and keeps the old public attributes."""
    kept = {
        name: value
        for name, value in vars(old).items()
        if not name.startswith("_") and isinstance(value, np.ndarray | float)
    }

    def assign(self: Rule, name: str, value: Any) -> None:
        fits = name in kept and np.shape(value) == np.shape(kept[name])
        object.__setattr__(self, name, copy.copy(kept[name]) if fits else value)

    rule = type(old)
    new: Rule = type(rule.__name__, (rule,), {"__setattr__": assign})(trial)
    new.__class__ = rule
    _carry_over(old, new, set())
    return new


def run_trials(
    group: Group,
    rule: type[Rule],
    setting: Setting,
    make_trial: Callable[[int], Trial],
    seeds: list[int],
    episodes: int,
    measures: list[str],
) -> list[Record]:
    records = [Record() for _ in seeds]
    learners: dict[int, Rule] = {}
    for number in range(episodes):
        # Members that ended early have gone on to other episodes, so each is put back at the start
        # of the last that counted, from whose seed the next is derived.
        observations = group.reset(seeds)
        if number > 0:
            observations = group.reset()
            seeds = [session["seed"] for session in group.sessions]
        for member, seed in enumerate(seeds):
            if number == 0 or records[member].divergence:
                learners[member] = rule(make_trial(seed))
            elif not issubclass(rule, MazeRule | ArenaRule):
                learners[member] = _with_network_of(learners[member], make_trial(seed))
        with np.errstate(all="ignore"):
            _Episode(group, setting, dict(learners), records, measures, observations).run()
    return records


class _Episode:
    def __init__(
        self,
        group: Group,
        setting: Setting,
        learners: dict[int, Rule],
        records: list[Record],
        measures: list[str],
        observations: Floats,
    ) -> None:
        self._group, self._setting, self._records = group, setting, records
        self._running, self._measures, self._observations = learners, measures, observations
        self._signals = list(SIGNALS[setting.world])
        self._tick = self._training = 0
        self._actions: list[Floats] = []
        for record in records:
            record.divergence = None

    def _end(self, member: int, ending: Json) -> None:
        record = self._records[member]
        record.divergence = record.divergence or _not_a_number(self._running[member])
        del self._running[member]
        record.ending = {name: ending[name] for name in self._measures}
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
        """What would end a compiled rule's episode ends this one. Any other error is the user's."""
        cause = _not_a_number(self._running[member])
        is_numeric = isinstance(error, ArithmeticError | np.linalg.LinAlgError)
        is_numeric |= isinstance(error, ValueError) and "nan" in str(error).lower()
        is_out_of_range = isinstance(error, IndexError) and "out of" in str(error)
        if not (cause or is_numeric or is_out_of_range):
            raise error
        self._diverge(member, cause or f"{type(error).__name__}: {error}")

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
        return step

    def _finish(self, step: GroupStep) -> None:
        for ending in step.final_fields:
            if ending["member"] in self._running:
                self._end(ending["member"], ending)

    def _no_actions(self) -> Floats:
        size = 1 if self._setting.is_discrete else self._setting.action_size
        return np.zeros((len(self._group), size), np.float32)

    def _may_be_damaged_before(self, tick: int) -> bool:
        found = self._group.sessions[0].observe(["params", "schedule", "ray_damage"])
        if found["ray_damage"] is not None or found["params"]["sensor_noise"] > 0:
            return True
        return any(entry["tick"] < tick for entry in found["schedule"])

    def _train(self, ticks: int) -> None:
        """The autopilot drives the same way from the same start, so each drive is fetched once."""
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
                self._follow(self._running[member], drive, last, bool(step.terminated[member]))
        self._finish(step)

    def _follow(self, learner: Rule, drive: Json, last: Floats, is_terminated: bool) -> None:
        seen = np.vstack([drive["observation"], last])  # copies of its own, like the next two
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
        setting, actions = self._setting, self._no_actions()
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
        if not setting.is_discrete:
            return actions.clip(-1, 1)
        actions = np.trunc(actions)
        for member in np.flatnonzero((actions < 0) | (actions >= setting.action_size)).tolist():
            self._diverge(member, f"the action {actions[member, 0]:.0f} is no behaviour")
            actions[member] = 0
        return actions

    def _learn(self, seen: Floats, actions: Floats, step: GroupStep, signals: Json) -> None:
        is_discrete = self._setting.is_discrete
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

    def run(self) -> None:
        example = next(iter(self._running.values()))
        learns = not isinstance(example, MazeRule) and type(example).learn is not Rule.learn
        if ticks := self._setting.params.get("train_ticks"):
            self._train(ticks)
        # The teacher's advice is for the observation before a move, and so is read a tick early.
        advice = None
        if "teacher" in self._signals:
            advice = {"teacher": np.array([session["teacher"] for session in self._group.sessions])}
        while self._running:
            seen, actions = self._observations, self._act()
            step = self._step(actions, 1, self._signals if learns else [])
            self._actions.append(actions)
            if learns:
                self._learn(seen, actions, step, advice or step.fields)
            advice = advice and step.fields
            self._finish(step)
            for member in list(self._running) if self._tick % _TICKS_BETWEEN_CHECKS == 0 else ():
                if cause := _not_a_number(self._running[member]):
                    self._diverge(member, cause)
