"""The asker's GPU, as people and tools write it, and its compute capability."""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum

from classifiers.extraction.clues import CLAIMED, PRINTED, Clue, clause_before
from classifiers.extraction.gpu_names import NAMES, Certainty, Spelling
from kb.facts import Fact
from kb.gpus import BY_NAME
from kb.versions import capability, sm_number


class _Standing(IntEnum):
    NOT_IN_USE = 0  # the old card, or the one on which it works
    MENTIONED = 1
    FAILS_ON_IT = 2
    LISTED_BY_A_TOOL = 3


_PART_OF_SOMETHING_BEFORE = re.compile(
    r"(?:(?<!nvidi)(?<!geforc)(?<!quadr)(?<!\b\d)[a-z]|\d[a-wyz]|[\d#]|\d[.:,]|\d\dx|"
    r"\b(?:line|port|error|code|pid|apple|macbook|amd|radeon|rx|arc|ryzen|intel)\W{1,2})$"
)
_PART_OF_SOMETHING_AFTER = re.compile(
    r"[a-ln-rt-z0-9]|[sm][a-z0-9]|[.:,]\d|\.\.\.| ?x ?\d{3}| ?(?:[km]i?b|bytes|ms|cache|norm|loss|regul\w+|"
    r"pixels|samples|steps|epochs|lines|tokens|series|drivers?|images|files|rows)\b"
)
_CALLED_A_GPU_BEFORE = re.compile(r"\b(?:nvidia|geforce|gpus?(?: model and memory)?|card(?: is an?)?)\W{1,3}$")
_CALLED_A_GPU_AFTER = re.compile(r"s?\W{0,2}(?:(?:gpus?|cards?|laptop|mobile|sxm\d?|pcie|\d{1,2} ?gb?)\b|显卡)")
_OWNED_BEFORE = re.compile(r"\b(?:my|an?|its|it's)\W{1,2}$")
_STANDS_ALONE_BEFORE = re.compile(r"(?:^|[^\x00-\x7f]|(?:^|[^\d:=])[ ,]\(?|\d, |\b\d ?[x*] ?)$")
_STANDS_ALONE_AFTER = re.compile(r"$|[^\x00-\x7f]|[sm]?[,.:)?!]?(?: |$)")
_NOT_IN_USE_BEFORE = re.compile(
    r"\b(?:from|not|isn'?t|than|unlike|instead of|previous\w*|replac\w+|swapped|had|used to \w+|until now[\w ]+|"
    r"(?:work(?:s|ed)|fine|ok|ran|passes)(?: \w+){0,2} (?:on|with))"
    r"(?: (?:an?|my|the|our|old|nvidia|geforce|gtx|rtx|\d+ ?gb|(?:friend|colleague)'?s))* $"
)
_NOT_IN_USE_AFTER = re.compile(r"(?: \w+){0,3} (?:works|worked|(?:is|was|runs?|ran) (?:fine|ok|without))\b")
_FAILS_ON = re.compile(
    r"(?:\b(?:fail|crash|break|die|error|hang)\w*(?: \w+){0,2}|(?:not|n't) (?:work|run|start)) (?:on|with)"
    r"(?: (?:an?|my|the|our|new|nvidia|geforce))* $"
)
_AN_EXAMPLE = re.compile(r"(?:such as|e\.g\.,?|supported on) (?:an? |the |nvidia )*$")
_TOOL_LINE = re.compile(r"^\| +\d+ |(?:device|gpu) ?#?\d: |name[:=] ?|with cuda capability|found gpu\d|cuda:\d ")
_LOG_LINE = re.compile(r"\d\d:\d\d|[/\\]\w+[/\\]|\d  +\d|\d, \d+, \d")


def _is_a_name(line: str, start: int, end: int, certainty: Certainty) -> bool:
    before = line[max(0, start - 24) : start]
    if _PART_OF_SOMETHING_AFTER.match(line, end) or _PART_OF_SOMETHING_BEFORE.search(before):
        return False
    if certainty == Certainty.ALWAYS or len(line.strip()) <= end - start + 1 or _CALLED_A_GPU_AFTER.match(line, end):
        return True
    if certainty == Certainty.IF_CALLED_A_GPU:
        is_number = line[start].isdigit()  # "nvidia 470" is a driver, and "my M4" is a Mac
        return bool((_OWNED_BEFORE if is_number else _CALLED_A_GPU_BEFORE).search(before))
    if _CALLED_A_GPU_BEFORE.search(before) or _OWNED_BEFORE.search(before):
        return True
    return bool(
        _STANDS_ALONE_BEFORE.search(before) and _STANDS_ALONE_AFTER.match(line, end) and not _LOG_LINE.search(line)
    )


def _mentions(line: str, spans: list[tuple[int, int, Spelling]]) -> Iterator[tuple[_Standing, str]]:
    covered = 0
    usual = _Standing.LISTED_BY_A_TOOL if _TOOL_LINE.search(line) else _Standing.MENTIONED
    for start, end, spelling in sorted(spans, key=lambda span: (span[0], -span[1])):
        if start >= covered and _is_a_name(line, start, end, spelling.certainty):
            covered = end
            before = clause_before(line, start)
            if _FAILS_ON.search(before):
                yield max(usual, _Standing.FAILS_ON_IT), spelling.name
            elif _AN_EXAMPLE.search(line, max(0, start - 24), start) or line.startswith("+", end):
                continue
            elif _NOT_IN_USE_BEFORE.search(before) or _NOT_IN_USE_AFTER.match(line, end):
                yield _Standing.NOT_IN_USE, spelling.name
            else:
                yield usual, spelling.name


