"""A local model that was trained on 88 short posts, so it is weak but far from blind."""

import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest

from classifiers import model_file
from classifiers.extraction import extract_facts
from classifiers.reading import read
from classifiers.tfidf import View
from tests.bot.threads.samples import CHATTER, MISSING, NO_IMAGE, OLD_DRIVER

MEMORY = "Training fails, any ideas?\ntorch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB"
WITHOUT_A_SIGN = "My docker container cannot see the GPU, but nvidia-smi works on the host. How do I fix it?"
RELEASE_NOTE = "Release notes: this version adds CUDA graphs and a faster allocator."


@pytest.fixture
def model(released):
    return model_file.load(released / "model.npz")


def score(model, text):
    return model.score(read(text, extract_facts(text)))


def test_it_opens_whole(released, model):
    with np.load(released / "model.npz") as stored:
        header = json.loads(stored["header"].tobytes())
        assert header["format"] == 1 and model.labels == header["labels"]
        assert (model.thresholds.answer, model.thresholds.ask) == (0.946, 0.957)
        for name, weights in header["calibration"].items():
            assert getattr(model.calibration, name) == weights
        for part in ("causes", "voice"):
            for name, terms in header[part]["terms"].items():
                view = getattr(model, part).views[name]
                assert view.terms == terms and np.array_equal(view.weights, stored[f"{part}.{name}.weights"])


@pytest.mark.parametrize(
    ("text", "cause", "in_the_release"),
    [
        (NO_IMAGE, "arch-mismatch", 0.96),
        (OLD_DRIVER, "stale-driver", 0.95),
        (MISSING, "missing-library", 0.92),
        (MEMORY, "out-of-memory", 0.91),
        (WITHOUT_A_SIGN, "container-gpu", 0.13),
        (RELEASE_NOTE, "none", 0.67),
        (CHATTER, "none", 1.0),
    ],
)
def test_it_scores_as_it_did(model, text, cause, in_the_release):
    scores = score(model, text)
    assert cause in ("none", scores.ranked[0][0])
    # New signs and rules may move a score a little.
    assert scores.probabilities[cause] == pytest.approx(in_the_release, abs=0.05)


def test_each_of_its_views_still_meets_terms_that_it_knows(model, monkeypatch):
    """A view or a term that has been renamed raises nothing: its weights just go unused."""
    vector, met = View.vector, set()

    def watched(view, terms):
        rows, values = vector(view, terms)
        if len(rows):
            met.add(id(view))
        return rows, values

    monkeypatch.setattr(View, "vector", watched)
    score(model, NO_IMAGE)
    assert [name for name, view in (model.causes.views | model.voice.views).items() if id(view) not in met] == []


def test_triage_takes_it_from_the_home(released, model, tmp_path):
    shutil.copy(released / "model.npz", tmp_path)
    command = [sys.executable, "-m", "bot", "diagnose", "--json", "-"]
    environment = os.environ | {"CUDA_TRIAGE_HOME": str(tmp_path)}
    diagnosis = json.loads(subprocess.check_output(command, input=NO_IMAGE, text=True, env=environment))
    assert (diagnosis["action"], diagnosis["cause"]) == ("answer", "arch-mismatch")
    assert diagnosis["confidence"] == pytest.approx(score(model, NO_IMAGE).ranked[0][1], abs=0.001)


def test_format_1_keeps_the_blur_that_it_was_calibrated_with(model):
    assert model.calibration.blur == 2


def test_format_2_opens_with_its_blur_and_its_further_views(released):
    model = model_file.load(released.with_name("0.2.0") / "model.npz")
    assert model.calibration.blur == 4 and {"notions", "setup"} <= model.causes.views.keys()
    assert score(model, NO_IMAGE).ranked[0] == ("arch-mismatch", pytest.approx(0.93, abs=0.05))
