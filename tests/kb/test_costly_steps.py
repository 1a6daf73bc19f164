"""A step that removes, replaces or installs much needs evidence in the post, or a check that comes before it."""

import pytest

from kb.answers import render_answer
from kb.asker import Asker
from kb.facts import Fact, Facts
from kb.questions import Inquiry
from kb.situation import Situation

NO_DRIVER = "Found no NVIDIA driver on your system"
NO_KERNEL = "no kernel image is available for execution on the device"
ERROR_35 = "CUDA driver version is insufficient for CUDA runtime version"
CPU_TORCH = "AssertionError: Torch not compiled with CUDA enabled"
NO_PROVIDER = "Specified provider 'CUDAExecutionProvider' is not in available provider names"
GPU_CAUSES = ["no-device", "stale-driver", "cpu-only-build", "missing-library", "container-gpu"]
CARD = {"gpu": "RTX 3060"}


def reply(cause, text, **facts):
    return render_answer(cause, Situation(Facts.of(**facts), text))


@pytest.mark.parametrize("cause", GPU_CAUSES)
@pytest.mark.parametrize(
    "words",
    [
        "I want to run the demo on my CPU.",
        "I picked the CPU edition in the installer.",
        "We are using the cpu-only image.",
        "It asks for a card even in CPU mode.",
        "I start it with python main.py --cpu",
        "docker run -p 80:80 example/speech:latest-cpu",
        "Small office server (no GPU).",
        "My laptop came without a graphics card.",
        "GPU: none",
    ],
)
def test_whoever_stays_on_the_cpu_is_sent_to_no_install(cause, words) -> None:
    answer = reply(cause, f"{words}\n{NO_DRIVER}\n{CPU_TORCH}", os="linux")
    assert "CPU option" in answer
    assert not any(step in answer for step in ("pip ", "newest driver", "nvidia-ctk", "lspci", "developer.nvidia"))


@pytest.mark.parametrize(
    ("words", "facts"),
    [
        ("I don't want to run it on the CPU.", {}),
        ("I installed the CPU version by mistake.", {}),
        ("I use the CPU build now. How do I enable CUDA?", {}),
        ("With --device cpu it works.", {}),
        ("For now I start it with --cpu", CARD),
        ("Invalid device, use --device cpu or pass a valid one", {}),
        ("Falling back to CPU mode.", {}),
    ],
)
def test_ending_up_on_the_cpu_is_no_choice(words, facts) -> None:
    assert not Asker(Situation(Facts.of(**facts), words)).chose_cpu


def test_a_question_names_no_install_to_whoever_chose_the_cpu() -> None:
    inquiry = Inquiry({"cpu-only-build": 0.6, "stale-driver": 0.4}, Situation(text="I only need the CPU version."))
    assert "still asks for CUDA" in inquiry.best_question().text
    assert "install nothing" in inquiry.suspects()
    assert "pytorch.org" not in inquiry.suspects()


@pytest.mark.parametrize(("facts", "warned"), [({}, True), (CARD, False)])
def test_suspects_open_with_the_need_for_a_card(facts, warned) -> None:
    suspects = Inquiry({"cpu-only-build": 1.0}, Situation(Facts.of(**facts), "run.py ignores the GPU")).suspects()
    assert suspects.startswith("Without an NVIDIA GPU") == warned


