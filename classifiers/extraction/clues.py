"""A clue is a pattern that reveals one fact; the other modules here are lists of them."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from classifiers.phrases import Phrases, line_numbers, line_starts
from kb.facts import Fact, Trust

CLAIMED, PRINTED = Trust.CLAIMED, Trust.PRINTED

# These facts are lists: every clue adds to them.
_LISTS = ("targets", "tried")
_CLAUSE_END = re.compile(r"[.;!?] |, (?:but|and|while|yet)\b| but ")


@dataclass(frozen=True)
class Found:
    """A match in the lower-case line, with the line as written."""

    match: re.Match[str]
    line: str

    def __getitem__(self, group: int) -> str:
        return self.match[group] or ""

    def as_written(self, group: int = 1) -> str:
        return self.line[self.match.start(group) : self.match.end(group)]


@dataclass(frozen=True, eq=False)
class Clue:
    fact: str
    trust: Trust
    needles: str  # literals between bars; the pattern is only tried on lines that hold one
    pattern: str = ""  # in lower case; by default, any needle
    value: str | Callable[[Found], str | None] | None = None  # by default, the first group
    not_after: str = ""  # a match does not count if the clause before it ends like this
    with_any: tuple[str, ...] = ()  # for a slow pattern with a common needle: the line must hold one of these too

    @cached_property
    def regex(self) -> re.Pattern[str]:
        return re.compile(self.pattern or "|".join(map(re.escape, self.needles.split("|"))))

    def values(self, line: str, lower: str) -> Iterator[str]:
        if self.with_any and not any(map(lower.__contains__, self.with_any)):
            return
        for match in self.regex.finditer(lower):
            if self.not_after and re.search(self.not_after, clause_before(lower, match.start())):
                continue
            value = self.value(Found(match, line)) if callable(self.value) else self.value or match[1]
            if value:
                yield value


def clause_before(lower: str, position: int) -> str:
    return _CLAUSE_END.split(lower[max(0, position - 60) : position])[-1]


class ClueSet:
    """For each fact, the first clue in the list that matches decides, at its first match."""

    def __init__(self, clues: Sequence[Clue]) -> None:
        self._clues = clues
        self._needles = Phrases((needle, n) for n, clue in enumerate(clues) for needle in clue.needles.split("|"))

    def read(self, lines: Sequence[str], lower: Sequence[str]) -> list[Fact]:
        facts: dict[str, Fact] = {}
        starts = line_starts(lower)
        for n, positions in sorted(self._needles.positions("\n".join(lower)).items()):
            clue = self._clues[n]
            if clue.fact in facts and clue.fact not in _LISTS:
                continue
            numbers = line_numbers(starts, positions)
            for number, value in ((i, value) for i in numbers for value in clue.values(lines[i], lower[i])):
                first = facts.setdefault(clue.fact, Fact(clue.fact, value, lines[number].strip(), clue.trust))
                if clue.fact not in _LISTS:
                    break
                # What a log shows is not mixed with what the asker remembers trying.
                if clue.trust == first.trust:
                    merged = " ".join(dict.fromkeys(f"{first.value} {value}".split()))
                    facts[clue.fact] = Fact(clue.fact, merged, first.line, first.trust)
        return list(facts.values())
