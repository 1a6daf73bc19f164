"""One way to act in a community, on either platform, so that each behaviour is tested once for both.

Discord is simcord driving discord.py; Slack is the fake on loopback driving slack-bolt. Every action returns when the
bot has finished with it.
"""

import asyncio
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

import discord
import simcord
from aiohttp import web
from yarl import URL

from bot.chat.attachments import Reader
from bot.chat.pastes import Pastes
from bot.chat.service import Chat
from bot.platforms.discord.platform import DiscordPlatform
from bot.platforms.settings import DiscordSettings, SlackSettings
from bot.platforms.slack.platform import SlackPlatform
from bot.store import chat, chat_schema
from bot.store.database import Database
from bot.workers import Workers
from tests.bot.chat import fake_slack
from tests.bot.chat.loopback import Server, until

NO_IMAGE = "no kernel image is available for execution on the device"
ARCH = f"Why does my RTX 5090 fail? I use nvcc 12.9, -gencode arch=compute_89,code=sm_89 and get CUDA error: {NO_IMAGE}"
OLD_CARD = f"The samples of CUDA 9.1 fail with: {NO_IMAGE}. Can anyone help?"
MEMORY = "Training fails, any ideas?\ntorch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB"


@dataclass
class Shown:
    """A message of the bot's, as a reader sees it."""

    text: str
    buttons: list = field(default_factory=list)
    raw: object = None
    private: bool = False
    file: bytes = b""


class PasteSite(Server):
    """Stands for every host: the path says which one was meant."""

    def __init__(self):
        super().__init__()
        self.pages, self.asked = {}, []

    def route(self, url):
        return URL(f"{self.url}/{url.host}{url.path}")

    async def handle(self, request):
        self.asked.append(request.path[1:])
        return web.Response(**self.pages.get(request.path[1:], {"status": 404}))


class Community:
    def __init__(self, pastes):
        self.pastes, self.options = pastes, {}
        self.database, self.workers = Database(chat_schema.MIGRATIONS), Workers()

    async def new_chat(self):
        self.chat = Chat(self.database, Reader(self.workers, Pastes(self.pastes.route)), **self.options)
        await self.chat.load_settings()

    async def stored(self, containing="", **equal):
        """The conversations outside direct messages, the newest first."""
        tests = "".join(f" AND {name} = :{name}" for name in equal)
        sql = (
            f"SELECT * FROM chat_conversations WHERE NOT direct{tests} AND (:word = '' OR id IN"
            " (SELECT conversation FROM chat_messages WHERE instr(lower(text), :word))) ORDER BY id DESC"
        )
        rows = await self.database.read(lambda db: list(db.query(sql, equal | {"word": containing.lower()})))
        return [chat.ChatConversation.from_row(row) for row in rows]

    async def close(self):
        await self.workers.close()
        self.database.close()


class Discord(Community):
    name = "discord"

    async def new_client(self, read_messages=True):
        await self.new_chat()
        nowhere = URL(self.pastes.url)  # simcord answers every call in process
        settings = DiscordSettings("", nowhere, nowhere, (URL("https://cdn.simcord.invalid"),))
        self.chat.platforms["discord"] = platform = DiscordPlatform(self.chat, settings, read_messages)
        return platform.client

    def set_up(self, env):
        self.env, self.guild, self.people = env, env.create_guild(), {}
        self.rooms = {name: self.guild.create_text_channel(name) for name in ("help", "other", "staff")}
        role = self.guild.create_role("moderators", permissions=discord.Permissions(manage_messages=True))
        self.people["mod"] = self.guild.add_member(env.create_user("mod"), roles=[role])
        self.server = str(self.guild.id)

    async def restart(self, read_messages=True, **options):
        await self.chat.reader.close()
        self.options = options
        await self.env.restart_bot(await self.new_client(read_messages))

    def person(self, name):
        if name not in self.people:
            self.people[name] = self.guild.add_member(self.env.create_user(name))
        return self.people[name]

    def id_of(self, name):
        return str(self.person(name).id)

    def later(self, seconds=120):
        self.env.backend.advance_clock(seconds)

    async def say(self, name, text, room="help", under=None, files=(), mention=False):
        text = f"<@{self.env.bot.user.id}> {text}" if mention else text
        if room == "direct":
            self.rooms["direct"] = self.person(name).user.dm_channel
            return await self.person(name).send_dm(text)
        return await self.person(name).send(self.rooms[room], text, reply_to=under, attachments=files)

    async def edit(self, name, message, text):
        self.later(1)
        await self.person(name).edit(message, text)

    async def delete(self, name, message):
        await self.person(name).delete(message.raw if isinstance(message, Shown) else message)

    def replies(self, room="help"):
        """With those in the room's threads."""
        rooms = [self.rooms[room], *getattr(self.rooms[room], "threads", ())]
        posted = [message for one in rooms for message in one.history() if message.author.bot]
        return [self._shown(one) for one in sorted(posted, key=lambda one: one.id) if not one.is_system()]

    def _shown(self, message, private=False):
        buttons = [button.label for row in message.components for button in row.children]
        file = self.env.backend.cdn.get(message.attachments[0].url) if message.attachments else b""
        return Shown(message.content, buttons, message, private, file)

    def _response(self, result):
        last = result.followups[-1] if result.followups else None if result.deferred else result.response
        return last and self._shown(last.message, last.ephemeral)

    async def press(self, name, reply, label):
        return self._response(await self.person(name).click(reply.raw, label=label))

    async def command(self, name, command, room="help", **options):
        group = "cuda" if command in ("diagnose", "answer", "script", "forget") else "cuda-admin"
        return self._response(await self.person(name).slash(self.rooms[room], f"{group} {command}", **options))

    async def menu(self, name, message, room="help"):
        return self._response(await self.person(name).context_menu(self.rooms[room], "Diagnose", message))


