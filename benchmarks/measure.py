"""Timing in turns, peak memory, and Markdown tables."""

import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def in_turns(*trials, rounds=5):
    """Each trial returns a cost. Returns the median costs, and the median ratios to the first."""
    costs = [[trial() for trial in trials] for _ in range(rounds)]
    ratios = [[cost / row[0] for cost in row] for row in costs]
    return [[statistics.median(c) for c in zip(*rows, strict=True)] for rows in (costs, ratios)]


def timed(work):
    """A trial for `in_turns`, run once first to load and warm what it needs."""
    work()
    return lambda: seconds(work)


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
        assert not re.search("Non-2xx|Socket errors", report), report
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
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e6
print(json.dumps([output, time.perf_counter() - start, peak]))
"""


def run_process(*command):
    """Its output, its seconds and its peak megabytes."""
    launcher = [sys.executable, "-c", _LAUNCHER, *map(os.fspath, command)]
    return json.loads(subprocess.check_output(launcher))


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
