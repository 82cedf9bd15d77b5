"""The base of every request."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Annotated, Any, ClassVar, Literal, Self, cast, get_args

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from sqerr.errors import Fault, SqerrError, field_of, pointer_to, problem, problems, unknown_field
from sqerr.numerics.arrays import Floats
from sqerr.schema.fields import INTERNAL, Data, Prediction, Role, Target, WeightColumn
from sqerr.schema.missing_codes import holds_codes
from sqerr.schema.missing_words import NO_CODES, checked_entry, codes_in
from sqerr.schema.numbers import refuse_where
from sqerr.schema.survey import NonNumeric, Survey

Missing = Literal["refuse", "drop"]
RowValues = Floats | NonNumeric


class Request(BaseModel):
    """A request holds an operation's data and options, strictly typed and frozen."""

    model_config = ConfigDict(
        extra="forbid", strict=True, allow_inf_nan=False, frozen=True, defer_build=True
    )

    # Fields of a sister operation that this one cannot take, each with the reason.
    declined: ClassVar[dict[str, str]] = {}

    @classmethod
    def unknown(cls, name: str, known: Sequence[str] = ()) -> SqerrError:
        """Return the error for a field that this request does not have."""
        if name in cls.declined:
            return problem("conflicting-fields", cls.declined[name], f"/{name}")
        shown = [each for each in known or cls.model_fields if not cls.is_internal(each)]
        return unknown_field(name, shown)

    @classmethod
    def is_internal(cls, name: str) -> bool:
        """Return whether this is a field that no person is shown."""
        return name in cls.model_fields and INTERNAL in cls.model_fields[name].metadata

    @classmethod
    def parse(cls, fields: Mapping[str, Any]) -> Self:
        """Return the request with these fields, or raise an error that points to the fault."""
        try:
            return cast(Self, cls.__pydantic_validator__.validate_python(fields))
        except ValidationError as error:
            raise _raised_by_a_check(error) or cls._explain(error) from None

    @classmethod
    @cache
    def data_fields(cls) -> dict[str, Data]:
        """Return the fields that hold arrays. All others are options."""
        found = {}
        for name, field in cls.model_fields.items():
            optional = (getattr(part, "__metadata__", ()) for part in get_args(field.annotation))
            for marker in [*field.metadata, *(item for items in optional for item in items)]:
                if isinstance(marker, Data):
                    found[name] = marker
        return found

    @classmethod
    @cache
    def field_with(cls, role: Role) -> str | None:
        """Return the name of the first field that has this role, if any has."""
        return next((name for name, data in cls.data_fields().items() if data.role == role), None)

    @classmethod
    @cache
    def constant_fields(cls) -> list[str]:
        """Return the fields in which one number may stand for itself in every row."""
        return [name for name, data in cls.data_fields().items() if data.may_be_constant]

    @classmethod
    def field_for_other_columns(cls, options: Mapping[str, Any]) -> str | None:
        """Return the field that, under these options, takes a table's columns that have no role."""
        return None

    def role_at(self, pointer: str) -> Role:
        """Return the role of the column that the pointer leads to."""
        return self.data_fields()[field_of(pointer)].role

    def row_fields(self) -> Iterator[tuple[str, RowValues]]:
        """Yield the pointer and the values of each column with a row for each observation."""
        for name, data in self.data_fields().items():
            value = getattr(self, name)
            if value is None or not data.by_row:
                continue
            if data.named:
                yield from ((pointer_to(name, key), column) for key, column in value.items())
            elif not data.is_numeric or value.ndim:
                yield f"/{name}", value

    def check_service_limits(self) -> None:
        """Refuse what would take a shared worker too much memory or time."""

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
    """Return the declaration of a field of weights."""
    description = f"Not negative, and not all zero. A row of weight 0 counts for nothing. {note}"
    return Field(None, description=description.strip())


def missing_field() -> Any:
    """Return the declaration of the option `missing`."""
    description = "What a missing value does: `refuse` the request, or `drop` its row and count it."
    return Field("refuse", description=description)


