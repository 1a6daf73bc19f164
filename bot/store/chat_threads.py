"""Finding the conversation that a message belongs to, and writing it back."""

import time
from dataclasses import asdict, dataclass, field

from sqlite_utils import Database

from bot.chat.messages import Content, Message, Place, Post
from bot.store import chat, chat_posts
from bot.store.chat import ChatConversation, ChatMessage, Verdict

# Outside a thread, only time ties a message to what its author asked before.
FOLLOW_UP_SECONDS = 15 * 60
DIRECT_FOLLOW_UP_SECONDS = 6 * 3600
_TITLE_LENGTH = 120


@dataclass
class Record:
    """A conversation with all that belongs to it."""

    conversation: ChatConversation
    messages: list[ChatMessage] = field(default_factory=list)
    posts: list[Post] = field(default_factory=list)
    rejected: frozenset[str] = frozenset()

    def message(self, message_id: str) -> ChatMessage | None:
        return next((said for said in self.messages if said.id == message_id), None)


@dataclass
class Change:
    """What to write beside a record's conversation and messages."""

    replies: dict[str, Content | None] = field(default_factory=dict)  # by slot; None deletes
    places: dict[str, tuple[Place, str]] = field(default_factory=dict)  # for a new slot: where, and in reply to what
    feedback: tuple[str, Verdict] | None = None


def load(db: Database, conversation_id: int) -> Record | None:
    if (conversation := chat.conversation(db, conversation_id)) is None:
        return None
    messages, posts = chat.messages(db, conversation_id), chat_posts.of_conversation(db, conversation_id)
    return Record(conversation, messages, posts, chat.rejected(db, conversation_id))


def _in_channel(db: Database, place: Place, ids: str, values: dict[str, object]) -> list[ChatConversation]:
    rows = db.query(
        f"SELECT * FROM chat_conversations WHERE id IN ({ids}) AND channel = :channel AND platform = :platform"
        " ORDER BY id DESC",
        values | {"channel": place.channel, "platform": place.platform},
    )
    return [ChatConversation.from_row(row) for row in rows]


def holding(db: Database, place: Place, message_id: str) -> list[ChatConversation]:
    return _in_channel(db, place, "SELECT conversation FROM chat_messages WHERE id = :id", {"id": message_id})


def in_thread(db: Database, place: Place) -> list[ChatConversation]:
    return _in_channel(db, place, "SELECT id FROM chat_conversations WHERE thread = :id", {"id": place.thread})


def linked(db: Database, message: Message) -> list[ChatConversation]:
    """The conversations that hold this message, the one it replies to, or its thread. The newest first."""
    ids = (
        "SELECT id FROM chat_conversations WHERE thread = :thread"
        " UNION SELECT conversation FROM chat_messages WHERE id IN (:id, :thread, :reply_to)"
        " UNION SELECT conversation FROM chat_posts WHERE message_id IN (:thread, :reply_to)"
    )
    values: dict[str, object] = {"id": message.id, "thread": message.place.thread or None, "reply_to": message.reply_to}
    return _in_channel(db, message.place, ids, values)


def nearby(db: Database, message: Message) -> list[ChatConversation]:
    """Outside a thread: what the author, or someone whom they name, has lately asked in this channel."""
    if message.place.thread:
        return []
    since = message.created_at - (DIRECT_FOLLOW_UP_SECONDS if message.direct else FOLLOW_UP_SECONDS)
    ids = (
        "SELECT c.id FROM chat_conversations c JOIN chat_messages m ON m.conversation = c.id"
        " WHERE c.asker = :asker AND c.thread = '' AND m.created_at > :since"
    )
    people = dict.fromkeys([message.author, *message.mentions[:10]])
    return [
        found for asker in people for found in _in_channel(db, message.place, ids, {"asker": asker, "since": since})
    ]


def save(db: Database, record: Record, change: Change) -> None:
    """Write the record, unless it has been erased since it was loaded."""
    conversation, table = record.conversation, db.table("chat_conversations")
    lines = (line.strip() for said in record.messages for line in said.text.split("\n") if line.strip("` "))
    conversation.title, conversation.updated_at = next(lines, "")[:_TITLE_LENGTH], time.time()
    if not conversation.id:
        conversation.created_at = conversation.updated_at
        conversation.id = table.insert(asdict(conversation) | {"id": None}).last_rowid or 0
    elif chat.conversation(db, conversation.id):
        table.update(conversation.id, {name: value for name, value in asdict(conversation).items() if name != "id"})
    else:
        return
    db.execute("DELETE FROM chat_messages WHERE conversation = ?", [conversation.id])
    db.table("chat_messages").insert_all(asdict(said) | {"conversation": conversation.id} for said in record.messages)
    if change.feedback:
        db.execute("REPLACE INTO chat_feedback VALUES (?, ?, ?, ?)", [conversation.id, *change.feedback, time.time()])
    keys = {post.slot: post.key for post in record.posts}
    for slot, content in change.replies.items():
        if slot in keys:
            chat_posts.want(db, keys[slot], content)
        elif content and slot in change.places:
            chat_posts.add(db, *change.places[slot], content, conversation.id, slot)
