"""What a report says, in each of its formats."""

import re
from html.parser import HTMLParser

import numpy as np
import pytest
from markdown_it import MarkdownIt

import sqerr
from sqerr.operations.evaluate import EVALUATE
from sqerr.operations.merge import MERGE

NAMES = {
    "y_true": "sales",
    "y_pred": "ridge",
    "baseline": "forest",
    "sample_weight": "volume",
    "data": "run.csv",
}


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = set(), {}, ""
        self.feed(re.sub("<style>.*?</style>", "", html, flags=re.DOTALL))

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        for name, value in attrs:
            self.attributes[name] = self.attributes.get(name, "") + value

    def handle_data(self, data):
        self.text += data


def rendered(markdown):
    return MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown)


@pytest.fixture(params=["text", "markdown", "html", "notebook"])
def read(request):
    """What a reader sees of a result in one format, with its spacing evened out."""
    formats = {
        "text": str,
        "markdown": lambda result: Page(rendered(result.to_markdown())).text,
        "html": lambda result: Page(result.to_html()).text,
        "notebook": lambda result: Page(result._repr_html_()).text,
    }
    return lambda result: " ".join(formats[request.param](result).replace("−", "-").split())


def assert_in_order(text, *parts):
    assert re.search(".*".join(map(re.escape, parts)), text), text


def with_errors(candidate, baseline=None, **fields):
    """Rows whose target is 0, so that the predictions are the errors."""
    zeros = np.zeros(len(candidate))
    return sqerr.evaluate(
        y_true=zeros, y_pred=candidate, baseline=baseline, independent=True, **fields
    )


def test_it_names_its_subject(read):
    result = with_errors([1, 1.1, 0.9], [2, 2.1, 1.9], sample_weight=[1, 2, 1], names=NAMES)
    text = read(result)
    assert "ridge is better than forest." in text
    assert "ridge against forest, predicting sales in run.csv, weighted by volume" in text
    assert f"paired t-test, for independent rows. {result.method_reason}" in text


def test_the_gate_is_a_sentence(read):
    assert "The model has an RMSE of 2 on 2 rows." in read(with_errors([2, -2]))
    assert "The gate" not in read(with_errors([2, -2]))
    assert "The gate passed." in read(with_errors([2, -2], max_mse=4))
    assert "The gate failed on max_mse." in read(with_errors([2, -2], max_mse=3, max_rmse=2))


def test_the_worst_segment_comes_first(read):
    shop = np.repeat(["mild", "fine", "awful", "bad"], 50)
    noise = np.tile([0.99, 1.01], 100)
    result = with_errors(
        np.repeat([1.1, 0.5, 3, 2], 50) * noise, [1] * 200, segments={"shop": shop}
    )
    parts = ["awful", "+800.1%", "bad", "+300.0%", "mild", "+21.0%", "Other segments", "fine"]
    assert_in_order(read(result), "Worse segments", *parts)


def test_a_segment_has_its_rmse_mae_and_interval_without_a_baseline(read):
    result = with_errors([1, 7] * 10, segments={"shop": ["a"] * 20})
    low, high = np.sqrt(result.segments[0].mse_interval)
    assert f"shop = a 20 5.000 {low:.3f} to {high:.3f} 4.000 " in read(result)


def test_bands_keep_their_order(read):
    price = np.repeat([350, 50, 150], 20)
    errors = np.repeat([2, 1, 3], 20) * np.tile([0.9, 1.1], 30)
    result = with_errors(
        errors, segments={"price": price}, bins={"price": [100, 300]}, worst_rows=0
    )
    assert [round(segment.rmse) for segment in result.segments] == [1, 3, 2]
    assert_in_order(read(result), *(segment.name for segment in result.segments))


def test_a_shortened_list_says_what_it_left_out_and_crowds_out_no_column(read):
    rows = np.arange(600)
    result = with_errors(
        1 + rows / 600, segments={"sku": rows % 300, "rare": rows == 0}, worst_rows=0
    )
    text = read(result)
    assert text.count("rare = ") == 2
    assert f"{300 - text.count('sku = ')} of the 300 segments of sku" in text


