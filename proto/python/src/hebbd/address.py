"""Where the daemon is, and the token for it."""

import os
import socket
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from .errors import Unauthorized, Unavailable
from .starting import start_daemon

_PAGE_SCHEMES = {"http": "http", "ws": "http", "https": "https", "wss": "https"}


@dataclass(frozen=True)
class Address:
    page: str  # ends with a slash
    token: str = field(repr=False)
    in_background: bool = False  # `hebbd start` started it, and it stops when it is unused

    @property
    def socket(self) -> str:
        return "ws" + self.page.removeprefix("http") + "rpc"


def _expanded(folder: Path | str) -> Path:
    """Expands a leading ~ or $HOME, as the daemon does."""
    text = os.fspath(folder)
    return Path(os.path.expandvars(text) if text.startswith("$") else text).expanduser().absolute()


def _data_folder() -> Path:
    if chosen := os.environ.get("HEBBD_DATA"):
        return _expanded(chosen)
    state = os.environ.get("XDG_STATE_HOME", "")
    return Path(state if os.path.isabs(state) else os.path.expanduser("~/.local/state"), "hebbd")


def _read(path: Path) -> str:
    try:
        return path.read_text().strip()
    except OSError:
        return ""


def _local_url(folder: Path) -> str:
    """The URL of the daemon that runs on this folder, or "" if none does.

    After a crash the file `url` is still there, and another program may have taken the port. So the
    file counts only while a daemon holds the folder's lock.
    """
    if not (url := _read(folder / "url")):
        return ""
    if _read(folder / "host") not in (
        "",
        socket.gethostname(),
    ):  # another machine shares the folder
        return ""
    import fcntl  # imported here because Windows lacks it, and never gets this far

    try:
        with (folder / "lock").open() as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as refusal:
        return url if isinstance(refusal, BlockingIOError) else ""
    return ""


def _page_of(url: str) -> str:
    parts = urlsplit(url.strip() if "://" in url else f"http://{url.strip()}")
    if parts.scheme not in _PAGE_SCHEMES or not parts.hostname:
        raise ValueError("the daemon's URL must look like http://HOST:PORT/")
    scheme, host = _PAGE_SCHEMES[parts.scheme], parts.netloc
    if (scheme, parts.hostname) == ("http", "localhost"):  # a certificate would need the name
        host = host.lower().replace("localhost", "127.0.0.1")
    return f"{scheme}://{host}{parts.path.rstrip('/').removesuffix('/rpc')}/"


@dataclass
class Locator:
    """Finds the daemon's address each time that it is called, since a local daemon's can change."""

    url: str | None  # None for the daemon of `folder`
    token: str | None = field(repr=False)  # if it was given as an argument
    data: Path | None  # if it was given as an argument
    folder: Path
    may_start: bool = True

    @classmethod
    def of(cls, url: str | None, token: str | None, data: Path | str | None) -> "Locator":
        """Uses the arguments, or else HEBBD_URL, or else the files in the data folder."""
        if data is None:
            url, folder = url or os.environ.get("HEBBD_URL"), _data_folder()
        else:
            data = folder = _expanded(data)
        if url:
            token = token or parse_qs(urlsplit(url).fragment).get("token", [""])[0]
        return cls(_page_of(url) if url else None, token or None, data, folder)

    def __call__(self) -> Address:
        local = _local_url(self.folder)
        if not (self.url or local) and self.may_start:
            local, self.folder = start_daemon(self.data)
        if not (self.url or local):
            raise Unavailable(
                f"no daemon is running on {self.folder}; run `hebbd serve`, or call hebbd.connect()"
            )
        page = self.url or _page_of(local)
        # The folder's token is for the folder's daemon, and is sent to no other.
        is_local = bool(local) and _page_of(local) == page
        own = _read(self.folder / "token") if is_local else ""
        in_background = is_local and _read(self.folder / "background") == local
        # A daemon in the background does not accept HEBBD_TOKEN, which is meant for another daemon.
        is_for_another = in_background and not self.url
        from_environment = "" if is_for_another else os.environ.get("HEBBD_TOKEN")
        token = (self.token or from_environment or own).strip()
        if not token:
            raise Unauthorized(f"no token for {page}; set HEBBD_TOKEN to what `hebbd token` prints")
        if not (token.isascii() and token.isprintable()):
            raise Unauthorized("the token must be one line of ASCII characters")
        return Address(page, token, in_background)
