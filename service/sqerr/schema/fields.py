"""Field types. Each validates a whole array at once, and says how a reader should decode it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    GetCoreSchemaHandler,
    GetJsonSchemaHandler,
)
from pydantic.json_schema import SkipJsonSchema
from pydantic_core import core_schema

from sqerr.errors import pointer_to, problem
from sqerr.numerics.arrays import Floats
from sqerr.schema.labels import Labels
from sqerr.schema.limits import MAX_COLUMNS, MAX_SEGMENT_COLUMNS, check_limit
from sqerr.schema.numbers import refuse_infinite, refuse_where, to_floats
from sqerr.schema.times import Times

_NO_SCREEN = "Rows may depend on any of them. Give `cluster` or `independent`, or leave some out."

Kind = Literal["vector", "matrix", "number_or_vector", "labels", "times"]
# What a column is for. The layers below a request go by this, and never by a field's name.
Role = Literal[
    "target",  # what predictions are scored against
    "prediction",
    "response",  # what a fit explains
    "feature",  # what a fit explains it by: numbers, or the labels of a factor
    "weight",
    "scale",  # what a row's errors are divided by
    "cluster",
    "time",
    "segment",
    "slice",  # what slices are sought by
    "condition",  # what rows are chosen by
    "id",
    "key",  # of a join
    "bucket",  # of a column that nobody named
    "other",
]


def _list_of(items: Mapping[str, Any], **bounds: int) -> dict[str, Any]:
    return {"type": "array", "items": items, **bounds}


@dataclass(frozen=True)
class Data:
    """This marks a field that holds an array. With `by_row`, it has a row an observation."""

    kind: Kind
    role: Role = "other"
    by_row: bool = True
    named: bool = False  # a mapping of names to such arrays
    categories_to: str | None = None  # the field that takes a table's text and categorical columns
    may_be_constant: bool = False  # one number stands for itself in every cell of the target

    @property
    def is_numeric(self) -> bool:
        """Return whether the field holds numbers, and not labels or times."""
        return self.kind not in ("labels", "times")

    @property
    def takes_one_number(self) -> bool:
        """Return whether the field may hold one number in place of an array."""
        return self.may_be_constant or self.kind == "number_or_vector"

    def __get_pydantic_core_schema__(
        self, source: Any, handler: GetCoreSchemaHandler
    ) -> core_schema.CoreSchema:
        return core_schema.with_info_plain_validator_function(self._validate)

    def __get_pydantic_json_schema__(
        self, schema: core_schema.CoreSchema, handler: GetJsonSchemaHandler
    ) -> dict[str, Any]:
        if self.named:
            return {"type": "object", "additionalProperties": self._array_schema()}
        return self._array_schema()

    def _array_schema(self) -> dict[str, Any]:
        if self.kind == "times":
            return _list_of({"type": ["string", "number", "null"]})
        if self.kind == "labels":
            number_type = "number" if self.named else "integer"
            return _list_of({"type": ["string", number_type, "boolean", "null"]})
        vector = _list_of({"type": ["number", "null"] if self.by_row else "number"})
        forms = [{"type": "number"}, vector] if self.takes_one_number else [vector]
        # A vector takes rows of one number too, but that would make a union in every client.
        if self.kind == "matrix":
            forms.append(_list_of(vector | {"minItems": 1}))
        return {"anyOf": forms} if len(forms) > 1 else vector

    def _validate(self, value: Any, info: core_schema.ValidationInfo) -> Any:
        pointer = f"/{info.field_name}"
        if not self.named:
            return self._array(value, pointer)
        columns = named_columns(value, pointer)
        if self.kind == "labels":
            most = MAX_COLUMNS if self.role in ("slice", "bucket") else MAX_SEGMENT_COLUMNS
            cure = _NO_SCREEN if self.role == "bucket" else "Send fewer."
            check_limit(len(columns), most, "columns", cure, pointer)
        return {
            name: self._array(each, pointer + pointer_to(name)) for name, each in columns.items()
        }

    def _array(self, value: Any, pointer: str) -> Floats | Labels | Times:
        if self.kind == "times":
            return Times.of(value, pointer)
        if self.kind == "labels":
            labels = Labels.of(value, pointer)
            if not self.named:
                labels.refuse_fractions(pointer)
            return labels
        array = to_floats(value, pointer)
        if not array.ndim and not self.takes_one_number:
            raise problem("invalid-value", "expected a list of numbers, not one number.", pointer)
        if array.ndim == 2 and array.shape[1] == 1 and self.kind != "matrix":
            array = array[:, 0]
        if array.ndim > (2 if self.kind == "matrix" else 1) or 0 in array.shape[1:]:
            wanted = "a list of non-empty rows" if self.kind == "matrix" else "one number a row"
            raise problem("shape-mismatch", f"has shape {array.shape}. Send {wanted}.", pointer)
        if not (self.by_row and array.ndim):  # a Survey looks through the others
            refuse_infinite(array, pointer)
            refuse_where(np.isnan(array), "missing-value", "missing. Send a number.", pointer)
        return array


# Marks a field by which sqerr's own client talks to the service, as in Annotated[int, INTERNAL].
# It is accepted everywhere, and listed nowhere: not in OpenAPI, help, signatures or suggestions.
INTERNAL: object = SkipJsonSchema()  # type: ignore[type-arg]


def named_columns(value: Any, pointer: str) -> dict[str, Any]:
    """Return the columns of a mapping, of a frame, or of one series with a name."""
    if len(getattr(value, "shape", ())) == 1:
        name = getattr(value, "name", None)
        pairs = None if name is None or name == "" else [(name, value)]
    elif hasattr(value, "items"):
        pairs = list(value.items())
    elif hasattr(value, "column_names") and hasattr(value, "columns"):
        pairs = list(zip(value.column_names, value.columns, strict=True))
    elif hasattr(value, "get_columns"):
        pairs = [(series.name, series) for series in value.get_columns()]
    else:
        pairs = None
    if pairs is None:
        raise problem("invalid-value", 'expected names with columns: {"city": [...]}.', pointer)
    columns: dict[str, Any] = {}
    for name, column in pairs:
        if str(name) in columns:
            detail = "two columns have this name. Rename one."
            raise problem("invalid-value", detail, pointer + pointer_to(name))
        columns[str(name)] = column
    return columns


class _Output:
    def __get_pydantic_core_schema__(
        self, source: Any, handler: GetCoreSchemaHandler
    ) -> core_schema.CoreSchema:
        as_lists = core_schema.plain_serializer_function_ser_schema(
            np.ndarray.tolist, when_used="json"
        )
        return core_schema.no_info_plain_validator_function(self._validate, serialization=as_lists)

    def __get_pydantic_json_schema__(
        self, schema: core_schema.CoreSchema, handler: GetJsonSchemaHandler
    ) -> dict[str, Any]:
        vector = _list_of({"type": "number"})
        return {"anyOf": [vector, _list_of(vector)]}

    @staticmethod
    def _validate(value: Any) -> Floats:
        array = np.ascontiguousarray(value, dtype=np.float64)
        if not np.isfinite(array).all():
            raise OverflowError("outside the range of float64")
        return array


def _whole(value: Any) -> Any:
    """JSON makes no difference between 3 and 3.0, and NumPy's integers are not Python's."""
    is_whole = isinstance(value, np.integer) or (isinstance(value, float) and value.is_integer())
    return int(value) if is_whole else value


def _time_format(pattern: str | None) -> str | None:
    from sqerr.schema.labels.dates import check_pattern

    return None if pattern is None else check_pattern(pattern)


TimeFormat = Annotated[
    str | None,
    Field(
        max_length=100,
        description="A strptime pattern for dates in text, such as %d/%m/%Y. It is needed only "
        "where a column's own values leave day and month open.",
    ),
    AfterValidator(_time_format),
]
Target = Annotated[Floats, Data("vector", "target")]
TargetMatrix = Annotated[Floats, Data("matrix", "target")]
Prediction = Annotated[Floats, Data("vector", "prediction")]
PredictionMatrix = Annotated[Floats, Data("matrix", "prediction")]
Baseline = Annotated[Floats, Data("vector", "prediction", may_be_constant=True)]
BaselineMatrix = Annotated[Floats, Data("matrix", "prediction", may_be_constant=True)]
NamedPredictions = Annotated[dict[str, Floats], Data("vector", "prediction", named=True)]
Response = Annotated[Floats, Data("vector", "response")]
FeatureVector = Annotated[Floats, Data("vector", "feature")]
FeatureMatrix = Annotated[Floats, Data("matrix", "feature")]
FactorColumns = Annotated[dict[str, Labels], Data("labels", "feature", named=True)]
WeightColumn = Annotated[Floats, Data("vector", "weight")]
ScaleColumn = Annotated[Floats, Data("vector", "scale")]
ScaleMatrix = Annotated[Floats, Data("matrix", "scale")]
ClusterColumn = Annotated[Labels, Data("labels", "cluster")]
TimeColumn = Annotated[Times, Data("times", "time")]
SegmentColumns = Annotated[dict[str, Labels], Data("labels", "segment", named=True)]
SliceColumns = Annotated[dict[str, Labels], Data("labels", "slice", named=True)]
BucketColumns = Annotated[dict[str, Labels], Data("labels", "bucket", named=True)]
KeyColumns = Annotated[dict[str, Labels], Data("labels", "key", named=True)]
IdColumn = Annotated[Labels, Data("labels", "id")]
Vector = Annotated[Floats, Data("vector")]
NumberOrVector = Annotated[Floats, Data("number_or_vector", "prediction")]
LabelColumn = Annotated[Labels, Data("labels")]
OtherLabelColumns = Annotated[dict[str, Labels], Data("labels", by_row=False, named=True)]
OtherVector = Annotated[Floats, Data("vector", by_row=False)]
OutputArray = Annotated[Floats, _Output()]
# Goes after a field's bounds, so that they still reach the JSON schema.
WHOLE = BeforeValidator(_whole)
Seed = Annotated[int, Field(ge=0, le=2**32 - 1, description="Seeds the random draws."), WHOLE]
