"""Scores, labels and roles in plain words."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self

from ..models.settings import Settings

Tone = Literal["good", "partial", "bad"]  # the stylesheet's classes for green, amber and grey

ROLES = {
    "answer": ("Answer", "Answers what was asked, or a main part of it."),
    "partial": ("Partly helps", "A hint, a guess or a bare link."),
    "question": ("Asks a question", "Asks for details, or asks something else."),
    "same_problem": ("Same problem", "Has the problem too, or asks for news."),
    "thanks": ("Thanks", "Thanks, agrees or confirms."),
    "follow_up": ("Follow-up", "Adds details, or says that something did not work."),
    "other": ("Other", "Chat, a notice or another subject."),
}
MEANINGS: dict[Tone, str] = {
    "good": "Answers the question.",
    "partial": "May help, but would not satisfy the asker.",
    "bad": "Does not answer the question.",
}
IN_BETWEEN = {"potential", "potentiallyuseful", "partial", "maybe"}


@dataclass(frozen=True)
class Term:
    title: str
    meaning: str
    tone: Tone


@dataclass(frozen=True)
class Legend:
    """A model's labels and roles, by its own names for them, from the best to the worst."""

    labels: dict[str, Term]
    roles: dict[str, Term]

    @classmethod
    def of(cls, settings: Settings) -> Self:
        return cls.named(settings.labels, settings.positive_label, [*settings.roles])

    @classmethod
    def named(cls, labels: Sequence[str], positive: str | None, roles: Sequence[str] = ()) -> Self:
        label_terms = {label: _label_term(label, positive) for label in labels}
        known = [role for role in ROLES if role in roles]
        return cls(
            dict(sorted(label_terms.items(), key=lambda each: [*MEANINGS].index(each[1].tone))),
            {role: _role_term(role) for role in (*known, *roles)},
        )

    def term(self, label: str, role: str | None = None) -> Term:
        """What to call a reply: by its role, if it has one. The colour is always its label's."""
        if role is None:
            return self.labels[label]
        return Term(self.roles[role].title, self.roles[role].meaning, self.labels[label].tone)


def _label_term(label: str, positive: str | None) -> Term:
    if positive is None:  # These are classes, such as sentiments, and say nothing of answering.
        return Term(label, "", "bad")
    tone: Tone = "good" if label == positive else "bad"
    if tone == "bad" and label.casefold() in IN_BETWEEN:
        tone = "partial"
    return Term(label, MEANINGS[tone], tone)


def _role_term(role: str) -> Term:
    tones: dict[str, Tone] = {"answer": "good", "partial": "partial"}
    return Term(*ROLES.get(role, (role, "")), tones.get(role, "bad"))
