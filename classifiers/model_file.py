"""A model on disk: NumPy arrays and a JSON header in one `.npz`, never a pickle.

Terms, labels and cues are stored by name, so a model trained by one release still loads in the next: it gives no
weight to what it has not met.
"""

import json
import zipfile
import zlib
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from classifiers.decoding import UnusableInput
from classifiers.model import Calibration, Model, Thresholds
from classifiers.tfidf import TfidfModel, View

BUNDLED = Path(__file__).with_name("model.npz")
FORMAT = 2


def save(model: Model, path: Path) -> None:
    header: dict[str, Any] = {"format": FORMAT, "labels": model.labels}
    header |= {"calibration": asdict(model.calibration), "thresholds": asdict(model.thresholds)}
    arrays: dict[str, Any] = {}
    for part, tfidf in (("causes", model.causes), ("voice", model.voice)):
        header[part] = {"bias": tfidf.bias.tolist(), "terms": {name: view.terms for name, view in tfidf.views.items()}}
        for name, view in tfidf.views.items():
            arrays[f"{part}.{name}.scale"] = view.scale.astype(np.float16)
            arrays[f"{part}.{name}.weights"] = view.weights.astype(np.float16)
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f"{path.name}.part")
    with unfinished.open("wb") as file:
        np.savez_compressed(file, header=np.frombuffer(json.dumps(header).encode(), np.uint8), **arrays)
    unfinished.replace(path)


def _tfidf(header: dict[str, Any], stored: Any, part: str) -> TfidfModel:
    views = {
        name: View(terms, *(stored[f"{part}.{name}.{array}"].astype(np.float32) for array in ("scale", "weights")))
        for name, terms in header[part]["terms"].items()
    }
    return TfidfModel(views, np.array(header[part]["bias"]))


def load(path: Path = BUNDLED) -> Model:
    try:
        with np.load(path, allow_pickle=False) as stored:
            header = json.loads(stored["header"].tobytes())
            if header["format"] <= FORMAT:
                parts = _tfidf(header, stored, "causes"), _tfidf(header, stored, "voice")
                calibration, thresholds = Calibration(**header["calibration"]), Thresholds(**header["thresholds"])
                return Model(header["labels"], *parts, calibration, thresholds)
    except (OSError, EOFError, ValueError, KeyError, TypeError, zipfile.BadZipFile, zlib.error) as error:
        raise UnusableInput(f"{path} is not a usable model: delete it, or run `cuda-triage train` again.") from error
    raise UnusableInput(f"{path} was trained by a newer cuda-triage: upgrade, or run `cuda-triage train` again.")
