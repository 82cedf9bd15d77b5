"""Verdicts by the absolute, pinball and CRPS losses, and a model's own uncertainty."""

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, stats
from sklearn.metrics import mean_absolute_error, mean_pinball_loss
from statsmodels.stats.proportion import proportion_confint

from sqerr import Client
from tests.evaluation.oracles import comparable, comparable_to
from tests.support import close_to, codes, refusal

client = Client()
N = 1200
LOSSES = [
    {"loss": "absolute"},
    {"loss": "pinball", "quantile": 0.9},
    {"loss": "crps", "sigma": "sd", "baseline_sigma": "old_sd"},
]


@pytest.fixture
def rows(random):
    frame = pd.DataFrame({"shop": random.integers(40, size=N), "day": random.integers(50, size=N)})
    frame = frame.assign(kind=random.choice(["a", "b"], N), sd=random.lognormal(0, 0.5, N))
    frame = frame.assign(w=random.uniform(0.5, 2, N), y_true=frame.sd * random.normal(size=N))
    new, old = 0.2 * random.normal(size=(2, N))
    return frame.assign(y_pred=new, old=old, old_sd=0.4, size=random.lognormal(size=N))


def by_row(rows, fields):
    """Each model's loss in each row. The CRPS is E|X − y| − E|X − X'| / 2."""
    errors = [(rows.y_true - rows[name]).to_numpy() for name in ("y_pred", "old")]
    if fields["loss"] == "absolute":
        return np.abs(errors)
    if fields["loss"] == "pinball":
        return np.abs(errors) * np.where(np.greater(errors, 0), 0.9, 0.1)
    sigmas = rows[["sd", "old_sd"]].to_numpy().T
    return stats.foldnorm.mean(np.abs(errors) / sigmas, scale=sigmas) - sigmas / np.sqrt(np.pi)


def test_the_means_are_scikit_learns_and_the_crps_its_integral(rows):
    pair, weights = (rows.y_true, rows.y_pred), {"sample_weight": rows.w}
    found = [client.evaluate(rows, **each, sample_weight="w").mean_loss for each in LOSSES[:2]]
    peers = mean_absolute_error(*pair, **weights), mean_pinball_loss(*pair, **weights, alpha=0.9)
    assert found == close_to(peers, 1e-13)
    cdf = stats.norm(1, 2).cdf
    below, above = (
        integrate.quad(lambda x: cdf(x) ** 2, -60, 4),
        integrate.quad(lambda x: (1 - cdf(x)) ** 2, 4, 60),
    )
    one = client.evaluate(y_true=[4], y_pred=[1], sigma=2, loss="crps")
    assert one.mean_loss == close_to(below[0] + above[0], 1e-9)


@pytest.mark.parametrize("fields", LOSSES)
@pytest.mark.parametrize(
    "declared",
    [
        {"independent": True},
        {"cluster": "shop", "sample_weight": "w"},
        {"time": "day", "scale": "size"},
        {"cluster": "shop", "time": "day"},
    ],
)
def test_every_loss_gets_the_test_of_the_squared_error(rows, fields, declared):
    new, old = np.sqrt(
        by_row(rows, fields) / (rows["size"].to_numpy() if "scale" in declared else 1)
    )
    shared = {"baseline": "old", "segments": ["kind"], **declared}
    rooted = rows.assign(y_true=0, y_pred=new, old=old)
    expected = client.evaluate(rooted, **shared | {"scale": None})
    found = client.evaluate(rows, **shared, **fields)
    for ours, theirs in zip([found, *found.segments], [expected, *expected.segments], strict=True):
        a, b = ours.comparison, theirs.comparison
        assert [a.mean_loss, a.baseline_mean_loss, a.p_value, *a.relative_interval] == close_to(
            [b.mse, b.baseline_mse, b.p_value, *b.relative_interval], 1e-8
        )
    plain = client.evaluate(rows, **shared)
    assert found.scores == plain.scores
    assert found.comparison.baseline_mse == close_to(plain.comparison.baseline_mse)
    assert [span.mse for span in found.timeline or []] == close_to(
        [span.mse for span in plain.timeline or []]
    )


