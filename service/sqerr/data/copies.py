"""Refuse files whose rows would count twice."""

from functools import reduce

from sqerr.core.fingerprints import Fingerprint
from sqerr.errors import Fault, SqerrError, problems


class Copies:
    """The fingerprint of each file, by its name."""

    def __init__(self) -> None:
        self._files: dict[str | None, Fingerprint] = {}

    def add(self, name: str | None, part: Fingerprint) -> None:
        self._files[name] = self._files[name].plus(part) if name in self._files else part

    def plus(self, other: "Copies") -> "Copies":
        both = Copies()
        for name, part in [*self._files.items(), *other._files.items()]:
            both.add(name, part)
        return both

    def refuse(self) -> None:
        """A file may repeat one other, or all others, as where parts lie beside their whole."""
        if not self._files:
            return
        first_with: dict[tuple[int, int], str | None] = {}
        for name, own in self._files.items():
            first = first_with.setdefault((own.digest, own.rows), name)
            if first != name and own.is_telling:
                raise _repeated(name, own.rows, f"{first}", "Leave one of them out.")
        everything = reduce(Fingerprint.plus, self._files.values())
        for name, own in self._files.items():
            if own.is_telling and own.plus(own) == everything:
                raise _repeated(name, own.rows, "the other files together", "Leave it out.")


def _repeated(name: str | None, rows: int, others: str, cure: str) -> SqerrError:
    detail = f"it holds the same {rows:,} rows as {others}, which would count twice. {cure}"
    return problems("repeated-rows", [Fault("", detail, source=name)])
