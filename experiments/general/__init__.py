"""The general model: its training data, its build and its benchmark."""
