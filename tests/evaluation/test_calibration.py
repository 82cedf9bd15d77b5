import numpy as np
import pytest

from tests.support import close_to


@pytest.mark.parametrize("has_weights", [False, True])
def test_a_perfect_model_has_the_ideal_line(client, random, has_weights):
    y = random.normal(100, 5, 777)
    weights = random.uniform(0.1, 2, len(y)) if has_weights else None
    found = client.decompose(y_true=y, y_pred=y, sample_weight=weights).calibration
    assert (found.slope, found.intercept) == (1, 0)
    assert (found.miscalibration, found.chance_miscalibration) == (0, 0)


def test_chance_is_all_the_noise_where_predictions_are_far_apart(client, random):
    """No rows are pooled then, so the fit removes every error."""
    y_pred = np.array([-1e18, *range(0, 8000, 1000), 1e18])
    errors = np.array([0, *random.integers(-9, 10, 8), 0])
    found = client.decompose(y_true=y_pred + errors, y_pred=y_pred).calibration
    assert found.chance_miscalibration == close_to(errors.var(ddof=1), 1e-12)
