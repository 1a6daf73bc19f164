"""The desk over HTTP, with its real store and workers."""

import asyncio
import html
import re

import aiohttp
import pytest
from aiohttp import web

from bot import community, desk
from bot.desk.context import DESK
from bot.server import ServeOptions
from bot.store import chat_schema
from bot.store.database import Database, transaction
from bot.store.desk import sends, threads
from bot.workers import Workers
from classifiers.decoding import UnusableInput
from tests.bot.threads import fakes
from tests.bot.threads.samples import (
    CHATTER,
    MISSING,
    NO_IMAGE,
    OLD_DRIVER,
    issue,
    post,
    run,
    topic,
    write_json,
)

SECRET = "a-secret-of-sufficient-length"
MARKUP = "<script>alert(1)</script><img src=x>"


class Client:
    def __init__(self, session, app):
        self.session, self.app, self.csrf = session, app, ""

    async def get(self, path, **query):
        async with self.session.get(path, params=query) as response:
            assert response.status == 200, await response.text()
            return await response.text()

    async def post(self, path, status=200, **fields):
        async with self.session.post(path, data={"csrf": self.csrf} | fields) as response:
            assert response.status == status, await response.text()
            return html.unescape(await response.text())

    async def sign_in(self):
        self.csrf = re.search(r'name="csrf" value="(\w+)"', await self.get("/sign-in", secret=SECRET))[1]

    async def listed(self, **query):
        return re.findall(r'<a href="/(?:threads|chats)/\d+">([^<]*)', await self.get("/", **query))


@pytest.fixture
async def stranger(monkeypatch):
    monkeypatch.setenv("CUDA_TRIAGE_DESK_SECRET", SECRET)
    app, database, workers = web.Application(), Database(chat_schema.MIGRATIONS), Workers()
    desk.install(app, database, workers, ServeOptions("127.0.0.1", 1, undo_seconds=600))
    await (runner := web.AppRunner(app)).setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    address = f"http://127.0.0.1:{runner.addresses[0][1]}"
    async with aiohttp.ClientSession(address, cookie_jar=aiohttp.CookieJar(unsafe=True)) as session:
        yield Client(session, app)
    await runner.cleanup()
    await workers.close()
    database.close()


@pytest.fixture
async def client(stranger):
    await stranger.sign_in()
    return stranger


@pytest.fixture
def add(tmp_path):
    return lambda *items: run("import", write_json(tmp_path / "export.json", items))


def add_chat(db, title, text, **fields):
    row = dict.fromkeys(("server", "channel", "thread", "asker", "url"), "") | {"platform": "discord", "title": title}
    row |= {"direct": 0, "shadow": 1, "state": "open", "action": "answer", "cause": "missing-library"}
    row |= {"confidence": 0.9, "reply": "A shadow reply", "created_at": 4e9, "updated_at": 4e9}
    number = db["chat_conversations"].insert(row | fields).last_rowid
    message = {"conversation": number, "id": "1", "thread": "", "turn": "1", "text": text, "note": "", "created_at": 1}
    db["chat_messages"].insert(message | {"from_picture": 0, "addressed": 0})


def routes(app, method):
    paths = {route.resource.canonical for route in app.router.routes() if route.method == method}
    return [re.sub(r"\{\w+\}", "1", path) for path in paths - {"/sign-in", "/static"}]


async def test_every_route_needs_a_sign_in(stranger):
    assert len(routes(stranger.app, "GET")) > 8
    for path in routes(stranger.app, "GET"):
        assert "Sign in to the desk" in await stranger.get(path)
    for path in routes(stranger.app, "POST"):
        assert "not signed in" in await stranger.post(path, 403)
    for wrong in ("", "é", SECRET[:-1]):
        assert "not the desk's secret" in await stranger.post("/sign-in", 403, secret=wrong)


async def test_every_form_needs_its_token_and_this_site(client):
    for path in routes(client.app, "POST"):
        await client.post(path, 403, csrf="")
    headers = {"Sec-Fetch-Site": "same-site"}
    async with client.session.post("/sign-out", data={"csrf": client.csrf}, headers=headers) as response:
        assert response.status == 403


async def test_a_session_ends_with_signing_out_or_a_new_secret(client):
    cookies = {cookie.key: cookie.value for cookie in client.session.cookie_jar}
    await client.post("/sign-out")
    client.session.cookie_jar.update_cookies(cookies)
    assert "Sign in to the desk" in await client.get("/")
    await client.sign_in()
    client.app[DESK].secret += "!"
    assert "Sign in to the desk" in await client.get("/")


