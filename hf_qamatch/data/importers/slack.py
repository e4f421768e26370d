"""Slack: a workspace's export, with a folder for each channel and a file for each day."""

import html
import re
from collections.abc import Iterable, Iterator
from functools import partial

from pydantic import Field

from ..sources import File
from .files import ExportFile, Record
from .posts import BOT, DELETED, NOTICE, PRIVATE, Post, attached
from .records import Shape

NAME = "a Slack export"
WRITTEN = (None, "file_share", "thread_broadcast", "me_message")  # the subtypes that people write
DIRECT = re.compile(r"D[A-Z0-9]{8,}|mpdm-.*")  # the folders of direct messages
MARKUP = re.compile(r"<([^<>|]+)(?:\|([^<>]*))?>")


class Named(Shape):
    """A channel, a user or a file."""

    id: str | None = None
    name: str | None = None
    is_private: bool | None = None


class Message(Shape):
    ts: str = Field(pattern=r"^\d{1,12}(\.\d+)?$")
    thread_ts: str | None = None
    subtype: str | None = None
    text: str | None = None
    user: str | None = None
    user_profile: Named | None = None
    bot_id: str | None = None
    reply_count: int | None = None
    files: list[Named] | None = None


class Workspace:
    """What the lists beside the channels' folders say."""

    def __init__(self, folder: File, file: ExportFile) -> None:
        def listed(name: str) -> list[Named]:
            other = file.beside(folder / name)
            return [Named.of(r, other) for r in other.records()] if other.file.is_file() else []

        groups, channels = listed("groups.json"), listed("channels.json")
        self.ids = {channel.name: channel.id for channel in groups + channels}
        self.public = {channel.name for channel in channels if not channel.is_private}
        self.has_private = len(self.public) < len(self.ids)
        self.names = {user.id: user.name for user in listed("users.json")}

    def name(self, message: Message) -> str | None:
        """Each user keeps the first name that is found, so that they stay one person."""
        own = message.user_profile and message.user_profile.name
        return message.user and (self.names.setdefault(message.user, own) or message.user)


def recognises(first: Record) -> bool:
    return first.get("type") == "message" and "ts" in first


def posts(files: Iterable[ExportFile]) -> Iterator[Post]:
    workspaces: dict[str, Workspace] = {}
    for file in files:
        channel, folder = file.path.parent.name, file.folder.parent
        if str(folder) not in workspaces:
            workspaces[str(folder)] = Workspace(folder, file)
        workspace = workspaces[str(folder)]
        # A private channel is read only if it alone is asked for.
        is_private = workspace.has_private and channel not in workspace.public
        is_private = (is_private and len(file.path.parts) > 2) or bool(DIRECT.fullmatch(channel))
        channel_id = workspace.ids.get(channel)
        archive = channel_id and f"{file.given_site or 'https://slack.com'}/archives/{channel_id}"
        for record in file.records():
            message = Message.of(record, file)
            text = html.unescape(MARKUP.sub(partial(_shown, workspace), message.text or ""))
            is_reply = message.thread_ts not in (None, "", message.ts)
            key = f"{channel}/{message.ts}"
            yield Post(
                key,
                text or attached(each.name for each in message.files or ()),
                (f"{channel}/{message.thread_ts}",) if is_reply else (),
                workspace.name(message),
                float(message.ts),
                PRIVATE if is_private else _left_out(message),
                url=archive and f"{archive}/p{message.ts.replace('.', '')}",
                replies=message.reply_count,
            )


def _left_out(message: Message) -> str | None:
    if message.subtype == "tombstone":
        return DELETED
    if message.subtype not in (*WRITTEN, "bot_message"):
        return NOTICE
    is_bot = message.bot_id or message.subtype == "bot_message" or message.user == "USLACKBOT"
    return BOT if is_bot else None


def _shown(workspace: Workspace, markup: re.Match[str]) -> str:
    """A mention or a link, as Markdown has it."""
    target, label = markup.groups()
    match target[0]:
        case "@":
            return f"@{workspace.names.get(target[1:]) or label or 'user'}"
        case "#":
            return f"#{label or 'channel'}"
        case "!":
            return label or f"@{target[1:]}"
    return f"[{label}]({target})" if label and label != target else target
