"""Users' text, made safe to print and short enough to show."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import zip_longest
from unicodedata import bidirectional

BLANK = "(blank)"
_GAP = "..."
# Joiners and wide spaces, which ordinary text holds.
_HARMLESS = "\u200c\u200d\u00a0\u202f\u3000"
_BEFORE_A_SEPARATOR = re.compile(r"(?= [=×(\[]|[;:,.] )")

_BEFORE_A_COUNT = re.compile(r"(?= and [\d,]+ more$)")
_SHORTEST_ITEM = 40


def printable(text: str) -> str:
    """Return the text with control characters spelled out, so that it cannot drive a terminal."""
    if text.isprintable():
        return text
    return "".join(
        c if c.isprintable() or c in _HARMLESS else c.encode("unicode_escape").decode()
        for c in text
    )


def in_reading_order(text: str) -> str:
    """Return the text with marks that keep a right-to-left name from reversing what follows it."""
    if text.isascii() or {"R", "AL"}.isdisjoint(map(bidirectional, text)):
        return text
    return _BEFORE_A_SEPARATOR.sub("\N{LEFT-TO-RIGHT MARK}", text)


def shortened(text: str, limit: int) -> str:
    """Return the text without its middle if it is too long. Paths and ids differ at their end."""
    text = printable(text)
    if len(text) <= limit:
        return text
    kept = limit - len(_GAP)
    return text[: kept - kept // 2] + _GAP + text[-(kept // 2) :]


def shortened_list(text: str, limit: int) -> str:
    """Return a list such as "a, b and 3 more" with each item shortened, so that none is lost."""
    if len(printable(text)) <= limit:
        return printable(text)
    listed, *more = _BEFORE_A_COUNT.split(text)
    items = listed.split(", ")
    shown = shortened_apart(items, max(limit // len(items), _SHORTEST_ITEM))
    return shortened(", ".join([shown[item] for item in items]) + "".join(more), 2 * limit)


def shortened_apart(labels: Iterable[str | None], limit: int) -> dict[str | None, str]:
    """Return a short text for each label, such that no two read alike."""
    shown = {label: BLANK if label is None else shortened(label, limit) for label in labels}
    cut_alike = defaultdict(list)
    for label, text in shown.items():
        if label is not None and len(printable(label)) > limit:
            cut_alike[text].append(label)
    for group in cut_alike.values():
        if len(group) > 1:
            parting = _first_difference([printable(label) for label in group])
            shown |= {label: _around(printable(label), parting, limit) for label in group}
    seen: Counter[str] = Counter()
    for label, text in shown.items():
        reading = " ".join(text.split())
        seen[reading] += 1
        if seen[reading] > 1:
            shown[label] = f"{text} ({seen[reading]})"
    return shown


def _first_difference(texts: list[str]) -> int:
    places = enumerate(zip_longest(*texts))
    return next((at for at, characters in places if len(set(characters)) > 1), 0)


def _around(text: str, position: int, limit: int) -> str:
    """Return the text's start, and the part at this position."""
    head = limit // 3
    start = max(position - limit // 6, head)
    stop = start + limit - head - 2 * len(_GAP)
    return text[:head] + _GAP * (start > head) + text[start:stop] + _GAP * (stop < len(text))