def test_the_first_start_makes_a_private_secret_and_prints_the_link(own_home, monkeypatch):
    own_home.mkdir()
    options, (secret, is_new) = ServeOptions("127.0.0.1", 8377), desk.security.load_secret()
    assert f"http://127.0.0.1:8377/sign-in?secret={secret}" in desk.security.greeting(options, secret, is_new)
    assert (own_home / "desk-secret").stat().st_mode & 0o077 == 0
    assert desk.security.load_secret() == (secret, False)
    assert secret not in desk.security.greeting(options, secret, False)
    monkeypatch.setenv("CUDA_TRIAGE_DESK_SECRET", "short")
    with pytest.raises(UnusableInput, match="at least 20"):
        desk.security.load_secret()


async def test_posts_stay_text_and_keys_stay_out(discourse, client, add):
    text = f"{MARKUP} {NO_IMAGE} {MARKUP}"
    add(topic(1, text, post(text, MARKUP), title=MARKUP), {"text": text, "url": "javascript:alert(1)"})
    await client.post("/threads/1", action="save", draft=f"{MARKUP} [a](javascript:alert(1)) ![b](http://127.0.0.1/b)")
    for path in ("/", "/threads/1", "/threads/2", "/insights", "/sources", "/knowledge/arch-mismatch"):
        async with client.session.get(path) as response:
            page = (await response.text()).partition("<main")[2]
            assert response.status == 200
            assert "default-src 'none'" in response.headers["Content-Security-Policy"]
        assert not re.search(r'<script|<img|href="javascript', page) and fakes.KEY not in page


async def test_the_queue_hides_what_is_done_and_filters(client, add, db):
    staff, accepted = post("Yes", "mod", staff=True), post("Yes", "other", accepted_answer=True)
    done = topic(3, NO_IMAGE, staff), topic(4, NO_IMAGE, accepted), topic(5, NO_IMAGE, closed=True)
    add(topic(1, NO_IMAGE), issue(2, MISSING), *done, topic(6, NO_IMAGE, hours_ago=9000))
    (
        add_chat(db, "Shadow", MISSING),
        add_chat(db, "Private", MISSING, direct=1),
        add_chat(db, "Posted", MISSING, shadow=0),
    )
    assert await client.listed() == ["Shadow", "Issue 2", "Topic 1"]
    assert len(await client.listed(state="all")) == 8
    for state, title in {
        "answered": "Topic 3",
        "solved": "Topic 4",
        "closed": "Topic 5",
        "stale": "Topic 6",
        "sent": "Posted",
    }.items():
        assert await client.listed(state=state) == [title]
    assert await client.listed(source="org/app") == ["Issue 2"]
    assert await client.listed(cause="arch-mismatch") == ["Topic 1"]


async def test_search_takes_words_as_typed(client, add, db):
    add(
        topic(1, MISSING),
        topic(2, MISSING.replace(".12", ".11") + " 12 k<<<1>>>"),
        topic(3, "device-side assert NOT good"),
    )
    add_chat(db, "Shadow", MISSING)
    wanted = {
        "libcudart.so.12": ["Shadow", "Topic 1"],
        "LIBCUDA* .11": ["Topic 2"],
        "<<<": ["Topic 2"],
        "device-side NOT": ["Topic 3"],
        '"assert device"': [],
        "text: ( ' \" zebra": [],
    }
    assert {search: await client.listed(q=search) for search in wanted} == wanted


@pytest.mark.parametrize("order", ["cause", "latest"])
async def test_the_pages_hold_each_thread_once(client, add, order):
    add(*(topic(n, (NO_IMAGE, MISSING, CHATTER)[n % 3]) for n in range(110)))
    pages = [await client.listed(page=number, order=order) for number in (1, 2, 3)]
    assert list(map(len, pages)) == [50, 50, 10]
    assert len({title for page in pages for title in page}) == 110
    assert await client.listed(page=99, order=order) == pages[2]


async def test_sending_a_selection_queues_only_what_was_seen_and_can_be_sent(discourse, client, add, db):
    add(topic(1, NO_IMAGE), topic(2, MISSING), topic(3, CHATTER), {"text": OLD_DRIVER})
    selected = re.findall(r'name="selected" value="([^"]+)"', await client.get("/"))
    threads.edit(db, 2, "Changed in another tab")
    form = [("csrf", client.csrf), ("action", "send"), *(("selected", value) for value in selected)]
    async with client.session.post("/queue", data=form) as response:
        page = await response.text()
    assert "3 of 4 not sent" in page and "1 reply waiting" in page
    assert [threads.get(db, n).state for n in (1, 2, 3, 4)] == ["queued", "open", "open", "open"]
    assert "Took back 1 reply" in await client.post("/outbox/undo")


