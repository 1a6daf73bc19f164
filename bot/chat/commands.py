"""The slash commands. Each always has a response."""

import asyncio
from dataclasses import replace
from typing import Literal, cast, get_args

from bot import community
from bot.chat import replies, routing, wording
from bot.chat.context import Context
from bot.chat.messages import Actor, Message, Response
from bot.diagnosis import Diagnosis
from bot.script.handout import how_to_run
from bot.store import chat_erasing, chat_posts, chat_settings
from bot.store.chat_settings import Mode
from bot.store.database import scrub
from kb.facts import Facts
from kb.markup import code_span

Scope = Literal["channel", "server"]
MODES: tuple[Mode, ...] = get_args(Mode)
INHERIT = "default"  # a channel follows the server again


def matching_causes(typed: str) -> dict[str, str]:
    """Titles by id: the one cause with this id, or else all whose id or title holds every word."""
    titles, typed = community.load().titles(), typed.strip().lower()
    if typed in titles:
        return {typed: titles[typed]}
    return {
        cause: title
        for cause, title in titles.items()
        if all(word in f"{cause} {title.lower()}" for word in typed.split())
    }


def _one_cause(typed: str) -> str | Response:
    found = matching_causes(typed)
    if len(found) == 1:
        return next(iter(found))
    choices = ", ".join(code_span(cause) for cause in list(found or matching_causes(""))[:40])
    return Response(f"{'Which one?' if found else 'I know no such cause.'} Choose from: {choices}.")


async def look_at(context: Context, message: Message) -> tuple[Diagnosis, Response]:
    """A message that has been read, diagnosed for one person's eyes. Nothing is stored."""
    said = routing.as_stored(message, message.id, addressed=True)
    _, (diagnosis,) = await asyncio.to_thread(replies.triage, [said], context.policy(message.place))
    return diagnosis, Response("\n".join(filter(None, [diagnosis.reply, message.note])) or wording.GLAD)


async def diagnose(context: Context, message: Message) -> Response:
    if not context.cooldowns.requests.take(message.author):
        return Response(wording.SLOW_DOWN)
    read = await context.reader.read(message, context.platforms[message.place.platform])
    diagnosis, response = await look_at(context, read)
    return response if diagnosis.cause else replace(response, text=f"{response.text}\n{wording.ADD_AND_REPEAT}")


def _for_everyone(context: Context, actor: Actor, text: str, with_script: bool = False) -> Response:
    if not context.cooldowns.requests.take(actor.user):
        return Response(wording.SLOW_DOWN)
    if context.mode(actor.place, actor.direct) in ("shadow", "off"):
        return Response(f"{text}\n{wording.KEPT_PRIVATE}", script=with_script)
    return Response(text, private=False, script=with_script)


def answer(context: Context, actor: Actor, typed: str) -> Response:
    if isinstance(cause := _one_cause(typed), Response):
        return cause
    conversation, _ = replies.triage([], context.policy(actor.place))
    text = conversation.answer_for(cause)
    return _for_everyone(context, actor, text) if text else Response("That answer's template is broken: see the desk.")


def give_script(context: Context, actor: Actor) -> Response:
    if not context.offer_script:
        return Response(wording.SCRIPT_IS_OFF)
    return _for_everyone(context, actor, how_to_run(Facts()), with_script=True)


async def forget(context: Context, actor: Actor) -> Response:
    async with context.askers[actor.user]:
        context.recent.forget_author(actor.user)
        count = await context.database.write(chat_erasing.erase_user, actor.user)
    await context.database.read(scrub)
    await context.outbox.flush()
    if not count:
        return Response("I have nothing of yours stored.")
    return Response(f"I have erased {wording.conversations(count)} of yours, and am deleting my replies there.")


def _refusal(actor: Actor) -> Response | None:
    if actor.direct:
        return Response(wording.ONLY_IN_A_SERVER)
    return None if actor.moderator else Response(wording.ONLY_MODERATORS)


async def set_mode(context: Context, actor: Actor, mode: str, scope: Scope) -> Response:
    if refusal := _refusal(actor):
        return refusal
    if mode not in (*MODES, INHERIT):
        return Response(f"The modes are {', '.join(f'`{name}`' for name in (*MODES, INHERIT))}.")
    channel = actor.place.channel if scope == "channel" else ""
    chosen = None if mode == INHERIT else cast(Mode, mode)
    await context.load_settings(lambda db: chat_settings.set_mode(db, actor.place, channel, chosen))
    settings = context.settings(actor.place)
    now = settings.mode(channel)
    text = f"This {scope} is now in `{now}` mode: {wording.MODES[now]}."
    if scope == "server" and set(settings.modes) - {""}:
        text += " Channels with a mode of their own keep it."
    if now == "shadow" and not settings.moderators_channel:
        text += " No moderators' channel is set, so the drafts appear only on the desk."
    return Response(text)


async def mute(context: Context, actor: Actor, typed: str, muted: bool) -> Response:
    if refusal := _refusal(actor):
        return refusal
    # A community's own answer may have been deleted since it was muted.
    if isinstance(cause := typed if typed in context.settings(actor.place).muted else _one_cause(typed), Response):
        return cause
    await context.load_settings(lambda db: chat_settings.set_muted(db, actor.place, cause, muted))
    return Response(f"I {'no longer' if muted else 'again'} answer {code_span(cause)} unasked in this server.")


async def set_moderators(context: Context, actor: Actor, on: bool) -> Response:
    """The channel in which the command is given becomes the moderators' channel."""
    if refusal := _refusal(actor):
        return refusal
    await context.load_settings(
        lambda db: chat_settings.set_moderators_channel(db, actor.place, actor.place.channel if on else "")
    )
    if not on:
        return Response("There is no moderators' channel now.")
    return Response(
        "Shadow drafts and calls for a person now go to this channel. Make sure that I can post here, and keep it "
        "private: drafts quote from every channel that I read."
    )


async def status(context: Context, actor: Actor) -> Response:
    if refusal := _refusal(actor):
        return refusal
    settings, name = context.settings(actor.place), context.platforms[actor.place.platform].name_channel
    own = [f"{name(channel)} `{mode}`" for channel, mode in settings.modes.items() if channel]
    unsure = [
        post for post in await context.database.read(chat_posts.unsure) if post.place.server == actor.place.server
    ]
    lines = [
        f"**This channel:** `{settings.mode(actor.place.channel)}`. **The server:** `{settings.mode('')}`.",
        f"**Channels with their own mode:** {', '.join(own[:25]) or 'none'}{', and more' if own[25:] else ''}",
        f"**Muted causes:** {', '.join(map(code_span, sorted(settings.muted))) or 'none'}",
        f"**Moderators' channel:** {name(settings.moderators_channel) if settings.moderators_channel else 'none'}",
    ]
    if unsure:
        channels = ", ".join(list(dict.fromkeys(name(post.place.channel) for post in unsure))[:5])
        lines.append(f"**Replies that may not have arrived:** {len(unsure)}, in {channels}")
    return Response("\n".join(lines))
