"""The release gate: its rules, the request fields that set them, and its decision."""

from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING, Any, ClassVar

from pydantic import create_model

from sqerr.errors import problem
from sqerr.evaluation.gate.bounds import MaxMse, MaxRmse, MinCoverage, MinR2, MinRows
from sqerr.evaluation.gate.comparisons import MaxLossIncrease, MaxMseIncrease, RequireBetter
from sqerr.evaluation.gate.monitoring import MaxDrift, NoWorseSlices
from sqerr.evaluation.gate.rule import Evidence, Rule
from sqerr.evaluation.gate.segments import NoWorseSegments
from sqerr.evaluation.losses import Loss
from sqerr.evaluation.results import Check, Gate
from sqerr.schema.requests import Request

# In the order in which answers list their checks.
EVALUATION_RULES = (
    MaxMse,
    MaxRmse,
    MinR2,
    RequireBetter,
    MaxMseIncrease,
    MaxLossIncrease,
    NoWorseSegments,
    MinCoverage,
    MaxDrift,
    MinRows,
)
ROW_RULES = (*EVALUATION_RULES, NoWorseSlices)  # the last needs more than a summary
RANKING_RULES = (RequireBetter, MinRows)


class Rules(Request):
    """The part of a request that has a field for each rule."""

    kinds: ClassVar[tuple[type[Rule], ...]] = ()

    def rules(self) -> Iterator[Rule]:
        """Yield the rules that are turned on."""
        for kind in self.kinds:
            if (setting := getattr(self, kind.name)) is not None and setting is not False:
                yield kind(setting)

    def check_rules(self, given: Collection[str], loss: Loss) -> None:
        """Refuse a rule that needs a data field which is not among those given, or another loss."""
        for rule in self.rules():
            if detail := rule.why_not(loss):
                raise problem("conflicting-fields", detail, f"/{rule.name}")
            for field in rule.needs:
                if not any(each in given for each in field.split(" or ")):
                    detail = f"this rule needs {field}. Add that field."
                    raise problem("conflicting-fields", detail, f"/{rule.name}")

    def gate(self, evidence: Evidence, gap: str | None) -> Gate | None:
        """Return the decision, or None without rules. `gap` tells of rows that were not scored."""
        checks = [rule.check(evidence) for rule in self.rules()]
        if checks and gap:
            checks.append(
                Check(rule="complete_predictions", passed=False, detail=gap, value=None, limit=None)
            )
        return Gate(passed=all(checks), checks=checks) if checks else None


def _with_fields(name: str, kinds: tuple[type[Rule], ...]) -> type[Rules]:
    fields: dict[str, Any] = {kind.name: kind.field for kind in kinds}
    model = create_model(name, __base__=Rules, __module__=__name__, **fields)
    model.kinds = kinds
    return model


if TYPE_CHECKING:
    EvaluationRules = Rules
    RankingRules = Rules

    class RowRules(Rules):
        """The rules of `evaluate`."""

        no_worse_slices: bool

else:
    EvaluationRules = _with_fields("EvaluationRules", EVALUATION_RULES)
    RowRules = _with_fields("RowRules", ROW_RULES)
    RankingRules = _with_fields("RankingRules", RANKING_RULES)
