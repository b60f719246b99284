"""CMA-ES evolves a controller's 44 weights. Each generation runs whole on the daemon, as a group.

pip install cma && python cma_es.py [GENERATIONS]
"""

import sys

import cma
import hebbd

PARAMS = {"train_ticks": 0}  # so nothing is learned, and the weights are the genome's alone


def network(genome: list[float]) -> dict[str, list[float]]:
    return {"ray_weights": genome[:11], "crumb_weights": genome[11:]}


client = hebbd.connect()
search = cma.CMAEvolutionStrategy([0] * 44, 0.5, {"popsize": 48, "seed": 1, "verbose": -9})
for generation in range(int(sys.argv[1]) if sys.argv[1:] else 60):
    genomes = search.ask()
    networks = [network(genome) for genome in genomes]
    with client.create_group(
        "maze", "hebb", count=len(genomes), params=PARAMS, networks=networks, temporary=True
    ) as group:
        progress = group.step(ticks=10_000).rewards
    search.tell(genomes, (-progress).tolist())
    print(f"generation {generation}: mean {progress.mean():.0f}, best {progress.max():.0f}")

best = client.create("maze", "hebb", params=PARAMS, network=network(search.result.xbest))
ending = best.finish(fields=["laps", "outcome"]).fields
print(f"The best drove {ending['laps']:.1f} laps ({ending['outcome']}): {best.url}")
