"""A fresh daemon and folder for one feature at one size, and the clock that times work on them."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import daemon
import hebbd
from measure import children_seconds, cpu_seconds

LEAST_SECONDS = 0.03  # shorter work is repeated


@dataclass
class Work:
    name: str
    run: Callable[[], object]
    grows: bool = True  # in proportion to the size; otherwise it should not grow at all
    why: str = ""  # should it miss its target


class Rig:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._start()
        self._idle_bytes = self._peak_bytes()

    def _start(self) -> None:
        self.daemon = daemon.Daemon(self.folder / "data")
        self.client = hebbd.connect(self.daemon.address, self.daemon.token)

    def restart(self) -> hebbd.Client:
        """The old daemon's time is then a child's, so the clock runs on."""
        self.close()
        self._start()
        return self.client

    def close(self) -> None:
        self.client.close()
        self.daemon.stop()

    def command(self, *arguments: object) -> str:
        return daemon.hebbd(*arguments, cwd=self.folder).stdout

    def write(self, name: str, content: str | bytes) -> Path:
        path = self.folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def _clock(self) -> float:
        return time.process_time() + cpu_seconds(self.daemon.process) + children_seconds()

    def seconds(self, work: Work) -> float:
        """The CPU time of Python, the daemon and any command together."""
        start, runs = self._clock(), 0
        while (spent := self._clock() - start) < LEAST_SECONDS:
            work.run()
            runs += 1
        return spent / runs

    def _peak_bytes(self) -> int:
        status = Path(f"/proc/{self.daemon.process.pid}/status").read_text()
        return 1024 * int(status.split("VmHWM:")[1].split()[0])

    def added_bytes(self) -> int:
        """How far the daemon's memory has ever been above that of an idle one. Never 0."""
        return max(1, self._peak_bytes() - self._idle_bytes)


@dataclass
class Feature:
    """`works` sets up one size, and then yields each thing to time. `name` has {} for the size."""

    name: str
    sizes: tuple[int, int, int]
    works: Callable[[Rig, int], Iterator[Work]]


FEATURES: list[Feature] = []


def feature(name: str, *sizes: int) -> Callable[[Callable[[Rig, int], Iterator[Work]]], None]:
    small, middle, large = sizes
    return lambda works: FEATURES.append(Feature(name, (small, middle, large), works))
