"""Clues that the machine has no NVIDIA GPU. This rules causes out, so any sign of one overrules them."""

import re
from collections.abc import Sequence

from classifiers.extraction.clues import CLAIMED, Clue
from kb.facts import Fact
from kb.versions import version

# A supposition, an error's advice, or a machine other than the one that fails.
_ANOTHER_MACHINE = (
    r"\b(?:if|when|unless|whether|works?|worked|fine|buil[dt]|building|compiled?|made|container|docker|node|ci|from|"
    r"your?|for people|users|might|as though|says?|claims?|thinks?)\b[^.]*$|\b(?:runs|ran|not|than) (?:on |"
    r"with )?(?:an? |my )?$"
)
_IT_WORKS_THERE = r"(?![a-z ,]{0,24}(?<!not )(?<!n't )\b(?:works|worked|is fine|runs fine)\b)"
_ONLY_IN_A_GUEST = r"(?! (?:in|inside|within|under|from) (?:\w+ )?(?:container|docker|pod|wsl|lxc))"
_MACHINE = r"(?:machine|pc|laptop|computer|server|box|vm|vps|instance|host|system|desktop)"
_GPU = (
    r"(?:(?:nvidia|cuda|dedicated|discrete)[ -](?:capable )?)?(?:gpu|(?:graphics|video) card|(?<=nvidia )card|"
    r"(?<=capable )card|(?<=nvidia )graphics)s?\b"
    r"(?! (?:support|access|memory|usage|load|util|accel|driver|detected|found|visible|available|at index|is|gets|"
    r"listed|left))"
)
_OTHER_MAKE = r"(?:(?:amd|intel)(?:\(r\)|®)? (?:gpu|card|graphics|radeon|rx|u?hd|iris|arc|xe|integrated)|radeon)\b"
_APPLE_CHIP = r"m[1-5](?: ?(?:pro|max|ultra))?"


def _absent(needles: str, pattern: str) -> Clue:
    pattern = f"(?:{pattern}){_IT_WORKS_THERE}{_ONLY_IN_A_GUEST}"
    return Clue("nvidia_gpu", CLAIMED, needles, pattern, "absent", _ANOTHER_MACHINE)


CLUES = [
    _absent(
        "t have a|t have nv|t have gpu|t own|have no |has no ",
        rf"\b(?:i|we|it|{_MACHINE}) (?:do(?:es)?(?:n'?t| not) (?:have|own)|ha(?:ve|s) no) (?:an? |any )?{_GPU}",
    ),
    _absent(
        "no nvidia|no gpu|no dedicated|no discrete|no graphics|without a|without gpu|without nvidia",
        rf"\bwith(?: no|out(?: an)?) (?=nvidia){_GPU}|\b{_MACHINE} with(?: no|out(?: an?y?)?) {_GPU}|"
        rf"\bno {_GPU} (?:here|(?:in|on) (?:this|my) {_MACHINE})|\bno (?=dedicated|discrete){_GPU}|"
        r"\bno nvidia (?:gpu|card) (?:in|on) (?:th|my)",
    ),
    _absent("cpu-only|cpu only|gpu-less|gpuless", rf"\b(?:cpu[ -]only|gpu-?less) {_MACHINE}\b(?!, please)"),
    _absent(
        "card is|gpu is| amd|:amd|radeon| intel|:intel",
        r"\b(?:card|gpu) is (?:not (?:an? )?(?:cuda|nvidia)|(?:an? )?(?:amd|radeon|intel)\b)|"
        rf"\b(?:my|have(?: an?)?|got an?|using(?: an?)?|only(?: an?)?|(?:gpu|card|"
        rf"graphics)\W{{0,2}}:\W{{0,2}}) {_OTHER_MAKE}|"
        r"\b(?:mine(?:'s| is)|i'?m on) (?:an )?amd\b(?! (?:cpu|ryzen|epyc))|^\W*gpu\W*: *(?:amd|intel)\W*$",
    ),
    # A ticked box of an issue form. Intel and AMD make processors too, so an NVIDIA box must stand empty.
    Clue("nvidia_gpu", CLAIMED, "] amd|] intel|] apple", r"\[[x+*✓]\] (?:amd|intel|apple)\b(?! cpu)", "ticked"),
    _absent(
        "compatible controller|mesa intel|device-1: ",
        r"(?:vga compatible controller|graphics: +device-1): (?:intel|amd|advanced micro)|graphics:? mesa intel",
    ),
    _absent(
        "macbook|apple m|apple silicon|m1 mac|m2 mac|m3 mac|m4 mac|m5 mac|mac m",
        rf"\b(?:(?:my|an?|this)(?: [\w-]+)? macbook|apple {_APPLE_CHIP}|(?:on|an?|my) apple silicon|"
        rf"{_APPLE_CHIP} mac(?:book\w*)?|"
        rf"mac(?:book)?(?: pro| air| mini| studio)? {_APPLE_CHIP})\b|-macbook-",
    ),
    _absent(
        "显卡|独显|核显|集显|n卡|a卡",
        r"(?<![里内中])没有(?:独立|英伟达| ?nvidia ?)?的?(?:显卡(?!驱动)|独显|n卡)|"
        r"只有(?:核显|集显)|我(?:的|是|用的是)a卡",
    ),
]

_HAS_NVIDIA = re.compile(
    r"\b(?:my|our|its|the|i have an?|has an?|and an?|plus an?) (?:dedicated |discrete )?nvidia (?:gpu|card|one|"
    r"graphics)|"
    r"\[[x+*✓]\] nvidia|(?:gpus?|controller|device-\d|card is)\W{1,6}nvidia(?! driver)|"
    r"(?:instead of|rather than|but not|and not) (?:the |my )?nvidia|\bmy nvidia\b(?![ -](?:driver|smi))|"
    r"\b(?:optimus|geforce|quadro)\b|hybrid graphics|(?:plus|\+) (?:an? )?nvidia|(?:u?hd|iris|radeon) is also"
)
_WORKS_REMOTELY = re.compile(
    r"\b(?:ssh|remote(?:ly)?|colab|kaggle|cluster|slurm|runpod|egpu|aws|ec2|gcp|cloud|log(?:ged)? ?in(?:to)?)\b"
)


def weigh_absence(facts: list[Fact], lower: Sequence[str]) -> list[Fact]:
    """The facts, without an absence that the rest of the post puts in doubt."""
    claim = next((fact for fact in facts if fact.name == "nvidia_gpu"), None)
    if claim is None:
        return facts
    others, text = [fact for fact in facts if fact is not claim], "\n".join(lower)
    known = {fact.name: fact.value for fact in others}
    # Macs had NVIDIA chips, and CUDA, up to 10.2.
    old_mac = known.get("os") == "macos" and version(known.get("toolkit", "11")) < (11,)
    if (
        known.keys() & {"gpu", "driver", "driver_cuda", "compute_capability"}
        or old_mac
        or (claim.value == "ticked" and "[ ] nvidia" not in text and "[] nvidia" not in text)
        or _HAS_NVIDIA.search(text)
        or _WORKS_REMOTELY.search(text)
    ):
        return others
    return [*others, Fact(claim.name, "absent", claim.line, claim.trust)]
