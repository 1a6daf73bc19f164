"""Where a cause has sub-cases, the reply takes the one that the post describes."""

import pytest

from kb.answers import render_answer
from kb.facts import Facts
from kb.situation import Situation

NO_MEMORY = "CUDA error: out of memory"
ILLEGAL = "an illegal memory access was encountered"
NO_IMAGE = "no kernel image is available"
UNKNOWN_ARCH = "Unknown CUDA arch"
TORCH = {"framework": "pytorch"}

# cause: (post, facts, what the reply must say, what it must not)
CASES = {
    "arch-mismatch": [
        ("cutlassF: no kernel found to launch!", {"gpu": "Tesla T4", **TORCH}, "float16", "pip"),
        (f"error in roi_pool_cuda: {NO_IMAGE}", {"gpu": "A100"}, "TORCH_CUDA_ARCH_LIST=8.0", "Vulkan"),
        (f"{NO_IMAGE}\n[PYI-12:ERROR] Failed to execute script", {"gpu": "RTX 5070", **TORCH}, "bundles", "uninstall"),
        ("cudaCheckError() failed : invalid device function", TORCH, "extension's", "Replace torch"),
        ("CUBLAS_STATUS_EXECUTION_FAILED", {"framework": "tensorflow"}, "1.15", "For a recent card"),
        (NO_IMAGE, {"gpu": "Tesla V100", "torch": "2.1.0", **TORCH}, "cu121", "have dropped"),
        (NO_IMAGE, {"gpu": "GTX 960M", "torch": "0.3.1", **TORCH}, "torch==1.", "cu126"),
    ],
    "container-gpu": [
        ("singularity exec --nv image.sif finds no driver", {}, "--writable", "Add `--nv`"),
        ("k3s: could not load NVML library", {"place": "kubernetes"}, "containerd of its own", "nvidia-ctk"),
        ("after a suspend my container runs on the CPU until a restart", {}, "nvidia_uvm", "cgroup"),
        ("could not select device driver", {"os": "macos"}, "CPU image", "nvidia-ctk"),
        ("Unraid: Cannot load libcuda.so.1", {"os": "windows"}, "plugin", "wsl"),
        ("built with DOCKER_BUILDKIT=1; running it says the driver was not detected", {}, "--gpus all", "run time"),
    ],
    "cpu-only-build": [
        ("under langchain it says BLAS=0", {"framework": "llama.cpp"}, "CMAKE_ARGS", "Download"),
        ("DNN module was not built with CUDA backend", {}, "OPENCV_DNN_CUDA", "PyTorch"),
        ("Could not run 'torchvision::nms' from the 'CUDA' backend", TORCH, "goes with your torch", "pip uninstall"),
        ("a CUDA-enabled jaxlib is not installed", {"os": "macos"}, "Metal", "jax[cuda12]"),
    ],
    "gpu-lacks-feature": [("No NVENC capable devices found", {"gpu": "MX350"}, "another encoder", "bfloat16")],
    "host-compiler": [
        ("type_traits(9): error", {"toolkit": "12.9", "host_compiler": "gcc 14.3"}, "-std=c++17", "too new"),
        ("The CUDA compiler identification is unknown", {}, "CMAKE_CUDA_COMPILER", "gcc-N"),
        ("/usr/lib/gcc/x86_64-linux-gnu/6/include/x.h: error", {"toolkit": "10.0"}, "gcc 6 as supported", "too new"),
        ("Host compiler targets unsupported OS", {}, "MinGW", "apt"),
        ("Could not find MSVC/GCC/CLANG installation", {"os": "windows"}, "cannot find", "does not accept"),
    ],
    "kernel-fault": [
        ("xmrig: unspecified launch failure", {"app": "XMRig"}, "bfactor", "fused"),
        (f"training with hard example mining: {ILLEGAL}", {}, "sanitizer", "overclock"),
        (f"my particles scene stops with {ILLEGAL}", {}, "time step", "fused"),
        (f"after set_device(1): {ILLEGAL}", {}, "select the device", "power supply"),
        (f"{ILLEGAL}\nutils.c: Assertion `0' failed", {}, "newest release", "labels"),
        ("CUBLAS_STATUS_NOT_INITIALIZED", TORCH, "free memory", "compute-sanitizer"),
    ],
    "library-mismatch": [
        ("ops.so: undefined symbol: __cudaPopCallConfiguration, cudnn 7", {}, "nvcc --version", "unset"),
        ("xFormers was built for: 2.1.0+cu121 (you have 2.1.0+cpu)", TORCH, "CPU-only", "add-on's wheel"),
        ("error: too few arguments to function 'cudnnStatus_t cudnnSet", {}, "CUDNN_MAJOR", "unset"),
        ("undefined symbol in libcudnn_ops_train.so.8", {"python_env": "conda"}, "single cuDNN", "pip's copy"),
    ],
    "missing-library": [
        ("ld: cannot find -lcuda, why?", {}, "stubs", "developer.nvidia.com"),
        ("LoadLibrary failed with error 126", {"framework": "onnxruntime"}, "pip show", "error box"),
        ("cudart64_110.dll not found", {"framework": "tensorflow", "os": "windows"}, "harmless", "newest driver"),
        ("Cannot load libcuda.so.1", {"distro": "nixos"}, "/run/opengl-driver/lib", "newest driver"),
    ],
    "no-device": [
        ("passthrough to a KVM guest: No devices were found", {}, "vfio-pci", "seating"),
        ("is_available() gives True elsewhere; No CUDA GPUs are available", {}, "GPU number", "newest driver"),
        ("no device after a while", {"place": "container"}, "cgroupfs", "newest driver"),
        ("GPU is lost", {"os": "windows"}, "power plan", "pcie_aspm"),
        ("couldn't communicate", {"os": "wsl", "gpu": "930MX"}, "version 2", "modprobe"),
    ],
    "out-of-memory": [
        (f"two million atoms: {NO_MEMORY}", {}, "smaller system", "LoRA"),
        (f"rendering my scene: {NO_MEMORY}", {}, "samples", "LoRA"),
        (f"training xgboost on dask: {NO_MEMORY}", {}, "partitions", "gradient"),
        (f"cuDevicePrimaryCtxRetain: {NO_MEMORY}", {}, "something else", "batch"),
        ("Dst tensor is not initialized", {"framework": "tensorflow"}, "generator", "ALLOW_GROWTH"),
        ("Unable to find a valid cuDNN algorithm", TORCH, "older than your GPU", "has run out"),
    ],
    "stale-driver": [
        ("OptiX: unsupported ABI", {"driver": "470.57", "toolkit": "11.8", **TORCH}, "older OptiX", "pip"),
        ("driver version is insufficient", {"driver": "565.77", "place": "container"}, "passed through", "missing,"),
    ],
    "toolkit-bug": [("parameter packs not expanded", {}, "g++-10", "on record")],
    "toolkit-not-found": [
        ("No CMAKE_CUDA_COMPILER could be found", {"os": "windows"}, "BuildCustomizations", "export"),
        ("No CUDA runtime is found, using CUDA_HOME", {"place": "notebook"}, "GPU runtime", "CPU build"),
    ],
    "unsupported-arch-flag": [
        (UNKNOWN_ARCH, {"gpu": "RTX 5090", "rejected_target": "sm_101", **TORCH}, "ARCH_LIST=12.0", "uninstall"),
        ("Unknown CUDA Architecture Name 12.1", {"gpu": "GB10", **TORCH}, "CMake scripts", "uninstall"),
        ("Unsupported gpu architecture", {"toolkit": "4.0", "rejected_target": "sm_30"}, "know", "no longer"),
    ],
}


@pytest.mark.parametrize(
    ("cause", "text", "facts", "right", "wrong"),
    [pytest.param(cause, *case, id=f"{cause}: {case[2]}") for cause, cases in CASES.items() for case in cases],
)
def test_the_reply_takes_the_sub_case(cause, text, facts, right, wrong) -> None:
    reply = render_answer(cause, Situation(Facts.of(**facts), text, (text,))).replace(text, "")
    assert right in reply
    assert wrong not in reply