async def test_a_whispered_thread_can_be_reopened_and_an_answered_one_cannot(client, add, db):
    add(topic(1, NO_IMAGE), topic(2, NO_IMAGE))
    for number, whisper in ((1, True), (2, False)):
        with transaction(db):  # so that the desk's own outbox never sees it waiting
            sends.queue(db, number, threads.get(db, number).version, whisper, 0)
            sends.finish(db, sends.next_due(db, []), "9")
        assert ("Reopen" in await client.get(f"/threads/{number}")) == whisper
        await client.post(f"/threads/{number}", action="reopen")
    assert await client.listed() == ["Topic 1"]


async def test_a_thread_shows_its_evidence_reasons_and_kin(client, add):
    solved = topic(2, NO_IMAGE, post("Install the newer wheel", "other", accepted_answer=True))
    add(topic(1, NO_IMAGE), solved, topic(3, MISSING, post("Unrelated fix", "other", accepted_answer=True)))
    page = await client.get("/threads/1")
    assert "<mark>RuntimeError: CUDA error: no kernel image" in page and "What weighed most" in page
    assert "Install the newer wheel" in page and "Unrelated fix" not in page
    await client.post("/threads/1", action="dismiss")
    assert await client.listed() == []
    await client.post("/threads/1", action="reopen")
    assert await client.listed() == ["Topic 1"]
    await client.post("/threads/1", 400, action="correct", cause="no-such-cause")
    await client.post("/threads/99", 404, action="dismiss")


async def test_a_chat_draft_can_be_corrected_but_is_not_copied_or_exported(client, db):
    add_chat(db, "Shadow", MISSING), add_chat(db, "Private", MISSING, direct=1)
    assert "A shadow reply" in await client.get("/chats/1")
    page = await client.post("/chats/1", action="correct", cause="out-of-memory")
    assert "A shadow reply" not in page and await client.listed(cause="out-of-memory") == ["Shadow"]
    assert "0 solved, 1 wrong" in await client.get("/insights")
    assert await client.get("/corrections.jsonl") == ""
    await client.post("/chats/2", 404, action="dismiss")
    async with client.session.get("/chats/2") as response:
        assert response.status == 404
    db.execute("DELETE FROM chat_conversations")
    assert db["desk_chat_decisions"].count == 0


async def test_a_phrase_is_previewed_saved_and_reaches_the_stored_drafts(client, add, db):
    add(topic(1, "Kernel pack not found on my RTX 4090"), topic(2, CHATTER, post("kernel pack not found", "other")))
    fields = {"title": "Missing pack", "phrase": "kernel pack not found", "answer": "Reinstall, {{ gpu }} owner."}
    page = await client.post("/knowledge/new", action="preview", **fields)
    assert "applies to 1 stored thread" in page and "Reinstall, RTX 4090 owner." in page
    page = await client.post("/knowledge/new", 400, action="save", **fields | {"answer": "{{ gpu.x }}"})
    assert "{{ gpu.x }}</textarea>" in page and community.load().phrases == ()
    await client.post("/knowledge/new", action="save", **fields)
    async with asyncio.timeout(60):
        while threads.get(db, 1).draft != "Reinstall, RTX 4090 owner.":
            await asyncio.sleep(0.1)
        await client.post("/knowledge/own:missing-pack", action="remove")
        while threads.get(db, 1).outcome == "own:missing-pack":
            await asyncio.sleep(0.1)


async def test_insights_group_the_failures_without_an_answer(client, add, db):
    assert "No thread began" in await client.get("/insights")
    odd = "CUDA error: the widget {} failed to settle in /opt/{}/run.py"
    add(topic(1, odd.format(3, "a")), topic(2, odd.format(41, "b")), topic(3, NO_IMAGE, hours_ago=24 * 4000))
    for days in ("30", "90", "365", "all"):
        page = await client.get("/insights", days=days)
        assert re.search(r"CUDA error: the widget … failed to settle in</a>\s*<small>2 threads", page)
        assert f"<dt>Threads</dt><dd>{3 if days == 'all' else 2}</dd>" in page
    add_chat(db, "Live", odd.format(7, "c"), action="ask", cause=None)
    page = await client.get("/insights")
    assert "<dt>Threads</dt><dd>4</dd>" in page and "<small>2 threads" in page and "not in live chat" in page


async def test_uploads_are_limited_and_bad_rows_named(client):
    assert "over the limit of 1 MB" in await client.post("/knowledge/new", 413, answer="x" * 1_100_000)
    form = aiohttp.FormData({"csrf": client.csrf})
    form.add_field("files", b"id,text\n1,hello\n2,\n", filename="../rows.csv")
    async with client.session.post("/sources", data=form) as response:
        page = await response.text()
    assert "1 added" in page and "Line 3 of" in page
    source = html.unescape(re.search(r'name="source" value="([^"]*)"', page)[1])
    assert "Deleted 1 thread" in await client.post("/sources/forget", source=source)
