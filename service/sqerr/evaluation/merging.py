"""Merge summaries that come from outside: refuse those that do not belong together."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce

from sqerr.errors import SqerrError, listed, problem, quoted
from sqerr.evaluation.requests import DependenceOptions, check_independence
from sqerr.evaluation.stored.format_1 import likeness
from sqerr.evaluation.stored.writing import given_fields
from sqerr.evaluation.summary import Shard, Summary, merge_summaries
from sqerr.numerics.fingerprints import Fingerprint
from sqerr.schema.results import Note, note

_FILES_NAMED = 3
_SAME_FIELDS = "Summarize every part with the same fields."
_COUNTED_TWICE = "Counted twice, they would make every verdict too sure."


def merge_checked(parts: Sequence[Summary], options: DependenceOptions) -> Summary:
    for index, part in enumerate(parts):
        _check_alike(parts[0], part, index, is_independent=options.independent)
    _check_models_not_swapped(parts)
    _check_no_shard_twice(parts)
    _check_no_whole_beside_its_pieces(parts)
    if sum(part.n + part.dropped for part in parts) > 2**53:
        raise OverflowError("more rows than float64 can count")
    merged = _with_options(merge_summaries(parts), options)
    return replace(merged, names=_name_of_the_data(merged.shards) | merged.names)


def notes_on_names(parts: Sequence[Summary]) -> Iterator[Note]:
    for field in ("y_true", "y_pred", "baseline"):
        names = list(dict.fromkeys(part.names[field] for part in parts if field in part.names))
        if len(names) > 1:
            message = f"The summaries have unlike columns as {field}: {listed(names, 5)}."
            yield note("unlike-names", "names", message)


def _check_alike(first: Summary, other: Summary, index: int, *, is_independent: bool) -> None:
    fields = _made_from(first) ^ _made_from(other)
    if is_independent:
        fields.discard("independent")  # the merge declares it for every part
    banded = {name for name, _ in first.bins.items() ^ other.bins.items()}
    if fields:
        unlike = f"were made from unlike fields: only one has {listed(sorted(fields), 8)}"
    elif banded:
        unlike = f"have unlike bins for {listed(sorted(banded), 8)}"
    else:
        return
    detail = f"this summary and the first {unlike}. {_SAME_FIELDS}"
    raise problem("invalid-summary", detail, f"/summaries/{index}")


def _made_from(summary: Summary) -> set[str]:
    """The fields that decide which sums it has."""
    layout = summary.layout
    found = {*given_fields(layout), *(f"segments.{name}" for name in summary.scored.segments)}
    if layout.is_independent:
        found.add("independent")
    if layout.has_cluster and not layout.has_time and layout.lags is not None:
        found.add("lags")
    return found


def _check_models_not_swapped(parts: Sequence[Summary]) -> None:
    first_with: dict[tuple[str, str], int] = {}
    for index, part in enumerate(parts):
        candidate = part.names.get("y_pred")
        baseline = part.names.get("baseline")
        if candidate is None or baseline is None or candidate == baseline:
            continue
        if (earlier := first_with.get((baseline, candidate))) is not None:
            detail = (
                f"this summary has {quoted(candidate)} as y_pred and {quoted(baseline)} as "
                f"baseline, and /summaries/{earlier} has them the other way round. {_SAME_FIELDS}"
            )
            raise problem("invalid-summary", detail, f"/summaries/{index}")
        first_with.setdefault((candidate, baseline), index)


def _check_no_shard_twice(parts: Sequence[Summary]) -> None:
    """Tiny shards can be equal by chance. They are refused only if they have one name too."""
    first_with: dict[tuple[int, str | None], tuple[int, Shard]] = {}
    for index, part in enumerate(parts):
        for shard in _recognisable(part):
            digest, _, is_telling = shard.fingerprint
            if is_telling or shard.name is not None:
                key = digest, None if is_telling else shard.name
                earlier, twin = first_with.setdefault(key, (index, shard))
                if earlier != index:
                    raise _repeated(index, shard, earlier, twin)
    if not any(part.has_format_1_shard for part in parts):
        return
    # The same rows may have been summarized again, in the newer format.
    for index, part in enumerate(parts):
        if part.shards and not part.has_format_1_shard:
            digest = likeness(part)
            shard = part.shards[0]
            found = first_with.get((digest, None)) or first_with.get((digest, shard.name))
            if found:
                raise _repeated(index, shard, *found)


def _check_no_whole_beside_its_pieces(parts: Sequence[Summary]) -> None:
    """As where `*.json` takes in the summary of a month beside those of its days."""
    wholes = {index: _all_rows(part.shards) for index, part in enumerate(parts) if part.shards}
    if not wholes:
        return
    total = reduce(Fingerprint.plus, wholes.values())
    for index, whole in wholes.items():
        if whole.is_telling and whole.plus(whole) == total:
            detail = (
                f"the {whole.rows:,} rows of this summary are the same as those of all the others "
                f"together. {_COUNTED_TWICE} Leave it out."
            )
            raise problem("repeated-rows", detail, f"/summaries/{index}")


def _recognisable(summary: Summary) -> list[Shard]:
    """Its shards, and all of them as one: elsewhere, they may have been summarized together."""
    shards = list(summary.shards)
    if len(shards) > 1:
        shards.append(Shard(None, _all_rows(shards)))
    return shards


def _all_rows(shards: Sequence[Shard]) -> Fingerprint:
    return reduce(Fingerprint.plus, (shard.fingerprint for shard in shards))


def _repeated(index: int, shard: Shard, earlier: int, twin: Shard) -> SqerrError:
    own = "this summary" if shard.name is None else quoted(shard.name)
    other = f"/summaries/{earlier}"
    if twin.name is not None:
        other = f"{quoted(twin.name)} in {other}"
    detail = (
        f"the {shard.fingerprint.rows:,} rows of {own} are the same as those of {other}. "
        f"{_COUNTED_TWICE} Leave one out."
    )
    return problem("repeated-rows", detail, f"/summaries/{index}")


def _with_options(summary: Summary, options: DependenceOptions) -> Summary:
    layout = summary.layout
    whole = summary.scored.whole
    lags = layout.lags if options.lags is None else options.lags
    independent = layout.is_independent or options.independent
    check_independence(independent=independent, has_cluster=layout.has_cluster, lags=lags)
    if lags is not None and not (whole.by_time or whole.by_position):
        detail = "a summary lacks the sums that lags needs. Summarize its rows again, with lags."
        raise problem("conflicting-fields", detail, "/lags")
    return replace(summary, layout=replace(layout, lags=lags, is_independent=independent))


def _name_of_the_data(shards: Sequence[Shard]) -> dict[str, str]:
    names = list(dict.fromkeys(shard.name for shard in shards if shard.name))
    more = f" and {len(names) - _FILES_NAMED:,} more" if len(names) > _FILES_NAMED else ""
    return {"data": ", ".join(names[:_FILES_NAMED]) + more} if names else {}
