"""The `qamatch` command. Each handler parses, calls and prints, and imports only what it needs."""
