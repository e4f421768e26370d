"""New pairs made from the training text, for a teacher to label."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from random import Random

from ..models.encoding import HAN

Pair = tuple[str, str]

_WORD = re.compile(rf"(?:[{HAN}]|[^\s{HAN}]+)\s*")  # Each keeps the space that follows it.
MAX_WORDS = 200
REWORDED_SHARE = 0.2


class Generator:
    """Each method makes a new pair from a real one, in one way."""

    def __init__(self, pairs: Sequence[Pair]) -> None:
        self.words = cache(lambda text: _WORD.findall(text + " ")[:MAX_WORDS] or [""])
        self.answers = [answer for _, answer in pairs]
        self.answers_with: dict[str, list[str]] = defaultdict(list)
        self.followers: dict[str, list[str]] = defaultdict(list)
        for answer in dict.fromkeys(self.answers):
            for word in dict.fromkeys(map(str.lower, self.words(answer))):
                self.answers_with[word].append(answer)
        for text in dict.fromkeys(text for pair in pairs for text in pair):
            for before, word in pairwise(["", *self.words(text)]):
                self.followers[before].append(word)

    def related(self, question: str, answer: str, random: Random) -> str:
        """A reply that shares an uncommon word with the pair."""
        words = random.choices(self.words(question), k=4) + random.choices(self.words(answer), k=2)
        found = (self.answers_with.get(word.lower(), ()) for word in words)
        return random.choice(min((f for f in found if len(f) > 2), key=len, default=self.answers))

    def cropped(self, question: str, answer: str, random: Random) -> str:
        """A stretch of the reply."""
        words = self.words(answer)
        count = random.randint(1 + len(words) // 4, len(words))
        start = random.choice([0, random.randint(0, len(words) - count)])
        return "".join(words[start : start + count]).strip()

    def spliced(self, question: str, answer: str, random: Random) -> str:
        """The start of one reply and the end of another."""
        both = [answer, self.related(question, answer, random)]
        first, second = map(self.words, random.sample(both, 2))
        cut, start = random.randint(1, len(first)), random.randrange(len(second))
        return "".join(first[:cut] + second[start:]).strip()

    def reworded(self, question: str, answer: str, random: Random) -> str:
        """The reply with some words swapped for others that can follow the word before."""
        return "".join(
            random.choice(self.followers[before]) if random.random() < REWORDED_SHARE else word
            for before, word in pairwise(["", *self.words(answer)])
        ).strip()


def generate(pairs: Sequence[Pair], rounds: int) -> Iterator[list[Pair]]:
    """Yield altered copies of `pairs`, one for each way in each round.

    The result is the same in every run, so a teacher's cached labels serve every seed.
    """
    if not rounds:
        return
    make = Generator(pairs)
    ways = make.related, make.cropped, make.spliced, make.reworded
    for number in range(rounds):
        for way in ways:
            random = Random(f"{way.__name__} {number}")
            # A question is altered once for all of its replies, so that it is encoded once.
            changed = {
                question: way(question, question, random)
                for question in dict.fromkeys(question for question, _ in pairs)
                if way in (make.cropped, make.reworded) and random.random() < 0.5
            }
            yield [(changed.get(q, q), way(q, answer, random)) for q, answer in pairs]
