"""Clues to where the asker works: the system, the Python, the framework or app, and what they have tried."""

import re

from classifiers.extraction.clues import CLAIMED, PRINTED, Clue, Found

# What follows is a place where it works, or one that a tool's advice names.
_ELSEWHERE = (
    r"\b(?:not|no|unlike|and up (?:on|for)|(?:(?<!n't )(?<!nt )(?<!not )(?:works?|worked|fine|ok)|runs (?:fine|well))"
    r"(?: fine| well)? (?:on|in|under|with))(?: an?| on| in| using| native)? $|\bif you.*$"
)

_SYSTEMS = [
    Clue("os", PRINTED, "microsoft-standard|/usr/lib/wsl|wsl environment detected", value="wsl"),
    Clue(
        "os",
        CLAIMED,
        "wsl|subsystem for linux",
        r"(?<!non-)\bwsl|subsystem for linux",
        "wsl",
        _ELSEWHERE + r"|(?:e\.g\.|\[ \]|see if we).*$",
    ),
    Clue("os", CLAIMED, "docker desktop", value="wsl"),
    Clue("os", PRINTED, ":\\|program files|:/", r"(?<![\w.])[c-z]:(?:\\+|/)[\w(]|program files", "windows"),
    Clue(
        "os",
        CLAIMED,
        "windows|win1|win 1|win7|win 7",
        r"(?<![a-z])(?:windows(?![a-z]| subsystem)|win ?(?:1[01]|7)(?!\d))",
        "windows",
        _ELSEWHERE,
    ),
    Clue(
        "os",
        CLAIMED,
        "macos|mac os|os x|osx|macbook|.dylib|darwin|/applications/",
        r"\bmac ?os|\bos ?x\b|macbook|\.dylib|darwin|(?<!\w)/applications/",
        "macos",
        _ELSEWHERE,
    ),
    Clue(
        "os",
        CLAIMED,
        "linux|ubuntu|debian|centos|fedora|rhel|manjaro|nixos|suse|gentoo|pop!_os|pop os|rocky|jetson|jetpack|"
        "colab|kaggle|unraid|proxmox|truenas|endeavour|cachyos|bullseye|bookworm|silverblue|slurm|"
        "on arch,|on arch |on arch.",
        value="linux",
        not_after=_ELSEWHERE,
    ),
    Clue(
        "os",
        PRINTED,
        ".dll|.exe|visual studio|msvc|vs20|vs 20|lnk|msb|python_embeded|\\|.bat|dll|.cmd|win32|win64|win_amd64|tdr",
        r"\.(?:exe|bat|cmd)\b|\bdlls?\b|\bwin(?:32|64|_amd64)\b|\btdr|\w\\\w+\\\w+\.\w|visual studio(?! code)|"
        r"msvc|\bvs ?20[012]\d|\b(?:lnk|msb)\d{4}|python_embeded",
        "windows",
    ),
    Clue(
        "os",
        PRINTED,
        "/home/|/usr/|/opt/|/root/|/tmp/|/lib/|/var/|/etc/|/dev/nvidia|/proc/|.so|sudo |apt |apt-get|dmesg|nvrm|"
        "modprobe|systemctl|:~|~/|~]|./|.sh|/python3.|make[",
        r"/(?:home|usr|opt|root|tmp|lib|var|etc|proc)/|/dev/nvidia|\.so\b|\b(?:sudo|apt|apt-get|dmesg|nvrm|"
        r"modprobe|systemctl)\b|:~|~[/\]]|(?:^|[ `])\./\w|\.sh\b|/python3\.|make\[",
        "linux",
    ),
    *(
        Clue("distro", CLAIMED, needles, value=distro, not_after=_ELSEWHERE)
        for distro, needles in {
            "ubuntu": "ubuntu|pop!_os|pop os|linux mint",
            "debian": "debian|proxmox",
            "fedora": "fedora",
            "rhel": "rhel|centos|rocky|red hat|almalinux",
            "arch": "arch linux|archlinux|manjaro|endeavour|cachyos|pacman|on arch,|on arch |on arch.",
            "suse": "opensuse|tumbleweed",
            "nixos": "nixos",
        }.items()
    ),
    Clue("cpu", PRINTED, "aarch64|arm64|jetson|jetpack|gh200|dgx spark", value="aarch64"),
    Clue(
        "place",
        CLAIMED,
        "colab|kaggle|sagemaker|databricks|/content/",
        r"(?<![/\\\w])(?:colab|kaggle|sagemaker|databricks)\b|(?<!\w)/(?:content|kaggle)/",
        "notebook",
        _ELSEWHERE,
    ),
    Clue("place", CLAIMED, "kubernetes|k8s|k3s|kubectl|device-plugin|gpu-operator", value="kubernetes"),
    Clue(
        "place",
        CLAIMED,
        "slurm|sbatch|srun |hpc|cluster|module load|no root|no sudo|have root|have sudo|supercomputer|"
        "login node|squeue",
        r"slurm|sbatch|srun |\bhpc\b(?![ _-]sdk)|\b(?:a|our|the|my|university|shared|hpc|linux) cluster\b|module load|"
        r"(?:no|n't have|not have) (?:root|sudo)|supercomputer|login node|squeue",
        "cluster",
    ),
    Clue(
        "place",
        CLAIMED,
        "docker|podman|container|singularity|apptainer|lxc",
        r"docker|podman|\bcontainer(?:s|d)?\b(?![.(_])|singularity|apptainer|\blxc\b",
        "container",
        _ELSEWHERE + r"|(?:outside|without|\[ \]).{0,12}$",
    ),
]


