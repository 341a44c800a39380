"""The daemon. It runs as the top-level package `server`, and imports nothing of the harness."""
