"""corpora."""

from ..data.corpora.builder import CORPORA
from .printing import print_table


def corpora() -> None:
    print_table([(name, corpus.HOME, corpus.TERMS) for name, corpus in CORPORA.items()])
