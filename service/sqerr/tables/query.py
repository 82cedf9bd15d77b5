"""What a caller asks of a table: which columns, how to read them, and the operation's options."""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import Field

from sqerr.errors import problem
from sqerr.schema.fields import Data, TimeFormat
from sqerr.schema.limits import MAX_SEGMENT_COLUMNS, Budget, check_limit
from sqerr.schema.missing_words import NO_WORDS, Words, words_in
from sqerr.schema.requests import Request
from sqerr.tables.columns import Column, is_index

if TYPE_CHECKING:
    from sqerr.schema.labels.conditions import Condition

UNUSED_TARGETS = "unused_targets"  # the field that counts the targets which a join left over
_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "space": " "}


class Dialect(Request):
    """A dialect says how to read CSV, where the file alone does not tell."""

    delimiter: str | None = Field(
        None,
        pattern=r"^([\t !#-,/:-@\\^|~]|tab|\\t|comma|semicolon|space)$",
        description="CSV: the character between cells, or `tab`. By default, read off the header.",
    )
    decimal: Literal[".", ","] | None = Field(
        None, description="CSV: the decimal mark. By default, read off the numbers."
    )
    totals: Literal["refuse", "drop", "keep"] = Field(
        "refuse", description="CSV: what to do with a last row that holds totals."
    )

    @property
    def delimiter_character(self) -> str | None:
        """Return the delimiter itself, also where it was given by name."""
        return _DELIMITER_NAMES.get(self.delimiter or "", self.delimiter)


class TableOptions(Dialect):
    """These options can stand beside an operation's own fields, wherever it gets a table."""

    on: list[str] | None = Field(
        None,
        description="The key column that joins several tables. With a=b, it is a, or b in a "
        "table that has no a.",
    )
    by_position: bool = Field(
        False, description="Join tables that have no key, and equal numbers of rows, line by line."
    )
    names_from: str | None = Field(
        None,
        description="In a table with a row for each model and key, the column of the models. "
        "Each of its labels becomes a column.",
    )
    values_from: str | None = Field(None, description="The column that fills those columns.")
    where: list[str] | None = Field(
        None,
        description="A condition that rows must meet: a column, one of = != < <= > >=, and a "
        "value. Several with = on one column mean any of them.",
    )
    time_format: TimeFormat = None


@dataclass(frozen=True)
class TableQuery:
    """A query says which columns to read, how, and within which budget."""

    columns: list[Column]
    options: dict[str, Any]
    dialect: Dialect
    keys: list[str] = field(default_factory=list)
    budget: Budget = field(default_factory=Budget)
    where: Sequence["Condition"] = ()
    time_format: str | None = None
    other_key_names: Mapping[str, str] = field(default_factory=dict)  # b for the a of a=b
    by_position: bool = False
    long_form: tuple[str, str] | None = None  # the columns of the names and of the values
    missing_words: Words = NO_WORDS  # of `na_values`
    names_index: bool = False  # only then does a schema list an unnamed index, as `index`

    @classmethod
    def of(cls, model: type[Request], given: Mapping[str, Any]) -> Self:
        """Return the query for `given`, in which each field of rows names its columns."""
        options = {name: value for name, value in given.items() if value is not None}
        reading = {name: options.pop(name) for name in TableOptions.model_fields if name in options}
        if "on" in reading:
            reading["on"] = _column_names(reading["on"], "on")
        if isinstance(reading.get("where"), str | tuple):
            reading["where"] = _column_names(reading["where"], "where")
        table_options = TableOptions.parse(reading)
        options |= {name: value for name, value in reading.items() if name in model.model_fields}
        other_key_names = dict(map(_key_names, table_options.on or ()))
        keys = list(other_key_names)
        if keys and (listing := model.field_with("key")):
            options.setdefault(listing, keys[:MAX_SEGMENT_COLUMNS])
        if len(keys) == 1 and (ids := model.field_with("id")):
            options.setdefault(ids, keys[0])
        segments = model.field_with("segment")
        if segments and (banded := _named_by_bins_and_cross(options)):
            options[segments] = _column_names(options.get(segments, []), segments) + banded

        if segments and "origin" in options and segments in options:  # that gives this column
            options[segments] = [
                x for x in _column_names(options[segments], segments) if x != "horizon"
            ]
        columns: list[Column] = []
        for name, data in model.data_fields().items():
            if name not in options and _is_needed(model, name, options):
                options[name] = name
            if name in options and names_columns(data, options[name]):
                columns += _columns(name, data, _column_names(options.pop(name), name), given)
        if not columns:
            raise problem("invalid-value", "name at least one column.")
        where = list(map(_condition, table_options.where or ()))
        named = [*(c.name for c in columns), *(c.column for c in where), *keys]
        return cls(
            columns,
            options,
            table_options,
            keys,
            where=where,
            time_format=table_options.time_format,
            other_key_names={key: other for key, other in other_key_names.items() if other != key},
            by_position=table_options.by_position,
            long_form=_long_form(table_options),
            missing_words=words_in(options.get("na_values")),
            names_index=any(
                is_index(name.rpartition(".")[2]) for name in [*named, *other_key_names.values()]
            ),
        )

    def missing_words_in(self, column: Column) -> Words:
        """Return the words that mean missing there. A condition can still ask for one by name."""
        asked_for = [each.value for each in self.where if column.role == "condition"]
        return self.missing_words.difference(asked_for)

    def expect_rows(self, rows: int) -> None:
        """Refuse so many rows if the values that are kept of them would pass the limit."""
        self.budget.expect(rows * sum(not column.is_spare for column in self.columns))

    def for_a_preview(self) -> Self:
        """Return the query for rows that will be read again, and must not be counted twice."""
        return replace(self, budget=copy(self.budget))

    def asking_for(self, columns: Iterable[Column]) -> Self:
        """Return the query for other columns, which are read in the same way."""
        return replace(self, columns=list(columns))


