"""The output of the commands that the bot asks for in place of the script."""

import re

from bot.diagnosis import Diagnosis
from bot.script.measurements import OF_THE_BUILD

_NO_NVCC = re.compile(
    r"^.{0,80}(?:nvcc\W{1,3}(?:command not found|not found|is not recognized)|command not found: nvcc).*"
    # What Ubuntu, cmd and PowerShell go on to say.
    r"(?:\n{1,2}(?:.{0,8}apt install nvidia-cuda-toolkit|"
    r"operable program|.{0,100}(?:the spelling|try again)|At line:| *\+ ).*)*",
    re.IGNORECASE | re.MULTILINE,
)


def without_absent_nvcc(text: str, standing: Diagnosis | None) -> str:
    """Most people need no toolkit. Beside nvidia-smi's output, its absence is an answer and not a failure."""
    about_running = standing and standing.candidates and standing.candidates[0][0] not in OF_THE_BUILD
    return _NO_NVCC.sub("", text) if about_running and "nvidia-smi" in text.lower() else text
