import numpy as np
import pytest
from scipy import optimize, stats

from tests.evaluation import oracles
from tests.evaluation.oracles import (
    N,
    assert_difference,
    assert_ratio,
    differences,
    losses,
    persistent_rows,
)
from tests.support import close_to, codes


@pytest.mark.parametrize(
    ("declared", "method", "oracle"),
    [
        (["cluster"], "cluster_jackknife", oracles.by_cluster),
        (["time"], "diebold_mariano", oracles.by_time),
        (["cluster", "time"], "panel", oracles.by_both),
    ],
)
def test_each_assumption_follows_its_formula(client, random, declared, method, oracle):
    n = 900
    data = persistent_rows(random, n)
    known = {"cluster": random.geometric(0.05, n), "time": np.sort(random.integers(400, size=n))}
    w = random.random(n)
    segment = np.arange(n) % 3
    fields = {name: known[name] for name in declared}
    found = client.evaluate(**data, **fields, sample_weight=w, segments={"s": segment})
    assert found.method == method
    d, (a, b) = differences(data), losses(data)
    variance, freedom = oracle(d, w, *fields.values())
    assert_difference(found.comparison, np.average(d, weights=w), variance**0.5, freedom)
    of_ratio = getattr(oracles, f"ratio_{oracle.__name__}")
    assert_ratio(found.comparison, oracles.log_ratio(a, b, w), *of_ratio(a, b, w, *fields.values()))

    masks = [segment == k for k in range(3)]
    of_means = oracles.means_by_time(d, w, known["time"], masks)
    of_ratios = oracles.ratios_by_time(a, b, w, known["time"], masks)
    for own, part, mean, ratio in zip(masks, found.segments, of_means, of_ratios, strict=True):
        rows, cluster = (a[own], b[own], w[own]), known["cluster"][own]
        clustered = oracles.by_cluster(d[own], w[own], cluster)
        if declared == ["cluster"]:
            mean, ratio = clustered, oracles.ratio_by_cluster(*rows, cluster)
        elif "cluster" in declared:
            mean = oracles.two_way([clustered, mean], oracles.by_row(d[own], w[own])[0])
            both = oracles.ratio_by_cluster(*rows, cluster), ratio
            ratio = oracles.two_way(both, oracles.ratio_by_row(*rows)[0])
        centre = np.average(d[own], weights=w[own])
        assert_difference(part.comparison, centre, mean[0] ** 0.5, mean[1])
        assert_ratio(part.comparison, oracles.log_ratio(*rows), *ratio)


@pytest.mark.parametrize(("dates", "is_time"), [(1, False), (7, False), (8, True)])
def test_beside_clusters_a_few_times_do_not_count(client, random, dates, is_time):
    series, day = np.indices((60, dates)).reshape(2, -1)
    new, old = random.normal(size=(2, len(day))) * [[0.3], [1]]
    rows = {"y_true": 0 * new, "y_pred": new, "baseline": old, "cluster": series}
    found = client.evaluate(**rows, time=np.datetime64("2026-01-01") + day)
    alone = client.evaluate(**rows)
    assert (found.comparison == alone.comparison) != is_time
    words = "on this date" if dates == 1 else f"on these {dates} dates"
    assert (words in str(found).splitlines()[0], words in found.holds_for) == (not is_time,) * 2


def test_a_steady_lead_is_said_beside_the_verdict(client, random):
    old = random.normal(size=3200)
    rows = {"y_true": 0 * old, "baseline": old, "time": np.arange(3200)}
    ahead = client.evaluate(**rows, y_pred=old * np.linspace(0.99, 0.1, 3200))
    mixed = client.evaluate(**rows, y_pred=old * np.linspace(1.1, 0.1, 3200))
    assert ["lower in all 32 stretches" in each.holds_for for each in (ahead, mixed)] == [
        True,
        False,
    ]


