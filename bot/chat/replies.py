"""From an asker's messages to what each of the bot's replies should show. It reads and writes nothing."""

import asyncio
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from itertools import groupby

from bot import community
from bot.chat import wording
from bot.chat.messages import Button, Content
from bot.diagnosis import Diagnosis
from bot.script.handout import FILE_NAME
from bot.store.chat import ChatMessage
from bot.store.chat_threads import Record
from bot.triage import Options
from classifiers.extraction import extract_facts
from kb.report_reading import take_report

MOST_REJECTIONS = 2  # after so many wrong answers a third guess is not welcome
_NEXT_CANDIDATE = 0.5  # its probability, once the rejected causes are left out
_ALIKE = 0.8  # the share of words above which an answer is the earlier one again
_SHORT = 60
_DONE_AT_ONCE = 2000  # characters
_BLOCK = re.compile(r"```\n(.*)\n(?:.*\n)*?```\n?")


@dataclass(frozen=True)
class Policy:
    offer_script: bool = True
    muted: Collection[str] = ()
    answers_only: bool = False  # no questions, unless the bot is addressed


@dataclass
class Plan:
    replies: dict[str, Content | None] = field(default_factory=dict)  # by turn
    latest: Diagnosis | None = None  # behind the newest of them
    solved: bool = False  # the last message says so


def triage(
    messages: Sequence[ChatMessage], policy: Policy, rejected: frozenset[str] = frozenset()
) -> tuple[community.Conversation, list[Diagnosis]]:
    """The response to each message. This is the one place where chat calls triage."""
    conversation, diagnoses = community.Conversation(), []
    for message in messages:
        conversation.options = Options(message.addressed, policy.offer_script, rejected)
        diagnoses.append(_add(conversation, message))
    return conversation, diagnoses


def _add(conversation: community.Conversation, message: ChatMessage) -> Diagnosis:
    """Facts in a picture count as claims. Typed ones come after them, so that they win."""
    picture, typed = message.text[: message.from_picture], message.text[message.from_picture :]
    if not picture or not extract_facts(typed).values():
        return conversation.add(message.text, from_picture=bool(picture))
    first, second = conversation.add(picture, from_picture=True), conversation.add(typed)
    return second if second.reply else first


def content_of(diagnosis: Diagnosis, policy: Policy, footer: str = "") -> Content:
    buttons: list[Button] = ["solved", "not-it"] if diagnosis.cause else []
    if policy.offer_script:
        buttons.append("script")
        footer = footer or (wording.SCRIPT_BUTTON if FILE_NAME in (diagnosis.reply or "") else "")
    return Content(diagnosis.reply or "", (*buttons, "dismiss"), footer, cause=diagnosis.cause)


def remark(text: str) -> Content:
    return Content(text, ("dismiss",))


async def plan_aside(record: Record, start: str, policy: Policy) -> Plan:
    """`plan`, on a thread unless it would be done before the thread had started."""
    if sum(len(message.text) for message in record.messages) < _DONE_AT_ONCE:
        return plan(record, start, policy)
    return await asyncio.to_thread(plan, record, start, policy)


def plan(record: Record, start: str, policy: Policy) -> Plan:
    """The replies to the turn `start` and those after it. Earlier ones stay, unless new facts refine one."""
    _, diagnoses = triage(record.messages, policy, record.rejected)
    posted = {post.slot: post.wanted for post in record.posts if post.wanted}
    planner, started = _Planner(record.messages, policy), False
    for turn, pairs in groupby(zip(record.messages, diagnoses, strict=True), lambda pair: pair[0].turn):
        started |= turn == start
        if started and not (turn in posted and posted[turn].settled):
            planner.replies[turn] = planner.reply_to(list(pairs))
        if content := planner.replies.get(turn, posted.get(turn)):
            planner.shown[turn] = content
    return Plan(planner.replies, planner.latest, diagnoses[-1].solved)


class _Planner:
    def __init__(self, messages: Sequence[ChatMessage], policy: Policy) -> None:
        self.shown: dict[str, Content] = {}  # the replies before the present turn
        self.replies: dict[str, Content | None] = {}
        self.latest: Diagnosis | None = None
        self._policy = policy
        self._asked = " ".join(word for message in messages for word in message.text.split())

    def reply_to(self, turn: list[tuple[ChatMessage, Diagnosis]]) -> Content | None:
        addressed = any(message.addressed for message, _ in turn)
        note = next((message.note for message, _ in reversed(turn) if message.note), "")
        diagnosis = next((d for _, d in reversed(turn) if d.reply and (addressed or self._may_volunteer(d))), None)
        # Whoever has gone to the trouble of running the script hears back.
        owed = addressed or bool(self.shown and take_report(turn[-1][0].text)[0])
        if diagnosis:
            content = content_of(diagnosis, self._policy, note)
            if (earlier := self._said_before(content)) is None:
                self.latest = diagnosis
                return content
            if self._refine(earlier, diagnosis, owed):
                return remark(wording.UPDATED_ABOVE)
        if note and all(note not in (other.text, other.footer) for other in self.shown.values()):
            return remark(note)
        return remark(note or (wording.GLAD if turn[-1][1].solved else wording.NOTHING_NEW)) if owed else None

    def _may_volunteer(self, diagnosis: Diagnosis) -> bool:
        likeliest = diagnosis.cause or next((cause for cause, _ in diagnosis.candidates), None)
        return likeliest not in self._policy.muted and bool(diagnosis.cause or not self._policy.answers_only)

    def _said_before(self, content: Content) -> str | None:
        """The turn whose reply says the same, or nearly."""
        for turn, other in reversed(self.shown.items()):
            if other.text == content.text:
                return turn
            if content.cause and other.cause == content.cause:
                before, now = (self._advice(text).split() for text in (other.text, content.text))
                if SequenceMatcher(None, before, now, autojunk=False).ratio() > _ALIKE:
                    return turn
        return None

    def _refine(self, turn: str, diagnosis: Diagnosis, owed: bool) -> bool:
        """Edit an earlier reply, and say whether that calls for a word: an edit notifies nobody."""
        old, text = self.shown[turn], diagnosis.reply or ""
        before, now = self._advice(old.text), self._advice(text)
        if before == now or old.settled:
            return False
        self.replies[turn] = self.shown[turn] = replace(old, text=text)
        self.latest = diagnosis
        return owed or before.split("```")[1::2] != now.split("```")[1::2]

    def _advice(self, reply: str) -> str:
        """A reply without the block in which it quotes the asker."""
        return _BLOCK.sub(lambda block: "" if block[1].strip("…")[:_SHORT] in self._asked else block[0], reply, count=1)


def next_candidate(record: Record, policy: Policy) -> Diagnosis | None:
    """An answer for the best cause that the asker has not ruled out, if one is likely enough to offer."""
    if len(record.rejected) >= MOST_REJECTIONS:
        return None
    conversation, diagnoses = triage(record.messages, policy, record.rejected)
    given = {post.wanted.cause for post in record.posts if post.wanted}
    last = next((diagnosis for diagnosis in reversed(diagnoses) if diagnosis.candidates), None)
    if last is None:
        return None
    cause, probability = last.candidates[0]
    if probability < _NEXT_CANDIDATE or cause in given or cause in policy.muted:
        return None
    return replace(last, action="answer", cause=cause, confidence=probability, reply=conversation.answer_for(cause))
