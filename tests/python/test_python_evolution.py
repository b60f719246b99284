"""Runs the programs of proto/examples/evolution, and checks in the daemon what they did."""

import os
import re
import subprocess
import sys

import numpy as np
import pytest
from daemon import ROOT
from PIL import Image

EXAMPLES = ROOT / "proto/examples/evolution"
LIBRARIES = ["neat-python==2.0.0", "ribs==0.12.2", "dask[distributed]==2026.11.0", "scipy==1.17.1"]

heavy = pytest.mark.heavy
pytestmark = pytest.mark.optimised_only


@pytest.fixture(scope="module")
def libraries():
    subprocess.run([sys.executable, "-m", "pip", "install", "--quiet", *LIBRARIES], check=True)


def run(folder, program, *arguments):
    command = [sys.executable, "-B", EXAMPLES / program, *map(str, arguments)]
    env = os.environ | {"MPLBACKEND": "agg"}
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def run_example(client, folder, name, *arguments):
    """What it printed, and the session of its link."""
    done = run(folder, f"{name}.py", *arguments)
    assert "%|" in done.stderr
    assert len(Image.open(folder / f"{name}.png").getcolors(1 << 24)) > 100
    return done.stdout, client.session(re.search(r"/#session=(\w+)&token=\S+$", done.stdout)[1])


def cells(output, row):
    """The first number in each cell of a table's row."""
    [line] = [line for line in output.splitlines() if line.startswith(f"| {row} |")]
    rest = line.removeprefix(f"| {row} ").replace(",", "")
    return [float(number) for number in re.findall(r"\| (-?[\d.]+)", rest)]


def test_pycma_evolves_a_rule_that_learns_to_drive(client, tmp_path):
    output, best = run_example(client, tmp_path, "learning_rule", 10)
    first, last = map(int, re.search(r"from (-?\d+) to (-?\d+)", output).groups())
    assert last > 2 * abs(first)
    assert best.trace("reward")["reward"][:2000].sum() > 1000


@heavy
def test_pyribs_fills_kheperaxs_maze(client, tmp_path, libraries):
    output, best = run_example(client, tmp_path, "map_elites", 20)
    assert int(output.split()[0]) > 500
    assert best["pose"]["y"] > 0.5


@heavy
def test_novelty_search_leaves_the_start_of_the_hard_maze(client, tmp_path, libraries):
    output, best = run_example(client, tmp_path, "novelty", 20)
    assert "after 5,000 evaluations" in output
    assert best["goal_distance"] < 120  # of 164


@heavy
def test_each_topology_acts_as_neat_pythons_own_network(client, monkeypatch, libraries):
    monkeypatch.syspath_prepend(EXAMPLES)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    import neat
    import novelty

    parts = neat.DefaultReproduction, neat.DefaultSpeciesSet, neat.DefaultStagnation
    config = neat.Config(neat.DefaultGenome, *parts, EXAMPLES / "novelty.ini")
    genomes = list(neat.Population(config, seed=1).population.values())[:5]
    for hidden, genome in enumerate(genomes):
        for _ in range(hidden):
            genome.mutate_add_node(config.genome_config)
            genome.mutate_add_connection(config.genome_config)
    assert len({len(genome.nodes) for genome in genomes}) == 5

    evaluator, rows = novelty.as_matrices(genomes, "hard-maze")
    for genome, row in zip(genomes, rows, strict=True):
        session = evaluator.open(row)
        network = neat.nn.RecurrentNetwork.create(genome, config)
        for _ in range(10):
            expected = network.activate(session["observation"].tolist())
            session.step()
            assert np.allclose(session["applied_action"], expected, atol=1e-3)


@heavy
def test_dask_starts_a_daemon_and_gives_the_same_bits(tmp_path, libraries):
    assert "The same bits as one process: True" in run(tmp_path, "cluster.py").stdout
    assert (tmp_path / "cluster.png").exists()


@heavy
def test_the_novelty_study_reports_every_row(client, tmp_path, libraries):
    done = run(tmp_path, "study_novelty.py", "--runs", 2, "--evaluations", 500)
    assert "| hard-maze | fitness | 0 of 2 |" in done.stdout
    assert done.stderr.count("seed") == 8


@heavy
def test_only_a_robot_that_still_learns_recovers(client, tmp_path, libraries):
    done = run(tmp_path, "study_recovery.py", "--runs", 1, "--generations", 10, "--tracks", 6)
    inverted = {kind: cells(done.stdout, f"{kind}, run 0")[1] for kind in ("plastic", "frozen")}
    assert inverted["plastic"] > 50 > inverted["frozen"]
    assert cells(done.stdout, "linear, run 0")[0] == 100


@heavy
def test_the_studies_of_raahn_and_of_depth_run(client, tmp_path, libraries):
    done = run(tmp_path, "study_raahn.py", "--runs", 1, "--generations", 1, "--tracks", 2)
    assert len(cells(done.stdout, "run 0")) == 2
    done = run(tmp_path, "study_depth.py", "--tracks", 2, "--detours", 3)
    depths = re.search(r"ticks: \[(.*)\]", done.stdout)[1].split(", ")
    assert depths == sorted(depths) and float(depths[0]) == 1 and float(depths[-1]) == 3
