"""Find the columns that fields ask for among those that a table has."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from sqerr.errors import SqerrError, listed, nearest, pointer_to, problem, quoted
from sqerr.schema.fields import Role

# The names that lead to a column: its own, after those of the structs or objects around it.
FieldPath = tuple[str, ...]

INDEX = "index"  # the name of a frame's unnamed index
_STORED_INDEXES = ("__index_level_0__", "__null_dask_index__")  # of pandas and dask, in Arrow
_FEW_COLUMNS = 12
_TARGETS = ("target", "response")
_PREDICTORS = ("prediction", "feature")
_PAIRING = "Separate files are paired with `join` and `on`."
_LONGEST_PREFIX = 200  # every field inside a struct repeats the struct's name


class Column(NamedTuple):
    """A field of the request asks for this column."""

    field: str
    name: str
    is_label: bool  # read as it is written, not as a number
    is_named: bool = False  # its field maps names to columns
    role: Role = "other"
    is_spare: bool = False  # nobody named it, and its values are not kept

    @property
    def pointer(self) -> str:
        """Return the pointer to its array in a request."""
        return pointer_to(self.field, self.name) if self.is_named else pointer_to(self.field)


class Piece(NamedTuple):
    """A reader yields some rows at a time, as Arrow arrays in the order of the query."""

    columns: list[Any]
    lines: Sequence[int] | None = None  # in a text file, the line on which each row starts
    totals: Sequence[int] = ()  # the lines of the file that were dropped as totals


def normalized(name: str) -> str:
    """Return the name without its case, its outer spaces and its Unicode variants."""
    return unicodedata.normalize("NFKC", name).strip().casefold()


def has_column(name: str, names: Iterable[str]) -> bool:
    """Return whether `find_columns` would find the name."""
    return normalized(name) in map(normalized, names)


def is_index(name: str) -> bool:
    """Return whether the name may stand for an unnamed index."""
    return normalized(name) == INDEX


def with_index_named(names: Sequence[str]) -> list[str]:
    """Return the names with `index` for a stored index that has none, unless a column has that."""
    found = [at for at, name in enumerate(names) if name in _STORED_INDEXES or not (at or name)]
    if len(found) != 1 or has_column(INDEX, names) or "__index_level_1__" in names:
        return list(names)
    return [INDEX if at == found[0] else name for at, name in enumerate(names)]


def find_columns(wanted: Sequence[Column], names: Sequence[str]) -> list[int]:
    """Return each wanted column's position. Case and spaces count only to tell two apart."""
    if any(is_index(column.name) for column in wanted):
        names = with_index_named(names)
    alike: dict[str, list[int]] = {}
    for position, name in enumerate(names):
        alike.setdefault(normalized(name), []).append(position)
    matches = []
    for column in wanted:
        found = alike.get(normalized(column.name), [])
        matches.append([at for at in found if names[at] == column.name] or found)

    for column, found, rivals in zip(wanted, matches, counterparts_of(wanted), strict=True):
        taken = {at: wanted[rival] for rival in rivals for at in matches[rival]}
        if not found:
            raise _unknown(column, [name for at, name in enumerate(names) if at not in taken])
        if len(found) > 1:
            both = f"columns {found[0] + 1} and {found[1] + 1} are both named {quoted(column.name)}"
            raise problem("ambiguous-table", f"{both}. Rename one.", f"/{column.field}")
        if found[0] in taken and column.role in _PREDICTORS:
            detail = (
                f"column {quoted(names[found[0]])} is both `{taken[found[0]].field}` and "
                f"`{column.field}`, so it would predict itself. Name another column. {_PAIRING}"
            )
            raise problem("conflicting-fields", detail, f"/{column.field}")
    return [found[0] for found in matches]


