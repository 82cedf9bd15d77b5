"""The scores of one model, as answers give them."""

from pydantic import Field

from sqerr.schema.results import Note, Record, note


class Scores(Record):
    mse: float = Field(description="The mean of e².")
    rmse: float = Field(description="The root of `mse`.")
    sse: float = Field(description="The weighted sum of e².")
    mae: float = Field(description="The mean of |e|.")
    max_error: float = Field(description="The largest |e|.")
    mean_error: float = Field(description="The mean of e. Positive where predictions are too low.")
    r2: float | None = Field(description="1 − mse / variance of `y_true`.")
    psnr: float | None = Field(None, description="In decibels. Only with `data_range`.")


def constant_target(field: str) -> Note:
    return note("constant-target", field, "R² is undefined where the target does not vary.")
