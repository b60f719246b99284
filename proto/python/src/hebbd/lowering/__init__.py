"""Turns a rule in everyday NumPy into one in the core subset, which the daemon compiles.

    mirror      copies the user's program, and gives the copy substitutes for NumPy and the builtins
    methods     runs the copy on values that record each operation in a graph (values, views, calls)
    control     runs both sides of each branch, and merges their results (heap, statements)
    state       turns whatever the rule keeps in `self` into flat attributes
    printer     writes the graph of each method as Python
    writer      puts those methods together into a class

docs/architecture.md explains the method.
"""

from __future__ import annotations

from dataclasses import replace
from types import TracebackType

import numpy as np

from ..errors import CompileError
from ..rules.base import MazeRule, Rule, parameters
from ..rules.interface import Interface
from ..rules.original import text_of_file
from ..values import Json
from .graph import (
    CURRENT,
    USER_SCOPE,
    CannotLower,
    Graph,
    Location,
    Strategy,
    TooManyForms,
    TooManyPaths,
    WidenedBool,
)
from .methods import ParameterAssigned, Tracer, location_of
from .values import Aliased
from .writer import Lowered as Lowered
from .writer import Writer, compile_error


def _user_location(traceback: TracebackType | None) -> Location | None:
    location = None
    while traceback:
        if USER_SCOPE in traceback.tb_frame.f_builtins:
            location = traceback.tb_frame.f_code.co_filename, traceback.tb_lineno
        traceback = traceback.tb_next
    return location


def _to_compile_error(fault: BaseException, method: Location | None) -> CompileError:
    location = _user_location(fault.__traceback__) or method
    if not isinstance(fault, CannotLower):
        return compile_error(f"{type(fault).__name__}: {fault}", location)
    reason, location = str(fault), fault.location or location
    if isinstance(fault, TooManyPaths) and location and not text_of_file(location[0]):
        reason += ", or define the class in a file or a notebook, where hebbd can read its text"
    return compile_error(reason, location)


def _next_strategy(tried: Graph, fault: BaseException, interface: Interface) -> Strategy | None:
    """A simpler way of lowering that may avoid the fault, or None if none is left to try."""
    strategy = tried.strategy
    if isinstance(fault, ParameterAssigned):
        return strategy
    if isinstance(fault, WidenedBool) and strategy.widens_bools:
        return replace(strategy, widens_bools=False)
    if tried.has_mixed_forms:
        return replace(strategy, mixes_forms=False)
    if isinstance(fault, Aliased) and not strategy.exact_aliases:
        return replace(strategy, exact_aliases=True)
    if isinstance(fault, NameError) and fault.name and fault.name not in strategy.needed_locals:
        return replace(strategy, needed_locals=strategy.needed_locals | {fault.name})
    if tried.branching - strategy.constants:
        return replace(strategy, constants=strategy.constants | tried.branching)
    if interface.params.get("train_ticks") == 0 and strategy.allows_autopilot:
        return replace(strategy, allows_autopilot=False)
    if tried.has_kept_reals:
        return replace(strategy, keeps_reals=False)
    if tried.has_rings:
        return replace(strategy, uses_rings=False)
    if tried.has_loops:
        return replace(strategy, rolls_loops=False)
    return None


def lower(rule: type[Rule], interface: Interface, params: Json, world_params: Json) -> Lowered:
    """`params` has other values for some of the rule's parameters."""
    if issubclass(rule, MazeRule) and rule.train is not MazeRule.train:
        reason = "a compiled rule learns one tick at a time, so it needs `learn` and not `train`"
        raise compile_error(reason, location_of(rule.train))
    strategy, with_rings = Strategy(), None
    while True:
        current, tracer = Graph(strategy), None
        outer = CURRENT.set(current)
        try:
            with np.errstate(all="ignore"):
                tracer = Tracer(rule, interface, parameters(rule) | params)
                return Writer(rule, interface, params, tracer, current).write(world_params)
        except (CannotLower, Exception) as fault:
            error = _to_compile_error(fault, tracer.location if tracer else None)
            if current.has_rings:
                with_rings = error
            if following := _next_strategy(current, fault, interface):
                strategy = following
                continue
            # Without a ring buffer, a long deque always has too many forms. The error of the try
            # that had ring buffers is then the real cause.
            if with_rings and isinstance(fault, TooManyForms):
                error = with_rings
            raise error from None
        finally:
            CURRENT.reset(outer)
