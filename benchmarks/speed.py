"""sqerr and its peers in turn. Checks that their answers agree, and prints Markdown tables.

It needs Linux, and the section `http` needs wrk.
"""

import argparse
from functools import partial

from benchmarks import breadth, forecasts, join, scaling, targets, usual
from benchmarks.cases import OPERATIONS


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument(
        "sections",
        nargs="*",
        metavar="SECTION",
        help="Against tuned peers: everyday, targets, breadth. Against the usual ones: http, ols, "
        "csv, join, forecasts. Alone: evaluate, scaling. By default, all.",
    )
    narrow = parser.add_argument_group("to narrow the section breadth")
    narrow.add_argument("--operations", nargs="+", choices=OPERATIONS, default=OPERATIONS)
    narrow.add_argument("--rows", nargs="+", type=int, choices=breadth.ROWS, default=breadth.ROWS)
    narrow.add_argument("--surfaces", nargs="+", choices=breadth.SURFACES, default=breadth.SURFACES)
    given = parser.parse_args()
    sections = {
        "everyday": targets.everyday,
        "targets": targets.main,
        "http": usual.http,
        "ols": usual.ols,
        "csv": usual.csv,
        "join": join.main,
        "forecasts": forecasts.main,
        "evaluate": usual.evaluate,
        "scaling": scaling.main,
        "breadth": partial(breadth.main, given.operations, given.rows, given.surfaces),
    }
    if unknown := [name for name in given.sections if name not in sections]:
        parser.error(f"there is no section {unknown[0]}. Choose from {', '.join(sections)}.")
    for name in given.sections or sections:
        sections[name]()


if __name__ == "__main__":
    main()
