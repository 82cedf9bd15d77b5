"""What every rule of the gate is, and what it is shown."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple

from sqerr.evaluation.losses import Loss
from sqerr.evaluation.results import Check, Comparison, Drift, Finding, Segment, SliceSearch
from sqerr.evaluation.scores import Scores


class Evidence(NamedTuple):
    """The parts of an answer that rules judge. In a ranking, they are those of the best model."""

    scores: Scores
    comparison: Comparison | None
    n: int
    rows: int  # the caller's, where `n` counts the cells of several outputs
    compared_rows: int  # of them, those that the baseline predicted, or all where there is none
    confidence: float
    loss: str  # what users call the mean of the tested loss
    doubt: str | None  # why no rule that compares may pass, if that is so
    is_plainly_worse: bool = False  # of all rows together
    worse_from: str | None = None  # the start of a period that is plainly worse
    segments: Sequence[Segment] = ()
    far_off: Sequence[Segment] = ()  # those whose rows without a baseline have large errors
    findings: Sequence[Finding] = ()
    slice_search: SliceSearch | None = None
    drift: Drift | None = None
    coverage: tuple[float, float] | None = None  # the stated level, and the share of rows within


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

    def why_not(self, loss: Loss) -> str | None:
        """Return why the rule cannot judge a model that is tested by this loss, if that is so."""
        return None

    def outcome(
        self, passed: bool, detail: str, value: float | None = None, limit: float | None = None
    ) -> Check:
        """Return a check under this rule's name."""
        return Check(rule=self.name, passed=passed, detail=detail, value=value, limit=limit)
