"""What a source holds besides its threads."""

from collections import Counter


class LeftOut(Counter[str]):
    """How many things were left out, by what they are, in the plural."""

    def __str__(self) -> str:
        return "; ".join(f"{what}: {count:,}" for what, count in self.most_common())
