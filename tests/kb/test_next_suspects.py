"""An answer does no harm, keeps to what the post shows, and says where to look if its first fix fails."""

import pytest

from kb.answers import render_answer
from kb.facts import Fact, Facts, Trust
from kb.situation import Situation

ERROR_35 = "CUDA driver version is insufficient for CUDA runtime version"
NEW_PTX = "the provided PTX was compiled with an unsupported toolchain"
NO_IMAGE = "no kernel image is available"
TORCH = {"framework": "pytorch"}
LINUX = {"os": "linux"}


def advice(cause: str, text: str, **facts: str) -> str:
    reply = render_answer(cause, Situation(Facts.of(**facts), text, (text,)))
    return reply.replace(f"```\n{text}\n```", "")


@pytest.mark.parametrize("cause", ["no-device", "stale-driver", "cpu-only-build", "missing-library", "container-gpu"])
@pytest.mark.parametrize("facts", [{}, TORCH, {"build_system": "make"}, {"app": "ComfyUI", "os": "windows"}])
def test_a_machine_without_an_nvidia_gpu_is_told_to_install_nothing(cause, facts) -> None:
    reply = advice(cause, ERROR_35, nvidia_gpu="absent", **facts)
    assert "only on NVIDIA GPUs" in reply
    assert "CPU" in reply
    assert "ROCm" in reply
    assert not any(step in reply for step in ("newest driver", "pip install", "nvidia-smi"))


def test_an_unseen_gpu_is_looked_for_before_a_driver_is_installed() -> None:
    reply = advice("stale-driver", ERROR_35)
    assert reply.index("has an NVIDIA GPU") < reply.index("install nothing") < reply.index("newest driver")
    assert "has an NVIDIA GPU" not in advice("stale-driver", ERROR_35, gpu="RTX 3060")


@pytest.mark.parametrize(
    ("cause", "text"),
    [
        ("stale-driver", ERROR_35),
        ("no-device", "no CUDA-capable device"),
        ("no-device", "couldn't communicate with the NVIDIA driver"),
        ("no-device", "requires use of the NVIDIA open kernel modules"),
        ("missing-library", "libcuda.so.1: cannot open shared object file"),
    ],
)
def test_no_driver_is_installed_over_a_run_file(cause, text) -> None:
    facts = {**LINUX, "missing_library": "libcuda.so.1"}
    assert "(`sudo nvidia-uninstall`), then install" in advice(cause, text, **facts)


def test_windows_has_no_run_file() -> None:
    assert "nvidia-uninstall" not in advice("stale-driver", ERROR_35, os="windows")


@pytest.mark.parametrize(
    ("line", "framework", "names_a_minimum"),
    [
        ("Cuda compilation tools, release 11.8", "jax", False),
        ("Cuda compilation tools, release 11.8", "numba", True),
        ("torch 2.1.0+cu118", "pytorch", True),
    ],
)
def test_only_the_programs_own_cuda_sets_the_minimum_driver(line, framework, names_a_minimum) -> None:
    facts = Facts([Fact("toolkit", "11.8", line, Trust.PRINTED), Fact("framework", framework)])
    assert ("at least" in render_answer("stale-driver", Situation(facts, NEW_PTX))) == names_a_minimum


