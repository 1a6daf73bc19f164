"""Discourse and GitHub on loopback, on a thread of their own so that any kind of test can use them."""

import asyncio
import threading

from aiohttp import web

from tests.bot.threads.samples import comment, post

KEY = "key-that-must-stay-secret"


class Fake:
    def __init__(self):
        self.requests = []  # (method, path with query, headers)
        self.faults = []  # (method, part of the path, status, headers, whether it takes effect first), each used once
        self.posted = []

    def fail(self, method, part, status, headers=None, after_effect=False):
        self.faults.append((method, part, status, headers, after_effect))

    def paths(self, method="GET"):
        return [path for made, path, _ in self.requests if made == method]

    @web.middleware
    async def _record(self, request, handler):
        self.requests.append((request.method, request.path_qs, dict(request.headers)))
        for fault in self.faults:
            method, part, status, headers, after_effect = fault
            if method == request.method and part in request.path_qs:
                self.faults.remove(fault)
                if after_effect:
                    await handler(request)
                return web.json_response({"errors": [f"Refused {KEY}"]}, status=status, headers=headers)
        try:
            return await handler(request)
        except KeyError:
            raise web.HTTPNotFound from None

    def __enter__(self):
        app = web.Application(middlewares=[self._record])
        app.add_routes(self.routes())
        self._loop, self._runner = asyncio.new_event_loop(), web.AppRunner(app, shutdown_timeout=0.1)
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self._wait(self._runner.setup())
        self._wait(web.TCPSite(self._runner, "127.0.0.1", 0).start())
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    def _wait(self, coroutine):
        asyncio.run_coroutine_threadsafe(coroutine, self._loop).result()

    def __exit__(self, *_):
        self._wait(self._runner.cleanup())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()


class Discourse(Fake):
    def __init__(self):
        super().__init__()
        self.topics, self.uploads, self.knows_whispers = {}, {}, True

    def add(self, *topics):
        self.topics |= {topic["id"]: topic for topic in topics}

    def append(self, number, new):
        stream = self.topics[number]["post_stream"]
        place = len(stream["posts"]) + 1
        stream["posts"].append(new := new | {"id": number * 1000 + place, "post_number": place})
        stream["stream"].append(new["id"])
        return new

    def routes(self):
        return [
            web.get("/latest.json", self._latest),
            web.get("/c/cuda/12/l/latest.json", self._latest),
            web.get("/t/{id}.json", self._topic),
            web.get("/t/{id}/posts.json", self._posts),
            web.get("/uploads/short-url/{name}", self._upload),
            web.post("/posts.json", self._create),
        ]

    async def _latest(self, request):
        listed = [
            {key: value for key, value in topic.items() if key != "post_stream"}
            | {"posts_count": len(posts := topic["post_stream"]["posts"]), "bumped_at": posts[-1]["created_at"]}
            for topic in self.topics.values()
        ]
        listed.sort(key=lambda topic: topic["bumped_at"], reverse=True)
        start = 2 * int(request.query.get("page", 0))
        more = {"more_topics_url": "/latest?page=next"} if listed[start + 2 :] else {}
        return web.json_response({"topic_list": {"topics": listed[start : start + 2]} | more})

    async def _topic(self, request):
        topic = self.topics[int(request.match_info["id"])]
        return web.json_response(
            topic | {"post_stream": topic["post_stream"] | {"posts": topic["post_stream"]["posts"][:20]}}
        )

    async def _posts(self, request):
        wanted = list(map(int, request.query.getall("post_ids[]")))[:20]
        posts = self.topics[int(request.match_info["id"])]["post_stream"]["posts"]
        return web.json_response({"post_stream": {"posts": [each for each in posts if each["id"] in wanted]}})

    async def _upload(self, request):
        return web.Response(text=self.uploads[request.match_info["name"]])

    async def _create(self, request):
        if request.headers.get("Api-Key") != KEY:
            raise web.HTTPForbidden
        self.posted.append(body := await request.json())
        whisper = self.knows_whispers and body.get("whisper") == "true"
        new = post(body["raw"], request.headers["Api-Username"], 0, staff=True, post_type=4 if whisper else 1)
        return web.json_response(self.append(body["topic_id"], new))


class GitHub(Fake):
    def __init__(self):
        super().__init__()
        self.issues, self.comments, self.events = {}, {}, {}
        self.user = {"login": "github-actions[bot]", "type": "Bot"}  # whose token it is

    def add(self, *issues):
        self.issues |= {issue["number"]: issue for issue in issues}

    def append(self, number, new):
        self.comments.setdefault(number, []).append(new := new | {"id": sum(map(len, self.comments.values())) + 1})
        self.issues[number]["comments"] += 1
        return new

    def mark(self, number, event, name, actor):
        labels = self.issues[number]["labels"]
        (labels.append if event == "labeled" else labels.remove)({"name": name})
        self.events.setdefault(number, []).append({"event": event, "label": {"name": name}, "actor": actor})

    def routes(self):
        issues = "/repos/org/app/issues"
        return [
            web.get(issues, self._list),
            web.get(issues + "/{id}", self._issue),
            web.get(issues + "/{id}/comments", self._comments),
            web.get(issues + "/{id}/events", self._events),
            web.get("/user", self._user),
            web.post(issues + "/{id}/comments", self._create),
            web.patch(issues + "/comments/{id}", self._update),
            web.post(issues + "/{id}/labels", self._label),
            web.delete(issues + "/{id}/labels/{name}", self._unlabel),
        ]

    def _page(self, request, items):
        start = int(request.query.get("after", 0))
        link = {"Link": f'<{request.url.update_query(after=start + 2)}>; rel="next"'} if items[start + 2 :] else {}
        return web.json_response(items[start : start + 2], headers=link)

    async def _list(self, request):
        wanted = [each for each in self.issues.values() if request.query.get("state", "open") in ("all", each["state"])]
        return self._page(request, sorted(wanted, key=lambda issue: issue["updated_at"], reverse=True))

    async def _issue(self, request):
        return web.json_response(self.issues[int(request.match_info["id"])])

    async def _comments(self, request):
        return self._page(request, self.comments.get(int(request.match_info["id"]), []))

    async def _create(self, request):
        if request.headers.get("Authorization") != f"Bearer {KEY}":
            raise web.HTTPUnauthorized
        self.posted.append(body := await request.json())
        new = comment(body["body"], user=self.user)
        return web.json_response(self.append(int(request.match_info["id"]), new), status=201)

    async def _update(self, request):
        by_id = {each["id"]: each for comments in self.comments.values() for each in comments}
        by_id[int(request.match_info["id"])].update(await request.json())
        return web.json_response({})

    async def _events(self, request):
        return self._page(request, [{"event": "renamed"}, *self.events.get(int(request.match_info["id"]), [])])

    async def _user(self, request):
        return web.json_response(self.user, status=403 if self.user["type"] == "Bot" else 200)

    async def _label(self, request):
        for name in (await request.json())["labels"]:
            self.mark(int(request.match_info["id"]), "labeled", name, self.user)
        return web.json_response([])

    async def _unlabel(self, request):
        self.mark(int(request.match_info["id"]), "unlabeled", request.match_info["name"], self.user)
        return web.json_response([])
