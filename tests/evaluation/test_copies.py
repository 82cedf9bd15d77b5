import numpy as np
import pytest
from scipy import stats

from sqerr.evaluation.copies import RowCounts
from sqerr.evaluation.figures import CANDIDATE, Predictions
from tests.evaluation.oracles import N, differences
from tests.support import close_to, codes


def taken(data, rows):
    return {name: column[rows] for name, column in data.items()}


def copies_in(y_true, y_pred):
    rows = Predictions(y_true=y_true, models={CANDIDATE: y_pred}, baseline=None, weights=None)
    return RowCounts.of(rows).copies


@pytest.mark.parametrize("copies", [2, 4, 25])
def test_shuffled_copies_give_the_test_of_one_copy(client, data, random, copies):
    rows = random.permutation(np.tile(np.arange(N), copies))
    copied = taken(data, rows)
    parts = [client.summarize(**taken(data, part)).summary for part in np.array_split(rows, 3)]
    models = {"a": copied["y_pred"], "b": copied["y_pred"] + 1}
    ranking = client.compare(y_true=copied["y_true"], models=models, baseline=copied["baseline"])
    expected = stats.ttest_1samp(differences(data), 0).pvalue
    assert ranking.models[0].comparison.p_value == close_to(expected, 1e-9)
    for found in (client.evaluate(**copied), client.merge(summaries=parts[::-1])):
        assert found.comparison.p_value == close_to(expected, 1e-9)
        assert found.mse_interval == close_to(client.evaluate(**data).mse_interval, 1e-9)
        assert "copied-rows" in codes(found)
        assert f"{copies} times" in found.method_reason
    plain = stats.ttest_1samp(differences(copied), 0).pvalue
    assert client.evaluate(**copied, independent=True).comparison.p_value == close_to(plain, 1e-9)


@pytest.mark.parametrize("copy", [np.repeat, np.tile])
def test_copies_in_order_are_no_surer_than_one_copy(client, data, copy):
    found = client.evaluate(**taken(data, copy(np.arange(N), 4)))
    assert found.comparison.p_value >= stats.ttest_1samp(differences(data), 0).pvalue * (1 - 1e-9)


def test_copies_are_seen_with_ratings_as_targets_and_some_rows_lost(random):
    rows = random.permutation(np.tile(np.arange(5000), 3))[500:]
    assert copies_in(random.integers(1, 6, 5000)[rows] * 1.0, random.random(5000)[rows]) == 3


def test_discrete_rows_that_repeat_by_chance_are_no_copies(random):
    for _ in range(500):
        kinds = random.integers(2, 300)
        n = int(kinds * random.choice([0.5, 1.6, 2.5, 4, 30]))
        y_true = random.integers(kinds, size=n) * 1.0
        assert copies_in(y_true, y_true + 1) == 1
