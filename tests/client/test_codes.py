"""Codes that look like measurements: as segment labels, and for missing values."""

import numpy as np
import pandas as pd
import pytest

import sqerr
from sqerr.evaluation.segmenting.bands import settle_bins
from sqerr.schema.labels import Labels
from tests.support import refusal

VERSIONS = ["3.8", "3.9", "3.10", "3.11", "3.12", "3.13"]
DIAGNOSES = ["250.1", "272.4", "401.9", "414.01", "427.31", "530.81"]


def rows_with(codes):
    return pd.DataFrame({"y_true": np.arange(len(codes)), "y_pred": 0, "code": codes})


@pytest.mark.parametrize(
    ("codes", "copies", "bins"), [(VERSIONS, 2, None), (DIAGNOSES, 1, {"code": "none"})]
)
def test_codes_stay_labels(any_client, codes, copies, bins):
    rows = pd.concat([rows_with(codes)] * copies)
    expected = {code: at**2 for at, code in enumerate(codes)}
    summary = any_client.summarize(rows, segments="code", bins=bins)
    for result in (
        any_client.evaluate(rows, segments="code", bins=bins),
        any_client.evaluate(pd.concat([rows] * 1000), segments="code", bins=bins),
        any_client.merge(summaries=[summary]),
    ):
        assert {each.value: each.mse for each in result.segments} == expected


def test_versions_are_seen_across_batches():
    batches = [{"code": Labels.of([version] * 10, "")} for version in VERSIONS]
    assert settle_bins(batches, None) == {"code": "none"}


@pytest.mark.parametrize("form", ["{:.2f}", "{:g}", "{:#.3g}"])
def test_formatted_measurements_get_bands(form):
    texts = [form.format(value) for value in (1.1, 1.25, 1.5, 3.2, 12.5, 12.0, 40.1)]
    assert sqerr.evaluate(rows_with(texts), segments="code").ordered_columns == ["code"]


def test_a_summary_names_the_way_to_keep_codes():
    assert '"none"' in str(refusal(sqerr.summarize, rows_with(DIAGNOSES), segments="code"))


def test_a_code_for_missing_is_not_hidden_by_another_output():
    y_true = np.array([[1, -5e4], [2, 3e4], [3, 1e4], [2, 0], [-999, 7e4]])
    error = refusal(sqerr.score, y_true=y_true, y_pred=np.zeros((5, 2)))
    assert (error.code, error.errors[0].pointer) == ("missing-value", "/y_true/4/0")
