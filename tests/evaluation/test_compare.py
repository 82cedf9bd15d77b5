from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from sqerr.evaluation.answers import ranking
from tests.evaluation import oracles
from tests.evaluation.oracles import N
from tests.support import as_json, close_to, refusal

CONTEXT = {"cluster": np.arange(N) % 50, "time": np.arange(N) // 4}


@pytest.fixture
def rows(random):
    y = random.normal(size=N)
    models = {f"m{k}": y + random.normal(0, 1 + 0.07 * k, N) for k in range(7, -1, -1)}
    return {"y_true": y, "models": models, "sample_weight": random.uniform(0.5, 2, N)}


@pytest.mark.parametrize(
    ("declared", "oracle"),
    [
        ([], None),
        (["cluster"], oracles.ratio_by_cluster),
        (["time"], oracles.ratio_by_time),
        (["cluster", "time"], oracles.ratio_by_both),
    ],
)
def test_the_best_set_follows_the_tests_of_each_pair(client, rows, declared, oracle):
    fields = {name: CONTEXT[name] for name in declared}
    w = rows["sample_weight"]
    losses = {name: (rows["y_true"] - each) ** 2 for name, each in rows["models"].items()}
    lowest_p = dict.fromkeys(losses, 1.0)
    for name, rival in permutations(losses, 2):
        a, b = losses[name], losses[rival]
        if oracle is None:
            centre, (variance, freedom) = np.average(a - b, weights=w), oracles.by_row(a - b, w)
        else:
            centre, (variance, freedom) = (
                oracles.log_ratio(a, b, w),
                oracle(a, b, w, *fields.values()),
            )
        p_value = stats.t.sf(centre / variance**0.5, freedom)
        lowest_p[name] = min(lowest_p[name], p_value)
    # Levels just either side of the one at which a model leaves the set.
    edge = 7 * max(p_value for p_value in lowest_p.values() if p_value < 0.1)
    for level in (0.05, edge * (1 - 1e-7), edge * (1 + 1e-7)):
        found = client.compare(**rows, **fields, confidence=1 - level)
        assert set(found.best_set) == {name for name in losses if lowest_p[name] >= level / 7}
    ranked = sorted(losses, key=lambda name: np.average(losses[name], weights=w))
    assert [model.name for model in found.models] == ranked


@pytest.mark.parametrize("declared", [{}, CONTEXT])
def test_each_model_gets_what_evaluate_gives_it(client, rows, random, declared):
    baseline = np.where(np.arange(N) < 9, np.nan, rows["y_true"] + random.normal(0, 1.3, N))
    shared = {"baseline": baseline, "missing": "drop", "segments": {"s": np.arange(N) % 2}}
    found = client.compare(**rows, **shared, **declared)
    models = rows.pop("models")
    for model in found.models:
        alone = client.evaluate(**rows, **shared, **declared, y_pred=models[model.name])
        assert (model.scores, model.mse_interval) == (alone.scores, alone.mse_interval)
        assert model.comparison.interval == alone.comparison.interval
        assert [s.mse[model.name] for s in found.segments] == close_to(
            [s.mse for s in alone.segments]
        )
    adjusted = multipletests([m.comparison.p_value for m in found.models], method="holm")[1]
    assert [m.comparison.adjusted_p_value for m in found.models] == close_to(adjusted.tolist())


@pytest.mark.parametrize("declared", [{}, {"cluster": CONTEXT["cluster"]}, CONTEXT])
def test_near_twins_and_copies(client, random, declared):
    errors, noise, far = random.normal(size=(3, N))
    noise -= errors * (noise @ errors) / (errors @ errors)
    models = {
        "far": 1e60 * far,
        "first": errors,
        "copy": errors.copy(),
        "jittered": errors + 1e-11 * noise + 1e-13 * errors,
        "steadily worse": errors * (1 + 1e-11),
    }
    found = client.compare(y_true=np.zeros(N), models=models, baseline=errors, **declared)
    assert found.best_set == ["first", "copy", "jittered"]
    verdicts = [model.comparison.verdict for model in found.models]
    assert verdicts == ["identical", "identical", "inconclusive", "worse", "worse"]


def test_the_gate_allows_for_picking_the_winner(client, random):
    baseline, *others = random.normal(size=(11, N))
    models = {str(k): each * 1.5 for k, each in enumerate(others)}
    rows = {"y_true": np.zeros(N), "baseline": baseline, "require_better": True}
    for scale in np.linspace(1, 0.6, 41):
        found = client.compare(
            **rows, models=models | {str(k): others[0] * scale for k in range(9)}
        )
        comparison = found.models[0].comparison
        if comparison.p_value < 0.05 and comparison.difference < 0:
            break
    assert (comparison.verdict, found.gate.passed) == ("inconclusive", False)
    assert client.compare(**rows, models=models | {"0": others[0] / 2}).gate


def test_a_gap_in_one_model_drops_the_row_for_all_and_fails_the_gate(client):
    models = {"a": [1, 2, None], "b": [2, 2, 90]}
    found = client.compare(y_true=[1, 2, 3], models=models, missing="drop", min_rows=2)
    assert [model.scores.mse for model in found.models] == [0, 0.5]
    checks = [(check["rule"], check["passed"]) for check in as_json(found)["gate"]["checks"]]
    assert checks == [("min_rows", True), ("complete_predictions", False)]


@pytest.mark.parametrize(
    ("count", "fields", "pointer"),
    [(1, {}, "/models"), (201, {}, "/models"), (2, {"require_better": True}, "/require_better")],
)
def test_refusals(client, count, fields, pointer):
    models = {str(k): [1, k] for k in range(count)}
    assert (
        refusal(client.compare, y_true=[1, 2], models=models, **fields).errors[0].pointer == pointer
    )


def test_a_runner_up_that_is_ruled_out_first_says_why(client, random):
    best, other = random.normal(size=(2, 200))
    models = {"a": best, "b": best * 1.01, "c": other * (1.05 * best.std() / other.std())}
    found = client.compare(y_true=np.zeros(200), models=models)
    assert [model.beaten_by for model in found.models] == [None, "a", None]
    assert "b is ruled out before c" in " ".join(str(found).split())
    assert found.metrics()["models.b.rmse"] == close_to(1.01 * np.sqrt(np.mean(best**2)))


@pytest.mark.parametrize("size", [0.6, 1, 1.15, 2])
def test_naming_the_baseline_does_not_change_who_could_be_best(client, random, size):
    for _ in range(15):
        errors = random.normal(size=(3, 150)) * [[1], [1.15], [size]]
        frame = pd.DataFrame(errors.T, columns=["a", "b", "old"]).assign(y_true=0)
        among = client.compare(frame, models=["a", "b", "old"], independent=True)
        for models in (["a", "b"], ["a", "b", "old"]):
            beside = client.compare(frame, models=models, baseline="old", independent=True)
            assert beside.best_set == among.best_set
            assert ("baseline is better" in str(beside)) == (
                among.best_set == ["old"] and "old" not in models
            )


@pytest.mark.parametrize("declared", [{"independent": True}, CONTEXT])
def test_each_gap_to_the_best_has_the_interval_that_evaluate_gives(client, rows, declared):
    found = client.compare(**rows, **declared)
    models = rows.pop("models")
    assert (found.models[0].gap, found.models[0].gap_interval) == (None, None)
    for model in found.models[1:]:
        pair = {"y_pred": models[model.name], "baseline": models[found.best]}
        alone = client.evaluate(**rows, **declared, **pair).comparison
        expected = [alone.relative_change, *alone.relative_interval]
        assert [model.gap, *model.gap_interval] == close_to(expected, 1e-8)


@pytest.mark.parametrize("tail", [1.5, 3, 30])
def test_pairs_that_a_bound_spares_would_not_have_been_ruled_out(client, random, monkeypatch, tail):
    cluster = random.zipf(1.3, 3000) % 200
    errors = random.standard_t(tail, (25, 200))[:, cluster] + random.normal(size=(25, 3000))
    errors *= np.geomspace(1, 6, 25)[:, np.newaxis]
    fields = {
        "y_true": np.zeros(3000),
        "models": dict(zip("abcdefghijklmnopqrstuvwxy", errors, strict=True)),
    }
    bounded = client.compare(**fields, cluster=cluster, confidence=0.6)
    monkeypatch.setattr(ranking, "may_differ", lambda *_: np.ones((25, 25), bool))
    assert as_json(bounded) == as_json(client.compare(**fields, cluster=cluster, confidence=0.6))
    assert 1 < len(bounded.best_set) < 25
