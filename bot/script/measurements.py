"""What a pasted report settles, and what it rules out."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from bot.probe.fit import Host
from bot.probe.verdict import Problem, judge_program, machine_problems
from bot.script.measured_facts import corrections, with_measured_facts
from kb.causes import CAUSES, NONE
from kb.facts import Facts
from kb.report_reading import Pasted
from kb.situation import Situation
from kb.versions import version

_CERTAIN = 0.99
LIKELY = 0.5
# A build fails the same on a machine without a GPU, so no launch bears on these.
OF_THE_BUILD = {"host-compiler", "toolkit-not-found", "unsupported-arch-flag", "toolkit-bug", "debug-flag"}
OF_THE_MACHINE = {"no-device", "container-gpu", "driver-library-mismatch"}
OF_THE_PROGRAM = {"arch-mismatch", "stale-driver", "32-bit-build"}


class Measurement:
    """A report, in the light of what was known when it came."""

    def __init__(self, pasted: Pasted, known: Facts) -> None:
        self.pasted, self.report = pasted, pasted.report
        self.facts = with_measured_facts(known, pasted.report)
        self.corrections = corrections(known, self.facts, pasted.report)
        self.working = [device for device in self.report.devices if device.launch == "ok"]
        self.on_the_host = known.get("place") in ("container", "kubernetes") and not self.report.system.place
        self._host = Host(0, self.report.driver.version, self.report.driver.cuda)
        # The nvcc on the path says nothing of a program that came prebuilt.
        toolkit = self.facts.fact("toolkit")
        self._toolkit = toolkit.value if toolkit and not toolkit.line.startswith("cuda tools") else ""
        self.problem: Problem | None = None
        self.ruled_out: set[str] = set()
        self._outranked_by: set[str] = set()
        # What is missing from a report that was cut off would be taken for missing from the machine.
        if pasted.complete:
            self.problem, self._outranked_by = next(self._problems(), (None, set()))
            self.ruled_out = self._rule_out() if self.working and not self.on_the_host else set()

    def _problems(self) -> Iterator[tuple[Problem, set[str]]]:
        """The gravest first, each with the causes that would show that the asker has come about something else."""
        report, machine = self.report, list(machine_problems(self.report))
        if not self.working:
            yield from ((problem, OF_THE_BUILD) for problem in machine)
        for problem in (judge_program(program, report) for program in report.programs):
            if problem.advice:
                yield problem, OF_THE_BUILD
        if (self.facts.get("torch") or "").endswith("+cpu") and "torch" in report.packages:
            yield Problem("cpu-only-build", "This Python's PyTorch was built without CUDA.", "", False), OF_THE_BUILD
        # These leave a GPU working, so they need not be what the asker has met.
        if report.driver.nvml == "nvmlInit:error-18":
            text = "A kernel runs, but NVML and the loaded driver are different versions (NVML error 18)."
            machine.append(Problem("driver-library-mismatch", text, "", False))
        if self._host.too_old_for(self._toolkit):
            text = f"The program uses CUDA {self._toolkit}, and the driver goes up to CUDA {self._host.limit('cuda')}."
            machine.append(Problem("stale-driver", text, "", False))
        yield from ((problem, CAUSES.keys() - OF_THE_MACHINE - {problem.cause}) for problem in machine)

    def _rule_out(self) -> set[str]:
        report, causes = self.report, set()
        # With NVML broken nvidia-smi fails, which may be the very complaint.
        if report.driver.nvml in ("ok", "load:absent") and not any(machine_problems(report)):
            causes |= OF_THE_MACHINE
        if {program.verdict for program in report.programs} - {"no-device-code"} == {"runs"}:
            causes |= OF_THE_PROGRAM
        if self._toolkit and (*version(self._toolkit), 9)[:2] <= version(self._host.limit("cuda")):
            causes.add("stale-driver")
        if "+cu" in report.packages.get("torch", "") and self.facts.get("torch"):
            causes.add("cpu-only-build")
        return causes - {self.problem.cause if self.problem else ""}

    def _settles(self, probabilities: Mapping[str, float]) -> bool:
        if not (self.problem and self.problem.cause in probabilities):
            return False
        return sum(probabilities.get(cause, 0) for cause in self._outranked_by) < LIKELY

    def weigh(self, probabilities: dict[str, float]) -> dict[str, float]:
        """What is ruled out goes to "none", so that no other cause looks likelier for it."""
        weighed = {cause: 0.0 if cause in self.ruled_out else p for cause, p in probabilities.items()}
        weighed[NONE] += sum(probabilities.get(cause, 0) for cause in self.ruled_out)
        if self.problem and self._settles(probabilities):
            weighed = {cause: p * (1 - _CERTAIN) for cause, p in weighed.items()}
            weighed[self.problem.cause] += _CERTAIN
        return weighed

    def inform(self, situation: Situation) -> Situation:
        """Answers pick their branch by the error's words, which the asker may never have posted."""
        words = self.problem.text if self.problem else ""
        if self.problem and self.problem.cause == "stale-driver":
            words += "\nunsupported toolchain" if "its PTX" in words else "\nversion is insufficient"
        if words.startswith("torch will not run: it has no code"):
            words += "\nthe current PyTorch install"
        offer_script = situation.offer_script and not self.pasted.complete
        return replace(situation, text=f"{situation.text}\n{words}".strip(), offer_script=offer_script)
