import numpy as np
import pytest

from sqerr.evaluation.dependence.neighbours import Neighbours
from sqerr.evaluation.figures import CANDIDATE, ERROR, Predictions
from tests.support import close_to


def neighbours_of(errors):
    return Neighbours.of(Predictions(errors, {CANDIDATE: np.zeros(len(errors))}, None, None))


@pytest.mark.parametrize("unit", [1e-100, 1.0, 1e70])
def test_merged_parts_show_their_differences_in_level(random, unit):
    parts = random.normal(size=(20, 400)) + random.normal(size=(20, 1))
    found = [neighbours_of(part * unit) for part in parts]
    merged = Neighbours.merge([Neighbours.merge(found[:7]), *found[7:]])

    deviations = parts - parts.mean()
    within_parts = (deviations[:, 1:] * deviations[:, :-1]).sum() / (deviations**2).sum()
    assert merged.correlations[ERROR][0] == pytest.approx(within_parts, abs=0.005)
    assert list(merged.levels[ERROR]) == close_to([parts.mean() * unit, parts.std() * unit], 1e-12)


def test_equal_constant_parts_show_no_correlation():
    merged = Neighbours.merge([neighbours_of(np.full(rows, 0.1)) for rows in (3, 50, 7)])
    assert not merged.correlations[ERROR].any()
