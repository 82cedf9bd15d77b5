"""Combine a stream of parts pairwise."""

from collections.abc import Callable, Iterable
from typing import TypeVar

Part = TypeVar("Part")


def reduce_as_tree(parts: Iterable[Part], combine: Callable[[Part, Part], Part]) -> Part:
    """Reduce the parts in order, as a balanced tree that holds log(n) of them at once."""
    stack: list[Part] = []
    for count, part in enumerate(parts, 1):
        stack.append(part)
        for _ in range((count & -count).bit_length() - 1):
            stack[-2:] = [combine(stack[-2], stack[-1])]
    while len(stack) > 1:
        stack[-2:] = [combine(stack[-2], stack[-1])]
    return stack[0]
