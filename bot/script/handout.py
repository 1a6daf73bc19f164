"""The diagnostic script as one file, and the words that go with it."""

from functools import cache

from bot.probe.verdict import SCRIPT_NAME
from bot.script.joining import join
from kb.facts import Facts
from kb.pip_commands import interpreter

FILE_NAME = SCRIPT_NAME

_HEADER = f'''#!/usr/bin/env python3
"""The cuda-triage diagnostic script: does CUDA work on this machine, and will your program run on this GPU?

    python {FILE_NAME}                 checks the driver, and runs a tiny kernel on each GPU
    python {FILE_NAME} ./my_program    also reads a program, library, wheel or folder
    python {FILE_NAME} torch           also reads an installed package

Run it with the Python that fails (3.8 or newer), and paste all that it prints. There is nothing to install, and it
needs no CUDA toolkit and no root.

It changes nothing on this machine, writes no file and uses no network. What you name is read, never run or imported.
The only other programs that it starts are nvcc and the C compiler, to ask for their versions. The report holds no
user name, host name, serial number or UUID. MIT licence.
"""

'''
_PACKAGES = {"pytorch": "torch", "vllm": "torch", "tensorflow": "tensorflow", "onnxruntime": "onnxruntime"}
WITHOUT_PYTHON = "```\nnvidia-smi\nnvidia-smi -L\nnvcc --version\n```"  # the table cuts long GPU names short


@cache
def script_source() -> str:
    return _HEADER + join("bot.probe.main", "main")


def _python(facts: Facts) -> str:
    if facts.get("place") == "notebook":
        return "!python"
    python = interpreter(facts)
    # Outside an environment, many Linux systems have no plain `python`.
    return (
        "python3"
        if python == "python" and facts.get("os") in ("linux", "wsl") and not facts.get("python_env")
        else python
    )


def _subject(facts: Facts) -> str:
    """What the script should read, if the conversation tells."""
    if package := _PACKAGES.get(facts.get("framework") or ""):
        return package
    if (facts.get("build_system") or facts.get("toolkit")) and not (facts.get("framework") or facts.get("app")):
        return "YOUR_PROGRAM.exe" if facts.get("os") == "windows" else "./YOUR_PROGRAM"
    return ""


def command_for(facts: Facts) -> str:
    return f"{_python(facts)} {FILE_NAME} {_subject(facts)}".strip()


def how_to_run(facts: Facts) -> str:
    """Markdown that tells this asker how to run the script, and what to run instead if they have no Python."""
    where = {"container": ", inside the container", "kubernetes": ", inside the pod", "cluster": ", on a GPU node"}
    return (
        f"**Run the diagnostic script with the Python that fails**{where.get(facts.get('place') or '', '')}, and paste "
        f"all that it prints. It changes nothing and uses no network.\n```\n{command_for(facts)}\n```\n"
        f"No Python? Paste the output of these instead:\n{WITHOUT_PYTHON}"
    )
