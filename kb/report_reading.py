"""Finds the diagnostic script's output in a message, however it was wrapped, quoted or cut, and reads the report."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from kb.report import NOT_IN_A_VALUE, PRODUCT, REPORT_VERSION, Device, Driver, Library, Program, Report, System, Tools

# What wrapping, quoting and Markdown put between two characters of a report.
_NOISE = r"[\s>|`*\\]"
_LONGEST_ENTRY = 900
_LONGEST_VERDICT = 1200


def _loose(*words: str) -> str:
    return "|".join(f"{_NOISE}{{0,40}}+".join(map(re.escape, word)) for word in words)


_GAP = f"{_NOISE}{{0,40}}+"
_LABELS = ("driver", "library", "device", "tools", "variables", "packages", "program")
_MARK = re.compile(
    rf"{_loose('cuda')}{_GAP}(?:{_loose('-triageverdict:')}|"
    rf"(?:{_loose('-triagereportv')}(?:{_GAP}\d){{1,3}}|{_loose('-triageend', *_LABELS)}){_GAP}:)"
)
_VERDICT, _HEADER, _END = f"{PRODUCT}verdict:", f"{PRODUCT}reportv", f"{PRODUCT}end:"
_PAIR = re.compile(r"(?:^|,)([^,=]+)=")
_BLANK_LINE = re.compile(r"\n[ >]*\n|\Z")

_NUMBERS = r"\d{1,5}(?:\.\d{1,5}){0,3}"
_OUTCOME = r"[a-z-]{1,20}|\w{1,40}:(?:error--?\d{1,10}|[a-z-]{1,20})"
_ANY_VALUE = r".{1,400}"
# Facts are made of these, so a value of another form is damage, such as a sentence that follows a cut.
_FORMS = {
    **dict.fromkeys(("version", "cuda", "ptx", "python", "toolkit"), _NUMBERS),
    **dict.fromkeys(("capability", "on"), r"\d{1,2}\.\d"),
    **dict.fromkeys(("start", "launch", "nvml"), _OUTCOME),
    **dict.fromkeys(("entries", "omitted", "cards"), r"\d{1,5}"),
    **dict.fromkeys(("free", "total"), r"[\d/-]{1,400}MiB"),
    **dict.fromkeys(("os", "place", "scheduler", "job", "env", "kind", "verdict", "debug"), r"[a-z0-9-]{1,20}"),
    "number": r"[\d/]{1,200}",
    "bits": "32|64",
    "nvcc": f"{_NUMBERS}|none",
    "unfit": r"\d{1,9}/\d{1,9}",
    "code": r"(?:(?:sm|compute)_\d{2,3}[af]?/?){1,60}(?:\.\.\.)?",
    "name": r".{1,80}",
}


@dataclass(frozen=True)
class Pasted:
    """A report as it arrived."""

    report: Report  # the entries that are whole
    complete: bool
    too_new: bool = False  # of a later version, so none of it is read


def _squashed(text: str) -> str:
    return re.sub(_NOISE, "", text)


def _fields(body: str) -> dict[str, str] | None:
    """The keys and values of one entry; None if it is damaged."""
    before, *parts = _PAIR.split(body)
    fields = {}
    for key, value in zip(map(_squashed, parts[::2]), parts[1::2], strict=True):
        value = re.sub(f"{_NOISE}+", " ", value).strip() if key == "name" else _squashed(value)
        well_formed = re.fullmatch(r"[\w.-]{1,40}", key, re.ASCII) and re.fullmatch(_FORMS.get(key, _ANY_VALUE), value)
        if not well_formed or NOT_IN_A_VALUE.search(value):
            return None
        fields[key] = value
    return fields if fields and not before else None


def _known(kind: Any, fields: dict[str, str]) -> Any:
    return kind(**{key: value for key, value in fields.items() if key in kind._fields})


def _with_entry(report: Report, label: str, fields: dict[str, str]) -> Report:
    match label.removeprefix("cuda").removesuffix(":"):
        case "driver":
            return report._replace(driver=_known(Driver, fields))
        case "library":
            return report._replace(library=_known(Library, fields))
        case "device":
            return report._replace(devices=(*report.devices, _known(Device, fields)))
        case "tools":
            return report._replace(tools=_known(Tools, fields))
        case "variables":
            return report._replace(variables=fields)
        case "packages":
            return report._replace(packages=fields)
        case "program":
            return report._replace(programs=(*report.programs, _known(Program, fields)))
        case "-triageend":
            return report._replace(omitted=int(fields.get("omitted", 0)))
    return report._replace(system=_known(System, fields))


def _outputs(text: str) -> Iterator[list[re.Match[str]]]:
    """The labels in the text, grouped by the run of the script that printed them."""
    marks: list[re.Match[str]] = []
    for mark in _MARK.finditer(text):
        if marks:
            label, last = _squashed(mark[0]), _squashed(marks[-1][0])
            opens = label == _VERDICT or (label.startswith(_HEADER) and last != _VERDICT)
            if opens or last == _END or mark.start() - marks[-1].end() > 2 * _LONGEST_VERDICT:
                yield marks
                marks = []
        marks.append(mark)
    if marks:
        yield marks


def _read(text: str, marks: Sequence[re.Match[str]]) -> tuple[Pasted, int] | None:
    """One run's report and where its output ends; None if these labels only happen to look like a report's."""
    report, whole, labels = Report(), 0, [_squashed(mark[0]) for mark in marks]
    opened, counted, end = None, False, 0
    for mark, label, limit in zip(marks, labels, [*(mark.start() for mark in marks[1:]), len(text)], strict=True):
        close = text.find(";", mark.end(), min(limit, mark.end() + 2 * _LONGEST_ENTRY))
        fields = _fields(text[mark.end() : close]) if close >= 0 and label != _VERDICT else None
        # Where the report breaks off, a semicolon on a later line may well be the asker's own.
        if fields is None or (mark is marks[-1] and label != _END and "\n" in text[mark.end() : close]):
            blank = _BLANK_LINE.search(text, mark.end(), mark.end() + _LONGEST_VERDICT)
            end = blank.start() if blank else mark.end()
            continue
        report, whole, end = _with_entry(report, label, fields), whole + 1, close + 1
        if label.startswith(_HEADER):
            opened = mark.start()
        elif label == _END and opened is not None:
            # Counting closing marks admits the labels that a later script may add.
            counted = fields.get("entries") == str(text.count(";", opened, mark.start()))
    if whole < 2 and not any(label.startswith(PRODUCT) for label in labels):
        return None
    if any(label.startswith(_HEADER) and int(label[len(_HEADER) : -1]) > REPORT_VERSION for label in labels):
        return Pasted(Report(), complete=False, too_new=True), end
    return Pasted(report, complete=counted and whole == len(labels) - labels.count(_VERDICT)), end


def take_report(text: str) -> tuple[Pasted | None, str]:
    """The last report in a message, and the message without any of the script's output."""
    if not _MARK.search(unescaped := text.replace("&gt;", ">").replace("&quot;", '"') if "&" in text else text):
        return None, text
    pasted, rest, position = None, [], 0
    for marks in _outputs(unescaped):
        if found := _read(unescaped, marks):
            rest.append(unescaped[position : marks[0].start()])
            position = found[1]
            # People quote one line of a report beneath the whole of it.
            if pasted is None or found[0].complete or not pasted.complete:
                pasted = found[0]
    if pasted is None:
        return None, text
    return pasted, "\n".join(filter(None, (part.strip("`> \n") for part in [*rest, unescaped[position:]])))


def report_lines(lines: Sequence[str]) -> Iterator[int]:
    """The numbers of the lines that hold the last two runs' output, for whatever shortens a message to keep."""
    text = "\n".join(lines)
    runs = (marks for marks in _outputs(text) if any(_squashed(mark[0]).startswith(PRODUCT) for mark in marks))
    for marks in deque(runs, maxlen=2):
        last = marks[-1].end()
        close = max(last, text.find(";", last, last + _LONGEST_ENTRY))
        yield from range(text.count("\n", 0, marks[0].start()), text.count("\n", 0, close) + 1)
