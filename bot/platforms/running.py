"""Starts each platform whose tokens are set, and stops it."""

import asyncio
import gc
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from bot.chat import replies
from bot.chat.service import Chat
from bot.chat.tasks import Tasks
from bot.platforms.settings import DiscordSettings, SlackSettings
from bot.script.handout import script_source
from bot.store.chat import ChatMessage
from kb.causes import CAUSES

log = logging.getLogger(__name__)


def _warm_up() -> None:
    """Load the model, the templates and the script now, so that the first asker does not wait for them."""
    conversation, _ = replies.triage([ChatMessage("", "", "", "CUDA error: out of memory")], replies.Policy())
    for cause in CAUSES:
        conversation.answer_for(cause)
    script_source()
    gc.freeze()  # all that is loaded stays, so the collector need not pause to look at it again


@asynccontextmanager
async def running(chat: Chat) -> AsyncIterator[None]:
    """Each platform has a task of its own, so one that fails leaves the other at work."""
    discord, slack = DiscordSettings.from_environment(), SlackSettings.from_environment()
    if discord:
        from bot.platforms.discord.platform import DiscordPlatform  # a library that is not used costs no memory

        chat.platforms["discord"] = DiscordPlatform(chat, discord)
    if slack:
        from bot.platforms.slack.platform import SlackPlatform

        chat.platforms["slack"] = SlackPlatform(chat, slack)
    await chat.load_settings()
    if chat.platforms:
        await asyncio.to_thread(_warm_up)
    else:
        log.info("No chat token is set, so only the desk runs")
    tasks = Tasks()
    for work in (chat.keep_house(), *(platform.run() for platform in chat.platforms.values())):
        tasks.start(work)
    try:
        yield
    finally:
        await chat.close()
        await tasks.close()
