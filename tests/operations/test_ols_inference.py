"""Terms, factors, robust errors and intervals, against fractions and statsmodels."""

import numpy as np
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats

from sqerr.operations.ols import OLS
from tests.operations.exact_fit import ExactFit
from tests.support import close_to, codes, refusal

FIRMS = sm.datasets.grunfeld.load_pandas().data
FIRM_FIELDS = {"x": FIRMS[["value", "capital"]].to_numpy(), "y": FIRMS.invest.to_numpy()}


def ols(**fields):
    return OLS.run(OLS.request.parse(fields))


def column(result, name):
    return [getattr(term, name) for term in result.terms]


def hard_design(name, random):
    seconds = 1.8e9 + np.cumsum(random.integers(1, 120, 16))
    longley = sm.datasets.longley.load_pandas()
    noise = random.normal(size=16) * np.arange(1, 17)
    return {
        "longley": {"x": longley.exog.to_numpy(), "y": longley.endog.to_numpy()},
        "timestamps": {"x": seconds, "y": 1e6 * seconds + noise},
        "cubic": {"x": seconds, "y": noise, "degree": 3},
        "factor": {"x": seconds, "y": noise, "degree": 2, "factors": {"f": [2, 10, 3, 3] * 4}},
        "far row": {"x": np.append(np.arange(15), 1e9), "y": noise},
        "no intercept": {"x": seconds, "y": noise, "degree": 2, "fit_intercept": False},
    }[name]


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    "name", ["longley", "timestamps", "cubic", "factor", "far row", "no intercept"]
)
def test_all_errors_keep_thirteen_digits(random, name, weighted):
    fields = hard_design(name, random)
    fields["sample_weight"] = random.lognormal(0, 1, 16) if weighted else None
    expected, cluster = ExactFit(**fields), random.permutation(16) % 5
    found = ols(**fields, x_new=fields["x"] * (1 + 1e-8), factors_new=fields.get("factors"))
    assert column(found, "coefficient") == close_to([*map(float, expected.parameters)])
    assert column(found, "standard_error") == close_to(expected.classical_errors())
    hc3 = ols(**fields, covariance="hc3")
    assert column(hc3, "standard_error") == close_to(expected.hc3_errors(), 1e-13)
    clustered = column(ols(**fields, cluster=cluster), "standard_error")
    assert clustered == close_to(expected.clustered_errors(cluster), 1e-13)
    margins = stats.t.ppf(0.975, expected.freedom) * np.array(
        expected.prediction_errors(fields["x"] * (1 + 1e-8), fields.get("factors"))
    )
    assert found.prediction_intervals[:, 1] == close_to(found.predictions + margins, 1e-12)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ({}, {}),
        ({"covariance": "hc3"}, {"cov_type": "HC3"}),
        (
            {"cluster": FIRMS.year.to_numpy(int)},
            {"cov_type": "cluster", "cov_kwds": {"groups": FIRMS.year.to_numpy(int)}},
        ),
    ],
)
def test_firms_agree_with_statsmodels(ours, theirs, weighted):
    weights = 1 / FIRMS.value.to_numpy() if weighted else np.ones(len(FIRMS))
    design = smf.ols("invest ~ value + capital + firm", FIRMS).exog
    design = design[:, [0, 11, 12, *range(1, 11)]]
    peer = sm.WLS(FIRM_FIELDS["y"], design, weights).fit(use_t=True, **theirs)
    found = ols(
        **FIRM_FIELDS,
        **ours,
        factors={"firm": FIRMS.firm.tolist()},
        x_names=["value", "capital"],
        sample_weight=weights if weighted else None,
        confidence=0.9,
    )
    firms = sorted(set(FIRMS.firm))
    names = ["intercept", "value", "capital", *(f"firm={firm}" for firm in firms[1:])]
    assert (column(found, "name"), found.reference_levels) == (names, {"firm": firms[0]})
    assert np.array(column(found, "interval")) == close_to(peer.conf_int(0.1), 1e-8)
    assert column(found, "p_value") == close_to(peer.pvalues.tolist(), 1e-7)
    assert (found.adjusted_r2, found.log_likelihood, found.aic, found.bic) == close_to(
        (peer.rsquared_adj, peer.llf, peer.aic, peer.bic), 1e-12
    )


