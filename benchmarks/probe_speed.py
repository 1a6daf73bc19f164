"""The diagnostic script against a bare ctypes launch, and the binary reader against cuobjdump. Needs a GPU.

python benchmarks/probe_speed.py [LIBRARY]      LIBRARY is the installed libtorch_cuda.so by default
"""

import importlib.util
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from bot.probe.launch import kernel_ptx
from bot.script.handout import FILE_NAME, script_source

ROUNDS = 15
BARE_LAUNCH = f"""
from ctypes import *
cuda, context, module, kernel, memory = CDLL("libcuda.so.1"), c_void_p(), c_void_p(), c_void_p(), c_size_t()
values, size = (c_uint * 32)(), c_size_t(128)
assert not (
    cuda.cuInit(0) or cuda.cuCtxCreate_v2(byref(context), 0, 0)
    or cuda.cuModuleLoadData(byref(module), {kernel_ptx(50)!r})
    or cuda.cuModuleGetFunction(byref(kernel), module, b"triple") or cuda.cuMemAlloc_v2(byref(memory), size)
    or cuda.cuMemcpyHtoD_v2(memory, values, size)
    or cuda.cuLaunchKernel(kernel, 1, 1, 1, 32, 1, 1, 0, None, (c_void_p * 1)(addressof(memory)), None)
    or cuda.cuMemcpyDtoH_v2(values, memory, size)
) and values[31] == 31
"""


def side_by_side(commands: dict[str, list[str | Path]], rounds: int) -> None:
    """The commands take turns, after one round that warms the caches. The first is the baseline."""
    seconds: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(rounds + 1):
        for name, command in commands.items():
            start = time.perf_counter()
            subprocess.run(command, check=True, capture_output=True)
            seconds[name].append(time.perf_counter() - start)
    baseline = statistics.median(next(iter(seconds.values()))[1:])
    for name, (_, *times) in seconds.items():
        median = statistics.median(times)
        print(f"{name:28}{median:7.3f} s ({min(times):.3f} to {max(times):.3f}){median / baseline:8.3f} x baseline")
    print()


def main() -> None:
    torch = importlib.util.find_spec("torch")
    library = Path(sys.argv[1]) if sys.argv[1:] else Path(torch.origin).parent / "lib/libtorch_cuda.so"
    python = sys.executable
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, FILE_NAME)
        script.write_text(script_source())
        assert "CUDA works here" in subprocess.check_output([python, script], text=True)
        launches = {"bare ctypes launch": [python, "-c", BARE_LAUNCH], "script": [python, script]}
        if torch:
            launches["script torch"] = [python, script, "torch"]
        side_by_side(launches, ROUNDS)
        if torch:
            side_by_side({"collect_env": [python, "-m", "torch.utils.collect_env"], "script": [python, script]}, 2)
    print(f"{library.name}: {library.stat().st_size / 1e6:.0f} MB")
    readers = {
        "cuobjdump --list-elf": ["cuobjdump", "--list-elf", library],
        "cuda-triage inspect": [python, "-m", "bot", "inspect", library, "--gpu", "9.0"],
    }
    side_by_side(readers, 3)


if __name__ == "__main__":
    main()
