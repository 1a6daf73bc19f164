"""The whole script, run against a stand-in driver."""

import ast
import getpass
import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from bot.cli import main
from bot.script.handout import script_source
from bot.triage import diagnose
from tests.bot.probe.binaries import elf, fatbin
from tests.bot.probe.running import HERE, run_script

RTX = {"GPUS": "NVIDIA GeForce RTX 3090:86:24576", "DRIVER": "550.54.14", "CUDA": "12040", "PTX": "84"}
FERMI = {"GPUS": "GeForce GTX 570:20:1280", "DRIVER": "390.157", "CUDA": "9010", "PTX": "61"}
OLD_DRIVER = {"GPUS": "GeForce GTX 1050:61:4096", "DRIVER": "456.71", "CUDA": "11010", "PTX": "71"}
TWO = RTX | {"GPUS": "NVIDIA GeForce RTX 3090:86:24576;Tesla T4:75:15360"}
WITHOUT_PYNVML = [sys.executable, "-S"]


def settings(machine):
    return {f"STANDIN_{name}": value for name, value in machine.items()}


@pytest.fixture
def run(script, standins, monkeypatch):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)

    def run(machine, *arguments, fault="", kind="new", python=WITHOUT_PYNVML, **env):
        env |= settings(machine | {"FAULT": fault}) | {"LD_LIBRARY_PATH": str(standins / kind)}
        return run_script([*python, script, *arguments], env)

    return run


@pytest.fixture
def program(tmp_path):
    def write(*arguments, name="app", **options):
        (tmp_path / name).write_bytes(elf(fatbin(*arguments, **options)))
        return tmp_path / name

    return write


def test_probe_prints_or_writes_one_ascii_file(tmp_path):
    assert CliRunner().invoke(main, ["probe"]).stdout == script_source()
    CliRunner().invoke(main, ["probe", "-o", str(tmp_path / "p.py")])
    assert (tmp_path / "p.py").read_bytes() == script_source().encode("ascii")
    assert "cannot be written" in CliRunner().invoke(main, ["probe", "-o", str(tmp_path / "no/p.py")]).stderr


def test_it_needs_only_the_standard_library_and_no_network():
    tree = ast.parse(script_source(), feature_version=(3, 8))
    imported = {alias.name for node in ast.walk(tree) if isinstance(node, ast.Import) for alias in node.names}
    imported |= {node.module.split(".")[0] for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)}
    assert imported - sys.stdlib_module_names == {"pynvml"}
    assert not imported & {"socket", "urllib", "http", "ssl"}
    assert "changes nothing" in ast.get_docstring(tree) and "no network" in ast.get_docstring(tree)


def test_joining_leaves_no_name_undefined_or_unused(script):
    pytest.importorskip("ruff")
    checked = subprocess.run([sys.executable, "-m", "ruff", "check", "--isolated", "--no-cache", "--select=F", script])
    assert checked.returncode == 0


@pytest.mark.parametrize(("machine", "kind"), [(TWO, "new"), (FERMI, "old")])
def test_the_facts_are_the_same_with_and_without_pynvml(run, machine, kind):
    bare, wrapped = (run(machine, kind=kind, python=python).report for python in (WITHOUT_PYNVML, [sys.executable]))
    assert (bare.driver.via, wrapped.driver.via) == ("ctypes", "pynvml")
    assert bare.devices == wrapped.devices and bare.driver == wrapped.driver._replace(via="ctypes")


def test_a_healthy_machine(run):
    output = run(TWO)
    assert "CUDA works here" in output.verdict
    assert output.report.driver[:5] == ("550.54.14", "12.4", "8.4", "ok", "ok")
    assert output.report.devices == (
        ("0", "NVIDIA GeForce RTX 3090", "8.6", "24476MiB", "24576MiB", "ok"),
        ("1", "Tesla T4", "7.5", "15259MiB", "15360MiB", "ok"),
    )


def test_the_ptx_limit_is_measured_even_past_the_tables(run, program):
    output = run(RTX | {"DRIVER": "700.12", "CUDA": "14020", "PTX": "102"}, program("compute_80", "10.1"))
    assert (output.report.driver.ptx, output.report.programs[0].verdict) == ("10.2", "runs")


