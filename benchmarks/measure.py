"""Timing in turns, peak memory, and Markdown tables."""

import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import pyarrow as pa
from threadpoolctl import threadpool_limits

ROUNDS = 5
UVICORN = [sys.executable, "-m", "uvicorn", "--no-access-log", "--host", "127.0.0.1"]
_LEAST_SECONDS = 0.03  # of CPU time in one trial


def seconds(work, clock=time.perf_counter):
    start = clock()
    work()
    return clock() - start


def in_turns(*trials, rounds=5):
    """Each trial returns a cost. Returns the median costs, and the median ratios to the first."""
    costs = [[trial() for trial in trials] for _ in range(rounds)]
    ratios = [[cost / row[0] for cost in row] for row in costs]
    return [[statistics.median(c) for c in zip(*rows, strict=True)] for rows in (costs, ratios)]


def timed(work, clock=time.perf_counter):
    """A trial for `in_turns`, run once first to load and warm what it needs."""
    work()
    return lambda: seconds(work, clock)


def cpu_timed(work):
    return timed(work, time.process_time)


@dataclass
class Work:
    call: Callable
    clock: Callable = time.process_time  # of the process that does the work
    answer: object = None  # of the last call

    def cpu_seconds(self):
        """For each call, over as many as the clock needs."""
        start = self.clock()
        calls = 0
        while (spent := self.clock() - start) < _LEAST_SECONDS:
            self.answer = self.call()
            calls += 1
        return spent / calls


class Ratio(NamedTuple):
    """Medians over the rounds."""

    ours: float
    theirs: float
    ratio: float

    @classmethod
    def of(cls, rounds):
        columns = zip(*((ours, theirs, ours / theirs) for ours, theirs in rounds), strict=True)
        return cls(*map(statistics.median, columns))


def cpu_ratio(ours, theirs, rounds=ROUNDS):
    return Ratio.of([(ours.cpu_seconds(), theirs.cpu_seconds()) for _ in range(rounds)])


def cpu_clock(pid):
    """Another process's CPU time, from the clock that Linux's clock_getcpuclockid would name."""
    return lambda: time.clock_gettime(~pid << 3 | 2)


@contextmanager
def one_thread():
    """In this process, and in those that it starts."""
    names = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS")
    arrow_threads = pa.cpu_count()
    pa.set_cpu_count(1)
    try:
        with mock.patch.dict(os.environ, dict.fromkeys(names, "1")), threadpool_limits(1):
            yield
    finally:
        pa.set_cpu_count(arrow_threads)


def wrk(url, body, media_type, connections, duration):
    """A trial that returns the seconds for each request."""

    def trial():
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "body").write_bytes(body)
            Path(folder, "post.lua").write_text(
                f'wrk.method = "POST"\nwrk.headers["Content-Type"] = "{media_type}"\n'
                'wrk.body = io.open("body", "rb"):read("*a")\n'
                'done = function(run, latency) print("median " .. latency:percentile(50)) end\n'
            )
            flags = ["-t1", f"-c{connections}", f"-d{duration}s", "--timeout=30s", "-spost.lua"]
            report = subprocess.check_output(["wrk", *flags, url], cwd=folder, text=True)
        assert not re.search("Non-2xx|Socket errors| 0 requests in", report), report
        if connections == 1:
            return float(re.search(r"median (\d+)", report)[1]) / 1e6
        return 1 / float(re.search(r"Requests/sec: +([\d.]+)", report)[1])

    return trial


def peak_megabytes(pid):
    status = Path(f"/proc/{pid}/status").read_text()
    return int(re.search(r"VmHWM:\s+(\d+)", status)[1]) * 1024 / 1e6


# A child inherits its parent's peak, so the command is started from a small process.
_LAUNCHER = """
import json, resource, subprocess, sys, time
start = time.perf_counter()
output = subprocess.check_output(sys.argv[1:], text=True)
seconds = time.perf_counter() - start
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(json.dumps([output, seconds, used.ru_utime + used.ru_stime, used.ru_maxrss * 1024 / 1e6]))
"""


class Run(NamedTuple):
    output: str
    seconds: float
    cpu_seconds: float
    peak_megabytes: float


def run_process(*command):
    launcher = [sys.executable, "-S", "-c", _LAUNCHER, *map(os.fspath, command)]
    return Run(*json.loads(subprocess.check_output(launcher)))


def duration(value):
    if value < 1e-3:
        return f"{value * 1e6:.0f} µs"
    return f"{value * 1e3:.3g} ms" if value < 1 else f"{value:.3g} s"


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(*cells):
    print()
    row(*cells)
    print("|---" * len(cells) + "|")
