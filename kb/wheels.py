"""Which official build of a framework suits a GPU and a driver."""

import re
from dataclasses import dataclass
from functools import lru_cache

from kb.compatibility import branch_row, driver_starts, image_fits
from kb.tables import Row, load
from kb.targets import Image
from kb.versions import release, version

_TABLES = load("frameworks")
# With the driver unknown, CUDA 12.8 is the safest guess: it has Blackwell code, and starts on any driver from 525.
_ASSUMED_CEILING = "12.8"
# These run on any driver of their major, and have far newer PyTorch releases than the variants below them.
_LONG_LIVED = {11: (11, 8), 12: (12, 6)}
# This variant has few releases, so the one before it is the better choice.
_PASSED_OVER: dict[tuple[int, ...], tuple[int, ...]] = {(12, 9): (12, 8)}
# After this release, one torchaudio serves every later torch.
_LAST_PAIRED_TORCHAUDIO = (2, 10)
_RELEASES = [f"1.{minor}" for minor in range(14)] + [f"2.{minor}" for minor in range(100)]


@dataclass(frozen=True)
class Wheel:
    torch: str
    variant: str
    sm: tuple[int, ...]
    verified: bool
    has_torchaudio: bool

    @property
    def cuda(self) -> str:
        return f"{self.variant[2:-1]}.{self.variant[-1]}"

    def fits(self, sm: int) -> bool:
        return any(image_fits(Image("sass", target), sm) for target in self.sm)

    @property
    def pythons(self) -> tuple[str, str]:
        """The oldest and the newest Python that it installs on."""
        rows = _TABLES["pytorch_pythons"]
        oldest, newest = next(row["python"] for row in rows if _within(self.torch, row["first"], row["last"]))
        return oldest, newest

    @property
    def pinned(self) -> str:
        """Requirements for this torch and the torchvision and torchaudio that were released with it."""
        major, minor = version(self.torch)
        vision, audio = (minor + 15, f"2.{minor}") if major == 2 else (minor + 1, f"0.{minor}")
        torchaudio = "torchaudio" if (major, minor) > _LAST_PAIRED_TORCHAUDIO else f'"torchaudio=={audio}.*"'
        return f'"torch=={self.torch}.*" "torchvision==0.{vision}.*" {torchaudio}'


def _within(value: str, first: str, last: str) -> bool:
    return version(first) <= version(release(value)) <= version(last)


def _wheels() -> list[Wheel]:
    return [
        Wheel(torch, row["variant"], tuple(row["sm"]), "unverified" not in row, "no_torchaudio" not in row)
        for row in _TABLES["pytorch"]
        for torch in _RELEASES[_RELEASES.index(row["first"]) : _RELEASES.index(row["last"]) + 1]
    ]


WHEELS = _wheels()


@lru_cache(maxsize=128)
def installed_wheel(torch: str | None) -> Wheel | None:
    """The wheel behind a version such as 2.8.0+cu128."""
    tagged = re.fullmatch(r"(\d+\.\d+)[\w.]*\+(cu\d+)", torch or "")
    return next((wheel for wheel in WHEELS if tagged and (wheel.torch, wheel.variant) == tagged.groups()), None)


def _has_python(torch: str, python: str | None) -> bool:
    return python is None or any(
        _within(torch, row["first"], row["last"]) and _within(python, *row["python"])
        for row in _TABLES["pytorch_pythons"]
    )


def _nearest_release(wheels: list[Wheel], torch: str | None) -> list[Wheel]:
    """A leap of many releases would leave their Python, their add-ons and their project's code behind."""
    if not torch or release(torch) not in _RELEASES:
        return []
    theirs = _RELEASES.index(release(torch))
    distances = [abs(_RELEASES.index(wheel.torch) - theirs) for wheel in wheels]
    return [wheel for wheel, distance in zip(wheels, distances, strict=True) if distance == min(distances)]


@lru_cache(maxsize=1024)
def choose_wheel(
    sm: int | None,
    driver: str | None,
    torch: str | None = None,
    python: str | None = None,
    cuda: str | None = None,
    at_least: str = "0",
) -> Wheel | None:
    """The least change of PyTorch that runs here: the release nearest to theirs, or the newest if theirs is unknown.

    `cuda` asks for a build of that toolkit's major version, as compiling an extension does, and `at_least` for one
    with that CUDA or a later one.
    """
    branch = branch_row(driver) if driver else None
    ceiling = version(cuda or (branch["cuda"] if branch else _ASSUMED_CEILING))
    usable = [
        wheel
        for wheel in WHEELS
        if wheel.has_torchaudio
        and (sm is None or wheel.fits(sm))
        and (cuda is None or version(wheel.cuda)[0] == ceiling[0])
        and (driver is None or driver_starts(driver, wheel.cuda))
        and _has_python(wheel.torch, python)
        and version(wheel.cuda) >= version(at_least)
    ]
    nearest = _nearest_release(usable, torch)
    if not nearest and cuda is None:
        ceiling = _PASSED_OVER.get(ceiling) or max(ceiling, _LONG_LIVED.get(ceiling[0], ceiling))

    def rank(wheel: Wheel) -> tuple[object, ...]:
        # Past the ceiling a wheel relies on minor-version compatibility, so the nearest is best on either side.
        below = version(wheel.cuda) <= ceiling
        return below, int(wheel.variant[2:]) * (1 if below else -1), version(wheel.torch)

    return max(nearest or usable, key=rank, default=None)


@lru_cache(maxsize=128)
def is_newest(wheel: Wheel) -> bool:
    """Whether pip picks this release from its index unasked."""
    return wheel == [other for other in WHEELS if other.variant == wheel.variant][-1]


def tensorflow_for(cuda: str) -> Row | None:
    """The first TensorFlow releases built with this CUDA version or a later one."""
    return next((row for row in _TABLES["tensorflow"] if version(row["cuda"]) >= version(release(cuda))), None)
