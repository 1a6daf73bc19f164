"""Buttons, slash commands and the message menu. None needs the message-content intent."""

import io
import logging
import re
from typing import TYPE_CHECKING, Any, Literal, cast

import discord
from discord import app_commands

from bot.chat import buttons, commands, wording
from bot.chat.messages import LABELS, Actor, Button, Content, Message, Response
from bot.platforms.discord import translate
from bot.script.handout import FILE_NAME, script_source

if TYPE_CHECKING:
    from bot.platforms.discord.client import Client

log = logging.getLogger(__name__)

Interaction = discord.Interaction["Client"]
_BUTTON_ID = re.compile(r"triage:(?P<button>solved|not-it|script|dismiss):(?P<key>[0-9a-f]+)")
_MOST_CHOICES = 25


class ReplyButton(discord.ui.DynamicItem[discord.ui.Button[discord.ui.View]], template=_BUTTON_ID):
    """Its id says all that is needed, so it outlives the process that posted it."""

    def __init__(self, button: Button, key: str) -> None:
        style = discord.ButtonStyle.success if button == "solved" else discord.ButtonStyle.secondary
        super().__init__(discord.ui.Button(label=LABELS[button], style=style, custom_id=f"triage:{button}:{key}"))
        self.button, self.key = button, key

    @classmethod
    async def from_custom_id(cls, interaction: Any, item: Any, match: re.Match[str]) -> "ReplyButton":
        return cls(cast(Button, match["button"]), match["key"])

    async def callback(self, interaction: Any) -> None:
        await interaction.response.defer()
        actor = _actor(interaction, interaction.permissions)
        if response := await buttons.press(interaction.client.chat, actor, self.button, self.key):
            await _respond(interaction, response)


def to_view(content: Content, key: str) -> discord.ui.View | None:
    view = discord.ui.View(timeout=None)
    for button in content.buttons:
        view.add_item(ReplyButton(button, key))
    return view if content.buttons else None


def key_of(message: discord.Message) -> str | None:
    ids = (getattr(part, "custom_id", "") for row in message.components for part in getattr(row, "children", ()))
    return next((match["key"] for found in ids if (match := _BUTTON_ID.fullmatch(found or ""))), None)


def _actor(interaction: Interaction, permissions: discord.Permissions | None = None) -> Actor:
    """A channel's moderator may decide on a reply there. Settings take a moderator of the whole server."""
    if permissions is None:
        permissions = getattr(interaction.user, "guild_permissions", discord.Permissions.none())
    moderator = permissions.administrator or permissions.manage_guild or permissions.manage_messages
    place = translate.to_place(interaction.channel, interaction.channel_id or 0, interaction.guild_id)
    direct = interaction.guild_id is None
    return Actor(place, str(interaction.user.id), moderator and not direct, direct)


async def _respond(interaction: Interaction, response: Response) -> None:
    options: dict[str, Any] = {"ephemeral": response.private, "suppress_embeds": True}
    if response.script:
        options["file"] = discord.File(io.BytesIO(script_source().encode()), FILE_NAME)
    send = interaction.followup.send if interaction.response.is_done() else interaction.response.send_message
    await send(translate.fit(response.text), allowed_mentions=discord.AllowedMentions.none(), **options)


async def _causes(interaction: Interaction, typed: str) -> list[app_commands.Choice[str]]:
    found = list(commands.matching_causes(typed).items())[:_MOST_CHOICES]
    return [app_commands.Choice(name=f"{cause}: {title}"[:100], value=cause) for cause, title in found]


class Everyone(app_commands.Group, name="cuda", description="Help with CUDA failures"):
    @app_commands.command(description="Diagnose an error or a log. Only you see the result.")
    @app_commands.describe(text="The error, with your GPU and versions", file="A log or a screenshot")
    async def diagnose(self, interaction: Interaction, text: str = "", file: discord.Attachment | None = None) -> None:
        await interaction.response.defer(ephemeral=True, thinking=True)
        actor, files = _actor(interaction), translate.to_attachments([file] if file else [])
        message = Message(actor.place, str(interaction.id), actor.user, text, 0, attachments=files)
        await _respond(interaction, await commands.diagnose(interaction.client.chat, message))

    @app_commands.command(description="Post the answer for a cause")
    @app_commands.describe(cause="Type a few letters of it")
    @app_commands.autocomplete(cause=_causes)
    async def answer(self, interaction: Interaction, cause: str) -> None:
        await _respond(interaction, commands.answer(interaction.client.chat, _actor(interaction), cause))

    @app_commands.command(description="Post the diagnostic script, with how to run it")
    async def script(self, interaction: Interaction) -> None:
        await _respond(interaction, commands.give_script(interaction.client.chat, _actor(interaction)))

    @app_commands.command(description="Erase all that the bot has stored of your messages")
    async def forget(self, interaction: Interaction) -> None:
        await interaction.response.defer(ephemeral=True, thinking=True)
        await _respond(interaction, await commands.forget(interaction.client.chat, _actor(interaction)))


@app_commands.guild_only()
@app_commands.default_permissions(manage_messages=True)
class Moderators(app_commands.Group, name="cuda-admin", description="The CUDA bot's settings"):
    @app_commands.command(description="Set when the bot replies")
    @app_commands.describe(mode="With default, a channel follows the server", scope="This channel, unless you say")
    async def mode(
        self,
        interaction: Interaction,
        mode: Literal["automatic", "mention", "shadow", "off", "default"],
        scope: commands.Scope = "channel",
    ) -> None:
        await _respond(interaction, await commands.set_mode(interaction.client.chat, _actor(interaction), mode, scope))

    @app_commands.command(description="Stop answering a cause unasked")
    @app_commands.autocomplete(cause=_causes)
    async def mute(self, interaction: Interaction, cause: str) -> None:
        await _respond(interaction, await commands.mute(interaction.client.chat, _actor(interaction), cause, True))

    @app_commands.command(description="Answer a muted cause again")
    @app_commands.autocomplete(cause=_causes)
    async def unmute(self, interaction: Interaction, cause: str) -> None:
        await _respond(interaction, await commands.mute(interaction.client.chat, _actor(interaction), cause, False))

    @app_commands.command(description="Send shadow drafts and calls for a person to this channel")
    async def moderators(self, interaction: Interaction, where: Literal["here", "none"] = "here") -> None:
        actor = _actor(interaction)
        await _respond(interaction, await commands.set_moderators(interaction.client.chat, actor, where == "here"))

    @app_commands.command(description="Show the settings")
    async def status(self, interaction: Interaction) -> None:
        await _respond(interaction, await commands.status(interaction.client.chat, _actor(interaction)))


async def _diagnose_message(interaction: Interaction, message: discord.Message) -> None:
    await interaction.response.defer(ephemeral=True, thinking=True)
    client, by_a_person = interaction.client, translate.is_by_a_person(message)
    response = await client.chat.diagnose_message(_actor(interaction), await client.translate(message), by_a_person)
    await _respond(interaction, response)


def command_tree(client: "Client") -> "app_commands.CommandTree[Client]":
    tree = app_commands.CommandTree(client)
    tree.add_command(Everyone())
    tree.add_command(Moderators())
    tree.add_command(app_commands.ContextMenu(name="Diagnose", callback=_diagnose_message))

    @tree.error
    async def apologise(interaction: Interaction, error: app_commands.AppCommandError) -> None:
        log.error("A command failed", exc_info=error)
        await _respond(interaction, Response(wording.FAILED))

    return tree
