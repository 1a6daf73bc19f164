"""A reply keeps to the asker's hardware, library and language, and to what they have already shown."""

import pytest

from kb.answers import render_answer
from kb.facts import Fact, Facts, Trust
from kb.questions import Inquiry
from kb.situation import Situation
from tests.kb.test_memory import OLD
from tests.kb.test_questions import odds

NO_IMAGE = "no kernel image is available"
ERROR_35 = "CUDA driver version is insufficient for CUDA runtime version"
NO_MEMORY = "CUDA out of memory"
TORCH = {"framework": "pytorch"}
SMI_TABLE = "| NVIDIA-SMI 550.54 Driver Version: 550.54 CUDA Version: 12.4 |"

# cause: (post, whose first line is the error; facts; what the reply must say; what it must not)
CASES = {
    "gpu-lacks-feature": [
        ("FlashAttention only supports Ampere GPUs or newer\nfp8 is off", {"gpu": "RTX 3090"}, "can run", "FP8"),
        ("backend do not support efficient float16", {"gpu": "RTX 4060"}, "on the CPU", "int8"),
        ("Your setup doesn't support bf16", {}, "running on the CPU or another card", "No driver"),
        ("fp8e4nv is not supported\nit does support bf16", {"gpu": "A100"}, "FP8 needs", "can run"),
        ("No NVENC capable devices found", {"gpu": "RTX 3060"}, "has NVENC", "no NVENC encoder"),
        ("No NVENC capable devices found", {"gpu": "MX350"}, "no NVENC encoder", "has NVENC"),
        ("xformers: no kernel found", {"gpu": "H100"}, "update xformers", "does not have"),
    ],
    "arch-mismatch": [
        (f"CUDA failed with error {NO_IMAGE}", {"gpu": "RTX 5080", **TORCH}, "Update CTranslate2", "uninstall"),
        (f"{NO_IMAGE}\n" + 'File "/env/mmcv/ops/nms.py"', {"gpu": "RTX 5080", **TORCH}, "of mmcv", "uninstall"),
        (f"{NO_IMAGE}\nin train.lua", {"gpu": "GTX 1080"}, "luarocks install cutorch", "Vulkan"),
        (NO_IMAGE, {"gpu": "Tesla V100", "framework": "julia"}, "set_runtime_version", "compile it"),
        (NO_IMAGE, {"gpu": "RTX 3060", "build_system": "cargo"}, "cargo clean", "-gencode"),
        (f"{NO_IMAGE}\nI compiled it yesterday", {"gpu": "H100"}, "Makefile", "Get a release"),
        ("all results are zero", {"gpu": "GTX 980"}, "probably has no code", "build has no code"),
    ],
    "stale-driver": [
        (ERROR_35, {"place": "container", "os": "linux", "gpu": "A100"}, "belongs on the host", "nvidia.com/drivers"),
        (ERROR_35, {"place": "kubernetes", "gpu": "A100"}, "belongs on the node", "Docker Desktop"),
        (f"onnxruntime: {ERROR_35}", {"driver": "470.57", **TORCH}, "build of ONNX Runtime", "uninstall -y"),
        ("unsupported toolchain", {"gpu": "RTX 3060", "build_system": "cargo"}, "cargo clean", "-gencode"),
        ("it dies with a floating point exception", {"driver": "525.60"}, "probably too old", "was built"),
    ],
    "cpu-only-build": [
        ("RuntimeError: Not compiled with CUDA support\nin torch_cluster", TORCH, "extension", "uninstall -y"),
        ("the NuGet package only offers the CPU", {"framework": "onnxruntime"}, "NuGet", "pip"),
        ("my Maven project stays on the CPU", {}, "artifact", "pytorch.org"),
        ("no CUDA device", {"build_system": "cargo"}, "--features cuda", "pytorch.org"),
        ("Torch not compiled with CUDA enabled\nI ran cargo and pip install", TORCH, "CPU-only", "cargo"),
    ],
    "missing-library": [
        ("cannot load .julia/artifacts/1/cublas64_11.dll", {"framework": "julia"}, "instantiate", "developer.nvidia"),
        ("Microsoft.ML.OnnxRuntime: error 126", {"framework": "onnxruntime", "os": "windows"}, "cuDNN 9", "pip"),
    ],
    "host-compiler": [
        ("error: command 'g++' failed: No such file or directory", {}, "build-essential", "too new"),
        ("sh: gcc: command not found", {"toolkit": "11.8"}, "cannot find", "too new"),
        ("the plugin fails", {"os": "windows"}, "does not find, or", "this version of"),
    ],
    "toolkit-not-found": [
        ('Could NOT find CUDA: Found unsuitable version "10.1"', {}, "not the version", "cannot find"),
        ("nvcc: not found in /nix/store/a-demo.drv", {}, "nativeBuildInputs", "/usr/local"),
        ("cuda.h: No such file\nbut nvcc works", {}, "another folder", "developer.nvidia.com"),
    ],
    "no-device": [
        (f"no CUDA-capable device\n{SMI_TABLE}", {"os": "windows"}, "CUDA_VISIBLE_DEVICES", "newest driver"),
        ("no device\nat first nvidia-smi works, then nvidia-smi no longer works", {}, "newest driver", "As `nvidia"),
    ],
    "out-of-memory": [
        (OLD.format("90.00 gib", "20.00 gib", "2.00 gib"), TORCH, "freeing memory cannot help", "other processes"),
        (OLD.format("20.00 mib", "0 bytes", "2.00 gib"), TORCH, "About 22 of its 24 GiB", "expandable"),
        (OLD.format("20.00 mib", "20.00 gib", "2.00 gib"), TORCH, "page file", "has run out"),
        (f"{NO_MEMORY}\nline 9, in from_pretrained", TORCH, "while the weights load", "Use a smaller batch"),
        (f"{NO_MEMORY} when I upscale a video", TORCH, "fewer frames", "no_grad"),
        (f"{NO_MEMORY} when I train my model", TORCH, "loss.item()", "fewer frames"),
        (f"{NO_MEMORY} in whisper", {}, "int8", "data set"),
    ],
}