def find_gpu(lines: Sequence[str], lower: Sequence[str]) -> list[Fact]:
    """The GPU from the table that the message most plainly says is in use; of equals, the first."""
    best, found = (-1, False), []
    for number in NAMES.lines_with_any(lower):
        for standing, name in _mentions(lower[number], NAMES.spans(lower[number])):
            if (rank := (standing, BY_NAME[name].sm is not None)) > best:
                trust = PRINTED if standing == _Standing.LISTED_BY_A_TOOL else CLAIMED
                best, found = rank, [Fact("gpu", name, lines[number].strip(), trust)]
    return found


_REQUIRED = (
    r"\b(?:requir\w*|needs?|least|minimum|min|maximum|only|support\w*|than|below|above|compatible with|"
    r"built (?:for|with)|compiled for)\b[a-z :(]{0,44}$"
)
_NOT_A_FLOOR = r"(?![\d+]|\.\d| ?(?:or|and) (?:higher|newer|later|above|greater|up))"
CLUES = [
    Clue(
        "compute_capability",
        PRINTED,
        "with cuda capability",
        r"with cuda capability sm_(\d{2,3})",
        lambda f: capability(int(f[1])),
    ),
    Clue("compute_capability", PRINTED, "major/minor", r"major/minor version number: *(\d{1,2}\.\d)"),
    Clue(
        "compute_capability", PRINTED, "minor", r"major[=:] ?(\d{1,2}),? minor[=:] ?(\d)\b", lambda f: f"{f[1]}.{f[2]}"
    ),
    Clue(
        "compute_capability",
        PRINTED,
        "capability|compute=",
        r"(?:device \d+: .{3,60}compute capability:?|which is of (?:cuda|compute) capability(?: \(cc\))?|"
        r"your .{0,60}has (?:compute |cuda )?capability|computecapability:|\bcompute=) ?\(?(\d{1,2})(?:\.|, )(\d)\b",
        lambda f: f"{f[1]}.{f[2]}",
    ),
    Clue(
        "compute_capability",
        CLAIMED,
        "capability|compute|cc |cc:|cc=|cc(|cc1|cc2|cc3|cc5|cc6|cc7|cc8|cc9",
        rf"(?:capability|compute(?:[ _]cap)?|\bcc)(?:[ :=(]|is|of|version){{0,5}}(\d{{1,2}}\.\d){_NOT_A_FLOOR}",
        None,
        _REQUIRED,
    ),
    Clue(
        "compute_capability",
        CLAIMED,
        "sm_|sm1|sm8|sm7",
        r"(?:\d|ti|blackwell|gpu|card),? (?:\((?:\w+, )?|is |is an? )sm_?(\d{2,3})\b",
        lambda f: capability(int(f[1])),
        _REQUIRED,
    ),
    Clue(
        "nvidia_gpu",
        CLAIMED,
        "t have|t own|have no|has no|no nvidia|out nvidia|an nvidia|card is|gpu is|amd |radeon|intel |没有",
        r"\b(?:i|we|it|pc|laptop|computer|machine) (?:do(?:es)?(?:n'?t| not) (?:have|own)|ha(?:ve|s) no) (?:an? |any )?"
        r"(?:nvidia|cuda|dedicated)?[ -]?(?:capable )?(?:gpu|(?:graphics |video )?card)\b"
        r"(?! (?:support|access|memory))|"
        r"\bwith(?: no|out(?: an)?) nvidia (?:gpu|card|graphics)|"
        r"\bno nvidia (?:gpu|card) (?:here|in th|in my|on th|on my)|"
        r"\b(?:card|gpu) is (?:not (?:an? )?(?:cuda|nvidia)|(?:an? )?(?:amd|radeon|intel)\b)|"
        r"\b(?:my|have(?: an?)?|using(?: an?)?|only(?: an?)?|(?:gpu|card|graphics) ?:) "
        r"(?:(?:amd|intel) (?:gpu|card|graphics|radeon|rx|u?hd|iris|arc)|radeon)\b|没有.{0,6}显卡(?!驱动)",
        "absent",
        r"\b(?:if|when|works?|fine|runs?|buil[dt]|compiled?|container|docker|node|ci)\b[^.]*$",
    ),
    # A card that the table lacks, older or newer than it.
    Clue(
        "gpu",
        CLAIMED,
        "rtx|gtx|gt |gts|geforce|quadro|tesla",
        r"\b((?:rtx|gtx|gts|gt) ?\d{3,4}m?(?: ?ti)?|geforce \d{3,4}m?(?: ?g[tsx]{1,2})?|"
        r"(?:quadro(?: fx)?|tesla) [a-z]?\d{3,4}m?)\b(?!\.\.\.|[ -]series)",
        lambda f: f[1].upper().replace("GEFORCE", "GeForce"),
        _AN_EXAMPLE.pattern,
    ),
]


def reconcile(facts: list[Fact]) -> list[Fact]:
    """Drop what the named GPU contradicts. A capability in prose may be a requirement, a target or a slip."""
    named = [fact.value for fact in facts if fact.name == "gpu"]
    gpu = BY_NAME.get(named[-1]) if named else None

    def contradicted(fact: Fact) -> bool:
        if fact.name == "nvidia_gpu":
            return any(other.name in ("gpu", "driver", "compute_capability") for other in facts)
        claimed = fact.name == "compute_capability" and fact.trust == CLAIMED
        return gpu is not None and claimed and sm_number(fact.value) not in gpu.sm_options

    return [fact for fact in facts if not contradicted(fact)]
