"""A cause and a situation become the reply."""

from kb.causes import CAUSES
from kb.markup import quote_block
from kb.situation import Situation
from kb.templates import render

LENGTH_LIMIT = 1800  # leaves room for a footer in Discord's 2,000
_QUOTED_LINES = 2


def render_answer(cause_id: str, situation: Situation) -> str:
    """The reply in Markdown. To fit the limit it gives up quoted lines first, then its closing lines."""
    from kb.asker import Asker

    asker = Asker(situation)
    for quoted in range(_QUOTED_LINES, -1, -1):
        reply = render(CAUSES[cause_id].template, a=asker, evidence=quote_block(situation.evidence[:quoted]))
        if len(reply) <= LENGTH_LIMIT:
            return reply
    while len(reply) > LENGTH_LIMIT or reply.count("```") % 2:
        reply = reply.rpartition("\n")[0]
    return reply.rstrip()