@pytest.mark.parametrize(
    ("cause", "text", "facts", "right", "wrong"), [(cause, *case) for cause in CASES for case in CASES[cause]]
)
def test_the_answer_fits_the_asker(cause, text, facts, right, wrong) -> None:
    error = text.partition("\n")[0]
    reply = render_answer(cause, Situation(Facts.of(**facts), text, (error,))).replace(f"```\n{error}\n```", "")
    assert right in reply
    assert wrong not in reply


@pytest.mark.parametrize(
    ("causes", "text", "facts", "right", "wrong"),
    [
        (["host-compiler", "cpu-only-build"], "it only uses my CPU", {}, "without CUDA", "compiler"),
        (["cpu-only-build", "arch-mismatch"], "fine on the CPU, else CUBLAS_STATUS_13", {}, "no code", "without CUDA"),
        (["cpu-only-build"], "it is slow", {}, "set to use the CPU", "out of memory"),
        (["cpu-only-build"], "answers are slow", {"app": "Ollama"}, "set to use the CPU", "no code"),
        (["cpu-only-build"], "ollama is slow", {"app": "Ollama"}, "ollama ps", "no code"),
        (["cpu-only-build"], "my GPU goes unused", {"gpu": "GTX 760"}, "older release", "out of memory"),
        (["cpu-only-build"], "from NuGet, and it is slow", {"framework": "onnxruntime"}, "NuGet", "python -c"),
        (["library-mismatch"], "", {"framework": "julia"}, "versioninfo", "python"),
        (["stale-driver"], "", {"tried": "update-driver"}, "did take effect", "update its"),
        (["cpu-only-build"], "", TORCH, "getattr(", "cuda.get_arch_list()"),
        (["cpu-only-build"], "", {"framework": "tensorflow"}, "is_gpu_available", "tf.config"),
    ],
)
def test_the_question_and_its_suspects_fit_the_asker(causes, text, facts, right, wrong) -> None:
    inquiry = Inquiry(odds(*causes), Situation(Facts.of(**facts), text))
    reply = f"{inquiry.best_question().text}\n{inquiry.suspects()}"
    assert right in reply
    assert wrong not in reply


def test_a_model_that_spills_over_is_the_first_suspect() -> None:
    situation = Situation(text="It is slow, and Task Manager shows shared GPU memory filling up")
    assert "larger than the card" in Inquiry(odds("cpu-only-build"), situation).suspects().splitlines()[1]


def test_a_pasted_nvidia_smi_is_not_asked_for_again() -> None:
    inquiry = Inquiry(odds("no-device"), Situation(Facts([Fact("driver", "550.54", "", Trust.PRINTED)]), SMI_TABLE))
    assert "nvidia-smi" not in inquiry.best_question().text
    assert "`nvidia-smi` fails" not in inquiry.suspects()
