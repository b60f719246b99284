"""Starts this user's daemon. The command `hebbd start` does it, and never starts a second one."""

import shutil
import subprocess
import sys
import warnings
from pathlib import Path

from .errors import Unavailable

_BUNDLED = Path(__file__).with_name("bin") / "hebbd"

_USE_ANOTHER = "set HEBBD_URL to its address and HEBBD_TOKEN to your token"
_ONLY_ON_LINUX = f"""\
hebbd's daemon runs only on Linux, so only the client is installed. To use your lab's daemon, \
{_USE_ANOTHER}. Or install hebbd in a Linux container or in WSL."""
_NOT_BUILT = f"""\
no daemon is running, and pip could not build one, so only the client is installed. Do one of these:
- To use your lab's daemon, {_USE_ANOTHER}.
- Install the Linux wheel, which has the daemon and needs no root:
    pip install --force-reinstall hebbd-*-manylinux*.whl
- In a checkout of hebbd, install the libraries that the daemon needs, and build it:
    scripts/setup build && pip install --verbose --force-reinstall --no-deps ./proto/python
- If you have the command elsewhere, put it on PATH, or run `hebbd serve`."""


def _program() -> str:
    if _BUNDLED.is_file():
        return str(_BUNDLED)
    if found := shutil.which("hebbd"):
        return found
    raise Unavailable(_NOT_BUILT if sys.platform == "linux" else _ONLY_ON_LINUX)


def start_daemon(data: Path | None) -> tuple[str, Path]:
    """Returns the URL of a running daemon, and its folder, which may not be the usual one."""
    program = _program()
    command = [program, "start", *([] if data is None else ["--data", str(data)])]
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, errors="surrogateescape"
        )
    except OSError as fault:
        raise Unavailable(f"cannot run {program}: {fault}") from None
    said = done.stderr.strip().removeprefix("hebbd: ")
    if done.returncode != 0:
        raise Unavailable(f"no daemon is running, and `{program} start` failed: {said}")
    if said:
        warnings.warn(said, stacklevel=1)
    url, folder = done.stdout.removesuffix("\n").split("\n", 1)
    return url, Path(folder)
