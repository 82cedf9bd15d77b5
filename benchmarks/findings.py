"""How often slices and changes are found, where the truth is known. And the search's speed.

    python -m benchmarks.findings [TRIALS [TABLE...]]

The tables are slices, changes and speed. sliceline and ruptures get a column if they are
installed. Every figure for sqerr comes from `sqerr.Client`.
"""

import sys
from functools import partial
from importlib.util import find_spec

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from sklearn.tree import DecisionTreeRegressor

from benchmarks.measure import header, row, seconds
from benchmarks.simulation import with_power
from sqerr import Client
from sqerr.schema.labels import Labels
from sqerr.schema.labels.conditions import Condition, meets

TRIALS = 120
client = Client()

# The rows, the planted slice's share and ratio, and what else is so.
SLICES = {
    "2,000; a tenth at 3 times": (2_000, 0.1, 3, ""),
    "The same, against a baseline": (2_000, 0.1, 3, "baseline"),
    "The same, t(5) errors": (2_000, 0.1, 3, "heavy"),
    "The same, errors in proportion to the prediction": (2_000, 0.1, 3, "proportional"),
    "The same, lognormal weights": (2_000, 0.1, 3, "weights"),
    "The same, 60 clusters, declared": (2_000, 0.1, 3, "cluster"),
    "The same, 60 clusters, not declared": (2_000, 0.1, 3, "hidden"),
    "The same, 200 days of AR(0.9)": (2_000, 0.1, 3, "time"),
    "20,000; a fiftieth at 3 times": (20_000, 0.02, 3, ""),
    "20,000; a tenth at 1.5 times": (20_000, 0.1, 1.5, ""),
}


def autoregressive(random, persistence, size):
    shocks = random.normal(size=size + 100) * np.sqrt(1 - persistence**2)
    return lfilter([1], [1, -persistence], shocks)[100:]


def table(random, n, share, ratio, kind):
    """Ten features, of which two plant the slice. Five belong to a cluster or a day, if any."""
    x = random.random((n, 10))
    x[:, 9] = random.integers(5, size=n)
    errors = random.standard_t(5, n) if kind == "heavy" else random.normal(size=n)
    columns, options = {}, {}
    if kind in ("cluster", "hidden", "time"):
        units, persistence = (200, 0.9) if kind == "time" else (60, 0)
        unit = columns["unit_id"] = random.integers(units, size=n)
        levels = np.array([autoregressive(random, persistence, units) for _ in range(6)]).T[unit]
        x[:, :5] = levels[:, :5]
        errors *= np.exp(0.3 * levels[:, 5])
        options = {} if kind == "hidden" else {kind: "unit_id"}
    y_pred = np.exp(x[:, 5] + random.normal(size=n) / 2)
    errors *= y_pred if kind == "proportional" else 1
    planted = (x[:, 9] == 2) & (x[:, 8] > 1 - 5 * share)
    y_true = y_pred + errors * np.where(planted, np.sqrt(ratio), 1)
    if kind == "baseline":
        columns["old"] = y_true - (errors + random.normal(size=n)) / np.sqrt(2)
        options["baseline"] = "old"
    if kind == "weights":
        columns["w"], options["sample_weight"] = np.exp(random.normal(size=n) / 2), "w"
    frame = pd.DataFrame(x).add_prefix("x").assign(y_true=y_true, y_pred=y_pred, **columns)
    return frame, options, planted


def by_sqerr(frame, options):
    def rows(text):
        condition = Condition.parse(text)
        return meets(Labels.of(frame[condition.column], ""), [condition])

    findings = client.evaluate(frame, explain=True, worst_rows=0, **options).findings
    return [np.all([rows(text) for text in each.conditions], axis=0) for each in findings]


def losses(frame):
    loss = (frame.y_true - frame.y_pred).to_numpy() ** 2
    base = (frame.y_true - frame.old).to_numpy() ** 2 if "old" in frame else loss.mean()
    return frame.iloc[:, :10].to_numpy(), loss, np.broadcast_to(base, loss.shape)


def by_tree(frame, options):
    """The leaves of a tree of depth 3 whose MSE is a tenth too high, as sqerr asks too."""
    x, loss, base = losses(frame)
    tree = DecisionTreeRegressor(max_depth=3, min_samples_leaf=20).fit(x, loss - base)
    leaves = tree.apply(x)
    masks = [leaves == leaf for leaf in np.unique(leaves)]
    return [each for each in masks if loss[each].sum() > 1.1 * base[each].sum()]


def by_sliceline(frame, options):
    from sliceline.slicefinder import Slicefinder

    x, loss, base = losses(frame)
    x = np.column_stack(
        [*(pd.qcut(each, 4, False, duplicates="drop") for each in x.T[:9]), x[:, 9]]
    )
    finder = Slicefinder(alpha=0.95, k=4, max_l=2, min_sup=20, verbose=False)
    finder.fit(x, np.maximum(loss - base, 0) if "old" in frame else loss)
    return list(finder.transform(x).T.astype(bool)) if len(finder.top_slices_) else []


