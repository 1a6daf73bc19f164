"""Steps that read well, yet would fail as pasted or go to the wrong package."""

import pytest

from kb.answers import render_answer
from kb.facts import Facts
from kb.situation import Situation
from kb.templates import render

ONNX, TORCH = {"framework": "onnxruntime"}, {"framework": "pytorch"}
BAD_OP = "error in pool_backward_cuda: invalid device function"
FITTING_DRIVER = {"gpu": "RTX 3090", "driver": "535.104.05", "toolkit": "12.2"}
LOST_HOOK = "nvidia-container-cli: cannot load libnvidia-ml.so.1 with --gpus all"

# cause: (post, facts, what the reply must say, what it must not)
CASES = {
    "cpu-only-build": [
        ("only the CPU provider", ONNX, '"onnxruntime-gpu<1.27"', "<1.19"),
        ("only the CPU provider", {**ONNX, "toolkit": "11.8"}, '"onnxruntime-gpu<1.19"', "<1.27"),
        ("only the CPU provider", {**ONNX, "toolkit": "13.0"}, "install onnxruntime-gpu\n", "gpu<"),
        ("llama_cpp is slow, run from PowerShell", {"os": "windows"}, "```\n$env:CMAKE_ARGS=", 'set "'),
        ("cpu is the one execution provider on offer", {}, "onnxruntime-gpu", "PyTorch"),
        ("install the cuda version of dgl", TORCH, "its GPU build", "torchvision"),
        ("roi_impl: implementation for device cuda:0 not found", TORCH, "FORCE_CUDA", "bitsandbytes"),
        ("no CUDA in colmap, though nvidia-smi works", {}, "its GPU build", "Without an NVIDIA"),
    ],
    "missing-library": [
        ("the CUDA provider does not load", ONNX, "CUDA 13 and cuDNN 9 from 1.27", "pip install"),
        ("not found", {"missing_library": "libcudnn_ops.so.9.1.0"}, "**cuDNN 9**", "cuDNN 9.1"),
        ("skipping incompatible libcufft.so when searching for -lcufft", {}, "lib64", "ln -s"),
    ],
    "toolkit-not-found": [("CUDA_cublas_device_LIBRARY is not set", {}, '"cmake<4"', "-U cmake")],
    "host-compiler": [
        ("Cannot open include file: 'corecrt.h'", {"os": "windows"}, "Windows SDK", "toolset"),
        ("Cannot find compiler 'cl.exe'", {"os": "windows"}, "where.exe cl", "`where cl"),
    ],
    "container-gpu": [
        ("my snapshot image has no GPU", {}, "--gpus all", "Docker from a snap"),
        (LOST_HOOK, {}, "host's driver", "before the image's name"),
        ("Error 804", {"driver": "525.60.13"}, "CUDA 12.0 or earlier", "restart docker"),
    ],
    "no-device": [
        ("the wake word model finds no GPU", {"os": "linux"}, "nvidia-smi", "suspended"),
        ("no device found", {"os": "linux"}, "below the program's", "leave the driver alone"),
    ],
    "stale-driver": [
        ("Triton Error: device kernel image is invalid", {"torch": "2.2.2+cu118", "toolkit": "11.8"}, "ptxas", "520"),
        ("too old, and I cannot update the driver", {"gpu": "RTX 3090"}, "leave it as it is", "newest driver"),
        ("too old; upgrading it is not an option", FITTING_DRIVER, "leave it as it is", "newest driver"),
        ("too old; my monitors are on a Kepler card", {"gpu": "RTX 3090"}, "past branch 470", "leave it"),
        ("update the driver, or use the forward compatibility packages", {}, "too old", "804"),
        ("Error 804 at start-up", {}, "awaits a reboot", "missing"),
    ],
    "arch-mismatch": [
        (BAD_OP, {**TORCH, "gpu": "RTX 2080"}, "match `torch.version.cuda`", "pip uninstall"),
        (BAD_OP, TORCH, "`setup.py`", "Replace torch"),
        ("cudaCheckError() failed : invalid device function", {"framework": "tensorflow"}, "-arch=", "2.4"),
        ("faiss in python: no kernel image", {"gpu": "A100"}, "Update the package", "PyTorch"),
    ],
    "kernel-fault": [("illegal memory access since commit 1a2b3c4", {}, "last version that worked", "usual faults")],
    "gpu-lacks-feature": [("cutlassF: no kernel found", {"gpu": "Tesla T4"}, "Run in float16", "stand-ins")],
    "library-mismatch": [("pytorch3d: wrong version of CUB", TORCH, "CUB_HOME", "wheel")],
    "out-of-memory": [("a pretrained model runs out of memory", TORCH, "half precision", "gradient")],
}


@pytest.mark.parametrize(
    ("cause", "text", "facts", "right", "wrong"), [(cause, *case) for cause, cases in CASES.items() for case in cases]
)
def test_the_step_works_for_this_asker(cause, text, facts, right, wrong) -> None:
    reply = render_answer(cause, Situation(Facts.of(**facts), text, (text,)))
    advice = reply.replace(f"```\n{text}\n```", "")
    assert right in advice
    assert wrong not in advice


def test_the_warning_comes_before_an_install_that_would_replace_pytorchs_cudnn() -> None:
    facts = Facts.of(missing_library="libcudnn_ops_infer.so.8")
    reply = render_answer("missing-library", Situation(facts, "python whisper_test.py"))
    assert reply.index("keep its cuDNN") < reply.index("pip install")


def test_a_template_can_call_functions_in_a_loop() -> None:
    assert render("% for sm in (86, 120)\n{{ capability(sm) }}\n% endfor") == "8.6 12.0"
