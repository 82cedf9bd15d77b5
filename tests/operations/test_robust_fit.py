import numpy as np
import pytest
import statsmodels.api as sm
from scipy import optimize, stats

from tests.support import close_to, codes

METHODS = ["mm", "huber", "theil_sen", "ransac"]


def test_huber_agrees_with_statsmodels(client, random):
    x = random.normal([3, 0], [1, 4], (60, 2))
    line = {"x": x, "y": 1 + x @ [2, -1] + random.standard_t(3, 60)}
    peer = sm.RLM(line["y"], sm.add_constant(line["x"])).fit(maxiter=500, tol=1e-13, conv="coefs")
    found = client.robust_fit(**line, method="huber")
    assert [found.intercept, *found.coefficients, found.scale] == close_to(
        [*peer.params, peer.scale], 1e-9
    )
    assert found.outliers == np.flatnonzero(np.abs(peer.resid) > 3 * peer.scale).tolist()


@pytest.mark.parametrize("n", [2, 7, 8, 1500])
@pytest.mark.parametrize("digits", [0, 9])
def test_theil_sen_agrees_with_scipy(client, random, n, digits):
    x = np.append(random.normal(0, 3, n - 1).round(digits), 20)
    y = (x + random.normal(size=n)).round(digits)
    found, peer = (
        client.robust_fit(x=x, y=y, method="theil_sen"),
        stats.theilslopes(y, x, method="joint"),
    )
    assert (found.coefficients[0], found.intercept) == pytest.approx(peer[:2], rel=1e-14, abs=1e-14)


@pytest.mark.parametrize("method", METHODS)
def test_one_far_point_moves_least_squares_without_bound_and_these_not(client, random, method):
    x, noise = np.arange(30.0), random.normal(0, 0.1, 30)
    for far in (1e3, 1e9, 1e100):
        found = client.robust_fit(x=x, y=2 * x + noise + far * (x == 25), method=method)
        assert found.ols.coefficients[0] > far / 1000
        assert found.coefficients[0] == pytest.approx(2, abs=0.01)
        assert 25 in found.outliers


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("scale", [1e-30, 1, 1e30])
@pytest.mark.parametrize("wild", [[], [4, 11]])
@pytest.mark.parametrize(("slope", "intercept"), [(0.3, 0.1), (0, 0), (0, 7)])
def test_an_exact_fit_has_a_scale_of_zero(client, method, scale, wild, slope, intercept):
    x = np.append(np.nan, np.arange(20) * 0.7)
    y = slope * x + intercept
    y[wild] += 5
    found = client.robust_fit(x=x * scale, y=y * scale, method=method, missing="drop")
    assert (found.scale, found.outliers, found.notes) == (0, wild, [])
    assert found.coefficients == pytest.approx([slope], abs=1e-14)


@pytest.mark.parametrize("method", METHODS)
def test_a_mostly_constant_target(client, method):
    flagged = client.robust_fit(x=[0] * 6 + [1] * 4, y=[10] * 6 + [15, 16, 17, 18], method=method)
    assert 5 <= flagged.coefficients[0] <= 8
    for far in (1e6, 1e36):
        found = client.robust_fit(x=range(20), y=[3] * 5 + [far] + [3] * 14, method=method)
        assert (found.intercept, found.coefficients, found.scale, found.outliers) == (
            3,
            [0],
            0,
            [5],
        )


@pytest.mark.parametrize("method", METHODS)
def test_an_offset_changes_neither_scale_nor_outliers(client, random, method):
    x, jitter = np.arange(200.0), random.uniform(-1e-5, 1e-5, 200) + 1e-4 * (np.arange(200) == 7)
    plain = client.robust_fit(x=x, y=x + jitter, method=method)
    for y_offset, x_offset in ((1.7e9, 1.7e9), (0, 1.7e15)):
        found = client.robust_fit(x=x + x_offset, y=x + y_offset + jitter, method=method)
        assert (found.scale, found.outliers) == (close_to(plain.scale, 0.05), [7])


@pytest.mark.parametrize("method", ["mm", "ransac"])
def test_far_x_is_resisted_and_a_rare_flag_kept(client, random, method):
    x = np.column_stack([random.normal(size=3000), np.arange(3000) % 200 == 0])
    y = x @ [2, 50] + random.normal(0, 0.1, 3000)
    x[1:900:2, 0] += 100
    found = client.robust_fit(x=x, y=y, method=method)
    assert found.coefficients == pytest.approx([2, 50], abs=0.1)
    assert set(range(1, 900, 2)) <= set(found.outliers)


