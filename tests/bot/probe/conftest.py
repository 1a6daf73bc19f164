import shutil
import subprocess
import sys

import pytest

from bot.script.handout import FILE_NAME, script_source
from tests.bot.probe.running import HERE


@pytest.fixture(scope="session")
def script(tmp_path_factory):
    path = tmp_path_factory.mktemp("script") / FILE_NAME
    path.write_text(script_source())
    return path


@pytest.fixture(scope="session")
def standins(tmp_path_factory):
    """Folders of stand-in driver libraries: "new", "old", and "cuda-only" for a machine without NVML."""
    if sys.platform != "linux" or not shutil.which("cc"):
        pytest.skip("the stand-in driver needs Linux and a C compiler")
    root = tmp_path_factory.mktemp("standins")
    for kind, flags in {"new": [], "old": ["-DOLD"], "cuda-only": []}.items():
        library = root / kind / "libcuda.so.1"
        library.parent.mkdir()
        subprocess.run(
            ["cc", "-shared", "-fPIC", "-Wl,-Bsymbolic", *flags, HERE / "standin.c", "-o", library], check=True
        )
        if kind != "cuda-only":
            shutil.copy(library, library.with_name("libnvidia-ml.so.1"))
    return root
