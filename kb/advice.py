"""The least change that works: which target, toolkit or driver to advise. `None` means that the tables offer none."""

import re
from dataclasses import dataclass
from functools import lru_cache

from kb.compatibility import branch_row, driver_reads_ptx, driver_starts, lifetime_row, paired_driver, toolkits_for
from kb.tables import BRANCHES, TOOLKITS, Row
from kb.versions import version

_RELEASES = [(version(row["version"]), row) for row in TOOLKITS]
_WINDOWS_STOPGAP = 445  # nearly every driver that shows CUDA 11.0 is of branch 450, which runs all of CUDA 11
NEWEST_TOOLKIT: str = TOOLKITS[-1]["version"]


@lru_cache(maxsize=128)
def toolkit_rows(toolkit: str | None) -> tuple[Row, ...]:
    """The releases that a version can mean: one for 12.9.1, all of the major for 12, none past the table."""
    wanted = version(toolkit or "")[:2]
    return tuple(row for number, row in _RELEASES if wanted and number[: len(wanted)] == wanted)


@dataclass(frozen=True)
class Support:
    """The toolkits and drivers that serve one compute capability. No `last_*` means still supported."""

    first_toolkit: str
    last_toolkit: str | None
    first_branch: int | None
    last_branch: int | None


@lru_cache(maxsize=128)
def support(sm: int | None) -> Support | None:
    toolkits = toolkits_for(sm) if sm else ()
    if sm is None or not toolkits:
        return None
    lifetime = lifetime_row(sm) or {}
    last = None if toolkits[-1] == NEWEST_TOOLKIT else toolkits[-1]
    return Support(toolkits[0], last, lifetime.get("first_branch"), lifetime.get("last_branch"))


@lru_cache(maxsize=1024)
def standing(sm: int | None, toolkit: str | None) -> str:
    """How a toolkit relates to a target: it "knows", "predates" or has "dropped" it, or that is "unknown"."""
    served, rows = support(sm), toolkit_rows(toolkit)
    if served is None or toolkit is None:
        return "unknown"
    if any(sm in row["sm"] for row in rows):
        return "knows"
    if served.last_toolkit and version(toolkit)[:2] > version(served.last_toolkit):
        return "dropped"
    return "predates" if rows and version(toolkit) < version(served.first_toolkit) else "unknown"


def ptx_fallback(sm: int, toolkit: str | None) -> int | None:
    """The highest target of this toolkit whose PTX a newer GPU can run."""
    rows = toolkit_rows(toolkit)
    desktop = [target for target in rows[0]["sm"] if target < sm and lifetime_row(target)] if rows else []
    return max(desktop, default=None)


def lowest_target(toolkit: str | None) -> int | None:
    rows = toolkit_rows(toolkit)
    return rows[0]["sm"][0] if rows else None


def toolkit_for_driver(sm: int | None, driver: str | None) -> str | None:
    """The newest toolkit that serves the GPU, and whose machine code and PTX this driver both runs."""
    branch = branch_row(driver) if driver else None
    if branch is None:
        return None
    ceiling = version(branch["cuda"])
    fitting = [row["version"] for number, row in _RELEASES if number <= ceiling and (sm is None or sm in row["sm"])]
    return fitting[-1] if fitting else None


@lru_cache(maxsize=128)
def branch_for(cuda: str) -> str | None:
    """The first driver branch whose nvidia-smi header shows this CUDA version."""
    branches = (row["branch"] for row in BRANCHES if version(row["cuda"]) == version(cuda)[:2])
    return next((str(branch) for branch in branches if branch != _WINDOWS_STOPGAP), None)


def is_last_driver(sm: int | None, driver: str | None) -> bool:
    """Whether no later branch is known for this GPU, so that an update has nothing to offer."""
    served, branch = support(sm), branch_row(driver) if driver else None
    last = served.last_branch if served and served.last_branch else BRANCHES[-1]["branch"]
    return bool(branch and branch["branch"] >= last)


def driver_to_install(sm: int | None, toolkit: str | None, windows: bool) -> str | None:
    """The oldest driver that runs all of this toolkit's output on this GPU, if the GPU can have it."""
    rows, served = toolkit_rows(toolkit), support(sm)
    if not rows or standing(sm, toolkit) == "dropped":
        return None
    paired = paired_driver(rows[0]["version"], windows)
    if paired is None:
        return None
    if "driver_linux" in rows[0].get("unverified", []):
        paired = paired.split(".")[0]
    branch = branch_row(paired)
    if served and branch and served.last_branch and branch["branch"] > served.last_branch:
        return None
    if served and served.first_branch and version(paired)[0] < served.first_branch:
        return str(served.first_branch)
    return paired


def driver_suffices(driver: str | None, toolkit: str | None, windows: bool, needs_ptx: bool) -> bool:
    """Whether this driver, if it is really the loaded one, rules out a stale driver."""
    rows = toolkit_rows(toolkit)
    if not driver or not rows:
        return False
    newest = rows[-1]
    starts = bool(driver_starts(driver, newest["version"], windows))
    return starts and (not needs_ptx or bool(driver_reads_ptx(driver, newest["ptx"])))


def machine_code_cures(sm: int | None, toolkit: str | None, driver: str | None, windows: bool) -> bool:
    """Whether compiling for the GPU itself avoids error 222. That error shows that the runtime did start."""
    if standing(sm, toolkit) in ("predates", "dropped") or (sm and not support(sm)):
        return False
    if toolkit and version(toolkit)[0] < 11:
        return False
    return not (driver and toolkit) or driver_starts(driver, toolkit, windows) is not False


def toolkit_for_compiler(compiler: str | None, sm: int | None) -> str | None:
    """The oldest toolkit that admits a host compiler such as "gcc 13.2" or "msvc 19.44", and serves the GPU."""
    named = re.fullmatch(r"(gcc|clang|msvc) (\d+)(?:\.(\d+))?[\d.]*", compiler or "")
    if named is None:
        return None
    kind, major, minor = named[1], int(named[2]), int(named[3] or 0)

    def admits(row: Row) -> bool:
        if kind == "msvc":
            return bool(row["msc_ver"][0] <= major * 100 + minor <= row["msc_ver"][1])
        return major <= version(row.get(f"{kind}_max", "0"))[0]

    return next((row["version"] for row in TOOLKITS if admits(row) and (sm is None or sm in row["sm"])), None)


@lru_cache(maxsize=1024)
def is_newer(one: str, other: str) -> bool:
    """Compares releases, so 12.9.1 is not newer than 12.9."""
    return version(one)[:2] > version(other)[:2]
