"""What the figures in PyTorch's out-of-memory message say about where the memory went."""

import re
from dataclasses import dataclass

_SIZE = r"(\d{1,9}(?:\.\d{1,2})?) (bytes|[kmg]ib)"
_GIB = {"bytes": 2**-30, "kib": 2**-20, "mib": 2**-10, "gib": 1}
# The message was reworded in PyTorch 2.1, at first with a misspelt "capacity".
_WORDINGS = (
    re.compile(
        rf"{_SIZE} \(gpu \d+; {_SIZE} total capacity; {_SIZE} already allocated; {_SIZE} free;"
        rf"(?:[^;]{{0,20}}allowed;)? {_SIZE} (?:reserved|cached)"
    ),
    re.compile(
        rf"{_SIZE}\. gpu \d* ?has a total capaci?ty of {_SIZE} of which {_SIZE} is free\."
        rf".{{0,600}}?allocated memory {_SIZE} is allocated by pytorch.{{0,100}}?and {_SIZE} is reserved"
    ),
)
_OPENING = "tried to allocate "
_OVERHEAD = 2.5  # GiB that a desktop and the CUDA context can take without anything being amiss


@dataclass(frozen=True)
class Shortage:
    """Sizes are in GiB."""

    wanted: float
    total: float
    free: float
    held: float  # by the failing process

    @property
    def elsewhere(self) -> float:
        return self.total - self.free - self.held

    @property
    def kind(self) -> str:
        """One "request" exceeds the card, the card has "room" for it, "others" fill it, or the "job" itself does."""
        if self.wanted > self.total:
            return "request"
        if self.free > 2 * self.wanted + 1:
            return "room"
        return "others" if self.elsewhere > max(_OVERHEAD, self.total / 3, self.wanted) else "job"


def shortage(lowered: str) -> Shortage | None:
    start = lowered.find(_OPENING)
    if start < 0:
        return None
    for wording in _WORDINGS:
        if found := wording.match(lowered, start + len(_OPENING)):
            wanted, total, third, fourth, cache = (float(found[n]) * _GIB[found[n + 1]] for n in range(1, 10, 2))
            if wording is not _WORDINGS[0]:
                return Shortage(wanted, total, free=third, held=fourth + cache)
            return Shortage(wanted, total, free=fourth, held=third + cache if found[0].endswith("cached") else cache)
    return None
