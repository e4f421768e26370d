"""What every page shares."""

import pytest

from hf_qamatch.pages import Legend, web_address


@pytest.mark.parametrize(
    "text",
    [None, 7, "", "javascript:f()", " data:text/html,x", "//a.example", "http://", "x\nhttp://a"],
)
def test_only_web_addresses_become_links(text):
    assert web_address(text) is None
    assert web_address(" HTTPS://a.example/?b=1 ") == "HTTPS://a.example/?b=1"


def test_the_legend_goes_from_best_to_worst():
    legend = Legend.named(["Bad", "Good", "Potential"], "Good", ["thanks", "rant", "answer"])
    assert [(name, term.tone) for name, term in legend.labels.items()] == [
        ("Good", "good"),
        ("Potential", "partial"),
        ("Bad", "bad"),
    ]
    assert [term.title for term in legend.roles.values()] == ["Answer", "Thanks", "rant"]
    assert legend.term("Good", "rant").tone == "good"


def test_classes_are_not_said_to_answer_or_not():
    legend = Legend.named(["happy", "sad"], None)
    assert [term.meaning for term in legend.labels.values()] == ["", ""]
