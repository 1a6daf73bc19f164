"""What a message is to a conversation: more of the question, small talk, a "me too", or a person helping."""

import re

from bot import community
from bot.chat.messages import Message
from bot.chat.pastes import paste_urls
from bot.community.knowledge import folded
from bot.follow_ups import says_solved, says_unsolved
from bot.script.offers import asks_for_script
from classifiers.cleaning import prepare
from classifiers.extraction import extract_facts
from classifiers.reading import is_on_topic
from classifiers.vocabulary import FAILURE

_LOOKED_AT, _ONE_LINE = 4000, 80
_ME_TOO = re.compile(
    r"\bsame\b|\+1\b|\bme too\b|\bi(?:'m| am)? (?:also|too)\b|\b(?:this|that|it) too\b|\bas well\b|"
    r"\bfollowing\b|\bbump\b|\bany (?:update|luck|fix|news|solution)|"
    r"\bdid you (?:ever |manage to )?(?:fix|solve|find|figure|get)"
)
_ADVICE = re.compile(
    r"\btry\b|\byou(?:'ll| will)? (?:need|should|have to|must|can|could|might)\b|\b(?:can|could|have) you\b|"
    r"\bmake sure\b|\b(?:fixed|solved) (?:it |this |that )?(?:by|with)\b|\bthe fix (?:is|was)\b"
)
_SECOND_PERSON = re.compile(r"\byour?\b|\?")
_REACTION = re.compile(r"\W*(?:lol|lmao|haha|oof|ouch|rip|wow|nice|cool|thanks|thank you|good (?:bot|luck))\b")
_TRIED_IT = re.compile(r"(?i)\b(?:that|this|it) (?:didn't|did not|doesn't|does not) (?:help|work|fix)|\bno luck\b")
_SHORT_ANSWER = re.compile(r"(?i)\W*(?:(?:yes|yeah|yep|no|nope)\b|(?:it'?s |an? )*\d[\d.]{2,9} ?(?:ti|super)?\W*$)")


def may_be_a_question(message: Message) -> bool:
    return message.addressed or has_more_to_read(message) or is_about_cuda(message.text)


def is_about_cuda(text: str) -> bool:
    """Or about something for which the community has an answer of its own."""
    if is_on_topic(text):
        return True
    phrases = community.load().phrases
    whole = folded(prepare(text)) if phrases else ""
    return any(phrase.wanted in whole for phrase in phrases)


def reports_a_failure(text: str) -> bool:
    return is_on_topic(text) and FAILURE.occur_in(text.lower())


def has_more_to_read(message: Message) -> bool:
    return not message.read and bool(message.attachments or paste_urls(message.text))


def bears_on_a_failure(message: Message) -> bool:
    """Whether the asker's message adds to their question, and is not talk about something else."""
    return may_be_a_question(message) or adds_a_detail(message)


def adds_a_detail(message: Message) -> bool:
    text = message.text[:_LOOKED_AT]
    return (
        message.log_unread
        or FAILURE.occur_in(text.lower())
        or says_solved(text)
        or says_unsolved(text)
        or asks_for_script(text, False)
        or bool(_SHORT_ANSWER.match(text) or extract_facts(text).values())
    )


def responds_to_the_bot(message: Message) -> bool:
    """The asker has read the reply, so it must not be edited away."""
    return asks_for_script(message.text, False) or (
        len(message.text) < _ONE_LINE and bool(_TRIED_IT.search(message.text))
    )


def is_helping(message: Message) -> bool:
    """Whether someone other than the asker is taking the question on. In doubt they are: silence costs least."""
    text = message.text[:_LOOKED_AT].lower()
    if _ADVICE.search(text):
        return True
    if _ME_TOO.search(text) or (_REACTION.match(text) and len(text) < 40):
        return False
    if _SECOND_PERSON.search(text):
        return True
    own_failure = FAILURE.occur_in(text) and re.search(r"\b(?:i|my|mine)\b", text)
    return len(text.split()) >= 3 and not own_failure


def helps_in_a_thread(message: Message) -> bool:
    """Whether someone is helping a thread's owner, even if the bot has not spoken there."""
    if message.thread_owner in ("", message.author) or message.addressed or message.revision:
        return False
    text = message.text[:_LOOKED_AT].lower()
    return is_helping(message) and not (reports_a_failure(text) and not _ADVICE.search(text))