def test_the_ptx_limit_is_measured_even_below_the_tables(run):
    assert run(RTX | {"PTX": "78"}).report.driver.ptx == "7.8"


def test_fermi(run, program):
    output = run(FERMI, program("sm_30 compute_30", "6.1"), kind="old")
    assert (output.report.driver.ptx, output.report.devices[0].launch) == ("6.1", "ok")
    diagnosis = diagnose([output.text])
    assert diagnosis.cause == "arch-mismatch" and "GTX 570" in diagnosis.reply and "CUDA 8.0" in diagnosis.reply


def test_an_old_driver_disproves_a_claim(run, program):
    claim = "CUDA 11.2, driver 461.40: the provided PTX was compiled with an unsupported toolchain"
    output = run(OLD_DRIVER, program("sm_52 compute_52", "7.2"))
    assert "PTX 7.2 is newer than the 7.1" in output.verdict
    diagnosis = diagnose([claim, output.text])
    assert diagnosis.cause == "stale-driver"
    assert diagnosis.reply.startswith("You wrote 461.40, but the loaded driver is 456.71.")


@pytest.mark.parametrize(
    ("fault", "outcome"),
    [
        ("cuCtxCreate=2", "cuCtxCreate:error-2"),
        ("cuModuleLoadData=221", "cuModuleLoadData:error-221"),
        ("cuLaunchKernel=crash", "cuLaunchKernel:crash"),
        ("cuMemAlloc=abort", "cuMemAlloc:crash"),
        ("cuCtxSynchronize=hang", "cuCtxSynchronize:hang"),
        ("result=1", "check:wrong-result"),
    ],
)
def test_a_failure_costs_that_gpu_only(run, fault, outcome):
    output = run(TWO, "--timeout=4" if "hang" in fault else "--timeout=60", fault=f"{fault}@0")
    assert [device.launch for device in output.report.devices] == [outcome, "ok"]
    assert "Tesla T4 only" in output.verdict and output.report.driver.ptx == "8.4"


@pytest.mark.parametrize("fate", ["hang", "crash"])
def test_a_driver_that_never_starts_still_gives_a_report(run, fate):
    output = run(RTX, "--timeout=4", fault=f"cuInit={fate}")
    assert (output.report.driver.start, output.report.devices[0].capability) == (f"cuInit:{fate}", "8.6")
    assert diagnose([output.text]).cause == "no-device"


@pytest.mark.parametrize("python", [WITHOUT_PYNVML, [sys.executable]])
@pytest.mark.parametrize(
    ("options", "finding"),
    [
        ({"kind": "cuda-only"}, "load:absent"),
        ({"fault": "nvmlInit=18"}, "nvmlInit:error-18"),
        ({"fault": "nvmlInit=crash"}, "nvmlInit:crash"),
    ],
)
def test_absent_or_broken_nvml_is_a_finding(run, options, finding, python):
    if shutil.which("nvidia-smi") and finding == "load:absent":
        pytest.skip("this machine's own NVML would be loaded")
    output = run(RTX, python=python, **options)
    assert output.report.driver.nvml == finding and "NVML" in output.verdict
    assert output.report.devices == (("0", "NVIDIA GeForce RTX 3090", "8.6", "24426MiB", "24576MiB", "ok"),)


@pytest.mark.parametrize(
    ("code", "cause"), [(34, "missing-library"), (803, "driver-library-mismatch"), (802, "no-device")]
)
def test_errors_at_the_start(run, code, cause):
    assert diagnose([run(RTX, fault=f"cuInit={code}").text]).cause == cause


def test_a_compat_library_is_named_but_its_private_folders_are_not(run, standins, tmp_path):
    shutil.copytree(standins / "new", tmp_path / "cuda-12.8/compat")
    output = run(RTX, kind=tmp_path / "cuda-12.8/compat", fault="cuInit=804")
    assert output.report.library == ("compat", "/.../cuda-12.8/compat/libcuda.so.1")
    assert "cuda-compat" in diagnose([output.text]).reply


