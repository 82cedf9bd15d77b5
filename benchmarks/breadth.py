"""Every operation on every surface against its tuned peer, and the worst of the ratios."""

from benchmarks.cases import variants
from benchmarks.measure import duration, header, one_thread, row
from benchmarks.surfaces import as_command, in_python, services

SURFACES = ("python", "http", "command")
ROWS = (100, 10_000, 1_000_000)
_WORST = 8
# As many as there is time for.
_ROUNDS = {"python": 3, "http": 3, "command": 1}
_ROUNDS_OF_A_MILLION = _ROUNDS | {"http": 1}


def main(operations, sizes, surfaces):
    found = {}
    with one_thread(), services() as running:
        measures = {"python": in_python, "http": running.measure, "command": as_command}
        for rows in sizes:
            rounds = _ROUNDS_OF_A_MILLION if rows == max(ROWS) else _ROUNDS
            header(f"{rows:,} rows: sqerr's CPU time (× the peer's)", *surfaces)
            for operation in operations:
                for variant, case in variants(operation, rows).items():
                    ratios = {
                        surface: measures[surface](case, rounds[surface]) for surface in surfaces
                    }
                    name = f"`{operation}`, {variant}"
                    row(name, *(f"{duration(r.ours)} ({r.ratio:.2f})" for r in ratios.values()))
                    found |= {(name, rows, surface): r for surface, r in ratios.items()}
    # Fixed costs would fill a list of all sizes.
    for rows in sizes:
        header(f"The worst at {rows:,} rows", "Surface", "sqerr", "Peer", "Ratio")
        own = [(name, surface, r) for (name, size, surface), r in found.items() if size == rows]
        for name, surface, r in sorted(own, key=lambda item: -item[2].ratio)[:_WORST]:
            row(name, surface, duration(r.ours), duration(r.theirs), f"{r.ratio:.1f}")
