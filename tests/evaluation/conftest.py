import pytest

from tests.evaluation.oracles import N


@pytest.fixture
def data(random):
    y = random.normal(size=N)
    return {
        "y_true": y,
        "y_pred": y + random.normal(size=N),
        "baseline": y + random.normal(0, 1.2, N),
    }