def slices(trials):
    """Any finding where there is none; one that shares over half its rows with the planted."""
    tools = {"sqerr": by_sqerr, "Tree": by_tree}
    tools |= {"sliceline": by_sliceline} if find_spec("sliceline") else {}
    header("Rows; planted slice", *tools)
    for name, (n, share, ratio, kind) in SLICES.items():
        random, outcomes = np.random.default_rng(0), []
        for _ in range(trials if n < 10_000 else trials // 3):
            calm, options, _ = table(random, n, share, 1, kind)
            bad, _, planted = table(random, n, share, ratio, kind)
            outcomes.append([])
            for tool in tools.values():
                overlaps = [(m & planted).sum() / (m | planted).sum() for m in tool(bad, options)]
                outcomes[-1].append([bool(tool(calm, options)), max(overlaps, default=0) > 0.5])
        row(name, *with_power(np.mean(outcomes, axis=0)))


LEVELS = {
    "Steady": lambda random, days: np.ones(days),
    "Higher at weekends": lambda random, days: np.where(np.arange(days) % 7 > 4, 1.5, 1),
    "AR(0.5)": lambda random, days: np.exp(0.2 * autoregressive(random, 0.5, days)),
    "AR(0.9)": lambda random, days: np.exp(0.2 * autoregressive(random, 0.9, days)),
}


# The daily level, and what else is so.
SERIES = {name: (level, "") for name, level in LEVELS.items()} | {
    "Steady, t(3) errors": (LEVELS["Steady"], "heavy"),
    "Steady, 2 to 200 rows a day": (LEVELS["Steady"], "uneven"),
    "AR(0.9), shared with a baseline": (LEVELS["AR(0.9)"], "baseline"),
}


def daily(random, mses, kind, steps):
    """Days of 50 rows. The steps multiply the model's MSE, but not the baseline's."""
    counts = np.geomspace(2, 200, len(mses)).astype(int) if kind == "uneven" else [50] * len(mses)
    day = np.arange(len(mses)).repeat(random.permutation(counts))
    noise = random.standard_t(3, len(day)) if kind == "heavy" else random.normal(size=len(day))
    rows = {"y_true": 0 * noise, "y_pred": noise * np.sqrt(mses * steps)[day], "time": day}
    if kind == "baseline":
        rows["baseline"] = (noise + random.normal(size=len(day))) * np.sqrt(mses / 2)[day]
    return rows


def step_by_sqerr(rows):
    change = client.evaluate(**rows, worst_rows=0).change
    return [change.time] if change else []


def step_by_ruptures(rows):
    """PELT on the daily log MSE, with the BIC's penalty."""
    import ruptures

    base = rows.get("baseline", np.ones(len(rows["time"])))
    own, other = (np.bincount(rows["time"], each**2) for each in (rows["y_pred"], base))
    logs = np.log(own / other)
    penalty = 2 * np.log(len(logs)) * np.var(np.diff(logs)) / 2
    return ruptures.Pelt(jump=2, min_size=4).fit_predict(logs, penalty)[:-1]


def changes(trials):
    """In 100 days of 50 rows: a false step; a doubled MSE and +30%, dated within three days."""
    tools = {"sqerr": step_by_sqerr}
    tools |= {"ruptures": step_by_ruptures} if find_spec("ruptures") else {}
    header("Daily level of the errors", *tools)
    for name, (level, kind) in SERIES.items():
        random, outcomes = np.random.default_rng(0), []
        for _ in range(3 * trials):
            steps = [np.where(np.arange(100) < 60, 1, ratio) for ratio in (1, 2, 1.3)]
            samples = [daily(random, level(random, 100), kind, step) for step in steps]
            outcomes.append([])
            for tool in tools.values():
                calm, *risen = map(tool, samples)
                dated = [any(abs(day - 60) <= 3 for day in days) for days in risen]
                outcomes[-1].append([bool(calm), *dated])
        row(name, *with_power(np.mean(outcomes, axis=0)))


def speed(trials):
    header("Rows, with 20 features", "The tree's time over sqerr's")
    for n in (100_000, 1_000_000):
        random = np.random.default_rng(0)
        x = random.random((n, 20))
        errors = random.normal(size=n) * np.where((x[:, 0] > 0.7) & (x[:, 1] < 0.3), 1.5, 1)
        frame = pd.DataFrame(x).add_prefix("x").assign(y_pred=random.normal(size=n))
        frame["y_true"] = frame.y_pred + errors
        calls = (
            partial(client.evaluate, frame, explain=True),
            partial(DecisionTreeRegressor(max_depth=3).fit, x, errors**2),
        )
        ours, theirs = np.min([[seconds(call) for call in calls] for _ in range(3)], axis=0)
        row(f"{n:,}", f"{theirs / ours:.1f} ({theirs:.2f} s over {ours:.2f} s)")


if __name__ == "__main__":
    tables = {each.__name__: each for each in (slices, changes, speed)}
    for name in sys.argv[2:] or tables:
        tables[name](int(sys.argv[1]) if len(sys.argv) > 1 else TRIALS)
