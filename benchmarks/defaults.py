"""Default calls on a wide table, and calls with many models or conditions, beside their peers."""

import sys
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.measure import ROUNDS, Ratio, Work, cpu_ratio, run_process
from sqerr import Client
from tests.support import SQERR

ROWS = 278_000
COLUMNS = {"y_true": "delay", "y_pred": "new", "baseline": "old"}
_PANDAS_SCRIPT = """
import sys
import pandas as pd
from scipy import stats
rows = pd.read_csv(sys.argv[1])
gaps = (rows.delay - rows.new) ** 2 - (rows.delay - rows.old) ** 2
print(stats.ttest_1samp(gaps.groupby(rows.date).mean(), 0).pvalue)
"""
client = Client()


@cache
def flights():
    """A made-up year of flights in 16 columns. Errors are alike within a day and a flight."""
    random = np.random.default_rng(0)
    day = np.sort(random.integers(365, size=ROWS))
    flight = (3_800 * random.random(ROWS) ** 3).astype(int)

    def of_each_flight(count):
        return random.integers(count, size=3_800)[flight]

    def labels(prefix, numbers):
        return np.char.add(prefix, numbers.astype(str))

    def errors():
        shared = random.normal(0, 6, 365)[day] + random.normal(0, 5, 3_800)[flight]
        return shared + 9 * random.standard_t(4, ROWS)

    late = np.round(random.exponential(25, ROWS) - 12)
    delay = late + np.round(random.normal(0, 15, ROWS))
    hour, minute = random.integers(5, 24, ROWS), random.integers(60, size=ROWS)
    distance = 100 + 20 * of_each_flight(200)
    columns = {
        "date": np.datetime64("2013-01-01") + day,
        "hour": hour,
        "minute": minute,
        "departure": 100 * hour + minute,
        "arrival": 100 * ((hour + distance // 500) % 24) + random.integers(60, size=ROWS),
        "carrier": labels("carrier ", of_each_flight(16)),
        "flight": flight,
        "plane": labels("N", random.integers(4_000, size=ROWS)),
        "from": labels("airport ", of_each_flight(3)),
        "to": labels("airport ", random.integers(100, size=ROWS)),
        "distance": distance,
        "air_time": np.round(distance / 8 + random.normal(0, 5, ROWS)),
        "late_start": late,
        "delay": delay,
        "new": delay + errors(),
        "old": delay + errors(),
    }
    return pd.DataFrame(columns)


def command_over_pandas():
    flags = [f"--{field.replace('_', '-')}={column}" for field, column in COLUMNS.items()]
    with TemporaryDirectory() as folder:
        flights().to_csv(path := Path(folder, "flights.csv"), index=False)
        commands = [*SQERR, "evaluate", path, *flags], [sys.executable, "-c", _PANDAS_SCRIPT, path]
        runs = [[run_process(*each) for each in commands] for _ in range(ROUNDS)]
    return Ratio.of([[run.cpu_seconds for run in pair] for pair in runs])


def undeclared_over_declared():
    evaluate = partial(client.evaluate, flights(), **COLUMNS)
    works = Work(evaluate), Work(partial(evaluate, cluster="date"))
    found = cpu_ratio(*works)
    assert works[0].answer.scores == works[1].answer.scores
    assert "date" in works[0].answer.dependent_on
    return found


def many_models_over_few():
    errors = np.random.default_rng(0).normal(size=(200, 50_000))
    fields = {"y_true": np.zeros(50_000), "cluster": np.arange(50_000) % 10_000}

    def work(count):
        models = {f"model {number}": each for number, each in enumerate(errors[:count])}
        return Work(partial(client.compare, models=models, **fields))

    return cpu_ratio(work(200), work(20))


def many_conditions_over_one():
    rows = flights().assign(date=flights()["date"].dt.strftime("%d/%m/%Y"))
    days = list(rows["date"].unique()[20:50])
    score = partial(client.score, rows, y_true="delay", y_pred="new")
    works = [Work(partial(score, where=[f"date!={day}" for day in days[:n]])) for n in (30, 1)]
    found = cpu_ratio(*works)
    assert works[0].answer.n == (~rows["date"].isin(days)).sum()
    return found
