"""A matcher whose verdicts are written in the replies, so that no test depends on the weights."""

import numpy as np

from hf_qamatch import Matcher, triage
from hf_qamatch.models.probabilities import Verdicts

QUESTION = "How do I print a photo on both sides of the paper?"


class Scripted(Matcher):
    """A reply that starts with a role's name and a colon has that role. Any other is `other`."""

    judged = ()

    def judge(self, pairs, **context):
        settings, self.judged = self.settings, [*self.judged, *pairs]
        names = [reply.partition(":")[0] for _, reply in pairs]
        names = [name if name in settings.roles else "other" for name in names]
        probabilities = np.full((len(pairs), 3), 0.005, np.float32)
        for row, name in enumerate(names):
            probabilities[row, settings.labels.index(settings.roles[name])] = 0.99
        return Verdicts(probabilities, np.array([[*settings.roles].index(n) for n in names], int))


def thread(key, *replies, **columns):
    """Rows of a table. A reply is its text, or (author, text), or (author, text, accepted)."""
    shared = {"question_id": key, "question": QUESTION, "asker": "asker"} | columns
    rows = []
    for reply in replies or [(None, None)]:
        author, text, *accepted = ("user1", reply) if isinstance(reply, str) else reply
        rows.append(shared | {"author": author, "answer": text, "accepted": any(accepted)})
    return rows


def triaged(matcher, *threads, **options):
    import pandas

    return triage(
        pandas.DataFrame([row for rows in threads for row in rows]), matcher=matcher, **options
    )
