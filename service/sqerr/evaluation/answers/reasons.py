"""What an answer says of the dependence that it assumed, and of rows that it lacks."""

import shlex

from sqerr.errors import clipped, quoted
from sqerr.evaluation.inference.dependence import Dependence
from sqerr.evaluation.results import Method
from sqerr.evaluation.rows import Grouping
from sqerr.evaluation.summary import Summary

_DECLARED = {
    "cluster": "share a cluster",
    "row_id": "share a row_id",
    "time": "are near in time",
    "position": "are near in order",
}
_FOUND = {
    "labels": "rows with the same {} have alike errors",
    "dates": "rows that are near in {} have alike errors",
    "position": "neighbouring rows have alike errors",
    "period": "the errors repeat at a fixed distance in the rows' order",
    "copies": "some rows are present several times over",
    "targets": "rows with the same target have alike errors",
    "row_id": "some rows share a row_id",
}


def method(dependence: Dependence) -> Method:
    """Return the name of the test."""
    match dependence.groupings:
        case ():
            return "paired_t"
        case (only,):
            return "diebold_mariano" if only.is_serial else "cluster_jackknife"
    return "panel"


def method_reason(dependence: Dependence, summary: Summary) -> str:
    """Return a sentence on why that test was used."""
    if dependence.unmet:
        return f"{finding(dependence)}, but an older summary lacks the sums to allow for it."
    declared = [each for each in dependence.groupings if each not in dependence.found]
    sentences = []
    if declared == [Grouping("row_id")] and "row_id" not in summary.layout.fields:
        sentences.append("The outputs of one row are taken as dependent.")
    elif declared:
        alike = ", or ".join(_DECLARED[each.kind] for each in declared)
        sentences.append(f"Rows that {alike}{',' * (len(declared) > 1)} are taken as dependent.")
    if dependence.found:
        sentences.append(f"{finding(dependence)}, so they are taken as dependent.")
    if sentences:
        return " ".join(sentences)
    if summary.layout.is_independent:
        return "The rows were declared independent."
    return "No dependence was declared, and the rows show none."


def finding(dependence: Dependence) -> str:
    """Return the opening of a sentence on the dependence that the rows show."""
    shown = [dependence.unmet] if dependence.unmet else dependence.found
    text = ", and ".join(_FOUND[each.kind].format(quoted(each.name)) for each in shown)
    return text[:1].upper() + text[1:]


def declaration(dependence: Dependence) -> str:
    """Return the flags that would declare what was found."""
    flags: dict[str, str] = {}
    for each in dependence.found:  # the widest comes first
        if each.name:
            flags.setdefault(
                "time" if each.is_serial else "cluster", shlex.quote(clipped(each.name))
            )
    named = " ".join(f"--{flag} {name}" for flag, name in sorted(flags.items()))
    return named or "--cluster or --time with the column that shows it"


def dependent_on(dependence: Dependence, summary: Summary) -> list[str]:
    """Return the columns that the test took as clusters or time."""

    def column(grouping: Grouping) -> str:
        if grouping.kind in summary.layout.fields:
            return summary.names.get(grouping.kind) or grouping.kind
        return grouping.name

    return list(dict.fromkeys(filter(None, map(column, dependence.groupings))))


def doubt(dependence: Dependence, summary: Summary) -> str | None:
    """Return why no rule may rest on the tests, where that is so."""
    cure = "Summarize the rows again, or set independent if they are unrelated."
    return f"{method_reason(dependence, summary)} {cure}" if dependence.unmet else None


def far_off_uncompared(summary: Summary) -> str:
    """Return why no comparison may pass, where the rows that it lacks have large errors."""
    return (
        f"The {summary.n - summary.compared.n:,} rows that the baseline did not predict have many "
        f"times its {summary.layout.loss_title}, and no test sees them. Give the baseline "
        "predictions for them, or choose the other rows with where, and hold these to "
        "max_rmse."
    )


def gap(summary: Summary) -> str | None:
    """Return why the scored rows may not be all that should have been, where that is so."""
    if summary.unused_targets:
        return (
            f"No prediction was joined to {summary.unused_targets:,} of the targets, which could "
            "hide the worst errors. If they are not to be predicted, choose the targets with "
            "where on their own table, or give allow_unused_targets."
        )
    if summary.unscored:
        more = {"scale": "scale, ", "sigma": "sigma, ", "lower": "bound, "}
        also = "".join(word for field, word in more.items() if field in summary.layout.fields)
        return (
            f"There is no prediction, weight, {also}cluster or time for {summary.unscored:,} of "
            "the rows that have a target. Leaving them out could hide the worst errors. "
            "Fill those in, or choose the targets with where."
        )
    if summary.unexplained:
        return (
            f"An older summary dropped {summary.unexplained:,} of the rows, and does not tell "
            "whether they had a target. They could hide the worst errors. Summarize them again."
        )
    return None
