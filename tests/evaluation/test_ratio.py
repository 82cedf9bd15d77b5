"""Verdicts rest on the ratio of the MSEs. These are its edges, and what users read of it."""

import numpy as np
import pytest
from scipy import stats

from sqerr import Client
from tests.support import close_to, refusal

client = Client()
STORE = np.repeat(np.arange(30), 10)
DECLARED = [
    {"independent": True},
    {},
    {"cluster": STORE},
    {"time": STORE},
    {"cluster": np.arange(300) % 10, "time": STORE},
]


def compared(new, old, **fields):
    return client.evaluate(y_true=np.zeros(len(new)), y_pred=new, baseline=old, **fields)


@pytest.mark.parametrize("ratio", [1e-6, 0.3, 1 + 1e-9, 2, 1e6])
def test_fiellers_ends_are_the_ratios_that_the_paired_test_just_rejects(random, ratio):
    shared, new, old = random.normal(size=(3, 4000))
    new, old = (shared + new) * np.sqrt(ratio), shared + old
    for end in compared(new, old, independent=True).comparison.relative_interval:
        assert stats.ttest_rel(new**2, (1 + end) * old**2).pvalue == close_to(0.05, 1e-5)


@pytest.mark.parametrize("declared", DECLARED)
@pytest.mark.parametrize(("factor", "verdict"), [(0, "better"), (0.5, "better"), (3, "worse")])
def test_one_ratio_everywhere_is_decided_whatever_the_scales(random, declared, factor, verdict):
    old = random.normal(size=300) * random.lognormal(0, 2, 30)[STORE]
    found = compared(factor * old, old, **declared).comparison
    assert (found.verdict, found.relative_interval) == (
        verdict,
        close_to([factor**2 - 1] * 2, 1e-6),
    )


@pytest.mark.parametrize("declared", DECLARED)
def test_a_perfect_baseline_has_a_verdict_but_no_relative_change(random, declared):
    found = compared(random.normal(size=300), np.zeros(300), max_mse_increase="5%", **declared)
    assert (found.comparison.verdict, found.comparison.relative_interval) == ("worse", None)
    assert not found.gate


@pytest.mark.parametrize("declared", DECLARED)
@pytest.mark.parametrize("factor", [1e-40, 1e12, 1e40])
def test_a_model_that_is_far_off_is_decided(random, declared, factor):
    new, old = random.normal(size=(2, 300))
    found = compared(new * factor, old, **declared).comparison
    assert found.verdict == ("worse" if factor > 1 else "better")


def test_one_ratio_in_three_clusters_bounds_nothing(random):
    old = random.normal(size=300)
    found = compared(old / 2, old, cluster=STORE % 3, max_mse_increase="2%")
    assert (found.comparison.p_value, found.comparison.relative_interval) == (0.25, [-1, None])
    assert [(check.passed, check.value, check.limit) for check in found.gate.checks] == [
        (False, None, 0.02)
    ]


@pytest.mark.parametrize("field", ["cluster", "time"])
def test_one_unit_with_nearly_all_the_loss_decides_only_what_is_plain(random, field):
    samples = random.normal(size=(60, 2, 300)) * np.where(STORE == 7, 1000, 1)
    equal = [compared(new, old, **{field: STORE}).comparison.verdict for new, old in samples]
    assert equal.count("inconclusive") >= 53
    plain = [compared(new / 30, old, **{field: STORE}).comparison.verdict for new, old in samples]
    assert plain.count("better") >= 50


def test_an_interval_leaves_out_zero_just_where_the_test_rejects(random):
    for _ in range(150):
        n = random.integers(4, 300)
        new, old = random.standard_t(random.choice([3, 30]), (2, n)) * random.lognormal(size=n)
        declared = DECLARED[random.integers(5)]
        fields = {k: v if v is True else v[:n] for k, v in declared.items()}
        found = compared(new * random.uniform(0.3, 2), old, **fields).comparison
        if found.p_value is not None:
            low, high = found.relative_interval
            assert -1 <= low <= found.relative_change <= (np.inf if high is None else high)
            assert (found.p_value < 0.05) == (low > 0 or (high is not None and high < 0))


def test_rows_sorted_by_the_target_decide_a_large_gain(random):
    y = np.sort(random.lognormal(size=500))
    found = client.evaluate(
        y_true=y, y_pred=y + random.normal(0, 0.1, 500), baseline=[y.mean()] * 500
    )
    assert found.comparison.verdict == "better"


def test_heavy_tails_seldom_make_a_segment_plainly_worse(random):
    fields = {"segments": {"s": np.arange(1000) // 25}, "no_worse_segments": True}
    gates = [compared(*pair, **fields).gate for pair in random.standard_t(3, (80, 2, 1000))]
    assert sum(not gate for gate in gates) <= 8


def test_advice_names_the_rows_that_give_four_chances_in_five(random):
    new, old = random.normal(size=(2, 400))
    new *= np.sqrt(0.87 * np.mean(old**2) / np.mean(new**2))
    found = compared(new, old, independent=True)
    t = stats.ttest_rel(new**2, old**2).statistic
    needed = int(found.advice.split("about ")[1].split(" rows")[0].replace(",", ""))
    assert needed == close_to(400 * (2.8 / t) ** 2, 0.1)
    assert compared(new / 2, old).advice is None


def test_a_segment_that_only_its_own_interval_would_decide_is_called_luck(random):
    new, old = random.normal(size=(2, 8000))
    found = compared(
        new, old, segments={"s": np.arange(8000) % 20}, confidence=0.8, independent=True
    )
    doubtful = [
        s for s in found.segments if s.comparison.p_value < 0.2 <= s.comparison.adjusted_p_value
    ]
    assert str(found).count("may be luck") == len(doubtful) > 0


@pytest.mark.parametrize(
    ("given", "limit"), [("2%", 0.02), (" 150 % ", 1.5), ("-7%", -0.07), (0.5, 0.5)]
)
def test_a_limit_is_a_percentage_or_a_small_fraction(random, given, limit):
    found = compared(*random.normal(size=(2, 200)), max_mse_increase=given)
    [check] = found.gate.checks
    assert (check.limit, check.value) == (limit, found.comparison.relative_interval[1])


@pytest.mark.parametrize("given", [1, 2, "2", "-101%", "nan%", "inf%", "%", "two", "1e999%"])
def test_an_ambiguous_or_impossible_limit_is_refused(given):
    error = refusal(compared, new=[1, 2], old=[2, 1], max_mse_increase=given)
    assert (error.errors[0].pointer, "%" in str(error)) == ("/max_mse_increase", True)
