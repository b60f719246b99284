"""The library's rules, in the experiments that come with them."""

import csv
import math
import os
import subprocess

import pytest

pytestmark = pytest.mark.optimised_only


def rates(folder, spec, trials, outcome):
    command = [os.environ.get("HEBBD", "build/hebbd"), "run", spec, "--trials", str(trials)]
    subprocess.run([*command, "--out", folder], check=True, capture_output=True)
    found = {}
    with (folder / "trials.csv").open() as file:
        for row in csv.DictReader(file):
            found.setdefault(row["controller"], []).append(row["outcome"] == outcome)
    return {name: sum(outcomes) / trials for name, outcomes in found.items()}


def are_alike(a, b, trials):
    return abs(a - b) <= 2.6 * math.sqrt((a * (1 - a) + b * (1 - b)) / trials)


def test_the_mazes_rules_give_the_built_in_rates(tmp_path):
    optimal = rates(tmp_path / "out", "library-maze", 48, "optimal")
    assert optimal["Hebb"] == optimal["hebb"] == 0
    assert are_alike(optimal["Raahn"], optimal["raahn"], 48)


def test_the_arenas_rules_learn(tmp_path):
    success = rates(tmp_path / "out", "library-arena", 1000, "success")
    assert are_alike(success["Oja"], success["fnn"], 1000)
    assert min(success[name] for name in ("Bcm", "Abcd", "Stdp")) > 3 * success["random"]


def test_three_factor_learns_to_drive(tmp_path):
    rates(tmp_path / "out", "library-reward", 16, "failed")
    laps = {}
    with (tmp_path / "out/trials.csv").open() as file:
        for row in csv.DictReader(file):
            laps[row["rate"]] = laps.get(row["rate"], 0) + int(row["laps"]) / 16
    assert laps["0.01"] > laps["0"] + 2
