"""The scoring routes, the ranking page and the API docs."""
