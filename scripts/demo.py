"""Rank a few replies with the bundled model."""

from hf_qamatch import Matcher

QUESTION = "Where can I renew my driving licence in Doha, and what should I bring?"
REPLIES = [
    "lol, good luck with the traffic here",
    "I need to renew mine too. Did you find out?",
    "Go to the traffic department in Madinat Khalifa with your ID and the old licence.",
    "Thanks everyone!",
    "You can do it online on the ministry's website and they will deliver it to you.",
]

if __name__ == "__main__":
    print(QUESTION, end="\n\n")
    for reply in Matcher.from_pretrained().rank(QUESTION, REPLIES):
        print(f"{reply.score:.2f}  {reply.label:9}  {reply.text}")
