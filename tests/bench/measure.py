"""What the benchmarks in Python share."""

import resource
import time


def cpu_seconds(process):
    """Of a running process, on all its threads."""
    return time.clock_gettime(~process.pid << 3 | 2)  # as clock_getcpuclockid makes it


def children_seconds():
    """The CPU time of all the processes that have been waited for."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def report(work, ours, against, theirs, ratio, target, why=""):
    """One row for scripts/bench, which shows `why` if the ratio misses a target such as "< 3"."""
    print(work, ours, against, theirs, f"{ratio:.2f}", target, why, sep="\t", flush=True)
