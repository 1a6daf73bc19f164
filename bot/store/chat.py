"""Chat conversations as they are stored.

They are erased on request and when they expire, so copy no text from here into another table or an index, and never
train on it. The columns of `chat_conversations` are the fields of `ChatConversation`, for a query of your own.
"""

from dataclasses import dataclass
from typing import Any, Literal

from sqlite_utils import Database

from classifiers.model import Action

# helped: a person has taken over. needs-human: the asker refused the answers, and the moderators were called.
State = Literal["open", "solved", "helped", "needs-human", "dismissed"]
Verdict = Literal["solved", "wrong"]


def _with_flags(row: dict[str, Any], *flags: str) -> dict[str, Any]:
    return row | {flag: bool(row[flag]) for flag in flags}


@dataclass
class ChatConversation:
    platform: str  # discord or slack
    server: str
    channel: str
    thread: str  # that of the first message; empty if it was posted in the channel itself
    asker: str
    url: str  # of the question; may be empty
    direct: bool  # a direct message: private, so not for moderators' eyes
    shadow: bool  # the reply is a draft that the asker never saw
    state: State = "open"
    title: str = ""  # the question's first line
    action: Action = "silent"  # this and the next three describe the latest reply
    cause: str | None = None
    confidence: float = 0.0
    reply: str = ""  # Markdown
    created_at: float = 0.0  # seconds since 1970
    updated_at: float = 0.0
    id: int = 0  # 0 until it is stored

    @classmethod
    def from_row(cls, row: dict[str, Any]) -> "ChatConversation":
        return cls(**_with_flags(row, "direct", "shadow"))


@dataclass(frozen=True)
class ChatMessage:
    id: str
    thread: str
    turn: str  # the id of the first in a run of quick messages
    text: str  # masked, with the text of its attachments
    from_picture: int = 0  # how many of its first characters were read from pictures
    addressed: bool = False
    note: str = ""  # what the reply says about attachments that were not read
    created_at: float = 0.0


def conversation(db: Database, conversation_id: int) -> ChatConversation | None:
    rows = list(db.query("SELECT * FROM chat_conversations WHERE id = ?", [conversation_id]))
    return ChatConversation.from_row(rows[0]) if rows else None


def messages(db: Database, conversation_id: int) -> list[ChatMessage]:
    """The asker's messages in order. Nobody else's are stored."""
    rows = db.query(
        "SELECT id, thread, turn, text, from_picture, addressed, note, created_at FROM chat_messages"
        " WHERE conversation = ? ORDER BY rowid",
        [conversation_id],
    )
    return [ChatMessage(**_with_flags(row, "addressed")) for row in rows]


def rejected(db: Database, conversation_id: int) -> frozenset[str]:
    """The causes whose answers were marked wrong."""
    sql = "SELECT cause FROM chat_feedback WHERE conversation = ? AND verdict = 'wrong'"
    return frozenset(cause for (cause,) in db.execute(sql, [conversation_id]))
