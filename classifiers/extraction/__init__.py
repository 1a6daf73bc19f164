"""The facts that a message states, each with the line that states it."""

from classifiers.extraction import build, gpu, machine, versions
from classifiers.extraction.clues import ClueSet
from classifiers.extraction.smi_query import queried_facts
from classifiers.masking import fold_case
from kb.facts import Facts

_CLUES = ClueSet([*versions.CLUES, *machine.CLUES, *build.CLUES, *gpu.CLUES])


def extract_facts(text: str) -> Facts:
    """The facts in a message that `prepare` has cleaned."""
    lines = list(dict.fromkeys(text.split("\n")))
    lower = list(map(fold_case, lines))
    found = _CLUES.read(lines, lower)
    return Facts(gpu.reconcile([*found, *gpu.find_gpu(lines, lower), *queried_facts(text)]))