def test_the_rows_that_got_worse_come_before_the_worst(read):
    result = with_errors([9, 4], [10, 1], row_id=["won", "lost"], segments={"shop": ["a", "b"]})
    parts = ["Rows that got worse", "lost 1 0 4 1", "shop = b", "Worst rows", "won 0 0 9 10"]
    assert_in_order(read(result), *parts)


def test_the_timeline_lists_the_worst_spans(read):
    days = np.datetime64("2026-03-01") + np.arange(20)
    text = read(with_errors(np.where(np.arange(20) == 11, 7, 1), time=days))
    assert_in_order(text, "Timeline", "2026-03-12 1 7", "15 of the 20 spans")


@pytest.mark.parametrize(
    ("twin", "sentences"),
    [
        (
            2.0,
            ["a is the best of 3 models.", "Every other is ruled out", "Next is b, with +300.0%"],
        ),
        (1.001, ["None of the 3 models is clearly the best.", "told from b at"]),
    ],
)
def test_compare_says_whether_the_winner_is_really_ahead(read, random, twin, sentences):
    noise = random.normal(size=400)
    models = {"c": noise * 5, "b": random.permutation(noise) * twin, "a": noise}
    result = sqerr.compare(y_true=np.zeros(400), models=models, baseline=noise * 3)
    assert_in_order(read(result), *sentences, "a is better than the baseline.", "Ranking")


def test_long_labels_do_not_read_alike(read):
    labels = [f"{'a' * 90}-{middle}-{'z' * 90}" for middle in ("north", "south")]
    text = read(with_errors([1, 2], segments={"path": labels}, worst_rows=0))
    assert "-north-" in text
    assert "-south-" in text


LABELS = [
    '<script>alert("x")</script>',
    "[a](http://example.com) www.example.com",
    "@team #12 :smile: $x^2$",
    "**b** _i_ ~~s~~ &amp;",
    "a|b \\| `c` ``",
    "東京 القاهرة",
]


@pytest.fixture
def marked_up():
    names = dict(zip(NAMES, LABELS, strict=False)) | {"row_id": "<i>|"}
    rows = {"row_id": np.repeat(LABELS, 3), "segments": {"<img>": np.repeat(LABELS, 3)}}
    return with_errors([3, 3.1, 3.2] * 6, [1] * 18, names=names, no_worse_segments=True, **rows)


def test_labels_stay_text(read, marked_up):
    text = read(marked_up)
    assert all(word in text for word in " ".join(["<img>", *LABELS]).split())
    assert f"{LABELS[1]} is worse than {LABELS[2]}." in text


def test_markdown_gives_github_nothing_to_link(marked_up):
    html = rendered(marked_up.to_markdown())
    assert not Page(html).tags & {"a", "em", "s", "img", "script", "i"}
    outside_code = Page(re.sub("<code>.*?</code>", "", html)).text
    assert not re.search(r"[@#$|]|www|http|:smile", outside_code)


@pytest.mark.parametrize("name", ["-", "1.", "#", "=", "+", ">", "1)"])
def test_a_name_opens_no_list_or_heading(name):
    result = sqerr.compare(y_true=[0, 0], models={name: [1, 1], "b": [2, 3]}, names={"data": name})
    html = rendered(result.to_markdown())
    assert f"{name} has the lowest" in Page(html).text
    assert not Page(html).tags & {"ul", "ol", "h1"}


