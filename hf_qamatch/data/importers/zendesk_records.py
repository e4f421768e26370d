"""What is read of Zendesk's JSON."""

from pydantic import AliasChoices, AliasPath, Field

from .records import Shape, Time


def _either(key: str, *path: str) -> AliasChoices:
    """The API gives a user's id, and the full export the whole user."""
    return AliasChoices(key, AliasPath(*path))


class Comment(Shape):
    """Or any other event of an audit."""

    id: str | None = None
    type: str = Field(default="Comment", validation_alias=AliasChoices("event_type", "type"))
    ticket_id: str | None = None
    comment_id: str | None = None  # the comment that an event made private
    body: str | None = None
    public: bool | None = None
    author_id: str | None = None
    created_at: Time = None
    channel: str | None = Field(default=None, validation_alias=AliasPath("via", "channel"))
    cause: str | None = Field(default=None, validation_alias=AliasPath("via", "source", "rel"))


class Audit(Shape):
    ticket_id: str
    created_at: Time = None
    events: list[Comment] = Field(
        default=[], validation_alias=AliasChoices("events", "child_events")
    )


class Ticket(Shape):
    id: str
    url: str = Field(pattern=r"^https?://[^/]+/")
    subject: str | None = None
    description: str | None = None
    status: str | None = None
    created_at: Time = None
    is_public: bool | None = None
    requester: str | None = Field(
        default=None, validation_alias=_either("requester_id", "requester", "id")
    )
    submitter: str | None = Field(
        default=None, validation_alias=_either("submitter_id", "submitter", "id")
    )
    comment_count: int | None = None
    comments: list[Comment] | None = None


class Page(Shape):
    """One response of the API."""

    tickets: list[Ticket] = Field(default=[], validation_alias=AliasChoices("tickets", "results"))
    ticket: Ticket | None = None
    comments: tuple[Comment, ...] = ()
    audits: list[Audit] = Field(
        default=[], validation_alias=AliasChoices("audits", "ticket_events")
    )
    audit: Audit | None = None
    following: str | None = Field(
        default=None, validation_alias=_either("next_page", "links", "next")
    )
    earlier: str | None = Field(
        default=None, validation_alias=_either("previous_page", "links", "prev")
    )
    has_more: bool = Field(default=True, validation_alias=AliasPath("meta", "has_more"))