# kind: (cause, post, facts, the check, the step that it has to precede)
CHECK_FIRST = {
    "no card shown": [
        ("cpu-only-build", NO_PROVIDER, {}, "Without an NVIDIA GPU", "pip uninstall"),
        ("cpu-only-build", "jaxlib", {"framework": "jax"}, "Without an NVIDIA GPU", "pip install"),
        ("cpu-only-build", "no CUDA", {"framework": "opencv"}, "Without an NVIDIA GPU", "from source"),
        ("missing-library", "libcublas.so.12", {}, "Without an NVIDIA GPU", "developer.nvidia.com"),
        ("toolkit-not-found", "nvcc: not found", {}, "do not need the GPU", "install the toolkit"),
    ],
    "no Python shown": [
        ("cpu-only-build", NO_PROVIDER, CARD, "pip show onnxruntime", "pip uninstall"),
        ("arch-mismatch", NO_KERNEL, {"gpu": "RTX 5090", "framework": "pytorch"}, "pip show torch", "pip uninstall"),
        ("cpu-only-build", f"{CPU_TORCH}\nFailed to execute script", CARD, "pip show torch", "pip uninstall"),
    ],
    "a search path can look the same": [
        ("library-mismatch", "Loaded runtime CuDNN library: 8.1", {}, "second copy", "Otherwise install"),
        ("library-mismatch", "cuDNN failed", {"framework": "tensorflow"}, "copies off", "Install"),
        ("library-mismatch", "cuDNN failed", {"framework": "jax"}, "unset LD_LIBRARY_PATH", "install"),
        ("unsupported-arch-flag", "Unsupported gpu architecture", {"rejected_target": "sm_89"}, "which -a", "Install"),
        ("host-compiler", "/usr/include/c++/12/cmath: error", {"toolkit": "11.4"}, "stray include", "apt install"),
        ("host-compiler", "error C2059", {"os": "windows", "host_compiler": "msvc 19.29"}, "small `.cu`", "- Install"),
    ],
    "a folder name can look the same": [
        ("32-bit-build", r"cannot open C:\sdk\Win32\util.lib", {"os": "windows"}, "Check first", "Configuration Man"),
        ("32-bit-build", "No matching distribution", {}, "prints 32", "install 64-bit"),
    ],
    "a warning is of no use afterwards": [
        ("stale-driver", ERROR_35, {"gpu": "GTX 1080", "os": "linux"}, "no further than", "newest driver"),
        ("stale-driver", ERROR_35, {**CARD, "os": "linux"}, "Never install", "nvidia-uninstall"),
        ("stale-driver", ERROR_35, {**CARD, "os": "linux"}, "check that the packages offer", "nvidia-uninstall"),
        ("stale-driver", ERROR_35, {"toolkit": "13.0"}, "CUDA 12 build", "newest driver"),
        ("arch-mismatch", f"train.py: {NO_KERNEL}", {"framework": "pytorch"}, "leave PyTorch alone", "replace torch"),
        ("cpu-only-build", CPU_TORCH, {**CARD, "python_env": "conda"}, "`cpuonly`", "pip install"),
        ("container-gpu", "snap: could not select device driver", CARD, "back up", "replace it"),
        ("toolkit-not-found", "nvcc: not found", {"gpu": "GTX 1080"}, "Your GTX 1080 needs", "install the toolkit"),
    ],
}


@pytest.mark.parametrize(
    ("cause", "text", "facts", "check", "step"),
    [pytest.param(*case, id=f"{kind}: {case[3]}") for kind, cases in CHECK_FIRST.items() for case in cases],
)
def test_the_check_comes_before_the_step(cause, text, facts, check, step) -> None:
    answer = reply(cause, text, **facts)
    assert answer.index(check) < answer.index(step)


@pytest.mark.parametrize(
    ("cause", "text", "facts", "step"),
    [
        ("cpu-only-build", "llama-server ignores n_gpu_layers", {**CARD, "framework": "llama.cpp"}, "pip"),
        ("missing-library", "whisper.cpp: libcublas.so.12", CARD, "pip"),
        ("cpu-only-build", f"demo.py: {NO_PROVIDER}", {"gpu": "GTX 660"}, "pip"),
        ("cpu-only-build", "demo.py: built without CUDA", {**CARD, "torch": "2.1.0+cu121"}, "pytorch.org"),
        ("toolkit-bug", "CUFFT_INTERNAL_ERROR", {"gpu": "RTX 4090", "toolkit": "12.1"}, "CUDA 11.8"),
        ("host-compiler", "math_functions.h: No such file", {"os": "linux"}, "glibc"),
    ],
)
def test_a_step_that_the_post_rules_out_is_left_out(cause, text, facts, step) -> None:
    assert step not in reply(cause, text, **facts)


@pytest.mark.parametrize("cause", ["toolkit-not-found", "cpu-only-build"])
@pytest.mark.parametrize(("line", "mac"), [("/home/darwin/src/build.sh", False), ("macOS 14, /home/me", True)])
def test_a_folder_name_does_not_make_a_mac(cause, line, mac) -> None:
    assert ("Mac" in render_answer(cause, Situation(Facts([Fact("os", "macos", line)]), line))) == mac
