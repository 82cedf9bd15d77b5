"""Merge summaries that come from outside: refuse those that do not belong together."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce

from sqerr.errors import SqerrError, enumerated, listed, problem, quoted
from sqerr.evaluation.accumulators.positions import PositionSums
from sqerr.evaluation.accumulators.row_sample import RowSample, likely_pairs
from sqerr.evaluation.accumulators.shards import Shard, Shards
from sqerr.evaluation.accumulators.times import TimeSums
from sqerr.evaluation.formats import likeness
from sqerr.evaluation.losses import TARGET
from sqerr.evaluation.requests import RowOptions, check_independence
from sqerr.evaluation.summary import Summary, merge_summaries
from sqerr.schema.results import Note, note

_FILES_NAMED = 3
_SAME_FIELDS = "Summarize every part with the same fields."
_COUNTED_TWICE = "Counted twice, they would make every verdict too sure."


def merge_checked(parts: Sequence[Summary], options: RowOptions) -> Summary:
    """Return the summary of all the parts' rows, with the options of the merge."""
    for index, part in enumerate(parts):
        _check_alike(parts[0], part, index, is_independent=options.independent)
    _check_models_not_swapped(parts)
    _check_no_shard_twice(parts)
    _check_no_whole_beside_its_pieces(parts)
    _check_no_shared_rows(parts)
    if sum(part.n + part.dropped for part in parts) > 2**53:
        raise OverflowError("more rows than float64 can count")
    merged = _with_options(merge_summaries(parts), options)
    return replace(merged, names=_name_of_the_data(_shards(merged)) | merged.names)


def notes_on_names(parts: Sequence[Summary]) -> Iterator[Note]:
    """Yield a note for each field that the parts took from unlike columns."""
    for field in ("y_true", "y_pred", "baseline"):
        names = list(dict.fromkeys(part.names[field] for part in parts if field in part.names))
        if len(names) > 1:
            message = f"The summaries have unlike columns as {field}: {listed(names, 5)}."
            yield note("unlike-names", "names", message)


def _check_alike(first: Summary, other: Summary, index: int, *, is_independent: bool) -> None:
    fields = _made_from(first) ^ _made_from(other)
    if is_independent:
        fields.discard("independent")  # the merge declares it for every part
    banded = {name for name, _ in first.layout.bins.items() ^ other.layout.bins.items()}
    if fields:
        unlike = f"were made from unlike fields: only one has {listed(sorted(fields), 8)}"
        unlike += ", which the key of a join also gives" * ("row_id" in fields)
    elif banded:
        unlike = f"have unlike bins for {listed(sorted(banded), 8)}"
    else:
        return
    detail = f"this summary and the first {unlike}. {_SAME_FIELDS}"
    raise problem("invalid-summary", detail, f"/summaries/{index}")


def _made_from(summary: Summary) -> set[str]:
    """Return the fields and options that decide which sums a summary has."""
    layout = summary.layout
    found = {*layout.fields, *(f"segments.{name}" for name in summary.segments)}
    if layout.has_outputs:
        found.add("several outputs")
    if layout.transform:
        found.add("transform")
    if not layout.loss.is_squared:
        found.add(f"the loss {layout.loss.name} {layout.loss.quantile or ''}".rstrip())
    if layout.level:
        found.add(f"the level {layout.level}")
    if layout.season:
        found.add(f"history with season {layout.season}")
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
    first_observed: dict[int, tuple[int, Shard]] = {}
    for index, part in enumerate(parts):
        shards = _shards(part)
        # Elsewhere, its shards may have been summarized together.
        for shard in [*shards, reduce(Shard.plus, shards)] if len(shards) > 1 else shards:
            digest, _, is_telling = shard.fingerprint
            is_telling &= shard.name is None or _has_varied_targets(part)
            if is_telling or shard.name is not None:
                key = digest, None if is_telling else shard.name
                earlier, twin = first_with.setdefault(key, (index, shard))
                if earlier != index:
                    raise _repeated(index, shard, earlier, twin)
            if shard.observations and shard.observations.is_telling:
                earlier, twin = first_observed.setdefault(shard.observations.digest, (index, shard))
                if earlier != index:
                    raise _repeated(index, shard, earlier, twin, has_other_predictions=True)
    # The oldest summaries have no digest of their rows, which may have been summarized again.
    for index, part in enumerate(parts):
        for shard in _shards(part)[:1]:
            digest = likeness(part)
            found = first_with.get((digest, None)) or first_with.get((digest, shard.name))
            if found and found[0] != index:
                raise _repeated(index, shard, *found)


