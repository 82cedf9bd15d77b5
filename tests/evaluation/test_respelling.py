"""Summaries whose labels were stored as they were written meet those of today."""

import json

import numpy as np
import pytest

import sqerr
from tests.support import close_to


@pytest.mark.parametrize("dependence", [{}, {"cluster": np.arange(60) % 7}])
def test_old_spellings_are_pooled_with_new_ones(random, dependence):
    def summarized(errors, rates):
        fields = {"segments": {"rate": rates, "shop": ["a"] * 60}, "cross": [["rate", "shop"]]}
        return sqerr.summarize(y_true=[0] * 60, y_pred=errors, **fields, **dependence).summary

    errors = random.normal(size=(2, 60))
    old = json.dumps(summarized(errors[0], ["FIRST", "SECOND", "0.5"] * 20))
    old = json.loads(old.replace("FIRST", "1e-05").replace("SECOND", "0.00001"))
    merged = sqerr.merge(summaries=[old, summarized(errors[1], [1e-5, 1e-5, 0.5] * 20)])

    assert [s.value for s in merged.segments] == ["0.00001", "0.5", "a", "0.00001 × a", "0.5 × a"]
    assert merged.segments[0].mse == close_to(np.mean(errors[:, np.arange(60) % 3 < 2] ** 2))
    assert {row.segments["rate"] for row in merged.worst_rows} <= {"0.00001", "0.5"}
    assert sqerr.merge(summaries=[merged.summary]).n == 120
