"""Explanations: the words and the sentence that weigh most, for a terminal or a page."""
