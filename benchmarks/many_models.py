"""How often `compare` keeps the best model, how large its set is, and how fast, beside arch.

    python -m benchmarks.many_models [TRIALS]

Many models get fewer trials, above all beside arch's model confidence set, which resamples.
"""

import sys
import time
from functools import partial

import numpy as np
from arch.bootstrap import MCS

from benchmarks import shapes
from benchmarks.measure import header, row
from benchmarks.simulation import percentages, rates
from sqerr import Client

TRIALS = 500
ROWS = 500
RESAMPLES = 1_000
client = Client()


def compare(errors, **fields):
    models = {str(number): -each for number, each in enumerate(errors)}
    return client.compare(y_true=np.zeros(errors.shape[1]), models=models, **fields)


def archs_set(errors):
    confidence_set = MCS((errors**2).T, size=0.05, reps=RESAMPLES, block_size=1, seed=0)
    confidence_set.compute()
    return confidence_set.included


def independent(random, models):
    return shapes.Rows(random.normal(size=(models, ROWS)), {})


def ties(draw, models, random):
    """All are as good as the baseline: whether the first is kept, and the winner is `better`."""
    errors, fields, _ = draw(random, models=models + 1)
    found = compare(errors[1:], baseline=-errors[0], **fields)
    winner = found.models[0].comparison
    is_unadjusted_better = winner.p_value < 0.05 and winner.difference < 0
    return ["0" in found.best_set, is_unadjusted_better, winner.verdict == "better"]


def beside_arch(models, random):
    """Whether a tied model is kept, and the set's size where the MSEs span 1 to 1.4."""
    tied = random.normal(size=(models, ROWS))
    spread = tied * np.sqrt(np.linspace(1, 1.4, models))[:, np.newaxis]
    kept = "0" in compare(tied).best_set, 0 in archs_set(tied)
    return [*kept, len(compare(spread).best_set), len(archs_set(spread))]


def cpu_seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


TIES = {
    "3 models": (independent, 3),
    "10 models": (independent, 10),
    "100 models": (independent, 100),
    "10 models, AR(0.9), undeclared": (shapes.PERSISTENT, 10),
    "10 models, 40 clusters of 3 to 60 rows": (shapes.UNEVEN, 10),
}

if __name__ == "__main__":
    trials = int(sys.argv[1]) if sys.argv[1:] else TRIALS
    header("Equal models", "Trials", "A given one is kept", "False `better`: unadjusted", "Holm")
    for name, (draw, count) in TIES.items():
        affordable = min(trials, 10 * trials // count)
        row(name, f"{affordable:,}", *percentages(rates(partial(ties, draw, count), affordable)))

    header("Models", "Trials", "Kept: sqerr", "Kept: arch", "Size: sqerr", "Size: arch")
    for count in (3, 10, 100):
        affordable = max(trials // count, 20)
        found = rates(partial(beside_arch, count), affordable)
        sizes = (f"{size:.3g}" for size in found[2:])
        row(str(count), str(affordable), *percentages(found[:2]), *sizes)

    many = np.random.default_rng(0).normal(size=(20, 100_000))
    header("20 models, 100,000 rows", "sqerr", "arch")
    row("CPU seconds", *(f"{cpu_seconds(partial(f, many)):.2f}" for f in (compare, archs_set)))
