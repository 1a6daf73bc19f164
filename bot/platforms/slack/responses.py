"""Answering a button or a command on Slack."""

import json
import logging
from dataclasses import dataclass
from typing import Any

from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.webhook.async_client import AsyncWebhookClient

from bot.chat.cooldowns import Cooldown
from bot.chat.messages import PlatformError, Response
from bot.platforms.slack import blocks
from bot.platforms.slack.api import calling
from bot.script.handout import FILE_NAME, script_source

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Origin:
    """Where a button was pressed or a command given."""

    user: str
    channel: str
    thread: str
    response_url: str

    @classmethod
    def of(cls, body: dict[str, Any]) -> "Origin":
        if "command" in body:
            return cls(body["user_id"], body["channel_id"], "", body["response_url"])
        if body["type"] == "view_submission":
            return cls(**json.loads(body["view"]["private_metadata"]))
        thread = (body.get("message") or {}).get("thread_ts") or ""
        return cls(body["user"]["id"], body["channel"]["id"], thread, body["response_url"])


class Responder:
    def __init__(self, web: AsyncWebClient) -> None:
        self._web = web
        self._uploads = Cooldown(1, 3600)  # of the script, in one thread

    async def send(self, origin: Origin, response: Response) -> None:
        if response.script:
            if (note := await self._upload_script(origin, response)) is None:
                return
            response = Response(note)
        shown: dict[str, Any] = {"text": blocks.notification(response.text), "blocks": blocks.sections(response.text)}
        if response.private and origin.thread:
            try:
                async with calling():
                    await self._web.chat_postEphemeral(
                        channel=origin.channel, user=origin.user, thread_ts=origin.thread, **shown
                    )
                return
            except PlatformError:
                pass  # not a member there: the response address works all the same
        kind = "ephemeral" if response.private else "in_channel"
        await self._post(origin, shown | {"response_type": kind, "replace_original": False, "unfurl_links": False})

    async def show_menu(self, origin: Origin, menu: list[blocks.Block]) -> None:
        await self._post(origin, {"text": "Which cause?", "blocks": menu, "response_type": "ephemeral"})

    async def remove_menu(self, origin: Origin) -> None:
        await self._post(origin, {"delete_original": True})

    async def _post(self, origin: Origin, body: dict[str, Any]) -> None:
        webhook = AsyncWebhookClient(
            origin.response_url, session=self._web.session, retry_handlers=self._web.retry_handlers
        )
        if (status := (await webhook.send_dict(body)).status_code) != 200:
            log.warning("Slack refused a response in channel %s (HTTP %d)", origin.channel, status)

    async def _upload_script(self, origin: Origin, response: Response) -> str | None:
        """What is left to say. A file cannot be for one person's eyes, so it goes into the thread, or else a DM."""
        thread = (origin.channel, origin.thread)
        if origin.thread and not self._uploads.allows(thread):
            return f"The script is further up in this thread.\n{response.text}"
        try:
            async with calling():
                channel = origin.channel
                if response.private and not origin.thread:
                    channel = (await self._web.conversations_open(users=origin.user))["channel"]["id"]
                await self._web.files_upload_v2(
                    channel=channel,
                    thread_ts=origin.thread or None,
                    content=script_source(),
                    filename=FILE_NAME,
                    initial_comment=blocks.to_mrkdwn(response.text),
                )
        except PlatformError as error:
            log.warning("The script was not uploaded to channel %s (%s)", origin.channel, error)
            return "I could not upload the script. Invite me to this channel, or ask me in a direct message."
        self._uploads.take(thread)
        return None if channel == origin.channel else "I have sent you the script in a direct message."
