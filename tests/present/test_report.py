import re
from html.parser import HTMLParser

import numpy as np
import pytest

from sqerr.operations.evaluate import EVALUATE
from sqerr.operations.merge import MERGE
from sqerr.present.html.page import render


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.html, self.tags, self.attributes, self.text = html, set(), {}, ""
        self.feed(html[html.index("<body>") :])

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        for name, value in attrs:
            self.attributes[name] = self.attributes.get(name, "") + value

    def handle_data(self, data):
        self.text += data


def report(**fields):
    request = EVALUATE.request.parse(fields)
    return Page(render(EVALUATE.run(request)))


def test_the_verdict_and_gate_come_first_and_nothing_is_loaded():
    page = report(**EVALUATE.example)
    assert page.text.strip().startswith(
        "The candidate is better than the baseline. The gate passed."
    )
    titles = ["Predicted against observed", "Errors", "Calibration", "Segments", "Worst rows"]
    assert re.findall("<h2>(.*?)</h2>", page.html) == titles
    assert not re.search(r"src=|href=|url\(|@import|<script", page.html)


def test_labels_stay_text():
    labels = ['<script>alert("x")</script>', "東京 $x^2$", "القاهرة"] * 2
    data = {"y_true": range(6), "y_pred": [1] * 6, "baseline": range(6), "row_id": labels}
    page = report(**data, segments={"<img>": labels}, no_worse_segments=True)
    assert not page.tags & {"script", "img"}
    assert all(label in page.text for label in labels)


def test_the_size_is_bounded(random):
    y = random.normal(size=300_000)
    labels = np.char.add('"' * 200, np.arange(10_000).astype(str))[np.arange(len(y)) % 10_000]
    fields = {"segments": {"&" * 200: labels}, "row_id": labels, "worst_rows": 1000}
    page = report(y_true=y, y_pred=y * (1 + 1e-9), baseline=random.normal(size=len(y)), **fields)
    assert len(page.html.encode()) < 500_000
    assert "9,900 of the 10,000" in page.text


@pytest.mark.parametrize(
    "y_true",
    [
        [0],
        [5, 5, 5],
        [1e15, 1e15 + 1, 1e15 + 2],
        [1e-140, 3e-140, 0],
        [-1e150, 1e150, 0],
        [0] * 6000 + [1],
    ],
)
@pytest.mark.parametrize("perfect", [False, True])
def test_degenerate_data_draws_finite_charts(y_true, perfect):
    y_pred = y_true if perfect else y_true[::-1]
    for baseline in (None, y_true):
        page = report(
            y_true=y_true,
            y_pred=y_pred,
            baseline=baseline,
            segments={"s": np.arange(len(y_true)) % 2},
        )
        assert not re.search("nan|inf", page.attributes["d"] + page.attributes["style"])


def test_a_merged_report_says_what_it_lacks(http):
    answer = http.post("/v1/merge", json=MERGE.example_request, headers={"Accept": "text/html"})
    assert "summaries do not keep them" in answer.text
    assert http.post("/v1/merge", json=MERGE.example_request, headers={"Accept": "*/*"}).is_json
