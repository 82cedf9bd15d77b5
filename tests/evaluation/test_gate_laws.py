"""Three laws that every gate obeys, over rules, shapes of data and options."""

import numpy as np
import pandas as pd
import pytest

from sqerr import Client, InvalidInputError

client = Client()
N = 4000
COMPARING = {
    "require_better": True,
    "max_mse_increase": "10%",
    "no_worse_segments": True,
    "no_worse_slices": True,
    "max_drift": "10%",
}
RULES = COMPARING | {"max_mse": 50, "max_rmse": 1, "min_r2": 0.5, "min_rows": 0}
DECLARED = [
    {},
    {"independent": True},
    {"cluster": "shop"},
    {"time": "day"},
    {"cluster": "shop", "time": "day"},
    {"lags": 5},
]


def table(random):
    """A candidate that is better, with any of shops, persistent days and heavy tails."""
    day, shop = np.arange(N) // (N // random.choice([5, 40, 200])), random.integers(20, size=N)
    shared = random.choice([0, 0.5]) * random.normal(size=20)[shop]
    shared += random.choice([0, 0.2]) * random.normal(size=200).cumsum()[day]
    old = shared + random.standard_t(random.choice([4, 100]), N)
    y_true = random.normal(0, 5, N)
    columns = {"day": day, "shop": shop, "region": random.choice(list("abc"), N), "id": range(N)}
    columns |= {"km": random.random(N), "w": random.uniform(0.5, 2, N), "y_true": y_true}
    new = 0.7 * old + 0.2 * random.normal(size=N)
    return pd.DataFrame(columns).assign(y_pred=y_true + new, old=y_true + old)


def options(random):
    fields = DECLARED[random.integers(len(DECLARED))] | {"baseline": "old", "segments": ["region"]}
    return fields | ({"sample_weight": "w"} if random.random() < 0.3 else {})


def broken(rows, random):
    parts = [
        rows.id >= 0,
        rows.day >= rows.day.median(),
        rows.day.between(*rows.day.quantile([0.4, 0.6])),
        rows.shop < 2,
        rows.region == "a",
        rows.km < 0.1,
    ]
    is_broken = parts[random.integers(len(parts))]
    size = random.choice([20, 1e3, 1e6]) * (rows.old - rows.y_true).std()
    error = size * (random.normal(size=N) if random.random() < 0.5 else 1)
    return rows.assign(y_pred=rows.y_pred + is_broken * error)


def passes(*arguments, **fields):
    try:
        return client.evaluate(*arguments, **fields).gate.passed
    except InvalidInputError:
        return False


@pytest.mark.parametrize("seed", range(15))
def test_a_further_rule_changes_no_check(seed):
    random = np.random.default_rng(seed)
    rows, fields = table(random), options(random)
    fields["reference"] = client.summarize(table(random), **fields)
    rows = broken(rows, random) if seed % 3 == 0 else rows
    truth, rows = rows[["id", "y_true"]], rows.drop(columns="y_true")[: N - N // 4 * (seed % 2)]
    fields |= {"join": {"truth": truth}, "on": "id"}

    def outcomes(names):
        gate = client.evaluate(rows, **fields, **{name: RULES[name] for name in names}).gate
        return {(check.rule, check.passed) for check in gate.checks}

    assert outcomes(random.choice(list(RULES), 2)) <= outcomes(RULES)


@pytest.mark.parametrize("seed", range(60))
def test_a_far_worse_candidate_fails_every_rule_that_compares(seed):
    random = np.random.default_rng(seed)
    rows, fields = table(random), options(random)
    reference = client.summarize(rows, **fields)
    gate = client.evaluate(broken(rows, random), **fields, **COMPARING, reference=reference).gate
    assert [check.rule for check in gate.checks if check.passed] == []


def test_a_better_candidate_nearly_always_passes_them(random):
    passed = []
    for _ in range(25):
        rows, fields = table(random), options(random)
        reference = client.summarize(rows, **fields)
        gate = client.evaluate(rows, **fields, **COMPARING, reference=reference).gate
        passed.append([check.passed for check in gate.checks])
    assert np.mean(passed, axis=0).min() >= 0.7


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("gap", ["y_pred", "w", "shop", "day", "unmatched", "unused"])
def test_what_could_not_be_read_or_matched_is_no_pass(random, rule, gap):
    rows = table(random)[::4]
    fields = {"baseline": "old", "segments": ["region"], "sample_weight": "w", "missing": "drop"}
    fields |= {"cluster": "shop", "time": "day"}
    fields |= {"reference": client.summarize(rows, **fields), rule: RULES[rule]}
    predicted = rows[["id", "y_pred"]]
    if gap == "unmatched":
        rows, fields = rows.drop(columns="y_pred"), fields | {"join": {"p": predicted[1:]}}
    elif gap == "unused":
        rows, fields = predicted[1:], fields | {"join": {"t": rows.drop(columns="y_pred")}}
    else:
        rows = rows.assign(**{gap: rows[gap].mask(rows.id == 8)})
    assert not passes(rows, **fields, on="id" if "join" in fields else None)


@pytest.mark.parametrize("rule", COMPARING)
def test_what_could_not_be_tested_is_no_pass(rule):
    row = {"y_true": [1], "y_pred": [1.5], "baseline": [2], "segments": {"s": [1]}}
    fields = {"features": {"x": [1]}, "reference": client.summarize(**row), rule: RULES[rule]}
    assert not passes(**row, **fields)


@pytest.mark.parametrize("loss", ["squared", "absolute"])
@pytest.mark.parametrize("start", [30, 90])
def test_a_broken_period_fails_though_the_gain_elsewhere_hides_it(random, loss, start):
    day = np.arange(5000) // 50
    new, old = random.normal(size=(2, 5000))
    rows = pd.DataFrame({"day": day, "y_true": 0, "old": old, "half": day % 2, "x": new > 9})
    fields = {"baseline": "old", "time": "day", "segments": ["half"], "loss": loss}
    assert passes(rows.assign(y_pred=0.5 * new), **fields, no_worse_segments=True)
    size = 2.5 if loss == "squared" else 4
    rows["y_pred"] = new * np.where((start <= day) & (day < start + 10), size, 0.5)
    gate = client.evaluate(rows, **fields, no_worse_segments=True, no_worse_slices=True).gate
    assert ["A period that starts" in check.detail for check in gate.checks] == [True, True]


def test_a_dead_output_is_a_worse_slice(random):
    y_true = random.normal(size=(2000, 2)) * [1000, 10]
    new, old = y_true + random.normal(size=(2, 2000, 2)) * [[[50, 1]], [[100, 1]]]
    fields = {"y_true": y_true, "baseline": old, "features": {"x": random.random(2000)}}
    assert passes(y_pred=new, **fields, no_worse_slices=True)
    assert not passes(y_pred=new * [1, 0], **fields, no_worse_slices=True)
