"""When the bot brings up the diagnostic script: on request, and beside a question that it would answer."""

import re
from dataclasses import replace

from bot.diagnosis import Diagnosis
from bot.script.handout import FILE_NAME, WITHOUT_PYTHON, command_for, how_to_run
from kb.answers import LENGTH_LIMIT
from kb.facts import Facts
from kb.questions import Question

_BY_NAME = r"(?:(?:diagnos\w+|probe|probing) (?:script|tool)|cuda[_ -]probe(?:\.py)?)"
_ASKING = (
    r"(?:\b(?:send|give|share|post|attach|link|get|have|want|need|like|try|download|find|where(?:'s| is)?|is there|"
    r"how (?:do|can|to)(?: i)? (?:run|use))\b(?: (?:me|us|to|run|use|over))*|\A\W*(?:(?:yes|ok|okay|sure|please)\W+)*)"
)
_ARTICLE = r" ?(?:(?:the|your|that) )?(?:cuda |gpu )?"
_THEN = r"(?= ?(?:[?.!,]|$|please|pls|then|again|too|thanks|from|for|to|so|that (?:i|you|we)|you|i (?:can|could)))"
_REQUEST = re.compile(f"{_ASKING}{_ARTICLE}{_BY_NAME}{_THEN}", re.IGNORECASE | re.MULTILINE)
# Said to the bot, "the script" is enough.
_SHORT_REQUEST = re.compile(
    rf"{_ASKING} ?(?:the |your |that |an? )?(?:{_BY_NAME}|script|probe)\W*(?:(?:please|pls|thanks)\W*)?\Z", re.I
)
_DECLINING = re.compile(r"(?i)(?:n't|\bnot|\bno|\bdont|\bnever|\bmy|\bour) (?:\w+ ){0,4}(?:script|probe|cuda_probe)")
_LONGEST_REQUEST = 600
_WHERE = f"`cuda-triage probe` prints `{FILE_NAME}`, if it is not attached here."


def asks_for_script(text: str, to_the_bot: bool) -> bool:
    if len(text) > _LONGEST_REQUEST or not any(map(text.lower().__contains__, ("script", "prob", "tool"))):
        return False
    if _DECLINING.search(text):
        return False
    return bool(_REQUEST.search(text) or (to_the_bot and _SHORT_REQUEST.search(text)))


def with_script(diagnosis: Diagnosis, offer_script: bool) -> Diagnosis:
    """The response to a request for the script. An answer to the same message comes first."""
    reply = f"{how_to_run(diagnosis.facts)}\n{_WHERE}"
    if not offer_script:
        reply = f"I do not hand out a script here. Paste the output of these instead:\n{WITHOUT_PYTHON}"
    if diagnosis.action != "answer":
        return replace(diagnosis, action="ask", reply=reply)
    both = f"{diagnosis.reply}\n\n{reply}"
    return replace(diagnosis, reply=both) if len(both) <= LENGTH_LIMIT else diagnosis


def with_offer(question: Question, facts: Facts) -> str:
    if not question.measurable:
        return question.text
    return (
        f"{question.text}\n\nOr ask me for the diagnostic script, which measures the machine and runs a test kernel. "
        f"Run it with the Python that fails (`{command_for(facts)}`), and paste what it prints."
    )