class RowsRequest(Request):
    """This is the request of an operation on rows, which a table can hold."""

    names: dict[str, str] | None = Field(
        None, description="What to call each field in text and reports. Columns fill it in."
    )
    na_values: list[Annotated[float | str, BeforeValidator(checked_entry)]] | None = Field(
        None,
        description="Further numbers and words that mean missing, such as -999 or timeout. An "
        f"empty list, or the entry {NO_CODES}, says that other codes like -999 are real values.",
    )

    @property
    def survey(self) -> Survey:
        """Return what validation found in the rows."""
        found: Survey = vars(self)["_survey"]
        return found

    @property
    def has_real_codes(self) -> bool:
        """Return whether the caller says that codes such as -999 are values like any other."""
        return self.na_values is not None and (not self.na_values or NO_CODES in self.na_values)

    @model_validator(mode="after")
    def _check_rows(self) -> Self:
        for name in self.constant_fields():
            if (value := getattr(self, name)) is not None and not value.ndim:
                self._repeat_in_every_cell(name, float(value))
        if self.na_values and (codes := codes_in(self.na_values)):
            self._blank_out(codes)
        survey = Survey(gaps={}, suspects=[], labels={})
        first = ""
        rows = 0
        for pointer, column in self.row_fields():
            if not first:
                first = pointer
                rows = len(column)
            elif len(column) != rows:
                raise _unlike_lengths(pointer, len(column), first, rows)
            if not isinstance(column, np.ndarray):
                survey.labels[pointer] = column
            elif rows:
                survey.add_numbers(pointer, column)
        # Not a private attribute: setting those up costs more than checking a small request.
        vars(self)["_survey"] = survey
        return self

    def _repeat_in_every_cell(self, name: str, number: float) -> None:
        target = getattr(self, self.field_with("target") or "")
        vars(self)[name] = np.full(target.shape, number)
        vars(self)["names"] = {name: f"constant {number:.15g}"} | (self.names or {})
        self.model_fields_set.add("names")

    def _blank_out(self, codes: Sequence[float]) -> None:
        """Turn the codes into NaN, in copies: the arrays may be the caller's."""

        def blanked(array: Floats) -> Floats:
            is_code = holds_codes(array, codes)
            return np.where(is_code, np.nan, array) if is_code.any() else array

        for name, data in self.data_fields().items():
            value = getattr(self, name)
            if value is None or not data.is_numeric:
                continue
            if data.named:
                vars(self)[name] = {key: blanked(array) for key, array in value.items()}
            elif data.by_row and value.ndim:
                vars(self)[name] = blanked(value)
            elif data.kind == "matrix":  # rows to predict, which cannot be dropped
                detail = "`na_values` says that this is missing. Send a number."
                refuse_where(holds_codes(value, codes), "missing-value", detail, f"/{name}")


def _unlike_lengths(pointer: str, rows: int, first: str, first_rows: int) -> SqerrError:
    detail = (
        f"has {rows:,} rows, but `{field_of(first)}` has {first_rows:,}. "
        "Send one row for each observation in every field."
    )
    return problem("shape-mismatch", detail, pointer)


class PredictionsRequest(RowsRequest):
    """This request has one observed and one predicted value for each row."""

    y_true: Target = Field(description="The observed values.")
    y_pred: Prediction = Field(description="The predictions.")
    sample_weight: WeightColumn | None = weights_field()
    missing: Missing = missing_field()


def as_matrix(array: Floats) -> Floats:
    """Return a vector as one column, and a matrix as it is."""
    return array[:, np.newaxis] if array.ndim == 1 else array


def check_same_columns(y_true: Floats, y_pred: Floats) -> None:
    """Refuse targets and predictions of unlike shapes."""
    if y_true.shape != y_pred.shape and as_matrix(y_true).shape != as_matrix(y_pred).shape:
        raise unlike_shapes(y_true, y_pred)


def unlike_shapes(y_true: Floats, y_pred: Floats, pointer: str = "/y_pred") -> SqerrError:
    """Return the error for targets and predictions of unlike shapes."""
    detail = f"has shape {y_pred.shape}, but `y_true` has {y_true.shape}. Nothing is broadcast."
    if len(y_true) == len(y_pred) and as_matrix(y_true).shape[1] == 1:
        detail += " To rank several models, use the operation compare."
    return problem("shape-mismatch", detail, pointer)