def test_the_default_is_the_mm_estimate_that_a_general_optimizer_finds(client, random):
    x = np.append(random.uniform(4, 5, 40), [1.0, 1.1, 0.9, 1.2])
    y = np.append(2 * x[:40] + random.normal(0, 0.1, 40), [12, 12.5, 13, 12.2])
    design = sm.add_constant(x)

    def loss(line, bend):
        return (1 - np.maximum(1 - ((y - design @ line) / bend) ** 2, 0) ** 3).sum()

    def scale(line):
        return optimize.brentq(lambda s: loss(line, 1.547645 * s) - (44 - 2) / 2, 1e-3, 1e3)

    options = {"method": "Nelder-Mead", "tol": 1e-11}
    start = optimize.minimize(scale, [0.01, 2], **options)
    expected = optimize.minimize(loss, start.x, args=(4.685061 * start.fun,), **options).x
    found = client.robust_fit(x=x, y=y)
    assert [found.intercept, *found.coefficients] == pytest.approx(expected, abs=1e-6)
    assert (found.method, found.outliers[-4:]) == ("mm", [40, 41, 42, 43])
    assert found.ols.coefficients[0] < 0


def test_bad_leverage_is_told_from_good_at_any_seed(client, random):
    """Ten far rows off the plane mask four on it, as in Hawkins, Bradu and Kass's data."""
    x = random.uniform(0, 3.4, (75, 3))
    x[:10] = random.normal([10, 20, 30], 0.7, (10, 3))
    x[10:14] = random.normal([11, 27, 35], [0.5, 4, 1], (4, 3))
    y = random.uniform(-1, 1, 75) + 10 * (np.arange(75) < 10)
    for seed in range(8):
        assert client.robust_fit(x=x, y=y, seed=seed).outliers == list(range(10))


@pytest.mark.parametrize(("columns", "far"), [(3, 1e12), (3, 1e200), (30, 30)])
def test_mm_resists_far_x_at_any_distance_and_width(client, random, columns, far):
    x = random.normal(size=(400, columns))
    y = x.sum(axis=1) + random.normal(0, 0.1, 400)
    x[:100, 0] += far
    found = client.robust_fit(x=x, y=y)
    assert found.coefficients == pytest.approx([1] * columns, abs=0.04)
    assert found.outliers[:100] == list(range(100))


def test_mm_sees_a_flag_that_a_random_sample_would_miss(client, random):
    x = np.column_stack([random.normal(size=50_000), np.arange(50_000) < 5])
    y = x @ [1, 50] + random.normal(0, 0.1, 50_000)
    y[0] += 500
    found = client.robust_fit(x=x, y=y)
    assert (found.coefficients, found.outliers[0]) == (pytest.approx([1, 50], abs=0.2), 0)
    assert found.outliers[1] >= 5


def test_mm_fits_dependent_flags_exactly(client, random):
    x = np.eye(4)[np.arange(40) % 4]
    y = x @ [-3, -1, 1, 3] + 9 * (np.arange(40) < 6)
    found = client.robust_fit(x=x, y=y)
    assert found.coefficients == pytest.approx([-3, -1, 1, 3])
    assert (found.scale, found.outliers, codes(found)) == (0, [*range(6)], ["dependent-columns"])
    wide = client.robust_fit(x=random.normal(size=(50, 200)), y=random.normal(size=50))
    assert (wide.scale, wide.outliers) == (0, [])


def test_among_exact_fits_mm_takes_the_one_through_most_rows(client, random):
    """A fit through one group's outlier still has most rows exactly on it."""
    for seed in range(6):
        x = np.column_stack([np.eye(8)[np.arange(40) % 8][:, 1:], random.normal(size=40)])
        y = x @ random.normal(0, 5, 8) + 20 * (np.arange(40) < 8)
        found = client.robust_fit(x=x, y=y, seed=seed)
        assert (found.scale, found.outliers) == (0, list(range(8)))


@pytest.mark.parametrize("flagged", [[5, 6, 70], [6, 70, 5], [-90, 6, 7]])
def test_beside_an_exact_fit_a_small_group_gets_its_median(client, flagged):
    for seed in range(3):
        fit = client.robust_fit(x=[0] * 9 + [1] * 3, y=[0] * 9 + flagged, seed=seed)
        assert fit.coefficients == close_to([6], 1e-12)
