"""A mistyped name gets one suggestion or none, and internal fields are in no list."""

import pandas as pd
import pytest

import sqerr
from scripts.reference import options_page
from tests.support import command, refusal

INTERNAL = ["buckets", "date_buckets", "keys", "unused_targets"]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("max_rsme", "max_rmse"),
        ("yPred", "y_pred"),
        ("tmie", "time"),
        ("stigma", "sigma"),
        ("segment", "segments"),
        ("weights", "sample_weight"),
        *((typed, None) for typed in ("alpha", "target", "bucket", "key", "x")),
    ],
)
def test_a_field(http, typed, meant):
    flag = command("evaluate", "-", "--" + typed.replace("_", "-")).stderr
    for text in (
        str(refusal(sqerr.evaluate, **{typed: 1})),
        http.post("/v1/evaluate", json={typed: 1}).json["detail"],
        flag.splitlines()[-1].replace("'", "").replace("--", "").replace("-", "_"),
    ):
        assert text.partition("Did you mean ")[2] == (f"{meant}?" if meant else "")
        assert len(text) < 100


def test_a_column():
    rows = pd.DataFrame(0, [0], ["Sale Price", "y_pred", *(f"pixel{at}" for at in range(50))])
    assert str(refusal(sqerr.score, rows, y_true="saleprice")).endswith("mean 'Sale Price'?")
    assert str(refusal(sqerr.score, rows)).endswith("'pixel10' and 39 more.")


def test_internal_fields_are_not_shown(http):
    texts = [sqerr.evaluate.__doc__, options_page(), command("evaluate", "--help").stdout]
    request = http.get("/openapi.json").json["components"]["schemas"]["EvaluateRequest"]
    for name in INTERNAL:
        spellings = [f"\n{name} :", f"`{name}`", f"--{name.replace('_', '-')} "]
        assert not any(spelling in text for spelling in spellings for text in texts)
        assert name not in request["properties"]
        assert f'"{name}"' not in http.get("/docs").text