@pytest.mark.parametrize(
    "label", ["w" * 250, "東" * 250, "e\u0301\u0323" * 80, "\x1b[2J\n\u202e" * 40]
)
def test_terminal_lines_are_short_and_hold_no_control_character(label):
    labels = [f"{label}{at % 3}" for at in range(9)]
    names = dict.fromkeys([*NAMES, "row_id"], label)
    errors = -1.23456789e70 * np.arange(1, 10)
    rows = {"segments": {label: labels, "b": labels}, "names": names}
    results = [
        with_errors(errors, errors / 1e60, row_id=labels, no_worse_segments=True, **rows),
        sqerr.compare(y_true=errors, models={labels[0]: -errors, labels[1]: errors / 2}, **rows),
        sqerr.best_constant(y_true=errors, group=labels),
    ]
    for line in "\n".join(map(str, results)).split("\n"):
        assert len(line) < 130
        assert line.isprintable()


def test_a_terminal_names_a_column_once_if_its_segments_would_wrap():
    column = "the_region_of_the_shop"
    result = with_errors(
        [1, 2, 3, 1.5] * 5, [2, 1, 3.3, 2.5] * 5, segments={column: ["north-north-east"] * 20}
    )
    lines = [line.split()[:2] for line in str(result).splitlines()]
    assert lines[lines.index([column]) + 1] == ["north-north-east", "20"]


def test_plain_text_is_ascii():
    assert str(sqerr.evaluate(**EVALUATE.example)).isascii()


def test_sizes_are_bounded(random):
    y = random.normal(size=20_000)
    labels = np.char.add('"|`' * 70, np.arange(2000).astype(str))[np.arange(len(y)) % 2000]
    result = sqerr.evaluate(
        y_true=y,
        y_pred=y + np.where(np.arange(len(y)) % 2, 30, 0.1),
        baseline=y + 1,
        segments={f"{'&|' * 100}{at}": labels for at in range(4)},
        row_id=labels,
        worst_rows=1000,
        no_worse_segments=True,
    )
    assert len(result.to_html().encode()) < 1_000_000
    assert len(result.to_markdown()) < 65_536


def test_the_page_loads_nothing_and_links_a_failed_rule_to_its_section():
    html = with_errors(
        [3, 3.1] * 5, [1] * 10, segments={"s": ["a"] * 10}, no_worse_segments=True
    ).to_html()
    assert not re.search(r'src=|href="[^#]|url\(|@import|<script', html)
    assert re.search('<header.*href="#worse-segments".*</header>.*id="worse-segments"', html, re.S)


