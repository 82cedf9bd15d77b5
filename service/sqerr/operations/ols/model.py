"""From a request to the columns of its model, and their names."""

import math

import numpy as np

from sqerr.errors import listed, pointer_to, problem, quoted
from sqerr.linear.design import Design, Factor, Observations
from sqerr.numerics.runs import Groups
from sqerr.operations.ols.request import OlsRequest, check_indicators
from sqerr.operations.regression import x_names_of
from sqerr.schema.labels import Labels
from sqerr.schema.numbers import refuse_where
from sqerr.schema.origins import column_names
from sqerr.schema.requests import as_matrix
from sqerr.schema.rows import UsedRows


class OlsModel:
    """The model holds the design of a request, and the sorted levels of its factors."""

    def __init__(self, request: OlsRequest, rows: UsedRows) -> None:
        self._request = request
        found = {name: labels.groups(rows.kept) for name, labels in (request.factors or {}).items()}
        check_indicators(sum(len(groups.names) - 1 for groups in found.values()))
        self.levels = {
            name: sorted(filter(None, groups.names), key=_sorted_order)
            for name, groups in found.items()
        }
        self.design = Design(
            np.empty((rows.n, 0)) if request.x is None else as_matrix(rows.of(request.x)),
            rows.of(request.y),
            rows.of(request.sample_weight),
            factors=tuple(_factor(groups, self.levels[name]) for name, groups in found.items()),
            intercept=request.fit_intercept,
            degree=request.degree,
        )

    @property
    def column_names(self) -> list[str]:
        """Return a name for each parameter but the intercept."""
        request = self._request
        given = request.x_names or column_names(request.names or {}, "x")
        names = x_names_of(given, request.columns)
        names += [f"{names[0]}^{power}" for power in range(2, request.degree + 1)]
        for factor, levels in self.levels.items():
            names += [f"{factor}={level}" for level in levels[1:]]
        return names

    def new_observations(self) -> Observations | None:
        """Return the rows to predict, or None if the request has none."""
        request = self._request
        if (rows := request.new_rows) is None:
            return None
        if not rows:
            return self.design.observations[:0]
        new = request.factors_new or {}
        return Observations(
            np.empty((rows, 0)) if request.x_new is None else as_matrix(request.x_new),
            factors=tuple(self._new_factor(name, new[name]) for name in self.levels),
        )

    def _new_factor(self, name: str, labels: Labels) -> Factor:
        pointer = pointer_to("factors_new", name)
        refuse_where(labels.is_blank(), "missing-value", "missing. Send a level.", pointer)
        groups, levels = labels.groups(None), self.levels[name]
        known = set(levels)
        for code, level in enumerate(groups.names):
            if level not in known:
                detail = (
                    f"no fitted row has the level {quoted(level or '')}, so it has no coefficient. "
                    f"Send one of {listed(levels, 10)}."
                )
                row = int(np.argmax(groups.codes == code))
                raise problem("out-of-domain", detail, f"{pointer}/{row}")
        return _factor(groups, levels)


def _factor(groups: Groups, levels: list[str]) -> Factor:
    number_of: dict[str | None, int] = {level: number for number, level in enumerate(levels)}
    numbers = np.array([number_of[name] for name in groups.names], dtype=np.int32)
    return Factor(numbers[groups.codes], len(levels))


def _sorted_order(level: str) -> tuple[float, str]:
    """Numbers by their value, and then text."""
    try:
        value = float(level)
    except ValueError:
        value = math.inf
    return (math.inf if math.isnan(value) else value), level