@pytest.mark.parametrize("fields", [*LOSSES, {"lower": "low", "upper": "high", "level": 0.9}])
def test_streams_summaries_and_a_service_agree(rows, fields, server, tmp_path, monkeypatch):
    rows = rows.assign(low=rows.y_pred - rows.sd, high=rows.y_pred + rows.sd)
    rows.loc[:20, "old_sd"] = np.nan
    fields = fields | {"baseline": "old", "time": "day", "segments": ["kind"], "missing": "drop"}
    fields |= {"sample_weight": "w"}
    whole = client.evaluate(rows, **fields, max_loss_increase="2%")
    assert whole.comparison.n == N - 21 * ("baseline_sigma" in fields)
    parts = [client.summarize(each, **fields) for each in (rows[:500], rows[500:])]
    rows.to_parquet(tmp_path / "rows.parquet")
    answers = [Client(server.url).evaluate(rows, **fields, max_loss_increase="2%")]
    monkeypatch.setattr("sqerr.engine.streaming.BATCH_ROWS", 250)
    monkeypatch.setattr("sqerr.engine.running.WHOLE_UP_TO_ROWS", 500)
    answers.append(client.evaluate(tmp_path, **fields, max_loss_increase="2%"))
    for found in [*answers, client.merge(summaries=parts, max_loss_increase="2%")]:
        assert comparable(found) == comparable_to(whole)


def test_the_mean_and_the_median_each_win_by_their_loss(random):
    y = random.exponential(size=5000)
    models = {"mean": np.ones(5000), "median": np.full(5000, np.log(2))}
    for loss, best, name in ("squared", "mean", "MSE"), ("absolute", "median", "MAE"):
        found = client.compare(y_true=y, models=models, loss=loss, segments={"s": y > 1})
        assert (found.best_set, f"in {name}." in " ".join(str(found).split())) == ([best], True)
    assert found.models[0].mean_loss == close_to(mean_absolute_error(y, models["median"]))


def test_a_slice_is_worse_by_the_chosen_loss(rows):
    rows = pd.concat([rows] * 2, ignore_index=True).assign(
        noise=np.random.default_rng(0).normal(size=2 * N)
    )
    rows = rows.assign(y_true=rows.noise, old=1.28, y_pred=np.where(rows.kind == "a", 0, 1.28))
    fields = {"baseline": "old", "features": ["kind"], "independent": True}
    found = client.evaluate(rows, **fields, **LOSSES[1])
    assert [each.conditions for each in found.findings] == [["kind=a"]]
    assert "MSE" not in str(found).split("Evaluation of")[0]
    assert client.evaluate(rows, **fields).findings == []


def test_the_screen_sees_sigmas_that_are_wrong_by_subject(random):
    subject = random.integers(40, size=4000)
    sd, old_sd = np.exp(random.normal(size=(2, 40)))[:, subject]
    frame = pd.DataFrame({"subject": subject, "sd": sd, "old_sd": old_sd, "y_pred": 0, "old": 0})
    frame["y_true"] = random.normal(size=4000)
    assert client.evaluate(frame, baseline="old", **LOSSES[2]).dependent_on == ["subject"]


def test_with_a_history_the_mae_is_the_mase(random):
    y = random.normal(size=(3, 60)).cumsum(axis=1) * [[1], [10], [100]]
    frame = pd.DataFrame(
        {"s": np.repeat(range(3), 60), "t": np.tile(range(60), 3), "y_true": y.ravel()}
    )
    frame["y_pred"] = frame.y_true + random.normal(size=180)
    held = frame[frame.t >= 40]
    found = client.evaluate(held, history=frame, cluster="s", time="t", loss="absolute", season=2)
    scales = np.abs(y[:, 2:40] - y[:, :38]).mean(axis=1)
    mase = np.mean(abs(held.y_true - held.y_pred).groupby(held.s).mean() / scales)
    assert [found.scores.mae, found.cluster_mean_loss] == close_to([mase, mase], 1e-12)
    assert ("MASE" in found.to_markdown(), "RMSSE" in found.to_markdown()) == (True, False)


@pytest.mark.parametrize(
    ("factor", "verdict"), [(0.7, "too_narrow"), (1.02, "inconclusive"), (1.4, "too_wide")]
)
def test_the_factor_that_would_mend_sigma(rows, factor, verdict):
    rows = rows.assign(y_pred=0, sd=factor * rows.sd)
    declared = {"cluster": "shop", "sample_weight": "w"}
    found = client.evaluate(rows, sigma="sd", scale="size", **declared).uncertainty
    by_sigma = client.evaluate(rows, scale="sd", **declared)
    assert found.verdict == verdict
    assert [found.sigma_factor, *found.sigma_factor_interval] == close_to(
        [by_sigma.scores.rmse, *by_sigma.rmse_interval], 1e-10
    )
    nll = -stats.norm.logpdf(rows.y_true / rows["size"], scale=rows.sd / rows["size"])
    assert found.mean_nll == close_to(np.average(nll, weights=rows.w), 1e-12)
    for each in found.coverage:
        is_within = abs(rows.y_true) <= rows.sd * stats.norm.ppf((1 + each.level) / 2)
        assert each.observed == close_to(np.average(is_within, weights=rows.w), 1e-12)


