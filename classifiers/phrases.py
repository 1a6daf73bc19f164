"""Finds many phrases in one pass over a text."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Generic, TypeVar

from ahocorasick_rs import AhoCorasick, Implementation

T = TypeVar("T")


class Phrases(Generic[T]):
    """Phrases with what each stands for; one phrase may stand for several things."""

    def __init__(self, meanings: Iterable[tuple[str, T]]) -> None:
        grouped: dict[str, list[T]] = {}
        for phrase, meaning in meanings:
            grouped.setdefault(phrase, []).append(meaning)
        self._meanings = list(grouped.values())
        # A full table of transitions takes a few megabytes, and searches twice as fast as the default.
        automaton = AhoCorasick(list(grouped), store_patterns=False, implementation=Implementation.DFA)
        self._find = automaton.find_matches_as_indexes

    def occur_in(self, text: str) -> bool:
        return bool(self._find(text))

    def spans(self, text: str) -> list[tuple[int, int, T]]:
        """Every occurrence, overlapping ones too, as (start, end, meaning)."""
        return [(start, end, meaning) for n, start, end in self._find(text, True) for meaning in self._meanings[n]]

    def lines_with_any(self, lines: Sequence[str]) -> list[int]:
        found = self._find("\n".join(lines))
        return line_numbers(line_starts(lines), [[start for _, start, _ in found]]) if found else []

    def positions(self, text: str) -> dict[T, list[list[int]]]:
        """For each meaning, where each of its phrases starts."""
        by_phrase: dict[int, list[int]] = {}
        for number, start, _ in self._find(text, True):
            by_phrase.setdefault(number, []).append(start)
        found: dict[T, list[list[int]]] = {}
        for number, starts in by_phrase.items():
            for meaning in self._meanings[number]:
                found.setdefault(meaning, []).append(starts)
        return found


def line_starts(lines: Sequence[str], separator: str = "\n") -> list[int]:
    """Where each line would start if they were joined."""
    return list(accumulate(map(len(separator).__add__, map(len, lines)), initial=0))


def line_numbers(starts: Sequence[int], positions: Iterable[Iterable[int]]) -> list[int]:
    """The lines that hold these positions, each once and in order."""
    return sorted({bisect_right(starts, position) - 1 for group in positions for position in group})
