"""Evolves robots that never meet damage, and then damages them on new tracks."""

import argparse
from typing import Any

import hebbd
import numpy as np
from measuring import CHOOSING_TRACKS, evolve, mean_with_interval, print_table
from tqdm import tqdm

RAYS = 11
DAMAGE_TICK = 5000
DAMAGE: dict[str, dict[str, Any]] = {
    "None": {},
    "Inverted": {"action_gain": -1},
    "Mirrored": {"sensor_order": "mirrored"},
    "Shuffled": {"sensor_order": "shuffled"},
    "Half lost": {"sensor_loss": 0.5},
    "Half flipped": {"sensor_flip": 0.5},
    "3 stuck": {"sensor_stuck": 0.27},
}


class Driver(hebbd.Rule):
    """What all three kinds share: they feel walls and reward, and turn round if going backwards."""

    world_params = {"on_contact": "stop", "crumb_slices": 0, "eval_ticks": 3000}

    def __init__(self, trial: hebbd.Trial) -> None:
        self._touching, self._reward, self._improvement = 0.0, 0.0, 0.0
        self._usual_reward = 0.0
        self._turns_round = False

    def steer(self, rays: Any) -> Any:
        raise NotImplementedError

    def act(self, observation: Any) -> Any:
        return np.where(self._turns_round, 1.0, self.steer(observation))

    def learn(self, step: hebbd.Transition) -> None:
        reward = np.clip(step.reward, -1, 1)
        moved_freely = (1.0 - step.touching) * (1.0 - self._touching)
        self._improvement = moved_freely * np.clip(10 * (reward - self._reward), -1, 1)
        self._touching, self._reward = 1.0 * step.touching, reward
        self._usual_reward += 0.05 * (reward - self._usual_reward)
        self._turns_round = (reward < 0.3) & (self._turns_round | (self._usual_reward < -0.5))


class Linear(Driver):
    def __init__(self, trial: hebbd.Trial) -> None:
        super().__init__(trial)
        self.genes = np.zeros(RAYS + 1)

    def steer(self, rays: Any) -> Any:
        return np.tanh(self.genes[:RAYS] @ rays + self.genes[RAYS])


class Recurrent(Driver):
    """Fixed weights, and the same signals that the plastic robot learns from."""

    def __init__(self, trial: hebbd.Trial) -> None:
        super().__init__(trial)
        self.genes = np.zeros((RAYS + 4 + 4, 4))
        self._units = np.zeros(4)

    def steer(self, rays: Any) -> Any:
        signals = [1.0, self._touching, self._reward, self._improvement]
        self._units = np.tanh(np.concatenate([rays, signals, self._units]) @ self.genes / 2)
        return self._units[0]


class Plastic(Driver):
    """One neuron that is born with random weights. Only its learning rule is evolved."""

    birth_weight = 10.0
    frozen_from = 10**9  # the tick at which the weights stop changing, for the control

    def __init__(self, trial: hebbd.Trial) -> None:
        super().__init__(trial)
        self.genes = np.zeros(11)
        self._weights = trial.random.uniform(-self.birth_weight, self.birth_weight, RAYS)
        self._usual, self._contrast = np.zeros(RAYS), np.zeros(RAYS)
        self._bias = 0.0

    def steer(self, rays: Any) -> Any:
        self._usual += 0.005 * (rays - self._usual)
        contrast = rays - (0.5 + 0.3 * self.genes[0]) * self._usual
        self._contrast = contrast - (0.5 + 0.3 * self.genes[1]) * contrast.mean()
        return np.tanh(self._weights @ self._contrast + self._bias)

    def learn(self, step: hebbd.Transition) -> None:
        plasticity = (1.0 - self._turns_round) * (step.tick < self.frozen_from)
        super().learn(step)
        a, b, c, d, e, f, decay, persistence, leak = self.genes[2:]
        x, u = self._contrast, step.action[0]
        change = 0.3 * self._touching * (a * x * u + b * x + c * u + 0.1 * d)
        change += self._improvement * (e * x * u + 0.1 * f * x)
        change -= 0.0003 * np.exp(np.minimum(decay, 5)) * self._weights
        self._weights = np.clip(self._weights + plasticity * change, -100, 100)
        kept = 1 - 0.03 * np.exp(np.minimum(leak, 3))
        self._bias = kept * self._bias + 0.3 * persistence * self._touching * u


def evolved(rule: type[Driver], runs: int, generations: int) -> list[Any]:
    evaluator = hebbd.Evaluator(rule, "maze", map="generated")

    def progress(genomes: Any, track: int) -> Any:
        return evaluator.evaluate(genomes, track, params={"track_seed": track})["reward"][:, 0]

    start = evaluator.initial
    return [
        evolve(progress, start, 1, seed=run, generations=generations, genomes=64, tracks=6)
        for run in range(runs)
    ]


def progress_after_damage(rule: type[Driver], genomes: Any, tracks: range, **params: Any) -> Any:
    """Shaped (genomes, kinds of damage, tracks). Going backwards counts against it."""

    def progress(ticks: int, damage: dict[str, Any]) -> Any:
        schedule = [{"tick": DAMAGE_TICK, "params": damage}] if damage else None
        given = params | {"eval_ticks": ticks}
        evaluator = hebbd.Evaluator(rule, "maze", map="generated", params=given, schedule=schedule)
        ended = [evaluator.evaluate(genomes, k, params={"track_seed": k}) for k in tracks]
        return np.hstack([one["reward"] for one in ended])

    # An episode is the same until the damage, so the shorter one's reward can be taken away.
    before = progress(DAMAGE_TICK, {})
    kinds = tqdm(DAMAGE.values(), unit="damage", leave=False)
    return np.stack([progress(2 * DAMAGE_TICK, damage) - before for damage in kinds], axis=1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--generations", type=int, default=80)
    parser.add_argument("--tracks", type=int, default=128, help="how many to measure on")
    options = parser.parse_args()
    tracks = range(CHOOSING_TRACKS, CHOOSING_TRACKS + options.tracks)

    scores = {}
    for rule in Linear, Recurrent, Plastic:
        genomes = evolved(rule, options.runs, options.generations)
        scores[rule.__name__.lower()] = progress_after_damage(rule, genomes, tracks)
    scores["frozen"] = progress_after_damage(Plastic, genomes, tracks, frozen_from=DAMAGE_TICK)

    undamaged = scores["linear"][:, 0].mean()
    print(f"100 is the undamaged linear robots' progress, which is {undamaged:.0f}.")
    rows = []
    for kind, runs in scores.items():
        for run, score in enumerate(100 * runs / undamaged):
            rows.append([f"{kind}, run {run}", *map(mean_with_interval, score)])
    print_table(["", *DAMAGE], rows)
    print("\nThe plastic robots' genes:", np.round(genomes, 2), sep="\n")


if __name__ == "__main__":
    main()
