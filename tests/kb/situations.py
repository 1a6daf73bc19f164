"""Facts and phrases to make up posts from, and what any reply to them must satisfy."""

import re

from kb import passages
from kb.answers import LENGTH_LIMIT
from kb.causes import CAUSES

VALUES = {
    "gpu": ["RTX 5090", "GTX 1060", "GTX 570", "Tesla K80", "H100", "GT 730", "Jetson Orin Nano", "VR200", "RTX 9090"],
    "nvidia_gpu": ["absent"],
    "compute_capability": ["8.6", "1.0", "14.0"],
    "driver": ["461.40", "535", "580.95.05", "300.10", "700.01"],
    "driver_cuda": ["12.4", "10.1", "15.0"],
    "toolkit": ["12.9.1", "12", "9.1", "11.8", "13.0", "14.2", "5.5", "12.7"],
    "os": ["windows", "linux", "wsl", "macos"],
    "distro": ["ubuntu", "fedora", "arch"],
    "cpu": ["aarch64"],
    "targets": ["sm_89", "sm_50 sm_60 sm_70 sm_75 sm_80 compute_80"],
    "rejected_target": ["sm_120", "compute_30", "sm_61", "sm_999"],
    "debug": ["yes", "no"],
    "release_build": ["works", "fails"],
    "bits": ["32", "64"],
    "host_compiler": ["gcc 13.2", "clang 17", "msvc 19.44"],
    "build_system": ["nvcc", "make", "cmake", "visual-studio", "torch-extension", "cargo"],
    "framework": ["pytorch", "tensorflow", "jax", "cupy", "numba", "onnxruntime", "opencv", "llama.cpp", "vllm"],
    "torch": ["2.1.0+cu121", "2.6.0+cpu", "1.4.0", "3.1.0"],
    "app": ["ComfyUI", "Blender"],
    "python": ["/home/user/app/venv/bin/python", r"D:\ComfyUI\python_embeded\python.exe"],
    "python_version": ["3.11", "3.7", "2.7", "3.16"],
    "python_env": ["embedded", "venv", "conda", "uv"],
    "conda_env": ["ml"],
    "place": ["container", "kubernetes", "cluster", "notebook"],
    "missing_library": ["libcudnn.so.8", "cudart64_101.dll", "libcuda.so.1", "libcublas.so.13", "libcublas.so.10"],
    "tried": ["update-driver reboot", "reinstall-torch set-path", "smaller-batch set-arch reinstall-toolkit"],
}
HOSTILE = "x` ``` **@everyone** <@U123> <!channel> <#C1> $(reboot); {{ 7 * 7 }}\n% if\n" + "y" * 3000


def phrases(cause_id: str) -> list[str]:
    """The signs of a cause, and whatever its template looks for, so that every sub-case gets rendered."""
    source = CAUSES[cause_id].first_step + CAUSES[cause_id].template + passages.source()
    looked_for = [phrase for call in re.findall(r'says\((".*?")\)', source) for phrase in re.findall(r'"(.+?)"', call)]
    return [*CAUSES[cause_id].signs, *looked_for]


def assert_well_formed(reply: str) -> None:
    assert reply.startswith("**"), reply
    assert 100 < len(reply) <= LENGTH_LIMIT, reply
    assert reply.count("```") % 2 == 0, reply
    prose = re.sub(r"(?s)```.*?```", "", reply)
    assert prose.count("`") % 2 == 0, reply
    words = re.sub(r"`[^`]*`", "X", prose)
    assert words.count("**") % 2 == 0, reply
    assert not re.search(r"\bNone\b", reply), reply
    assert not re.search(r"\{\{|\n%|  | [.,](?!\w)|\(\)|\n\n\n|[a-z]\(|(?:^|\. |\*\*)your ", words), reply
