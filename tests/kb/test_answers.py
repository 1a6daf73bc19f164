"""Every answer is well formed, whichever facts and phrases the post holds."""

import random
import re
from importlib.resources import files

import pytest

from kb.answers import LENGTH_LIMIT, render_answer
from kb.causes import CAUSES
from kb.facts import NAMES, Facts
from kb.situation import Situation
from kb.templates import reflow

VALUES = {
    "gpu": ["RTX 5090", "GTX 1060", "GTX 570", "Tesla K80", "H100", "GT 730", "Jetson Orin Nano", "VR200", "RTX 9090"],
    "nvidia_gpu": ["absent"],
    "compute_capability": ["8.6", "1.0", "14.0"],
    "driver": ["461.40", "535", "580.95.05", "300.10", "700.01"],
    "driver_cuda": ["12.4", "10.1", "15.0"],
    "toolkit": ["12.9.1", "12", "9.1", "11.8", "13.0", "14.2", "5.5", "12.7"],
    "os": ["windows", "linux", "wsl", "macos"],
    "distro": ["ubuntu", "fedora", "arch"],
    "cpu": ["aarch64"],
    "targets": ["sm_89", "sm_50 sm_60 sm_70 sm_75 sm_80 compute_80"],
    "rejected_target": ["sm_120", "compute_30", "sm_61", "sm_999"],
    "debug": ["yes", "no"],
    "release_build": ["works", "fails"],
    "bits": ["32", "64"],
    "host_compiler": ["gcc 13.2", "clang 17", "msvc 19.44"],
    "build_system": ["nvcc", "make", "cmake", "visual-studio", "torch-extension", "cargo"],
    "framework": ["pytorch", "tensorflow", "jax", "cupy", "numba", "onnxruntime", "opencv", "llama.cpp", "vllm"],
    "torch": ["2.1.0+cu121", "2.6.0+cpu", "1.4.0", "3.1.0"],
    "app": ["ComfyUI", "Blender"],
    "python": ["/home/user/app/venv/bin/python", r"D:\ComfyUI\python_embeded\python.exe"],
    "python_version": ["3.11", "3.7", "2.7", "3.16"],
    "python_env": ["embedded", "venv", "conda", "uv"],
    "conda_env": ["ml"],
    "place": ["container", "kubernetes", "cluster", "notebook"],
    "missing_library": ["libcudnn.so.8", "cudart64_101.dll", "libcuda.so.1", "libcublas.so.13", "libcublas.so.10"],
    "tried": ["update-driver reboot", "reinstall-torch set-path", "smaller-batch set-arch reinstall-toolkit"],
}
HOSTILE = "x` ``` **@everyone** <@U123> <!channel> <#C1> $(reboot); {{ 7 * 7 }}\n% if\n" + "y" * 3000


def phrases(cause_id: str) -> list[str]:
    """The signs of a cause, and whatever its template looks for, so that every sub-case gets rendered."""
    source = CAUSES[cause_id].template + (files("kb.causes") / "shared.jinja").read_text("utf-8")
    looked_for = [phrase for call in re.findall(r'says\((".*?")\)', source) for phrase in re.findall(r'"(.+?)"', call)]
    return [*CAUSES[cause_id].signs, *looked_for]


def assert_well_formed(reply: str) -> None:
    assert reply.startswith("**"), reply
    assert 100 < len(reply) <= LENGTH_LIMIT, reply
    assert reply.count("```") % 2 == 0, reply
    prose = re.sub(r"(?s)```.*?```", "", reply)
    assert prose.count("`") % 2 == 0, reply
    words = re.sub(r"`[^`]*`", "X", prose)
    assert words.count("**") % 2 == 0, reply
    assert not re.search(r"\bNone\b", reply), reply
    assert not re.search(r"\{\{|\n%|  | [.,](?!\w)|\(\)|\n\n\n|[a-z]\(|(?:^|\. |\*\*)your ", words), reply


def test_values_cover_the_facts() -> None:
    assert VALUES.keys() <= NAMES.keys()


@pytest.mark.parametrize("cause_id", CAUSES)
def test_answer_reads_well_with_any_fact_missing(cause_id: str) -> None:
    everything = {name: values[0] for name, values in VALUES.items() if name != "nvidia_gpu"}
    assert_well_formed(render_answer(cause_id, Situation()))
    for missing in everything:
        facts = Facts.of(**{name: value for name, value in everything.items() if name != missing})
        assert_well_formed(render_answer(cause_id, Situation(facts, CAUSES[cause_id].signs[0])))


@pytest.mark.parametrize("cause_id", CAUSES)
def test_answer_reads_well_in_random_situations(cause_id: str) -> None:
    chance, candidates = random.Random(cause_id), phrases(cause_id)
    for _ in range(300):
        facts = Facts.of(**{name: chance.choice(values) for name, values in VALUES.items() if chance.random() < 0.35})
        situation = Situation(facts, "\n".join(chance.sample(candidates, 2)), may_ask=False, offer_script=False)
        reply = render_answer(cause_id, situation)
        assert_well_formed(reply)
        assert "?" not in reply
        assert "diagnostic script" not in reply


@pytest.mark.parametrize("cause_id", CAUSES)
def test_users_text_stays_text(cause_id: str) -> None:
    chance, candidates = random.Random(cause_id), phrases(cause_id)
    for _ in range(40):
        facts = Facts.of(**{name: chance.choice([HOSTILE, HOSTILE, *VALUES.get(name, [])[:1]]) for name in NAMES})
        text = f"{chance.choice(candidates)} {HOSTILE}"
        reply = render_answer(cause_id, Situation(facts, text, (HOSTILE, text)))
        assert len(reply) <= LENGTH_LIMIT
        assert reply.count("```") % 2 == 0
        assert not re.search(r"@everyone|<[@!#]", reply), reply
        assert "reboot);" not in re.sub(r"(?s)```.*?```|`[^`\n]*`", "", reply), reply
        assert not re.search(r"reboot\);[^`\n]*(?:pip| -c )|conda activate x", reply), reply


def test_reflow_joins_prose_and_leaves_code() -> None:
    assert reflow("a\nb\n\n\nc\n- d\ne\n\n```\nf\ng\n```\n\nh\n") == "a b\n\nc\n- d e\n```\nf\ng\n```\nh"