def test_clusters_that_span_blocks(random):
    x, cluster = random.normal(size=(12_000, 2)), random.geometric(0.5, 12_000)
    y = x @ [1, 2] + np.sin(cluster) + random.normal(size=12_000)
    peer = sm.OLS(y, sm.add_constant(x)).fit(cov_type="cluster", cov_kwds={"groups": cluster})
    found = ols(x=x, y=y, cluster=cluster)
    assert column(found, "standard_error") == close_to(peer.bse.tolist(), 1e-11)
    assert (found.covariance, found.clusters) == ("cluster", len(set(cluster)))


@pytest.mark.parametrize("with_ones", [False, True])
def test_without_an_intercept_the_figures_are_statsmodels(random, with_ones):
    x = np.column_stack([random.normal(3, 1, 30), np.eye(3)[np.arange(30) % 3][:, : 2 + with_ones]])
    y = random.normal(5, 1, 30)
    found, peer = ols(x=x, y=y, fit_intercept=False), sm.OLS(y, x).fit()
    assert (found.adjusted_r2, found.aic) == close_to((peer.rsquared_adj, peer.aic), 1e-11)


def test_the_likelihood_is_that_of_gaussian_nll(client, random):
    x, y, weights = random.normal(size=30), random.normal(size=30), random.random(30)
    plain = ols(x=x, y=y, x_new=x)
    nll = client.gaussian_nll(y_true=y, y_pred=plain.predictions).nll
    assert plain.log_likelihood == close_to(-nll)
    weighted = ols(x=x, y=y, x_new=x, sample_weight=weights)
    variance = weighted.mse * weights.mean() / weights
    nll = client.gaussian_nll(y_true=y, y_pred=weighted.predictions, variance=variance).nll
    assert weighted.log_likelihood == close_to(-nll)


@pytest.mark.parametrize("options", [{}, {"covariance": "hc3"}, {"cluster": np.arange(220) % 7}])
def test_a_dependency_costs_only_its_own_terms_their_errors(options):
    size = FIRMS.groupby("firm").value.transform("mean").to_numpy()
    fields = {"y": FIRM_FIELDS["y"], "factors": {"firm": FIRMS.firm.tolist()}} | options
    reduced = ols(**fields, x=FIRM_FIELDS["x"])
    found = ols(**fields, x=np.column_stack([FIRM_FIELDS["x"], size]), x_names=["v", "c", "size"])
    errors = column(found, "standard_error")
    assert errors[1:3] == close_to(reduced.standard_errors[:2], 1e-12)
    assert {errors[0], *errors[3:], found.standard_errors} == {None}
    assert found.aic == close_to(reduced.aic)
    assert "'size', 'firm=Atlantic Refining'" in found.notes[0].message


def test_with_dependent_columns_only_rows_that_keep_the_dependency_get_intervals(random):
    celsius, y = random.normal(37, 1, 20), random.normal(size=20)
    both = np.column_stack([celsius, celsius + 273.15])
    expected = ols(x=celsius, y=y, x_new=[35]).prediction_intervals
    assert ols(x=both, y=y, x_new=[[35, 308.15]]).prediction_intervals == close_to(expected, 1e-11)
    found = ols(x=both, y=y, x_new=[[35, 308]])
    assert (found.prediction_intervals, codes(found)[-1]) == (None, "no-prediction-intervals")


@pytest.mark.parametrize("degree", [2, 5])
@pytest.mark.parametrize("start", [0, 1.8e9])
def test_a_polynomial_beside_a_factor_that_repeats_it(random, degree, start):
    step, other = np.arange(24) % 4, np.arange(24) // 12
    factors, x, y = {"step": step, "other": other}, start + 60 * step, random.normal(size=24)
    reduced = ols(factors=factors, factors_new=factors, y=y)
    found = ols(x=x, x_new=x, degree=degree, factors=factors, factors_new=factors, y=y)
    assert found.rank == 5
    assert found.prediction_intervals == pytest.approx(reduced.prediction_intervals, abs=1e-10)
    assert found.terms[-1].interval == close_to(reduced.terms[-1].interval, 1e-11)


