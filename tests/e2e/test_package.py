"""What `cmake --install` and the .deb put in place, and the image built from that .deb."""

import contextlib
import json
import os
import re
import shutil
import socket
import ssl
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest
from daemon import HEBBD, PATIENCE, ROOT, Client, environment, hebbd
from lab import http

pytestmark = pytest.mark.heavy


def run(*command, **keywords):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **keywords)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


def commands():
    return re.findall(r"^  (\w+)", hebbd("--help").stdout, re.MULTILINE)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    prefix = tmp_path_factory.mktemp("prefix")
    run("cmake", "--install", HEBBD.parent, "--prefix", prefix)
    return prefix


def test_the_man_page_has_every_command_and_option(prefix):
    page = prefix / "share/man/man1/hebbd.1.gz"
    shown = subprocess.run(
        ["man", "--warnings", "--local-file", page],
        env=environment({"MANWIDTH": "200", "LC_ALL": "C"}),
        capture_output=True,
        text=True,
    )
    assert not shown.stderr
    for command in commands():
        section = shown.stdout.split(f"\n   hebbd {command}\n")[1].split("\n   hebbd ")[0]
        own_help = hebbd(command, "--help").stdout.split("Help options")[0]
        for option in re.findall(r"^ {2,6}((?:-., )?--[a-z-]+)", own_help, re.MULTILINE):
            assert f"\n       {option}" in section, (command, option)
    assert (prefix / "share/doc/hebbd/server.md").exists()


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("se", "serve"),
        ("serve --quota-d", "--quota-disk"),
        ("user re", "remove renew revoke"),
        ("map c", "convert"),
        ("run maze-v", "maze-variants"),
        ("verify x", ""),
    ],
)
def test_completion(prefix, typed, offered):
    script = (
        'source "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1));'
        '_hebbd "$1" "${!#}"; echo "${COMPREPLY[@]}"'
    )
    completion = prefix / "share/bash-completion/completions/hebbd"
    words = run("bash", "-c", script, "-", completion, prefix / "bin/hebbd", *typed.split())
    assert words.strip() == offered


def test_the_packages_service_is_sound_and_confined(tmp_path):
    run("cpack", "-B", tmp_path, cwd=HEBBD.parent)
    root = tmp_path / "root"
    run("dpkg-deb", "--raw-extract", *tmp_path.glob("*.deb"), root)
    assert (root / "DEBIAN/conffiles").read_text() == "/etc/hebbd.ini\n"
    settings = run(root / "usr/bin/hebbd", "config", "--config", root / "etc/hebbd.ini")
    assert re.findall(r"^\w.*", settings, re.MULTILINE) == ["data = /var/lib/hebbd"]
    unit = root / "lib/systemd/system/hebbd.service"
    unit.write_text(unit.read_text().replace("=/usr/bin/", f"={root}/usr/bin/"))
    run("systemd-analyze", "verify", "--man=no", unit)
    run("systemd-analyze", "security", "--offline=yes", "--threshold=15", unit)  # 1.5 of 10


class Buildah:
    """With a store of its own, and with no need of an engine, a registry or namespaces."""

    def __init__(self, folder):
        self.command = ["buildah", "--root", folder / "store", "--runroot", folder / "run"]
        self.command += ["--storage-driver", "vfs"]
        self.confined = ["--isolation", "chroot"]
        self.limits = ["--ulimit", "nofile=4096:4096", "--ulimit", "nproc=4096:4096"]

    def __call__(self, *arguments):
        return run(*self.command, *arguments).strip()

    def make_base(self):
        """Debian's least, from where this machine has its own packages, and trusting as it does."""
        sources = "--format", "$(CODENAME) $(REPO_URI)", "Origin: Debian", "Label: Debian"
        suite, mirror = min(run("apt-get", "indextargets", *sources).splitlines()).split()
        container = self("from", "scratch")
        root = Path(self("mount", container))
        run("debootstrap", "--variant=minbase", suite, root, mirror)
        (root / "etc/dpkg/dpkg.cfg.d/quick").write_text("force-unsafe-io\n")
        shutil.rmtree(root / "var/cache/apt")
        shutil.copy(ssl.get_default_verify_paths().cafile, root / "etc/trusted.pem")
        self("config", "--env", "NODE_EXTRA_CA_CERTS=/etc/trusted.pem", container)
        self("config", "--env", "PATH=/usr/sbin:/usr/bin:/sbin:/bin", container)
        # hebbd compiles sooner without optimisation, and other tests cover the optimised build.
        self("config", "--env", "CMAKE_BUILD_TYPE=None", container)
        self("commit", "--rm", container, "base")
        return "localhost/base"


@pytest.fixture
def image(tmp_path):
    """Built from a clone of what is committed, as it would be from a git URL."""
    buildah = Buildah(tmp_path)
    run("git", "clone", "--depth=1", ROOT.as_uri(), tmp_path / "clone")
    options = [*buildah.confined, *buildah.limits, "--format", "docker", "--tag", "hebbd"]
    options += ["--build-arg", f"BASE={buildah.make_base()}"]
    buildah("build", *options, "--file", "docker/Dockerfile", tmp_path / "clone")
    config = json.loads(buildah("inspect", "--type", "image", "hebbd"))["Docker"]["config"]
    container = buildah("from", *buildah.limits, "hebbd")
    (volume := tmp_path / "volume").mkdir()
    os.chown(volume, 4322, 4322)  # as an engine does for a new volume
    inside = [*buildah.command, "run", *buildah.confined, "--volume", f"{volume}:/var/lib/hebbd"]
    yield SimpleNamespace(
        config=config,
        root=Path(buildah("mount", container)),
        inside=lambda address: [*inside, "--env", f"HEBBD_LISTEN={address}", container, "--"],
    )
    shutil.rmtree(tmp_path / "store")


@contextlib.contextmanager
def serving(image, address):
    command = [*image.inside(address), *image.config["Entrypoint"], *image.config["Cmd"]]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == f"http://{address}/\n"
            yield
        finally:
            process.terminate()
            process.wait(PATIENCE)


def test_the_image_serves_as_nobody_special_and_keeps_its_data(image):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    inside = image.inside(address)
    health_check = [*inside, *image.config["Healthcheck"]["Test"][1:]]
    assert run(*inside, "id", "-u") == "4322\n"
    assert not any((image.root / "usr/bin" / tool).exists() for tool in ("cc", "node", "python3"))
    assert (image.root / "etc/systemd/system/multi-user.target.wants/hebbd.service").is_symlink()
    print("The image takes", run("du", "--summarize", "--human-readable", image.root))

    with serving(image, address):
        run(*health_check)
        assert "<title>" in http(f"http://{address}/")[1]
        token = run(*inside, "hebbd", "user", "add", "alice").strip().split("#token=")[1]
        with Client(f"ws://{address}/rpc", token) as alice:
            session = alice.create("maze")
            alice.call("session.step", session=session, ticks=1000)
            saved = alice.call("session.save", session=session)
    assert subprocess.run(health_check, capture_output=True).returncode != 0
    with serving(image, address), Client(f"ws://{address}/rpc", token) as alice:
        assert alice.field(session, "hash") == saved["hash"]
