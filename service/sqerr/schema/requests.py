"""The base of every request."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any, ClassVar, Literal, Self, cast, get_args

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from sqerr.core.arrays import Bools, Floats
from sqerr.errors import Fault, SqerrError, pointer_to, problem, problems, unknown_field
from sqerr.schema.fields import Data, Vector
from sqerr.schema.labels import Labels
from sqerr.schema.numbers import refuse_infinite

Missing = Literal["refuse", "drop"]


class Request(BaseModel):
    model_config = ConfigDict(
        extra="forbid", strict=True, allow_inf_nan=False, frozen=True, defer_build=True
    )

    # Fields of a sister operation that this one cannot take, each with the reason.
    declined: ClassVar[dict[str, str]] = {}

    @classmethod
    def unknown(cls, name: str, known: Sequence[str] = ()) -> SqerrError:
        if name in cls.declined:
            return problem("conflicting-fields", cls.declined[name], f"/{name}")
        return unknown_field(name, known or list(cls.model_fields))

    @classmethod
    def parse(cls, fields: Mapping[str, Any]) -> Self:
        try:
            return cast(Self, cls.__pydantic_validator__.validate_python(fields))
        except ValidationError as error:
            raise _raised_by_a_check(error) or cls._explain(error) from None

    @classmethod
    @cache
    def data_fields(cls) -> dict[str, Data]:
        """The fields that hold arrays. All others are options."""
        found = {}
        for name, field in cls.model_fields.items():
            optional = (getattr(part, "__metadata__", ()) for part in get_args(field.annotation))
            for marker in [*field.metadata, *(item for items in optional for item in items)]:
                if isinstance(marker, Data):
                    found[name] = marker
        return found

    def row_fields(self) -> Iterator[tuple[str, Floats | Labels]]:
        """The pointer and the array of each given field that has a row for each observation."""
        for name, data in self.data_fields().items():
            value = getattr(self, name)
            if value is None or not data.by_row:
                continue
            if isinstance(value, dict):
                yield from ((pointer_to(name, key), labels) for key, labels in value.items())
            elif isinstance(value, Labels) or value.ndim:
                yield f"/{name}", value

    def sliced(self, rows: slice) -> Self:
        """The same request for some of its rows."""

        def cut(value: Any) -> Any:
            return (
                {k: v[rows] for k, v in value.items()} if isinstance(value, dict) else value[rows]
            )

        given = {name: getattr(self, name) for name in self.data_fields()}
        data = {name: cut(value) for name, value in given.items() if value is not None}
        return self.parse({name: getattr(self, name) for name in self.model_fields_set} | data)

    def check_service_limits(self) -> None:
        """Refuse what would take a shared worker too much memory or time."""

    @property
    def gaps(self) -> dict[str, Bools]:
        """Where numbers are missing, for each field that has any."""
        found: dict[str, Bools] = vars(self)["_gaps"]
        return found

    @model_validator(mode="after")
    def _check_rows(self) -> Self:
        found, first, rows = {}, "", 0
        for pointer, array in self.row_fields():
            if not first:
                first, rows = pointer, len(array)
            elif len(array) != rows:
                detail = (
                    f"has {len(array):,} rows, but {first[1:]} has {rows:,}. "
                    "Send one row for each observation in every field."
                )
                raise problem("shape-mismatch", detail, pointer)
            if isinstance(array, Labels) or not rows:
                continue
            if not (is_finite := np.isfinite(array)).flat[is_finite.argmin()]:
                refuse_infinite(array, pointer)
                found[pointer] = ~is_finite
        # Not a private attribute: setting those up costs more than checking a small request.
        vars(self)["_gaps"] = found
        return self

    @classmethod
    def _explain(cls, error: ValidationError) -> SqerrError:
        faults = []
        for item in error.errors(include_url=False, include_input=False):
            if item["type"] == "extra_forbidden" and len(item["loc"]) == 1:
                return cls.unknown(str(item["loc"][0]))
            detail = item["msg"].replace("Input should", "should", 1)
            if item["type"] == "missing":
                detail = "this field is required. Add it"
            faults.append(Fault(pointer_to(*item["loc"]), f"{detail}."))
        return problems("invalid-value", faults)


def _raised_by_a_check(error: ValidationError) -> SqerrError | None:
    """pydantic wraps every ValueError, and so also an InvalidInputError."""
    causes = (item.get("ctx", {}).get("error") for item in error.errors(include_input=False))
    return next((cause for cause in causes if isinstance(cause, SqerrError)), None)


def weights_field(note: str = "") -> Any:
    description = f"Not negative, and not all zero. A row of weight 0 counts for nothing. {note}"
    return Field(None, description=description.strip())


def missing_field() -> Any:
    description = "What a missing value does: `refuse` the request, or `drop` its row and count it."
    return Field("refuse", description=description)


class RowsRequest(Request):
    """The request of an operation on rows, which a table can hold."""

    names: dict[str, str] | None = Field(
        None, description="What to call each field in text and reports. Columns fill it in."
    )
    na_values: list[float] | None = Field(
        None,
        description="Further numbers that mean missing, such as -999. An empty list says that "
        "such codes are real values.",
    )


class PredictionsRequest(RowsRequest):
    """One observed and one predicted value for each row."""

    y_true: Vector = Field(description="The observed values.")
    y_pred: Vector = Field(description="The predictions.")
    sample_weight: Vector | None = weights_field()
    missing: Missing = missing_field()


def as_matrix(array: Floats) -> Floats:
    return array[:, np.newaxis] if array.ndim == 1 else array


def check_same_columns(y_true: Floats, y_pred: Floats) -> None:
    if y_true.shape != y_pred.shape and as_matrix(y_true).shape != as_matrix(y_pred).shape:
        raise unlike_shapes(y_true, y_pred)


def unlike_shapes(y_true: Floats, y_pred: Floats) -> SqerrError:
    detail = f"has shape {y_pred.shape}, but y_true has {y_true.shape}. Nothing is broadcast."
    return problem("shape-mismatch", detail, "/y_pred")
