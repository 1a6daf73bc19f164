"""Version numbers and compute capabilities. Part of the diagnostic script: Python 3.8, standard library."""

from __future__ import annotations

import re
from functools import lru_cache


@lru_cache(maxsize=1024)
def version(text: str) -> tuple[int, ...]:
    """The numbers of a version, for comparing: 12.10 is newer than 12.9."""
    return tuple(int(part) for part in re.findall(r"\d{1,9}", text))


@lru_cache(maxsize=1024)
def release(text: str) -> str:
    """The major and minor of a version: 12.9.1 gives 12.9, and 13 gives 13.0."""
    major, minor = (*version(text), 0, 0)[:2]
    return f"{major}.{minor}"


def driver_from_windows(long_form: str) -> str:
    """NVIDIA's number for a driver as Device Manager shows it: 27.21.14.6140 gives 461.40."""
    third, fourth = long_form.split(".")[-2:]
    digits = (third + fourth.zfill(4))[-5:]
    return f"{digits[:3]}.{digits[3:]}"


def sm_number(capability: str) -> int:
    """8.6 gives 86."""
    major, minor = version(release(capability))
    return major * 10 + minor


def capability(sm: int) -> str:
    """120 gives 12.0."""
    return f"{sm // 10}.{sm % 10}"
