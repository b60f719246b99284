"""Where the daemon is, and the token for it."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from .errors import Unauthorized, Unavailable

_PAGE_SCHEMES = {"http": "http", "ws": "http", "https": "https", "wss": "https"}


@dataclass(frozen=True)
class Address:
    page: str  # ends with a slash
    token: str = field(repr=False)

    @property
    def socket(self) -> str:
        return "ws" + self.page.removeprefix("http") + "rpc"


def _data_folder() -> Path:
    if chosen := os.environ.get("HEBBD_DATA"):
        return Path(os.path.expandvars(chosen) if chosen[0] == "$" else chosen).expanduser()
    state = os.environ.get("XDG_STATE_HOME", "")
    return (Path(state) if os.path.isabs(state) else Path.home() / ".local/state") / "hebbd"


def _read(path: Path) -> str:
    try:
        return path.read_text().strip()
    except OSError:
        return ""


def _local_url(folder: Path) -> str:
    """After a crash the file is still there, and someone else may have the port."""
    if not (url := _read(folder / "url")):
        return ""
    import fcntl  # here, since Windows has neither it nor a local daemon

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


def find_address(url: str | None, token: str | None, data: Path | str | None) -> Address:
    """From the arguments, else HEBBD_URL and HEBBD_TOKEN, else the data folder's own files."""
    folder = _data_folder() if data is None else Path(data)
    local = _local_url(folder)
    url = url or (data is None and os.environ.get("HEBBD_URL")) or local
    if not url:
        raise Unavailable(
            f"no daemon is running on {folder}; start one with `hebbd serve`, or set HEBBD_URL"
        )
    page = _page_of(url)
    in_link = parse_qs(urlsplit(url).fragment).get("token", [""])[0]
    # The folder's token is for the folder's daemon, and is sent to no other.
    own = _read(folder / "token") if local and _page_of(local) == page else ""
    token = (token or in_link or os.environ.get("HEBBD_TOKEN") or own).strip()
    if not token:
        raise Unauthorized(f"no token for {page}; set HEBBD_TOKEN to what `hebbd token` prints")
    if not (token.isascii() and token.isprintable()):
        raise Unauthorized("a token is one line of ASCII")
    return Address(page, token)
