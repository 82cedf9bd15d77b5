"""A slice's conditions select its rows again, however its values are spelled."""

import numpy as np
import pandas as pd
import pytest

import sqerr


def check_the_slice(feature, is_bad, random):
    rows = pd.DataFrame({"f": feature, "y_pred": 0.0})
    rows["y_true"] = random.normal(size=len(rows)) * np.where(is_bad, 4, 1)
    finding = sqerr.evaluate(rows, features=["f"], independent=True).findings[0]
    again = sqerr.score(rows, where=finding.conditions)
    assert finding.n == again.n == is_bad.sum()
    assert again.mse == pytest.approx((rows.y_true[is_bad] ** 2).mean())


@pytest.mark.parametrize("label", ["a,b", "'ets'", '"ets"', "this and that", "North", "NA"])
def test_labels(random, label):
    labels = random.choice([label, "ets", "north", "a", "b"], 2000)
    check_the_slice(labels, labels == label, random)


@pytest.mark.parametrize("zone", [None, "US/Eastern"])
@pytest.mark.parametrize("is_late", [False, True])
def test_timestamps_that_are_parted_at_midnight(random, zone, is_late):
    times = pd.date_range("2026-01-01 03:00", periods=40, freq="6h", tz=zone).repeat(50)
    is_bad = times.day > 7 if is_late else times.day <= 3
    check_the_slice(times, is_bad, random)
