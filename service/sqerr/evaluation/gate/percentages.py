"""A relative change as a limit: "2%", or the fraction 0.02."""

from decimal import Decimal, InvalidOperation
from typing import Annotated

from pydantic import AfterValidator, ValidationInfo, WithJsonSchema

from sqerr.errors import problem, quoted


def fraction_of(limit: float | str) -> float:
    """Return the limit as a fraction."""
    if not isinstance(limit, str):
        return limit
    text = limit.strip()
    return float(Decimal(text[:-1]) / 100 if text.endswith("%") else Decimal(text))


def _checked(limit: float | str, info: ValidationInfo) -> float | str:
    """The limit stays as it was written, so that "200%" is still allowed when it is passed on."""
    pointer = f"/{info.field_name}"
    try:
        fraction = fraction_of(limit)
    except (InvalidOperation, ArithmeticError, ValueError):
        fraction = float("nan")
    if not -1 <= fraction < float("inf"):
        detail = f"{quoted(str(limit))} is no change of a loss. Write it as 2%, from -100% up."
        raise problem("invalid-value", detail, pointer)
    if fraction >= 1 and "%" not in str(limit):
        detail = (
            f"{fraction:g} is ambiguous. Write {fraction:g}% or, to allow {1 + fraction:g} times "
            f"the loss, {100 * fraction:g}%."
        )
        raise problem("invalid-value", detail, pointer)
    return limit


_SCHEMA = {
    "anyOf": [
        {"type": "number", "minimum": -1, "exclusiveMaximum": 1},
        {"type": "string", "pattern": r"^(-[0-9]{1,2}|[0-9]{1,9})(\.[0-9]+)?%$"},
    ]
}
Percentage = Annotated[float | str, AfterValidator(_checked), WithJsonSchema(_SCHEMA)]