def test_one_wild_row_widens_an_end_at_most_twofold(client, random):
    old = random.normal(size=20_000)
    new = 0.88 * old + 0.2 * random.normal(size=20_000)
    new[0] = np.sqrt(500)
    found = client.evaluate(y_true=0 * old, y_pred=new, baseline=old, independent=True)
    student = stats.t.ppf(0.975, 19_999)
    assert found.comparison.verdict == "better"
    assert found.mse_interval[1] == close_to(
        np.mean(new**2) + 2 * student * stats.sem(new**2), 1e-9
    )


def test_equal_clusters_get_the_t_test_on_their_means(client, data):
    found = client.evaluate(**data, cluster=np.arange(N) % 60).comparison
    peer = stats.ttest_1samp(differences(data).reshape(-1, 60).mean(axis=0), 0)
    assert found.interval == close_to(peer.confidence_interval(), 1e-11)


@pytest.mark.parametrize("heavy", [9, 1e6])
def test_the_jackknife_with_one_dominant_cluster(client, heavy):
    rows = {"y_true": 0, "y_pred": np.array([1, 2, 0.3, 4]), "baseline": np.array([2, 1, 3, 1])}
    w = np.array([heavy, 0.1, 0.7, 1])
    found = client.evaluate(**rows | {"y_true": [0] * 4}, sample_weight=w, cluster=range(4))
    variance, _ = oracles.by_cluster(differences(rows), w, np.arange(4))
    assert found.comparison.standard_error == close_to(variance**0.5, 1e-11)
    assert "few-clusters" in codes(found)


@pytest.mark.parametrize(("n", "lags"), [(100, 0), (601, 7), (601, 200), (4096, 400)])
def test_with_lags_alone_the_position_is_the_time(client, random, n, lags):
    data = persistent_rows(random, n)
    d = differences(data)
    variance, _ = oracles.by_time(d, np.ones(n), np.arange(n), lags)
    found = client.evaluate(**data, lags=lags).comparison
    assert (found.difference, found.standard_error) == close_to((d.mean(), variance**0.5), 1e-11)
    rows = *losses(data), np.ones(n)
    assert_ratio(found, oracles.log_ratio(*rows), *oracles.ratio_by_time(*rows, np.arange(n), lags))


def test_dependence_in_the_order_gets_the_wider_test(client, random):
    data = persistent_rows(random, 700)
    found = client.evaluate(**data)
    assert (found.method, codes(found)[0]) == ("diebold_mariano", "correlated-rows")
    assert found.method_reason.startswith("Neighbouring rows")
    plain = client.evaluate(**data, independent=True).comparison
    timed = client.evaluate(**data, time=range(700)).comparison
    assert plain.p_value == close_to(stats.ttest_1samp(differences(data), 0).pvalue, 1e-10)
    assert found.comparison.p_value == close_to(max(plain.p_value, timed.p_value), 1e-10)


def test_a_slow_drift_under_noise_is_seen(client, random):
    candidate, baseline = random.normal(size=(2, 4000))
    candidate *= 1 + 0.2 * np.cos(np.linspace(0, 2 * np.pi, 4000))
    found = client.evaluate(y_true=np.zeros(4000), y_pred=candidate, baseline=baseline)
    assert found.method_reason.startswith("Neighbouring rows")


@pytest.mark.parametrize("step", [1, -1])
def test_rows_sorted_by_the_target_keep_the_paired_test(client, random, step):
    y = np.sort(random.normal(size=1000))[::step]
    noise = random.normal(0, 0.5, (2, 1000))
    found = client.evaluate(y_true=y, y_pred=y / 2 + noise[0], baseline=y + noise[1])
    assert found.method == "paired_t"


def test_verdicts_on_a_series_hold_their_level_and_independent_rows_their_test(client, random):
    series = [client.evaluate(**persistent_rows(random, 300)) for _ in range(150)]
    assert sum(each.comparison.verdict != "inconclusive" for each in series) <= 15
    plain = [
        client.evaluate(y_true=y, y_pred=p, baseline=b)
        for y, p, b in random.normal(size=(100, 3, 200))
    ]
    assert sum(each.method == "paired_t" for each in plain) >= 95


