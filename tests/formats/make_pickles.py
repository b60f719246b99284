"""Makes a release's sample of pickles. Run it once, with that release's package and daemon.

PYTHONPATH=tests/e2e build/venv/bin/python tests/formats/make_pickles.py OUT

OUT is tests/formats/pickles/RELEASE. The session and the group are those of tests/formats/3.
"""

import lzma
import os
import pickle
import shutil
import sys
import tempfile
from pathlib import Path

import gymnasium
import hebbd
from daemon import ROOT, Daemon


class Straight(hebbd.Rule):
    def act(self, observation):
        return 0.0


def made_in(client):
    options = {"trials": 2, "seed": 1, "params": {"train_ticks": 0, "eval_ticks": 20}}
    things = {
        "results": client.start("maze", **options).wait(progress=False),
        "comparison": hebbd.compare("hebb", Straight, native=False, progress=False, **options),
        "evaluator": hebbd.Evaluator("rangefinders", params=options["params"]),
        "env": gymnasium.make("hebbd/HardMaze-v0", render_mode="rgb_array"),
        "vector_env": gymnasium.make_vec("hebbd/HardMaze-v0", 2, render_mode="rgb_array"),
        "group": client.group("18f7046c66d50689"),
    }
    things["session"] = things["group"].sessions[0]
    for env in things["env"], things["vector_env"]:
        env.reset(seed=1)
        env.step(env.action_space.high)
        env.render()
    return things


def main(out):
    out.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as folder:
        daemon = Daemon(shutil.copytree(ROOT / "tests/formats/3/data", Path(folder) / "data"))
        os.environ["HEBBD_DATA"] = str(daemon.data)
        try:
            for name, thing in made_in(hebbd.connect()).items():
                (out / f"{name}.pickle.xz").write_bytes(lzma.compress(pickle.dumps(thing)))
        finally:
            daemon.stop()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