def test_the_coverage_of_bounds_has_wilsons_interval_and_a_rule(rows):
    rows = rows.assign(low=-rows.sd, high=rows.sd, old=3)
    fields = {"lower": "low", "upper": "high", "level": 0.9, "independent": True, "baseline": "old"}
    within = int(rows.y_true.between(rows.low, rows.high).sum())
    found = client.evaluate(rows, **fields, min_coverage=within / N)
    [coverage] = found.uncertainty.coverage
    assert coverage.interval == close_to(proportion_confint(within, N, method="wilson"), 1e-3)
    assert found.uncertainty.mean_width == close_to(2 * rows.sd.mean(), 1e-12)
    assert (found.uncertainty.verdict, found.gate.passed) == ("too_narrow", True)
    assert not client.evaluate(rows, **fields, min_coverage=(within + 1) / N)
    page = found.to_html()
    assert page.index("overconfident") < page.index("</header>") < page.index("Stated against")
    assert '<header class="good">' not in page


def test_right_intervals_in_clusters_seldom_raise_an_alarm(random):
    cluster, verdicts = np.arange(1000) % 40, []
    for _ in range(100):
        y = (random.normal(size=40)[cluster] + random.normal(size=1000)) / np.sqrt(2)
        bounds = {"lower": 0 * y - 1.96, "upper": 0 * y + 1.96, "level": 0.95}
        verdicts.append(
            client.evaluate(y_true=y, y_pred=0 * y, cluster=cluster, **bounds).uncertainty.verdict
        )
    assert verdicts.count("inconclusive") >= 90


def test_several_outputs_share_a_sigma(random):
    y = random.normal(size=(200, 2))
    found = client.evaluate(y_true=y, y_pred=0 * y, sigma=2, level=0.5, min_coverage=0.5)
    assert found.uncertainty.sigma_factor == close_to(np.sqrt(np.mean(y**2)) / 2)
    assert found.gate.checks[0].value == close_to(np.mean(abs(y) <= 2 * stats.norm.ppf(0.75)))


@pytest.mark.parametrize(
    ("fields", "pointer"),
    [
        ({"sigma": [1, 0]}, "/sigma/1"),
        ({"sigma": 1, "baseline_sigma": [-1, 1]}, "/baseline_sigma/0"),
        ({"sigma": 1, "transform": "log1p"}, "/sigma"),
        ({"lower": [0, 3], "upper": [2, 2], "level": 0.9}, "/lower/1"),
        ({"lower": [0, 0], "upper": [2, 2]}, "/lower"),
        ({"upper": [2, 2], "level": 0.9}, "/upper"),
        ({"sigma": 1, "level": 90}, "/level"),
        ({"loss": "pinball", "quantile": 1}, "/quantile"),
        ({"loss": "pinball"}, "/loss"),
        ({"quantile": 0.5}, "/quantile"),
        ({"loss": "crps", "sigma": 1}, "/loss"),
        ({"loss": "absolute", "max_mse_increase": "2%"}, "/max_mse_increase"),
        ({"min_coverage": 0.9}, "/min_coverage"),
    ],
)
def test_what_cannot_be_meant_is_refused_by_place(fields, pointer):
    error = refusal(client.evaluate, y_true=[1, 2], y_pred=[2, 2], baseline=[1, 1], **fields)
    assert error.errors[0].pointer == pointer


@pytest.mark.parametrize("other", [{}, {"loss": "absolute"}, {"loss": "pinball", "quantile": 0.5}])
def test_summaries_of_unlike_losses_do_not_merge(rows, other):
    parts = [client.summarize(rows[:99], **LOSSES[1]), client.summarize(rows[99:], **other)]
    assert "pinball 0.9" in str(refusal(client.merge, summaries=parts))


def test_gaussian_nll_notes_a_variance_in_place_of_sigma(random):
    sd = random.uniform(3, 9, 300)
    fields = {"y_true": sd * random.normal(size=300), "y_pred": np.zeros(300)}
    found = [codes(client.gaussian_nll(**fields, sigma=each)) for each in (sd, sd**2)]
    assert found == [[], ["sigma-far-off"]]
