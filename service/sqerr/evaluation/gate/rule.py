"""What every rule of the gate is, and what it is shown."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple

from sqerr.evaluation.results import Check, Comparison, Drift, Finding, Segment, SliceSearch
from sqerr.evaluation.scores import Scores


class Evidence(NamedTuple):
    """The parts of an answer that rules judge. In a ranking, they are those of the best model."""

    scores: Scores
    comparison: Comparison | None
    segments: Sequence[Segment]
    n: int
    compared: int  # the rows that the baseline predicted, or all rows where there is none
    confidence: float
    doubt: str | None  # why the tests cannot be trusted, if they cannot
    far_off: Sequence[Segment] = ()  # the segments without a baseline that are plainly worse
    findings: Sequence[Finding] = ()
    slice_search: SliceSearch | None = None
    drift: Drift | None = None


class Rule(ABC):
    """A condition of the gate, which one field of the request turns on.

    A rule fails closed: what cannot be shown to pass, fails.
    """

    name: ClassVar[str]  # of the field
    field: ClassVar[tuple[Any, Any]]  # its type, and its `Field` with a default of None or False
    needs: ClassVar[tuple[str, ...]] = ()  # the data fields without which it is refused

    def __init__(self, setting: Any) -> None:
        self.setting = setting

    @abstractmethod
    def check(self, evidence: Evidence) -> Check:
        """Return the outcome, with its reason in words and figures."""

    def outcome(
        self, passed: bool, detail: str, value: float | None = None, limit: float | None = None
    ) -> Check:
        """Return a check under this rule's name."""
        return Check(rule=self.name, passed=passed, detail=detail, value=value, limit=limit)
