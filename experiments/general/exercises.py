"""A third, short course: the model-written threads, mixed with a part of the second."""

from collections.abc import Iterator
from pathlib import Path
from random import Random

from .community import ROLES, Thread
from .drills import drills
from .lessons import DOUBT, OTHER, Lesson, labelled_splits, nearly, taught, words_of
from .variations import Varier
from .written import written_chatter

REPEATED = 0.5  # of the second course
# Their passages answer or not by their topic alone.
PASSAGES = ("hetpqa", "dstc9_faq", "clapnq_sentences", "covidqa", "medquad")
PASSAGE_COPIES = 2
SHORT_QUESTIONS = ("faq", "desk")
CROSSED = 4  # other questions for each written answer
SELF_CONTAINED = 7  # words. A shorter answer, such as "Yes, it does", fits many questions.


def exercises(folder: Path, threads: list[Thread], written: list[Thread]) -> Iterator[Lesson]:
    train, _ = labelled_splits(threads)
    random = Random(3)
    yield from (lesson for lesson in drills(folder, threads) if random.random() < REPEATED)
    passages = {thread.id: thread for thread in threads if thread.source in PASSAGES}
    for _, lesson in taught(folder, passages):
        yield from PASSAGE_COPIES * [lesson]
    yield from _written_lessons(written, Varier(words_of(train), written_chatter(), random))


def _written_lessons(threads: list[Thread], varier: Varier) -> Iterator[Lesson]:
    """Each reply once. An answer is also buried in small talk, and put under other questions."""
    short = [thread for thread in threads if thread.source in SHORT_QUESTIONS]
    for thread in threads:
        for reply in thread.replies:
            chances = nearly(list(ROLES).index(str(reply.role)), DOUBT)
            yield thread.question, varier.varied(reply.text), chances
            if reply.role != "answer":
                continue
            for _ in range(2):
                yield thread.question, varier.buried(reply.text), chances
            yield thread.question, varier.buried(""), nearly(OTHER, DOUBT / 2)
            if len(reply.text.split()) < SELF_CONTAINED:
                continue
            for other in varier.random.sample(short, CROSSED):
                if other is not thread:
                    yield other.question, reply.text, nearly(OTHER, DOUBT)