def test_large_changes_are_drawn_apart_and_no_interval_passes_minus_100():
    errors = np.repeat([1.1, 1.1, 1.1, 2.74, 3.34], 40) * np.tile([0.99, 1.01], 100)
    html = with_errors(errors, [1] * 200, segments={"s": np.arange(200) // 40}).to_html()
    far, near, *_ = map(float, re.findall(r'<circle cx="([\d.]+)%', html))
    zero = float(re.findall(r'class="guide" x1="([\d.]+)%', html)[0])
    assert (far - zero) / (near - zero) == pytest.approx(1016 / 651, rel=0.01)
    assert "interval unbounded" in str(with_errors([0, 0, 0], [1, 1, 9]))


def test_charts_say_what_they_are_drawn_from(random):
    errors = random.normal(size=12_000)
    assert "sample of 5,000 of the 12,000 rows" in with_errors(errors).to_html()
    assert "sample of" not in with_errors(errors[:50]).to_html()
    assert "Per cent of the weight" in with_errors([1, 2], sample_weight=[1, 2]).to_html()
    assert "Charts" not in sqerr.merge(**MERGE.example_request).to_html()


@pytest.mark.parametrize(
    "y_true",
    [
        [0],
        [5, 5, 5],
        [1e15, 1e15 + 1, 1e15 + 2],
        [1e-70, 3e-70, 0],
        [-1e70, 1e70, 0],
        [0] * 600 + [1],
    ],
)
@pytest.mark.parametrize("perfect", [False, True])
def test_degenerate_data_draws_finite_charts(y_true, perfect):
    gaps = [*y_true[:-1], None] if len(y_true) > 1 else None
    for baseline in (None, y_true, gaps):
        result = sqerr.evaluate(
            y_true=y_true,
            y_pred=y_true if perfect else y_true[::-1],
            baseline=baseline,
            segments={"s": np.arange(len(y_true)) % 2},
            time=y_true,
            missing="drop",
        )
        page = Page(result.to_html())
        drawn = "".join(page.attributes.get(name, "") for name in ("d", "style", "x1", "x2", "cx"))
        assert not re.search("nan|inf", drawn)


@pytest.mark.parametrize(
    ("step", "label"),
    [("ms", "+0.04"), ("m", "00:15"), ("h", "03-03 00:00"), ("D", "2026-04-09"), ("W", "2027-03")],
)
def test_the_timeline_has_round_times_on_its_axis(step, label):
    times = np.datetime64("2026-03-01T00:00:00.000") + np.arange(100) * np.timedelta64(1, step)
    assert f">{label}</span>" in with_errors(np.ones(100), time=times).to_html()


def test_failed_rules_come_first(read):
    text = read(with_errors([2, -2], max_mse=9, max_rmse=1))
    assert_in_order(text, "The gate failed on max_rmse.", "max_rmse", "max_mse")


def test_without_a_baseline_no_test_is_named(read):
    text = read(with_errors([2, -2], sample_weight=[1, 3]))
    assert "The intervals are for independent rows." in text
    assert "t-test" not in text
    assert "Evaluation of the model, with weights" in text


def test_a_row_does_not_repeat_its_labels_as_a_cross(read):
    segments = {"region": ["north", "south"], "plan": ["free", "paid"]}
    text = read(with_errors([1, 2], segments=segments, cross=[["region", "plan"]]))
    rows = text.rpartition("Worst rows")[2]
    assert "region = south; plan = paid" in rows
    assert "×" not in rows


def test_the_timeline_breaks_at_a_gap():
    def pieces(days):
        html = with_errors(np.ones(len(days)), time=np.datetime64("2026-01-01") + days).to_html()
        return re.findall('class="dotted main" d="(.*?)"', html)[0].count("M")

    assert pieces(np.arange(900)) == 1
    assert pieces(np.r_[0:400, 500:900]) == 2


def test_only_a_verdict_of_better_is_green(random):
    a, b, baseline = random.normal(size=(3, 50))
    result = sqerr.compare(y_true=np.zeros(50), models={"a": a, "b": b}, baseline=baseline)
    assert {model.comparison.verdict for model in result.models} == {"inconclusive"}
    assert 'class="good' not in result.to_html()


def test_an_interval_without_a_bound_has_an_open_end():
    result = with_errors([1, 2, 3, 1], [0.1, 0.1, 0.1, 9], segments={"s": ["a"] * 4})
    assert result.segments[0].comparison.relative_interval[1] is None
    html = result.to_html()
    assert 'class="open"' in html
    assert 5 < float(re.findall(r'<circle cx="([\d.]+)%', html)[0]) + 5 < 100


def test_a_column_has_one_format():
    result = with_errors([0.012, 3, 4000], segments={"s": ["a", "b", "c"]})
    rmses = re.findall(r"s = \w +1 +(\S+)", str(result))
    assert rmses == ["4,000.0000", "3.0000", "0.0120"]


def test_a_right_to_left_name_does_not_reverse_its_band():
    result = with_errors([1, 2], segments={"السعر": [1, 9]}, bins={"السعر": [5]})
    for report in (result.to_html(), result.to_markdown()):
        assert "السعر\N{LEFT-TO-RIGHT MARK} = 5 and over" in report


def test_a_title_keeps_each_of_several_long_paths():
    folder = "/mnt/warehouse/forecasts/" + "nightly/" * 9
    files = f"{folder}january.csv, {folder}february.csv, {folder}march.csv and 9 more"
    title = " ".join(str(with_errors([1, 2], names={"data": files})).split())
    assert re.search(r"january.csv, /mnt\S+february.csv, /mnt\S+march.csv and 9 more", title)
