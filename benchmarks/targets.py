"""The paths that have a bound on their CPU time, as a multiple of a tuned peer's."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl
import statsmodels.api as sm

from benchmarks.cases import Case, assert_agree, table, variants
from benchmarks.measure import Work, cpu_ratio, duration, header, one_thread, row
from benchmarks.surfaces import as_command, in_python, services
from sqerr import Client

MILLION = 10**6
client = Client()


def report(work, peer, bound, found):
    verdict = "" if found.ratio <= bound else ", **missed**"
    times = duration(found.ours), duration(found.theirs)
    row(work, peer, *times, f"{found.ratio:.2f}", f"{bound}{verdict}")


def kernels():
    weights = {"sample_weight": "weight"}
    report("Weighted `score`", "NumPy", 2, in_python(Case.plain("score", MILLION, **weights)))
    for operation in ("bias-variance", "gaussian-nll"):
        case = Case.plain(operation, MILLION)
        report(f"`{operation}`", "NumPy", 2, in_python(case))
        case = Case.plain(operation, MILLION, **weights)
        report(f"Weighted `{operation}`", "NumPy", 2, in_python(case))
    case = Case.plain("validation-curve", 10**5)
    report("`validation-curve`, 100,000 rows", "One QR in NumPy", 5, in_python(case))
    case = Case.plain("summarize", MILLION, **weights, segments=["of_5", "of_20", "of_40"])
    report(
        "Weighted `summarize`, three segment columns", "NumPy's `bincount`", 4.5, in_python(case)
    )
    case = Case.plain("summarize", MILLION, cluster="customer")
    report("`summarize`, 100,000 clusters", "NumPy", 10, in_python(case))
    report("`ols`, 10,000 × 4", "statsmodels", 1, against_statsmodels())
    report("`evaluate`, 100 rows", "NumPy and SciPy", 6, in_python(Case.plain("evaluate", 100)))


def against_statsmodels():
    fields = Case.plain("ols", 10_000).arrays()

    def peer():
        fit = sm.OLS(fields["y"], sm.add_constant(fields["x"])).fit()
        return fit.bse[1:], fit.pvalues, fit.rsquared

    assert_agree(client.ols(**fields).standard_errors, peer()[0], 1e-9)
    return cpu_ratio(Work(partial(client.ols, **fields)), Work(peer))


def untidy_files():
    source = table(MILLION)
    amounts = {"y_true": (source["y"] * 100).round(2), "y_pred": (source["new"] * 100).round(2)}
    clean = pl.DataFrame(amounts | {"note": ["as planned"] * MILLION})
    now_and_then = pl.int_range(pl.len()) % 1000 == 500
    breaks = pl.when(now_and_then).then(pl.lit("as\nplanned")).otherwise("note").alias("note")
    marked = {name: [f"{value:,.2f}" for value in amounts[name].tolist()] for name in amounts}
    lines = clean.write_csv().splitlines(keepends=True)
    lines[500::1000] = [f"{line},,\n" for line in lines[500::1000]]
    texts = [
        ("empty rows", 2.5, "".join(lines)),
        ("line breaks in cells", 2.5, clean.with_columns(breaks).write_csv()),
        ("thousands marks", 4, clean.with_columns(pl.DataFrame(marked)).write_csv()),
    ]
    with TemporaryDirectory() as folder:
        clean_path, path = Path(folder, "clean.csv"), Path(folder, "untidy.csv")
        clean.write_csv(clean_path)
        for fault, bound, text in texts:
            path.write_text(text)
            assert client.score(path).mse == client.score(clean_path).mse
            works = (Work(partial(client.score, file)) for file in (path, clean_path))
            report(f"CSV with {fault}", "sqerr on the clean file", bound, cpu_ratio(*works))


def over_http():
    cases = variants("score", MILLION)
    with services() as running:
        running.measure(cases["gaps"], rounds=1)  # checks its answer
        works = (running.ours("score", cases[name].requests()[0]) for name in ("gaps", "plain"))
        report("JSON with 1% nulls", "sqerr without them", 1.5, cpu_ratio(*works))
        peer = "FastAPI with msgspec and NumPy"
        report("`score` over HTTP, JSON", peer, 0.78, running.measure(cases["plain"]))
        small = running.measure(replace(cases["plain"], rows=100))
        report("The same, 100 rows", "The same, which logs nothing", 1.7, small)


def main():
    header("Work, on a million rows unless stated", "Peer", "sqerr", "Peer's", "Ratio", "At most")
    with one_thread():
        kernels()
        untidy_files()
        over_http()
        whole = as_command(Case.plain("evaluate", MILLION))
        report("`sqerr evaluate` on a CSV, whole process", "A polars script", 1.3, whole)
