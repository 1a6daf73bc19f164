"""The reply to a pasted report."""

import textwrap
from collections.abc import Mapping
from dataclasses import replace

from bot.diagnosis import Diagnosis
from bot.probe.verdict import Problem, judge_program, remarks
from bot.script.measured_facts import gpu_name
from bot.script.measurements import OF_THE_BUILD, OF_THE_MACHINE, OF_THE_PROGRAM, Measurement
from kb.answers import LENGTH_LIMIT, render_answer
from kb.causes import CAUSES
from kb.gpus import BY_NAME
from kb.markup import LINE_LIMIT, code_span, quote_block
from kb.situation import Situation

_SUSPECTED = 0.25
_RULED_OUT_AS = {
    "no-device": "a missing or hidden GPU",
    "container-gpu": "a container or WSL without GPU access",
    "driver-library-mismatch": "mismatched driver libraries",
    "stale-driver": "too old a driver",
    "arch-mismatch": "missing code for this GPU",
    "32-bit-build": "a 32-bit build",
    "cpu-only-build": "a CPU-only PyTorch",
}
CUT_OFF = (
    "**The report is cut off**, or part of it was changed. Paste all that the script prints, down to the line "
    "`cuda-triage end`, as text in a message of its own."
)
TOO_NEW = "**This report comes from a newer script than mine**, so I cannot read it. Paste the output of `nvidia-smi`."


def lead_in(sentences: list[str], diagnosis: Diagnosis) -> Diagnosis:
    """The reply after these sentences, giving up its closing lines if both are too long."""
    if not (sentences and diagnosis.reply):
        return diagnosis
    reply = f"{' '.join(sentences)}\n\n{diagnosis.reply}"
    while len(reply) > LENGTH_LIMIT or reply.count("```") % 2:
        reply = reply.rpartition("\n")[0]
    return replace(diagnosis, reply=reply.rstrip())


def _lines(text: str) -> tuple[str, ...]:
    return tuple(textwrap.wrap(text, LINE_LIMIT))


def _next_step(measurement: Measurement, unweighed: Mapping[str, float]) -> str:
    def suspected(causes: set[str]) -> bool:
        return sum(unweighed.get(cause, 0) for cause in causes) >= _SUSPECTED

    left = max(CAUSES.keys() - measurement.ruled_out, key=lambda cause: (unweighed.get(cause, 0), cause))
    name_it = "run the script again with the program's path or the package's name (`torch`) after it"
    if measurement.on_the_host:
        return "That was on the host. Next, run the script inside the container, started with `--gpus all`."
    if suspected({left}) and left not in OF_THE_PROGRAM | OF_THE_MACHINE:
        return f"Look at this next. {CAUSES[left].summary} If that does not fit, post the first error as text."
    if suspected(OF_THE_MACHINE | {"cpu-only-build"}):
        return (
            "Next, look at what differs where it fails: another Python, a container, or a service, IDE or launch "
            "script that sets `CUDA_VISIBLE_DEVICES` or the library path. Run the script from exactly there."
        )
    if "arch-mismatch" not in measurement.ruled_out:
        return f"If something still fails, check the program next: {name_it}, and post the first error as text."
    if suspected(OF_THE_PROGRAM):
        return (
            "If the error stays, look next at what the program loads: a library, an extension or an older copy of "
            "it. Run the script again with that file or package."
        )
    return "If it still fails, look next at its own code and libraries: post the first error as text."


def _ruled_out(measurement: Measurement) -> str:
    system = measurement.report.system
    never_in_question = set() if system.place or system.os == "wsl" else {"container-gpu"}
    causes = [words for cause, words in _RULED_OUT_AS.items() if cause in measurement.ruled_out - never_in_question]
    return f" That rules out {' and '.join(filter(None, [', '.join(causes[:-1]), causes[-1]]))}." if causes else ""


def _healthy(measurement: Measurement, unweighed: Mapping[str, float]) -> str:
    report, name = measurement.report, gpu_name(measurement.working[0])
    driver = f" with driver {report.driver.version}" if report.driver.version else ""
    opening = (
        f"**CUDA works on this machine.** A test kernel ran on your {name if name in BY_NAME else code_span(name)}"
    )
    found = [*(judge_program(program, report).text for program in report.programs), *remarks(report)]
    return f"{opening}{driver}.{_ruled_out(measurement)}\n{quote_block(found)}\n{_next_step(measurement, unweighed)}"


def _settled(problem: Problem, situation: Situation, has_a_gpu: bool) -> str:
    if not problem.is_the_whole_fix:
        return render_answer(problem.cause, situation)
    # That cause's title says that no GPU is visible, which a report that lists one contradicts.
    title = "CUDA cannot use the GPU" if has_a_gpu and problem.cause == "no-device" else CAUSES[problem.cause].title
    return (
        f"**{title}.** The script measured:\n{quote_block(situation.evidence)}\n"
        f"{problem.advice} Then run the script again: it should say that CUDA works."
    )


def _aside(measurement: Measurement, cause: str) -> list[str]:
    """What the report adds to an answer that it did not decide."""
    if measurement.problem:
        return ["The report shows a problem too (see its verdict), but your error has another cause."]
    if cause == "stale-driver" or not measurement.working:
        return []
    free = measurement.working[0].free[:60]
    memory = f" Free memory when the script ran: {free}." if cause == "out-of-memory" and free else ""
    return [f"The report shows that CUDA itself works{' on the host' if measurement.on_the_host else ''}.{memory}"]


def respond_to_report(
    measurement: Measurement,
    diagnosis: Diagnosis,
    situation: Situation,
    unweighed: Mapping[str, float],
    standing: Diagnosis | None,
) -> Diagnosis:
    """The response, given what triage makes of the conversation with the report, and its scores without."""
    problem, notes, cause = measurement.problem, measurement.corrections, diagnosis.cause
    leader, confidence = diagnosis.candidates[0] if diagnosis.candidates else (None, 0.0)
    answered = standing.cause if standing else None
    evidence, reply = diagnosis.evidence, diagnosis.reply
    if not measurement.pasted.complete or not (measurement.working or problem):
        notice = TOO_NEW if measurement.pasted.too_new else CUT_OFF
        if cause and (cause != answered or notes):
            notes = [notice, *notes]
        else:
            cause, reply = None, notice
    elif problem and cause == problem.cause:
        evidence = _lines(problem.text)
        reply = _settled(problem, replace(situation, evidence=evidence), bool(measurement.report.devices))
    elif problem and not (cause and (problem.cause or cause in OF_THE_BUILD)):
        cause, evidence = None, _lines(problem.text)
        reply = f"**The report does not settle it yet.**\n{quote_block(evidence)}\n{problem.advice}".strip()
    elif cause:
        notes = [*notes, *_aside(measurement, cause)]
    elif standing and answered and answered == leader and confidence >= _SUSPECTED:
        # A report that has nothing against the answer leaves it standing, though new facts move its score a little.
        cause, evidence = answered, standing.evidence
        notes, reply = (
            [*notes, *_aside(measurement, cause)],
            render_answer(cause, replace(situation, evidence=evidence)),
        )
    else:
        reply = _healthy(measurement, unweighed)
    diagnosis = replace(diagnosis, cause=cause, confidence=confidence, evidence=evidence, reply=reply)
    return lead_in(notes, replace(diagnosis, action="answer" if cause else "ask"))
