"""Reading and answering a GitHub repository's issues."""

from collections.abc import AsyncIterator
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from yarl import URL

from bot.threads.formats.github import to_thread
from bot.threads.forums.forum import Forum, Listed, Posted, expecting
from bot.threads.forums.http import Http, Uncertain
from bot.threads.thread import Thread, timestamp

_INTERVAL = 0.1  # GitHub's headers say when the hour's requests are used up


class GitHub(Forum):
    kind = "github"
    pace = 7.5  # 500 comments an hour

    def __init__(self, api: URL, repository: str, token: str, patient: bool) -> None:
        self.site = repository.lower()
        headers = {"Accept": "application/vnd.github+json"} | ({"Authorization": f"Bearer {token}"} if token else {})
        self.http = Http(api, headers, token, _INTERVAL, patient)
        self._issues = f"/repos/{repository}/issues"

    def url(self, path: str) -> URL:
        return self.http.url(f"{self._issues}/{path}")

    async def _pages(self, url: URL | None) -> AsyncIterator[dict[str, Any]]:
        while url:
            response = await self.http.get(url)
            with expecting("a list", self.site):
                items = [{**item} for item in response.json()]
            for item in items:
                yield item
            url = response.next if items and response.next != url else None

    async def listing(self, since: float) -> AsyncIterator[Listed]:
        query = {"state": "all", "per_page": "100", "sort": "updated", "direction": "desc"}
        if since:
            query["since"] = datetime.fromtimestamp(since, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        async for issue in self._pages(self.http.url(self._issues, query)):
            if "pull_request" not in issue:
                with expecting("an issue", self.site):
                    revision = [issue.get(name) for name in ("updated_at", "comments", "state")]
                    listed = Listed(int(issue["number"]), timestamp(issue.get("updated_at")), str(revision), issue)
                yield listed

    async def comments(self, number: int) -> list[dict[str, Any]]:
        return [comment async for comment in self._pages(self.url(f"{number}/comments").with_query(per_page=100))]

    async def events(self, number: int) -> list[dict[str, Any]]:
        """Who labelled, closed or renamed an issue, the oldest first."""
        return [event async for event in self._pages(self.url(f"{number}/events").with_query(per_page=100))]

    async def fetch(self, number: int, listed: Listed | None = None) -> Thread:
        issue = listed.given if listed else (await self.http.get(self.url(str(number)))).json()
        comments = [] if listed and issue.get("comments") == 0 else await self.comments(number)
        with expecting("an issue", self.site):
            thread = to_thread({"body": None} | issue | {"comments": comments})
            return replace(thread, id=number, site=self.site, closed=thread.closed or bool(issue.get("locked")))

    async def reply(self, number: int, text: str, whisper: bool = False) -> Posted:
        comment = (await self.http.request("POST", self.url(f"{number}/comments"), {"body": text})).json()
        if not (isinstance(comment, dict) and "id" in comment):
            raise Uncertain("GitHub did not confirm the comment.")
        return Posted(str(comment["id"]))
