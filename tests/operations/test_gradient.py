import numpy as np
import pytest
from scipy import special

from tests.support import close_to, refusal

LOSSES = {
    "squared": lambda y, p: (y - p) ** 2,
    "absolute": lambda y, p: np.abs(y - p),
    "huber": lambda y, p: special.huber(0.3, y - p),
    "cross_entropy": lambda y, p: -y * np.log(p) - (1 - y) * np.log(1 - p),
}


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("link", ["identity", "sigmoid"])
@pytest.mark.parametrize("reduction", ["mean", "sum"])
def test_derivatives_agree_with_finite_differences(client, random, loss, link, reduction):
    y, p, w = random.random((5, 2)), random.uniform(0.1, 0.9, (5, 2)), random.random(5)

    def value(p):
        each = w[:, None] * LOSSES[loss](y, special.expit(p) if link == "sigmoid" else p)
        return each.sum() / (2 * w.sum() if reduction == "mean" else 1)

    options = {"loss": loss, "link": link, "reduction": reduction, "delta": 0.3, "hessian": True}
    found = client.gradient(y_true=y, y_pred=p, sample_weight=w, **options)
    assert found.value == close_to(value(p))
    for at in np.ndindex(p.shape):
        step = np.zeros_like(p)
        step[at] = 1e-4
        up, down = value(p + step), value(p - step)
        assert found.gradient[at] == pytest.approx((up - down) / 2e-4, rel=1e-5)
        assert found.hessian[at] == pytest.approx(
            (up - 2 * value(p) + down) / 1e-8, rel=1e-4, abs=1e-6
        )


def test_far_logits_keep_their_digits(client):
    found = client.gradient(
        y_true=[1, 1], y_pred=[-800, 50], link="sigmoid", loss="cross_entropy", reduction="sum"
    )
    assert found.value == 800
    assert found.gradient.tolist() == close_to([-1, -np.exp(-50)])


def test_certain_probabilities(client):
    assert client.gradient(y_true=[0, 1], y_pred=[0, 1], loss="cross_entropy").value == 0
    error = refusal(client.gradient, y_true=[0, 1], y_pred=[0, 0], loss="cross_entropy")
    assert (error.code, error.errors[0].pointer) == ("out-of-domain", "/y_pred/1")
