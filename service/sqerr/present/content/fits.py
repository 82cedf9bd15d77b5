"""The reports of ols and robust-fit."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from sqerr.errors import enumerated
from sqerr.evaluation import wording
from sqerr.linear.robust.outliers import OUTLIER_SCALES
from sqerr.numerics.arrays import Bools, Floats
from sqerr.operations.fitted import FitSample, Term
from sqerr.operations.ols import OlsResult
from sqerr.operations.robust_fit import CONFIDENCE, RobustFitResult
from sqerr.present.axes import Axis
from sqerr.present.content import fields, numbers, sentences
from sqerr.present.content.changes import interval_column
from sqerr.present.formats import apart
from sqerr.present.labels import shortened, shortened_apart
from sqerr.present.outline import (
    Chart,
    Plot,
    Range,
    Report,
    Room,
    Row,
    Section,
    Series,
    TextColumn,
    TextTable,
)

_MOST_NAMED = 4
_FARTHEST_DRAWN = 4  # times the range of the other rows, beyond which a far row would flatten them
_ROWS_TO_A_FAR_ONE = 370  # under normal noise
_ERRORS = {
    "classical": "for independent rows with one spread",
    "hc3": "for independent rows, whose spread may differ",
    "cluster": "for independent clusters",
}


def report_of(result: OlsResult | RobustFitResult, room: Room) -> Report:
    """Return the report, which says how well a fit does, or how many rows lie far from it."""
    if isinstance(result, OlsResult):
        opening, (verdict, evidence) = "Least squares", _on_least_squares(result)
        main = {"r2": "R²", "rmse": "RMSE", "residual_sd": "Residual SD"}
    else:
        opening, (verdict, evidence) = f"Robust fit ({result.method})", _on_outliers(result)
        main = {"scale": "Scale of the residuals"}
    sections = [*_pictures(result), *_coefficients(result, room), *_farthest(result, room)]
    if isinstance(result, OlsResult):
        sections.append(fields.other_figures(result, ["n", "dropped", "terms", *main], room))
    figures = [sentences.figure(result, field, title) for field, title in main.items()]
    return Report(
        title=sentences.title(result, opening),
        verdict=verdict,
        evidence=evidence,
        findings=_next_step(result) if isinstance(result, RobustFitResult) else (),
        notes=sentences.notes(result),
        figures=[sentences.rows_figure(result), *figures],
        sections=sections,
    )


def _on_least_squares(result: OlsResult) -> tuple[str, str]:
    target = sentences.name_of(result, "y") or "y"
    if result.r2 is None:
        return f"There is nothing to explain, as {target} is constant.", ""
    share = "over 99.9%" if 0.999 < result.r2 < 1 else numbers.share(result.r2)
    verdict = f"The fit explains {share} of the variance of {target}."
    if result.r2 < 0:
        verdict = f"The fit explains none of the variance of {target}."
    slopes = result.terms[len(result.terms) - len(result.coefficients) :]
    if all(term.p_value is None for term in slopes):
        return verdict, ""
    clear = [term for term in slopes if term.p_value is not None and _leaves_out(term, 0.0)]
    level = wording.level(result.confidence)
    if not clear:
        return verdict, f"At {level} confidence, no feature's coefficient can be told from 0."
    return verdict, f"The {level} interval leaves out 0 for {_named(clear)}."


def _on_outliers(result: RobustFitResult) -> tuple[str, str]:
    count = len(result.outliers)
    rows = numbers.counted(result.n, "row")
    verdict = f"{count:,} of the {rows} {'lies' if count == 1 else 'lie'} far from the robust fit."
    if not count:
        verdict = "No row lies far from the robust fit."
    elif result.scale and (expected := result.n // _ROWS_TO_A_FAR_ONE):
        verdict += f" Normal noise alone would put about {expected:,} there."
    if not any(term.interval for term in result.terms):
        return verdict, ""
    if not (moved := _moved(result)):
        return verdict, "Least squares gives about the same coefficients."
    return verdict, f"Least squares falls outside the robust interval for {_named(moved)}."


def _moved(result: RobustFitResult) -> list[Term]:
    plain = [result.ols.intercept, *result.ols.coefficients]
    return [t for t, other in zip(result.terms, plain, strict=True) if _leaves_out(t, other)]


def _next_step(result: RobustFitResult) -> list[str]:
    expected = result.n / _ROWS_TO_A_FAR_ONE if result.scale else 0
    is_like_noise = len(result.outliers) <= expected + 3 * expected**0.5
    if result.outliers and (_moved(result) or not is_like_noise):
        return [
            "Look the far rows up, and correct any that are mistakes. If they are real, fit "
            "robustly or add the feature that sets them apart, but still score on all rows."
        ]
    # Without intervals, nothing says whether least squares agrees.
    agrees = any(term.interval for term in result.terms) and not _moved(result)
    return ["So ols will do."] if agrees else []


def _leaves_out(term: Term, value: float) -> bool:
    return term.interval is not None and not term.interval[0] <= value <= term.interval[1]


def _named(terms: Sequence[Term]) -> str:
    return enumerated([shortened(term.name, sentences.NAME_LIMIT) for term in terms], _MOST_NAMED)


def _coefficients(result: OlsResult | RobustFitResult, room: Room) -> list[Section]:
    terms = result.terms[: fields.MOST_TERMS]
    plain: Sequence[float | None] = [None] * len(terms)
    if isinstance(result, OlsResult):
        confidence = result.confidence
        lead = f"The standard errors are {_ERRORS[result.covariance]}."
    else:
        confidence, plain = CONFIDENCE, [result.ols.intercept, *result.ols.coefficients]
        lead = "There are intervals only for mm and huber, and where the scale is not 0."
        if any(term.interval for term in terms):
            lead = "The standard errors are approximate, and for independent rows."
    columns = [
        TextColumn("Term", "label"),
        TextColumn("Coefficient"),
        interval_column(confidence),
        TextColumn("Standard error"),
        TextColumn("Test of 0", "aside"),
        TextColumn("Least squares"),
    ]
    names = shortened_apart((term.name for term in terms), room.label)
    rows = []
    for term, other in zip(terms, plain, strict=False):
        cells = term.coefficient, term.interval, term.standard_error, numbers.p_text(term.p_value)
        rows.append(Row([names[term.name], *cells, other], range=_in_standard_errors(term)))
    hidden = len(result.terms) - len(terms)
    left_out = f"Left out: the next {numbers.counted(hidden, 'term')}." if hidden else ""
    table = TextTable(columns, rows, Plot("Interval, in standard errors from 0", 0.0), left_out)
    return [Section("Coefficients", lead, table.without_empty_columns())] if terms else []


def _in_standard_errors(term: Term) -> Range | None:
    """Terms have unlike units, so only this scale serves them all."""
    if term.interval is None or not term.standard_error:
        return None
    low, high = (end / term.standard_error for end in term.interval)
    return Range(term.coefficient / term.standard_error, low, high)


def _are_far(result: OlsResult | RobustFitResult, sample: FitSample) -> Bools:
    if isinstance(result, RobustFitResult):
        assert sample.is_outlier is not None
        return sample.is_outlier
    return sample.distances > OUTLIER_SCALES * (result.residual_sd or np.inf)


def _farthest(result: OlsResult | RobustFitResult, room: Room) -> list[Section]:
    sample = result.sample
    if sample is None:
        return []
    columns = [
        TextColumn("File", "label"),
        TextColumn("Row", "word"),
        TextColumn("Observed"),
        TextColumn("Fitted"),
        TextColumn("Residual"),
    ]
    is_far = _are_far(result, sample)
    shown = np.flatnonzero(is_far[: len(sample.origins)])[: room.rows]
    if not len(shown):
        return []
    y, fitted = sample.y[shown], sample.fitted[shown]
    origins = [sample.origins[at] for at in shown]
    files = shortened_apart((each.source for each in origins if each.source), room.label)
    places = [files.get(each.source) for each in origins], [str(each.row) for each in origins]
    cells = *places, *apart(y.tolist(), fitted.tolist()), (y - fitted).tolist()
    rows = [Row(each) for each in zip(*cells, strict=True)]
    scale = "residual SDs" if isinstance(result, OlsResult) else "scales"
    lead = (
        f"The farthest of those more than {OUTLIER_SCALES:g} {scale} from the fit. Normal noise "
        f"alone puts 1 row in {_ROWS_TO_A_FAR_ONE} that far. Rows count from 0."
    )
    left_out = ""
    if isinstance(result, RobustFitResult) and (hidden := len(result.outliers) - len(shown)):
        left_out = (
            f"Left out: {numbers.counted(hidden, 'nearer row')}. The answer's outliers has all."
        )
    elif hidden := int(is_far.sum()) - len(shown):
        least = "at least " * (len(sample.rows) < result.n)
        left_out = f"Left out: {least}{numbers.counted(hidden, 'nearer row')}."
    table = TextTable(columns, rows, left_out=left_out)
    return [Section("Far rows", lead, table.without_empty_columns())]


def _pictures(result: OlsResult | RobustFitResult) -> list[Section]:
    sample = result.sample
    if sample is None:
        return []  # JSON keeps no single rows
    lead = sentences.on_sample(len(sample.rows), result.n)
    lead += " The farthest rows are always drawn." * bool(lead)
    return [Section("Charts", lead, charts=partial(_charts, result, sample))]


def _axis_of(values: Floats, is_far: Bools) -> Axis:
    """Return the axis of the values, less those of far rows that would flatten the others."""
    near = values[~is_far]
    if not (len(near) and (reach := _FARTHEST_DRAWN * np.ptp(near))):
        return Axis.spanning(values)
    return Axis.spanning(values[(near.min() - reach <= values) & (values <= near.max() + reach)])


def _charts(result: OlsResult | RobustFitResult, sample: FitSample) -> list[Chart]:
    is_far = _are_far(result, sample)
    target = sentences.name_of(result, "y") or "y"

    def scatter(title: str, caption: str, titles: tuple[str, str], x: Floats, y: Floats) -> Chart:
        across, up = _axis_of(x, is_far), _axis_of(y, is_far)
        dots = [Series("dots", x[~is_far], y[~is_far])]
        if is_far.any():
            far = x[is_far].clip(*across.ends), y[is_far].clip(*up.ends)
            dots.append(Series("dots", *far, "far", "Far from the fit"))
            if beyond := np.count_nonzero((far[0] != x[is_far]) | (far[1] != y[is_far])):
                caption += f" Rows beyond the axes, drawn at the edge: {beyond:,}."
        return Chart(title, caption.strip(), *titles, across, up, dots, "wide")

    residuals = scatter(
        "Residuals against fitted values",
        "A curve suggests a missing term, and a funnel an uneven spread.",
        (f"Fitted {target}", "Observed − fitted"),
        sample.fitted,
        sample.y - sample.fitted,
    )
    zero = Series("line", residuals.x.ends, [0, 0], "guide")
    residuals = residuals._replace(series=[*residuals.series, zero])
    if sample.x is None or sample.curve is None:
        return [residuals]

    feature = shortened(result.terms[-len(result.coefficients)].name, sentences.NAME_LIMIT)
    data = scatter("The data and the fit", "", (feature, target), sample.x, sample.y)
    grid, curve = sample.curve
    lines = [Series("line", grid, curve, "other", "Least squares")]
    if isinstance(result, RobustFitResult):
        plain = result.ols.intercept + result.ols.coefficients[0] * grid
        lines = [lines[0]._replace(y=plain), Series("line", grid, curve, "chosen", "Robust fit")]
    return [data._replace(series=[*data.series, *lines]), residuals]
