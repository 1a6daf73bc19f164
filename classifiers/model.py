"""The trained model: a calibrated probability for each cause, and for "none".

Three probabilities are multiplied: that the writer asks for help (voice), that the trouble is one of the known causes
(scope), and which of them it is, spread wider where the post is vague (clarity).
Each comes from TF-IDF scores, calibrated together with a few named cues.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import exp
from typing import Literal, NamedTuple

from classifiers import features, voice
from classifiers.reading import Reading
from classifiers.tfidf import Floats, TfidfModel
from kb.causes import NONE

Action = Literal["answer", "ask", "silent"]
_EVIDENCE_LINES = 2
_TERMS_SHOWN = 10


def ranked(probabilities: Mapping[str, float]) -> list[tuple[str, float]]:
    """The causes, best first."""
    return sorted(((cause, p) for cause, p in probabilities.items() if cause != NONE), key=lambda pair: -pair[1])


@dataclass(frozen=True)
class Thresholds:
    answer: float  # for the best cause
    ask: float  # for all causes together

    def action(self, probabilities: Mapping[str, float]) -> Action:
        if ranked(probabilities)[0][1] >= self.answer:
            return "answer"
        return "ask" if 1 - probabilities[NONE] >= self.ask else "silent"


class Inputs(NamedTuple):
    """All that the calibration weighs, by name."""

    post: dict[str, float]  # for both the voice and the scope
    clarity: dict[str, float]
    causes: dict[tuple[str, str], float]  # by (name, cause)
    ruled_out: set[str]
    on_topic: bool


def gather_inputs(reading: Reading, labels: Sequence[str], cause_scores: Floats, voice_scores: Floats) -> Inputs:
    *by_label, vagueness = cause_scores.tolist()
    scores = dict(zip(labels, by_label, strict=True))
    leader, leading_score = ranked(scores)[0]
    causes = features.cause_cues(reading)
    clarity = {"vagueness": vagueness, "best score": leading_score, "prior": 1.0}
    clarity |= {f"best has {name}": value for (name, cause), value in causes.items() if cause == leader}
    post = voice.cues(reading) | features.scope_cues(reading) | clarity
    post |= {"voice score": float(voice_scores[0]), "score of none": scores.pop(NONE)}
    for cause, score in scores.items():
        causes["score", cause] = score
        causes[f"prior of {cause}", cause] = 0.3  # scaled down, so that the penalty keeps it small
    ruled_out = {finding.cause for finding in reading.findings if finding.decisive}
    return Inputs(post, clarity, causes, ruled_out, reading.on_topic)


def _logistic(weights: Mapping[str, float], inputs: Mapping[str, float]) -> float:
    return 1 / (1 + exp(-sum(weights.get(name, 0) * value for name, value in inputs.items())))


def _softmax(logits: Mapping[str, float], temperature: float) -> dict[str, float]:
    odds = {name: exp(logit / temperature) for name, logit in logits.items()}
    total = sum(odds.values())
    return {name: value / total for name, value in odds.items()}


@dataclass(frozen=True)
class Calibration:
    voice: dict[str, float]
    scope: dict[str, float]
    clarity: dict[str, float]
    causes: dict[str, float]
    blur: float = 2.0  # how far a vague post's probability is spread; format 1 did not store it

    def probabilities(self, inputs: Inputs, labels: Sequence[str], addressed: bool = False) -> dict[str, float]:
        logits = {label: 0.0 for label in labels if label != NONE}
        if not inputs.on_topic:
            return logits | {NONE: 1.0}
        for (name, cause), value in inputs.causes.items():
            if cause in logits:
                logits[cause] += self.causes.get(name, 0) * value
        # What a rule takes from a cause goes to the others if a sign or rule is for one, and else to "none".
        if {cause for name, cause in inputs.causes if name in ("sign", "common sign", "rule for")} - inputs.ruled_out:
            logits = {cause: logit for cause, logit in logits.items() if cause not in inputs.ruled_out}
        share = _logistic(self.scope, inputs.post) * (1 if addressed else _logistic(self.voice, inputs.post))
        clear = _logistic(self.clarity, inputs.clarity)
        sharp, blurred = _softmax(logits, 1), _softmax(logits, self.blur)
        probabilities = {cause: share * (clear * sharp[cause] + (1 - clear) * blurred[cause]) for cause in logits}
        probabilities = {cause: p for cause, p in probabilities.items() if cause not in inputs.ruled_out}
        return dict.fromkeys(labels, 0.0) | probabilities | {NONE: max(0.0, 1 - sum(probabilities.values()))}


@dataclass(frozen=True)
class Model:
    labels: list[str]
    causes: TfidfModel
    voice: TfidfModel
    calibration: Calibration
    thresholds: Thresholds

    def score(self, reading: Reading, addressed: bool = False) -> "Scores":
        """`addressed`: the writer is known to want help, so their tone does not matter."""
        terms = features.views(reading)
        inputs = gather_inputs(reading, self.labels, self.causes.scores(terms), self.voice.scores(voice.views(reading)))
        return Scores(self.calibration.probabilities(inputs, self.labels, addressed), reading, self, terms)


@dataclass(frozen=True)
class Scores:
    probabilities: dict[str, float]
    reading: Reading
    _model: Model
    _terms: dict[str, list[str]]

    @cached_property
    def ranked(self) -> list[tuple[str, float]]:
        return ranked(self.probabilities)

    def _contributions(self, cause: str) -> dict[str, float]:
        labels = self._model.labels
        return self._model.causes.contributions(self._terms, labels.index(cause)) if cause in labels else {}

    def terms(self, cause: str) -> list[tuple[str, float]]:
        """The terms that weigh most for the cause."""
        return sorted(self._contributions(cause).items(), key=lambda pair: -pair[1])[:_TERMS_SHOWN]

    def evidence(self, cause: str) -> list[str]:
        """The lines that point to the cause: those with its signs, or else the failure that weighs most."""
        title = self.reading.lines[0].text if self.reading.lines else ""
        signs = sorted((sign for sign in self.reading.signs if sign.cause == cause), key=lambda sign: sign.common)
        # A title often repeats the error in fewer words, so the log's own line comes first.
        quoted = [min(self.reading.signs[sign], key=title.__eq__) for sign in signs]
        if quoted:
            return list(dict.fromkeys(sorted(quoted, key=title.__eq__)))[:_EVIDENCE_LINES]
        added = self._contributions(cause)
        failures = [line for line in self.reading.lines if line.failure and len(line.words) > 2]
        lines = [line for line in failures if line.error and line.text != title] or failures or self.reading.lines
        best = max(lines, key=lambda line: sum(added.get(term, 0) for term in sorted(set(line.terms))), default=None)
        return [best.text] if best else []
