"""A report's facts, and where they contradict what the asker said."""

import re
from collections.abc import Iterator
from dataclasses import replace

from bot.follow_ups import merge_facts
from kb.facts import Fact, Facts, Trust
from kb.gpus import BY_NAME
from kb.markup import code_span
from kb.report import Device, Program, Report, written_entry
from kb.versions import sm_number, version

_DISTROS = {
    "ubuntu": "ubuntu pop linuxmint",
    "debian": "debian",
    "fedora": "fedora",
    "rhel": "rhel centos rocky almalinux",
    "arch": "arch manjaro endeavouros cachyos",
    "suse": "opensuse sles",
    "nixos": "nixos",
}
_CORRECTED = {
    "driver": "the loaded driver is {}",
    "gpu": "the GPU is {}",
    "compute_capability": "the compute capability is {}",
    "toolkit": "the program was built with CUDA {}",
    "torch": "this Python has PyTorch {}",
    "bits": "the program is {}-bit",
}


def _letters(name: str) -> str:
    return re.sub(r"[^a-z0-9]", "", name.lower())


def gpu_name(device: Device) -> str:
    """The GPU as the table has it. Spaces are ignored, because wrapping moves them."""
    written, sm = _letters(device.name), sm_number(device.capability or "0")
    named = [gpu.name for gpu in BY_NAME.values() if _letters(gpu.name) in written and sm in (0, *gpu.sm_options)]
    return max(named, key=len, default=device.name.removeprefix("NVIDIA").strip())


def _gpu_in_question(report: Report, program: Program, known: Facts) -> Device:
    def rank(device: Device) -> tuple[bool, ...]:
        lacks_code = program.verdict != "runs" and device.capability == program.on
        return device.launch != "hidden", lacks_code, ":" in device.launch, gpu_name(device) == known.get("gpu")

    return max(report.devices, key=rank, default=Device())


def _system(report: Report, known: Facts) -> dict[str, str]:
    system = report.system
    place = system.place or ("cluster" if system.scheduler else "")
    return {
        "os": system.os if system.os in ("windows", "linux", "wsl", "macos") else "",
        "distro": next((name for name, ids in _DISTROS.items() if system.release.split("-")[0] in ids.split()), ""),
        "cpu": "aarch64" if system.cpu == "aarch64" else "",
        # A hosted notebook, and a cluster's job, may well be a container too.
        "place": "" if known.get("place") in ("notebook", "cluster") else place,
        "python_version": ".".join(system.python.split(".")[:2]),
        "python_env": system.env if known.get("python_env") != "uv" else "",
    }


def _build(report: Report, program: Program, known: Facts) -> Iterator[tuple[str, dict[str, str]]]:
    # That a package is installed does not make it the one that fails.
    torch, toolkit = report.packages.get("torch", ""), program.toolkit
    if torch and (program.name == "torch" or known.get("torch") or known.get("framework") in ("pytorch", "vllm")):
        if not known.get("build_system") and (tag := re.search(r"\+cu(\d{1,2})(\d)$", torch)):
            toolkit = toolkit or f"{tag[1]}.{tag[2]}"
        yield f"torch={torch}", {"torch": torch, "framework": known.get("framework") or "pytorch", "toolkit": toolkit}
    stated = known.get("toolkit") or ""
    yield (
        written_entry("cuda program", program._asdict()),
        {
            "toolkit": stated if toolkit and stated.startswith(f"{toolkit}.") else toolkit,
            "targets": program.code.replace("...", "").replace("/", " ").strip(),
            "bits": program.bits or ("32" if report.system.bits == "32" and known.get("framework") else ""),
            "debug": program.debug,
        },
    )


def _measured(report: Report, known: Facts) -> Iterator[Fact]:
    program = next((one for one in report.programs if one.bits or one.code or one.name == "torch"), Program())
    device, driver = _gpu_in_question(report, program, known), report.driver
    for line, values in (
        (written_entry("system", report.system._asdict()), _system(report, known)),
        (written_entry("cuda driver", driver._asdict()), {"driver": driver.version, "driver_cuda": driver.cuda}),
        (
            written_entry("cuda device", device._asdict()),
            {"gpu": gpu_name(device), "compute_capability": device.capability},
        ),
        *_build(report, program, known),
    ):
        yield from (Fact(name, value, line, Trust.MEASURED) for name, value in values.items() if value)


def _guessed(report: Report, known: Facts) -> Iterator[Fact]:
    """The compilers on the path need not be the ones that built the program, so they only fill gaps."""
    line = written_entry("cuda tools", report.tools._asdict())
    if report.tools.nvcc not in ("", "none") and not (
        known.get("toolkit") or known.get("framework") or known.get("app")
    ):
        yield Fact("toolkit", report.tools.nvcc, line)
    if re.fullmatch(r"(gcc|clang|msvc)-\d{1,2}\.\d{1,2}", report.tools.compiler) and not known.get("host_compiler"):
        yield Fact("host_compiler", report.tools.compiler.replace("-", " "), line)


def with_measured_facts(known: Facts, report: Report) -> Facts:
    return merge_facts(known, Facts([*_guessed(report, known), *_measured(report, known)]), "")


def supersede(known: Facts, new: Facts) -> Facts:
    """A report is out of date once nvidia-smi shows another driver. A mere claim of an update does not make it so."""
    measured, printed = known.fact("driver"), new.fact("driver")
    if not (measured and printed and (measured.trust, printed.trust) == (Trust.MEASURED, Trust.PRINTED)):
        return known
    if _agree("driver", measured.value, printed.value):
        return known
    return Facts(replace(fact, trust=min(fact.trust, Trust.PRINTED)) for fact in known)


def _agree(name: str, said: str, found: str) -> bool:
    """535 agrees with 535.54.03, and an A100 with an A100 80GB."""
    if name == "gpu":
        return _letters(said) in _letters(found) or _letters(found) in _letters(said)
    if name == "toolkit":
        return all(a == b for a, b in zip(version(said)[:2], version(found), strict=False))
    return all(a == b for a, b in zip(re.split(r"[.+]", said), re.split(r"[.+]", found), strict=False))


def _shown(value: str) -> str:
    return value if value in BY_NAME or re.fullmatch(r"[\d.]{1,20}", value) else code_span(value)


def corrections(before: Facts, after: Facts, report: Report | None = None) -> list[str]:
    """A sentence for each thing that the asker said, and that a report, or else nvidia-smi, has disproved."""
    sentences: list[str] = []
    present = {(gpu_name(device), device.capability) for device in report.devices} if report else set()
    for name, truth in _CORRECTED.items():
        said, found = before.fact(name), after.fact(name)
        if not (said and found and said.trust < found.trust) or _agree(name, said.value, found.value):
            continue
        # A tool that shows a newer driver or another toolkit may only show that they have changed it since.
        if found.trust < Trust.MEASURED and not (name == "driver" and version(found.value) < version(said.value)):
            continue
        if any(said.value in gpu for gpu in present):
            continue
        if name == "compute_capability" and any("the GPU is" in sentence for sentence in sentences):
            continue
        source = "You wrote" if said.trust == Trust.CLAIMED else "Your earlier output showed"
        sentences.append(f"{source} {_shown(said.value)}, but {truth.format(_shown(found.value))}.")
    return sentences
