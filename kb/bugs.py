"""Known defects of CUDA releases, and failures that only look like one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ahocorasick_rs import BytesAhoCorasick, MatchKind

from kb.facts import Facts
from kb.tables import load
from kb.versions import version


@dataclass(frozen=True)
class KnownBug:
    """A row of `data/bugs.toml`, which explains the fields."""

    id: str
    cause: str
    what: str
    fix: str
    needs: Sequence[str]
    sources: Sequence[str]
    patterns: Sequence[str] = ()
    first: str | None = None
    last: str | None = None
    mended_in: str | None = None
    needs_toolkit: bool = False
    unverified: Sequence[str] = ()

    def shows_in(self, lowered: str) -> bool:
        return all(word in lowered for word in self.needs) and all(re.search(each, lowered) for each in self.patterns)

    def may_affect(self, toolkit: str | None) -> bool:
        """False only where a confirmed bound excludes the toolkit. Versions compare as far as both are spelled out."""
        if not toolkit:
            return not self.needs_toolkit
        theirs = version(toolkit)
        if theirs[2:] > (9,):
            theirs = theirs[:2]  # nvcc's build number, as in V13.2.78, does not tell the update
        first, last = (
            version(bound or "") if name not in self.unverified else ()
            for name, bound in (("first", self.first), ("last", self.last))
        )
        return theirs[: len(first)] >= first[: len(theirs)] and theirs[: len(last)] <= last[: len(theirs)]


BUGS = [KnownBug(**row) for row in load("bugs")["bugs"]]
# Every post is searched and hardly any has a signature, so one pass over its bytes comes first. Only a leftmost
# search uses the processor's vector instructions.
_FIRST_WORDS = sorted({bug.needs[0] for bug in BUGS})
_FINDER = BytesAhoCorasick([word.encode() for word in _FIRST_WORDS], matchkind=MatchKind.LeftmostFirst)


def known_bug(text: str, facts: Facts) -> KnownBug | None:
    """The bug whose signature is in the text, unless the asker's toolkit is known to be free of it."""
    matches = _FINDER.find_matches_as_indexes(text.encode(errors="replace").lower())
    found = {_FIRST_WORDS[number] for number, _, _ in matches}
    for bug in BUGS:
        if bug.needs[0] in found and bug.may_affect(facts.get("toolkit")) and bug.shows_in(text.lower()):
            return bug
    return None