# cause: (post, facts, what the reply must say, what it must not)
CASES = {
    "stale-driver": [
        ("Triton: device kernel image is invalid", {"toolkit": "11.8", "driver": "470.57"}, "TRITON_PTXAS_PATH", "520"),
        (f"Kepler card: {ERROR_35}", {"toolkit": "12.4"}, "**CUDA 11.4** or earlier", "newest driver"),
        (ERROR_35, {"python_env": "conda"}, "`cudatoolkit`", "at least"),
        ("Unsupported .version 8.7; current version is '8.4'", {"framework": "numba"}, "back to 12.4", "-gencode"),
        ("too old (found version 10010)", {**TORCH, "driver_cuda": "10.1"}, "does not serve an A100", "cu128"),
        (ERROR_35, {"place": "cluster"}, "login node", "sudo"),
    ],
    "no-device": [
        ("RmInitAdapter: Cannot initialize GSP firmware", {}, "NVreg_EnableGpuFirmware=0", "newest driver"),
        ("no CUDA-capable device", {"gpu": "Jetson Nano"}, "JetPack", "newest driver"),
        ("couldn't communicate with the driver", {"gpu": "RTX 3060"}, "seating", "newest driver"),
    ],
    "driver-library-mismatch": [
        ("forward compatibility was attempted on non supported HW", {}, "cuda-compat", "initramfs"),
        ("version mismatch in my LXC", {}, "--no-kernel-module", "create it anew"),
        ("version mismatch", {"place": "container"}, "libnvidia-compute", "cuda-compat"),
    ],
    "container-gpu": [
        ("failed to initialize nvml unknown error", {}, "daemon-reload", "nvidia-ctk"),
        ("device error: false: unknown device", {}, "nvidia-smi -L", "nvidia-ctk"),
        ("could not select device driver", {}, "docker context ls", "daemon-reload"),
    ],
    "arch-mismatch": [
        (f"demo.py: {NO_IMAGE}", {"gpu": "RTX 5070 Ti", "toolkit": "12.1"}, "`cu128`", "-gencode"),
        (f"OpenCV in a tensorrt project: {NO_IMAGE}", {"gpu": "Tesla T4"}, "CUDA_ARCH_BIN=7.5", "TensorRT release"),
        ("-D Kokkos_ARCH_AMPERE80=ON", {"gpu": "Tesla V100", "build_system": "cmake"}, "VOLTA70", "ARCHITECTURES"),
        ("The minimum required Cuda capability is 3.5", {"gpu": "GTX 680"}, "CAPABILITIES=3.0", "-gencode"),
        (NO_IMAGE, {"framework": "jax", "toolkit": "11.6", "driver": "470.57"}, "suspect is the driver", "-gencode"),
        (NO_IMAGE, {**TORCH, "gpu": "RTX 3090"}, "leave PyTorch alone", "-gencode"),
    ],
    "unsupported-arch-flag": [
        ("atomicAdd: argument types are (__half *, Half)", {"gpu": "Tesla P100"}, "float32", "-gencode"),
        ("Unsupported CUDA architecture: sm75", {"gpu": "RTX 2080", "app": "Pinokio"}, "sdpa", "Update Pinokio"),
        ("Unknown CUDA arch (8.9)", {"gpu": "RTX 4060", "toolkit": "12.1"}, "whl/cu121", "cu128"),
        ("nvrtc: invalid value, -arch=compute_21", {}, "Fermi", "mistyped"),
    ],
    "cpu-only-build": [
        ("torch.cuda.is_available() is False", TORCH, "keep this PyTorch", "no driver or toolkit"),
        ("Jax plugin configuration error", {"framework": "jax"}, "env -u LD_LIBRARY_PATH", "pip install"),
        ("Not compiled with GPU support (torchvision/csrc/nms.h)", TORCH, "Your torchvision", "FORCE_CUDA"),
    ],
    "missing-library": [
        ("libcudart.so.12", {"framework": "vllm"}, "another CUDA than your PyTorch", "JetPack"),
        ("libcudart.so.10.0 on the Nano", {}, "JetPack release. Elsewhere:", "nvidia-jetpack"),
        ("llama-server: cudart64_12.dll", {"os": "windows"}, "fetch it again", "LD_LIBRARY_PATH"),
    ],
    "library-mismatch": [
        ("vllm/_C.cpython-39.so: undefined symbol: _ZN2at4_ops", TORCH, "Each vLLM wheel", "Your xformers"),
        ("xFormers was built for: PyTorch 2.7.1+cu126", TORCH, "PyTorch 2.7.1", "vLLM"),
    ],
    "host-compiler": [
        ("a Visual Studio thread did not help", {**LINUX, "toolkit": "9.1"}, "g++-6", "MSVC"),
        ("Failed to find C compiler", {}, "build-essential", "too new"),
        ("g++ is less than the minimum required version by CUDA", {}, "too old", "too new"),
        ("Compiler: /usr/bin/nvcc", {}, "13 from 12.4", "MSVC"),
    ],
    "toolkit-not-found": [
        ("CUDA_HOME environment variable is not set", TORCH, "CPU-only PyTorch", "JetPack"),
        ("If you're installing within a container", {"place": "container"}, "cuda-toolkit-archive", "the image"),
        ("Could NOT find CUDA", {"os": "macos"}, "Metal", "export"),
    ],
    "kernel-fault": [
        ("CUDA_ERROR_LAUNCH_FAILED", {"framework": "numba", "os": "windows"}, "TdrDelay", "newest release"),
        ("illegal memory access", {"debug": "yes"}, "only with `-G`", "TdrDelay"),
    ],
    "out-of-memory": [("RESOURCE_EXHAUSTED", {"framework": "jax"}, "TF_FORCE_UNIFIED_MEMORY=1", "page file")],
    "launch-config": [("pycuda: too many resources requested", {}, "numpy.int32", "debug build")],
    "watchdog-timeout": [("the launch timed out", LINUX, "hanging", "TdrDelay")],
}


@pytest.mark.parametrize(
    ("cause", "text", "facts", "right", "wrong"), [(cause, *case) for cause, cases in CASES.items() for case in cases]
)
def test_the_reply_reaches_the_deciding_step(cause, text, facts, right, wrong) -> None:
    reply = advice(cause, text, **facts)
    assert right in reply
    assert wrong not in reply
