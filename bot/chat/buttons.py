"""The buttons under a reply. Each carries only its post's key, so it works after a restart."""

import asyncio

from bot import community
from bot.chat import replies, wording
from bot.chat.context import Context, as_draft, mark_solved, place_of, summarise
from bot.chat.messages import Actor, Button, Content, Response
from bot.script.handout import how_to_run
from bot.store import chat, chat_posts, chat_threads
from bot.store.chat_threads import Change, Record
from kb.markup import code_span


async def press(context: Context, actor: Actor, button: Button, key: str) -> Response | None:
    """None where the change to the reply says it all."""
    post = await context.database.read(chat_posts.get, key)
    conversation = await context.database.read(chat.conversation, post.conversation or 0) if post else None
    if button == "script":
        return await _script(context, actor, conversation.id if conversation else 0)
    if post is None or conversation is None:
        return Response(wording.FORGOTTEN_BUTTON)
    if actor.user != conversation.asker and not actor.moderator:
        return Response(wording.NOT_YOURS)
    async with context.askers[conversation.asker]:
        record = await context.database.read(chat_threads.load, conversation.id)
        content = next((other.wanted for other in record.posts if other.key == key), None) if record else None
        if record is None or content is None or button not in content.buttons:
            return Response(wording.ALREADY_DECIDED)
        change = Change()
        if button == "dismiss":
            change.replies = {other.slot: None for other in record.posts if other.wanted and not other.wanted.solved}
            if record.conversation.state != "solved":
                record.conversation.state = "dismissed"
        elif button == "solved":
            mark_solved(record, change, post.slot)
        else:
            await _reject(context, record, change, post.slot, content)
        await context.database.write(chat_threads.save, record, change)
    await context.outbox.flush()
    return None


async def _reject(context: Context, record: Record, change: Change, slot: str, content: Content) -> None:
    conversation, place = record.conversation, place_of(record.conversation)
    assert content.cause
    change.feedback, record.rejected = (content.cause, "wrong"), record.rejected | {content.cause}
    if diagnosis := await asyncio.to_thread(replies.next_candidate, record, context.policy(place)):
        summarise(conversation, diagnosis)
        offer = replies.content_of(diagnosis, context.policy(place), wording.NEXT_CANDIDATE)
        change.replies[slot] = as_draft(offer, conversation) if conversation.shadow else offer
        return
    moderators = context.moderators(place)
    if conversation.shadow or conversation.direct:
        text = wording.DRAFT_REJECTED if conversation.shadow else wording.ASK_A_PERSON
    elif moderators.channel:
        text = wording.MODERATORS_CALLED
        causes = ", ".join(code_span(community.load().title(cause)) for cause in sorted(record.rejected))
        change.replies["notice"] = Content(wording.CALL_FOR_A_HUMAN.format(causes=causes), link=conversation.url)
        change.places["notice"] = (moderators, "")
    else:
        text = wording.NEEDS_A_PERSON
    buttons = tuple(button for button in content.buttons if button != "not-it")
    change.replies[slot] = Content(text, buttons, link=content.link, settled=True)
    conversation.state = "needs-human"


async def _script(context: Context, actor: Actor, conversation_id: int) -> Response:
    """Anyone may have it. How to run it is fitted to the asker's machine, while the conversation is stored."""
    if not context.offer_script:
        return Response(wording.SCRIPT_IS_OFF)
    if not context.cooldowns.requests.take(actor.user):
        return Response(wording.SLOW_DOWN)
    messages = await context.database.read(chat.messages, conversation_id)
    conversation, _ = await asyncio.to_thread(replies.triage, messages, context.policy(actor.place))
    return Response(how_to_run(conversation.facts), script=True)
