"""The types of the arguments that methods share.

Methods keep their annotations as text, so that `help()` shows these names and not what they stand
for.
"""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from typing import Any, Literal, Protocol, TypeAlias, TypedDict

from numpy.typing import ArrayLike

from sqerr.tables.source import Format


class ArrowStream(Protocol):
    """A table of pandas, polars, pyarrow or another library."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


class LazyFrame(Protocol):
    def collect_schema(self) -> object: ...


Path: TypeAlias = str | PathLike[str]
Paths: TypeAlias = Path | Sequence[Path]
Table: TypeAlias = ArrowStream | LazyFrame | Paths

# Each of these is also the name of a column, or a list of names: ArrayLike includes text.
_Lists: TypeAlias = Sequence[float | None] | Sequence[Sequence[float | None]]
Numbers: TypeAlias = ArrayLike | _Lists | ArrowStream | LazyFrame
Labels: TypeAlias = ArrayLike | Sequence[object]
Times: TypeAlias = ArrayLike | Sequence[object]
Columns: TypeAlias = Mapping[Any, Labels] | ArrowStream | LazyFrame | Labels

Period: TypeAlias = Literal["day", "week", "month", "quarter", "year"]
Bins: TypeAlias = Mapping[str, int | Period | Literal["none"] | ArrayLike]
Cross: TypeAlias = Sequence[Sequence[str]]
Names: TypeAlias = Mapping[str, str]
Codes: TypeAlias = float | Iterable[float]


class Reading(TypedDict, total=False):
    """How to read `data`. Every method takes these as keywords."""

    join: Mapping[str, Table] | Paths | None
    on: str | Sequence[str] | None
    format: Format | None
    encoding: str | None
    delimiter: str | None
    decimal: Literal[".", ","] | None
    totals: Literal["refuse", "drop", "keep"] | None
    scheduler: str | None
