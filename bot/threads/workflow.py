"""One run of the GitHub workflow: label an issue with its cause, and keep one comment up to date."""

from typing import Any
from urllib.parse import quote

from bot.community import Conversation
from bot.diagnosis import Diagnosis
from bot.threads.formats.github import to_thread
from bot.threads.forums.forum import expecting
from bot.threads.forums.github import GitHub
from bot.threads.forums.http import ForumError
from bot.threads.verdict import ON_A_FORUM, replay

LABEL_PREFIX = "cuda: "
_MARKER = "<!-- cuda-triage -->"
FOOTER = "<sub>An automatic answer from cuda-triage. It is updated when the issue is edited.</sub>"
_WITHDRAWN = "The issue has changed, and the earlier automatic answer no longer applies."


async def _label(github: GitHub, issue: dict[str, Any], wanted: str) -> list[str]:
    number = issue["number"]
    present = [label["name"] for label in issue.get("labels") or () if label["name"].startswith(LABEL_PREFIX)]
    done = []
    for name in present:
        if name != wanted:
            try:
                await github.http.request("DELETE", github.url(f"{number}/labels/{quote(name, safe='')}"))
            except ForumError as error:
                if error.status != 404:  # someone was quicker
                    raise
            done.append(f"removed the label {name!r}")
    if wanted and wanted not in present:
        await github.http.request("POST", github.url(f"{number}/labels"), {"labels": [wanted]})
        done.append(f"added the label {wanted!r}")
    return done


async def _own_logins(github: GitHub, users: list[dict[str, Any]]) -> set[str]:
    """The names under which the workflow acts, as far as it takes to tell whether these users are it."""
    logins = {"github-actions[bot]"}
    if any(user["login"] not in logins for user in users):
        try:
            logins.add((await github.http.get(github.http.url("/user"))).json()["login"])
        except ForumError as error:
            if error.status not in (401, 403, 404):
                raise
            # An app's token has no user, and it acts as NAME[bot].
            logins |= {user["login"] for user in users if user.get("type") == "Bot"}
    return logins


async def _own_comment(github: GitHub, comments: list[dict[str, Any]]) -> dict[str, Any] | None:
    """Anyone can paste the marker, so the author must match too."""
    marked = [comment for comment in comments if (comment.get("body") or "").rstrip().endswith(_MARKER)]
    own = await _own_logins(github, [comment["user"] for comment in marked])
    return next((comment for comment in marked if comment["user"]["login"] in own), None)


async def _changed_by_hand(github: GitHub, number: int) -> dict[str, bool]:
    """Each cause label that someone else was the last to touch, and whether they set it or took it off."""
    events = [event for event in await github.events(number) if event["event"] in ("labeled", "unlabeled")]
    last = {event["label"]["name"]: event for event in events if event["label"]["name"].startswith(LABEL_PREFIX)}
    actors = {name: event.get("actor") or {"login": ""} for name, event in last.items()}  # none for a deleted account
    own = await _own_logins(github, list(actors.values()))
    return {name: event["event"] == "labeled" for name, event in last.items() if actors[name]["login"] not in own}


async def _comment(github: GitHub, number: int, own: dict[str, Any] | None, diagnosis: Diagnosis) -> list[str]:
    body = f"{diagnosis.reply or _WITHDRAWN}\n\n{FOOTER}\n{_MARKER}"
    if own and own["body"].replace("\r\n", "\n").strip() != body:
        await github.http.request("PATCH", github.url(f"comments/{own['id']}"), {"body": body})
        return ["updated its comment"]
    if own is None and diagnosis.reply and not diagnosis.solved:
        await github.reply(number, body)
        return ["commented"]
    return []


async def handle(github: GitHub, issue: dict[str, Any], comment: bool) -> str:
    """Acts on an event's issue, and says what it did."""
    with expecting("an issue", github.site):
        number = int(issue["number"])
        if "pull_request" in issue or issue.get("state") == "closed" or issue.get("locked"):
            return f"#{number} is closed, locked or a pull request: nothing to do."
        comments = await github.comments(number)
        own = await _own_comment(github, comments)
        thread = to_thread({"body": None} | issue | {"comments": [c for c in comments if c is not own]})
        diagnosis = replay(thread, Conversation(ON_A_FORUM))
        label = LABEL_PREFIX + diagnosis.cause if diagnosis.cause else ""
        by_hand = await _changed_by_hand(github, number)
        labelled_by_hand = any(by_hand.values())
        overruled = not by_hand[label] if label in by_hand else labelled_by_hand  # taken off, or another chosen
        if labelled_by_hand:
            done = ["left the labels as a maintainer set them"]
        else:
            done = await _label(github, issue, "" if overruled else label)
        if comment and (own or not (thread.staff_answered or overruled)):
            done += await _comment(github, number, own, diagnosis)
    return f"#{number}: {diagnosis.cause or 'no known cause'}; {', '.join(done) or 'nothing to change'}."