def test_hidden_gpus(run, program):
    report = run(TWO, program("sm_75"), CUDA_VISIBLE_DEVICES="1").report
    assert [(d.number, d.capability, d.launch) for d in report.devices] == [("0", "7.5", "ok"), ("", "8.6", "hidden")]
    assert report.programs[0].verdict == "runs"
    assert "CUDA_VISIBLE_DEVICES=(empty) leaves no GPU visible" in run(TWO, CUDA_VISIBLE_DEVICES="").verdict


def test_a_program_is_judged_for_the_gpu_that_suits_it_least(run, program):
    assert "no code for capability 7.5" in run(TWO, program("sm_86")).verdict


def test_a_variable_that_sets_machine_code_aside(run, program):
    assert "CUDA_FORCE_PTX_JIT=1 sets" in run(RTX, program("sm_86"), CUDA_FORCE_PTX_JIT="1").verdict


def install(site, name, version, files):
    for path, data in files.items():
        (site / path).parent.mkdir(parents=True, exist_ok=True)
        (site / path).write_bytes(data)
    info = site / f"{name}-{version}.dist-info"
    info.mkdir()
    (info / "METADATA").write_text(f"Name: {name}\nVersion: {version}\n")
    (info / "RECORD").write_text("".join(f"{path},,\n" for path in files))


def install_torch(site, cuda):
    version = f"__version__ = '2.4.1'\ncuda: Optional[str] = {cuda!r}\nhip = None\n".encode()
    kernels = elf(fatbin("sm_50 sm_60 sm_70 sm_75") if cuda else None)
    files = {
        "torch/__init__.py": b"raise SystemExit",
        "torch/version.py": version,
        "torch/lib/libtorch_cuda.so": kernels,
    }
    install(site, "torch", "2.4.1", files)


@pytest.mark.parametrize(
    ("cuda", "tag", "cause"), [("12.1", "cu121", "arch-mismatch"), (None, "cpu", "cpu-only-build")]
)
def test_packages_are_read_and_never_imported(run, tmp_path, cuda, tag, cause):
    install_torch(tmp_path, cuda)
    install(tmp_path, "cupy_cuda12x", "13.3.0", {"cupy/cub.so": elf(fatbin("sm_80"))})
    output = run(RTX, "cupy-cuda12x", "torch", "torch.absent", PYTHONPATH=str(tmp_path))
    assert output.report.packages == {"torch": f"2.4.1+{tag}", "cupy-cuda12x": "13.3.0"}
    assert [program.verdict for program in output.report.programs] == [cause, "not-found", "runs"]
    diagnosis = diagnose([output.text])
    assert diagnosis.cause == cause and "download.pytorch.org/whl/cu" in diagnosis.reply


def test_a_damaged_file_still_gives_a_report(run, program):
    path = program("sm_86")
    path.write_bytes(path.read_bytes()[:1000])
    assert run(RTX, path).report.programs[0].verdict == "unreadable"


def test_eight_different_gpus_fit_with_much_else_and_name_nobody(run, program, tmp_path):
    gpus = ";".join(f"NVIDIA RTX PRO {n}000 Blackwell Server Edition:120:97887" for n in range(1, 9))
    for name in [
        "tensorflow",
        "jaxlib",
        "cupy",
        "vllm",
        "xformers",
        "flash_attn",
        "triton",
        "nvidia_cudnn_cu12",
        "nvidia_cublas_cu12",
    ]:
        install(tmp_path, name, "12.10.100.1", {})
    user, host = getpass.getuser(), platform.node()
    targets = "sm_50 sm_60 sm_70 sm_75 sm_80 sm_86 sm_89 sm_90 sm_90a sm_100 sm_100a sm_103a"
    programs = [program(targets, name=name) for name in (f"{user}-app", f"{host}.bin", "a" * 200, "caf\u00e9;\n")]
    uuid = "GPU-1c2d3e4f-aaaa-bbbb-cccc-0123456789ab"
    output = run(RTX | {"GPUS": gpus}, *programs, PYTHONPATH=str(tmp_path), NVIDIA_VISIBLE_DEVICES=uuid)
    assert [device.number for device in output.report.devices] == list("01234567"), output.text
    assert output.report.omitted and output.report.programs[0].verdict == "arch-mismatch"
    for private in (f"{user}-app", f"{host}.bin", "1c2d3e4f", "abab", str(tmp_path)):
        assert private not in output.text


