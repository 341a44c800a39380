"""Writes the reference, the manual page and the shells' completions from what `ferry _reference` prints."""
