"""The last stage: what the chosen model is worth."""