def _check_no_whole_beside_its_pieces(parts: Sequence[Summary]) -> None:
    """Refuse a summary beside its own pieces, as when `*.json` matches a month and its days."""
    wholes = {
        at: reduce(Shard.plus, own) for at, part in enumerate(parts) if (own := _shards(part))
    }
    total = reduce(Shard.plus, wholes.values()).fingerprint if wholes else None
    for index, (_, whole, _) in wholes.items():
        if whole.is_telling and _has_varied_targets(parts[index]) and whole.plus(whole) == total:
            detail = (
                f"the {whole.rows:,} rows of this summary are the same as those of all the others "
                f"together. {_COUNTED_TWICE} Leave it out."
            )
            raise problem("repeated-rows", detail, f"/summaries/{index}")


def _check_no_shared_rows(parts: Sequence[Summary]) -> None:
    """Refuse summaries that share rows, as of a day before and after its late labels came."""
    samples = {at: found for at, part in enumerate(parts) if (found := part.whole.get(RowSample))}
    for first, second in likely_pairs(samples):
        for own, other in (first, second), (second, first):
            if share := samples[own].share_in(samples[other]):
                detail = (
                    f"about {share:.0%} of this summary's {parts[own].n:,} rows are in "
                    f"/summaries/{other} too. {_COUNTED_TWICE} Keep only the summary that has them "
                    "all. If they are other rows, summarize with the column that tells them apart "
                    "as time, row_id or a segment."
                )
                raise problem("repeated-rows", detail, f"/summaries/{own}")


def _has_varied_targets(summary: Summary) -> bool:
    """Return whether the targets vary. If not, as on days without sales, shards can be equal."""
    return bool(summary.whole.moments[TARGET].variance[0])


def _shards(summary: Summary) -> list[Shard]:
    found = summary.whole.get(Shards)
    return found.shards if found else []


def _repeated(
    index: int, shard: Shard, earlier: int, twin: Shard, *, has_other_predictions: bool = False
) -> SqerrError:
    own = "this summary" if shard.name is None else quoted(shard.name)
    other = f"/summaries/{earlier}"
    if twin.name is not None:
        other = f"{quoted(twin.name)} in {other}"
    detail = f"the {shard.fingerprint.rows:,} rows of {own} are the same as those of {other}"
    if has_other_predictions:
        detail += (
            " but for their predictions. To compare two models, give one as baseline. To pool "
            "repeats or horizons, name the column that tells them apart in segments, and give "
            "row_id."
        )
    else:
        detail += f". {_COUNTED_TWICE} Leave one out."
    return problem("repeated-rows", detail, f"/summaries/{index}")


def _with_options(summary: Summary, options: RowOptions) -> Summary:
    layout = summary.layout
    lags = layout.lags if options.lags is None else options.lags
    independent = layout.is_independent or options.independent
    check_independence(independent=independent, has_cluster=layout.has_cluster, lags=lags)
    if lags is not None and not (summary.whole.get(TimeSums) or summary.whole.get(PositionSums)):
        detail = "a summary lacks the sums that lags needs. Summarize its rows again, with lags."
        raise problem("conflicting-fields", detail, "/lags")
    unused = 0 if options.allow_unused_targets else summary.unused_targets
    layout = replace(layout, lags=lags, is_independent=independent)
    return replace(summary, layout=layout, unused_targets=unused)


def _name_of_the_data(shards: Sequence[Shard]) -> dict[str, str]:
    names = list(dict.fromkeys(shard.name for shard in shards if shard.name))
    return {"data": enumerated(names, _FILES_NAMED)} if names else {}
