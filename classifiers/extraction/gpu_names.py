"""Every way of typing the GPUs in the table: "RTX 3060 Ti", "rtx3060ti", "3060ti"."""

from collections.abc import Iterator
from enum import IntEnum
from itertools import product
from typing import NamedTuple

from classifiers.phrases import Phrases
from kb.gpus import BY_NAME


class Certainty(IntEnum):
    """When a spelling means the GPU."""

    IF_CALLED_A_GPU = 0  # "470" is mostly a driver, and "L2" a cache
    IN_PROSE = 1  # "3060" in a log is just a number
    ALWAYS = 2


class Spelling(NamedTuple):
    name: str
    certainty: Certainty


# These name a whole generation, or a text editor, more often than a product.
_NOT_PRODUCTS = {"Blackwell", "Rubin", "Nano"}
_BRANDS = {"gtx", "gt", "rtx", "tesla", "quadro", "jetson"}
_WORDS_IN_THEIR_OWN_RIGHT = {"l2", "a2", "m4", "m6", "k8", "p6", "m10", "p10", "t10", "titan"}
_ALSO_CALLED = {
    "Jetson AGX Orin": ["orin agx", "jetson orin"],
    "Jetson Orin Nano": ["jetson nano orin"],
    "Jetson AGX Xavier": ["xavier agx", "jetson xavier"],
    "Jetson AGX Thor": ["jetson thor"],
    "RTX PRO 6000": ["rtx 6000 pro", "6000 pro", "rtx 6000 blackwell"],
}


def _forms(name: str) -> Iterator[list[str]]:
    brand, *rest = words = name.lower().split()
    yield words
    yield from (other.split() for other in _ALSO_CALLED.get(name, []))
    if brand not in _BRANDS or rest in ([], ["nano"], ["agx"], ["nx"]) or rest[0] in _BRANDS:
        return
    if not rest[0].isdigit():
        yield from [rest] if " ".join(rest).upper() not in BY_NAME else []
    elif brand in ("gtx", "rtx") and not rest[0].endswith("00"):
        yield rest
        yield ["rtx" if brand == "gtx" else "gtx", *rest]  # people mix the two up
        yield [rest[0], brand, *rest[1:]]
        if rest[1:] == ["super"]:
            yield from ([brand, f"{rest[0]}s"], [f"{rest[0]}s"])


def _certainty(phrase: str) -> Certainty:
    if phrase in _WORDS_IN_THEIR_OWN_RIGHT or (phrase.isdigit() and len(phrase) == 3):
        return Certainty.IF_CALLED_A_GPU
    return Certainty.IN_PROSE if phrase.rstrip("ms").isdigit() or len(phrase) < 4 else Certainty.ALWAYS


def _spellings() -> Iterator[tuple[str, Spelling]]:
    for name in sorted(BY_NAME.keys() - _NOT_PRODUCTS):
        for *first, last in _forms(name):
            for gaps in product(("", " ", "-", "_") if len(first) < 3 else ("", " "), repeat=len(first)):
                phrase = "".join(word + gap for word, gap in zip(first, gaps, strict=True)) + last
                yield phrase, Spelling(name, _certainty(phrase))


NAMES = Phrases(_spellings())