def counterparts_of(wanted: Sequence[Column]) -> Iterator[list[int]]:
    """Yield for each wanted column the positions of those that must not be the same column."""
    targets = [at for at, column in enumerate(wanted) if column.role in _TARGETS]
    predictors = [at for at, column in enumerate(wanted) if column.role in _PREDICTORS]
    # In matrices, each output has a target and a prediction of its own.
    are_paired = len(targets) == len(predictors)
    rivals = {
        at: [others[output]] if are_paired else others
        for own, others in ((targets, predictors), (predictors, targets))
        for output, at in enumerate(own)
    }
    return (rivals.get(at, []) for at in range(len(wanted)))


def _unknown(column: Column, free: list[str]) -> SqerrError:
    free = [name for name in free if name]
    cure = column_cure(column.name, free) if free else f"No other column is left. {_PAIRING}"
    detail = f"there is no column {quoted(column.name)}. {cure}"
    return problem("unknown-column", detail, f"/{column.field}")


def column_cure(name: str, names: Sequence[str]) -> str:
    """Return a sentence with the column that was likely meant, or else with the first few."""
    if near := nearest(name, names):
        return f"Did you mean {quoted(near)}?"
    return f"Name one of: {listed(names, _FEW_COLUMNS)}."


def with_dotted_names(paths: Iterable[FieldPath]) -> list[tuple[str, FieldPath]]:
    """Return each path with its name. `a.b` is nested only where no column has that name."""
    named = [(".".join(steps), steps) for steps in paths]
    plain = {name for name, steps in named if len(steps) == 1}
    return [(name, steps) for name, steps in named if len(steps) == 1 or name not in plain]


def find_paths(wanted: Sequence[Column], paths: Iterable[FieldPath]) -> list[FieldPath]:
    """Return the path of each wanted column."""
    named = with_dotted_names(paths)
    return [named[at][1] for at in find_columns(wanted, [name for name, _ in named])]


def can_nest(steps: FieldPath) -> bool:
    """Return whether the fields inside this struct or object get names."""
    return sum(len(step) + 1 for step in steps) <= _LONGEST_PREFIX


def find_fields(wanted: Sequence[Column], schema: Any) -> list[FieldPath]:
    """Return the path of each wanted column in an Arrow schema."""
    found = list(leaves(schema))
    paths = find_paths(wanted, (steps for steps, _ in found))
    fields = dict(found)
    counts = Counter(schema.names)
    for column, steps in zip(wanted, paths, strict=True):
        if counts[steps[0]] > 1:
            detail = f"two columns are named {quoted(steps[0])}. Rename one."
            raise problem("ambiguous-table", detail, f"/{column.field}")
        # Without pandas, a period would read as the number of months since 1970.
        if is_from_pandas(fields[steps]):
            detail = f"column {quoted(column.name)} has a type of pandas' own. Store it as text."
            raise problem("invalid-value", detail, f"/{column.field}")
    return paths


def pick_columns(wanted: Sequence[Column], table: Any) -> Piece:
    """Return the wanted columns of an Arrow table or record batch."""
    return Piece([column_at(table, steps) for steps in find_fields(wanted, table.schema)])


def column_at(table: Any, steps: FieldPath) -> Any:
    """Return the column at this path in an Arrow table or record batch."""
    values = table.column(steps[0])
    for step in steps[1:]:
        # Unlike `field`, `flatten` makes a field null where its struct is.
        values = values.flatten()[[field.name for field in values.type].index(step)]
    return values


def leaves(fields: Any, above: FieldPath = ()) -> Iterator[tuple[FieldPath, Any]]:
    """Yield the path and the field of each column, inside structs too."""
    import pyarrow as pa

    for field in fields:
        steps = (*above, field.name)
        if pa.types.is_struct(field.type) and can_nest(steps) and not is_from_pandas(field):
            yield from leaves(field.type, steps)
        else:
            yield steps, field


def is_from_pandas(field: Any) -> bool:
    """Return whether an Arrow field has one of pandas' extension types, such as periods."""
    stored = (field.metadata or {}).get(b"ARROW:extension:name", b"").decode(errors="replace")
    return str(getattr(field.type, "extension_name", stored)).startswith("pandas.")