def test_a_repeated_id_is_a_cluster_and_a_blank_one_is_not(client, data):
    ids = [None if row < 50 else row // 2 for row in range(N)]
    clusters = [-row - 1 if row < 50 else row // 2 for row in range(N)]
    found = client.evaluate(**data, row_id=ids)
    assert found.method == "cluster_jackknife"
    expected = client.evaluate(**data, cluster=clusters).comparison.p_value
    assert found.comparison.p_value == close_to(expected, 1e-11)
    assert client.evaluate(**data, row_id=ids, independent=True).method == "paired_t"
    assert client.evaluate(**data, row_id=[None] * 50 + [*range(N - 50)]).method == "paired_t"


def test_a_skewed_comparison_gets_the_wider_of_student_and_hall(client, data):
    data["y_pred"] = data["y_true"] + 0.5 * (data["y_pred"] - data["y_true"])
    data["y_pred"][100] += 8
    d = differences(data)
    z = d - d.mean()
    k = (z**3).sum() / (z @ z) ** 1.5
    student = stats.ttest_1samp(d, 0)

    def hall(t):
        return t + k * t**2 / 3 + k**2 * t**3 / 27 + k / 6

    lowest_t = optimize.brentq(lambda t: hall(t) - stats.t.ppf(0.025, N - 1), -99, 99)
    lowest_t = max(lowest_t, 2 * stats.t.ppf(0.025, N - 1))
    found = client.evaluate(**data).comparison
    shrunk = student.statistic * stats.t.ppf(0.025, N - 1) / lowest_t
    assert found.p_value == close_to(2 * stats.t.sf(abs(shrunk), N - 1), 1e-9)
    assert found.p_value > student.pvalue
    ends = student.confidence_interval().low, d.mean() - lowest_t * stats.sem(d)
    assert found.interval == close_to(ends, 1e-9)


def test_few_times_say_so(client, data):
    found = client.evaluate(**data, time=np.arange(N) % 3, confidence=0.999)
    assert "times would likely settle it" in found.advice
    found = client.evaluate(**data, time=[5] * N, require_better=True)
    assert (found.comparison.p_value, found.gate.passed, codes(found)) == (
        None,
        False,
        ["too-few-rows"],
    )


@pytest.mark.parametrize(("n", "trials"), [(100, 60), (1000, 15)])
@pytest.mark.parametrize("digits", [0, 15])
def test_chance_miscalibration_is_that_of_a_calibrated_model(client, random, n, trials, digits):
    found = []
    for _ in range(trials * (1 if digits else 4)):
        predicted = random.normal(size=n).round(digits)
        each = client.decompose(y_true=predicted + random.normal(size=n), y_pred=predicted)
        found.append([each.calibration.miscalibration, each.calibration.chance_miscalibration])
    real, chance = np.mean(found, axis=0)
    assert chance == close_to(real, 0.25)


def test_a_real_bias_is_not_put_down_to_chance(client, data):
    honest = client.decompose(y_true=data["y_pred"], y_pred=data["y_true"]).calibration
    biased = client.decompose(y_true=data["y_pred"] + 5, y_pred=data["y_true"]).calibration
    assert biased.chance_miscalibration == close_to(honest.chance_miscalibration, 1e-9)


@pytest.mark.parametrize("heavy", [2e3, 1e15])
def test_one_row_with_nearly_all_the_weight_decides_nothing(client, random, heavy):
    w = np.append(heavy, np.ones(199))
    found = [
        client.evaluate(y_true=np.zeros(200), y_pred=p, baseline=b, sample_weight=w).comparison
        for p, b in random.normal(size=(30, 2, 200))
    ]
    assert sum(each.verdict != "inconclusive" for each in found) <= 4
