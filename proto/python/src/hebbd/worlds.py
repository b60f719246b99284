"""The table of worlds: what the package needs to know of each, and the daemon does not say."""

from dataclasses import dataclass

from .errors import InvalidParams


@dataclass(frozen=True)
class World:
    # What it adds to the `step` of a rule: for each name, the shape and NumPy's letter for the
    # type.
    signals: dict[str, tuple[tuple[int, ...], str]]
    # Whether those describe the observation before a move, and not the result of the move.
    signals_precede_move: bool
    # The signal that is in every `info` of a Gymnasium environment.
    teaching_signal: str
    # Gymnasium's environments, each with its map. None is the default map.
    environments: dict[str, str | None]
    # On these maps, an environment starts its robot at a random place. On any other map, the start
    # is part of the task.
    random_start_maps: tuple[str | None, ...]
    # The experiment that `compare` adds rules to, and a number of trials that takes a rule in
    # Python a minute or two.
    paper_experiment: str
    paper_trials: int


WORLDS = {
    "maze": World(
        signals={"modulation": ((), "f"), "touching": ((), "b")},
        signals_precede_move=False,
        teaching_signal="modulation",
        environments={
            "Maze": None,
            "MediumMaze": "medium-maze",
            "HardMaze": "hard-maze",
            "Kheperax": "kheperax-standard",
        },
        random_start_maps=(None, "two-detours", "generated"),
        paper_experiment="maze-variants",
        paper_trials=100,
    ),
    "arena": World(
        signals={"teacher": ((4,), "f")},
        signals_precede_move=True,
        teaching_signal="teacher",
        environments={"Arena": None},
        random_start_maps=(),  # its start is random by default
        paper_experiment="arena-success",
        paper_trials=10,
    ),
}
DEFAULT_WORLD = next(iter(WORLDS))


def world_named(name: str) -> World:
    if name not in WORLDS:
        raise InvalidParams(
            f"world must be {' or '.join(WORLDS)}, not {name!r}", {"field": "world"}
        )
    return WORLDS[name]
