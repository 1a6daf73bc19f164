"""Triage with a community's own knowledge laid over it."""

from dataclasses import replace

from bot import triage
from bot.community.knowledge import Knowledge, Phrase, folded, load
from bot.diagnosis import Diagnosis
from bot.script.offers import asks_for_script
from classifiers.cleaning import normalise, unwrap
from classifiers.masking import mask
from kb.causes import CAUSES


class Conversation(triage.Conversation):
    """A conversation whose replies are in the community's words. A broken template leaves the built-in reply."""

    def __init__(self, options: triage.Options | None = None, knowledge: Knowledge | None = None) -> None:
        super().__init__(options)
        self.knowledge = knowledge or load()
        self.fault: str | None = None  # why a template was passed over, if one was
        self._overruled: str | None = None  # the built-in cause that a phrase took the place of

    def add(self, message: str, from_picture: bool = False) -> Diagnosis:
        before = self.standing
        diagnosis = super().add(message, from_picture)
        if diagnosis.solved:
            return diagnosis
        if own := self._answer_to_phrase(message, diagnosis):
            self._overruled, self.standing = diagnosis.cause, own
            return own
        if diagnosis.action == "silent" or diagnosis is before:
            return diagnosis
        if before and self.knowledge.phrase(before.cause) and diagnosis.cause in (None, self._overruled):
            self.standing = before  # only a different failure displaces the community's answer
            if asks_for_script(message, to_the_bot=True):
                return diagnosis
            return before if self.options.addressed else Diagnosis("silent", facts=self.facts)
        if reply := self._render(self.knowledge.answers.get(diagnosis.cause or ""), diagnosis):
            self.standing = diagnosis = replace(diagnosis, reply=reply)
        return diagnosis

    def answer_for(self, cause: str) -> str:
        """Empty for a phrase that is gone or whose template is broken, as it has no built-in answer."""
        built_in = super().answer_for(cause) if cause in CAUSES else ""
        evidence = self.standing.evidence if self.standing and self.standing.cause == cause else ()
        phrase = self.knowledge.phrase(cause)
        template = phrase.answer if phrase else self.knowledge.answers.get(cause)
        diagnosis = Diagnosis("answer", cause, facts=self.facts, evidence=evidence, reply=built_in)
        return self._render(template, diagnosis) or built_in

    def _answer_to_phrase(self, message: str, built_in: Diagnosis) -> Diagnosis | None:
        phrases = [phrase for phrase in self.knowledge.phrases if phrase.id not in self.options.rejected]
        if not phrases:
            return None
        text = mask(unwrap(normalise(message)))
        whole = folded(text)
        # Of several, the longest is the most specific.
        for phrase in sorted((p for p in phrases if p.wanted and p.wanted in whole), key=lambda p: -len(p.wanted)):
            own = self._matched(phrase, text, built_in)
            if reply := self._render(phrase.answer, own):
                return replace(own, reply=reply)
        return None

    def _matched(self, phrase: Phrase, text: str, built_in: Diagnosis) -> Diagnosis:
        line = next((line.strip() for line in text.split("\n") if phrase.wanted in folded(line)), phrase.phrase)
        return Diagnosis(
            "answer",
            phrase.id,
            candidates=((phrase.id, 1.0),),
            facts=self.facts,
            evidence=(line[:2000],),
            reply=built_in.reply if built_in.action == "answer" else None,
            why=(f"rule for {phrase.id}: the post holds your phrase",) if self.options.explain else (),
            failure=True,
        )

    def _render(self, template: str | None, diagnosis: Diagnosis) -> str | None:
        if template is None:
            return None
        from bot.community.templates import BrokenTemplate, render  # most communities never pay for the sandbox

        try:
            return render(template, diagnosis)
        except BrokenTemplate as error:
            self.fault = str(error)
            return None