@pytest.mark.parametrize("singles", [1, 12])
def test_hc3_is_undefined_for_a_level_of_one_row(random, singles):
    x, y = random.normal(size=30 + singles), random.normal(size=30 + singles)
    found = ols(x=x, y=y, factors={"f": [0] * 30 + [*range(1, singles + 1)]}, covariance="hc3")
    errors = column(found, "standard_error")
    assert errors[:2] == close_to(ExactFit(x[:30], y[:30]).hc3_errors(), 1e-13)
    assert (errors[2:], codes(found)) == ([None] * singles, ["undefined-errors"])


def test_errors_that_no_clusters_measure_are_undefined():
    firm = FIRMS.firm.tolist()
    for fields in (
        {"factors": {"firm": firm}, "cluster": firm},
        {"x": FIRM_FIELDS["x"], "cluster": [1] * 220},
    ):
        found = ols(y=FIRM_FIELDS["y"], **fields)
        assert (set(column(found, "p_value")), codes(found)) == ({None}, ["undefined-errors"])


def test_levels_are_sorted_by_value_and_come_from_the_rows_used():
    fields = {"y": [1, 2, 4, 5, 9, 9, None], "factors": {"f": [10, 2, 10, 2, "b", None, 1]}}
    assert refusal(ols, **fields | {"y": [1] * 7}).errors[0].pointer == "/factors/f/5"
    found = ols(**fields, missing="drop", factors_new={"f": ["b", 2]})
    assert (column(found, "name"), found.dropped) == (["intercept", "f=10", "f=b"], 2)
    assert found.predictions.tolist() == close_to([9, 3.5])
    error = refusal(ols, **fields, missing="drop", factors_new={"f": [2, 1]})
    assert (error.errors[0].pointer, "level '1'" in str(error)) == ("/factors_new/f/1", True)
    assert ols(y=[1, 3], factors={"f": ["a", "a"]}).intercept == 2
    assert ols(y=[1, 3], factors={"f": ["a", "a"]}, fit_intercept=False).mse == 5


@pytest.mark.parametrize(
    ("fields", "pointer"),
    [
        ({"x": None}, "/x"),
        ({"x_names": ["a", "b"]}, "/x_names"),
        ({"cluster": [1, 1, 2], "covariance": "hc3"}, "/covariance"),
        ({"factors": {"f": [1, 1, 2]}, "x_new": [1]}, "/factors_new"),
        ({"factors": {"f": [1, 1, 2]}, "factors_new": {"f": [1]}}, "/x_new"),
        ({"factors": {"f": [1, 1, 2]}, "x_new": [1], "factors_new": {"f": []}}, "/factors_new/f"),
        (
            {"factors": {"f": [1, 1, 2]}, "x_new": [1], "factors_new": {"f": [""]}},
            "/factors_new/f/0",
        ),
    ],
)
def test_fields_that_do_not_fit_together_are_named(fields, pointer):
    assert refusal(ols, **{"x": [1, 2, 4], "y": [1, 2, 3]} | fields).errors[0].pointer == pointer


@pytest.mark.parametrize(
    ("fields", "cure"),
    [
        ({"x": [[1, 0], [2, 1], [4, 1]], "x_new": [1, 2]}, "[[1, 2]]"),
        ({"x_new": [[1, 2]]}, "1, not 2"),
        ({"factors": {"f": [1, 1, 2]}, "factors_new": {"f": [1]}}, "Add it"),
        ({"x": None, "factors": {"f": [1, 1, 2]}, "x_new": [1]}, "factors_new alone"),
        ({"factors": {"f": [1, 1, 2]}, "x_new": [1], "factors_new": {"g": [1]}}, "lacks 'f'"),
        ({"x_new": [1], "factors_new": {"g": [1]}}, "no factor 'g'"),
    ],
)
def test_rows_to_predict_that_are_unlike_the_fitted_ones_get_their_own_cure(fields, cure):
    assert cure in refusal(ols, **{"x": [1, 2, 4], "y": [1, 2, 3]} | fields).errors[0].detail


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"x": [[1, 1], [1, 2], [1, 4], [1, 3]]}, "'x0' is constant"),
        ({"x": [[1, 2], [2, 4], [4, 8], [3, 6]]}, "'x0', 'x1' are"),
        ({"x": [1, 1, 2, 2], "degree": 2}, "'x', 'x^2' are"),
    ],
)
def test_a_dependency_is_told_by_the_names_of_its_terms(fields, words):
    assert words in ols(y=[1, 2, 3, 5], **fields).notes[0].message


