"""The report of bias-variance."""

from itertools import accumulate

from sqerr.operations.bias_variance import BiasVarianceResult
from sqerr.present.content import numbers, sentences
from sqerr.present.outline import Plot, Range, Report, Room, Row, Section, TextColumn, TextTable

_ADVICE = {
    "Bias²": "Work on the bias: try a more flexible model, or better features.",
    "Variance": "Work on the variance: regularize, train on more rows, or average the models.",
    "Noise": "No model can remove it.",
    "Bias² with noise": "Only f_true can tell the bias, which a model can lower, from the noise.",
}


def report_of(result: BiasVarianceResult, room: Room) -> Report:
    """Return the report, which names the largest part of the MSE."""
    parts = {"Bias² with noise": result.bias_squared, "Variance": result.variance}
    if result.noise is not None:
        parts = {"Bias²": result.bias_squared, "Variance": result.variance, "Noise": result.noise}
    largest = max(parts, key=parts.__getitem__)
    verdict, advice = "Every model predicts every row exactly.", ""
    if result.mse:
        share = numbers.share(parts[largest] / result.mse)
        verdict, advice = f"{largest} is the largest part of the MSE, at {share}.", _ADVICE[largest]
        if largest == "Noise" and (result.bias_squared or result.variance):
            advice += " " + _ADVICE[max("Bias²", "Variance", key=parts.__getitem__)]
    if result.cross_term is not None:
        parts["Cross term"] = result.cross_term
    return Report(
        title=sentences.title(result, "Bias and variance"),
        verdict=verdict,
        evidence=advice,
        notes=sentences.notes(result),
        figures=[
            sentences.rows_figure(result),
            sentences.figure(result, "mse", "MSE"),
            sentences.figure(result, "ensemble_mse", "MSE of the models' mean"),
        ],
        sections=[_parts(parts, result.mse)],
    )


def _parts(parts: dict[str, float], mse: float) -> Section:
    rows = [
        Row(
            [name, value, numbers.share(value / mse if mse else None)],
            range=Range(end - value, min(end - value, end), max(end - value, end), must_fit=True),
        )
        for (name, value), end in zip(parts.items(), accumulate(parts.values()), strict=True)
    ]
    columns = [TextColumn("Part", "word"), TextColumn("Size"), TextColumn("Share of MSE")]
    lead = "The parts add up to the MSE."
    if "Cross term" in parts:
        lead += " The cross term is chance, and tends to 0 as the rows grow."
    plot = Plot("Running sum (dashed: the MSE)", mse, has_bars=True)
    return Section("Parts of the MSE", lead, TextTable(columns, rows, plot))
