"""Replies keep what works, get comparisons the right way round, and ask only for what exists."""

import pytest

from kb.answers import render_answer
from kb.facts import Fact, Facts
from kb.pip_commands import interpreter
from kb.situation import Situation

REFUSED = "is not compatible with the current PyTorch installation"
ERROR_35 = "CUDA driver version is insufficient for CUDA runtime version"
OLD_DRIVER = "The NVIDIA driver on your system is too old"
UNKNOWN_TARGET = "nvcc fatal: Unsupported gpu architecture"
NVRTC = "nvrtc: error: invalid value for --gpu-architecture"
MIXED = "The detected CUDA version ({}) mismatches the version that was used to compile PyTorch ({})"
APEX = "installed CUDA version 12.2 is not that used to compile Pytorch binaries. Binaries were compiled with CUDA 11.7"
ARCH, DRIVER, FLAG, MIX = "arch-mismatch", "stale-driver", "unsupported-arch-flag", "library-mismatch"


def torch(**facts):
    return {"framework": "pytorch", **facts}


# kind of harm: (cause, post, facts, what the reply must say, what it must not)
CASES = {
    "needless replacement": [
        (ARCH, REFUSED, torch(gpu="RTX A6000"), "torch==1.8.*", "cu128"),
        (ARCH, "train.py: no kernel image", {"gpu": "RTX 3090"}, "nearest to yours", "cu128"),
        (ARCH, "render.py: no kernel image", {"gpu": "RTX 2080", "app": "Blender"}, "Update Blender", "PyTorch"),
        (FLAG, NVRTC, torch(gpu="RTX 4090"), "torch==2.0.*", "cu128"),
        (ARCH, REFUSED, torch(gpu="H100", cpu="aarch64", driver="550.54"), "whl/cu126", "newest driver"),
        (
            ARCH,
            REFUSED,
            torch(gpu="GTX 1080", driver="440.33", python_version="3.12"),
            "keep your driver",
            "update it first",
        ),
        (DRIVER, OLD_DRIVER, torch(driver_cuda="11.0", os="linux"), "whl/cu118", "cu102"),
        (DRIVER, OLD_DRIVER, torch(driver_cuda="10.1", torch="1.6"), "your PyTorch 1.6", "pip uninstall"),
        (DRIVER, ERROR_35, {"gpu": "Tesla K80", "toolkit": "11.8"}, "**470**", "No driver update"),
        (DRIVER, ERROR_35, torch(driver="550.54", toolkit="12.1"), "Replace the driver only if", "Or use"),
    ],
    "reversed comparison": [
        (FLAG, UNKNOWN_TARGET, {"gpu": "GTX 1080", "rejected_target": "compute_61"}, "**CUDA 12.9**", "too old"),
        (FLAG, UNKNOWN_TARGET, {"gpu": "Tesla K80", "rejected_target": "compute_37"}, "Keep the target", "delete it"),
        (FLAG, NVRTC, torch(gpu="GTX 1080"), "whl/cu126", "newer build"),
        (MIX, MIXED.format("12.2", "11.7"), torch(), "hidden behind another", "older `nvcc`"),
        (DRIVER, ERROR_35, {"gpu": "GTX 1080", "toolkit": "13.0", "driver": "580.95"}, "has dropped", "predates"),
        ("host-compiler", "", {"os": "windows", "toolkit": "12.4", "host_compiler": "msvc 19.00"}, "too old", "14."),
    ],
    "invented path": [
        (MIX, MIXED.format("12.2", "11.7"), torch(python_env="conda"), "$CONDA_PREFIX", "/opt/cuda"),
        (
            ARCH,
            REFUSED,
            torch(gpu="RTX 5090", python_env="venv", python=r"D:\my env\Scripts\python.exe"),
            "\npython -m pip",
            "Scripts",
        ),
    ],
    "version that the hardware cannot have": [
        (MIX, MIXED.format("10.1", "11.3"), torch(gpu="RTX 3090"), "Do not move PyTorch", "install a PyTorch"),
        (MIX, MIXED.format("12.4", "11.8"), torch(gpu="RTX 5090"), "**CUDA 12.8** or later", "your `nvcc`'s"),
        (MIX, APEX, torch(), "**CUDA 11.7**", "cu121"),
        (DRIVER, ERROR_35, torch(gpu="GTX 1080", toolkit="12.6", driver="580.95"), "Leave the driver", "newest"),
        (DRIVER, ERROR_35, {"toolkit": "13.0"}, "CUDA 12 build", "Go no further"),
        (FLAG, UNKNOWN_TARGET, {"gpu": "Jetson AGX Orin", "rejected_target": "compute_90"}, "remove it", "Install"),
    ],
    "forgotten add-ons": [
        (ARCH, REFUSED, torch(gpu="RTX 5090"), "add-ons will need", "smallest step"),
        (ARCH, REFUSED, torch(gpu="Tesla P100", torch="2.8.0+cu128"), "add-ons will need", "replaces PyTorch"),
    ],
    "step already tried": [
        (MIX, "undefined symbol: cudnn", torch(torch="2.4.0", tried="reinstall-torch"), "fresh env", "pip uninstall"),
        ("missing-library", "libcudnn.so.8", {"tried": "reinstall-toolkit"}, "separate download", "merely"),
    ],
}


@pytest.mark.parametrize(
    ("cause", "text", "facts", "right", "wrong"),
    [pytest.param(*case, id=f"{kind}: {case[3]}") for kind, cases in CASES.items() for case in cases],
)
def test_the_reply_does_no_harm(cause, text, facts, right, wrong) -> None:
    reply = render_answer(cause, Situation(Facts.of(**facts), text))
    assert right in reply
    assert wrong not in reply


@pytest.mark.parametrize(
    ("path", "named"),
    [
        (r"D:\proj\env\python.exe", False),
        (r"D:\proj\venv\Scripts\python.exe", True),
        (r"D:\ComfyUI\python_embeded\python.exe", True),
    ],
)
def test_an_interpreter_inferred_from_a_traceback_is_named_only_where_it_must_exist(path, named) -> None:
    assert interpreter(Facts([Fact("python", path, "site-packages/torch")])) == (path if named else "python")
