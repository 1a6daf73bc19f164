"""Where the program runs, which decides whether a driver is of any use there, and whose it is to change."""

import re
from functools import cached_property

from kb.asker.machine import Machine

# Only a machine that has an NVIDIA driver prints these.
_DRIVER_SPEAKS = (
    *("unsupported toolchain", "unsupported_ptx", "unsupportedptx", "invalid_ptx", "too old (found version"),
    *("nvenc api", "driver for nvenc", "condition: cuda>=", "library version mismatch", "forward compatibility"),
    *("nvrm", "no kernel image", "kernel image is invalid", "geforce", "quadro", "error 804"),
)
_SMI_WORKS = (
    r"nvidia-smi\W{1,2}(?:on the host |still )?"
    r"(?:works|keeps working|is fine|looks (?:fine|normal)|(?:shows|lists|sees) (?:the|my) [cg]|正常)"
)
CUDA_IS_AVAILABLE = r"is_available\W{0,4}(?:is|says|gives|returns|prints) `?true"
_CARD_WORKS = (_SMI_WORKS, CUDA_IS_AVAILABLE)
# Each match of the pattern holds one of these words, which are far quicker to look for.
_OTHER_HARDWARE_WORDS = (
    *("amd", "ati ", "radeon", "rx", "zluda", "gfx", "rocm", "intel", "integrated", "apple", "macbook", "virtualbox"),
    *("raspberry", "only", "without", "with no", "t have", "no d", "no cuda"),
    *("no gpu", "no graphics", "gpu: none", "gpu-less", "gpuless", "没有", "无", "只有"),
)
_OTHER_HARDWARE = re.compile(
    r"\b(?:radeon|rx ?\d{3,4}|zluda|amdgpu|gfx\d{3}|(?:amd|ati) (?:gpu|card|graphics|video)|rocm[ -]?\d"
    r"|intel\W{1,2}(?:\w+\W{1,2}){0,2}(?:u?hd|iris|arc|xe|graphics|i?gpu)"
    r"|integrated (?:graphics|gpu)|apple silicon|macbook\w*"
    r"|virtualbox|raspberry|(?<!running on a )cpu.only (?:machine|server|laptop|host|instance|system|pc|use)"
    r"|(?:i'?m on|mine'?s|mine is) amd|(?:no|without) cuda/nvidia|no (?:dedicated|discrete) gpu|have no cuda device"
    r"|(?:(?:without|n't have|not have) (?:an?|any)|with no) (?:nvidia )?(?:graphics card|gpus?(?! (?:supp|acc|mem)))"
    r"|gpu-?less|gpu: none)\b|[,(] ?no (?:gpu|graphics card)(?: at all| here)?[,.)]"
    r"|(?:没有|无)(?:独立显卡|独显|n卡|显卡|gpu)[的\uff0c。,]|只有[核集]显"
)
# Choosing the CPU, as against ending up on it, or falling back to it when the GPU fails.
_CPU_EDITION = r"cpu(?:[ -]only)?[ -](?:version|edition|build|image|package|option|mode)"
_CHOOSES_CPU = re.compile(
    r"(?<!n't )(?<!not )\b(?:want|wanted|would like|'d like|prefer|intend|plan|trying|chose|decided) to "
    r"(?:just |only )?(?:run|use|train|test|try|do|build|install) (?:(?!gpu|not|than|of|but)[\w.'-]+ ){0,4}cpu\b"
    r"|\b(?:i|we)(?:'m|'ve| am| are| have)? (?:(?:only |just )?(?:want|need)|chose|picked|selected|downloaded|took"
    rf"|installed|use|using|run|running) (?:in )?(?:the |a |an |its )?(?:\w+ )?{_CPU_EDITION}"
    rf"|\b(?:even|despite|although) (?:\w+ ){{0,4}}{_CPU_EDITION}"
    r"|\b(?:can|could|does|how (?:to|do i|can i)) (?:[\w.]+ ){0,3}(?:run|work|use)\w* (?:\w+ ){0,2}(?:on|with) "
    r"(?:the |a |only )?cpu\b|for cpu[ -]only use|cpu (?:\w+ )?on purpose|(?:想|只)(?:用|在|使用) ?cpu"
    r"|device (?:is )?set to cpu|docker run [^\n]{0,200}[:-]cpu(?![\w-])(?<!--cpu)"
    r"|(?<!use) (?:--cpu(?:-only)?|--use-cpu all|--device[ =]cpu)(?![\w-])"
)
_WANTS_GPU = re.compile(
    r"cpu(?: \w+)?,? (?:it |everything )?(?:works|runs|is (?:fine|ok))|(?:works|runs|fine) (?:with|on) \S*cpu"
    r"|slow|by mistake|--(?:gpu|cuda)\b|--device[ =](?:cuda|gpu|0)"
    r"|(?<!n't )(?<!not )(?:want|like|how|switch)\w* (?:\w+ ){0,3}(?:use|enable|get|on|onto|to) "
    r"(?:the |my )?(?:gpu|cuda)\b"
)
_SAYS_NVIDIA = re.compile(r"(?<!you )(?:\bmy|\bhave an?|\bwith an?|\band an?|instead of(?: the)?) (?:nvidia|rtx|gtx)\b")
_PASSED_THROUGH = (
    "passthr",
    "pass-thr",
    "pass thr",
    "passed thr",
    "vfio",
    "vmware",
    "esxi",
    "kvm",
    "hypervisor",
    "qemu",
)
_IMAGE_BUILD = (
    *("during docker build", "during the docker build", "during `docker build", "during the image build"),
    *("during image build", "while docker build", "failed to solve", "executor failed run", "returned a non-zero code"),
)
_LATER = (
    *("hours later", "days later", "daemon-reload", "for some time", "container restart", "container is restart"),
    *("restart the container", "restarting the container", "restart of the container"),
)
_DRIVER_IS_FIXED = (
    r"(?:can'?t|cannot|not allowed to|unable to) (?:update|upgrade|change|touch) (?:\w+ ){0,2}drivers?\b",
    r"drivers? (?:can'?t|cannot) be (?:updated|upgraded|changed)",
    r"(?:updating|upgrading) (?:it|either|(?:\w+ ){0,2}drivers?) (?:is out\b|is(?:n't| not) (?:an option|possible))",
)
_KEEPERS = {
    "appliance": ("truenas", "unraid", "synology", "qnap"),
    "vgpu": ("vgpu", "grid driver"),
    "ci": ("/home/runner/", "hostedtoolcache", "github action", "gitlab-runner", "gitlab ci", "ci runner", "travis"),
    "provider": (
        *(
            "runpod",
            "paperspace",
            "vast.ai",
            "autodl",
            "hf space",
            "huggingface space",
            "hugging face space",
            "zerogpu",
        ),
        *(
            "streamlit cloud",
            "heroku",
            "aws lambda",
            "cloud run",
            "serverless",
            "codespace",
            "gke ",
            "aistudio",
            "ai studio",
        ),
    ),
}