def _key_names(text: str) -> tuple[str, str]:
    key, _, other = text.partition("=")
    return (key, other) if key and other else (text, text)


def _long_form(options: TableOptions) -> tuple[str, str] | None:
    names, values = options.names_from, options.values_from
    if names is None and values is None:
        return None
    if not (names and values):
        detail = "a long table takes both `names_from` and `values_from`."
        raise problem("conflicting-fields", detail, "/values_from" if names else "/names_from")
    return names, values


def _condition(text: str) -> "Condition":
    from sqerr.schema.labels.conditions import Condition

    return Condition.parse(text)


def names_columns(data: Data, value: object) -> bool:
    """Return whether, beside a table, this value of a data field stands for columns."""
    is_one_number = data.takes_one_number and not isinstance(value, Iterable)
    return data.by_row and not is_one_number


def _is_needed(model: type[Request], name: str, options: Mapping[str, Any]) -> bool:
    """Return whether the field, where it is not given, defaults to the column of its own name."""
    data = model.data_fields()[name]
    if data.categories_to and data.by_row:
        return data.categories_to not in options
    return model.model_fields[name].is_required() and not data.named


def _columns(name: str, data: Data, names: list[str], given: Mapping[str, Any]) -> list[Column]:
    if len(names) > 1 and not (data.named or data.kind == "matrix"):
        raise problem("invalid-value", "takes one column. Name one.", f"/{name}")
    if not (data.named or names):
        raise problem("invalid-value", "names no column. Name one.", f"/{name}")
    # An unset shell variable must not pick the unnamed index column that pandas and R write.
    if data.role not in ("id", "key") and not all(each.strip() for each in names):
        raise problem("invalid-value", "a column's name is empty. Name one.", f"/{name}")
    if data.named:
        names = list(dict.fromkeys(names))
    as_numbers: list[str] = []
    if data.role == "segment":
        check_limit(len(names), MAX_SEGMENT_COLUMNS, "segment columns", "Name fewer.", f"/{name}")
        bins = given.get("bins")
        if isinstance(bins, Mapping):
            # Read as numbers, such a column follows the file's decimal mark.
            as_numbers = [column for column, rule in bins.items() if not isinstance(rule, str)]
    return [
        Column(name, each, not (data.is_numeric or each in as_numbers), data.named, data.role)
        for each in names
    ]


def _named_by_bins_and_cross(options: Mapping[str, Any]) -> list[str]:
    """Values of the wrong type are passed over here. The request model explains them."""
    bins, cross = options.get("bins"), options.get("cross")
    groups: list[Iterable[object]] = [bins] if isinstance(bins, Mapping) else []
    if isinstance(cross, list | tuple):
        groups += [group for group in cross if isinstance(group, list | tuple)]
    return [name for group in groups for name in group if isinstance(name, str)]


def _column_names(value: object, field_name: str) -> list[str]:
    if isinstance(value, str):
        return [value]
    if isinstance(value, Iterable) and not isinstance(value, Mapping):
        names = list(value)
        if all(isinstance(name, str) for name in names):
            return [str(name) for name in names]
    detail = "this names columns, as text. Arrays go with a frame in memory, or with no table."
    raise problem("invalid-value", detail, f"/{field_name}")
