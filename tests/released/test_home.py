"""The database and the community's knowledge. The store has three Slack conversations and five forum threads."""

import html
import json
from datetime import UTC, datetime

import aiohttp
from sqlite_utils import Database as Tables

from bot import community
from bot.store.chat_settings import ServerSettings, load
from bot.store.database import Database
from bot.store.desk import threads
from bot.store.desk.schema import open_store
from bot.threads.outbox import Outbox
from bot.threads.records import to_record
from tests.bot.chat import fake_slack
from tests.bot.chat.communities import MEMORY, on_slack
from tests.bot.chat.loopback import until
from tests.bot.desk.serving import serving
from tests.bot.threads.samples import NO_IMAGE, batch, issue, write_lines

ANNS_QUESTION = {"ts": "1798210504.989485"}


def test_every_row_is_kept(old_home, released):
    before, db = Tables(memory=True), open_store()
    before.executescript((released / "cuda-triage.sql").read_text("utf-8"))
    for table in before.tables:
        if table.name.startswith(("chat_", "desk_")) and not table.name.startswith("desk_search_"):
            columns = ", ".join(f"[{name}]" for name in table.columns_dict)
            assert table.count and list(db[table.name].rows_where(select=columns)) == list(table.rows)
    assert load(db) == {("slack", fake_slack.TEAM): ServerSettings({"C0OTHER": "shadow"}, {"debug-flag"}, "C0STAFF")}
    db.close()


def test_the_communitys_answers_are_used_and_survive_a_save(old_home, released, tmp_path):
    posts = write_lines(tmp_path / "posts.jsonl", [{"text": MEMORY}, {"text": "Kernel pack not found, RTX 4090"}])
    reworded, own = batch(posts)
    assert "out of memory" in reworded["reply"] and reworded["reply"].endswith("See the pinned post on memory.")
    assert (own["cause"], own["reply"]) == ("own:missing-pack", "Reinstall the pack for your RTX 4090.")
    community.save(community.load())
    assert json.loads((old_home / "community.json").read_text()) == json.loads(
        (released / "community.json").read_text()
    )


async def test_chat_goes_on_where_it_stopped(old_home):
    async with on_slack() as slack:
        await slack.chat.resume("slack")
        await until(slack.replies)
        assert "out of memory" in slack.replies()[0].text  # to the message that was waiting in the inbox
        await slack.say("ann", "Thanks, that fixed it", under=ANNS_QUESTION)
        (stored,) = await slack.stored(cause="arch-mismatch")
        assert (stored.id, stored.state) == (1, "solved")
        edit = next(body for name, body in slack.fake.calls if name == "chat.update")
        assert "RTX 5090" in str(edit["blocks"]) and "Marked as solved" in str(edit["blocks"])


async def test_the_desk_shows_it_all(old_home):
    wanted = {
        "/?state=all": "Why does my RTX 5090 fail?",
        "/?state=all&q=libcudart.so.12": "Issue 2",
        "/?state=dismissed": "Topic 4",
        "/threads/3": "own words.",
        "/chats/3": "libcudart.so.12",
        "/insights": "the widget … failed to settle",
        "/knowledge": "Missing pack",
        "/corrections.jsonl": '"cause": "library-mismatch"',
    }
    with serving("--keep-days", "3650") as link:
        async with aiohttp.ClientSession(cookie_jar=aiohttp.CookieJar(unsafe=True), raise_for_status=True) as session:
            await (await session.get(link)).read()
            for path, words in wanted.items():
                response = await session.get(link.partition("/sign-in")[0] + path)
                assert words in html.unescape(await response.text()), path


async def test_a_queued_reply_is_sent(old_home, github):
    async def triage(thread):
        return to_record(thread)

    open_store().close()
    database = Database()
    began = datetime.fromtimestamp((await database.read(threads.get, 1)).active_at, UTC).isoformat()
    github.add(issue(1, NO_IMAGE, created_at=began))
    await Outbox(database, triage, only=[1]).run(until_empty=True)
    database.close()
    assert github.posted == [{"body": "Install the cu128 build, as a moderator wrote."}]
