import numpy as np
import pytest

from sqerr.evaluation.accumulators.base import GroupedRows
from sqerr.evaluation.accumulators.stretches import sum_stretches
from sqerr.evaluation.losses import SQUARED
from sqerr.evaluation.requests import EvaluationData
from sqerr.evaluation.rows import Rows


@pytest.mark.parametrize("widths", [[256], [1 << 17], [64, 1, 4096, 1 << 17]])
@pytest.mark.parametrize("is_sorted", [False, True])
def test_stretches_count_positions_within_each_group(random, widths, is_sorted):
    n = 140_001
    codes = random.integers(len(widths), size=n, dtype=np.int32)
    if is_sorted:
        codes.sort()
    errors = random.normal(size=n)
    weights = random.uniform(1, 2, n) * 1e20**codes
    data = EvaluationData.parse({"y_true": errors, "y_pred": np.zeros(n), "sample_weight": weights})
    rows = Rows.of(data, None, is_batch=True)
    moments = rows.losses.moments({SQUARED: 1}, codes, len(widths))
    cells = sum_stretches(GroupedRows(rows, "s", widths, codes, moments, {}), np.array(widths))

    for group, width in enumerate(widths):
        squares = errors[codes == group] ** 2
        shares = weights[codes == group] / weights[codes == group].sum()
        stretch = np.arange(len(squares)) // width
        z = np.bincount(stretch, shares * (squares - shares @ squares))
        own = cells.group == group
        assert np.array_equal(cells.place[own], np.arange(0, len(squares), width))
        np.testing.assert_allclose(cells.share[own], np.bincount(stretch, shares), rtol=1e-11)
        np.testing.assert_allclose(cells.z[SQUARED][own], z, atol=1e-13)