def test_levels_count_against_the_limits():
    assert refusal(ols, y=np.ones(5000), factors={"id": np.arange(5000)}).code == "too-large"
    request = OLS.request.parse({"y": np.ones(50_000), "factors": {"f": np.arange(50_000) % 500}})
    assert "rows × columns²" in str(refusal(OLS.check_service_limits, request))
    request = OLS.request.parse({"y": [1, 2], "factors": {"f" * 1001: [1, 2]}})
    assert refusal(OLS.check_service_limits, request).code == "too-large"


@pytest.mark.parametrize("n", [300, 30_000])
def test_notes_name_the_option_that_the_residuals_call_for(random, n):
    x, noise = random.uniform(0, 10, n), random.normal(size=n)
    subject = np.arange(n) // 10
    related = x + noise + random.normal(size=n)[subject]
    assert codes(ols(x=x, y=x + x * noise)) == ["uneven-spread"]
    assert codes(ols(x=x, y=x + (x - 5) * noise)) == ["uneven-spread"]
    assert codes(ols(x=x, y=related)) == ["ordered-residuals"]
    assert not codes(ols(x=x, y=x + x * noise, covariance="hc3"))
    assert not codes(ols(x=x, y=x + x * noise, sample_weight=x**-2))
    assert not codes(ols(x=x, y=related, cluster=subject))


def test_clean_data_rarely_gets_a_note(random):
    noted = 0
    for n in [20, 60, 200, 1000] * 50:
        x = random.lognormal(size=(n, 3))
        y = x[:, 0] + random.standard_t(3, n)
        order = np.argsort(y) if n == 200 else np.arange(n)
        noted += bool(ols(x=x[order], y=y[order], factors={"f": random.integers(4, size=n)}).notes)
    assert noted <= 2
    assert not ols(x=np.arange(999), y=np.arange(999) * 0.1).notes


def test_a_bend_is_named_with_its_cure(client, random):
    x, other, noise = random.uniform(0, 10, 300), *random.normal(size=(2, 300))
    for rows in (np.arange(300), x.argsort()):
        parabola = {"x": x[rows], "y": (0.5 * x**2 + noise)[rows]}
        (found,) = client.ols(**parabola).notes
        assert (found.code, "Set degree to 2" in found.message) == ("curved-residuals", True)
        assert not client.ols(**parabola, degree=2).notes
    assert "degree to 3" in client.ols(x=x, y=(x - 5) ** 3 + noise, degree=2).notes[0].message
    several = {"x": np.c_[other, x], "x_names": ["age", "dose"], "y": other + x**2 + noise}
    (found,) = client.ols(**several, cluster=np.arange(300) % 40).notes
    assert "bend with 'dose'" in found.message
    assert "Add a column" in found.message


@pytest.mark.parametrize("kind", ["funnel", "skewed", "weights", "wild", "no intercept", "series"])
def test_a_line_is_not_called_bent(client, random, kind):
    for _ in range(15):
        x, noise = np.sort(random.uniform(0, 10, 300)), random.normal(size=300)
        options = {"sample_weight": 1 / x**2} if kind == "weights" else {}
        errors = {
            "skewed": x * (np.exp(noise) - np.exp(0.5)),
            "wild": np.append(noise[1:], 1000),
            "no intercept": noise + 5,
            "series": np.convolve(noise, np.ones(4), "same"),
        }.get(kind, x * noise)
        fit = client.ols(x=x, y=3 * x + errors, fit_intercept=kind != "no intercept", **options)
        assert "curved-residuals" not in codes(fit)