class Setting(Machine):
    @cached_property
    def has_card(self) -> bool:
        """Whether anything shows that there is an NVIDIA GPU. An error that asks for one does not."""
        if self.says_no_nvidia:
            return False
        named = bool(self.sm or self._facts.get("gpu") or self.branch or self.jetson)
        return named or self.says(*_DRIVER_SPEAKS) or self.matches(*_CARD_WORKS)

    @cached_property
    def no_nvidia(self) -> bool:
        """They say that they have no NVIDIA GPU, or name other hardware and nothing of NVIDIA's."""
        if self.says_no_nvidia:
            return True
        if self.has_card or not self.says(*_OTHER_HARDWARE_WORDS):
            return False
        return bool(_OTHER_HARDWARE.search(self._text)) and not _SAYS_NVIDIA.search(self._text)

    @cached_property
    def chose_cpu(self) -> bool:
        """They mean to run on the CPU, and nothing shows a wish to use a GPU."""
        # People say what they are after at the start, and a search of a whole log is slow.
        opening = self._situation.text[:1500].lower()
        chosen = _CHOOSES_CPU.search("\n".join(line for line in opening.split("\n") if "cpu" in line))
        if not chosen or _WANTS_GPU.search(opening):
            return False
        # Whoever has a card often tries a CPU switch only as a way round its failure.
        return not self.has_card or "--" not in chosen[0]

    @property
    def cpu_only(self) -> bool:
        """Whether nothing that serves a GPU is of use to them."""
        return self.no_nvidia or self.chose_cpu

    @property
    def says_no_nvidia(self) -> bool:
        return self._facts.get("nvidia_gpu") == "absent"

    @cached_property
    def smi_fails(self) -> bool:
        """They have run nvidia-smi, and have said how it fails."""
        return self.matches(
            r"nvidia-smi\W[^\n.]{0,20}(?:has failed|fails|no devices?\b)",
            r"nvidia-smi\W{1,2}(?:no longer|stop\w+|does ?n[o']t) work",
            "no devices were found",
        )

    @cached_property
    def smi_works(self) -> bool:
        """They have pasted its table, or say that it lists the card."""
        if not self.says("nvidia-smi") or self.smi_fails or self.says("failed to initialize nvml"):
            return False
        return self.matches(r"nvidia-smi \d{3}\.", _SMI_WORKS)

    @cached_property
    def keeper(self) -> str | None:
        """What supplies the driver, if the asker does not: a "cluster", a "notebook", or a key of `_KEEPERS`."""
        if self.place in ("cluster", "notebook"):
            return self.place
        return next((keeper for keeper, signs in _KEEPERS.items() if self.says(*signs)), None)

    @cached_property
    def driver_is_fixed(self) -> bool:
        """They say that they cannot change the driver."""
        return self.says("没法升级", "无法升级", "不能升级") or (
            self.says("updat", "upgrad", "change", "touch") and self.matches(*_DRIVER_IS_FIXED)
        )

    @property
    def no_root(self) -> bool:
        return self.keeper in ("cluster", "notebook", "provider")

    @property
    def container(self) -> bool:
        return self.place in ("container", "kubernetes")

    @property
    def mentions_container(self) -> bool:
        return self.container or self.says("docker", "podman", "nvcr.io")

    @property
    def loses_gpu(self) -> bool:
        """Whether it has the GPU at first, and not later."""
        return self.says(*_LATER) or self.matches(
            r"(?:lose|loses|lost|drops?) (?:\w+ ){0,2}gpu|after (?:a few|some|several|a) (?:hours|days|time|while)"
        )

    @property
    def powershell(self) -> bool:
        """There, Command Prompt's `set` runs without an error and sets nothing."""
        return self.windows and (self.says("powershell") or self.matches(r"ps [a-z]:\\"))

    @property
    def nix(self) -> bool:
        return self.distro == "nixos" or self.says("/nix/store", "nixpkgs", " nix ")

    @cached_property
    def virtual_machine(self) -> bool:
        return self.says(*_PASSED_THROUGH)

    @cached_property
    def image_build(self) -> bool:
        return self.says(*_IMAGE_BUILD) or (self.says("#") and self.matches(r"#\d+ \d+\.\d{3} "))

    @property
    def gpu_flag(self) -> str:
        """What gives their kind of container a GPU."""
        if self.says("singularity", "apptainer"):
            return "`--nv`"
        if self.place == "kubernetes":
            return "a limit of `nvidia.com/gpu: 1`"
        if self.says("podman"):
            return "`--device nvidia.com/gpu=all`"
        if self.says("lxc"):
            return "all `/dev/nvidia*` devices passed through"
        if self.jetson:
            return "`--runtime nvidia`"
        return "`--gpus all` (in Compose, a GPU reservation)" if self.says("compose") else "`--gpus all`"
