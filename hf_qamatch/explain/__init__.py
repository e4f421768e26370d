"""Explanations: the best sentence and the words' weights, for a terminal or a page."""
