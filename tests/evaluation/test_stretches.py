import numpy as np
import pytest

from sqerr.evaluation.dependence.cells import GroupedRows
from sqerr.evaluation.dependence.stretches import sum_stretches
from sqerr.evaluation.figures import CANDIDATE, SQUARED, Predictions


@pytest.mark.parametrize("widths", [[256], [1 << 17], [64, 1, 4096, 1 << 17]])
@pytest.mark.parametrize("is_sorted", [False, True])
def test_stretches_count_positions_within_each_group(random, widths, is_sorted):
    n = 140_001
    codes = random.integers(len(widths), size=n, dtype=np.int32)
    if is_sorted:
        codes.sort()
    errors = random.normal(size=n)
    weights = random.uniform(1, 2, n) * 1e20**codes
    rows = Predictions(errors, {CANDIDATE: np.zeros(n)}, None, weights)
    figures = rows.figures({SQUARED: 1}, codes, len(widths))
    cells = sum_stretches(GroupedRows(rows, codes, figures, [SQUARED]), np.array(widths))

    for group, width in enumerate(widths):
        squares = errors[codes == group] ** 2
        shares = weights[codes == group] / weights[codes == group].sum()
        stretch = np.arange(len(squares)) // width
        z = np.bincount(stretch, shares * (squares - shares @ squares))
        own = cells.group == group
        assert np.array_equal(cells.place[own], np.arange(0, len(squares), width))
        np.testing.assert_allclose(cells.share[own], np.bincount(stretch, shares), rtol=1e-11)
        np.testing.assert_allclose(cells.z[SQUARED][own], z, atol=1e-13)