class Slack(Community):
    name, server = "slack", fake_slack.TEAM

    async def start(self, fake):
        self.fake, old = fake, fake.socket
        fake.admins.add(self.id_of("mod"))
        await self.new_chat()
        settings = SlackSettings(
            fake_slack.BOT_TOKEN, fake_slack.APP_TOKEN, URL(f"{fake.url}/api/"), frozenset({"U0TRUSTED"})
        )
        self.chat.platforms["slack"] = platform = SlackPlatform(self.chat, settings)
        self._running = asyncio.create_task(platform.run())
        await until(lambda: fake.socket is not old)
        await self.settle(await fake.event({"type": "message", "subtype": "channel_join", "channel": "C0HELP"}))

    async def stop(self):
        await self.chat.close(0)
        self._running.cancel()
        await asyncio.gather(self._running, return_exceptions=True)

    async def restart(self, **options):
        await self.stop()
        self.options = options
        await self.start(self.fake)

    async def settle(self, envelope):
        await until(lambda: envelope in self.fake.acknowledged)
        await self.chat.tasks.wait(120)
        await self.chat.outbox.tasks.wait(30)

    def id_of(self, name):
        return f"U0{name.upper()}"

    def channel(self, room):
        return "D0DIRECT" if room == "direct" else f"C0{room.upper()}"

    def later(self, seconds=120):
        self.fake.ahead += seconds

    def write(self, name, text, room="help", under=None, files=(), mention=False):
        text = f"<@{fake_slack.BOT}> " * mention + fake_slack.typed(text)
        thread = under and under.get("thread_ts", under["ts"])
        files = [self.fake.file(*file) for file in files]
        return self.fake.write(self.channel(room), self.id_of(name), text, thread, files)

    async def say(self, *what, **how):
        await self.settle(await self.fake.event(message := self.write(*what, **how)))
        return message

    async def edit(self, name, message, text):
        old = dict(message)
        message |= {"text": fake_slack.typed(text), "edited": {"ts": self.fake.stamp()}}
        await self.settle(await self.fake.change(old, message))

    async def delete(self, name, message):
        await self.settle(await self.fake.remove((message.raw if isinstance(message, Shown) else message)["ts"]))

    def replies(self, room="help"):
        return [self._shown(message) for message in self.fake.posts(self.channel(room))]

    def _shown(self, message):
        parts = [part for block in message["blocks"] for part in block.get("elements") or [block["text"]]]
        text = "\n".join(part["text"] for part in parts if part["type"] != "button")
        buttons = [part["text"]["text"] for part in parts if part["type"] == "button"]
        return Shown(text, buttons, dict(message), message.get("response_type") == "ephemeral")

    async def interact(self, kind, payload):
        responses, uploads = len(self.fake.responses), len(self.fake.uploads)
        await self.settle(await self.fake.envelope(kind, payload | {"response_url": f"{self.fake.url}/respond"}))
        if upload := self.fake.uploads[uploads:]:
            return Shown(
                upload[0]["initial_comment"], [], upload[0], upload[0]["channel_id"][0] == "D", upload[0]["data"]
            )
        return self._shown(self.fake.responses[-1]) if self.fake.responses[responses:] else None

    def by(self, name, channel, **more):
        return {"team": {"id": self.server}, "user": {"id": self.id_of(name)}, "channel": {"id": channel}} | more

    async def press(self, name, reply, label):
        action = next(part for part in reply.raw["blocks"][-1]["elements"] if part["text"]["text"] == label)
        payload = self.by(name, reply.raw["channel"], type="block_actions", message=reply.raw, actions=[action])
        return await self.interact("interactive", payload)

    async def command(self, name, command, room="help", **options):
        text = fake_slack.typed(" ".join([command, *options.values()]))
        payload = {"command": "/cuda", "text": text, "user_id": self.id_of(name), "channel_id": self.channel(room)}
        return await self.interact("slash_commands", payload | {"team_id": self.server, "trigger_id": "1"})

    async def menu(self, name, message, room="help"):
        payload = self.by(name, self.channel(room), type="message_action", callback_id="diagnose", message=message)
        return await self.interact("interactive", payload)


@asynccontextmanager
async def on_discord():
    async with PasteSite() as pastes:
        community = Discord(pastes)
        # Not simcord.run, which must be entered and left in one task, and a fixture is not.
        env = simcord.Env(await community.new_client(), settle_timeout=120)
        try:
            await env.start()
            community.set_up(env)
            await env.settle()
            yield community
            env.raise_errors()
        finally:
            await community.chat.reader.close()
            await env.shutdown()
            await community.close()


@asynccontextmanager
async def on_slack():
    async with PasteSite() as pastes, fake_slack.FakeSlack() as fake:
        community = Slack(pastes)
        try:
            await community.start(fake)
            yield community
        finally:
            await community.stop()
            await community.close()
