"""What each table of a join supplies: its columns, its keys and the conditions on it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from sqerr.errors import listed, problem, quoted
from sqerr.schema.labels.conditions import Condition
from sqerr.tables.columns import Column, column_cure, has_column, normalized
from sqerr.tables.query import TableQuery

# The rows of one key may differ in the columns of these roles.
TELLING_ROLES = ("segment", "time", "cluster", "id")


@dataclass
class Part:
    """This is one table's part in a join."""

    name: str  # in front of its columns, as in new.price
    stored: Sequence[str]
    columns: dict[Column, str] = field(default_factory=dict)  # to its own name for each
    keys: dict[str, str] = field(default_factory=dict)  # likewise, for `on`
    telling: dict[str, str] = field(default_factory=dict)  # and for what tells one key's rows apart
    conditions: list[Condition] = field(default_factory=list)
    tested: dict[str, str] = field(default_factory=dict)  # to its own name for their columns

    def supplies(self, *roles: str) -> bool:
        """Return whether it has a wanted column in one of these roles."""
        return any(column.role in roles for column in self.columns)


class JoinPlan:
    """A plan finds each column's home among the tables, of which the first is the main one."""

    def __init__(self, names: Mapping[str, Sequence[str]], query: TableQuery) -> None:
        self.parts = [Part(name, stored) for name, stored in names.items()]
        self.main = self.parts[0]
        for part in self.parts:
            for key in query.keys:
                choices = (key, query.other_key_names.get(key, key))
                if found := [name for name in choices if has_column(name, part.stored)]:
                    part.keys[key] = found[0]
        self._keys = query.keys
        self.key_columns: dict[Column, str] = {}  # wanted columns by which rows are matched
        self.shared: set[str] = set()  # telling columns that were named for several tables

        # Predictions go first, since they decide which tables may share a column.
        for column in sorted(query.columns, key=lambda each: each.role != "prediction"):
            self._place(column)
        for part in self.parts:
            may_lack_keys = self.is_lookup(part) and not part.supplies("target", "response")
            if not (may_lack_keys and part.keys):  # reading then names a key that it lacks
                part.keys = {key: part.keys.get(key, key) for key in query.keys}

    def is_lookup(self, part: Part) -> bool:
        """Return whether a table only adds columns to the rows that the others have."""
        return part is not self.main and not part.supplies("prediction")

    def key_named(self, name: str) -> str | None:
        """Return the key that has this name in every table that has such a column."""
        holders = [part for part in self.parts if has_column(name, part.stored)]
        for key in self._keys:
            is_other_name = all(has_column(name, [part.keys.get(key, "")]) for part in holders)
            if has_column(name, [key]) or (holders and is_other_name):
                return key
        return None

    def add_conditions(self, conditions: Sequence[Condition]) -> list[list[tuple[Part, str]]]:
        """Give each condition to every table that has its column.

        Return those tables, with their names for it, for each such column that is not a key.
        """
        found = {}
        for each in conditions:
            if (key := self.key_named(each.column)) is not None:
                homes = [(part, part.keys[key]) for part in self.parts if key in part.keys]
            else:
                homes = found[normalized(each.column)] = self._homes(each.column, "where")
                scored = [n for p, _ in homes for c, n in p.columns.items() if not c.is_label]
                if len(homes) > 1 and has_column(each.column, scored):
                    raise _ambiguous(each.column, homes, "where")
            for part, name in homes:
                part.conditions.append(each)
                part.tested[each.column] = name
        return list(found.values())

    def _place(self, column: Column) -> None:
        main = self.main
        if (key := self.key_named(column.name)) is not None:
            if column.is_label:
                self.key_columns[column] = key
            else:
                main.columns[column] = main.keys.get(key, key)
            return
        (home, name), *others = homes = self._homes(column.name, column.field)
        is_telling = home is main and column.role in TELLING_ROLES
        if others and not (is_telling and all(part.supplies("prediction") for part, _ in others)):
            raise _ambiguous(column.name, homes, column.field)
        home.columns[column] = name
        if is_telling and self.key_named(name) is None:
            for part in self.parts:
                if not self.is_lookup(part) and has_column(name, part.stored):
                    part.telling.setdefault(normalized(name), name)
            if others:
                self.shared.add(normalized(name))

    def _homes(self, name: str, field_name: str) -> list[tuple[Part, str]]:
        for part in self.parts:
            rest = name.removeprefix(f"{part.name}.")
            if rest != name and has_column(rest, part.stored):
                return [(part, rest)]
        if homes := [(part, name) for part in self.parts if has_column(name, part.stored)]:
            return homes
        others = [
            f"{part.name}.{each}"
            for part in self.parts
            for each in part.stored
            if not has_column(each, part.keys.values())
        ]
        detail = f"no table has a column {quoted(name)}. {column_cure(name, others)}"
        raise problem("unknown-column", detail, f"/{field_name}")


def _ambiguous(name: str, homes: Sequence[tuple[Part, str]], field_name: str) -> Exception:
    choices = listed([f"{part.name}.{name}" for part, _ in homes])
    detail = f"several tables have a column {quoted(name)}. Name one of: {choices}."
    return problem("ambiguous-table", detail, f"/{field_name}")
