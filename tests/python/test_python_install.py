"""The package installs with pip: with the daemon where that can be built, and else without."""

import re
import shutil
import subprocess
import sys
import zipfile

import pytest
from daemon import ROOT, environment

pytestmark = pytest.mark.optimised_only

USE = """
import gymnasium, hebbd, importlib.metadata, importlib.resources, sys
assert hebbd.__file__.startswith(sys.argv[1])
assert (importlib.resources.files(hebbd) / "py.typed").is_file()
assert importlib.metadata.version("hebbd") == hebbd.__version__
with gymnasium.make("hebbd/Arena-v0") as env:
    print(env.reset()[0].size, hebbd.connect().info()["version"] == hebbd.__version__)
"""


def run(*command, **keywords):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **keywords)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


def install(site, *arguments, **settings):
    # The dependencies are here already, and so is what builds the wheel.
    offline = "--no-deps", "--no-build-isolation", "--no-index"
    command = sys.executable, "-m", "pip", "install", "--target", site, *offline, *arguments
    run(*command, env=environment(settings))


def use(site, **settings):
    """With no `hebbd` on the path, so a daemon that starts is the package's own."""
    settings |= {"PYTHONPATH": str(site), "PATH": "/nowhere", "HEBBD_LINGER_SECONDS": "1"}
    command = [sys.executable, "-c", USE, site]
    return subprocess.run(command, env=environment(settings), capture_output=True, text=True)


def test_without_a_library_it_installs_the_client_alone(daemon, tmp_path):
    install(tmp_path, ROOT / "proto/python", PKG_CONFIG_LIBDIR="/nowhere")
    assert not (tmp_path / "bin").exists()  # which would hide a `hebbd` that works
    assert "scripts/setup build" in use(tmp_path).stderr
    assert use(tmp_path, HEBBD_URL=daemon.url, HEBBD_TOKEN=daemon.token).stdout == "7 True\n"


def test_an_editable_install_builds_nothing(tmp_path):
    install(tmp_path, "--editable", ROOT / "proto/python", HEBBD_REQUIRE_DAEMON="1", CC="false")
    assert not list(tmp_path.rglob("bin/hebbd"))


@pytest.mark.heavy
def test_from_a_git_url_it_builds_the_daemon(tmp_path):
    unoptimised = "--config-settings=cmake.build-type=None"  # which takes a third of the time
    install(tmp_path, unoptimised, f"git+{ROOT.as_uri()}#subdirectory=proto/python")
    done = use(tmp_path)
    assert done.stdout == "7 True\n", done.stderr


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(ROOT / "scripts/wheel", folder)
    return next(folder.glob("hebbd-*-py3-none-manylinux_2_28_x86_64.whl"))


@pytest.mark.heavy
def test_the_wheel_has_a_licence_for_each_library(wheel):
    names = zipfile.ZipFile(wheel).namelist()
    notices = " ".join(name.split("/")[2] for name in names if "/licenses/" in name)
    packages = {"crypto": "openssl", "ssl": "openssl", "http_parser": "http-parser"}
    libraries = set(re.findall(r"hebbd\.libs/lib([a-z_]+)", " ".join(names)))
    assert len(libraries) > 10
    assert [name for name in libraries if packages.get(name, name) not in notices] == []


IN_BARE_ROOT = """
import hebbd, os, subprocess, urllib.request
assert os.getuid() != 0 and os.confstr("CS_GNU_LIBC_VERSION") == "glibc 2.28"
client = hebbd.connect()
session = client.create("maze", "raahn", seed=1)
session.finish()
assert "<title>" in urllib.request.urlopen(client.url).read().decode()
assert "preact" in urllib.request.urlopen(client.url + "licences.txt").read().decode()
for arguments in ["user", "add", "ada"], ["run", "arena-success", "--trials", "1", "--out", "out"]:
    subprocess.run(["/home/.local/bin/hebbd", *arguments], check=True, stdout=subprocess.DEVNULL)
assert len(client.load("out").trials) == 147
print(session["hash"])
"""


@pytest.mark.heavy
def test_the_wheel_works_for_a_user_who_has_only_python_and_an_old_glibc(wheel, client, tmp_path):
    root, nobody = tmp_path / "root", 65534
    create = "micromamba", "create", "--quiet", "--yes", "--channel", "conda-forge", "--prefix"
    run(*create, root / "python", "python=3.10", "pip", "libstdcxx")
    glibc = ROOT / "build/wheel/libraries/x86_64-conda-linux-gnu/sysroot/lib64"
    for folder in "lib64", "home", "tmp", "dev", "proc":
        (root / folder).mkdir()
    for library in glibc.glob("*.so.*"):
        shutil.copy(library, root / "lib64")
    for folder in "home", "tmp":
        shutil.chown(root / folder, nobody, nobody)
    platforms = [f"--platform=manylinux{tag}_x86_64" for tag in ("_2_28", "_2_27", "2014")]
    download = sys.executable, "-m", "pip", "download", "--only-binary=:all:", *platforms
    run(*download, "--python-version=3.10", "--dest", root / "wheels", wheel)

    def python(*arguments):
        # Every process that it starts ends with it, and no other sees what is mounted.
        apart = "unshare", "--mount", "--pid", "--kill-child", f"--mount-proc={root}/proc"
        enter = f"mount --rbind /dev {root}/dev && exec unshare --root={root} --wd=/home"
        enter += f' --setuid={nobody} --setgid={nobody} /python/bin/python "$@"'
        settings = {"HOME": "/home", "PATH": "/usr/sbin:/usr/bin:/sbin:/bin"}
        return run(*apart, "sh", "-c", enter, "-", *arguments, env=settings)

    options = "--user", "--no-compile", "--no-index", "--find-links=/wheels"
    python("-m", "pip", "install", *options, f"/wheels/{wheel.name}")
    here = client.create("maze", "raahn", seed=1).finish(fields="hash").fields["hash"]
    assert python("-c", IN_BARE_ROOT) == f"{here}\n"
