"""The package installs with pip, from a built wheel and from a git URL."""

import shutil
import subprocess
import sys

import pytest
from daemon import ROOT, environment

pytestmark = pytest.mark.optimised_only

USE = """
import gymnasium, hebbd, importlib.resources, sys
assert hebbd.__file__.startswith(sys.argv[1])
assert (importlib.resources.files(hebbd) / "py.typed").is_file()
with gymnasium.make("hebbd/Arena-v0") as env:
    print(env.reset()[0].size, hebbd.connect().info()["version"] == hebbd_version)
"""


def run(*command, **keywords):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **keywords).stdout


def pip(*arguments):
    # The dependencies are here already, and so is what builds the wheel.
    offline = "--no-deps", "--no-build-isolation", "--no-index"
    run(sys.executable, "-m", "pip", "--quiet", *arguments, *offline)


def wheel(folder):
    pip("wheel", "--wheel-dir", folder, ROOT / "proto/python")
    return next(folder.glob("hebbd-*-py3-none-any.whl"))


def git_url(folder):
    shutil.copytree(ROOT / "proto/python", folder / "proto/python")
    git = "git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@localhost"
    for command in ["init", "--quiet"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Test"]:
        run(*git, *command)
    return f"git+file://{folder}#subdirectory=proto/python"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_it_installs_and_steps(daemon, tmp_path, source):
    site = tmp_path / "site"
    pip("install", "--target", site, source(tmp_path / "source"))
    version = next(site.glob("hebbd-*.dist-info")).stem.removeprefix("hebbd-")
    settings = environment({"PYTHONPATH": str(site), "HEBBD_DATA": str(daemon.data)})
    script = f"hebbd_version = {version!r}{USE}"
    assert run(sys.executable, "-c", script, site, env=settings) == "7 True\n"