def _interpreter(found: Found) -> str | None:
    """The Python that owns a site-packages folder."""
    root = found.as_written()
    if "pip-build-env" in root:  # pip's own, gone when the build ends
        return None
    if "\\" not in root:
        return f"{root}/bin/python"
    return root + ("\\Scripts\\python.exe" if root.lower().endswith("venv") else "\\python.exe")


_PYTHONS = [
    Clue(
        "python",
        PRINTED,
        "python executable:",
        r"python executable: (\S.{1,200}python[\d.]*(?:exe)?)\s*$",
        Found.as_written,
    ),
    Clue(
        "python",
        PRINTED,
        "\\site-packages",
        r"(?<![a-z])([a-z]:\\[^\"'<>|:\n]{1,200}?)\\lib\\site-packages",
        _interpreter,
    ),
    Clue(
        "python",
        PRINTED,
        "/site-packages",
        r"(?<![^\s\"'(])(/[^\s\"':]{1,200}?)(?<!/\.local)(?<!/usr)"
        r"(?<!/usr/local)/lib(?:64)?/python3\.\d+/site-packages",
        _interpreter,
    ),
    Clue("python_env", PRINTED, "python_embed|windows_portable|comfyui portable|portable comfy", value="embedded"),
    Clue(
        "python_env",
        CLAIMED,
        "uv |/uv/|\\uv\\",
        r"\buv (?:pip|run|sync|add|venv)|(?:with|using|via|use) uv\b|[/\\]uv[/\\]",
        "uv",
    ),
    Clue("python_env", PRINTED, "venv", r"venv[/\\]|\(\.?venv\)", "venv"),
    Clue(
        "python_env",
        CLAIMED,
        "conda|mamba|miniforge",
        r"(?:\b|ana|mini)conda|micromamba|mambaforge|miniforge",
        "conda",
        r"^\[$",
    ),
    Clue("python_env", CLAIMED, "venv|virtualenv|virtual env", value="venv"),
    Clue(
        "conda_env", PRINTED, "envs/|envs\\", r"(?:conda\d?|forge\d?)[/\\]+envs[/\\]+([\w.-]{1,40})", Found.as_written
    ),
    Clue("python_version", CLAIMED, "python", r"python(?: version)?[ :=]{0,3}([23]\.\d{1,2})(?!\d)"),
    Clue("python_version", PRINTED, "python3|cp3", r"(?:\\python|-cp)3(\d{1,2})\b", lambda found: f"3.{found[1]}"),
]

