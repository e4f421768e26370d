"""Scoring and ranking with a trained model."""
