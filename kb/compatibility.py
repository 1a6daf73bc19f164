"""Does this code run on this GPU with this driver? Part of the diagnostic script: Python 3.8, standard library.

GPUs are sm numbers, and drivers and toolkits are version strings. `None` as a result means that the tables do not say.
"""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Any, Sequence

from kb.tables import BRANCHES, CAPABILITIES, LIFETIMES, TOOLKITS
from kb.targets import Image, distinct, nvcc_images
from kb.versions import release, version

# Windows numbers run a few past their branch (581.57 is 580). Further than this from the last row is a new branch.
_BRANCH_WIDTH = 5
TEGRA = {row["sm"] for row in CAPABILITIES if row.get("tegra")}


@lru_cache(maxsize=128)
def toolkit_row(toolkit: str) -> dict[str, Any] | None:
    return next((row for row in TOOLKITS if row["version"] == release(toolkit)), None)


@lru_cache(maxsize=128)
def branch_row(driver: str) -> dict[str, Any] | None:
    number = version(driver)[0]
    if number >= BRANCHES[-1]["branch"] + _BRANCH_WIDTH:
        return None
    return next((row for row in reversed(BRANCHES) if row["branch"] <= number), None)


@lru_cache(maxsize=128)
def lifetime_row(sm: int) -> dict[str, Any] | None:
    return next((row for row in LIFETIMES if sm in row["sm"]), None)


@lru_cache(maxsize=128)
def toolkits_for(sm: int) -> tuple[str, ...]:
    """The toolkits that compile for this GPU, oldest first."""
    return tuple(row["version"] for row in TOOLKITS if sm in row["sm"])


def driver_serves(driver: str, sm: int) -> bool | None:
    """Whether the driver is neither older than this GPU nor past its last branch."""
    lifetime, branch = lifetime_row(sm), branch_row(driver)
    if lifetime is None:
        return None
    number = version(driver)[0]
    series = branch["branch"] if branch else number
    return bool(lifetime.get("first_branch", 0) <= number and series <= lifetime.get("last_branch", series))


def minimum_driver(toolkit: str, windows: bool = False) -> str | None:
    """The oldest driver that runs this toolkit's machine code."""
    row = toolkit_row(toolkit)
    return row["min_windows" if windows else "min_linux"] if row else None


def paired_driver(toolkit: str, windows: bool = False) -> str | None:
    """The driver released with this toolkit, which also compiles its PTX."""
    row = toolkit_row(toolkit)
    if row is None:
        return None
    return str(row.get("driver_windows", version(row["driver_linux"])[0]) if windows else row["driver_linux"])


def driver_starts(driver: str, toolkit: str, windows: bool = False) -> bool | None:
    """Whether this toolkit's runtime starts at all; if not, it reports error 35."""
    minimum = minimum_driver(toolkit, windows)
    # People often give the branch alone, and their 525 is almost surely 525.60.13 or later.
    return version(driver) >= version(minimum)[: len(version(driver)) or None] if minimum else None


def driver_reads_ptx(driver: str, ptx_version: str) -> bool | None:
    """Whether the driver can compile PTX of this version; if not, it reports error 222."""
    branch = branch_row(driver)
    if branch:
        return version(ptx_version) <= version(branch["ptx"])
    if version(driver)[0] > BRANCHES[-1]["branch"] and version(ptx_version) <= version(BRANCHES[-1]["ptx"]):
        return True
    return None


def image_fits(image: Image, sm: int) -> bool:
    """Whether this GPU can run the image, given a driver that is new enough."""
    if image.sm == sm:
        return True
    if image.suffix == "a" or image.sm > sm:
        return False
    if image.kind == "ptx" and not image.suffix:
        return True
    # Tegra chips share a major with desktop ones, but are only sure to run machine code of their own.
    return image.sm // 10 == sm // 10 and not {image.sm, sm} & TEGRA


def judge(images: Sequence[Image], sm: int, driver: str | None = None) -> str:
    """One fat binary's fate: "runs", "arch-mismatch", "stale-driver", or "unknown" if it hangs on an unknown fact."""
    fitting = [image for image in images if image_fits(image, sm)]
    if not fitting:
        return "arch-mismatch"
    if any(image.kind == "sass" for image in fitting):
        return "runs"
    read = {driver_reads_ptx(driver, image.ptx_version) if driver and image.ptx_version else None for image in fitting}
    return "runs" if True in read else "unknown" if None in read else "stale-driver"


def toolkit_compiles(toolkit: str, image: Image) -> bool | None:
    row = toolkit_row(toolkit)
    if row is None:
        return None
    return f"{image.sm}{image.suffix}" in row.get("sm_specific", []) if image.suffix else image.sm in row["sm"]


def embedded_images(flags: str, toolkit: str) -> list[Image] | None:
    """What this toolkit's nvcc embeds when given these flags, with its PTX version."""
    row = toolkit_row(toolkit)
    keyword = re.search(r"-arch[= ](all-major|all|native)\b", flags)
    if row is None or (keyword and keyword[1] == "native"):
        return None
    if keyword:
        majors = [sm for sm in row["sm"] if sm % 10 == 0]
        machine_code = row["sm"] if keyword[1] == "all" else [row["sm"][0], *majors]
        images = [*(Image("sass", sm) for sm in machine_code), Image("ptx", majors[-1])]
    else:
        images = nvcc_images(flags) or nvcc_images(f"-arch=sm_{row['default_sm']}")
    return distinct(image._replace(ptx_version=row["ptx"]) if image.kind == "ptx" else image for image in images)


def build_outcome(flags: str, toolkit: str, sm: int, driver: str, windows: bool = False) -> str:
    """What happens to a program built with these nvcc flags: as `judge`, or "does-not-compile"."""
    row, images = toolkit_row(toolkit), embedded_images(flags, toolkit)
    if row is None or images is None:
        return "unknown"
    wants_32_bit = re.search(r"(?:-m|--machine[= ])32\b", flags)
    if wants_32_bit and (row["bit32"] == "none" or any(image.sm >= 90 for image in images)):
        return "does-not-compile"
    if not all(toolkit_compiles(toolkit, image) for image in images):
        return "does-not-compile"
    return judge(images, sm, driver) if driver_starts(driver, toolkit, windows) else "stale-driver"