_FRAMEWORKS = {
    "vllm": "vllm",
    "llama.cpp": "llama.cpp|llama_cpp|llama-cpp|ggml",
    "onnxruntime": "onnxruntime",
    "jax": "jaxlib|import jax|jax[|jax.|/jax/|jax ",
    "pytorch": "torch|device-side assertions|cuda kernel errors might be",
    "tensorflow": "tensorflow|keras",
    "cupy": "cupy",
    "numba": "numba",
    "paddle": "paddle",
    "mxnet": "mxnet",
    "opencv": "opencv",
    "julia": "cuda.jl|julia",
}
_APPS = {
    "ComfyUI": "comfyui|comfy ui",
    "Stable Diffusion WebUI": "stable-diffusion-webui|stable diffusion webui|automatic1111|a1111|webui-user|webui.bat|"
    "sd.webui|webui forge",
    "Fooocus": "fooocus",
    "InvokeAI": "invokeai",
    "text-generation-webui": "text-generation-webui|oobabooga",
    "Ollama": "ollama",
    "LM Studio": "lm studio|lmstudio",
    "KoboldCpp": "koboldcpp",
    "GPT4All": "gpt4all",
    "Blender": "blender",
    "Meshroom": "meshroom",
    "hashcat": "hashcat",
    "Jellyfin": "jellyfin",
    "Frigate": "frigate",
    "Immich": "immich",
    "DaVinci Resolve": "davinci resolve",
    "Pinokio": "pinokio",
    "FaceFusion": "facefusion",
    "DeepFaceLab": "deepfacelab",
    "XMRig": "xmrig",
    "ethminer": "ethminer",
    "NiceHash": "nicehash",
    "Sunshine": "sunshine",
    "OBS": "obs studio|obs-studio",
    "FFmpeg": "ffmpeg|_nvenc",  # last, because the others print its messages
}
_NOT_LOADED = re.compile(
    r"cannot open|not found|(?:not|to|n't) (?:load|locate|open|be)|missing|(?:not|n't) find(?! or open)|no such"
)
_SOFTWARE = [
    # Whose files the traceback or log runs through says more than which framework the post mentions.
    *(
        Clue("framework", PRINTED, f"packages/{package}/|packages\\{package}\\", value=name)
        for package, name in (
            ("vllm", "vllm"),
            ("onnxruntime", "onnxruntime"),
            ("jax", "jax"),
            ("torch", "pytorch"),
            ("tensorflow", "tensorflow"),
        )
    ),
    *(
        Clue("framework", CLAIMED, needles, value=name, not_after=r"-c (?:py)?$|channels?\W*(?:py)?$")
        for name, needles in _FRAMEWORKS.items()
    ),
    *(Clue("app", CLAIMED, needles, value=name) for name, needles in _APPS.items()),
    Clue(
        "missing_library",
        PRINTED,
        ".so|.dll|.dylib",
        r"\b((?:lib)?(?:cu|nv|npp|nccl|zlibwapi)[\w-]{0,40}\.(?:so(?:\.\d+){0,3}|dll|(?:[\d.]+\.)?dylib))",
        lambda found: found.as_written() if _NOT_LOADED.search(found.match.string) else None,
    ),
]

_UNDONE = (
    r"\b(?:not|n't|never|cannot|should i|do i|to|without|please|try|you|must|after|since|sure that)\b[a-z ]{0,12}$|"
    r"n't [a-z ]{0,12}$"
)
_AGAIN = "reinstall|re-install"
_TRIED = [
    Clue("tried", CLAIMED, needles, pattern, attempt, _UNDONE)
    for attempt, needles, pattern in [
        (
            "update-driver",
            "driver",
            r"\b(?:up(?:dat|grad)(?:ed|ing)|latest|newest)\b[\w ]{0,20} drivers?\b|drivers? (?:is|"
            r"are) (?:up.to.date|the latest|updated|current)",
        ),
        ("reinstall-driver", _AGAIN, r"\bre-?install(?:ed|ing)\b[\w ,]{0,30} drivers?\b"),
        (
            "reboot",
            "reboot|restart",
            r"\breboot(?:ed|ing|s)\b|\brestart(?:ed|ing) (?:the |my )?(?:pc|computer|machine|server|system|"
            r"laptop)|reboot (?:did|does|changed|made)",
        ),
        ("reinstall-toolkit", _AGAIN, r"\bre-?install(?:ed|ing)\b[\w ,]{0,24} (?:cuda|toolkit)\b"),
        ("reinstall-torch", _AGAIN, r"\bre-?install(?:ed|ing)\b[\w ,]{0,24} (?:py)?torch\b"),
        (
            "smaller-batch",
            " batch|size 1|size=1|size: 1|size = 1|size of 1|size is 1|size to 1",
            r"\b(?:reduc|lower|decreas|halv|dropp)(?:ed|ing)\b[\w ]{0,16} batch|\beven (?:with|at) (?:a )?batch|"
            r"batch[ _]?size(?: of| is| to)?[ =:]+1\b|smaller batch\w* (?:size )?(?:did|does|makes|changes)",
        ),
        (
            "set-path",
            "path|cuda_home",
            r"\b(?:added|put|exported|(?:i|already|have|tried) (?:set|setting|adding))\b.{0,60}(?:path|cuda_home)\b",
        ),
        (
            "set-arch",
            "tried|changed|added|already",
            r"\b(?:tried|changed|added|already)\b.{0,50}(?:(?:sm|compute)_\d\d|arch_list|cuda_architectures|"
            r"-arch\b|gencode|\d\d\b.{0,30} as the target)",
        ),
    ]
]

CLUES = [*_SYSTEMS, *_PYTHONS, *_SOFTWARE, *_TRIED]
