"""Every operation on every surface against its tuned peer, and the worst of the ratios."""

from typing import NamedTuple

from benchmarks.cases import variants
from benchmarks.measure import Ratio, duration, header, one_thread, row
from benchmarks.surfaces import as_command, in_python, services

SURFACES = ("python", "http", "command")
ROWS = (100, 10_000, 1_000_000)
_WORST = 8
# As many as there is time for.
_ROUNDS = {"python": 3, "http": 3, "command": 1}
_ROUNDS_OF_A_MILLION = _ROUNDS | {"http": 1}


class Timing(NamedTuple):
    operation: str
    variant: str
    surface: str
    found: Ratio


def main(operations, sizes, surfaces):
    with one_thread(), services() as running:
        known = {"python": in_python, "http": running.measure, "command": as_command}
        measures = {surface: known[surface] for surface in surfaces}
        timings = {rows: time_all(operations, rows, measures) for rows in sizes}
    # Fixed costs would fill one list of all sizes.
    for rows, own in timings.items():
        list_worst(rows, own)


def time_all(operations, rows, measures):
    header(f"{rows:,} rows: sqerr's CPU time (× the peer's)", *measures)
    rounds = _ROUNDS_OF_A_MILLION if rows == max(ROWS) else _ROUNDS
    timings = []
    for operation in operations:
        for variant, case in variants(operation, rows).items():
            cells = []
            for surface, measure in measures.items():
                found = measure(case, rounds[surface])
                timings.append(Timing(operation, variant, surface, found))
                cells.append(f"{duration(found.ours)} ({found.ratio:.2f})")
            row(f"`{operation}`, {variant}", *cells)
    return timings


def list_worst(rows, timings):
    """The worst case of each operation, for the operations where that is highest."""
    worst = {}
    for timing in sorted(timings, key=lambda each: each.found.ratio, reverse=True):
        worst.setdefault(timing.operation, timing)
    header(f"The worst at {rows:,} rows", "Surface", "sqerr", "Peer", "Ratio")
    for operation, variant, surface, found in list(worst.values())[:_WORST]:
        times = duration(found.ours), duration(found.theirs)
        row(f"`{operation}`, {variant}", surface, *times, f"{found.ratio:.1f}")
