import gzip

import pandas as pd
import pytest

CSV = b"y_true,y_pred\n3,2.5\n5,5\n8,10\n"
ROWS = pd.DataFrame({"y_true": [3, 5, 8], "y_pred": [2.5, 5, 10]})


@pytest.mark.parametrize(
    ("accept", "media_type"),
    [
        ("text/markdown; variant=GFM", "text/markdown"),
        ('Text/HTML;Charset="UTF-8";level=1;q=0.9, */*;q=0.1', "text/html"),
        ("application/json; charset=utf-8, text/html;q=0.5", "application/json"),
        ("text/html;level=1;q=0, text/*", "text/markdown"),
        ("*/*", "application/json"),
        ("", "application/json"),
    ],
)
def test_parameters_in_accept_choose_nothing(http, accept, media_type):
    answer = http.post(
        "/v1/evaluate", data=CSV, content_type="text/csv", headers={"Accept": accept}
    )
    assert (answer.status_code, answer.mimetype) == (200, media_type)


def post_part(http, content, headers="", name="data", end=b"\r\n--b--\r\n"):
    head = f'--b\r\nContent-Disposition: form-data; name="{name}"{headers}\r\n\r\n'.encode()
    media_type = "multipart/form-data; boundary=b"
    return http.post("/v1/score", data=head + content + end, content_type=media_type)


@pytest.mark.parametrize(
    "content",
    [CSV, gzip.compress(CSV), ROWS.to_parquet(), ROWS.to_json(orient="records").encode()],
    ids=["csv", "gzip", "parquet", "json"],
)
@pytest.mark.parametrize("filename", ["", '; filename="blob"'])
@pytest.mark.parametrize("kind", ["", "\r\nContent-Type: application/octet-stream; charset=binary"])
def test_a_part_needs_no_file_name_and_no_real_charset(http, content, filename, kind):
    assert post_part(http, content, filename + kind).json["sse"] == 4.25


def test_a_part_with_no_file_name_keeps_its_charset(http):
    kind = "\r\nContent-Type: text/csv; charset=utf-16"
    assert post_part(http, CSV.decode().encode("utf-16"), kind).json["sse"] == 4.25


def test_a_whole_body_may_be_called_binary(http):
    media_type = "application/vnd.apache.parquet; charset=binary"
    assert http.post("/v1/score", data=ROWS.to_parquet(), content_type=media_type).json["n"] == 3


def test_an_option_in_a_form_is_refused(http):
    assert "query string" in post_part(http, b"price", name="y_true").json["detail"]


@pytest.mark.parametrize("end", [b"", b"\r\n--b", b"\r\n--b\r\n"])
def test_a_form_that_is_cut_short_is_refused(http, end):
    assert "cut short" in post_part(http, CSV, end=end).json["detail"]
