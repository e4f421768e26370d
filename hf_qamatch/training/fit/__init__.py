"""The third stage: training a model, and choosing among its candidates."""
