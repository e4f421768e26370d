"""Changes to a reply that leave its role as it is, so that they need no teacher."""

from collections.abc import Sequence
from random import Random

GREETINGS = (
    "Hi", "Hello", "Hey", "Hi there", "Hello everyone", "Hi all", "Hey guys", "Good morning",
    "Good afternoon", "Dear customer", "Greetings", "Hi {name}", "Hello {name}", "Hey {name}",
    "Dear {name}", "{name}", "@user", "Hi @user", "Welcome to the forum", "Good question",
    "Thanks for your question", "Thank you for reaching out", "Hi {name}, thanks for the report",
    "Hello, and thank you for contacting us", "Sorry for the late reply", "Hi, hope you are well",
)  # fmt: skip
SIGN_OFFS = (
    "Thanks", "Thanks", "Thanks", "Thank you", "Thank you", "Many thanks", "Thx", "Thanks a lot",
    "Thanks again", "Thank you very much", "Thanks for asking", "Thanks for your question",
    "Cheers", "Regards", "Best regards", "Kind regards", "Thanks and best regards", "Best",
    "Best wishes", "Sincerely", "Have a nice day", "Have a great day", "Take care", "Good luck",
    "Hope this helps", "All the best", "Let me know if you have any questions", "Bye", ":)", "👍",
)  # fmt: skip
SIGNATURES = ("{name}", "{name}", "{name} {name}", "{name}\nCustomer Support", "The {name} team")
OWN_FIXES = (
    "Never mind, I figured it out.", "Solved it.", "Fixed it myself.", "Found the answer:",
    "Update: I got it working.", "Answering my own question:", "For anyone who finds this later:",
    "OK, sorted. Here is what worked.", "Thanks all. In the end this was the solution:",
)  # fmt: skip
OUTPUT_LINES = (
    "{word}[{number}]: {word} {word} failed with code {number}",
    "/usr/lib/{word}/{word}.c:{number}: warning: unused {word} '{word}'",
    "[{word}] {word}={number} {word}={number} status=ok",
    "Error: {word} {word} not found ({word}.js:{number})",
    "2024-03-{number} 10:{number}:07 INFO {word}.{word} - {word} {word} {number}",
    "$ {word} --{word} {word}_{word}",
)


class Varier:
    def __init__(self, words: Sequence[str], chatter: Sequence[str], random: Random) -> None:
        """`words` stand in for names and fill made-up logs. `chatter` answers no question."""
        self.words, self.chatter, self.random = words, chatter, random

    def varied(self, text: str) -> str:
        """With a greeting, a sign-off, both, or a program's output before it."""
        draw = self.random.random()
        if draw < 0.12:
            return f"{self._output()}\n\n{text}"
        if draw < 0.55:
            text = f"{self._phrase(GREETINGS)}{self.random.choice(',,!.')}\n{text}"
        if draw > 0.35:
            text = f"{text} {self._phrase(SIGN_OFFS)}{self.random.choice(['!', '.', ',', ''])}"
        if draw > 0.35 and self.random.random() < 0.4:
            text = f"{text}\n{self._phrase(SIGNATURES)}"
        return text

    def among_chatter(self, text: str) -> str:
        count = self.random.choice([1, 2, 3, 3, 6, 12, 18])
        parts = self.random.choices(self.chatter, k=count)
        parts.insert(self.random.randint(0, count), text)
        return " ".join(parts)

    def buried(self, text: str) -> str:
        """Anywhere in up to a window's worth of chatter."""
        parts = self.random.choices(self.chatter, k=self.random.randint(3, 13))
        parts.insert(self.random.randint(0, len(parts)), text)
        return " ".join(parts)

    def only_chatter(self) -> str:
        return self.among_chatter(self.random.choice(self.chatter))

    def as_own_fix(self, text: str) -> str:
        return f"{self.random.choice(OWN_FIXES)} {text}"

    def _output(self) -> str:
        line = self.random.choice(OUTPUT_LINES)
        text = "\n".join(self._filled(line) for _ in range(self.random.randint(2, 7)))
        return self.random.choice([text, f"```\n{text}\n```"])

    def _phrase(self, choices: Sequence[str]) -> str:
        return self._filled(self.random.choice(choices))

    def _filled(self, template: str) -> str:
        for field in ("{name}", "{word}"):
            while field in template:
                template = template.replace(field, self.random.choice(self.words), 1)
        while "{number}" in template:
            template = template.replace("{number}", str(self.random.randint(10, 28)), 1)
        return template
