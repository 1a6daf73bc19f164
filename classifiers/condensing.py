"""Cuts a long log down to the lines that can bear on a diagnosis."""

import re
from collections.abc import Iterator

from classifiers.masking import fold_case
from classifiers.signs import find_signs, spell_out_errors
from classifiers.vocabulary import FAILURE, MACHINE, TOPIC
from kb.report_reading import report_lines

MAX_CHARACTERS = 30_000
LONGEST_LINE = 400
_OPENING_LINES, _CLOSING_LINES = 12, 6
_LINES_PER_SIGN = 3
# Where a log that lost its line breaks had them: before a counter or a date, or at a break spelled out for JSON.
_RECORD = re.compile(r" (?=\[ *\d|\d{4}-\d\d-\d\d[ T]\d)|\\r\\n|\\n(?=[A-Z ])")
_WORDS = re.compile(r"\b[a-z_]{3,}")


def _pieces(line: str) -> Iterator[str]:
    """A long line in parts, broken after a sentence or else at a space."""
    start = 0
    while len(line) - start > LONGEST_LINE:
        window = start + LONGEST_LINE // 3, start + LONGEST_LINE
        end = line.rfind(". ", *window) + 1 or line.rfind(" ", *window) + 1 or window[1]
        yield line[start:end]
        start = end
    yield line[start:]


def short_lines(text: str) -> list[str]:
    """The lines that are not blank, none longer than LONGEST_LINE."""
    lines = [line for line in text.split("\n") if line and not line.isspace()]
    if max(map(len, lines), default=0) <= LONGEST_LINE:
        return lines
    records = (record for line in lines for record in (_RECORD.split(line) if len(line) > LONGEST_LINE else [line]))
    return [piece for record in records if record.strip() for piece in _pieces(record)]


def _from_both_ends(numbers: set[int]) -> Iterator[int]:
    """The first failure of a log is often the cause and the last its verdict; the middle repeats them."""
    ordered = sorted(numbers)
    for step in range(len(ordered)):
        yield ordered[step // 2 if step % 2 == 0 else -(step // 2) - 1]


def _by_importance(lower: list[str]) -> Iterator[int]:
    yield from report_lines(lower)
    for numbers in find_signs("\n".join(lower)).values():
        for number in numbers[:_LINES_PER_SIGN]:
            yield from range(max(0, number - 2), min(len(lower), number + 3))
    yield from range(min(_OPENING_LINES, len(lower)))
    yield from range(max(0, len(lower) - _CLOSING_LINES), len(lower))
    # Line by line, because the matches of a whole log would take more memory than the log.
    failure, topic, machine = (
        {n for n, line in enumerate(lower) if words.occur_in(line)} for words in (FAILURE, TOPIC, MACHINE)
    )
    seen: dict[frozenset[str], int] = {}
    for kind in (failure & topic, machine, topic, failure):
        # A log repeats itself with other numbers: one line for each set of words is enough.
        fresh = {n for n in sorted(kind) if seen.setdefault(frozenset(_WORDS.findall(lower[n])), n) == n}
        # No one kind of line may crowd out the others.
        room = MAX_CHARACTERS // 4
        for number in _from_both_ends(fresh):
            room -= len(lower[number]) + 1
            if room < 0:
                break
            yield number


def condense(text: str) -> str:
    """The text itself if it is short; else at most MAX_CHARACTERS of its lines, in their order."""
    if len(text) <= MAX_CHARACTERS:
        return text
    lines = short_lines(text)
    kept: set[int] = set()
    room = MAX_CHARACTERS
    for number in _by_importance([spell_out_errors(line) if "cu" in line else line for line in map(fold_case, lines)]):
        if number not in kept and len(lines[number]) < room:
            kept.add(number)
            room -= len(lines[number]) + 1
    return "\n".join(lines[number] for number in sorted(kept))