def test_it_runs_from_a_pipe_and_leaves_no_file(standins, tmp_path):
    env = settings(RTX | {"FAULT": "cuLaunchKernel=crash"}) | {"LD_LIBRARY_PATH": str(standins / "new")}
    output = run_script([sys.executable, "-"], env | {"HOME": str(tmp_path)}, input=script_source(), cwd=tmp_path)
    assert output.report.devices[0].launch == "cuLaunchKernel:crash" and not list(tmp_path.iterdir())


def test_on_a_login_node(run, tmp_path):
    (tmp_path / "sbatch").touch(0o755)
    output = run(RTX | {"GPUS": ""}, PATH=str(tmp_path))
    assert "login node" in output.verdict and "srun --gpus=1 python3 cuda_probe.py" in output.verdict
    diagnosis = diagnose([output.text])
    assert diagnosis.action == "ask" and "srun" in diagnosis.reply


def test_python_3_8(run, program, tmp_path):
    found = [shutil.which("python3.8"), *Path.home().glob(".pyenv/versions/3.8*/bin/python")]
    working = [path for path in found if path and not subprocess.run([path, "-V"], capture_output=True).returncode]
    python = working[:1] or pytest.skip("needs Python 3.8")
    install_torch(tmp_path, "12.1")
    wheel = shutil.make_archive(tmp_path / "wheel", "zip", tmp_path, "torch")
    output = run(TWO, program("compute_70"), "torch", wheel, "not-installed", python=python, PYTHONPATH=str(tmp_path))
    assert output.report.system.python.startswith("3.8.") and "2 GPUs" in output.verdict
    assert [program.verdict for program in output.report.programs] == [*["arch-mismatch"] * 2, "not-found", "runs"]


@pytest.fixture(scope="module")
def windows_python(tmp_path_factory):
    python, compiler = os.getenv("CUDA_TRIAGE_TEST_WINDOWS_PYTHON"), "x86_64-w64-mingw32-gcc"
    if not (python and shutil.which("wine") and shutil.which(compiler)):
        pytest.skip("needs Wine, MinGW-w64, and a python.exe in CUDA_TRIAGE_TEST_WINDOWS_PYTHON")
    prefix = tmp_path_factory.mktemp("wine")
    env = {"WINEPREFIX": str(prefix), "WINEDEBUG": "-all", "WINEDLLOVERRIDES": "nvcuda=n;mscoree,mshtml="}
    subprocess.run(["wine", "wineboot", "--init"], env=os.environ | env, check=True, capture_output=True)
    # Old drivers keep NVML outside the system folder.
    for library in ("windows/system32/nvcuda.dll", "Program Files/NVIDIA Corporation/NVSMI/nvml.dll"):
        (prefix / "drive_c" / library).parent.mkdir(parents=True, exist_ok=True)
        subprocess.run([compiler, "-shared", HERE / "standin.c", "-o", prefix / "drive_c" / library], check=True)
    yield ["wine", python], env
    subprocess.run(["wineserver", "--kill"], env=os.environ | env)
    shutil.rmtree(prefix, ignore_errors=True)


@pytest.mark.parametrize(("fate", "piped"), [("0", False), ("hang", False), ("crash", True)])
def test_windows_python(windows_python, script, program, fate, piped):
    command, env = windows_python
    machine = settings(OLD_DRIVER | {"FAULT": f"cuLaunchKernel={fate}"})
    arguments = ["-" if piped else script, program("sm_50"), f"--timeout={15 if fate == 'hang' else 60}"]
    report = run_script([*command, *arguments], env | machine, input=script_source() if piped else "").report
    assert (report.system.os, report.driver.version) == ("windows", "456.71")
    assert report.library.path.lower() == "c:/windows/system32/nvcuda.dll"
    assert report.devices[0].launch == ("ok" if fate == "0" else f"cuLaunchKernel:{fate}")
    assert report.programs[0].verdict == "arch-mismatch"
