"""An explanation, which can show itself in a terminal, a notebook or a page."""

from .findings import Findings
from .terminal import explanation_text
from .webpage import figure, page


class Explanation(Findings):
    def to_html(self) -> str:
        """A page that needs no other file."""
        return page(self)

    def _repr_html_(self) -> str:
        return figure(self)

    def __str__(self) -> str:
        return explanation_text(self, colour=False)
