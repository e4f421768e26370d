"""The sample pairs, each with a question, so that every interface gives them all a score."""

import helpers

PAIRS = [(question or "?", answer) for question, answer in helpers.PAIRS]
